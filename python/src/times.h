/* Reading Python's dates and times, for which the limited API has no quick calls. Each holds the
 * bytes of its pickle, at the place where the macros of datetime.h read them. That is checked
 * before the first is read. */
#ifndef NOCK_PYTHON_TIMES_H
#define NOCK_PYTHON_TIMES_H

#include "objects.h"

/* A time since 1970, since midnight, or a duration. `microseconds` is from 0 to 999,999. */
typedef struct time_value {
    int64_t seconds;
    int32_t microseconds;
    bool has_zone;
} time_value;

/* A datetime has both, in this order. class_values.c describes them. */
enum { DATE_BYTES = 4, CLOCK_BYTES = 6 };

/* The C functions and members that the classes list for their attributes. Using them directly
 * takes a third of the time of looking an attribute up for each value. */
typedef struct time_reader {
    bool is_ready;
    PyTypeObject *timedelta;
    const PyGetSetDef *zone_of_datetime;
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

/* This may run Python code, which is that of the value's zone. */
bool nock_py_read_datetime(time_reader *self, PyObject *value, time_value *out);

/* The bytes follow the object's hash, and a flag for whether it has a zone. */
static inline const uint8_t *state_of(const PyObject *value) {
    return (const uint8_t *)(value + 1) + sizeof(Py_hash_t) + 1;
}

static inline bool has_tzinfo(const PyObject *value) { return state_of(value)[-1]; }

static inline time_value read_clock(const uint8_t *state) {
    return (time_value){state[0] * 3600 + state[1] * 60 + state[2],
                        state[3] << 16 | state[4] << 8 | state[5], false};
}

static inline bool nock_py_read_time(const PyObject *value, time_value *out) {
    *out = read_clock(state_of(value));
    if (has_tzinfo(value)) PyErr_SetString(PyExc_ValueError, "a time of day cannot keep its zone");
    return !has_tzinfo(value);
}

/* The days since 1970 of a date or datetime. The sums count years from the 1st of March. */
static inline int32_t nock_py_read_days(const PyObject *value) {
    const uint8_t *state = state_of(value);
    uint32_t is_early = state[2] <= 2, month = state[2] + 12 * is_early - 3;
    uint32_t year = (uint32_t)(state[0] << 8 | state[1]) - is_early;
    uint32_t days = year * 1461 / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + state[3];
    return (int32_t)days - 719469;
}

static inline time_value nock_py_read_timedelta(const time_reader *self, PyObject *value) {
    const char *members = (const char *)value;
    return (time_value){nock_load_int32(members + self->days_at, 0) * INT64_C(86400) +
                            nock_load_int32(members + self->seconds_at, 0),
                        nock_load_int32(members + self->microseconds_at, 0), false};
}

#endif
