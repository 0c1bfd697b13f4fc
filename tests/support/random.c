/* A slot's value is a function of its type and one 64-bit token, and the tokens of its children
 * follow from that token. Layout can therefore move slots about, or add others, at will. */
#include "support/random.h"

#include "base/vector.h"
#include "stream/batch.h"

#include <math.h>

enum { MOST_ENTRIES = 8, MOST_ITEMS = 4, VIEW_BUFFERS = 3 };

typedef struct maker {
    nock_arena *arena;
    uint64_t layout;
    bool tidy;
    nock_error err;
} maker;

/* One node in the making. */
typedef struct column {
    maker *m;
    nock_array *node;
    const uint64_t *tokens;
    uint64_t key; /* follows from the seed of the values and the node's place in the type */
    bool not_null;
} column;

static uint64_t mix(uint64_t token, uint64_t salt) {
    token ^= salt * 0xD1342543DE82EF95U;
    return random_next(&token);
}

static int64_t pick(uint64_t token, uint64_t salt, int64_t bound) {
    return (int64_t)(mix(token, salt) % (uint64_t)bound);
}

static uint64_t junk(maker *m) { return m->tidy ? 0 : random_next(&m->layout); }
static int64_t slack(maker *m, int64_t bound) { return (int64_t)(junk(m) % (uint64_t)bound); }
static int64_t rare_slack(maker *m) { return slack(m, 4) == 1 ? slack(m, 4) : 0; }

static void push(maker *m, nock_vector *tokens, uint64_t token) {
    nock_vector_append(tokens, &token, sizeof token, &m->err);
    assert_ok(m->err);
}

static void push_junk(maker *m, nock_vector *tokens, int64_t count) {
    while (count--) push(m, tokens, junk(m));
}

static void push_junk_bytes(maker *m, nock_vector *bytes, int64_t count) {
    while (count--) nock_vector_append(bytes, &(uint8_t){(uint8_t)junk(m)}, 1, &m->err);
}

static int64_t count_of(nock_vector tokens) { return NOCK_ITEM_COUNT(uint64_t, tokens); }

/* A buffer full of junk. */
static uint8_t *new_buffer(maker *m, nock_buffer *buffer, int64_t size) {
    uint8_t *data = nock_alloc(size, &m->err);
    assert_ok(m->err);
    nock_owner *owner = nock_owner_foreign(nock_free, data, &m->err);
    assert_true(owner && nock_arena_adopt(m->arena, owner, &m->err));
    for (int64_t i = 0; i < size; i += 8) {
        uint64_t word = junk(m);
        memcpy(data + i, &word, (size_t)nock_min(8, size - i));
    }
    *buffer = (nock_buffer){data, size};
    return data;
}

static uint8_t *slot_buffer(const column *c, int i) {
    nock_array *node = c->node;
    return new_buffer(c->m, &node->buffers[i], nock_buffer_need(node->type, i, node->length));
}

static void keep_bytes(maker *m, nock_buffer *buffer, nock_vector *bytes) {
    uint8_t *data = new_buffer(m, buffer, bytes->size);
    if (bytes->size) memcpy(data, bytes->data, (size_t)bytes->size);
    nock_vector_free(bytes);
}

static void store(uint8_t *values, int width, int64_t i, int64_t value) {
    memcpy(values + i * width, &value, (size_t)width);
}

/* Some columns have no nulls, and a few have little else. */
static bool is_null(const column *c, uint64_t token) {
    static const int percent[] = {0, 0, 5, 20, 20, 20, 50, 95};
    return !c->not_null && pick(token, 1, 100) < percent[pick(c->key, 1, NOCK_COUNT(percent))];
}

static void fill_validity(const column *c) {
    uint8_t *bits = slot_buffer(c, 0);
    for (int64_t i = 0; i < c->node->length; i++)
        nock_bitmap_set(bits, i, !is_null(c, c->tokens[i]));
}

static void float_value(int width, uint64_t token, uint8_t *slot) {
    static const double special[] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 1e-7, 1e30, 0.1};
    double value = pick(token, 2, 4) ? (double)(pick(token, 3, 200000) - 100000) / 100
                                     : special[pick(token, 3, NOCK_COUNT(special))];
    if (width == 2) nock_store_uint16(slot, 0, nock_float16_bits(value));
    if (width == 4) nock_store_float32(slot, 0, (float)value);
    if (width == 8) nock_store_float64(slot, 0, value);
}

static void decimal_value(const nock_type *type, uint64_t token, uint8_t *slot) {
    memset(slot, 0, (size_t)type->width);
    for (int64_t digits = 1 + pick(token, 2, type->precision); digits > 0; digits--) {
        int64_t carry = pick(token, 4 + (uint64_t)digits, 10);
        for (int i = 0; i < type->width; i++, carry >>= 8)
            slot[i] = (uint8_t)(carry += slot[i] * 10);
    }
    if (pick(token, 3, 2)) return;
    for (int i = 0, carry = 1; i < type->width; i++, carry >>= 8)
        slot[i] = (uint8_t)(carry += slot[i] ^ 0xFF);
}

static void fixed_value(const nock_type *type, uint64_t token, uint8_t *slot) {
    static const int64_t per_second[] = {1, 1000, 1000000, 1000000000};
    int64_t per_day = 86400 * per_second[type->unit], days = pick(token, 2, 60000) - 20000;
    nock_type_id id = type->id;
    if (nock_id_is_float(id))
        float_value(type->width, token, slot);
    else if (nock_id_is_decimal(id))
        decimal_value(type, token, slot);
    else if (id == NOCK_DATE32 || id == NOCK_DATE64)
        store(slot, type->width, 0, id == NOCK_DATE32 ? days : days * 86400000);
    else if (id == NOCK_TIME32 || id == NOCK_TIME64)
        store(slot, type->width, 0, pick(token, 3, per_day));
    else if (id == NOCK_TIMESTAMP || id == NOCK_DURATION)
        store(slot, 8, 0, days * per_day + pick(token, 3, per_day));
    else if (nock_id_is_integer(id) && pick(token, 3, 2))
        store(slot, type->width, 0, pick(token, 4, 100));
    else
        for (int i = 0; i < type->width; i++) slot[i] = (uint8_t)mix(token, 5 + (uint64_t)i);
}

static void fill_values(const column *c) {
    const nock_type *type = c->node->type;
    uint8_t *values = slot_buffer(c, 1);
    for (int64_t i = 0; i < c->node->length; i++) {
        if (!nock_bit_valid(c->node, i)) continue;
        if (type->id == NOCK_BOOL)
            nock_bitmap_set(values, i, pick(c->tokens[i], 2, 2));
        else
            fixed_value(type, c->tokens[i], values + i * type->width);
    }
}

/* Appends text or bytes of lengths on both sides of what a view holds inline. */
static void push_string(const column *c, nock_vector *bytes, uint64_t token) {
    static const char *const pieces[] = {"é", "語", "😀", "\"", ",", "\n", "\\", " ", "\x1B", ""};
    static const int64_t bounds[] = {1, 4, 14, 14, 14, 30, 30, 100};
    bool text = nock_id_is_text(c->node->type->id), ascii = pick(token, 2, 2);
    int64_t count = pick(token, 3, bounds[pick(token, 4, NOCK_COUNT(bounds))]);
    for (uint64_t i = 5; count > 0; count--, i++) {
        uint8_t byte = (uint8_t)(text ? 'a' + pick(token, i, 26) : pick(token, i, 256));
        const char *piece = pieces[pick(token, i, NOCK_COUNT(pieces))];
        if (text && !ascii && pick(~token, i, 2)) /* the empty piece stands for NUL */
            nock_vector_append(bytes, piece, nock_max(1, (int64_t)strlen(piece)), &c->m->err);
        else
            nock_vector_append(bytes, &byte, 1, &c->m->err);
    }
    assert_ok(c->m->err);
}

static void fill_bytes(const column *c) {
    nock_array *node = c->node;
    uint8_t *offsets = slot_buffer(c, 1);
    nock_vector data = {0};
    push_junk_bytes(c->m, &data, rare_slack(c->m));
    store(offsets, node->type->width, 0, data.size);
    for (int64_t i = 0; i < node->length; i++) {
        if (nock_bit_valid(node, i))
            push_string(c, &data, c->tokens[i]);
        else
            push_junk_bytes(c->m, &data, rare_slack(c->m));
        store(offsets, node->type->width, i + 1, data.size);
    }
    push_junk_bytes(c->m, &data, rare_slack(c->m));
    keep_bytes(c->m, &node->buffers[2], &data);
}

/* Whether slot `i` is to share what the slot before it points at. */
static bool shares(const column *c, int64_t i) {
    return i && c->tokens[i] == c->tokens[i - 1] && slack(c->m, 2);
}

static void fill_views(const column *c) {
    maker *m = c->m;
    nock_view *views = (nock_view *)(void *)slot_buffer(c, 1);
    nock_vector data[VIEW_BUFFERS] = {{0}}, value = {0};
    int32_t count = (int32_t)slack(m, 2);
    for (int64_t i = 0; i < c->node->length; i++) {
        if (!nock_bit_valid(c->node, i)) continue;
        value.size = 0;
        push_string(c, &value, c->tokens[i]);
        nock_view view = {.size = (int32_t)value.size};
        if (value.size) memcpy(view.bytes, value.data, (size_t)nock_min(value.size, 12));
        if (shares(c, i)) {
            view = views[i - 1];
        } else if (value.size > NOCK_VIEW_INLINE) {
            view.buffer = (int32_t)slack(m, VIEW_BUFFERS);
            push_junk_bytes(m, &data[view.buffer], rare_slack(m));
            view.offset = (int32_t)data[view.buffer].size;
            nock_vector_append(&data[view.buffer], value.data, value.size, &m->err);
            count = (int32_t)nock_max(count, view.buffer + 1);
        }
        views[i] = view;
    }
    nock_buffer *buffers = nock_arena_alloc(m->arena, sizeof(nock_buffer[VIEW_BUFFERS]), &m->err);
    for (int i = 0; i < count; i++) keep_bytes(m, &buffers[i], &data[i]);
    c->node->variadic = buffers;
    c->node->variadic_count = count;
    nock_vector_free(&value);
}

static nock_array *make_node(maker *m, const nock_field *field, uint64_t key, nock_vector *tokens);

/* Frees `tokens`. Unions and runs have no nulls of their own, so `not_null` passes through them. */
static void make_child(const column *c, int64_t i, nock_vector *tokens) {
    const nock_type *type = c->node->type;
    nock_field field = type->fields[i];
    field.not_null |= c->not_null && nock_layouts[type->layout].roles[0] == NOCK_ROLE_NONE;
    c->node->children[i] = make_node(c->m, &field, mix(c->key, 2 + (uint64_t)i), tokens);
}

static void push_items(const column *c, nock_vector *items, int64_t i) {
    const nock_type *type = c->node->type;
    bool valid = nock_bit_valid(c->node, i);
    int64_t count = valid ? pick(c->tokens[i], 2, MOST_ITEMS + 1) : rare_slack(c->m);
    if (type->layout == NOCK_LAYOUT_FIXED_LIST) count = type->list_size;
    for (int64_t k = 0; k < count; k++)
        push(c->m, items, valid ? mix(c->tokens[i], 3 + (uint64_t)k) : junk(c->m));
}

static void fill_list(const column *c) {
    int width = c->node->type->width;
    uint8_t *offsets = width ? slot_buffer(c, 1) : NULL;
    nock_vector items = {0};
    if (offsets) push_junk(c->m, &items, rare_slack(c->m));
    for (int64_t i = 0; i <= c->node->length; i++) {
        if (offsets) store(offsets, width, i, count_of(items));
        if (i < c->node->length) push_items(c, &items, i);
    }
    if (offsets) push_junk(c->m, &items, rare_slack(c->m));
    make_child(c, 0, &items);
}

static void fill_list_view(const column *c) {
    int width = c->node->type->width;
    uint8_t *offsets = slot_buffer(c, 1), *sizes = slot_buffer(c, 2);
    nock_vector items = {0};
    int64_t length = c->node->length, first = slack(c->m, length + 1), start = 0;
    for (int64_t n = 0; n < length; n++) {
        int64_t i = (first + n) % length;
        if (!nock_bit_valid(c->node, i) && !c->m->tidy) continue;
        if (!n || !shares(c, i)) {
            push_junk(c->m, &items, rare_slack(c->m));
            start = count_of(items);
            push_items(c, &items, i);
        }
        store(offsets, width, i, start);
        store(sizes, width, i, count_of(items) - start);
    }
    make_child(c, 0, &items);
}

static void fill_struct(const column *c) {
    for (int64_t k = 0; k < c->node->type->field_count; k++) {
        nock_vector tokens = {0};
        for (int64_t i = 0; i < c->node->length; i++)
            push(c->m, &tokens,
                 nock_bit_valid(c->node, i) ? mix(c->tokens[i], 2 + (uint64_t)k) : junk(c->m));
        make_child(c, k, &tokens);
    }
}

static void fill_union(const column *c) {
    const nock_type *type = c->node->type;
    uint8_t *codes = slot_buffer(c, 1);
    uint8_t *offsets = type->id == NOCK_DENSE_UNION ? slot_buffer(c, 2) : NULL;
    for (int64_t k = 0; k < type->field_count; k++) {
        nock_vector tokens = {0};
        for (int64_t i = 0; i < c->node->length; i++) {
            if (pick(c->tokens[i], 2, type->field_count) != k) {
                push_junk(c->m, &tokens, offsets ? slack(c->m, 8) == 1 : 1);
                continue;
            }
            codes[i] = (uint8_t)type->codes[k];
            if (offsets) store(offsets, 4, i, count_of(tokens));
            push(c->m, &tokens, mix(c->tokens[i], 3));
        }
        make_child(c, k, &tokens);
    }
}

static void fill_dictionary(const column *c) {
    const nock_type *type = c->node->type;
    int64_t count = 1 + pick(c->key, 2, MOST_ENTRIES);
    uint8_t *indices = slot_buffer(c, 1);
    for (int64_t i = 0; i < c->node->length; i++)
        if (nock_bit_valid(c->node, i))
            store(indices, type->width, i, pick(c->tokens[i], 2, count));
    nock_vector entries = {0};
    for (int64_t i = 0; i < count; i++) push(c->m, &entries, mix(c->key, 4 + (uint64_t)i));
    nock_field field = {.type = type->values, .not_null = c->not_null};
    c->node->dictionary = make_node(c->m, &field, mix(c->key, 3), &entries);
}

static void fill_runs(const column *c) {
    maker *m = c->m;
    nock_vector values = {0}, ends = {0};
    int64_t skipped = slack(m, 3), length = c->node->length;
    push_junk(m, &ends, skipped);
    for (int64_t i = 0; i < length; i++) {
        /* Few values, so that neighbours are often equal. */
        int64_t choice = pick(c->tokens[i], 2, 4);
        if (i + 1 < length && pick(c->tokens[i + 1], 2, 4) == choice && slack(m, 3) != 1) continue;
        push(m, &values, mix(c->key, 8 + (uint64_t)choice));
        push(m, &ends, (uint64_t)i + 1);
    }
    const nock_type *type = c->node->type->fields[0].type;
    column runs = {.m = m, .node = nock_node_create(m->arena, type, count_of(ends), &m->err)};
    assert_true(type->width > 2 || length <= INT16_MAX);
    uint8_t *stored = slot_buffer(&runs, 1);
    for (int64_t i = 0; i < count_of(ends); i++)
        store(stored, type->width, i, NOCK_ITEMS(int64_t, ends)[i]);
    nock_array_narrow(runs.node, skipped, count_of(values), &m->err);
    c->node->children[0] = runs.node;
    nock_vector_free(&ends);
    make_child(c, 1, &values);
}

static void fill(const column *c) {
    nock_layout layout = c->node->type->layout;
    if (nock_layouts[layout].roles[0] == NOCK_ROLE_BITS) fill_validity(c);
    nock_array_count_nulls(c->node);
    if (!c->node->null_count && !slack(c->m, 2)) c->node->buffers[0] = (nock_buffer){NULL, 0};
    switch (layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED: fill_values(c); break;
    case NOCK_LAYOUT_BYTES: fill_bytes(c); break;
    case NOCK_LAYOUT_VIEW: fill_views(c); break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_FIXED_LIST: fill_list(c); break;
    case NOCK_LAYOUT_LIST_VIEW: fill_list_view(c); break;
    case NOCK_LAYOUT_STRUCT: fill_struct(c); break;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: fill_union(c); break;
    case NOCK_LAYOUT_DICTIONARY: fill_dictionary(c); break;
    case NOCK_LAYOUT_RUN_END: fill_runs(c); break;
    }
}

/* Makes the slots with junk slots around them, and slices that away. Frees `tokens`. */
static nock_array *make_node(maker *m, const nock_field *field, uint64_t key, nock_vector *tokens) {
    int64_t before = slack(m, 2) ? slack(m, 12) : 0, length = count_of(*tokens);
    nock_vector all = {0};
    push_junk(m, &all, before);
    nock_vector_append(&all, tokens->data, tokens->size, &m->err);
    push_junk(m, &all, rare_slack(m));
    nock_array *node = nock_node_create(m->arena, field->type, count_of(all), &m->err);
    assert_ok(m->err);
    fill(&(column){m, node, NOCK_ITEMS(uint64_t, all), key, field->not_null});
    nock_array_narrow(node, before, length, &m->err);
    assert_ok(m->err);
    nock_vector_free(&all);
    nock_vector_free(tokens);
    return node;
}

static nock_array *make_column(const nock_field *field, int64_t length, uint64_t values,
                               uint64_t layout) {
    maker m = {.layout = layout, .tidy = layout == 0};
    m.arena = nock_arena_new(0, &m.err);
    assert_true(m.arena && nock_arena_hold(m.arena, &field->type->owner, &m.err));
    uint64_t key = mix(values, 0), token = key;
    nock_vector tokens = {0};
    for (int64_t i = 0; i < length; i++) {
        uint64_t fresh = mix(key, 100 + (uint64_t)i);
        if (pick(fresh, 0, 5)) token = fresh;
        push(&m, &tokens, token);
    }
    return make_node(&m, field, key, &tokens);
}

nock_array *random_array(const nock_type *type, int64_t length, uint64_t values, uint64_t layout) {
    return make_column(&(nock_field){.type = type}, length, values, layout);
}

nock_batch *random_batch(const nock_schema *schema, int64_t length, uint64_t values,
                         uint64_t layout) {
    nock_error err = {0};
    nock_batch *batch = nock_batch_new(schema, length, 0, &err);
    assert_ok(err);
    for (int64_t i = 0; i < schema->type->field_count; i++) {
        nock_array *array = make_column(&schema->type->fields[i], length, mix(values, (uint64_t)i),
                                        layout ? mix(layout, (uint64_t)i) : 0);
        batch->rows.children[i] = array;
        assert_true(nock_arena_adopt(batch->rows.arena, &array->arena->owner, &err));
    }
    return batch;
}
