/* Sends and receives batches over a non-blocking socket pair, and waits only in poll(). */
#include <nock/nock.h>

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

enum { BATCHES = 20, ROWS = 50000 };
static nock_error err;
static long long batches, rows, sum;

/* The messages of batch `i`, then the end marker, then nothing. */
static nock_ipc_messages *produce(nock_ipc_encoder *encoder, const nock_schema *schema, int64_t i) {
    if (i >= BATCHES) return i == BATCHES ? nock_ipc_encode_end(encoder, &err) : NULL;
    nock_rows *builder = nock_rows_create(schema, &err);
    for (int64_t n = i * ROWS; n < (i + 1) * ROWS; n++)
        nock_rows_add(builder, NOCK_CELLS(nock_cell_int(n)), &err);
    nock_batch *batch = nock_rows_finish(builder, &err);
    nock_ipc_messages *messages = nock_ipc_encode_batch(encoder, batch, &err);
    nock_batch_release(batch);
    nock_rows_release(builder);
    return messages;
}

/* Sends what the socket takes of the piece that byte `sent` is in, and returns how much. */
static int64_t send_some(int fd, const nock_ipc_messages *messages, int64_t sent) {
    const nock_bytes *piece = messages->pieces;
    for (; sent >= piece->size; piece++) sent -= piece->size;
    ssize_t size = send(fd, piece->data + sent, (size_t)(piece->size - sent), MSG_NOSIGNAL);
    if (size < 0 && errno != EAGAIN) nock_fail_os(&err, errno, "cannot send");
    return size < 0 ? 0 : size;
}

static void receive_some(int fd, nock_ipc_decoder *decoder) {
    char buffer[65536];
    ssize_t size = recv(fd, buffer, sizeof buffer, 0);
    if (size < 0 && errno != EAGAIN) nock_fail_os(&err, errno, "cannot receive");
    if (size > 0) nock_ipc_decoder_feed(decoder, buffer, size, &err);
    if (size == 0) nock_ipc_decoder_end_input(decoder);
    for (nock_batch *batch; (batch = nock_ipc_decoder_next(decoder, &err)); batches++) {
        for (int64_t i = 0, n; i < nock_batch_length(batch); i++, rows++)
            if (nock_get_int64(nock_batch_column(batch, 0), i, &n, &err)) sum += n;
        nock_batch_release(batch);
    }
}

int main(void) {
    int ends[2] = {-1, -1};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends))
        nock_fail_os(&err, errno, "cannot make a socket pair");
    nock_schema *schema = nock_schema_parse("n: int64", &err);
    nock_ipc_encoder *encoder = nock_ipc_encoder_create(schema, NULL, &err);
    nock_ipc_decoder *decoder = nock_ipc_decoder_create(NULL, &err);
    nock_ipc_messages *outgoing = nock_ipc_encode_schema(encoder, &err);
    for (int64_t next = 0, sent = 0; !err.code && !nock_ipc_decoder_has_ended(decoder);) {
        struct pollfd events[] = {{outgoing ? ends[0] : -1, POLLOUT, 0}, {ends[1], POLLIN, 0}};
        if (poll(events, 2, -1) < 0 && errno != EINTR) nock_fail_os(&err, errno, "cannot poll");
        if (events[1].revents) receive_some(ends[1], decoder);
        if (!outgoing || !events[0].revents) continue;
        if ((sent += send_some(ends[0], outgoing, sent)) < outgoing->size) continue;
        nock_ipc_messages_release(outgoing);
        outgoing = produce(encoder, schema, next++);
        sent = 0;
    }
    nock_ipc_messages_release(outgoing);
    nock_ipc_decoder_release(decoder);
    nock_ipc_encoder_release(encoder);
    nock_schema_release(schema);
    if (err.code) fprintf(stderr, "%s\n", err.message);
    if (!err.code) printf("%lld batches, %lld rows, sum %lld\n", batches, rows, sum);
    return err.code != NOCK_OK;
}
