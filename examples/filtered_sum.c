/* A filtered sum over an Arrow stream, with one error check. */
#include <inttypes.h>
#include <stdio.h>

#include <runfold/runfold.h>

static int print_filtered_sum(struct ArrowArrayStream *batches) {
    const char *sql = "SELECT sum(level) FROM status WHERE state < 8";
    rf_session *session = NULL;
    rf_result *result = NULL;
    rf_cell sum;
    rf_error error;
    const bool failed = rf_session_create(NULL, &session, &error) ||
                        rf_register_stream(session, "status", batches, &error) ||
                        rf_query(session, sql, NULL, &result, &error) ||
                        rf_result_get(result, 0, 0, &sum, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%" PRId64 "\n", sum.value.integer);
    rf_result_destroy(result);
    rf_session_destroy(session);
    return failed;
}

/* Any Arrow library can supply the stream. This one has two billion rows, in five runs. */
int main(void) {
    const int32_t states[] = {3, 12, 7}, state_ends[] = {500000000, 1500000000, 2000000000};
    const int32_t levels[] = {10, 20}, level_ends[] = {1000000000, 2000000000};
    const rf_plain_column columns[] = {
        {"state", "i", states, .has_runs = true, .run_ends = state_ends, .run_count = 3},
        {"level", "i", levels, .has_runs = true, .run_ends = level_ends, .run_count = 2}};
    struct ArrowArrayStream batches;
    if (rf_plain_stream(NULL, columns, 2, 2000000000, &batches, NULL) != RF_OK)
        return 1;
    return print_filtered_sum(&batches);
}
