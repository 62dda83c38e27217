/* Cases of the kinds that Arrow implementations get wrong, each with its right value. */
#include "tests/support/arrays_series.h"

static rf_series *kept[64];
static int kept_count;

static void release_kept(void) {
    while (kept_count)
        rf_series_release(kept[--kept_count]);
}

TestSuite(cases, .fini = release_kept);

static rf_series *keep(rf_series *series) {
    return kept[kept_count++] = series;
}

static rf_series *flat(const char *format, const char *words) {
    return keep(series_of(array_of(format, words)));
}

static rf_series *runs_in(const char *end_format, const char *ends, const char *values,
                          int64_t offset, int64_t row_count) {
    return keep(series_of(
        array_runs(array_of(end_format, ends), array_of("l", values), offset, row_count)));
}

static rf_series *runs(const char *ends, const char *values, int64_t offset, int64_t row_count) {
    return runs_in("i", ends, values, offset, row_count);
}

/* `call` is given `&out` and `&error`. */
#define GIVES(call, expected)                                                                      \
    do {                                                                                           \
        rf_series *out;                                                                            \
        SUCCEEDS(call);                                                                            \
        expect_series(out, expected);                                                              \
    } while (0)

#define BOTH(a, b) (const rf_series *[]){a, b}, 2

Test(cases, a_slice_applies_to_every_kernel) {
    GIVES(rf_series_filter(runs("3 4 9", "5 -1 8", 3, 3), flat("b", "T F T"), &out, &error),
          "E[1 2] V[-1 8]");
    GIVES(rf_series_take(runs("2 5 9", "1 2 3", 3, 3), flat("l", "0 N 2"), &out, &error), "2 N 3");
    GIVES(rf_series_max(runs("6 10", "2 9", 1, 4), &out, &error), "2");
    GIVES(rf_series_sum(runs("2 5", "10 20", 3, 2), &out, &error), "40");
    GIVES(rf_series_decode(runs("900 20000", "1 2", 0, 2), &out, &error), "1 1");
    GIVES(rf_series_decode(runs("2 4", "1 2 3 4", 1, 3), &out, &error), "1 2 2");
}

Test(cases, concat_merges_and_widens) {
    GIVES(rf_series_concat(BOTH(runs("2 6", "4 7", 0, 3), runs("2", "7", 0, 2)), &out, &error),
          "E[2 5] V[4 7]");
    rf_series *joined, *many = runs_in("s", "20000", "1", 0, 20000);
    SUCCEEDS(rf_series_concat(
        BOTH(runs_in("s", "50", "2", 0, 50), runs_in("s", "32767", "1", 0, 1)), &joined, &error));
    cr_expect_eq(rf_series_describe(joined).run_end_width, 16);
    expect_series(joined, "E[50 51] V[2 1]");
    SUCCEEDS(rf_series_concat(BOTH(many, many), &joined, &error));
    cr_expect_eq(rf_series_describe(joined).run_end_width, 32);
    expect_series(joined, "E[40000] V[1]");
    GIVES(rf_series_concat(BOTH(runs("5 2147483647", "N 1", 0, INT32_MAX), flat("l", "1 N")), &out,
                           &error),
          "E[5 2147483648 2147483649] V[N 1 N]");
    rf_series *longest = runs_in("l", "9223372036854775807", "1", 0, INT64_MAX);
    FAILS(rf_series_concat(BOTH(longest, many), &joined, &error), RF_ERROR_OVERFLOW, "rows");
    FAILS(rf_series_concat(BOTH(many, flat("i", "1")), &joined, &error), RF_ERROR_TYPE, "int32");
    FAILS(rf_series_concat(NULL, 0, &joined, &error), RF_ERROR_INVALID, "at least one");
}

Test(cases, concat_widens_codes) {
    rf_series *parts[2], *joined;
    for (int part = 0; part < 2; part++) {
        char codes[512] = "", values[512] = "";
        for (int i = 0; i < 100; i++) {
            (void)sprintf(strchr(codes, 0), "%d ", i);
            (void)sprintf(strchr(values, 0), "%d ", 100 * part + i);
        }
        parts[part] =
            keep(series_of(array_dictionary(array_of("c", codes), array_of("l", values))));
    }
    SUCCEEDS(rf_series_concat(BOTH(parts[0], parts[1]), &joined, &error));
    test_array wide = series_export(keep(joined));
    cr_expect_str_eq(wide.schema.format, "s");
    array_release(&wide);
    GIVES(rf_series_slice(joined, 126, 4, &out, &error), "126 127 128 129");
}

Test(cases, slices) {
    rf_series *x = runs("2 5 9", "1 2 3", 0, 9), *none;
    GIVES(rf_series_slice(x, 0, 5, &out, &error), "E[2 5] V[1 2]");
    GIVES(rf_series_slice(x, 3, 3, &out, &error), "E[2 3] V[2 3]");
    GIVES(rf_series_slice(x, 3, 0, &out, &error), "E[] V[]");
    GIVES(rf_series_slice(x, 9, 0, &out, &error), "E[] V[]");
    FAILS(rf_series_slice(x, 8, 2, &none, &error), RF_ERROR_RANGE, "2 rows from row 8");
    FAILS(rf_series_slice(x, -1, 2, &none, &error), RF_ERROR_RANGE, "row -1");
    FAILS(rf_series_slice(x, INT64_MAX, INT64_MAX, &none, &error), RF_ERROR_RANGE, "9 rows");
    cr_expect_null(none);
}

Test(cases, null_runs) {
    rf_series *x = runs("2 5 8", "1 N 2", 0, 8);
    int64_t count;
    SUCCEEDS(rf_series_count(x, &count, &error));
    cr_expect_eq(count, 5);
    GIVES(rf_series_is_null(x, &out, &error), "E[2 5 8] V[0 1 0]");
    GIVES(rf_series_compare_scalar(x, "=", rf_scalar_integer(1), &out, &error),
          "E[2 5 8] V[1 N 0]");
    GIVES(
        rf_series_arithmetic(runs("1 2 3", "10 N 30", 0, 3), "+", flat("l", "1 1 1"), &out, &error),
        "11 N 31");
    GIVES(rf_series_sum(runs("2 5", "1 N", 2, 3), &out, &error), "N");
}

Test(cases, encode_sees_values_and_not_bytes) {
    test_array ones = array_node("c", 10);
    array_add_buffer(&ones, "\xFF\xFF", 2, false);
    array_add_buffer(&ones, "\1\1\1\1\1\1\1\1\1\1", 10, false);
    ones.array.null_count = -1;
    GIVES(rf_series_encode(keep(series_of(ones)), NULL, &out, &error), "E[10] V[1]");
    test_array nulls = array_node("c", 3);
    array_add_buffer(&nulls, "", 1, false);
    array_add_buffer(&nulls, "abc", 3, false);
    nulls.array.null_count = 3;
    GIVES(rf_series_encode(keep(series_of(nulls)), NULL, &out, &error), "E[3] V[N]");
    GIVES(rf_series_encode(flat("l", ""), NULL, &out, &error), "E[] V[]");
    GIVES(rf_series_encode(flat("g", "-0.0 0.0"), NULL, &out, &error), "E[1 2] V[-0 0]");
    GIVES(rf_series_encode(flat("g", "nan nan"), NULL, &out, &error), "E[2] V[nan]");
    GIVES(rf_series_encode(flat("f", "nan -nan"), NULL, &out, &error), "E[1 2] V[nan -nan]");
}

Test(cases, equal_values_under_other_runs_and_codes) {
    rf_series *a = keep(series_of(array_runs(array_of("i", "1 3"), array_of("u", "a b"), 0, 3)));
    rf_series *b =
        keep(series_of(array_runs(array_of("s", "1 2 3"), array_of("u", "a b b"), 0, 3)));
    bool equal;
    SUCCEEDS(rf_series_equals(a, b, &equal, &error));
    cr_expect(equal);
    SUCCEEDS(rf_series_equals(flat("l", "1"), flat("i", "1"), &equal, &error));
    cr_expect(!equal);
    rf_series *coded = keep(series_of(
        array_runs(array_of("i", "1 2 3"),
                   array_dictionary(array_of("i", "0 1 2"), array_of("u", "a a b")), 0, 3)));
    GIVES(rf_series_encode(coded, NULL, &out, &error), "E[2 3] V[\"a\" \"b\"]");
    GIVES(rf_series_compare_scalar(coded, "=", rf_scalar_string("a"), &out, &error),
          "E[2 3] V[1 0]");
}

Test(cases, rows_that_are_not_there_raise_nothing) {
    const rf_scalar one = rf_scalar_integer(1);
    rf_series *none;
    GIVES(rf_series_arithmetic_scalar(runs("2 4", "5 9223372036854775807", 0, 2), "+", one, &out,
                                      &error),
          "E[2] V[6]");
    rf_series *unused = keep(series_of(
        array_dictionary(array_of("i", "0 0 N"), array_of("l", "5 9223372036854775807"))));
    GIVES(rf_series_arithmetic_scalar(unused, "+", one, &out, &error), "6 6 N");
    FAILS(rf_series_arithmetic_scalar(runs("2 4", "5 9223372036854775807", 0, 3), "+", one, &none,
                                      &error),
          RF_ERROR_OVERFLOW, "9223372036854775807");
}

Test(cases, scalars_of_other_types) {
    rf_series *x = flat("c", "-128 2 3 127"), *none;
    const rf_scalar huge = {RF_SCALAR_DECIMAL, .bytes = "1e30", .size = 4};
    const rf_scalar half = {RF_SCALAR_DECIMAL, .bytes = "2.50", .size = 4};
    GIVES(rf_series_compare_scalar(x, "<", rf_scalar_float(2.5), &out, &error), "1 1 0 0");
    GIVES(rf_series_compare_scalar(x, "=", rf_scalar_integer(383), &out, &error), "0 0 0 0");
    GIVES(rf_series_compare_scalar(x, "<", huge, &out, &error), "1 1 1 1");
    GIVES(rf_series_compare_scalar(x, ">=", half, &out, &error), "0 0 1 1");
    GIVES(rf_series_arithmetic_scalar(x, "*", half, &out, &error), "-32000 500 750 31750");
    GIVES(rf_series_arithmetic_scalar(x, "/", rf_scalar_integer(2), &out, &error),
          "-64 1 1.5 63.5");
    GIVES(rf_series_arithmetic_scalar(x, "+", (rf_scalar){0}, &out, &error), "N N N N");
    FAILS(rf_series_compare_scalar(x, "=>", half, &none, &error), RF_ERROR_INVALID, "\"=>\"");
    FAILS(rf_series_compare(x, "=", flat("c", "1"), &none, &error), RF_ERROR_INVALID, "4 and 1");
    FAILS(rf_series_compare(x, "=", NULL, &none, &error), RF_ERROR_INVALID, "NULL");
    FAILS(rf_series_sum(NULL, &none, &error), RF_ERROR_INVALID, "NULL");
    FAILS(rf_series_filter(x, x, &none, &error), RF_ERROR_TYPE, "boolean, not int8");
    FAILS(rf_series_take(x, flat("g", "1"), &none, &error), RF_ERROR_TYPE, "integers");
    FAILS(rf_series_take(x, flat("l", "0 4"), &none, &error), RF_ERROR_RANGE, "row 4");
    FAILS(rf_series_take(x, flat("c", "N -1"), &none, &error), RF_ERROR_RANGE, "row -1");
    FAILS(rf_series_take(x, flat("L", "18446744073709551615"), &none, &error), RF_ERROR_RANGE,
          "row 18446744073709551615");
    FAILS(rf_series_compare_scalar(x, "=", (rf_scalar){RF_SCALAR_DECIMAL, .bytes = "1x", .size = 2},
                                   &none, &error),
          RF_ERROR_VALUE, "\"1x\"");
    FAILS(rf_series_repeat(NULL, rf_scalar_string("\xFF"), 1, &none, &error), RF_ERROR_INVALID,
          "UTF-8");
}

/* With a row at a time, any of these would take hours. */
Test(cases, a_trillion_rows, .timeout = 60) {
    const int64_t trillion = 1000000000000;
    rf_series *x = runs_in("l", "10 600000000000 1000000000000", "N 3 5", 0, trillion), *mask, *two;
    SUCCEEDS(rf_series_compare_scalar(x, ">", rf_scalar_integer(4), &mask, &error));
    SUCCEEDS(rf_series_repeat(NULL, rf_scalar_integer(2), trillion, &two, &error));
    GIVES(rf_series_filter(x, keep(mask), &out, &error), "E[400000000000] V[5]");
    GIVES(rf_series_arithmetic(keep(two), "*", x, &out, &error),
          "E[10 600000000000 1000000000000] V[N 6 10]");
    GIVES(rf_series_take(x, two, &out, &error), "E[1000000000000] V[N]");
    GIVES(rf_series_take(x, flat("l", "999999999999 9 10"), &out, &error), "5 N 3");
    GIVES(rf_series_sum(x, &out, &error), "3799999999970");
    GIVES(rf_series_min(x, &out, &error), "3");
    GIVES(rf_series_slice(x, 599999999999, 2, &out, &error), "E[1 2] V[3 5]");
    GIVES(rf_series_encode(x, &(rf_encode_options){.dictionary = true}, &out, &error),
          "E[10 600000000000 1000000000000] V[N 3 5]");
    rf_series *none;
    FAILS(rf_series_decode(x, &none, &error), RF_ERROR_MEMORY, "memory limit");
}

Test(cases, record_batches_keep_the_runs_of_their_columns, .timeout = 60) {
    const int64_t trillion = 1000000000000;
    test_array column =
        array_runs(array_of("l", "10 1000000000000"), array_of("l", "1 2"), 0, trillion);
    rf_series *batch = keep(series_of(array_batch(&column, NULL, 1))), *twice, *part;
    SUCCEEDS(rf_series_concat(BOTH(batch, batch), &twice, &error));
    SUCCEEDS(rf_series_slice(keep(twice), trillion, trillion, &part, &error));
    bool equal;
    SUCCEEDS(rf_series_equals(keep(part), batch, &equal, &error));
    cr_expect(equal);
    test_array exported = series_export(part);
    cr_expect(exported.array.offset == 0 && exported.array.children[0]->length == trillion);
    array_release(&exported);
    rf_series *mask = keep(series_of(
        array_runs(array_of("l", "9 11 1000000000000"), array_of("b", "F T N"), 0, trillion)));
    GIVES(rf_series_filter(batch, mask, &out, &error), "{1} {2}");
}

Test(cases, take_from_many_runs) {
    enum { ROWS = 1 << 23, READS = 1 << 16 };
    static int32_t ends[ROWS / 64], numbers[ROWS / 64];
    static int64_t rows[READS];
    test_random random = {1, 0};
    int32_t run_count = 0, row_count = 0;
    for (; run_count < ROWS / 64; run_count++) {
        ends[run_count] = row_count += (int32_t)random_between(&random, 1, run_count % 2 ? 3 : 250);
        numbers[run_count] = run_count;
    }
    test_array parts[2] = {array_node("i", run_count), array_node("i", run_count)};
    for (int i = 0; i < 2; i++) {
        array_add_buffer(&parts[i], NULL, 0, false);
        array_add_buffer(&parts[i], i ? numbers : ends, sizeof ends, false);
    }
    rf_series *x = keep(series_of(array_runs(parts[0], parts[1], 0, row_count))), *indices, *out;
    for (int rising = 0; rising < 2; rising++) {
        for (int i = 0; i < READS; i++)
            rows[i] =
                rising ? (int64_t)i * row_count / READS : random_between(&random, 0, row_count - 1);
        SUCCEEDS(rf_series_from_values(NULL, "l", rows, READS, &indices, &error));
        SUCCEEDS(rf_series_take(x, keep(indices), &out, &error));
        const rf_series_info info = rf_series_describe(keep(out));
        cr_expect_eq(rising ? info.cursor_reads : info.index_reads, READS);
        for (int i = 0; i < READS; i++) {
            rf_cell cell;
            SUCCEEDS(rf_series_get(out, i, &cell, &error));
            const int64_t run = cell.value.integer;
            REQUIRE(rows[i] < ends[run] && (run == 0 || rows[i] >= ends[run - 1]), "read %d", i);
        }
    }
}

Test(cases, take_picks_its_way_by_the_indices) {
    enum { ROWS = 4000 };
    static int64_t rising[ROWS], scattered[ROWS];
    for (int i = 0; i < ROWS; i++) {
        rising[i] = i;
        scattered[i] = i * 1237 % ROWS;
    }
    rf_series *in_order, *shuffled, *few, *x, *indexed, *out;
    SUCCEEDS(rf_series_from_values(NULL, "l", rising, ROWS, &in_order, &error));
    SUCCEEDS(rf_series_from_values(NULL, "l", scattered, ROWS, &shuffled, &error));
    SUCCEEDS(rf_series_slice(keep(shuffled), 0, 20, &few, &error));
    SUCCEEDS(rf_series_encode(keep(in_order), NULL, &x, &error));
    SUCCEEDS(rf_series_index(keep(x), 1000, &indexed, &error));
    const int64_t index_bytes = rf_series_describe(keep(indexed)).index_bytes;
    cr_expect(index_bytes > 250 && index_bytes <= 1000);
    SUCCEEDS(rf_series_take(x, in_order, &out, &error));
    cr_expect_eq(rf_series_describe(keep(out)).cursor_reads, ROWS);
    SUCCEEDS(rf_series_take(x, shuffled, &out, &error));
    cr_expect_eq(rf_series_describe(keep(out)).index_reads, ROWS);
    SUCCEEDS(rf_series_take(x, keep(few), &out, &error));
    cr_expect_eq(rf_series_describe(keep(out)).search_reads, 20);
    SUCCEEDS(rf_series_take(indexed, few, &out, &error));
    cr_expect_eq(rf_series_describe(keep(out)).index_reads, 20);
}

Test(cases, slices_of_slices_make_no_chain) {
    rf_memory *memory;
    rf_series *x, *next;
    SUCCEEDS(rf_memory_create(NULL, 100000, &memory, &error));
    SUCCEEDS(rf_series_repeat(memory, rf_scalar_string("on"), 1001, &x, &error));
    for (int i = 0; i < 1000; i++) {
        SUCCEEDS(rf_series_slice(x, 1, 1000 - i, &next, &error));
        rf_series_release(x);
        SUCCEEDS(rf_series_index(next, 0, &x, &error));
        rf_series_release(next);
    }
    expect_series(x, "E[1] V[\"on\"]");
    cr_expect_eq(rf_memory_used(memory), 0);
    rf_memory_release(memory);
}
