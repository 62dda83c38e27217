/* Times queries through the C API, for interfaces.py: perf_queries NAME=FILE.arrow... < queries
 *
 * It registers the files, runs each line of its input on one thread, and prints the median in ms.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/base/context.h"
#include "perf/median.h"
#include "runfold/jemalloc.h"
#include "runfold/runfold.h"

enum { FEWEST_RUNS = 3, MOST_RUNS = 1001, ENOUGH_NANOSECONDS = 30 * 1000 * 1000 };

static rf_status register_file(rf_session *session, char *argument, rf_error *error) {
    const char *name = strsep(&argument, "=");
    struct ArrowArrayStream batches;
    rf_file *file;
    if (!argument)
        return rf_fail(error, RF_ERROR_INVALID, "expected NAME=FILE, not %s", name);
    RF_TRY(rf_file_open(rf_session_memory(session), argument, NULL, &file, error));
    const rf_status status = rf_file_read(file, NULL, 0, &batches, error);
    rf_file_close(file);
    return status == RF_OK ? rf_register(session, name, &batches, error) : status;
}

static rf_status time_query(rf_session *session, const char *sql, rf_error *error) {
    int64_t times[MOST_RUNS], total = 0;
    size_t count = 0;
    while (count < FEWEST_RUNS || (count < MOST_RUNS && total < ENOUGH_NANOSECONDS)) {
        const int64_t start = rf_now();
        rf_result *result;
        RF_TRY(rf_query(session, sql, NULL, &result, error));
        rf_result_destroy(result);
        total += times[count++] = rf_now() - start;
    }
    const int64_t median = median_of(times, count);
    printf("%.6f\n", (double)median / 1e6);
    return RF_OK;
}

int main(int argc, char **argv) {
    const rf_allocator allocator = rf_jemalloc_allocator();
    rf_session *session = NULL;
    rf_error error;
    char sql[4096];
    bool failed =
        rf_session_create(&(rf_session_options){&allocator, .threads = 1}, &session, &error);
    for (int i = 1; i < argc && !failed; i++)
        failed = register_file(session, argv[i], &error);
    while (!failed && fgets(sql, sizeof sql, stdin))
        failed = time_query(session, sql, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    rf_session_destroy(session);
    return failed;
}
