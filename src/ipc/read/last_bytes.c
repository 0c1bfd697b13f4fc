#include "ipc/read/last_bytes.h"

enum { MOST_TRIES = 100 };

nock_last_bytes nock_last_bytes_read(const nock_input *input, nock_error *err) {
    nock_last_bytes last = {.size = input->size};
    int64_t count = nock_min(input->size, NOCK_LAST_BYTES);
    uint8_t *to = last.bytes + NOCK_LAST_BYTES - count;
    if (input->fd < 0 && !input->read_at)
        memcpy(to, input->memory + input->size - count, (size_t)count);
    else
        nock_input_read_some(input, to, count, input->size - count, err);
    return last;
}

/* The size alone does not show that the bytes were the last: an append that is abandoned and tried
 * again brings the same size back. So one byte more is asked for, which must be missing. */
nock_last_bytes nock_last_bytes_refresh(nock_input *input, nock_error *err) {
    for (int tries = 1;; tries++) {
        nock_last_bytes last = {.size = input->size};
        uint8_t bytes[NOCK_LAST_BYTES + 1];
        int64_t count = nock_min(last.size, NOCK_LAST_BYTES);
        int64_t got = nock_input_read_some(input, bytes, count + 1, last.size - count, err);
        if (got >= count) memcpy(last.bytes + NOCK_LAST_BYTES - count, bytes, (size_t)count);
        if (err->code || !nock_input_refresh(input, err) ||
            (got == count && input->size == last.size) || tries == MOST_TRIES)
            return last;
    }
}
