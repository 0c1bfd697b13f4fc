/* Messages that nock would never write: those of other writers, and those that claim too much. */
#include "ipc/wire/decoder.h"
#include "ipc/wire/swap.h"
#include "support/crafted.h"

static const nock_read_options strict = {.validation = NOCK_VALIDATE_STRICT};

static nock_vector ended(nock_vector stream) {
    nock_vector_append(&stream, NOCK_END_MARKER, 8, &(nock_error){0});
    return stream;
}

TEST(a_v4_union_lists_a_validity_buffer) {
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

TEST(empty_buffers_may_be_listed_in_any_way) {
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
    const nock_detail details[] = {NOCK_LIMIT_DEPTH, NOCK_LIMIT_FIELDS, NOCK_LIMIT_METADATA_BYTES};
    for (int i = 0; i < 3; i++) {
        nock_error err = {0};
        json_of(stream_of("x: list<list<int8>>", &(crafted){0}),
                &(nock_read_options){.limits = limits[i]}, &err);
        assert_int_equal(err.detail, details[i]);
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
    nock_vector stream = {0};
    nock_schema *schema =
        nock_schema_parse("a: dictionary<int8, utf8>, b: dictionary<int8, int8>", &err);
    nock_schema_message(&stream, schema, (nock_metadata){0}, &err);
    nock_schema_release(schema);
    /* Recovery passes over that schema, and takes the next as if it were the first. */
    nock_vector glued = {0};
    nock_vector_append(&glued, stream.data, stream.size, &err);
    schema = nock_schema_parse("x: int8", &err);
    nock_schema_message(&glued, schema, (nock_metadata){0}, &err);
    nock_vector_append(&glued, NOCK_END_MARKER, 8, &err);
    nock_recovery report;
    nock_stream *saved =
        nock_salvage(nock_source_memory(glued.data, glued.size), NULL, &report, &err);
    assert_ok(err);
    assert_true(nock_schema_equal(nock_stream_schema(saved), schema));
    nock_stream_release(saved);
    nock_schema_release(schema);
    nock_vector_free(&glued);
    json_of(stream, NULL, &err);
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

TEST(a_header_and_a_body_in_memory_are_all_that_decoding_takes) {
    static const int64_t body[] = {1, 2};
    nock_error err = {0};
    nock_vector header = {0};
    put_batch(&header, &(crafted){0, 0, 2, {2, 0}, 1, {0, 0, 0, 16}, 2, NULL, 0, sizeof body});
    nock_schema *schema = nock_schema_parse("x: int64", &err);
    nock_plan plan;
    nock_plan_init(&plan, schema, NULL, 0, &err);
    nock_decoder decoder = {.limits = nock_limits_resolve(NULL), .task_group.threads = 1};
    nock_decoding decoding = {.decoder = &decoder,
                              .plan = &plan,
                              .message.flat = {header.data + 8, header.size - 8, false},
                              .keep = {0, 2},
                              .body = (const uint8_t *)body};
    assert_true(nock_message_parse(&decoding.message, &err) &&
                nock_decoding_check(&decoding, &err) && nock_decoding_start(&decoding, &err));
    for (int64_t task = 0; task < decoding.tasks; task++) nock_decoding_task(&decoding, task, &err);
    nock_batch *batch = nock_decoding_finish(&decoding, &err);
    assert_ok(err);
    assert_memory_equal(nock_array_buffer(nock_batch_column(batch, 0), 1).data, body, sizeof body);
    nock_batch_release(batch);
    nock_decoding_free(&decoding);
    nock_plan_free(&plan);
    nock_schema_release(schema);
    nock_vector_free(&header);
}

static void keep_memory(void *context) { (void)context; }

/* The first column of a stream, read as from a mapping. */
static nock_array *lent_column(nock_vector stream, bool zero_copy, nock_error *err) {
    nock_source source = source_of(bytes_in(stream));
    source.release = keep_memory;
    nock_stream *batches = nock_read(source, &(nock_read_options){.zero_copy = zero_copy}, err);
    nock_batch *batch = nock_stream_next(batches, err);
    nock_array *column = nock_array_retain(nock_batch_column(batch, 0));
    nock_batch_release(batch);
    nock_stream_release(batches);
    return column;
}

TEST(null_slots_that_point_outside_are_cleared_in_a_copy) {
    /* An empty bitmap, then one slot: a view, or an offset and a size. */
    static const int32_t junk[] = {0, 0, 1 << 20, 0, 1 << 20, 1 << 30}, clean[6];
    static const struct {
        const char *schema;
        crafted batch;
        size_t slot_size;
    } cases[] = {
        {"x: utf8_view", {0, 0, 1, {1, 1}, 1, {0, 1, 8, 16}, 2, junk, 24, 0}, 16},
        {"x: list_view<null>", {0, 0, 1, {1, 1, 0, 0}, 2, {0, 1, 8, 4, 16, 4}, 3, junk, 24, 0}, 4},
    };
    for (int i = 0; i < 4; i++) {
        nock_error err = {0};
        bool in_dictionary = i & 2;
        crafted batch = cases[i % 2].batch;
        char schema[64];
        (void)snprintf(schema, sizeof schema, "x: dictionary<int8, %s>", cases[i % 2].schema + 3);
        for (int is_clean = 0; is_clean < 2; is_clean++, batch.body = clean) {
            nock_vector stream = start_stream(in_dictionary ? schema : cases[i % 2].schema);
            if (in_dictionary) put_dictionary(&stream, 0, false, &batch);
            put_batch(&stream, in_dictionary
                                   ? &(crafted){0, 0, 1, {1, 0}, 1, {0, 0, 0, 1}, 2, clean, 8, 0}
                                   : &batch);
            nock_array *column = lent_column(stream, false, &err);
            assert_ok(err);
            const nock_array *values = in_dictionary ? column->dictionary : column;
            assert_memory_equal(values->buffers[1].data, clean, cases[i % 2].slot_size);
            if (i % 2) assert_memory_equal(values->buffers[2].data, clean, 4);
            nock_array_release(column);
            nock_array_release(lent_column(stream, true, &err));
            if (!is_clean)
                assert_error(err, NOCK_UNSUPPORTED, "its null slots hold invalid values");
            assert_ok(err);
            nock_vector_free(&stream);
        }
    }
}

TEST(only_strict_validation_refuses_a_buffer_that_is_not_aligned) {
    static const int32_t body[] = {0, 7, 0, 0};
    nock_error err = {0};
    crafted batch = {0, 0, 1, {1, 0}, 1, {3, 0, 4, 4}, 2, body, 16, 0};
    assert_string_equal(json_of(stream_of("x: int32", &batch), NULL, &err), "{\"x\":7}\n");
    json_of(ended(stream_of("x: int32", &batch)), &strict, &err);
    assert_error(err, NOCK_INVALID, "column x: buffer 1 is not aligned to 8 bytes");
    nock_vector stream = start_stream("x: dictionary<int8, int32>");
    put_dictionary(&stream, 0, false, &batch);
    json_of(ended(stream), &strict, &err);
    assert_error(err, NOCK_INVALID, "buffer 1 is not aligned to 8 bytes");
    batch.buffers[2] = 8;
    assert_string_equal(json_of(ended(stream_of("x: int32", &batch)), &strict, &err),
                        "{\"x\":0}\n");
    assert_ok(err);
}

/* A stream of a struct of a map, in whose schema the first field `depth` levels down is nullable.
 */
static nock_vector stream_with_nullable(int depth) {
    nock_error err = {0};
    nock_vector stream = start_stream("x: struct<m: map<utf8, int8>>");
    nock_message message = {.flat = {stream.data + 8, stream.size - 8, false}};
    assert_true(nock_message_parse(&message, &err));
    nock_flat_table field = message.schema;
    for (int level = 0; level <= depth; level++) {
        int slot = level ? NOCK_FIELD_CHILDREN : NOCK_SCHEMA_FIELDS;
        field =
            nock_flat_table_at(&message.flat, nock_flat_items(&message.flat, field, slot, 4).at);
    }
    stream.data[8 + nock_flat_slot(&message.flat, field, NOCK_FIELD_NULLABLE)] = 1;
    return ended(stream);
}

TEST(only_strict_validation_refuses_nullable_map_entries_and_keys) {
    nock_error err = {0};
    json_of(stream_with_nullable(1), &strict, &err);
    json_of(stream_with_nullable(2), NULL, &err);
    json_of(stream_with_nullable(3), NULL, &err);
    assert_ok(err);
    json_of(stream_with_nullable(2), &strict, &err);
    assert_error(err, NOCK_INVALID, "x.m.entries: the schema marks a map's entries as nullable");
    json_of(stream_with_nullable(3), &strict, &err);
    assert_error(err, NOCK_INVALID, "x.m.entries.key: the schema marks a map's keys as nullable");
}

/* Comparing each name with every other would take many minutes. */
TEST(a_schema_of_very_many_columns_and_metadata_keys_is_written_and_read) {
    enum { COUNT = 300000 };
    nock_error err = {0};
    char(*names)[8] = calloc(COUNT, sizeof *names);
    nock_field *fields = calloc(COUNT, sizeof *fields);
    nock_pair *pairs = calloc(COUNT, sizeof *pairs);
    for (int i = 0; i < COUNT; i++) {
        (void)snprintf(names[i], sizeof *names, "%d", i);
        fields[i] = (nock_field){.name = names[i], .type = nock_type_of(NOCK_INT8)};
        pairs[i] = (nock_pair){nock_string(names[i]), nock_string("v")};
    }
    fields[0].metadata = (nock_metadata){pairs, COUNT};
    nock_schema *schema = nock_schema_create(fields, COUNT, &fields[0].metadata, &err);
    nock_vector stream = {0};
    nock_schema_message(&stream, schema, (nock_metadata){0}, &err);
    nock_reader *reader = nock_reader_open(source_of(bytes_in(stream)), &strict, &err);
    assert_ok(err);
    const nock_schema *read = nock_reader_schema(reader);
    assert_true(nock_type_equal(read->type, schema->type));
    assert_true(nock_metadata_equal(read->metadata, schema->metadata));
    assert_true(nock_metadata_equal(read->type->fields[0].metadata, schema->metadata));
    nock_reader_release(reader);
    nock_vector_free(&stream);
    nock_schema_release(schema);
    free(pairs);
    free(fields);
    free(names);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_v4_union_lists_a_validity_buffer),
        cmocka_unit_test(empty_buffers_may_be_listed_in_any_way),
        cmocka_unit_test(headers_that_disagree_with_the_schema_or_body_are_refused),
        cmocka_unit_test(a_claimed_length_is_held_to_the_codec_and_the_limit_before_any_allocation),
        cmocka_unit_test(rows_that_no_bytes_stand_for_are_limited),
        cmocka_unit_test(depth_fields_and_metadata_have_limits),
        cmocka_unit_test(a_schema_whose_fields_share_their_children_does_not_multiply),
        cmocka_unit_test(one_dictionary_id_has_one_value_type),
        cmocka_unit_test(big_endian_values_are_swapped_by_their_parts),
        cmocka_unit_test(buffers_that_overlap_are_held_to_the_limit),
        cmocka_unit_test(a_batch_of_no_columns_may_have_a_large_body),
        cmocka_unit_test(a_header_and_a_body_in_memory_are_all_that_decoding_takes),
        cmocka_unit_test(null_slots_that_point_outside_are_cleared_in_a_copy),
        cmocka_unit_test(only_strict_validation_refuses_a_buffer_that_is_not_aligned),
        cmocka_unit_test(only_strict_validation_refuses_nullable_map_entries_and_keys),
        cmocka_unit_test(a_schema_of_very_many_columns_and_metadata_keys_is_written_and_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
