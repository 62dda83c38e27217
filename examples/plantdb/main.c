/* Logs a week of a machine, a row a second, and answers the queries on the command line or, without
 * any, two of its own. */
#include <inttypes.h>
#include <stdio.h>

#include <runfold/jemalloc.h>

#include "plantdb.h"

enum { DAY = 24 * 3600 };

/* The mode changes every hour, and the load every five minutes. */
static rf_status fill(plant_log *log, rf_error *error) {
    for (int32_t second = 0; second < 7 * DAY; second++) {
        const int32_t mode = second / 3600 % 3, load = mode * 30 + second / 300 * 7 % 41;
        if (!log_append(log, second, mode, load))
            return rf_fail(error, RF_ERROR_MEMORY, "no memory for the log");
    }
    return RF_OK;
}

static rf_status answer(rf_session *session, plant_log *log, const char *sql, rf_error *error) {
    rf_result *result = NULL;
    struct ArrowArrayStream rows;
    const rf_write_options as_csv = {.format = RF_FORMAT_TEXT};
    log->pages_read = 0;
    puts(sql);
    fflush(stdout);
    const bool failed = rf_query(session, sql, NULL, &result, error) ||
                        rf_result_stream(result, &rows, error) ||
                        rf_write_file(log->memory, NULL, &rows, &as_csv, error);
    if (!failed)
        printf("%d of %" PRId64 " pages read, %" PRId64 " rows decoded\n", (int)log->pages_read,
               log->page_count, rf_result_stats(result).rows_decoded);
    rf_result_destroy(result);
    return failed ? error->status : RF_OK;
}

int main(int argc, char **argv) {
    const char *own[] = {
        "SELECT mode, count(*) AS seconds, median_load(load) AS median FROM log GROUP BY mode",
        "SELECT max(load) AS peak FROM log WHERE second BETWEEN 86400 AND 89999"};
    const rf_allocator allocator = rf_jemalloc_allocator();
    const rf_session_options options = {.allocator = &allocator, .memory_limit = 64 << 20};
    plant_log log = {0};
    rf_session *session = NULL;
    rf_error error;
    bool failed = fill(&log, &error) || rf_session_create(&options, &session, &error) ||
                  register_log(session, &log, &error) || register_median(session, &error);
    for (int q = 0; !failed && q < (argc > 1 ? argc - 1 : 2); q++)
        failed = answer(session, &log, argc > 1 ? argv[q + 1] : own[q], &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    rf_session_destroy(session);
    log_free(&log);
    return failed;
}
