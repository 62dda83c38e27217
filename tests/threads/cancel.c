/* Another thread watches the progress of a query that would run for hours, and cancels it: by a
 * call, and by a signal. */
#include <sched.h>
#include <signal.h>

#include "tests/threads/check.h"

static rf_canceller canceller;
static pthread_t main_thread;
static bool by_signal;

static void on_signal(int number) {
    (void)number;
    rf_cancel(&canceller); /* NOLINT(bugprone-signal-handler): it is one atomic store */
}

static void *watch(void *result) {
    rf_progress progress;
    while ((progress = rf_result_progress(result)).rows_scanned == 0)
        sched_yield();
    CHECK(progress.rows_scanned <= progress.rows_to_scan);
    if (by_signal)
        pthread_kill(main_thread, SIGUSR1);
    else
        rf_cancel(&canceller);
    return NULL;
}

static bool check_thread(void *state, rf_progress progress) {
    (void)state, (void)progress;
    CHECK(pthread_equal(pthread_self(), main_thread));
    return true;
}

/* The caller's part of this source ends once another thread has begun one, which never does. So the
 * caller has nothing to do but wait, and must go on polling. */

static atomic_bool worker_has_begun;

static rf_status open_part(void *context, const rf_scan_request *request, void **cursor,
                           rf_error *failure) {
    (void)request, (void)failure;
    *cursor = context;
    return RF_OK;
}

static rf_status next_of_part(void *cursor, struct ArrowArray *out, rf_error *failure) {
    if (!pthread_equal(pthread_self(), main_thread)) {
        worker_has_begun = true;
        return rf_plain_batch(cursor, NULL, 0, 1, out, failure);
    }
    while (!worker_has_begun)
        sched_yield();
    return RF_OK;
}

static bool stop_at_third_poll(void *polls, rf_progress progress) {
    return check_thread(NULL, progress) && ++*(int *)polls < 3;
}

static void cancel_while_waiting(rf_session *session) {
    const rf_custom_source source = {rf_session_memory(session), .part_count = 2, .open = open_part,
                                     .next = next_of_part};
    struct ArrowSchema schema;
    rf_result *result;
    int polls = 0;
    const rf_query_options options = {.poll = stop_at_third_poll, .poll_state = &polls};
    CHECK(!rf_plain_schema(NULL, &(rf_plain_column){.name = "x", "l"}, 1, &schema, &error) &&
          !rf_register_source(session, "endless", &schema, &source, &error));
    CHECK(rf_query(session, "SELECT count(*) FROM endless", &options, &result, &error) ==
          RF_ERROR_CANCELLED);
}

int main(void) {
    workload *data = workload_make(20000);
    rf_session *session =
        workload_session(data, &(rf_session_options){.threads = 3, .batch_entries = 256});
    main_thread = pthread_self();
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0);
    const rf_query_options options = {
        .streaming = true, .canceller = &canceller, .poll = check_thread};
    for (int round = 0; round < 10; round++) {
        canceller = (rf_canceller){0};
        by_signal = round % 2;
        rf_result *result;
        pthread_t watcher;
        CHECK(rf_query(session,
                       "SELECT sum(a.id % (b.id + c.id + 1)) FROM status a, status b, status c",
                       &options, &result, &error) == RF_OK);
        CHECK(pthread_create(&watcher, NULL, watch, result) == 0);
        CHECK(rf_result_collect(result, &error) == RF_ERROR_CANCELLED);
        CHECK(pthread_join(watcher, NULL) == 0);
        rf_result_destroy(result);
        expect_answer(session, "SELECT max(id) FROM status", (rf_query_options){0}, "19999");
    }
    cancel_while_waiting(session);
    rf_session_destroy(session);
    workload_free(data);
    return 0;
}
