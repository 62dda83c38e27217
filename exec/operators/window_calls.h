/* The window functions, for a stretch of rows whose neighbours are at hand. */
#ifndef RF_EXEC_OPERATORS_WINDOW_CALLS_H
#define RF_EXEC_OPERATORS_WINDOW_CALLS_H

#include "exec/operators/window.h"
#include "exec/operators/window_edges.h"
#include "exec/operators/window_slider.h"

/* Rows are numbered from the start of the input. */
typedef struct rf_stretch {
    int64_t first_row, row_count;
    rf_extents partitions, peers; /* of each of those rows; peers only if a call uses them */
    const rf_column *held;        /* the input's columns, from row `first_held` on */
    int64_t first_held;
} rf_stretch;

/* What a call carries from one stretch to the next. */
typedef struct rf_call_state {
    rf_slider slider;
    int64_t dense_rank;
} rf_call_state;

/* How many rows of its partition a call looks at, before and after the current one. */
typedef struct rf_reach {
    int64_t behind; /* leaves out what a slider has already taken in */
    int64_t ahead;
    bool uses_peers, awaits_peers;
} rf_reach;

/* Widens `reach` to serve the call too. */
void rf_reach_include(rf_reach *reach, const rf_window_call *call);
rf_slider_input rf_call_input(const rf_window_call *call, const rf_column *held,
                              int64_t first_held);
RF_MUST_CHECK rf_status rf_window_compute(rf_context *cx, rf_arena *arena,
                                          const rf_window_call *call, rf_call_state *state,
                                          const rf_stretch *stretch, rf_column *out);

#endif
