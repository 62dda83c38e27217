/* runfold._native: the public C API as Python functions, one for one. _native.pyi lists them.
 *
 * The library's handles travel as capsules, which the classes in the package wrap, and so do Arrow
 * structures, under the names of the Arrow PyCapsule protocol. A capsule that is an argument stays
 * alive for the call, so the GIL can be released around any work that grows with the data. */
#ifndef RF_PYTHON_NATIVE_H
#define RF_PYTHON_NATIVE_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "runfold/files.h"
#include "runfold/kernels.h"
#include "runfold/query.h"
#include "runfold/tables.h"

/* Runs a statement that calls no Python, while other threads do. */
#define WITHOUT_GIL(statement)                                                                     \
    do {                                                                                           \
        PyThreadState *thread_ = PyEval_SaveThread();                                              \
        statement;                                                                                 \
        PyEval_RestoreThread(thread_);                                                             \
    } while (0)

#define FUNCTION(name) static PyObject *py_##name(PyObject *Py_UNUSED(module), PyObject *args)
#define METHOD(name)                                                                               \
    { #name, py_##name, METH_VARARGS, NULL }

extern PyMethodDef file_methods[], query_methods[], series_methods[], table_methods[],
    value_methods[];

extern const rf_allocator keeping_allocator;
void prepare_allocator(void);
/* For arrays and files, which belong to no session. */
extern rf_memory *shared_memory;

/* errors.c */

/* Raises the exception for a failure, and gives NULL. */
PyObject *raise_error(const rf_error *error);
PyObject *none_or_raise(rf_status status, const rf_error *error);
/* PyArg_ParseTuple, failing with a runfold.Error. */
bool parse(PyObject *args, const char *format, ...);

/* What a long call looks at while it runs: signals, and the caller's callback. */
typedef struct watch {
    PyObject *progress;                 /* borrowed; None if there is none */
    PyObject *type, *value, *traceback; /* what either raised */
} watch;

bool note_main_thread(void);
/* Called without the GIL. Passes one or two counts to the callback; false means stop. With NULL,
 * for work that outlasts the call that began it, only signals are looked at. */
bool keep_going(watch *w, int count, int64_t first, int64_t second);
/* Ends the watch. True if the call went well; otherwise an exception is set. */
bool end_watch(watch *w, rf_status status, const rf_error *error);

/* Has Ctrl-C set `canceller` too, for work that cannot call back. Only on the main thread. */
void cancel_on_interrupt(rf_canceller *canceller);
void stop_cancelling(const rf_canceller *canceller);

/* capsules.c. The to_ functions are converters for "O&"; the wrap_ ones take over their handle. */

int to_session(PyObject *object, void *out);
int to_prepared(PyObject *object, void *out);
int to_result(PyObject *object, void *out);
int to_series(PyObject *object, void *out);
int to_file(PyObject *object, void *out);
/* These give pointers into the capsule, and refuse a structure that was already moved out. */
int to_schema(PyObject *object, void *out);
int to_array(PyObject *object, void *out);
int to_stream(PyObject *object, void *out);

PyObject *wrap_session(rf_session *session);
PyObject *wrap_prepared(rf_prepared *prepared);
PyObject *wrap_result(rf_result *result);
PyObject *wrap_series(rf_series *series);
PyObject *wrap_file(rf_file *file);
PyObject *wrap_schema(struct ArrowSchema *schema);
PyObject *wrap_array(struct ArrowArray *array);
PyObject *wrap_stream(struct ArrowArrayStream *stream);

/* values.c */

/* From a (kind, payload) tuple, into which the rf_scalar then points. */
int to_scalar(PyObject *object, void *out);
/* From a (reads_runs, reads_dictionaries, run_end_widths, forbid_decoding) tuple. */
int to_consumer(PyObject *object, void *out);
/* A NULL-terminated array that points into a tuple of str, for PyMem_Free. */
const char **new_string_list(PyObject *tuple);
/* Text that should be UTF-8, but came from a file or a path. */
PyObject *new_text(const char *text);
/* A list of make(source, i) for each i below `count`. */
PyObject *new_list(int64_t count, PyObject *(*make)(const void *source, int64_t i),
                   const void *source);

/* files.c */

typedef struct file_options {
    rf_file_options file;
    rf_text_options text;
} file_options;

/* From the tuple that _files.py makes. Call free_file_options afterwards, also on failure. */
bool read_file_options(PyObject *tuple, file_options *out);
void free_file_options(file_options *options);

#endif
