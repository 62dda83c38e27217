#include "kernels/compute/members.h"

#include "kernels/compute/function.h"

RF_INLINE void set_bits(rf_vector values, rf_lane lane, int64_t low, uint64_t *bits) {
    for (int64_t i = 0; i < values.count; i++) {
        const int64_t offset = rf_lane_load(values.data, lane, i) - low;
        bits[offset >> 6] |= (uint64_t)rf_vector_is_valid(&values, i) << (offset & 63);
    }
}

rf_status rf_members_make(rf_context *cx, rf_arena *arena, const rf_vector *values,
                          rf_bounds bounds, rf_members *out) {
    uint64_t *bits;
    RF_NEW(cx, arena, bits, rf_word_count(bounds.max - bounds.min + 1));
    if (values->lane == RF_LANE_I32 && !values->validity) /* the usual key */
        set_bits((rf_vector){.count = values->count, .data = values->data}, RF_LANE_I32, bounds.min,
                 bits);
    else
        set_bits(*values, values->lane, bounds.min, bits);
    *out = (rf_members){bounds.min, bounds.max, bits};
    return RF_OK;
}

/* The values in a lane that the loops take for this set. Those beyond 64 bits become null. */
static rf_status prepare(rf_context *cx, rf_arena *arena, rf_members set, const rf_vector *values,
                         rf_vector *out) {
    RF_TRY(rf_vector_to_computable(cx, arena, values, out));
    if (out->lane == RF_LANE_I128) {
        const rf_i128 *wide = out->data;
        uint64_t *fits;
        RF_NEW(cx, arena, fits, rf_word_count(out->count));
        for (int64_t i = 0; i < out->count; i++)
            rf_bit_put(fits, i, wide[i] == (int64_t)wide[i] && rf_vector_is_valid(out, i));
        out->validity = fits;
    } else if (rf_lane_holding(set.low, set.high) < RF_LANE_I64) {
        return RF_OK;
    }
    return rf_vector_to_lane(cx, arena, out, RF_LANE_I64, out);
}

rf_status rf_members_rank(rf_context *cx, rf_arena *scratch, rf_members set, const int32_t *before,
                          const rf_vector *values, int32_t *out) {
    const int32_t none = -1;
    rf_vector keys;
    RF_TRY(prepare(cx, scratch, set, values, &keys));
    cx->simd->sets->ranks(set, before, keys.data, keys.lane, keys.count, out);
    if (keys.validity)
        cx->simd->move->blend(keys.validity, out, 1, &none, 0, 4, keys.count, out);
    return RF_OK;
}

static rf_status member(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    const rf_members set = *(const rf_members *)call->options;
    rf_vector values;
    RF_TRY(prepare(cx, arena, set, &call->args[0], &values));
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, values.count, out);
    RF_NEED(bits);
    cx->simd->sets->members(set, values.data, values.lane, values.count, bits);
    for (int64_t word = 0; values.validity && word < rf_word_count(values.count); word++)
        bits[word] &= values.validity[word];
    return RF_OK;
}

const rf_function rf_function_member = {"member", member, .never_fails = true};
