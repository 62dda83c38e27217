/* With threads = 1 the library starts no thread; and where none can start, it still answers. */
#include <errno.h>
#include <unistd.h>

#include "tests/threads/check.h"

static int attempts;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker sends pthread_create here */
int __wrap_pthread_create(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*task)(void *), void *argument) {
    (void)thread, (void)attributes, (void)task, (void)argument;
    attempts++;
    return EAGAIN;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void load_a_text_file(rf_session *session, const workload *data) {
    char path[] = P_tmpdir "/runfold-threads-XXXXXX";
    struct ArrowArrayStream stream;
    CHECK(close(mkstemp(path)) == 0);
    CHECK(workload_stream(data, NULL, &stream, &error) == RF_OK);
    CHECK(rf_write_file(NULL, path, &stream, &(rf_write_options){.format = RF_FORMAT_TEXT},
                        &error) == RF_OK);
    CHECK(rf_load_file(session, "loaded", path, NULL, NULL, &error) == RF_OK);
    CHECK(rf_offer_file(session, "offered", path, NULL, &error) == RF_OK);
    expect_answer(session, "SELECT count(*) FROM loaded JOIN offered USING (id)",
                  (rf_query_options){0}, "70000");
    CHECK(unlink(path) == 0);
}

int main(void) {
    workload *data = workload_make(70000);
    rf_session *session =
        workload_session(data, &(rf_session_options){.threads = 1, .batch_entries = 512});
    load_a_text_file(session, data);
    int attempts_by_one = attempts;
    for (int q = 0; q < workload_query_count; q++) {
        const int before = attempts;
        char *expected = answer(session, workload_queries[q], (rf_query_options){0});
        attempts_by_one += attempts - before;
        expect_answer(session, workload_queries[q], (rf_query_options){.threads = 3}, expected);
        free(expected);
    }
    CHECK(attempts_by_one == 0);
    CHECK(attempts > workload_query_count);
    rf_session_destroy(session);
    workload_free(data);
    return 0;
}
