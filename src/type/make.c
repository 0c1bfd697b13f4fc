/* Making a type from its parameters. Every type is made here, so this holds all their rules. */
#include "base/unicode.h"
#include "type/type.h"

#include "os/mutex.h"

static nock_type plain_types[NOCK_TYPE_COUNT];
static atomic_bool plain_types_ready;

/* Fills in what follows from the parameters. */
static void derive(nock_type *type) {
    const nock_type_info *info = &nock_type_table[type->id];
    const nock_type_info *stored =
        type->id == NOCK_DICTIONARY ? &nock_type_table[type->index_id] : info;
    type->layout = info->layout;
    if (type->id != NOCK_FIXED_SIZE_BINARY) type->width = stored->width;
    type->alignment = stored->alignment;
    type->layouts = 1U << type->layout | (type->values ? type->values->layouts : 0);
    type->depth = type->values ? type->values->depth + 1 : 0;
    type->has_not_null = type->values && type->values->has_not_null;
    type->node_count = 1;
    type->buffer_count = nock_layouts[type->layout].end - nock_layouts[type->layout].first;
    type->view_count = type->layout == NOCK_LAYOUT_VIEW;
    for (int64_t i = 0; i < type->field_count; i++) {
        const nock_type *child = type->fields[i].type;
        type->layouts |= child->layouts;
        type->has_not_null |= type->fields[i].not_null || child->has_not_null;
        type->depth = (int32_t)nock_max(type->depth, child->depth + 1);
        type->node_count = nock_sum(type->node_count, child->node_count);
        type->buffer_count = nock_sum(type->buffer_count, child->buffer_count);
        type->view_count = nock_sum(type->view_count, child->view_count);
    }
}

static void fill_plain_types(void) {
    for (int id = 0; id < NOCK_TYPE_COUNT; id++) {
        plain_types[id].id = (nock_type_id)id;
        derive(&plain_types[id]);
    }
    atomic_store_explicit(&plain_types_ready, true, memory_order_release);
}

const nock_type *nock_type_of(nock_type_id id) {
    static nock_once once = NOCK_ONCE_INIT;
    if ((unsigned)id >= NOCK_TYPE_COUNT || !nock_type_table[id].plain) return NULL;
    if (!atomic_load_explicit(&plain_types_ready, memory_order_acquire))
        nock_run_once(&once, fill_plain_types);
    return &plain_types[id];
}

static bool is_union(nock_type_id id) { return id == NOCK_SPARSE_UNION || id == NOCK_DENSE_UNION; }

static bool is_utf8(nock_bytes text) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    uint32_t code_point;
    for (int64_t i = 0, length; i < text.size; i += length) {
        length = bytes[i] < 0x80 ? 1 : nock_utf8_decode(bytes + i, text.size - i, &code_point);
        if (!length) return false;
    }
    return true;
}

static bool check_children(const nock_type *model, nock_error *err) {
    nock_type_id id = model->id;
    int64_t count = model->field_count;
    int64_t wanted = nock_id_is_list(id) ? 1 : id == NOCK_RUN_END_ENCODED ? 2 : 0;
    if (id == NOCK_STRUCT || is_union(id)) wanted = nock_max(count, 0);
    if (count != wanted)
        return nock_fail(err, NOCK_INVALID, "%s has %lld children, not %lld",
                         nock_type_table[id].name, (long long)count, (long long)wanted);
    for (int64_t i = 0; i < count; i++) {
        nock_bytes name = nock_field_given_name(&model->fields[i]);
        if (!is_utf8(name))
            return nock_fail(err, NOCK_INVALID, "the name of field %lld is not UTF-8: %.*s",
                             (long long)i, (int)nock_min(name.size, 100), name.data);
    }
    const nock_type *first = count ? model->fields[0].type : NULL;
    if (id == NOCK_MAP && first && (first->id != NOCK_STRUCT || first->field_count != 2))
        return nock_fail(err, NOCK_INVALID, "a map's entries must be a struct of key and value");
    if (id == NOCK_RUN_END_ENCODED && first && (first->id < NOCK_INT16 || first->id > NOCK_INT64))
        return nock_fail(err, NOCK_INVALID, "run ends must be int16, int32 or int64, not %s",
                         nock_type_table[first->id].name);
    return true;
}

static bool check_codes(const nock_type *model, nock_error *err) {
    bool used[128] = {false};
    if (model->field_count > 128)
        return nock_fail(err, NOCK_INVALID, "a union has at most 128 members, not %lld",
                         (long long)model->field_count);
    for (int64_t i = 0; model->codes && i < model->field_count; i++) {
        int code = (int)model->codes[i];
        if (code < 0 || used[code])
            return nock_fail(err, NOCK_INVALID, "union type code %d is %s", code,
                             code < 0 ? "negative" : "used twice");
        used[code] = true;
    }
    return true;
}

static bool check_parameters(const nock_type *model, nock_error *err) {
    nock_type_id id = model->id;
    const char *name = nock_type_table[id].name;
    if (nock_id_is_decimal(id) &&
        (model->precision < 1 || model->precision > nock_decimal_digits(id)))
        return nock_fail(err, NOCK_INVALID, "%s holds 1 to %d digits, not %d", name,
                         nock_decimal_digits(id), model->precision);
    if ((unsigned)model->unit > NOCK_NANO)
        return nock_fail(err, NOCK_INVALID, "unknown time unit %d", (int)model->unit);
    if ((id == NOCK_TIME32 && model->unit > NOCK_MILLI) ||
        (id == NOCK_TIME64 && model->unit < NOCK_MICRO))
        return nock_fail(err, NOCK_INVALID, "%s cannot count %ss", name,
                         nock_unit_name(model->unit));
    if (!is_utf8(nock_string(model->zone)))
        return nock_fail(err, NOCK_INVALID, "the time zone is not UTF-8: %s", model->zone);
    if (model->width < 0 || model->list_size < 0)
        return nock_fail(err, NOCK_INVALID, "%s has the negative size %lld", name,
                         (long long)nock_min(model->width, model->list_size));
    if (id == NOCK_DICTIONARY && !nock_id_is_integer(model->index_id))
        return nock_fail(err, NOCK_INVALID, "dictionary indices must be integers, not %s",
                         nock_type_id_name(model->index_id));
    if (id == NOCK_DICTIONARY && (!model->values || model->values->id == NOCK_DICTIONARY))
        return nock_fail(err, NOCK_INVALID, "a dictionary needs values that are not a dictionary");
    return !is_union(id) || check_codes(model, err);
}

/* Only the parameters that the type has, so that a model may come from a type of another id. */
static nock_type parameters_of(const nock_type *model) {
    nock_type_id id = model->id;
    nock_type type = {.id = id, .fields = model->fields, .field_count = model->field_count};
    if (nock_id_is_decimal(id)) {
        type.precision = model->precision;
        type.scale = model->scale;
    }
    if (id >= NOCK_TIME32 && id <= NOCK_DURATION) type.unit = model->unit;
    if (id == NOCK_TIMESTAMP && model->zone && *model->zone) type.zone = model->zone;
    if (id == NOCK_FIXED_SIZE_BINARY) type.width = model->width;
    if (id == NOCK_FIXED_SIZE_LIST) type.list_size = model->list_size;
    if (id == NOCK_MAP || id == NOCK_DICTIONARY) type.ordered = model->ordered;
    if (is_union(id)) type.codes = model->codes;
    if (id == NOCK_DICTIONARY) {
        type.index_id = model->index_id;
        type.values = model->values;
        type.dictionary_id = model->dictionary_id;
    }
    return type;
}

static void destroy(nock_owner *owner) {
    nock_type *type = (nock_type *)owner;
    if (type->storage) {
        nock_type_release(type->storage);
    } else {
        for (int64_t i = 0; i < type->field_count; i++) nock_type_release(type->fields[i].type);
        nock_type_release(type->values);
    }
    nock_free(type);
}

static void copy_codes(nock_type *type, uint8_t **room) {
    int8_t *members = memset(*room, -1, 256), *codes = members + 256;
    for (int i = 0; i < type->field_count; i++) {
        codes[i] = (int8_t)(type->codes ? type->codes[i] : i);
        members[codes[i]] = (int8_t)i;
    }
    *room += 256 + type->field_count;
    type->members = members;
    type->codes = codes;
}

/* Removes the extension keys from `pairs`, and returns how many entries are left. */
static int64_t drop_extension_keys(nock_pair *pairs, int64_t count) {
    int64_t kept = 0;
    for (int64_t i = 0; i < count; i++)
        if (!nock_bytes_equal(pairs[i].key, nock_string(NOCK_EXTENSION_NAME_KEY)) &&
            !nock_bytes_equal(pairs[i].key, nock_string(NOCK_EXTENSION_METADATA_KEY)))
            pairs[kept++] = pairs[i];
    return kept;
}

/* A file may have extension metadata on a field that names no extension. If the field gains an
 * extension later, that entry is dropped, so that it is not taken for the new extension's metadata.
 */
static void copy_metadata(nock_field *field, uint8_t **room) {
    const nock_type *type = field->type;
    nock_metadata *metadata = &field->metadata;
    *metadata = nock_metadata_copy(*metadata, room);
    if (type->extension || (type->values && type->values->extension))
        metadata->count = drop_extension_keys((nock_pair *)metadata->pairs, metadata->count);
}

static nock_type *make_storage(const nock_type *model, nock_error *err) {
    if (!model->field_count && nock_type_table[model->id].plain)
        return nock_type_retain(nock_type_of(model->id));
    nock_type draft = parameters_of(model);
    if (!check_children(&draft, err) || !check_parameters(&draft, err)) return NULL;
    derive(&draft);
    if (draft.depth > NOCK_MAX_DEPTH) {
        nock_fail(err, NOCK_LIMIT_DEPTH, "the type nests more than %d levels deep", NOCK_MAX_DEPTH);
        return NULL;
    }
    int64_t count = draft.field_count;
    int64_t size = (int64_t)sizeof draft + nock_string(draft.zone).size + 1;
    if (is_union(draft.id)) size += 256 + count;
    for (int64_t i = 0; i < count; i++) {
        const nock_field *field = &draft.fields[i];
        size = nock_sum(size, nock_sum(nock_field_given_name(field).size, sizeof *field + 1));
        if (field->metadata.count) size = nock_sum(size, nock_metadata_size(field->metadata));
    }
    nock_type *type = nock_alloc(size, err);
    if (!type) return NULL;
    *type = draft;
    nock_owner_init(&type->owner, destroy);
    nock_field *fields = (nock_field *)(type + 1);
    uint8_t *room = (uint8_t *)(fields + count);
    for (int64_t i = 0; i < count; i++) {
        fields[i] = draft.fields[i];
        nock_owner_retain(&fields[i].type->owner);
        if (fields[i].metadata.count) copy_metadata(&fields[i], &room);
    }
    for (int64_t i = 0; i < count; i++) {
        nock_bytes name = nock_bytes_copy(nock_field_given_name(&fields[i]), &room);
        fields[i].name = fields[i].lent_name = name.data;
        fields[i].name_size = fields[i].lent_name_size = name.size;
    }
    type->fields = fields;
    nock_type_retain(type->values);
    if (type->zone) type->zone = nock_bytes_copy(nock_string(type->zone), &room).data;
    if (is_union(type->id)) copy_codes(type, &room);
    return type;
}

static nock_type *with_first_not_null(const nock_type *model, const nock_type *first_type,
                                      nock_error *err) {
    nock_field fields[2];
    memcpy(fields, model->fields, (size_t)model->field_count * sizeof *fields);
    fields[0].type = first_type;
    fields[0].not_null = true;
    nock_type changed = nock_type_model(model);
    changed.fields = fields;
    return nock_type_make(&changed, err);
}

/* Takes over `type`. The format forbids nullable map entries, map keys and run ends, and other
 * libraries refuse a schema that has them. Some producers mark them nullable all the same. */
static nock_type *forbid_nulls_as_the_format_does(nock_type *type, nock_error *err) {
    if (type->id != NOCK_MAP && type->id != NOCK_RUN_END_ENCODED) return type;
    const nock_type *first = type->fields[0].type;
    bool nullable_key = type->id == NOCK_MAP && !first->fields[0].not_null;
    if (type->fields[0].not_null && !nullable_key) return type;
    nock_type *child = nullable_key ? with_first_not_null(first, first->fields[0].type, err)
                                    : nock_type_retain(first);
    nock_type *result = with_first_not_null(type, child, err);
    nock_type_release(child);
    nock_type_release(type);
    return result;
}

/* Takes over the reference to `storage`, whose fields and text the extension shares. */
static nock_type *extend(nock_type *storage, nock_bytes name, nock_bytes data, nock_error *err) {
    if (!is_utf8(name) || (name.size && memchr(name.data, 0, (size_t)name.size)))
        nock_fail(err, NOCK_INVALID, "the extension's name is not UTF-8 text");
    nock_type *type = nock_alloc(nock_sum(data.size, name.size + (int64_t)sizeof *type + 2), err);
    if (!type) {
        nock_type_release(storage);
        return NULL;
    }
    *type = nock_type_model(storage);
    nock_owner_init(&type->owner, destroy);
    uint8_t *room = (uint8_t *)(type + 1);
    type->storage = storage;
    type->extension = nock_bytes_copy(name, &room).data;
    if (data.data) type->extension_data = nock_bytes_copy(data, &room);
    return type;
}

nock_type *nock_type_make(const nock_type *model, nock_error *err) {
    if (err->code) return NULL;
    if ((unsigned)model->id >= NOCK_TYPE_COUNT) {
        nock_fail(err, NOCK_MISUSE, "unknown type id %d", (int)model->id);
        return NULL;
    }
    nock_type *storage = make_storage(model, err);
    if (storage) storage = forbid_nulls_as_the_format_does(storage, err);
    if (!storage || !model->extension) return storage;
    return extend(storage, nock_string(model->extension), model->extension_data, err);
}

nock_type *nock_type_make_from_field(const nock_type *model, nock_pair *pairs, int64_t *count,
                                     nock_error *err) {
    if (!*count) return nock_type_make(model, err);
    nock_metadata metadata = {pairs, *count};
    nock_bytes name = nock_metadata_get(metadata, NOCK_EXTENSION_NAME_KEY);
    nock_type *storage = nock_type_make(model, err);
    if (!storage || !name.data) return storage;
    nock_bytes data = nock_metadata_get(metadata, NOCK_EXTENSION_METADATA_KEY);
    *count = drop_extension_keys(pairs, *count);
    return extend(storage, name, data, err);
}

int nock_type_extension_pairs(const nock_type *type, nock_pair pairs[2]) {
    if (!type->extension) return 0;
    pairs[0] = (nock_pair){nock_string(NOCK_EXTENSION_NAME_KEY), nock_string(type->extension)};
    pairs[1] = (nock_pair){nock_string(NOCK_EXTENSION_METADATA_KEY), type->extension_data};
    return type->extension_data.data ? 2 : 1;
}
