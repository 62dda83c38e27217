/* Sort and top-k. Both are stable at any thread count. NaN is the greatest, and -0.0 equals 0.0. */
#ifndef RF_EXEC_OPERATORS_SORT_H
#define RF_EXEC_OPERATORS_SORT_H

#include "exec/operator.h"

/* Rows, or runs, that one sort can order. */
enum { RF_MAX_SORT_ENTRIES = INT32_MAX };

typedef struct rf_sort_key {
    int column; /* of the input */
    bool descending;
    bool nulls_first; /* in either direction */
} rf_sort_key;

typedef struct rf_sort_spec {
    const rf_sort_key *keys;
    int key_count;  /* at least 1 */
    int kept_count; /* the first so many columns go on; the others are only keys */
} rf_sort_spec;

/* If every field of the input may have runs, it orders whole runs and gives runs. Else it needs
 * rows in all columns. */
RF_MUST_CHECK rf_status rf_node_sort(rf_context *cx, rf_arena *arena, const rf_node *input,
                                     const rf_sort_spec *spec, const rf_node **out);
/* The first `row_count` rows of that order, in memory that follows `row_count`. It takes any
 * encoding, and gives runs where Sort would. For an OFFSET, ask for more and add a Slice. */
RF_MUST_CHECK rf_status rf_node_top(rf_context *cx, rf_arena *arena, const rf_node *input,
                                    const rf_sort_spec *spec, int64_t row_count,
                                    const rf_node **out);

/* Writes keys as in ORDER BY, for plans. */
void rf_sort_keys_describe(const rf_sort_key *keys, int key_count, const rf_field *fields,
                           rf_text *out);

#endif
