/* Batches of a known schema from Python values. */
#include "targets.h"

static bool refuse(building *b, const target *self, const char *what) {
    char *type = nock_type_text(self->type, &b->walk.err);
    const char *advice = self->id == NOCK_NULL ? ", which is the type of only None; if a first "
                                                 "part settled that, give the type in `schema`"
                                               : "";
    if (type)
        nock_fail(&b->walk.err, NOCK_VALUE_DOES_NOT_FIT, "%s does not fit %s%s", what, type,
                  advice);
    nock_free(type);
    return false;
}

static inline bool put_str(building *b, const target *self, PyObject *value) {
    Py_ssize_t size;
    const char *text = PyUnicode_AsUTF8AndSize(value, &size);
    return text ? nock_append_bytes(self->builder, (nock_bytes){text, size}, &b->walk.err)
                : nock_py_walk_catch(&b->walk);
}

static inline bool put_bytes(building *b, const target *self, PyObject *value) {
    char *data;
    Py_ssize_t size;
    PyBytes_AsStringAndSize(value, &data, &size);
    return nock_append_bytes(self->builder, (nock_bytes){data, size}, &b->walk.err);
}

static bool put_uuid(building *b, const target *self, PyObject *value) {
    PyObject *number = PyObject_GetAttr(value, b->uuid_member);
    PyObject *upper = number ? PyNumber_Rshift(number, b->half_bits) : NULL;
    uint64_t high = upper ? PyLong_AsUnsignedLongLong(upper) : 0;
    bool ok = upper && (high != UINT64_MAX || !PyErr_Occurred());
    uint64_t low = ok ? PyLong_AsUnsignedLongLongMask(number) : 0;
    Py_XDECREF(number);
    Py_XDECREF(upper);
    char bytes[16];
    for (int i = 0; i < 8; i++) {
        bytes[7 - i] = (char)(high >> 8 * i);
        bytes[15 - i] = (char)(low >> 8 * i);
    }
    return ok ? nock_append_bytes(self->builder, (nock_bytes){bytes, 16}, &b->walk.err)
              : nock_py_walk_catch(&b->walk);
}

static bool put_decimal(building *b, const target *self, PyObject *value) {
    PyObject *text = PyObject_Str(value);
    Py_ssize_t size;
    const char *digits = text ? PyUnicode_AsUTF8AndSize(text, &size) : NULL;
    bool is_finite = digits && digits[*digits == '-'] <= '9';
    bool ok = is_finite
                  ? nock_append_decimal(self->builder, (nock_bytes){digits, size}, &b->walk.err)
              : digits ? refuse(b, self, "a number that is NaN or infinite")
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

static inline bool put_date(building *b, const target *self, PyObject *value) {
    int32_t days = nock_py_read_days(value);
    return nock_append_int(self->builder, self->id == NOCK_DATE32 ? days : days * INT64_C(86400000),
                           &b->walk.err);
}

/* A time as a count of the type's unit. `nanoseconds` is less than a second, and not negative. */
static bool put_count(building *b, const target *self, int64_t seconds, int64_t nanoseconds) {
    static const int64_t powers[] = {1, 1000, 1000000, 1000000000};
    int64_t per_second = powers[self->unit], step = powers[NOCK_NANO - self->unit];
    int64_t part = nanoseconds / step;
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

static inline Py_ALWAYS_INLINE bool put_time(building *b, const target *self, PyObject *value,
                                             object_kind kind, int nanoseconds) {
    time_value time = {0};
    bool ok = true;
    if (kind == OBJECT_TIMEDELTA) {
        time = nock_py_read_timedelta(&b->times, value);
    } else if (kind == OBJECT_TIME) {
        ok = nock_py_read_time(value, &time);
    } else {
        Py_INCREF(value);
        ok = nock_py_read_datetime(&b->times, value, &time);
        Py_DECREF(value);
    }
    if (!ok) return nock_py_walk_catch(&b->walk);
    if (time.has_zone != self->has_zone)
        return nock_fail(&b->walk.err, NOCK_INVALID, "the datetime has %s",
                         time.has_zone ? "a zone, but its column has none"
                                       : "no zone, but its column has one");
    const int64_t safe_seconds = INT64_MAX / 1000000 - 1;
    if (self->unit != NOCK_MICRO || nanoseconds || time.seconds < -safe_seconds ||
        time.seconds > safe_seconds)
        return put_count(b, self, time.seconds, time.microseconds * 1000 + nanoseconds);
    return nock_append_int(self->builder, time.seconds * 1000000 + time.microseconds, &b->walk.err);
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

/* A value that the caller has no reference of its own to. Python code that runs meanwhile may take
 * it out of its list or dict. `kind` is the target's usual one, and a constant in the hot loops. */
static inline Py_ALWAYS_INLINE bool put_as(building *b, const target *self, PyObject *value,
                                           object_kind kind) {
    nock_error *err = &b->walk.err;
    if (Py_TYPE(value) == self->usual) {
        if (kind == OBJECT_INT) return put_int(b, self, value);
        if (kind == OBJECT_FLOAT)
            return nock_append_float(self->builder, PyFloat_AsDouble(value), err);
        if (kind == OBJECT_STR) return put_str(b, self, value);
        if (kind == OBJECT_BOOL) return nock_append_bool(self->builder, value == Py_True, err);
        if (kind == OBJECT_BYTES) return put_bytes(b, self, value);
        if (kind == OBJECT_DATE) return put_date(b, self, value);
        if (kind == OBJECT_DATETIME || kind == OBJECT_TIME || kind == OBJECT_TIMEDELTA)
            return put_time(b, self, value, kind, 0);
    }
    if (value == Py_None)
        return self->refuses_none
                   ? nock_fail(err, NOCK_NULL_NOT_ALLOWED, "None is not allowed here")
                   : nock_append_null(self->builder, err);
    Py_INCREF(value);
    bool ok = put_slowly(b, self, value);
    Py_DECREF(value);
    return ok;
}

static bool put(building *b, const target *self, PyObject *value) {
    return put_as(b, self, value, self->usual_kind);
}

/* Python code that runs meanwhile may shorten the list. */
static inline Py_ALWAYS_INLINE Py_ssize_t put_range_as(building *b, const target *self,
                                                       PyObject *list, Py_ssize_t i,
                                                       Py_ssize_t stop, object_kind kind) {
    while (i < stop && i < Py_SIZE(list) && put_as(b, self, PyList_GetItem(list, i), kind)) i++;
    return i;
}

enum { BLOCK_ITEMS = 256 };

typedef union number_block {
    int64_t ints[BLOCK_ITEMS];
    double floats[BLOCK_ITEMS];
} number_block;

static inline Py_ALWAYS_INLINE bool read_number(PyObject *value, bool is_int, number_block *block,
                                                int k) {
    if (Py_TYPE(value) != (is_int ? &PyLong_Type : &PyFloat_Type)) return false;
    int overflow = 0;
    if (is_int)
        block->ints[k] = PyLong_AsLongLongAndOverflow(value, &overflow);
    else
        block->floats[k] = PyFloat_AsDouble(value);
    return !overflow;
}

/* Appends blocks of ints or floats with None among them, and returns the first item that it has
 * not. From a block's first None on, each is read as a zero, since a branch on it would often be
 * mispredicted. */
static inline Py_ALWAYS_INLINE Py_ssize_t put_numbers_as(building *b, const target *self,
                                                         PyObject *list, Py_ssize_t i,
                                                         Py_ssize_t stop, bool is_int) {
    number_block block;
    uint8_t validity[BLOCK_ITEMS / 8];
    for (; i + BLOCK_ITEMS <= stop && i + BLOCK_ITEMS <= Py_SIZE(list); i += BLOCK_ITEMS) {
        int plain = 0;
        while (plain < BLOCK_ITEMS &&
               read_number(PyList_GetItem(list, i + plain), is_int, &block, plain))
            plain++;
        memset(validity, 0xff, sizeof validity);
        for (int k = plain / 8 * 8; k < BLOCK_ITEMS; k += 8) {
            unsigned bits = 0;
            for (int j = 0; j < 8; j++) {
                PyObject *both[] = {b->zeros[is_int], PyList_GetItem(list, i + k + j)};
                bool is_valid = both[1] != Py_None;
                if (!read_number(both[is_valid], is_int, &block, k + j)) return i;
                bits |= (unsigned)is_valid << j;
            }
            validity[k / 8] = (uint8_t)bits;
        }
        /* A block that is refused is tried again one value at a time, which finds the culprit. */
        const uint8_t *bitmap = plain == BLOCK_ITEMS ? NULL : validity;
        if (bitmap && self->refuses_none) break;
        if (is_int ? nock_append_ints(self->builder, block.ints, bitmap, BLOCK_ITEMS, &b->walk.err)
                   : nock_append_floats(self->builder, block.floats, bitmap, BLOCK_ITEMS,
                                        &b->walk.err))
            continue;
        nock_error_clear(&b->walk.err);
        break;
    }
    return i;
}

static Py_NO_INLINE Py_ssize_t put_numbers(building *b, const target *self, PyObject *list,
                                           Py_ssize_t i, Py_ssize_t stop) {
    return self->id == NOCK_INT64 ? put_numbers_as(b, self, list, i, stop, true)
                                  : put_numbers_as(b, self, list, i, stop, false);
}

/* Appends blocks of str and None, and returns the first item that it has not. */
static Py_NO_INLINE Py_ssize_t put_texts(building *b, const target *self, PyObject *list,
                                         Py_ssize_t i, Py_ssize_t stop) {
    nock_bytes block[BLOCK_ITEMS];
    for (; i + BLOCK_ITEMS <= stop && i + BLOCK_ITEMS <= Py_SIZE(list); i += BLOCK_ITEMS) {
        for (int k = 0; k < BLOCK_ITEMS; k++) {
            PyObject *value = PyList_GetItem(list, i + k);
            Py_ssize_t size = 0;
            const char *text =
                Py_TYPE(value) == self->usual ? PyUnicode_AsUTF8AndSize(value, &size) : NULL;
            if (!text && (value != Py_None || self->refuses_none)) return PyErr_Clear(), i;
            block[k] = (nock_bytes){text, size};
        }
        if (nock_append_strings(self->builder, block, NULL, BLOCK_ITEMS, &b->walk.err)) continue;
        nock_error_clear(&b->walk.err);
        break;
    }
    return i;
}

/* Appends the items of a list from `i` on, and returns the first that it has not. */
static Py_ssize_t put_range(building *b, const target *self, PyObject *list, Py_ssize_t i) {
    enum { STEP = 4096 };
    object_kind kind = self->usual_kind;
    while (i < Py_SIZE(list) && !b->walk.err.code) {
        Py_ssize_t start = i, stop = i + STEP;
        if ((self->id == NOCK_INT64 || self->id == NOCK_FLOAT64) && Py_SIZE(list) >= BLOCK_ITEMS)
            i = put_numbers(b, self, list, i, stop);
        if ((self->id == NOCK_UTF8 || self->id == NOCK_LARGE_UTF8) && kind == OBJECT_STR &&
            Py_SIZE(list) >= BLOCK_ITEMS)
            i = put_texts(b, self, list, i, stop);
        i = kind == OBJECT_INT         ? put_range_as(b, self, list, i, stop, OBJECT_INT)
            : kind == OBJECT_FLOAT     ? put_range_as(b, self, list, i, stop, OBJECT_FLOAT)
            : kind == OBJECT_STR       ? put_range_as(b, self, list, i, stop, OBJECT_STR)
            : kind == OBJECT_BOOL      ? put_range_as(b, self, list, i, stop, OBJECT_BOOL)
            : kind == OBJECT_BYTES     ? put_range_as(b, self, list, i, stop, OBJECT_BYTES)
            : kind == OBJECT_DATE      ? put_range_as(b, self, list, i, stop, OBJECT_DATE)
            : kind == OBJECT_TIME      ? put_range_as(b, self, list, i, stop, OBJECT_TIME)
            : kind == OBJECT_TIMEDELTA ? put_range_as(b, self, list, i, stop, OBJECT_TIMEDELTA)
                                       : put_range_as(b, self, list, i, stop, kind);
        if ((b->unchecked += i - start) < STEP || b->walk.err.code) continue;
        b->unchecked = 0;
        if (PyErr_CheckSignals() < 0) nock_py_walk_catch(&b->walk);
    }
    return i;
}

/* The elements of a list, the entries of a map, or the fields of a struct by position. */
static bool put_items(building *b, const target *self, PyObject *items) {
    bool is_struct = self->id == NOCK_STRUCT;
    Py_ssize_t count = Py_SIZE(items), i = 0;
    if (is_struct && count != self->count)
        return nock_fail(&b->walk.err, NOCK_VALUE_DOES_NOT_FIT, "expected %lld values, not %lld",
                         (long long)self->count, (long long)count);
    if (self->id == NOCK_FIXED_SIZE_LIST && count != nock_type_list_size(self->type))
        return refuse(b, self, "a list of another length");
    if (!is_struct && PyList_CheckExact(items)) i = put_range(b, self->children, items, 0);
    while (i < count && !b->walk.err.code) {
        PyObject *item = nock_py_item(&b->walk, items, i);
        i += item && put(b, &self->children[is_struct ? i : 0], item);
        Py_XDECREF(item);
    }
    if (!b->walk.err.code) return nock_append_nested(self->builder, &b->walk.err);
    return is_struct ? nock_py_walk_in_field(&b->walk, self->children[i].name)
                     : nock_py_walk_in_item(&b->walk, i);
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

/* Takes the key for the field's name if they are equal, as the next dict will have it too. */
static bool adopt_name(target *field, PyObject *key) {
    if (!PyUnicode_CheckExact(key) || PyUnicode_Compare(key, field->name) != 0) return false;
    Py_DECREF(field->name);
    field->name = Py_NewRef(key);
    return true;
}

/* Most dicts have their keys in the order of the fields, which saves looking them up. */
static bool put_fields(building *b, const target *self, PyObject *dict) {
    Py_ssize_t found = 0;
    PyObject *key, *value;
    for (Py_ssize_t at = 0; found < self->count && PyDict_Next(dict, &at, &key, &value); found++) {
        target *field = &self->children[found];
        if (key != field->name && !adopt_name(field, key)) break;
        if (!put_as(b, field, value, field->usual_kind))
            return nock_py_walk_in_field(&b->walk, field->name);
    }
    for (int64_t i = found; i < self->count; i++) {
        const target *field = &self->children[i];
        value = PyDict_GetItemWithError(dict, field->name);
        if (!value && PyErr_Occurred()) return nock_py_walk_catch(&b->walk);
        found += value != NULL;
        if (!put(b, field, value ? value : Py_None))
            return nock_py_walk_in_field(&b->walk, field->name);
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
static const target *child_for(const target *self, object_kind kind) {
    const target *first = NULL;
    for (int64_t i = 0; i < self->count; i++) {
        const target *child = &self->children[i];
        if (child->usual_kind == kind) return child;
        if (!first && child->kinds & 1U << kind) first = child;
    }
    return first;
}

static bool put_slowly(building *b, const target *self, PyObject *value) {
    nock_error *err = &b->walk.err;
    object_kind kind = Py_TYPE(value) == self->usual ? self->usual_kind : nock_py_kind(value);
    if (kind == OBJECT_OTHER) return put_instead(b, self, nock_py_plain(value));
    PyObject *whole = value;
    int nanoseconds = 0;
    if (kind == OBJECT_WITH_NANOSECONDS) {
        if (!PyArg_ParseTuple(whole, "Oi", &value, &nanoseconds))
            return nock_py_walk_catch(&b->walk);
        kind = nock_py_kind(value);
    }
    if (!(self->kinds & 1U << kind)) return refuse(b, self, nock_py_kind_name(kind));
    if (is_encoding(self->id) || is_union(self->id))
        return put(b, child_for(self, kind), whole) && nock_append_nested(self->builder, err);

    switch (kind) {
    case OBJECT_INT:
        return is_decimal(self->id) ? put_decimal(b, self, value) : put_int(b, self, value);
    case OBJECT_FLOAT:
        return is_decimal(self->id) ? put_decimal(b, self, value)
                                    : put_float(b, self, PyFloat_AsDouble(value));
    case OBJECT_BOOL: return nock_append_int(self->builder, value == Py_True, err); /* as bool8 */
    case OBJECT_STR: return put_str(b, self, value);
    case OBJECT_BYTES: return put_bytes(b, self, value);
    case OBJECT_UUID: return put_uuid(b, self, value);
    case OBJECT_DECIMAL:
        return is_decimal(self->id)
                   ? put_decimal(b, self, value)
                   : put_instead(b, self,
                                 nock_py_call("nock._objects", "plain_number", "(O)", value));
    case OBJECT_DATE: return put_date(b, self, value);
    case OBJECT_DATETIME:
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

/* Appends values from `*row` on, until they end or the builder's offsets or run ends are full. */
static bool put_values(building *b, const target *self, PyObject *values, Py_ssize_t *row) {
    nock_error *err = &b->walk.err;
    Py_ssize_t start = *row, i = *row = put_range(b, self, values, start);
    if (err->code != NOCK_LIMIT || err->detail || i == start) return !err->code;
    nock_error_clear(err);
    b->walk.path[0] = 0;
    return nock_builder_truncate(self->builder, i - start, err);
}

static PyObject *finish_batch(const nock_schema *schema, nock_builder *builder,
                              const nock_field *whole, bool is_column) {
    nock_error err = {0};
    const nock_array *array = nock_builder_finish(builder, &err);
    nock_py_check_enums(whole, array, is_column ? whole->name : NULL, &err);
    nock_batch *batch = is_column
                            ? nock_batch_create(schema, &array, nock_array_length(array), &err)
                            : nock_batch_from_array(schema, array, &err);
    nock_array_release(array);
    return nock_py_wrap_batch(batch, &err);
}

/* Makes room for the rest of the values, and for as much text as a sample of them suggests. Room is
 * only a saving, and run ends may be unable to count that many rows, so a failure is ignored. */
static void reserve(const target *self, PyObject *values, Py_ssize_t row) {
    enum { SAMPLE = 64, MOST_EACH = 1024, MOST = 1 << 28 };
    Py_ssize_t rows = Py_SIZE(values) - row;
    int64_t bytes = 0;
    bool has_offsets = self->type == nock_builder_type(self->builder) &&
                       (self->id == NOCK_UTF8 || self->id == NOCK_LARGE_UTF8 ||
                        self->id == NOCK_BINARY || self->id == NOCK_LARGE_BINARY);
    for (int i = 0; has_offsets && rows >= SAMPLE && i < SAMPLE; i++) {
        PyObject *value = PyList_GetItem(values, row + rows / SAMPLE * i);
        Py_ssize_t size = Py_TYPE(value) == self->usual ? PyObject_Size(value) : 0;
        bytes += (int64_t)(size < MOST_EACH ? size : MOST_EACH) * rows / SAMPLE;
    }
    bytes += bytes / 4;
    nock_builder_reserve(self->builder, rows, bytes < MOST ? bytes : MOST, &(nock_error){0});
}

/* A tuple of batches, from the values of the schema's one column `name`, or from rows if that is
 * None. Errors count rows from `first_row`. `is_guessed` is as for nock_py_target_fill(). A batch
 * of the schema may follow, as the model for ordered dictionaries. */
FUNCTION(build_batches) {
    nock_schema *schema;
    PyObject *values, *name;
    Py_ssize_t first_row, row = 0;
    int is_guessed;
    nock_batch *model = NULL;
    building b = {0};
    if (!PyArg_ParseTuple(args, "O&O!Onp|O&", nock_py_schema, &schema, &PyList_Type, &values, &name,
                          &first_row, &is_guessed, nock_py_batch, &model))
        return NULL;
    nock_py_walk_start(&b.walk);
    nock_error *err = &b.walk.err;
    const nock_field *field = name == Py_None ? NULL : nock_schema_field(schema, 0);
    const nock_field whole = field ? *field : (nock_field){.type = nock_schema_type(schema)};
    const nock_array *orders = !model  ? NULL
                               : field ? nock_batch_column(model, 0)
                                       : nock_batch_array(model);
    nock_builder *builder = nock_builder_create(whole.type, err);
    target root = {0};
    PyObject *batches =
        nock_py_target_fill(&b, &root, builder, is_guessed) ? PyList_New(0) : nock_py_raise(err);
    root.refuses_none = !field || field->not_null;
    while (batches && row < Py_SIZE(values)) {
        reserve(&root, values, row);
        PyObject *batch = nock_py_start_orders(builder, &whole, orders, err) &&
                                  put_values(&b, &root, values, &row)
                              ? finish_batch(schema, builder, &whole, field != NULL)
                              : nock_py_walk_raise(&b.walk, field ? name : NULL, first_row + row);
        if (!batch || PyList_Append(batches, batch) < 0) Py_CLEAR(batches);
        Py_XDECREF(batch);
    }
    nock_py_target_clear(&root);
    nock_py_times_clear(&b.times);
    Py_XDECREF(b.uuid_member);
    Py_XDECREF(b.half_bits);
    Py_XDECREF(b.zeros[0]);
    Py_XDECREF(b.zeros[1]);
    nock_builder_release(builder);
    return nock_py_as_tuple(batches);
}

PyMethodDef nock_py_build_functions[] = {ENTRY(build_batches), {0}};
