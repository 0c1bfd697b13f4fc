/* Finding nulls in fields that are `not null`.
 *
 * A null counts only in a slot that some row shows: a null parent, another union member or a gap
 * between lists hides it. The shown slots are kept as ordered extents, which stay few even where a
 * node has far more slots than bytes. */
#include "array/slots.h"
#include "base/vector.h"
#include "check/validate.h"

#include <stdlib.h>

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
        if (null < stop)
            return nock_fail_at(err, NOCK_NULL_NOT_ALLOWED, path, null - array->offset,
                                "a null in a non-nullable field");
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

bool nock_check_not_null(const nock_array *array, const nock_path *path, nock_error *err) {
    bool forbidden = path && path->field && path->field->not_null;
    return check_shown_nulls(array, &(nock_extent){0, array->length}, 1, forbidden, path, err);
}

bool nock_check_not_null_in_dictionaries(const nock_array *array, const nock_path *path,
                                         nock_error *err) {
    const nock_type *type = array->type;
    if (!type->has_not_null || !nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return !err->code;
    if (type->values) {
        nock_path values = {path, NULL};
        return nock_check_not_null(array->dictionary, &values, err) &&
               nock_check_not_null_in_dictionaries(array->dictionary, &values, err);
    }
    for (int64_t i = 0; i < type->field_count && !err->code; i++)
        nock_check_not_null_in_dictionaries(array->children[i],
                                            &(nock_path){path, &type->fields[i]}, err);
    return !err->code;
}
