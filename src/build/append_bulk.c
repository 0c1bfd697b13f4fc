/* Users' appends of many slots. Values that are stored as they come are seen as an array and copied
 * as a range. Strings go in stretches, and the others one by one. */
#include "build/append.h"
#include "build/copy.h"

typedef bool append_fn(nock_builder *builder, const void *values, int64_t i, nock_error *err);

static bool check_bulk(nock_builder *builder, const void *values, int64_t count, nock_error *err) {
    if (!nock_builder_usable(builder, err)) return false;
    return (count >= 0 && (values || !count)) ||
           nock_fail(err, NOCK_MISUSE, "the values are missing or their count is negative");
}

static inline bool append_bytes_at(nock_builder *builder, const void *values, int64_t i,
                                   nock_error *err) {
    return nock_append_bytes(builder, ((const nock_bytes *)values)[i], err);
}

/* Appends valid strings from number `i` on while they are in the cache, and returns how many. */
static int64_t append_stretch(nock_builder *builder, const nock_bytes *values,
                              const uint8_t *validity, int64_t i, int64_t count) {
    int64_t stop = nock_min(i + NOCK_CHUNK, count);
    if (validity) stop = nock_bitmap_find(validity, i, stop, false);
    return nock_append_stretch(builder, values + i, stop - i);
}

NOCK_INLINE bool append_each(nock_builder *builder, append_fn *append, const void *values,
                             const uint8_t *validity, int64_t count, nock_error *err) {
    int64_t length = builder->head.length;
    if (!nock_builder_check_complete(builder, err) || !nock_builder_reserve(builder, count, 0, err))
        return false;
    for (int64_t i = 0; i < count; i++) {
        if (append == append_bytes_at && builder->fast == NOCK_FAST_BYTES &&
            (i += append_stretch(builder, values, validity, i, count)) == count)
            break;
        bool valid = !validity || nock_bitmap_get(validity, i);
        if (valid ? append(builder, values, i, err) : nock_append_null(builder, err)) continue;
        nock_builder_undo(builder, length);
        return false;
    }
    return true;
}

/* Appends a range, unless it brings a null where none may be. */
static bool append_range(nock_builder *builder, const nock_array *array, int64_t start,
                         int64_t count, nock_error *err) {
    const nock_type *type = array->type;
    bool may_hold_nulls = array->null_count || type->members || builder->leaf != builder->type;
    int64_t row = nock_builder_row(builder);
    for (int64_t i = 0; builder->not_null && may_hold_nulls && i < count; i++)
        if (nock_array_is_null(array, start + i)) {
            nock_builder_fail(builder, err, NOCK_NULL_NOT_ALLOWED,
                              "a null in a non-nullable field");
            return nock_builder_locate_error(builder, row + i, err);
        }
    if (nock_builder_append_range(builder, array, start, count, err)) return true;
    return nock_builder_locate_error(builder, row + nock_max(nock_builder_failed_row(builder), 0),
                                     err);
}

static nock_array values_as_array(const nock_type *type, const void *values,
                                  const uint8_t *validity, int64_t count) {
    nock_array array = {.type = type, .length = count};
    array.buffers[0] = (nock_buffer){validity, nock_bitmap_size(count)};
    array.buffers[1] = (nock_buffer){values, nock_product(count, type->width)};
    nock_array_count_nulls(&array);
    return array;
}

static bool append_stored(nock_builder *builder, const void *values, const uint8_t *validity,
                          int64_t count, nock_error *err) {
    nock_array array = values_as_array(builder->type, values, validity, count);
    return append_range(builder, &array, 0, count, err);
}

static inline bool append_int_at(nock_builder *builder, const void *values, int64_t i,
                                 nock_error *err) {
    return nock_append_int(builder, ((const int64_t *)values)[i], err);
}

bool nock_append_ints(nock_builder *builder, const int64_t *values, const uint8_t *validity,
                      int64_t count, nock_error *err) {
    if (!check_bulk(builder, values, count, err)) return false;
    if (builder->fast == NOCK_FAST_INT64)
        return append_stored(builder, values, validity, count, err);
    return append_each(builder, append_int_at, values, validity, count, err);
}

static inline bool append_float_at(nock_builder *builder, const void *values, int64_t i,
                                   nock_error *err) {
    return nock_append_float(builder, ((const double *)values)[i], err);
}

bool nock_append_floats(nock_builder *builder, const double *values, const uint8_t *validity,
                        int64_t count, nock_error *err) {
    if (!check_bulk(builder, values, count, err)) return false;
    if (builder->fast == NOCK_FAST_FLOAT64)
        return append_stored(builder, values, validity, count, err);
    return append_each(builder, append_float_at, values, validity, count, err);
}

bool nock_append_strings(nock_builder *builder, const nock_bytes *values, const uint8_t *validity,
                         int64_t count, nock_error *err) {
    return check_bulk(builder, values, count, err) &&
           append_each(builder, append_bytes_at, values, validity, count, err);
}

static inline bool append_bool_at(nock_builder *builder, const void *values, int64_t i,
                                  nock_error *err) {
    return nock_append_bool(builder, ((const uint8_t *)values)[i] != 0, err);
}

static bool append_stored_at(nock_builder *builder, const void *values, int64_t i,
                             nock_error *err) {
    int64_t width = builder->leaf->width;
    return nock_append_checked(builder, (const uint8_t *)values + i * width, width, err);
}

bool nock_append_values(nock_builder *builder, const void *values, size_t value_size,
                        const uint8_t *validity, int64_t count, nock_error *err) {
    if (!check_bulk(builder, values, count, err)) return false;
    const nock_type *type = builder->leaf;
    if (type->id == NOCK_BOOL && value_size == 1)
        return append_each(builder, append_bool_at, values, validity, count, err);
    if (type->layout != NOCK_LAYOUT_FIXED || value_size != (size_t)type->width)
        return NOCK_REFUSE(builder, err, NOCK_MISUSE, "cannot append values of %zu bytes to %s",
                           value_size, nock_type_brief(builder->type).text);
    nock_array array = values_as_array(type, values, validity, count);
    if (count && !nock_check_strict(&array, NULL, err)) {
        nock_error_prefix(err, "in the values given");
        builder->tree->failed = builder;
        return nock_builder_locate_error(builder, -1, err);
    }
    if (type == builder->type) return append_range(builder, &array, 0, count, err);
    return append_each(builder, append_stored_at, values, validity, count, err);
}

bool nock_append_array(nock_builder *builder, const nock_array *array, int64_t start, int64_t count,
                       nock_error *err) {
    if (!nock_builder_usable(builder, err) || !nock_check_slice(array, start, count, err))
        return false;
    if (!nock_type_equal(builder->type, array->type))
        return nock_builder_refuse_kind(builder, nock_type_brief(array->type).text, err);
    return nock_builder_check_complete(builder, err) &&
           append_range(builder, array, start, count, err);
}
