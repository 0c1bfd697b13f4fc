/* The last bytes of a seekable input, which tell whether a writer has finished with it. */
#ifndef NOCK_IPC_READ_LAST_BYTES_H
#define NOCK_IPC_READ_LAST_BYTES_H

#include "base/input.h"
#include "ipc/wire/footer.h"

typedef struct nock_last_bytes {
    int64_t size;                   /* of the input when they were read */
    uint8_t bytes[NOCK_LAST_BYTES]; /* zeros stand for those that are missing */
} nock_last_bytes;

/* The bytes before the size that the input is known to have. */
nock_last_bytes nock_last_bytes_read(const nock_input *input, nock_error *err);

/* Takes the size of a file anew, and the bytes before it, until the size stays the same. */
nock_last_bytes nock_last_bytes_refresh(nock_input *input, nock_error *err);

static inline bool nock_last_bytes_are(const nock_last_bytes *last, const void *bytes,
                                       int64_t size) {
    return !memcmp(last->bytes + NOCK_LAST_BYTES - size, bytes, (size_t)size);
}

/* Whether they hold the record of an unfinished file or stream that starts at `start`. */
static inline bool nock_last_bytes_record(const nock_last_bytes *last, int64_t start, bool is_file,
                                          nock_unfinished *record) {
    return nock_ends_unfinished(last->bytes + NOCK_LAST_BYTES, last->size - start, is_file, record);
}

#endif
