/* Three-valued logic, tests for null and choosing between values, 64 entries to a step. */
#include "kernels/compute/function.h"

/* One word of a boolean argument. A null is neither true nor false. */
typedef struct truth {
    uint64_t is_true, is_false;
} truth;

RF_INLINE truth truth_of(const rf_call *call, int arg, int64_t word) {
    const uint64_t bits = rf_stepped_word(call->args[arg].data, rf_call_step(call, arg), word);
    const uint64_t valid = rf_stepped_word(call->args[arg].validity, rf_call_step(call, arg), word);
    return (truth){bits & valid, ~bits & valid};
}

RF_INLINE rf_status connect(rf_context *cx, rf_arena *arena, const rf_call *call, bool is_and,
                            rf_vector *out) {
    const int64_t word_count = rf_word_count(call->count);
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, call->count, out);
    uint64_t *validity;
    RF_NEED(bits);
    RF_ALLOC(cx, arena, validity, word_count);
    for (int64_t word = 0; word < word_count; word++) {
        const truth a = truth_of(call, 0, word), b = truth_of(call, 1, word);
        bits[word] = is_and ? a.is_true & b.is_true : a.is_true | b.is_true;
        validity[word] = bits[word] | (is_and ? a.is_false | b.is_false : a.is_false & b.is_false);
    }
    out->validity = call->args[0].validity || call->args[1].validity ? validity : NULL;
    return RF_OK;
}

static rf_status both(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return connect(cx, arena, call, true, out);
}

static rf_status either(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return connect(cx, arena, call, false, out);
}

/* `bits` XOR `flip` as booleans. NULL, for all ones, gives one entry that stands for all. */
static rf_status flipped(rf_context *cx, rf_arena *arena, const uint64_t *bits, uint64_t flip,
                         int64_t count, rf_vector *out) {
    uint64_t *data = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, bits ? count : 1, out);
    RF_NEED(data);
    for (int64_t word = 0; word < rf_word_count(out->count); word++)
        data[word] = rf_stepped_word(bits, 1, word) ^ flip;
    return RF_OK;
}

static rf_status negate(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return flipped(cx, arena, call->args[0].data, UINT64_MAX, call->count, out);
}

static rf_status is_null(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return flipped(cx, arena, call->args[0].validity, UINT64_MAX, call->count, out);
}

static rf_status is_not_null(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return flipped(cx, arena, call->args[0].validity, 0, call->count, out);
}

/* Chooses between the bitmaps of arguments 1 and 2: their values or their validity. */
static void choose_bits(const rf_call *call, const uint64_t *mask, const uint64_t *a,
                        const uint64_t *b, uint64_t *out) {
    for (int64_t word = 0; word < rf_word_count(call->count); word++)
        out[word] = (mask[word] & rf_stepped_word(a, rf_call_step(call, 1), word)) |
                    (~mask[word] & rf_stepped_word(b, rf_call_step(call, 2), word));
}

static rf_status choose(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    if (call->args[0].count == 1) {
        *out = call->args[truth_of(call, 0, 0).is_true & 1 ? 1 : 2];
        return RF_OK;
    }
    const uint64_t *mask;
    rf_vector a = call->args[1], b = call->args[2];
    RF_TRY(rf_bits_and(cx, arena, call->args[0].data, call->args[0].validity, call->count, &mask));
    if (rf_lane_is_integer(a.lane))
        RF_TRY(rf_vectors_to_common_lane(cx, arena, &a, &b));
    void *data = rf_vector_make(cx, arena, call->type, a.lane, call->count, out);
    RF_NEED(data);
    if (a.lane == RF_LANE_BIT)
        choose_bits(call, mask, a.data, b.data, data);
    else
        cx->simd->move->blend(mask, a.data, rf_call_step(call, 1), b.data, rf_call_step(call, 2),
                              rf_lane_width(a.lane), call->count, data);
    out->bounds =
        (rf_bounds){a.bounds.known && b.bounds.known, rf_min64(a.bounds.min, b.bounds.min),
                    rf_max64(a.bounds.max, b.bounds.max)};
    if (a.validity || b.validity) {
        uint64_t *validity;
        RF_ALLOC(cx, arena, validity, rf_word_count(call->count));
        choose_bits(call, mask, a.validity, b.validity, validity);
        out->validity = validity;
    }
    return RF_OK;
}

#define ON_NULLS .sees_nulls = true, .takes_constants = true, .never_fails = true

const rf_function rf_function_and = {"and", both, ON_NULLS};
const rf_function rf_function_or = {"or", either, ON_NULLS};
const rf_function rf_function_not = {"not", negate, .never_fails = true};
const rf_function rf_function_is_null = {"is null", is_null, ON_NULLS};
const rf_function rf_function_is_not_null = {"is not null", is_not_null, ON_NULLS};
const rf_function rf_function_choose = {"if", choose, ON_NULLS};
