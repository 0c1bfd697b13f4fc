/* Seeded series of writes of every size, to a file and to a callback. */
#include "base/outputs.h"
#include "support/numbers.h"

enum { STEPS = 24, MOST_BUFFERS = 5, MOST_BYTES = 600 << 10 };

static uint8_t noise[2 * MOST_BYTES];

/* Some sizes end at the end of a block, or next to it. */
static nock_buffer random_buffer(uint64_t *seed, int64_t position) {
    int64_t to_end = NOCK_OUTPUT_BLOCK - position % NOCK_OUTPUT_BLOCK;
    int64_t sizes[] = {random_below(seed, 20), random_below(seed, 5000),
                       random_below(seed, MOST_BYTES),
                       nock_max(to_end + random_below(seed, 17) - 8, 0)};
    int64_t size = sizes[random_below(seed, 4)];
    return (nock_buffer){noise + random_below(seed, MOST_BYTES), size};
}

static void write_body(nock_output *output, uint64_t *seed, nock_vector *all, nock_error *err) {
    nock_buffer buffers[MOST_BUFFERS];
    int64_t count = random_below(seed, MOST_BUFFERS + 1), start = all->size;
    for (int64_t i = 0; i < count; i++) {
        buffers[i] = random_buffer(seed, all->size);
        nock_vector_append(all, buffers[i].data, buffers[i].size, err);
        nock_vector_append(all, nock_zeros, -buffers[i].size & 7, err);
    }
    nock_output_begin_body(output, all->size - start, count, err);
    nock_output_add_buffers(output, buffers, count, err);
    nock_output_end_body(output, err);
}

TEST(a_file_gets_every_byte_and_between_flushes_only_whole_blocks) {
    for (uint64_t number = 1; number <= 20; number++) {
        uint64_t seed = number;
        for (size_t i = 0; i < sizeof noise; i++) noise[i] = (uint8_t)random_next(&seed);
        nock_error err = {0};
        nock_vector all = {0};
        nock_output *output = nock_output_open(nock_sink_path("out"), &err);
        for (int64_t step = 0, flushed = 0; step < STEPS; step++) {
            int64_t kind = random_below(&seed, 7);
            if (!kind) {
                nock_output_flush(output, &err);
                flushed = all.size;
            } else if (kind < 4) {
                nock_buffer one = random_buffer(&seed, all.size);
                nock_vector_append(&all, one.data, one.size, &err);
                nock_output_write(output, one.data, one.size, &err);
            } else {
                write_body(output, &seed, &all, &err);
            }
            assert_ok(err);
            assert_int_equal(output->position, all.size);
            assert_int_equal(nock_output_sent(output),
                             nock_max(flushed, all.size - all.size % NOCK_OUTPUT_BLOCK));
        }
        assert_true(nock_output_finish(output, &err));
        assert_file_holds("out", (nock_bytes){(const char *)all.data, all.size});
        unlink("out");
        nock_vector_free(&all);
    }
}

static bool count_call(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)bytes, (void)size, (void)err;
    ++*(int *)context;
    return true;
}

/* A recording relies on this to commit the few rows between two flushes together. */
TEST(a_callback_gets_small_writes_only_when_they_are_flushed) {
    nock_error err = {0};
    int calls = 0;
    nock_output *output = nock_output_open(nock_sink_callback(count_call, &calls), &err);
    for (int flushes = 0; flushes < 20; flushes++) {
        for (int i = 0; i < 50; i++) nock_output_write(output, noise, 1000, &err);
        assert_int_equal(calls, flushes);
        nock_output_flush(output, &err);
    }
    assert_true(nock_output_finish(output, &err));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_gets_every_byte_and_between_flushes_only_whole_blocks),
        cmocka_unit_test(a_callback_gets_small_writes_only_when_they_are_flushed),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
