#include "exec/io/text/writer.h"

#include <string.h>

enum { VALUES_AT_ONCE = 16 << 10, BYTES_AT_ONCE = 64 << 10 };

static rf_status send_all(rf_text_writer *w) {
    RF_TRY(w->out.status);
    if (w->out.bytes.size == 0)
        return RF_OK;
    const int code = w->sink.write(w->sink.state, w->out.bytes.data, (size_t)w->out.bytes.size);
    w->out.bytes.size = 0;
    char cause[128];
    if (code != 0)
        return RF_FAIL(w->cx, RF_ERROR_IO, "cannot write: %s",
                       strerror_r(code, cause, sizeof cause));
    return RF_OK;
}

rf_status rf_writer_send(rf_text_writer *w) {
    return w->out.bytes.size < BYTES_AT_ONCE ? w->out.status : send_all(w);
}

rf_status rf_writer_next(rf_text_writer *w) {
    w->row_count = 0;
    rf_arena_reset(w->rows_arena);
    while (w->next_row == w->batch_row_count) {
        const rf_array *batch;
        rf_arena_reset(w->batch_arena);
        RF_TRY(rf_stream_next(w->cx, w->batch_arena, w->reader, &batch));
        if (!batch)
            return RF_OK;
        RF_TRY(rf_batch_columns(w->cx, w->batch_arena, batch, &w->arrays));
        w->next_row = 0;
        w->batch_row_count = batch->row_count;
    }
    w->row_count =
        rf_min64(w->batch_row_count - w->next_row, VALUES_AT_ONCE / (w->column_count + 1) + 1);
    for (int i = 0; i < w->column_count; i++) {
        rf_column column;
        const rf_status status = rf_array_window(w->cx, w->rows_arena, &w->arrays[i], w->next_row,
                                                 w->row_count, &column);
        if (status != RF_OK)
            return rf_explain_error(w->cx, status, "column %s: ", w->fields[i].name);
        RF_TRY(rf_column_row_values(w->cx, w->rows_arena, &column, &w->columns[i]));
    }
    w->next_row += w->row_count;
    return RF_OK;
}

static rf_status start(rf_text_writer *w, struct ArrowArrayStream *batches) {
    RF_TRY(rf_stream_open(w->cx, w->arena, batches, true, &w->reader));
    w->column_count = w->reader->model.type->child_count;
    w->fields = w->reader->model.type->children;
    RF_NEW(w->cx, w->arena, w->columns, w->column_count);
    RF_TRY(rf_arena_child(w->cx, w->arena, &w->batch_arena));
    RF_TRY(rf_arena_child(w->cx, w->arena, &w->rows_arena));
    return rf_writer_next(w); /* so that a query that fails at once prints nothing */
}

rf_status rf_run_writer(rf_memory *memory, struct ArrowArrayStream *batches, rf_sink sink,
                        rf_status (*write)(rf_text_writer *, const void *), const void *options,
                        rf_error *error) {
    rf_status status = rf_memory_acquire(memory, &memory, error);
    if (status != RF_OK) {
        if (batches && batches->release)
            batches->release(batches);
        return status;
    }
    rf_context cx = rf_context_make(memory, error);
    rf_arena arena = rf_arena_make(memory);
    rf_text_writer w = {.cx = &cx, .arena = &arena, .out = rf_text_make(&cx, &arena), .sink = sink};
    status = start(&w, batches);
    if (status == RF_OK)
        status = write(&w, options);
    if (status == RF_OK)
        status = send_all(&w);
    rf_arena_destroy(&arena);
    rf_memory_release(memory);
    return status;
}
