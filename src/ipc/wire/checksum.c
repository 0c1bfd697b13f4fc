#include "ipc/wire/checksum.h"

#define XXH_NO_INLINE_HINTS 1
#include <xxhash.h>

enum { HASHED_AT_ONCE = 256 << 10 };

nock_checksum nock_checksum_make(const nock_vector *header, nock_body_part *const *pieces,
                                 int64_t count, int64_t synced) {
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    XXH3_64bits_update(&state, header->data, (size_t)header->size);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, pieces[i]->buffers); j++) {
            nock_buffer buffer = NOCK_ITEMS(nock_buffer, pieces[i]->buffers)[j];
            XXH3_64bits_update(&state, buffer.data, (size_t)buffer.size);
            XXH3_64bits_update(&state, nock_zeros, (size_t)(-buffer.size & 7));
        }
    }
    nock_checksum seal = {.checksum = XXH3_64bits_digest(&state), .synced = synced};
    memcpy(seal.mark, NOCK_SEAL_MARK, sizeof seal.mark);
    return seal;
}

static void hash_range(XXH3_state_t *state, nock_window *window, int64_t from, int64_t to,
                       nock_error *err) {
    for (int64_t shown = 1; shown && from < to; from += shown) {
        shown = nock_window_show(window, from, nock_min(to - from, HASHED_AT_ONCE), err);
        if (shown) XXH3_64bits_update(state, nock_window_at(window, from), (size_t)shown);
    }
}

bool nock_checksum_holds(nock_window *window, const nock_message *message,
                         const nock_checksum *seal, nock_error *err) {
    XXH3_state_t state = {0};
    XXH3_64bits_reset(&state);
    int64_t body = nock_message_body(message);
    hash_range(&state, window, message->offset, body - (int64_t)sizeof *seal, err);
    hash_range(&state, window, body, nock_message_end(message), err);
    return XXH3_64bits_digest(&state) == seal->checksum;
}
