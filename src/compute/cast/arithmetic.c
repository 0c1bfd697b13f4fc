/* What converting between two types of a fixed width needs, and the exact way for one value. */
#include "compute/cast/arithmetic.h"

#include "os/wide.h"
#include "type/leaf.h"
#include "type/value_text.h"

#include <math.h>
#include <stdio.h>

enum { INT64_DIGITS = 18 };

static void scale_times(nock_arithmetic *plan) {
    int64_t old = nock_nanoseconds_in_unit(plan->from), new = nock_nanoseconds_in_unit(plan->to);
    /* A date64 counts milliseconds, but holds only whole days. */
    int64_t step = plan->to->id == NOCK_DATE64 ? new * 86400000 : new;
    plan->divisor = nock_max(step / old, 1);
    plan->factor = nock_max(old, step) / new;
    plan->rounds_down = plan->to->id != NOCK_DURATION;
}

static void scale_numbers(nock_arithmetic *plan) {
    int64_t digits = (int64_t)plan->to->scale - plan->from->scale;
    plan->has_blocks = nock_magnitude(digits) <= INT64_DIGITS;
    if (plan->has_blocks)
        *(digits < 0 ? &plan->divisor : &plan->factor) =
            (int64_t)nock_powers_of_ten[nock_magnitude(digits)];
}

static void set_range(nock_arithmetic *plan) {
    const nock_type *to = plan->to;
    int64_t most = to->width == 4 ? INT32_MAX : INT64_MAX, least = -most - 1;
    if (to->id == NOCK_BOOL || nock_id_is_integer(to->id)) {
        most = to->id == NOCK_BOOL ? 1 : nock_integer_most(to->id);
        least = nock_id_is_signed(to->id) ? -most - 1 : 0;
    } else if (nock_id_is_decimal(to->id) && to->precision <= INT64_DIGITS) {
        most = (int64_t)nock_powers_of_ten[to->precision] - 1;
        least = -most;
    }
    plan->least = least / plan->factor;
    plan->most = most / plan->factor;
}

void nock_arithmetic_init(nock_arithmetic *plan, const nock_type *from, const nock_type *to,
                          nock_cast_rules rules) {
    bool from_decimal = nock_id_is_decimal(from->id), to_decimal = nock_id_is_decimal(to->id);
    bool saturates = rules.is_choice && from_decimal && to->id == NOCK_FLOAT64;
    bool takes_day = rules.is_choice && from->id == NOCK_DATE64 && to->id == NOCK_DATE32;
    bool unscales = rules.is_choice && from_decimal && to->id == NOCK_INT64;
    *plan = (nock_arithmetic){from,
                              to,
                              .round = rules.round || saturates || takes_day,
                              .saturates = saturates,
                              .unscales = unscales,
                              .has_blocks = true,
                              .divisor = 1,
                              .factor = 1};
    if (from->id >= NOCK_DATE32) {
        scale_times(plan);
    } else if (!nock_id_is_float(from->id) && !nock_id_is_float(to->id)) {
        if (!unscales) scale_numbers(plan);
    } else if (from_decimal) {
        nock_scale_init(&plan->scale, from->scale);
    } else if (to_decimal) {
        nock_scale_init(&plan->scale, to->scale);
        plan->has_blocks = from->id == NOCK_FLOAT64 && to->scale >= 0 && plan->scale.power > 0;
    }
    /* Rounding to a bool asks only whether the value is zero. */
    if (to->id == NOCK_BOOL && plan->round && !nock_id_is_integer(from->id))
        plan->has_blocks = false;
    set_range(plan);
    while (INT64_C(1) << plan->shift < plan->divisor) plan->shift++;
    /* 2^(63 + shift) over the divisor, rounded up. A divisor of 1 is never divided by. */
    uint64_t upper_limb = (UINT64_C(1) << plan->shift) / 2;
    plan->reciprocal = nock_divide_limb(0, (uint64_t)plan->divisor, &upper_limb) + 1;
    bool widens = from_decimal && to_decimal && to->precision >= from->precision;
    plan->keeps_bytes = from->width == to->width && plan->has_blocks && plan->divisor == 1 &&
                        plan->factor == 1 && (unscales || widens || from->id >= NOCK_DATE32);
}

static double float_at(const nock_type *type, const uint8_t *value) {
    if (type->width == 2) return nock_float16_value(nock_load_uint16(value, 0));
    return type->width == 4 ? nock_load_float32(value, 0) : nock_load_float64(value, 0);
}

/* Room for the digits of the largest double, and for any other number. */
typedef struct numeral_text {
    char text[320 + NOCK_SCALAR_ROOM];
} numeral_text;

/* A float with a fraction stands for its shortest text, and a whole one for exactly itself. */
static nock_bytes as_numeral(const nock_type *type, const uint8_t *value, numeral_text *room) {
    if (type->id == NOCK_BOOL) return (nock_bytes){*value ? "1" : "0", 1};
    double number = nock_id_is_float(type->id) ? float_at(type, value) : 0;
    if (fabs(number) >= 2048 && number == trunc(number))
        return (nock_bytes){room->text, snprintf(room->text, sizeof room->text, "%.0f", number)};
    return (nock_bytes){room->text, nock_printer_of(type)(room->text, type, value) - room->text};
}

static nock_fit parse_as(const nock_type *type, nock_bytes text, uint8_t *out) {
    nock_fit fit = nock_parser_of(type)(type, text, out);
    return fit == NOCK_MALFORMED ? NOCK_TOO_HIGH : fit; /* NaN or an infinity */
}

static nock_fit to_bool(const nock_arithmetic *plan, const uint8_t *value, uint8_t *out) {
    numeral_text room;
    nock_bytes text = as_numeral(plan->from, value, &room);
    nock_fit fit = nock_parse_integer(text, false, 1, out);
    if (fit == NOCK_MALFORMED) return NOCK_TOO_HIGH;
    if (fit == NOCK_FITS && *out <= 1) return fit;
    *out = 1;
    return NOCK_ROUNDED_DOWN;
}

/* A float holds an integer or a decimal if casting it back gives the same. */
static nock_fit to_float(const nock_arithmetic *plan, const uint8_t *value, uint8_t *out) {
    numeral_text room;
    nock_fit fit = parse_as(plan->to, as_numeral(plan->from, value, &room), out);
    if (fit != NOCK_FITS || plan->round || !nock_id_is_decimal(plan->from->id)) return fit;
    uint8_t back[NOCK_VALUE_ROOM];
    nock_bytes text = as_numeral(plan->to, out, &room);
    bool same = !nock_parse_decimal(text, 76, plan->from->scale, plan->from->width, back) &&
                memcmp(back, value, (size_t)plan->from->width) == 0;
    return same ? NOCK_FITS : NOCK_ROUNDED_DOWN;
}

/* For the conversions of which nock_convert_block() takes every value that fits. */
static nock_fit try_block(const nock_arithmetic *plan, const uint8_t *value, uint8_t *out) {
    nock_arithmetic rounding = *plan;
    rounding.round = true;
    return nock_convert_block(&rounding, value, 1, out) ? NOCK_ROUNDED_DOWN : NOCK_TOO_HIGH;
}

nock_fit nock_convert_value(const nock_arithmetic *plan, const uint8_t *value, uint8_t *out) {
    const nock_type *from = plan->from, *to = plan->to;
    if (nock_convert_block(plan, value, 1, out)) return NOCK_FITS;
    if (from->id >= NOCK_DATE32 || plan->unscales ||
        (nock_id_is_float(from->id) && nock_id_is_float(to->id)))
        return try_block(plan, value, out);
    if (to->id == NOCK_BOOL) return to_bool(plan, value, out);
    if (nock_id_is_float(to->id)) return to_float(plan, value, out);
    numeral_text room;
    return parse_as(to, as_numeral(from, value, &room), out);
}
