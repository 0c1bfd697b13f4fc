/* What the fuzz targets share. */
#ifndef NOCK_FUZZ_H
#define NOCK_FUZZ_H

#include <nock/nock.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Low, so that the time goes into new inputs and not into spelling out large ones. */
static const nock_limits FUZZ_LIMITS = {
    .batch_bytes = 1 << 22, .expanded_values = 1 << 12, .expanded_bytes = 1 << 20};

static inline void require(bool holds, const char *what, const nock_error *err) {
    if (holds) return;
    (void)fprintf(stderr, "%s: %s\n", what, err->message);
    abort();
}

static inline bool discard(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)context, (void)bytes, (void)size, (void)err;
    return true;
}

/* A read callback whose context is the nock_bytes that are left. */
static inline int64_t read_in_order(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    nock_bytes *rest = context;
    if (size > rest->size) size = rest->size;
    memcpy(buffer, rest->data, (size_t)size);
    *rest = (nock_bytes){rest->data + size, rest->size - size};
    return size;
}

#endif
