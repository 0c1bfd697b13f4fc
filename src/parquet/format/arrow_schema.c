#include "parquet/format/arrow_schema.h"

#include "ipc/wire/message.h"
#include "ipc/wire/schema.h"
#include "ipc/write/writer.h"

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

nock_schema *nock_parquet_arrow_schema_decode(nock_bytes text, const nock_limits *limits,
                                              nock_error *err) {
    uint8_t *bytes = text.size ? nock_alloc(text.size, err) : NULL;
    if (!bytes) return NULL;
    nock_error damage = {0};
    nock_schema *schema = decode_message(bytes, decode_base64(text, bytes), limits, &damage);
    if (damage.code == NOCK_NO_MEMORY) *err = damage;
    nock_free(bytes);
    return schema;
}

bool nock_parquet_arrow_schema_encode(const nock_schema *schema, nock_vector *out,
                                      nock_error *err) {
    nock_vector message = {0};
    nock_schema *numbered = err->code ? NULL : nock_ipc_schema(schema, (nock_metadata){0}, err);
    if (numbered) nock_schema_message(&message, numbered, (nock_metadata){0}, err);
    char *text = err->code ? NULL : nock_vector_extend(out, (message.size + 2) / 3 * 4, err);
    if (text) encode_base64(message.data, message.size, text);
    nock_schema_release(numbered);
    nock_vector_free(&message);
    return !err->code;
}
