/* Rows and columns as lists of Python objects: the walk over nested arrays, and the containers. */
#include "values.h"

/* Kept off the stack, since types nest deeply and a thread's stack may be small. */
typedef struct scratch {
    int64_t present[BLOCK], inner[BLOCK];
    PyObject *made[BLOCK], *parts[BLOCK];
    uint8_t positions[BLOCK];
    struct scratch *deeper;
} scratch;

/* The collector of cycles would go through the new containers again and again, and find nothing.
 * It is paused only while no Python code runs, so no program sees that. */
static void pause_collector(conversion *self) { self->had_collector = PyGC_Disable(); }

static void resume_collector(const conversion *self) {
    if (self->had_collector) PyGC_Enable();
}

static bool is_interrupted(conversion *self) {
    resume_collector(self);
    bool failed = PyErr_CheckSignals() < 0;
    pause_collector(self);
    return failed;
}

/* Adds a note that names a field or row to the exception that is set. */
static void add_note(const char *format, ...) {
    PyObject *type, *exception, *traceback;
    PyErr_Fetch(&type, &exception, &traceback);
    PyErr_NormalizeException(&type, &exception, &traceback);
    va_list arguments;
    va_start(arguments, format);
    PyObject *note = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    Py_XDECREF(PyObject_CallMethod(exception, "add_note", "N", note));
    PyErr_Restore(type, exception, traceback);
}

/* Returns 0, as a maker that has made nothing does. */
static int drop(PyObject **objects, int count) {
    for (int i = 0; i < count; i++) Py_DECREF(objects[i]);
    return 0;
}

static bool make_all(plan *self, const nock_array *array, const int64_t *slots, int count,
                     PyObject **out) {
    int made = self->make(self, array, slots, count, out);
    return made == count || drop(out, made);
}

/* An object for each of up to BLOCK slots, or else none at all. What lies under a null is never
 * looked at. */
static bool convert(plan *self, const nock_array *array, const int64_t *slots, int count,
                    PyObject **out) {
    const uint8_t *bits = self->has_bitmap ? nock_array_buffer(array, 0).data : NULL;
    if (!bits || !nock_array_null_count(array)) return make_all(self, array, slots, count, out);
    scratch *own = self->scratch;
    int64_t offset = nock_array_offset(array);
    int present = 0;
    for (int i = 0; i < count; i++) {
        own->present[present] = slots[i];
        own->positions[present] = (uint8_t)i;
        present += nock_bitmap_get(bits, offset + slots[i]);
        out[i] = Py_None;
    }
    if (!make_all(self, array, own->present, present, own->made)) return false;
    for (int i = 0; i < present; i++) out[own->positions[i]] = own->made[i];
    for (int i = present; i < count; i++) Py_INCREF(Py_None);
    return true;
}

/* Structs */

/* Names the first field whose name an earlier one has. Up to it, fields and keys go in step. */
static int refuse_repeated_name(const plan *self) {
    const plan *field = self->children;
    PyObject *key;
    for (Py_ssize_t at = 0;
         PyDict_Next(self->extra, &at, &key, NULL) && !PyUnicode_Compare(key, field->name);)
        field++;
    nock_py_refuse(self, NULL, "a dict cannot hold several fields of one name");
    add_note("in field %R", field->name);
    return 0;
}

/* Each starts as a copy of `extra`, which has every key with the value None. */
static int make_dicts(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    if (count && PyDict_Size(self->extra) != self->count) return refuse_repeated_name(self);
    for (int i = 0; i < count; i++)
        if (!(out[i] = PyDict_Copy(self->extra))) return i;
    PyObject **values = self->scratch->parts;
    for (int64_t k = 0; k < self->count; k++) {
        plan *field = &self->children[k];
        if (!convert(field, nock_array_child(array, k), slots, count, values)) {
            add_note("in field %R", field->name);
            return drop(out, count);
        }
        bool ok = true;
        for (int i = 0; i < count; i++) {
            ok = ok && PyDict_SetItem(out[i], field->name, values[i]) == 0;
            Py_DECREF(values[i]);
        }
        if (!ok) return drop(out, count);
    }
    return count;
}

/* A map's keys may repeat or be unhashable, so its entries are pairs in a list. */
static int make_pairs(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    PyObject **values = self->scratch->parts;
    if (!convert(&self->children[0], nock_array_child(array, 0), slots, count, out)) return 0;
    if (!convert(&self->children[1], nock_array_child(array, 1), slots, count, values))
        return drop(out, count);
    int made = 0;
    for (PyObject *pair; made < count && (pair = PyTuple_Pack(2, out[made], values[made]));) {
        Py_DECREF(out[made]);
        out[made++] = pair;
    }
    drop(out + made, count - made);
    drop(values, count);
    return made;
}

/* Lists */

/* A list with empty places, which must stay hidden from signal handlers until it is full. */
static PyObject *start_list(int64_t length) {
    PyObject *list = length > PY_SSIZE_T_MAX ? PyErr_NoMemory() : PyList_New((Py_ssize_t)length);
    if (list) PyObject_GC_UnTrack(list);
    return list;
}

static PyObject *finish_list(PyObject *list, bool is_full) {
    PyObject_GC_Track(list);
    if (!is_full) Py_CLEAR(list);
    return list;
}

static void store_cells(PyObject **cells, PyObject *const *objects, int count) {
    for (int i = 0; i < count; i++) {
        Py_XDECREF(cells[i]);
        cells[i] = objects[i];
    }
}

/* Puts a range of slots into a list, or into the conversion's cells if that is NULL, from `at` on.
 * Returns the first slot that it has not. */
static int64_t fill_list(plan *self, scratch *own, nock_items range, int step, PyObject *list,
                         int64_t at) {
    int64_t next = range.start;
    bool is_plain = list && self->list && !nock_array_null_count(range.items);
    while (next < range.stop) {
        if (is_plain && !self->recent) {
            int count = (int)(range.stop - next < LISTED ? range.stop - next : LISTED);
            if (!self->list(self, range.items, next, count, list, (Py_ssize_t)at) ||
                is_interrupted(self->conversion))
                break;
            at += count;
            next += count;
            continue;
        }
        int count = range.stop - next < step ? (int)(range.stop - next) : step;
        for (int i = 0; i < count; i++) own->inner[i] = next + i;
        if (!convert(self, range.items, own->inner, count, own->parts)) break;
        if (list)
            for (int i = 0; i < count; i++) PyList_SetItem(list, (Py_ssize_t)at + i, own->parts[i]);
        else
            store_cells(self->conversion->cells + at, own->parts, count);
        at += count;
        if (is_interrupted(self->conversion)) break;
        next += count;
    }
    return next;
}

static PyObject *make_long_list(plan *self, nock_items range) {
    PyObject *list = start_list(range.stop - range.start);
    if (!list) return NULL;
    return finish_list(list, fill_list(self->children, self->scratch, range, BLOCK, list, 0) ==
                                 range.stop);
}

/* Makes as many lists as have their items in one block, and returns how many, or 0 on failure. */
static int make_short_lists(plan *self, const nock_list_span *span, const int64_t *slots, int count,
                            PyObject **out) {
    scratch *own = self->scratch;
    int lists = 0, items = 0, used = 0;
    for (; lists < count; lists++) {
        nock_items range = nock_span_list(span, slots[lists]);
        if (range.stop - range.start > BLOCK - items) break;
        for (int64_t i = range.start; i < range.stop; i++) own->inner[items++] = i;
    }
    if (!convert(self->children, span->items, own->inner, items, own->parts)) return 0;
    for (int k = 0; k < lists; k++) {
        nock_items range = nock_span_list(span, slots[k]);
        Py_ssize_t length = (Py_ssize_t)(range.stop - range.start);
        if (!(out[k] = PyList_New(length))) {
            drop(own->parts + used, items - used);
            return drop(out, k);
        }
        for (Py_ssize_t i = 0; i < length; i++) PyList_SetItem(out[k], i, own->parts[used++]);
    }
    return is_interrupted(self->conversion) ? drop(out, lists) : lists;
}

static int make_lists(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    nock_list_span span = nock_array_list(array, &self->conversion->err);
    int made = 0;
    for (int more = 1; more && made < count; made += more) {
        nock_items range = nock_span_list(&span, slots[made]);
        more = range.stop - range.start > BLOCK
                   ? (out[made] = make_long_list(self, range)) != NULL
                   : make_short_lists(self, &span, slots + made, count - made, out + made);
    }
    return made;
}

/* Encodings */

static int make_entries(plan *self, const nock_array *array, const int64_t *slots, int count,
                        PyObject **out) {
    nock_index_span span = nock_array_indices(array, &self->conversion->err);
    int64_t *entries = self->scratch->inner;
    for (int i = 0; i < count; i++) entries[i] = nock_span_index(&span, slots[i]);
    return convert(self->children, nock_array_dictionary(array), entries, count, out) ? count : 0;
}

static int make_runs(plan *self, const nock_array *array, const int64_t *slots, int count,
                     PyObject **out) {
    nock_place place = {0};
    int64_t *runs = self->scratch->inner;
    for (int i = 0; i < count; i++) {
        nock_get_run(array, slots[i], &place, &self->conversion->err);
        runs[i] = place.slot;
    }
    return count && convert(self->children, place.array, runs, count, out) ? count : 0;
}

static int make_members(plan *self, const nock_array *array, const int64_t *slots, int count,
                        PyObject **out) {
    for (int i = 0; i < count; i++) {
        int64_t member;
        nock_place place;
        nock_get_member(array, slots[i], &member, &place, &self->conversion->err);
        if (!convert(&self->children[member], place.array, &place.slot, 1, &out[i])) return i;
    }
    return count;
}

/* Plans */

static void plan_clear(plan *self) {
    for (int64_t i = 0; i < self->count; i++) plan_clear(&self->children[i]);
    PyMem_Free(self->children);
    nock_py_stop_sharing(self);
    Py_XDECREF(self->name);
    Py_XDECREF(self->class_);
    Py_XDECREF(self->extra);
    Py_XDECREF(self->arguments);
}

static bool plan_keys(plan *self) {
    enum { MANY_ROWS = 512 };
    self->extra = self->conversion->rows < MANY_ROWS
                      ? PyDict_New()
                      : nock_py_call("nock._dicts", "empty_row", "(L)", (long long)self->count);
    for (int64_t i = 0; self->extra && i < self->count; i++) {
        const nock_field *field = nock_type_field(self->type, i);
        PyObject *name = self->children[i].name =
            PyUnicode_DecodeUTF8(field->name, (Py_ssize_t)field->name_size, "surrogateescape");
        if (!name || PyDict_SetItem(self->extra, name, Py_None) < 0) return false;
    }
    return self->extra != NULL;
}

static const nock_type *child_type(const nock_type *type, int64_t i) {
    nock_type_id id = nock_type_get_id(type);
    return id == NOCK_DICTIONARY ? nock_type_values(type)
                                 : nock_type_field(type, id == NOCK_RUN_END_ENCODED ? 1 : i)->type;
}

static bool plan_fill(plan *self, const nock_type *type, conversion *whole, scratch *above) {
    if (!above->deeper) {
        if (!(above->deeper = PyMem_Malloc(sizeof *above))) return PyErr_NoMemory();
        above->deeper->deeper = NULL;
    }
    nock_type_id id = nock_type_get_id(type);
    *self = (plan){.type = type, .conversion = whole, .scratch = above->deeper};
    self->make = id == NOCK_STRUCT                                   ? make_dicts
                 : id == NOCK_DICTIONARY                             ? make_entries
                 : id == NOCK_RUN_END_ENCODED                        ? make_runs
                 : id == NOCK_SPARSE_UNION || id == NOCK_DENSE_UNION ? make_members
                 : nock_type_is_nested(type)                         ? make_lists
                                                                     : NULL;
    self->has_bitmap = id != NOCK_NULL && self->make != make_runs && self->make != make_members;
    if (!self->make) return nock_py_plan_flat(self);

    int64_t count =
        id == NOCK_DICTIONARY || id == NOCK_RUN_END_ENCODED ? 1 : nock_type_field_count(type);
    self->children = PyMem_Calloc((size_t)count + 1, sizeof *self->children);
    if (!self->children) return PyErr_NoMemory();
    self->count = count;
    for (int64_t i = 0; i < count; i++)
        if (!plan_fill(&self->children[i], child_type(type, i), whole, self->scratch)) return false;
    if (id == NOCK_MAP) self->children->make = make_pairs;
    return id != NOCK_STRUCT || plan_keys(self);
}

/* Whole columns */

/* A conversion, with a plan for a column or for rows. */
typedef struct nock_py_job {
    conversion whole;
    plan root;
    int64_t column;
    scratch top;
} job;

static void job_start(job *self, int64_t rows, bool cuts_nanoseconds) {
    self->whole = (conversion){.rows = rows, .cuts_nanoseconds = cuts_nanoseconds};
    self->root = (plan){0};
    self->top.deeper = NULL;
}

/* A `column` of -1 stands for the rows, as dicts. */
static bool job_plan(job *self, const nock_schema *schema, int64_t column) {
    plan_clear(&self->root);
    self->root = (plan){0};
    self->column = column;
    if (column >= nock_schema_field_count(schema))
        return PyErr_Format(PyExc_IndexError, "there is no column %lld", (long long)column);
    const nock_type *type =
        column < 0 ? nock_schema_type(schema) : nock_schema_field(schema, column)->type;
    return plan_fill(&self->root, type, &self->whole, &self->top);
}

static void job_end(job *self) {
    plan_clear(&self->root);
    for (scratch *own = self->top.deeper, *next; own; own = next) {
        next = own->deeper;
        PyMem_Free(own);
    }
}

static const nock_array *array_of(const nock_batch *batch, int64_t column) {
    return column < 0 ? nock_batch_array(batch) : nock_batch_column(batch, column);
}

/* A block that fails is tried again one row at a time, to find the first row that does. */
static bool put_rows(plan *self, scratch *own, const nock_array *array, PyObject *list,
                     int64_t at) {
    nock_items range = {array, 0, nock_array_length(array)};
    range.start = fill_list(self, own, range, BLOCK, list, at);
    if (range.start == range.stop) return true;
    if (!self->conversion->has_refused) return false;
    PyErr_Clear();
    int64_t row = fill_list(self, own, range, 1, list, at + range.start);
    if (row == range.stop) return true;
    row += at;
    add_note("in row %lld", (long long)row);
    return false;
}

static PyObject *list_of(job *self, const nock_schema *schema, nock_batch *const *batches,
                         int64_t column) {
    if (!job_plan(self, schema, column)) return NULL;
    pause_collector(&self->whole);
    PyObject *list = self->whole.cells ? NULL : start_list(self->whole.rows);
    bool ok = list || self->whole.cells;
    for (int64_t at = 0; ok && *batches; at += nock_batch_length(*batches++))
        ok = put_rows(&self->root, &self->top, array_of(*batches, column), list, at);
    resume_collector(&self->whole);
    return list ? finish_list(list, ok) : ok ? Py_NewRef(Py_None) : NULL;
}

/* The memory of a NumPy array of objects, which nothing else uses, for the length of this call. */
static bool find_cells(conversion *self, PyObject *array) {
    Py_buffer view;
    if (PyObject_GetBuffer(array, &view, PyBUF_WRITABLE | PyBUF_FORMAT | PyBUF_ND) < 0)
        return false;
    bool fits =
        view.format && strcmp(view.format, "O") == 0 && view.len / view.itemsize == self->rows;
    self->cells = view.buf;
    PyBuffer_Release(&view);
    return fits || PyErr_Format(PyExc_ValueError, "expected an object for each row");
}

/* The rows of some batches as dicts, or the values of a column unless that is -1. They go into a
 * NumPy array if one is given, and otherwise into a new list. */
FUNCTION(to_pylist) {
    nock_schema *schema;
    PyObject *tuple, *array = NULL;
    long long column;
    int cuts;
    if (!PyArg_ParseTuple(args, "O&OLp|O", nock_py_schema, &schema, &tuple, &column, &cuts, &array))
        return NULL;
    nock_batch **batches = nock_py_items(tuple, nock_py_batch);
    if (!batches) return NULL;
    job self;
    job_start(&self, nock_py_row_count(batches), cuts);
    PyObject *list =
        !array || find_cells(&self.whole, array) ? list_of(&self, schema, batches, column) : NULL;
    job_end(&self);
    PyMem_Free(batches);
    return list;
}

/* A list of values for each column. */
FUNCTION(to_lists) {
    nock_schema *schema;
    PyObject *tuple;
    int cuts;
    if (!PyArg_ParseTuple(args, "O&Op", nock_py_schema, &schema, &tuple, &cuts)) return NULL;
    nock_batch **batches = nock_py_items(tuple, nock_py_batch);
    if (!batches) return NULL;
    job self;
    job_start(&self, nock_py_row_count(batches), cuts);
    PyObject *lists = PyList_New(0);
    for (int64_t i = 0; lists && i < nock_schema_field_count(schema); i++) {
        PyObject *list = list_of(&self, schema, batches, i);
        if (!list) add_note("in column '%s'", nock_schema_field(schema, i)->name);
        if (!list || PyList_Append(lists, list) < 0) Py_CLEAR(lists);
        Py_XDECREF(list);
    }
    job_end(&self);
    PyMem_Free(batches);
    return lists;
}

/* Single values */

void nock_py_job_release(job *self) {
    if (self) job_end(self);
    PyMem_Free(self);
}

static job *new_job(const nock_batch *batch, int64_t column) {
    job *self = PyMem_Malloc(sizeof *self);
    if (!self) return (void *)PyErr_NoMemory();
    job_start(self, 1, false);
    if (job_plan(self, nock_batch_schema(batch), column)) return self;
    nock_py_job_release(self);
    return NULL;
}

/* The job is taken while it is in use, since a zone or a signal handler may run Python code that
 * asks for another value. */
PyObject *nock_py_value(job **idle, const nock_batch *batch, int64_t start, int64_t row,
                        int64_t column, bool cuts_nanoseconds) {
    job *self = *idle;
    if (self && self->column == column)
        *idle = NULL;
    else if (!(self = new_job(batch, column)))
        return NULL;
    self->whole.cuts_nanoseconds = cuts_nanoseconds;
    self->whole.has_refused = false;
    PyObject *value;
    pause_collector(&self->whole);
    if (!convert(&self->root, array_of(batch, column), &(int64_t){row - start}, 1, &value))
        value = NULL;
    resume_collector(&self->whole);
    if (self->whole.has_refused) add_note("in row %lld", (long long)row);
    if (*idle)
        nock_py_job_release(self);
    else
        *idle = self;
    return value;
}

PyMethodDef nock_py_value_functions[] = {ENTRY(to_pylist), ENTRY(to_lists), {0}};
