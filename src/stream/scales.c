#include "stream/scales.h"

#include "compute/simple.h"
#include "stream/adapters.h"
#include "type/common.h"

#include <nock/reader.h>

typedef struct walk {
    const char *source, *column;
    int64_t visit;
    nock_arena *arena;
} walk;

static bool check_same(const nock_scales *a, const nock_scales *b, const char *column,
                       nock_error *err) {
    return !a->source || !b->source || a->scale == b->scale ||
           nock_fail(err, NOCK_SCHEMA_DIFFERS,
                     "column %.100s: int64 gives a decimal's unscaled integer, but the scale is %d "
                     "in %s and %d in %s; choose a decimal type or float64",
                     column, a->scale, a->source, b->scale, b->source);
}

static const nock_type *decoded(const nock_type *type) {
    while (nock_encoded_values(type)) type = nock_encoded_values(type);
    return type;
}

/* The link to the first child with that name that this visit has not met, or else the last link. */
static nock_scales **find_link(nock_scales **link, nock_bytes name, int64_t visit) {
    while (*link && ((*link)->visit == visit || !nock_bytes_equal((*link)->name, name)))
        link = &(*link)->next;
    return link;
}

static nock_scales *new_node(nock_bytes name, nock_arena *arena, nock_error *err) {
    nock_scales *node = nock_arena_alloc(arena, (int64_t)sizeof *node + name.size + 1, err);
    if (!node) return NULL;
    char *text = (char *)(node + 1);
    if (name.size) memcpy(text, name.data, (size_t)name.size);
    text[name.size] = '\0';
    *node = (nock_scales){.name = {text, name.size}};
    return node;
}

static void add(nock_scales *node, const nock_type *stored, const nock_type *read, bool is_entry,
                walk state, nock_error *err) {
    stored = decoded(stored);
    read = decoded(read);
    if (!read->field_count && stored->id != NOCK_NULL) {
        bool is_unscaled = nock_id_is_decimal(stored->id) && read->id == NOCK_INT64;
        nock_scales own = {.source = state.source, .scale = is_unscaled ? stored->scale : 0};
        if (!check_same(node, &own, state.column, err) || node->source) return;
        node->source = own.source;
        node->scale = own.scale;
    }
    if (!read->field_count || !stored->field_count) return;
    bool is_root = !state.column, is_new = !node->children;
    bool by_name = read->id == NOCK_STRUCT && !is_entry;
    int64_t *in_stored = nock_match_fields(read, stored, is_root || !by_name, err);
    nock_scales **link = &node->children;
    for (int64_t i = 0; in_stored && i < read->field_count && !err->code; i++) {
        if (in_stored[i] < 0) continue;
        nock_bytes name = by_name ? nock_field_name(&read->fields[i]) : nock_string("");
        /* Most inputs have the order of the first, which needs no search. */
        if (!is_new && (!*link || find_link(link, name, state.visit) != link))
            link = find_link(&node->children, name, state.visit);
        if (!*link && !(*link = new_node(name, state.arena, err))) break;
        (*link)->visit = state.visit;
        if (is_root) state.column = read->fields[i].name;
        add(*link, stored->fields[in_stored[i]].type, read->fields[i].type, read->id == NOCK_MAP,
            state, err);
        link = &(*link)->next;
    }
    nock_free(in_stored);
}

bool nock_scales_add(nock_scales *scales, const nock_type *stored, const nock_type *read,
                     const char *source, nock_arena *arena, nock_error *err) {
    add(scales, stored, read, false, (walk){source, NULL, ++scales->visit, arena}, err);
    return !err->code;
}

/* The child of `b` that has the name of `child`, and as many namesakes before it. */
static const nock_scales *counterpart(const nock_scales *a, const nock_scales *child,
                                      const nock_scales *b) {
    int64_t before = 0;
    for (a = a->children; a != child; a = a->next) before += nock_bytes_equal(a->name, child->name);
    for (b = b->children; b; b = b->next)
        if (nock_bytes_equal(b->name, child->name) && !before--) break;
    return b;
}

static bool is_scaled(const nock_scales *node) {
    for (const nock_scales *child = node->children; child; child = child->next)
        if (is_scaled(child)) return true;
    return node->scale != 0;
}

/* Checks what is scaled in `a` against `b`. `column` is NULL at the roots. */
static void compare(const nock_scales *a, const nock_scales *b, const char *column,
                    const char *const *except, nock_error *err) {
    if (!b || (column && !check_same(a, b, column, err))) return;
    for (const nock_scales *child = a->children; child && !err->code; child = child->next) {
        bool counts = is_scaled(child);
        for (const char *const *name = except; name && *name; name++)
            counts &= !nock_bytes_equal(nock_string(*name), child->name);
        if (counts)
            compare(child, counterpart(a, child, b), column ? column : child->name.data, NULL, err);
    }
}

bool nock_stream_check_scales(const nock_stream *a, const nock_stream *b, const char *const *except,
                              nock_error *err) {
    if (!a || !b) return nock_fail(err, NOCK_MISUSE, "the stream is missing");
    if (!a->supply || !a->supply->scales || !b->supply || !b->supply->scales) return !err->code;
    compare(a->supply->scales, b->supply->scales, NULL, except, err);
    compare(b->supply->scales, a->supply->scales, NULL, except, err);
    return !err->code;
}
