/* One filtered sum as SQL, as a prepared query and as a pipeline wired by hand, on one thread.
 * The small table shows the fixed cost of each way, and the large one that the operators are the
 * same. Each time includes building the query and reading its answer. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "kernels/base/context.h"
#include "perf/median.h"
#include "runfold/jemalloc.h"
#include "tests/support/workload.h"

enum { ROUNDS = 201 };
enum { SQL, PREPARED, WIRED, WAY_COUNT };

static const char *const sql = "SELECT sum(reading) FROM status WHERE state < 8";

static rf_status run_wired(rf_session *session, rf_result **out, rf_error *error) {
    rf_pipeline *pipeline = rf_pipeline_create(session);
    rf_plan *terms = rf_pipeline_terms(pipeline);
    const rf_wire_measure sum = {"sum", "sum", rf_term_column(terms, "reading"), false};
    rf_stage *stage = rf_wire_scan(pipeline, "status", (const char *[]){"state", "reading"}, 2);
    stage = rf_wire_filter(
        pipeline, stage,
        rf_term_binary(terms, rf_term_column(terms, "state"), "<", rf_term_integer(terms, 8)));
    stage = rf_wire_aggregate(pipeline, stage, NULL, 0, &sum, 1);
    const rf_status status = rf_pipeline_run(pipeline, stage, NULL, out, error);
    rf_pipeline_destroy(pipeline);
    return status;
}

static rf_status run_once(rf_session *session, const rf_prepared *prepared, int way,
                          int64_t expected, rf_error *error) {
    rf_result *result;
    rf_cell sum;
    RF_TRY(way == SQL        ? rf_query(session, sql, NULL, &result, error)
           : way == PREPARED ? rf_execute(prepared, NULL, &result, error)
                             : run_wired(session, &result, error));
    const rf_status status = rf_result_get(result, 0, 0, &sum, error);
    rf_result_destroy(result);
    RF_TRY(status);
    return sum.value.integer == expected ? RF_OK : rf_fail(error, RF_ERROR_VALUE, "a wrong sum");
}

static rf_status print_medians(rf_session *session, const rf_prepared *prepared, int64_t row_count,
                               rf_error *error) {
    int64_t times[WAY_COUNT][ROUNDS], expected = 0;
    for (int64_t row = 0; row < row_count; row++)
        expected += workload_state(row) < 8 ? workload_reading(row) : 0;
    for (int round = 0; round < ROUNDS; round++) {
        for (int way = 0; way < WAY_COUNT; way++) {
            const int64_t start = rf_now();
            RF_TRY(run_once(session, prepared, way, expected, error));
            times[way][round] = rf_now() - start;
        }
    }
    printf("%10" PRId64, row_count);
    for (int way = 0; way < WAY_COUNT; way++) {
        const int64_t median = median_of(times[way], ROUNDS);
        printf("%12.1f", (double)median / 1000);
    }
    printf("\n");
    return RF_OK;
}

int main(void) {
    const rf_allocator allocator = rf_jemalloc_allocator();
    rf_error error;
    bool failed = false;
    printf("%10s%12s%12s%12s   (median microseconds)\n", "rows", "SQL", "prepared", "wired");
    for (int64_t row_count = 1000; !failed && row_count <= 4000000; row_count *= 4000) {
        workload *data = workload_make(row_count);
        rf_session *session =
            workload_session(data, &(rf_session_options){&allocator, .threads = 1});
        rf_prepared *prepared;
        failed = rf_prepare(session, sql, &prepared, &error) ||
                 print_medians(session, prepared, row_count, &error);
        rf_prepared_destroy(prepared);
        rf_session_destroy(session);
        workload_free(data);
    }
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    return failed;
}
