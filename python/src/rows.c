/* The base class of tables and columns: batches under a schema, and the way to one of their rows.
 * It is written in C because programs index these in loops, where a Python call costs more than
 * the value. */
#include "binding.h"

#include <structmember.h>

typedef struct placed_batch {
    nock_batch *batch;
    int64_t start;
} placed_batch;

typedef struct rows {
    PyObject head;
    PyObject *schema, *handles, *origins;
    long long length;
    placed_batch *batches; /* one for each of `handles`, which keeps them alive */
    nock_py_job *idle_job;
} rows;

static bool place_batches(rows *self) {
    Py_ssize_t count = Py_SIZE(self->handles);
    if (!(self->batches = PyMem_Malloc((size_t)count * sizeof *self->batches)))
        return PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < count; i++) {
        placed_batch *next = &self->batches[i];
        if (!nock_py_batch(PyTuple_GetItem(self->handles, i), &next->batch)) return false;
        int64_t length = nock_batch_length(next->batch);
        if (length > INT64_MAX - self->length)
            return PyErr_Format(PyExc_OverflowError, "the rows are too many to count");
        next->start = self->length;
        self->length += length;
    }
    return true;
}

static PyObject *new_rows(PyTypeObject *class_, PyObject *args, PyObject *Py_UNUSED(keywords)) {
    PyObject *schema, *handles, *origins = NULL;
    if (!PyArg_UnpackTuple(args, "Rows", 2, 3, &schema, &handles, &origins)) return NULL;
    if (!PyTuple_Check(handles)) return PyErr_Format(PyExc_TypeError, "expected a tuple");
    rows *self = (rows *)PyType_GenericAlloc(class_, 0);
    if (!self) return NULL;
    self->schema = Py_NewRef(schema);
    self->handles = Py_NewRef(handles);
    self->origins = origins ? Py_NewRef(origins) : PyTuple_New(0);
    if (!place_batches(self)) Py_CLEAR(self);
    return (PyObject *)self;
}

static int traverse_rows(PyObject *object, visitproc visit, void *arg) {
    Py_VISIT(Py_TYPE(object));
    Py_VISIT(((rows *)object)->schema);
    return 0;
}

static void free_rows(PyObject *object) {
    rows *self = (rows *)object;
    PyTypeObject *class_ = Py_TYPE(object);
    PyObject_GC_UnTrack(object);
    nock_py_job_release(self->idle_job);
    PyMem_Free(self->batches);
    Py_XDECREF(self->schema);
    Py_XDECREF(self->handles);
    Py_XDECREF(self->origins);
    PyObject_GC_Del(object);
    Py_DECREF(class_);
}

static Py_ssize_t count_rows(PyObject *object) {
    long long length = ((rows *)object)->length;
    if (length <= PY_SSIZE_T_MAX) return (Py_ssize_t)length;
    PyErr_Format(PyExc_OverflowError, "the rows are too many for len(); use num_rows");
    return -1;
}

/* The batch that has the row of an index, which counts from the end if it is negative. */
static const placed_batch *find_row(const rows *self, PyObject *index, int64_t *row) {
    int overflow;
    *row = PyLong_AsLongLongAndOverflow(index, &overflow);
    if (*row == -1 && PyErr_Occurred()) return NULL;
    if (*row < 0) *row += self->length;
    if (overflow || *row < 0 || *row >= self->length)
        return (void *)PyErr_Format(PyExc_IndexError, "there is no row %S among %lld", index,
                                    self->length);
    const placed_batch *first = self->batches;
    for (Py_ssize_t count = Py_SIZE(self->handles); count > 1; count -= count / 2)
        if (first[count / 2].start <= *row) first += count / 2;
    return first;
}

static PyObject *value_at(rows *self, PyObject *index, int64_t column, bool cuts_nanoseconds) {
    int64_t row;
    const placed_batch *found = find_row(self, index, &row);
    return found ? nock_py_value(&self->idle_job, found->batch, found->start, row, column,
                                 cuts_nanoseconds)
                 : NULL;
}

/* This suits a column. A table has a `__getitem__` of its own. */
static PyObject *subscript(PyObject *self, PyObject *key) {
    return PySlice_Check(key) ? PyObject_CallMethod(self, "_slice", "O", key)
                              : value_at((rows *)self, key, 0, false);
}

/* For reversed() and its like. Python has counted a negative index from the end already. */
static PyObject *item(PyObject *self, Py_ssize_t i) {
    PyObject *index = PyLong_FromSsize_t(i < 0 ? i - count_rows(self) : i);
    PyObject *value = index ? subscript(self, index) : NULL;
    Py_XDECREF(index);
    return value;
}

/* Takes an index and whether to cut nanoseconds, and returns a dict. */
static PyObject *row_at(PyObject *self, PyObject *args) {
    PyObject *index;
    int cuts;
    return PyArg_ParseTuple(args, "Op", &index, &cuts) ? value_at((rows *)self, index, -1, cuts)
                                                       : NULL;
}

/* The batch that has a row, the row at which that starts, and the row's slot in it. */
static PyObject *locate(PyObject *object, PyObject *index) {
    rows *self = (rows *)object;
    int64_t row;
    const placed_batch *found = find_row(self, index, &row);
    return found ? Py_BuildValue("OLL", PyTuple_GetItem(self->handles, found - self->batches),
                                 (long long)found->start, (long long)(row - found->start))
                 : NULL;
}

/* The memory of a column of a fixed width, or None unless it is one chunk without nulls. */
static PyObject *whole_memory(PyObject *object, PyObject *Py_UNUSED(unused)) {
    rows *self = (rows *)object;
    const nock_array *array =
        Py_SIZE(self->handles) == 1 ? nock_batch_column(self->batches->batch, 0) : NULL;
    return array && !nock_array_null_count(array) ? nock_py_memory(array) : Py_NewRef(Py_None);
}

bool nock_py_add_rows_class(PyObject *module) {
    static PyMemberDef members[] = {
        {"schema", T_OBJECT_EX, offsetof(rows, schema), READONLY, NULL},
        {"num_rows", T_LONGLONG, offsetof(rows, length), READONLY, NULL},
        {"_batches", T_OBJECT_EX, offsetof(rows, handles), READONLY, NULL},
        {"_origins", T_OBJECT_EX, offsetof(rows, origins), READONLY, NULL},
        {0}};
    static PyMethodDef methods[] = {{"_row_at", row_at, METH_VARARGS, NULL},
                                    {"_locate", locate, METH_O, NULL},
                                    {"_whole_memory", whole_memory, METH_NOARGS, NULL},
                                    {0}};
    PyType_Slot slots[] = {
        {Py_tp_new, new_rows},    {Py_tp_dealloc, free_rows},   {Py_tp_traverse, traverse_rows},
        {Py_tp_members, members}, {Py_tp_methods, methods},     {Py_sq_length, count_rows},
        {Py_sq_item, item},       {Py_mp_subscript, subscript}, {0}};
    PyType_Spec spec = {"nock._nock.Rows", sizeof(rows), 0,
                        Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC, slots};
    PyObject *class_ = PyType_FromSpec(&spec);
    bool ok = PyModule_AddObjectRef(module, "Rows", class_) == 0;
    Py_XDECREF(class_);
    return ok;
}
