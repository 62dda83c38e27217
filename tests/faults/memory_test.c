/* The memory limit: where its default comes from, and that runaway queries end at it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "kernels/base/context.h"
#include "kernels/base/machine.h"
#include "tests/support/arrays.h"
#include "tests/support/workload.h"

Test(memory, the_default_limit_is_below_the_machines_memory) {
    rf_session *session;
    cr_assert_eq(rf_session_create(NULL, &session, NULL), RF_OK);
    const int64_t limit = rf_memory_limit(rf_session_memory(session));
    const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    const int64_t container = rf_control_group_memory("/proc/self/cgroup", "/sys/fs/cgroup");
    cr_assert_float_eq((double)limit / (double)rf_min64(physical, container), 0.8, 0.001);
    rf_session_destroy(session);
}

static void put(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    cr_assert(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

Test(memory, a_container_is_limited_by_its_lowest_ancestor) {
    static const char *const tree[][2] = {{"pod", NULL},
                                          {"pod/app", NULL},
                                          {"memory", NULL},
                                          {"memory/old", NULL},
                                          {"memory.max", "max\n"},
                                          {"pod/memory.max", "2000\n"},
                                          {"pod/app/memory.max", "3000\n"},
                                          {"memory/memory.limit_in_bytes", "9223372036854771712\n"},
                                          {"memory/old/memory.limit_in_bytes", "500\n"},
                                          {"groups", ""}};
    static const struct {
        const char *groups;
        int64_t limit;
    } cases[] = {{"0::/pod/app\n", 2000},
                 {"0::/pod/gone\n", 2000},
                 {"0::/\n", INT64_MAX},
                 {"5:cpu,cpuacct:/pod\n4:memory:/old\n0::/\n", 500},
                 {"", INT64_MAX}};
    char root[] = P_tmpdir "/runfold-groups-XXXXXX";
    cr_assert(mkdtemp(root) && chdir(root) == 0);
    cr_assert_eq(rf_control_group_memory("groups", root), INT64_MAX);
    for (int i = 0; i < RF_COUNT_OF(tree); i++) {
        if (tree[i][1])
            put(tree[i][0], tree[i][1]);
        else
            cr_assert_eq(mkdir(tree[i][0], 0700), 0);
    }
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        put("groups", cases[i].groups);
        cr_expect_eq(rf_control_group_memory("groups", root), cases[i].limit, "%s",
                     cases[i].groups);
    }
    for (int i = RF_COUNT_OF(tree) - 1; i >= 0; i--)
        cr_assert_eq(remove(tree[i][0]), 0);
    cr_assert_eq(rmdir(root), 0);
}

Test(memory, a_runaway_query_ends_at_the_limit, .timeout = 600) {
    static const char *const runaways[] = {
        "SELECT a.id, b.id FROM status a JOIN status b ON a.state = b.state",
        "SELECT a.id * 100000 + b.id AS k, count(*) FROM status a, status b GROUP BY k",
        "SELECT a.id, b.name FROM status a, status b ORDER BY a.reading + b.reading",
        "SELECT count(DISTINCT a.id * 100000 + b.id) FROM status a, status b",
        "SELECT count(*) FROM huge a JOIN huge b ON a.x = b.x",
        "SELECT x, lead(x, 100000000000) OVER () FROM huge LIMIT 1",
        "SELECT repeat(name, 100000000) FROM status",
        "SELECT x FROM huge"};
    enum { LIMIT = 24 << 20 };
    workload *data = workload_make(50000);
    rf_session *session = workload_session(data, &(rf_session_options){NULL, LIMIT, .threads = 2});
    test_array x =
        array_runs(array_of("l", "7 1000000000000"), array_of("l", "1 2"), 0, 1000000000000);
    test_array batch = array_batch(&x, (const char *[]){"x"}, 1);
    struct ArrowArrayStream stream = array_stream(&batch, 1);
    rf_error error;
    cr_assert_eq(rf_register(session, "huge", &stream, &error), RF_OK);
    const int64_t idle = rf_memory_used(rf_session_memory(session));
    for (int q = 0; q < RF_COUNT_OF(runaways); q++) {
        rf_result *result;
        cr_assert_eq(rf_query(session, runaways[q], NULL, &result, &error), RF_ERROR_MEMORY,
                     "%s: %s", runaways[q], error.message);
        cr_assert(strstr(error.message, "memory limit"), "%s", error.message);
        cr_assert_eq(rf_memory_used(rf_session_memory(session)), idle, "%s", runaways[q]);
    }
    char *text;
    cr_assert_eq(query_text(session, "SELECT sum(x) FROM huge", NULL, &text, &error), RF_OK);
    cr_assert_str_eq(text, "1999999999993");
    free(text);
    rf_session_destroy(session);
    workload_free(data);
}

Test(memory, strings_that_decode_past_2_gib_stream_in_bounded_batches, .timeout = 600) {
    enum { SIZE = 1 << 16, ROWS = 33000 };
    char *bytes = memset(malloc(SIZE), 'x', SIZE);
    const rf_plain_column column = {
        "text", "u", (const int32_t[]){0, SIZE}, bytes, .has_runs = true, (const int32_t[]){ROWS},
        1};
    rf_session *session;
    rf_result *result;
    struct ArrowArrayStream stream;
    struct ArrowArray batch;
    rf_error error;
    cr_assert(
        !rf_session_create(&(rf_session_options){.memory_limit = 1 << 30}, &session, &error) &&
            !rf_plain_stream(NULL, &column, 1, ROWS, &stream, &error) &&
            !rf_register(session, "t", &stream, &error) &&
            !rf_query(session, "SELECT text FROM t", &(rf_query_options){.streaming = true},
                      &result, &error) &&
            !rf_result_stream(result, &stream, &error),
        "%s", error.message);
    while (stream.get_next(&stream, &batch) == 0 && batch.release) {
        const int32_t *offsets = batch.children[0]->buffers[1];
        cr_assert_eq(offsets[batch.length], batch.length * SIZE);
        batch.release(&batch);
    }
    stream.release(&stream);
    cr_assert_eq(rf_result_status(result, &error), RF_OK, "%s", error.message);
    cr_assert_eq(rf_result_row_count(result), ROWS);
    cr_assert_gt(rf_result_stats(result).bytes_decoded, INT32_MAX);
    rf_result_destroy(result);
    rf_session_destroy(session);
    free(bytes);
}
