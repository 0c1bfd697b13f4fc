/* Opening a source, and taking batches from readers and streams. */
#include "binding.h"

/* A file object is asked for no more than this at a time, so that the copy stays in the cache. */
#define READ_SIZE (1 << 20)

static int64_t copy_result(PyObject *data, void *buffer, int64_t size) {
    Py_buffer view;
    if (!data || PyObject_GetBuffer(data, &view, PyBUF_SIMPLE) < 0) return -1;
    int64_t count = view.len <= size ? view.len : -1;
    if (count > 0) memcpy(buffer, view.buf, (size_t)count);
    PyBuffer_Release(&view);
    if (count < 0) PyErr_SetString(PyExc_ValueError, "read() gave more bytes than were asked for");
    return count;
}

static int64_t read_from_python(void *context, void *buffer, int64_t size, nock_error *err) {
    if (!Py_IsInitialized()) {
        nock_fail(err, NOCK_IO, "Python has shut down");
        return -1;
    }
    if (size > READ_SIZE) size = READ_SIZE;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *data = PyObject_CallFunction(((nock_py_hold *)context)->object, "L", (long long)size);
    int64_t count = copy_result(data, buffer, size);
    if (count < 0) nock_py_fail(err);
    Py_XDECREF(data);
    PyGILState_Release(gil);
    return count;
}

/* `object` is a path in bytes, a memoryview that only nock has, a read function, or what owns a
 * descriptor. */
static bool make_source(PyObject *object, const char *name, bool mapped, nock_source *source) {
    if (PyBytes_Check(object)) {
        const char *path;
        if (!PyArg_Parse(object, "y", &path)) return false;
        *source = mapped ? nock_source_mapped(path) : nock_source_path(path);
        return true;
    }
    if (PyMemoryView_Check(object)) {
        Py_buffer view;
        if (PyObject_GetBuffer(object, &view, PyBUF_SIMPLE) < 0) return false;
        *source = nock_source_memory(view.buf, view.len);
        PyBuffer_Release(&view);
    } else if (PyCallable_Check(object)) {
        *source = nock_source_callback(read_from_python, NULL);
    } else {
        *source = nock_source_fd(PyObject_AsFileDescriptor(object));
        if (source->fd < 0) return false;
    }
    source->name = name;
    source->release = nock_py_hold_release;
    source->context = nock_py_hold_create(object);
    return source->context != NULL;
}

static nock_type_choice *type_choices(PyObject *pairs) {
    Py_ssize_t count = PyTuple_Size(pairs);
    nock_type_choice *choices = PyMem_Calloc((size_t)count + 1, sizeof *choices);
    if (!choices) return (void *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyArg_Parse(PyTuple_GetItem(pairs, i), "(ss)", &choices[i].column, &choices[i].type))
            continue;
        PyMem_Free(choices);
        return NULL;
    }
    return choices;
}

FUNCTION(open_reader) {
    PyObject *object, *columns, *types, *dropped, *result = NULL;
    const char *name;
    int mapped, at_marker, simple, threads;
    if (!PyArg_ParseTuple(args, "Oypp(OpO!iO)", &object, &name, &mapped, &at_marker, &columns,
                          &simple, &PyTuple_Type, &types, &threads, &dropped))
        return NULL;

    const char **names = columns == Py_None ? NULL : nock_py_strings(columns);
    const char **keys = PyErr_Occurred() ? NULL : nock_py_strings(dropped);
    nock_type_choice *choices = PyErr_Occurred() ? NULL : type_choices(types);
    nock_source source;
    if (choices && make_source(object, name, mapped, &source)) {
        nock_read_options options = {.columns = names,
                                     .simple = simple,
                                     .types = choices->column ? choices : NULL,
                                     .ending = at_marker ? NOCK_END_AT_MARKER : NOCK_END_OF_INPUT,
                                     .threads = threads,
                                     .drop_metadata = keys && keys[0] ? keys : NULL};
        nock_error err = {0};
        PyThreadState *thread = PyEval_SaveThread();
        nock_reader *reader = nock_reader_open(source, &options, &err);
        PyEval_RestoreThread(thread);
        result = nock_py_wrap_reader(reader, &err);
    }
    PyMem_Free(names);
    PyMem_Free(keys);
    PyMem_Free(choices);
    return result;
}

FUNCTION(reader_schema) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    return nock_py_wrap_schema(nock_schema_retain(nock_reader_schema(reader)), &(nock_error){0});
}

/* None where counting would use the input up. */
static PyObject *count_with(int64_t (*count)(nock_reader *, nock_error *), PyObject *args) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    if (!nock_reader_is_seekable(reader)) return Py_NewRef(Py_None);
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    int64_t total = count(reader, &err);
    PyEval_RestoreThread(thread);
    return err.code ? nock_py_raise(&err) : PyLong_FromLongLong(total);
}

FUNCTION(row_count) { return count_with(nock_reader_row_count, args); }

FUNCTION(batch_count) { return count_with(nock_reader_batch_count, args); }

FUNCTION(is_seekable) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    return PyBool_FromLong(nock_reader_is_seekable(reader));
}

FUNCTION(stored_batch_length) {
    nock_reader *reader;
    long long i;
    if (!PyArg_ParseTuple(args, "O&L", nock_py_reader, &reader, &i)) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    int64_t length = nock_reader_batch_length(reader, i, &err);
    PyEval_RestoreThread(thread);
    return err.code ? nock_py_raise(&err) : PyLong_FromLongLong(length);
}

FUNCTION(reader_batch) {
    nock_reader *reader;
    long long i;
    if (!PyArg_ParseTuple(args, "O&L", nock_py_reader, &reader, &i)) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_batch *batch = nock_reader_batch(reader, i, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_batch(batch, &err);
}

FUNCTION(reader_stream) {
    nock_reader *reader;
    long long start = 0, stop = 0;
    if (!PyArg_ParseTuple(args, "O&|LL", nock_py_reader, &reader, &start, &stop)) return NULL;
    const nock_row_range range = {start, stop}, *rows = PyTuple_Size(args) > 1 ? &range : NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_stream *stream = nock_reader_stream(reader, rows, &err);
    PyEval_RestoreThread(thread);
    return nock_py_wrap_stream(stream, &err);
}

FUNCTION(stream_of) {
    nock_schema *schema;
    PyObject *tuple;
    if (!PyArg_ParseTuple(args, "O&O", nock_py_schema, &schema, &tuple)) return NULL;
    const nock_batch **batches = nock_py_items(tuple, nock_py_batch);
    if (!batches) return NULL;
    nock_error err = {0};
    nock_stream *stream = nock_stream_of(schema, batches, PyTuple_Size(tuple), &err);
    PyMem_Free(batches);
    return nock_py_wrap_stream(stream, &err);
}

FUNCTION(stream_schema) {
    nock_stream *stream;
    if (!PyArg_ParseTuple(args, "O&", nock_py_stream, &stream)) return NULL;
    return nock_py_wrap_schema(nock_schema_retain(nock_stream_schema(stream)), &(nock_error){0});
}

FUNCTION(next_batch) {
    nock_stream *stream;
    if (!PyArg_ParseTuple(args, "O&", nock_py_stream, &stream)) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    nock_batch *batch = nock_stream_next(stream, &err);
    PyEval_RestoreThread(thread);
    if (!batch && !err.code) return Py_NewRef(Py_None);
    return nock_py_wrap_batch(batch, &err);
}

/* Takes the GIL back once for a whole group of batches, not once for each. */
static bool append_group(nock_stream *stream, PyObject *list, nock_error *err) {
    enum { GROUP = 2048 };
    nock_batch *group[GROUP];
    int count = 0;
    nock_py_work work = {.thread = PyEval_SaveThread()};
    while (count < GROUP && nock_py_check_signals(&work, err) &&
           (group[count] = nock_stream_next(stream, err)))
        count++;
    PyEval_RestoreThread(work.thread);

    for (int i = 0; i < count; i++) {
        if (err->code) {
            nock_batch_release(group[i]);
            continue;
        }
        PyObject *capsule = nock_py_wrap_batch(group[i], err);
        if (!capsule || PyList_Append(list, capsule) < 0) nock_py_fail(err);
        Py_XDECREF(capsule);
    }
    return count == GROUP;
}

FUNCTION(all_batches) {
    nock_stream *stream;
    if (!PyArg_ParseTuple(args, "O&", nock_py_stream, &stream)) return NULL;
    PyObject *list = PyList_New(0);
    if (!list) return NULL;
    nock_error err = {0};
    while (append_group(stream, list, &err)) {
    }
    PyObject *batches = err.code ? NULL : PyList_AsTuple(list);
    Py_DECREF(list);
    return err.code ? nock_py_raise(&err) : batches;
}

PyMethodDef nock_py_reader_functions[] = {ENTRY(open_reader),
                                          ENTRY(reader_schema),
                                          ENTRY(row_count),
                                          ENTRY(batch_count),
                                          ENTRY(reader_batch),
                                          ENTRY(reader_stream),
                                          ENTRY(stream_of),
                                          ENTRY(next_batch),
                                          ENTRY(stream_schema),
                                          ENTRY(all_batches),
                                          ENTRY(is_seekable),
                                          ENTRY(stored_batch_length),
                                          {0}};
