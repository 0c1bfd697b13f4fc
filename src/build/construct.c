/* Arrays from the caller's parts. This checks that the parts fit each other and the type; what is
 * in them is left to validate.h. */
#include "build/construct.h"

#include "check/validate.h"

bool nock_arena_copy_buffer(nock_arena *arena, nock_buffer *buffer, nock_error *err) {
    uint8_t *copy = nock_arena_alloc(arena, buffer->size, err);
    if (copy) buffer->data = memcpy(copy, buffer->data, (size_t)buffer->size);
    return copy != NULL;
}

static bool keep(nock_arena *arena, const nock_parts *parts, nock_buffer *buffer, int alignment,
                 nock_error *err) {
    if (buffer->size < 0 || (buffer->size && !buffer->data))
        return nock_fail(err, NOCK_INVALID, "a buffer of %lld bytes has a bad size or no data",
                         (long long)buffer->size);
    if (parts->loan || !buffer->size) return nock_arena_borrow(arena, buffer, alignment, err);
    return nock_arena_copy_buffer(arena, buffer, err);
}

static nock_buffer bitmap_buffer(const nock_parts *parts, nock_bitmap bitmap, const char *what,
                                 nock_error *err) {
    if (bitmap.count != parts->length)
        nock_fail(err, NOCK_INVALID, "the %s bitmap has %lld bits, but the length is %lld", what,
                  (long long)bitmap.count, (long long)parts->length);
    return (nock_buffer){bitmap.data, nock_bitmap_size(bitmap.count)};
}

static nock_buffer offsets_buffer(const nock_parts *parts, nock_offsets offsets, int64_t extra,
                                  const char *what, nock_error *err) {
    int width = parts->type->id == NOCK_DENSE_UNION ? 4 : parts->type->width;
    if (!offsets.count && !parts->length) return (nock_buffer){NULL, 0};
    if (offsets.count != nock_sum(parts->length, extra))
        nock_fail(err, NOCK_INVALID, "a length of %lld needs %lld %s, not %lld",
                  (long long)parts->length, (long long)nock_sum(parts->length, extra), what,
                  (long long)offsets.count);
    if (offsets.width != width)
        nock_fail(err, NOCK_INVALID, "%s has %s of %d bytes, not %d",
                  nock_type_table[parts->type->id].name, what, width, offsets.width);
    return (nock_buffer){offsets.data, nock_product(offsets.count, width)};
}

/* Takes the parts that the layout has out of `rest`, into buffers 1 and 2. */
static void take_buffers(nock_parts *rest, nock_buffer buffers[3], nock_error *err) {
    const nock_type *type = rest->type;
    const uint8_t *roles = nock_layouts[type->layout].roles;
    if (roles[0] == NOCK_ROLE_BITS && (rest->validity.data || rest->validity.count)) {
        buffers[0] = bitmap_buffer(rest, rest->validity, "validity", err);
        rest->validity = nock_all_valid();
    }
    if (roles[1] == NOCK_ROLE_BITS) {
        buffers[1] = bitmap_buffer(rest, rest->bits, "value", err);
        rest->bits.data = NULL;
    } else if (roles[1] == NOCK_ROLE_OFFSETS || type->layout == NOCK_LAYOUT_LIST_VIEW) {
        buffers[1] =
            offsets_buffer(rest, rest->offsets, roles[1] == NOCK_ROLE_OFFSETS, "offsets", err);
        rest->offsets.data = NULL;
    } else if (roles[1] == NOCK_ROLE_VALUES) {
        buffers[1] = rest->values;
        buffers[1].size = nock_min(buffers[1].size, nock_buffer_need(type, 1, rest->length));
        rest->values.data = NULL;
    }
    if (roles[2] == NOCK_ROLE_VALUES) {
        buffers[2] = offsets_buffer(rest, rest->sizes, 0, "sizes", err);
        rest->sizes.data = NULL;
    } else if (roles[2] == NOCK_ROLE_UNION_OFFSETS) {
        buffers[2] = offsets_buffer(rest, rest->offsets, 0, "offsets", err);
        rest->offsets.data = NULL;
    } else if (roles[2] == NOCK_ROLE_DATA && rest->data_count == 1) {
        buffers[2] = rest->data[0];
        rest->data_count = 0;
    }
}

static bool check_nothing_is_left(const nock_parts *rest, nock_error *err) {
    bool has_data = rest->data_count && rest->type->layout != NOCK_LAYOUT_VIEW;
    const char *left = rest->validity.data  ? "a validity bitmap"
                       : rest->bits.data    ? "bits"
                       : rest->values.data  ? "values"
                       : rest->offsets.data ? "offsets"
                       : rest->sizes.data   ? "sizes"
                       : has_data           ? "that many data buffers"
                                            : NULL;
    if (!left) return !err->code;
    return nock_fail(err, NOCK_MISUSE, "%s does not take %s", nock_type_table[rest->type->id].name,
                     left);
}

static bool set_buffers(nock_array *node, const nock_parts *parts, nock_error *err) {
    if (parts->data_count < 0 || parts->data_count > INT32_MAX ||
        (parts->data_count && !parts->data))
        return nock_fail(err, NOCK_MISUSE, "the data buffers are missing or their count is bad");
    nock_parts rest = *parts;
    take_buffers(&rest, node->buffers, err);
    if (!check_nothing_is_left(&rest, err)) return false;
    for (int i = node->buffers[0].size ? 0 : 1; i < 3; i++)
        if (!keep(node->arena, parts, &node->buffers[i], nock_buffer_alignment(node->type, i), err))
            return false;
    if (!rest.data_count) return true;
    nock_buffer *data = nock_arena_alloc(node->arena, rest.data_count * (int64_t)sizeof *data, err);
    for (int64_t i = 0; data && i < rest.data_count; i++) {
        data[i] = rest.data[i];
        if (!keep(node->arena, parts, &data[i], 1, err)) return false;
    }
    node->variadic = data;
    node->variadic_count = (int32_t)rest.data_count;
    return data != NULL;
}

static bool check_child(const nock_array *node, int64_t i, const nock_array *child,
                        nock_error *err) {
    const nock_type *type = node->type;
    const nock_type *wanted = type->values ? type->values : type->fields[i].type;
    const char *name = type->values ? "dictionary" : type->fields[i].name;
    if (!child) return nock_fail(err, NOCK_MISUSE, "child %s is missing", name);
    if (!(type->id == NOCK_MAP ? nock_map_entries_fit : nock_type_equal)(wanted, child->type))
        return nock_fail(err, NOCK_INVALID, "child %s is %s, but the type says %s", name,
                         nock_type_brief(child->type).text, nock_type_brief(wanted).text);
    int64_t length = nock_product(node->length, nock_child_scale(type));
    if (nock_layouts[type->layout].slices_children && child->length != length)
        return nock_fail(err, NOCK_INVALID, "child %s has %lld slots, but its parent needs %lld",
                         name, (long long)child->length, (long long)length);
    return true;
}

static bool set_children(nock_array *node, const nock_array *const *children, nock_error *err) {
    for (int64_t i = 0; i < nock_type_arity(node->type); i++) {
        const nock_array *child = children ? children[i] : NULL;
        if (!check_child(node, i, child, err) || !child) return false;
        if (child->arena != node->arena && !nock_arena_hold(node->arena, &child->arena->owner, err))
            return false;
        *(node->type->values ? &node->dictionary : &node->children[i]) = child;
    }
    return true;
}

nock_array *nock_node_from_parts(nock_arena *arena, const nock_parts *parts,
                                 const nock_array *const *children, nock_error *err) {
    if (!parts || !parts->type)
        nock_fail(err, NOCK_MISUSE, "an array needs a type");
    else if (parts->length < 0)
        nock_fail(err, NOCK_INVALID, "the length %lld is negative", (long long)parts->length);
    if (parts && parts->loan && parts->loan->release) {
        nock_owner *lender = nock_owner_foreign(parts->loan->release, parts->loan->context, err);
        if (lender) nock_arena_adopt(arena, lender, err);
    }
    if (err->code || !parts || !parts->type) return NULL;
    nock_array *node = nock_node_create(arena, parts->type, parts->length, err);
    if (!node || !nock_arena_hold(arena, &parts->type->owner, err)) return NULL;
    node->null_count = -1;
    if (!set_buffers(node, parts, err) || !set_children(node, children, err) ||
        !nock_check_shape(node, NULL, err) || !nock_check_and_clean(node, NULL, err))
        return NULL;
    if (!node->validity) node->buffers[0] = (nock_buffer){NULL, 0};
    return node;
}

nock_array *nock_array_make(const nock_parts *parts, const nock_array *const *children,
                            nock_error *err) {
    int64_t arity = parts && parts->type ? nock_type_arity(parts->type) : 0;
    nock_arena *arena = nock_arena_new(nock_arena_room(1 + arity, 5 + arity), err);
    nock_array *array = nock_node_from_parts(arena, parts, children, err);
    if (!array) nock_arena_drop(arena);
    return array;
}

static nock_array *make_as(nock_layout layout, const char *call, const nock_parts *parts,
                           const nock_array *const *children, nock_error *err) {
    if (parts->type && parts->type->layout != layout)
        nock_fail(err, NOCK_MISUSE, "%s() cannot make %s", call, nock_type_brief(parts->type).text);
    return nock_array_make(parts, children, err);
}

#define MAKE(layout, children, ...)                                                                \
    make_as(NOCK_LAYOUT_##layout, __func__,                                                        \
            &(nock_parts){.type = type, .length = length, __VA_ARGS__}, children, err)

nock_array *nock_array_make_null(int64_t length, nock_error *err) {
    return nock_array_make(&(nock_parts){.type = nock_type_of(NOCK_NULL), .length = length}, NULL,
                           err);
}

nock_array *nock_array_make_bool(nock_bitmap validity, nock_bitmap values, const nock_loan *loan,
                                 nock_error *err) {
    const nock_type *type = nock_type_of(NOCK_BOOL);
    int64_t length = values.count;
    return MAKE(BITS, NULL, .validity = validity, .bits = values, .loan = loan);
}

nock_array *nock_array_make_fixed(const nock_type *type, int64_t length, nock_bitmap validity,
                                  nock_buffer values, const nock_loan *loan, nock_error *err) {
    return MAKE(FIXED, NULL, .validity = validity, .values = values, .loan = loan);
}

nock_array *nock_array_make_bytes(const nock_type *type, int64_t length, nock_bitmap validity,
                                  nock_offsets offsets, nock_buffer data, const nock_loan *loan,
                                  nock_error *err) {
    return MAKE(BYTES, NULL, .validity = validity, .offsets = offsets, .data = &data,
                .data_count = 1, .loan = loan);
}

nock_array *nock_array_make_views(const nock_type *type, int64_t length, nock_bitmap validity,
                                  nock_buffer views, const nock_buffer *data, int64_t data_count,
                                  const nock_loan *loan, nock_error *err) {
    return MAKE(VIEW, NULL, .validity = validity, .values = views, .data = data,
                .data_count = data_count, .loan = loan);
}

nock_array *nock_array_make_list(const nock_type *type, int64_t length, nock_bitmap validity,
                                 nock_offsets offsets, const nock_array *items,
                                 const nock_loan *loan, nock_error *err) {
    return MAKE(LIST, &items, .validity = validity, .offsets = offsets, .loan = loan);
}

nock_array *nock_array_make_list_view(const nock_type *type, int64_t length, nock_bitmap validity,
                                      nock_offsets offsets, nock_offsets sizes,
                                      const nock_array *items, const nock_loan *loan,
                                      nock_error *err) {
    return MAKE(LIST_VIEW, &items, .validity = validity, .offsets = offsets, .sizes = sizes,
                .loan = loan);
}

nock_array *nock_array_make_fixed_list(const nock_type *type, int64_t length, nock_bitmap validity,
                                       const nock_array *items, const nock_loan *loan,
                                       nock_error *err) {
    return MAKE(FIXED_LIST, &items, .validity = validity, .loan = loan);
}

nock_array *nock_array_make_struct(const nock_type *type, int64_t length, nock_bitmap validity,
                                   const nock_array *const *children, const nock_loan *loan,
                                   nock_error *err) {
    return MAKE(STRUCT, children, .validity = validity, .loan = loan);
}

nock_array *nock_array_make_sparse_union(const nock_type *type, int64_t length, nock_buffer codes,
                                         const nock_array *const *members, const nock_loan *loan,
                                         nock_error *err) {
    return MAKE(SPARSE_UNION, members, .values = codes, .loan = loan);
}

nock_array *nock_array_make_dense_union(const nock_type *type, int64_t length, nock_buffer codes,
                                        nock_offsets offsets, const nock_array *const *members,
                                        const nock_loan *loan, nock_error *err) {
    return MAKE(DENSE_UNION, members, .values = codes, .offsets = offsets, .loan = loan);
}

nock_array *nock_array_make_dictionary(const nock_type *type, int64_t length, nock_bitmap validity,
                                       nock_buffer indices, const nock_array *values,
                                       const nock_loan *loan, nock_error *err) {
    return MAKE(DICTIONARY, &values, .validity = validity, .values = indices, .loan = loan);
}

nock_array *nock_array_make_runs(const nock_type *type, int64_t length, const nock_array *ends,
                                 const nock_array *values, nock_error *err) {
    const nock_array *children[] = {ends, values};
    return MAKE(RUN_END, children, .loan = NULL);
}
