/* What the files of nock._nock share. The module is a set of functions over capsules that hold nock
 * objects; the classes that users see are written in Python on top of it. */
#ifndef NOCK_PYTHON_BINDING_H
#define NOCK_PYTHON_BINDING_H

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include <nock/nock.h>

/* The module must run on 3.11 whichever Python's headers built it. From 3.12 on these macros add no
 * reference, which 3.11 needs; use Py_NewRef(). For a like reason PY_SSIZE_T_CLEAN is not defined:
 * the headers of 3.13 ignore it, so the `#` formats would fail on 3.11 in their builds alone. */
#undef Py_RETURN_NONE
#undef Py_RETURN_TRUE
#undef Py_RETURN_FALSE
#undef Py_RETURN_NOTIMPLEMENTED

#define FUNCTION(name) static PyObject *name(PyObject *Py_UNUSED(module), PyObject *args)
#define ENTRY(name)                                                                                \
    { #name, name, METH_VARARGS, NULL }

extern PyMethodDef nock_py_exchange_functions[], nock_py_inspect_functions[],
    nock_py_reader_functions[], nock_py_value_functions[], nock_py_writer_functions[],
    nock_py_buffer_functions[], nock_py_build_functions[], nock_py_infer_functions[],
    nock_py_transform_functions[], nock_py_copy_functions[], nock_py_table_functions[],
    nock_py_object_functions[];

/* module.c */

/* Calls a function of one of the package's modules, which is imported at its first use. `format`
 * describes a tuple, as for Py_BuildValue(). */
PyObject *nock_py_call(const char *module, const char *function, const char *format, ...);

/* buffers.c */

bool nock_py_make_memory_class(void);

/* An array over the memory of a NumPy array. It is NULL, without an exception, unless that is one
 * contiguous row of numbers in the machine's byte order. */
nock_array *nock_py_shared_numbers(PyObject *owner);

/* The values of an array of a fixed width, or the elements of its fixed-size lists, as a buffer. */
PyObject *nock_py_memory(const nock_array *array);

/* rows.c */

bool nock_py_add_rows_class(PyObject *module);

/* values.c */

/* What has been worked out to make the values of a column, or rows. */
typedef struct nock_py_job nock_py_job;

/* A row of a table as a dict, or its value in `column` unless that is -1. The row lies in `batch`,
 * whose first row is `start`. `*idle` starts as NULL, and keeps a job for the table's next value.
 * That must be released before the batch is. */
PyObject *nock_py_value(nock_py_job **idle, const nock_batch *batch, int64_t start, int64_t row,
                        int64_t column, bool cuts_nanoseconds);

void nock_py_job_release(nock_py_job *self);

/* errors.c */

bool nock_py_add_exceptions(PyObject *module);

/* A message of the library as a str, in which options have their names in Python. */
PyObject *nock_py_message(const char *text, const char *ending);

/* Raises `err`, or the exception that nock_py_fail() kept for it, and returns NULL. */
PyObject *nock_py_raise(const nock_error *err);

/* Turns the exception that is set into `err`, keeps it for nock_py_raise(), and returns false. */
bool nock_py_fail(nock_error *err);

/* Long work that runs without the GIL. Start it as `{PyEval_SaveThread()}`.
 *
 * It takes the GIL back through `thread`. That is safe in a daemon thread while Python shuts down,
 * which ends the thread, whereas PyGILState_Ensure() can crash then. */
typedef struct nock_py_work {
    PyThreadState *thread;
    int64_t checked_ms; /* when signals were last checked; 0 makes the next check happen */
} nock_py_work;

/* Now and then takes the GIL to run Python's signal handlers, and fails if one raises. */
bool nock_py_check_signals(nock_py_work *work, nock_error *err);

/* column_stream.c */

/* Turns a stream of one column's chunks into a stream of batches that have that one column. If
 * memory runs out, it releases the stream and fails. */
bool nock_py_chunks_to_batches(struct ArrowArrayStream *stream, nock_error *err);

/* Exports the first column of each batch as a bare array. It takes `batches` over. */
bool nock_py_export_chunks(nock_stream *batches, struct ArrowArrayStream *out, nock_error *err);

/* read_options.c */

/* One call that opens sources. The options borrow from the tuple that they were parsed from. */
typedef struct nock_py_reading {
    nock_read_options options;
    nock_text_input_options text;
    PyObject *notices; /* a list, once there is one */
    bool loses_index;
    struct nock_py_reading *outer; /* a file object may open a source of its own */
} nock_py_reading;

/* Whatever its outcome, nock_py_reading_end() must follow. */
bool nock_py_reading_start(nock_py_reading *self, PyObject *tuple, bool at_marker);

/* Takes over `result`, and returns it unless a notice, given as a warning, raises. */
PyObject *nock_py_reading_end(nock_py_reading *self, PyObject *result);

/* For the `left_out` of nock_chain_options. */
void nock_py_note_left_out(void *context, const char *key);

/* transform.c */

/* The first rows of a batch, with all entries of its dictionaries, in memory of their own. */
nock_batch *nock_py_copy_rows(const nock_batch *batch, int64_t count, nock_error *err);

/* inspect.c */

PyObject *nock_py_metadata_dict(nock_metadata metadata);

/* handles.c */

/* Each takes over a reference and returns its capsule, or raises `err` if that is set. */
PyObject *nock_py_wrap_schema(nock_schema *object, const nock_error *err);
PyObject *nock_py_wrap_batch(nock_batch *object, const nock_error *err);
PyObject *nock_py_wrap_array(nock_array *object, const nock_error *err);
PyObject *nock_py_wrap_stream(nock_stream *object, const nock_error *err);
PyObject *nock_py_wrap_reader(nock_reader *object, const nock_error *err);

/* Converters for the `O&` of PyArg_ParseTuple, which lend what a capsule holds. */
int nock_py_schema(PyObject *capsule, void *out);
int nock_py_batch(PyObject *capsule, void *out);
int nock_py_array(PyObject *capsule, void *out);
int nock_py_stream(PyObject *capsule, void *out);
int nock_py_reader(PyObject *capsule, void *out);

/* The same for a pair of a schema and an index, which names a field. */
int nock_py_field(PyObject *pair, void *out);

/* The same for a bytes object, as nock_bytes. */
int nock_py_bytes(PyObject *object, void *out);

/* Takes the stream out of its capsule, which is of no use afterwards. */
nock_stream *nock_py_take_stream(PyObject *capsule);

/* The items of a tuple, each through one of the converters, and a NULL. Use PyMem_Free() on it. */
void *nock_py_items(PyObject *tuple, int (*convert)(PyObject *, void *));

/* The rows in the batches that nock_py_items() gave, or INT64_MAX if they are more. */
int64_t nock_py_row_count(nock_batch *const *batches);

/* Takes over a list, which may be NULL. */
PyObject *nock_py_as_tuple(PyObject *list);

/* The name of a column as bytes. */
PyObject *nock_py_name_bytes(PyObject *name);

/* A tuple of str as C strings that it owns, and a NULL. Use PyMem_Free() on the array. */
const char **nock_py_strings(PyObject *tuple);

/* Text that nock allocated as a str, or `err` raised if it is set. It frees the text. */
PyObject *nock_py_text(char *text, const nock_error *err);

/* A reference to a Python object that any thread can drop, at any time, without the GIL. */
typedef struct nock_py_hold {
    PyObject *object;
    struct nock_py_hold *next;
} nock_py_hold;

nock_py_hold *nock_py_hold_create(PyObject *object);
void nock_py_hold_release(void *context);

#endif
