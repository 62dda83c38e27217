/* The schema metadata of an exported table:
 *
 *     runfold.format           1
 *     runfold.goal             scan, random or size
 *     runfold.reason.COLUMN    why the column has its encoding; in the order of the columns
 *
 * It only explains. The data reads the same without it, so a later format is passed over. */
#ifndef RF_EXEC_TABLE_METADATA_H
#define RF_EXEC_TABLE_METADATA_H

#include "kernels/column/vector.h"
#include "runfold/tables.h"

/* In Arrow's binary form. */
RF_MUST_CHECK rf_status rf_metadata_write(rf_context *cx, rf_arena *arena, rf_goal goal,
                                          const rf_field *fields, const char *const *notes,
                                          int field_count, rf_string *out);
/* The reason for each field of `schema`, or NULL. `metadata` may be NULL. */
RF_MUST_CHECK rf_status rf_metadata_read_notes(rf_context *cx, rf_arena *arena,
                                               const char *metadata, const rf_type *schema,
                                               const char ***out);

#endif
