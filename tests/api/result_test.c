#include <stdlib.h>
#include <string.h>

#include "tests/api/fixture.h"

TestSuite(result, .init = open_fixture, .fini = close_fixture);

static const rf_query_options streaming = {.streaming = true};

Test(result, a_collected_one_is_read_many_times_and_outlives_everything) {
    rf_result *result;
    struct ArrowArrayStream streams[2];
    struct ArrowArray batches[2];
    OK(rf_query(session, "SELECT id FROM status WHERE id >= 10", NULL, &result, &error));
    rf_session_destroy(session);
    session = NULL;
    cr_assert_eq(rf_result_row_count(result), ROWS - 10);
    cr_assert_eq(rf_result_column_count(result), 1);
    for (int i = 0; i < 2; i++)
        OK(rf_result_stream(result, &streams[i], &error));
    rf_result_destroy(result);
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(streams[i].get_next(&streams[i], &batches[i]), 0);
        streams[i].release(&streams[i]);
    }
    const int64_t *ids = batches[0].children[0]->buffers[1];
    cr_assert_eq(ids, batches[1].children[0]->buffers[1], "a second reader copies nothing");
    batches[0].release(&batches[0]);
    cr_assert_eq(ids[0], 10);
    batches[1].release(&batches[1]);
}

Test(result, a_streaming_one_is_read_once_and_outlives_its_session) {
    rf_result *result;
    struct ArrowArrayStream stream;
    rf_cell cell;
    char *text;
    OK(rf_query(session, "SELECT total(twice(id)) FROM feed", &streaming, &result, &error));
    cr_assert_eq(data->feed_batches, 0);
    rf_session_destroy(session);
    session = NULL;
    FAILS(rf_result_get(result, 0, 0, &cell, &error), RF_ERROR_INVALID, "collected");
    OK(result_text(result, &text, &error));
    cr_assert_str_eq(text, "8997000");
    free(text);
    cr_assert_eq(rf_result_row_count(result), 1);
    cr_assert_eq(rf_result_progress(result).rows_scanned, ROWS);
    cr_assert_eq(rf_result_progress(result).rows_to_scan, ROWS);
    FAILS(rf_result_stream(result, &stream, &error), RF_ERROR_INVALID, "only once");
    FAILS(rf_result_collect(result, &error), RF_ERROR_INVALID, "only once");
    rf_result_destroy(result);
}

Test(result, a_failure_stays) {
    rf_result *result;
    rf_cell cell;
    OK(rf_query(session, "SELECT CAST(name AS int) FROM status", &streaming, &result, &error));
    FAILS(rf_result_collect(result, &error), RF_ERROR_VALUE, "idle");
    FAILS(rf_result_status(result, &error), RF_ERROR_VALUE, "idle");
    FAILS(rf_result_get(result, 0, 0, &cell, &error), RF_ERROR_VALUE, "idle");
    rf_result_destroy(result);
}

static int count_batches(rf_result *result) {
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    int count = 0;
    OK(rf_result_stream(result, &stream, &error));
    for (; stream.get_next(&stream, &batch) == 0 && batch.release; count++)
        batch.release(&batch);
    stream.release(&stream);
    return count;
}

Test(result, threads_keep_row_order_and_small_batches_are_joined) {
    workload *large = workload_make(600000);
    rf_session *wide = workload_session(large, &(rf_session_options){.threads = 4});
    for (int64_t step = 1; step <= 1000; step *= 10) {
        const rf_scalar value = rf_scalar_integer(step);
        rf_result *result;
        OK(rf_query(wide, "SELECT id, state FROM status WHERE id % ? = 0",
                    &(rf_query_options){.parameters = &value, 1}, &result, &error));
        cr_assert_eq(rf_result_row_count(result), 600000 / step);
        cr_assert_gt(result_counter(result, "threads_started"), 0);
        cr_assert_eq(rf_result_stats(result).decodes, 1, "one column, however many threads");
        rf_cell cell;
        for (int64_t row = 0; row < 600000 / step; row += 1 + row % 211) {
            OK(rf_result_get(result, row, 0, &cell, &error));
            cr_assert_eq(cell.value.integer, row * step);
        }
        FAILS(rf_result_get(result, 600000 / step, 0, &cell, &error), RF_ERROR_RANGE, "outside");
        FAILS(rf_result_get(result, 0, 2, &cell, &error), RF_ERROR_RANGE, "outside");
        cr_assert(step < 1000 || count_batches(result) == 1);
        rf_result_destroy(result);
    }
    rf_session_destroy(wide);
    workload_free(large);
}

Test(result, statistics_tell_what_was_decoded) {
    const char *sql = "SELECT state FROM given";
    rf_result *result;
    OK(rf_query(session, sql, NULL, &result, &error));
    const rf_stats flat = rf_result_stats(result);
    cr_assert(flat.decodes == 1 && flat.rows_decoded == ROWS && flat.bytes_decoded == 4 * ROWS);
    cr_assert_geq(flat.peak_bytes, 4 * ROWS);
    cr_assert_eq(result_counter(result, "rows_decoded"), ROWS);
    cr_assert_eq(result_counter(result, "no such"), -1);
    rf_result_destroy(result);

    OK(rf_query(session, sql, &(rf_query_options){.consumer.reads_runs = true}, &result, &error));
    cr_assert_eq(rf_result_stats(result).rows_decoded, 0);
    rf_result_destroy(result);
    OK(rf_query(session, "SELECT sum(state) FROM given", &(rf_query_options){.force_flat = true},
                &result, &error));
    cr_assert_eq(rf_result_stats(result).rows_decoded, ROWS);
    rf_result_destroy(result);
    FAILS(try_query(sql, &(rf_query_options){.consumer.forbid_decoding = true}),
          RF_ERROR_UNSUPPORTED, "state");
}

Test(result, a_trillion_rows_stream_or_stay_in_runs_but_are_not_collected_flat) {
    register_huge();
    rf_result *result;
    rf_cell cell;
    FAILS(rf_query(session, "SELECT x FROM huge", NULL, &result, &error), RF_ERROR_MEMORY,
          "stream the result");
    OK(rf_query(session, "SELECT x + 1 FROM huge", &(rf_query_options){.consumer.reads_runs = true},
                &result, &error));
    OK(rf_result_get(result, 999999999999, 0, &cell, &error));
    cr_assert_eq(cell.value.integer, 4);
    rf_result_destroy(result);

    const int64_t idle = rf_memory_used(rf_session_memory(session));
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    OK(rf_query(session, "SELECT x FROM huge", &streaming, &result, &error));
    OK(rf_result_stream(result, &stream, &error));
    while (rf_result_row_count(result) < 20000000) {
        cr_assert_eq(stream.get_next(&stream, &batch), 0);
        const int64_t last = ((const int64_t *)batch.children[0]->buffers[1])[batch.length - 1];
        cr_assert_eq(last, rf_result_row_count(result) > 100000 ? 2 : 1);
        batch.release(&batch);
    }
    cr_assert_lt(rf_result_stats(result).peak_bytes, 16 << 20);
    stream.release(&stream);
    rf_result_destroy(result);
    cr_assert_eq(rf_memory_used(rf_session_memory(session)), idle);
}
