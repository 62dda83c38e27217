/* Ownership across the C interface, and what the consumer adapter makes of a result. */
#include "kernels/arrow/adapter.h"
#include "kernels/arrow/stream.h"
#include "kernels/column/builder.h"
#include "tests/support/arrays_series.h"

static rf_memory *memory;
static rf_context cx;
static rf_arena arena;
static rf_error problem;

static void start(void) {
    SUCCEEDS(rf_memory_create(NULL, 0, &memory, &error));
    cx = rf_context_make(memory, &problem);
    arena = rf_arena_make(memory);
}

static void finish(void) {
    rf_arena_destroy(&arena);
    cr_expect_eq(rf_memory_used(memory), 0);
    rf_memory_release(memory);
}

TestSuite(boundary, .init = start, .fini = finish);

#define WORKS(call) REQUIRE((call) == RF_OK, "%s: %s", #call, problem.message)

static const rf_array *imported(test_array source) {
    rf_array *out = rf_arena_objects(&cx, &arena, 1, sizeof *out), model;
    WORKS(rf_import_schema(&cx, &arena, &source.schema, &model));
    WORKS(rf_import_array(&cx, &arena, &model, &source.array, out));
    array_release(&source);
    return out;
}

static rf_column column_of(test_array source) {
    const rf_array *array = imported(source);
    rf_column column;
    WORKS(rf_array_window(&cx, &arena, array, 0, array->row_count, &column));
    return column;
}

static void expect_text(const struct ArrowSchema *schema, const struct ArrowArray *array,
                        const char *expected) {
    char *text = oracle_text(schema, array);
    cr_expect_str_eq(text, expected, "got %s, not %s", text, expected);
    free(text);
}

Test(boundary, values_are_shared_and_children_own_their_memory) {
    test_array source = array_runs(array_of("i", "2 5 9"), array_of("l", "1 2 3"), 0, 9);
    const void *values = source.array.children[1]->buffers[1];
    rf_series *whole, *slice;
    SUCCEEDS(rf_series_from_array(memory, &source.schema, &source.array, &whole, &error));
    array_release(&source);
    SUCCEEDS(rf_series_slice(whole, 3, 4, &slice, &error));
    test_array first = series_export(slice), out = first;
    memset(&first, 0xAB, sizeof first); /* a move is a bitwise copy */
    rf_series_release(whole);
    rf_series_release(slice);
    cr_expect(out.array.n_buffers == 0 && out.array.null_count == 0);
    cr_expect_str_eq(out.schema.children[0]->name, "run_ends");
    cr_expect_str_eq(out.schema.children[1]->name, "values");
    cr_expect_eq(out.schema.children[0]->flags & ARROW_FLAG_NULLABLE, 0);
    test_array child = {*out.schema.children[1], *out.array.children[1]};
    out.schema.children[1]->release = NULL;
    out.array.children[1]->release = NULL;
    array_release(&out);
    cr_expect_eq(child.array.buffers[1], values);
    expect_text(&child.schema, &child.array, "2 3");
    array_release(&child);
}

Test(boundary, a_stream_ends_with_a_released_array_and_its_batches_outlive_it) {
    struct ArrowArrayStream stream = array_stream(
        (test_array[]){array_of("u", "a b"), array_of("u", ""), array_of("u", "N")}, 3);
    rf_series *series;
    SUCCEEDS(rf_series_from_stream(memory, &stream, &series, &error));
    SUCCEEDS(rf_series_to_stream(series, &stream, &error));
    rf_series_release(series);
    test_array chunks[4] = {0};
    for (int i = 0; i < 4; i++) {
        cr_assert_eq(stream.get_schema(&stream, &chunks[i].schema), 0);
        cr_assert_eq(stream.get_next(&stream, &chunks[i].array), 0);
    }
    stream.release(&stream);
    cr_expect(!stream.release && !chunks[2].array.release && !chunks[3].array.release);
    expect_text(&chunks[0].schema, &chunks[0].array, "\"a\" \"b\"");
    expect_text(&chunks[1].schema, &chunks[1].array, "N");
    for (int i = 0; i < 4; i++)
        array_release(&chunks[i]);
}

static rf_status fail_schema(rf_context *own, void *state, struct ArrowSchema *out) {
    (void)state;
    (void)out;
    return RF_FAIL(own, RF_ERROR_OVERFLOW, "too much");
}

Test(boundary, a_failure_keeps_its_kind_through_our_own_stream) {
    rf_owner *owner;
    struct ArrowArrayStream stream;
    rf_series *series;
    WORKS(rf_owner_create(&cx, &owner));
    WORKS(rf_stream_make(&cx, owner, (rf_stream_source){.schema = fail_schema}, &stream));
    rf_owner_release(owner);
    FAILS(rf_series_from_stream(memory, &stream, &series, &error), RF_ERROR_OVERFLOW, "too much");
}

Test(boundary, batches_that_share_a_dictionary_unpack_it_once) {
    test_array source = array_dictionary(array_of("i", "0 1 1 0"), array_of("u", "a b"));
    rf_array model, first, second;
    struct ArrowArray later = source.array;
    later.offset = later.length = 2;
    WORKS(rf_import_schema(&cx, &arena, &source.schema, &model));
    WORKS(rf_import_borrowed(&cx, &arena, &model, &source.array, &first));
    WORKS(rf_import_borrowed(&cx, &arena, &first, &later, &second));
    cr_expect_eq(first.dictionary, second.dictionary);
    struct ArrowArray shorter = *later.dictionary;
    shorter.length = 1;
    later.dictionary = &shorter;
    cr_expect_eq(rf_import_borrowed(&cx, &arena, &first, &later, &second), RF_ERROR_INVALID);
    array_release(&source);
}

Test(boundary, encodings_of_encodings) {
    test_array inner = array_runs(array_of("s", "2 3"), array_of("u", "a N"), 0, 3);
    test_array coded = array_dictionary(array_of("C", "2 0 1 1"), inner);
    test_array runs = array_runs(array_of("i", "1 2 4 6"), coded, 0, 6);
    rf_series *x = series_of(array_runs(array_of("l", "2 3 5"), runs, 1, 4)), *out;
    SUCCEEDS(rf_series_encode(x, NULL, &out, &error));
    expect_series(out, "E[1 4] V[N \"a\"]");
    rf_series_release(x);
}

Test(boundary, a_narrow_array_keeps_its_bounds_under_nulls) {
    const rf_array *wide = imported(array_of("d:15,2", "1000 N 1200 1200"));
    const rf_storage storage = {RF_RUNS, .narrow = {true, 1000, 1200}};
    rf_array narrow;
    struct ArrowArray out;
    WORKS(rf_array_recode(&cx, &arena, wide, &storage, &narrow));
    cr_assert(narrow.run_count == 3 && narrow.children->lane == RF_LANE_I16);
    cr_expect_arr_eq(narrow.children->data, ((int16_t[]){1000, 1000, 1200}), 6);
    cr_expect(rf_array_get(&narrow, 1).is_null && rf_array_get(&narrow, 3).integer == 1200);
    cr_expect_eq(rf_export_array(&cx, NULL, &narrow, &out), RF_ERROR_INVALID);
}

/* The adapter */

static rf_adapter *adapter_for(const rf_type *type, unsigned encodings, rf_consumer consumer) {
    const rf_field field = {"x", type, encodings};
    const rf_adapter_spec spec = {&field, 1, .consumer = consumer};
    rf_adapter *adapter;
    WORKS(rf_adapter_create(&cx, &arena, &spec, &adapter));
    return adapter;
}

/* Adds the same five values in three encodings, and gives what comes out. */
static rf_series *adapt_mixed(rf_adapter *adapter) {
    const rf_column columns[] = {
        column_of(array_of("l", "1 1 2")),
        column_of(array_runs(array_of("i", "3 4"), array_of("l", "2 N"), 0, 4)),
        column_of(array_dictionary(array_of("c", "1 0"), array_of("l", "1 N")))};
    for (int i = 0; i < 3; i++) {
        int64_t row = 0;
        WORKS(rf_adapter_add(&cx, adapter, &columns[i], columns[i].row_count, &row));
        cr_assert(row == columns[i].row_count && !rf_adapter_is_full(adapter));
    }
    test_array batch;
    WORKS(rf_export_schema(&cx, rf_adapter_model(adapter), NULL, NULL, &batch.schema));
    WORKS(rf_adapter_flush(&cx, adapter, &batch.array));
    const test_array column = {*batch.schema.children[0], *batch.array.children[0]};
    batch.schema.children[0]->release = NULL;
    batch.array.children[0]->release = NULL;
    array_release(&batch);
    WORKS(rf_adapter_flush(&cx, adapter, &batch.array));
    cr_expect_null(batch.array.release);
    return series_of(column);
}

Test(boundary, the_adapter_brings_batches_to_one_encoding) {
    const unsigned mixed = RF_FLAT | RF_RUNS | RF_DICTIONARY;
    rf_adapter *adapter = adapter_for(&rf_type_int64, mixed, (rf_consumer){0});
    expect_series(adapt_mixed(adapter), "1 1 2 2 2 2 N N 1");
    rf_adapter_report report = rf_adapter_get_report(adapter);
    cr_expect(report.decodes == 1 && report.rows_decoded == 4 && report.bytes_decoded == 32);
    cr_expect_str_eq(report.changes, "x: mixed to flat\n");
    cr_expect_eq(cx.counters[RF_COUNTER_ROWS_DECODED], 4);

    adapter = adapter_for(&rf_type_int64, mixed, (rf_consumer){true, true, 16, true});
    rf_series *out = adapt_mixed(adapter);
    cr_expect_str_eq(rf_series_describe(out).encoding, "ree-dict");
    cr_expect_eq(rf_series_describe(out).run_end_width, 16);
    expect_series(out, "E[2 6 8 9] V[1 2 N 1]");
    cr_expect_eq(rf_adapter_get_report(adapter).decodes, 0);
}

/* Adapts one run, and gives the number of batches. */
static int64_t count_batches(rf_adapter *adapter, rf_column run, int64_t most_rows) {
    int64_t batch_count = 0, row_count = 0;
    for (int64_t row = 0; row_count < run.row_count;) {
        WORKS(rf_adapter_add(&cx, adapter, &run, run.row_count, &row));
        if (!rf_adapter_is_full(adapter) && row < run.row_count)
            continue;
        struct ArrowArray batch;
        WORKS(rf_adapter_flush(&cx, adapter, &batch));
        REQUIRE(batch.length > 0 && batch.length <= most_rows, "a batch is too long or empty");
        row_count += batch.length;
        batch_count++;
        batch.release(&batch);
    }
    cr_expect_eq(row_count, run.row_count);
    return batch_count;
}

Test(boundary, the_adapter_cuts_batches_to_fit) {
    rf_column run = column_of(array_runs(array_of("i", "1000000"), array_of("l", "7"), 0, 1000000));
    rf_adapter *adapter =
        adapter_for(&rf_type_int64, RF_RUNS, (rf_consumer){true, false, 16, false});
    cr_expect_eq(count_batches(adapter, run, INT16_MAX), 31);
    adapter = adapter_for(&rf_type_int64, RF_RUNS, (rf_consumer){0});
    cr_expect_eq(count_batches(adapter, run, RF_OUTPUT_ENTRIES), 8);
    cr_expect_lt(rf_memory_peak(memory), 3 * 8 * RF_OUTPUT_ENTRIES);

    static char text[(1 << 20) + 1];
    memset(text, 'a', sizeof text - 1);
    run = column_of(array_runs(array_of("i", "70"), array_of("u", text), 0, 70));
    adapter = adapter_for(&rf_type_string, RF_RUNS, (rf_consumer){0});
    cr_expect_eq(count_batches(adapter, run, RF_OUTPUT_BYTES >> 20), 3);
}

Test(boundary, consumers_and_requests) {
    test_array columns[] = {array_runs(array_of("i", "2 3"), array_of("u", "a b"), 0, 3),
                            array_of("l", "1 2 3")};
    rf_series *batch = series_of(array_batch(columns, (const char *[]){"state", "n"}, 2)), *out;
    FAILS(rf_series_adapt(batch, &(rf_consumer){.forbid_decoding = true}, NULL, &out, &error),
          RF_ERROR_UNSUPPORTED, "column \"state\"");
    FAILS(rf_series_adapt(batch, &(rf_consumer){.run_end_widths = 8}, NULL, &out, &error),
          RF_ERROR_INVALID, "run_end_widths");
    SUCCEEDS(rf_series_adapt(batch, NULL, NULL, &out, &error));
    const rf_series_info info = rf_series_describe(out);
    cr_expect(info.decodes == 1 && info.rows_decoded == 3 && info.bytes_decoded == 15);
    expect_series(out, "{\"a\",1} {\"a\",2} {\"b\",3}");

    test_array wanted[] = {array_dictionary(array_of("C", ""), array_of("u", "")),
                           array_runs(array_of("l", ""), array_of("l", ""), 0, 0)};
    test_array request = array_batch(wanted, (const char *[]){"state", "n"}, 2);
    SUCCEEDS(rf_series_adapt(batch, NULL, &request.schema, &out, &error));
    test_array got = series_export(out);
    cr_expect_str_eq(got.schema.children[0]->format, "C");
    cr_expect_str_eq(got.schema.children[1]->children[0]->format, "l");
    expect_series(out, "{\"a\",1} {\"a\",2} {\"b\",3}");
    array_release(&got);
    array_release(&request);
    rf_series_release(batch);
}
