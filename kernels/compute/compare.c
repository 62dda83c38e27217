/* Comparisons. All six are a test for less or for equal, with the sides swapped or the answer
 * inverted. Against a constant, integers take one range test, or none if their bounds decide. */
#include "kernels/compute/function.h"

static void invert(uint64_t *bits, int64_t count) {
    for (int64_t word = 0; word < rf_word_count(count); word++)
        bits[word] = ~bits[word];
}

static rf_status same_for_all(rf_context *cx, rf_arena *arena, bool truth, rf_vector *out) {
    uint64_t *bit = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, 1, out);
    RF_NEED(bit);
    *bit = truth;
    return RF_OK;
}

/* `values` is computable. */
static rf_status test_range(rf_context *cx, rf_arena *arena, const rf_vector *values,
                            rf_range range, bool inverted, rf_vector *out) {
    const rf_bounds bounds = rf_vector_bounds(values);
    if (bounds.known) {
        range.low = range.low > bounds.min ? range.low : bounds.min;
        range.high = range.high < bounds.max ? range.high : bounds.max;
        if (range.low == bounds.min && range.high == bounds.max)
            return same_for_all(cx, arena, !inverted, out);
    }
    if (range.low > range.high)
        return same_for_all(cx, arena, inverted, out);
    const int64_t count = values->count;
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, count, out);
    RF_NEED(bits);
    if (values->lane == RF_LANE_I128) {
        const rf_i128 *wide = values->data;
        for (int64_t i = 0; i < count; i++)
            rf_bit_put(bits, i, range.low <= wide[i] && wide[i] <= range.high);
    } else {
        cx->simd->compare->range(values->data, values->lane, count, (int64_t)range.low,
                                 (int64_t)range.high, bits);
    }
    if (inverted)
        invert(bits, count);
    return RF_OK;
}

static rf_status range_kernel(rf_context *cx, rf_arena *arena, const rf_call *call,
                              rf_vector *out) {
    rf_vector values;
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[0], &values));
    return test_range(cx, arena, &values, *(const rf_range *)call->options, false, out);
}

/* Values outside the set's range look up its first bit, and are then masked away. */
static rf_status member_kernel(rf_context *cx, rf_arena *arena, const rf_call *call,
                               rf_vector *out) {
    const rf_members *members = call->options;
    const int32_t zero = 0;
    rf_vector values, inside;
    int32_t *offsets;
    RF_TRY(rf_vector_to_computable(cx, arena, &call->args[0], &values));
    RF_TRY(test_range(cx, arena, &values, (rf_range){members->low, members->high}, false, &inside));
    const bool all_inside = inside.count == 1;
    if (all_inside && !rf_bit(inside.data, 0))
        return same_for_all(cx, arena, false, out);
    if (values.lane == RF_LANE_I128)
        RF_TRY(rf_vector_to_lane(cx, arena, &values, RF_LANE_I64, &values));
    RF_ALLOC(cx, arena, offsets, values.count);
    cx->simd->math->add_digit(values.data, values.lane, values.count, members->low, 0, true,
                              offsets);
    if (!all_inside)
        cx->simd->move->blend(inside.data, offsets, 1, &zero, 0, 4, values.count, offsets);
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, values.count, out);
    RF_NEED(bits);
    cx->simd->compare->look_up(members->bits, members->high - members->low + 1, offsets,
                               RF_LANE_I32, values.count, bits);
    for (int64_t word = 0; !all_inside && word < rf_word_count(values.count); word++)
        bits[word] &= ((const uint64_t *)inside.data)[word];
    return RF_OK;
}

/* a < b or a == b, before any inversion. */
typedef struct pair_test {
    rf_vector a, b;
    int a_step, b_step;
    bool equality, inverted;
} pair_test;

static rf_status test_against_constant(rf_context *cx, rf_arena *arena, const pair_test *test,
                                       rf_vector *out) {
    const rf_i128 most = (rf_i128)(~(rf_u128)0 >> 1);
    const rf_i128 constant = rf_vector_get(test->a_step ? &test->b : &test->a, 0).integer;
    rf_vector values;
    RF_TRY(rf_vector_to_computable(cx, arena, test->a_step ? &test->a : &test->b, &values));
    if (test->equality)
        return test_range(cx, arena, &values, (rf_range){constant, constant}, test->inverted, out);
    /* x < c is "not c <= x", and c < x is "not x <= c". */
    const rf_range opposite =
        test->a_step ? (rf_range){constant, most} : (rf_range){-most - 1, constant};
    return test_range(cx, arena, &values, opposite, !test->inverted, out);
}

RF_INLINE bool test_one(const pair_test *test, rf_lane lane, int64_t i) {
    if (lane == RF_LANE_BOX) {
        const rf_value a = rf_vector_get(&test->a, i * test->a_step);
        const rf_value b = rf_vector_get(&test->b, i * test->b_step);
        const int order = rf_value_compare(test->a.type, &a, &b);
        return test->equality ? order == 0 : order < 0;
    }
    const rf_string a = ((const rf_string *)test->a.data)[i * test->a_step];
    const rf_string b = ((const rf_string *)test->b.data)[i * test->b_step];
    return test->equality ? rf_string_equal(a, b) : rf_string_compare(a, b) < 0;
}

RF_INLINE void test_each(pair_test test, rf_lane lane, const rf_call *call, uint64_t *bits) {
    for (int64_t word = 0; word < rf_word_count(call->count); word++) {
        uint64_t holds = 0;
        for (uint64_t rest = rf_bits_word(call->wanted, word, call->count); rest;
             rest &= rest - 1) {
            const int bit = __builtin_ctzll(rest);
            holds |= (uint64_t)test_one(&test, lane, word * 64 + bit) << bit;
        }
        bits[word] = holds;
    }
}

static void test_bits(const pair_test *test, int64_t count, uint64_t *bits) {
    for (int64_t word = 0; word < rf_word_count(count); word++) {
        const uint64_t a = rf_stepped_word(test->a.data, test->a_step, word);
        const uint64_t b = rf_stepped_word(test->b.data, test->b_step, word);
        bits[word] = test->equality ? ~(a ^ b) : ~a & b;
    }
}

static rf_status compare(rf_context *cx, rf_arena *arena, const rf_call *call, rf_comparison op,
                         rf_vector *out) {
    const int left = op == RF_GT || op == RF_LE, right = !left;
    pair_test test = {call->args[left],
                      call->args[right],
                      rf_call_step(call, left),
                      rf_call_step(call, right),
                      .equality = op == RF_EQ || op == RF_NE,
                      .inverted = op == RF_NE || op == RF_LE || op == RF_GE};
    if (rf_lane_is_integer(test.a.lane) && test.a_step != test.b_step)
        return test_against_constant(cx, arena, &test, out);
    uint64_t *bits = rf_vector_make(cx, arena, &rf_type_bool, RF_LANE_BIT, call->count, out);
    RF_NEED(bits);
    if (test.a.lane == RF_LANE_BIT) {
        test_bits(&test, call->count, bits);
    } else if (test.a.lane == RF_LANE_STRING) {
        test_each(test, RF_LANE_STRING, call, bits);
    } else if (test.a.lane == RF_LANE_BOX) {
        test_each(test, RF_LANE_BOX, call, bits);
    } else {
        RF_TRY(rf_vectors_to_common_lane(cx, arena, &test.a, &test.b));
        cx->simd->compare->pairs(test.a.data, test.a_step, test.b.data, test.b_step, test.a.lane,
                                 test.equality, call->count, bits);
    }
    if (test.inverted)
        invert(bits, call->count);
    return RF_OK;
}

static rf_status equal(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_EQ, out);
}

static rf_status unequal(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_NE, out);
}

static rf_status less(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_LT, out);
}

static rf_status at_most(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_LE, out);
}

static rf_status greater(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_GT, out);
}

static rf_status at_least(rf_context *cx, rf_arena *arena, const rf_call *call, rf_vector *out) {
    return compare(cx, arena, call, RF_GE, out);
}

const rf_function rf_function_compare[6] = {
    [RF_EQ] = {"=", equal, .takes_constants = true, .never_fails = true},
    [RF_NE] = {"<>", unequal, .takes_constants = true, .never_fails = true},
    [RF_LT] = {"<", less, .takes_constants = true, .never_fails = true},
    [RF_LE] = {"<=", at_most, .takes_constants = true, .never_fails = true},
    [RF_GT] = {">", greater, .takes_constants = true, .never_fails = true},
    [RF_GE] = {">=", at_least, .takes_constants = true, .never_fails = true},
};
const rf_function rf_function_range = {"between", range_kernel, .never_fails = true};
const rf_function rf_function_member = {"member", member_kernel, .never_fails = true};
