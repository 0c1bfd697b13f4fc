/* Writing a stream to a path, a descriptor or a Python function. */
#include "binding.h"

/* A file object gets bytes of its own, since it may keep them, in pieces that stay in the cache. */
#define WRITE_SIZE (1 << 18)

/* A long batch goes to the writer in parts of about this many rows, so that Ctrl-C is seen. */
#define PART_ROWS (1 << 18)

/* One call of write_stream(). */
typedef struct writing {
    nock_py_work work;
    PyObject *dest;   /* a path in bytes, a write function or a descriptor */
    PyObject *opened; /* called with the bytes of a torn tail, before any row is written */
    nock_write_options options;
    /* The stream still gets the bytes that mark it as incomplete, but the first exception counts.
     */
    bool has_failed;
} writing;

static bool write_to_python(void *context, const void *bytes, int64_t size, nock_error *err) {
    writing *self = context;
    PyEval_RestoreThread(self->work.thread);
    for (int64_t done = 0; done < size && !err->code; done += WRITE_SIZE) {
        Py_ssize_t count = size - done < WRITE_SIZE ? size - done : WRITE_SIZE;
        PyObject *piece = PyBytes_FromStringAndSize((const char *)bytes + done, count);
        PyObject *result = PyObject_CallFunction(self->dest, "N", piece);
        if (self->has_failed)
            PyErr_Clear();
        else if (!result || PyErr_CheckSignals() < 0)
            nock_py_fail(err);
        Py_XDECREF(result);
    }
    self->work.thread = PyEval_SaveThread();
    return !err->code;
}

static bool make_sink(writing *self, const char *name, nock_sink *sink) {
    if (PyBytes_Check(self->dest)) {
        *sink = nock_sink_path(name);
        return true;
    }
    *sink = PyCallable_Check(self->dest) ? nock_sink_callback(write_to_python, self)
                                         : nock_sink_fd(PyObject_AsFileDescriptor(self->dest));
    sink->name = name;
    return !PyErr_Occurred();
}

static nock_pair *metadata_pairs(PyObject *tuple) {
    Py_ssize_t count = PyTuple_Size(tuple);
    nock_pair *pairs = PyMem_Calloc((size_t)count + 1, sizeof *pairs);
    if (!pairs) return (void *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        if (PyArg_Parse(PyTuple_GetItem(tuple, i), "(O&O&)", nock_py_bytes, &pairs[i].key,
                        nock_py_bytes, &pairs[i].value))
            continue;
        PyMem_Free(pairs);
        return NULL;
    }
    return pairs;
}

static void report_opened(writing *self, const nock_writer *writer, nock_error *err) {
    if (!writer || self->opened == Py_None) return;
    long long torn_bytes = nock_writer_torn_bytes(writer);
    PyEval_RestoreThread(self->work.thread);
    PyObject *result = PyObject_CallFunction(self->opened, "L", torn_bytes);
    if (!result) nock_py_fail(err);
    Py_XDECREF(result);
    self->work.thread = PyEval_SaveThread();
}

/* A part is a whole number of the batches to be written, which then need no copying together. */
static int64_t part_rows(int64_t batch_rows) {
    if (batch_rows == NOCK_BATCHES_AS_GIVEN) return INT64_MAX;
    if (batch_rows == 0) return PART_ROWS;
    return batch_rows > PART_ROWS ? batch_rows : PART_ROWS / batch_rows * batch_rows;
}

static void write_batch(writing *self, nock_writer *writer, const nock_batch *batch,
                        nock_error *err) {
    int64_t length = nock_batch_length(batch), step = part_rows(self->options.batch_rows);
    if (length <= step || nock_batch_metadata(batch).count) {
        nock_writer_write(writer, batch, err);
        return;
    }
    for (int64_t start = 0, rows; start < length && nock_py_check_signals(&self->work, err);
         start += rows) {
        rows = length - start < step ? length - start : step;
        nock_batch *part = nock_batch_slice(batch, start, rows, err);
        nock_writer_write(writer, part, err);
        nock_batch_release(part);
    }
}

static void write_all(writing *self, nock_sink sink, nock_stream *stream, nock_error *err) {
    self->work.thread = PyEval_SaveThread();
    nock_writer *writer = nock_writer_open(sink, nock_stream_schema(stream), &self->options, err);
    report_opened(self, writer, err);
    bool is_text = nock_sink_is_text(sink, &self->options, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        if (is_text || nock_stream_check_metadata(stream, nock_writer_schema(writer), err))
            write_batch(self, writer, batch, err);
        nock_py_check_signals(&self->work, err);
    }
    /* A Ctrl-C since the last check must stop the output from being published too. */
    self->work.checked_ms = 0;
    nock_py_check_signals(&self->work, err);
    self->has_failed = err->code != NOCK_OK;
    nock_writer_finish(writer, err);
    PyEval_RestoreThread(self->work.thread);
}

/* Returns the number of fields that the CSV formula guard changed. */
FUNCTION(write_stream) {
    writing self = {0};
    nock_write_options *options = &self.options;
    nock_stream *stream;
    PyObject *metadata, *dropped;
    const char *name, *compression;
    int framing, append, verbatim;
    long long batch_rows;
    nock_sink sink;
    if (!PyArg_ParseTuple(args, "O&OyziO(zLO!O!ppi)", nock_py_stream, &stream, &self.dest, &name,
                          &options->file_type, &framing, &self.opened, &compression, &batch_rows,
                          &PyTuple_Type, &metadata, &PyTuple_Type, &dropped, &append, &verbatim,
                          &options->threads) ||
        !make_sink(&self, name, &sink))
        return NULL;
    nock_pair *pairs = metadata_pairs(metadata);
    const char **keys = pairs ? nock_py_strings(dropped) : NULL;
    nock_error err = {0};
    int64_t formulas = 0;
    if (keys) {
        const nock_text_options text = {.verbatim = verbatim, .formulas = &formulas};
        options->framing = (nock_framing)framing;
        options->batch_rows = batch_rows;
        options->metadata = (nock_metadata){pairs, PyTuple_Size(metadata)};
        options->drop_metadata = keys[0] ? keys : NULL;
        options->append = append;
        options->text = &text;
        if (compression)
            nock_compression_parse(compression, &options->compression, &options->level, &err);
        write_all(&self, sink, stream, &err);
    }
    PyObject *result = !keys      ? NULL
                       : err.code ? nock_py_raise(&err)
                                  : PyLong_FromLongLong(formulas);
    PyMem_Free(pairs);
    PyMem_Free(keys);
    return result;
}

/* The file type that a path of this name would get, and whether that type has framings. */
FUNCTION(file_type_for) {
    const char *name;
    nock_write_options options = {0};
    int framing;
    if (!PyArg_ParseTuple(args, "yzi", &name, &options.file_type, &framing)) return NULL;
    options.framing = (nock_framing)framing;
    nock_error err = {0};
    const char *type = nock_sink_file_type(nock_sink_path(name), &options, &err);
    if (!type) return nock_py_raise(&err);
    return Py_BuildValue("sN", type, PyBool_FromLong(strcmp(type, nock_file_type_name(0)) == 0));
}

PyMethodDef nock_py_writer_functions[] = {ENTRY(write_stream), ENTRY(file_type_for), {0}};
