/* A stream reports failure by an errno and a message. Ours also remember the rf_status, so a
 * failure that passes through one inside the library keeps its kind. */
#include "kernels/arrow/stream.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

/* Making */

typedef struct own_stream {
    rf_context cx;
    rf_owner *owner;
    rf_stream_source source;
    bool ended;
    rf_status status;
    rf_error error;
} own_stream;

static int settle(own_stream *own, rf_status status) {
    own->status = status;
    switch (status) {
    case RF_OK: return 0;
    case RF_ERROR_MEMORY: return ENOMEM;
    case RF_ERROR_IO: return EIO;
    case RF_ERROR_CANCELLED: return ECANCELED;
    case RF_ERROR_UNSUPPORTED: return ENOSYS;
    default: return EINVAL;
    }
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out) {
    own_stream *own = stream->private_data;
    *out = (struct ArrowSchema){0};
    if (own->status != RF_OK)
        return settle(own, own->status);
    return settle(own, own->source.schema(&own->cx, own->source.state, out));
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out) {
    own_stream *own = stream->private_data;
    *out = (struct ArrowArray){0};
    if (own->status != RF_OK || own->ended)
        return settle(own, own->status);
    const rf_status status = own->source.next(&own->cx, own->source.state, out);
    own->ended = !out->release;
    return settle(own, status);
}

static const char *get_last_error(struct ArrowArrayStream *stream) {
    const own_stream *own = stream->private_data;
    return own->status == RF_OK ? NULL : own->error.message;
}

static void release_own(struct ArrowArrayStream *stream) {
    own_stream *own = stream->private_data;
    rf_memory *memory = own->cx.memory;
    rf_owner_release(own->owner);
    rf_memory_free(memory, own, sizeof *own);
    rf_memory_release(memory);
    stream->release = NULL;
}

rf_status rf_stream_make(rf_context *cx, rf_owner *owner, rf_stream_source source,
                         struct ArrowArrayStream *out) {
    *out = (struct ArrowArrayStream){0};
    own_stream *own = rf_memory_allocate(cx, cx->memory, sizeof *own);
    RF_NEED(own);
    *own = (own_stream){
        .cx = {.memory = rf_memory_retain(cx->memory), .simd = cx->simd, .error = &own->error},
        .owner = rf_owner_retain(owner),
        .source = source};
    *out = (struct ArrowArrayStream){get_schema, get_next, get_last_error, release_own, own};
    return RF_OK;
}

/* Reading */

rf_status rf_stream_failure(rf_context *cx, struct ArrowArrayStream *stream, int code) {
    const char *message = stream->get_last_error ? stream->get_last_error(stream) : NULL;
    if (stream->get_next == get_next && message) {
        const rf_status status = ((const own_stream *)stream->private_data)->status;
        return RF_FAIL(cx, status, "%s", message);
    }
    const rf_status status = code == ENOMEM      ? RF_ERROR_MEMORY
                             : code == ECANCELED ? RF_ERROR_CANCELLED
                                                 : RF_ERROR_IO;
    return message ? RF_FAIL(cx, status, "the source stream failed: %s", message)
                   : RF_FAIL(cx, status, "the source stream failed with error %d", code);
}

static void release_stream(struct ArrowArrayStream *stream) {
    if (stream && stream->release) {
        stream->release(stream);
        stream->release = NULL;
    }
}

static void close_reader(void *object) {
    rf_stream_reader *reader = object;
    if (reader->schema.release)
        reader->schema.release(&reader->schema);
    release_stream(&reader->stream);
}

rf_status rf_stream_open(rf_context *cx, rf_arena *arena, struct ArrowArrayStream *stream,
                         bool of_batches, rf_stream_reader **out) {
    if (!stream || !stream->release || !stream->get_schema || !stream->get_next) {
        release_stream(stream);
        return RF_FAIL(cx, RF_ERROR_INVALID, "the stream is missing, released or incomplete");
    }
    rf_stream_reader *reader = rf_arena_objects(cx, arena, 1, sizeof *reader);
    if (!reader) {
        release_stream(stream);
        return RF_ERROR_MEMORY;
    }
    reader->stream = *stream;
    stream->release = NULL;
    RF_TRY(rf_arena_defer(cx, arena, close_reader, reader));
    const int code = reader->stream.get_schema(&reader->stream, &reader->schema);
    if (code) {
        reader->schema.release = NULL;
        return rf_stream_failure(cx, &reader->stream, code);
    }
    *out = reader;
    return (of_batches ? rf_import_batch_schema : rf_import_schema)(cx, arena, &reader->schema,
                                                                    &reader->model);
}

static rf_status read_array(rf_context *cx, rf_arena *arena, rf_stream_reader *reader,
                            const rf_array *model, const rf_array **out) {
    *out = NULL;
    if (reader->ended)
        return RF_OK;
    RF_TRY(rf_check_cancelled(cx));
    struct ArrowArray next = {0};
    rf_array *array;
    RF_NEW(cx, arena, array, 1);
    const int code = reader->stream.get_next(&reader->stream, &next);
    if (code)
        return rf_stream_failure(cx, &reader->stream, code);
    reader->ended = !next.release;
    if (reader->ended)
        return RF_OK;
    const rf_status status = rf_import_array(cx, arena, model, &next, array);
    if (status == RF_ERROR_INVALID)
        return rf_explain_error(cx, status, "batch %" PRId64 ": ", reader->array_count);
    RF_TRY(status);
    reader->array_count++;
    *out = array;
    return RF_OK;
}

rf_status rf_stream_next(rf_context *cx, rf_arena *arena, rf_stream_reader *reader,
                         const rf_array **out) {
    rf_array model = reader->model;
    model.is_transient = true;
    return read_array(cx, arena, reader, &model, out);
}

rf_status rf_stream_read_all(rf_context *cx, rf_arena *arena, rf_stream_reader *reader,
                             const rf_array **arrays, int64_t *array_count) {
    rf_buffer all = {0};
    int64_t row_count = 0;
    const rf_array *array = &reader->model;
    for (;;) {
        RF_TRY(read_array(cx, arena, reader, array, &array));
        if (!array)
            break;
        if (__builtin_add_overflow(row_count, array->row_count, &row_count))
            return RF_FAIL(cx, RF_ERROR_OVERFLOW, "the stream has more than %" PRId64 " rows",
                           INT64_MAX);
        if (array->row_count)
            RF_TRY(rf_buffer_append(cx, arena, &all, array, sizeof *array));
    }
    release_stream(&reader->stream);
    *arrays = all.data;
    *array_count = all.size / (int64_t)sizeof *array;
    return RF_OK;
}
