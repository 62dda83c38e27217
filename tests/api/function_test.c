/* The host's scalar functions and aggregates. */
#include <string.h>

#include "tests/api/fixture.h"

TestSuite(function, .init = open_fixture, .fini = close_fixture);

enum { RUNS = (ROWS + WORKLOAD_STATE_RUN - 1) / WORKLOAD_STATE_RUN };

static rf_result *query(const char *sql) {
    rf_result *result;
    OK(rf_query(session, sql, NULL, &result, &error));
    return result;
}

Test(function, a_pure_one_is_called_per_run_and_another_per_row) {
    const char *expected = "SELECT sum(state * 2) FROM status";
    expect_same(query("SELECT sum(twice(state)) FROM given"), expected);
    cr_assert_eq(data->function_values, RUNS);
    data->function_values = 0;
    expect_same(query("SELECT sum(twice_rows(state)) FROM given"), expected);
    cr_assert_eq(data->function_values, ROWS);
    cr_assert(plan_has("SELECT sum(twice_rows(state)) FROM given", "MaterializeFlat"));
    cr_assert_not(plan_has("SELECT sum(twice(state)) FROM given", "MaterializeFlat"));

    data->function_values = 0;
    expect_rows(
        "SELECT sum(CASE WHEN id % 2 = 0 THEN twice_rows(1) END) FROM given WHERE id % 5 > 0", NULL,
        "2400");
    cr_assert_eq(data->function_values, 1200, "only the rows that count");
}

Test(function, nulls_never_reach_the_host) {
    expect_same(query("SELECT twice(level), twice_rows(level), twice(NULL) FROM given"),
                "SELECT level * 2, level * 2, NULL FROM status");
}

Test(function, an_aggregate_on_runs_gets_row_counts_and_another_gets_rows) {
    const char *expected = "SELECT sum(state) FROM status";
    expect_same(query("SELECT total(state) FROM given"), expected);
    cr_assert_eq(data->aggregate_values, RUNS);
    data->aggregate_values = 0;
    expect_same(query("SELECT total_rows(state) FROM given"), expected);
    cr_assert_eq(data->aggregate_values, ROWS);
    cr_assert(plan_has("SELECT total_rows(state) FROM given", "MaterializeFlat"));
    cr_assert_not(plan_has("SELECT total(state) FROM given", "MaterializeFlat"));
    expect_same(query("SELECT name, total(level), total_rows(level), total_rows(1), "
                      "total(DISTINCT state) FROM status WHERE reading > 300 GROUP BY name"),
                "SELECT name, sum(level), sum(level), count(*), sum(DISTINCT state) FROM status "
                "WHERE reading > 300 GROUP BY name");
    expect_rows("SELECT total(id) FROM status WHERE id < 0", NULL, "0");
}

/* (text, flag): the text twice if the flag is set, else null. It fails on "load". */
static rf_status echo(void *context, const void *const *args, rf_outputs *out, rf_error *failure) {
    (void)context;
    const rf_bytes *texts = args[0];
    const bool *flags = args[1];
    for (int64_t i = 0; i < out->count; i++) {
        const size_t size = (size_t)texts[i].size;
        if (size == 4 && memcmp(texts[i].bytes, "load", 4) == 0)
            return rf_fail(failure, RF_ERROR_VALUE, "not under %s", "load");
        char *bytes = rf_outputs_allocate(out, 2 * texts[i].size);
        memcpy(bytes, texts[i].bytes, size);
        memcpy(bytes + size, texts[i].bytes, size);
        ((rf_bytes *)out->values)[i] = (rf_bytes){bytes, 2 * texts[i].size};
        out->is_null[i] = !flags[i];
    }
    return RF_OK;
}

static rf_status is_odd(void *context, const void *const *args, rf_outputs *out,
                        rf_error *failure) {
    (void)context, (void)failure;
    for (int64_t i = 0; i < out->count; i++)
        ((bool *)out->values)[i] = (int64_t)((const double *)args[0])[i] % 2;
    return RF_OK;
}

static rf_status add_function(const char *name, const char *first, const char *second,
                              const char *result, rf_custom_function function) {
    function.argument_formats = (const char *[]){first, second};
    function.argument_count = second ? 2 : 1;
    function.result_format = result;
    function.is_pure = true;
    return rf_register_function(session, name, &function, &error);
}

Test(function, strings_booleans_casts_and_failures) {
    OK(add_function("echo", "u", "b", "u", (rf_custom_function){.call = echo}));
    OK(add_function("is_odd", "g", NULL, "b", (rf_custom_function){.call = is_odd}));
    expect_same(query("SELECT ECHO(name, is_odd(reading)) FROM status WHERE name <> 'load'"),
                "SELECT CASE WHEN reading % 2 = 1 THEN name || name END FROM status "
                "WHERE name <> 'load'");
    FAILS(try_query("SELECT echo(name, true) FROM status", NULL), RF_ERROR_VALUE,
          "function echo: not under load");
    FAILS(try_query("SELECT twice(ratio) FROM status", NULL), RF_ERROR_TYPE, "argument 1 of twice");
    FAILS(try_query("SELECT total(name) FROM status", NULL), RF_ERROR_TYPE, "argument 1 of total");
    FAILS(try_query("SELECT twice(1, 2)", NULL), RF_ERROR_TYPE, "takes 1 argument");
}

/* Gives the 16 bytes at `context` as each result. */
static rf_status give(void *context, const void *const *args, rf_outputs *out, rf_error *failure) {
    (void)args, (void)failure;
    for (int64_t i = 0; context && i < out->count; i++)
        memcpy((char *)out->values + 16 * i, context, 16);
    return context ? RF_OK : RF_ERROR_IO;
}

Test(function, what_the_host_gives_is_checked) {
    const char *sql = "SELECT bad(id) FROM status";
    rf_bytes broken = {"\xff", 1}, missing = {NULL, 1};
    int64_t thousand[2] = {1000, 0};
    OK(add_function("bad", "l", NULL, "u", (rf_custom_function){&broken, .call = give}));
    FAILS(try_query(sql, NULL), RF_ERROR_VALUE, "not UTF-8");
    OK(add_function("bad", "l", NULL, "z", (rf_custom_function){&missing, .call = give}));
    FAILS(try_query(sql, NULL), RF_ERROR_INVALID, "without bytes");
    OK(add_function("bad", "l", NULL, "d:3,0", (rf_custom_function){thousand, .call = give}));
    FAILS(try_query(sql, NULL), RF_ERROR_OVERFLOW, "outside decimal(3,0)");
    OK(add_function("bad", "l", NULL, "l", (rf_custom_function){.call = give}));
    FAILS(try_query(sql, NULL), RF_ERROR_IO, "without a message");
}

static void count(void *releases) {
    ++*(int *)releases;
}

Test(function, a_refused_definition_is_released) {
    int releases = 0;
    const rf_custom_function function = {&releases, count, .call = give};
    FAILS(add_function("", "l", NULL, "l", function), RF_ERROR_INVALID, "name");
    FAILS(add_function("f", "n", NULL, "l", function), RF_ERROR_UNSUPPORTED, "\"n\"");
    FAILS(add_function("f", "l", NULL, NULL, function), RF_ERROR_INVALID, "format is missing");
    FAILS(rf_register_function(session, "f", &function, &error), RF_ERROR_INVALID, "one argument");
    FAILS(rf_register_aggregate(session, "f", &(rf_custom_aggregate){&releases, .release = count},
                                &error),
          RF_ERROR_INVALID, "add, merge and finish");
    FAILS(rf_register_operator(session, "f", &(rf_custom_operator){&releases, .release = count},
                               &error),
          RF_ERROR_INVALID, "needs next");
    FAILS(rf_register_source(session, "f", NULL, &(rf_custom_source){&releases, .release = count},
                             &error),
          RF_ERROR_INVALID, "open and next");
    cr_assert_eq(releases, 7);
}

Test(function, a_running_query_keeps_one_that_is_replaced) {
    rf_result *result;
    OK(rf_query(session, "SELECT sum(twice(id)) FROM status",
                &(rf_query_options){.streaming = true}, &result, &error));
    OK(add_function("twice", "g", NULL, "b", (rf_custom_function){.call = is_odd}));
    cr_assert_eq(data->releases, 0);
    expect_result(result, "8997000");
    cr_assert_eq(data->releases, 1);
}
