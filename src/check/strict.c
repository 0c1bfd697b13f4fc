/* Checking for values that the format forbids but real files hold. */
#include "array/slots.h"
#include "check/validate.h"

#define REFUSE(row, ...) nock_fail_at(err, NOCK_INVALID, path, row, __VA_ARGS__)

enum { SECONDS_A_DAY = 86400, LIMBS = 8 };

static bool check_dates(const nock_array *array, const nock_path *path, nock_error *err) {
    for (int64_t row = 0; row < array->length; row++) {
        int64_t date = nock_load_int64(nock_slot(array, row), 0);
        if (date % (SECONDS_A_DAY * 1000) && nock_bit_valid(array, row))
            return REFUSE(row, "date64 value %lld is not at midnight", (long long)date);
    }
    return true;
}

static bool check_times(const nock_array *array, const nock_path *path, nock_error *err) {
    uint64_t day = SECONDS_A_DAY;
    for (nock_unit unit = NOCK_SECOND; unit < array->type->unit; unit++) day *= 1000;
    nock_slots times = nock_valid_slots(array, 0, array->length);
    int64_t row = nock_simd()->find_above(&times, day - 1);
    return row == array->length ||
           REFUSE(row, "time %lld %s is not within a day", (long long)nock_signed_at(array, row),
                  nock_unit_suffix(array->type->unit));
}

/* The complement of a negative value is one less than its magnitude. */
static bool decimal_fits(const uint8_t *value, int limbs, const uint32_t largest[LIMBS]) {
    bool negative = nock_load_int32(value, limbs - 1) < 0;
    for (int i = limbs - 1; i >= 0; i--) {
        uint32_t limb = nock_load_uint32(value, i) ^ (negative ? UINT32_MAX : 0);
        if (limb != largest[i]) return limb < largest[i];
    }
    return !negative;
}

static bool check_decimals(const nock_array *array, const nock_path *path, nock_error *err) {
    uint32_t largest[LIMBS] = {0};
    for (int digit = 0; digit < array->type->precision; digit++) {
        uint64_t carry = 9;
        for (int i = 0; i < LIMBS; i++, carry >>= 32)
            largest[i] = (uint32_t)(carry += largest[i] * UINT64_C(10));
    }
    for (int64_t row = 0; row < array->length; row++)
        if (!decimal_fits(nock_slot(array, row), array->type->width / 4, largest) &&
            nock_bit_valid(array, row))
            return REFUSE(row, "the decimal has more digits than its precision of %d",
                          array->type->precision);
    return true;
}

static bool check_union_order(const nock_array *array, const nock_path *path, nock_error *err) {
    int32_t latest[INT8_MAX + 1] = {0};
    for (int64_t row = 0; row < array->length; row++) {
        int member = nock_member_at(array, row);
        int32_t slot = (int32_t)nock_member_slot(array, row);
        if (slot < latest[member])
            return REFUSE(row, "offsets of union member %s decrease from %d to %d",
                          array->type->fields[member].name, latest[member], slot);
        latest[member] = slot;
    }
    return true;
}

static bool check_own_values(const nock_array *array, const nock_path *path, nock_error *err) {
    nock_type_id id = array->type->id;
    if (id == NOCK_DATE64) return check_dates(array, path, err);
    if (id == NOCK_TIME32 || id == NOCK_TIME64) return check_times(array, path, err);
    if (id == NOCK_DENSE_UNION) return check_union_order(array, path, err);
    return !nock_id_is_decimal(id) || check_decimals(array, path, err);
}

static bool check_all_values(const nock_array *array, const nock_path *path, nock_error *err) {
    if (!check_own_values(array, path, err)) return false;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (!check_all_values(array->children[i], &(nock_path){path, &array->type->fields[i]}, err))
            return false;
    return true;
}

bool nock_check_strict(const nock_array *array, const nock_path *path, nock_error *err) {
    return !err->code && check_all_values(array, path, err) &&
           nock_check_not_null(array, path, err);
}
