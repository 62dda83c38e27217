#include "exec/io/file.h"

#include <inttypes.h>
#include <string.h>

#include "exec/io/ipc/reader.h"
#include "exec/io/text/reader.h"
#include "kernels/arrow/stream.h"
#include "kernels/base/machine.h"

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

/* Formats that people take for tables. No signature here could begin a line of text. */
static const struct foreign_format {
    const char *signature;
    int64_t size;
    const char *name, *advice;
} foreign_formats[] = {
    {SIGNATURE("PAR1\x15"), "a Parquet file", "load it from Python, or convert it to Arrow IPC"},
    {SIGNATURE("FEA1\0"), "a Feather file of version 1", "save it as version 2"},
    {SIGNATURE("Obj\x01"), "an Avro file", "convert it to Arrow IPC or CSV"},
    {SIGNATURE("SQLite format 3\0"), "an SQLite database", "export the table as CSV"},
    {SIGNATURE("PK\x03\x04"), "a zip archive or a spreadsheet", "unpack it, or save it as CSV"},
    {SIGNATURE("\xd0\xcf\x11\xe0"), "an Excel workbook", "save it as CSV"},
    {SIGNATURE("\x89HDF"), "an HDF5 file", "convert it to Arrow IPC or CSV"},
    {SIGNATURE("\x28\xb5\x2f\xfd"), "compressed with Zstandard", "decompress it first"},
    {SIGNATURE("\x04\x22\x4d\x18"), "compressed with LZ4", "decompress it first"},
    {SIGNATURE("\xfd\x37zXZ\0"), "compressed with xz", "decompress it first"},
    {SIGNATURE("BZh91AY&SY"), "compressed with bzip2", "decompress it first"},
};

static rf_status refuse_foreign(rf_context *cx, const rf_input *input) {
    for (int i = 0; i < RF_COUNT_OF(foreign_formats); i++) {
        const struct foreign_format *format = &foreign_formats[i];
        if (input->size >= format->size &&
            memcmp(input->bytes, format->signature, (size_t)format->size) == 0)
            return RF_FAIL(cx, RF_ERROR_UNSUPPORTED, "this is %s, which Runfold does not read: %s",
                           format->name, format->advice);
    }
    return RF_OK;
}

/* Where the bytes come from: `bytes` if they are given, else the path. */
typedef struct origin {
    const char *path;
    const rf_string *bytes;
} origin;

static rf_status read_input(rf_context *cx, rf_arena *arena, origin from, rf_input *out) {
    if (!from.bytes)
        return rf_input_open(cx, arena, from.path, out);
    if (from.bytes->size < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "its size is %" PRId64, from.bytes->size);
    /* Like a mapping, the copy has no padding. */
    char *copy = rf_arena_objects(cx, arena, from.bytes->size, 1);
    RF_NEED(copy);
    if (from.bytes->size)
        memcpy(copy, from.bytes->bytes, (size_t)from.bytes->size);
    *out = (rf_input){.bytes = copy, .size = from.bytes->size};
    RF_NEED(out->name = rf_arena_text(cx, arena, from.path, (int64_t)strlen(from.path)));
    return RF_OK;
}

/* Everything but opening text, whose messages name the file by themselves. */
static rf_status open_binary(rf_context *cx, origin from, int64_t limit, rf_file *file) {
    if (limit < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the limit on decompressed size is negative");
    limit = limit ? limit : RF_DEFAULT_DECOMPRESSED_LIMIT;
    RF_TRY(read_input(cx, &file->owner->arena, from, &file->input));
    RF_TRY(rf_input_gunzip(cx, &file->owner->arena, limit, &file->input));
    file->format = rf_ipc_is_file(&file->input)     ? RF_FORMAT_ARROW_FILE
                   : rf_ipc_is_stream(&file->input) ? RF_FORMAT_ARROW_STREAM
                                                    : RF_FORMAT_TEXT;
    if (file->format == RF_FORMAT_TEXT)
        return refuse_foreign(cx, &file->input);
    return rf_ipc_open(cx, file->owner, &file->input, limit, &file->ipc);
}

static rf_status open_in(rf_context *cx, rf_owner *owner, origin from,
                         const rf_file_options *options, rf_file **out) {
    rf_file *file;
    RF_NEW(cx, &owner->arena, file, 1);
    *file = (rf_file){.owner = owner,
                      .threads = options->threads > 0 ? options->threads : rf_machine_cores(),
                      .canceller = options->canceller};
    RF_TRY(rf_explain_error(cx, open_binary(cx, from, options->decompressed_limit, file),
                            "%s: ", from.path ? from.path : RF_STANDARD_INPUT));
    if (!file->ipc)
        RF_TRY(rf_delimited_open(cx, owner, file->input.name, file->input.bytes, file->input.size,
                                 options->text, &file->text));
    *out = file;
    return RF_OK;
}

static rf_status open_origin(rf_context *cx, origin from, const rf_file_options *options,
                             rf_file **out) {
    rf_owner *owner;
    *out = NULL;
    RF_TRY(rf_owner_create(cx, &owner));
    const rf_status status =
        open_in(cx, owner, from, options ? options : &(rf_file_options){0}, out);
    if (status != RF_OK)
        rf_owner_release(owner);
    return status;
}

rf_status rf_open_file(rf_context *cx, const char *path, const rf_file_options *options,
                       rf_file **out) {
    return open_origin(cx, (origin){.path = path}, options, out);
}

rf_status rf_read_file(rf_context *cx, const rf_file *file, const int *columns, int column_count,
                       struct ArrowArrayStream *out) {
    out->release = NULL;
    if (columns && column_count < 0)
        return RF_FAIL(cx, RF_ERROR_INVALID, "the column count is %d", column_count);
    for (int i = 0; columns && i < column_count; i++)
        if (!rf_file_column_name(file, columns[i]))
            return RF_FAIL(cx, RF_ERROR_RANGE, "%s: there is no column %d among its %d",
                           file->input.name, columns[i], rf_file_column_count(file));
    if (file->ipc)
        return rf_ipc_read(cx, file->ipc, columns, column_count, out);
    return rf_delimited_read(cx, file->text, columns, column_count, file->threads, out);
}

static rf_context context_of(rf_memory *memory, const rf_canceller *canceller, rf_error *error) {
    rf_context cx = rf_context_make(memory, error);
    cx.cancelled = canceller ? (const atomic_bool *)&canceller->is_set : NULL;
    return cx;
}

static rf_status open_public(rf_memory *memory, origin from, const rf_file_options *options,
                             rf_file **out, rf_error *error) {
    *out = NULL;
    RF_TRY(rf_memory_acquire(memory, &memory, error));
    rf_context cx = context_of(memory, options ? options->canceller : NULL, error);
    const rf_status status = open_origin(&cx, from, options, out);
    rf_memory_release(memory);
    return status;
}

rf_status rf_file_open(rf_memory *memory, const char *path, const rf_file_options *options,
                       rf_file **out, rf_error *error) {
    return open_public(memory, (origin){.path = path}, options, out, error);
}

rf_status rf_file_open_bytes(rf_memory *memory, const char *name, const void *bytes, int64_t size,
                             const rf_file_options *options, rf_file **out, rf_error *error) {
    const origin from = {name ? name : "bytes", &(rf_string){bytes, size}};
    return open_public(memory, from, options, out, error);
}

void rf_file_close(rf_file *file) {
    if (file)
        rf_owner_release(file->owner);
}

rf_file_format rf_file_get_format(const rf_file *file) {
    return file->format;
}

int rf_file_column_count(const rf_file *file) {
    return file->ipc ? file->ipc->schema.root.child_count : rf_delimited_column_count(file->text);
}

const char *rf_file_column_name(const rf_file *file, int column) {
    if (column < 0 || column >= rf_file_column_count(file))
        return NULL;
    return file->ipc ? file->ipc->schema.root.children[column].name
                     : rf_delimited_column_name(file->text, column);
}

rf_status rf_file_read(rf_file *file, const int *columns, int column_count,
                       struct ArrowArrayStream *out, rf_error *error) {
    rf_context cx = context_of(file->owner->arena.memory, file->canceller, error);
    return rf_read_file(&cx, file, columns, column_count, out);
}

rf_status rf_file_schema(rf_file *file, struct ArrowSchema *out, rf_error *error) {
    rf_context cx = context_of(file->owner->arena.memory, file->canceller, error);
    struct ArrowArrayStream stream;
    out->release = NULL;
    RF_TRY(rf_read_file(&cx, file, NULL, 0, &stream));
    const int code = stream.get_schema(&stream, out);
    const rf_status status = code ? rf_stream_failure(&cx, &stream, code) : RF_OK;
    stream.release(&stream);
    return status;
}
