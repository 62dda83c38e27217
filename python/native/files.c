/* runfold/files.h and runfold/text.h */
#include "native.h"

#include <errno.h>
#include <string.h>

bool read_file_options(PyObject *tuple, file_options *out) {
    rf_text_options *text = &out->text;
    int separator, decimal_mark, no_quotes, trim, units_row, header, total_row, empty_rows;
    PyObject *nulls, *types;
    out->file.text = text;
    if (!parse(tuple, "iLCppiipiiOOCzz", &out->file.threads, &out->file.decompressed_limit,
               &separator, &no_quotes, &trim, &text->skip_lines, &header, &units_row, &total_row,
               &empty_rows, &nulls, &types, &decimal_mark, &text->date_order, &text->encoding))
        return false;
    if (separator > 127 || decimal_mark > 127)
        return raise_error(
            &(rf_error){RF_ERROR_INVALID, "a separator or a decimal mark must be ASCII"});
    text->separator = (char)separator;
    text->decimal_mark = (char)decimal_mark;
    text->header = (rf_choice)header;
    text->total_row = (rf_choice)total_row;
    text->empty_rows = (rf_choice)empty_rows;
    text->no_quotes = no_quotes;
    text->trim = trim;
    text->units_row = units_row;
    return (nulls == Py_None || (text->null_markers = new_string_list(nulls))) &&
           (text->column_types = new_string_list(types));
}

void free_file_options(file_options *options) {
    PyMem_Free((void *)options->text.null_markers);
    PyMem_Free((void *)options->text.column_types);
}

/* Opens a path or, if contents follow, those. */
FUNCTION(open_file) {
    const char *path;
    PyObject *settings, *capsule = NULL;
    Py_buffer contents = {0};
    file_options options = {0};
    if (!parse(args, "yO!|y*", &path, &PyTuple_Type, &settings, &contents))
        return NULL;
    if (read_file_options(settings, &options)) {
        rf_file *file;
        rf_error error;
        rf_status status;
        WITHOUT_GIL(status = contents.obj
                                 ? rf_file_open_bytes(shared_memory, path, contents.buf,
                                                      contents.len, &options.file, &file, &error)
                                 : rf_file_open(shared_memory, path, &options.file, &file, &error));
        capsule = status == RF_OK ? wrap_file(file) : raise_error(&error);
    }
    free_file_options(&options);
    PyBuffer_Release(&contents);
    return capsule;
}

static PyObject *column_name(const void *file, int64_t i) {
    return new_text(rf_file_column_name(file, (int)i));
}

FUNCTION(file_names) {
    rf_file *file;
    if (!parse(args, "O&", to_file, &file))
        return NULL;
    return new_list(rf_file_column_count(file), column_name, file);
}

FUNCTION(file_stream) {
    rf_file *file;
    Py_buffer columns; /* of int */
    struct ArrowArrayStream stream;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&y*", to_file, &file, &columns))
        return NULL;
    const int count = (int)(columns.len / (Py_ssize_t)sizeof(int));
    WITHOUT_GIL(status = rf_file_read(file, count ? columns.buf : &count, count, &stream, &error));
    PyBuffer_Release(&columns);
    return status == RF_OK ? wrap_stream(&stream) : raise_error(&error);
}

/* Bytes that grow, without the GIL. */
typedef struct gathered {
    char *bytes;
    size_t size, capacity;
} gathered;

static int gather(void *state, const char *bytes, size_t size) {
    gathered *g = state;
    if (g->size + size >= g->capacity) {
        const size_t capacity = 2 * (g->size + size) + 1;
        char *grown = capacity / 2 < (size_t)rf_memory_limit(shared_memory) / 2
                          ? PyMem_RawRealloc(g->bytes, capacity)
                          : NULL;
        if (!grown)
            return ENOMEM;
        *g = (gathered){grown, g->size, capacity};
    }
    memcpy(g->bytes + g->size, bytes, size);
    g->size += size;
    return 0;
}

static PyObject *bytes_or_raise(gathered *g, rf_status status, const rf_error *error) {
    PyObject *bytes = status == RF_OK ? PyBytes_FromStringAndSize(g->bytes, (Py_ssize_t)g->size)
                                      : raise_error(error);
    PyMem_RawFree(g->bytes);
    return bytes;
}

/* Writes to a path or, without one, gives the bytes. */
FUNCTION(write) {
    struct ArrowArrayStream *stream;
    const char *path = NULL;
    int format, raw_formulas;
    if (!parse(args, "O&ip|y", to_stream, &stream, &format, &raw_formulas, &path))
        return NULL;
    const rf_write_options options = {(rf_file_format)format, {raw_formulas}};
    gathered g = {0};
    rf_error error;
    rf_status status;
    WITHOUT_GIL(status = path ? rf_write_file(shared_memory, path, stream, &options, &error)
                              : rf_write_to(shared_memory, (rf_sink){gather, &g}, stream, &options,
                                            &error));
    return bytes_or_raise(&g, status, &error);
}

FUNCTION(view) {
    struct ArrowArrayStream *stream;
    rf_view_options options;
    if (!parse(args, "O&Li", to_stream, &stream, &options.max_rows, &options.max_width))
        return NULL;
    gathered g = {0};
    rf_error error;
    rf_status status;
    WITHOUT_GIL(status =
                    rf_write_view(shared_memory, stream, &options, (rf_sink){gather, &g}, &error));
    return bytes_or_raise(&g, status, &error);
}

PyMethodDef file_methods[] = {METHOD(open_file), METHOD(file_names), METHOD(file_stream),
                              METHOD(write),     METHOD(view),       {0}};
