/* What Sort and top-k share: their node, and giving out entries in sorted order. */
#ifndef RF_EXEC_OPERATORS_SORTED_H
#define RF_EXEC_OPERATORS_SORTED_H

#include "exec/operators/collect.h"
#include "exec/operators/sort.h"

typedef struct rf_sort_node {
    rf_node node;
    rf_sort_spec spec;
    bool keeps_runs;
    int64_t row_count; /* at most so many come out */
} rf_sort_node;

typedef struct rf_sorted {
    rf_entries entries;
    rf_vector order; /* positions in `entries` */
} rf_sorted;

RF_MUST_CHECK rf_status rf_sort_node_create(rf_context *cx, rf_arena *arena,
                                            const rf_node_kind *kind, const rf_node *input,
                                            const rf_sort_spec *spec, int64_t row_count,
                                            const rf_node **out);

/* The positions of the entries that hold the first `row_count` rows under `keys`, in order. */
RF_MUST_CHECK rf_status rf_sort_entries(rf_context *cx, rf_arena *arena, const rf_entries *entries,
                                        const rf_sort_key *keys, int key_count, int64_t row_count,
                                        int threads, rf_vector *out);

/* The batch that starts at entry `first` of the order, if there is one, cut to `most_rows`. */
RF_MUST_CHECK rf_status rf_sorted_batch(rf_operator *op, const rf_sorted *sorted, int64_t first,
                                        int64_t most_rows, rf_batch *out);

#endif
