/* Reading Python's dates and times within the limited API, which hides their fields. */
#ifndef NOCK_PYTHON_TIMES_H
#define NOCK_PYTHON_TIMES_H

#include "objects.h"

/* A time since 1970, since midnight, or a duration. `microseconds` is from 0 to 999,999. */
typedef struct time_value {
    int64_t seconds;
    int32_t microseconds;
    bool has_zone;
} time_value;

enum { HOUR, MINUTE, SECOND, MICROSECOND, TZINFO, CLOCK_FIELDS };

/* The C functions and members that the classes list for their attributes. Using them directly
 * takes a third of the time of looking an attribute up for each value. */
typedef struct time_reader {
    bool is_ready;
    PyTypeObject *timedelta;
    PyCFunction toordinal;
    const PyGetSetDef *of_time[CLOCK_FIELDS], *of_datetime[CLOCK_FIELDS];
    Py_ssize_t days_at, seconds_at, microseconds_at; /* in a timedelta */
    PyObject *timezone; /* the class of zones with a fixed offset, once there has been a zone */
    PyObject *utcoffset_name;
    PyObject *zone, *utcoffset; /* the latest zone, and that method of it */
    time_value offset;          /* of that zone, if it is fixed and known */
} time_reader;

/* Tools that fake the clock put subclasses in the place of datetime's classes. */
PyTypeObject *nock_py_written_in_c(PyTypeObject *class_);

/* Each of these fails with an exception set. The values have exactly the class of their kind. */

bool nock_py_times_start(time_reader *self);

void nock_py_times_clear(time_reader *self);

bool nock_py_read_time(const time_reader *self, PyObject *value, time_value *out);

/* This may run Python code, which is that of the value's zone. */
bool nock_py_read_datetime(time_reader *self, PyObject *value, time_value *out);

/* Takes over `number`, which is a small int or NULL. */
static inline bool take_small_int(PyObject *number, int32_t *out) {
    if (!number) return false;
    int overflow;
    *out = (int32_t)PyLong_AsLongAndOverflow(number, &overflow);
    Py_DECREF(number);
    return true;
}

/* The days since 1970 of a date or datetime. */
static inline bool nock_py_read_days(const time_reader *self, PyObject *value, int32_t *days) {
    if (!take_small_int(self->toordinal(value, NULL), days)) return false;
    *days -= 719163;
    return true;
}

static inline time_value nock_py_read_timedelta(const time_reader *self, PyObject *value) {
    const char *members = (const char *)value;
    return (time_value){nock_load_int32(members + self->days_at, 0) * INT64_C(86400) +
                            nock_load_int32(members + self->seconds_at, 0),
                        nock_load_int32(members + self->microseconds_at, 0), false};
}

#endif
