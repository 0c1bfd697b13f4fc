#include "type/value_text.h"

#include "type/leaf.h"

#include <math.h>

enum { DAY_MILLISECONDS = 86400000, MILLION = 1000000 };

bool nock_type_is_uuid(const nock_type *type) {
    const nock_type *values = nock_leaf_type(type);
    return type->extension && strcmp(type->extension, "arrow.uuid") == 0 &&
           values->id == NOCK_FIXED_SIZE_BINARY && values->width == 16;
}

bool nock_store_interval(const nock_type *type, nock_interval interval, void *out) {
    if (type->id == NOCK_INTERVAL_DAY_TIME) {
        int32_t milliseconds = (int32_t)(interval.nanoseconds / MILLION);
        nock_store_int32(out, 0, interval.days);
        nock_store_int32(out, 1, milliseconds);
        return !interval.months && (int64_t)milliseconds * MILLION == interval.nanoseconds;
    }
    nock_store_int32(out, 0, interval.months);
    if (type->id == NOCK_INTERVAL_MONTHS) return !interval.days && !interval.nanoseconds;
    nock_store_int32(out, 1, interval.days);
    nock_store_int64(out, 1, interval.nanoseconds);
    return true;
}

#define PARSER(name)                                                                               \
    static nock_fit name(const nock_type *type NOCK_UNUSED, nock_bytes text, void *out)

PARSER(parse_bool) { return nock_parse_bool(text, out); }
PARSER(parse_signed) { return nock_parse_integer(text, true, type->width, out); }
PARSER(parse_unsigned) { return nock_parse_integer(text, false, type->width, out); }
PARSER(parse_float) { return nock_parse_float(text, type->width, out); }
PARSER(parse_uuid) { return nock_parse_uuid(text, out); }

PARSER(parse_decimal) {
    return nock_parse_decimal(text, type->precision, type->scale, type->width, out);
}

PARSER(parse_date) {
    int64_t days, milliseconds;
    nock_fit fit = nock_parse_date(text, &days);
    if (fit == NOCK_MALFORMED) return fit;
    if (type->id == NOCK_DATE32) {
        nock_store_int32(out, 0, (int32_t)days);
        if (days == (int32_t)days) return fit;
    } else if (!nock_multiply_overflows(days, DAY_MILLISECONDS, &milliseconds)) {
        nock_store_int64(out, 0, milliseconds);
        return fit;
    }
    return days < 0 ? NOCK_TOO_LOW : NOCK_TOO_HIGH;
}

PARSER(parse_count) {
    int64_t count = 0;
    nock_fit fit = type->id == NOCK_TIMESTAMP  ? nock_parse_timestamp(text, type->unit, &count)
                   : type->id == NOCK_DURATION ? nock_parse_duration(text, type->unit, &count)
                                               : nock_parse_time(text, type->unit, &count);
    if (type->width == 4)
        nock_store_int32(out, 0, (int32_t)count);
    else
        nock_store_int64(out, 0, count);
    return fit;
}

PARSER(parse_interval) {
    nock_interval interval;
    nock_fit fit = nock_parse_interval(text, &interval);
    return fit || nock_store_interval(type, interval, out) ? fit : NOCK_TOO_HIGH;
}

static bool is_interval(nock_type_id id) {
    return id >= NOCK_INTERVAL_MONTHS && id <= NOCK_INTERVAL_MONTH_DAY_NANO;
}

nock_value_parser *nock_parser_of(const nock_type *type) {
    nock_type_id id = type->id;
    if (id == NOCK_BOOL) return parse_bool;
    if (nock_id_is_integer(id)) return nock_id_is_signed(id) ? parse_signed : parse_unsigned;
    if (nock_id_is_float(id)) return parse_float;
    if (nock_id_is_decimal(id)) return parse_decimal;
    if (id == NOCK_DATE32 || id == NOCK_DATE64) return parse_date;
    if (id <= NOCK_DURATION) return parse_count;
    return is_interval(id) ? parse_interval : parse_uuid;
}

#define PRINTER(name)                                                                              \
    static char *name(char *out, const nock_type *type NOCK_UNUSED, const uint8_t *value)

static char *put_word(char *out, const char *word) {
    size_t size = strlen(word);
    return (char *)memcpy(out, word, size + 1) + size;
}

NOCK_INLINE int64_t load_signed(const uint8_t *value, int width) {
    if (width >= 4) return width == 4 ? nock_load_int32(value, 0) : nock_load_int64(value, 0);
    return width == 2 ? nock_load_int16(value, 0) : (int64_t)(*value ^ 0x80) - 0x80;
}

PRINTER(print_bool) { return (char *)memcpy(out, *value ? "true" : "false", 5) + 5 - *value; }
PRINTER(print_signed) { return nock_put_signed(out, load_signed(value, type->width)); }
PRINTER(print_decimal) { return nock_put_decimal(out, value, type->width, type->scale); }
PRINTER(print_date32) { return nock_put_date(out, nock_load_int32(value, 0)); }
PRINTER(print_time) { return nock_put_time(out, load_signed(value, type->width), type->unit); }
PRINTER(print_duration) { return nock_put_duration(out, nock_load_int64(value, 0), type->unit); }
PRINTER(print_uuid) { return nock_put_uuid(out, value); }

PRINTER(print_unsigned) {
    uint64_t bits = (uint64_t)load_signed(value, type->width);
    return nock_put_unsigned(out, bits & UINT64_MAX >> (64 - 8 * type->width));
}

PRINTER(print_float) {
    double number = type->width == 8   ? nock_load_float64(value, 0)
                    : type->width == 4 ? nock_load_float32(value, 0)
                                       : nock_float16_value(nock_load_uint16(value, 0));
    if (NOCK_UNLIKELY(!isfinite(number)))
        return put_word(out, isnan(number) ? "NaN" : number < 0 ? "-Infinity" : "Infinity");
    if (type->width == 8) return nock_put_float64(out, nock_load_uint64(value, 0));
    return type->width == 4 ? nock_put_float32(out, nock_load_uint32(value, 0))
                            : nock_put_float16(out, nock_load_uint16(value, 0));
}

PRINTER(print_date64) {
    int64_t count = nock_load_int64(value, 0);
    return count % DAY_MILLISECONDS ? nock_put_timestamp(out, count, NOCK_MILLI)
                                    : nock_put_date(out, count / DAY_MILLISECONDS);
}

PRINTER(print_timestamp) {
    out = nock_put_timestamp(out, nock_load_int64(value, 0), type->unit);
    *out = 'Z';
    return out + (type->zone != NULL);
}

PRINTER(print_interval) {
    int32_t first = nock_load_int32(value, 0);
    if (type->id == NOCK_INTERVAL_MONTHS) return nock_put_interval(out, first, 0, 0);
    int32_t second = nock_load_int32(value, 1);
    if (type->id == NOCK_INTERVAL_DAY_TIME)
        return nock_put_interval(out, 0, first, (int64_t)second * MILLION);
    return nock_put_interval(out, first, second, nock_load_int64(value, 1));
}

nock_value_printer *nock_printer_of(const nock_type *type) {
    nock_type_id id = type->id;
    if (id == NOCK_BOOL) return print_bool;
    if (nock_id_is_integer(id)) return nock_id_is_signed(id) ? print_signed : print_unsigned;
    if (nock_id_is_float(id)) return print_float;
    if (nock_id_is_decimal(id)) return print_decimal;
    if (id == NOCK_DATE32 || id == NOCK_DATE64)
        return id == NOCK_DATE32 ? print_date32 : print_date64;
    if (id == NOCK_TIME32 || id == NOCK_TIME64) return print_time;
    if (id <= NOCK_DURATION) return id == NOCK_TIMESTAMP ? print_timestamp : print_duration;
    return is_interval(id) ? print_interval : print_uuid;
}

int nock_longest_text(const nock_type *type) {
    int digits = (5 * type->width + 1) / 2;
    if (type->id == NOCK_BOOL) return 5;
    if (nock_id_is_integer(type->id)) return digits + 1;
    if (nock_id_is_float(type->id)) return 24;
    if (nock_id_is_decimal(type->id))
        return digits + 3 + (int)nock_min((int64_t)nock_magnitude(type->scale), 100);
    return type->id == NOCK_DATE32 ? 14 : is_interval(type->id) ? 48 : 36;
}

static const char *example_of(const nock_type *type) {
    nock_type_id id = type->id;
    if (id == NOCK_BOOL) return "true, false, 1 or 0";
    if (id <= NOCK_DECIMAL256)
        return nock_id_is_integer(id) ? "text such as -12" : "text such as -12.5 or 1e-3";
    if (id <= NOCK_DATE64) return "a day such as 2024-02-29";
    if (id <= NOCK_TIME64) return "a time of day such as 12:34:56.789";
    if (id == NOCK_TIMESTAMP) return "text such as 2024-02-29T12:34:56Z";
    if (id == NOCK_DURATION) return "text such as PT1H30M or PT0.5S";
    return is_interval(id) ? "text such as P1M2DT3S"
                           : "32 hexadecimal digits, with four hyphens or none";
}

static const char *roomier_than(const nock_type *type) {
    nock_type_id id = type->id;
    if (id == NOCK_TIMESTAMP || id == NOCK_DURATION) return "a coarser unit";
    return nock_id_is_decimal(id) ? "a greater precision" : "a type with a wider range";
}

bool nock_fail_misfit(nock_error *err, nock_fit fit, nock_bytes text, const nock_type *type,
                      bool can_round) {
    enum { SHOWN = 90 };
    int shown = (int)nock_min(text.size, SHOWN);
    const char *cut = text.size > SHOWN ? "..." : "", *data = shown ? text.data : "";
    nock_brief name = nock_type_is_uuid(type) ? (nock_brief){"a UUID"} : nock_type_brief(type);
    if (fit == NOCK_MALFORMED)
        return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                         "cannot read \"%.*s%s\" as %s, which takes %s", shown, data, cut,
                         name.text, example_of(type));
    if (fit >= NOCK_TOO_LOW)
        return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "%.*s%s does not fit %s; choose %s", shown,
                         data, cut, name.text, roomier_than(type));
    return nock_fail(err, NOCK_VALUE_DOES_NOT_FIT, "%.*s%s does not fit %s without rounding%s",
                     shown, data, cut, name.text,
                     can_round ? "; cast it with the option round, or choose a type that holds it"
                               : "");
}
