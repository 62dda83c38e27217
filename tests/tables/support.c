#include "tests/tables/support.h"

#include <inttypes.h>

#include "kernels/column/builder.h"

int64_t scramble(int64_t number) {
    test_random random = {(uint64_t)number, 7};
    return (int64_t)(random_word(&random) >> 24);
}

test_array column_by(const char *format, int64_t first_row, int64_t row_count, row_rule rule) {
    char *words;
    size_t size;
    FILE *out = open_memstream(&words, &size);
    for (int64_t i = 0; i < row_count; i++) {
        const int64_t value = rule(first_row + i);
        if (value == NO_VALUE)
            fputs(i ? " N" : "N", out);
        else
            fprintf(out, "%s%s%" PRId64, i ? " " : "", *format == 'u' ? "value-" : "", value);
    }
    fclose(out);
    const test_array column = array_of(format, words);
    free(words);
    return column;
}

struct ArrowArrayStream stream_of(test_array column) {
    test_array batch = array_batch(&column, NULL, 1);
    return array_stream(&batch, 1);
}

typedef struct batches {
    const test_array *whole;
    int64_t batch_rows, next_row;
} batches;

static void forget_schema(struct ArrowSchema *schema) {
    schema->release = NULL;
}

static void forget_array(struct ArrowArray *array) {
    array->release = NULL;
}

static int give_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    *out = ((batches *)stream->private_data)->whole->schema;
    out->release = forget_schema;
    return 0;
}

static int give_batch(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    batches *self = stream->private_data;
    *out = self->whole->array;
    out->offset += self->next_row;
    out->length = rf_min64(self->batch_rows, out->length - self->next_row);
    out->release = out->length ? forget_array : NULL;
    self->next_row += out->length;
    return 0;
}

static const char *give_no_error(struct ArrowArrayStream *stream) {
    (void)stream;
    return NULL;
}

static void release_batches(struct ArrowArrayStream *stream) {
    free(stream->private_data);
    stream->release = NULL;
}

struct ArrowArrayStream stream_in_batches(const test_array *batch, int64_t batch_rows) {
    batches *self = malloc(sizeof *self);
    *self = (batches){batch, batch_rows, 0};
    return (struct ArrowArrayStream){give_schema, give_batch, give_no_error, release_batches, self};
}

rf_session *new_session(rf_session_options options) {
    rf_session *session;
    CHECK(rf_session_create(&options, &session, &error));
    return session;
}

void end_session(rf_session *session) {
    rf_memory *memory = rf_memory_retain(rf_session_memory(session));
    rf_session_destroy(session);
    EXPECT(rf_memory_used(memory) == 0, "%" PRId64 " bytes are left", rf_memory_used(memory));
    rf_memory_release(memory);
}

void load_column(rf_session *session, test_array column, rf_load_options options) {
    struct ArrowArrayStream stream = stream_of(column);
    CHECK(rf_load(session, "t", &stream, &options, &error));
}

rf_column_report inspect_column(rf_session *session) {
    static _Thread_local char reason[1024], access[16];
    const rf_table_report *report;
    CHECK(rf_inspect(session, "t", &report, &error));
    rf_column_report column = report->columns[0];
    snprintf(reason, sizeof reason, "%s", column.reason);
    snprintf(access, sizeof access, "%s", column.access);
    column.name = column.type = NULL;
    column.reason = reason;
    column.access = access;
    rf_report_release(report);
    return column;
}

static struct ArrowArrayStream query_stream(rf_session *session, const char *sql) {
    rf_result *result;
    struct ArrowArrayStream stream;
    CHECK(rf_query(session, sql, NULL, &result, &error));
    CHECK(rf_result_stream(result, &stream, &error));
    rf_result_destroy(result);
    return stream;
}

void expect_rows(struct ArrowArrayStream *stream, const struct ArrowSchema *schema,
                 const struct ArrowArray *expected, const int64_t *rows, int64_t count) {
    struct ArrowSchema found;
    int64_t seen = 0;
    EXPECT(stream->get_schema(stream, &found) == 0, "no schema");
    for (;;) {
        struct ArrowArray batch;
        EXPECT(stream->get_next(stream, &batch) == 0, "%s", stream->get_last_error(stream));
        if (!batch.release)
            break;
        EXPECT(seen + batch.length <= count, "too many rows");
        for (int64_t i = 0; i < batch.length; i++, seen++)
            EXPECT(oracle_identical(oracle_read(found.children[0], batch.children[0], i),
                                    oracle_read(schema, expected, rows ? rows[seen] : seen)),
                   "row %" PRId64 " of type %s differs", seen, schema->format);
        batch.release(&batch);
    }
    EXPECT(seen == count, "%" PRId64 " rows and not %" PRId64, seen, count);
    found.release(&found);
    stream->release(stream);
}

void expect_table(rf_session *session, const test_array *expected_batch) {
    const struct ArrowSchema *schema = expected_batch->schema.children[0];
    const struct ArrowArray *column = expected_batch->array.children[0];
    struct ArrowArrayStream stream = query_stream(session, "select * from t");
    expect_rows(&stream, schema, column, NULL, column->length);
    CHECK(rf_table_export(session, "t", &stream, &error));
    expect_rows(&stream, schema, column, NULL, column->length);
}

static void expect_sound_values(const rf_array *values) {
    if (!values->bounds.known)
        return;
    EXPECT(values->lane == rf_lane_holding(values->bounds.min, values->bounds.max), "a wide lane");
    for (int64_t i = 0; i < values->row_count; i++) {
        const int64_t value = rf_lane_load(values->data, values->lane, i);
        EXPECT(value >= values->bounds.min && value <= values->bounds.max, "outside its bounds");
    }
}

static void expect_sound_segment(rf_context *cx, rf_arena *arena, const rf_segment *segment) {
    const rf_array *array = segment->array, *dictionary = rf_segment_dictionary(segment);
    const rf_array *entries = array->layout == RF_LAYOUT_RUNS ? array->children : array;
    rf_array again;
    expect_sound_values(dictionary ? dictionary : entries);
    if (dictionary) {
        EXPECT(rf_array_recode(cx, arena, dictionary, &(rf_storage){.encoding = RF_DICTIONARY},
                               &again) == RF_OK,
               "recode");
        EXPECT(again.children->row_count == dictionary->row_count, "duplicates or nulls");
    }
    if (entries != array) {
        EXPECT(rf_array_recode(cx, arena, array, &(rf_storage){.encoding = RF_RUNS}, &again) ==
                   RF_OK,
               "recode");
        EXPECT(again.run_count == array->run_count, "equal neighbours");
    }
    int64_t null_count = 0;
    rf_bounds bounds = {true, INT64_MAX, INT64_MIN};
    for (int64_t row = 0, next; row < array->row_count; row = next) {
        const rf_value value = rf_array_get(array, row);
        next = row + rf_array_reach(array, row, 1);
        null_count += value.is_null ? next - row : 0;
        if (!value.is_null && segment->bounds.known)
            bounds = (rf_bounds){true, rf_min64(bounds.min, (int64_t)value.integer),
                                 rf_max64(bounds.max, (int64_t)value.integer)};
    }
    EXPECT(null_count == segment->null_count, "a wrong null count");
    EXPECT(bounds.min > bounds.max ||
               (bounds.min == segment->bounds.min && bounds.max == segment->bounds.max),
           "bounds that are not tight");
}

void expect_sound_segments(rf_session *session) {
    rf_session_call call = rf_session_begin(session, NULL);
    const rf_table *table;
    EXPECT(rf_session_get_table(&call.cx, &call.arena, session, "t", NULL, &table) == RF_OK,
           "no t");
    const rf_table_column *column = table->columns;
    int64_t row = 0;
    for (int64_t i = 0; i < column->segment_count; i++) {
        const rf_segment *segment = &column->segments[i];
        EXPECT(segment->first_row == row && segment->array->row_count > 0, "a gap");
        row += segment->array->row_count;
        if (segment->decision)
            expect_sound_segment(&call.cx, &call.arena, segment);
    }
    EXPECT(row == table->row_count, "too few rows");
    (void)rf_session_end(&call, RF_OK);
}

char *layout_text(rf_session *session, const char *name) {
    rf_session_call call = rf_session_begin(session, NULL);
    const rf_table *table;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    EXPECT(rf_session_get_table(&call.cx, &call.arena, session, name, NULL, &table) == RF_OK, "%s",
           name);
    for (int column = 0; column < table->column_count; column++) {
        const rf_array *last = NULL;
        for (int64_t i = 0; i < table->columns[column].segment_count; i++) {
            const rf_segment *segment = &table->columns[column].segments[i];
            const rf_array *array = segment->array, *dictionary = rf_segment_dictionary(segment);
            fprintf(out, "%d %" PRId64 " %s lane %d, %" PRId64 " bytes%s\n", column,
                    array->row_count, rf_encodings_name(rf_array_encoding(array)), array->lane,
                    rf_array_bytes(array), dictionary && dictionary == last ? ", shared" : "");
            last = dictionary ? dictionary : last;
        }
    }
    fclose(out);
    (void)rf_session_end(&call, RF_OK);
    return text;
}

char *log_text(rf_session *session, const char *name) {
    const rf_saved_log *log;
    CHECK(rf_table_save_log(session, name, &log, &error));
    EXPECT((size_t)log->size == strlen(log->text), "a wrong size");
    char *text = strdup(log->text);
    rf_report_release(log);
    return text;
}
