/* Sets of integers that lie close together, as a bit for each possible value. They serve IN lists,
 * a join's keys and the filter that a join hands to its scan. A look-up costs no hashing. */
#ifndef RF_KERNELS_COMPUTE_MEMBERS_H
#define RF_KERNELS_COMPUTE_MEMBERS_H

#include "kernels/column/vector.h"

/* The set of the values that are not null. They are in I8 to I64, and lie within `bounds`, which
 * are less than RF_MAX_MEMBER_SPAN apart. */
RF_MUST_CHECK rf_status rf_members_make(rf_context *cx, rf_arena *arena, const rf_vector *values,
                                        rf_bounds bounds, rf_members *out);

/* For each value in an integer lane, the members below it; or -1 if it is null or not a member.
 * `before` is as for rf_simd_sets.ranks, and `out` must come from RF_ALLOC. */
RF_MUST_CHECK rf_status rf_members_rank(rf_context *cx, rf_arena *scratch, rf_members set,
                                        const int32_t *before, const rf_vector *values,
                                        int32_t *out);

#endif
