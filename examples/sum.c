/* Sums two float64 columns of a file and reads no other: example_sum FILE COLUMN COLUMN */
#include <nock/nock.h>

#include <stdio.h>

int main(int argc, char **argv) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s FILE COLUMN COLUMN\n", argv[0]);
        return 2;
    }
    nock_error err = {0};
    const char *columns[] = {argv[2], argv[3], NULL};
    nock_stream *stream = nock_open(argv[1], &(nock_read_options){.columns = columns}, &err);
    double totals[2] = {0, 0};
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        for (int c = 0; c < 2; c++) {
            nock_float64_span column = nock_array_float64(nock_batch_column(batch, c), &err);
            for (int64_t i = 0; i < column.length; i++)
                if (nock_is_valid(column.validity, i)) totals[c] += column.values[i];
        }
    nock_stream_release(stream);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    if (!err.code) printf("%.15g %.15g\n", totals[0], totals[1]);
    return err.code != NOCK_OK;
}
