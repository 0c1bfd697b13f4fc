#include "base/bitmap.h"

/* Replaces `count` bits, which lie within one byte, by the low bits of `bits`. */
static void put_in_byte(uint8_t *to, int64_t start, int64_t count, uint64_t bits) {
    uint64_t mask = nock_low_bits(count) << (start & 7);
    to[start >> 3] = (uint8_t)((to[start >> 3] & ~mask) | ((bits << (start & 7)) & mask));
}

void nock_bitmap_fill(uint8_t *bits, int64_t start, int64_t count, bool value) {
    if (count <= 0) return;
    uint64_t word = value ? UINT64_MAX : 0;
    int64_t head = nock_min(-start & 7, count), tail = (count - head) & 7;
    if (head) put_in_byte(bits, start, head, word);
    memset(bits + ((start + head) >> 3), value ? 0xFF : 0, (size_t)((count - head) >> 3));
    if (tail) put_in_byte(bits, start + count - tail, tail, word);
}

void nock_bitmap_copy(uint8_t *to, int64_t to_start, const uint8_t *from, int64_t from_start,
                      int64_t count) {
    if (count <= 0) return;
    int64_t done = nock_min(-to_start & 7, count);
    if (done) put_in_byte(to, to_start, done, nock_bitmap_word(from, from_start, done));
    if (count - done >= 64 && ((from_start + done) & 7) == 0) {
        int64_t bytes = (count - done) >> 3;
        memcpy(to + ((to_start + done) >> 3), from + ((from_start + done) >> 3), (size_t)bytes);
        done += bytes * 8;
    }
    for (; count - done >= 64; done += 64)
        nock_store_uint64(to + ((to_start + done) >> 3), 0,
                          nock_bitmap_word(from, from_start + done, 64));
    if (done == count) return;
    uint64_t word = nock_bitmap_word(from, from_start + done, count - done);
    for (; count - done >= 8; done += 8, word >>= 8) to[(to_start + done) >> 3] = (uint8_t)word;
    if (done < count) put_in_byte(to, to_start + done, count - done, word);
}
