/* runfold/query.h */
#include "native.h"

typedef enum action { EXECUTE, EXPLAIN, ANALYZE, PARTIAL, MERGE } action;

typedef struct request {
    rf_session *session;
    const char *sql;
    rf_prepared *prepared; /* or NULL, to prepare `sql` */
    int action;
    const char *split;
    struct ArrowArrayStream *states;
    rf_query_options options;
} request;

static bool poll(void *state, rf_progress progress) {
    return keep_going(state, 2, progress.rows_scanned, progress.rows_to_scan);
}

static rf_status run_prepared(const request *r, const rf_prepared *prepared, rf_result **out,
                              rf_error *error) {
    switch (r->action) {
    case EXECUTE: return rf_execute(prepared, &r->options, out, error);
    case PARTIAL: return rf_execute_partial(prepared, r->split, &r->options, out, error);
    case MERGE: return rf_execute_merge(prepared, r->split, r->states, &r->options, out, error);
    default: return rf_execute_explain(prepared, &r->options, r->action == ANALYZE, out, error);
    }
}

static bool read_parameters(PyObject *tuple, rf_query_options *options) {
    const Py_ssize_t count = PyTuple_GET_SIZE(tuple);
    if (count == 0)
        return true;
    rf_scalar *parameters = PyMem_Calloc((size_t)count, sizeof *parameters);
    if (!parameters)
        return PyErr_NoMemory();
    options->parameters = parameters;
    options->parameter_count = count > INT_MAX ? INT_MAX : (int)count;
    for (Py_ssize_t i = 0; i < count; i++)
        if (!to_scalar(PyTuple_GET_ITEM(tuple, i), &parameters[i]))
            return false;
    return true;
}

static PyObject *run(request *r, PyObject *settings) {
    rf_query_options *options = &r->options;
    PyObject *parameters;
    watch w = {0};
    int streaming, force_flat;
    if (!parse(settings, "O!O&ppiO", &PyTuple_Type, &parameters, to_consumer, &options->consumer,
               &streaming, &force_flat, &options->threads, &w.progress))
        return NULL;
    options->streaming = streaming;
    options->force_flat = force_flat;
    options->poll = poll;
    options->poll_state = streaming ? NULL : &w;

    PyObject *capsule = NULL;
    if (read_parameters(parameters, options)) {
        rf_result *result = NULL;
        rf_error error;
        rf_status status;
        WITHOUT_GIL(status = r->prepared ? run_prepared(r, r->prepared, &result, &error)
                                         : rf_query(r->session, r->sql, options, &result, &error));
        if (end_watch(&w, status, &error))
            capsule = wrap_result(result);
        else if (status == RF_OK)
            rf_result_destroy(result);
    }
    PyMem_Free((void *)options->parameters);
    return capsule;
}

FUNCTION(query) {
    request r = {0};
    PyObject *settings;
    if (!parse(args, "O&sO!:query", to_session, &r.session, &r.sql, &PyTuple_Type, &settings))
        return NULL;
    return run(&r, settings);
}

FUNCTION(execute) {
    request r = {.split = ""};
    PyObject *settings;
    if (!parse(args, "O&O!i|sO&", to_prepared, &r.prepared, &PyTuple_Type, &settings, &r.action,
               &r.split, to_stream, &r.states))
        return NULL;
    return run(&r, settings);
}

FUNCTION(prepare) {
    rf_session *session;
    const char *sql;
    rf_prepared *prepared;
    rf_error error;
    if (!parse(args, "O&s:prepare", to_session, &session, &sql))
        return NULL;
    if (rf_prepare(session, sql, &prepared, &error) != RF_OK)
        return raise_error(&error);
    return wrap_prepared(prepared);
}

FUNCTION(parameter_count) {
    rf_prepared *prepared;
    if (!parse(args, "O&", to_prepared, &prepared))
        return NULL;
    return PyLong_FromLong(rf_prepared_parameter_count(prepared));
}

FUNCTION(result_schema) {
    rf_result *result;
    struct ArrowSchema schema;
    rf_error error;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    return rf_result_schema(result, &schema, &error) ? raise_error(&error) : wrap_schema(&schema);
}

FUNCTION(result_stream) {
    rf_result *result;
    struct ArrowArrayStream stream;
    rf_error error;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    return rf_result_stream(result, &stream, &error) ? raise_error(&error) : wrap_stream(&stream);
}

/* The next batch of a result's stream, or None. */
FUNCTION(result_next) {
    rf_result *result;
    struct ArrowArrayStream *stream;
    struct ArrowArray batch;
    int code;
    if (!parse(args, "O&O&", to_result, &result, to_stream, &stream))
        return NULL;
    WITHOUT_GIL(code = stream->get_next(stream, &batch));
    if (code == 0)
        return batch.release ? wrap_array(&batch) : Py_NewRef(Py_None);
    rf_error error;
    return rf_result_status(result, &error) ? raise_error(&error) : PyErr_NoMemory();
}

FUNCTION(result_row_count) {
    rf_result *result;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    return PyLong_FromLongLong(rf_result_row_count(result));
}

FUNCTION(result_plan) {
    rf_result *result;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    return rf_result_plan(result) ? new_text(rf_result_plan(result)) : Py_NewRef(Py_None);
}

FUNCTION(result_stats) {
    rf_result *result;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    const rf_stats stats = rf_result_stats(result);
    return Py_BuildValue("{sLsLsLsL}", "decodes", (long long)stats.decodes, "rows_decoded",
                         (long long)stats.rows_decoded, "bytes_decoded",
                         (long long)stats.bytes_decoded, "peak_bytes", (long long)stats.peak_bytes);
}

static PyObject *counter(const void *result, int64_t index) {
    int64_t value;
    const char *name = rf_result_counter(result, (int)index, &value);
    return Py_BuildValue("sL", name, (long long)value);
}

FUNCTION(result_counters) {
    rf_result *result;
    int count = 0;
    if (!parse(args, "O&", to_result, &result))
        return NULL;
    for (int64_t value; rf_result_counter(result, count, &value);)
        count++;
    return new_list(count, counter, result);
}

PyMethodDef query_methods[] = {
    METHOD(query),         METHOD(execute),       METHOD(prepare),         METHOD(parameter_count),
    METHOD(result_schema), METHOD(result_stream), METHOD(result_next),     METHOD(result_row_count),
    METHOD(result_plan),   METHOD(result_stats),  METHOD(result_counters), {0}};
