/* Every allocation fails in turn: in a query of each operator, in loading, and in files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "kernels/base/context.h"
#include "tests/faults/failing.h"
#include "tests/support/workload.h"

static workload *data;
static rf_session *session;
static char *expected;
static rf_session_options options = {.allocator = &failing_allocator, .threads = 1};

static void set_up(void) {
    data = workload_make(400);
    session = workload_session(data, &options);
}

/* A failure has left nothing behind. */
static void expect_no_leak(const char *what) {
    rf_session_destroy(session);
    cr_assert_eq(live_blocks(), 0, "%s leaks", what);
    cr_assert_eq(data->open_cursors, 0, "%s", what);
    session = workload_session(data, &options);
}

static void tear_down(void) {
    rf_session_destroy(session);
    workload_free(data);
    free(expected);
}

TestSuite(allocation, .init = set_up, .fini = tear_down);

static void expect_answer_of(const char *sql) {
    rf_error error;
    free(expected);
    cr_assert_eq(query_text(session, sql, NULL, &expected, &error), RF_OK, "%s: %s", sql,
                 error.message);
}

static rf_status check_text(rf_status status, char *text) {
    if (status == RF_OK && strcmp(text, expected) != 0)
        cr_assert_fail("got %.200s\nnot %.200s", text, expected);
    free(text);
    return status;
}

static rf_status check_result(rf_status status, rf_result *result, rf_error *error) {
    char *text = NULL;
    if (status == RF_OK)
        status = result_text(result, &text, error);
    rf_result_destroy(result);
    return check_text(status, text);
}

typedef struct query {
    const char *sql;
    rf_query_options options;
} query;

static rf_status try_query(void *state, rf_error *error) {
    const query *self = state;
    rf_result *result;
    const rf_status status = rf_query(session, self->sql, &self->options, &result, error);
    return check_result(status, result, error);
}

static void sweep_queries(rf_query_options query_options) {
    for (int q = 0; q < workload_query_count; q++) {
        expect_answer_of(workload_queries[q]);
        sweep_allocations(workload_queries[q], try_query,
                          &(query){workload_queries[q], query_options});
        expect_no_leak(workload_queries[q]);
    }
}

Test(allocation, in_queries) {
    sweep_queries((rf_query_options){0});
}

Test(allocation, in_streaming_runs_and_dictionaries) {
    sweep_queries((rf_query_options){{true, true, 0, false}, .streaming = true});
}

Test(allocation, over_many_batches) {
    options.batch_entries = 64;
    expect_no_leak("a session");
    sweep_queries((rf_query_options){0});
}

Test(allocation, in_partitions) {
    const char *sql = "SELECT id::varchar, max(name) FROM status GROUP BY 1";
    options.batch_entries = 32;
    expect_no_leak("a session");
    expect_answer_of(sql);
    sweep_allocations(sql, try_query, &(query){.sql = sql});
    expect_no_leak(sql);
}

Test(allocation, on_threads) {
    const char *sql = "SELECT state, count(DISTINCT id), total(id) FROM feed GROUP BY 1 ORDER BY 3";
    for (int q = 0; q < 2; q++, sql = "SELECT id, label FROM feed JOIN states USING (state)") {
        expect_answer_of(sql);
        sweep_allocations(sql, try_query, &(query){sql, {.threads = 2}});
        expect_no_leak(sql);
    }
}

static rf_status try_explain(void *state, rf_error *error) {
    rf_result *result;
    RF_TRY(rf_query(session, state, NULL, &result, error));
    const bool is_whole = strstr(rf_result_plan(result), "Scan");
    rf_result_destroy(result);
    return is_whole ? RF_OK : rf_fail(error, RF_ERROR_INVALID, "the plan is cut short");
}

Test(allocation, in_explain) {
    sweep_allocations("EXPLAIN", try_explain,
                      "EXPLAIN ANALYZE SELECT state, sum(id) FROM given WHERE id > 5 GROUP BY 1");
    expect_no_leak("EXPLAIN");
}

static rf_status try_plan(void *state, rf_error *error) {
    (void)state;
    rf_plan *plan = rf_plan_create(session);
    const rf_term *total = rf_term_unary(plan, "sum", rf_term_column(plan, "id"));
    const rf_relation *rows =
        rf_plan_filter(plan, rf_plan_table(plan, "given"), rf_term_sql(plan, "state < $1"));
    rows = rf_plan_aggregate(plan, rows, NULL, 0, &total, 1);
    rf_prepared *prepared;
    rf_status status = rf_prepare_plan(session, plan, rows, &prepared, error);
    rf_plan_destroy(plan);
    RF_TRY(status);
    const rf_scalar limit = rf_scalar_integer(8);
    rf_result *result;
    status = rf_execute(prepared, &(rf_query_options){.parameters = &limit, 1}, &result, error);
    rf_prepared_destroy(prepared);
    return check_result(status, result, error);
}

static rf_status try_pipeline(void *state, rf_error *error) {
    (void)state;
    struct ArrowArrayStream stream;
    RF_TRY(workload_stream(data, rf_session_memory(session), &stream, error));
    rf_pipeline *p = rf_pipeline_create(session);
    rf_plan *terms = rf_pipeline_terms(p);
    const char *key = "state";
    const rf_wire_measure total = {"total", "sum", rf_term_column(terms, "id"), false};
    rf_stage *stage = rf_wire_stream(p, &stream, (const char *[]){"state", "id"}, 2);
    stage = rf_wire_filter(p, stage, rf_term_sql(terms, "state < 8"));
    stage = rf_wire_join(p, stage, rf_wire_scan(p, "states", NULL, 0),
                         &(rf_wire_join_options){&key, &key, .key_count = 1});
    stage = rf_wire_sort(p, rf_wire_materialize(p, stage, NULL, 0),
                         &(rf_wire_order){.column = "id"}, 1);
    stage = rf_wire_aggregate(p, stage, NULL, 0, &total, 1);
    rf_result *result;
    const rf_status status = rf_pipeline_run(p, stage, NULL, &result, error);
    rf_pipeline_destroy(p);
    return check_result(status, result, error);
}

static rf_status merge_one_part(rf_prepared *prepared, rf_error *error) {
    rf_result *result;
    struct ArrowArrayStream states;
    RF_TRY(rf_execute_partial(prepared, "given", NULL, &result, error));
    rf_status status = rf_result_stream(result, &states, error);
    rf_result_destroy(result);
    RF_TRY(status);
    status = rf_execute_merge(prepared, "given", &states, NULL, &result, error);
    return check_result(status, result, error);
}

static rf_status try_merge(void *sql, rf_error *error) {
    rf_prepared *prepared;
    RF_TRY(rf_prepare(session, sql, &prepared, error));
    const rf_status status = merge_one_part(prepared, error);
    rf_prepared_destroy(prepared);
    return status;
}

Test(allocation, in_plans_pipelines_and_merging) {
    char sql[] = "SELECT sum(id) FROM given WHERE state < 8";
    expect_answer_of(sql);
    sweep_allocations("a built plan", try_plan, NULL);
    sweep_allocations("a pipeline", try_pipeline, NULL);
    sweep_allocations("merging", try_merge, sql);
    expect_no_leak("a plan, a pipeline or merging");
}

/* Whether or not `status` is a failure, the table is whole or absent. */
static rf_status check_table(rf_session *owner, const char *sql, rf_status status) {
    char *text;
    rf_error error;
    pause_failures(true);
    const rf_status found = query_text(owner, sql, NULL, &text, &error);
    pause_failures(false);
    if (check_text(found, text) != RF_OK && (status == RF_OK || found != RF_ERROR_SQL))
        cr_assert_fail("%s: %s", sql, error.message);
    return status;
}

static rf_status try_session(void *state, rf_error *error) {
    (void)state;
    rf_session *own;
    RF_TRY(rf_session_create(&options, &own, error));
    rf_status status = workload_add_tables(data, own, error);
    if (status == RF_OK)
        status = workload_add_extensions(data, own, error);
    status = check_table(own, "SELECT * FROM status", status);
    rf_session_destroy(own);
    return status;
}

Test(allocation, in_making_a_session_and_its_tables) {
    expect_answer_of("SELECT * FROM status");
    sweep_allocations("a session", try_session, NULL);
    expect_no_leak("a session");
}

static rf_status try_append(void *state, rf_error *error) {
    int64_t *row_count = state;
    struct ArrowArrayStream stream;
    RF_TRY(workload_stream(data, rf_session_memory(session), &stream, error));
    const rf_status status = rf_append(session, "status", &stream, error);
    *row_count += status == RF_OK ? data->row_count : 0;
    free(expected);
    cr_assert_gt(asprintf(&expected, "%d", (int)*row_count), 0);
    return check_table(session, "SELECT count(id) FROM status", status);
}

static rf_status try_reports(void *state, rf_error *error) {
    (void)state;
    const rf_table_report *report;
    const rf_saved_log *log;
    const rf_names *names;
    RF_TRY(rf_inspect(session, "status", &report, error));
    rf_report_release(report);
    RF_TRY(rf_list_columns(session, "status", &names, error));
    rf_report_release(names);
    RF_TRY(rf_table_save_log(session, "status", &log, error));
    rf_report_release(log);
    return RF_OK;
}

Test(allocation, in_reports_and_appending) {
    sweep_allocations("reports", try_reports, NULL);
    sweep_allocations("appending", try_append, &(int64_t){data->row_count});
    expect_no_leak("a report or appending");
}

static const char *const file_query = "SELECT id, state, level, name FROM copy";

static rf_status try_writing(void *path, rf_error *error) {
    struct ArrowArrayStream stream;
    RF_TRY(rf_table_export(session, "status", &stream, error));
    return rf_write_file(rf_session_memory(session), path, &stream, NULL, error);
}

static rf_status try_reading(void *path, rf_error *error) {
    RF_TRY(rf_offer_file(session, "copy", path, NULL, error));
    return try_query(&(query){.sql = file_query}, error);
}

static void sweep_file(const char *ending) {
    char folder[] = P_tmpdir "/runfold-faults-XXXXXX", path[100];
    cr_assert_not_null(mkdtemp(folder));
    snprintf(path, sizeof path, "%s/copy.%s", folder, ending);
    expect_answer_of("SELECT id, state, level, name FROM status");
    sweep_allocations("writing", try_writing, path);
    sweep_allocations("reading", try_reading, path);
    expect_no_leak(path);
    cr_assert(unlink(path) == 0 && rmdir(folder) == 0, "a temporary file is left in %s", folder);
}

Test(allocation, in_arrow_files) {
    sweep_file("arrow");
}

Test(allocation, in_text_files) {
    sweep_file("csv");
}
