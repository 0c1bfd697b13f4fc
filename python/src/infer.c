/* The type that holds every one of some Python values. Whether each value then fits, as an int
 * among floats may not, is left to building. */
#include "objects.h"

#include <stdlib.h>

#define MAX_DEPTH 60

/* What the values at one position of a nested type have been so far. */
typedef struct guess {
    object_kind kind;
    PyTypeObject *settled; /* more values of this class have nothing to add */
    bool skipped, has_ints, has_big_ints, has_nanoseconds;
    int64_t whole_digits, scale;
    int64_t int_digits;  /* of the longest int that needs more than 64 bits */
    PyObject *zone;      /* of the first datetime: a str or None */
    PyObject *name;      /* as a field of its parent */
    PyObject *positions; /* of the children, by name */
    Py_ssize_t count, capacity;
    struct guess *children;
} guess;

static void guess_clear(guess *self) {
    for (Py_ssize_t i = 0; i < self->count; i++) guess_clear(&self->children[i]);
    PyMem_Free(self->children);
    Py_XDECREF(self->zone);
    Py_XDECREF(self->name);
    Py_XDECREF(self->positions);
}

static guess *add_child(guess *self, PyObject *name) {
    if (self->count == self->capacity) {
        Py_ssize_t capacity = self->capacity * 2 + 1;
        guess *grown = PyMem_Realloc(self->children, (size_t)capacity * sizeof *grown);
        if (!grown) return (void *)PyErr_NoMemory();
        self->children = grown;
        self->capacity = capacity;
    }
    self->children[self->count] = (guess){.name = Py_XNewRef(name)};
    return &self->children[self->count++];
}

/* The child for a dict's key, which is added if it is new. On failure an exception is set. */
static guess *find_field(guess *self, PyObject *key) {
    if (!PyUnicode_Check(key))
        return (void *)PyErr_Format(PyExc_TypeError,
                                    "the key %R is not a str; for such keys give a map type", key);
    if (!self->positions && !(self->positions = PyDict_New())) return NULL;
    PyObject *position = PyDict_GetItemWithError(self->positions, key);
    if (position) return &self->children[PyLong_AsSsize_t(position)];
    if (PyErr_Occurred() || !PyUnicode_AsUTF8AndSize(key, NULL)) return NULL;
    position = PyLong_FromSsize_t(self->count);
    bool ok = position && PyDict_SetItem(self->positions, key, position) == 0;
    Py_XDECREF(position);
    return ok ? add_child(self, key) : NULL;
}

static bool see_slowly(object_walk *walk, guess *self, PyObject *value, int depth);

static void see_long_int(guess *self, PyObject *value) {
    (void)PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred()) return;
    PyErr_Clear();
    /* Python refuses to print an int of thousands of digits, which building then reports. */
    PyObject *text = PyObject_Str(value);
    int64_t digits = text ? PyUnicode_GetLength(text) - (PyUnicode_ReadChar(text, 0) == '-') : 0;
    PyErr_Clear();
    Py_XDECREF(text);
    if (digits > self->int_digits) self->int_digits = digits;
}

static inline bool see(object_walk *walk, guess *self, PyObject *value, int depth) {
    if (Py_TYPE(value) == self->settled || value == Py_None) return true;
    if (!PyLong_CheckExact(value) || !self->has_ints) return see_slowly(walk, self, value, depth);
    int overflow;
    (void)PyLong_AsLongLongAndOverflow(value, &overflow);
    self->has_big_ints |= overflow > 0;
    if (overflow) see_long_int(self, value);
    return true;
}

static bool see_items(object_walk *walk, guess *self, PyObject *items, int depth) {
    if (!self->count && !add_child(self, NULL)) return nock_py_walk_catch(walk);
    for (Py_ssize_t i = 0; i < Py_SIZE(items); i++) {
        PyObject *item = nock_py_item(walk, items, i);
        bool ok = item && see(walk, self->children, item, depth + 1);
        Py_XDECREF(item);
        if (!ok) return nock_py_walk_in_item(walk, i);
    }
    return true;
}

static bool see_fields(object_walk *walk, guess *self, PyObject *dict, PyObject *skipped,
                       int depth) {
    PyObject *key, *value;
    for (Py_ssize_t at = 0, i = 0; PyDict_Next(dict, &at, &key, &value); i++) {
        Py_INCREF(key);
        Py_INCREF(value);
        /* Most dicts have the very key objects of the first, in the same order. */
        guess *field = i < self->count && self->children[i].name == key ? &self->children[i] : NULL;
        if (!field && (field = find_field(self, key)) && skipped)
            field->skipped = PySequence_Contains(skipped, key) > 0;
        bool ok = field ? field->skipped || see(walk, field, value, depth + 1) ||
                              nock_py_walk_in_field(walk, key)
                        : nock_py_walk_catch(walk);
        Py_DECREF(key);
        Py_DECREF(value);
        if (!ok) return false;
    }
    return true;
}

/* Counts the digits on each side of the point, in text such as "-0.050" or "1.2E+7". */
static bool see_decimal(object_walk *walk, guess *self, PyObject *value) {
    PyObject *text = PyObject_Str(value);
    const char *at = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    if (!at) {
        Py_XDECREF(text);
        return nock_py_walk_catch(walk);
    }
    int64_t digits = 0, scale = 0;
    bool is_fraction = false;
    for (; *at && *at != 'E' && *at != 'e'; at++) {
        scale += is_fraction;
        is_fraction |= *at == '.';
        digits += *at >= (digits ? '0' : '1') && *at <= '9';
    }
    if (*at) scale -= strtoll(at + 1, NULL, 10);
    Py_DECREF(text);
    if (scale > self->scale) self->scale = scale;
    if (digits && digits - scale > self->whole_digits) self->whole_digits = digits - scale;
    return self->whole_digits + self->scale <= 76 ||
           nock_fail(&walk->err, NOCK_INVALID, "the decimals need more than 76 digits");
}

static bool join_kind(object_walk *walk, guess *self, object_kind kind) {
    object_kind old = self->kind;
    if (old == kind || (kind == OBJECT_INT && (old == OBJECT_FLOAT || old == OBJECT_DECIMAL)))
        return true;
    if (old != OBJECT_NONE &&
        !(old == OBJECT_INT && (kind == OBJECT_FLOAT || kind == OBJECT_DECIMAL)))
        return nock_fail(&walk->err, NOCK_INVALID, "%s follows %s, and no one type holds both",
                         nock_py_kind_name(kind), nock_py_kind_name(old));
    self->kind = kind;
    return true;
}

static bool see_slowly(object_walk *walk, guess *self, PyObject *value, int depth) {
    if (depth > MAX_DEPTH)
        return nock_fail(&walk->err, NOCK_LIMIT_DEPTH, "values nest more than %d deep", MAX_DEPTH);
    object_kind kind = nock_py_kind(value);
    if (kind == OBJECT_OTHER) {
        PyObject *plain = nock_py_plain(value);
        bool ok = plain ? see(walk, self, plain, depth) : nock_py_walk_catch(walk);
        Py_XDECREF(plain);
        return ok;
    }
    if (kind == OBJECT_WITH_NANOSECONDS) {
        self->has_nanoseconds = true;
        return see(walk, self, PyTuple_GetItem(value, 0), depth);
    }
    if (!join_kind(walk, self, kind == OBJECT_TUPLE ? OBJECT_LIST : kind)) return false;
    if (self->kind == OBJECT_LIST) return see_items(walk, self, value, depth);
    if (kind == OBJECT_DICT) return see_fields(walk, self, value, NULL, depth);
    if (kind == OBJECT_DECIMAL) return see_decimal(walk, self, value);
    if (kind == OBJECT_INT) {
        self->has_ints = true;
        return see(walk, self, value, depth);
    }
    self->settled = Py_TYPE(value);
    if (kind != OBJECT_DATETIME) return true;
    self->zone = nock_py_call("nock._objects", "zone_name", "(O)", value);
    return self->zone || nock_py_walk_catch(walk);
}

static nock_type *type_of(const guess *self, nock_error *err);

static nock_field *fields_of(const guess *self, nock_error *err) {
    nock_field *fields = PyMem_Calloc((size_t)self->count + 1, sizeof *fields);
    if (!fields) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    for (Py_ssize_t i = 0; fields && i < self->count; i++) {
        const guess *child = &self->children[i];
        Py_ssize_t size = 0;
        fields[i].name = child->name ? PyUnicode_AsUTF8AndSize(child->name, &size) : "item";
        fields[i].name_size = size;
        fields[i].type = type_of(child, err);
    }
    return fields;
}

static void release_fields(nock_field *fields, Py_ssize_t count) {
    for (Py_ssize_t i = 0; fields && i < count; i++) nock_type_release(fields[i].type);
    PyMem_Free(fields);
}

static nock_type *nested_type(const guess *self, nock_error *err) {
    nock_field *fields = fields_of(self, err);
    nock_type *type = self->kind == OBJECT_LIST ? nock_type_list(NOCK_LIST, fields, err)
                                                : nock_type_struct(fields, self->count, err);
    release_fields(fields, self->count);
    return type;
}

static nock_type *decimal_type(const guess *self, nock_error *err) {
    int64_t whole = self->has_ints && self->whole_digits < 20 ? 20 : self->whole_digits;
    if (self->int_digits > whole) whole = self->int_digits;
    int64_t precision = whole + self->scale;
    precision = precision < 1 ? 1 : precision > 76 ? 76 : precision;
    return nock_type_decimal(precision > 38 ? NOCK_DECIMAL256 : NOCK_DECIMAL128, (int32_t)precision,
                             (int32_t)self->scale, err);
}

static nock_type *uuid_type(nock_error *err) {
    nock_type *storage = nock_type_fixed_size_binary(16, err);
    nock_type *type = nock_type_extension(storage, "arrow.uuid", nock_string(""), err);
    nock_type_release(storage);
    return type;
}

static nock_type *type_of(const guess *self, nock_error *err) {
    nock_unit unit = self->has_nanoseconds ? NOCK_NANO : NOCK_MICRO;
    nock_type_id id = NOCK_NULL;
    switch (self->kind) {
    case OBJECT_INT: id = self->has_big_ints ? NOCK_UINT64 : NOCK_INT64; break;
    case OBJECT_FLOAT: id = NOCK_FLOAT64; break;
    case OBJECT_STR: id = NOCK_UTF8; break;
    case OBJECT_BOOL: id = NOCK_BOOL; break;
    case OBJECT_DATE: id = NOCK_DATE32; break;
    case OBJECT_BYTES: id = NOCK_BINARY; break;
    case OBJECT_INTERVAL: id = NOCK_INTERVAL_MONTH_DAY_NANO; break;
    case OBJECT_DICT:
    case OBJECT_LIST: return nested_type(self, err);
    case OBJECT_DECIMAL: return decimal_type(self, err);
    case OBJECT_UUID: return uuid_type(err);
    case OBJECT_TIME: return nock_type_time(unit, err);
    case OBJECT_TIMEDELTA: return nock_type_duration(unit, err);
    case OBJECT_DATETIME:
        return nock_type_timestamp(
            unit, self->zone == Py_None ? NULL : PyUnicode_AsUTF8AndSize(self->zone, NULL), err);
    case OBJECT_NONE:
    case OBJECT_TUPLE:
    case OBJECT_WITH_NANOSECONDS:
    case OBJECT_OTHER: break;
    }
    return nock_type_retain(nock_type_of(id));
}

static bool see_row(object_walk *walk, guess *self, PyObject *row, PyObject *skipped) {
    if (PyDict_CheckExact(row)) return see_fields(walk, self, row, skipped, 0);
    PyObject *plain = nock_py_kind(row) == OBJECT_OTHER ? nock_py_plain(row) : NULL;
    if (!plain && PyErr_Occurred()) return nock_py_walk_catch(walk);
    bool ok = plain && PyDict_CheckExact(plain)
                  ? see_fields(walk, self, plain, skipped, 0)
                  : nock_fail(&walk->err, NOCK_INVALID,
                              "a row must be a dict, or a tuple if a whole schema is given");
    Py_XDECREF(plain);
    return ok;
}

static PyObject *schema_of_guess(const guess *rows) {
    nock_error err = {0};
    nock_field *fields = fields_of(rows, &err);
    nock_schema *schema = nock_schema_create(fields, rows->count, NULL, &err);
    release_fields(fields, rows->count);
    return nock_py_wrap_schema(schema, &err);
}

/* The schema of the one column called `name`, or of rows if that is None. The columns of rows that
 * are in `skipped` get the null type. */
FUNCTION(infer_schema) {
    PyObject *values, *name, *skipped;
    object_walk walk;
    nock_py_walk_start(&walk);
    if (!PyArg_ParseTuple(args, "O!OO", &PyList_Type, &values, &name, &skipped)) return NULL;
    guess rows = {.kind = OBJECT_DICT};
    guess *column = name == Py_None ? NULL : add_child(&rows, name);
    bool ok = name == Py_None || (column && PyUnicode_AsUTF8AndSize(name, NULL));
    for (Py_ssize_t i = 0; ok && i < Py_SIZE(values); i++) {
        PyObject *value = nock_py_item(&walk, values, i);
        ok = value &&
             (column ? see(&walk, column, value, 1) : see_row(&walk, &rows, value, skipped));
        Py_XDECREF(value);
        if (!ok) nock_py_walk_raise(&walk, column ? name : NULL, i);
    }
    PyObject *schema = ok ? schema_of_guess(&rows) : NULL;
    guess_clear(&rows);
    return schema;
}

PyMethodDef nock_py_infer_functions[] = {ENTRY(infer_schema), {0}};
