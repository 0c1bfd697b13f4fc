#include "type/common_leaf.h"

#include "base/names.h"

static int width_of(nock_type_id id) { return nock_type_table[id].width; }

static nock_type_id later_id(nock_type_id a, nock_type_id b) { return a > b ? a : b; }

nock_type_id nock_highest_integer(nock_type_id a, nock_type_id b) {
    if (width_of(a) != width_of(b)) return width_of(a) > width_of(b) ? a : b;
    return nock_id_is_signed(a) ? b : a;
}

static void integers_meet(nock_type_id a, nock_type_id b, nock_integer_rule rule,
                          nock_type *model) {
    nock_type_id highest = model->id = nock_highest_integer(a, b);
    if (nock_id_is_signed(a) == nock_id_is_signed(b) || rule == NOCK_INTEGERS_HIGHEST) return;
    if (rule == NOCK_INTEGERS_LOWEST) {
        model->id = nock_id_is_signed(a) ? a : b;
    } else if (highest == NOCK_UINT64) {
        model->id = NOCK_DECIMAL128;
        model->precision = 20;
    } else if (!nock_id_is_signed(highest)) {
        model->id = (nock_type_id)(NOCK_INT16 + (highest - NOCK_UINT8));
    }
}

/* The narrowest float that holds every value, or NOCK_NULL for a decimal. For integers of 64 bits
 * it is float64, and the cast checks each value. */
static nock_type_id float_for(nock_type_id id) {
    if (nock_id_is_float(id)) return id;
    if (!nock_id_is_integer(id)) return NOCK_NULL;
    return width_of(id) == 1 ? NOCK_FLOAT16 : width_of(id) == 2 ? NOCK_FLOAT32 : NOCK_FLOAT64;
}

static int64_t digits_before_point(const nock_type *type) {
    if (nock_id_is_decimal(type->id)) return (int64_t)type->precision - type->scale;
    if (type->width == 8) return type->id == NOCK_UINT64 ? 20 : 19;
    return type->width == 4 ? 10 : type->width == 2 ? 5 : 3;
}

static bool decimals_meet(const nock_type *a, const nock_type *b, nock_type *model) {
    model->scale = (int32_t)nock_max(a->scale, b->scale);
    int64_t precision = nock_max(digits_before_point(a), digits_before_point(b)) + model->scale;
    if (precision > nock_decimal_digits(NOCK_DECIMAL256)) return false;
    model->precision = (int32_t)precision;
    model->id = later_id(a->id, b->id);
    while (nock_decimal_digits(model->id) < precision) model->id = (nock_type_id)(model->id + 1);
    return true;
}

static bool numbers_meet(const nock_type *a, const nock_type *b, nock_integer_rule rule,
                         nock_type *model) {
    if (nock_id_is_float(a->id) || nock_id_is_float(b->id)) {
        model->id = later_id(float_for(a->id), float_for(b->id));
        return float_for(a->id) != NOCK_NULL && float_for(b->id) != NOCK_NULL;
    }
    if (nock_id_is_decimal(a->id) || nock_id_is_decimal(b->id)) return decimals_meet(a, b, model);
    integers_meet(a->id, b->id, rule, model);
    return true;
}

static bool is_utc(const char *zone) {
    static const char *const spellings[] = {
        "UTC", "Z",   "+00:00", "-00:00", "+0000", "-0000", "+00",       "-00",
        "UCT", "GMT", "GMT0",   "GMT+0",  "GMT-0", "Zulu",  "Universal", "Greenwich"};
    if (strncmp(zone, "Etc/", 4) == 0) zone += 4;
    for (int64_t i = 0; i < NOCK_COUNT(spellings); i++)
        if (nock_equal_ignoring_case(zone, spellings[i])) return true;
    return false;
}

static bool zones_meet(const char *a, const char *b, const char **zone) {
    *zone = a;
    if (!a || !b) return a == b;
    if (strcmp(a, b) == 0) return true;
    *zone = "UTC";
    return is_utc(a) && is_utc(b);
}

/* The first id of those whose values are of the same kind. */
static nock_type_id kind_of(nock_type_id id) {
    if (id >= NOCK_INT8 && id <= NOCK_DECIMAL256) return NOCK_INT8;
    if (nock_id_is_text(id)) return NOCK_UTF8;
    if (nock_id_is_binary(id)) return NOCK_BINARY;
    return id == NOCK_DATE64 ? NOCK_DATE32 : id == NOCK_TIME64 ? NOCK_TIME32 : id;
}

bool nock_leaves_are_alike(const nock_type *a, const nock_type *b) {
    const char *zone;
    return kind_of(a->id) == kind_of(b->id) && zones_meet(a->zone, b->zone, &zone);
}

/* `plain` has 32-bit offsets, and the id after it 64-bit ones. */
static nock_type_id layouts_meet(nock_type_id a, nock_type_id b, nock_type_id plain,
                                 nock_type_id fixed, bool same_size) {
    if (a == b && (a != fixed || same_size)) return a;
    bool are_small = (a == plain || a == fixed) && (b == plain || b == fixed);
    return are_small ? plain : (nock_type_id)(plain + 1);
}

nock_type_id nock_lists_meet(const nock_type *a, const nock_type *b) {
    return layouts_meet(a->id, b->id, NOCK_LIST, NOCK_FIXED_SIZE_LIST,
                        a->list_size == b->list_size);
}

bool nock_leaves_meet(const nock_type *a, const nock_type *b, nock_integer_rule rule,
                      nock_type *model) {
    if (!nock_leaves_are_alike(a, b)) return false;
    nock_type_id kind = kind_of(a->id);
    if (kind == NOCK_INT8) return numbers_meet(a, b, rule, model);
    if (kind == NOCK_UTF8 || kind == NOCK_BINARY) {
        model->id = layouts_meet(a->id, b->id, kind, NOCK_FIXED_SIZE_BINARY, a->width == b->width);
        model->width = a->width;
        return true;
    }
    model->id = later_id(a->id, b->id);
    model->unit = a->unit > b->unit ? a->unit : b->unit;
    return zones_meet(a->zone, b->zone, &model->zone);
}
