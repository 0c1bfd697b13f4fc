/* Growing, merging and freeing shapes. */
#include "json/read/shape.h"

enum {
    FEW_KEYS = 32,     /* fewer keys are names, however rare each is */
    FEW_OBJECTS = 4,   /* fewer objects do not show whether keys repeat */
    SPARSE_KEYS = 200, /* more keys are data if the usual object has under one in SPARSENESS */
    SPARSENESS = 20,
    MOST_KEYS = 10000,  /* more keys, in any object but a row, are data */
    MANY_SHAPES = 50000 /* with more, maps are told from the objects so far, to save memory */
};

bool nock_shape_looks_like_map(const nock_shape *shape) {
    int64_t keys = nock_json_key_count(&shape->members), objects = shape->filled_objects;
    if (shape->is_map || keys < FEW_KEYS || objects < FEW_OBJECTS) return shape->is_map;
    return shape->member_total < keys + keys / 4 ||
           (keys > SPARSE_KEYS && shape->member_total / objects < keys / SPARSENESS);
}

static void clear(void *item) {
    nock_shape *shape = item;
    nock_free(shape->tokens);
    nock_free(shape->numbers);
    nock_free(shape->strings);
    if (shape->elements) clear(shape->elements);
    nock_free(shape->elements);
    nock_json_keys_free(&shape->members, clear);
}

void nock_shapes_free(void *shapes) {
    clear(&((nock_shapes *)shapes)->row);
    nock_free(shapes);
}

static int64_t count_members(const nock_shape *shape, bool with_elements) {
    int64_t count = with_elements && shape->elements ? count_members(shape->elements, true) : 0;
    for (int64_t i = 0; i < nock_json_key_count(&shape->members); i++)
        count += 1 + count_members(nock_json_key_at(&shape->members, i), true);
    return count;
}

static void make_map(nock_shapes *shapes, nock_shape *object) {
    shapes->count -= count_members(object, false);
    nock_json_keys_free(&object->members, clear);
    object->is_map = true;
}

nock_shape *nock_shape_add_member(nock_shapes *shapes, nock_shape *object, nock_bytes name,
                                  nock_error *err) {
    bool has_too_many = nock_json_key_count(&object->members) == MOST_KEYS ||
                        (shapes->count > MANY_SHAPES && nock_shape_looks_like_map(object));
    if (has_too_many && object != &shapes->row) {
        make_map(shapes, object);
        return NULL;
    }
    if (++shapes->count > shapes->most)
        nock_fail(err, NOCK_LIMIT_FIELDS,
                  "the rows have more than %lld different keys, which is the limit; if the keys "
                  "are data, jq 'to_entries[]' makes a row of each",
                  (long long)shapes->most);
    return err->code ? NULL : nock_json_keys_add(&object->members, name, sizeof *object, err);
}

static void merge_facts(nock_text_facts **into, const nock_text_facts *from, nock_error *err) {
    if (from && !*into) *into = nock_alloc_zeroed(1, sizeof *from, err);
    if (from && *into) nock_text_facts_merge(*into, from);
}

static void merge(nock_shapes *shapes, nock_shape *into, const nock_shape *from, nock_error *err) {
    for (int kind = 0; kind < NOCK_SHAPE_KINDS; kind++) {
        if (!into->counts[kind]) into->first_lines[kind] = from->first_lines[kind];
        into->counts[kind] += from->counts[kind];
    }
    into->non_finite_strings += from->non_finite_strings;
    merge_facts(&into->numbers, from->numbers, err);
    merge_facts(&into->strings, from->strings, err);
    if (from->elements && !into->elements) into->elements = nock_alloc_zeroed(1, sizeof *into, err);
    if (from->elements && into->elements) merge(shapes, into->elements, from->elements, err);
    if (from->is_map) make_map(shapes, into);
    for (int64_t i = 0; i < nock_json_key_count(&from->members); i++) {
        if (into->is_map || err->code) break;
        const nock_shape *member = nock_json_key_at(&from->members, i);
        nock_shape *own = nock_json_keys_find(&into->members, member->key.name);
        if (!own) own = nock_shape_add_member(shapes, into, member->key.name, err);
        if (own) merge(shapes, own, member, err);
    }
    into->filled_objects += from->filled_objects;
    into->member_total += from->member_total;
}

bool nock_shapes_merge(void **into, const void *from, nock_error *err) {
    if (!*into) *into = nock_alloc_zeroed(1, sizeof(nock_shapes), err);
    nock_shapes *shapes = *into;
    const nock_shapes *more = from;
    if (err->code) return false;
    shapes->most = more->most;
    merge(shapes, &shapes->row, &more->row, err);
    return !err->code;
}
