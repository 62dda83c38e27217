/* Loading goes in rounds. A round is a few megabytes of input, either some small batches or a part
 * of a large one, and the threads share out its columns. What a column becomes does not depend on
 * the number of threads. */
#include "exec/table/intake.h"

#include <inttypes.h>

#include "exec/table/metadata.h"
#include "kernels/arrow/stream.h"
#include "kernels/base/parallel.h"

enum {
    ROUND_BYTES = 8 << 20,
    ROUND_ARRAYS = 1 << 14,
    ROUND_ENTRIES = 32 * RF_CHUNK_ENTRIES, /* of a column of one batch */
    THREAD_BYTES = 256 << 10               /* less than these are not worth starting a thread */
};

rf_status rf_intake_as_given(rf_context *cx, rf_arena *arena, struct ArrowArrayStream *batches,
                             rf_intake *out) {
    rf_owner *data = NULL, *layout;
    const rf_status created = rf_owner_create_in(cx, arena, &data);
    if (created != RF_OK) {
        if (batches && batches->release)
            batches->release(batches);
        return created;
    }
    rf_stream_reader *reader;
    RF_TRY(rf_stream_open(cx, &data->arena, batches, true, &reader));
    const rf_type *schema = reader->model.type;
    *out = (rf_intake){.column_count = schema->child_count};
    RF_NEW(cx, arena, out->columns, out->column_count);
    RF_TRY(rf_metadata_read_notes(cx, arena, reader->schema.metadata, schema, &out->notes));

    const rf_array *arrays;
    rf_array **columns;
    rf_segment *segments;
    rf_arena *scratch;
    int64_t count;
    RF_TRY(rf_stream_read_all(cx, &data->arena, reader, &arrays, &count));
    RF_NEW(cx, arena, columns, count);
    RF_NEW(cx, arena, segments, count);
    for (int64_t i = 0; i < count; i++) {
        RF_TRY(rf_batch_columns(cx, &data->arena, &arrays[i], &columns[i]));
        segments[i] = (rf_segment){.first_row = out->row_count, .owner = data};
        out->row_count += arrays[i].row_count;
    }
    RF_TRY(rf_owner_create_in(cx, arena, &layout));
    RF_TRY(rf_arena_child(cx, arena, &scratch));
    for (int column = 0; column < out->column_count; column++) {
        for (int64_t i = 0; i < count; i++) {
            const rf_array *array = segments[i].array = &columns[i][column];
            const bool is_plain =
                array->layout >= RF_LAYOUT_FIXED && array->layout <= RF_LAYOUT_LIST;
            segments[i].null_count = is_plain && !array->validity ? 0 : -1;
        }
        rf_arena_reset(scratch);
        RF_TRY(rf_table_column_make(cx, scratch, layout, &schema->children[column], segments, count,
                                    &out->columns[column]));
        out->columns[column].field.encodings = schema->children[column].encodings;
    }
    return RF_OK;
}

/* Rows of one batch. */
typedef struct portion {
    const rf_array *columns;
    int64_t first_row, end_row;
} portion;

typedef struct loader {
    const rf_loading *loading;
    const rf_field *fields;
    rf_intake *out;
    rf_encoder **encoders;
    rf_arena **scratches; /* one for each thread */
    rf_arena *input;      /* holds the round's batches and portions */
    rf_buffer portions;
    int64_t bytes, arrays; /* of the round */
    int64_t loaded_rows;
    bool is_last;
    atomic_int next_column;
} loader;

static rf_status encode_column(rf_context *cx, rf_arena *scratch, loader *self, int column) {
    const portion *portions = self->portions.data;
    if (self->is_last)
        rf_encoder_expect(self->encoders[column], self->out->row_count);
    for (size_t i = 0; i < (size_t)self->portions.size / sizeof *portions; i++)
        RF_TRY(rf_encoder_add(cx, scratch, self->encoders[column], &portions[i].columns[column],
                              portions[i].first_row, portions[i].end_row));
    if (!self->is_last)
        return RF_OK;
    return rf_encoder_finish(cx, scratch, self->encoders[column], &self->out->columns[column]);
}

static rf_status encode_columns(rf_context *cx, void *state, int thread) {
    loader *self = state;
    for (int column; (column = self->next_column++) < self->out->column_count;) {
        const rf_status status = encode_column(cx, self->scratches[thread], self, column);
        if (status != RF_OK) {
            self->next_column = self->out->column_count;
            return rf_explain_error(cx, status, "column \"%s\": ", self->fields[column].name);
        }
    }
    return RF_OK;
}

static rf_status run_round(rf_context *cx, loader *self) {
    const rf_loading *loading = self->loading;
    const int64_t useful = rf_min64(self->out->column_count, self->bytes / THREAD_BYTES + 1);
    self->next_column = 0;
    RF_TRY(rf_parallel(cx, (int)rf_min64(loading->threads, useful), encode_columns, self));
    self->portions.size = 0;
    if (loading->progress && !loading->progress(loading->progress_state, self->loaded_rows))
        return RF_FAIL(cx, RF_ERROR_CANCELLED, "cancelled");
    return RF_OK;
}

static rf_status add_batch(rf_context *cx, loader *self, const rf_array *batch) {
    const int column_count = self->out->column_count;
    if (batch->row_count > INT64_MAX - self->out->row_count)
        return RF_FAIL(cx, RF_ERROR_LIMIT, "a table cannot have more than %" PRId64 " rows",
                       INT64_MAX);
    self->out->row_count += batch->row_count;
    self->bytes += rf_array_bytes(batch);
    self->arrays += column_count + 1;
    rf_array *columns;
    RF_TRY(rf_batch_columns(cx, self->input, batch, &columns));
    for (int64_t row = 0; row < batch->row_count;) {
        if (row > 0)
            RF_TRY(run_round(cx, self));
        int64_t row_count = batch->row_count - row;
        for (int i = 0; i < column_count; i++)
            if (columns[i].layout != RF_LAYOUT_UNSUPPORTED)
                row_count = rf_min64(row_count, rf_array_reach(&columns[i], row, ROUND_ENTRIES));
        const portion next = {columns, row, row + row_count};
        RF_TRY(rf_buffer_append(cx, self->input, &self->portions, &next, sizeof next));
        self->loaded_rows += row_count;
        row += row_count;
    }
    return RF_OK;
}

static rf_status start_loader(rf_context *cx, rf_arena *arena, loader *self) {
    static const rf_recipe any = {.allowed = RF_ANY_ENCODING};
    const rf_loading *loading = self->loading;
    const int column_count = self->out->column_count;
    RF_NEW(cx, arena, self->out->columns, column_count);
    RF_NEW(cx, arena, self->encoders, column_count);
    RF_NEW(cx, arena, self->scratches, loading->threads);
    for (int i = 0; i < column_count; i++) {
        rf_arena *own;
        RF_TRY(rf_arena_child(cx, arena, &own));
        RF_TRY(rf_encoder_create(cx, own, &self->fields[i], &loading->policy,
                                 loading->recipes ? &loading->recipes[i] : &any,
                                 loading->before ? &loading->before->columns[i] : NULL,
                                 &self->encoders[i]));
    }
    for (int i = 0; i < loading->threads; i++)
        RF_TRY(rf_arena_child(cx, arena, &self->scratches[i]));
    return rf_arena_child(cx, arena, &self->input);
}

rf_status rf_intake_encoded(rf_context *cx, rf_arena *arena, rf_stream_reader *reader,
                            const rf_loading *loading, rf_intake *out) {
    *out = (rf_intake){.row_count = loading->before ? loading->before->row_count : 0,
                       .column_count = reader->model.type->child_count};
    loader self = {.loading = loading,
                   .fields =
                       loading->before ? loading->before->fields : reader->model.type->children,
                   .out = out};
    RF_TRY(start_loader(cx, arena, &self));
    while (!self.is_last) {
        const rf_array *batch;
        RF_TRY(rf_check_cancelled(cx));
        RF_TRY(rf_stream_next(cx, self.input, reader, &batch));
        self.is_last = !batch;
        if (batch)
            RF_TRY(add_batch(cx, &self, batch));
        if (batch && self.bytes < ROUND_BYTES && self.arrays < ROUND_ARRAYS)
            continue;
        RF_TRY(run_round(cx, &self));
        rf_arena_reset(self.input);
        self.portions = (rf_buffer){0};
        self.bytes = self.arrays = 0;
    }
    return RF_OK;
}
