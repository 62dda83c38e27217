/* The same operators under SQL, on tables that no row-wise oracle could walk. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "runfold/runfold.h"
#include "tests/support/arrays.h"
#include "tests/support/workload.h"

static rf_session *session;
static rf_result *result;
static rf_error error;

static void add_table(const char *name, test_array k, test_array v) {
    test_array batch = array_batch((test_array[]){k, v}, (const char *[]){"k", "v"}, 2);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    cr_assert_eq(rf_register(session, name, &stream, &error), RF_OK, "%s", error.message);
}

/* huge:  k   3 . . . | 1 . . | N . | 3 . . . . |      in units of 10^11 rows: 3 2 1 4
 *        v   10 . . . . . . . . . . . . | 20 . |                              8 2 */
static void open_session(void) {
    const int64_t trillion = INT64_C(1000000000000);
    cr_assert_eq(rf_session_create(&(rf_session_options){.threads = 2}, &session, &error), RF_OK);
    add_table("huge",
              array_runs(array_of("l", "300000000000 500000000000 600000000000 1000000000000"),
                         array_of("l", "3 1 N 3"), 0, trillion),
              array_runs(array_of("l", "800000000000 1000000000000"), array_of("l", "10 20"), 0,
                         trillion));
    add_table("names", array_of("l", "1 2 3"), array_of("u", "one two three"));
    add_table("twice", array_of("l", "3 1 3"), array_of("l", "100 5 1"));
}

static void close_session(void) {
    rf_result_destroy(result);
    rf_session_destroy(session);
}

TestSuite(query, .init = open_session, .fini = close_session, .timeout = 300);

static rf_status run(const char *sql) {
    rf_result_destroy(result);
    result = NULL;
    return rf_query(session, sql, &(rf_query_options){.consumer.reads_runs = true}, &result,
                    &error);
}

/* Checks one row of the last result, as in "1 N one". */
static void expect_row(int64_t row, const char *expected) {
    char text[200] = "";
    int column_count = 1;
    for (const char *c = expected; *c; c++)
        column_count += *c == ' ';
    for (int column = 0; column < column_count; column++) {
        rf_cell cell;
        cr_assert_eq(rf_result_get(result, row, column, &cell, &error), RF_OK, "%s", error.message);
        const rf_scalar value = cell.value;
        char *end = text + strlen(text);
        if (value.kind == RF_SCALAR_NULL)
            (void)snprintf(end, 50, " N");
        else if (value.kind == RF_SCALAR_INTEGER)
            (void)snprintf(end, 50, " %" PRId64, value.integer);
        else if (value.kind == RF_SCALAR_FLOAT)
            (void)snprintf(end, 50, " %g", value.real);
        else if (value.kind == RF_SCALAR_DECIMAL)
            (void)snprintf(end, 50, " %s", cell.digits);
        else
            (void)snprintf(end, 50, " %.*s", (int)value.size, value.bytes);
    }
    cr_assert_str_eq(text + 1, expected);
}

static void expect_query(const char *sql, int64_t row_count) {
    cr_assert_eq(run(sql), RF_OK, "%s", error.message);
    cr_assert_eq(rf_result_row_count(result), row_count);
}

static int64_t counter(const char *name) {
    const int64_t value = result_counter(result, name);
    cr_assert_geq(value, 0, "no counter is named %s", name);
    return value;
}

static void expect_no_rows_made(void) {
    cr_assert_eq(rf_result_stats(result).rows_decoded, 0);
    cr_assert_lt(counter("rows_expanded"), 100);
}

Test(query, sorts_a_trillion_rows_as_five_runs) {
    expect_query("select k, v from huge order by k desc, v desc", 1000000000000);
    expect_row(199999999999, "3 20");
    expect_row(200000000000, "3 10");
    expect_row(700000000000, "1 10");
    expect_row(999999999999, "N 10");
    cr_assert_eq(counter("entries_sorted"), 5);
    expect_no_rows_made();
}

Test(query, cuts_a_run_at_the_limit) {
    expect_query("select k, v from huge order by k nulls first limit 200000000000 offset 5",
                 200000000000);
    expect_row(99999999994, "N 10");
    expect_row(99999999995, "1 10");
    expect_no_rows_made();
}

Test(query, looks_a_run_up_once) {
    expect_query("select n.v, sum(h.v) from huge h left join names n on h.k = n.k group by 1", 3);
    expect_row(0, "three 9000000000000");
    expect_row(1, "one 2000000000000");
    expect_row(2, "N 1000000000000");
    cr_assert_lt(counter("keys_indexed") + counter("keys_hashed"), 20);
    expect_no_rows_made();
}

Test(query, pairs_a_run_with_each_of_its_matches) {
    expect_query("select count(*), sum(t.v) from huge h join twice t on h.k = t.k", 1);
    expect_row(0, "1600000000000 71700000000000");
    expect_query("select count(*) from huge h join twice t on h.k = t.k", 1);
    expect_row(0, "1600000000000");
    expect_query("select count(*), count(t.v) from huge h left join twice t "
                 "on h.k = t.k and t.v > h.v",
                 1);
    expect_row(0, "1000000000000 700000000000");
    expect_no_rows_made();
}

Test(query, tells_the_scan_which_keys_can_match) {
    const array_recipe recipe = {"l", .row_count = 20000, .distinct = 100};
    add_table("many", array_make(recipe), array_make(recipe));
    add_table("ends", array_of("l", "-1000 1000"), array_of("l", "0 0"));
    expect_query("select count(*) from many m join ends e on m.k = e.k", 1);
    expect_row(0, "0");
    cr_assert_eq(counter("keys_indexed"), 0);
}

Test(query, matches_strings_of_two_layouts) {
    add_table("large", array_of("l", "7 8"), array_of("U", "two four"));
    expect_query("select n.k, l.k from names n join large l on n.v = l.v", 1);
    expect_row(0, "2 7");
}

Test(query, streams_a_window_in_bounded_memory) {
    expect_query("select max(n), sum(s), min(l) from (select row_number() over () as n, "
                 "sum(v) over (rows between 2 preceding and 1 following) as s, "
                 "lead(k, 3) over () as l from (select * from huge limit 3000000))",
                 1);
    expect_row(0, "3000000 119999960 3");
    cr_assert_lt(rf_result_stats(result).peak_bytes, 8 << 20);
}

Test(query, forgets_a_float_that_has_left_the_frame) {
    add_table("floats", array_of("l", "1 2 3 4 5"), array_of("g", "inf 1e300 1 2 4"));
    expect_query("select sum(v) over (order by k rows 1 preceding) from floats", 5);
    expect_row(1, "inf");
    expect_row(2, "1e+300");
    expect_row(3, "3");
}

Test(query, fails_only_for_a_frame_whose_sum_overflows) {
    const char *const values = "(select k, cast(v || '9999999999999999999999999999999999999' as "
                               "decimal(38, 0)) as v from signs)";
    char sql[300];
    add_table("signs", array_of("l", "1 2 3 4 5"), array_of("u", "9 9 9 -9 -9"));
    (void)snprintf(sql, sizeof sql, "select sum(v) over () from %s", values);
    expect_query(sql, 5);
    expect_row(0, "99999999999999999999999999999999999999");
    (void)snprintf(sql, sizeof sql, "select sum(v) over (order by k) from %s", values);
    cr_assert_eq(run(sql), RF_ERROR_OVERFLOW);
}
