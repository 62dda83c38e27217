/* runfold/kernels.h */
#include "native.h"

/* What a kernel leaves behind. */
typedef struct outcome {
    rf_status status;
    rf_series *series;
    rf_error error;
} outcome;

static PyObject *finish(const outcome *o) {
    return o->status == RF_OK ? wrap_series(o->series) : raise_error(&o->error);
}

/* Calls a kernel whose last parameters are its result and its error, and returns that result. */
#define RETURN_KERNEL(kernel, ...)                                                                 \
    outcome o;                                                                                     \
    WITHOUT_GIL(o.status = (kernel)(__VA_ARGS__, &o.series, &o.error));                            \
    return finish(&o)

FUNCTION(from_array) {
    struct ArrowSchema *schema;
    struct ArrowArray *array;
    if (!parse(args, "O&O&", to_schema, &schema, to_array, &array))
        return NULL;
    RETURN_KERNEL(rf_series_from_array, shared_memory, schema, array);
}

FUNCTION(from_stream) {
    struct ArrowArrayStream *stream;
    if (!parse(args, "O&", to_stream, &stream))
        return NULL;
    RETURN_KERNEL(rf_series_from_stream, shared_memory, stream);
}

/* From the bytes of int64 values or, with `are_floats`, of float64 ones. */
FUNCTION(from_numbers) {
    const char *bytes;
    Py_ssize_t size;
    int are_floats;
    if (!parse(args, "y#p", &bytes, &size, &are_floats))
        return NULL;
    RETURN_KERNEL(rf_series_from_values, shared_memory, are_floats ? "g" : "l", bytes, size / 8);
}

FUNCTION(repeat) {
    rf_scalar value;
    long long count;
    if (!parse(args, "O&L:repeat", to_scalar, &value, &count))
        return NULL;
    RETURN_KERNEL(rf_series_repeat, shared_memory, value, count);
}

FUNCTION(to_array) {
    rf_series *series;
    struct ArrowSchema schema;
    struct ArrowArray array;
    int with_array;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&p", to_series, &series, &with_array))
        return NULL;
    WITHOUT_GIL(status = rf_series_to_array(series, &schema, with_array ? &array : NULL, &error));
    if (status != RF_OK)
        return raise_error(&error);
    return Py_BuildValue("NN", wrap_schema(&schema),
                         with_array ? wrap_array(&array) : Py_NewRef(Py_None));
}

FUNCTION(to_stream) {
    rf_series *series;
    struct ArrowArrayStream stream;
    rf_error error;
    if (!parse(args, "O&", to_series, &series))
        return NULL;
    return rf_series_to_stream(series, &stream, &error) ? raise_error(&error)
                                                        : wrap_stream(&stream);
}

FUNCTION(adapt) {
    rf_series *series;
    rf_consumer consumer;
    struct ArrowSchema *requested = NULL;
    if (!parse(args, "O&O&|O&", to_series, &series, to_consumer, &consumer, to_schema, &requested))
        return NULL;
    RETURN_KERNEL(rf_series_adapt, series, &consumer, requested);
}

FUNCTION(describe) {
    rf_series *series;
    if (!parse(args, "O&", to_series, &series))
        return NULL;
    const rf_series_info i = rf_series_describe(series);
    return Py_BuildValue(
        "{sNsNsssisLsLsLsLsLsLsLsLsLsLsLsL}", "type", new_text(i.type), "format",
        new_text(i.format), "encoding", i.encoding, "run_end_width", i.run_end_width, "rows",
        i.row_count, "chunks", i.chunk_count, "runs", i.run_count, "bytes", i.bytes, "index_bytes",
        i.index_bytes, "decodes", i.decodes, "rows_decoded", i.rows_decoded, "bytes_decoded",
        i.bytes_decoded, "rows_expanded", i.rows_expanded, "cursor_reads", i.cursor_reads,
        "search_reads", i.search_reads, "index_reads", i.index_reads);
}

FUNCTION(encode) {
    rf_series *series;
    int dictionary, runs, width;
    if (!parse(args, "O&ppi:encode", to_series, &series, &dictionary, &runs, &width))
        return NULL;
    const rf_encode_options options = {dictionary, !runs, width};
    RETURN_KERNEL(rf_series_encode, series, &options);
}

static PyObject *unary(PyObject *args,
                       rf_status (*kernel)(const rf_series *, rf_series **, rf_error *)) {
    rf_series *series;
    if (!parse(args, "O&", to_series, &series))
        return NULL;
    RETURN_KERNEL(kernel, series);
}

FUNCTION(decode) {
    return unary(args, rf_series_decode);
}

FUNCTION(is_null) {
    return unary(args, rf_series_is_null);
}

FUNCTION(sum) {
    return unary(args, rf_series_sum);
}

FUNCTION(min) {
    return unary(args, rf_series_min);
}

FUNCTION(max) {
    return unary(args, rf_series_max);
}

static PyObject *binary(PyObject *args, rf_status (*kernel)(const rf_series *, const rf_series *,
                                                            rf_series **, rf_error *)) {
    rf_series *a, *b;
    if (!parse(args, "O&O&", to_series, &a, to_series, &b))
        return NULL;
    RETURN_KERNEL(kernel, a, b);
}

FUNCTION(filter) {
    return binary(args, rf_series_filter);
}

FUNCTION(take) {
    return binary(args, rf_series_take);
}

FUNCTION(compute) {
    rf_series *a, *b;
    const char *op;
    int compares;
    if (!parse(args, "O&sO&p", to_series, &a, &op, to_series, &b, &compares))
        return NULL;
    RETURN_KERNEL(compares ? rf_series_compare : rf_series_arithmetic, a, op, b);
}

FUNCTION(compute_scalar) {
    rf_series *a;
    const char *op;
    rf_scalar b;
    int compares;
    if (!parse(args, "O&sO&p", to_series, &a, &op, to_scalar, &b, &compares))
        return NULL;
    RETURN_KERNEL(compares ? rf_series_compare_scalar : rf_series_arithmetic_scalar, a, op, b);
}

FUNCTION(slice) {
    rf_series *series;
    long long first, count;
    if (!parse(args, "O&LL:slice", to_series, &series, &first, &count))
        return NULL;
    RETURN_KERNEL(rf_series_slice, series, first, count);
}

static PyObject *concat_parts(PyObject *args, const rf_series **parts, Py_ssize_t count) {
    for (Py_ssize_t i = 0; i < count; i++)
        if (!to_series(PyTuple_GET_ITEM(args, i), &parts[i]))
            return NULL;
    RETURN_KERNEL(rf_series_concat, parts, count);
}

FUNCTION(concat) {
    const rf_series **parts = PyMem_Calloc((size_t)PyTuple_GET_SIZE(args), sizeof(void *));
    PyObject *capsule =
        parts ? concat_parts(args, parts, PyTuple_GET_SIZE(args)) : PyErr_NoMemory();
    PyMem_Free(parts);
    return capsule;
}

FUNCTION(index) {
    rf_series *series;
    long long max_bytes;
    if (!parse(args, "O&L:index", to_series, &series, &max_bytes))
        return NULL;
    RETURN_KERNEL(rf_series_index, series, max_bytes);
}

FUNCTION(equals) {
    rf_series *a, *b;
    bool equal;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&O&", to_series, &a, to_series, &b))
        return NULL;
    WITHOUT_GIL(status = rf_series_equals(a, b, &equal, &error));
    return status == RF_OK ? PyBool_FromLong(equal) : raise_error(&error);
}

FUNCTION(count) {
    rf_series *series;
    int of_nulls;
    int64_t count;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&p", to_series, &series, &of_nulls))
        return NULL;
    WITHOUT_GIL(status =
                    (of_nulls ? rf_series_null_count : rf_series_count)(series, &count, &error));
    return status == RF_OK ? PyLong_FromLongLong(count) : raise_error(&error);
}

/* A temporal value comes as it is stored, and a decimal as an integer or as its digits. */
static PyObject *from_cell(const rf_cell *cell) {
    const rf_scalar *value = &cell->value;
    switch (value->kind) {
    case RF_SCALAR_NULL: return Py_NewRef(Py_None);
    case RF_SCALAR_BOOL: return PyBool_FromLong(value->integer);
    case RF_SCALAR_INTEGER: return PyLong_FromLongLong(value->integer);
    case RF_SCALAR_FLOAT: return PyFloat_FromDouble(value->real);
    case RF_SCALAR_DECIMAL: return new_text(cell->digits);
    case RF_SCALAR_STRING: return PyUnicode_DecodeUTF8(value->bytes, value->size, NULL);
    case RF_SCALAR_BINARY: return PyBytes_FromStringAndSize(value->bytes, value->size);
    default: return PyLong_FromLongLong(cell->stored);
    }
}

FUNCTION(get) {
    rf_series *series;
    long long row;
    rf_cell cell;
    rf_error error;
    if (!parse(args, "O&L", to_series, &series, &row))
        return NULL;
    return rf_series_get(series, row, &cell, &error) ? raise_error(&error) : from_cell(&cell);
}

/* Up to `limit` pairs of a value and the end of its run, for the rows from `row` to `end`. */
FUNCTION(read_runs) {
    rf_cursor cursor = {0};
    long long row, end;
    Py_ssize_t limit;
    if (!parse(args, "O&LLn", to_series, &cursor.series, &row, &end, &limit))
        return NULL;
    PyObject *runs = PyList_New(0);
    for (; runs && row < end && PyList_GET_SIZE(runs) < limit; row = cursor.run_end) {
        rf_cell cell;
        rf_error error;
        PyObject *run = rf_cursor_get(&cursor, row, &cell, &error)
                            ? raise_error(&error)
                            : Py_BuildValue("NL", from_cell(&cell), cursor.run_end);
        if (!run || PyList_Append(runs, run) < 0)
            Py_CLEAR(runs);
        Py_XDECREF(run);
    }
    return runs;
}

PyMethodDef series_methods[] = {METHOD(from_array),   METHOD(from_stream),
                                METHOD(from_numbers), METHOD(repeat),
                                METHOD(to_array),     METHOD(to_stream),
                                METHOD(adapt),        METHOD(describe),
                                METHOD(encode),       METHOD(decode),
                                METHOD(is_null),      METHOD(sum),
                                METHOD(min),          METHOD(max),
                                METHOD(filter),       METHOD(take),
                                METHOD(compute),      METHOD(compute_scalar),
                                METHOD(slice),        METHOD(concat),
                                METHOD(index),        METHOD(equals),
                                METHOD(count),        METHOD(get),
                                METHOD(read_runs),    {0}};
