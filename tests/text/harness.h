/* Reads delimited text into a description that tests compare: the names and types, then each row.
 *
 *     a int64, b string: 1, 'x'; 2, NULL
 *
 * A failure is described as "error: " and its message. The fuzz target shares this file. */
#ifndef RF_TESTS_TEXT_HARNESS_H
#define RF_TESTS_TEXT_HARNESS_H

#include <stdlib.h>
#include <string.h>

#include "exec/io/text/layout.h"
#include "kernels/arrow/stream.h"
#include "kernels/base/format.h"

typedef struct text_case {
    const char *bytes;
    int64_t size; /* 0: up to the NUL */
    const char *path;
    rf_text_options options;
    int threads;
    int64_t block_size, piece_size; /* 0: the reader's */
    const int *columns;
    int column_count;
    bool without_types;
} text_case;

typedef struct text_bench {
    rf_error error;
    rf_context cx;
    rf_arena arena; /* keeps every description */
    int64_t batch_count;
} text_bench;

static inline void bench_start(text_bench *bench, const rf_allocator *allocator) {
    rf_memory *memory;
    if (rf_memory_create(allocator, INT64_C(1) << 31, &memory, NULL) != RF_OK)
        abort();
    *bench =
        (text_bench){.cx = rf_context_make(memory, &bench->error), .arena = rf_arena_make(memory)};
}

/* Gives the bytes that leaked. */
static inline int64_t bench_end(text_bench *bench) {
    rf_arena_destroy(&bench->arena);
    const int64_t leaked = rf_memory_used(bench->cx.memory);
    rf_memory_release(bench->cx.memory);
    return leaked;
}

/* The bytes go into a block of their exact size, so that a sanitizer sees any read past them. */
static inline rf_status open_in(rf_context *cx, rf_owner *owner, text_case c,
                                struct ArrowArrayStream *out) {
    const int64_t size = c.size ? c.size : (int64_t)strlen(c.bytes);
    char *copy = malloc((size_t)size + !size);
    memcpy(copy, c.bytes, (size_t)size);
    RF_TRY(rf_arena_defer(cx, &owner->arena, free, copy));
    const rf_delimited *file;
    RF_TRY(rf_delimited_open(cx, owner, c.path ? c.path : "t.csv", copy, size, &c.options, &file));
    if (c.block_size)
        ((rf_delimited *)file)->block_size = c.block_size;
    if (c.piece_size)
        ((rf_delimited *)file)->piece_size = c.piece_size;
    return rf_delimited_read(cx, file, c.columns, c.column_count, c.threads, out);
}

static inline rf_status open_case(text_bench *bench, text_case c, struct ArrowArrayStream *out) {
    rf_owner *owner;
    RF_TRY(rf_owner_create(&bench->cx, &owner));
    const rf_status status = open_in(&bench->cx, owner, c, out);
    rf_owner_release(owner);
    return status;
}

static inline rf_status describe_case(text_bench *bench, text_case c, rf_text *out) {
    rf_context *cx = &bench->cx;
    struct ArrowArrayStream stream;
    rf_stream_reader *reader;
    const rf_array *batches;
    RF_TRY(open_case(bench, c, &stream));
    RF_TRY(rf_stream_open(cx, &bench->arena, &stream, true, &reader));
    const rf_type *type = reader->model.type;
    for (int i = 0; i < type->child_count; i++)
        rf_text_printf(out, "%s%s%s%s", i ? ", " : "", type->children[i].name,
                       c.without_types ? "" : " ",
                       c.without_types ? "" : rf_type_name(type->children[i].type).text);
    RF_TRY(rf_stream_read_all(cx, &bench->arena, reader, &batches, &bench->batch_count));
    const char *gap = ": ";
    for (int64_t b = 0; b < bench->batch_count; b++)
        for (int64_t row = 0; row < batches[b].row_count; row++, gap = "; ") {
            rf_text_printf(out, "%s", gap);
            for (int i = 0; i < type->child_count; i++) {
                const rf_value value = rf_array_get(&batches[b].children[i], row);
                rf_text_printf(out, "%s", i ? ", " : "");
                rf_format_quoted(out, type->children[i].type, &value);
            }
        }
    return out->status;
}

static inline const char *read_case(text_bench *bench, text_case c) {
    rf_text text = rf_text_make(&bench->cx, &bench->arena);
    if (describe_case(bench, c, &text) != RF_OK) {
        text = rf_text_make(&bench->cx, &bench->arena);
        rf_text_printf(&text, "error: %s", bench->error.message);
    }
    return rf_text_get(&text);
}

static inline int gather_text(void *state, const char *bytes, size_t size) {
    rf_text_add(state, bytes, (int64_t)size);
    return 0;
}

/* Reads the case and writes it as CSV or, if `view` is not NULL, as a table. */
static inline rf_status write_case(text_bench *bench, text_case c, const rf_view_options *view,
                                   rf_text *out) {
    struct ArrowArrayStream stream;
    const rf_sink sink = {gather_text, out};
    *out = rf_text_make(&bench->cx, &bench->arena);
    RF_TRY(open_case(bench, c, &stream));
    RF_TRY(view ? rf_write_view(bench->cx.memory, &stream, view, sink, &bench->error)
                : rf_write_csv(bench->cx.memory, &stream, NULL, sink, &bench->error));
    return out->status;
}

#endif
