/* x IN (constants). A short list is one SIMD comparison for each item, and a long one is one
 * look-up for each entry, however long it is. */
#ifndef RF_KERNELS_FUNCTIONS_IN_LIST_H
#define RF_KERNELS_FUNCTIONS_IN_LIST_H

#include "kernels/compute/function.h"

/* The function of one argument of `type`, for `count` items of that type, at least one and none
 * null. Lists that are written alike give options whose first `*options_size` bytes are equal. The
 * items' bytes must last as long as `arena`. */
RF_MUST_CHECK rf_status rf_in_list_bind(rf_context *cx, rf_arena *arena, const rf_type *type,
                                        const rf_value *items, int64_t count,
                                        rf_bound_function *out, size_t *options_size);

/* Whether a bound function is such a list, and if so its extremes. */
bool rf_in_list_range(const rf_function *function, const void *options, rf_value *least,
                      rf_value *greatest);

#endif
