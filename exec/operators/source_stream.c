/* An Arrow stream as a custom source. It hands on each batch as a view of the wanted columns, so
 * the others are never validated or read. */
#include "exec/operators/source.h"

#include "kernels/arrow/stream.h"

typedef struct stream_source {
    rf_stream_reader *reader;
    atomic_bool is_claimed;
    const rf_scan_request *request;
    struct ArrowArray whole;
    struct ArrowArray **wanted; /* room for every column */
} stream_source;

static rf_status open_stream(void *context, const rf_scan_request *request, void **cursor,
                             rf_error *error) {
    stream_source *self = context;
    if (request->column_count > self->reader->model.type->child_count)
        return rf_fail(error, RF_ERROR_INVALID, "a column of a stream can be scanned only once");
    if (atomic_exchange(&self->is_claimed, true))
        return rf_fail(error, RF_ERROR_INVALID,
                       "a stream can be scanned only once: register or load it as a table");
    self->request = request;
    *cursor = self;
    return RF_OK;
}

static void release_view(struct ArrowArray *view) {
    stream_source *self = view->private_data;
    self->whole.release(&self->whole);
    view->release = NULL;
}

static rf_status next_view(void *cursor, struct ArrowArray *out, rf_error *error) {
    stream_source *self = cursor;
    struct ArrowArrayStream *stream = &self->reader->stream;
    self->whole = (struct ArrowArray){0};
    const int code = stream->get_next(stream, &self->whole);
    if (code != 0)
        return rf_stream_failure(&(rf_context){.error = error}, stream, code);
    if (!self->whole.release)
        return RF_OK;
    const int column_count = self->reader->model.type->child_count;
    if (self->whole.n_children != column_count || (column_count > 0 && !self->whole.children)) {
        self->whole.release(&self->whole);
        return rf_fail(error, RF_ERROR_INVALID, "a batch does not have the schema's %d columns",
                       column_count);
    }
    for (int c = 0; c < self->request->column_count; c++)
        self->wanted[c] = self->whole.children[self->request->columns[c]];
    *out = self->whole;
    out->n_children = self->request->column_count;
    out->children = self->wanted;
    out->release = release_view;
    out->private_data = self;
    return RF_OK;
}

static void close_stream(void *cursor) {
    struct ArrowArrayStream *stream = &((stream_source *)cursor)->reader->stream;
    stream->release(stream);
    stream->release = NULL;
}

rf_status rf_source_of_stream(rf_context *cx, rf_arena *arena, const char *name,
                              struct ArrowArrayStream *batches, rf_source *out) {
    rf_stream_reader *reader;
    RF_TRY(rf_stream_open(cx, arena, batches, true, &reader));
    const rf_type *type = reader->model.type;
    stream_source *self;
    RF_NEW(cx, arena, self, 1);
    RF_NEW(cx, arena, self->wanted, type->child_count);
    self->reader = reader;
    *out = (rf_source){
        name, type->child_count, type->children, reader->model,
        .host = {.context = self, .open = open_stream, .next = next_view, .close = close_stream}};
    return RF_OK;
}
