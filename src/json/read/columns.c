/* Making the tree of columns, giving it nulls, and turning it into arrays. */
#include "json/read/columns.h"

#include "text/embedded_json.h"
#include "text/keys.h"

/* Rows of few keys in a table of many columns take far more room than their text. */
#define MOST_NULL_BYTES (INT64_C(1) << 30)

bool nock_json_filler_start(nock_json_filler *filler, nock_bytes text, const nock_limits *limits,
                            nock_error *err) {
    *filler = (nock_json_filler){.root.role = NOCK_JSON_STRUCT,
                                 .null_bytes_left = nock_min(limits->batch_bytes, MOST_NULL_BYTES)};
    nock_digits_prepare();
    return nock_json_walk_start(&filler->walk, text, limits->depth, err);
}

static void clear(void *item) {
    nock_json_column *column = item;
    if (column->role == NOCK_JSON_UNWANTED) return;
    nock_json_keys_free(&column->children, clear);
    nock_vector_free(&column->ends);
    nock_vector_free(&column->validity);
    nock_text_column_free(&column->values);
}

void nock_json_filler_free(nock_json_filler *filler) {
    clear(&filler->root);
    nock_json_walk_free(&filler->walk);
}

/* Making */

static double average_length(const nock_shape *list) {
    if (!list || !list->elements || !list->counts[NOCK_SHAPE_ARRAY]) return 0;
    double elements = 0;
    for (int kind = 0; kind < NOCK_SHAPE_KINDS; kind++)
        elements += (double)list->elements->counts[kind];
    return elements / (double)list->counts[NOCK_SHAPE_ARRAY];
}

static int64_t expected_elements(const nock_shape *list, int64_t expected) {
    return (int64_t)((double)expected * average_length(list) * 1.05);
}

double nock_json_slot_bytes(const nock_type *type, const nock_shape *shape) {
    double bytes = (double)nock_max(type->width, 1);
    for (int64_t i = 0; i < type->field_count; i++) {
        const nock_field *field = &type->fields[i];
        if (type->id == NOCK_STRUCT)
            bytes += nock_json_slot_bytes(
                field->type,
                shape ? nock_json_keys_find(&shape->members, nock_field_name(field)) : NULL);
        else
            bytes += (shape ? average_length(shape) : 1) *
                     nock_json_slot_bytes(field->type, shape ? shape->elements : NULL);
    }
    return bytes;
}

static void add_fields(nock_json_filler *filler, nock_json_column *column, const nock_shape *shape,
                       int64_t expected) {
    const nock_type *type = column->type, *outer = column->parent->type;
    nock_error *err = filler->walk.err;
    bool is_entry = outer && outer->id == NOCK_MAP;
    int64_t *suffixes = nock_key_suffixes(type, err);
    nock_vector key = {0};
    for (int64_t i = 0; suffixes && i < type->field_count; i++) {
        key.size = 0;
        if (!nock_key_text(type, suffixes, i, &key, err)) break;
        nock_bytes name = is_entry ? nock_string(i ? "value" : "key")
                                   : (nock_bytes){(const char *)key.data, key.size};
        nock_json_column *field = nock_json_add_column(
            filler, column, name, &type->fields[i],
            shape ? nock_json_keys_find(&shape->members, name) : NULL, expected);
        if (field) field->is_map_key = is_entry && !i;
    }
    nock_vector_free(&key);
    nock_free(suffixes);
}

static void prepare_flat(nock_json_filler *filler, nock_json_column *column,
                         const nock_shape *shape, int64_t expected) {
    nock_type_id id = column->type->id;
    const nock_text_facts *facts = !shape || id == NOCK_BOOL ? NULL
                                   : id <= NOCK_DECIMAL256   ? shape->numbers
                                                             : shape->strings;
    /* Each value takes two bytes or more of the text. */
    int64_t most = filler->walk.size / 2 / nock_max(1, column->type->width / 16);
    column->values = (nock_text_column){.type = column->type,
                                        .rules = &filler->rules,
                                        .facts = facts,
                                        .is_guessed = facts && filler->is_guessed,
                                        .keeps_codes = filler->keeps_codes,
                                        .expected = nock_min(expected, most)};
}

nock_json_column *nock_json_add_column(nock_json_filler *filler, nock_json_column *parent,
                                       nock_bytes name, const nock_field *field,
                                       const nock_shape *shape, int64_t expected) {
    nock_error *err = filler->walk.err;
    int64_t size = field ? sizeof *parent : offsetof(nock_json_column, type);
    nock_json_column *column =
        err->code ? NULL : nock_json_keys_add(&parent->children, name, size, err);
    if (!column) return NULL;
    if (!field) {
        column->role = NOCK_JSON_UNWANTED;
        return column;
    }
    const nock_type *type = column->type = field->type;
    column->parent = parent;
    column->is_inferred = shape != NULL;
    column->embeds_json = filler->allows_embedding && nock_field_embeds_json(field);
    if (type->id == NOCK_STRUCT) {
        column->role = NOCK_JSON_STRUCT;
        add_fields(filler, column, shape, expected);
    } else if (nock_id_is_list(type->id)) {
        static const nock_shape empty;
        column->role = NOCK_JSON_LIST;
        nock_vector_append(&column->ends, &(int32_t){0}, sizeof(int32_t), err);
        nock_json_add_column(filler, column, nock_string(""), type->fields,
                             shape && !shape->elements ? &empty
                             : shape                   ? shape->elements
                                                       : NULL,
                             nock_min(expected_elements(shape, expected), filler->walk.size));
    } else {
        prepare_flat(filler, column, shape, expected);
    }
    return err->code ? NULL : column;
}

nock_json_path nock_json_column_path(const nock_json_column *column) {
    nock_json_path path = {0};
    if (!column->parent) return path;
    const nock_json_column *steps[NOCK_MAX_DEPTH + 2];
    int count = 0;
    for (; column->parent && count < NOCK_COUNT(steps); column = column->parent)
        steps[count++] = column;
    while (count--)
        nock_json_path_enter(&path, steps[count]->parent->role == NOCK_JSON_LIST
                                        ? NULL
                                        : steps[count]->key.name.data);
    return path;
}

/* Nulls */

static bool add_flat_nulls(nock_json_filler *filler, nock_json_column *column, int64_t length) {
    if (length - column->length >= NOCK_JSON_TOKENS / 2) {
        if (!nock_json_convert_tokens(filler, column)) return false;
        column->length = length;
        return nock_text_column_add_nulls(&column->values, length - column->values.length,
                                          filler->walk.err);
    }
    while (column->length < length) {
        int64_t first = column->length - column->values.length;
        int64_t count = nock_min(NOCK_JSON_TOKENS - first, length - column->length);
        for (int64_t i = first; i < first + count; i++)
            column->tokens.starts[i] = column->tokens.ends[i] = 1;
        column->missing |= nock_low_bits(count) << first;
        column->length += count;
        if (first + count == NOCK_JSON_TOKENS && !nock_json_convert_tokens(filler, column))
            return false;
    }
    return true;
}

static bool cover_slots(nock_vector *validity, int64_t length, nock_error *err) {
    int64_t more = nock_bitmap_size(length) - validity->size;
    void *added = nock_vector_extend(validity, more, err);
    if (added) memset(added, 0xFF, (size_t)more);
    return added != NULL;
}

static bool add_nested_nulls(nock_json_column *column, int64_t length, nock_error *err) {
    int64_t count = length - column->length;
    if (!cover_slots(&column->validity, length, err)) return false;
    nock_bitmap_fill(column->validity.data, column->length, count, false);
    if (column->role == NOCK_JSON_LIST) {
        int32_t *ends = nock_vector_extend(&column->ends, count * (int64_t)sizeof *ends, err);
        if (!ends) return false;
        for (int64_t i = 0; i < count; i++) ends[i] = ends[-1];
    }
    column->null_count += count;
    column->length = length;
    return true;
}

bool nock_json_fill_nulls(nock_json_filler *filler, nock_json_column *column, int64_t length) {
    if (column->length == length) return true;
    if (column->role == NOCK_JSON_UNWANTED) {
        column->length = length;
        return true;
    }
    filler->null_bytes_left -= (length - column->length) * nock_max(column->type->width, 1);
    if (filler->null_bytes_left < 0)
        return nock_fail(
            filler->walk.err, NOCK_LIMIT_BATCH_BYTES,
            "the objects have so few of the keys that the nulls of one batch pass the "
            "limit on memory; select fewer columns, or give a nested one the type utf8");
    return column->role == NOCK_JSON_FLAT ? add_flat_nulls(filler, column, length)
                                          : add_nested_nulls(column, length, filler->walk.err);
}

/* Finishing */

static nock_buffer copy_buffer(const nock_vector *from, nock_arena *arena, nock_error *err) {
    void *copy = err->code ? NULL : nock_arena_alloc(arena, from->size, err);
    if (!copy) return (nock_buffer){nock_zeros, 0};
    return (nock_buffer){memcpy(copy, from->data, (size_t)from->size), from->size};
}

static nock_array *finish(nock_json_filler *filler, nock_json_column *column, int64_t length,
                          nock_arena *arena) {
    nock_error *err = filler->walk.err;
    if (!nock_json_fill_nulls(filler, column, length)) return NULL;
    if (column->role == NOCK_JSON_FLAT)
        return nock_json_convert_tokens(filler, column)
                   ? nock_text_column_finish(&column->values, arena, err)
                   : NULL;
    nock_array *node = nock_node_create(arena, column->type, length, err);
    for (int64_t i = 0; node && i < column->type->field_count; i++) {
        nock_json_column *child = nock_json_key_at(&column->children, i);
        node->children[i] =
            finish(filler, child, column->role == NOCK_JSON_LIST ? child->length : length, arena);
        if (!node->children[i]) return NULL;
    }
    if (!node) return NULL;
    if (column->role == NOCK_JSON_LIST) node->buffers[1] = copy_buffer(&column->ends, arena, err);
    if (column->null_count && cover_slots(&column->validity, length, err))
        node->buffers[0] = copy_buffer(&column->validity, arena, err);
    nock_array_set_nulls(node, column->null_count);
    return err->code ? NULL : node;
}

nock_array *nock_json_column_finish(nock_json_filler *filler, nock_json_column *column,
                                    int64_t length) {
    const nock_type *type = column->type;
    nock_error *err = filler->walk.err;
    nock_arena *arena =
        nock_arena_new(nock_arena_room(type->node_count, 1 + 3 * type->node_count), err);
    nock_array *array = arena && nock_arena_hold(arena, &type->owner, err)
                            ? finish(filler, column, length, arena)
                            : NULL;
    if (!array) nock_arena_drop(arena);
    return array;
}
