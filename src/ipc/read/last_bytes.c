#include "ipc/read/last_bytes.h"

enum { MOST_TRIES = 100 };

nock_last_bytes nock_last_bytes_read(const nock_input *input, nock_error *err) {
    nock_last_bytes last = {.size = input->size};
    int64_t count = nock_min(input->size, NOCK_LAST_BYTES);
    uint8_t *to = last.bytes + NOCK_LAST_BYTES - count;
    if (input->fd < 0)
        memcpy(to, input->memory + input->size - count, (size_t)count);
    else
        nock_input_read_some(input, to, count, input->size - count, err);
    return last;
}

nock_last_bytes nock_last_bytes_refresh(nock_input *input, nock_error *err) {
    for (int tries = 1;; tries++) {
        nock_last_bytes last = nock_last_bytes_read(input, err);
        if (!nock_input_refresh(input, err) || input->size == last.size || tries == MOST_TRIES)
            return last;
    }
}
