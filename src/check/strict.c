/* What the format forbids but real files hold. */
#include "array/slots.h"
#include "base/vector.h"
#include "check/validate.h"

#include <stdlib.h>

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

/* A null counts only in a slot that some row shows. Those slots are kept as ordered extents, which
 * stay few even where a node has far more slots than bytes. */

/* Runs have no nulls but those of their values. */
static bool child_forbids_nulls(const nock_array *array, int64_t i, bool forbidden) {
    return array->type->fields[i].not_null ||
           (forbidden && array->type->layout == NOCK_LAYOUT_RUN_END);
}

static bool holds_forbidden_null(const nock_array *array, bool forbidden) {
    if (forbidden && array->validity) return true;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (holds_forbidden_null(array->children[i], child_forbids_nulls(array, i, forbidden)))
            return true;
    return false;
}

static bool show(nock_vector *shown, int64_t start, int64_t stop, nock_error *err) {
    nock_extent extent = {start, stop - start};
    return start == stop || nock_vector_append(shown, &extent, sizeof extent, err);
}

/* Adds the slots of child `i` that a stretch of valid rows shows. */
static bool show_child(const nock_array *array, nock_extent rows, int64_t i, nock_vector *shown,
                       nock_error *err) {
    int64_t first = rows.start, last = first + rows.count - 1;
    switch (array->type->layout) {
    case NOCK_LAYOUT_STRUCT: return show(shown, first, last + 1, err);
    case NOCK_LAYOUT_RUN_END:
        return show(shown, nock_run_at(array, first), nock_run_at(array, last) + 1, err);
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST: {
        nock_extent end = nock_list_at(array, last);
        return show(shown, nock_list_at(array, first).start, end.start + end.count, err);
    }
    case NOCK_LAYOUT_LIST_VIEW:
        for (int64_t row = first; row <= last; row++) {
            nock_extent list = nock_list_at(array, row);
            if (!show(shown, list.start, list.start + list.count, err)) return false;
        }
        break;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION:
        for (int64_t row = first; row <= last; row++) {
            int64_t slot = nock_member_slot(array, row);
            if (nock_member_at(array, row) == i && !show(shown, slot, slot + 1, err)) return false;
        }
        break;
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW:
    case NOCK_LAYOUT_DICTIONARY: break;
    }
    return true;
}

static int by_start(const void *a, const void *b) {
    int64_t x = ((const nock_extent *)a)->start, y = ((const nock_extent *)b)->start;
    return (x > y) - (x < y);
}

/* Orders the extents, joins those that touch, and returns how many are left. */
static int64_t join_extents(nock_extent *extents, int64_t count) {
    if (!count) return 0;
    qsort(extents, (size_t)count, sizeof *extents, by_start);
    nock_extent *last = extents;
    for (const nock_extent *next = extents + 1; next < extents + count; next++) {
        if (next->start > last->start + last->count)
            *++last = *next;
        else
            last->count = nock_max(last->count, next->start + next->count - last->start);
    }
    return last - extents + 1;
}

static bool check_shown_nulls(const nock_array *array, const nock_extent *shown, int64_t count,
                              bool forbidden, const nock_path *path, nock_error *err) {
    for (int64_t k = 0; forbidden && array->validity && k < count; k++) {
        int64_t start = array->offset + shown[k].start, stop = start + shown[k].count;
        int64_t null = nock_bitmap_find(array->validity, start, stop, false);
        if (null < stop) return REFUSE(null - array->offset, "a null in a non-nullable field");
    }
    for (int64_t i = 0; i < array->type->field_count && !err->code; i++) {
        bool in_child = child_forbids_nulls(array, i, forbidden);
        if (!holds_forbidden_null(array->children[i], in_child)) continue;
        nock_vector below = {0};
        for (int64_t k = 0; k < count && !err->code; k++) {
            nock_extent rows = {shown[k].start, 0};
            while (nock_next_valid(array, &rows, shown[k].start + shown[k].count) &&
                   show_child(array, rows, i, &below, err)) {
            }
        }
        nock_extent *extents = NOCK_ITEMS(nock_extent, below);
        int64_t joined = join_extents(extents, NOCK_ITEM_COUNT(nock_extent, below));
        check_shown_nulls(array->children[i], extents, joined, in_child,
                          &(nock_path){path, &array->type->fields[i]}, err);
        nock_vector_free(&below);
    }
    return !err->code;
}

bool nock_check_strict(const nock_array *array, const nock_path *path, nock_error *err) {
    bool forbidden = path && path->field && path->field->not_null;
    return !err->code && check_all_values(array, path, err) &&
           check_shown_nulls(array, &(nock_extent){0, array->length}, 1, forbidden, path, err);
}
