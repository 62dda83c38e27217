/* The order of entries under several keys, by radix sorting on normalized keys. */
#ifndef RF_KERNELS_SORT_SORT_H
#define RF_KERNELS_SORT_SORT_H

#include "kernels/column/column.h"

/* A key: flat or a dictionary, of any type. */
typedef struct rf_sort_column {
    rf_column column;
    bool descending, nulls_first;
} rf_sort_column;

/* Gives the positions of the first `wanted` entries, in their stable order, as a vector in `arena`.
 * There is at least one key; all have the same number of entries, at most INT32_MAX. */
RF_MUST_CHECK rf_status rf_sort_order(rf_context *cx, rf_arena *arena, const rf_sort_column *keys,
                                      int key_count, int64_t wanted, int threads, rf_vector *out);

#endif
