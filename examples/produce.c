/* Hands generated rows to any Arrow library as an ArrowArrayStream. */
#include <nock/nock.h>

#include <stdio.h>

static nock_schema *schema;
static int64_t next_number;

static nock_batch *next_squares(void *context, nock_error *err) {
    (void)context;
    if (next_number == 3000) return NULL;
    nock_rows *rows = nock_rows_create(schema, err);
    for (int64_t n = next_number; n < next_number + 1000; n++)
        nock_rows_add(rows, NOCK_CELLS(nock_cell_int(n), nock_cell_int(n * n)), err);
    next_number += 1000;
    nock_batch *batch = nock_rows_finish(rows, err);
    nock_rows_release(rows);
    return batch;
}

static bool produce(struct ArrowArrayStream *out, nock_error *err) {
    schema = nock_schema_parse("n: int64, square: int64", err);
    nock_stream *stream = nock_stream_create(schema, next_squares, NULL, NULL, err);
    nock_schema_release(schema); /* the stream keeps it alive */
    return nock_stream_export(stream, out, err);
}

/* The consumer needs nothing but the C Stream Interface. */
int main(void) {
    nock_error err = {0};
    struct ArrowArrayStream stream;
    if (!produce(&stream, &err)) {
        fprintf(stderr, "%s\n", err.message);
        return 1;
    }
    int failure;
    for (struct ArrowArray batch; !(failure = stream.get_next(&stream, &batch)) && batch.release;) {
        const int64_t *squares = batch.children[1]->buffers[1];
        printf("%lld\n", (long long)squares[batch.children[1]->offset + batch.length - 1]);
        batch.release(&batch);
    }
    if (failure) fprintf(stderr, "%s\n", stream.get_last_error(&stream));
    stream.release(&stream);
    return failure != 0;
}
