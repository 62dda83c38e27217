/* Between the public rf_scalar and typed values. */
#ifndef RF_KERNELS_COLUMN_SCALAR_H
#define RF_KERNELS_COLUMN_SCALAR_H

#include "kernels/column/vector.h"
#include "runfold/kernels.h"

/* Checks `scalar`, and gives it the type of its kind: int64, float64, the least decimal that holds
 * its digits, or microseconds. Its bytes are copied into `arena`. */
RF_MUST_CHECK rf_status rf_value_from_scalar(rf_context *cx, rf_arena *arena, rf_scalar scalar,
                                             const rf_type **type, rf_value *out);
/* Fails with RF_ERROR_TYPE for a struct or list that is not null. */
RF_MUST_CHECK rf_status rf_value_to_cell(rf_context *cx, const rf_type *type, rf_value value,
                                         rf_cell *out);

#endif
