/* The module's entry point. */
#include "binding.h"

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "nock._nock", .m_size = -1};

PyMODINIT_FUNC PyInit__nock(void);

PyMODINIT_FUNC PyInit__nock(void) {
    PyMethodDef *tables[] = {nock_py_exchange_functions,  nock_py_inspect_functions,
                             nock_py_reader_functions,    nock_py_value_functions,
                             nock_py_writer_functions,    nock_py_buffer_functions,
                             nock_py_build_functions,     nock_py_infer_functions,
                             nock_py_transform_functions, nock_py_copy_functions};
    PyObject *module = PyModule_Create(&definition);
    bool ok = module && nock_py_add_exceptions(module) &&
              PyModule_AddStringConstant(module, "version", nock_version()) == 0;
    for (size_t i = 0; ok && i < sizeof tables / sizeof *tables; i++)
        ok = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!ok) Py_CLEAR(module);
    return module;
}
