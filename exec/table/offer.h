/* Tables that stand for files. A column is read when it is first wanted, and kept from then on. */
#ifndef RF_EXEC_TABLE_OFFER_H
#define RF_EXEC_TABLE_OFFER_H

#include "exec/session.h"
#include "exec/table/intake.h"
#include "exec/table/stored.h"
#include "runfold/files.h"

/* A deep copy without the canceller, with `threads` unless it names its own. `options` may be NULL.
 */
RF_MUST_CHECK rf_status rf_file_options_copy(rf_context *cx, rf_arena *arena,
                                             const rf_file_options *options, int threads,
                                             const rf_file_options **out);
/* Ties a table that has no snapshot to a file, without opening it. */
RF_MUST_CHECK rf_status rf_offer_make(rf_context *cx, rf_stored_table *stored, const char *path,
                                      const rf_file_options *options);
/* A table that has only the file's column names, kept by `arena`. It reads no rows. */
RF_MUST_CHECK rf_status rf_offer_outline(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                                         const rf_table **out);
/* A snapshot with the wanted columns, kept by `arena`. */
RF_MUST_CHECK rf_status rf_offer_read(rf_context *cx, rf_arena *arena, rf_stored_table *stored,
                                      const rf_wanted *wanted, const rf_table **out);
/* Keeps the notes of `intake`, whose columns are `numbers` in the table, or all if that is NULL. */
RF_MUST_CHECK rf_status rf_stored_keep_notes(rf_context *cx, rf_stored_table *stored,
                                             const rf_intake *intake, const int *numbers);

#endif
