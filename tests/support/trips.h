/* A table whose rows follow from their numbers, and the files that IPC tests make of it. */
#ifndef NOCK_TESTS_TRIPS_H
#define NOCK_TESTS_TRIPS_H

#include "support/check.h"

/* id: int64, city: a dictionary that gains an entry every 7 rows, note: utf8 with nulls. Each batch
 * has a dictionary of its own. */
nock_batch *trips(int64_t first, int64_t count, nock_error *err);

/* Writes rows [first, first + count), in batches of `each`. */
void write_trips(nock_writer *writer, int64_t first, int64_t count, int64_t each, nock_error *err);

/* A writer of that table. */
nock_writer *trips_writer(nock_sink sink, const nock_write_options *options, nock_error *err);

/* Rows [0, count) as IPC bytes, in batches of `each`. */
nock_bytes trips_bytes(int64_t count, int64_t each, nock_write_options options);

/* Reads and releases a stream, fails the test unless its rows are those from `first` on, and
 * returns how many came before its end or its error. */
int64_t read_trips(nock_stream *stream, int64_t first, nock_error *err);

/* Where each record batch of valid IPC bytes starts and ends. Returns how many there are. */
int64_t batch_bounds(nock_bytes bytes, int64_t *starts, int64_t *ends);

static inline nock_source source_of(nock_bytes bytes) {
    return nock_source_memory(bytes.data, bytes.size);
}
static inline void free_bytes(nock_bytes bytes) { nock_free((void *)bytes.data); }
nock_bytes join_bytes(nock_bytes a, nock_bytes b);

/* A source that can only be read in order, a few bytes at a time. It uses up `*rest`. */
nock_source trickle(nock_bytes *rest);

/* Group set-up and tear-down: the tests run in an empty folder of their own. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);
int files_in_folder(void);
void put_file(const char *path, nock_bytes bytes);
nock_bytes get_file(const char *path);
void assert_file_holds(const char *path, nock_bytes bytes);

#endif
