/* The module's entry point, and its way back into the package. */
#include "binding.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nock._nock", .m_size = -1};

PyObject *nock_py_call(const char *module, const char *function, const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *arguments = Py_VaBuildValue(format, values);
    va_end(values);
    PyObject *owner = arguments ? PyImport_ImportModule(module) : NULL;
    PyObject *callable = owner ? PyObject_GetAttrString(owner, function) : NULL;
    PyObject *result = callable ? PyObject_Call(callable, arguments, NULL) : NULL;
    Py_XDECREF(callable);
    Py_XDECREF(owner);
    Py_XDECREF(arguments);
    return result;
}

PyMODINIT_FUNC PyInit__nock(void);

PyMODINIT_FUNC PyInit__nock(void) {
    PyMethodDef *tables[] = {
        nock_py_exchange_functions, nock_py_inspect_functions, nock_py_reader_functions,
        nock_py_value_functions,    nock_py_writer_functions,  nock_py_buffer_functions,
        nock_py_build_functions,    nock_py_infer_functions,   nock_py_transform_functions,
        nock_py_copy_functions,     nock_py_table_functions,   nock_py_object_functions};
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && nock_py_add_exceptions(module) && nock_py_make_memory_class() &&
              nock_py_add_rows_class(module) &&
              PyModule_AddStringConstant(module, "version", nock_version()) == 0;
    for (size_t i = 0; ok && i < sizeof tables / sizeof *tables; i++)
        ok = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!ok) Py_CLEAR(module);
    return module;
}
