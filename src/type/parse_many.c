/* Reading many values of one type from text at once, with the kernels of simd/parsing.h. */
#include "simd/kernels.h"
#include "type/leaf.h"
#include "type/value_text.h"

enum { MANY = NOCK_MANY_TEXTS, INT64_DIGITS = 18 };

static uint64_t read_bools(const nock_texts *texts, uint8_t *out) {
    uint64_t done = 0;
    for (int i = 0; i < texts->count; i++) {
        const char *text = texts->data + texts->starts[i];
        uint32_t size = texts->ends[i] - texts->starts[i];
        out[i] = 0;
        if (size - 4 > 1) continue;
        uint32_t last = nock_load_uint32(text + size - 4, 0);
        out[i] = (size == 4) & (last == nock_load_uint32("true", 0));
        bool is_false = (*text == 'f') & (last == nock_load_uint32("alse", 0));
        done |= (uint64_t)(out[i] | is_false) << i;
    }
    return done;
}

/* Rounding a double again is right unless it is the midpoint of two floats. From 2^24 on, the text
 * may be an integer that a float does not hold. */
static uint64_t narrow_floats(const double *values, int count, uint64_t done, void *out) {
    for (int i = 0; i < count; i++) {
        uint64_t bits = nock_load_uint64(values, i);
        bool is_doubtful = (bits & 0x1FFFFFFF) == 0x10000000 || bits << 1 >> 53 >= 1023 + 24;
        nock_store_float32(out, i, is_doubtful ? 0 : (float)values[i]);
        done &= ~((uint64_t)is_doubtful << i);
    }
    return done;
}

static nock_integer_target range_of(const nock_type *type) {
    nock_integer_target range = {INT64_MIN, INT64_MAX, 1, type->width};
    if (nock_id_is_integer(type->id)) {
        range.most = nock_integer_most(type->id);
        range.least = nock_id_is_signed(type->id) ? -range.most - 1 : 0;
    } else if (nock_id_is_decimal(type->id) && type->precision <= INT64_DIGITS) {
        range.most = (int64_t)nock_powers_of_ten[type->precision] - 1;
        range.least = -range.most;
    }
    return range;
}

static uint64_t narrow_integers(int64_t *values, int count, nock_integer_target range,
                                uint64_t done, void *out) {
    while (!nock_simd()->fit_integers(values, count, range, out))
        for (int i = 0; i < count; i++) {
            if (values[i] >= range.least && values[i] <= range.most) continue;
            values[i] = 0;
            done &= ~(UINT64_C(1) << i);
        }
    return done;
}

static uint64_t read_floats(const nock_type *type, const nock_texts *texts, void *out) {
    _Alignas(64) double values[MANY];
    if (type->width == 8 && texts->count == MANY) return nock_simd()->read_floats(texts, out);
    uint64_t done = nock_simd()->read_floats(texts, values);
    if (type->width == 4) return narrow_floats(values, texts->count, done, out);
    memcpy(out, values, (size_t)texts->count * sizeof *values);
    return done;
}

static uint64_t read_integers(const nock_type *type, const nock_texts *texts, void *out) {
    _Alignas(64) int64_t values[MANY];
    bool has_clock = type->id == NOCK_TIMESTAMP;
    bool is_direct = (has_clock || type->id == NOCK_INT64) && texts->count == MANY;
    int64_t *to = is_direct ? out : values;
    nock_time_form form = {has_clock, type->zone != NULL, 3 * (int)type->unit};
    uint64_t done = has_clock || type->id == NOCK_DATE32
                        ? nock_simd()->read_times(texts, form, to)
                        : nock_simd()->read_integers(texts, type->scale, to);
    return is_direct ? done : narrow_integers(values, texts->count, range_of(type), done, out);
}

uint64_t nock_parse_many(const nock_type *type, const nock_texts *texts, void *out) {
    nock_type_id id = type->id;
    if (id == NOCK_BOOL) return read_bools(texts, out);
    if (texts->size >= NOCK_TEXT_REACH && nock_simd()->read_integers) {
        if (id == NOCK_FLOAT32 || id == NOCK_FLOAT64) return read_floats(type, texts, out);
        if (nock_id_is_integer(id) || id == NOCK_DATE32 || id == NOCK_TIMESTAMP ||
            (nock_id_is_decimal(id) && type->scale >= 0 && type->scale < INT64_DIGITS))
            return read_integers(type, texts, out);
    }
    memset(out, 0, (size_t)texts->count * (size_t)type->width);
    return 0;
}
