/* A plug-in that leaves idle workers behind. */
#include <nock/nock.h>

int work(void) {
    nock_error err = {0};
    nock_stream *input = nock_open("large.arrows", NULL, &err);
    nock_write_options options = {.compression = NOCK_ZSTD, .threads = 4};
    nock_write(nock_sink_path("out.arrow"), input, &options, &err);
    nock_stream_release(input);
    return (int)err.code;
}
