/* Casts, divisions and comparisons with constants, against plain 128-bit arithmetic. */
#include <math.h>

#include "kernels/functions/cast.h"
#include "kernels/functions/rescale.h"
#include "tests/functions/fixture.h"

TestSuite(numbers, .init = fixture_open, .fini = fixture_close);

enum { COUNT = 130 };

static const rf_type *random_exact_type(test_random *random) {
    static const rf_type *const integers[] = {&rf_type_int8,   &rf_type_int16, &rf_type_int32,
                                              &rf_type_int64,  &rf_type_uint8, &rf_type_uint16,
                                              &rf_type_uint32, &rf_type_uint64};
    const int precision = (int)random_between(random, 1, 28);
    if (random_one_in(random, 2))
        return integers[random_between(random, 0, RF_COUNT_OF(integers) - 1)];
    return decimal(precision, (int)random_between(random, 0, rf_min64(precision, 9)));
}

/* Values of any size, some null, in the type's lane or the narrowest, with bounds or without. */
static rf_vector random_vector(test_random *random, const rf_type *type, rf_value *values) {
    const int bits = (int)random_between(random, 1, random_one_in(random, 3) ? 100 : 40);
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    for (int i = 0; i < COUNT; i++) {
        const rf_i128 value = random_integer(random, bits);
        values[i] = (rf_value){.is_null = random_one_in(random, 9),
                               .integer = value < min   ? min
                                          : value > max ? max
                                                        : value};
    }
    const bool narrow = bits < 63 && random_one_in(random, 2);
    const int64_t limit = narrow ? (int64_t)rf_low_bits(bits) : 0;
    rf_vector vector =
        vector_of(type, narrow ? rf_lane_holding(-limit, limit) : type->lane, values, COUNT);
    if (narrow && random_one_in(random, 2))
        vector.bounds = rf_vector_measure(cx, &vector);
    return vector;
}

static rf_i128 naive_quotient(rf_i128 value, rf_i128 by, rf_rounding rounding) {
    const rf_i128 rest = value % by;
    if (rounding == RF_ROUND_NEAREST)
        return value / by + (2 * rest >= by) - (2 * rest <= -by);
    return value / by + (rounding == RF_ROUND_UP && rest > 0) -
           (rounding == RF_ROUND_DOWN && rest < 0);
}

static void check_entry(const rf_vector *results, int i, bool is_null, rf_i128 expected,
                        uint64_t seed) {
    const rf_value found = rf_vector_get(results, i);
    CHECK(found.is_null == is_null && (is_null || found.integer == expected),
          "seed %d, entry %d: %s", (int)seed, i, rf_decimal_text(expected, 0).text);
}

Test(numbers, casts_round_and_check) {
    for (uint64_t seed = 0; seed < 3000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        const rf_type *from = random_exact_type(&random), *to = random_exact_type(&random);
        rf_value values[COUNT];
        const rf_expr *cast;
        OK(rf_expr_try_cast(cx, arena, column(0, from), to, &cast));
        const rf_vector results = evaluate(cast, random_vector(&random, from, values));
        OK(rf_column_check(cx, &(rf_column){.row_count = COUNT, .values = results}));
        rf_i128 min, max;
        rf_type_range(to, &min, &max);
        for (int i = 0; i < COUNT; i++) {
            const rf_i128 exact = naive_quotient(values[i].integer * rf_power_of_ten(to->scale),
                                                 rf_power_of_ten(from->scale), RF_ROUND_NEAREST);
            check_entry(&results, i, values[i].is_null || exact < min || exact > max, exact, seed);
        }
    }
}

Test(numbers, rounding_goes_the_named_way) {
    static const char *const names[] = {"round", "floor", "ceil", "trunc"};
    for (uint64_t seed = 0; seed < 1000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        const rf_type *type = decimal(30, (int)random_between(&random, 1, 25));
        rf_value values[COUNT];
        const rf_vector results = evaluate(call(names[seed % 4], column(0, type), NULL, NULL),
                                           random_vector(&random, type, values));
        for (int i = 0; i < COUNT; i++)
            check_entry(&results, i, values[i].is_null,
                        naive_quotient(values[i].integer, rf_power_of_ten(type->scale), seed % 4),
                        seed);
    }
}

Test(numbers, division_by_a_constant_is_exact) {
    for (uint64_t seed = 0; seed < 3000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        rf_i128 by = random_integer(&random, 63);
        by = by == 0 || by == -1 ? INT64_MAX : by;
        rf_value values[COUNT];
        const rf_expr *expr = call(seed % 2 ? "%" : "//", column(0, &rf_type_int64),
                                   constant(&rf_type_int64, (rf_value){.integer = by}), NULL);
        const rf_vector results = evaluate(expr, random_vector(&random, &rf_type_int64, values));
        for (int i = 0; i < COUNT; i++)
            check_entry(&results, i, values[i].is_null,
                        seed % 2 ? values[i].integer % by : values[i].integer / by, seed);
    }
}

Test(numbers, a_comparison_changes_the_constant_and_never_the_column) {
    static const char *const names[] = {"=", "<>", "<", "<=", ">", ">="};
    for (uint64_t seed = 0; seed < 6000; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        const rf_type *type = random_exact_type(&random),
                      *other = decimal(38, (int)(seed / 6 % 10));
        rf_value values[COUNT];
        const rf_vector input = random_vector(&random, type, values);
        const rf_i128 near =
            values[0].integer * rf_power_of_ten(other->scale) / rf_power_of_ten(type->scale);
        const rf_i128 edge = random_one_in(&random, 4) ? random_integer(&random, 90)
                                                       : near + random_between(&random, -1, 1);
        const rf_expr *test = call(names[seed % 6], column(0, type),
                                   constant(other, (rf_value){.integer = edge}), NULL);
        CHECK(test->args[0]->kind == RF_EXPR_COLUMN && !rf_expr_can_fail(test), "seed %d",
              (int)seed);
        const rf_vector results = evaluate(test, input);
        const rf_expr *operand;
        rf_range range;
        const bool is_range = rf_expr_as_range(test, &operand, &range);
        CHECK(is_range || seed % 6 == RF_NE, "seed %d", (int)seed);
        for (int i = 0; i < COUNT; i++) {
            const int scale = (int)rf_min64(type->scale, other->scale);
            const rf_i128 a = values[i].integer * rf_power_of_ten(other->scale - scale);
            const rf_i128 b = edge * rf_power_of_ten(type->scale - scale);
            const bool holds = (bool[]){a == b, a != b, (a < b), a <= b, (a > b), a >= b}[seed % 6];
            check_entry(&results, i, values[i].is_null, holds, seed);
            CHECK(!is_range ||
                      holds == (range.low <= values[i].integer && values[i].integer <= range.high),
                  "seed %d", (int)seed);
        }
    }
}

Test(numbers, lists_of_any_length_find_their_items) {
    for (uint64_t seed = 0; seed < 600; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        const rf_type *type = random_exact_type(&random);
        const int count = (int)random_between(&random, 1, 40);
        rf_value values[COUNT];
        const rf_vector input = random_vector(&random, type, values);
        const rf_expr *args[41] = {column(0, type)}, *test;
        for (int i = 0; i < count; i++)
            args[i + 1] = constant(type, (rf_value){.integer = values[i].integer});
        OK(rf_expr_call(cx, arena, "in", args, count + 1, &test));
        CHECK(test->kind == RF_EXPR_CALL, "seed %d", (int)seed);
        const rf_vector results = evaluate(test, input);
        for (int i = 0; i < COUNT; i++) {
            bool found = false;
            for (int item = 0; item < count; item++)
                found |= values[item].integer == values[i].integer;
            check_entry(&results, i, values[i].is_null, found, seed);
        }
    }
}

Test(numbers, widening_is_free_and_products_stay_narrow) {
    const rf_value cents[] = {{.integer = 0}, {.integer = 10}};
    const rf_type *money = decimal(15, 2);
    rf_vector input = vector_of(money, RF_LANE_I8, cents, 2);
    input.bounds = rf_vector_measure(cx, &input);
    rf_column wide = rf_column_flat(input);
    OK(rf_cast_column(cx, arena, &wide, decimal(38, 2), &wide));
    cr_assert(wide.values.data == input.data && wide.values.bounds.known &&
              wide.values.bounds.max == 10);
    const rf_expr *x = column(0, money);
    const rf_vector product = evaluate(call("*", x, call("-", number("1"), x, NULL), NULL), input);
    cr_assert(rf_type_equal(product.type, decimal(18, 4)) && product.lane <= RF_LANE_I32);
    check_entry(&product, 1, false, 900, 0);
}

Test(numbers, a_double_meets_integers_as_their_casts_would) {
    static const char *const edges[] = {"2.5e0", "3e0", "-1e30", "1e30", "9007199254740992e0"};
    static const char *const names[] = {"=", "<>", "<", "<=", ">", ">="};
    const int64_t big = INT64_C(1) << 53;
    const rf_value values[] = {{.integer = INT64_MIN}, {.integer = 2},        {.integer = 3},
                               {.integer = big - 1},   {.integer = big},      {.integer = big + 1},
                               {.integer = big + 2},   {.integer = INT64_MAX}};
    const rf_vector input = vector_of(&rf_type_int64, RF_LANE_I64, values, RF_COUNT_OF(values));
    for (int k = 0; k < 30; k++) {
        const rf_vector results =
            evaluate(call(names[k % 6], column(0, input.type), number(edges[k / 6]), NULL), input);
        for (int i = 0; i < input.count; i++) {
            const double a = (double)values[i].integer, b = strtod(edges[k / 6], NULL);
            check_entry(&results, i, false,
                        (bool[]){a == b, a != b, (a < b), a <= b, (a > b), a >= b}[k % 6],
                        (uint64_t)k);
        }
    }
}

Test(numbers, the_remainder_of_floats_is_fmod) {
    for (uint64_t seed = 0; seed < 500; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        const double by = (double)(random_integer(&random, 60) | 1) / 1e9;
        rf_value values[COUNT];
        for (int i = 0; i < COUNT; i++) /* at and beside its multiples */
            values[i] =
                (rf_value){.real = by * (double)random_integer(&random, 60) + i % 3 * 1e-12};
        const rf_expr *expr = call("%", column(0, &rf_type_float64),
                                   constant(&rf_type_float64, (rf_value){.real = by}), NULL);
        const rf_vector results =
            evaluate(expr, vector_of(&rf_type_float64, RF_LANE_F64, values, COUNT));
        for (int i = 0; i < COUNT; i++)
            CHECK(rf_vector_get(&results, i).real == fmod(values[i].real, by), "seed %d",
                  (int)seed);
    }
}

Test(numbers, floats_round_to_the_even_integer) {
    for (uint64_t seed = 0; seed < 700; seed++, rf_arena_reset(arena)) {
        test_random random = {seed, 0};
        rf_value values[COUNT];
        for (int i = 0; i < COUNT; i++)
            values[i] =
                (rf_value){.real = (double)random_integer(&random, 1 + (int)(seed % 70)) / 4};
        values[0].real = seed % 3 ? values[0].real : seed % 2 ? NAN : -INFINITY;
        const rf_expr *cast;
        OK(rf_expr_try_cast(cx, arena, column(0, &rf_type_float64), &rf_type_int64, &cast));
        const rf_vector results =
            evaluate(cast, vector_of(&rf_type_float64, RF_LANE_F64, values, COUNT));
        for (int i = 0; i < COUNT; i++) {
            const bool fits = values[i].real >= -0x1p63 && values[i].real < 0x1p63;
            check_entry(&results, i, !fits, fits ? llrint(values[i].real) : 0, seed);
        }
    }
}

Test(numbers, nesting_that_would_double_the_tree_is_refused) {
    const rf_expr *args[] = {column(0, &rf_type_int32), number("1")};
    rf_status status = RF_OK;
    for (int depth = 0; depth < 64 && status == RF_OK; depth++)
        status = rf_expr_call(cx, arena, "nullif", args, 2, &args[0]);
    cr_assert_eq(status, RF_ERROR_LIMIT);
}
