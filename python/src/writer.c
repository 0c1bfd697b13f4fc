/* Writers to a path, a descriptor or a Python function. */
#include "binding.h"

#include <unistd.h>

/* A file object gets bytes of its own, since it may keep them, in pieces that stay in the cache. */
#define WRITE_SIZE (1 << 18)

/* A long batch goes to the writer in parts of about this many rows, so that Ctrl-C is seen. */
#define PART_ROWS (1 << 18)

#define CAPSULE "nock.writer"

/* A writer and what it needs for as long as it is open. Python lets one thread use it at a time. */
typedef struct writing {
    nock_writer *writer; /* NULL once it is closed */
    nock_py_work work;
    PyObject *dest; /* a path in bytes, a write function or what owns a descriptor */
    int64_t batch_rows;
    int64_t rows;     /* that the writer has taken */
    int64_t formulas; /* the fields that the CSV formula guard changed */
    int64_t process;
    bool is_text, is_busy;
    /* The stream still gets the bytes that mark it as incomplete, but the first exception counts.
     */
    bool has_failed;
} writing;

static bool write_to_python(void *context, const void *bytes, int64_t size, nock_error *err) {
    writing *self = context;
    PyEval_RestoreThread(self->work.thread);
    for (int64_t done = 0; done < size && !err->code; done += WRITE_SIZE) {
        Py_ssize_t count = size - done < WRITE_SIZE ? (Py_ssize_t)(size - done) : WRITE_SIZE;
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

/* A part is a whole number of the batches to be written, which then need no copying together. */
static int64_t part_rows(int64_t batch_rows) {
    if (batch_rows == NOCK_BATCHES_AS_GIVEN) return INT64_MAX;
    if (batch_rows == 0) return PART_ROWS;
    return batch_rows > PART_ROWS ? batch_rows : PART_ROWS / batch_rows * batch_rows;
}

static void write_batch(writing *self, const nock_batch *batch, bool is_borrowed, nock_error *err) {
    bool (*put)(nock_writer *, const nock_batch *, nock_error *) =
        is_borrowed ? nock_writer_write_borrowed : nock_writer_write;
    int64_t length = nock_batch_length(batch), step = part_rows(self->batch_rows);
    if (length <= step || nock_batch_metadata(batch).count) {
        if (put(self->writer, batch, err)) self->rows += length;
        return;
    }
    for (int64_t start = 0, rows; start < length && nock_py_check_signals(&self->work, err);
         start += rows) {
        rows = length - start < step ? length - start : step;
        nock_batch *part = nock_batch_slice(batch, start, rows, err);
        if (put(self->writer, part, err)) self->rows += rows;
        nock_batch_release(part);
    }
}

/* Starts work without the GIL. A signal handler or a file object may call back in meanwhile. */
static bool enter(writing *self) {
    const char *problem = self->is_busy               ? "the writer is in use by this thread"
                          : !self->writer             ? "the writer is closed"
                          : self->process != getpid() ? "the writer belongs to the parent process"
                                                      : NULL;
    if (problem) {
        nock_error err = {0};
        nock_error_set(&err, NOCK_MISUSE, problem);
        return nock_py_raise(&err);
    }
    self->is_busy = true;
    self->work.thread = PyEval_SaveThread();
    return true;
}

static bool leave(writing *self, const nock_error *err) {
    PyEval_RestoreThread(self->work.thread);
    self->is_busy = false;
    return !err->code || nock_py_raise(err);
}

/* Publishes nothing. A forked child leaves the output to its parent. */
static void abandon(writing *self) {
    if (!self->writer || self->is_busy || self->process != getpid() || !enter(self)) return;
    nock_error err = {0};
    nock_fail(&err, NOCK_MISUSE, "the writer was abandoned");
    self->has_failed = true;
    nock_writer_finish(self->writer, &err);
    self->writer = NULL;
    leave(self, &(nock_error){0});
}

static void destroy_writer(PyObject *capsule) {
    writing *self = PyCapsule_GetPointer(capsule, CAPSULE);
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    abandon(self);
    PyErr_Restore(type, exception, traceback);
    Py_XDECREF(self->dest);
    PyMem_Free(self);
}

static int as_writing(PyObject *capsule, void *out) {
    return (*(writing **)out = PyCapsule_GetPointer(capsule, CAPSULE)) != NULL;
}

static PyObject *new_writer(PyObject *dest, writing **out) {
    writing *self = *out = PyMem_Malloc(sizeof *self);
    if (!self) {
        PyErr_NoMemory();
        return NULL;
    }
    PyObject *capsule = PyCapsule_New(self, CAPSULE, destroy_writer);
    if (capsule)
        *self = (writing){.dest = Py_NewRef(dest), .process = getpid()};
    else
        PyMem_Free(self);
    return capsule;
}

/* Returns the writer, its schema, the bytes of a torn tail that it cut off, and whether it writes
 * text. */
FUNCTION(open_writer) {
    nock_write_options options = {0};
    nock_text_options text = {0};
    nock_schema *schema;
    PyObject *dest, *metadata, *dropped, *result = NULL;
    const char *name, *compression;
    int framing, append, record, unify, verbatim, header, line_end;
    long long batch_rows, row_group_rows, row_group_bytes;
    if (!PyArg_ParseTuple(args, "O&Oyzi(zLO!O!pppi(ppzi)LL)", nock_py_schema, &schema, &dest, &name,
                          &options.file_type, &framing, &compression, &batch_rows, &PyTuple_Type,
                          &metadata, &PyTuple_Type, &dropped, &append, &record, &unify,
                          &options.threads, &verbatim, &header, &text.null_text, &line_end,
                          &row_group_rows, &row_group_bytes))
        return NULL;
    writing *self;
    nock_sink sink;
    PyObject *capsule = new_writer(dest, &self);
    nock_pair *pairs = capsule && make_sink(self, name, &sink) ? metadata_pairs(metadata) : NULL;
    const char **keys = pairs ? nock_py_strings(dropped) : NULL;
    if (keys) {
        nock_error err = {0};
        text.verbatim = verbatim;
        text.no_header = !header;
        text.line_end = (nock_line_end)line_end;
        text.formulas = &self->formulas;
        options.framing = (nock_framing)framing;
        options.batch_rows = self->batch_rows = batch_rows;
        options.metadata = (nock_metadata){pairs, PyTuple_Size(metadata)};
        options.drop_metadata = keys[0] ? keys : NULL;
        options.append = append;
        options.record = record;
        options.unify = unify;
        options.text = &text;
        options.row_group_rows = row_group_rows;
        options.row_group_bytes = row_group_bytes;
        if (compression)
            nock_compression_parse(compression, &options.compression, &options.level, &err);
        self->work.thread = PyEval_SaveThread();
        self->is_text = nock_sink_is_text(sink, &options, &err);
        self->writer = nock_writer_open(sink, schema, &options, &err);
        PyEval_RestoreThread(self->work.thread);
        result =
            err.code
                ? nock_py_raise(&err)
                : Py_BuildValue("ONLN", capsule,
                                nock_py_wrap_schema(
                                    nock_schema_retain(nock_writer_schema(self->writer)), &err),
                                (long long)nock_writer_torn_bytes(self->writer),
                                PyBool_FromLong(self->is_text));
    }
    Py_XDECREF(capsule);
    PyMem_Free(pairs);
    PyMem_Free(keys);
    return result;
}

/* If `samples` is set, returns a copy of one row of the last batch, which has its dictionaries. */
FUNCTION(writer_write) {
    writing *self;
    nock_stream *stream;
    int is_borrowed, samples;
    if (!PyArg_ParseTuple(args, "O&O&pp", as_writing, &self, nock_py_stream, &stream, &is_borrowed,
                          &samples) ||
        !enter(self))
        return NULL;
    nock_error err = {0};
    const nock_schema *written = nock_writer_schema(self->writer);
    nock_batch *sample = NULL;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch)) {
        if (self->is_text || nock_stream_check_metadata(stream, written, &err))
            write_batch(self, batch, is_borrowed, &err);
        if (samples && nock_batch_length(batch)) {
            nock_batch_release(sample);
            sample = nock_py_copy_rows(batch, 1, &err);
        }
        nock_py_check_signals(&self->work, &err);
    }
    if (leave(self, &err)) return sample ? nock_py_wrap_batch(sample, &err) : Py_NewRef(Py_None);
    nock_batch_release(sample);
    return NULL;
}

FUNCTION(writer_rows) {
    writing *self;
    return PyArg_ParseTuple(args, "O&", as_writing, &self) ? PyLong_FromLongLong(self->rows) : NULL;
}

FUNCTION(writer_flush) {
    writing *self;
    int sync;
    if (!PyArg_ParseTuple(args, "O&p", as_writing, &self, &sync) || !enter(self)) return NULL;
    nock_error err = {0};
    (sync ? nock_writer_sync : nock_writer_flush)(self->writer, &err);
    return leave(self, &err) ? Py_NewRef(Py_None) : NULL;
}

/* Returns the number of fields that the CSV formula guard changed. */
FUNCTION(writer_finish) {
    writing *self;
    if (!PyArg_ParseTuple(args, "O&", as_writing, &self) || !enter(self)) return NULL;
    nock_error err = {0};
    /* A Ctrl-C since the last check must stop the output from being published too. */
    self->work.checked_ms = 0;
    self->has_failed = !nock_py_check_signals(&self->work, &err);
    nock_writer_finish(self->writer, &err);
    self->writer = NULL;
    return leave(self, &err) ? PyLong_FromLongLong(self->formulas) : NULL;
}

FUNCTION(writer_abandon) {
    writing *self;
    if (!PyArg_ParseTuple(args, "O&", as_writing, &self)) return NULL;
    abandon(self);
    return Py_NewRef(Py_None);
}

/* Returns the rows and batches that were saved, and the batches and bytes that were lost. */
FUNCTION(recover) {
    const char *source, *dest, *compression;
    if (!PyArg_ParseTuple(args, "yyz", &source, &dest, &compression)) return NULL;
    nock_write_options options = {0};
    nock_recovery report = {0};
    nock_error err = {0};
    if (compression)
        nock_compression_parse(compression, &options.compression, &options.level, &err);
    PyThreadState *thread = PyEval_SaveThread();
    nock_recover(nock_source_path(source), nock_sink_path(dest), &options, &report, &err);
    PyEval_RestoreThread(thread);
    if (err.code) return nock_py_raise(&err);
    return Py_BuildValue("LLLL", (long long)report.rows, (long long)report.batches,
                         (long long)report.lost_batches, (long long)report.lost_bytes);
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

PyMethodDef nock_py_writer_functions[] = {
    ENTRY(open_writer),  ENTRY(writer_write),  ENTRY(writer_rows),
    ENTRY(writer_flush), ENTRY(writer_finish), ENTRY(writer_abandon),
    ENTRY(recover),      ENTRY(file_type_for), {0}};
