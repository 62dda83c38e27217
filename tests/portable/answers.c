/* Prints the answer to many queries, a line each, so that builds for two processors can be
 * compared. Beside the workload, it takes each width of number through each kind of SIMD loop. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/base/context.h"
#include "tests/support/arrays.h"
#include "tests/support/workload.h"

static const char *const formats[] = {"c", "s", "i", "l", "C", "S", "I", "L", "f", "g", "d:15,2"};

static const char *const number_queries[] = {
    "SELECT count(c0), min(c0), max(c0), sum(c0) FROM t",
    "SELECT count(*), sum(c1), min(c1) FROM t WHERE c0 BETWEEN 2 AND 40",
    "SELECT c0, c1 FROM t WHERE c0 < c1 OR c1 IS NULL",
    "SELECT c0 = c1, CAST(c0 AS double) * c1 - c0, CAST(c0 AS bigint) + CAST(c1 AS bigint) FROM t",
    "SELECT c0, count(*), sum(c1), max(c1) FROM t GROUP BY c0",
    "SELECT CASE WHEN c0 > 3 THEN c0 ELSE c1 END FROM t ORDER BY c1 DESC, c0",
    "SELECT * FROM runs(t, c0)",
};

static void check(rf_status status, const char *what, const rf_error *error) {
    if (status == RF_OK)
        return;
    fprintf(stderr, "%s: %s\n", what, error->message);
    exit(1);
}

static void print_answers(rf_session *session, const char *const *queries, int count) {
    for (int q = 0; q < count; q++) {
        char *text;
        rf_error error;
        check(query_text(session, queries[q], NULL, &text, &error), queries[q], &error);
        printf("%s => %s\n", queries[q], text);
        free(text);
    }
}

int main(void) {
    workload *data = workload_make(20000);
    rf_session *session = workload_session(data, &(rf_session_options){.threads = 2});
    print_answers(session, workload_queries, workload_query_count);
    test_random random = {.seed = 1};
    for (int round = 0; round < 8 * RF_COUNT_OF(formats); round++) {
        test_array columns[2];
        for (int c = 0; c < 2; c++) {
            array_recipe recipe = random_recipe(&random, formats[round / 8], 1000 + round);
            recipe.extremes = false;
            columns[c] = array_make(recipe);
        }
        test_array batch = array_batch(columns, NULL, 2);
        struct ArrowArrayStream stream = array_stream(&batch, 1);
        rf_error error;
        check(round % 2 ? rf_load(session, "t", &stream, NULL, &error)
                        : rf_register(session, "t", &stream, &error),
              "making a table", &error);
        print_answers(session, number_queries, RF_COUNT_OF(number_queries));
    }
    rf_session_destroy(session);
    workload_free(data);
    return 0;
}
