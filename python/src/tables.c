/* Tables side by side, each a tuple of batches with boundaries of its own. */
#include "binding.h"

/* A place among the rows of a table, or of its first column. */
typedef struct cursor {
    const nock_array **chunks, **next; /* they end with NULL */
    int64_t row;                       /* in the next chunk */
} cursor;

static int as_rows(PyObject *capsule, void *out) {
    nock_batch *batch;
    return nock_py_batch(capsule, &batch) && (*(const nock_array **)out = nock_batch_array(batch));
}

static int as_first_column(PyObject *capsule, void *out) {
    nock_batch *batch;
    if (!nock_py_batch(capsule, &batch)) return 0;
    *(const nock_array **)out = nock_batch_column(batch, 0);
    return 1;
}

static bool cursor_start(cursor *self, PyObject *batches, bool first_column) {
    self->next = self->chunks = nock_py_items(batches, first_column ? as_first_column : as_rows);
    return self->chunks != NULL;
}

/* The most rows that lie in one chunk for all of the cursors, or 0 at the end of any. */
static int64_t common_rows(cursor *cursors, Py_ssize_t count) {
    int64_t least = count ? INT64_MAX : 0;
    for (cursor *self = cursors; self < cursors + count; self++) {
        for (; *self->next && self->row == nock_array_length(*self->next); self->next++)
            self->row = 0;
        int64_t left = *self->next ? nock_array_length(*self->next) - self->row : 0;
        if (left < least) least = left;
    }
    return least;
}

static nock_array *take(cursor *self, int64_t rows, nock_error *err) {
    const nock_array *array = *self->next;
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
    bool ok =
        cursor_start(&pair[0], left, first_column) && cursor_start(&pair[1], right, first_column);
    bool is_same = ok;
    for (int64_t rows; is_same && (rows = common_rows(pair, 2));) {
        nock_array *a = take(&pair[0], rows, &err);
        nock_array *b = take(&pair[1], rows, &err);
        is_same = a && b && nock_array_equal(a, b);
        nock_array_release(a);
        nock_array_release(b);
    }
    PyMem_Free(pair[0].chunks);
    PyMem_Free(pair[1].chunks);
    return !ok ? NULL : err.code ? nock_py_raise(&err) : PyBool_FromLong(is_same);
}

/* Whether two fields have the same type. */
FUNCTION(same_type) {
    const nock_field *a, *b;
    if (!PyArg_ParseTuple(args, "O&O&", nock_py_field, &a, nock_py_field, &b)) return NULL;
    return PyBool_FromLong(nock_type_equal(a->type, b->type));
}

/* What a column's field and cursor point into. */
typedef struct column_parts {
    PyObject *name, *handles;
    const nock_array *shared[2]; /* in the place of the handles: one chunk, and NULL */
} column_parts;

/* The columns of a table that is being put together. */
typedef struct joining {
    Py_ssize_t count;
    nock_field *fields;
    cursor *cursors;
    const nock_array **arrays;
    column_parts *parts;
    PyObject *convert, *numpy_class; /* both NULL if every column comes as handles */
} joining;

static bool add_column(joining *self, Py_ssize_t i, PyObject *name, PyObject *column) {
    column_parts *own = &self->parts[i];
    nock_field *field = &self->fields[i];
    nock_bytes text;
    if (!(own->name = nock_py_name_bytes(name)) || !nock_py_bytes(own->name, &text)) return false;
    if ((PyObject *)Py_TYPE(column) == self->numpy_class &&
        (own->shared[0] = nock_py_shared_numbers(column))) {
        field->type = nock_array_type(own->shared[0]);
        self->cursors[i].next = own->shared;
    } else {
        nock_schema *single;
        PyObject *batches;
        own->handles = self->convert
                           ? PyObject_CallFunctionObjArgs(self->convert, column, name, NULL)
                           : Py_NewRef(column);
        if (!own->handles ||
            !PyArg_ParseTuple(own->handles, "O&O", nock_py_schema, &single, &batches) ||
            !cursor_start(&self->cursors[i], batches, true))
            return false;
        *field = *nock_schema_field(single, 0);
    }
    field->name = text.data;
    field->name_size = text.size;
    return true;
}

static bool check_lengths(const joining *self, nock_error *err) {
    long long first = 0;
    for (Py_ssize_t i = 0; i < self->count; i++) {
        long long rows = 0;
        for (const nock_array **chunk = self->cursors[i].next; *chunk; chunk++) {
            int64_t length = nock_array_length(*chunk);
            rows = length > INT64_MAX - rows ? INT64_MAX : rows + length;
        }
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
            self->arrays[i] = take(&self->cursors[i], rows, &err);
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
    PyObject *batches = handle ? joined_batches(self, schema) : NULL;
    PyObject *table = batches ? PyTuple_Pack(2, handle, batches) : NULL;
    Py_XDECREF(handle);
    Py_XDECREF(batches);
    return table;
}

/* Nothing else has the two lists, so they do not change meanwhile. */
static PyObject *join(joining self, PyObject *names, PyObject *columns, const nock_schema *model) {
    if (Py_SIZE(names) != Py_SIZE(columns))
        return PyErr_Format(PyExc_ValueError, "a column lacks a name");
    self.count = Py_SIZE(columns);
    /* One allocation holds the four lists. Those that may need the widest alignment come first. */
    self.fields = PyMem_Calloc((size_t)self.count, sizeof *self.fields + sizeof *self.cursors +
                                                       sizeof *self.parts + sizeof *self.arrays);
    if (!self.fields) return PyErr_NoMemory();
    self.cursors = (void *)(self.fields + self.count);
    self.parts = (void *)(self.cursors + self.count);
    self.arrays = (void *)(self.parts + self.count);
    bool ok = true;
    for (Py_ssize_t i = 0; ok && i < self.count; i++)
        ok = add_column(&self, i, PyList_GetItem(names, i), PyList_GetItem(columns, i));
    PyObject *table = ok ? joined_table(&self, model) : NULL;
    for (Py_ssize_t i = 0; i < self.count; i++) {
        PyMem_Free(self.cursors[i].chunks);
        nock_array_release(self.parts[i].shared[0]);
        Py_XDECREF(self.parts[i].name);
        Py_XDECREF(self.parts[i].handles);
    }
    PyMem_Free(self.fields);
    return table;
}

/* The schema and batches of a table, from a list of names and one of columns, each a pair of its
 * own schema and batches. The schema's metadata comes from `like`, unless that is None. */
FUNCTION(table_of_columns) {
    PyObject *names, *columns, *like;
    nock_schema *model = NULL;
    if (!PyArg_ParseTuple(args, "O!O!O", &PyList_Type, &names, &PyList_Type, &columns, &like) ||
        (like != Py_None && !nock_py_schema(like, &model)))
        return NULL;
    return join((joining){0}, names, columns, model);
}

/* The same from a dict, a function that makes such a pair of a column and its name, and NumPy's
 * class of arrays or None. Arrays that can be shared as they are do not go through the function. */
FUNCTION(table_of_dict) {
    joining self = {0};
    PyObject *dict;
    if (!PyArg_UnpackTuple(args, "table_of_dict", 3, 3, &dict, &self.convert, &self.numpy_class))
        return NULL;
    PyObject *names = PyDict_Keys(dict), *columns = names ? PyDict_Values(dict) : NULL;
    PyObject *table = columns ? join(self, names, columns, NULL) : NULL;
    Py_XDECREF(names);
    Py_XDECREF(columns);
    return table;
}

PyMethodDef nock_py_table_functions[] = {
    ENTRY(same_values), ENTRY(same_type), ENTRY(table_of_columns), ENTRY(table_of_dict), {0}};
