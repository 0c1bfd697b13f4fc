/* Dates, times, decimals, intervals and UUIDs as objects of Python's own classes.
 *
 * The limited API has no constructors for them. The quickest way to a date, time or datetime is the
 * one that unpickling takes: calling the class with a few bytes, whose layout stored pickles fix.
 */
#include "times.h"
#include "values.h"

#include <stdio.h>

#define FIRST_DAY (-719162) /* 0001-01-01 */
#define LAST_DAY 2932896    /* 9999-12-31 */
#define DAY_MICROSECONDS INT64_C(86400000000)

static inline PyObject *construct(const plan *self) {
    return self->construct((PyTypeObject *)self->class_, self->arguments, NULL);
}

/* Times */

typedef struct moment {
    int64_t days, microseconds; /* only the days can be negative */
} moment;

static inline moment split(int64_t count, int64_t per_day, int64_t microseconds_each) {
    int64_t days = count / per_day, rest = count % per_day;
    return rest < 0 ? (moment){days - 1, (rest + per_day) * microseconds_each}
                    : (moment){days, rest * microseconds_each};
}

static inline bool read_moment(const plan *self, const nock_fixed_span *span, nock_unit unit,
                               int64_t slot, moment *out) {
    int64_t count = span->width == 4 ? nock_load_int32(span->values, slot)
                                     : nock_load_int64(span->values, slot);
    if (unit == NOCK_NANO) {
        if (count % 1000 && !self->conversion->cuts_nanoseconds)
            return nock_py_refuse(self, NULL,
                                  "Python's times stop at microseconds; "
                                  "to_pylist(cut_nanoseconds=True) drops the rest, "
                                  "and to_numpy() keeps it");
        count = count / 1000 - (count % 1000 < 0);
    }
    *out = unit == NOCK_SECOND  ? split(count, 86400, 1000000)
           : unit == NOCK_MILLI ? split(count, 86400000, 1000)
                                : split(count, DAY_MICROSECONDS, 1);
    return true;
}

/* Four bytes: the year with its high byte first, the month and the day. The sums count years from
 * the 1st of March, so that a leap day is the last of its year. */
static inline bool store_date(const plan *self, int64_t days, uint8_t *state) {
    if (days < FIRST_DAY || days > LAST_DAY)
        return nock_py_refuse(self, PyExc_OverflowError,
                              "Python's dates lie in the years 1 to 9999; to_numpy() has no limit");
    uint32_t quarters = 4 * (uint32_t)(days + 719468) + 3, in_century = quarters % 146097 | 3;
    uint32_t day = in_century % 1461 / 4, month = (5 * day + 2) / 153;
    uint32_t year = quarters / 146097 * 100 + in_century / 1461 + (month >= 10);
    state[0] = (uint8_t)(year >> 8);
    state[1] = (uint8_t)year;
    state[2] = (uint8_t)(month >= 10 ? month - 9 : month + 3);
    state[3] = (uint8_t)(day - (153 * month + 2) / 5 + 1);
    return true;
}

/* Six bytes: the hour, minute and second, and the microseconds with their high byte first. */
static inline void store_time(int64_t microseconds, uint8_t *state) {
    uint32_t seconds = (uint32_t)((uint64_t)microseconds / 1000000);
    uint32_t rest = (uint32_t)((uint64_t)microseconds % 1000000);
    state[0] = (uint8_t)(seconds / 3600);
    state[1] = (uint8_t)(seconds / 60 % 60);
    state[2] = (uint8_t)(seconds % 60);
    state[3] = (uint8_t)(rest >> 16);
    state[4] = (uint8_t)(rest >> 8);
    state[5] = (uint8_t)rest;
}

static inline PyObject *new_date(const plan *self, int64_t days) {
    return store_date(self, days, self->state) ? construct(self) : NULL;
}

static inline PyObject *new_datetime(const plan *self, moment value) {
    store_time(value.microseconds, self->state + DATE_BYTES);
    return new_date(self, value.days);
}

static int make_dates(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    for (int i = 0; i < count; i++) {
        int64_t days = span.width == 4
                           ? nock_load_int32(span.values, slots[i])
                           : split(nock_load_int64(span.values, slots[i]), 86400000, 0).days;
        if (self->recent) {
            shared *entry = find_shared(self, (uint64_t)days, 0, 0);
            if (!entry->object) entry->object = new_date(self, days);
            out[i] = Py_XNewRef(entry->object);
        } else {
            out[i] = new_date(self, days);
        }
        if (!out[i]) return i;
    }
    review_sharing(self);
    return count;
}

static int make_times(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    nock_unit unit = nock_type_unit(self->type);
    for (int i = 0; i < count; i++) {
        moment value = {0};
        if (!read_moment(self, &span, unit, slots[i], &value)) return i;
        store_time(value.microseconds, self->state);
        out[i] = value.days ? nock_py_refuse(self, NULL, "a time of day lies outside the day")
                            : construct(self);
        if (!out[i]) return i;
    }
    return count;
}

/* Marks the exception of a call that failed as being about the value, if it is. */
static PyObject *checked(const plan *self, PyObject *result) {
    if (!result && PyErr_ExceptionMatches(PyExc_OverflowError))
        self->conversion->has_refused = true;
    return result;
}

/* `extra` is the zone's `fromutc`, or None if the time needs no moving. */
static int make_datetimes(plan *self, const nock_array *array, const int64_t *slots, int count,
                          PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    nock_unit unit = nock_type_unit(self->type);
    for (int i = 0; i < count; i++) {
        moment value = {0};
        if (!read_moment(self, &span, unit, slots[i], &value) ||
            !(out[i] = new_datetime(self, value)))
            return i;
        if (self->extra == Py_None) continue;
        PyObject *local = checked(self, PyObject_CallFunctionObjArgs(self->extra, out[i], NULL));
        Py_DECREF(out[i]);
        if (!(out[i] = local)) return i;
    }
    return count;
}

/* `extra` is the first moment of 1970. Subtracting it from a datetime is several times as quick as
 * calling the class timedelta, which only a value of thousands of years needs. */
static PyObject *new_timedelta(const plan *self, moment value) {
    bool is_near = value.days >= FIRST_DAY && value.days <= LAST_DAY;
    PyObject *end = new_datetime(self, is_near ? value : (moment){0, 0});
    PyObject *delta = end ? PyNumber_Subtract(end, self->extra) : NULL;
    Py_XDECREF(end);
    if (is_near || !delta) return delta;
    PyObject *distant = PyObject_CallFunction(
        (PyObject *)Py_TYPE(delta), "LiL", (long long)value.days, 0, (long long)value.microseconds);
    Py_DECREF(delta);
    return checked(self, distant);
}

static int make_timedeltas(plan *self, const nock_array *array, const int64_t *slots, int count,
                           PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    nock_unit unit = nock_type_unit(self->type);
    for (int i = 0; i < count; i++) {
        moment value = {0};
        if (!read_moment(self, &span, unit, slots[i], &value) ||
            !(out[i] = new_timedelta(self, value)))
            return i;
    }
    return count;
}

/* The class is a named tuple, whose own constructor is Python code. */
static int make_intervals(plan *self, const nock_array *array, const int64_t *slots, int count,
                          PyObject **out) {
    self->construct = (newfunc)PyType_GetSlot(&PyTuple_Type, Py_tp_new);
    for (int i = 0; i < count; i++) {
        nock_interval value;
        nock_get_interval(array, slots[i], &value, &self->conversion->err);
        Py_XDECREF(self->arguments);
        self->arguments = Py_BuildValue("((iiL))", (int)value.months, (int)value.days,
                                        (long long)value.nanoseconds);
        if (!self->arguments || !(out[i] = construct(self))) return i;
    }
    return count;
}

/* Decimals */

/* Writes the digits of a two's complement integer so that they stop at `end`. Returns their start.
 */
static char *write_integer(const uint8_t *bytes, int width, char *end) {
    uint32_t limbs[8];
    int count = width / 4;
    bool is_negative = bytes[width - 1] >> 7;
    uint64_t carry = is_negative;
    for (int i = 0; i < count; i++, carry >>= 32) {
        carry += nock_load_uint32(bytes, i) ^ (is_negative ? UINT32_MAX : 0);
        limbs[i] = (uint32_t)carry;
    }
    do {
        while (count && !limbs[count - 1]) count--;
        uint64_t rest = 0;
        for (int i = count - 1; i >= 0; i--, rest %= 1000000000)
            limbs[i] = (uint32_t)((rest = rest << 32 | limbs[i]) / 1000000000);
        while (count && !limbs[count - 1]) count--;
        uint32_t group = (uint32_t)rest;
        for (int i = 0; count ? i < 9 : !i || group; i++, group /= 10)
            *--end = (char)('0' + group % 10);
    } while (count);
    if (is_negative) *--end = '-';
    return end;
}

/* `extra` makes a Decimal of text such as "1999E-2", whatever the thread's decimal context is. */
static int make_decimals(plan *self, const nock_array *array, const int64_t *slots, int count,
                         PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    char buffer[100], *exponent = buffer + 80;
    char *end = exponent + snprintf(exponent, 20, "E%lld", -(long long)nock_type_scale(self->type));
    for (int i = 0; i < count; i++) {
        char *start = write_integer(span.values + slots[i] * span.width, span.width, exponent);
        PyObject *text = PyUnicode_DecodeLatin1(start, end - start, NULL);
        if (!text || PyTuple_SetItem(self->arguments, 0, text) < 0 ||
            !(out[i] = PyObject_Call(self->extra, self->arguments, NULL)))
            return i;
    }
    return count;
}

/* UUIDs */

/* `extra` is the names of the two attributes that unpickling sets, and the value of the second. */
static PyObject *new_uuid(const plan *self, const uint8_t *bytes) {
    char digits[33] = {0};
    for (int i = 0; i < 32; i++)
        digits[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15];
    PyObject *number = PyLong_FromString(digits, NULL, 16);
    PyObject *uuid = number ? PyType_GenericAlloc((PyTypeObject *)self->class_, 0) : NULL;
    if (uuid && (PyObject_GenericSetAttr(uuid, PyTuple_GetItem(self->extra, 0), number) < 0 ||
                 PyObject_GenericSetAttr(uuid, PyTuple_GetItem(self->extra, 1),
                                         PyTuple_GetItem(self->extra, 2)) < 0))
        Py_CLEAR(uuid);
    Py_XDECREF(number);
    return uuid;
}

static int make_uuids(plan *self, const nock_array *array, const int64_t *slots, int count,
                      PyObject **out) {
    nock_fixed_span span = nock_array_fixed(array, &self->conversion->err);
    for (int i = 0; i < count; i++) {
        out[i] = span.width == 16 ? new_uuid(self, span.values + slots[i] * 16)
                                  : nock_py_refuse(self, NULL, "a UUID must have 16 bytes");
        if (!out[i]) return i;
    }
    return count;
}

/* The arguments are bytes that nothing else refers to, which are filled anew for each object. */
static bool plan_state(plan *self, maker *make, Py_ssize_t size, PyObject *second) {
    PyObject *state = PyBytes_FromStringAndSize(NULL, size);
    if (!state) return false;
    self->make = make;
    self->state = (uint8_t *)PyBytes_AsString(state);
    self->arguments = PyTuple_Pack(second == Py_None ? 1 : 2, state, second);
    Py_DECREF(state);
    return self->arguments != NULL;
}

static bool plan_maker(plan *self, nock_type_id id, PyObject *second) {
    if (id == NOCK_DATE32 || id == NOCK_DATE64)
        return plan_state(self, make_dates, DATE_BYTES, second);
    if (id == NOCK_TIME32 || id == NOCK_TIME64)
        return plan_state(self, make_times, CLOCK_BYTES, second);
    if (id == NOCK_TIMESTAMP)
        return plan_state(self, make_datetimes, DATE_BYTES + CLOCK_BYTES, second);
    if (id == NOCK_DURATION)
        return plan_state(self, make_timedeltas, DATE_BYTES + CLOCK_BYTES, second);
    if (id >= NOCK_DECIMAL32 && id <= NOCK_DECIMAL256) {
        self->make = make_decimals;
        /* The tuple can be refilled only while nothing else, such as gc.get_objects(), has it. */
        if ((self->arguments = PyTuple_Pack(1, Py_None))) PyObject_GC_UnTrack(self->arguments);
        return self->arguments != NULL;
    }
    self->make = id == NOCK_FIXED_SIZE_BINARY ? make_uuids : make_intervals;
    return true;
}

/* The recipe for a type without a zone is kept. */
static PyObject *recipe_for(nock_type_id id, const char *zone) {
    static PyObject *kept[NOCK_FIXED_SIZE_BINARY + 1];
    if (!zone && kept[id]) return Py_NewRef(kept[id]);
    PyObject *recipe = nock_py_call("nock._values", "recipe", "(sz)", nock_type_id_name(id), zone);
    if (!zone && !kept[id]) kept[id] = Py_XNewRef(recipe);
    return recipe;
}

bool nock_py_plan_class(plan *self) {
    nock_type_id id = nock_type_get_id(self->type);
    PyObject *class_, *second, *extra;
    PyObject *recipe = recipe_for(id, nock_type_zone(self->type));
    bool ok = recipe && PyArg_ParseTuple(recipe, "O!OO", &PyType_Type, &class_, &second, &extra);
    if (ok) {
        if (id >= NOCK_DATE32 && id <= NOCK_DURATION)
            class_ = (PyObject *)nock_py_written_in_c((PyTypeObject *)class_);
        self->class_ = Py_NewRef(class_);
        self->extra = Py_NewRef(extra);
        self->construct = (newfunc)PyType_GetSlot((PyTypeObject *)class_, Py_tp_new);
        ok = plan_maker(self, id, second);
    }
    Py_XDECREF(recipe);
    return ok;
}
