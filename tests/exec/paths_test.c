/* The operators' fast paths: each gives the answer of a loop over rows, and the counters say that
 * it ran. */
#include <criterion/criterion.h>

#include "tests/support/workload.h"

enum { ROWS = 60000, RUNS = ROWS / WORKLOAD_STATE_RUN + 1, BATCH = 256 };

static workload *data;
static rf_session *session;
static rf_result *result;

static void set_up(void) {
    data = workload_make(ROWS);
    session = workload_session(data, &(rf_session_options){.threads = 3, .batch_entries = BATCH});
}

static void tear_down(void) {
    rf_result_destroy(result);
    rf_session_destroy(session);
    workload_free(data);
}

TestSuite(paths, .init = set_up, .fini = tear_down);

static void run(const char *sql, int threads) {
    rf_error error;
    rf_result_destroy(result);
    cr_assert_eq(rf_query(session, sql, &(rf_query_options){.threads = threads}, &result, &error),
                 RF_OK, "%s", error.message);
}

static int64_t number(int64_t row, int column) {
    rf_cell cell;
    cr_assert_eq(rf_result_get(result, row, column, &cell, NULL), RF_OK);
    return cell.value.integer;
}

static int64_t counter(const char *name) {
    const int64_t value = result_counter(result, name);
    cr_assert_geq(value, 0, "there is no counter %s", name);
    return value;
}

Test(paths, expressions_on_runs_touch_no_row) {
    int64_t sum = 0;
    for (int64_t row = 0; row < ROWS; row++)
        sum += workload_state(row) % 2 ? workload_state(row) * 3 : 0;
    run("select sum(state * 3) from given where state % 2 = 1", 1);
    cr_assert_eq(number(0, 0), sum);
    cr_assert_eq(counter("rows_expanded") + counter("rows_decoded") + counter("scattered"), 0);
    cr_assert_leq(counter("weighted"), RUNS);
    cr_assert_leq(counter("entries_computed"), 5 * (int64_t)RUNS);
}

Test(paths, flat_columns_are_read_only_inside_spans) {
    int64_t inside = 0, sum = 0;
    for (int64_t row = 0; row < ROWS; row++) {
        inside += workload_state(row) == 3;
        sum += workload_state(row) == 3 && workload_reading(row) < 500 ? workload_reading(row) : 0;
    }
    run("select sum(reading) from given where reading < 500 and state = 3", 1);
    cr_assert_eq(number(0, 0), sum);
    cr_assert_gt(counter("rows_skipped"), 0);
    cr_assert_gt(counter("rows_packed"), 0);
    cr_assert_leq(counter("entries_computed"), inside + 2 * (int64_t)RUNS);
}

Test(paths, a_slice_stops_pulling) {
    run("select id from given where reading >= 0 limit 5 offset 300", 1);
    cr_assert_eq(number(0, 0), 300);
    cr_assert_eq(rf_result_row_count(result), 5);
    cr_assert_leq(counter("entries_computed"), 2 * (int64_t)BATCH);
}

Test(paths, groups_keep_the_order_of_their_first_rows_on_threads) {
    for (int repeat = 0; repeat < 8; repeat++) {
        run("select id // 40 * 7 % 211 as key, count(*) from given group by key", 3);
        cr_assert_eq(counter("threads_started"), 2);
        cr_assert_eq(rf_result_row_count(result), 211);
        for (int64_t group = 0; group < 211; group++) {
            cr_assert_eq(number(group, 0), group * 7 % 211);
            cr_assert_eq(number(group, 1), 40 * (ROWS / 40 / 211 + (group < ROWS / 40 % 211)));
        }
    }
}

Test(paths, sorted_keys_stream_through_a_small_table) {
    run("select id, sum(reading) from status group by id limit 3", 1);
    for (int64_t row = 0; row < 3; row++)
        cr_assert(number(row, 0) == row && number(row, 1) == workload_reading(row));
    cr_assert_leq(counter("keys_hashed") + counter("keys_indexed"), 8 * (int64_t)BATCH);
}
