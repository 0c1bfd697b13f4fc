#include "build/canonical.h"

#include "array/offsets.h"
#include "build/copy.h"
#include "build/core/inspect.h"
#include "build/core/state.h"

/* Long values are not looked into, so only a builder's own array passes with them. */
static bool views_are_canonical(const nock_array *array) {
    if (array->variadic_count > 1) return false;
    uint64_t offset = 0, wrong = 0;
    for (int64_t i = 0; i < array->length; i++) {
        const nock_view *view = nock_view_at(array, i);
        uint64_t size = (uint32_t)view->size, outside = -(uint64_t)(size > NOCK_VIEW_INLINE);
        wrong |= outside & ((nock_load_uint64(view, 1) ^ offset << 32) |
                            (uint64_t)(size > NOCK_SHARED_VIEW_BYTES));
        offset += size & outside;
        if ((i & 1023) == 1023 && wrong) break;
    }
    if (wrong || offset > INT32_MAX) return false;
    return array->variadic_count ? offset && (int64_t)offset == array->variadic->size : !offset;
}

static bool is_canonical_whole(const nock_array *array, int64_t length) {
    return array->length == length && nock_is_canonical(array, 0, length);
}

static bool list_views_are_canonical(const nock_array *array) {
    int64_t next = 0;
    for (int64_t i = 0; i < array->length; i++) {
        nock_extent list = nock_list_at(array, i);
        if (list.start != next) return false;
        next += list.count;
    }
    return is_canonical_whole(array->children[0], next);
}

static bool dense_union_is_canonical(const nock_array *array) {
    nock_extent ranges[128];
    int64_t stored = 0;
    for (int64_t i = 0; i < array->type->field_count; i++)
        stored = nock_sum(stored, array->children[i]->length);
    if (stored != array->length || !nock_find_member_ranges(array, 0, array->length, ranges))
        return false;
    for (int64_t i = 0; i < array->type->field_count; i++)
        if (ranges[i].start || !is_canonical_whole(array->children[i], ranges[i].count))
            return false;
    return true;
}

static bool runs_are_canonical(const nock_array *array) {
    const nock_array *values = array->children[1];
    int64_t runs = array->children[0]->length;
    if (array->offset || (runs ? nock_run_end(array, runs - 1) : 0) != array->length ||
        !is_canonical_whole(values, runs))
        return false;
    for (int64_t i = 1; i < runs; i++)
        if (nock_slots_same(values, i - 1, values, i)) return false;
    return true;
}

static bool layout_is_canonical(const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    bool whole = count == array->length;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_DICTIONARY: break;
    case NOCK_LAYOUT_VIEW: return whole && views_are_canonical(array);
    case NOCK_LAYOUT_LIST_VIEW: return whole && list_views_are_canonical(array);
    case NOCK_LAYOUT_DENSE_UNION: return whole && dense_union_is_canonical(array);
    case NOCK_LAYOUT_RUN_END: return whole && runs_are_canonical(array);
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST: {
        nock_extent elements = nock_range_covers(array, start, count);
        return nock_is_canonical(array->children[0], elements.start, elements.count);
    }
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_STRUCT:
        if (type->members && !nock_other_members_hold_filler(array, start, count)) return false;
        for (int64_t i = 0; i < type->field_count; i++)
            if (!nock_is_canonical(array->children[i], start, count)) return false;
    }
    return true;
}

bool nock_is_canonical(const nock_array *array, int64_t start, int64_t count) {
    if (array->canonical && count == array->length) return true;
    return nock_nulls_are_blank(array, start, count) && layout_is_canonical(array, start, count);
}

nock_array *nock_canonical_copy(const nock_array *array, int64_t start, int64_t count,
                                int64_t byte_limit, nock_error *err) {
    nock_builder *builder = nock_builder_create(array->type, err);
    if (!builder) return NULL;
    nock_builder_set_limit(builder, byte_limit);
    nock_builder_append_range(builder, array, start, count, err);
    nock_array *copy = nock_builder_finish_unchecked(builder, err);
    nock_builder_release(builder);
    return copy;
}
