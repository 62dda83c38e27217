#include "tests/api/fixture.h"

#include <stdlib.h>
#include <string.h>

#include "tests/support/arrays.h"

workload *data;
rf_session *session;
rf_error error;

void open_fixture(void) {
    data = workload_make(ROWS);
    session = workload_session(data, &(rf_session_options){.threads = 2, .batch_entries = 256});
}

void close_fixture(void) {
    rf_session_destroy(session);
    if (data->open_cursors != 0 || data->releases != 7)
        abort();
    workload_free(data);
}

void expect_failure(const char *call, rf_status status, rf_status wanted, const char *words) {
    cr_assert_eq(status, wanted, "%s gave %d: %s", call, status, status ? error.message : "");
    cr_assert_eq(error.status, wanted, "%s", call);
    cr_assert(strstr(error.message, words), "%s said: %s", call, error.message);
}

void expect_result(rf_result *result, const char *expected) {
    char *text;
    OK(result_text(result, &text, &error));
    cr_assert(strcmp(text, expected) == 0, "got %.300s\nnot %.300s", text, expected);
    free(text);
    rf_result_destroy(result);
}

void expect_rows(const char *sql, const rf_query_options *options, const char *expected) {
    rf_result *result;
    cr_assert_eq(rf_query(session, sql, options, &result, &error), RF_OK, "%s: %s", sql,
                 error.message);
    expect_result(result, expected);
}

void expect_same(rf_result *result, const char *sql) {
    char *expected;
    OK(query_text(session, sql, NULL, &expected, &error));
    expect_result(result, expected);
    free(expected);
}

rf_status try_query(const char *sql, const rf_query_options *options) {
    char *text;
    const rf_status status = query_text(session, sql, options, &text, &error);
    free(text);
    return status;
}

bool plan_has(const char *sql, const char *words) {
    rf_prepared *prepared;
    rf_result *result;
    OK(rf_prepare(session, sql, &prepared, &error));
    OK(rf_execute_explain(prepared, NULL, false, &result, &error));
    const bool found = strstr(rf_result_plan(result), words);
    rf_result_destroy(result);
    rf_prepared_destroy(prepared);
    return found;
}

void register_huge(void) {
    test_array x = array_runs(array_of("l", "100000 500000000000 1000000000000"),
                              array_of("l", "1 2 3"), 0, 1000000000000);
    test_array batch = array_batch(&x, (const char *[]){"x"}, 1);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    OK(rf_register(session, "huge", &stream, &error));
}
