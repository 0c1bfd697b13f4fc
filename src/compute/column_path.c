#include "compute/column_path.h"

#include "array/arena.h"
#include "array/slots.h"

#include <nock/select.h>

/* The N of `#N`, or -1 for any other name. */
static int64_t position_of(nock_bytes name) {
    if (name.size < 2 || name.data[0] != '#') return -1;
    int64_t position = 0;
    for (int64_t i = 1; i < name.size; i++) {
        if (name.data[i] < '0' || name.data[i] > '9') return -1;
        position = nock_sum(nock_product(position, 10), name.data[i] - '0');
    }
    return position;
}

/* The column that the longest start of `*name` stands for, which is then cut to that start. If
 * there is none, the result is -1 and `*name` is cut to its first part. */
static int64_t find_start(const nock_schema *schema, nock_bytes *name, bool positions) {
    for (int64_t size = name->size, whole = size; size >= 0; size--) {
        if (size < whole && name->data[size] != '.') continue;
        name->size = size;
        int64_t count, found = nock_schema_lookup(schema, *name, &count);
        if (count) return count == 1 ? found : -1;
        found = positions ? position_of(*name) : -1;
        if (found >= 0) return found;
    }
    return -1;
}

static bool fail_missing(const nock_schema *schema, nock_bytes name, nock_error *err) {
    char *text = nock_copy_text(name, err);
    nock_schema_find(schema, text, err);
    nock_free(text);
    return false;
}

static bool extend(const nock_schema *schema, const char *name, bool positions,
                   nock_column_path *path, nock_error *err) {
    nock_bytes start = nock_string(name);
    int64_t index = find_start(schema, &start, positions), count = schema->type->field_count;
    if (index < 0) return fail_missing(schema, start, err);
    if (index >= count)
        return nock_fail(err, NOCK_NO_SUCH_COLUMN,
                         "there is no column %.*s: positions count from 0, and there are %lld",
                         (int)nock_min(start.size, 100), name, (long long)count);
    if (path->depth == NOCK_LONGEST_PATH)
        return nock_fail(err, NOCK_NO_SUCH_COLUMN, "a name can have at most %d parts",
                         NOCK_LONGEST_PATH);
    path->steps[path->depth++] = (int32_t)index;
    if (!name[start.size]) return true;
    const nock_field *field = &schema->type->fields[index];
    const char *rest = name + start.size + 1;
    if (field->type->id != NOCK_STRUCT)
        return nock_fail(err, NOCK_NO_SUCH_COLUMN,
                         "column %.100s is %s, not a struct, so it has no field \"%.100s\"",
                         field->name, nock_type_brief(field->type).text, rest);
    nock_schema *inner = nock_schema_make(field->type, (nock_metadata){0}, err);
    if (inner && !extend(inner, rest, positions, path, err))
        nock_error_prefix(err, "in %.100s", field->name);
    nock_schema_release(inner);
    return !err->code;
}

bool nock_column_path_find(const nock_schema *schema, const char *name, bool positions,
                           nock_column_path *path, nock_error *err) {
    *path = (nock_column_path){0};
    if (!name) return nock_fail(err, NOCK_MISUSE, "the name of the column is missing");
    return !err->code && extend(schema, name, positions, path, err);
}

nock_field nock_column_path_field(const nock_schema *schema, const nock_column_path *path) {
    nock_field field = {.type = schema->type, .not_null = true};
    for (int i = 0; i < path->depth; i++) {
        bool not_null = field.not_null;
        field = field.type->fields[path->steps[i]];
        field.not_null &= not_null;
    }
    return field;
}

static bool has_all_nulls_of(const nock_array *child, const nock_array *parent) {
    for (int64_t i = 0; parent->validity && i < parent->length; i += 64) {
        int64_t count = nock_min(64, parent->length - i);
        if (nock_valid_word(child, i, count) & ~nock_valid_word(parent, i, count)) return false;
    }
    return true;
}

/* `values`, whose layout has a bitmap, with the nulls of `parent` beside its own. */
static nock_array *with_nulls_of(const nock_array *values, const nock_array *parent,
                                 nock_error *err) {
    int64_t size = nock_bitmap_size(values->offset + values->length);
    nock_arena *arena = nock_arena_new(nock_sum(size + 16, nock_arena_room(1, 1)), err);
    nock_array *node = arena ? nock_node_copy(arena, values, err) : NULL;
    uint8_t *bits = node ? nock_arena_alloc(arena, size, err) : NULL;
    if (!bits) {
        nock_arena_drop(arena);
        return NULL;
    }
    memset(bits, 0, (size_t)size);
    for (int64_t i = 0; i < values->length; i += 64) {
        int64_t count = nock_min(64, values->length - i);
        uint64_t valid = nock_valid_word(values, i, count) & nock_valid_word(parent, i, count);
        nock_bitmap_copy(bits, values->offset + i, (const uint8_t *)&valid, 0, count);
    }
    node->buffers[0] = (nock_buffer){bits, size};
    node->canonical = false;
    nock_array_count_nulls(node);
    return node;
}

/* Unions and runs have no bitmap, so they are copied by indices that have the parent's nulls. */
static nock_array *copy_with_nulls_of(const nock_array *values, const nock_array *parent,
                                      nock_error *err) {
    int64_t size = nock_product(values->length, sizeof(int64_t));
    nock_arena *arena = nock_arena_new(nock_sum(size, nock_arena_room(2, 0)), err);
    if (!arena) return NULL;
    /* The arena has room for both. */
    nock_array *all = nock_node_create(arena, nock_type_of(NOCK_INT64), values->length, err);
    uint8_t *rows = nock_arena_alloc(arena, size, err);
    for (int64_t i = 0; i < values->length; i++) nock_store_int64(rows, i, i);
    all->buffers[1] = (nock_buffer){rows, size};
    nock_array *indices = with_nulls_of(all, parent, err);
    nock_array *copy = nock_array_take(values, indices, err);
    nock_array_release(indices);
    nock_arena_drop(arena);
    return copy;
}

static nock_array *field_of(const nock_array *parent, int64_t i, nock_error *err) {
    const nock_array *child = parent->children[i];
    if (child->type->layout == NOCK_LAYOUT_NULL || has_all_nulls_of(child, parent))
        return nock_array_retain(child);
    if (nock_layouts[child->type->layout].roles[0] == NOCK_ROLE_BITS)
        return with_nulls_of(child, parent, err);
    return copy_with_nulls_of(child, parent, err);
}

nock_array *nock_column_path_values(const nock_array *rows, const nock_column_path *path,
                                    nock_error *err) {
    nock_array *values = err->code ? NULL : nock_array_retain(rows->children[path->steps[0]]);
    for (int i = 1; values && i < path->depth; i++) {
        nock_array *parent = values;
        values = field_of(parent, path->steps[i], err);
        nock_array_release(parent);
    }
    return values;
}
