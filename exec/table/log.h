/* The decision log as text. Each line is a word and its key=value pairs; docs/encodings.md has
 * them.
 *
 *     runfold-log format=1 goal=scan ...
 *     column name=state type=int32
 *     segment first_row=0 rows=65536 encoding=ree reason=fastest-scan runs=61 ...
 *     index random_reads=5120 p95_ps=81000 bytes=496
 *     end
 *
 * A segment replaces those before it from its first row on, so the last ones are the layout. Words
 * and keys that a reader does not know are passed over; a higher format is refused. All numbers are
 * whole, so that no locale changes them. */
#ifndef RF_EXEC_TABLE_LOG_H
#define RF_EXEC_TABLE_LOG_H

#include "exec/table/encoder.h"

enum { RF_LOG_FORMAT = 1 };

/* `table` is a snapshot of a stored table. */
RF_MUST_CHECK rf_status rf_log_write(rf_context *cx, rf_arena *scratch, const rf_table *table,
                                     rf_text *out);
/* A recipe with steps for each field of `schema`, which the log's columns must match. */
RF_MUST_CHECK rf_status rf_log_read(rf_context *cx, rf_arena *arena, rf_string log,
                                    const rf_type *schema, rf_policy *policy, rf_recipe **recipes);

/* A name as one word: bytes other than printable ASCII, and the percent sign, become %XX. */
void rf_log_escape(const char *name, rf_text *out);

#endif
