/* min and max, of any type. The length of a run does not matter, only whether a row of it counts.
 */
#include <math.h>
#include <string.h>

#include "kernels/column/box.h"
#include "kernels/compute/accumulator.h"

typedef struct extreme {
    rf_value best;
    int64_t room; /* 0 until a value has come; then, for a string, the bytes of its own copy */
} extreme;

/* -1 for min and 1 for max. */
static int direction(const rf_states *states) {
    return states->accumulator == rf_min_aggregate.accumulator ? -1 : 1;
}

static rf_status keep_string(rf_context *cx, rf_states *states, extreme *state, rf_string string) {
    char *bytes = (char *)state->best.string.bytes;
    if (string.size >= state->room) {
        RF_NEED(bytes = rf_arena_bytes(cx, states->arena, 2 * string.size + 1));
        state->room = 2 * string.size + 1;
    }
    state->best.string = (rf_string){memcpy(bytes, string.bytes, (size_t)string.size), string.size};
    return RF_OK;
}

static rf_status offer(rf_context *cx, rf_states *states, int32_t id, rf_value value) {
    extreme *state = rf_state(states, id);
    const rf_type *type = states->type;
    if (id < 0 || (state->room &&
                   rf_value_compare(type, &value, &state->best) * (int64_t)direction(states) <= 0))
        return RF_OK;
    if (type->lane == RF_LANE_STRING)
        return keep_string(cx, states, state, value.string);
    if (type->lane == RF_LANE_BOX) {
        rf_vector one = {.type = type, .lane = RF_LANE_BOX, .count = 1, .data = &value.box};
        RF_TRY(rf_boxes_keep(cx, states->arena, &one, &one));
        value = rf_vector_get(&one, 0);
    }
    *state = (extreme){value, 1};
    return RF_OK;
}

/* NaN is the greatest. */
RF_INLINE bool beats(double value, double best, bool is_max) {
    return is_max ? !(value <= best) && !isnan(best) : !(value >= best) && !isnan(value);
}

/* A quick test that most entries fail. `lane` is I64 for all of I8 to I64. */
RF_INLINE bool may_improve(const extreme *state, const rf_vector *values, rf_lane lane, bool is_max,
                           int64_t i) {
    if (!state->room)
        return true;
    if (lane == RF_LANE_I64) {
        const int64_t value = rf_lane_load(values->data, values->lane, i);
        return is_max ? value > state->best.integer : value < state->best.integer;
    }
    if (lane == RF_LANE_F64)
        return beats(((const double *)values->data)[i], state->best.real, is_max);
    if (lane == RF_LANE_STRING) {
        const int order =
            rf_string_compare(((const rf_string *)values->data)[i], state->best.string);
        return is_max ? order > 0 : order < 0;
    }
    return true;
}

/* Entries to offer: those in [first, end) that `mask` selects, each to ids[i x id_step]. */
typedef struct offers {
    rf_vector values;
    const uint64_t *mask;
    int64_t first, end;
    const int32_t *ids;
    int id_step;
    const int64_t *weights;
} offers;

RF_INLINE rf_status offer_in(rf_context *cx, rf_states *states, offers all, rf_lane lane) {
    const extreme *extremes = rf_state(states, 0);
    const bool is_max = direction(states) > 0;
    for (int64_t word = all.first >> 6; word * 64 < all.end; word++) {
        uint64_t rest = rf_bits_word(all.mask, word, all.end) &
                        ~rf_low_bits(rf_max64(all.first - word * 64, 0));
        for (; rest; rest &= rest - 1) {
            const int64_t i = word * 64 + __builtin_ctzll(rest);
            const int32_t id = all.ids[i * all.id_step];
            if (may_improve(&extremes[id], &all.values, lane, is_max, i) &&
                (!all.weights || all.weights[i]))
                RF_TRY(offer(cx, states, id, rf_vector_get(&all.values, i)));
        }
    }
    return RF_OK;
}

static rf_status offer_all(rf_context *cx, rf_states *states, const offers *all) {
    if (all->values.lane <= RF_LANE_I64)
        return offer_in(cx, states, *all, RF_LANE_I64);
    if (all->values.lane == RF_LANE_F64)
        return offer_in(cx, states, *all, RF_LANE_F64);
    return all->values.lane == RF_LANE_STRING ? offer_in(cx, states, *all, RF_LANE_STRING)
                                              : offer_in(cx, states, *all, RF_LANE_BOX);
}

enum { FEW_GROUPS = 1024 };

/* What a value must not exceed to improve a state. Max is the min of the values with flipped bits.
 */
static int64_t bar_of(const extreme *state, int64_t flip) {
    const rf_i128 best = state->best.integer ^ flip;
    return !state->room || best > INT64_MAX ? INT64_MAX
           : best <= INT64_MIN              ? INT64_MIN
                                            : (int64_t)best - 1;
}

/* With few groups their bars fit a small array, and a row costs one comparison. */
RF_INLINE rf_status scatter_integers(rf_context *cx, rf_states *states, rf_vector values,
                                     rf_lane lane, const int32_t *ids) {
    const int64_t flip = direction(states) > 0 ? -1 : 0;
    int64_t storage[FEW_GROUPS + 1] = {INT64_MIN}, *bars = storage + 1;
    for (int64_t id = 0; id < states->group_count; id++)
        bars[id] = bar_of(rf_state(states, id), flip);
    for (int64_t i = 0; i < values.count; i++) {
        const int64_t value = rf_lane_load(values.data, lane, i);
        if (__builtin_expect((value ^ flip) > bars[ids[i]], 1) || ids[i] < 0 ||
            !rf_vector_is_valid(&values, i))
            continue;
        RF_TRY(offer(cx, states, ids[i], (rf_value){.integer = value}));
        bars[ids[i]] = bar_of(rf_state(states, ids[i]), flip);
    }
    return RF_OK;
}

static rf_status scatter(rf_context *cx, rf_states *states, const rf_vector *values,
                         const int32_t *ids, const int64_t *weights) {
    if (!weights && states->group_count <= rf_min64(FEW_GROUPS, values->count / 4))
        switch (values->lane) {
        case RF_LANE_I8: return scatter_integers(cx, states, *values, RF_LANE_I8, ids);
        case RF_LANE_I16: return scatter_integers(cx, states, *values, RF_LANE_I16, ids);
        case RF_LANE_I32: return scatter_integers(cx, states, *values, RF_LANE_I32, ids);
        case RF_LANE_I64: return scatter_integers(cx, states, *values, RF_LANE_I64, ids);
        default: break;
        }
    return offer_all(cx, states,
                     &(offers){*values, values->validity, 0, values->count, ids, 1, weights});
}

/* One SIMD comparison with the best so far leaves few candidates, or none. */
static rf_status reduce_floats(rf_context *cx, rf_states *states, int32_t id, const double *values,
                               const uint64_t *mask, int64_t first, int64_t end) {
    enum { STRETCH = 512 };
    const bool is_max = direction(states) > 0;
    first = mask ? rf_bits_find(mask, first, end, true) : first;
    if (first >= end)
        return RF_OK;
    double best = values[first];
    for (int64_t at = first & ~INT64_C(63); at < end; at += STRETCH) {
        uint64_t better[STRETCH / 64 + RF_PADDING / 8];
        const int64_t count = rf_min64(end - at, STRETCH);
        cx->simd->compare->pairs(is_max ? &best : values + at, !is_max,
                                 is_max ? values + at : &best, is_max, RF_LANE_F64, false, count,
                                 better);
        better[0] &= ~rf_low_bits(rf_max64(first - at, 0));
        for (int64_t word = 0; word < rf_word_count(count); word++) {
            for (uint64_t rest = better[word] & rf_bits_word(mask, at / 64 + word, end); rest;
                 rest &= rest - 1) {
                const double value = values[at + word * 64 + __builtin_ctzll(rest)];
                best = beats(value, best, is_max) ? value : best;
            }
        }
    }
    return offer(cx, states, id, (rf_value){.real = best});
}

static rf_status reduce(rf_context *cx, rf_states *states, int32_t id, const rf_vector *values,
                        const uint64_t *mask, int64_t first, int64_t end) {
    if (values->lane == RF_LANE_F64)
        return reduce_floats(cx, states, id, values->data, mask, first, end);
    if (values->lane == RF_LANE_STRING) {
        const rf_string best =
            rf_extreme_string(values->data, mask, first, end, direction(states) > 0);
        return best.bytes ? offer(cx, states, id, (rf_value){.string = best}) : RF_OK;
    }
    if (values->lane > RF_LANE_I64)
        return offer_all(cx, states, &(offers){*values, mask, first, end, &id, 0, NULL});
    int64_t min = INT64_MAX, max = INT64_MIN;
    cx->simd->reduce->min_max(values->data, values->lane, mask, first, end, &min, &max);
    if (min > max)
        return RF_OK;
    return offer(cx, states, id, (rf_value){.integer = direction(states) < 0 ? min : max});
}

static rf_status merge(rf_context *cx, rf_states *states, const rf_states *from, int64_t first,
                       const int32_t *ids, int64_t count) {
    const extreme *others = rf_state(from, first);
    for (int64_t i = 0; i < count; i++)
        if (others[i].room)
            RF_TRY(offer(cx, states, ids[i], others[i].best));
    return RF_OK;
}

static rf_status finish(rf_context *cx, rf_arena *arena, const rf_aggregate *aggregate,
                        const rf_states *states, int64_t first, int64_t count, rf_vector *out) {
    const extreme *extremes = rf_state(states, first);
    const rf_value null = {.is_null = true};
    rf_vector_writer writer;
    RF_TRY(rf_vector_write(cx, arena, aggregate->type, aggregate->type->lane, count, out, &writer));
    for (int64_t i = 0; i < count; i++)
        rf_vector_put(&writer, i, extremes[i].room ? &extremes[i].best : &null);
    return RF_OK;
}

/* Two accumulators, alike but for their address: that is what gives a state its direction. */
static const rf_accumulator seekers[2] = {
    {.state_size = sizeof(extreme),
     .ignores_repeats = true,
     .scatter = scatter,
     .reduce = reduce,
     .merge = merge},
    {.state_size = sizeof(extreme),
     .ignores_repeats = true,
     .scatter = scatter,
     .reduce = reduce,
     .merge = merge},
};

const rf_aggregate rf_min_aggregate = {"min", &seekers[0], NULL, finish};
const rf_aggregate rf_max_aggregate = {"max", &seekers[1], NULL, finish};
