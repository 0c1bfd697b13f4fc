/* What recovery saves is a valid file with the rows that it reports. Appending to the same bytes
 * and giving up leaves them as they were. */
#include "fuzz.h"

#include <unistd.h>

static int64_t count_rows(nock_stream *stream, nock_error *err) {
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        rows += nock_batch_length(batch);
    nock_stream_release(stream);
    return rows;
}

static void try_append(const uint8_t *data, size_t size, const nock_schema *schema) {
    nock_error err = {0};
    char path[] = "append-XXXXXX";
    int fd = mkstemp(path);
    require(fd >= 0 && write(fd, data, size) == (ssize_t)size, "no scratch file", &err);
    nock_writer_release(nock_create(
        path, schema, &(nock_write_options){.append = true, .threads = 1, .limits = FUZZ_LIMITS},
        &err));
    uint8_t *left = malloc(size + 1);
    require(left && pread(fd, left, size + 1, 0) == (ssize_t)size && !memcmp(left, data, size),
            "the file changed", &err);
    free(left);
    close(fd);
    unlink(path);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    nock_error err = {0};
    nock_recovery report;
    nock_bytes saved = {0};
    nock_write_options options = {
        .threads = 1, .limits = FUZZ_LIMITS, .batch_rows = NOCK_BATCHES_AS_GIVEN};
    if (!nock_recover(nock_source_memory(data, (int64_t)size), nock_sink_memory(&saved), &options,
                      &report, &err))
        return 0;
    require(report.lost_bytes >= 0 && report.lost_bytes <= (int64_t)size, "the bytes do not add up",
            &err);
    nock_stream *stream = nock_read(nock_source_memory(saved.data, saved.size),
                                    &(nock_read_options){.threads = 1}, &err);
    if (size % 4 == 0) try_append(data, size, nock_stream_schema(stream));
    require(count_rows(stream, &err) == report.rows && !err.code, "reading back", &err);
    nock_free((void *)saved.data);
    return 0;
}
