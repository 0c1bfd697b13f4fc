/* The public comparisons, and the path to a difference. */
#include "base/unicode.h"
#include "compare/equal.h"

#include <nock/compare.h>

#include <stdio.h>

static int64_t equal_rows(const nock_array *a, int64_t a_start, const nock_array *b,
                          int64_t b_start, int64_t count) {
    return nock_equal_prefix(a, a_start, b, b_start, count, NOCK_EQUAL_LOGICAL);
}

static bool same_shape(const nock_array *a, const nock_array *b) {
    return a && b && a->length == b->length && nock_type_equal(a->type, b->type);
}

bool nock_array_equal(const nock_array *a, const nock_array *b) {
    return same_shape(a, b) && equal_rows(a, 0, b, 0, a->length) == a->length;
}

static bool stored_alike(const nock_array *a, const nock_array *b) {
    int64_t buffers = nock_array_buffer_count(a);
    if (a->length != b->length || a->offset != b->offset || buffers != nock_array_buffer_count(b))
        return false;
    for (int64_t i = 0; i < buffers; i++) {
        nock_buffer x = nock_array_buffer(a, i), y = nock_array_buffer(b, i);
        if (x.size != y.size ||
            (x.size && x.data != y.data && memcmp(x.data, y.data, (size_t)x.size)))
            return false;
    }
    for (int64_t i = 0; i < a->type->field_count; i++)
        if (!stored_alike(a->children[i], b->children[i])) return false;
    return !a->type->values || stored_alike(a->dictionary, b->dictionary);
}

bool nock_array_identical(const nock_array *a, const nock_array *b) {
    return same_shape(a, b) && stored_alike(a, b);
}

/* Adds text to the path, escaped. A path that has no room left ends with an ellipsis. */
static void extend_path(nock_difference *difference, nock_bytes text) {
    static const char ellipsis[] = "...";
    size_t size = strlen(difference->path), room = sizeof difference->path - sizeof ellipsis;
    int used;
    for (int64_t at = 0; at < text.size && size + 8 <= room; at += used) {
        size += (size_t)nock_escape_character((const uint8_t *)text.data + at, text.size - at,
                                              difference->path + size, &used);
        difference->path[size] = '\0';
        if (size + 8 > room) memcpy(difference->path + size, ellipsis, sizeof ellipsis);
    }
}

typedef struct array_slot {
    const nock_array *array;
    int64_t slot;
} array_slot;

/* The slot of a child, or of the dictionary, that stands for a valid slot. */
static array_slot step_down(array_slot from, int64_t child) {
    const nock_array *array = from.array;
    if (array->type->values)
        return (array_slot){array->dictionary, (int64_t)nock_unsigned_at(array, from.slot)};
    if (array->type->layout == NOCK_LAYOUT_RUN_END)
        return (array_slot){array->children[1], nock_run_at(array, from.slot)};
    if (array->type->members) from.slot = nock_member_slot(array, from.slot);
    return (array_slot){array->children[child], from.slot};
}

static bool places_equal(array_slot a, array_slot b) {
    return equal_rows(a.array, a.slot, b.array, b.slot, 1);
}

/* Follows two slots that differ down to the innermost values that do. */
static void trace(array_slot a, array_slot b, nock_difference *difference) {
    const nock_type *type = a.array->type;
    if (nock_array_is_null(a.array, a.slot) || nock_array_is_null(b.array, b.slot)) return;
    if (nock_id_is_list(type->id)) {
        nock_extent x = nock_list_at(a.array, a.slot), y = nock_list_at(b.array, b.slot);
        const nock_array *xs = a.array->children[0], *ys = b.array->children[0];
        int64_t shared = nock_min(x.count, y.count),
                i = equal_rows(xs, x.start, ys, y.start, shared);
        if (i == shared) return;
        char index[24];
        (void)snprintf(index, sizeof index, "[%lld]", (long long)i);
        extend_path(difference, nock_string(index));
        trace((array_slot){xs, x.start + i}, (array_slot){ys, y.start + i}, difference);
        return;
    }
    if (!type->field_count && !type->values) return;
    int64_t child = 0;
    if (type->members) {
        child = nock_member_at(a.array, a.slot);
        if (child != nock_member_at(b.array, b.slot)) return;
    }
    if (type->id == NOCK_STRUCT)
        while (places_equal(step_down(a, child), step_down(b, child))) child++;
    if (type->members || type->id == NOCK_STRUCT) {
        if (difference->path[0]) extend_path(difference, nock_string("."));
        extend_path(difference, nock_field_name(&type->fields[child]));
    }
    trace(step_down(a, child), step_down(b, child), difference);
}

static bool check_types(const nock_array *a, const nock_array *b, nock_code code, nock_error *err) {
    if (err->code) return false;
    if (!a || !b) return nock_fail(err, NOCK_MISUSE, "there is no array to compare");
    return nock_type_equal(a->type, b->type) ||
           nock_fail(err, code, "the types differ: %s and %s", nock_type_brief(a->type).text,
                     nock_type_brief(b->type).text);
}

static bool check_range(const nock_array *array, int64_t start, int64_t count, nock_error *err) {
    return nock_within(start, count, array->length) ||
           nock_fail(err, NOCK_MISUSE, "cannot compare %lld rows from row %lld on out of %lld",
                     (long long)count, (long long)start, (long long)array->length);
}

bool nock_array_find_difference(const nock_array *a, int64_t a_start, const nock_array *b,
                                int64_t b_start, int64_t count, nock_difference *difference,
                                nock_error *err) {
    if (!check_types(a, b, NOCK_MISUSE, err) || !check_range(a, a_start, count, err) ||
        !check_range(b, b_start, count, err))
        return false;
    /* Growing steps keep the cost in proportion to the distance, so listing differences is linear.
     */
    for (int64_t done = 0, step = 64; done < count; step = nock_product(step, 8)) {
        int64_t rows = nock_min(step, count - done);
        int64_t same = equal_rows(a, a_start + done, b, b_start + done, rows);
        done += same;
        if (same == rows) continue;
        if (!difference) return true;
        *difference = (nock_difference){.a_row = a_start + done, .b_row = b_start + done};
        trace((array_slot){a, difference->a_row}, (array_slot){b, difference->b_row}, difference);
        return true;
    }
    return false;
}

bool nock_array_expect(const nock_array *expected, const nock_array *found, nock_error *err) {
    if (!check_types(expected, found, NOCK_INVALID, err)) return false;
    nock_difference at;
    if (nock_array_find_difference(expected, 0, found, 0, nock_min(expected->length, found->length),
                                   &at, err))
        return nock_fail(err, NOCK_INVALID, "row %lld differs%s%s", (long long)at.a_row,
                         at.path[0] ? " at " : "", at.path);
    return expected->length == found->length ||
           nock_fail(err, NOCK_INVALID, "expected %lld rows, found %lld",
                     (long long)expected->length, (long long)found->length);
}
