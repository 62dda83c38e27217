/* sum and avg of floats. Each addition to a state keeps what its rounding lost, so the error does
 * not grow with the number of rows: it stays within 1e-12 of the sum of the magnitudes. */
#include <math.h>

#include "kernels/compute/accumulator.h"

typedef struct sum_state {
    double sum, lost;
    int64_t count;
} sum_state;

/* Knuth's two-sum. */
RF_INLINE void add_value(sum_state *state, double value) {
    const double sum = state->sum + value, taken = sum - state->sum;
    state->lost += (state->sum - (sum - taken)) + (value - taken);
    state->sum = sum;
}

/* A weight of 0 adds nothing, not even for an infinite value. */
RF_INLINE void add_run(sum_state *state, double value, int64_t weight) {
    add_value(state, weight ? value * (double)weight : 0);
}

static rf_status scatter(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights) {
    sum_state *sums = rf_state(states, 0);
    const rf_vector entries = *values;
    const double *reals = entries.data;
    for (int64_t i = 0; !weights && i < entries.count; i++) {
        rf_fetch_state(sums, sizeof *sums, ids, i, entries.count);
        sum_state *state = &sums[rf_vector_is_valid(&entries, i) ? ids[i] : -1];
        add_value(state, reals[i]);
        state->count++;
    }
    for (int64_t i = 0; weights && i < entries.count; i++) {
        if (rf_vector_is_valid(&entries, i)) {
            RF_TRY(rf_add_rows(cx, &sums[ids[i]].count, weights[i]));
            add_run(&sums[ids[i]], reals[i], weights[i]);
        }
    }
    return RF_OK;
}

static rf_status reduce(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                        const uint64_t *mask, int64_t first, int64_t end) {
    sum_state *state = rf_state(states, id);
    add_value(state, cx->simd->reduce->sum_f64(values->data, mask, first, end));
    return rf_add_rows(cx, &state->count, cx->simd->reduce->count_bits(mask, first, end));
}

static rf_status weigh(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                       const int64_t *weights, int64_t total) {
    sum_state *state = rf_state(states, id), local = *state;
    for (int64_t run = 0; run < values->count; run++)
        add_run(&local, ((const double *)values->data)[run], weights[run]);
    *state = local;
    return rf_add_rows(cx, &state->count, total);
}

/* After an infinity or a NaN, `lost` means nothing. */
static double total_of(const sum_state *state) {
    return isfinite(state->lost) ? state->sum + state->lost : state->sum;
}

static rf_status merge(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count) {
    const sum_state *others = rf_state(from, first);
    for (int64_t i = 0; i < count; i++) {
        sum_state *state = rf_state(states, ids[i]);
        add_value(state, total_of(&others[i]));
        RF_TRY(rf_add_rows(cx, &state->count, others[i].count));
    }
    return RF_OK;
}

static rf_status finish(rf_context *cx, rf_arena *arena, const sum_state *sums, int64_t count,
                        bool is_mean, rf_vector *out) {
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, &rf_type_float64, RF_LANE_F64, count, out, &writer));
    for (int64_t i = 0; i < count; i++) {
        const double divisor = is_mean && sums[i].count ? (double)sums[i].count : 1;
        rf_vector_put(
            &writer, i,
            &(rf_value){.is_null = sums[i].count == 0, .real = total_of(&sums[i]) / divisor});
    }
    return RF_OK;
}

static rf_status finish_sum(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                            const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    (void)aggregate;
    return finish(cx, arena, rf_state(states, first), count, false, out);
}

static rf_status finish_avg(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                            const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    (void)aggregate;
    return finish(cx, arena, rf_state(states, first), count, true, out);
}

static const rf_accumulator summer = {.state_size = sizeof(sum_state),
                                      .scatter = scatter,
                                      .reduce = reduce,
                                      .weigh = weigh,
                                      .merge = merge};

const rf_aggregate rf_float_sum = {"sum", &summer, &rf_type_float64, finish_sum};
const rf_aggregate rf_float_avg = {"avg", &summer, &rf_type_float64, finish_avg};
