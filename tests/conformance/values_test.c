/* The kernels that read values, over the whole matrix. */
#include <float.h>
#include <inttypes.h>
#include <math.h>

#include "tests/conformance/matrix.h"

static bool is_integer(const char *type) {
    return strchr("cCsSiIlL", *type);
}

static bool is_float(const char *type) {
    return strchr("fg", *type);
}

static const char *runs_if(bool runs) {
    return encoding_name(runs, false);
}

static void check_nulls(trial *t) {
    const subject *x = t->x;
    oracle_cell *cells = new_cells(x->row_count);
    int64_t expected = 0, nulls, values;
    for (int64_t row = 0; row < x->row_count; row++) {
        cells[row] = integer_cell(x->cells[row].kind == ORACLE_NULL);
        expected += (int64_t)cells[row].integer;
    }
    rf_series *out;
    SUCCEEDS(rf_series_null_count(x->series, &nulls, &error));
    SUCCEEDS(rf_series_count(x->series, &values, &error));
    REQUIRE(nulls == expected && values == x->row_count - expected, "%s: the counts", t->label);
    SUCCEEDS(rf_series_is_null(x->series, &out, &error));
    expect_rows(t, out, cells, x->row_count, runs_if(x->recipe.end_width), MERGED_RUNS);
    free(cells);
}

Test(conformance, nulls) {
    for_each_trial(check_nulls);
}

static const char *const comparisons[] = {"=", "!=", "<", "<=", ">", ">="};

static oracle_cell compared(oracle_cell a, int64_t op, oracle_cell b) {
    if (a.kind == ORACLE_NULL || b.kind == ORACLE_NULL)
        return (oracle_cell){0};
    const int order = oracle_compare(a, b);
    const bool results[] = {order == 0, order != 0,  (order < 0),
                            order <= 0, (order > 0), order >= 0};
    return integer_cell(results[op]);
}

/* Integers meet integers of any width. */
static const char *partner_type(trial *t) {
    static const char *const integers[] = {"c", "C", "s", "S", "i", "I", "l", "L"};
    return is_integer(t->x->recipe.type) && random_one_in(&t->random, 2)
               ? integers[random_between(&t->random, 0, 7)]
               : t->x->recipe.type;
}

static void check_compare(trial *t) {
    const subject *x = t->x;
    subject *y = subject_draw(t, partner_type(t), x->row_count);
    const int64_t op = random_between(&t->random, 0, 5);
    oracle_cell *cells = new_cells(x->row_count);
    for (int64_t row = 0; row < x->row_count; row++)
        cells[row] = compared(x->cells[row], op, y->cells[row]);
    rf_series *out;
    SUCCEEDS(rf_series_compare(x->series, comparisons[op], y->series, &out, &error));
    expect_rows(t, out, cells, x->row_count, runs_if(x->recipe.end_width && y->recipe.end_width),
                MERGED_RUNS);
    free(cells);
    subject_free(y);
}

Test(conformance, compare) {
    for_each_trial(check_compare);
}

/* The scalar is one of the series' own values, where a scalar can say it. */
static void check_compare_scalar(trial *t) {
    const subject *x = t->x;
    const int64_t op = random_between(&t->random, 0, 5);
    const int64_t pick = random_between(&t->random, 0, rf_max64(x->row_count - 1, 0));
    rf_cell scalar;
    oracle_cell value = x->cells[pick];
    if (rf_series_get(x->series, pick, &scalar, NULL) != RF_OK ||
        (x->recipe.type[0] == 't' && x->recipe.type[2] == 'n')) {
        scalar.value = (rf_scalar){RF_SCALAR_NULL, .size = 0};
        value = (oracle_cell){0};
    }
    oracle_cell *cells = new_cells(x->row_count);
    for (int64_t row = 0; row < x->row_count; row++)
        cells[row] = compared(x->cells[row], op, value);
    rf_series *out;
    SUCCEEDS(rf_series_compare_scalar(x->series, comparisons[op], scalar.value, &out, &error));
    REQUIRE(rf_series_describe(out).rows_expanded == 0 || !x->recipe.end_width, "%s: expanded",
            t->label);
    expect_rows(t, out, cells, x->row_count, runs_if(x->recipe.end_width), MERGED_RUNS);
    free(cells);
}

Test(conformance, compare_scalar) {
    for_each_trial(check_compare_scalar);
}

/* The least and the greatest value of an integer or decimal format. */
static void range_of(const char *format, oracle_integer *min, oracle_integer *max) {
    const bool is_unsigned = strchr("CSIL", *format);
    *max = *format == 'd' ? rf_power_of_ten((int)strtol(format + 2, NULL, 10)) - 1
                          : ((oracle_integer)1 << (8 * oracle_width(format) - !is_unsigned)) - 1;
    *min = is_unsigned ? 0 : -*max - (*format != 'd');
}

static bool computes_exactly(oracle_integer a, int64_t op, oracle_integer b, oracle_integer *out) {
    return !(op == 0   ? __builtin_add_overflow(a, b, out)
             : op == 1 ? __builtin_sub_overflow(a, b, out)
                       : __builtin_mul_overflow(a, b, out));
}

static double computed(double a, int64_t op, double b, bool narrow) {
    const double result = op == 0 ? a + b : op == 1 ? a - b : a * b;
    return narrow ? (float)result : result;
}

/* The result's type does not depend on the rows, so empty operands tell it. */
static rf_series *result_of_no_rows(const subject *x, const char *op, const subject *y) {
    rf_series *a, *b, *out;
    SUCCEEDS(rf_series_slice(x->series, 0, 0, &a, &error));
    SUCCEEDS(rf_series_slice(y->series, 0, 0, &b, &error));
    SUCCEEDS(rf_series_arithmetic(a, op, b, &out, &error));
    rf_series_release(a);
    rf_series_release(b);
    return out;
}

/* False if some row is outside the result's type. */
static bool compute_rows(const subject *x, int64_t op, const subject *y, const char *format,
                         oracle_cell *cells) {
    oracle_integer min = 0, max = 0;
    if (!is_float(format))
        range_of(format, &min, &max);
    for (int64_t row = 0; row < x->row_count; row++) {
        const oracle_cell a = x->cells[row], b = y->cells[row];
        if (a.kind == ORACLE_NULL || b.kind == ORACLE_NULL)
            continue;
        cells[row].kind = a.kind;
        cells[row].real = computed(a.real, op, b.real, *format == 'f');
        if (a.kind == ORACLE_INTEGER &&
            (!computes_exactly(a.integer, op, b.integer, &cells[row].integer) ||
             cells[row].integer < min || cells[row].integer > max))
            return false;
    }
    return true;
}

static void check_arithmetic(trial *t) {
    const subject *x = t->x;
    const char *type = x->recipe.type;
    if (!is_integer(type) && !is_float(type) && *type != 'd')
        return;
    const int64_t op = random_between(&t->random, 0, 2);
    const char *name = (const char *[]){"+", "-", "*"}[op];
    subject *y = subject_draw(t, partner_type(t), x->row_count);
    rf_series *empty = result_of_no_rows(x, name, y), *out;
    oracle_cell *cells = new_cells(x->row_count);
    const bool fits = compute_rows(x, op, y, rf_series_describe(empty).format, cells);
    rf_error problem = {0};
    const rf_status status = rf_series_arithmetic(x->series, name, y->series, &out, &problem);
    REQUIRE(status == (fits ? RF_OK : RF_ERROR_OVERFLOW), "%s: %s gave %d, %s", t->label, name,
            status, problem.message);
    if (fits) {
        test_array got = series_export(out);
        for (int64_t row = 0; row < x->row_count; row++)
            REQUIRE(oracle_compare(oracle_read(&got.schema, &got.array, row), cells[row]) == 0,
                    "%s: %s in row %" PRId64, t->label, name, row);
        REQUIRE(!strcmp(got.schema.format, "+r") == (x->recipe.end_width && y->recipe.end_width),
                "%s: the encoding", t->label);
        array_release(&got);
    }
    rf_series_release(out);
    rf_series_release(empty);
    free(cells);
    subject_free(y);
}

Test(conformance, arithmetic) {
    for_each_trial(check_arithmetic);
}

static void check_extremes(trial *t) {
    const subject *x = t->x;
    for (int sign = -1; sign <= 1; sign += 2) {
        oracle_cell best = {0};
        for (int64_t row = 0; row < x->row_count; row++)
            if (x->cells[row].kind != ORACLE_NULL &&
                (best.kind == ORACLE_NULL || sign * oracle_compare(x->cells[row], best) > 0))
                best = x->cells[row];
        rf_series *out;
        SUCCEEDS((sign < 0 ? rf_series_min : rf_series_max)(x->series, &out, &error));
        test_array got = series_export(out);
        REQUIRE(got.array.length == 1 && !strcmp(got.schema.format, x->flat.schema.format) &&
                    oracle_compare(oracle_read(&got.schema, &got.array, 0), best) == 0,
                "%s: %s", t->label, sign < 0 ? "min" : "max");
        REQUIRE(rf_series_describe(out).rows_expanded == 0 || !x->recipe.end_width, "%s: expanded",
                t->label);
        array_release(&got);
        rf_series_release(out);
    }
}

Test(conformance, min_and_max) {
    for_each_trial(check_extremes);
}

/* The exact sum, kept in two halves that cannot overflow. False if it has more than 38 digits. */
static bool sum_rows(const subject *x, oracle_cell *sum, double *magnitude) {
    oracle_integer high = 0, low = 0, min, max;
    long double real = 0;
    for (int64_t row = 0; row < x->row_count; row++) {
        const oracle_cell cell = x->cells[row];
        sum->kind = cell.kind == ORACLE_NULL ? sum->kind : cell.kind;
        real += cell.real;
        *magnitude += fabs(cell.real);
        high += cell.integer >> 64;
        low += (uint64_t)cell.integer;
    }
    sum->real = (double)real;
    range_of("d:38,0", &min, &max);
    if (sum->kind != ORACLE_INTEGER)
        return true;
    return computes_exactly(high + (low >> 64), 2, (oracle_integer)1 << 64, &sum->integer) &&
           (sum->integer += (uint64_t)low) >= min && sum->integer <= max;
}

static void check_sum(trial *t) {
    const subject *x = t->x;
    const char *type = x->recipe.type;
    rf_series *out;
    if (!is_integer(type) && !is_float(type) && !strchr("dbn", *type)) {
        FAILS(rf_series_sum(x->series, &out, &error), RF_ERROR_TYPE, "sum");
        return;
    }
    oracle_cell expected = {0};
    double magnitude = 0;
    if (!sum_rows(x, &expected, &magnitude)) {
        FAILS(rf_series_sum(x->series, &out, &error), RF_ERROR_OVERFLOW, "sum");
        return;
    }
    SUCCEEDS(rf_series_sum(x->series, &out, &error));
    test_array got = series_export(out);
    const oracle_cell sum = oracle_read(&got.schema, &got.array, 0);
    REQUIRE(oracle_compare(sum, expected) == 0 ||
                (sum.kind == ORACLE_REAL && isfinite(magnitude) &&
                 fabs(sum.real - expected.real) <= 1e-12 * magnitude),
            "%s: the sum", t->label);
    REQUIRE(rf_series_describe(out).rows_expanded == 0, "%s: expanded", t->label);
    array_release(&got);
    rf_series_release(out);
}

Test(conformance, sum) {
    for_each_trial(check_sum);
}
