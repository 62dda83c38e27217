/* What import refuses, and by which words. */
#include <errno.h>

#include "kernels/arrow/stream.h"
#include "tests/support/arrays_series.h"

static void refused_as(rf_status status, test_array array, const char *words) {
    rf_series *series;
    FAILS(rf_series_from_array(NULL, &array.schema, &array.array, &series, &error), status, words);
    cr_expect(!series && !array.array.release);
    array_release(&array);
}

static void refused(test_array array, const char *words) {
    refused_as(RF_ERROR_INVALID, array, words);
}

static test_array runs(const char *format, const char *ends, const char *values, int64_t offset,
                       int64_t row_count) {
    return array_runs(array_of(format, ends), array_of("l", values), offset, row_count);
}

Test(validate, run_ends) {
    for (const char *width = "sil"; *width; width++) {
        const char format[] = {*width, 0};
        refused(runs(format, "2 2 5", "1 2 3", 0, 5), "strictly increasing, but run 1 ends at 2");
        refused(runs(format, "2 5 4", "1 2 3", 0, 2), "strictly increasing, but run 2 ends at 4");
        refused(runs(format, "0 5", "1 2", 0, 5), "positive, but the first is 0");
        refused(runs(format, "-3 5", "1 2", 0, 5), "positive, but the first is -3");
        refused(runs(format, "2 4", "1 2", 0, 5), "last run ends at 4");
        refused(runs(format, "2 4", "1 2", 2, 3), "offset 2 plus the length 3");
        refused(runs(format, "", "", 0, 1), "last run ends at 0");
        refused(runs(format, "2 N", "1 2", 0, 2), "must not be null");
        refused(runs(format, "2 4", "1", 0, 2), "2 run ends, but only 1 values");
        refused(runs(format, "2", "1", INT64_MAX, 1), "overflows int64");
        refused(runs(format, "2", "1", -1, 1), "negative");
    }
    refused(runs("c", "2", "1", 0, 2), "int16, int32 or int64, not flat int8");
    refused(runs("I", "2", "1", 0, 2), "not flat uint32");
    test_array x = runs("i", "2", "N", 0, 2);
    x.array.null_count = 2;
    refused(x, "null count is 2, but a run-end encoded array itself has 0");
    x = runs("i", "2", "1", 0, 2);
    array_add_buffer(&x, "\xFF", 1, false);
    refused(x, "needs 0 buffers");
}

Test(validate, a_fault_is_found_at_any_place) {
    enum { COUNT = 17000 };
    static int32_t ends[COUNT];
    const int places[] = {1, 63, 64, 65, 8191, 8192, 8193, COUNT - 1};
    for (int i = 0; i < RF_COUNT_OF(places); i++) {
        for (int run = 0; run < COUNT; run++)
            ends[run] = run + 1 - (run == places[i]);
        test_array child = array_node("i", COUNT);
        array_add_buffer(&child, NULL, 0, false);
        array_add_buffer(&child, ends, sizeof ends, i % 2);
        char words[32];
        (void)snprintf(words, sizeof words, "run %d ends", places[i]);
        refused(array_runs(child, array_node("n", COUNT), 0, 1), words);
    }
}

static test_array with_offsets(const char *format, int32_t a, int32_t b, int32_t c) {
    test_array x = array_node(format, 2);
    array_add_buffer(&x, NULL, 0, false);
    array_add_buffer(&x, (int32_t[]){a, b, c}, 12, false);
    if (*format == '+')
        array_add_child(&x, NULL, array_of("l", "1 2 3"));
    else
        array_add_buffer(&x, "a\xC3\xA9", 3, false);
    return x;
}

Test(validate, offsets_and_text) {
    refused(with_offsets("z", 0, 2, 1), "row 1 goes from 2 to 1");
    refused(with_offsets("z", -1, 0, 1), "negative: -1");
    refused(with_offsets("+l", 0, 2, 4), "last offset is 4, but the data ends at 3");
    refused(with_offsets("u", 0, 2, 3), "row 0 is not UTF-8: its byte 1 is 0xC3");
    expect_series(series_of(with_offsets("u", 0, 1, 3)), "\"a\" \"\xC3\xA9\"");
    refused(array_of("u", "ok \xED\xA0\x80"), "row 1 is not UTF-8");
    refused(array_of("U", "\xC0\xAF"), "row 0 is not UTF-8");
    test_array x = array_of("z", "abc");
    x.array.buffers[2] = NULL;
    refused(x, "the data ends at 0");
    x = array_node("+w:2", 2);
    array_add_buffer(&x, NULL, 0, false);
    array_add_child(&x, NULL, array_of("l", "1 2 3"));
    refused(x, "3 items are too few for 2 lists of 2");
}

static test_array view(int32_t size, const char *prefix, int32_t buffer, int32_t offset) {
    int32_t words[4] = {size, 0, buffer, offset};
    memcpy(&words[1], prefix, 4);
    test_array x = array_node("vu", 1);
    array_add_buffer(&x, NULL, 0, false);
    array_add_buffer(&x, words, sizeof words, false);
    array_add_buffer(&x, "-thirteen byte\xFF", 15, false);
    array_add_buffer(&x, &(int64_t){15}, 8, false);
    return x;
}

Test(validate, views) {
    expect_series(series_of(view(13, "thir", 0, 1)), "\"thirteen byte\"");
    refused(view(13, "thir", 1, 1), "in buffer 1, lies outside");
    refused(view(15, "thir", 0, 1), "15 bytes at 1");
    refused(view(13, "thir", 0, -1), "lies outside");
    refused(view(-13, "thir", 0, 1), "lies outside");
    refused(view(13, "four", 0, 1), "prefix");
    refused(view(14, "thir", 0, 1), "its byte 13 is 0xFF");
    refused(view(2, "a\xFF\0", 0, 0), "its byte 1 is 0xFF");
}

Test(validate, codes_and_decimals) {
    refused(array_dictionary(array_of("c", "0 2"), array_of("u", "a b")), "row 1 has the code 2");
    refused(array_dictionary(array_of("l", "N -1"), array_of("u", "a b")), "the code -1");
    refused(array_dictionary(array_of("C", "255"), array_of("u", "a b")), "the code 255");
    refused(array_dictionary(array_of("i", "0"), array_of("u", "")), "has 0 values");
    refused(array_dictionary(array_of("i", "0"), array_of("u", "\xFF")), "dictionary: row 0");
    refused(array_dictionary(array_of("g", "0"), array_of("u", "a")), "codes must be integers");
    expect_series(series_of(array_dictionary(array_of("i", "N N"), array_of("u", ""))), "N N");
    refused(array_of("d:4,2", "9999 -10000"), "row 1 is -100.00, which has too many digits");
    refused(array_of("d:4,0,32", "10000"), "decimal(4,0)");
}

Test(validate, frames) {
    test_array x = array_of("l", "1 N");
    x.array.null_count = 0;
    refused(x, "null count is 0, but the validity bitmap marks 1");
    x = array_of("l", "1 2");
    x.array.null_count = 1;
    refused(x, "null count is 1");
    x = array_of("l", "1 2");
    x.array.buffers[1] = NULL;
    refused(x, "missing");
    x = array_of("l", "1 2");
    x.array.release(&x.array);
    refused(x, "released");
    x = array_of("l", "1 2");
    x.schema.release(&x.schema);
    refused(x, "released");
    x = array_batch((test_array[]){array_of("l", "1 2"), array_of("l", "1")}, NULL, 2);
    refused(x, "field \"c1\": it has 1 rows, but its parent needs 2");
    const char *const formats[] = {"",          "x",  "ll",   "d:0,0",         "d:39,0", "d:5",
                                   "d:10,2,32", "w:", "w:-1", "w:99999999999", "tsu",    "+"};
    for (int i = 0; i < RF_COUNT_OF(formats); i++)
        refused(array_node(formats[i], 0), "is not an Arrow format");
    refused(array_node("+l", 0), "takes 1 children, not 0");
}

Test(validate, unsupported_types_fail_by_name_when_read) {
    const char *const types[][2] = {{"e", "float16"},
                                    {"+m", "map"},
                                    {"d:40,2,256", "decimal256"},
                                    {"+ud:0,1", "dense_union"},
                                    {"tin", "month_day_nano_interval"},
                                    {"+vl", "list_view"},
                                    {"d:5,-2", "negative scale"}};
    for (int i = 0; i < RF_COUNT_OF(types); i++) {
        refused_as(RF_ERROR_UNSUPPORTED, array_node(types[i][0], 2), types[i][1]);
        test_array inner = array_runs(array_of("i", "2"), array_node(types[i][0], 1), 0, 2);
        test_array batch = array_batch(
            (test_array[]){array_of("l", "1 2"), array_batch(&inner, NULL, 1)}, NULL, 2);
        struct ArrowArrayStream stream = array_stream(&batch, 1);
        rf_memory *memory;
        SUCCEEDS(rf_memory_create(NULL, 0, &memory, &error));
        rf_error problem;
        rf_context cx = rf_context_make(memory, &problem);
        rf_arena arena = rf_arena_make(memory);
        rf_stream_reader *reader;
        const rf_array *read;
        rf_array *columns;
        rf_column column;
        cr_assert_eq(rf_stream_open(&cx, &arena, &stream, true, &reader), RF_OK);
        cr_assert_eq(rf_stream_next(&cx, &arena, reader, &read), RF_OK);
        cr_assert_eq(rf_batch_columns(&cx, &arena, read, &columns), RF_OK);
        cr_assert_eq(rf_array_window(&cx, &arena, &columns[0], 0, 2, &column), RF_OK);
        cr_assert_eq(rf_array_window(&cx, &arena, &columns[1], 0, 2, &column),
                     RF_ERROR_UNSUPPORTED);
        cr_expect(strstr(problem.message, types[i][1]));
        rf_arena_destroy(&arena);
        rf_memory_release(memory);
    }
}

Test(validate, schemas_without_end) {
    test_array x = array_of("l", "1");
    for (int depth = 0; depth <= RF_MAX_TYPE_DEPTH; depth++)
        x = array_batch((test_array[]){x}, NULL, 1);
    refused_as(RF_ERROR_LIMIT, x, "more than 64 levels");

    /* Each level has the next one twice: 2^60 fields in a few bytes. */
    test_array leaf = array_of("l", "1");
    struct ArrowSchema levels[60], *pairs[60][2];
    for (int i = 0; i < 60; i++) {
        pairs[i][0] = pairs[i][1] = i ? &levels[i - 1] : &leaf.schema;
        levels[i] = (struct ArrowSchema){
            .format = "+s", .n_children = 2, .children = pairs[i], .release = leaf.schema.release};
    }
    rf_series *series;
    FAILS(rf_series_from_array(NULL, &levels[59], &leaf.array, &series, &error), RF_ERROR_LIMIT,
          "fields");
    array_release(&leaf);
}

static int fail_to_read(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    (void)stream;
    (void)out;
    return EIO;
}

static const char *say_why(struct ArrowArrayStream *stream) {
    (void)stream;
    return "the disk is gone";
}

Test(validate, streams) {
    rf_series *series;
    struct ArrowArrayStream stream = array_stream(
        (test_array[]){array_of("u", "a"), array_of("u", ""), array_of("u", "\xFF")}, 3);
    FAILS(rf_series_from_stream(NULL, &stream, &series, &error), RF_ERROR_INVALID,
          "batch 2: row 0");
    FAILS(rf_series_from_stream(NULL, &stream, &series, &error), RF_ERROR_INVALID, "released");
    stream = array_stream((test_array[]){array_of("u", "a")}, 1);
    stream.get_next = fail_to_read;
    stream.get_last_error = say_why;
    FAILS(rf_series_from_stream(NULL, &stream, &series, &error), RF_ERROR_IO, "the disk is gone");
    cr_expect_null(stream.release);
}
