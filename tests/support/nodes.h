/* Nodes put together by hand and not checked, for testing the checks. They live until the test
 * ends. */
#ifndef NOCK_TESTS_SUPPORT_NODES_H
#define NOCK_TESTS_SUPPORT_NODES_H

#include "array/arena.h"
#include "check/validate.h"
#include "support/check.h"

#define ITEMS(type, ...) keep((const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))
#define TEXT(literal) keep(literal, sizeof(literal) - 1)
#define NO_BUFFER ((nock_buffer){nock_zeros, 0})
#define NODE_TEST(name) cmocka_unit_test_teardown(name, drop_nodes)

static nock_arena *node_arena;
static const nock_field field_x = {.name = "x"};
static const nock_path column_x = {NULL, &field_x};

static inline int drop_nodes(void **state __attribute__((unused))) {
    nock_arena_drop(node_arena);
    node_arena = NULL;
    return 0;
}

static inline void adopt(nock_owner *owner, nock_error *err) {
    if (!node_arena) node_arena = nock_arena_new(0, err);
    assert_ok(*err);
    assert_true(nock_arena_adopt(node_arena, owner, err));
}

/* Zeros, in an allocation of the exact size so that a sanitizer sees any read past them. */
static inline void *room(int64_t size) {
    nock_error err = {0};
    void *memory = calloc(1, (size_t)nock_max(size, 1));
    adopt(nock_owner_foreign(free, memory, &err), &err);
    return memory;
}

static inline nock_buffer keep(const void *bytes, int64_t size) {
    return (nock_buffer){memcpy(room(size), bytes, (size_t)size), size};
}

static inline nock_array *node(const char *type_text, int64_t length, nock_buffer first,
                               nock_buffer second) {
    nock_error err = {0};
    nock_type *type = nock_type_parse(type_text, &err);
    adopt((nock_owner *)type, &err);
    nock_array *made = nock_node_create(node_arena, type, length, &err);
    assert_ok(err);
    made->buffers[1] = first;
    made->buffers[2] = second;
    if (type->layout == NOCK_LAYOUT_NULL) made->null_count = length;
    return made;
}

static inline nock_array *bare(const char *type_text, int64_t length) {
    return node(type_text, length, NO_BUFFER, NO_BUFFER);
}

/* Gives a node its children, or its dictionary. */
static inline nock_array *over(nock_array *parent, const nock_array *first,
                               const nock_array *second) {
    if (parent->type->values) {
        parent->dictionary = first;
        return parent;
    }
    parent->children[0] = first;
    if (second) parent->children[1] = second;
    return parent;
}

/* `pattern` has a 1 for each valid slot and a 0 for each null. */
static inline nock_array *masked(nock_array *array, const char *pattern) {
    int64_t count = (int64_t)strlen(pattern);
    uint8_t *bits = room(nock_bitmap_size(count));
    for (int64_t i = 0; i < count; i++) nock_bitmap_set(bits, i, pattern[i] == '1');
    array->buffers[0] = (nock_buffer){bits, nock_bitmap_size(count)};
    nock_array_count_nulls(array);
    return array;
}

static inline nock_array *int32_zeros(int64_t length) {
    return node("int32", length, (nock_buffer){room(length * 4), length * 4}, NO_BUFFER);
}

/* `count` int32 values that start at `first` and rise by `rise`. */
static inline nock_buffer rising(int64_t count, int32_t first, int32_t rise) {
    int32_t *values = room(count * 4);
    for (int64_t i = 0; i < count; i++) values[i] = first + (int32_t)i * rise;
    return (nock_buffer){(const uint8_t *)values, count * 4};
}

static inline nock_view view_of(nock_buffer data, int32_t offset, int32_t size) {
    nock_view view = {.size = size};
    memcpy(view.bytes, data.data + offset, size <= NOCK_VIEW_INLINE ? (size_t)size : 4);
    if (size > NOCK_VIEW_INLINE) view.offset = offset;
    return view;
}

/* Views over one data buffer. The views are not copied. */
static inline nock_array *views_over(const char *type_text, const nock_view *views, int64_t count,
                                     nock_buffer data) {
    nock_array *array =
        node(type_text, count, (nock_buffer){(const uint8_t *)views, count * 16}, NO_BUFFER);
    array->variadic = memcpy(room(sizeof data), &data, sizeof data);
    array->variadic_count = 1;
    return array;
}

/* `count` views of all of one text of `size` bytes. */
static inline nock_array *shared_views(int64_t count, int32_t size) {
    nock_buffer data = {memset(room(size), 'a', (size_t)size), size};
    nock_view *views = room(count * 16);
    for (int64_t i = 0; i < count; i++) views[i] = view_of(data, 0, size);
    return views_over("utf8_view", views, count, data);
}

#endif
