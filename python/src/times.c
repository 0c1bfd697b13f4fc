#include "times.h"

#include <structmember.h>

PyTypeObject *nock_py_written_in_c(PyTypeObject *class_) {
    while (!(PyType_GetFlags(class_) & Py_TPFLAGS_IMMUTABLETYPE))
        class_ = PyType_GetSlot(class_, Py_tp_base);
    return class_;
}

static bool find_clock(PyTypeObject *class_, const PyGetSetDef **out) {
    static const char *const names[] = {"hour", "minute", "second", "microsecond", "tzinfo"};
    for (int i = 0; i < CLOCK_FIELDS; i++) {
        const PyGetSetDef *entry = PyType_GetSlot(class_, Py_tp_getset);
        while (entry && entry->name && strcmp(entry->name, names[i]) != 0) entry++;
        if (!entry || !entry->name) return false;
        out[i] = entry;
    }
    return true;
}

static bool find_member(PyTypeObject *class_, const char *name, Py_ssize_t *offset) {
    const PyMemberDef *entry = PyType_GetSlot(class_, Py_tp_members);
    while (entry && entry->name && strcmp(entry->name, name) != 0) entry++;
    if (!entry || !entry->name || entry->type != T_INT) return false;
    *offset = entry->offset;
    return true;
}

static PyCFunction find_method(PyTypeObject *class_, const char *name) {
    const PyMethodDef *entry = PyType_GetSlot(class_, Py_tp_methods);
    while (entry && entry->ml_name && strcmp(entry->ml_name, name) != 0) entry++;
    return entry && entry->ml_name && entry->ml_flags == METH_NOARGS ? entry->ml_meth : NULL;
}

/* Python has one object for each small int, so an hour, minute or second is mostly known by its
 * address, without a call. The table keeps its objects alive. */
static struct known_int {
    PyObject *object;
    int32_t value;
} known_ints[128];

static inline struct known_int *known_int_for(const PyObject *number) {
    return &known_ints[(uintptr_t)number / 16 % 128];
}

static bool know_ints(void) {
    static int32_t next;
    for (; next < 60; next++) {
        PyObject *number = PyLong_FromLong(next);
        if (!number) return false;
        Py_XDECREF(known_int_for(number)->object);
        *known_int_for(number) = (struct known_int){number, next};
    }
    return true;
}

static inline bool read_field(const PyGetSetDef *field, PyObject *value, int32_t *out) {
    PyObject *number = field->get(value, field->closure);
    const struct known_int *known = known_int_for(number);
    if (!number || known->object != number) return take_small_int(number, out);
    *out = known->value;
    Py_DECREF(number);
    return true;
}

bool nock_py_times_start(time_reader *self) {
    if (self->is_ready) return true;
    self->timedelta = nock_py_written_in_c(nock_py_classes[OBJECT_TIMEDELTA]);
    self->toordinal = find_method(nock_py_written_in_c(nock_py_classes[OBJECT_DATE]), "toordinal");
    if (!self->toordinal ||
        !find_clock(nock_py_written_in_c(nock_py_classes[OBJECT_TIME]), self->of_time) ||
        !find_clock(nock_py_written_in_c(nock_py_classes[OBJECT_DATETIME]), self->of_datetime) ||
        !find_member(self->timedelta, "days", &self->days_at) ||
        !find_member(self->timedelta, "seconds", &self->seconds_at) ||
        !find_member(self->timedelta, "microseconds", &self->microseconds_at))
        return PyErr_Format(PyExc_RuntimeError, "nock needs the datetime module written in C");
    return self->is_ready = know_ints();
}

void nock_py_times_clear(time_reader *self) {
    Py_XDECREF(self->timezone);
    Py_XDECREF(self->utcoffset_name);
    Py_XDECREF(self->zone);
    Py_XDECREF(self->utcoffset);
}

/* Returns the zone, or None. */
static inline PyObject *read_clock(const PyGetSetDef *const *fields, PyObject *value,
                                   time_value *out) {
    int32_t hour, minute, second, microsecond;
    if (!read_field(fields[HOUR], value, &hour) || !read_field(fields[MINUTE], value, &minute) ||
        !read_field(fields[SECOND], value, &second) ||
        !read_field(fields[MICROSECOND], value, &microsecond))
        return NULL;
    *out = (time_value){hour * 3600 + minute * 60 + second, microsecond, false};
    return fields[TZINFO]->get(value, fields[TZINFO]->closure);
}

bool nock_py_read_time(const time_reader *self, PyObject *value, time_value *out) {
    PyObject *zone = read_clock(self->of_time, value, out);
    Py_XDECREF(zone);
    if (zone && zone != Py_None)
        PyErr_SetString(PyExc_ValueError, "a time of day cannot keep its zone");
    return zone == Py_None;
}

/* Sets `offset` for a datetime in this zone. A zone that gives None counts as no zone. */
static bool find_offset(time_reader *self, PyObject *zone, PyObject *value) {
    if (zone == self->zone && (PyObject *)Py_TYPE(zone) == self->timezone) return true;
    if (!self->timezone) self->timezone = nock_py_call("nock._objects", "fixed_zone_class", "()");
    if (self->timezone && !self->utcoffset_name)
        self->utcoffset_name = PyUnicode_InternFromString("utcoffset");
    if (!self->utcoffset_name) return false;
    if (zone != self->zone) {
        Py_CLEAR(self->zone);
        Py_CLEAR(self->utcoffset);
        if (!(self->utcoffset = PyObject_GetAttr(zone, self->utcoffset_name))) return false;
    }
    PyObject *delta = PyObject_CallFunctionObjArgs(self->utcoffset, value, NULL);
    if (!delta) return false;
    bool is_delta = PyObject_TypeCheck(delta, self->timedelta);
    self->offset = is_delta ? nock_py_read_timedelta(self, delta) : (time_value){0};
    self->offset.has_zone = is_delta;
    bool ok = delta == Py_None ||
              (is_delta && self->offset.seconds >= -86400 && self->offset.seconds < 86400);
    Py_DECREF(delta);
    if (!ok)
        return PyErr_Format(PyExc_ValueError, "the zone's offset is no timedelta within a day");
    if (!self->zone) self->zone = Py_NewRef(zone);
    return true;
}

bool nock_py_read_datetime(time_reader *self, PyObject *value, time_value *out) {
    int32_t days;
    PyObject *zone =
        nock_py_read_days(self, value, &days) ? read_clock(self->of_datetime, value, out) : NULL;
    if (!zone) return false;
    out->seconds += days * INT64_C(86400);
    bool is_naive = zone == Py_None, ok = is_naive || find_offset(self, zone, value);
    Py_DECREF(zone);
    if (is_naive || !ok) return ok;
    bool borrows = out->microseconds < self->offset.microseconds;
    out->seconds -= self->offset.seconds + borrows;
    out->microseconds += borrows * 1000000 - self->offset.microseconds;
    out->has_zone = self->offset.has_zone;
    return true;
}
