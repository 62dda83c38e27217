/* runfold/session.h and runfold/tables.h */
#include "native.h"

FUNCTION(create_session) {
    rf_session_options options = {.allocator = &keeping_allocator};
    int allow_file_queries;
    rf_session *session;
    rf_error error;
    if (!parse(args, "iLLzpL:Session", &options.threads, &options.memory_limit,
               &options.batch_entries, &options.instruction_set, &allow_file_queries,
               &options.cache_limit))
        return NULL;
    options.allow_file_queries = allow_file_queries;
    if (rf_session_create(&options, &session, &error) != RF_OK)
        return raise_error(&error);
    return wrap_session(session);
}

FUNCTION(memory_use) {
    rf_session *session;
    if (!parse(args, "O&", to_session, &session))
        return NULL;
    const rf_memory *memory = rf_session_memory(session);
    return Py_BuildValue("LL", (long long)rf_memory_used(memory),
                         (long long)rf_memory_limit(memory));
}

static PyObject *take_in(PyObject *args, rf_status (*call)(rf_session *, const char *,
                                                           struct ArrowArrayStream *, rf_error *)) {
    rf_session *session;
    const char *name;
    struct ArrowArrayStream *stream;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&sO&", to_session, &session, &name, to_stream, &stream))
        return NULL;
    WITHOUT_GIL(status = call(session, name, stream, &error));
    return none_or_raise(status, &error);
}

FUNCTION(register) {
    return take_in(args, rf_register);
}

FUNCTION(append) {
    return take_in(args, rf_append);
}

static bool report_rows(void *state, int64_t row_count) {
    return keep_going(state, 1, row_count, 0);
}

static bool read_forced(PyObject *pairs, rf_load_options *options) {
    const Py_ssize_t count = PyTuple_GET_SIZE(pairs);
    rf_forced_encoding *forced = PyMem_Calloc((size_t)count, sizeof *forced);
    if (!forced)
        return PyErr_NoMemory();
    options->forced = forced;
    for (; options->forced_count < count; options->forced_count++, forced++) {
        const char *name;
        rf_error error;
        if (!parse(PyTuple_GET_ITEM(pairs, options->forced_count), "ss", &forced->column, &name))
            return false;
        if (rf_encoding_parse(name, &forced->encoding, &error) != RF_OK)
            return raise_error(&error);
    }
    return true;
}

/* Free options->forced afterwards, also on failure. */
static bool read_load_options(PyObject *tuple, watch *w, rf_load_options *options) {
    rf_policy *policy = &options->policy;
    const char *goal;
    int lacks_runs, lacks_dictionaries;
    PyObject *forced;
    Py_ssize_t replay_size;
    rf_error error;
    if (!parse(tuple, "sddppO!z#O:load", &goal, &policy->min_saving, &policy->p95_budget_ns,
               &lacks_runs, &lacks_dictionaries, &PyTuple_Type, &forced, &options->replay,
               &replay_size, &w->progress))
        return false;
    if (rf_goal_parse(goal, &policy->goal, &error) != RF_OK)
        return raise_error(&error);
    policy->consumer_lacks_runs = lacks_runs;
    policy->consumer_lacks_dictionaries = lacks_dictionaries;
    options->replay_size = replay_size;
    options->progress = report_rows;
    options->progress_state = w;
    return read_forced(forced, options);
}

FUNCTION(load) {
    rf_session *session;
    const char *name;
    struct ArrowArrayStream *stream;
    PyObject *settings;
    watch w = {0};
    rf_load_options options = {0};
    bool ok = parse(args, "O&sO&O!", to_session, &session, &name, to_stream, &stream, &PyTuple_Type,
                    &settings) &&
              read_load_options(settings, &w, &options);
    if (ok) {
        rf_error error;
        rf_status status;
        WITHOUT_GIL(status = rf_load(session, name, stream, &options, &error));
        ok = end_watch(&w, status, &error);
    }
    PyMem_Free((void *)options.forced);
    return ok ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(load_file) {
    rf_session *session;
    const char *name, *path;
    PyObject *file_settings, *settings;
    watch w = {0};
    rf_load_options options = {0};
    file_options file = {0};
    bool ok = parse(args, "O&syO!O!", to_session, &session, &name, &path, &PyTuple_Type,
                    &file_settings, &PyTuple_Type, &settings) &&
              read_file_options(file_settings, &file) && read_load_options(settings, &w, &options);
    if (ok) {
        rf_canceller canceller = {0};
        rf_error error;
        rf_status status;
        file.file.canceller = &canceller;
        cancel_on_interrupt(&canceller);
        WITHOUT_GIL(status = rf_load_file(session, name, path, &file.file, &options, &error));
        stop_cancelling(&canceller);
        ok = end_watch(&w, status, &error);
    }
    free_file_options(&file);
    PyMem_Free((void *)options.forced);
    return ok ? Py_NewRef(Py_None) : NULL;
}

FUNCTION(offer_file) {
    rf_session *session;
    const char *name, *path;
    PyObject *settings, *done = NULL;
    file_options options = {0};
    rf_error error;
    if (parse(args, "O&syO!", to_session, &session, &name, &path, &PyTuple_Type, &settings) &&
        read_file_options(settings, &options)) {
        rf_status status;
        WITHOUT_GIL(status = rf_offer_file(session, name, path, &options.file, &error));
        done = none_or_raise(status, &error);
    }
    free_file_options(&options);
    return done;
}

FUNCTION(drop) {
    rf_session *session;
    const char *name;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&s", to_session, &session, &name))
        return NULL;
    WITHOUT_GIL(status = rf_drop(session, name, &error));
    return none_or_raise(status, &error);
}

static PyObject *name_and_type(const void *source, int64_t i) {
    const rf_names *names = source;
    return Py_BuildValue("NN", new_text(names->names[i]),
                         new_text(names->types ? names->types[i] : ""));
}

/* The tables or, given the name of one, its columns. */
FUNCTION(list_names) {
    rf_session *session;
    const char *table = NULL;
    const rf_names *names;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&|s", to_session, &session, &table))
        return NULL;
    WITHOUT_GIL(status = table ? rf_list_columns(session, table, &names, &error)
                               : rf_list_tables(session, &names, &error));
    if (status != RF_OK)
        return raise_error(&error);
    PyObject *list = new_list(names->count, name_and_type, names);
    rf_report_release(names);
    return list;
}

static PyObject *count_at(const void *counts, int64_t i) {
    return PyLong_FromLongLong(((const int64_t *)counts)[i]);
}

static PyObject *by_encoding(const int64_t *counts) {
    return Py_BuildValue("{sLsLsLsL}", rf_encoding_name(0), counts[0], rf_encoding_name(1),
                         counts[1], rf_encoding_name(2), counts[2], rf_encoding_name(3), counts[3]);
}

static PyObject *column_report(const void *columns, int64_t i) {
    const rf_column_report *c = (const rf_column_report *)columns + i;
    return Py_BuildValue("{sNsNsssLsLsLsNsLsLsNsNsNsLsssLsLsd}", "name", new_text(c->name), "type",
                         new_text(c->type), "encoding", rf_encoding_name(c->encoding), "rows",
                         c->row_count, "runs", c->run_count, "bytes", c->bytes, "reason",
                         new_text(c->reason), "nulls", c->null_count, "distinct", c->distinct_count,
                         "bytes_as", by_encoding(c->bytes_as), "rows_in", by_encoding(c->rows_in),
                         "histogram", new_list(RF_HISTOGRAM_SIZE, count_at, c->histogram),
                         "segments", c->segment_count, "access", c->access, "sorted_reads",
                         c->sorted_reads, "random_reads", c->random_reads, "p95_ns", c->p95_ns);
}

FUNCTION(inspect) {
    rf_session *session;
    const char *name;
    const rf_table_report *report;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&s", to_session, &session, &name))
        return NULL;
    WITHOUT_GIL(status = rf_inspect(session, name, &report, &error));
    if (status != RF_OK)
        return raise_error(&error);
    PyObject *list = new_list(report->column_count, column_report, report->columns);
    rf_report_release(report);
    return list;
}

FUNCTION(decision_log) {
    rf_session *session;
    const char *name;
    const rf_saved_log *log;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&s", to_session, &session, &name))
        return NULL;
    WITHOUT_GIL(status = rf_table_save_log(session, name, &log, &error));
    if (status != RF_OK)
        return raise_error(&error);
    PyObject *text = new_text(log->text);
    rf_report_release(log);
    return text;
}

FUNCTION(export_table) {
    rf_session *session;
    const char *name;
    struct ArrowArrayStream stream;
    rf_error error;
    rf_status status;
    if (!parse(args, "O&s", to_session, &session, &name))
        return NULL;
    WITHOUT_GIL(status = rf_table_export(session, name, &stream, &error));
    return status == RF_OK ? wrap_stream(&stream) : raise_error(&error);
}

FUNCTION(take_rows) {
    rf_session *session;
    const char *name;
    Py_buffer positions;
    PyObject *names;
    if (!parse(args, "O&sy*O", to_session, &session, &name, &positions, &names))
        return NULL;
    const char **columns = names == Py_None ? NULL : new_string_list(names);
    PyObject *capsule = NULL;
    if (!PyErr_Occurred()) {
        const int count = columns ? (int)PyTuple_GET_SIZE(names) : 0;
        struct ArrowArrayStream stream;
        rf_error error;
        rf_status status;
        WITHOUT_GIL(status = rf_table_take(session, name, columns, count, positions.buf,
                                           positions.len / 8, &stream, &error));
        capsule = status == RF_OK ? wrap_stream(&stream) : raise_error(&error);
    }
    PyMem_Free(columns);
    PyBuffer_Release(&positions);
    return capsule;
}

PyMethodDef table_methods[] = {METHOD(create_session), METHOD(memory_use),
                               METHOD(register),       METHOD(append),
                               METHOD(load),           METHOD(load_file),
                               METHOD(offer_file),     METHOD(drop),
                               METHOD(list_names),     METHOD(inspect),
                               METHOD(decision_log),   METHOD(export_table),
                               METHOD(take_rows),      {0}};
