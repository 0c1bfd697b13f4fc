/* A growing buffer of bytes, for text and for arrays of any one struct. Zeroed means empty. */
#ifndef NOCK_BASE_VECTOR_H
#define NOCK_BASE_VECTOR_H

#include "base/memory.h"

typedef struct nock_vector {
    uint8_t *data; /* from nock_alloc() */
    int64_t size, capacity;
} nock_vector;

#define NOCK_ITEMS(type, vector) ((type *)(void *)(vector).data)
#define NOCK_ITEM_COUNT(type, vector) ((vector).size / (int64_t)sizeof(type))

bool nock_vector_grow(nock_vector *vector, int64_t more, nock_error *err);

/* Makes room for `more` bytes behind `size`. */
static inline bool nock_vector_reserve(nock_vector *vector, int64_t more, nock_error *err) {
    return more < vector->capacity - vector->size || nock_vector_grow(vector, more, err);
}

/* Adds `size` uninitialised bytes and returns them. */
static inline void *nock_vector_extend(nock_vector *vector, int64_t size, nock_error *err) {
    if (!nock_vector_reserve(vector, size, err)) return NULL;
    vector->size += size;
    return vector->data + vector->size - size;
}

static inline bool nock_vector_append(nock_vector *vector, const void *bytes, int64_t size,
                                      nock_error *err) {
    void *end = nock_vector_extend(vector, size, err);
    if (end && size) memcpy(end, bytes, (size_t)size);
    return end != NULL;
}

bool nock_vector_print(nock_vector *vector, nock_error *err, const char *format, ...)
    NOCK_PRINTF(3, 4);

/* Hands the bytes over as a C string and empties the vector; NULL if `err` is set. */
char *nock_vector_take_text(nock_vector *vector, nock_error *err);

void nock_vector_free(nock_vector *vector);

#endif
