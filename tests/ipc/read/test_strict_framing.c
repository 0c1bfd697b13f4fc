/* What strict validation reports of messages and footers, all of which is read without it. */
#include "ipc/read/footers.h"
#include "support/trips.h"

static const nock_read_options strict = {.validation = NOCK_VALIDATE_STRICT};

static nock_footer footer_of(nock_bytes bytes) {
    nock_error err = {0};
    nock_input input;
    nock_footer footer;
    nock_limits limits = {.metadata_bytes = 1 << 20};
    nock_input_open(&input, source_of(bytes), &err);
    assert_true(nock_footer_find(&input, 0, &limits, &footer, &err));
    nock_input_close(&input);
    return footer;
}

static nock_bytes good_file(void) {
    nock_pair site = {nock_string("site"), nock_string("north")},
              run = {nock_string("run"), nock_string("first")};
    return trips_bytes(30, 10,
                       (nock_write_options){.framing = NOCK_FRAMING_FILE,
                                            .deltas = true,
                                            .metadata = {&site, 1},
                                            .footer_metadata = {&run, 1}});
}

static void read_all(nock_bytes bytes, const nock_read_options *options, nock_error *err) {
    nock_stream *stream = nock_read(source_of(bytes), options, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err));) nock_batch_release(batch);
    nock_stream_release(stream);
}

/* Frees the bytes. */
static void assert_only_strict_says(nock_bytes bytes, const char *text) {
    nock_error err = {0};
    read_all(bytes, NULL, &err);
    assert_ok(err);
    read_all(bytes, &strict, &err);
    assert_error(err, NOCK_INVALID, text);
    free_bytes(bytes);
}

TEST(what_nock_writes_passes_even_when_it_is_glued_out_of_alignment) {
    nock_error err = {0};
    nock_bytes file = good_file(),
               stream = trips_bytes(30, 10, (nock_write_options){.deltas = true});
    nock_bytes two = join_bytes(file, stream), three = join_bytes(two, file);
    assert_int_not_equal(file.size % 8, 0);
    read_all(three, &strict, &err);
    assert_ok(err);
    nock_bytes each[] = {file, stream, two, three};
    for (int i = 0; i < 4; i++) free_bytes(each[i]);
}

TEST(a_footer_with_another_schema_or_other_metadata_is_reported) {
    static const char *const cases[][2] = {{"note", "the footer disagrees"},
                                           {"north", "its schema has other metadata"},
                                           {"first", "its own metadata"}};
    for (int i = 0; i < 3; i++) {
        nock_bytes bytes = good_file();
        nock_footer footer = footer_of(bytes);
        char *text =
            memmem(footer.flat.data, (size_t)footer.flat.size, cases[i][0], strlen(cases[i][0]));
        assert_non_null(text);
        *text = 'X';
        assert_only_strict_says(bytes, cases[i][1]);
    }
}

static uint8_t *batch_blocks(nock_bytes bytes) {
    nock_footer footer = footer_of(bytes);
    return (uint8_t *)footer.flat.data + footer.batches.at;
}

TEST(a_footer_that_leaves_out_or_reorders_batches_is_reported) {
    nock_bytes bytes = good_file();
    nock_store_int32(batch_blocks(bytes) - 4, 0, 2);
    assert_only_strict_says(bytes, "leaves out the batch");

    nock_block blocks[2];
    bytes = good_file();
    memcpy(blocks, batch_blocks(bytes), sizeof blocks);
    memcpy(batch_blocks(bytes), (nock_block[]){blocks[1], blocks[0]}, sizeof blocks);
    assert_only_strict_says(bytes, "it puts batch 0 at");
}

TEST(a_block_with_other_sizes_than_its_message_is_reported) {
    nock_bytes bytes = good_file();
    batch_blocks(bytes)[offsetof(nock_block, header_size)] ^= 4;
    assert_only_strict_says(bytes, "it gives batch 0 a header of");
}

TEST(an_unaligned_message_is_reported) {
    int64_t starts[3], ends[3];
    nock_bytes good = trips_bytes(30, 10, (nock_write_options){0});
    batch_bounds(good, starts, ends);
    int32_t size = nock_load_int32(good.data + starts[1], 1);
    int64_t body = starts[1] + 8 + size;
    nock_bytes front = join_bytes((nock_bytes){good.data, body}, (nock_bytes){"\0\0\0", 4});
    nock_store_int32((char *)front.data + starts[1], 1, size + 4);
    assert_only_strict_says(join_bytes(front, (nock_bytes){good.data + body, good.size - body}),
                            "not aligned to 8 bytes");
    free_bytes(front);
    free_bytes(good);
}

TEST(headers_and_footers_name_the_limit_that_they_pass) {
    for (unsigned framing = 1; framing <= 2; framing++) {
        nock_error err = {0};
        nock_bytes bytes = trips_bytes(30, 10, (nock_write_options){.framing = framing});
        read_all(bytes, &(nock_read_options){.limits.metadata_bytes = 64}, &err);
        assert_int_equal(err.detail, NOCK_LIMIT_METADATA_BYTES);
        free_bytes(bytes);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_nock_writes_passes_even_when_it_is_glued_out_of_alignment),
        cmocka_unit_test(a_footer_with_another_schema_or_other_metadata_is_reported),
        cmocka_unit_test(a_footer_that_leaves_out_or_reorders_batches_is_reported),
        cmocka_unit_test(a_block_with_other_sizes_than_its_message_is_reported),
        cmocka_unit_test(an_unaligned_message_is_reported),
        cmocka_unit_test(headers_and_footers_name_the_limit_that_they_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
