/* Loading and appending keep every value, in any encoding and any portions. */
#include <inttypes.h>

#include "exec/table/encoder.h"
#include "tests/support/workload.h"
#include "tests/tables/support.h"

static const char *const instruction_sets[] = {"baseline", "avx2", "avx512"};

/* A quarter of the time the chooser decides, under a random goal. */
static rf_load_options random_options(test_random *random, rf_forced_encoding *forced) {
    *forced = (rf_forced_encoding){"c0", (rf_encoding)random_between(random, 0, 3)};
    return (rf_load_options){.policy.goal = (rf_goal)random_between(random, 0, 2),
                             .forced = forced,
                             .forced_count = random_one_in(random, 2)};
}

static void expect_replay(rf_session *session, const test_array *batch, int64_t batch_rows) {
    char *log = log_text(session, "t");
    struct ArrowArrayStream stream = stream_in_batches(batch, batch_rows);
    const rf_load_options replay = {.replay = log, .replay_size = (int64_t)strlen(log)};
    CHECK(rf_load(session, "again", &stream, &replay, &error));
    char *first = layout_text(session, "t"), *second = layout_text(session, "again");
    EXPECT(strcmp(first, second) == 0, "%s\nagainst\n%s", first, second);
    free(log), free(first), free(second);
}

static void check_one(test_random *random, const char *type, int64_t row_count) {
    rf_session *session = new_session(
        (rf_session_options){.instruction_set = instruction_sets[random_between(random, 0, 2)]});
    array_recipe recipe = random_recipe(random, type, row_count);
    if (row_count > INT16_MAX / 2 && recipe.end_width)
        recipe.end_width = 32;
    test_array column = array_make(recipe), batch = array_batch(&column, NULL, 1);
    rf_forced_encoding forced;
    const rf_load_options options = random_options(random, &forced);
    struct ArrowArrayStream stream =
        stream_in_batches(&batch, random_between(random, row_count / 8 + 1, row_count * 2 + 1));
    CHECK(rf_load(session, "t", &stream, &options, &error));
    expect_table(session, &batch);
    expect_sound_segments(session);
    expect_replay(session, &batch, random_between(random, row_count / 8 + 1, row_count + 1));
    if (options.forced_count && row_count)
        EXPECT(inspect_column(session).encoding == forced.encoding, "%s is not as forced", type);

    int64_t rows[50];
    for (int i = 0; i < RF_COUNT_OF(rows); i++)
        rows[i] = random_between(random, 0, rf_max64(row_count - 1, 0));
    const int64_t count = row_count ? RF_COUNT_OF(rows) : 0;
    CHECK(rf_table_take(session, "t", NULL, 0, rows, count, &stream, &error));
    expect_rows(&stream, batch.schema.children[0], batch.array.children[0], rows, count);
    end_session(session);
    array_release(&batch);
}

Test(load, keeps_every_type) {
    test_random random = {1, 0};
    for (int type = 0; type < test_type_count; type++)
        for (int round = 0; round < 16; round++)
            check_one(&random, test_types[type],
                      round < 2 ? round : random_between(&random, 2, round % 4 ? 200 : 2500));
}

Test(load, keeps_columns_of_several_chunks) {
    static const char *const types[] = {"l", "b", "u", "g", "d:30,2", "C", "vu", "+s(i,u)"};
    test_random random = {2, 0};
    for (int round = 0; round < 2 * RF_COUNT_OF(types); round++)
        check_one(&random, types[round / 2],
                  2 * RF_CHUNK_ENTRIES + random_between(&random, -1, 9000));
}

/* Stretches that favour different encodings, with nulls, and new values as it goes on. */
static int64_t changeable(int64_t row) {
    switch (row / 70000 % 4) {
    case 0: return row / 500 % 7 == 3 ? NO_VALUE : row / 500;
    case 1: return scramble(row);
    case 2: return scramble(row) % 40 + row / 280000 * 1000;
    default: return scramble(row / 40) % 5;
    }
}

Test(load, appends_in_any_portions) {
    enum { ROWS = 300000 };
    test_random random = {3, 0};
    for (int round = 0; round < 4; round++) {
        rf_session *session = new_session((rf_session_options){0});
        test_array column = column_by(round % 2 ? "u" : "l", 0, ROWS, changeable);
        test_array whole = array_batch(&column, NULL, 1), part = whole;
        for (part.array.length = 0; part.array.offset < ROWS;
             part.array.offset += part.array.length) {
            const bool is_first = part.array.length == 0;
            part.array.length =
                rf_min64(random_between(&random, 1, random_one_in(&random, 2) ? 50 : 90000),
                         ROWS - part.array.offset);
            struct ArrowArrayStream stream = stream_in_batches(&part, 30000);
            if (!is_first)
                CHECK(rf_append(session, "T", &stream, &error));
            else if (round == 3)
                CHECK(rf_register(session, "t", &stream, &error));
            else
                CHECK(rf_load(session, "t", &stream, NULL, &error));
        }
        expect_table(session, &whole);
        expect_sound_segments(session);
        if (round != 3)
            expect_replay(session, &whole, ROWS);
        end_session(session);
        array_release(&whole);
    }
}

static test_array runs_of(const char *ends, const char *values, int64_t row_count) {
    return array_runs(array_of("l", ends), array_of("i", values), 0, row_count);
}

Test(load, appending_merges_the_boundary_run_and_frees_the_old_tail) {
    rf_session *session = new_session((rf_session_options){0});
    load_column(session, runs_of("1000 3000", "1 2", 3000), (rf_load_options){0});
    const int64_t used = rf_memory_used(rf_session_memory(session));
    for (int i = 0; i < 200; i++) {
        struct ArrowArrayStream stream = stream_of(array_of("i", "2 2 2 2 2"));
        CHECK(rf_append(session, "t", &stream, &error));
    }
    char *layout = layout_text(session, "t");
    cr_assert_str_eq(layout, "0 4000 ree lane 1, 6 bytes\n");
    cr_assert_eq(rf_memory_used(rf_session_memory(session)), used);
    free(layout);

    struct ArrowArrayStream other = stream_of(array_of("l", "2"));
    REFUSED(rf_append(session, "t", &other, &error), RF_ERROR_TYPE,
            "in the new rows it is \"c0\" int64");
    other = stream_of(array_of("i", "2"));
    REFUSED(rf_append(session, "u", &other, &error), RF_ERROR_INVALID, "no table \"u\"");
    other = stream_of(runs_of("9223372036854775807", "5", INT64_MAX));
    REFUSED(rf_append(session, "t", &other, &error), RF_ERROR_LIMIT, "cannot have more than");
    cr_assert_eq(inspect_column(session).row_count, 4000);
    end_session(session);
}

Test(load, a_trillion_rows_stay_a_few_runs_under_every_goal) {
    for (int goal = RF_GOAL_SCAN; goal <= RF_GOAL_SIZE; goal++) {
        rf_session *session = new_session((rf_session_options){.memory_limit = 1 << 20});
        const rf_policy policy = {(rf_goal)goal, 0.9, 1, true, true};
        load_column(session,
                    runs_of("5 400000000000 400000000001 1000000000000", "1 N 7 7", 1000000000000),
                    (rf_load_options){.policy = policy});
        const rf_column_report report = inspect_column(session);
        cr_assert_eq(report.encoding, RF_ENCODING_REE);
        cr_assert_eq(report.run_count, 3);
        cr_assert_eq(report.null_count, 399999999995);
        cr_assert_eq(report.histogram[2], 1);
        cr_assert_eq(report.histogram[RF_HISTOGRAM_SIZE - 1], 2);
        cr_assert_geq(report.bytes_as[RF_ENCODING_FLAT], 1000000000000);

        struct ArrowArrayStream stream;
        CHECK(rf_table_export(session, "t", &stream, &error));
        const rf_load_options flat = {.forced = &(rf_forced_encoding){"C0", RF_ENCODING_FLAT},
                                      .forced_count = 1};
        REFUSED(rf_load(session, "t", &stream, &flat, &error), RF_ERROR_MEMORY,
                "column \"c0\": as flat, 1000000000000 rows would take");
        cr_assert_eq(inspect_column(session).run_count, 3);
        end_session(session);
    }
}

static int64_t long_runs(int64_t row) {
    return row / 1000;
}

static int64_t few_values(int64_t row) {
    return scramble(row) % 5;
}

Test(load, joins_runs_and_shares_dictionaries_whatever_the_batches) {
    rf_session *session = new_session((rf_session_options){.threads = 2});
    test_array columns[] = {column_by("l", 0, 200000, long_runs),
                            column_by("u", 0, 200000, few_values)};
    test_array batch = array_batch(columns, NULL, 2);
    struct ArrowArrayStream stream = stream_in_batches(&batch, 97);
    CHECK(rf_load(session, "t", &stream, NULL, &error));
    char *layout = layout_text(session, "t");
    cr_assert_str_eq(layout, "0 200000 ree lane 2, 1200 bytes\n"
                             "1 65536 dict lane 0, 65595 bytes\n"
                             "1 65536 dict lane 0, 65595 bytes, shared\n"
                             "1 65536 dict lane 0, 65595 bytes, shared\n"
                             "1 3392 dict lane 0, 3451 bytes, shared\n");
    free(layout);
    end_session(session);
    array_release(&batch);
}

/* Each batch's dictionary is freed before the next comes, perhaps to the same address. */
Test(load, batches_may_bring_other_dictionaries) {
    static const char *const words[] = {"a b c d e", "e d c b a", "b b N f a"};
    enum { BATCHES = 6, ROWS = 40000 };
    test_array batches[BATCHES];
    for (int i = 0; i < BATCHES; i++) {
        test_array column =
            array_dictionary(column_by("i", 0, ROWS, few_values), array_of("u", words[i % 3]));
        batches[i] = array_batch(&column, NULL, 1);
    }
    rf_session *session = new_session((rf_session_options){0});
    struct ArrowArrayStream stream = array_stream(batches, BATCHES);
    CHECK(rf_register(session, "given", &stream, &error));
    rf_result *given;
    const rf_query_options options = {.consumer.reads_dictionaries = true, .streaming = true};
    CHECK(rf_query(session, "select * from given", &options, &given, &error));
    CHECK(rf_result_stream(given, &stream, &error));
    rf_result_destroy(given);
    CHECK(rf_load(session, "t", &stream, NULL, &error));
    char *texts[2];
    CHECK(query_text(session, "select * from given", NULL, &texts[0], &error));
    CHECK(query_text(session, "select * from t", NULL, &texts[1], &error));
    cr_assert(strcmp(texts[0], texts[1]) == 0);
    free(texts[0]), free(texts[1]);
    end_session(session);
}

/* Strings around the memo's longest key that differ only in their size or their last byte. */
Test(load, a_dictionary_tells_similar_strings_apart) {
    enum { ROWS = 9000, LONGEST = 28 };
    char *words = calloc(ROWS, LONGEST + 1), *next = words;
    for (int row = 0; row < ROWS; row++) {
        const int64_t size = scramble(row) % LONGEST + 1;
        next = (char *)memset(next, 'a', (size_t)size) + size;
        next[-1] = "abN"[scramble(row + ROWS) % 3];
        *next++ = row + 1 < ROWS ? ' ' : '\0';
    }
    test_array column = array_of("z", words), batch = array_batch(&column, NULL, 1);
    struct ArrowArray *strings = batch.array.children[0];
    char *bytes = (char *)strings->buffers[2];
    for (int32_t i = 0; i < ((const int32_t *)strings->buffers[1])[ROWS]; i++)
        bytes[i] = bytes[i] == 'a' ? 0 : bytes[i];
    rf_session *session = new_session((rf_session_options){0});
    struct ArrowArrayStream stream = stream_in_batches(&batch, ROWS);
    CHECK(rf_load(session, "t", &stream, NULL, &error));
    cr_assert_eq(inspect_column(session).encoding, RF_ENCODING_DICT);
    expect_table(session, &batch);
    expect_sound_segments(session);
    end_session(session);
    array_release(&batch);
    free(words);
}

static int64_t falls_between_chunks(int64_t row) {
    return row % RF_CHUNK_ENTRIES;
}

static int64_t rising(int64_t row) {
    return 3 * row;
}

static int64_t repeats_between_chunks(int64_t row) {
    return row - (row >= RF_CHUNK_ENTRIES);
}

static int64_t thousands(int64_t row) {
    return scramble(row) % 3000 * 1000003;
}

Test(load, tells_the_planner_about_order_and_distinct_values) {
    static const struct {
        row_rule rule;
        bool is_sorted, is_unique;
        int64_t fewest, most;
    } cases[] = {{rising, true, true, 200000, 200000},
                 {repeats_between_chunks, true, false, 199000, 200000},
                 {long_runs, true, false, 200, 200},
                 {falls_between_chunks, false, false, 30000, 65536},
                 {few_values, false, false, 5, 5},
                 {thousands, false, false, 2000, 4500},
                 {scramble, false, false, 100000, 230000}};
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        rf_session *session = new_session((rf_session_options){0});
        load_column(session, column_by("l", 0, 200000, cases[i].rule), (rf_load_options){0});
        rf_session_call call = rf_session_begin(session, NULL);
        const rf_table *table;
        cr_assert_eq(rf_session_get_table(&call.cx, &call.arena, session, "t", NULL, &table),
                     RF_OK);
        const int64_t distinct = table->columns->distinct_count;
        cr_assert_eq(table->columns->is_sorted, cases[i].is_sorted, "case %d", i);
        cr_assert_eq(table->columns->is_unique, cases[i].is_unique, "case %d", i);
        cr_assert(distinct >= cases[i].fewest && distinct <= cases[i].most, "case %d: %" PRId64, i,
                  distinct);
        (void)rf_session_end(&call, RF_OK);
        end_session(session);
    }
}

static bool stop_at(void *state, int64_t row_count) {
    int64_t *seen = state;
    EXPECT(row_count >= seen[0], "progress went back");
    seen[0] = row_count;
    return ++seen[1] != seen[2];
}

Test(load, reports_progress_in_bounded_memory_and_can_be_stopped) {
    enum { ROWS = 12000000 };
    rf_session *session = new_session((rf_session_options){.memory_limit = 4 << 20});
    test_array column = array_of("c", "0"), batch = array_batch(&column, NULL, 1);
    struct ArrowArray *zeros = batch.array.children[0];
    const void *own[] = {zeros->buffers[0], zeros->buffers[1]};
    void *bytes = calloc(ROWS, 1);
    zeros->buffers[0] = NULL;
    zeros->buffers[1] = bytes;
    zeros->length = batch.array.length = ROWS;
    int64_t seen[3] = {0, 0, 2};
    const rf_load_options options = {.progress = stop_at, .progress_state = seen};
    struct ArrowArrayStream stream = stream_in_batches(&batch, ROWS);
    REFUSED(rf_load(session, "t", &stream, &options, &error), RF_ERROR_CANCELLED, "cancelled");
    cr_assert_lt(seen[0], ROWS);
    REFUSED(rf_drop(session, "t", &error), RF_ERROR_INVALID, "no table");
    seen[0] = 0;
    stream = stream_in_batches(&batch, ROWS);
    CHECK(rf_load(session, "t", &stream, &options, &error));
    cr_assert_eq(seen[0], ROWS);
    memcpy(zeros->buffers, own, sizeof own);
    free(bytes);
    array_release(&batch);
    end_session(session);
}

Test(load, refuses_bad_options) {
    static const struct {
        rf_load_options options;
        const char *words;
    } cases[] = {{{.policy.goal = (rf_goal)7}, "unknown goal 7"},
                 {{.policy.min_saving = 1}, "min_saving"},
                 {{.policy.p95_budget_ns = -1}, "p95_budget_ns"}};
    rf_session *session = new_session((rf_session_options){0});
    for (int i = 0; i < RF_COUNT_OF(cases); i++) {
        struct ArrowArrayStream stream = stream_of(array_of("i", "1"));
        REFUSED(rf_load(session, "t", &stream, &cases[i].options, &error), RF_ERROR_INVALID,
                cases[i].words);
        cr_assert_null(stream.release);
    }
    rf_forced_encoding forced = {"nowhere", RF_ENCODING_REE};
    const rf_load_options options = {.forced = &forced, .forced_count = 1};
    struct ArrowArrayStream stream = stream_of(array_of("i", "1"));
    REFUSED(rf_load(session, "t", &stream, &options, &error), RF_ERROR_INVALID,
            "no column \"nowhere\"");
    forced = (rf_forced_encoding){"c0", RF_ENCODING_MIXED};
    stream = stream_of(array_of("i", "1"));
    REFUSED(rf_load(session, "t", &stream, &options, &error), RF_ERROR_INVALID, "cannot be forced");
    stream = stream_of(array_of("i", "1"));
    REFUSED(rf_load(session, "", &stream, NULL, &error), RF_ERROR_INVALID, "needs a name");
    rf_goal goal;
    REFUSED(rf_goal_parse("fast", &goal, &error), RF_ERROR_INVALID, "use scan, random or size");
    REFUSED(rf_encoding_parse("mixed", &forced.encoding, &error), RF_ERROR_INVALID, "ree-dict");
    CHECK(rf_encoding_parse("ree-dict", &forced.encoding, &error));
    cr_assert_eq(forced.encoding, RF_ENCODING_REE_DICT);
    end_session(session);
}
