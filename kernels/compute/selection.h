/* A selection: the rows of a batch that count.
 *
 *     rows    0 1 2 3 4 5 6 7
 *     spans   . x x x . . x x     edges 1 4, 6 8: from predicates on runs; costs by spans
 *     mask    0 1 1 1 0 0 1 1     from predicates on rows
 *
 * This module is the only one that converts between the forms. */
#ifndef RF_KERNELS_COMPUTE_SELECTION_H
#define RF_KERNELS_COMPUTE_SELECTION_H

#include "kernels/column/column.h"

typedef enum rf_selection_kind { RF_SELECT_ALL, RF_SELECT_SPANS, RF_SELECT_MASK } rf_selection_kind;

typedef struct rf_selection {
    rf_selection_kind kind;
    int64_t row_count, selected_count;
    const int64_t *edges; /* a first row and an end for each span, rising strictly */
    int64_t span_count;
    const uint64_t *mask;     /* the bits past row_count are clear */
    const int32_t *positions; /* of the mask's set bits, once something has needed them */
} rf_selection;

static inline rf_selection rf_select_all(int64_t row_count) {
    return (rf_selection){.row_count = row_count, .selected_count = row_count};
}

/* The rows in which a boolean column is true: spans if it has runs, else a mask. */
RF_MUST_CHECK rf_status rf_select_true(rf_context *cx, rf_arena *arena, const rf_column *condition,
                                       rf_selection *out);
/* Keeps the selected rows in which `condition`, a column over all rows, is true. */
RF_MUST_CHECK rf_status rf_selection_intersect(rf_context *cx, rf_arena *arena,
                                               rf_selection *selection, const rf_column *condition);
/* The same, for a condition that has the selected rows only. */
RF_MUST_CHECK rf_status rf_selection_refine(rf_context *cx, rf_arena *arena,
                                            rf_selection *selection, const rf_column *condition);

/* The selection as a boolean column without nulls: flat for a mask, else runs. */
RF_MUST_CHECK rf_status rf_selection_column(rf_context *cx, rf_arena *arena,
                                            const rf_selection *selection, rf_column *out);
/* Gives rows: the selection as a mask, or NULL for all. */
RF_MUST_CHECK rf_status rf_selection_mask(rf_context *cx, rf_arena *arena,
                                          const rf_selection *selection, const uint64_t **out);
/* The number of selected rows in each of the runs that `ends` marks. */
RF_MUST_CHECK rf_status rf_selection_weights(rf_context *cx, rf_arena *arena,
                                             const rf_selection *selection, const int64_t *ends,
                                             int64_t run_count, int64_t **out);
/* A bit for each run whose weight is above 0. */
RF_MUST_CHECK rf_status rf_weighty_runs(rf_context *cx, rf_arena *arena, const int64_t *weights,
                                        int64_t run_count, uint64_t **out);
/* The selected rows of `column`, in its own encoding. Flat values are read only inside spans. */
RF_MUST_CHECK rf_status rf_selection_pack(rf_context *cx, rf_arena *arena, rf_selection *selection,
                                          const rf_column *column, rf_column *out);

#endif
