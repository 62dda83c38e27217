/* Names, files, logs and fixtures, and failing allocations. */
#include <unistd.h>

#include "exec/table/access.h"
#include "tests/support/workload.h"
#include "tests/tables/support.h"

#define FIXTURES RF_SOURCE_DIR "/tests/tables/fixtures/"

static void expect_answer(rf_session *session, const char *sql, const char *expected) {
    char *text;
    CHECK(query_text(session, sql, NULL, &text, &error));
    cr_assert_str_eq(text, expected, "%s gives %s", sql, text);
    free(text);
}

static void register_words(rf_session *session, const char *name, const char *words) {
    struct ArrowArrayStream stream = stream_of(array_of("i", words));
    CHECK(rf_register(session, name, &stream, &error));
}

Test(session, names_ignore_case_and_reports_outlive_it) {
    rf_session *session = new_session((rf_session_options){0});
    register_words(session, "beta", "1");
    register_words(session, "Alpha", "2");
    register_words(session, "gamma", "3");
    register_words(session, "BETA", "4 5");
    CHECK(rf_drop(session, "Gamma", &error));
    expect_answer(session, "select c0 from Beta", "4 5");
    const rf_names *tables, *columns;
    CHECK(rf_list_tables(session, &tables, &error));
    CHECK(rf_list_columns(session, "alpha", &columns, &error));
    rf_session_destroy(session);
    cr_assert_eq(tables->count, 2);
    cr_assert_str_eq(tables->names[0], "Alpha");
    cr_assert_str_eq(tables->names[1], "BETA");
    cr_assert_str_eq(columns->names[0], "c0");
    cr_assert_str_eq(columns->types[0], "int32");
    rf_report_release(tables);
    rf_report_release(columns);

    REFUSED(rf_session_create(&(rf_session_options){.threads = -1}, &session, &error),
            RF_ERROR_INVALID, "thread");
    REFUSED(rf_session_create(&(rf_session_options){.instruction_set = "neon9"}, &session, &error),
            RF_ERROR_INVALID, "neon9");
    REFUSED(rf_session_create(&(rf_session_options){.batch_entries = -1}, &session, &error),
            RF_ERROR_INVALID, "batch_entries");
}

Test(session, a_column_of_an_unsupported_type_fails_only_what_reads_it) {
    rf_session *session = new_session((rf_session_options){0});
    test_array columns[] = {array_of("i", "1 2"), array_of("i", "3 4")},
               batch = array_batch(columns, NULL, 2);
    const char *format = batch.schema.children[1]->format;
    batch.schema.children[1]->format = "tiM";
    struct ArrowArrayStream stream = stream_in_batches(&batch, 1);
    CHECK(rf_load(session, "t", &stream, NULL, &error));
    stream = stream_in_batches(&batch, 2);
    CHECK(rf_append(session, "t", &stream, &error));
    expect_answer(session, "select c0 from t", "1 2 1 2");
    cr_assert_eq(inspect_column(session).row_count, 4);
    REFUSED(rf_table_export(session, "t", &stream, &error), RF_ERROR_UNSUPPORTED, "column \"c1\"");
    batch.schema.children[1]->format = format;
    array_release(&batch);
    end_session(session);
}

Test(files, only_the_columns_that_a_query_uses_are_read) {
    char path[] = "/tmp/runfold-table-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    fputs("n,day,word\n1,01/02/2020,none\n2,03/04/2020,b\n", file);
    fclose(file);
    rf_session *session = new_session((rf_session_options){0});
    char marker[] = "none";
    const rf_text_options text = {.null_markers = (const char *[]){marker, NULL}};
    CHECK(rf_offer_file(session, "t", path, &(rf_file_options){.text = &text}, &error));
    CHECK(rf_offer_file(session, "missing", "/nonexistent/file.csv", NULL, &error));
    marker[0] = 'b';
    const rf_names *columns;
    CHECK(rf_list_column_names(session, "t", &columns, &error));
    cr_assert(columns->count == 3 && !columns->types && strcmp(columns->names[1], "day") == 0);
    rf_report_release(columns);
    expect_answer(session, "select count(*) from t", "2");
    expect_answer(session, "select n from t", "1 2");
    rf_result *result;
    cr_assert_neq(rf_query(session, "select day from t", NULL, &result, NULL),
                  RF_OK); /* d/m or m/d? */
    expect_answer(session, "select word from t where n > 0", "N \"b\"");
    REFUSED(rf_query(session, "select * from missing", NULL, &result, &error), RF_ERROR_IO,
            "file.csv");

    char sql[100];
    snprintf(sql, sizeof sql, "select n from '%s'", path);
    REFUSED(rf_query(session, sql, NULL, &result, &error), RF_ERROR_SQL, "allow_file_queries");
    end_session(session);
    session = new_session((rf_session_options){.allow_file_queries = true});
    expect_answer(session, sql, "1 2");
    rf_canceller canceller = {true};
    REFUSED(
        rf_load_file(session, "t", path, &(rf_file_options){.canceller = &canceller}, NULL, &error),
        RF_ERROR_CANCELLED, "cancel");
    end_session(session);
    unlink(path);
}

/* The fixtures were written by format 1 and never change: every later release must read them. */
Test(fixtures, a_file_of_format_1_keeps_its_encodings_and_reasons) {
    rf_session *session = new_session((rf_session_options){0});
    CHECK(rf_offer_file(session, "t", FIXTURES "format-1.arrow", NULL, &error));
    expect_answer(session, "select count(*) from t where state = 'down' and host = 'alpha'", "94");
    const rf_table_report *report;
    CHECK(rf_inspect(session, "t", &report, &error));
    for (int i = 0; i < RF_ENCODING_COUNT; i++) {
        cr_assert_eq(report->columns[i].encoding, (rf_encoding)i);
        cr_assert(strstr(report->columns[i].reason, "as the file has it: smallest"), "%s",
                  report->columns[i].reason);
    }
    rf_report_release(report);
    end_session(session);
}

static char *read_fixture(const char *path) {
    char *text = calloc(4096, 1);
    FILE *file = fopen(path, "r");
    cr_assert_gt(fread(text, 1, 4000, file), 0);
    fclose(file);
    return text;
}

static rf_status replay(rf_session *session, const char *log, rf_error *error) {
    const rf_load_options options = {.replay = log, .replay_size = (int64_t)strlen(log)};
    return rf_load_file(session, "t", FIXTURES "format-1.arrow", NULL, &options, error);
}

Test(fixtures, a_log_of_format_1_replays) {
    rf_session *session = new_session((rf_session_options){0});
    char *log = read_fixture(FIXTURES "format-1.log");
    CHECK(replay(session, log, &error));
    char *layout = layout_text(session, "t"), *again = log_text(session, "t");
    cr_assert_str_eq(layout,
                     "0 2000 flat lane 3, 16000 bytes\n1 2000 dict lane 0, 2030 bytes\n2 2000 ree "
                     "lane 1, 12 bytes\n3 2000 ree-dict lane 1, 335 bytes\n",
                     "%s", layout);
    cr_assert_str_eq(again, log);
    free(log), free(layout), free(again);
    end_session(session);
}

Test(fixtures, a_damaged_or_foreign_log_is_refused) {
    static const struct {
        const char *from, *to;
        rf_status status;
        const char *words;
    } edits[] = {
        {"runfold-log", "other", RF_ERROR_INVALID, "does not begin with"},
        {"format=1", "format=2", RF_ERROR_UNSUPPORTED, "format is 2, and this release reads 1"},
        {"version=1", "version=2", RF_ERROR_UNSUPPORTED, "line 3 of the log: version is 2"},
        {"goal=size", "goal=", RF_ERROR_INVALID, "goal must be"},
        {"name=host", "name=other", RF_ERROR_INVALID, "column 2 here has the name \"host\""},
        {"type=string", "type=binary", RF_ERROR_INVALID, "has the type \"string\""},
        {"rows=2000", "rows=1999", RF_ERROR_INVALID, "rows"},
        {"rows=2000", "rows=2001", RF_ERROR_INVALID, "from row 0 on, its rows differ"},
        {"rows=2000", "rows=99999999999999999999", RF_ERROR_INVALID, "a whole number"},
        {"nulls=0", "nulls=1", RF_ERROR_INVALID, "its nulls differ"},
        {"runs=4 ", "runs=5 ", RF_ERROR_INVALID, "its runs differ"},
        {"first_row=0", "first_row=7", RF_ERROR_INVALID, "first_row must be"},
        {"encoding=dict", "encoding=zip", RF_ERROR_INVALID, "encoding must be"},
        {"\nend", "\n", RF_ERROR_INVALID, "cut short"},
        {"\ncolumn name=state", "\nend\n", RF_ERROR_INVALID, "with 3 columns and not 4"},
        {"\nend", "\r\nlater word=1\r\nend", RF_OK, ""}};
    rf_session *session = new_session((rf_session_options){0});
    char *log = read_fixture(FIXTURES "format-1.log"), edited[4096];
    for (int i = 0; i < RF_COUNT_OF(edits); i++) {
        const char *at = strstr(log, edits[i].from);
        cr_assert(at, "%s", edits[i].from);
        snprintf(edited, sizeof edited, "%.*s%s%s", (int)(at - log), log, edits[i].to,
                 at + strlen(edits[i].from));
        REFUSED(replay(session, edited, &error), edits[i].status, edits[i].words);
    }
    free(log);
    end_session(session);
}

typedef struct failing {
    int64_t countdown, held;
    bool stays_failed;
} failing;

static void *allocate(void *state, size_t size) {
    failing *self = state;
    if (self->countdown-- == 0 || (self->stays_failed && self->countdown < 0))
        return NULL;
    self->held++;
    return aligned_alloc(64, (size + 63) / 64 * 64);
}

static void release(void *state, void *block, size_t size) {
    (void)size;
    ((failing *)state)->held--;
    free(block);
}

static int64_t slow_clock(void *state) {
    return *(int64_t *)state += 40000000;
}

static rf_status use_tables(rf_session *session, const char *log) {
    struct ArrowArrayStream stream;
    const rf_table_report *report;
    const rf_saved_log *saved;
    RF_TRY(rf_offer_file(session, "file", FIXTURES "format-1.arrow", NULL, NULL));
    RF_TRY(replay(session, log, NULL));
    RF_TRY(rf_table_export(session, "file", &stream, NULL));
    RF_TRY(rf_append(session, "t", &stream, NULL));
    int64_t rows[RF_SAMPLE_READS];
    for (int i = 0; i < RF_COUNT_OF(rows); i++)
        rows[i] = scramble(i) % 4000;
    for (int i = 0; i < 2 * RF_WINDOW_SAMPLES; i++) {
        RF_TRY(rf_table_take(session, "t", (const char *[]){"state"}, 1, rows, RF_COUNT_OF(rows),
                             &stream, NULL));
        stream.release(&stream);
    }
    RF_TRY(rf_inspect(session, "t", &report, NULL));
    EXPECT(report->row_count == 4000, "rows were lost");
    rf_report_release(report);
    RF_TRY(rf_table_save_log(session, "t", &saved, NULL));
    rf_report_release(saved);
    return RF_OK;
}

Test(faults, any_allocation_may_fail) {
    char *log = read_fixture(FIXTURES "format-1.log");
    bool is_past_the_last = false;
    for (int64_t nth = 0; !is_past_the_last; nth++) {
        failing state = {nth, 0, nth % 2};
        int64_t now = 0;
        const rf_session_options options = {.allocator = &(rf_allocator){allocate, release, &state},
                                            .threads = 1,
                                            .clock = slow_clock,
                                            .clock_state = &now};
        rf_session *session;
        rf_status status = rf_session_create(&options, &session, NULL);
        if (status == RF_OK)
            status = use_tables(session, log);
        EXPECT(status == RF_OK || status == RF_ERROR_MEMORY, "allocation %d gives %d", (int)nth,
               status);
        is_past_the_last = state.countdown >= 0;
        EXPECT(!is_past_the_last || status == RF_OK, "it fails by itself");
        state = (failing){INT64_MAX, state.held, false};
        EXPECT(!session || nth % 8 || use_tables(session, log) == RF_OK,
               "allocation %d breaks the session", (int)nth);
        rf_session_destroy(session);
        EXPECT(state.held == 0, "allocation %d leaks", (int)nth);
    }
    free(log);
}
