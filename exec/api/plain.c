/* Arrow structures over the host's own buffers. Nothing is read or checked here: whoever takes the
 * batch in validates it. */
#include <inttypes.h>
#include <string.h>

#include "kernels/arrow/export.h"
#include "kernels/arrow/stream.h"
#include "kernels/column/builder.h"
#include "runfold/extend.h"

static rf_status wrap_column(rf_context *cx, rf_arena *arena, const rf_plain_column *column,
                             int64_t row_count, rf_field *field, rf_array *out) {
    if (!column->name || !column->format)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a column needs a name and a format");
    RF_NEED(field->name = rf_arena_text(cx, arena, column->name, (int64_t)strlen(column->name)));
    RF_TRY(rf_import_format(cx, arena, column->format, &field->type));
    if (field->type->id > RF_TYPE_BINARY || field->type->form == RF_FORM_VIEW)
        return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "column %s: the format \"%s\" is not a plain one",
                       column->name, column->format);
    field->encodings = column->has_runs ? RF_RUNS : RF_FLAT;
    rf_array *values = out;
    if (column->has_runs)
        RF_NEW(cx, arena, values, 1);
    RF_TRY(rf_array_empty(cx, arena, field->type, NULL, values));
    if (row_count > 0) {
        values->row_count = column->has_runs ? column->run_count : row_count;
        values->data = column->values;
        values->bytes = column->bytes;
        values->validity = column->validity;
    }
    if (values->row_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "column %s has a negative run count", column->name);
    if (column->has_runs) {
        *out =
            (rf_array){field->type,       RF_LAYOUT_RUNS,           RF_LANE_I32,
                       row_count,         .data = column->run_ends, .run_count = values->row_count,
                       .children = values};
    }
    return RF_OK;
}

static rf_status wrap_batch(rf_context *cx, rf_arena *arena, const rf_plain_column *columns,
                            int column_count, int64_t row_count, rf_array **out) {
    if (column_count < 0 || row_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "a batch cannot have %d columns and %" PRId64 " rows",
                       column_count, row_count);
    rf_field *fields;
    rf_array *arrays;
    RF_NEW(cx, arena, fields, column_count);
    RF_NEW(cx, arena, arrays, column_count);
    RF_NEW(cx, arena, *out, 1);
    for (int c = 0; c < column_count; c++)
        RF_TRY(wrap_column(cx, arena, &columns[c], row_count, &fields[c], &arrays[c]));
    return rf_array_struct(cx, arena, fields, arrays, column_count, row_count, *out);
}

typedef struct single_batch {
    rf_owner *owner;
    const rf_array *batch;
    bool is_read;
} single_batch;

static rf_status give_schema(rf_context *cx, void *state, struct ArrowSchema *out) {
    return rf_export_schema(cx, ((const single_batch *)state)->batch, "", NULL, out);
}

static rf_status give_batch(rf_context *cx, void *state, struct ArrowArray *out) {
    single_batch *self = state;
    if (self->is_read)
        return RF_OK;
    self->is_read = true;
    return rf_export_array(cx, self->owner, self->batch, out);
}

/* Just one of these is not NULL. */
typedef struct target {
    struct ArrowSchema *schema;
    struct ArrowArray *array;
    struct ArrowArrayStream *stream;
} target;

static rf_status give(rf_context *cx, rf_owner *owner, const rf_array *batch, target to) {
    single_batch *self;
    RF_NEW(cx, &owner->arena, self, 1);
    *self = (single_batch){.owner = owner, .batch = batch};
    if (to.stream)
        return rf_stream_make(cx, owner, (rf_stream_source){give_schema, give_batch, self},
                              to.stream);
    return to.schema ? give_schema(cx, self, to.schema) : give_batch(cx, self, to.array);
}

static rf_status wrap(rf_memory *memory, const rf_plain_column *columns, int column_count,
                      int64_t row_count, target to, rf_error *error) {
    RF_TRY(rf_memory_acquire(memory, &memory, error));
    rf_context cx = rf_context_make(memory, error);
    rf_owner *owner;
    rf_array *batch;
    rf_status status = rf_owner_create(&cx, &owner);
    if (status == RF_OK)
        status = wrap_batch(&cx, &owner->arena, columns, column_count, row_count, &batch);
    if (status == RF_OK)
        status = give(&cx, owner, batch, to);
    rf_owner_release(owner);
    rf_memory_release(memory);
    return status;
}

rf_status rf_plain_schema(rf_memory *memory, const rf_plain_column *columns, int column_count,
                          struct ArrowSchema *out, rf_error *error) {
    *out = (struct ArrowSchema){0};
    return wrap(memory, columns, column_count, 0, (target){.schema = out}, error);
}

rf_status rf_plain_batch(rf_memory *memory, const rf_plain_column *columns, int column_count,
                         int64_t row_count, struct ArrowArray *out, rf_error *error) {
    *out = (struct ArrowArray){0};
    return wrap(memory, columns, column_count, row_count, (target){.array = out}, error);
}

rf_status rf_plain_stream(rf_memory *memory, const rf_plain_column *columns, int column_count,
                          int64_t row_count, struct ArrowArrayStream *out, rf_error *error) {
    *out = (struct ArrowArrayStream){0};
    return wrap(memory, columns, column_count, row_count, (target){.stream = out}, error);
}
