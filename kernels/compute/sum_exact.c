/* sum and avg of integers and decimals, without rounding.
 *
 * A group has fewer than 2^63 rows, so a sum of 64-bit values stays below 2^126: 128 bits cannot
 * overflow, however the rows are weighted or ordered. A 128-bit value is cut into two such parts,
 * summed apart. So only the final total can overflow, and whether it does depends on no path. */
#include <math.h>
#include <string.h>

#include "kernels/compute/accumulator.h"

typedef struct sum_state {
    rf_i128 low;
    int64_t count;
    rf_i128 high; /* in units of 2^64 */
} sum_state;

RF_INLINE void add_value(sum_state *state, const void *values, rf_lane lane, int64_t i,
                         int64_t weight) {
    const int64_t low = rf_lane_load(values, lane, i);
    state->low += (rf_i128)low * weight;
    if (lane == RF_LANE_I128)
        state->high += ((((const rf_i128 *)values)[i] >> 64) + (low < 0)) * weight;
}

RF_INLINE rf_status scatter_in(rf_context *cx, rf_lane lane, sum_state *states, rf_vector values,
                               const int32_t *ids, const int64_t *weights) {
    for (int64_t i = 0; i < values.count; i++) {
        rf_fetch_state(states, sizeof *states, ids, i, values.count);
        rf_fetch_state(&states->count, sizeof *states, ids, i, values.count);
        sum_state *state = &states[rf_vector_is_valid(&values, i) ? ids[i] : -1];
        if (!weights)
            state->count++;
        else if (rf_vector_is_valid(&values, i))
            RF_TRY(rf_add_rows(cx, &state->count, weights[i]));
        else
            continue;
        add_value(state, values.data, lane, i, weights ? weights[i] : 1);
    }
    return RF_OK;
}

/* A batch of narrow values and not too many groups takes one addition for each entry instead of
 * three. Each group gets one word, with its count in the low bits and its sum above them. */
enum { TALLY_GROUPS = 1024 };

/* The bits that a count takes, or 0 if a word cannot hold both. */
static int tally_count_bits(const rf_context *cx, const rf_states *states, const rf_vector *values,
                            const int64_t *weights) {
    if (states->group_count > rf_min64(TALLY_GROUPS, values->count / 4))
        return 0;
    const rf_i128 rows = weights
                             ? cx->simd->reduce->sum(weights, RF_LANE_I64, NULL, 0, values->count)
                             : values->count;
    if (rows == 0 || rows > INT32_MAX)
        return 0;
    const int bits = 64 - __builtin_clzll((uint64_t)rows);
    const int64_t limit = INT64_MAX >> 2 * bits;
    const rf_bounds bounds = rf_vector_find_bounds(cx, values);
    return -limit < bounds.min && bounds.max < limit ? bits : 0;
}

RF_INLINE void tally_in(rf_lane lane, const rf_states *states, rf_vector values, const int32_t *ids,
                        const int64_t *weights, int count_bits) {
    int64_t storage[TALLY_GROUPS + 1], *tallies = storage + 1;
    memset(storage, 0, (size_t)(states->group_count + 1) * sizeof *storage);
#pragma GCC unroll 4
    for (int64_t i = 0; i < values.count; i++) {
        const int64_t one_row =
            (int64_t)((uint64_t)rf_lane_load(values.data, lane, i) << count_bits) + 1;
        tallies[ids[i]] +=
            (weights ? one_row * weights[i] : one_row) & -(int64_t)rf_vector_is_valid(&values, i);
    }
    sum_state *sums = rf_state(states, 0);
    for (int64_t id = 0; id < states->group_count; id++) {
        sums[id].low += tallies[id] >> count_bits;
        sums[id].count += tallies[id] & (int64_t)rf_low_bits(count_bits);
    }
}

RF_INLINE rf_status scatter_or_tally(rf_context *cx, rf_lane lane, const rf_states *states,
                                     rf_vector values, const int32_t *ids, const int64_t *weights,
                                     int count_bits) {
    if (!count_bits)
        return scatter_in(cx, lane, rf_state(states, 0), values, ids, weights);
    tally_in(lane, states, values, ids, weights, count_bits);
    return RF_OK;
}

/* Rows and runs without nulls, the usual cases, get loops of their own. */
RF_INLINE rf_status scatter_lane(rf_context *cx, rf_lane lane, const rf_states *states,
                                 const rf_vector *values, const int32_t *ids,
                                 const int64_t *weights) {
    const rf_vector no_nulls = {.count = values->count, .data = values->data};
    const int count_bits = tally_count_bits(cx, states, values, weights);
    if (values->validity)
        return scatter_or_tally(cx, lane, states, *values, ids, weights, count_bits);
    return weights ? scatter_or_tally(cx, lane, states, no_nulls, ids, weights, count_bits)
                   : scatter_or_tally(cx, lane, states, no_nulls, ids, NULL, count_bits);
}

static rf_status scatter(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights) {
    switch (values->lane) {
    case RF_LANE_I8: return scatter_lane(cx, RF_LANE_I8, states, values, ids, weights);
    case RF_LANE_I16: return scatter_lane(cx, RF_LANE_I16, states, values, ids, weights);
    case RF_LANE_I32: return scatter_lane(cx, RF_LANE_I32, states, values, ids, weights);
    case RF_LANE_I64: return scatter_lane(cx, RF_LANE_I64, states, values, ids, weights);
    default: return scatter_in(cx, RF_LANE_I128, rf_state(states, 0), *values, ids, weights);
    }
}

static rf_status reduce(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                        const uint64_t *mask, int64_t first, int64_t end) {
    sum_state *state = rf_state(states, id);
    RF_TRY(rf_add_rows(cx, &state->count, cx->simd->reduce->count_bits(mask, first, end)));
    if (values->lane == RF_LANE_I128)
        for (int64_t i = first; i < end; i++)
            add_value(state, values->data, RF_LANE_I128, i, rf_bit_or_all(mask, i));
    else
        state->low += cx->simd->reduce->sum(values->data, values->lane, mask, first, end);
    return RF_OK;
}

static bool sum_fits_64_bits(rf_bounds bounds, int64_t row_count) {
    int64_t product;
    return !__builtin_mul_overflow(bounds.min, row_count, &product) &&
           !__builtin_mul_overflow(bounds.max, row_count, &product);
}

/* The heart of it: the sum over runs is the dot product of their values and their lengths. */
static rf_status weigh(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                       const int64_t *weights, int64_t total) {
    sum_state *state = rf_state(states, id);
    RF_TRY(rf_add_rows(cx, &state->count, total));
    if (values->lane != RF_LANE_I128 && (sum_fits_64_bits(rf_vector_bounds(values), total) ||
                                         sum_fits_64_bits(rf_vector_measure(cx, values), total)))
        state->low += cx->simd->reduce->dot(values->data, values->lane, weights, values->count);
    else
        for (int64_t run = 0; run < values->count; run++)
            add_value(state, values->data, values->lane, run, weights[run]);
    return RF_OK;
}

static rf_status merge(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count) {
    const sum_state *others = rf_state(from, first);
    for (int64_t i = 0; i < count; i++) {
        rf_fetch_state(rf_state(states, 0), sizeof *others, ids, i, count);
        sum_state *state = rf_state(states, ids[i]);
        RF_TRY(rf_add_rows(cx, &state->count, others[i].count));
        state->low += others[i].low;
        state->high += others[i].high;
    }
    return RF_OK;
}

/* False if the total does not fit 128 bits. */
static bool total_of(const sum_state *state, rf_i128 *out) {
    const rf_i128 high = state->high + (state->low >> 64);
    *out = (rf_i128)((rf_u128)high << 64 | (uint64_t)state->low);
    return high == (int64_t)high;
}

static long double rounded_total(const sum_state *state) {
    rf_i128 total;
    if (!total_of(state, &total))
        return ldexpl(state->high, 64) + state->low;
    return total == (int64_t)total ? (long double)(int64_t)total : (long double)total;
}

static rf_status finish_sum(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                            const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    const sum_state *sums = rf_state(states, first);
    const rf_i128 limit = rf_power_of_ten(RF_MAX_PRECISION);
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, aggregate->type, RF_LANE_I128, count, out, &writer));
    rf_i128 *totals = writer.data;
    for (int64_t i = 0; i < count; i++) {
        rf_i128 total;
        if (!total_of(&sums[i], &total) || total >= limit || total <= -limit)
            return RF_FAIL(cx, RF_ERROR_OVERFLOW, "overflow: a sum of about %.3Lg does not fit %s",
                           rounded_total(&sums[i]) / powl(10, aggregate->type->scale),
                           rf_type_name(aggregate->type).text);
        totals[i] = total;
        if (sums[i].count == 0)
            rf_vector_put(&writer, i, &(rf_value){.is_null = true});
    }
    return RF_OK;
}

static rf_status finish_avg(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                            const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    const sum_state *sums = rf_state(states, first);
    const long double unit = powl(10, states->type->scale);
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, aggregate->type, RF_LANE_F64, count, out, &writer));
    for (int64_t i = 0; i < count; i++) {
        rf_value mean = {.is_null = sums[i].count == 0};
        if (!mean.is_null)
            mean.real = (double)(rounded_total(&sums[i]) / (sums[i].count * unit));
        rf_vector_put(&writer, i, &mean);
    }
    return RF_OK;
}

static const rf_accumulator summer = {.state_size = sizeof(sum_state),
                                      .scatter = scatter,
                                      .reduce = reduce,
                                      .weigh = weigh,
                                      .merge = merge};

const rf_aggregate rf_exact_sum = {"sum", &summer, &rf_type_hugeint, finish_sum};
const rf_aggregate rf_exact_avg = {"avg", &summer, &rf_type_float64, finish_avg};
