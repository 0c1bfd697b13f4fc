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

/* `offset` is -1 for a function that reads in order. */
static int64_t read_at_from_python(void *context, void *buffer, int64_t size, int64_t offset,
                                   nock_error *err) {
    if (!Py_IsInitialized()) {
        nock_fail(err, NOCK_IO, "Python has shut down");
        return -1;
    }
    if (size > READ_SIZE) size = READ_SIZE;
    PyGILState_STATE gil = PyGILState_Ensure();
    PyObject *object = ((nock_py_hold *)context)->object;
    PyObject *data = offset < 0 ? PyObject_CallFunction(object, "L", (long long)size)
                                : PyObject_CallFunction(PyTuple_GetItem(object, 0), "LL",
                                                        (long long)size, (long long)offset);
    int64_t count = copy_result(data, buffer, size);
    if (count < 0) nock_py_fail(err);
    Py_XDECREF(data);
    PyGILState_Release(gil);
    return count;
}

static int64_t read_from_python(void *context, void *buffer, int64_t size, nock_error *err) {
    return read_at_from_python(context, buffer, size, -1, err);
}

/* `object` is a path in bytes, a memoryview that only nock has, a read function, a pair of a
 * function that reads ranges and a size, or what owns a descriptor. */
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
    } else if (PyTuple_Check(object)) {
        PyObject *function;
        long long size;
        if (!PyArg_ParseTuple(object, "OL", &function, &size)) return false;
        *source = nock_source_ranges(read_at_from_python, size, NULL);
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

FUNCTION(open_reader) {
    PyObject *object, *tuple, *result = NULL;
    const char *name;
    int mapped, at_marker;
    if (!PyArg_ParseTuple(args, "OyppO", &object, &name, &mapped, &at_marker, &tuple)) return NULL;
    nock_py_reading reading;
    nock_source source;
    if (nock_py_reading_start(&reading, tuple, at_marker) &&
        make_source(object, name, mapped, &source)) {
        nock_error err = {0};
        PyThreadState *thread = PyEval_SaveThread();
        nock_reader *reader = nock_reader_open(source, &reading.options, &err);
        if (reader && reading.options.where)
            nock_schema_release(nock_schema_for_rows(nock_reader_stored_schema(reader), NULL, 0,
                                                     &reading.loses_index, &err));
        PyEval_RestoreThread(thread);
        result = nock_py_wrap_reader(reader, &err);
    }
    return nock_py_reading_end(&reading, result);
}

/* One pass over several inputs, each a triple of what make_source() takes, a name, and its path
 * below the folder that it was found in. */
FUNCTION(read_all) {
    PyObject *inputs, *tuple, *result = NULL;
    int mapped, at_marker, unify;
    long long start = 0, stop = 0;
    if (!PyArg_ParseTuple(args, "O!pppO|LL", &PyTuple_Type, &inputs, &mapped, &at_marker, &unify,
                          &tuple, &start, &stop))
        return NULL;
    Py_ssize_t count = PyTuple_Size(inputs), made = 0;
    nock_source *sources = PyMem_Calloc((size_t)count + 1, sizeof *sources);
    if (!sources) return PyErr_NoMemory();
    PyObject *object;
    const char *name, *partition;
    nock_py_reading reading;
    bool ok = nock_py_reading_start(&reading, tuple, at_marker);
    while (ok && made < count &&
           PyArg_Parse(PyTuple_GetItem(inputs, made), "(Oyy)", &object, &name, &partition) &&
           make_source(object, name, mapped, &sources[made]))
        sources[made++].partition = *partition ? partition : NULL;
    const nock_row_range rows = {start, stop};
    if (PyTuple_Size(args) > 5) reading.options.rows = &rows;
    if (ok && made == count) {
        nock_chain_options chaining = {.unify = unify,
                                       .drop_metadata = reading.options.drop_metadata,
                                       .left_out = nock_py_note_left_out};
        nock_error err = {0};
        PyThreadState *thread = PyEval_SaveThread();
        nock_stream *stream = nock_read_all(sources, count, &reading.options, &chaining, &err);
        PyEval_RestoreThread(thread);
        result = nock_py_wrap_stream(stream, &err);
    } else {
        while (made--)
            if (sources[made].release) sources[made].release(sources[made].context);
    }
    PyMem_Free(sources);
    return nock_py_reading_end(&reading, result);
}

/* The paths of a folder's data files. Any other path gives just itself. */
FUNCTION(data_files) {
    const char *path;
    if (!PyArg_ParseTuple(args, "y", &path)) return NULL;
    nock_error err = {0};
    PyThreadState *thread = PyEval_SaveThread();
    char **paths = nock_data_files(path, NULL, &err);
    PyEval_RestoreThread(thread);
    PyObject *list = paths ? PyList_New(0) : nock_py_raise(&err);
    for (char **next = paths; list && next && *next; next++) {
        PyObject *item = PyBytes_FromString(*next);
        if (!item || PyList_Append(list, item) < 0) Py_CLEAR(list);
        Py_XDECREF(item);
    }
    nock_free(paths);
    return list;
}

FUNCTION(reader_schema) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    return nock_py_wrap_schema(nock_schema_retain(nock_reader_schema(reader)), &(nock_error){0});
}

FUNCTION(reader_file_type) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    return PyUnicode_FromString(nock_reader_file_type(reader));
}

FUNCTION(reader_properties) {
    nock_reader *reader;
    if (!PyArg_ParseTuple(args, "O&", nock_py_reader, &reader)) return NULL;
    return nock_py_metadata_dict(nock_reader_properties(reader));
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
                                          ENTRY(read_all),
                                          ENTRY(data_files),
                                          ENTRY(reader_schema),
                                          ENTRY(reader_file_type),
                                          ENTRY(reader_properties),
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
