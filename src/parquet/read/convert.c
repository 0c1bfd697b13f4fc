#include "parquet/read/convert.h"

#define NANOS_IN_DAY INT64_C(86400000000000)

enum { JULIAN_DAY_OF_EPOCH = 2440588 };

bool nock_parquet_decimal(nock_bytes stored, uint8_t *out, int width) {
    const uint8_t *bytes = (const uint8_t *)stored.data;
    if (stored.size <= 0) return false;
    uint8_t sign = bytes[0] & 0x80 ? 0xFF : 0;
    for (; stored.size > width; stored.size--)
        if (*bytes++ != sign) return false;
    memset(out, sign, (size_t)width);
    for (int64_t i = 0; i < stored.size; i++) out[i] = bytes[stored.size - 1 - i];
    return !((bytes[0] ^ sign) & 0x80);
}

bool nock_parquet_needs_conversion(const nock_parquet_node *leaf) {
    nock_type_id id = nock_parquet_value_type(leaf)->id;
    if (leaf->physical < NOCK_PARQUET_BYTE_ARRAY) return leaf->physical == NOCK_PARQUET_INT96;
    bool is_interval = id >= NOCK_INTERVAL_MONTHS && id <= NOCK_INTERVAL_MONTH_DAY_NANO;
    return nock_id_is_decimal(id) || (is_interval && leaf->stored_width == 12);
}

NOCK_INLINE bool convert_decimal(const nock_type *type, const uint8_t *stored, int64_t size,
                                 uint8_t *out, nock_error *err) {
    if (type->width == 16 && size >= 1 && size <= 16) {
        int64_t top = (int64_t)nock_swap64(nock_load_uint64(stored, 0));
        int64_t low = size <= 8 ? top >> (64 - 8 * size)
                                : (int64_t)nock_swap64(nock_load_uint64(stored + size - 8, 0));
        nock_store_int64(out, 0, low);
        nock_store_int64(out, 1, top >> (size <= 8 ? 63 : 128 - 8 * size));
        return true;
    }
    return nock_parquet_decimal((nock_bytes){(const char *)stored, size}, out, type->width) ||
           nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "a value of %lld bytes is not a %s",
                     (long long)size, nock_type_brief(type).text);
}

/* Sets `*ticks` to days * in_day + rest, if that fits, even where the product alone does not. */
static bool add_up(int64_t days, int64_t in_day, int64_t rest, int64_t *ticks) {
    if (days < 0 && rest > 0) {
        days++;
        rest -= in_day;
    }
    return !nock_multiply_overflows(days, in_day, ticks) &&
           !nock_add_overflows(*ticks, rest, ticks);
}

static bool convert_int96(const nock_parquet_node *leaf, const uint8_t *stored, uint8_t *out,
                          nock_error *err) {
    const nock_type *type = nock_parquet_value_type(leaf);
    int64_t nanos = nock_load_int64(stored, 0), day = nock_load_int32(stored, 2), ticks;
    bool in_micros = type->unit == NOCK_MICRO;
    int64_t rest = in_micros ? nanos / 1000 - (nanos % 1000 < 0) : nanos;
    int64_t in_day = in_micros ? NANOS_IN_DAY / 1000 : NANOS_IN_DAY;
    if (in_micros && nanos % 1000 && !leaf->drops_nanoseconds)
        return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                         "an INT96 timestamp has nanoseconds, which %s would drop",
                         nock_type_brief(type).text);
    if (nanos <= -NANOS_IN_DAY || nanos > NANOS_IN_DAY)
        return nock_fail(err, NOCK_INVALID,
                         "an INT96 timestamp has %lld nanoseconds, which is more than a day",
                         (long long)nanos);
    if (!add_up(day - JULIAN_DAY_OF_EPOCH, in_day, rest, &ticks)) {
        /* Spark's own sum wraps for its last few thousand years, so it stores them as the most
         * negative days. Undoing that gives the time that it was given. */
        if (!in_micros || day >= 0 || !add_up(day, in_day, rest, &ticks))
            return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                             "an INT96 timestamp on Julian day %lld is outside the range of %s%s",
                             (long long)day, nock_type_brief(type).text,
                             in_micros ? "" : "; read it as timestamp[us]");
        ticks = (int64_t)((uint64_t)ticks - (uint64_t)(JULIAN_DAY_OF_EPOCH * in_day));
    }
    nock_store_int64(out, 0, ticks);
    return true;
}

/* The parts are months, days and milliseconds. Only arrow-rs stores the two short kinds of interval
 * here, and it gives their parts a sign. */
static bool convert_interval(const nock_type *type, const uint8_t *stored, uint8_t *out,
                             nock_error *err) {
    uint32_t months = nock_load_uint32(stored, 0), days = nock_load_uint32(stored, 1),
             millis = nock_load_uint32(stored, 2);
    bool fits;
    if (type->id == NOCK_INTERVAL_MONTHS) {
        fits = !days && !millis;
        memcpy(out, stored, 4);
    } else if (type->id == NOCK_INTERVAL_DAY_TIME) {
        fits = !months;
        memcpy(out, stored + 4, 8);
    } else {
        fits = months <= INT32_MAX && days <= INT32_MAX;
        memcpy(out, stored, 8);
        nock_store_int64(out, 1, millis * INT64_C(1000000));
    }
    return fits ||
           nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                     "an interval of %lld months, %lld days and %lld milliseconds does not fit %s",
                     (long long)months, (long long)days, (long long)millis,
                     nock_type_brief(type).text);
}

bool nock_parquet_convert(const nock_parquet_node *leaf, const uint8_t *stored, int64_t count,
                          uint8_t *out, nock_error *err) {
    const nock_type *type = nock_parquet_value_type(leaf);
    int64_t size = leaf->stored_width;
    nock_type_id id = type->id;
    for (; count; count--, stored += size, out += type->width) {
        bool fits = nock_id_is_decimal(id) ? convert_decimal(type, stored, size, out, err)
                    : id == NOCK_TIMESTAMP ? convert_int96(leaf, stored, out, err)
                                           : convert_interval(type, stored, out, err);
        if (!fits) return false;
    }
    return true;
}

bool nock_parquet_convert_strings(const nock_parquet_node *leaf, const uint8_t *stored,
                                  const uint32_t *ends, int64_t count, uint8_t *out,
                                  nock_error *err) {
    const nock_type *type = nock_parquet_value_type(leaf);
    for (int64_t i = 0, start = 0; i < count; start = ends[i++], out += type->width)
        if (!convert_decimal(type, stored + start, ends[i] - start, out, err)) return false;
    return true;
}
