/* The ladder from search to flat, on a clock that makes each rung as slow as the test says. */
#include <inttypes.h>
#include <pthread.h>

#include "exec/table/stored.h"
#include "tests/tables/support.h"

/* The reads of one call are too few to ask for an index by themselves. */
enum { READS = 32, CALLS = RF_WINDOW_SAMPLES * RF_SAMPLE_READS / READS };
enum { ROWS = 60000, SLOW = 1000, FAST = 5, SECOND = 1000000000 };

typedef struct bench {
    rf_session *session;
    test_array batch;
    _Atomic int64_t now, tick;
    _Atomic uint64_t seed;
} bench;

static int64_t read_clock(void *state) {
    bench *self = state;
    const int64_t tick = self->tick;
    return atomic_fetch_add(&self->now, tick) + tick;
}

static int64_t runs_of_twelve(int64_t row) {
    return row / 12 % 9 == 0 ? NO_VALUE : scramble(row / 12);
}

static void load_as(bench *self, const char *name, rf_load_options options) {
    struct ArrowArrayStream stream = stream_in_batches(&self->batch, ROWS);
    options.policy.goal = RF_GOAL_SIZE;
    CHECK(rf_load(self->session, name, &stream, &options, &error));
}

static void start(bench *self, rf_session_options options, rf_load_options load) {
    test_array column = column_by("l", 0, ROWS, runs_of_twelve);
    options.clock = read_clock;
    options.clock_state = self;
    *self = (bench){.session = new_session(options), .batch = array_batch(&column, NULL, 1)};
    load_as(self, "t", load);
}

static void finish(bench *self) {
    expect_table(self->session, &self->batch);
    end_session(self->session);
    array_release(&self->batch);
}

/* Whole windows of random reads that take `nanoseconds` each, all checked against the oracle. */
static void read_table(bench *self, const char *name, int windows, int64_t nanoseconds) {
    test_random random = {++self->seed, 0};
    self->tick = nanoseconds * READS;
    for (int call = 0; call < windows * CALLS; call++) {
        int64_t rows[READS];
        struct ArrowArrayStream stream;
        for (int i = 0; i < READS; i++)
            rows[i] = random_between(&random, 0, ROWS - 1);
        CHECK(rf_table_take(self->session, name, NULL, 0, rows, READS, &stream, &error));
        expect_rows(&stream, self->batch.schema.children[0], self->batch.array.children[0], rows,
                    READS);
    }
}

static const char *after(bench *self, int windows, int64_t nanoseconds) {
    read_table(self, "t", windows, nanoseconds);
    return inspect_column(self->session).access;
}

/* Keeps the column hot until a fallback is due. */
static void keep_hot(bench *self, int64_t nanoseconds) {
    for (int i = 0; i < 12; i++) {
        self->now += (int64_t)RF_CACHE_IDLE_SECONDS / 2 * SECOND;
        read_table(self, "t", 1, nanoseconds);
    }
}

static const char *after_a_long_time(bench *self, int64_t nanoseconds) {
    keep_hot(self, nanoseconds);
    return inspect_column(self->session).access;
}

static int count_lines(rf_session *session, const char *beginning) {
    char *log = log_text(session, "t");
    int count = 0;
    for (const char *line = log; (line = strchr(line, '\n')) != NULL;)
        count += strncmp(++line, beginning, strlen(beginning)) == 0;
    free(log);
    return count;
}

Test(feedback, climbs_one_rung_at_a_time_and_ends_flat) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){0});
    cr_assert_str_eq(after(&self, 3, FAST), "search");
    cr_assert_float_eq(inspect_column(self.session).p95_ns, FAST, 0.01);
    cr_assert_eq(inspect_column(self.session).random_reads, 3 * CALLS * READS);
    cr_assert_str_eq(after(&self, 1, SLOW), "index");
    cr_assert_str_eq(after(&self, 2, FAST), "index");
    cr_assert_str_eq(after(&self, 1, SLOW), "cache");
    cr_assert_str_eq(after(&self, 10, FAST), "cache");

    rf_result *running;
    struct ArrowArrayStream stream;
    CHECK(rf_query(self.session, "select * from t", &(rf_query_options){.streaming = true},
                   &running, &error));
    cr_assert_str_eq(after_a_long_time(&self, FAST), "direct");
    cr_assert_eq(inspect_column(self.session).encoding, RF_ENCODING_FLAT);
    cr_assert(strstr(inspect_column(self.session).reason, "stayed over their budget"));
    cr_assert_eq(self.session->monitor->cached_bytes, 0);
    CHECK(rf_result_stream(running, &stream, &error));
    rf_result_destroy(running);
    expect_rows(&stream, self.batch.schema.children[0], self.batch.array.children[0], NULL, ROWS);

    cr_assert_str_eq(after_a_long_time(&self, SLOW), "direct");
    cr_assert_eq(count_lines(self.session, "index"), 1);
    cr_assert_eq(count_lines(self.session, "cache"), 1);
    cr_assert_eq(count_lines(self.session, "fallback"), 1);
    cr_assert_eq(count_lines(self.session, "segment first_row=0 rows=60000 encoding=ree"), 1);
    char *log = log_text(self.session, "t"), *layout = layout_text(self.session, "t");
    load_as(&self, "t", (rf_load_options){.replay = log, .replay_size = (int64_t)strlen(log)});
    char *replayed = layout_text(self.session, "t");
    cr_assert_str_eq(replayed, layout);
    free(log), free(layout), free(replayed);
    finish(&self);
}

Test(feedback, rising_positions_and_a_generous_budget_change_nothing) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){.policy.p95_budget_ns = 2 * SLOW});
    cr_assert_str_eq(after(&self, 2, SLOW), "search");
    int64_t rows[READS];
    for (int i = 0; i < READS; i++)
        rows[i] = i * 100;
    self.tick = SECOND;
    for (int i = 0; i < 2 * CALLS; i++) {
        struct ArrowArrayStream stream;
        CHECK(rf_table_take(self.session, "t", NULL, 0, rows, READS, &stream, &error));
        stream.release(&stream);
    }
    cr_assert_str_eq(inspect_column(self.session).access, "search");
    cr_assert_eq(inspect_column(self.session).sorted_reads, 2 * CALLS * READS);
    finish(&self);
}

Test(feedback, an_idle_cache_goes_and_is_slower_to_come_back) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){0});
    cr_assert_str_eq(after(&self, 1, SLOW), "index");
    const int64_t used = rf_memory_used(rf_session_memory(self.session));
    for (int windows = 1; windows <= 8; windows *= 2) {
        cr_assert_str_eq(after(&self, windows - 1, SLOW), "index");
        cr_assert_str_eq(after(&self, 1, SLOW), "cache");
        cr_assert_geq(rf_memory_used(rf_session_memory(self.session)), used + ROWS * 8);
        self.now += (int64_t)RF_CACHE_IDLE_SECONDS * SECOND;
        cr_assert_str_eq(inspect_column(self.session).access, "index");
        cr_assert_lt(rf_memory_used(rf_session_memory(self.session)), used + ROWS);
    }
    finish(&self);
}

Test(feedback, a_cache_that_does_not_help_never_becomes_a_fallback) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){0});
    for (int round = 0; round < 4; round++)
        after_a_long_time(&self, SLOW);
    cr_assert_eq(inspect_column(self.session).encoding, RF_ENCODING_REE);
    cr_assert_eq(count_lines(self.session, "cache"), 2);
    cr_assert_eq(count_lines(self.session, "evict"), 2);
    finish(&self);
}

Test(feedback, caches_share_one_limit) {
    bench self;
    start(&self, (rf_session_options){.cache_limit = ROWS * 12}, (rf_load_options){0});
    load_as(&self, "other", (rf_load_options){0});
    cr_assert_str_eq(after(&self, 2, SLOW), "cache");
    read_table(&self, "other", 2, SLOW);
    cr_assert_str_eq(inspect_column(self.session).access, "index");
    cr_assert(self.session->monitor->cached_bytes >= ROWS * 8 &&
              self.session->monitor->cached_bytes <= ROWS * 12);
    CHECK(rf_drop(self.session, "other", &error));
    cr_assert_eq(self.session->monitor->cached_bytes, 0);
    finish(&self);
}

Test(feedback, a_column_too_large_to_cache_falls_back_only_if_memory_allows) {
    for (int has_room = 0; has_room < 2; has_room++) {
        bench self;
        start(&self, (rf_session_options){.cache_limit = 1000, .memory_limit = 4 << 20},
              (rf_load_options){0});
        rf_context cx = rf_session_context(self.session, NULL);
        const size_t size =
            has_room ? 1
                     : (size_t)(rf_memory_limit(cx.memory) - rf_memory_used(cx.memory)) - ROWS * 12;
        void *others = rf_memory_allocate(&cx, cx.memory, size);
        read_table(&self, "t", 8, SLOW);
        keep_hot(&self, SLOW);
        rf_memory_free(cx.memory, others, size);
        cr_assert_str_eq(inspect_column(self.session).access, has_room ? "direct" : "index");
        finish(&self);
    }
}

Test(feedback, falls_back_when_the_index_eats_the_saving) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){.policy.min_saving = 0.86});
    cr_assert_str_eq(after(&self, 1, SLOW), "index");
    cr_assert_str_eq(after(&self, 1, SLOW), "direct");
    cr_assert(strstr(inspect_column(self.session).reason, "saved too little"));
    finish(&self);
}

Test(feedback, a_forced_column_gets_a_cache_for_consumers_but_keeps_its_runs) {
    bench self;
    start(&self, (rf_session_options){0},
          (rf_load_options){.forced = &(rf_forced_encoding){"c0", RF_ENCODING_REE},
                            .forced_count = 1});
    cr_assert_str_eq(after(&self, 2, SLOW), "cache");
    cr_assert_str_eq(after_a_long_time(&self, FAST), "cache");
    rf_session_call call = rf_session_begin(self.session, NULL);
    const rf_table *table, *rows;
    cr_assert_eq(rf_session_get_table(&call.cx, &call.arena, self.session, "t", NULL, &table),
                 RF_OK);
    cr_assert_eq(rf_table_prefer_rows(&call.cx, &call.arena, table, (int[]){0}, 1, &rows), RF_OK);
    cr_assert_eq(table->fields[0].encodings, RF_RUNS);
    cr_assert_eq(rows->fields[0].encodings, RF_FLAT);
    (void)rf_session_end(&call, RF_OK);
    finish(&self);
}

static void *read_on(void *state) {
    bench *self = state;
    for (int i = 0; i < 10; i++) {
        const bool is_cached = self->session->monitor->cached_bytes > 0;
        read_table(self, "t", 1, is_cached ? FAST : SLOW);
        self->now += (int64_t)2 * SECOND;
        struct ArrowArrayStream stream = stream_of(array_of("l", "1 1 1"));
        if (i % 4 == 3)
            CHECK(rf_append(self->session, "t", &stream, &error));
        else
            stream.release(&stream);
        free(log_text(self->session, "t"));
    }
    return NULL;
}

Test(feedback, steps_and_appends_are_safe_under_other_readers) {
    bench self;
    start(&self, (rf_session_options){0}, (rf_load_options){0});
    pthread_t threads[3];
    for (int i = 0; i < RF_COUNT_OF(threads); i++)
        cr_assert_eq(pthread_create(&threads[i], NULL, read_on, &self), 0);
    for (int i = 0; i < RF_COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
    cr_assert_eq(inspect_column(self.session).row_count, ROWS + 3 * 2 * 3);
    cr_assert_geq(count_lines(self.session, "index"), 1);
    end_session(self.session);
    array_release(&self.batch);
}
