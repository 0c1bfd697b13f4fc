/* Tables side by side, each a tuple of batches with boundaries of its own. */
#include "binding.h"

/* A place among the rows of a table. */
typedef struct cursor {
    nock_batch **batches, **next; /* they end with NULL */
    int64_t row;                  /* in the next batch */
} cursor;

static bool cursor_start(cursor *self, PyObject *batches) {
    self->next = self->batches = nock_py_items(batches, nock_py_batch);
    return self->batches != NULL;
}

/* The most rows that lie in one batch for all of the cursors, or 0 at the end of any. */
static int64_t common_rows(cursor *cursors, Py_ssize_t count) {
    int64_t least = count ? INT64_MAX : 0;
    for (cursor *self = cursors; self < cursors + count; self++) {
        for (; *self->next && self->row == nock_batch_length(*self->next); self->next++)
            self->row = 0;
        int64_t left = *self->next ? nock_batch_length(*self->next) - self->row : 0;
        if (left < least) least = left;
    }
    return least;
}

/* The next rows, or just their first column. */
static nock_array *take(cursor *self, int64_t rows, bool first_column, nock_error *err) {
    const nock_array *array =
        first_column ? nock_batch_column(*self->next, 0) : nock_batch_array(*self->next);
    self->row += rows;
    return rows == nock_array_length(array) ? nock_array_retain(array)
                                            : nock_array_slice(array, self->row - rows, rows, err);
}

/* Whether two equally long tables, or just their first columns, hold the same values. */
FUNCTION(same_values) {
    PyObject *left, *right;
    int first_column;
    if (!PyArg_ParseTuple(args, "OOp", &left, &right, &first_column)) return NULL;
    cursor pair[2] = {0};
    nock_error err = {0};
    bool ok = cursor_start(&pair[0], left) && cursor_start(&pair[1], right), is_same = ok;
    for (int64_t rows; is_same && (rows = common_rows(pair, 2));) {
        nock_array *a = take(&pair[0], rows, first_column, &err);
        nock_array *b = take(&pair[1], rows, first_column, &err);
        is_same = a && b && nock_array_equal(a, b);
        nock_array_release(a);
        nock_array_release(b);
    }
    PyMem_Free(pair[0].batches);
    PyMem_Free(pair[1].batches);
    return !ok ? NULL : err.code ? nock_py_raise(&err) : PyBool_FromLong(is_same);
}

/* Whether two fields have the same type. */
FUNCTION(same_type) {
    const nock_field *a, *b;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_field, &a, nock_py_field, &b)) return NULL;
    return PyBool_FromLong(nock_type_equal(a->type, b->type));
}

/* The columns of a table that is being put together. */
typedef struct joining {
    Py_ssize_t count;
    nock_field *fields;
    cursor *cursors;
    const nock_array **arrays;
    PyObject *names; /* a tuple of the bytes that the fields point into */
} joining;

static bool add_column(joining *self, Py_ssize_t i, PyObject *name, PyObject *column) {
    nock_schema *single;
    nock_bytes text;
    PyObject *batches, *bytes = nock_py_name_bytes(name);
    if (!bytes || PyTuple_SetItem(self->names, i, bytes) < 0 || !nock_py_bytes(bytes, &text) ||
        !PyArg_ParseTuple(column, "O&O", nock_py_schema, &single, &batches))
        return false;
    self->fields[i] = *nock_schema_field(single, 0);
    self->fields[i].name = text.data;
    self->fields[i].name_size = text.size;
    return cursor_start(&self->cursors[i], batches);
}

static bool check_lengths(const joining *self, nock_error *err) {
    long long first = 0;
    for (Py_ssize_t i = 0; i < self->count; i++) {
        long long rows = nock_py_row_count(self->cursors[i].batches);
        if (!i) first = rows;
        if (rows != first)
            return nock_fail(err, NOCK_INVALID, "column '%s' has %lld rows, but '%s' has %lld",
                             self->fields[i].name, rows, self->fields[0].name, first);
    }
    return true;
}

static PyObject *joined_batches(joining *self, const nock_schema *schema) {
    nock_error err = {0};
    PyObject *list = PyList_New(0);
    for (int64_t rows; list && (rows = common_rows(self->cursors, self->count));) {
        for (Py_ssize_t i = 0; i < self->count; i++)
            self->arrays[i] = take(&self->cursors[i], rows, true, &err);
        PyObject *batch =
            nock_py_wrap_batch(nock_batch_create(schema, self->arrays, rows, &err), &err);
        for (Py_ssize_t i = 0; i < self->count; i++) nock_array_release(self->arrays[i]);
        if (!batch || PyList_Append(list, batch) < 0) Py_CLEAR(list);
        Py_XDECREF(batch);
    }
    return nock_py_as_tuple(list);
}

static PyObject *joined_table(joining *self, const nock_schema *model) {
    nock_error err = {0};
    check_lengths(self, &err);
    nock_metadata metadata = nock_schema_metadata(model);
    nock_schema *schema = nock_schema_create(self->fields, self->count, &metadata, &err);
    PyObject *handle = nock_py_wrap_schema(schema, &err);
    return handle ? Py_BuildValue("NN", handle, joined_batches(self, schema)) : NULL;
}

/* The schema and batches of a table, from a list of names and one of columns, each a pair of its
 * own schema and batches. The schema's metadata comes from `like`, unless that is None. */
FUNCTION(table_of_columns) {
    PyObject *names, *columns, *like;
    nock_schema *model = NULL;
    if (!PyArg_ParseTuple(args, "O!O!O", &PyList_Type, &names, &PyList_Type, &columns, &like) ||
        (like != Py_None && !nock_py_schema(like, &model)))
        return NULL;
    Py_ssize_t count = Py_SIZE(columns);
    if (Py_SIZE(names) != count) return PyErr_Format(PyExc_ValueError, "a column lacks a name");
    joining self = {count, PyMem_Calloc((size_t)count + 1, sizeof *self.fields),
                    PyMem_Calloc((size_t)count + 1, sizeof *self.cursors),
                    PyMem_Calloc((size_t)count + 1, sizeof *self.arrays), PyTuple_New(count)};
    bool ok = self.fields && self.cursors && self.arrays && self.names;
    if (!ok) PyErr_NoMemory();
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = add_column(&self, i, PyList_GetItem(names, i), PyList_GetItem(columns, i));
    PyObject *table = ok ? joined_table(&self, model) : NULL;
    for (Py_ssize_t i = 0; self.cursors && i < count; i++) PyMem_Free(self.cursors[i].batches);
    PyMem_Free(self.fields);
    PyMem_Free(self.cursors);
    PyMem_Free(self.arrays);
    Py_XDECREF(self.names);
    return table;
}

PyMethodDef nock_py_table_functions[] = {
    ENTRY(same_values), ENTRY(same_type), ENTRY(table_of_columns), {0}};
