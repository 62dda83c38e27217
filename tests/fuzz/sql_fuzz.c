/* Any text as SQL: parsed, planned, explained, split and run on small tables. It must fail cleanly,
 * or give as many rows on runs as on flat data. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/context.h"
#include "planner/sql/lexer.h"
#include "tests/support/random.h"
#include "tests/support/workload.h"

enum { ROW_COUNT = 120, MEMORY_LIMIT = 32 << 20, MOST_TOKENS = 512 };

static bool give_up(void *state, rf_progress progress) {
    (void)state;
    (void)progress;
    return false;
}

/* The rows of a result, or -1 if the query failed. */
static int64_t count_rows(rf_status status, rf_result **result, const rf_error *error) {
    if (status != RF_OK && (error->status != status || !error->message[0]))
        abort();
    if (status != RF_OK)
        return -1;
    const int64_t row_count = rf_result_plan(*result) ? -1 : rf_result_row_count(*result);
    rf_result_destroy(*result);
    return row_count;
}

static void check_split(const rf_prepared *query, const rf_query_options *options,
                        int64_t row_count) {
    rf_result *partial, *merged;
    struct ArrowArrayStream states;
    rf_error error;
    if (rf_execute_partial(query, "status", options, &partial, &error) != RF_OK)
        return;
    if (rf_result_stream(partial, &states, &error) == RF_OK) {
        const int64_t merged_count = count_rows(
            rf_execute_merge(query, "status", &states, options, &merged, &error), &merged, &error);
        if (merged_count >= 0 && merged_count != row_count)
            abort();
    }
    rf_result_destroy(partial);
}

static void check(const rf_prepared *query) {
    const rf_scalar parameters[] = {rf_scalar_integer(3), rf_scalar_string("idle"),
                                    rf_scalar_float(0.5)};
    rf_query_options options = {
        .parameters = parameters, .poll = give_up, .consumer.reads_runs = true};
    options.parameter_count =
        (int)rf_min64(rf_prepared_parameter_count(query), RF_COUNT_OF(parameters));
    rf_result *result;
    rf_error error;
    const int64_t on_runs =
        count_rows(rf_execute(query, &options, &result, &error), &result, &error);
    if (on_runs < 0)
        return;
    count_rows(rf_execute_explain(query, &options, false, &result, &error), &result, &error);
    check_split(query, &options, on_runs);
    options.force_flat = true;
    options.consumer.reads_runs = false;
    const int64_t on_rows =
        count_rows(rf_execute(query, &options, &result, &error), &result, &error);
    if (on_rows >= 0 && on_rows != on_runs)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static rf_session *session;
    static workload *tables;
    if (!session) {
        tables = workload_make(ROW_COUNT);
        session = workload_session(
            tables,
            &(rf_session_options){.memory_limit = MEMORY_LIMIT, .threads = 1, .batch_entries = 64});
    }
    char *sql = strndup(size ? (const char *)data : "", size);
    rf_prepared *query;
    if (rf_prepare(session, sql, &query, NULL) == RF_OK) {
        check(query);
        rf_prepared_destroy(query);
    }
    free(sql);
    return 0;
}

/* Changing bytes rarely leaves a query that parses, so most mutations change whole tokens. */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size) __attribute__((weak));

static const char *const operands[] = {"id",
                                       "state",
                                       "level",
                                       "reading",
                                       "ratio",
                                       "name",
                                       "label",
                                       "NULL",
                                       "true",
                                       "0",
                                       "1",
                                       "-1",
                                       "2.50",
                                       "1e308",
                                       "9223372036854775807",
                                       "99999999999999999999999999999999999999",
                                       "''",
                                       "'idle'",
                                       "'%l_'",
                                       "'7'",
                                       "$1",
                                       "$2",
                                       "DATE '2020-02-29'",
                                       "TIMESTAMP '1969-12-31 23:59:59'",
                                       "INTERVAL 1 month",
                                       "count(*)",
                                       "sum(level)",
                                       "min(name)",
                                       "count(DISTINCT state)",
                                       "rank() OVER (ORDER BY state)",
                                       "(SELECT max(state) FROM states)",
                                       "(state IN (SELECT level FROM given))",
                                       "status",
                                       "given",
                                       "feed",
                                       "states",
                                       "runs(given, state)"};
static const char *const links[] = {"+",
                                    "-",
                                    "*",
                                    "/",
                                    "%",
                                    "||",
                                    "=",
                                    "<>",
                                    "<",
                                    ">=",
                                    "AND",
                                    "OR",
                                    "LIKE",
                                    ",",
                                    "IS DISTINCT FROM",
                                    "WHERE",
                                    "GROUP BY",
                                    "HAVING",
                                    "QUALIFY",
                                    "ORDER BY",
                                    "LIMIT",
                                    "OFFSET",
                                    "::int +",
                                    "::varchar ||",
                                    "CROSS JOIN",
                                    "LEFT JOIN states x ON",
                                    "JOIN given y ON"};

static int64_t pick(test_random *random, int count) {
    return random_between(random, 0, count - 1);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    test_random random = {.seed = seed};
    char *sql = strndup((const char *)data, size), *changed;
    rf_token tokens[MOST_TOKENS];
    int count = 0;
    for (const char *at = sql; count < MOST_TOKENS && *at; at = tokens[count++].end)
        rf_lex(at, &tokens[count]);
    if (count == 0 || pick(&random, 4) == 0) {
        free(sql);
        return LLVMFuzzerMutate(data, size, max_size);
    }
    const rf_token *at = &tokens[pick(&random, count)];
    const int first = (int)pick(&random, count);
    const rf_token *last = &tokens[rf_min64(first + pick(&random, 8), count - 1)];
    const char *operand = operands[pick(&random, RF_COUNT_OF(operands))];
    const char *link = links[pick(&random, RF_COUNT_OF(links))];
    size_t changed_size;
    FILE *out = open_memstream(&changed, &changed_size);
    const int before = (int)(at->start - sql), through = (int)(at->end - sql);
    switch (pick(&random, 6)) {
    case 0:
    case 1: fprintf(out, "%.*s %s %s", before, sql, operand, at->end); break;
    case 2:
    case 3: fprintf(out, "%.*s %s %s %s", through, sql, link, operand, at->end); break;
    case 4:
        fprintf(out, "%.*s %.*s %s", before, sql, (int)(last->end - tokens[first].start),
                tokens[first].start, at->end);
        break;
    default: fprintf(out, "SELECT * FROM (%s) t %s %s", sql, link, operand); break;
    }
    fclose(out);
    size = changed_size < max_size ? changed_size : max_size;
    memcpy(data, changed, size);
    free(changed);
    free(sql);
    return size;
}
