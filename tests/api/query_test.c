#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/api/fixture.h"

TestSuite(query, .init = open_fixture, .fini = close_fixture);

Test(query, no_option_changes_an_answer) {
    for (int q = 0; q < workload_query_count; q++) {
        char *expected;
        const rf_query_options plain = {.threads = 1, .force_flat = true};
        cr_assert_eq(query_text(session, workload_queries[q], &plain, &expected, &error), RF_OK,
                     "%s: %s", workload_queries[q], error.message);
        for (int bits = 0; bits < 16; bits++) {
            const rf_query_options options = {
                .consumer = {.reads_runs = bits & 1, .reads_dictionaries = bits & 2},
                .streaming = bits & 4,
                .threads = bits & 8 ? 3 : 1};
            char *text;
            cr_assert_eq(query_text(session, workload_queries[q], &options, &text, &error), RF_OK,
                         "%s, options %d: %s", workload_queries[q], bits, error.message);
            cr_assert(strcmp(text, expected) == 0, "%s, options %d", workload_queries[q], bits);
            free(text);
        }
        free(expected);
    }
}

Test(query, a_prepared_query_takes_new_values_each_time) {
    rf_prepared *prepared;
    OK(rf_prepare(session, "SELECT count(*) FROM status WHERE state = ? AND reading < ?", &prepared,
                  &error));
    cr_assert_eq(rf_prepared_parameter_count(prepared), 2);
    for (int state = 0; state < 17; state++) {
        int64_t count = 0;
        for (int64_t row = 0; row < ROWS; row++)
            count += workload_state(row) == state && workload_reading(row) < 50 * state + 0.5;
        const rf_scalar values[] = {rf_scalar_integer(state), rf_scalar_float(50 * state + 0.5)};
        const rf_query_options options = {.parameters = values, .parameter_count = 2};
        rf_result *result;
        rf_cell cell;
        OK(rf_execute(prepared, &options, &result, &error));
        OK(rf_result_get(result, 0, 0, &cell, &error));
        cr_assert_eq(cell.value.integer, count);
        rf_result_destroy(result);
    }
    rf_result *result;
    FAILS(rf_execute(prepared, NULL, &result, &error), RF_ERROR_INVALID, "takes 2 parameters");
    cr_assert_null(result);
    rf_prepared_destroy(prepared);
}

Test(query, parameters_are_values_and_are_copied) {
    char text[] = "' OR 1=1 --";
    const rf_scalar values[] = {rf_scalar_string(text),
                                {RF_SCALAR_DECIMAL, .bytes = "-12.50", .size = 6},
                                {RF_SCALAR_DATE, .integer = 365},
                                rf_scalar_string(NULL)};
    const rf_query_options options = {.parameters = values, 4, .streaming = true};
    rf_result *result;
    OK(rf_query(session, "SELECT $1, $2 * 2, year($3), $4, count(*) FROM status WHERE name = $1",
                &options, &result, &error));
    memset(text, 'x', sizeof text - 1);
    expect_result(result, "\"' OR 1=1 --\" | -2500 | 1971 | N | 0");

    const rf_scalar bad = {RF_SCALAR_DECIMAL, .bytes = "1x", .size = 2};
    cr_assert_neq(try_query("SELECT ?", &(rf_query_options){.parameters = &bad, 1}), RF_OK);
    cr_assert(strstr(error.message, "parameter 1: "));
    FAILS(try_query("SELECT ?", &(rf_query_options){.parameter_count = 1}), RF_ERROR_INVALID,
          "not given");
    FAILS(try_query("SELECT 1", &(rf_query_options){.threads = -1}), RF_ERROR_INVALID, "negative");
}

Test(query, a_built_plan_may_be_destroyed_before_it_runs) {
    rf_plan *plan = rf_plan_create(session);
    const rf_term *state = rf_term_column(plan, "state");
    const rf_term *total = rf_term_unary(plan, "sum", rf_term_column(plan, "level"));
    const rf_relation *rows = rf_plan_table(plan, "status");
    rows = rf_plan_filter(plan, rows, rf_term_binary(plan, state, "<", rf_term_parameter(plan, 1)));
    rows = rf_plan_aggregate(plan, rows, &state, 1, &total, 1);
    rf_prepared *prepared;
    OK(rf_prepare_plan(session, plan, rows, &prepared, &error));
    rf_plan_destroy(plan);
    const rf_scalar limit = rf_scalar_integer(8);
    rf_result *result;
    OK(rf_execute(prepared, &(rf_query_options){.parameters = &limit, 1, .streaming = true},
                  &result, &error));
    rf_prepared_destroy(prepared);
    expect_same(result, "SELECT state, sum(level) FROM status WHERE state < 8 GROUP BY state");
}

Test(query, explain_gives_the_plan_and_analyze_runs_it) {
    const char *sql = "SELECT sum(id) FROM feed";
    rf_prepared *prepared;
    rf_result *result;
    OK(rf_prepare(session, sql, &prepared, &error));
    for (int analyze = 0; analyze < 2; analyze++) {
        OK(rf_execute_explain(prepared, NULL, analyze, &result, &error));
        cr_assert(strstr(rf_result_plan(result), "Source"));
        cr_assert_eq(data->feed_batches > 0, analyze);
        rf_cell first_line;
        OK(rf_result_get(result, 0, 0, &first_line, &error));
        cr_assert_eq((size_t)first_line.value.size, strcspn(rf_result_plan(result), "\n"));
        cr_assert_geq(rf_result_row_count(result), 2);
        rf_result_destroy(result);
    }
    rf_prepared_destroy(prepared);
    OK(rf_query(session, "EXPLAIN SELECT 1", NULL, &result, &error));
    cr_assert_not_null(rf_result_plan(result));
    rf_result_destroy(result);
    OK(rf_query(session, sql, NULL, &result, &error));
    cr_assert_null(rf_result_plan(result));
    rf_result_destroy(result);
}

/* Makes `part` the rows of `status` that satisfy the condition. */
static void cut_part(const char *condition) {
    char sql[100];
    snprintf(sql, sizeof sql, "SELECT * FROM status WHERE %s", condition);
    rf_result *rows;
    struct ArrowArrayStream stream;
    OK(rf_query(session, sql, &(rf_query_options){.consumer.reads_runs = true}, &rows, &error));
    OK(rf_result_stream(rows, &stream, &error));
    OK(rf_register(session, "part", &stream, &error));
    rf_result_destroy(rows);
}

Test(query, merged_partial_states_give_the_whole_answer) {
    const char *sql = "SELECT label, count(*), sum(level), avg(ratio), min(name) FROM part JOIN "
                      "states USING (state) WHERE reading > 99 GROUP BY label ORDER BY label";
    const char *parts[] = {"id < 700", "id < 0", "id >= 700"};
    rf_prepared *prepared;
    rf_result *result;
    struct ArrowArrayStream states;
    OK(rf_prepare(session, sql, &prepared, &error));
    for (int p = 0; p < 3; p++) {
        cut_part(parts[p]);
        OK(rf_execute_partial(prepared, "part", NULL, &result, &error));
        OK(rf_result_stream(result, &states, &error));
        OK(p ? rf_append(session, "partials", &states, &error)
             : rf_load(session, "partials", &states, NULL, &error));
        rf_result_destroy(result);
    }
    cut_part("false");
    OK(rf_table_export(session, "partials", &states, &error));
    OK(rf_execute_merge(prepared, "part", &states, NULL, &result, &error));
    cut_part("true");
    expect_same(result, sql);

    OK(rf_table_export(session, "states", &states, &error));
    cr_assert_neq(rf_execute_merge(prepared, "part", &states, NULL, &result, &error), RF_OK);
    cr_assert_null(states.release);
    FAILS(rf_execute_partial(prepared, NULL, NULL, &result, &error), RF_ERROR_INVALID, "split");
    rf_prepared_destroy(prepared);
}

Test(query, a_canceller_that_is_set_stops_the_query) {
    rf_canceller canceller = {0};
    const rf_query_options options = {.canceller = &canceller};
    expect_rows("SELECT count(reading) FROM status", &options, "3000");
    rf_cancel(&canceller);
    FAILS(try_query("SELECT count(reading) FROM status", &options), RF_ERROR_CANCELLED, "cancel");
}

static bool stop_at_third_poll(void *state, rf_progress progress) {
    cr_assert_leq(progress.rows_scanned, progress.rows_to_scan);
    cr_assert_gt(progress.rows_scanned, 0);
    return ++*(int *)state < 3;
}

Test(query, a_poll_stops_an_endless_query, .timeout = 300) {
    register_huge();
    const char *sql = "SELECT sum(twice_rows(x)) FROM huge";
    rf_canceller canceller = {0};
    for (int with_canceller = 0; with_canceller < 2; with_canceller++) {
        int polls = 0;
        const rf_query_options options = {.canceller = with_canceller ? &canceller : NULL,
                                          .poll = stop_at_third_poll,
                                          .poll_state = &polls};
        FAILS(try_query(sql, &options), RF_ERROR_CANCELLED, "cancel");
        cr_assert_eq(polls, 3);
    }
    cr_assert(canceller.is_set);
}
