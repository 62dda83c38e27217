/* The core functions through rf_apply, on every pair of encodings, against one row at a time. */
#include <string.h>

#include "kernels/compute/function.h"
#include "tests/compute/fixture.h"

static const rf_value null = {.is_null = true};

static rf_i128 random_magnitude(fixture *f) {
    return (rf_i128)1 << random_between(&f->random, 1, 125);
}

static rf_column apply(fixture *f, const rf_function *function, const rf_type *type,
                       const void *options, const rf_column *args, int arg_count) {
    const rf_bound_function bound = {function, type, options};
    bool all_runs = true;
    rf_column out;
    OK(f, rf_apply(f->cx, f->arena, &bound, args, arg_count, NULL, &out));
    OK(f, rf_column_check(f->cx, &out));
    for (int i = 0; i < arg_count; i++)
        all_runs = all_runs && args[i].ends;
    CHECK(f, !all_runs || (out.ends && f->cx->counters[RF_COUNTER_ROWS_EXPANDED] == 0));
    f->cx->counters[RF_COUNTER_ROWS_EXPANDED] = 0;
    return out;
}

static void expect(fixture *f, const rf_column *column, int64_t row, rf_value value) {
    CHECK(f, same_value(column->values.type, rf_column_get(column, row), value));
}

static void check_comparison(fixture *f) {
    const rf_type *type = random_type(f);
    const sample a = random_sample(f, type, random_magnitude(f), 0);
    const sample b = random_sample(f, type, random_magnitude(f), 0);
    for (rf_comparison op = RF_EQ; op <= RF_GE; op++) {
        const rf_column out = apply(f, &rf_function_compare[op], &rf_type_bool, NULL,
                                    (rf_column[]){a.column, b.column}, 2);
        for (int64_t row = 0; row < f->row_count; row++) {
            const bool is_null = a.rows[row].is_null || b.rows[row].is_null;
            const int order = is_null ? 0 : rf_value_compare(type, &a.rows[row], &b.rows[row]);
            const bool holds[] = {order == 0, order != 0,  (order < 0),
                                  order <= 0, (order > 0), order >= 0};
            expect(f, &out, row, (rf_value){.is_null = is_null, .integer = holds[op]});
        }
    }
}

Test(function, comparisons) {
    for_seeds(1500, check_comparison);
}

static void check_sets(fixture *f) {
    const sample x = random_sample(f, f->random.seed % 2 ? &rf_type_hugeint : &rf_type_uint64,
                                   random_magnitude(f), 0);
    const uint64_t bits[2] = {random_word(&f->random), random_word(&f->random)};
    const rf_members members = {random_between(&f->random, -20, 1),
                                random_between(&f->random, 1, 70), bits};
    const rf_range range = {members.low, random_magnitude(f) - 3};
    const rf_column inside = apply(f, &rf_function_range, &rf_type_bool, &range, &x.column, 1);
    const rf_column member = apply(f, &rf_function_member, &rf_type_bool, &members, &x.column, 1);
    for (int64_t row = 0; row < f->row_count; row++) {
        const rf_i128 value = x.rows[row].integer;
        rf_value truth = {x.rows[row].is_null,
                          .integer = range.low <= value && value <= range.high};
        expect(f, &inside, row, truth);
        truth.integer = members.low <= value && value <= members.high &&
                        rf_bit(bits, (int64_t)value - members.low);
        expect(f, &member, row, truth);
    }
}

Test(function, ranges_and_members) {
    for_seeds(1000, check_sets);
}

static bool compute(rf_arithmetic op, const rf_type *type, rf_i128 a, rf_i128 b, rf_i128 *out) {
    rf_i128 min, max;
    rf_type_range(type, &min, &max);
    const bool wrapped = op == RF_ADD        ? __builtin_add_overflow(a, b, out)
                         : op == RF_SUBTRACT ? __builtin_sub_overflow(a, b, out)
                                             : __builtin_mul_overflow(a, b, out);
    return !wrapped && min <= *out && *out <= max;
}

/* Overflow is an error exactly when it happens in a selected row without nulls. */
static void check_arithmetic(fixture *f) {
    static const rf_type *const types[] = {&rf_type_int8, &rf_type_int32, &rf_type_int64,
                                           &rf_type_uint64, &rf_type_hugeint};
    const rf_type *type = types[f->random.seed % 5];
    const rf_arithmetic op = (rf_arithmetic)random_between(&f->random, RF_ADD, RF_MULTIPLY);
    const int bits = 8 * rf_lane_width(type->lane) - 2;
    const sample a =
        random_sample(f, type, (rf_i128)2 << random_between(&f->random, 0, bits - 1), 0);
    const sample b =
        random_sample(f, type, (rf_i128)2 << random_between(&f->random, 0, bits - 1), 0);
    bool *selected, overflows = false;
    const rf_selection selection = random_selection(f, &selected);
    const rf_bound_function bound = {&rf_function_arithmetic[op], type, NULL};
    rf_column out;
    const rf_status status = rf_apply(f->cx, f->arena, &bound, (rf_column[]){a.column, b.column}, 2,
                                      &(rf_guard){.selection = &selection}, &out);
    for (int64_t row = 0; row < f->row_count; row++) {
        rf_value value = {.is_null = a.rows[row].is_null || b.rows[row].is_null};
        if (!selected[row])
            continue;
        overflows |= !value.is_null &&
                     !compute(op, type, a.rows[row].integer, b.rows[row].integer, &value.integer);
        if (status == RF_OK)
            expect(f, &out, row, value);
    }
    CHECK(f, status == (overflows ? RF_ERROR_OVERFLOW : RF_OK));
    CHECK(f, overflows ? strstr(f->cx->error->message, "does not fit") != NULL
                       : rf_column_check(f->cx, &out) == RF_OK);
}

Test(function, arithmetic_overflows_only_where_it_matters) {
    for_seeds(4000, check_arithmetic);
}

/* False, null and true are 0, 1 and 2: AND is then the lesser, and OR the greater. */
static int64_t level_of(rf_value value) {
    return value.is_null ? 1 : 2 * (int64_t)value.integer;
}

static void check_logic(fixture *f) {
    const rf_type *type = random_type(f);
    const sample p = random_sample(f, &rf_type_bool, 1, 0),
                 q = random_sample(f, &rf_type_bool, 1, 0);
    const sample a = random_sample(f, type, random_magnitude(f), 0),
                 b = random_sample(f, type, 100, 0);
    const rf_column pair[] = {p.column, q.column};
    const rf_column both = apply(f, &rf_function_and, &rf_type_bool, NULL, pair, 2);
    const rf_column either = apply(f, &rf_function_or, &rf_type_bool, NULL, pair, 2);
    const rf_column negated = apply(f, &rf_function_not, &rf_type_bool, NULL, pair, 1);
    const rf_column is_null = apply(f, &rf_function_is_null, &rf_type_bool, NULL, &a.column, 1);
    const rf_column chosen =
        apply(f, &rf_function_choose, type, NULL, (rf_column[]){p.column, a.column, b.column}, 3);
    for (int64_t row = 0; row < f->row_count; row++) {
        const rf_value levels[] = {{.integer = 0}, null, {.integer = 1}};
        const int64_t x = level_of(p.rows[row]), y = level_of(q.rows[row]);
        expect(f, &both, row, levels[rf_min64(x, y)]);
        expect(f, &either, row, levels[rf_max64(x, y)]);
        expect(f, &negated, row, levels[2 - x]);
        expect(f, &is_null, row, (rf_value){.integer = a.rows[row].is_null});
        expect(f, &chosen, row, x == 2 ? a.rows[row] : b.rows[row]);
    }
}

Test(function, three_valued_logic) {
    for_seeds(1500, check_logic);
}

static void check_dictionary_work(fixture *f) {
    f->row_count = 300;
    const sample x = random_sample(f, &rf_type_int64, 100, RF_DICTIONARY);
    const rf_range range = {0, 1};
    apply(f, &rf_function_range, &rf_type_bool, &range, &x.column, 1);
    CHECK(f, f->cx->counters[RF_COUNTER_ENTRIES_COMPUTED] == x.column.values.count);
}

Test(function, runs_once_on_a_dictionary) {
    for_seeds(30, check_dictionary_work);
}
