/* What the tests of appending and recording share. */
#ifndef NOCK_TESTS_IPC_REPAIR_TARGETS_H
#define NOCK_TESTS_IPC_REPAIR_TARGETS_H

#include "base/vector.h"
#include "support/trips.h"

#define EACH_FRAMING(framing)                                                                      \
    for (nock_framing framing = NOCK_FRAMING_FILE; (framing) <= NOCK_FRAMING_STREAM; (framing)++)

static const nock_write_options APPEND = {.append = true, .batch_rows = 10, .threads = 1};

static inline nock_write_options recording_in(nock_framing framing) {
    return (nock_write_options){
        .framing = framing, .append = true, .record = true, .batch_rows = 10, .threads = 1};
}

/* Returns the bytes that were cut off. */
static inline int64_t append_trips(const char *path, int64_t first, int64_t count,
                                   nock_error *err) {
    nock_writer *writer = trips_writer(nock_sink_path(path), &APPEND, err);
    int64_t torn = nock_writer_torn_bytes(writer);
    write_trips(writer, first, count, 10, err);
    nock_writer_finish(writer, err);
    return torn;
}

static inline int64_t rows_read_with(const char *path, nock_read_options options) {
    nock_error err = {0};
    options.threads = 1;
    int64_t rows = read_trips(nock_open(path, &options, &err), 0, &err);
    assert_ok(err);
    return rows;
}

static inline int64_t committed_rows(const char *path) {
    return rows_read_with(path, (nock_read_options){0});
}

/* The rows of a target that must be finished and faultless. */
static inline int64_t rows_in(const char *path) {
    return rows_read_with(path, (nock_read_options){.validation = NOCK_VALIDATE_STRICT});
}

static inline int64_t recovered_rows(const char *path, nock_recovery *report) {
    nock_error err = {0};
    nock_read_options options = {.threads = 1};
    int64_t rows =
        read_trips(nock_salvage(nock_source_path(path), &options, report, &err), 0, &err);
    assert_ok(err);
    return rows;
}

static inline bool add_to_vector(void *context, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(context, bytes, size, err);
}

/* Rows in batches of 10 as a sink that cannot seek gets them: a file has deltas, and a copy of its
 * dictionary behind the end marker. */
static inline nock_bytes trips_in_one_pass(int64_t count, nock_write_options options) {
    nock_error err = {0};
    nock_vector bytes = {0};
    options.batch_rows = 10;
    nock_writer *writer = trips_writer(nock_sink_callback(add_to_vector, &bytes), &options, &err);
    write_trips(writer, 0, count, 10, &err);
    assert_true(nock_writer_finish(writer, &err));
    return (nock_bytes){(const char *)bytes.data, bytes.size};
}

/* The bytes that a kill leaves of a target of 30 rows to which 100 were being appended. */
static inline nock_bytes killed_append(nock_framing framing) {
    nock_error err = {0};
    nock_bytes old = trips_in_one_pass(30, (nock_write_options){.framing = framing});
    put_file("killed", old);
    nock_writer *writer = trips_writer(nock_sink_path("killed"), &APPEND, &err);
    write_trips(writer, 30, 100, 10, &err);
    assert_true(nock_writer_flush(writer, &err));
    nock_bytes bytes = get_file("killed");
    nock_writer_release(writer);
    assert_file_holds("killed", old);
    free_bytes(old);
    return bytes;
}

#endif
