/* Failures as exceptions, and exceptions (Ctrl-C above all) as cancellation.
 *
 * Python only notes a signal; its handler runs when the main thread next asks. So a long call asks
 * from the library's progress callback, which needs no thread of ours. */
#include "native.h"

#include <signal.h>
#include <stdarg.h>

static unsigned long main_thread;

static void raise_status(rf_status status, PyObject *message) {
    PyObject *errors = message ? PyImport_ImportModule("runfold._errors") : NULL;
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "from_status", "iO", (int)status, message) : NULL;
    if (error)
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    Py_XDECREF(error);
    Py_XDECREF(errors);
    Py_XDECREF(message);
}

PyObject *raise_error(const rf_error *error) {
    /* If a signal was the cause, its own exception is the one to raise. */
    if (Py_MakePendingCalls() == 0)
        raise_status(error->status, new_text(error->message));
    return NULL;
}

PyObject *none_or_raise(rf_status status, const rf_error *error) {
    return status == RF_OK ? Py_NewRef(Py_None) : raise_error(error);
}

bool parse(PyObject *args, const char *format, ...) {
    va_list targets;
    va_start(targets, format);
    const int parsed = PyArg_VaParse(args, format, targets);
    va_end(targets);
    if (parsed)
        return true;
    const rf_status status = PyErr_ExceptionMatches(PyExc_TypeError)       ? RF_ERROR_TYPE
                             : PyErr_ExceptionMatches(PyExc_OverflowError) ? RF_ERROR_RANGE
                             : PyErr_ExceptionMatches(PyExc_ValueError)    ? RF_ERROR_INVALID
                                                                           : RF_OK;
    if (status != RF_OK) {
        PyObject *type, *value, *traceback;
        PyErr_Fetch(&type, &value, &traceback);
        PyErr_NormalizeException(&type, &value, &traceback);
        raise_status(status, PyObject_Str(value));
        Py_XDECREF(type);
        Py_XDECREF(value);
        Py_XDECREF(traceback);
    }
    return false;
}

bool note_main_thread(void) {
    PyObject *threading = PyImport_ImportModule("threading");
    PyObject *thread = threading ? PyObject_CallMethod(threading, "main_thread", NULL) : NULL;
    PyObject *ident = thread ? PyObject_GetAttrString(thread, "ident") : NULL;
    main_thread = ident ? PyLong_AsUnsignedLong(ident) : 0;
    Py_XDECREF(ident);
    Py_XDECREF(thread);
    Py_XDECREF(threading);
    return !PyErr_Occurred();
}

static int raise_later(void *exception) {
    PyErr_SetObject((PyObject *)Py_TYPE(exception), exception);
    Py_DECREF(exception);
    return -1;
}

/* Another library may be the one that is reading a streaming result, and must not find an exception
 * set. Python raises this one as soon as it runs again. */
static void defer_exception(void) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    if (Py_AddPendingCall(raise_later, value) < 0)
        Py_DECREF(value);
    Py_XDECREF(type);
    Py_XDECREF(traceback);
}

bool keep_going(watch *w, int count, int64_t first, int64_t second) {
    const bool calls_back = w && w->progress != Py_None;
    if (w && w->type)
        return false;
    if (!calls_back && PyThread_get_thread_ident() != main_thread)
        return true;
    const PyGILState_STATE gil = PyGILState_Ensure();
    if (PyErr_CheckSignals() == 0 && calls_back)
        Py_XDECREF(PyObject_CallFunction(w->progress, count == 1 ? "(L)" : "(LL)", (long long)first,
                                         (long long)second));
    const bool raised = PyErr_Occurred();
    if (raised && w)
        PyErr_Fetch(&w->type, &w->value, &w->traceback);
    else if (raised)
        defer_exception();
    PyGILState_Release(gil);
    return !raised;
}

bool end_watch(watch *w, rf_status status, const rf_error *error) {
    if (w->type)
        PyErr_Restore(w->type, w->value, w->traceback);
    else if (status != RF_OK)
        raise_error(error);
    return !w->type && status == RF_OK;
}

static rf_canceller *_Atomic interrupted_work;
static struct sigaction python_action;

static void on_interrupt(int number) {
    rf_canceller *canceller = interrupted_work;
    if (canceller)
        rf_cancel(canceller);
    python_action.sa_handler(number);
}

/* A program that handles Ctrl-C in its own way may well want the work to go on. */
static bool interrupt_raises(void) {
    PyObject *module = PyImport_ImportModule("signal");
    PyObject *handler = module ? PyObject_CallMethod(module, "getsignal", "i", SIGINT) : NULL;
    PyObject *usual = handler ? PyObject_GetAttrString(module, "default_int_handler") : NULL;
    const bool raises = usual && handler == usual;
    Py_XDECREF(usual);
    Py_XDECREF(handler);
    Py_XDECREF(module);
    if (PyErr_Occurred())
        defer_exception();
    return raises;
}

void cancel_on_interrupt(rf_canceller *canceller) {
    if (PyThread_get_thread_ident() != main_thread || interrupted_work || !interrupt_raises() ||
        sigaction(SIGINT, NULL, &python_action) != 0 || (python_action.sa_flags & SA_SIGINFO) ||
        python_action.sa_handler == SIG_DFL || python_action.sa_handler == SIG_IGN)
        return;
    struct sigaction action = python_action;
    action.sa_handler = on_interrupt;
    interrupted_work = canceller;
    (void)sigaction(SIGINT, &action, NULL);
}

void stop_cancelling(const rf_canceller *canceller) {
    if (interrupted_work != canceller)
        return;
    (void)sigaction(SIGINT, &python_action, NULL);
    interrupted_work = NULL;
}
