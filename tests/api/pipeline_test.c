/* Each operator wired by hand, against the SQL that says the same. */
#include <string.h>

#include "tests/api/fixture.h"

static rf_pipeline *p;
static rf_plan *terms;

static void open_pipeline(void) {
    p = rf_pipeline_create(session);
    terms = rf_pipeline_terms(p);
}

static void set_up(void) {
    open_fixture();
    open_pipeline();
}

static void tear_down(void) {
    rf_pipeline_destroy(p);
    close_fixture();
}

TestSuite(pipeline, .init = set_up, .fini = tear_down);

#define NAMES(...)                                                                                 \
    (const char *[]){__VA_ARGS__}, (int)(sizeof((const char *[]){__VA_ARGS__}) / sizeof(char *))

static rf_result *run(const rf_stage *stage) {
    rf_result *result;
    OK(rf_pipeline_run(p, stage, NULL, &result, &error));
    return result;
}

/* It also starts a new pipeline, since a failure stays. */
static void expect_refusal(const rf_stage *stage, const char *words) {
    rf_result *result;
    cr_assert_neq(rf_pipeline_run(p, stage, NULL, &result, &error), RF_OK, "%s", words);
    cr_assert(strstr(error.message, words), "%s", error.message);
    rf_pipeline_destroy(p);
    open_pipeline();
}

Test(pipeline, filter_project_aggregate_and_slice) {
    rf_stage *stage = rf_wire_scan(p, "status", NAMES("state", "level", "id"));
    stage = rf_wire_filter(p, stage, rf_term_sql(terms, "state < 8 AND id BETWEEN 100 AND 2500"));
    const rf_wire_output outputs[] = {{"state", NULL},
                                      {"more", rf_term_sql(terms, "twice(level)")}};
    stage = rf_wire_project(p, stage, outputs, 2);
    expect_same(run(stage), "SELECT state, level * 2 FROM status WHERE state < 8 AND id >= 100 "
                            "AND id <= 2500");
    const rf_term *more = rf_term_column(terms, "more");
    const rf_wire_measure measures[] = {{"a", "SUM", more, false},
                                        {"b", "count", NULL, false},
                                        {"c", "count", more, true},
                                        {"d", "total", more, false}};
    stage = rf_wire_slice(p, rf_wire_aggregate(p, stage, outputs, 1, measures, 4), 2, 5);
    for (int again = 0; again < 2; again++)
        expect_same(run(stage), "SELECT state, sum(level * 2), count(*), count(DISTINCT level), "
                                "total(level * 2) FROM status WHERE state < 8 AND id >= 100 AND "
                                "id <= 2500 GROUP BY state LIMIT 5 OFFSET 2");
}

Test(pipeline, a_filter_lets_its_scan_skip_rows) {
    rf_stage *stage = rf_wire_scan(p, "status", NAMES("id"));
    rf_result *result = run(rf_wire_filter(p, stage, rf_term_sql(terms, "id > 1000000")));
    cr_assert_eq(result_counter(result, "rows_skipped"), ROWS);
    expect_result(result, "");
}

Test(pipeline, a_stream_is_pulled_only_as_far_as_needed) {
    rf_result *source, *result;
    struct ArrowArrayStream stream;
    register_huge();
    OK(rf_query(session, "SELECT x, x + 1 AS y FROM huge", &(rf_query_options){.streaming = true},
                &source, &error));
    OK(rf_result_stream(source, &stream, &error));
    rf_stage *stage = rf_wire_slice(p, rf_wire_stream(p, &stream, NAMES("y")), 99999, 2);
    expect_result(run(stage), "2 3");
    cr_assert_lt(rf_result_row_count(source), 1000000);
    FAILS(rf_pipeline_run(p, stage, NULL, &result, &error), RF_ERROR_INVALID, "only once");
    rf_result_destroy(source);
}

Test(pipeline, sort_top_take_and_runs) {
    const rf_wire_order order[] = {{"level", true, true}, {.column = "reading"}};
    rf_stage *stage = rf_wire_scan(p, "given", NAMES("level", "reading", "state"));
    expect_same(run(rf_wire_sort(p, rf_wire_materialize(p, stage, NULL, 0), order, 2)),
                "SELECT level, reading, state FROM status ORDER BY 1 DESC NULLS FIRST, 2");
    stage = rf_wire_top(p, rf_wire_scan(p, "given", NAMES("level", "reading", "id")), order, 2, 9);
    expect_same(run(rf_wire_take(p, stage, "id", "status", NAMES("name"))),
                "SELECT name FROM status ORDER BY level DESC NULLS FIRST, reading LIMIT 9");
    expect_same(run(rf_wire_runs(p, "given", "state")), "SELECT * FROM runs(status, state)");
}

Test(pipeline, join_and_window) {
    const char *key = "state";
    const rf_wire_join_options join = {&key, &key, 1, rf_term_sql(terms, "label < 'd'"), true};
    rf_stage *probe = rf_wire_scan(p, "feed", NULL, 0);
    expect_same(run(rf_wire_join(p, probe, rf_wire_scan(p, "states", NULL, 0), &join)),
                "SELECT * FROM feed f LEFT JOIN states s ON f.state = s.state AND label < 'd'");

    const rf_wire_window_call calls[] = {{.name = "a", "row_number"},
                                         {"b", "lag", "state", .offset = 40},
                                         {"c", "sum", "state", .first = -2, .last = 1},
                                         {"d", "count", .first = RF_UNBOUNDED_PRECEDING}};
    const rf_wire_window_options window = {.calls = calls, .call_count = 4};
    rf_stage *rows = rf_wire_materialize(p, rf_wire_scan(p, "given", &key, 1), &key, 1);
    expect_same(run(rf_wire_window(p, rows, &window)),
                "SELECT state, id + 1, lag(state, 40) OVER (ORDER BY id), sum(state) OVER (ORDER "
                "BY id ROWS BETWEEN 2 PRECEDING AND 1 FOLLOWING), id + 1 FROM status");
}

Test(pipeline, an_operator_that_needs_rows_refuses_runs) {
    const char *key = "state", *cure = "MaterializeFlat";
    const rf_wire_window_call call = {.name = "n", "row_number"};
    const rf_wire_window_options window = {.calls = &call, .call_count = 1};
    expect_refusal(rf_wire_window(p, rf_wire_scan(p, "given", NULL, 0), &window), cure);
    expect_refusal(
        rf_wire_sort(p, rf_wire_scan(p, "given", NULL, 0), &(rf_wire_order){.column = key}, 1),
        cure);
    expect_refusal(rf_wire_join(p, rf_wire_scan(p, "states", NULL, 0),
                                rf_wire_scan(p, "given", NULL, 0),
                                &(rf_wire_join_options){&key, &key, .key_count = 1}),
                   cure);
    expect_refusal(rf_wire_operator(p, rf_wire_scan(p, "given", NULL, 0), "passed_rows"), cure);
    const rf_wire_measure total = {"t", "total_rows", rf_term_column(terms, key), false};
    expect_refusal(rf_wire_aggregate(p, rf_wire_scan(p, "given", NULL, 0), NULL, 0, &total, 1),
                   cure);

    rf_stage *stage = rf_wire_operator(p, rf_wire_scan(p, "given", NULL, 0), "passed");
    rf_result *plan;
    OK(rf_pipeline_explain(p, stage, NULL, true, &plan, &error));
    cr_assert(strstr(rf_result_plan(plan), "Custom") && !strstr(rf_result_plan(plan), cure));
    rf_result_destroy(plan);
}

static rf_stage *states(void) {
    return rf_wire_scan(p, "states", NULL, 0);
}

Test(pipeline, the_first_mistake_is_reported_at_the_end) {
    const char *state = "state", *label = "label";
    expect_refusal(rf_wire_slice(p, rf_wire_scan(p, "nothing", NULL, 0), 0, 1), "\"nothing\"");
    expect_refusal(rf_wire_scan(p, "states", NAMES("lable")), "\"lable\"");
    expect_refusal(rf_wire_scan(p, NULL, NULL, 0), "name is missing");
    expect_refusal(rf_wire_stream(p, NULL, NULL, 0), "stream is missing");
    expect_refusal(rf_wire_filter(p, states(), rf_term_sql(terms, "state <")), "");
    expect_refusal(rf_wire_filter(p, states(), NULL), "term is missing");
    expect_refusal(rf_wire_filter(p, NULL, rf_term_bool(terms, true)), "stage is missing");
    expect_refusal(rf_wire_project(p, states(), NULL, 1), "outputs");
    expect_refusal(rf_wire_slice(p, states(), -1, 1), "negative");
    expect_refusal(rf_wire_operator(p, states(), "nothing"), "no operator");
    const rf_wire_measure unknown = {"m", "mode", rf_term_column(terms, state), false};
    expect_refusal(rf_wire_aggregate(p, states(), NULL, 0, &unknown, 1), "no aggregate");
    const rf_wire_window_call call = {.name = "n", "ntile"};
    expect_refusal(rf_wire_window(p, states(), &(rf_wire_window_options){.calls = &call, 1}),
                   "ntile");
    expect_refusal(rf_wire_join(p, states(), states(),
                                &(rf_wire_join_options){&state, &label, .key_count = 1}),
                   "differ in type");
    rf_stage *stage = states();
    expect_refusal(rf_wire_join(p, stage, stage, &(rf_wire_join_options){0}), "only one other");
    stage = states();
    for (int depth = 0; depth < 1000; depth++)
        stage = rf_wire_slice(p, stage, 0, 1);
    expect_refusal(stage, "deep");

    rf_result *result;
    FAILS(rf_pipeline_run(p, states(), &(rf_query_options){.force_flat = true}, &result, &error),
          RF_ERROR_INVALID, "force_flat");
    FAILS(rf_pipeline_run(NULL, rf_wire_scan(NULL, "states", NULL, 0), NULL, &result, &error),
          RF_ERROR_MEMORY, "no pipeline");
}
