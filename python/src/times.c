#include "times.h"

#include <structmember.h>

PyTypeObject *nock_py_written_in_c(PyTypeObject *class_) {
    while (!(PyType_GetFlags(class_) & Py_TPFLAGS_IMMUTABLETYPE))
        class_ = PyType_GetSlot(class_, Py_tp_base);
    return class_;
}

static const PyGetSetDef *find_getter(PyTypeObject *class_, const char *name) {
    const PyGetSetDef *entry = PyType_GetSlot(class_, Py_tp_getset);
    while (entry && entry->name && strcmp(entry->name, name) != 0) entry++;
    return entry && entry->name ? entry : NULL;
}

static bool find_member(PyTypeObject *class_, const char *name, Py_ssize_t *offset) {
    const PyMemberDef *entry = PyType_GetSlot(class_, Py_tp_members);
    while (entry && entry->name && strcmp(entry->name, name) != 0) entry++;
    if (!entry || !entry->name || entry->type != T_INT) return false;
    *offset = entry->offset;
    return true;
}

/* Whether an object that is made from the bytes of a pickle holds them where they are expected. */
static bool holds_state(PyTypeObject *class_, const char *state, Py_ssize_t size) {
    PyObject *sample =
        PyObject_CallFunction((PyObject *)class_, "N", PyBytes_FromStringAndSize(state, size));
    bool holds = sample && !has_tzinfo(sample) && !memcmp(state_of(sample), state, (size_t)size);
    Py_XDECREF(sample);
    return holds;
}

static bool check_states(PyTypeObject *time, PyTypeObject *datetime) {
    static const char state[DATE_BYTES + CLOCK_BYTES] = {7, 100, 12, 31, 23, 59, 58, 1, 2, 3};
    static bool is_checked;
    return is_checked ||
           (is_checked = holds_state(nock_py_written_in_c(nock_py_classes[OBJECT_DATE]), state,
                                     DATE_BYTES) &&
                         holds_state(time, state + DATE_BYTES, CLOCK_BYTES) &&
                         holds_state(datetime, state, sizeof state));
}

bool nock_py_times_start(time_reader *self) {
    if (self->is_ready) return true;
    PyTypeObject *time = nock_py_written_in_c(nock_py_classes[OBJECT_TIME]);
    PyTypeObject *datetime = nock_py_written_in_c(nock_py_classes[OBJECT_DATETIME]);
    self->timedelta = nock_py_written_in_c(nock_py_classes[OBJECT_TIMEDELTA]);
    self->is_ready = (self->zone_of_datetime = find_getter(datetime, "tzinfo")) &&
                     find_member(self->timedelta, "days", &self->days_at) &&
                     find_member(self->timedelta, "seconds", &self->seconds_at) &&
                     find_member(self->timedelta, "microseconds", &self->microseconds_at) &&
                     check_states(time, datetime);
    if (!self->is_ready && !PyErr_Occurred())
        PyErr_SetString(PyExc_RuntimeError, "nock needs CPython's datetime module written in C");
    return self->is_ready;
}

void nock_py_times_clear(time_reader *self) {
    Py_XDECREF(self->timezone);
    Py_XDECREF(self->utcoffset_name);
    Py_XDECREF(self->zone);
    Py_XDECREF(self->utcoffset);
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
    *out = read_clock(state_of(value) + DATE_BYTES);
    out->seconds += nock_py_read_days(value) * INT64_C(86400);
    if (!has_tzinfo(value)) return true;
    PyObject *zone = self->zone_of_datetime->get(value, self->zone_of_datetime->closure);
    bool ok = zone && find_offset(self, zone, value);
    Py_XDECREF(zone);
    if (!ok) return false;
    bool borrows = out->microseconds < self->offset.microseconds;
    out->seconds -= self->offset.seconds + borrows;
    out->microseconds += borrows * 1000000 - self->offset.microseconds;
    out->has_zone = self->offset.has_zone;
    return true;
}
