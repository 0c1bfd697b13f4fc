/* A user's program: copies the Arrow file IN to OUT. */
#include <nock/nock.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    nock_error err = {0};
    nock_stream *input = nock_open(argv[1], NULL, &err);
    nock_write(nock_sink_path(argv[2]), input, NULL, &err);
    nock_stream_release(input);
    if (err.code) fprintf(stderr, "error %d: %s\n", err.code, err.message);
    return err.code != NOCK_OK;
}
