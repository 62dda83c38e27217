/* Capsules for the library's handles and for Arrow's structures. */
#include "native.h"

#include <string.h>

static const char SESSION[] = "runfold.session", PREPARED[] = "runfold.prepared",
                  RESULT[] = "runfold.result", SERIES[] = "runfold.series",
                  TABLE_FILE[] = "runfold.file", SCHEMA[] = "arrow_schema", ARRAY[] = "arrow_array",
                  STREAM[] = "arrow_array_stream";

static bool is_released(const char *name, const void *content) {
    return (name == SCHEMA && !((const struct ArrowSchema *)content)->release) ||
           (name == ARRAY && !((const struct ArrowArray *)content)->release) ||
           (name == STREAM && !((const struct ArrowArrayStream *)content)->release);
}

/* Releasing may run the Python code of whoever made the data, while an exception is on its way. */
static void release(const char *name, void *content) {
    if (is_released(name, content))
        return;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (name == SESSION)
        WITHOUT_GIL(rf_session_destroy(content));
    else if (name == PREPARED)
        rf_prepared_destroy(content);
    else if (name == RESULT)
        rf_result_destroy(content);
    else if (name == SERIES)
        rf_series_release(content);
    else if (name == TABLE_FILE)
        rf_file_close(content);
    else if (name == SCHEMA)
        ((struct ArrowSchema *)content)->release(content);
    else if (name == ARRAY)
        ((struct ArrowArray *)content)->release(content);
    else
        ((struct ArrowArrayStream *)content)->release(content);
    PyErr_Restore(type, value, traceback);
}

static void destroy(PyObject *capsule) {
    const char *name = PyCapsule_GetName(capsule);
    void *content = PyCapsule_GetPointer(capsule, name);
    release(name, content);
    if (name == SCHEMA || name == ARRAY || name == STREAM)
        PyMem_Free(content);
}

static PyObject *wrap(const char *name, void *handle) {
    PyObject *capsule = PyCapsule_New(handle, name, destroy);
    if (!capsule)
        release(name, handle);
    return capsule;
}

static PyObject *wrap_moved(const char *name, void *structure, size_t size) {
    void *moved = PyMem_Malloc(size);
    PyObject *capsule =
        moved ? PyCapsule_New(memcpy(moved, structure, size), name, destroy) : PyErr_NoMemory();
    if (!capsule) {
        release(name, structure);
        PyMem_Free(moved);
    }
    return capsule;
}

static int unwrap(PyObject *object, const char *name, void *out) {
    if (!PyCapsule_IsValid(object, name)) {
        PyErr_Format(PyExc_TypeError, "expected a capsule named %s, not %.100R", name, object);
        return 0;
    }
    void *content = PyCapsule_GetPointer(object, name);
    if (is_released(name, content)) {
        PyErr_Format(PyExc_ValueError, "this %s capsule has been consumed already", name);
        return 0;
    }
    memcpy(out, &content, sizeof content);
    return 1;
}

int to_session(PyObject *object, void *out) {
    return unwrap(object, SESSION, out);
}

int to_prepared(PyObject *object, void *out) {
    return unwrap(object, PREPARED, out);
}

int to_result(PyObject *object, void *out) {
    return unwrap(object, RESULT, out);
}

int to_series(PyObject *object, void *out) {
    return unwrap(object, SERIES, out);
}

int to_file(PyObject *object, void *out) {
    return unwrap(object, TABLE_FILE, out);
}

int to_schema(PyObject *object, void *out) {
    return unwrap(object, SCHEMA, out);
}

int to_array(PyObject *object, void *out) {
    return unwrap(object, ARRAY, out);
}

int to_stream(PyObject *object, void *out) {
    return unwrap(object, STREAM, out);
}

PyObject *wrap_session(rf_session *session) {
    return wrap(SESSION, session);
}

PyObject *wrap_prepared(rf_prepared *prepared) {
    return wrap(PREPARED, prepared);
}

PyObject *wrap_result(rf_result *result) {
    return wrap(RESULT, result);
}

PyObject *wrap_series(rf_series *series) {
    return wrap(SERIES, series);
}

PyObject *wrap_file(rf_file *file) {
    return wrap(TABLE_FILE, file);
}

PyObject *wrap_schema(struct ArrowSchema *schema) {
    return wrap_moved(SCHEMA, schema, sizeof *schema);
}

PyObject *wrap_array(struct ArrowArray *array) {
    return wrap_moved(ARRAY, array, sizeof *array);
}

PyObject *wrap_stream(struct ArrowArrayStream *stream) {
    return wrap_moved(STREAM, stream, sizeof *stream);
}
