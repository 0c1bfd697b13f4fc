/* Batches of a known schema from Python values. */
#include "objects.h"

#define KIND(name) (1U << OBJECT_##name)
#define SEQUENCES (KIND(LIST) | KIND(TUPLE))
#define ORDINAL_OF_1970 719163

/* What is worked out once for each type in a column, not once for each value. */
typedef struct target {
    nock_builder *builder;
    const nock_type *type;
    nock_type_id id;
    unsigned kinds;      /* the kinds of object that it takes */
    PyTypeObject *usual; /* int, float, bool or str, if such a value goes to the builder as it is */
    PyObject *name;      /* as a field of its parent */
    int64_t count;
    struct target *children; /* the one child of a dictionary or of runs is its values */
} target;

enum { DAYS, SECONDS, MICROSECONDS, TOORDINAL, UUID_BYTES, EPOCH, UTC_EPOCH, CONSTANTS };

typedef struct building {
    object_walk walk;
    PyObject *only;                 /* the class that a column's type was guessed from, or None */
    PyObject *constants[CONSTANTS]; /* lent by `CONSTANTS` in nock._objects */
} building;

static bool is_between(nock_type_id id, nock_type_id first, nock_type_id last) {
    return id >= first && id <= last;
}

static bool is_float(nock_type_id id) { return is_between(id, NOCK_FLOAT16, NOCK_FLOAT64); }

static bool is_decimal(nock_type_id id) { return is_between(id, NOCK_DECIMAL32, NOCK_DECIMAL256); }

static bool is_encoding(nock_type_id id) {
    return id == NOCK_DICTIONARY || id == NOCK_RUN_END_ENCODED;
}

static bool is_union(nock_type_id id) { return id == NOCK_SPARSE_UNION || id == NOCK_DENSE_UNION; }

static unsigned kinds_taken(const nock_type *type) {
    nock_type_id id = nock_type_get_id(type);
    const char *extension = nock_type_extension_name(type);
    if (id == NOCK_BOOL || (id == NOCK_INT8 && extension && !strcmp(extension, "arrow.bool8")))
        return KIND(BOOL);
    if (is_between(id, NOCK_INT8, NOCK_FLOAT64)) return KIND(INT) | KIND(FLOAT);
    if (is_decimal(id)) return KIND(INT) | KIND(DECIMAL);
    if (is_between(id, NOCK_DATE32, NOCK_DATE64)) return KIND(INT) | KIND(DATE);
    if (is_between(id, NOCK_TIME32, NOCK_TIME64)) return KIND(INT) | KIND(TIME);
    if (id == NOCK_TIMESTAMP) return KIND(INT) | KIND(DATETIME);
    if (id == NOCK_DURATION) return KIND(INT) | KIND(TIMEDELTA);
    if (is_between(id, NOCK_INTERVAL_MONTHS, NOCK_INTERVAL_MONTH_DAY_NANO))
        return KIND(INTERVAL) | KIND(TUPLE);
    if (is_between(id, NOCK_UTF8, NOCK_BINARY_VIEW)) return KIND(STR) | KIND(BYTES);
    if (id == NOCK_FIXED_SIZE_BINARY) return KIND(BYTES) | KIND(UUID);
    if (is_between(id, NOCK_LIST, NOCK_FIXED_SIZE_LIST)) return SEQUENCES;
    if (id == NOCK_MAP || id == NOCK_STRUCT) return SEQUENCES | KIND(DICT);
    return 0;
}

static void target_clear(target *self) {
    for (int64_t i = 0; i < self->count; i++) target_clear(&self->children[i]);
    PyMem_Free(self->children);
    Py_XDECREF(self->name);
}

static bool target_fill(target *self, nock_builder *builder, nock_error *err) {
    if (!builder) return false;
    const nock_type *type = nock_builder_type(builder);
    nock_type_id id = nock_type_get_id(type);
    if (is_encoding(id)) {
        /* The builder of an encoding takes flat values itself, which is quicker. */
        const nock_type *values =
            id == NOCK_DICTIONARY ? nock_type_values(type) : nock_type_field(type, 1)->type;
        if (!nock_type_is_nested(values) && !is_encoding(nock_type_get_id(values))) type = values;
        id = nock_type_get_id(type);
    }
    self->builder = builder;
    self->type = type;
    self->id = id;
    self->kinds = kinds_taken(type);
    self->usual = id == NOCK_BOOL             ? &PyBool_Type
                  : is_float(id)              ? &PyFloat_Type
                  : self->kinds & KIND(FLOAT) ? &PyLong_Type
                  : self->kinds & KIND(STR)   ? &PyUnicode_Type
                                              : NULL;
    int64_t count = is_encoding(id) ? 1 : nock_type_field_count(type);
    self->children = PyMem_Calloc((size_t)count + 1, sizeof *self->children);
    if (!self->children) return nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    self->count = count;
    for (int64_t i = 0; i < count; i++) {
        target *child = &self->children[i];
        if (!target_fill(child, nock_builder_child(builder, i, err), err)) return false;
        if (is_encoding(id) || is_union(id)) self->kinds |= child->kinds;
        if (id != NOCK_STRUCT) continue;
        const nock_field *field = nock_type_field(type, i);
        child->name = PyUnicode_DecodeUTF8(field->name, field->name_size, "surrogateescape");
        if (!child->name) return nock_py_fail(err);
        PyUnicode_InternInPlace(&child->name);
    }
    return true;
}

static bool refuse(building *b, const target *self, const char *what) {
    char *type = nock_type_text(self->type, &b->walk.err);
    if (type) nock_fail(&b->walk.err, NOCK_VALUE_DOES_NOT_FIT, "%s does not fit %s", what, type);
    nock_free(type);
    return false;
}

static inline bool put_str(building *b, const target *self, PyObject *value) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    return text ? nock_append_bytes(self->builder, (nock_bytes){text, size}, &b->walk.err)
                : nock_py_walk_catch(&b->walk);
}

/* Takes over `bytes`, which is NULL if an exception is set. */
static bool put_bytes(building *b, const target *self, PyObject *bytes) {
    nock_bytes value;
    bool ok = bytes && nock_py_bytes(bytes, &value)
                  ? nock_append_bytes(self->builder, value, &b->walk.err)
                  : nock_py_walk_catch(&b->walk);
    Py_XDECREF(bytes);
    return ok;
}

static bool put_decimal(building *b, const target *self, PyObject *value) {
    PyObject *text = PyObject_Str(value);
    Py_ssize_t size;
    const char *digits = text ? PyUnicode_AsUTF8AndSize(text, &size) : NULL;
    bool ok = digits ? nock_append_decimal(self->builder, (nock_bytes){digits, size}, &b->walk.err)
                     : nock_py_walk_catch(&b->walk);
    Py_XDECREF(text);
    return ok;
}

static bool put_big_int(building *b, const target *self, PyObject *value) {
    unsigned long long big = PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred()) return nock_append_uint(self->builder, big, &b->walk.err);
    PyErr_Clear();
    return refuse(b, self, "an int of more than 64 bits");
}

static inline bool put_int(building *b, const target *self, PyObject *value) {
    int overflow;
    long long number = PyLong_AsLongLongAndOverflow(value, &overflow);
    return overflow ? put_big_int(b, self, value)
                    : nock_append_int(self->builder, number, &b->walk.err);
}

/* Takes over `number`, an int that is known to be small, or NULL if an exception is set. */
static bool take_long(PyObject *number, long *out) {
    if (!number) return false;
    *out = PyLong_AsLong(number);
    Py_DECREF(number);
    return true;
}

/* The limited API has no access to the fields of a datetime, so every time but a date is read as
 * the timedelta from its origin. */
static PyObject *since_origin(building *b, const target *self, PyObject *value, object_kind kind) {
    if (kind == OBJECT_TIMEDELTA) return Py_NewRef(value);
    if (kind == OBJECT_TIME)
        return PyObject_CallMethod(b->walk.helpers, "since_midnight", "O", value);
    bool has_zone = nock_type_zone(self->type) != NULL;
    PyObject *delta = PyNumber_Subtract(value, b->constants[has_zone ? UTC_EPOCH : EPOCH]);
    if (!delta && PyErr_ExceptionMatches(PyExc_TypeError))
        PyErr_SetString(PyExc_TypeError, has_zone
                                             ? "the datetime has no zone, but its column has one"
                                             : "the datetime has a zone, but its column has none");
    return delta;
}

/* A time as a count of the type's unit. `nanoseconds` is less than a second, and not negative. */
static bool put_count(building *b, const target *self, int64_t seconds, int64_t nanoseconds) {
    static const int64_t powers[] = {1, 1000, 1000000, 1000000000};
    nock_unit unit = nock_type_unit(self->type);
    int64_t per_second = powers[unit], step = powers[NOCK_NANO - unit], part = nanoseconds / step;
    if (part * step != nanoseconds) return refuse(b, self, "the fraction of a second");
    if (seconds < 0) {
        seconds++;
        part -= per_second;
    }
    if (part < 0 ? seconds < (INT64_MIN - part) / per_second
                 : seconds > (INT64_MAX - part) / per_second)
        return refuse(b, self, "a time that far from zero");
    return nock_append_int(self->builder, seconds * per_second + part, &b->walk.err);
}

static bool put_time(building *b, const target *self, PyObject *value, object_kind kind,
                     long nanoseconds) {
    long days = 0, seconds = 0, microseconds = 0;
    bool ok;
    if (kind == OBJECT_DATE) {
        ok = take_long(PyObject_CallFunctionObjArgs(b->constants[TOORDINAL], value, NULL), &days);
        days -= ORDINAL_OF_1970;
    } else {
        PyObject *delta = since_origin(b, self, value, kind);
        ok = delta && take_long(PyObject_GetAttr(delta, b->constants[DAYS]), &days) &&
             take_long(PyObject_GetAttr(delta, b->constants[SECONDS]), &seconds) &&
             take_long(PyObject_GetAttr(delta, b->constants[MICROSECONDS]), &microseconds);
        Py_XDECREF(delta);
    }
    if (!ok) return nock_py_walk_catch(&b->walk);
    if (kind != OBJECT_DATE)
        return put_count(b, self, days * INT64_C(86400) + seconds,
                         microseconds * 1000 + nanoseconds);
    return nock_append_int(self->builder, self->id == NOCK_DATE32 ? days : days * INT64_C(86400000),
                           &b->walk.err);
}

static bool put_interval(building *b, const target *self, PyObject *value) {
    int months, days;
    long long nanoseconds;
    return PyArg_ParseTuple(value, "iiL;an interval is three ints: months, days and nanoseconds",
                            &months, &days, &nanoseconds)
               ? nock_append_interval(self->builder, months, days, nanoseconds, &b->walk.err)
               : nock_py_walk_catch(&b->walk);
}

static bool put_slowly(building *b, const target *self, PyObject *value);

/* This runs no Python code, so it needs no reference to the value. */
static inline bool put_usual(building *b, const target *self, PyObject *value) {
    if (self->usual == &PyLong_Type) return put_int(b, self, value);
    if (self->usual == &PyFloat_Type)
        return nock_append_float(self->builder, PyFloat_AsDouble(value), &b->walk.err);
    if (self->usual == &PyUnicode_Type) return put_str(b, self, value);
    return nock_append_bool(self->builder, value == Py_True, &b->walk.err);
}

static inline bool put(building *b, const target *self, PyObject *value) {
    return Py_TYPE(value) == self->usual ? put_usual(b, self, value) : put_slowly(b, self, value);
}

/* The elements of a list, the entries of a map, or the fields of a struct by position. */
static bool put_items(building *b, const target *self, PyObject *items) {
    bool is_struct = self->id == NOCK_STRUCT;
    Py_ssize_t count = Py_SIZE(items);
    if (is_struct && count != self->count)
        return nock_fail(&b->walk.err, NOCK_VALUE_DOES_NOT_FIT, "expected %lld values, not %zd",
                         (long long)self->count, count);
    if (self->id == NOCK_FIXED_SIZE_LIST && count != nock_type_list_size(self->type))
        return refuse(b, self, "a list of another length");
    for (Py_ssize_t i = 0; i < count; i++) {
        const target *child = &self->children[is_struct ? i : 0];
        PyObject *item = nock_py_item(&b->walk, items, i);
        bool ok = item && put(b, child, item);
        Py_XDECREF(item);
        if (!ok)
            return is_struct ? nock_py_walk_in_field(&b->walk, child->name)
                             : nock_py_walk_in_item(&b->walk, i);
    }
    return nock_append_nested(self->builder, &b->walk.err);
}

/* Fails if the dict has a key that is not the name of a field. */
static bool check_keys(building *b, const target *self, PyObject *dict) {
    PyObject *key;
    for (Py_ssize_t at = 0; PyDict_Next(dict, &at, &key, NULL);) {
        if (!PyUnicode_Check(key)) return refuse(b, self, "a key that is not a str");
        int64_t i = 0;
        while (i < self->count && PyUnicode_Compare(key, self->children[i].name)) i++;
        if (i < self->count) continue;
        nock_fail(&b->walk.err, NOCK_SCHEMA_DIFFERS, "the schema has no such field");
        return nock_py_walk_in_field(&b->walk, key);
    }
    return true;
}

static bool put_fields(building *b, const target *self, PyObject *dict) {
    Py_ssize_t found = 0;
    for (int64_t i = 0; i < self->count; i++) {
        const target *field = &self->children[i];
        PyObject *value = PyDict_GetItemWithError(dict, field->name);
        if (!value && PyErr_Occurred()) return nock_py_walk_catch(&b->walk);
        found += value != NULL;
        value = Py_NewRef(value ? value : Py_None);
        bool ok = put(b, field, value);
        Py_DECREF(value);
        if (!ok) return nock_py_walk_in_field(&b->walk, field->name);
    }
    return (found == PyDict_Size(dict) || check_keys(b, self, dict)) &&
           nock_append_nested(self->builder, &b->walk.err);
}

/* Takes over `other`, which stands for a value, or is NULL if an exception is set. */
static bool put_instead(building *b, const target *self, PyObject *other) {
    bool ok = other ? put(b, self, other) : nock_py_walk_catch(&b->walk);
    Py_XDECREF(other);
    return ok;
}

static bool put_float(building *b, const target *self, double value) {
    if (is_float(self->id)) return nock_append_float(self->builder, value, &b->walk.err);
    /* Beyond this size every float is whole. Python refuses what is not finite. */
    bool is_whole = !(value > -1e18 && value < 1e18) || value == (double)(int64_t)value;
    return is_whole ? put_instead(b, self, PyLong_FromDouble(value))
                    : refuse(b, self, "a float that is not a whole number");
}

/* A union's value goes to the first member that is made for its class, or else that takes it. */
static const target *child_for(const target *self, PyObject *value, object_kind kind) {
    const target *first = NULL;
    for (int64_t i = 0; i < self->count; i++) {
        const target *child = &self->children[i];
        if (child->usual == Py_TYPE(value)) return child;
        if (!first && child->kinds & 1U << kind) first = child;
    }
    return first;
}

static bool put_slowly(building *b, const target *self, PyObject *value) {
    nock_error *err = &b->walk.err;
    object_kind kind = nock_py_kind(&b->walk, value);
    if (kind == OBJECT_NONE) return nock_append_null(self->builder, err);
    if (kind == OBJECT_OTHER)
        return put_instead(b, self, PyObject_CallMethod(b->walk.helpers, "plain", "(O)", value));
    PyObject *whole = value;
    long nanoseconds = 0;
    if (kind == OBJECT_WITH_NANOSECONDS) {
        if (!PyArg_ParseTuple(whole, "Ol", &value, &nanoseconds))
            return nock_py_walk_catch(&b->walk);
        kind = nock_py_kind(&b->walk, value);
    }
    if (!(self->kinds & 1U << kind)) return refuse(b, self, nock_py_kind_name(kind));
    if (is_encoding(self->id) || is_union(self->id))
        return put(b, child_for(self, value, kind), whole) &&
               nock_append_nested(self->builder, err);

    switch (kind) {
    case OBJECT_INT:
        return is_decimal(self->id) ? put_decimal(b, self, value) : put_int(b, self, value);
    case OBJECT_FLOAT: return put_float(b, self, PyFloat_AsDouble(value));
    case OBJECT_BOOL: return nock_append_int(self->builder, value == Py_True, err); /* as bool8 */
    case OBJECT_STR: return put_str(b, self, value);
    case OBJECT_BYTES: return put_bytes(b, self, Py_NewRef(value));
    case OBJECT_UUID: return put_bytes(b, self, PyObject_GetAttr(value, b->constants[UUID_BYTES]));
    case OBJECT_DECIMAL: return put_decimal(b, self, value);
    case OBJECT_DATETIME:
    case OBJECT_DATE:
    case OBJECT_TIME:
    case OBJECT_TIMEDELTA: return put_time(b, self, value, kind, nanoseconds);
    case OBJECT_DICT:
        return self->id == NOCK_MAP ? put_instead(b, self, PyDict_Items(value))
                                    : put_fields(b, self, value);
    case OBJECT_INTERVAL:
    case OBJECT_TUPLE:
    case OBJECT_LIST:
        return self->kinds & KIND(INTERVAL) ? put_interval(b, self, value)
                                            : put_items(b, self, value);
    case OBJECT_NONE:
    case OBJECT_WITH_NANOSECONDS:
    case OBJECT_OTHER: break;
    }
    return false;
}

static bool put_row(building *b, const target *self, bool takes_none, PyObject *values,
                    Py_ssize_t i) {
    PyObject *value = nock_py_item(&b->walk, values, i);
    if (!value) return false;
    if (value == Py_None && !takes_none)
        nock_fail(&b->walk.err, NOCK_NULL_NOT_ALLOWED, "None is not allowed here");
    else if (value != Py_None && b->only != Py_None && b->only != (PyObject *)Py_TYPE(value))
        nock_fail(&b->walk.err, NOCK_INVALID, "the values are of several classes");
    else
        put(b, self, value);
    Py_DECREF(value);
    return !b->walk.err.code;
}

/* Appends values from `*row` on, until they end or the builder's offsets or run ends are full. */
static bool put_values(building *b, const target *self, bool takes_none, PyObject *values,
                       Py_ssize_t *row) {
    nock_error *err = &b->walk.err;
    Py_ssize_t start = *row, i = start;
    for (; i < Py_SIZE(values); i++) {
        PyObject *value = PyList_GetItem(values, i);
        /* Now and then a usual value takes the long way too, which checks for Ctrl-C. */
        bool is_quick = Py_TYPE(value) == self->usual && i % 256;
        if (!(is_quick ? put_usual(b, self, value) : put_row(b, self, takes_none, values, i)))
            break;
    }
    *row = i;
    if (err->code != NOCK_LIMIT || err->detail || i == start) return !err->code;
    nock_error_clear(err);
    b->walk.path[0] = 0;
    return nock_builder_truncate(self->builder, i - start, err);
}

static PyObject *finish_batch(const nock_schema *schema, nock_builder *builder, bool is_column) {
    nock_error err = {0};
    const nock_array *array = nock_builder_finish(builder, &err);
    nock_batch *batch = is_column
                            ? nock_batch_create(schema, &array, nock_array_length(array), &err)
                            : nock_batch_from_array(schema, array, &err);
    nock_array_release(array);
    return nock_py_wrap_batch(batch, &err);
}

static bool start_building(building *b, PyObject *helpers) {
    if (!nock_py_walk_start(&b->walk, helpers)) return false;
    PyObject *constants = PyObject_GetAttrString(helpers, "CONSTANTS");
    for (int i = 0; constants && i < CONSTANTS; i++)
        b->constants[i] = PyTuple_GetItem(constants, i);
    Py_XDECREF(constants);
    return !PyErr_Occurred();
}

/* A list of batches, from the values of the schema's one column `name`, or from rows if that is
 * None. Errors count rows from `first_row`. Unless `only` is None, values of other classes fail. */
FUNCTION(build_batches) {
    nock_schema *schema;
    PyObject *values, *name, *helpers;
    Py_ssize_t first_row, row = 0;
    building b;
    if (!PyArg_ParseTuple(args, "O&O!OnOO", nock_py_schema, &schema, &PyList_Type, &values, &name,
                          &first_row, &b.only, &helpers) ||
        !start_building(&b, helpers))
        return NULL;
    nock_error *err = &b.walk.err;
    const nock_field *field = name == Py_None ? NULL : nock_schema_field(schema, 0);
    nock_builder *builder =
        nock_builder_create(field ? field->type : nock_schema_type(schema), err);
    target root = {0};
    PyObject *batches = target_fill(&root, builder, err) ? PyList_New(0) : nock_py_raise(err);
    while (batches && row < Py_SIZE(values)) {
        /* Room is only a saving, and run ends may be unable to count that many rows. */
        nock_builder_reserve(builder, Py_SIZE(values) - row, 0, &(nock_error){0});
        PyObject *batch = put_values(&b, &root, field && !field->not_null, values, &row)
                              ? finish_batch(schema, builder, field != NULL)
                              : nock_py_walk_raise(&b.walk, field ? name : NULL, first_row + row);
        if (!batch || PyList_Append(batches, batch) < 0) Py_CLEAR(batches);
        Py_XDECREF(batch);
    }
    target_clear(&root);
    nock_builder_release(builder);
    return batches;
}

/* Deeper than any type can be, so only a value that contains itself is stopped by it. */
enum { MAX_COPY_DEPTH = 200 };

static PyObject *copy_value(object_walk *walk, PyObject *value, int depth);

static PyObject *copy_dict(object_walk *walk, PyObject *dict, int depth) {
    PyObject *copy = PyDict_Copy(dict), *key, *value;
    for (Py_ssize_t at = 0; copy && PyDict_Next(copy, &at, &key, &value);) {
        PyObject *own = copy_value(walk, value, depth + 1);
        if (!own || (own != value && PyDict_SetItem(copy, key, own) < 0)) Py_CLEAR(copy);
        Py_XDECREF(own);
    }
    return copy;
}

static PyObject *copy_items(object_walk *walk, PyObject *items, int depth) {
    PyObject *copy = PySequence_List(items);
    for (Py_ssize_t i = 0; copy && i < Py_SIZE(copy); i++) {
        PyObject *own = copy_value(walk, PyList_GetItem(copy, i), depth + 1);
        if (!own || PyList_SetItem(copy, i, own) < 0) Py_CLEAR(copy);
    }
    if (!copy || PyList_CheckExact(items)) return copy;
    PyObject *tuple = PyList_AsTuple(copy);
    Py_DECREF(copy);
    return tuple;
}

/* An equal value that shares nothing changeable, or NULL with an exception set. A value that no
 * type holds stays as it is, for building to report with its place. */
static PyObject *copy_value(object_walk *walk, PyObject *value, int depth) {
    if (depth > MAX_COPY_DEPTH) {
        nock_fail(&walk->err, NOCK_LIMIT_DEPTH, "values nest more than %d deep", MAX_COPY_DEPTH);
        return nock_py_raise(&walk->err);
    }
    if (++walk->visited % 4096 == 0 && PyErr_CheckSignals() < 0) return NULL;
    object_kind kind = nock_py_kind(walk, value);
    if (kind == OBJECT_DICT) return copy_dict(walk, value, depth);
    if (kind == OBJECT_LIST || kind == OBJECT_TUPLE) return copy_items(walk, value, depth);
    if (kind != OBJECT_OTHER) return Py_NewRef(value);
    PyObject *plain = PyObject_CallMethod(walk->helpers, "plain", "(O)", value);
    if (!plain && nock_py_is_about_value()) {
        PyErr_Clear();
        return Py_NewRef(value);
    }
    PyObject *copy = plain ? copy_value(walk, plain, depth + 1) : NULL;
    Py_XDECREF(plain);
    return copy;
}

/* A list of up to `count` items of an iterator, each copied before the next is asked for. */
FUNCTION(take_values) {
    PyObject *items, *helpers;
    Py_ssize_t count;
    object_walk walk;
    if (!PyArg_ParseTuple(args, "OnO", &items, &count, &helpers) ||
        !nock_py_walk_start(&walk, helpers) || !(items = PyObject_GetIter(items)))
        return NULL;
    PyObject *values = PyList_New(0);
    for (PyObject *item; values && Py_SIZE(values) < count && (item = PyIter_Next(items));) {
        PyObject *copy = copy_value(&walk, item, 0);
        if (!copy || PyList_Append(values, copy) < 0) Py_CLEAR(values);
        Py_XDECREF(copy);
        Py_DECREF(item);
    }
    if (PyErr_Occurred()) Py_CLEAR(values);
    Py_DECREF(items);
    return values;
}

PyMethodDef nock_py_build_functions[] = {ENTRY(build_batches), ENTRY(take_values), {0}};
