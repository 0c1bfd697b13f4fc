/* Numbers, bools, text and bytes as Python objects. */
#include "values.h"

PyObject *nock_py_refuse(const plan *self, PyObject *exception, const char *message) {
    self->conversion->has_refused = true;
    if (exception) return PyErr_Format(exception, "%s", message);
    nock_error err = {0};
    nock_error_set(&err, NOCK_MISUSE, message);
    return nock_py_raise(&err);
}

static int make_nones(plan *Py_UNUSED(self), const nock_array *Py_UNUSED(array),
                      const int64_t *Py_UNUSED(slots), int count, PyObject **out) {
    for (int i = 0; i < count; i++) out[i] = Py_NewRef(Py_None);
    return count;
}

static int make_bools(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    nock_bool_span span = nock_array_bool(array, &self->conversion->err);
    PyObject *const both[] = {Py_False, Py_True};
    for (int i = 0; i < count; i++) out[i] = Py_NewRef(both[nock_span_bool(&span, slots[i])]);
    return count;
}

/* Takes over `object`, which is NULL if making it failed. */
static inline bool put_in(PyObject *list, Py_ssize_t at, PyObject *object) {
    return object && PyList_SetItem(list, at, object) == 0;
}

static bool list_bools(plan *self, const nock_array *array, int64_t start, int count,
                       PyObject *list, Py_ssize_t at) {
    nock_bool_span span = nock_array_bool(array, &self->conversion->err);
    PyObject *const both[] = {Py_False, Py_True};
    for (int i = 0; i < count; i++)
        put_in(list, at + i, Py_NewRef(both[nock_span_bool(&span, start + i)]));
    return true;
}

/* Defines make_NAME() and list_NAME() for a type whose values `load` reads and `object` converts.
 */
#define DEFINE_NUMBERS(name, load, object)                                                         \
    static int make_##name(plan *self, const nock_array *array, const int64_t *slots, int count,   \
                           PyObject **out) {                                                       \
        const uint8_t *values = nock_array_fixed(array, &self->conversion->err).values;            \
        for (int i = 0; i < count; i++)                                                            \
            if (!(out[i] = object(load(values, slots[i])))) return i;                              \
        return count;                                                                              \
    }                                                                                              \
    static bool list_##name(plan *self, const nock_array *array, int64_t start, int count,         \
                            PyObject *list, Py_ssize_t at) {                                       \
        const uint8_t *values = nock_array_fixed(array, &self->conversion->err).values;            \
        for (int i = 0; i < count; i++)                                                            \
            if (!put_in(list, at + i, object(load(values, start + i)))) return false;              \
        return true;                                                                               \
    }

static int load_uint8(const uint8_t *values, int64_t i) { return values[i]; }

static int load_int8(const uint8_t *values, int64_t i) { return (int8_t)values[i]; }

static double load_float16(const uint8_t *values, int64_t i) {
    return nock_float16_value(nock_load_uint16(values, i));
}

DEFINE_NUMBERS(bool8, load_uint8, PyBool_FromLong)
DEFINE_NUMBERS(int8, load_int8, PyLong_FromLong)
DEFINE_NUMBERS(int16, nock_load_int16, PyLong_FromLong)
DEFINE_NUMBERS(int32, nock_load_int32, PyLong_FromLong)
DEFINE_NUMBERS(int64, nock_load_int64, PyLong_FromLongLong)
DEFINE_NUMBERS(uint8, load_uint8, PyLong_FromLong)
DEFINE_NUMBERS(uint16, nock_load_uint16, PyLong_FromLong)
DEFINE_NUMBERS(uint32, nock_load_uint32, PyLong_FromLongLong)
DEFINE_NUMBERS(uint64, nock_load_uint64, PyLong_FromUnsignedLongLong)
DEFINE_NUMBERS(float16, load_float16, PyFloat_FromDouble)
DEFINE_NUMBERS(float32, nock_load_float32, PyFloat_FromDouble)
DEFINE_NUMBERS(float64, nock_load_float64, PyFloat_FromDouble)

/* Up to 16 bytes are their own key. Longer ones go by their address, which finds the entries of a
 * dictionary and the values of runs. */
static inline shared *find_bytes(plan *self, nock_bytes value) {
    const char *data = value.data;
    int64_t size = value.size;
    uint64_t first = 0, second = 0;
    if (size > 16) {
        first = (uintptr_t)data;
    } else if (size >= 4) {
        int64_t step = size >> 3 << 2, last = size - 4;
        first = nock_load_uint32(data, 0) | (uint64_t)nock_load_uint32(data + step, 0) << 32;
        second = nock_load_uint32(data + last - step, 0) |
                 (uint64_t)nock_load_uint32(data + last, 0) << 32;
    } else if (size) {
        first = (uint8_t)data[0] | (uint8_t)data[size / 2] << 8 | (uint8_t)data[size - 1] << 16;
    }
    return find_shared(self, first, second, size);
}

static inline PyObject *new_string(nock_bytes value, bool is_text) {
    return is_text ? PyUnicode_DecodeUTF8(value.data, (Py_ssize_t)value.size, NULL)
                   : PyBytes_FromStringAndSize(value.data, (Py_ssize_t)value.size);
}

static bool is_text_type(const plan *self) {
    nock_type_id id = nock_type_get_id(self->type);
    return id == NOCK_UTF8 || id == NOCK_LARGE_UTF8 || id == NOCK_UTF8_VIEW;
}

enum { WORTH_JOINING = 4 };

static bool lies_side_by_side(const plan *self) {
    nock_type_id id = nock_type_get_id(self->type);
    return id == NOCK_UTF8 || id == NOCK_LARGE_UTF8;
}

/* Returns the first byte that is not ASCII, or `end`. */
static const char *skip_ascii(const char *at, const char *end) {
    enum { STEP = 64 };
    for (; end - at >= STEP; at += STEP) {
        uint64_t all = 0;
        for (int i = 0; i < STEP / 8; i++) all |= nock_load_uint64(at, i);
        if (all & UINT64_C(0x8080808080808080)) break;
    }
    while (at < end && !(*at & 0x80)) at++;
    return at;
}

/* Of texts that lie side by side, how many from `start` on are ASCII and fit in the cache. */
static int count_ascii(const nock_bytes_span *span, int64_t start, int count) {
    enum { MOST_BYTES = 16384 };
    nock_bytes last = nock_span_bytes(span, start + count - 1);
    const char *first = nock_span_bytes(span, start).data;
    if (!first || !last.data) return 0;
    const char *end = last.data + last.size;
    const char *stop = skip_ascii(first, end - first > MOST_BYTES ? first + MOST_BYTES : end);
    if (stop == end) return count;
    int whole = 0;
    for (; count > 1; count -= count / 2)
        whole += nock_span_bytes(span, start + whole + count / 2).data <= stop ? count / 2 : 0;
    return whole;
}

/* Makes ASCII texts that lie side by side one str. Cutting each out of that is quicker than
 * decoding it. */
static bool list_ascii(const nock_bytes_span *span, int64_t start, int count, PyObject *list,
                       Py_ssize_t at) {
    int cuts[LISTED + 1];
    cuts[0] = 0;
    for (int i = 0; i < count; i++)
        cuts[i + 1] = cuts[i] + (int)nock_span_bytes(span, start + i).size;
    const char *first = nock_span_bytes(span, start).data, *end = first + cuts[count];
    PyObject *joined = PyUnicode_DecodeLatin1(first, cuts[count], NULL);
    /* Touching the next stretch meanwhile saves the search in it from waiting for memory. */
    bool has_next = nock_span_bytes(span, span->length - 1).data - end > cuts[count];
    const volatile char *ahead = end;
    bool ok = joined != NULL;
    for (int i = 0; ok && i < count; i++) {
        if (has_next) (void)(ahead[cuts[i]] | ahead[(cuts[i] + cuts[i + 1]) / 2]);
        ok = put_in(list, at + i, PyUnicode_Substring(joined, cuts[i], cuts[i + 1]));
    }
    Py_XDECREF(joined);
    return ok;
}

static bool list_strings(plan *self, const nock_array *array, int64_t start, int count,
                         PyObject *list, Py_ssize_t at) {
    nock_bytes_span span = nock_array_bytes(array, &self->conversion->err);
    span.present.bits = NULL;
    bool is_text = is_text_type(self), can_join = lies_side_by_side(self);
    for (int i = 0; i < count;) {
        int ascii = can_join ? count_ascii(&span, start + i, count - i) : 0;
        if (ascii >= WORTH_JOINING) {
            if (!list_ascii(&span, start + i, ascii, list, at + i)) return false;
            i += ascii;
        }
        /* After a search that has failed, the next is put off. */
        int stop = ascii >= WORTH_JOINING ? i + 1 : i + 2 * WORTH_JOINING;
        for (; i < stop && i < count; i++)
            if (!put_in(list, at + i, new_string(nock_span_bytes(&span, start + i), is_text)))
                return false;
    }
    return true;
}

/* The texts from the least of some slots to the greatest as one str, if they are ASCII and not many
 * more than the slots. Otherwise it is NULL, as it is on failure. */
static PyObject *join_ascii(const nock_bytes_span *span, const int64_t *slots, int count,
                            const char **first) {
    int64_t least = slots[0], most = least;
    for (int i = 1; i < count; i++) {
        least = slots[i] < least ? slots[i] : least;
        most = slots[i] > most ? slots[i] : most;
    }
    if (most - least >= INT64_C(2) * count) return NULL;
    int spanned = (int)(most - least) + 1;
    if (count_ascii(span, least, spanned) < spanned) return NULL;
    nock_bytes last = nock_span_bytes(span, most);
    *first = nock_span_bytes(span, least).data;
    return PyUnicode_DecodeLatin1(*first, last.data + last.size - *first, NULL);
}

static int make_each_string(const plan *self, const nock_bytes_span *span, const int64_t *slots,
                            int count, PyObject **out) {
    const char *first = NULL;
    bool is_text = is_text_type(self), joins = count >= WORTH_JOINING && lies_side_by_side(self);
    PyObject *joined = joins ? join_ascii(span, slots, count, &first) : NULL;
    if (first && !joined) return 0;
    int made = 0;
    for (; made < count; made++) {
        nock_bytes value = nock_span_bytes(span, slots[made]);
        out[made] = joined ? PyUnicode_Substring(joined, value.data - first,
                                                 value.data - first + (Py_ssize_t)value.size)
                           : new_string(value, is_text);
        if (!out[made]) break;
    }
    Py_XDECREF(joined);
    return made;
}

static int make_strings(plan *self, const nock_array *array, const int64_t *slots, int count,
                        PyObject **out) {
    bool is_text = is_text_type(self);
    nock_bytes_span span = nock_array_bytes(array, &self->conversion->err);
    span.present.bits = NULL;
    if (!self->recent) return make_each_string(self, &span, slots, count, out);
    for (int i = 0; i < count; i++) {
        nock_bytes value = nock_span_bytes(&span, slots[i]);
        shared *entry = find_bytes(self, value);
        if (!entry->object && !(entry->object = new_string(value, is_text))) return i;
        out[i] = Py_NewRef(entry->object);
    }
    review_sharing(self);
    return count;
}

/* The table takes no more memory than the list of the rows does. Dates get longer to prove that
 * they repeat, since they are seldom skewed as words are. */
static void start_sharing(plan *self) {
    uint32_t entries = 8192;
    while (entries > self->conversion->rows / 4) entries /= 2;
    if (entries < 64 || !(self->recent = PyMem_Calloc(entries, sizeof *self->recent))) return;
    self->recent_mask = entries - 1;
    self->credit = self->make == make_strings ? MOST_CREDIT / 4 : MOST_CREDIT;
}

void nock_py_stop_sharing(plan *self) {
    for (uint32_t i = 0; self->recent && i <= self->recent_mask; i++)
        Py_XDECREF(self->recent[i].object);
    PyMem_Free(self->recent);
    self->recent = NULL;
}

static bool is_extension(const plan *self, const char *name) {
    const char *own = nock_type_extension_name(self->type);
    return own && strcmp(own, name) == 0;
}

typedef struct flat_maker {
    maker *make;
    lister *list;
} flat_maker;

#define BOTH(name)                                                                                 \
    { make_##name, list_##name }

bool nock_py_plan_flat(plan *self) {
    static const flat_maker makers[] = {
        [NOCK_NULL] = {make_nones, NULL}, [NOCK_BOOL] = BOTH(bools),
        [NOCK_INT8] = BOTH(int8),         [NOCK_INT16] = BOTH(int16),
        [NOCK_INT32] = BOTH(int32),       [NOCK_INT64] = BOTH(int64),
        [NOCK_UINT8] = BOTH(uint8),       [NOCK_UINT16] = BOTH(uint16),
        [NOCK_UINT32] = BOTH(uint32),     [NOCK_UINT64] = BOTH(uint64),
        [NOCK_FLOAT16] = BOTH(float16),   [NOCK_FLOAT32] = BOTH(float32),
        [NOCK_FLOAT64] = BOTH(float64)};
    nock_type_id id = nock_type_get_id(self->type);
    flat_maker chosen = {0};
    if (id == NOCK_INT8 && is_extension(self, "arrow.bool8"))
        chosen = (flat_maker)BOTH(bool8);
    else if (id <= NOCK_FLOAT64)
        chosen = makers[id];
    else if ((id >= NOCK_UTF8 && id <= NOCK_BINARY_VIEW) ||
             (id == NOCK_FIXED_SIZE_BINARY && !is_extension(self, "arrow.uuid")))
        chosen = (flat_maker)BOTH(strings);
    self->make = chosen.make;
    self->list = chosen.list;
    if (self->make == make_strings || id == NOCK_DATE32 || id == NOCK_DATE64) start_sharing(self);
    return self->make || nock_py_plan_class(self);
}
