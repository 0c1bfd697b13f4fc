/* Reading a schema from FlatBuffers tables that cannot be trusted. */
#include "array/arena.h"
#include "check/validate.h"
#include "ipc/wire/schema.h"

/* Links may share their target, so a small buffer can expand to a huge schema. No writer shares
 * tables, and few share strings, so the tables and text that are read are limited by its size. */
enum { LEAST_TABLE_BYTES = 4, TEXT_SHARING = 64, FREE_TEXT = 1 << 20 };

typedef struct decoder {
    nock_flat flat;
    const nock_limits *limits;
    int64_t tables_left, text_left, fields;
    nock_arena *scratch;
    nock_error *err;
} decoder;

static int64_t most_shared_text(nock_flat flat) { return flat.size * TEXT_SHARING + FREE_TEXT; }

static decoder decoder_of(nock_flat flat, const nock_limits *limits, nock_error *err) {
    int64_t text = nock_min(limits->metadata_bytes, most_shared_text(flat));
    return (decoder){flat, limits, flat.size / LEAST_TABLE_BYTES, text, 0, NULL, err};
}

/* Counts tables and text against those limits, and fails if a read has left the buffer. */
static bool spend(decoder *self, int64_t tables, int64_t text) {
    self->tables_left -= tables;
    self->text_left -= text;
    if (self->flat.broken)
        return nock_fail(self->err, NOCK_INVALID,
                         "the metadata is damaged: an offset or a size in it is invalid");
    if (self->tables_left >= 0 && self->text_left >= 0) return true;
    if (self->tables_left >= 0 && self->limits->metadata_bytes < most_shared_text(self->flat))
        return nock_fail(self->err, NOCK_LIMIT_METADATA_BYTES,
                         "its names and metadata have more than %lld bytes (limit: metadata_bytes)",
                         (long long)self->limits->metadata_bytes);
    return nock_fail(self->err, NOCK_LIMIT,
                     "%lld bytes of metadata repeat their parts to expand to far more",
                     (long long)self->flat.size);
}

static bool read_pairs(decoder *self, nock_flat_vector items, nock_pair *pairs) {
    int64_t text = 0;
    for (int64_t i = 0; i < items.count; i++) {
        nock_flat_table pair = nock_flat_table_at(&self->flat, items.at + 4 * i);
        pairs[i].key = nock_flat_string(&self->flat, pair, 0);
        pairs[i].value = nock_flat_string(&self->flat, pair, 1);
        text += pairs[i].key.size + pairs[i].value.size;
    }
    return spend(self, items.count, text);
}

nock_metadata nock_pairs_decode(nock_flat flat, nock_flat_vector items, const nock_limits *limits,
                                nock_vector *pairs, nock_error *err) {
    decoder self = decoder_of(flat, limits, err);
    pairs->size = 0;
    nock_pair *list =
        items.count ? nock_vector_extend(pairs, items.count * (int64_t)sizeof *list, err) : NULL;
    return (nock_metadata){list, list && read_pairs(&self, items, list) ? items.count : 0};
}

/* The first type with the tag, and with that width unless `bits` is negative. */
static bool find_id(int64_t tag, int64_t bits, nock_type_id *id) {
    for (int i = 0; i < NOCK_DICTIONARY; i++) {
        if (nock_type_table[i].tag != tag || (bits >= 0 && nock_type_table[i].width * 8 != bits))
            continue;
        *id = (nock_type_id)i;
        return true;
    }
    return false;
}

static bool sized_id(decoder *self, int64_t tag, int64_t bits, const char *kind, nock_type_id *id) {
    return (bits >= 0 && find_id(tag, bits, id)) ||
           nock_fail(self->err, NOCK_UNSUPPORTED, "unsupported type: Arrow has no %s of %lld bits",
                     kind, (long long)bits);
}

static bool integer_id(decoder *self, nock_flat_table table, nock_type_id *id) {
    if (!sized_id(self, NOCK_TAG_INT, nock_flat_int(&self->flat, table, 0, 4, 0), "integer", id))
        return false;
    if (!nock_flat_int(&self->flat, table, 1, 1, 0)) *id += NOCK_UINT8 - NOCK_INT8;
    return true;
}

/* For types whose first slot picks one of `count` neighbouring ids. */
static bool pick_id(decoder *self, nock_flat_table table, int otherwise, int count,
                    nock_type_id *id) {
    int64_t choice = nock_flat_int(&self->flat, table, 0, 2, otherwise);
    if (choice < 0 || choice >= count)
        return nock_fail(self->err, NOCK_UNSUPPORTED,
                         "unsupported type: unknown variant %lld of %s", (long long)choice,
                         nock_type_id_name(*id));
    *id += (unsigned)choice;
    return true;
}

static bool read_codes(decoder *self, nock_flat_table table, nock_type *model) {
    nock_flat_vector items = nock_flat_items(&self->flat, table, 1, 4);
    if (!items.count) return true;
    if (items.count != model->field_count)
        return nock_fail(self->err, NOCK_INVALID, "the union has %lld members but %lld type codes",
                         (long long)model->field_count, (long long)items.count);
    int8_t *codes = nock_arena_alloc(self->scratch, items.count, self->err);
    for (int64_t i = 0; codes && i < items.count; i++) {
        int32_t code = nock_load_int32(self->flat.data + items.at, i);
        if (code < 0 || code > INT8_MAX)
            return nock_fail(self->err, NOCK_INVALID, "union type code %d is not 0 to 127", code);
        codes[i] = (int8_t)code;
    }
    model->codes = codes;
    return codes != NULL;
}

static bool read_zone(decoder *self, nock_flat_table table, nock_type *model) {
    nock_bytes zone = nock_flat_string(&self->flat, table, 1);
    if (!spend(self, 0, zone.size)) return false;
    if (memchr(zone.data, 0, (size_t)zone.size))
        return nock_fail(self->err, NOCK_INVALID, "the time zone holds a NUL");
    uint8_t *room = nock_arena_alloc(self->scratch, zone.size + 1, self->err);
    if (room) model->zone = nock_bytes_copy(zone, &room).data;
    return room != NULL;
}

static bool read_parameters(decoder *self, int64_t tag, nock_flat_table table, nock_type *model) {
    nock_flat *flat = &self->flat;
    if (!find_id(tag, -1, &model->id))
        return nock_fail(self->err, tag ? NOCK_UNSUPPORTED : NOCK_INVALID,
                         "unsupported type: unknown type number %lld", (long long)tag);
    switch (tag) {
    case NOCK_TAG_INT: return integer_id(self, table, &model->id);
    case NOCK_TAG_FLOAT:
    case NOCK_TAG_INTERVAL: return pick_id(self, table, 0, 3, &model->id);
    case NOCK_TAG_DATE: return pick_id(self, table, 1, 2, &model->id);
    case NOCK_TAG_UNION:
        return pick_id(self, table, 0, 2, &model->id) && read_codes(self, table, model);
    case NOCK_TAG_DECIMAL:
        model->precision = (int32_t)nock_flat_int(flat, table, 0, 4, 0);
        model->scale = (int32_t)nock_flat_int(flat, table, 1, 4, 0);
        return sized_id(self, tag, nock_flat_int(flat, table, 2, 4, 128), "decimal", &model->id);
    case NOCK_TAG_TIME:
        model->unit = (nock_unit)nock_flat_int(flat, table, 0, 2, NOCK_MILLI);
        return sized_id(self, tag, nock_flat_int(flat, table, 1, 4, 32), "time", &model->id);
    case NOCK_TAG_TIMESTAMP:
        model->unit = (nock_unit)nock_flat_int(flat, table, 0, 2, NOCK_SECOND);
        return read_zone(self, table, model);
    case NOCK_TAG_DURATION:
        model->unit = (nock_unit)nock_flat_int(flat, table, 0, 2, NOCK_MILLI);
        break;
    case NOCK_TAG_FIXED_SIZE_BINARY:
        model->width = (int32_t)nock_flat_int(flat, table, 0, 4, 0);
        break;
    case NOCK_TAG_FIXED_SIZE_LIST:
        model->list_size = (int32_t)nock_flat_int(flat, table, 0, 4, 0);
        break;
    case NOCK_TAG_MAP: model->ordered = nock_flat_int(flat, table, 0, 1, 0); break;
    default: break;
    }
    return true;
}

static void release_fields(const nock_type *model) {
    for (int64_t i = 0; i < model->field_count; i++) nock_type_release(model->fields[i].type);
}

/* The metadata in `slot`, in scratch memory. */
static nock_pair *read_metadata(decoder *self, nock_flat_table table, int slot, int64_t *count) {
    nock_flat_vector items = nock_flat_items(&self->flat, table, slot, 4);
    *count = 0;
    if (!items.count) return NULL;
    nock_pair *pairs =
        nock_arena_alloc(self->scratch, items.count * (int64_t)sizeof *pairs, self->err);
    if (pairs && read_pairs(self, items, pairs)) *count = items.count;
    return pairs;
}

static void make_type(decoder *self, nock_flat_table table, nock_type *model, nock_field *field) {
    nock_flat *flat = &self->flat;
    int64_t tag = nock_flat_int(flat, table, NOCK_FIELD_TAG, 1, 0);
    nock_flat_table parameters = nock_flat_child(flat, table, NOCK_FIELD_TYPE);
    nock_flat_table encoding = nock_flat_child(flat, table, NOCK_FIELD_DICTIONARY);
    nock_pair *pairs = read_metadata(self, table, NOCK_FIELD_METADATA, &field->metadata.count);
    field->metadata.pairs = pairs;
    if (!spend(self, 0, field->name_size) || !read_parameters(self, tag, parameters, model)) return;
    if (!encoding.at) {
        field->type = nock_type_make_from_field(model, pairs, &field->metadata.count, self->err);
        return;
    }
    nock_flat_table index = nock_flat_child(flat, encoding, NOCK_ENCODING_INDEX);
    nock_type dictionary = {
        .id = NOCK_DICTIONARY,
        .index_id = NOCK_INT32,
        .values = nock_type_make(model, self->err),
        .ordered = nock_flat_int(flat, encoding, NOCK_ENCODING_ORDERED, 1, 0),
        .dictionary_id = nock_flat_int(flat, encoding, NOCK_ENCODING_ID, 8, 0),
    };
    if (index.at) integer_id(self, index, &dictionary.index_id);
    field->type = nock_type_make_from_field(&dictionary, pairs, &field->metadata.count, self->err);
    nock_type_release(dictionary.values);
}

/* Fills the model's fields, as many as were read, and names the column in an error. */
static bool read_fields(decoder *self, nock_flat_vector items, const nock_path *parent,
                        int64_t depth, nock_type *model) {
    if (!items.count) return true;
    nock_error *err = self->err;
    self->fields += items.count;
    if (self->fields > self->limits->fields)
        return nock_fail(err, NOCK_LIMIT_FIELDS,
                         "the schema has more than %lld fields (limit: fields)",
                         (long long)self->limits->fields);
    if (depth > self->limits->depth)
        return nock_fail(err, NOCK_LIMIT_DEPTH,
                         "a type nests more than %lld levels deep (limit: depth)",
                         (long long)self->limits->depth);
    if (!spend(self, items.count, 0)) return false;
    nock_field *fields =
        nock_arena_alloc(self->scratch, items.count * (int64_t)sizeof *fields, err);
    model->fields = fields;
    for (int64_t i = 0; fields && i < items.count; i++) {
        nock_flat *flat = &self->flat;
        nock_flat_table table = nock_flat_table_at(flat, items.at + 4 * i);
        nock_bytes name = nock_flat_string(flat, table, NOCK_FIELD_NAME);
        bool nullable = nock_flat_int(flat, table, NOCK_FIELD_NULLABLE, 1, 0);
        fields[i] = (nock_field){.name = name.data, .not_null = !nullable, .name_size = name.size};
        nock_path path = {parent, &fields[i]};
        nock_type child = {0};
        nock_flat_vector children = nock_flat_items(flat, table, NOCK_FIELD_CHILDREN, 4);
        if (read_fields(self, children, &path, depth + 1, &child)) {
            make_type(self, table, &child, &fields[i]);
            if (err->code) nock_error_locate(err, &path, -1);
        }
        release_fields(&child);
        if (err->code) return false;
        model->field_count++;
    }
    return fields != NULL;
}

nock_schema *nock_schema_decode(nock_flat flat, nock_flat_table table, const nock_limits *limits,
                                bool *big_endian, nock_error *err) {
    decoder self = decoder_of(flat, limits, err);
    if (!table.at) nock_fail(err, NOCK_INVALID, "the schema is missing");
    if (!(self.scratch = nock_arena_new(2048, err))) return NULL;
    *big_endian = nock_flat_int(&self.flat, table, NOCK_SCHEMA_ENDIANNESS, 2, 0) != 0;
    nock_type model = {.id = NOCK_STRUCT};
    nock_metadata metadata;
    metadata.pairs = read_metadata(&self, table, NOCK_SCHEMA_METADATA, &metadata.count);
    read_fields(&self, nock_flat_items(&self.flat, table, NOCK_SCHEMA_FIELDS, 4), NULL, 0, &model);
    spend(&self, 0, 0);
    nock_type *type = nock_type_make(&model, err);
    nock_schema *schema = nock_schema_make(type, metadata, err);
    nock_type_release(type);
    release_fields(&model);
    nock_arena_drop(self.scratch);
    return schema;
}

typedef enum map_part { NOT_IN_MAP, MAP_ENTRIES, MAP_KEY } map_part;

/* `first` says what the first of the fields is to a map. */
static bool check_map_fields(nock_flat *flat, nock_flat_vector items, map_part first,
                             const nock_path *parent, nock_error *err) {
    for (int64_t i = 0; i < items.count; i++) {
        nock_flat_table table = nock_flat_table_at(flat, items.at + 4 * i);
        nock_bytes name = nock_flat_string(flat, table, NOCK_FIELD_NAME);
        nock_path path = {parent, &(nock_field){.name = name.data, .name_size = name.size}};
        map_part part = i ? NOT_IN_MAP : first, below = part == MAP_ENTRIES ? MAP_KEY : NOT_IN_MAP;
        if (part != NOT_IN_MAP && nock_flat_int(flat, table, NOCK_FIELD_NULLABLE, 1, 0))
            return nock_fail_at(err, NOCK_INVALID, &path, -1,
                                "the schema marks a map's %s as nullable, which Arrow forbids",
                                part == MAP_KEY ? "keys" : "entries");
        if (nock_flat_int(flat, table, NOCK_FIELD_TAG, 1, 0) == NOCK_TAG_MAP) below = MAP_ENTRIES;
        nock_flat_vector children = nock_flat_items(flat, table, NOCK_FIELD_CHILDREN, 4);
        if (!check_map_fields(flat, children, below, &path, err)) return false;
    }
    return true;
}

bool nock_schema_check_strict(nock_flat flat, nock_flat_table table, nock_error *err) {
    nock_flat_vector fields = nock_flat_items(&flat, table, NOCK_SCHEMA_FIELDS, 4);
    return !err->code && check_map_fields(&flat, fields, NOT_IN_MAP, NULL, err);
}
