/* Opening and following a file again and again while another thread appends to it or records. */
#include "support/trips.h"

#include <stdatomic.h>

enum { ROUNDS = 20, BATCH_ROWS = 40, ROUND_ROWS = 3 * BATCH_ROWS };

typedef struct job {
    nock_write_options options;
    atomic_long committed;
    atomic_bool is_done;
    nock_error err;
} job;

/* Before each append that succeeds comes one that is abandoned, and so cut off again. */
static void *append(void *context) {
    job *self = context;
    for (int i = 0; i < 2 * ROUNDS; i++) {
        nock_writer *writer = trips_writer(nock_sink_path("trips"), &self->options, &self->err);
        write_trips(writer, self->committed + (i % 2 ? 0 : 5), ROUND_ROWS, BATCH_ROWS, &self->err);
        nock_writer_flush(writer, &self->err);
        if (i % 2 == 0)
            nock_writer_release(writer);
        else if (nock_writer_finish(writer, &self->err))
            self->committed += ROUND_ROWS;
    }
    self->is_done = true;
    return NULL;
}

typedef struct recording {
    job *job;
    nock_writer *writer;
} recording;

static void *record(void *context) {
    recording *self = context;
    nock_error *err = &self->job->err;
    for (int i = 0; i < 5 * ROUNDS; i++) {
        write_trips(self->writer, self->job->committed, BATCH_ROWS, BATCH_ROWS, err);
        if ((i % 10 ? nock_writer_flush : nock_writer_sync)(self->writer, err))
            self->job->committed += BATCH_ROWS;
        sched_yield();
    }
    nock_writer_finish(self->writer, err);
    self->job->is_done = true;
    return NULL;
}

static void start_target(job *self, unsigned kind) {
    nock_write_options options = {
        .framing = 1 + kind % 2, .deltas = kind / 2, .batch_rows = BATCH_ROWS, .threads = 1};
    nock_bytes bytes = trips_bytes(ROUND_ROWS, BATCH_ROWS, options);
    put_file("trips", bytes);
    free_bytes(bytes);
    options.append = true;
    *self = (job){.options = options, .committed = ROUND_ROWS};
}

/* Each reader must see whole commits, all that came before it, and the same rows each time. */
static void read_until_done(job *self, int64_t rows_per_commit) {
    for (int i = 0; !self->is_done; i++) {
        nock_error err = {0};
        int64_t least = self->committed;
        nock_reader *reader =
            nock_reader_open((i % 2 ? mapped_if_it_can_be_cut : nock_source_path)("trips"),
                             &(nock_read_options){.threads = 1}, &err);
        int64_t rows = nock_reader_row_count(reader, &err);
        assert_ok(err);
        assert_true(rows >= least && rows % rows_per_commit == 0);
        int64_t first = i % 16 < 2 ? 0 : rows - BATCH_ROWS;
        nock_stream *stream = nock_reader_stream(reader, &(nock_row_range){first, INT64_MAX}, &err);
        int64_t seen = read_trips(stream, first, &err);
        assert_ok(err);
        assert_int_equal(seen, rows - first);
        nock_reader_release(reader);
    }
}

TEST(readers_see_whole_appends_while_they_run) {
    for (unsigned kind = 0; kind < 4; kind++) {
        static job self;
        pthread_t thread;
        start_target(&self, kind);
        assert_int_equal(pthread_create(&thread, NULL, append, &self), 0);
        read_until_done(&self, ROUND_ROWS);
        pthread_join(thread, NULL);
        assert_ok(self.err);
    }
}

static bool look_again(void *context) {
    (void)context;
    sched_yield();
    return true;
}

TEST(readers_and_followers_see_every_flush_of_a_recording) {
    for (unsigned kind = 0; kind < 8; kind++) {
        static job self;
        static recording recorder = {.job = &self};
        nock_error err = {0};
        pthread_t thread;
        start_target(&self, kind % 4);
        self.options.record = true;
        recorder.writer = trips_writer(nock_sink_path("trips"), &self.options, &err);
        assert_ok(err);
        assert_int_equal(pthread_create(&thread, NULL, record, &recorder), 0);
        if (kind < 4) {
            read_until_done(&self, BATCH_ROWS);
        } else {
            int64_t rows = read_trips(
                nock_open("trips", &(nock_read_options){.follow = look_again}, &err), 0, &err);
            assert_ok(err);
            assert_int_equal(rows, ROUND_ROWS + 5 * ROUNDS * BATCH_ROWS);
        }
        pthread_join(thread, NULL);
        assert_ok(self.err);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(readers_see_whole_appends_while_they_run),
        cmocka_unit_test(readers_and_followers_see_every_flush_of_a_recording),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
