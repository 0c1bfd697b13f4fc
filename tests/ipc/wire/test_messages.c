/* Messages that nock would never write: those of other writers, and those that claim too much. */
#include "ipc/wire/decoder.h"
#include "ipc/wire/swap.h"
#include "ipc/write/sender.h"
#include "support/trips.h"

typedef struct crafted {
    int version; /* V5 if 0 */
    int codec;   /* none if 0, else the format's number plus one */
    int64_t rows;
    int64_t nodes[16], node_count, buffers[32], buffer_count;
    const void *body;
    int64_t body_size, claimed_size;
} crafted;

static void end_header(nock_vector *out, int64_t start, nock_error *err) {
    nock_flat_pad(out, err);
    nock_store_int32(out->data + start, 1, (int32_t)(out->size - start - 8));
}

static int64_t begin_header(nock_vector *out, int version, int kind, int64_t body_size,
                            nock_error *err) {
    nock_flat_field fields[] = {NOCK_FLAT_INT(2, version ? version : NOCK_V5),
                                NOCK_FLAT_INT(1, kind), NOCK_FLAT_LINK(true),
                                NOCK_FLAT_INT(8, body_size)};
    nock_vector_append(out, NOCK_END_MARKER, 8, err);
    nock_flat_put_table(out, nock_flat_put_root(out, err), fields, 4, err);
    return fields[2].at;
}

static nock_vector stream_of(const char *schema_text, const crafted *batch) {
    nock_error err = {0};
    nock_vector out = {0};
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_schema_message(&out, schema, (nock_metadata){0}, &err);
    nock_schema_release(schema);
    int64_t start = out.size,
            claimed = batch->claimed_size ? batch->claimed_size : batch->body_size;
    nock_flat_field fields[] = {NOCK_FLAT_INT(8, batch->rows), NOCK_FLAT_LINK(true),
                                NOCK_FLAT_LINK(true), NOCK_FLAT_LINK(batch->codec)};
    nock_flat_put_table(&out, begin_header(&out, batch->version, NOCK_KIND_BATCH, claimed, &err),
                        fields, 4, &err);
    int64_t nodes = nock_flat_put_vector(&out, fields[1].at, batch->node_count, 16, &err);
    int64_t buffers = nock_flat_put_vector(&out, fields[2].at, batch->buffer_count, 16, &err);
    if (batch->codec)
        nock_flat_put_table(&out, fields[3].at,
                            &(nock_flat_field)NOCK_FLAT_INT(1, batch->codec - 1), 1, &err);
    assert_ok(err);
    memcpy(out.data + nodes, batch->nodes, (size_t)batch->node_count * 16);
    memcpy(out.data + buffers, batch->buffers, (size_t)batch->buffer_count * 16);
    end_header(&out, start, &err);
    nock_vector_append(&out, batch->body, batch->body_size, &err);
    return out;
}

/* The rows as JSON Lines, or nothing with an error. It frees the bytes. */
static const char *json_of(nock_vector bytes, const nock_read_options *options, nock_error *err) {
    static char text[256];
    nock_bytes printed = {0}, rest = {(const char *)bytes.data, bytes.size};
    nock_stream *stream = nock_read(trickle(&rest), options, err);
    nock_print(nock_sink_memory(&printed), stream, NULL, err);
    (void)snprintf(text, sizeof text, "%.*s", (int)printed.size, printed.size ? printed.data : "");
    nock_stream_release(stream);
    free_bytes(printed);
    nock_vector_free(&bytes);
    return text;
}

TEST(a_v4_union_has_a_place_for_a_validity_buffer) {
    nock_error err = {0};
    crafted batch = {NOCK_V4, 0,
                     1,       {1, 0, 1, 0},
                     2,       {0, 0, 0, 1, 0, 0, 8, 1},
                     4,       "\0\0\0\0\0\0\0\0\7\0\0\0\0\0\0",
                     16,      0};
    assert_string_equal(json_of(stream_of("x: sparse_union<a: int8>", &batch), NULL, &err),
                        "{\"x\":7}\n");
    batch.nodes[1] = 1;
    json_of(stream_of("x: sparse_union<a: int8>", &batch), NULL, &err);
    assert_error(err, NOCK_UNSUPPORTED, "column x: a union with nulls of its own");
}

TEST(empty_buffers_may_be_spelled_any_way) {
    nock_error err = {0};
    int64_t body[] = {-1, 0, -1, 42};
    crafted stored = {
        0,    1,  1, {1, 0, 0, 0, 1, 0}, 3, {0, 8, 0, 16, 8, 8, 999, 0, 0, 0, 0, 0, 16, 16}, 7,
        body, 32, 0};
    assert_string_equal(json_of(stream_of("x: list<utf8>, y: int64", &stored), NULL, &err),
                        "{\"x\":[],\"y\":42}\n");
}

TEST(headers_that_disagree_with_the_schema_or_body_are_refused) {
    static const int64_t body[] = {1, 2};
    static const struct {
        crafted batch;
        nock_code code;
        const char *text;
    } cases[] = {
        {{0, 0, 2, {2, 0}, 1, {0, 0, 8, 16}, 2, body, 16, 0}, NOCK_INVALID, "in a body of 16"},
        {{0, 0, 2, {2, 0}, 1, {0, 0, INT64_MAX, 16}, 2, body, 16, 0},
         NOCK_INVALID,
         "in a body of 16"},
        {{0, 0, 2, {2, 0}, 1, {0, 0, 0, 8}, 2, body, 16, 0}, NOCK_INVALID, "batch 0: column x"},
        {{0, 0, 2, {1, 0}, 1, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_INVALID, "but the batch has 2"},
        {{0, 0, 2, {2, 1}, 1, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_INVALID, "column x"},
        {{0, 0, 2, {2, 0, 2, 0}, 2, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_INVALID, "2 nodes"},
        {{0, 0, -2, {2, 0}, 1, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_INVALID, "damaged"},
        {{0, 3, 2, {2, 0}, 1, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_UNSUPPORTED, "codec 2"},
        {{5, 0, 2, {2, 0}, 1, {0, 0, 0, 16}, 2, body, 16, 0}, NOCK_UNSUPPORTED, "V6 is a future"},
        {{0, 0, 2, {2, 0}, 1, {0, 0, 0, 16}, 2, body, 16, INT64_C(1) << 50},
         NOCK_TRUNCATED,
         "body"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error err = {0};
        json_of(stream_of("x: int64", &cases[i].batch), NULL, &err);
        assert_error(err, cases[i].code, cases[i].text);
    }
}

TEST(a_claimed_length_is_held_to_the_codec_and_the_limit_before_any_allocation) {
    nock_error err = {0};
    int64_t body[] = {INT64_C(1) << 40, 0};
    crafted batch = {0, 2, 1, {1, 0}, 1, {0, 0, 0, 16}, 2, body, 16, 0};
    json_of(stream_of("x: int64", &batch), NULL, &err);
    assert_error(err, NOCK_INVALID, "8 bytes of zstd cannot hold");
    body[0] = 5000;
    json_of(stream_of("x: int64", &batch), &(nock_read_options){.limits.batch_bytes = 4999}, &err);
    assert_error(err, NOCK_LIMIT, "batch_bytes");
}

TEST(rows_that_no_bytes_stand_for_are_limited) {
    nock_error err = {0};
    crafted batch = {.rows = INT64_C(1) << 60, .nodes = {INT64_C(1) << 60}};
    json_of(stream_of("", &batch), NULL, &err);
    assert_error(err, NOCK_LIMIT, "expanded_values");
    batch.node_count = 1;
    json_of(stream_of("x: null", &batch), NULL, &err);
    assert_error(err, NOCK_LIMIT, "expanded_values");
}

TEST(depth_fields_and_metadata_have_limits) {
    const nock_limits limits[] = {{.depth = 1}, {.fields = 2}, {.metadata_bytes = 64}};
    const char *names[] = {"depth", "fields", "metadata_bytes"};
    for (int i = 0; i < 3; i++) {
        nock_error err = {0};
        json_of(stream_of("x: list<list<int8>>", &(crafted){0}),
                &(nock_read_options){.limits = limits[i]}, &err);
        assert_error(err, NOCK_LIMIT, names[i]);
    }
}

TEST(a_schema_whose_fields_share_their_children_does_not_multiply) {
    nock_error err = {0};
    nock_vector out = {0};
    nock_flat_field schema[] = {{0}, NOCK_FLAT_LINK(true)};
    nock_flat_put_table(&out, begin_header(&out, 0, NOCK_KIND_SCHEMA, 0, &err), schema, 2, &err);
    for (int64_t level = 0, link = schema[1].at; level < 100; level++) {
        nock_flat_field field[6] = {[NOCK_FIELD_TAG] = NOCK_FLAT_INT(1, NOCK_TAG_STRUCT),
                                    [NOCK_FIELD_CHILDREN] = NOCK_FLAT_LINK(level < 99)};
        int64_t items = nock_flat_put_vector(&out, link, 2, 4, &err);
        nock_flat_put_table(&out, items, field, 6, &err);
        nock_store_int32(out.data + items, 1, nock_load_int32(out.data + items, 0) - 4);
        link = field[NOCK_FIELD_CHILDREN].at;
    }
    end_header(&out, 0, &err);
    json_of(out, NULL, &err);
    assert_error(err, NOCK_LIMIT, "repeat their parts");
}

TEST(one_dictionary_id_has_one_value_type) {
    nock_error err = {0};
    json_of(stream_of("a: dictionary<int8, utf8>, b: dictionary<int8, int8>", &(crafted){0}), NULL,
            &err);
    assert_error(err, NOCK_INVALID, "dictionary 0 has two value types");
}

TEST(big_endian_values_are_swapped_by_their_parts) {
    static const char *const cases[][3] = {
        {"int16", "abcdefghijklmnop", "badcfehgjilknmpo"},
        {"interval_day_time", "abcdefghijklmnop", "dcbahgfelkjiponm"},
        {"interval_month_day_nano", "abcdefghijklmnop", "dcbahgfeponmlkji"},
        {"decimal128(5, 0)", "abcdefghijklmnop", "ponmlkjihgfedcba"},
        {"fixed_size_binary(8)", "abcdefghijklmnop", "abcdefghijklmnop"},
        {"utf8_view", "\0\0\0\14efghijklmnop", "\14\0\0\0efghijklmnop"},
        {"utf8_view", "\0\0\0\15efghijklmnop", "\15\0\0\0efghlkjiponm"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_error err = {0};
        uint8_t bytes[16];
        nock_type *type = nock_type_parse(cases[i][0], &err);
        assert_ok(err);
        nock_swap_buffer(type, 1, memcpy(bytes, cases[i][1], 16), 16);
        assert_memory_equal(bytes, cases[i][2], 16);
        nock_type_release(type);
    }
}

TEST(buffers_that_overlap_are_held_to_the_limit) {
    static const int64_t body[512];
    nock_error err = {0};
    crafted batch = {0, 0, 1, {1, 0, 1, 0}, 2, {0, 0, 0, 4096, 0, 0, 0, 4096}, 4, body, 4096, 0};
    nock_read_options options = {.limits.batch_bytes = 8192};
    assert_string_equal(json_of(stream_of("x: int64, y: int64", &batch), &options, &err),
                        "{\"x\":0,\"y\":0}\n");
    options.limits.batch_bytes--;
    json_of(stream_of("x: int64, y: int64", &batch), &options, &err);
    assert_error(err, NOCK_LIMIT, "batch_bytes");
}

TEST(a_batch_of_no_columns_may_have_a_large_body) {
    static const char body[300000];
    nock_error err = {0};
    crafted batch = {.rows = 2, .body = body, .body_size = sizeof body};
    assert_string_equal(json_of(stream_of("", &batch), NULL, &err), "{}\n{}\n");
    assert_ok(err);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_v4_union_has_a_place_for_a_validity_buffer),
        cmocka_unit_test(empty_buffers_may_be_spelled_any_way),
        cmocka_unit_test(headers_that_disagree_with_the_schema_or_body_are_refused),
        cmocka_unit_test(a_claimed_length_is_held_to_the_codec_and_the_limit_before_any_allocation),
        cmocka_unit_test(rows_that_no_bytes_stand_for_are_limited),
        cmocka_unit_test(depth_fields_and_metadata_have_limits),
        cmocka_unit_test(a_schema_whose_fields_share_their_children_does_not_multiply),
        cmocka_unit_test(one_dictionary_id_has_one_value_type),
        cmocka_unit_test(big_endian_values_are_swapped_by_their_parts),
        cmocka_unit_test(buffers_that_overlap_are_held_to_the_limit),
        cmocka_unit_test(a_batch_of_no_columns_may_have_a_large_body),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
