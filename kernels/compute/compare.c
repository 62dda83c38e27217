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

static void test_boxes(const pair_test *test, const rf_call *call, uint64_t *bits) {
    for (int64_t i = 0; i < call->count; i++) {
        const rf_value a = rf_vector_get(&test->a, i * test->a_step);
        const rf_value b = rf_vector_get(&test->b, i * test->b_step);
        const int order =
            rf_bit_or_all(call->wanted, i) ? rf_value_compare(test->a.type, &a, &b) : 1;
        rf_bit_put(bits, i, test->equality ? order == 0 : order < 0);
    }
}

RF_INLINE void test_strings_by(const pair_test *test, bool a_varies, bool b_varies, bool equality,
                               int64_t count, uint64_t *bits) {
    const rf_string *a = test->a.data, *b = test->b.data, a_first = *a, b_first = *b;
    const uint64_t a_prefix = rf_string_prefix(a_first), b_prefix = rf_string_prefix(b_first);
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        const int64_t size = rf_min64(count - first, 64);
        for (int64_t i = first; i < first + size; i++) {
            const rf_string x = a_varies ? rf_string_ahead(a[i]) : a_first;
            const rf_string y = b_varies ? rf_string_ahead(b[i]) : b_first;
            const bool holds = equality
                                   ? rf_string_equal(x, y)
                                   : rf_string_less(x, a_varies ? rf_string_prefix(x) : a_prefix, y,
                                                    b_varies ? rf_string_prefix(y) : b_prefix);
            word = word >> 1 | (uint64_t)holds << 63;
        }
        bits[first >> 6] = word >> (64 - size);
    }
}

static void test_strings(const pair_test *test, int64_t count, uint64_t *bits) {
    if (test->equality && test->a_step && !test->b_step)
        test_strings_by(test, true, false, true, count, bits);
    else if (test->equality || test->a_step == test->b_step)
        test_strings_by(test, test->a_step, test->b_step, test->equality, count, bits);
    else if (test->a_step)
        test_strings_by(test, true, false, false, count, bits);
    else
        test_strings_by(test, false, true, false, count, bits);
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
        test_strings(&test, call->count, bits);
    } else if (test.a.lane == RF_LANE_BOX) {
        test_boxes(&test, call, bits);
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
