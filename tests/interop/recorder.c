/* Records the batches of the standard input in the file that is named, and prints a line after each
 * flush. */
#include <nock/nock.h>
#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    nock_error err = {0};
    nock_stream *input = nock_read(nock_source_fd(0), &(nock_read_options){.threads = 1}, &err);
    nock_write_options options = {.append = true, .record = true};
    nock_writer *writer = nock_create(argv[1], nock_stream_schema(input), &options, &err);
    for (nock_batch *batch; (batch = nock_stream_next(input, &err)); nock_batch_release(batch)) {
        nock_writer_write(writer, batch, &err);
        if (nock_writer_flush(writer, &err)) (void)puts("flushed");
        (void)fflush(stdout);
    }
    nock_writer_finish(writer, &err);
    nock_stream_release(input);
    if (err.code) (void)fprintf(stderr, "%s\n", err.message);
    return err.code != NOCK_OK;
}
