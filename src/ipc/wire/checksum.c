#include "ipc/wire/checksum.h"

#define XXH_NO_INLINE_HINTS 1
#include <xxhash.h>

_Static_assert(sizeof(XXH3_state_t) <= sizeof(nock_checksum_state), "XXH3's state has room");
_Static_assert(_Alignof(XXH3_state_t) <= 64, "XXH3's state is aligned");

void nock_checksum_start(nock_checksum_state *state) {
    memset(state, 0, sizeof *state);
    XXH3_64bits_reset((XXH3_state_t *)state);
}

void nock_checksum_add(nock_checksum_state *state, const void *bytes, int64_t size) {
    XXH3_64bits_update((XXH3_state_t *)state, bytes, (size_t)size);
}

uint64_t nock_checksum_finish(const nock_checksum_state *state) {
    return XXH3_64bits_digest((const XXH3_state_t *)state);
}

nock_checksum nock_checksum_make(const nock_vector *header, nock_body_part *const *parts,
                                 int64_t count, int64_t synced) {
    nock_checksum_state state;
    nock_checksum_start(&state);
    nock_checksum_add(&state, header->data, header->size);
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, parts[i]->buffers); j++) {
            nock_buffer buffer = NOCK_ITEMS(nock_buffer, parts[i]->buffers)[j];
            nock_checksum_add(&state, buffer.data, buffer.size);
            nock_checksum_add(&state, nock_zeros, -buffer.size & 7);
        }
    }
    nock_checksum made = {.checksum = nock_checksum_finish(&state), .synced = synced};
    memcpy(made.mark, NOCK_CHECKSUM_MARK, sizeof made.mark);
    return made;
}
