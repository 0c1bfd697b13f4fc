/* Reading many values of one type from text at once, with the kernels of simd/parsing.h. */
#include "simd/kernels.h"
#include "type/leaf.h"
#include "type/value_text.h"

enum { MANY = NOCK_MANY_TEXTS, INT64_DIGITS = 18 };

static uint64_t read_bools(const nock_texts *texts, bool in_any_case, uint8_t *out) {
    const nock_texts from = *texts;
    uint32_t lower = in_any_case ? 0x20202020 : 0;
    uint64_t done = 0;
    for (int i = 0; i < from.count; i++) {
        const char *text = from.data + from.starts[i];
        uint32_t size = from.ends[i] - from.starts[i];
        out[i] = 0;
        if (size - 4 > 1) continue;
        uint32_t last = nock_load_uint32(text + size - 4, 0) | lower;
        bool is_true = (size == 4) & (last == nock_load_uint32("true", 0));
        bool is_false = ((*text | (char)lower) == 'f') & (last == nock_load_uint32("alse", 0));
        out[i] = is_true;
        done |= (uint64_t)(is_true | is_false) << i;
    }
    return done;
}

/* Two digits as their number, or else a number above 99. */
static uint32_t pair_at(const char *at) {
    uint32_t tens = (uint8_t)(at[0] - '0'), ones = (uint8_t)(at[1] - '0');
    return 10 * tens + (ones > 9 ? 100 : ones);
}

bool nock_cut_offsets(const nock_texts *texts, uint32_t *ends, int32_t *seconds) {
    enum { SHORTEST = sizeof "2024-02-29T12:34:56Z" - 1 };
    const nock_texts from = *texts;
    int32_t any = 0;
    for (int i = 0; i < from.count; i++) {
        const char *end = from.data + from.ends[i];
        ends[i] = from.starts[i];
        seconds[i] = 0;
        if (from.ends[i] - from.starts[i] < SHORTEST) continue;
        uint32_t size = end[-1] == 'Z' ? 1 : end[-3] == ':' ? 6 : end[-3] < '0' ? 3 : 5;
        if (size > 1) {
            const char *sign = end - size;
            uint32_t hours = pair_at(sign + 1), minutes = size > 3 ? pair_at(end - 2) : 0;
            if ((*sign != '+' && *sign != '-') || hours > 23 || minutes > 59) continue;
            seconds[i] = (int32_t)(hours * 3600 + minutes * 60) * (*sign == '-' ? -1 : 1);
        }
        ends[i] = from.ends[i] - size;
        any |= seconds[i];
    }
    return any != 0;
}

static uint64_t read_times(const nock_type *type, const nock_texts *texts, int64_t *out) {
    nock_time_form form = {type->id == NOCK_TIMESTAMP, 3 * (int)type->unit};
    if (!type->zone) return nock_simd()->read_times(texts, form, out);
    uint32_t ends[MANY];
    int32_t seconds[MANY] = {0};
    nock_texts local = {texts->data, texts->size, texts->starts, ends, texts->count};
    bool has_offsets = nock_cut_offsets(texts, ends, seconds);
    uint64_t done = nock_simd()->read_times(&local, form, out);
    int64_t second = (int64_t)nock_powers_of_ten[form.places];
    for (int i = 0; has_offsets && i < local.count; i++)
        if (done >> i & 1) nock_store_int64(out, i, nock_load_int64(out, i) - seconds[i] * second);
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

static uint64_t read_floats(const nock_type *type, const nock_texts *texts, uint8_t mark,
                            void *out) {
    _Alignas(64) double values[MANY];
    if (type->width == 8 && texts->count == MANY) return nock_simd()->read_floats(texts, mark, out);
    uint64_t done = nock_simd()->read_floats(texts, mark, values);
    if (type->width == 4) return narrow_floats(values, texts->count, done, out);
    memcpy(out, values, (size_t)texts->count * sizeof *values);
    return done;
}

static uint64_t read_integers(const nock_type *type, const nock_texts *texts, uint8_t mark,
                              void *out) {
    _Alignas(64) int64_t values[MANY];
    bool has_clock = type->id == NOCK_TIMESTAMP;
    bool is_direct = (has_clock || type->id == NOCK_INT64) && texts->count == MANY;
    int64_t *to = is_direct ? out : values;
    uint64_t done = has_clock || type->id == NOCK_DATE32
                        ? read_times(type, texts, to)
                        : nock_simd()->read_integers(texts, type->scale, mark, to);
    return is_direct ? done : narrow_integers(values, texts->count, range_of(type), done, out);
}

uint64_t nock_parse_many_as(const nock_type *type, const nock_texts *texts, nock_plain_style style,
                            void *out) {
    uint8_t mark = style.has_decimal_comma ? ',' : '.';
    nock_type_id id = type->id;
    if (id == NOCK_BOOL) return read_bools(texts, style.has_any_case, out);
    if (texts->size >= NOCK_TEXT_REACH && nock_simd()->read_integers) {
        if (id == NOCK_FLOAT32 || id == NOCK_FLOAT64) return read_floats(type, texts, mark, out);
        if (nock_id_is_integer(id) || id == NOCK_DATE32 || id == NOCK_TIMESTAMP ||
            (nock_id_is_decimal(id) && type->scale >= 0 && type->scale < INT64_DIGITS))
            return read_integers(type, texts, mark, out);
    }
    memset(out, 0, (size_t)texts->count * (size_t)type->width);
    return 0;
}
