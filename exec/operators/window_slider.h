/* A slider: an aggregate over a frame of rows whose two ends only move forward.
 *
 *     rows      . . [ first . . . | middle . . . ) end
 *     front         each row's aggregate up to `middle`
 *     back                          one aggregate, from `middle` on
 *
 * A row that enters is added to the back. The answer joins the back with the front's entry for
 * `first`. When `first` passes `middle`, the front is made anew from the whole frame. So each row
 * is added twice at most, and nothing is ever subtracted: min and max work like sums, and a huge
 * float that has left the frame leaves no error behind. */
#ifndef RF_EXEC_OPERATORS_WINDOW_SLIDER_H
#define RF_EXEC_OPERATORS_WINDOW_SLIDER_H

#include "kernels/compute/accumulator.h"

/* The aggregate of some rows. */
typedef struct rf_partial {
    int64_t count; /* of those that are not null */
    union {
        int64_t wraps; /* an exact sum is integer + wraps x 2^128 */
        double lost;   /* what rounding has taken from a float sum */
    };
    union {
        rf_i128 integer;
        double real;
        int64_t row; /* of the least or the greatest; -1 for the slider's `kept` value */
    };
} rf_partial;

typedef struct rf_slider {
    rf_aggregate_id aggregate;
    const rf_type *type; /* of the result */
    rf_arena *arena;
    int64_t first, middle, end;
    rf_buffer front; /* of rf_partial, from row middle - 1 backwards */
    rf_partial back;
    rf_value kept;
} rf_slider;

/* The rows of the argument from `first_row` on. Without a column, no row is null. */
typedef struct rf_slider_input {
    const rf_column *column;
    int64_t first_row;
} rf_slider_input;

/* The aggregates of `count` frames, each from firsts[i] up to ends[i]. */
RF_MUST_CHECK rf_status rf_slider_run(rf_context *cx, rf_arena *arena, rf_slider *slider,
                                      rf_slider_input input, const int64_t *firsts,
                                      const int64_t *ends, int64_t count, rf_vector *out);
/* For frames that only grow, or start anew: lets go of the rows before `end`. If one of them is the
 * least or the greatest, it is copied to `arena`. Call it again before that arena ends. */
RF_MUST_CHECK rf_status rf_slider_let_go(rf_context *cx, rf_arena *arena, rf_slider *slider,
                                         rf_slider_input input);

#endif
