/* Converting a block of values: it is widened to int64 or double, scaled, and narrowed, each in a
 * plain loop that gathers in one word whether anything was lost. */
#include "compute/cast/arithmetic.h"
#include "os/wide.h"
#include "simd/kernels.h"

#include <math.h>

enum { BLOCK = NOCK_ARITHMETIC_BLOCK };

#define EACH(i) for (int64_t i = 0; (i) < count; (i)++)

NOCK_INLINE uint64_t bits_of(double value) { return nock_load_uint64(&value, 0); }

NOCK_INLINE bool load_decimals(const uint8_t *restrict values, int width, int64_t count,
                               int64_t *restrict out) {
    uint64_t lost = 0;
    EACH(i) {
        out[i] = nock_low_limb(values + i * width, width);
        lost |= nock_upper_limbs(values + i * width, width);
    }
    return !lost;
}

/* The values as int64, in `room` unless they are that already; NULL if one is too large. */
static const int64_t *load_integers(const nock_type *type, const uint8_t *restrict values,
                                    int64_t count, int64_t *restrict room) {
    uint64_t seen = 0;
    if (type->width < 8) {
        bool is_signed =
            type->id != NOCK_BOOL && (!nock_id_is_integer(type->id) || nock_id_is_signed(type->id));
        nock_simd()->widen_integers(values, count, (int)nock_max(type->width, 1), is_signed, room);
    } else if (type->width == 8) {
        if (type->id == NOCK_UINT64) EACH(i) seen |= nock_load_uint64(values, i);
        return seen >> 63 ? NULL : (const int64_t *)(const void *)values;
    } else if (!(type->width == 16 ? load_decimals(values, 16, count, room)
                                   : load_decimals(values, 32, count, room))) {
        return NULL;
    }
    return room;
}

static const double *load_floats(const nock_type *type, const uint8_t *restrict values,
                                 int64_t count, double *restrict room) {
    if (type->width == 8) return (const double *)(const void *)values;
    if (type->width == 4)
        EACH(i) room[i] = nock_load_float32(values, i);
    else
        EACH(i) room[i] = nock_float16_value(nock_load_uint16(values, i));
    return room;
}

static bool divide(const nock_arithmetic *plan, const int64_t *restrict values, int64_t count,
                   int64_t *restrict out) {
    uint64_t divisor = (uint64_t)plan->divisor, reciprocal = plan->reciprocal, rests = 0;
    int shift = plan->shift - 1;
    bool to_nearest = plan->round && !plan->rounds_down;
    EACH(i) {
        /* The complement of a negative value is positive, and makes the division round down. */
        uint64_t value = (uint64_t)values[i], sign = 0 - (value >> 63);
        uint64_t floor = nock_wide_product(value ^ sign, reciprocal).high >> shift ^ sign;
        uint64_t rest = value - floor * divisor;
        rests |= rest;
        out[i] = (int64_t)(to_nearest ? floor + (2 * rest + (floor & 1) > divisor) : floor);
    }
    return plan->round || !rests;
}

static bool store_integers(const nock_arithmetic *plan, const int64_t *values, int64_t count,
                           uint8_t *out) {
    nock_integer_target target = {plan->least, plan->most, plan->factor,
                                  (int)nock_max(plan->to->width, 1)};
    return (target.width > 2 || target.factor == 1) &&
           nock_simd()->fit_integers(values, count, target, out);
}

/* `round` lets the values change, but never become infinite. */
static bool store_floats(const double *restrict values, int64_t count, int width, bool round,
                         uint8_t *restrict out) {
    if (width == 8) {
        memcpy(out, values, (size_t)count * sizeof *values);
        return true;
    }
    if (width == 4) {
        uint64_t changed = 0;
        uint32_t special = 0;
        EACH(i) nock_store_float32(out, i, (float)values[i]);
        if (round)
            EACH(i) special |= (nock_load_uint32(out, i) & 0x7F800000) + 0x800000;
        else
            EACH(i) changed |= bits_of(nock_load_float32(out, i)) ^ bits_of(values[i]);
        if (!changed && !(special >> 31)) return true;
    }
    bool fits = true;
    EACH(i) {
        if (width == 2) nock_store_uint16(out, i, nock_float16_bits(values[i]));
        double stored =
            width == 2 ? nock_float16_value(nock_load_uint16(out, i)) : nock_load_float32(out, i);
        fits &= stored == values[i] || isnan(stored) || (round && !isinf(stored));
    }
    return fits;
}

/* `round` lets the values change. */
static bool integers_to_doubles(const int64_t *restrict values, int64_t count, bool round,
                                double *restrict out) {
    if (nock_simd()->integers_to_doubles(values, count, out)) return true;
    bool fits = true;
    EACH(i) {
        out[i] = (double)values[i];
        fits &= round || (out[i] < 0x1p63 && (int64_t)out[i] == values[i]);
    }
    return fits;
}

static bool doubles_to_integers(const double *restrict values, int64_t count, bool round,
                                int64_t *restrict out) {
    if (nock_simd()->doubles_to_integers(values, count, round, out)) return true;
    EACH(i) {
        double whole = nearbyint(values[i]);
        if (!(fabs(whole) < 0x1p63) || (!round && whole != values[i])) return false;
        out[i] = (int64_t)whole;
    }
    return true;
}

/* No two numbers of 15 digits read as the same double, so one that reads as the value is its
 * shortest text. Rounding is safe for smaller ones that lie well away from a tie. */
static bool doubles_to_decimals(const nock_arithmetic *plan, const double *restrict values,
                                int64_t count, int64_t *restrict out) {
    double power = plan->scale.power;
    uint64_t large = 0, changed = 0, near_tie = 0;
    EACH(i) {
        double scaled = values[i] * power, whole = scaled + NOCK_BIAS - NOCK_BIAS;
        out[i] = (int64_t)(bits_of(scaled + NOCK_BIAS) - NOCK_BIAS_BITS);
        large |= bits_of(fabs(whole) + 0x1p52) ^ bits_of(0x1p52);
        changed |= bits_of(whole / power - values[i]);
        near_tie |= bits_of(0.4999 - fabs(whole - scaled));
    }
    if (!changed) return !(large >> 49);
    return plan->round && !(large >> 37) && !(near_tie >> 63);
}

static bool from_floats(const nock_arithmetic *plan, const uint8_t *values, int64_t count,
                        uint8_t *out) {
    const nock_type *to = plan->to;
    double room[BLOCK];
    int64_t integers[BLOCK];
    if (to->id == NOCK_FLOAT64)
        return load_floats(plan->from, values, count, (double *)(void *)out);
    const double *doubles = load_floats(plan->from, values, count, room);
    if (nock_id_is_float(to->id)) return store_floats(doubles, count, to->width, plan->round, out);
    return (nock_id_is_decimal(to->id)
                ? doubles_to_decimals(plan, doubles, count, integers)
                : doubles_to_integers(doubles, count, plan->round, integers)) &&
           store_integers(plan, integers, count, out);
}

/* Whether the decimals that gave these doubles surely have at most `digits` digits. */
static bool are_short(const nock_arithmetic *plan, const double *values, int64_t count,
                      int digits) {
    if (plan->from->precision <= digits) return true;
    double bound = ((double)nock_powers_of_ten[digits] - 1) / plan->scale.power;
    uint64_t most = bits_of(bound), outside = 0;
    EACH(i) outside |= most - (nock_load_uint64(values, i) & INT64_MAX);
    return !(outside >> 63);
}

/* A decimal with few enough digits reads back from its float, as long as a whole one is exact. */
static bool decimals_to_floats(const nock_arithmetic *plan, const uint8_t *values, int64_t count,
                               uint8_t *out) {
    const nock_type *from = plan->from;
    int width = plan->to->width;
    bool is_moderate = from->scale >= 0 && plan->scale.power > 0;
    bool takes_all = plan->saturates || (width == 8 && plan->round && is_moderate);
    if (!takes_all && (width == 2 || !is_moderate)) return false;
    double room[BLOCK], *doubles = width == 8 ? (double *)(void *)out : room;
    nock_decimals_to_float64(&plan->scale, values, from->width, count, doubles);
    if (!takes_all && !are_short(plan, doubles, count, width == 8 ? 15 : 6)) return false;
    return width == 8 || store_floats(room, count, width, true, out);
}

bool nock_convert_block(const nock_arithmetic *plan, const uint8_t *values, int64_t count,
                        uint8_t *out) {
    const nock_type *from = plan->from, *to = plan->to;
    if (!plan->has_blocks) return false;
    if (nock_id_is_float(from->id)) return from_floats(plan, values, count, out);
    if (nock_id_is_decimal(from->id) && nock_id_is_float(to->id))
        return decimals_to_floats(plan, values, count, out);

    if (from->id == NOCK_BOOL && (to->id == NOCK_INT8 || to->id == NOCK_UINT8))
        return memcpy(out, values, (size_t)count);

    int64_t room[BLOCK], quotients[BLOCK];
    bool is_result = to->width == 8 && plan->least == INT64_MIN && !nock_id_is_float(to->id);
    if (is_result && plan->divisor == 1 && from->width != 8)
        return load_integers(from, values, count, (int64_t *)(void *)out);
    const int64_t *integers = load_integers(from, values, count, room);
    if (!integers) return false;
    if (to->id == NOCK_FLOAT64)
        return integers_to_doubles(integers, count, plan->round, (double *)(void *)out);
    if (nock_id_is_float(to->id)) {
        double doubles[BLOCK];
        return integers_to_doubles(integers, count, false, doubles) &&
               store_floats(doubles, count, to->width, plan->round, out);
    }
    if (to->id == NOCK_BOOL && plan->round) {
        EACH(i) out[i] = integers[i] != 0;
        return true;
    }
    if (plan->divisor == 1) return store_integers(plan, integers, count, out);
    if (is_result) return divide(plan, integers, count, (int64_t *)(void *)out);
    return divide(plan, integers, count, quotients) && store_integers(plan, quotients, count, out);
}
