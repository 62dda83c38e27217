/* Single values between Python and the library. Numbers, text and nesting are handled here; dates,
 * times and decimals cross as integers and bytes, which _values.py gives their meaning. */
#include "native.h"

#include <string.h>

int to_scalar(PyObject *object, void *out) {
    rf_scalar *scalar = out;
    int kind;
    PyObject *payload;
    if (!PyArg_ParseTuple(object, "iO", &kind, &payload))
        return 0;
    *scalar = (rf_scalar){.kind = (rf_scalar_kind)kind};
    if (PyBytes_Check(payload)) {
        scalar->bytes = PyBytes_AS_STRING(payload);
        scalar->size = PyBytes_GET_SIZE(payload);
    } else if (kind == RF_SCALAR_FLOAT) {
        scalar->real = PyFloat_AsDouble(payload);
    } else {
        scalar->integer = PyLong_AsLongLong(payload);
    }
    return !PyErr_Occurred();
}

int to_consumer(PyObject *object, void *out) {
    int runs, dictionaries, widths, forbid;
    if (!PyArg_ParseTuple(object, "ppip", &runs, &dictionaries, &widths, &forbid))
        return 0;
    *(rf_consumer *)out = (rf_consumer){runs, dictionaries, widths, forbid};
    return 1;
}

const char **new_string_list(PyObject *tuple) {
    const Py_ssize_t count = PyTuple_Size(tuple);
    const char **list = count < 0 ? NULL : PyMem_Calloc((size_t)count + 1, sizeof *list);
    if (!list && !PyErr_Occurred())
        PyErr_NoMemory();
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = PyTuple_GetSlice(tuple, i, i + 1);
        if (!item || !parse(item, "s", &list[i])) {
            PyMem_Free(list);
            list = NULL;
        }
        Py_XDECREF(item);
    }
    return list;
}

PyObject *new_text(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

PyObject *new_list(int64_t count, PyObject *(*make)(const void *source, int64_t i),
                   const void *source) {
    PyObject *list = PyList_New(count);
    for (int64_t i = 0; list && i < count; i++) {
        PyObject *item = make(source, i);
        if (item)
            PyList_SET_ITEM(list, i, item);
        if (!item || (i % 65536 == 65535 && PyErr_CheckSignals() < 0))
            Py_CLEAR(list);
    }
    return list;
}

/* Rows of a flat array that the library has exported, and so validated and aligned. */
typedef struct rows {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    int64_t first;           /* in the array's buffers */
    PyObject *converter_for; /* gives the converter of a format */
    PyObject *converter;     /* for a temporal or decimal array */
    int64_t width;           /* of a decimal, a fixed-size value or a fixed-size list */
    PyObject *children;      /* a list of the values of each field */
    PyObject *names;         /* of the fields; NULL makes tuples */
} rows;

static PyObject *read_rows(const struct ArrowSchema *schema, const struct ArrowArray *array,
                           int64_t first, int64_t count, PyObject *converter_for, bool as_tuples);

static bool bit_at(const void *bits, int64_t i) {
    return ((const uint8_t *)bits)[i / 8] >> (i % 8) & 1;
}

static int64_t integer_at(const void *data, bool is_wide, int64_t i) {
    return is_wide ? ((const int64_t *)data)[i] : ((const int32_t *)data)[i];
}

static PyObject *new_bytes(const void *bytes, int64_t start, int64_t size, bool is_text) {
    const char *first = size ? (const char *)bytes + start : "";
    return is_text ? PyUnicode_DecodeUTF8(first, size, NULL)
                   : PyBytes_FromStringAndSize(first, size);
}

static PyObject *read_view(const struct ArrowArray *array, int64_t i, bool is_text) {
    const int32_t *view = (const int32_t *)array->buffers[1] + 4 * i;
    if (view[0] <= 12)
        return new_bytes(view, 4, view[0], is_text);
    return new_bytes(array->buffers[2 + view[2]], view[3], view[0], is_text);
}

static PyObject *read_struct(const rows *r, int64_t i) {
    const Py_ssize_t count = PyList_GET_SIZE(r->children);
    PyObject *row = r->names ? PyDict_New() : PyTuple_New(count);
    for (Py_ssize_t k = 0; row && k < count; k++) {
        PyObject *value = PyList_GET_ITEM(PyList_GET_ITEM(r->children, k), i - r->first);
        if (!r->names)
            PyTuple_SET_ITEM(row, k, Py_NewRef(value));
        else if (PyDict_SetItem(row, PyList_GET_ITEM(r->names, k), value) < 0)
            Py_CLEAR(row);
    }
    return row;
}

static PyObject *read_nested(const rows *r, int64_t i) {
    const char kind = r->schema->format[1];
    if (kind == 's')
        return read_struct(r, i);
    const void *offsets = kind == 'w' ? NULL : r->array->buffers[1];
    const int64_t start = offsets ? integer_at(offsets, kind == 'L', i) : i * r->width;
    const int64_t end = offsets ? integer_at(offsets, kind == 'L', i + 1) : start + r->width;
    return read_rows(r->schema->children[0], r->array->children[0], start, end - start,
                     r->converter_for, false);
}

static PyObject *read_stored(const rows *r, int64_t i) {
    const char *format = r->schema->format;
    const void *data = r->array->buffers[1];
    const bool is_wide = *format == 'U' || *format == 'Z';
    switch (*format) {
    case 'b': return PyBool_FromLong(bit_at(data, i));
    case 'c': return PyLong_FromLong(((const int8_t *)data)[i]);
    case 'C': return PyLong_FromLong(((const uint8_t *)data)[i]);
    case 's': return PyLong_FromLong(((const int16_t *)data)[i]);
    case 'S': return PyLong_FromLong(((const uint16_t *)data)[i]);
    case 'I': return PyLong_FromUnsignedLong(((const uint32_t *)data)[i]);
    case 'L': return PyLong_FromUnsignedLongLong(((const uint64_t *)data)[i]);
    case 'i':
    case 'l':
    case 't': return PyLong_FromLongLong(integer_at(data, r->width == 8, i));
    case 'f': return PyFloat_FromDouble(((const float *)data)[i]);
    case 'g': return PyFloat_FromDouble(((const double *)data)[i]);
    case 'd':
    case 'w': return new_bytes(data, i * r->width, r->width, false);
    case 'v': return read_view(r->array, i, format[1] == 'u');
    default:
        return new_bytes(r->array->buffers[2], integer_at(data, is_wide, i),
                         integer_at(data, is_wide, i + 1) - integer_at(data, is_wide, i),
                         *format == 'u' || *format == 'U');
    }
}

static PyObject *read_row(const void *source, int64_t row) {
    const rows *r = source;
    const int64_t i = r->first + row;
    if (*r->schema->format == 'n' || (r->array->buffers[0] && !bit_at(r->array->buffers[0], i)))
        return Py_NewRef(Py_None);
    PyObject *value = *r->schema->format == '+' ? read_nested(r, i) : read_stored(r, i);
    if (value && r->converter)
        Py_SETREF(value, PyObject_CallOneArg(r->converter, value));
    return value;
}

static int64_t width_of(const char *format) {
    const char *colon = strchr(format, ':'), *comma = strrchr(format, ',');
    if (*format == 'd')
        return comma == strchr(format, ',') ? 16 : strtol(comma + 1, NULL, 10) / 8;
    if (*format == 't')
        return !strcmp(format, "tdD") || !strcmp(format, "tts") || !strcmp(format, "ttm") ? 4 : 8;
    if (colon)
        return strtol(colon + 1, NULL, 10);
    return *format == 'l' ? 8 : 4;
}

typedef struct fields {
    const rows *parent;
    int64_t count;
} fields;

static PyObject *read_field(const void *source, int64_t k) {
    const fields *f = source;
    return read_rows(f->parent->schema->children[k], f->parent->array->children[k],
                     f->parent->first, f->count, f->parent->converter_for, false);
}

static PyObject *field_name(const void *schema, int64_t k) {
    const char *name = ((const struct ArrowSchema *)schema)->children[k]->name;
    return new_text(name ? name : "");
}

static PyObject *read_rows(const struct ArrowSchema *schema, const struct ArrowArray *array,
                           int64_t first, int64_t count, PyObject *converter_for, bool as_tuples) {
    const char *format = schema->format;
    if (schema->dictionary || strcmp(format, "+r") == 0)
        return PyErr_Format(PyExc_SystemError, "an encoded array was not made flat");
    rows r = {schema, array, array->offset + first, converter_for, .width = width_of(format)};
    if (*format == 'd' || *format == 't')
        r.converter = PyObject_CallFunction(converter_for, "s", format);
    if (strcmp(format, "+s") == 0)
        r.children = new_list(schema->n_children, read_field, &(fields){&r, count});
    if (r.children && !as_tuples)
        r.names = new_list(schema->n_children, field_name, schema);
    PyObject *list = PyErr_Occurred() ? NULL : new_list(count, read_row, &r);
    Py_XDECREF(r.converter);
    Py_XDECREF(r.children);
    Py_XDECREF(r.names);
    return list;
}

/* The streams that come here are over arrays in memory, so they can only run out of it. */
static bool read_stream(struct ArrowArrayStream *stream, const struct ArrowSchema *schema,
                        PyObject *converter_for, bool as_tuples, PyObject *values) {
    for (;;) {
        struct ArrowArray array;
        if (stream->get_next(stream, &array) != 0)
            return PyErr_NoMemory();
        if (!array.release)
            return true;
        PyObject *capsule = wrap_array(&array);
        PyObject *part =
            capsule ? read_rows(schema, &array, 0, array.length, converter_for, as_tuples) : NULL;
        const bool added =
            part && PyList_SetSlice(values, PY_SSIZE_T_MAX, PY_SSIZE_T_MAX, part) == 0;
        Py_XDECREF(part);
        Py_XDECREF(capsule);
        if (!added)
            return false;
    }
}

FUNCTION(stream_values) {
    struct ArrowArrayStream *stream;
    struct ArrowSchema schema;
    PyObject *converter_for;
    int as_tuples;
    if (!parse(args, "O&Op", to_stream, &stream, &converter_for, &as_tuples))
        return NULL;
    if (stream->get_schema(stream, &schema) != 0)
        return PyErr_NoMemory();
    PyObject *values = PyList_New(0);
    if (values && !read_stream(stream, &schema, converter_for, as_tuples, values))
        Py_CLEAR(values);
    schema.release(&schema);
    return values;
}

FUNCTION(schema_names) {
    struct ArrowSchema *schema;
    if (!parse(args, "O&", to_schema, &schema))
        return NULL;
    return new_list(schema->n_children, field_name, schema);
}

PyMethodDef value_methods[] = {METHOD(stream_values), METHOD(schema_names), {0}};
