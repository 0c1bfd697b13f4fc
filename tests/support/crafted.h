/* IPC streams put together message by message, and not checked. */
#ifndef NOCK_TESTS_SUPPORT_CRAFTED_H
#define NOCK_TESTS_SUPPORT_CRAFTED_H

#include "ipc/wire/schema.h"
#include "ipc/write/sender.h"
#include "support/trips.h"

/* A record batch, or the values of a dictionary. */
typedef struct crafted {
    int version; /* V5 if 0 */
    int codec;   /* none if 0, else the format's number plus one */
    int64_t rows;
    int64_t nodes[16], node_count, buffers[32], buffer_count;
    const void *body;
    int64_t body_size, claimed_size;
} crafted;

/* Returns the link to the message's header table. */
static inline int64_t begin_header(nock_vector *out, int version, int kind, int64_t body_size,
                                   nock_error *err) {
    nock_flat_field fields[] = {NOCK_FLAT_INT(2, version ? version : NOCK_V5),
                                NOCK_FLAT_INT(1, kind), NOCK_FLAT_LINK(true),
                                NOCK_FLAT_INT(8, body_size)};
    nock_vector_append(out, NOCK_END_MARKER, 8, err);
    nock_flat_put_table(out, nock_flat_put_root(out, err), fields, 4, err);
    return fields[2].at;
}

static inline void end_header(nock_vector *out, int64_t start, nock_error *err) {
    nock_flat_pad(out, err);
    nock_store_int32(out->data + start, 1, (int32_t)(out->size - start - 8));
}

/* Adds the RecordBatch table and the body of the message at `start`. Views get no data buffers. */
static inline void put_rows(nock_vector *out, int64_t start, int64_t link, const crafted *batch) {
    nock_error err = {0};
    nock_flat_field fields[] = {NOCK_FLAT_INT(8, batch->rows), NOCK_FLAT_LINK(true),
                                NOCK_FLAT_LINK(true), NOCK_FLAT_LINK(batch->codec),
                                NOCK_FLAT_LINK(true)};
    nock_flat_put_table(out, link, fields, 5, &err);
    int64_t nodes = nock_flat_put_vector(out, fields[1].at, batch->node_count, 16, &err);
    int64_t buffers = nock_flat_put_vector(out, fields[2].at, batch->buffer_count, 16, &err);
    if (batch->codec)
        nock_flat_put_table(out, fields[3].at, &(nock_flat_field)NOCK_FLAT_INT(1, batch->codec - 1),
                            1, &err);
    nock_flat_put_vector(out, fields[4].at, batch->node_count, 8, &err);
    assert_ok(err);
    memcpy(out->data + nodes, batch->nodes, (size_t)batch->node_count * 16);
    memcpy(out->data + buffers, batch->buffers, (size_t)batch->buffer_count * 16);
    end_header(out, start, &err);
    nock_vector_append(out, batch->body, batch->body_size, &err);
    assert_ok(err);
}

static inline void put_batch(nock_vector *out, const crafted *batch) {
    nock_error err = {0};
    int64_t start = out->size, size = batch->claimed_size ? batch->claimed_size : batch->body_size;
    put_rows(out, start, begin_header(out, batch->version, NOCK_KIND_BATCH, size, &err), batch);
}

static inline void put_dictionary(nock_vector *out, int64_t id, bool is_delta,
                                  const crafted *values) {
    nock_error err = {0};
    int64_t start = out->size;
    nock_flat_field fields[] = {NOCK_FLAT_INT(8, id), NOCK_FLAT_LINK(true),
                                NOCK_FLAT_INT(1, is_delta)};
    nock_flat_put_table(out, begin_header(out, 0, NOCK_KIND_DICTIONARY, values->body_size, &err),
                        fields, 3, &err);
    put_rows(out, start, fields[1].at, values);
}

/* The start of a stream whose dictionaries are numbered from 0 on, outer ones first. */
static inline nock_vector start_stream(const char *schema_text) {
    nock_error err = {0};
    nock_vector out = {0};
    nock_schema *parsed = nock_schema_parse(schema_text, &err);
    assert_ok(err);
    nock_type *type = nock_dictionary_ids_assign(parsed->type, &(int64_t){0}, &err);
    nock_schema *schema = nock_schema_make(type, (nock_metadata){0}, &err);
    nock_schema_message(&out, schema, (nock_metadata){0}, &err);
    nock_schema_release(schema);
    nock_type_release(type);
    nock_schema_release(parsed);
    assert_ok(err);
    return out;
}

static inline nock_vector stream_of(const char *schema_text, const crafted *batch) {
    nock_vector out = start_stream(schema_text);
    put_batch(&out, batch);
    return out;
}

static inline nock_bytes bytes_in(nock_vector stream) {
    return (nock_bytes){(const char *)stream.data, stream.size};
}

/* The rows as JSON Lines, or nothing with an error. The text lasts until the next call. */
static inline const char *json_from(nock_source source, const nock_read_options *options,
                                    nock_error *err) {
    static char text[256];
    nock_bytes printed = {0};
    nock_stream *stream = nock_read(source, options, err);
    nock_print(nock_sink_memory(&printed), stream, NULL, err);
    (void)snprintf(text, sizeof text, "%.*s", (int)printed.size, printed.size ? printed.data : "");
    nock_stream_release(stream);
    free_bytes(printed);
    return text;
}

/* The same for bytes that arrive in order. It frees them. */
static inline const char *json_of(nock_vector bytes, const nock_read_options *options,
                                  nock_error *err) {
    nock_bytes rest = bytes_in(bytes);
    const char *text = json_from(trickle(&rest), options, err);
    nock_vector_free(&bytes);
    return text;
}

#endif
