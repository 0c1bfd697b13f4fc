/** @file
 * Checked reads of one slot of any type. For loops over a column, span.h is faster.
 *
 * A getter returns true for a value. It returns false for a null, and also for an error (the wrong
 * type, a slot out of range), which `err` tells apart; either way it zeroes its result. Getters
 * look through dictionaries, runs and unions, except the three that ask about them.
 *
 *     int64_t id;
 *     if (nock_get_int64(column, row, &id, &err)) printf("%" PRId64 "\n", id);
 */
#ifndef NOCK_VALUES_H
#define NOCK_VALUES_H

#include <nock/array.h>

NOCK_BEGIN_C

/** A decimal of any width: a 256-bit two's complement integer, divided by 10 to the `scale`. */
typedef struct nock_decimal {
    uint64_t words[4]; /**< The lowest first. */
    int32_t scale;
} nock_decimal;

/** A date or timestamp since 1970-01-01, a time since midnight, or a duration, in any unit. Only
 * `days` can be negative, so one second before 1970 is -1 days and 86,399 seconds. */
typedef struct nock_time {
    int64_t days;
    int32_t seconds, nanoseconds;
} nock_time;

/** An interval of any of the three kinds. */
typedef struct nock_interval {
    int32_t months, days;
    int64_t nanoseconds;
} nock_interval;

/** The slots [start, stop) of `items`. A map's items are structs of a key and a value. */
typedef struct nock_items {
    const nock_array *items;
    int64_t start, stop;
} nock_items;

/** One slot of an array. */
typedef struct nock_place {
    const nock_array *array;
    int64_t slot;
} nock_place;

/** A bool. */
NOCK_API bool nock_get_bool(const nock_array *array, int64_t i, bool *value, nock_error *err);

/** Any integer, or the count that a date, time, timestamp or duration stores. A uint64 that does
 * not fit is an error. */
NOCK_API bool nock_get_int64(const nock_array *array, int64_t i, int64_t *value, nock_error *err);

/** Any integer. A negative one is an error. */
NOCK_API bool nock_get_uint64(const nock_array *array, int64_t i, uint64_t *value, nock_error *err);

/** A float16, float32 or float64. */
NOCK_API bool nock_get_float64(const nock_array *array, int64_t i, double *value, nock_error *err);

/** Any decimal. */
NOCK_API bool nock_get_decimal(const nock_array *array, int64_t i, nock_decimal *value,
                               nock_error *err);

/** A date, time, timestamp or duration. */
NOCK_API bool nock_get_time(const nock_array *array, int64_t i, nock_time *value, nock_error *err);

/** Any interval. */
NOCK_API bool nock_get_interval(const nock_array *array, int64_t i, nock_interval *value,
                                nock_error *err);

/** Text of any layout. It is valid UTF-8, and no NUL follows it. */
NOCK_API bool nock_get_text(const nock_array *array, int64_t i, nock_bytes *value, nock_error *err);

/** Binary of any layout, fixed_size_binary or text. */
NOCK_API bool nock_get_bytes(const nock_array *array, int64_t i, nock_bytes *value,
                             nock_error *err);

/** The elements of a list of any kind, or the entries of a map. */
NOCK_API bool nock_get_list(const nock_array *array, int64_t i, nock_items *value, nock_error *err);

/** A struct: field `k` is that slot of `nock_array_child(value->array, k)`. */
NOCK_API bool nock_get_struct(const nock_array *array, int64_t i, nock_place *value,
                              nock_error *err);

/** A dictionary array's index into nock_array_dictionary(). The entry there may be null. */
NOCK_API bool nock_get_index(const nock_array *array, int64_t i, int64_t *index, nock_error *err);

/** Which of a union's members a slot selects, and where the value lies, which may be null. */
NOCK_API bool nock_get_member(const nock_array *array, int64_t i, int64_t *member,
                              nock_place *value, nock_error *err);

/** Where the value of the run that holds a slot lies, which may be null. */
NOCK_API bool nock_get_run(const nock_array *array, int64_t i, nock_place *value, nock_error *err);

/** What a nock_value holds, and in which member. */
typedef enum nock_kind {
    NOCK_KIND_NULL,
    NOCK_KIND_BOOL,      /**< `boolean` */
    NOCK_KIND_INT,       /**< `int64`: the signed integers */
    NOCK_KIND_UINT,      /**< `uint64`: the unsigned integers */
    NOCK_KIND_FLOAT,     /**< `float64` */
    NOCK_KIND_DECIMAL,   /**< `decimal` */
    NOCK_KIND_DATE,      /**< `time` */
    NOCK_KIND_TIME,      /**< `time` */
    NOCK_KIND_TIMESTAMP, /**< `time`, in UTC if the type has a zone */
    NOCK_KIND_DURATION,  /**< `time` */
    NOCK_KIND_INTERVAL,  /**< `interval` */
    NOCK_KIND_TEXT,      /**< `bytes` */
    NOCK_KIND_BYTES,     /**< `bytes` */
    NOCK_KIND_LIST,      /**< `list` */
    NOCK_KIND_MAP,       /**< `list` */
    NOCK_KIND_STRUCT     /**< `place` alone */
} nock_kind;

/** A slot of any type, for programs that learn their types as they run. */
typedef struct nock_value {
    nock_kind kind;
    nock_place place; /**< Where the value lies, behind any dictionary, run or union. */
    union {
        bool boolean;
        int64_t int64;
        uint64_t uint64;
        double float64;
        nock_decimal decimal;
        nock_time time;
        nock_interval interval;
        nock_bytes bytes;
        nock_items list;
    };
} nock_value;

/** A slot of any type. */
NOCK_API bool nock_get_value(const nock_array *array, int64_t i, nock_value *value,
                             nock_error *err);

NOCK_END_C
#endif
