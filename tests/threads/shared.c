/* Threads share a session, a prepared query and a collected result, each query with threads of its
 * own, while another thread replaces, re-encodes and appends to the tables. No answer changes. */
#include "tests/threads/check.h"

enum { ROWS = 12000, READERS = 2, MOST_QUERIES = 64 };

static workload *data;
static rf_session *session;
static char *expected[MOST_QUERIES];
static rf_prepared *prepared;
static rf_result *collected;
static atomic_int readers_left = READERS;

static void expect_text(rf_result *result, const char *wanted) {
    char *text;
    CHECK(result_text(result, &text, &error) == RF_OK && strcmp(text, wanted) == 0);
    free(text);
}

static void *read_all(void *argument) {
    const int number = *(int *)argument;
    for (int q = 0; q < workload_query_count; q++) {
        const rf_query_options options = {.consumer.reads_runs = (q + number) % 2,
                                          .streaming = (q + number) % 3 == 0};
        expect_answer(session, workload_queries[q], options, expected[q]);
        expect_text(collected, expected[4]);
        rf_result *result;
        CHECK(rf_execute(prepared, NULL, &result, &error) == RF_OK);
        expect_text(result, expected[3]);
        rf_result_destroy(result);
        /* A query sees an append whole or not at all. */
        expect_answer(session, "SELECT count(id) % 12000 FROM growing", options, "0");
    }
    readers_left--;
    return NULL;
}

/* On this clock every read by position is too slow, which makes a table change its layout. */
static int64_t racing_clock(void *now) {
    return atomic_fetch_add((_Atomic int64_t *)now, 10000000);
}

static void read_at_random(void) {
    int64_t positions[500];
    for (int round = 0; round < 12; round++) {
        struct ArrowArrayStream stream;
        struct ArrowArray batch;
        for (int i = 0; i < 500; i++)
            positions[i] = (round * 500 + i) * INT64_C(7919) % ROWS;
        CHECK(rf_table_take(session, "status", (const char *[]){"state"}, 1, positions, 500,
                            &stream, &error) == RF_OK);
        CHECK(stream.get_next(&stream, &batch) == 0);
        const int32_t *states = batch.children[0]->buffers[1];
        for (int i = 0; i < batch.length; i++)
            CHECK(states[i] == workload_state(positions[i]));
        batch.release(&batch);
        stream.release(&stream);
    }
}

static bool is_state_searched(void) {
    const rf_table_report *report;
    CHECK(rf_inspect(session, "status", &report, &error) == RF_OK);
    const bool is_searched = strcmp(report->columns[1].access, "search") == 0;
    rf_report_release(report);
    return is_searched;
}

static void change_tables(void) {
    for (int round = 0; round < 3 || (readers_left > 0 && round < 12); round++) {
        struct ArrowArrayStream stream;
        CHECK(workload_add_tables(data, session, &error) == RF_OK);
        CHECK(workload_add_extensions(data, session, &error) == RF_OK);
        read_at_random();
        CHECK(!is_state_searched());
        CHECK(workload_stream(data, NULL, &stream, &error) == RF_OK);
        CHECK(rf_append(session, "growing", &stream, &error) == RF_OK);
    }
}

int main(void) {
    static _Atomic int64_t now;
    const rf_session_options options = {
        .threads = 2, .batch_entries = 128, .clock = racing_clock, .clock_state = &now};
    struct ArrowArrayStream stream;
    data = workload_make(ROWS);
    session = workload_session(data, &options);
    CHECK(is_state_searched() && workload_query_count <= MOST_QUERIES);
    for (int q = 0; q < workload_query_count; q++)
        expected[q] = answer(session, workload_queries[q], (rf_query_options){.threads = 1});
    CHECK(!workload_stream(data, NULL, &stream, &error) &&
          !rf_load(session, "growing", &stream, NULL, &error) &&
          !rf_prepare(session, workload_queries[3], &prepared, &error) &&
          !rf_query(session, workload_queries[4], NULL, &collected, &error));

    pthread_t readers[READERS];
    int numbers[READERS];
    for (int r = 0; r < READERS; r++) {
        numbers[r] = r;
        CHECK(pthread_create(&readers[r], NULL, read_all, &numbers[r]) == 0);
    }
    change_tables();
    for (int r = 0; r < READERS; r++)
        CHECK(pthread_join(readers[r], NULL) == 0);

    for (int q = 0; q < workload_query_count; q++)
        free(expected[q]);
    rf_result_destroy(collected);
    rf_prepared_destroy(prepared);
    rf_session_destroy(session);
    workload_free(data);
    return 0;
}
