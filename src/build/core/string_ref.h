/* Text or binary values that have been located, and copying their bytes. */
#ifndef NOCK_BUILD_CORE_STRING_REF_H
#define NOCK_BUILD_CORE_STRING_REF_H

#include "build/core/state.h"

/* A pointer to a string and its size, for views.c to store. */
typedef struct nock_string_ref {
    const uint8_t *data;
    int64_t size;
    /* The size, or NOCK_NEAR_END more if NOCK_SLACK bytes cannot be read at `data`. Copying a fixed
     * number saves a call and a branch on the size. */
    int64_t reach;
} nock_string_ref;

#define NOCK_NEAR_END (INT64_C(1) << 62)

NOCK_INLINE void nock_copy_string(uint8_t *to, const nock_string_ref *from) {
    if (NOCK_LIKELY(from->reach <= NOCK_SLACK))
        memcpy(to, from->data, NOCK_SLACK);
    else
        memcpy(to, from->data, (size_t)from->size);
}

/* Copies the values of more than `above` bytes end to end, neighbours with one call. */
void nock_copy_long_strings(uint8_t *to, const nock_string_ref *values, int64_t count,
                            int64_t above);

#endif
