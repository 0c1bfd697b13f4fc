#include "ipc/write/sender.h"
#include "support/random.h"
#include "support/trips.h"

static nock_error err;
static int loans;

static void give_back(void *bytes) {
    loans--;
    free(bytes);
}

static void *lent_copy(const void *bytes, int64_t size) {
    loans++;
    return memcpy(malloc((size_t)size + 1), bytes, (size_t)size);
}

/* Piece sizes that are not fixed. */
enum { AS_WANTED = -1, AT_RANDOM = -2 };

/* A decoder and the bytes that it is fed, to be read as a stream. */
typedef struct pushing {
    nock_bytes rest;
    int64_t piece;
    bool lends;
    uint64_t seed;
    nock_ipc_decoder *decoder;
} pushing;

static void push(pushing *self, nock_error *error) {
    int64_t size = self->piece == AS_WANTED ? nock_ipc_decoder_wanted(self->decoder) : self->piece;
    self->seed = self->seed * 6364136223846793005U + 1;
    if (self->piece == AT_RANDOM)
        size = 1 + (int64_t)(self->seed >> 40) % (8 << (self->seed >> 60));
    if (size > self->rest.size) size = self->rest.size;
    if (self->lends && (self->piece != AT_RANDOM || self->seed >> 33 & 1)) {
        void *copy = lent_copy(self->rest.data, size);
        nock_ipc_decoder_lend(self->decoder, copy, size, give_back, copy, error);
    } else {
        nock_ipc_decoder_feed(self->decoder, self->rest.data, size, error);
    }
    self->rest = (nock_bytes){self->rest.data + size, self->rest.size - size};
    if (!self->rest.size) nock_ipc_decoder_end_input(self->decoder);
}

static nock_batch *next_pushed(void *context, nock_error *error) {
    pushing *self = context;
    for (;; push(self, error)) {
        nock_batch *batch = nock_ipc_decoder_next(self->decoder, error);
        if (batch || error->code || nock_ipc_decoder_has_ended(self->decoder)) return batch;
        assert_true(nock_ipc_decoder_wanted(self->decoder) > 0);
    }
}

static void release_decoder(void *context) {
    nock_ipc_decoder_release(((pushing *)context)->decoder);
}

static nock_stream *pushed(pushing *self, const nock_read_options *options, nock_error *error) {
    self->decoder = nock_ipc_decoder_create(options, error);
    while (!error->code && !nock_ipc_decoder_schema(self->decoder)) {
        push(self, error);
        if (!nock_ipc_decoder_schema(self->decoder)) nock_ipc_decoder_next(self->decoder, error);
    }
    return nock_stream_create(nock_ipc_decoder_schema(self->decoder), next_pushed, release_decoder,
                              self, error);
}

/* Releases both. The batches are compared only once the second has ended, to see that they last. */
static void assert_same_batches(nock_stream *expected, nock_stream *found) {
    nock_batch *batches[64];
    int count = 0;
    while ((batches[count] = nock_stream_next(found, &err))) count++;
    nock_stream_release(found);
    assert_ok(err);
    for (int i = 0; i < count; i++) {
        nock_batch *batch = nock_stream_next(expected, &err);
        assert_true(nock_batch_equal(batch, batches[i]));
        nock_batch_release(batch);
        nock_batch_release(batches[i]);
    }
    assert_null(nock_stream_next(expected, &err));
    assert_ok(err);
    nock_stream_release(expected);
    assert_int_equal(loans, 0);
}

static nock_bytes trips_stream(int64_t count, int64_t each) {
    return trips_bytes(count, each, (nock_write_options){.framing = NOCK_FRAMING_STREAM});
}

/* Adds the messages to `bytes`, and releases them. */
static void append_messages(nock_bytes *bytes, nock_ipc_messages *messages) {
    assert_ok(err);
    char *grown = realloc((void *)bytes->data, (size_t)(bytes->size + messages->size));
    int64_t half = messages->size / 2;
    assert_int_equal(nock_ipc_messages_copy(messages, 0, grown + bytes->size, half), half);
    assert_int_equal(nock_ipc_messages_copy(messages, half, grown + bytes->size + half, INT64_MAX),
                     messages->size - half);
    *bytes = (nock_bytes){grown, bytes->size + messages->size};
    nock_ipc_messages_release(messages);
}

/* Gives each message as a separate header and body, and releases them. */
static void feed_messages(nock_ipc_decoder *decoder, nock_ipc_messages *messages,
                          nock_error *error) {
    for (int64_t i = 0; messages && i < messages->count; i++) {
        const nock_ipc_message *message = &messages->items[i];
        char *body = malloc((size_t)message->body_size + 1);
        int64_t size = 0;
        for (int64_t k = 0; k < message->body_count; size += message->body[k++].size)
            memcpy(body + size, message->body[k].data, (size_t)message->body[k].size);
        assert_int_equal(size, message->body_size);
        loans++;
        nock_ipc_decoder_feed_message(decoder, message->header, (nock_bytes){body, size}, give_back,
                                      body, error);
    }
    nock_ipc_messages_release(messages);
}

TEST(random_tables_encode_as_the_writer_does_and_decode_however_they_are_cut) {
    for (uint64_t seed = 0, round = 0; round < 120; round++) {
        nock_schema *schema = random_schema(&seed, 3, 3, RANDOM_FOR_IPC);
        nock_encode_options options = {.deltas = round & 1, .threads = 1 + (round % 5 == 0)};
        if (round % 4 > 1 && nock_compression_available(NOCK_LZ4)) options.compression = NOCK_LZ4;
        nock_ipc_encoder *encoder = nock_ipc_encoder_create(schema, &options, &err);
        const nock_batch *batches[3];
        nock_ipc_messages *messages[5] = {nock_ipc_encode_schema(encoder, &err)};
        for (int i = 0; i < 3; i++) {
            batches[i] = random_batch(schema, (int64_t)(round + (uint64_t)i) % 23,
                                      seed + (uint64_t)i, round);
            messages[i + 1] = nock_ipc_encode_batch(encoder, batches[i], &err);
        }
        messages[4] = nock_ipc_encode_end(encoder, &err);
        nock_ipc_encoder_release(encoder);
        nock_bytes written = {0}, encoded = {0};
        nock_stream *stream = nock_stream_of(schema, batches, 3, &err);
        nock_write(nock_sink_memory(&written), stream,
                   &(nock_write_options){.batch_rows = NOCK_BATCHES_AS_GIVEN,
                                         .deltas = options.deltas,
                                         .compression = options.compression},
                   &err);
        nock_stream_release(stream);
        for (int i = 0; i < 3; i++) nock_batch_release(batches[i]);
        for (int i = 0; i < 5; i++) append_messages(&encoded, messages[i]);
        assert_true(nock_bytes_equal(encoded, written));
        const int64_t pieces[] = {1, AS_WANTED, AT_RANDOM, INT64_MAX};
        for (int i = 0; i < 8; i++) {
            pushing self = {encoded, pieces[i / 2], i % 2, round, NULL};
            assert_same_batches(nock_read(source_of(written), NULL, &err),
                                pushed(&self, NULL, &err));
        }
        free((void *)encoded.data);
        free_bytes(written);
        nock_schema_release(schema);
    }
}

TEST(large_batches_decode_from_pieces_of_any_size) {
    nock_bytes bytes = trips_stream(60000, 15000);
    const int64_t pieces[] = {1001, 65536, 700000, AS_WANTED, AT_RANDOM, INT64_MAX};
    for (int i = 0; i < 12; i++) {
        pushing self = {bytes, pieces[i / 2], i % 2, 7, NULL};
        assert_same_batches(nock_read(source_of(bytes), NULL, &err), pushed(&self, NULL, &err));
    }
    free_bytes(bytes);
}

TEST(the_options_of_a_reader_apply) {
    nock_bytes bytes = trips_stream(100, 10);
    const nock_read_options options[] = {
        {.columns = (const char *const[]){"note", "city", NULL}},
        {.columns = (const char *const[]){"id", NULL}, .validation = NOCK_VALIDATE_STRICT},
        {.rows = &(nock_row_range){25, 61}},
        {.where = "id < 5 or id > 72", .columns = (const char *const[]){"city", NULL}},
        {.types = (const nock_type_choice[]){{.column = "city", .type = "utf8"}, {0}}},
    };
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        pushing self = {bytes, 5, false, 0, NULL};
        assert_same_batches(nock_read(source_of(bytes), &options[i], &err),
                            pushed(&self, &options[i], &err));
    }
    nock_read_options missing = {.columns = (const char *const[]){"fare", NULL}};
    assert_null(pushed(&(pushing){.rest = bytes, .piece = 5}, &missing, &err));
    assert_error(err, NOCK_MISUSE, "fare");
    assert_null(
        nock_ipc_decoder_create(&(nock_read_options){.rows = &(nock_row_range){-1, 9}}, &err));
    assert_error(err, NOCK_MISUSE, "from the end");
    assert_null(nock_ipc_decoder_create(&(nock_read_options){.file_type = "csv"}, &err));
    assert_error(err, NOCK_MISUSE, "only Arrow streams");
    free_bytes(bytes);
}

TEST(it_stops_at_the_end_marker_unless_told_to_go_on) {
    nock_bytes one = trips_stream(30, 10), two = join_bytes(one, one);
    for (int64_t piece = AS_WANTED; piece < 2000; piece += 1000) {
        pushing self = {.rest = two, .piece = piece};
        nock_stream *stream = pushed(&self, NULL, &err);
        for (nock_batch *batch; (batch = nock_stream_next(stream, &err));)
            nock_batch_release(batch);
        assert_int_equal(nock_ipc_decoder_position(self.decoder), one.size);
        assert_int_equal(nock_ipc_decoder_wanted(self.decoder), 0);
        if (piece == AS_WANTED) assert_int_equal(self.rest.size, one.size);
        nock_stream_release(stream);
    }
    nock_read_options options = {.ending = NOCK_END_OF_INPUT};
    assert_same_batches(nock_read(source_of(two), NULL, &err),
                        pushed(&(pushing){.rest = two, .piece = 1}, &options, &err));
    nock_bytes junk = join_bytes(one, nock_string("neither a stream nor a file"));
    assert_int_equal(
        read_trips(pushed(&(pushing){.rest = junk, .piece = 1}, &options, &err), 0, &err), 30);
    assert_int_equal(err.detail, NOCK_SECOND_STREAM);
    nock_error_clear(&err);
    free_bytes(junk);
    free_bytes(two);
    free_bytes(one);
}

TEST(an_input_that_ends_anywhere_gives_its_whole_batches_and_fails_as_the_reader_does) {
    nock_bytes bytes = trips_stream(20, 10);
    for (int64_t size = 0; size <= bytes.size; size++) {
        nock_bytes cut = {bytes.data, size}, rest = cut;
        nock_error theirs = {0};
        int64_t rows = read_trips(nock_read(trickle(&rest), NULL, &theirs), 0, &theirs);
        assert_int_equal(
            read_trips(pushed(&(pushing){.rest = cut, .piece = 3}, NULL, &err), 0, &err), rows);
        assert_int_equal(err.code, theirs.code);
        nock_error_clear(&err);
    }
    free_bytes(bytes);
}

TEST(a_schema_that_claims_a_body_does_not_swallow_the_stream) {
    nock_vector bytes = {0};
    nock_schema *schema = nock_schema_parse("id: int64", &err);
    nock_schema_message(&bytes, schema, (nock_metadata){0}, &err);
    nock_flat flat = {bytes.data + 8, bytes.size - 8, false};
    int64_t at = nock_flat_slot(&flat, nock_flat_table_at(&flat, 0), NOCK_MESSAGE_BODY_SIZE);
    assert_true(at > 0);
    nock_store_int64(bytes.data + 8 + at, 0, 1000);
    nock_bytes rest = {(const char *)bytes.data, bytes.size};
    read_trips(pushed(&(pushing){.rest = rest, .piece = 9}, NULL, &err), 0, &err);
    assert_error(err, NOCK_INVALID, "header at byte 0 is damaged");
    read_trips(nock_read(trickle(&rest), NULL, &err), 0, &err);
    assert_error(err, NOCK_INVALID, "header at byte 0 is damaged");
    nock_vector_free(&bytes);
    nock_schema_release(schema);
}

TEST(what_is_no_stream_is_refused_and_the_error_sticks) {
    nock_bytes file = trips_bytes(10, 10, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    const struct {
        nock_bytes bytes;
        nock_code code;
        const char *text;
    } cases[] = {{file, NOCK_UNSUPPORTED, "takes only streams"},
                 {nock_string("id,city\n1,Oslo\n"), NOCK_INVALID, "CSV"},
                 {{"\xFF\xFF\xFF\xFF\xF0\xFF\xFF\x7F", 8}, NOCK_LIMIT, "metadata_bytes"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        nock_ipc_decoder *decoder = nock_ipc_decoder_create(NULL, &err);
        void *copy = lent_copy(cases[i].bytes.data, cases[i].bytes.size);
        assert_false(
            nock_ipc_decoder_lend(decoder, copy, cases[i].bytes.size, give_back, copy, &err));
        assert_error(err, cases[i].code, cases[i].text);
        assert_null(nock_ipc_decoder_next(decoder, &err));
        assert_error(err, cases[i].code, cases[i].text);
        assert_false(nock_ipc_decoder_has_ended(decoder));
        nock_ipc_decoder_release(decoder);
    }
    assert_int_equal(loans, 0);
    free_bytes(file);
}

TEST(the_checksums_of_a_recording_are_verified) {
    nock_writer *writer =
        trips_writer(nock_sink_path("log.arrows"),
                     &(nock_write_options){.record = true, .batch_rows = 10}, &err);
    write_trips(writer, 0, 30, 10, &err);
    assert_true(nock_writer_finish(writer, &err));
    nock_bytes bytes = get_file("log.arrows");
    int64_t starts[3], ends[3];
    batch_bounds(bytes, starts, ends);
    pushing self = {bytes, AS_WANTED, true, 0, NULL}, again = self;
    assert_int_equal(read_trips(pushed(&self, NULL, &err), 0, &err), 30);
    assert_ok(err);
    ((char *)bytes.data)[ends[1] - 1] ^= 1;
    assert_int_equal(read_trips(pushed(&again, NULL, &err), 0, &err), 10);
    assert_error(err, NOCK_TRUNCATED, "torn");
    free_bytes(bytes);
}

static nock_ipc_encoder *encoder_for(const nock_batch *batch, bool self_contained,
                                     nock_error *error) {
    return nock_ipc_encoder_create(nock_batch_schema(batch),
                                   &(nock_encode_options){.self_contained = self_contained}, error);
}

static const void *ids_of(const nock_batch *batch) {
    return nock_array_buffer(nock_batch_column(batch, 0), 1).data;
}

TEST(a_body_is_copied_neither_by_the_encoder_nor_if_it_is_lent) {
    nock_batch *batch = trips(0, 16, &err);
    nock_ipc_encoder *encoder = encoder_for(batch, false, &err);
    nock_ipc_decoder *decoder =
        nock_ipc_decoder_create(&(nock_read_options){.zero_copy = true}, &err);
    feed_messages(decoder, nock_ipc_encode_schema(encoder, &err), &err);
    nock_ipc_messages *messages = nock_ipc_encode_batch(encoder, batch, &err);
    assert_int_equal(messages->count, 2);
    assert_int_equal(messages->items[0].kind, NOCK_IPC_DICTIONARY);
    assert_int_equal(messages->items[1].kind, NOCK_IPC_BATCH);
    assert_ptr_equal(messages->items[1].body[0].data, ids_of(batch));
    nock_ipc_decoder_feed_message(decoder, (nock_bytes){0}, (nock_bytes){0}, NULL, NULL, &err);
    feed_messages(decoder, messages, &err);
    nock_ipc_decoder_end_input(decoder);
    nock_batch *found = nock_ipc_decoder_next(decoder, &err);
    assert_null(nock_ipc_decoder_next(decoder, &err));
    assert_ok(err);
    assert_true(nock_ipc_decoder_has_ended(decoder));
    nock_ipc_decoder_release(decoder);
    assert_int_equal(loans, 2);
    assert_true(nock_batch_equal(found, batch));
    nock_batch_release(found);
    assert_int_equal(loans, 0);
    nock_ipc_encoder_release(encoder);
    nock_batch_release(batch);
}

TEST(a_claim_takes_no_memory_and_a_short_body_is_refused) {
    nock_batch *batch = trips(0, 1000, &err);
    nock_ipc_encoder *encoder = encoder_for(batch, false, &err);
    nock_ipc_messages *messages = nock_ipc_encode_batch(encoder, batch, &err);
    const nock_ipc_message *last = &messages->items[1];
    nock_bytes header = {last->header.data - 8, last->header.size + 8},
               claim = join_bytes(header, nock_string("x"));
    int64_t huge = 1LL << 50;
    memcpy(memmem(claim.data, (size_t)claim.size, &last->body_size, 8), &huge, 8);
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(NULL, &err);
    feed_messages(decoder, nock_ipc_encode_schema(encoder, &err), &err);
    nock_ipc_decoder_feed(decoder, claim.data, claim.size, &err);
    for (int64_t fed = 1; fed < 100000; fed += header.size) {
        assert_null(nock_ipc_decoder_next(decoder, &err));
        assert_int_equal(nock_ipc_decoder_wanted(decoder), huge - fed);
        assert_true(nock_ipc_decoder_feed(decoder, header.data, header.size, &err));
    }
    assert_false(nock_ipc_decoder_feed_message(decoder, header, last->body[0], NULL, NULL, &err));
    assert_error(err, NOCK_TRUNCATED, "a body of 8000 bytes, but its header describes");
    free_bytes(claim);
    nock_ipc_decoder_release(decoder);
    nock_ipc_messages_release(messages);
    nock_ipc_encoder_release(encoder);
    nock_batch_release(batch);
}

static void join_late(void *batch, nock_error *error) {
    nock_ipc_encoder *encoder = encoder_for(batch, true, error);
    nock_ipc_messages_release(nock_ipc_encode_batch(encoder, batch, error));
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(NULL, error);
    feed_messages(decoder, nock_ipc_encode_schema(encoder, error), error);
    feed_messages(decoder, nock_ipc_encode_batch(encoder, batch, error), error);
    nock_batch *found = nock_ipc_decoder_next(decoder, error);
    assert_true(error->code || nock_batch_equal(found, batch));
    nock_batch_release(found);
    nock_ipc_decoder_release(decoder);
    nock_ipc_encoder_release(encoder);
    assert_int_equal(loans, 0);
}

TEST(a_self_contained_batch_needs_only_the_schema) {
    for (uint64_t seed = 0, round = 0; round < 200; round++) {
        nock_schema *schema = random_schema(&seed, 3, 3, RANDOM_FOR_IPC);
        nock_batch *batch = random_batch(schema, 20, round, round);
        join_late(batch, &err);
        assert_ok(err);
        if (round < 5) fail_each_allocation(join_late, batch);
        nock_batch_release(batch);
        nock_schema_release(schema);
    }
}

TEST(a_batch_of_another_schema_is_refused_and_harms_nothing) {
    nock_batch *batch = trips(0, 5, &err);
    nock_schema *schema = nock_schema_parse("id: int8", &err);
    nock_batch *other = random_batch(schema, 5, 0, 0);
    nock_ipc_encoder *encoder = encoder_for(batch, false, &err);
    assert_null(nock_ipc_encode_batch(encoder, other, &err));
    assert_int_equal(err.detail, NOCK_FIELD_MISSING);
    nock_error_clear(&err);
    for (int64_t count = 2; count; count--) {
        nock_ipc_messages *messages = nock_ipc_encode_batch(encoder, batch, &err);
        assert_int_equal(messages->count, count);
        nock_ipc_messages_release(messages);
    }
    assert_null(nock_ipc_encoder_create(
        schema, &(nock_encode_options){.self_contained = true, .deltas = true}, &err));
    assert_error(err, NOCK_MISUSE, "deltas");
    nock_ipc_encoder_release(encoder);
    nock_batch_release(other);
    nock_batch_release(batch);
    nock_schema_release(schema);
}

static void decode_pieces(void *bytes, nock_error *error) {
    read_trips(pushed(&(pushing){*(nock_bytes *)bytes, 200, true, 0, NULL}, NULL, error), 0, error);
    assert_int_equal(loans, 0);
}

TEST(a_failed_allocation_leaks_nothing) {
    nock_bytes bytes = trips_stream(30, 10);
    fail_each_allocation(decode_pieces, &bytes);
    free_bytes(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_tables_encode_as_the_writer_does_and_decode_however_they_are_cut),
        cmocka_unit_test(large_batches_decode_from_pieces_of_any_size),
        cmocka_unit_test(the_options_of_a_reader_apply),
        cmocka_unit_test(it_stops_at_the_end_marker_unless_told_to_go_on),
        cmocka_unit_test(
            an_input_that_ends_anywhere_gives_its_whole_batches_and_fails_as_the_reader_does),
        cmocka_unit_test(a_schema_that_claims_a_body_does_not_swallow_the_stream),
        cmocka_unit_test(what_is_no_stream_is_refused_and_the_error_sticks),
        cmocka_unit_test(the_checksums_of_a_recording_are_verified),
        cmocka_unit_test(a_body_is_copied_neither_by_the_encoder_nor_if_it_is_lent),
        cmocka_unit_test(a_claim_takes_no_memory_and_a_short_body_is_refused),
        cmocka_unit_test(a_self_contained_batch_needs_only_the_schema),
        cmocka_unit_test(a_batch_of_another_schema_is_refused_and_harms_nothing),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
