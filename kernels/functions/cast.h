/* Casts. One that widens an integer, or changes only a precision or a string's Arrow form, relabels
 * its vector in constant time. The others cost one pass. */
#ifndef RF_KERNELS_FUNCTIONS_CAST_H
#define RF_KERNELS_FUNCTIONS_CAST_H

#include "kernels/compute/function.h"

/* The function of one argument that casts, or RF_ERROR_TYPE. It needs no options. With `or_null`, a
 * value that does not convert becomes null instead of an error. */
RF_MUST_CHECK rf_status rf_cast_bind(rf_context *cx, const rf_type *from, const rf_type *to,
                                     bool or_null, rf_bound_function *out);

/* Each gives its input back if the types are equal. A column keeps its encoding. */
RF_MUST_CHECK rf_status rf_cast_column(rf_context *cx, rf_arena *arena, const rf_column *column,
                                       const rf_type *to, rf_column *out);
RF_MUST_CHECK rf_status rf_cast_value(rf_context *cx, rf_arena *arena, const rf_type *from,
                                      rf_value value, const rf_type *to, rf_value *out);

/* What the cast of an integer or a decimal to float64 gives. */
double rf_exact_to_real(rf_i128 value, int scale);

#endif
