/* Exporting types, fields and schemas as ArrowSchema structs. */
#include "cdata/cdata.h"

NOCK_DEFINE_RELEASE(ArrowSchema)

typedef struct schema_exporter {
    nock_arena *arena;
    nock_vector scratch;
    int64_t structs;
    nock_error *err;
} schema_exporter;

/* Moves the scratch bytes into the arena, with a NUL behind them. */
static const char *keep_scratch(schema_exporter *e) {
    nock_bytes bytes = {(const char *)e->scratch.data, e->scratch.size};
    uint8_t *room = nock_arena_alloc(e->arena, bytes.size + 1, e->err);
    e->scratch.size = 0;
    return room && bytes.data ? nock_bytes_copy(bytes, &room).data : NULL;
}

static void put_count(schema_exporter *e, int64_t count) {
    if (count > INT32_MAX) nock_fail(e->err, NOCK_LIMIT, "metadata is too large to export");
    nock_vector_append(&e->scratch, &(int32_t){(int32_t)count}, 4, e->err);
}

static void put_pairs(schema_exporter *e, const nock_pair *pairs, int64_t count) {
    for (int64_t i = 0; i < 2 * count; i++) {
        nock_bytes text = i % 2 ? pairs[i / 2].value : pairs[i / 2].key;
        put_count(e, text.size);
        nock_vector_append(&e->scratch, text.data, text.size, e->err);
    }
}

static const char *export_metadata(schema_exporter *e, const nock_field *field) {
    nock_pair extension[2];
    int count = nock_type_extension_pairs(field->type, extension);
    if (!count && !field->metadata.count) return NULL;
    put_count(e, field->metadata.count + count);
    put_pairs(e, field->metadata.pairs, field->metadata.count);
    put_pairs(e, extension, count);
    return keep_scratch(e);
}

static const char *export_name(schema_exporter *e, const nock_field *field) {
    nock_bytes name = nock_string(field->name);
    if (name.size < nock_field_given_name(field).size)
        nock_fail(e->err, NOCK_UNSUPPORTED,
                  "the C Data Interface cannot carry the name that starts with \"%s\" and NUL",
                  name.data);
    nock_vector_append(&e->scratch, name.data, name.size, e->err);
    return keep_scratch(e);
}

static bool export_field(schema_exporter *e, const nock_field *field, struct ArrowSchema *out) {
    const nock_type *type = field->type;
    int64_t count = type->field_count, flags = field->not_null ? 0 : ARROW_FLAG_NULLABLE;
    if (type->ordered)
        flags |= type->values ? ARROW_FLAG_DICTIONARY_ORDERED : ARROW_FLAG_MAP_KEYS_SORTED;
    *out = (struct ArrowSchema){
        .flags = flags, .n_children = count, .release = release_export, .private_data = e->arena};
    e->structs++;
    nock_c_format_print(&e->scratch, type, e->err);
    out->format = keep_scratch(e);
    out->name = export_name(e, field);
    out->metadata = export_metadata(e, field);
    if (!count && !type->values) return !e->err->code;
    int64_t size = nock_max(count, 1) * (int64_t)(sizeof *out + sizeof(void *));
    struct ArrowSchema *children = nock_arena_alloc(e->arena, size, e->err);
    if (!children) return false;
    if (type->values) {
        out->dictionary = children;
        return export_field(e, &(nock_field){.type = type->values}, children);
    }
    out->children = (struct ArrowSchema **)(void *)(children + count);
    for (int64_t i = 0; i < count; i++) {
        out->children[i] = &children[i];
        if (!export_field(e, &type->fields[i], &children[i])) return false;
    }
    return true;
}

static bool export_root(const nock_field *field, struct ArrowSchema *out, nock_error *err) {
    if (!field || !field->type || !out)
        nock_fail(err, NOCK_MISUSE, "export needs a type or schema, and a struct to fill");
    schema_exporter e = {.arena = nock_arena_new(512, err), .err = err};
    if (e.arena && field && field->type && out) export_field(&e, field, out);
    nock_vector_free(&e.scratch);
    if (e.arena && !err->code) {
        nock_export_share(e.arena, e.structs);
        return true;
    }
    nock_arena_drop(e.arena);
    if (out) *out = (struct ArrowSchema){0};
    return false;
}

bool nock_field_export(const nock_field *field, struct ArrowSchema *out, nock_error *err) {
    if (field) nock_metadata_check(field->metadata, err);
    return export_root(field, out, err);
}

bool nock_type_export(const nock_type *type, struct ArrowSchema *out, nock_error *err) {
    return export_root(&(nock_field){.type = type}, out, err);
}

bool nock_schema_export(const nock_schema *schema, struct ArrowSchema *out, nock_error *err) {
    nock_field field = {.type = nock_schema_type(schema),
                        .not_null = true,
                        .metadata = nock_schema_metadata(schema)};
    return export_root(&field, out, err);
}
