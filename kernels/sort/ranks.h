/* Ranks: small integers that order as strings or nested values do. A dictionary is ranked once,
 * and its entries then sort as integers. */
#ifndef RF_KERNELS_SORT_RANKS_H
#define RF_KERNELS_SORT_RANKS_H

#include "kernels/column/vector.h"

/* For each value, the number of distinct ones below it. Nulls stay null. */
RF_MUST_CHECK rf_status rf_rank_values(rf_context *cx, rf_arena *arena, const rf_vector *values,
                                       rf_vector *out);

#endif
