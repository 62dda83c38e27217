#include "native.h"

rf_memory *shared_memory;

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "runfold._native",
                                        .m_size = -1};

PyMODINIT_FUNC PyInit__native(void);

PyMODINIT_FUNC PyInit__native(void) {
    rf_error error;
    prepare_allocator();
    if (rf_memory_create(&keeping_allocator, 0, &shared_memory, &error) != RF_OK)
        return PyErr_NoMemory();
    PyObject *module = PyModule_Create(&definition);
    if (!module || !note_main_thread() || PyModule_AddFunctions(module, file_methods) < 0 ||
        PyModule_AddFunctions(module, query_methods) < 0 ||
        PyModule_AddFunctions(module, series_methods) < 0 ||
        PyModule_AddFunctions(module, table_methods) < 0 ||
        PyModule_AddFunctions(module, value_methods) < 0 ||
        PyModule_AddStringConstant(module, "version", rf_version()) < 0 ||
        PyModule_AddStringConstant(module, "instruction_set", rf_instruction_set()) < 0) {
        Py_XDECREF(module);
        return NULL;
    }
    return module;
}
