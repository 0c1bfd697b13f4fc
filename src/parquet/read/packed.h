/* Varints and bit-packed integers, which the encodings of a page are made of. */
#ifndef NOCK_PARQUET_READ_PACKED_H
#define NOCK_PARQUET_READ_PACKED_H

#include "base/bitmap.h"

enum {
    /* This many bytes can be read behind every page, and written behind every buffer. */
    NOCK_PARQUET_SLACK = 256,
    /* The most levels or values that are decoded in one step, so that they stay in the cache. */
    NOCK_PARQUET_BLOCK = 2048,
    /* The integers that an array for one block has room for. */
    NOCK_PARQUET_BLOCK_ROOM = NOCK_PARQUET_BLOCK + 16,
    /* One load of a word has this many bits, at whichever bit they start. */
    NOCK_PARQUET_BITS_IN_LOAD = 56
};

/* The bytes of a page that are still to be read. */
typedef struct nock_parquet_cursor {
    const uint8_t *at, *end;
} nock_parquet_cursor;

static inline int64_t nock_parquet_left(nock_parquet_cursor bytes) { return bytes.end - bytes.at; }

/* Takes `size` bytes, which may be any number, off the front. Returns NULL if they are missing. */
static inline const uint8_t *nock_parquet_take(nock_parquet_cursor *bytes, int64_t size) {
    if (size < 0 || size > nock_parquet_left(*bytes)) return NULL;
    bytes->at += size;
    return bytes->at - size;
}

static inline bool nock_parquet_take_varint(nock_parquet_cursor *bytes, uint64_t *value) {
    *value = 0;
    for (int shift = 0; shift < 64 && bytes->at < bytes->end; shift += 7) {
        uint8_t byte = *bytes->at++;
        *value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80) return true;
    }
    return false;
}

/* The integer of 0 to 64 bits that starts at `bit`. */
NOCK_INLINE uint64_t nock_parquet_packed_at(const uint8_t *packed, int64_t bit, int width) {
    if (width > NOCK_PARQUET_BITS_IN_LOAD) return nock_bitmap_word(packed, bit, width);
    return nock_load_uint64(packed + (bit >> 3), 0) >> (bit & 7) & ((UINT64_C(1) << width) - 1);
}

#endif
