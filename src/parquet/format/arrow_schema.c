#include "parquet/format/arrow_schema.h"

#include "ipc/wire/message.h"
#include "ipc/wire/schema.h"
#include "ipc/write/writer.h"
#include "parquet/format/logical_type.h"

#define EXACT_KEY "nock:schema"

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/* Returns the bytes written. It stops at the first character that is no digit. */
static int64_t decode_base64(nock_bytes text, uint8_t *out) {
    int8_t values[256];
    memset(values, -1, sizeof values);
    for (int8_t i = 0; i < 64; i++) values[(uint8_t)digits[i]] = i;
    int64_t size = 0;
    uint32_t bits = 0;
    for (int64_t i = 0, held = 0; i < text.size && values[(uint8_t)text.data[i]] >= 0; i++) {
        bits = bits << 6 | (uint8_t)values[(uint8_t)text.data[i]];
        held += 6;
        if (held < 8) continue;
        held -= 8;
        out[size++] = (uint8_t)(bits >> held);
    }
    return size;
}

static void encode_base64(const uint8_t *bytes, int64_t size, char *out) {
    for (int64_t at = 0; at < size; at += 3) {
        int64_t count = nock_min(size - at, 3);
        uint32_t bits = 0;
        for (int i = 0; i < count; i++) bits |= (uint32_t)bytes[at + i] << (16 - 8 * i);
        for (int i = 0; i < 4; i++)
            *out++ = (char)(i > count ? '=' : digits[bits >> (18 - 6 * i) & 63]);
    }
}

/* Some writers leave out the message's prefix. */
static nock_schema *decode_message(const uint8_t *bytes, int64_t size, const nock_limits *limits,
                                   nock_error *err) {
    int64_t prefix = size >= 8 && !memcmp(bytes, NOCK_CONTINUATION, 4)    ? 8
                     : size >= 4 && nock_load_int32(bytes, 0) == size - 4 ? 4
                                                                          : 0;
    nock_message message = {.flat = {bytes + prefix, size - prefix, false}};
    if (!nock_message_parse(&message, err) || message.kind != NOCK_KIND_SCHEMA) return NULL;
    return nock_schema_decode(message.flat, message.schema, limits, &(bool){false}, err);
}

static nock_schema *decode_text(nock_bytes text, const nock_limits *limits, nock_error *err) {
    uint8_t *bytes = text.size ? nock_alloc(text.size, err) : NULL;
    if (!bytes) return NULL;
    nock_error damage = {0};
    nock_schema *schema = decode_message(bytes, decode_base64(text, bytes), limits, &damage);
    if (damage.code == NOCK_NO_MEMORY) *err = damage;
    nock_free(bytes);
    return schema;
}

static nock_bytes encode_text(const nock_type *columns, nock_metadata metadata, nock_arena *arena,
                              nock_error *err) {
    nock_vector message = {0};
    nock_schema *schema = nock_schema_make(columns, metadata, err);
    nock_schema *numbered = schema ? nock_ipc_schema(schema, (nock_metadata){0}, err) : NULL;
    if (numbered) nock_schema_message(&message, numbered, (nock_metadata){0}, err);
    int64_t size = (message.size + 2) / 3 * 4;
    char *text = err->code ? NULL : nock_arena_alloc(arena, size, err);
    if (text) encode_base64(message.data, message.size, text);
    nock_schema_release(numbered);
    nock_schema_release(schema);
    nock_vector_free(&message);
    return (nock_bytes){text, size};
}

static nock_type *portable_type(const nock_type *type, nock_error *err);

/* An extension may not allow another storage, so it goes if that changes. */
static nock_type *with_portable_children(const nock_type *type, nock_error *err) {
    nock_field *fields = nock_alloc(type->field_count * (int64_t)sizeof *fields, err);
    if (!fields) return NULL;
    bool is_same = true;
    for (int64_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        fields[i].type = portable_type(fields[i].type, err);
        is_same &= fields[i].type == type->fields[i].type;
    }
    nock_type model = nock_type_model(nock_type_storage(type));
    model.fields = fields;
    nock_type *result = is_same ? nock_type_retain(type) : nock_type_make(&model, err);
    for (int64_t i = 0; i < type->field_count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return result;
}

static nock_type *portable_dictionary(const nock_type *type, nock_error *err) {
    nock_type_id id = type->values->id;
    if (id == NOCK_UTF8_VIEW || id == NOCK_BINARY_VIEW)
        return nock_type_dictionary(type->index_id,
                                    nock_type_of(id == NOCK_UTF8_VIEW ? NOCK_UTF8 : NOCK_BINARY),
                                    type->ordered, err);
    nock_type *values = portable_type(type->values, err);
    if (values != type->values || id <= NOCK_BOOL || id == NOCK_FLOAT16 ||
        id >= NOCK_FIXED_SIZE_BINARY)
        return values;
    nock_type_release(values);
    return nock_type_retain(type);
}

/* A reference to the type without runs, unusual dictionaries, and scales that Parquet lacks. It is
 * `type` itself if that has none of them. */
static nock_type *portable_type(const nock_type *type, nock_error *err) {
    if (type->values) return portable_dictionary(type, err);
    if (type->id == NOCK_RUN_END_ENCODED) return portable_type(type->fields[1].type, err);
    if (type->field_count) return with_portable_children(type, err);
    if (nock_id_is_decimal(type->id) && (type->scale < 0 || type->scale > type->precision)) {
        nock_parquet_decimal_size size = nock_parquet_decimal_size_of(type);
        bool is_wide = size.precision > nock_decimal_digits(NOCK_DECIMAL128);
        if (size.precision <= nock_decimal_digits(NOCK_DECIMAL256))
            return nock_type_decimal(is_wide ? NOCK_DECIMAL256 : NOCK_DECIMAL128,
                                     (int32_t)size.precision, (int32_t)size.scale, err);
    }
    return nock_type_retain(type);
}

bool nock_parquet_is_schema_key(nock_bytes key) {
    return nock_bytes_equal(key, nock_string(NOCK_PARQUET_ARROW_KEY)) ||
           nock_bytes_equal(key, nock_string(EXACT_KEY));
}

nock_schema *nock_parquet_arrow_schema_decode(nock_metadata file, const nock_limits *limits,
                                              nock_error *err) {
    nock_schema *schema = decode_text(nock_metadata_get(file, NOCK_PARQUET_ARROW_KEY), limits, err);
    nock_schema *exact =
        schema ? decode_text(nock_metadata_get(file, EXACT_KEY), limits, err) : NULL;
    if (!exact) return schema;
    nock_type *portable = portable_type(exact->type, err);
    nock_schema *result =
        nock_schema_make(nock_type_equal(portable, schema->type) ? exact->type : schema->type,
                         schema->metadata, err);
    nock_type_release(portable);
    nock_schema_release(exact);
    nock_schema_release(schema);
    return result;
}

int nock_parquet_arrow_schema_encode(const nock_schema *schema, nock_pair *entries,
                                     nock_arena *arena, nock_error *err) {
    nock_type *portable = portable_type(schema->type, err);
    int count = 0;
    entries[count++] = (nock_pair){nock_string(NOCK_PARQUET_ARROW_KEY),
                                   encode_text(portable, schema->metadata, arena, err)};
    if (portable != schema->type)
        entries[count++] = (nock_pair){nock_string(EXACT_KEY),
                                       encode_text(schema->type, (nock_metadata){0}, arena, err)};
    nock_type_release(portable);
    return count;
}
