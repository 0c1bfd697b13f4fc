/* Writing a stream to a path, a descriptor or a Python function. */
#include "binding.h"

/* A file object gets bytes of its own, since it may keep them, in pieces that stay in the cache. */
#define WRITE_SIZE (1 << 18)

/* A long batch goes to the writer in parts of about this many rows, so that Ctrl-C is seen. */
#define PART_ROWS (1 << 18)

static bool write_to_python(void *function, const void *bytes, int64_t size, nock_error *err) {
    PyGILState_STATE gil = PyGILState_Ensure();
    for (int64_t done = 0; done < size && !err->code; done += WRITE_SIZE) {
        Py_ssize_t piece = size - done < WRITE_SIZE ? size - done : WRITE_SIZE;
        PyObject *result = PyObject_CallFunction(function, "y#", (const char *)bytes + done, piece);
        if (!result || PyErr_CheckSignals() < 0) nock_py_fail(err);
        Py_XDECREF(result);
    }
    PyGILState_Release(gil);
    return !err->code;
}

/* `object` is a path in bytes, a write function or a descriptor. */
static bool make_sink(PyObject *object, const char *name, nock_sink *sink) {
    if (PyBytes_Check(object)) {
        const char *path;
        if (!PyArg_Parse(object, "y", &path)) return false;
        *sink = nock_sink_path(path);
        return true;
    }
    *sink = PyCallable_Check(object) ? nock_sink_callback(write_to_python, object)
                                     : nock_sink_fd(PyObject_AsFileDescriptor(object));
    sink->name = name;
    return !PyErr_Occurred();
}

static nock_pair *metadata_pairs(PyObject *tuple) {
    Py_ssize_t count = PyTuple_Size(tuple), key_size, value_size;
    nock_pair *pairs = PyMem_Calloc((size_t)count + 1, sizeof *pairs);
    if (!pairs) return (void *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "(y#y#)", &pairs[i].key.data, &key_size,
                         &pairs[i].value.data, &value_size)) {
            PyMem_Free(pairs);
            return NULL;
        }
        pairs[i].key.size = key_size;
        pairs[i].value.size = value_size;
    }
    return pairs;
}

static void write_batch(nock_writer *writer, const nock_batch *batch, int64_t batch_rows,
                        int64_t *due, nock_error *err) {
    int64_t length = nock_batch_length(batch);
    int64_t step = batch_rows > PART_ROWS ? batch_rows : PART_ROWS / batch_rows * batch_rows;
    if (batch_rows == NOCK_BATCHES_AS_GIVEN || length <= step || nock_batch_metadata(batch).count) {
        nock_writer_write(writer, batch, err);
        return;
    }
    for (int64_t start = 0, rows; start < length && nock_py_check_signals(due, err);
         start += rows) {
        rows = length - start < step ? length - start : step;
        nock_batch *part = nock_batch_slice(batch, start, rows, err);
        nock_writer_write(writer, part, err);
        nock_batch_release(part);
    }
}

static void write_all(nock_sink sink, nock_stream *stream, const nock_write_options *options,
                      nock_error *err) {
    int64_t due = 0;
    nock_writer *writer = nock_writer_open(sink, nock_stream_schema(stream), options, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        write_batch(writer, batch, options->batch_rows, &due, err);
        nock_py_check_signals(&due, err);
    }
    /* A Ctrl-C since the last check must stop the output from being published too. */
    nock_py_check_signals(&(int64_t){0}, err);
    nock_writer_finish(writer, err);
}

FUNCTION(write_stream) {
    nock_stream *stream;
    PyObject *object, *metadata;
    const char *name, *compression;
    int framing, append, threads;
    long long batch_rows;
    nock_sink sink;
    if (!PyArg_ParseTuple(args, "O&Oyi(sLO!pi)", nock_py_stream, &stream, &object, &name, &framing,
                          &compression, &batch_rows, &PyTuple_Type, &metadata, &append, &threads) ||
        !make_sink(object, name, &sink))
        return NULL;
    nock_pair *pairs = metadata_pairs(metadata);
    if (!pairs) return NULL;

    nock_write_options options = {.framing = (nock_framing)framing,
                                  .batch_rows = batch_rows > 0 ? batch_rows : NOCK_BATCHES_AS_GIVEN,
                                  .metadata = {pairs, PyTuple_Size(metadata)},
                                  .append = append,
                                  .threads = threads};
    nock_error err = {0};
    nock_compression_parse(compression, &options.compression, &options.level, &err);
    PyThreadState *thread = PyEval_SaveThread();
    write_all(sink, stream, &options, &err);
    PyEval_RestoreThread(thread);
    PyMem_Free(pairs);
    return err.code ? nock_py_raise(&err) : Py_NewRef(Py_None);
}

PyMethodDef nock_py_writer_functions[] = {ENTRY(write_stream), {0}};
