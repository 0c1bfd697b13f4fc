/* Making the view of a value. */
#ifndef NOCK_ARRAY_VIEW_H
#define NOCK_ARRAY_VIEW_H

#include "array/array.h"

/* A long value lies at `offset` in `buffer`. Unless `is_near_end` is set, NOCK_VIEW_INLINE bytes
 * are read whatever the size, so that no branch depends on it. */
NOCK_INLINE void nock_store_view(nock_view *view, const uint8_t *bytes, int64_t size,
                                 bool is_near_end, uint64_t buffer, uint64_t offset) {
    static const uint8_t ramp[24] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    uint8_t start[NOCK_VIEW_INLINE];
    if (NOCK_UNLIKELY(is_near_end) && size < NOCK_VIEW_INLINE) {
        memset(start, 0, sizeof start);
        bytes = size ? memcpy(start, bytes, (size_t)size) : start;
    }
    const uint8_t *mask = ramp + NOCK_VIEW_INLINE - nock_min(size, NOCK_VIEW_INLINE);
    uint64_t prefix = nock_load_uint32(bytes, 0) & nock_load_uint32(mask, 0);
    uint64_t rest = nock_load_uint64(bytes + 4, 0) & nock_load_uint64(mask + 4, 0);
    uint64_t outside = 0 - (uint64_t)(size > NOCK_VIEW_INLINE);
    nock_store_uint64(view, 0, (uint64_t)size | prefix << 32);
    nock_store_uint64(view, 1, (rest & ~outside) | ((buffer | offset << 32) & outside));
}

#endif
