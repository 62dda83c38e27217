/* Queries that are cut short: cancelled at each pull, or by a source that fails at each batch. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include "exec/result.h"
#include "tests/faults/failing.h"
#include "tests/support/workload.h"

static workload *data;
static rf_session *session;
static rf_error error;

static void set_up(void) {
    data = workload_make(1000);
    session = workload_session(
        data, &(rf_session_options){&failing_allocator, .threads = 1, .batch_entries = 128});
}

static void tear_down(void) {
    rf_session_destroy(session);
    if (live_blocks() != 0 || data->open_cursors != 0)
        abort();
    workload_free(data);
}

TestSuite(interruption, .init = set_up, .fini = tear_down);

typedef struct countdown {
    int checks_left;
    rf_canceller canceller;
} countdown;

/* In place of the result's own poll, which runs at every check for cancellation. */
static rf_status count_down(rf_context *cx) {
    countdown *self = cx->poll_state;
    if (--self->checks_left > 0)
        return RF_OK;
    rf_cancel(&self->canceller);
    return rf_check_cancelled(cx);
}

static rf_status cancel_after(const char *sql, int checks, bool collects, char **text) {
    countdown state = {checks, {0}};
    const rf_query_options options = {
        .streaming = true, .threads = 1 + checks % 2, .canceller = &state.canceller};
    rf_result *result;
    cr_assert_eq(rf_query(session, sql, &options, &result, &error), RF_OK, "%s", error.message);
    result->cx.poll = count_down;
    result->cx.poll_state = &state;
    rf_status status = collects ? rf_result_collect(result, &error) : RF_OK;
    if (status == RF_OK)
        status = result_text(result, text, &error);
    rf_result_destroy(result);
    return status;
}

Test(interruption, cancelling_at_each_pull) {
    for (int q = 0; q < workload_query_count; q++) {
        const char *sql = workload_queries[q];
        char *expected, *text;
        cr_assert_eq(query_text(session, sql, NULL, &expected, &error), RF_OK);
        for (int collects = 0; collects < 2; collects++) {
            int checks = 1;
            /* Past the last check it succeeds; with two threads that can come early. */
            for (bool is_done = false; !is_done; checks++) {
                const rf_status status = cancel_after(sql, checks, collects, &text);
                if (status != RF_OK) {
                    cr_assert_eq(status, RF_ERROR_CANCELLED, "%s: %s", sql, error.message);
                    continue;
                }
                cr_assert(strcmp(text, expected) == 0, "%s, after %d checks", sql, checks);
                free(text);
                is_done = checks % 2 == 0;
            }
            cr_assert_gt(checks, 3, "%s was never cancelled", sql);
        }
        free(expected);
    }
}

Test(interruption, a_source_that_fails_at_each_batch) {
    static const char *const queries[] = {
        "SELECT * FROM feed",
        "SELECT state, count(DISTINCT id) FROM feed GROUP BY state",
        "SELECT * FROM feed ORDER BY state LIMIT 3",
        "SELECT lag(state) OVER (ORDER BY id) FROM feed",
        "SELECT count(*) FROM feed a JOIN feed b USING (id)",
        "SELECT * FROM passed_rows(feed)"};
    for (int q = 0; q < RF_COUNT_OF(queries); q++) {
        for (int mode = 0; mode < 4; mode++) {
            const rf_query_options options = {.streaming = mode & 1, .threads = 1 + mode / 2};
            char *text;
            for (data->failing_batch = 1;; data->failing_batch++) {
                data->feed_batches = 0;
                const rf_status status = query_text(session, queries[q], &options, &text, &error);
                cr_assert_eq(data->open_cursors, 0);
                if (data->feed_batches < data->failing_batch) {
                    cr_assert_eq(status, RF_OK, "%s: %s", queries[q], error.message);
                    break;
                }
                cr_assert_eq(status, RF_ERROR_IO, "%s", queries[q]);
                cr_assert_str_eq(error.message, "source feed: the disk is gone");
            }
            cr_assert_gt(data->failing_batch, 10);
            free(text);
        }
    }
}

/* A foreign Arrow stream, which gives the workload's batch some times and then fails. */

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    struct ArrowArrayStream rows;
    if (*(int *)stream->private_data < 0 || workload_stream(data, NULL, &rows, NULL))
        return EIO;
    const int code = rows.get_schema(&rows, out);
    rows.release(&rows);
    return code;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    struct ArrowArrayStream rows;
    if ((*(int *)stream->private_data)-- == 0 ||
        workload_stream(data, rf_session_memory(session), &rows, NULL))
        return EIO;
    const int code = rows.get_next(&rows, out);
    rows.release(&rows);
    return code;
}

static const char *give_message(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the connection broke";
}

static void release_stream(struct ArrowArrayStream *stream) {
    free(stream->private_data);
    stream->release = NULL;
}

static rf_status consume(int way, struct ArrowArrayStream *stream) {
    char *text;
    switch (way) {
    case 0: return rf_register(session, "status", stream, &error);
    case 1: return rf_load(session, "status", stream, NULL, &error);
    case 2: return rf_append(session, "status", stream, &error);
    default:
        RF_TRY(rf_register_stream(session, "once", stream, &error));
        return query_text(session, "SELECT max(name) FROM once", NULL, &text, &error);
    }
}

Test(interruption, a_stream_that_fails_leaves_the_table_as_it_was) {
    for (int way = 0; way < 4; way++) {
        for (int batches = -1; batches < 3; batches++) {
            int *left = malloc(sizeof *left);
            *left = batches;
            struct ArrowArrayStream stream = {give_schema, give_batch, give_message, release_stream,
                                              left};
            cr_assert_eq(consume(way, &stream), RF_ERROR_IO);
            cr_assert(strstr(error.message, "the connection broke"), "%s", error.message);
            cr_assert_null(stream.release);
            char *text;
            cr_assert_eq(query_text(session, "SELECT count(id) FROM status", NULL, &text, &error),
                         RF_OK);
            cr_assert_str_eq(text, "1000");
            free(text);
        }
    }
}
