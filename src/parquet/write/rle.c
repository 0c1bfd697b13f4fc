#include "parquet/write/rle.h"

#include <nock/bits.h>

/* Four values of at most 16 bits in one word. */
NOCK_INLINE uint64_t join_four(const uint32_t *values, int width, uint64_t pair_mask) {
    uint64_t low = nock_load_uint64(values, 0), high = nock_load_uint64(values, 1);
    low = (low | low >> (32 - width)) & pair_mask;
    high = (high | high >> (32 - width)) & pair_mask;
    return low | high << 2 * width;
}

NOCK_INLINE void pack_narrow(uint8_t *out, const uint32_t *values, int64_t groups, int width) {
    uint64_t pair_mask = (UINT64_C(1) << 2 * width) - 1;
    for (; groups > 0; groups--, values += 8, out += width) {
        uint64_t low = join_four(values, width, pair_mask);
        uint64_t high = join_four(values + 4, width, pair_mask);
        nock_store_uint64(out, 0, low | high << (4 * width - 1) << 1);
        if (width > 8) nock_store_uint64(out, 1, high >> (64 - 4 * width));
    }
}

static void pack_wide(uint8_t *out, const uint32_t *values, int64_t groups, int width) {
    uint64_t pending = 0;
    int filled = 0;
    for (int64_t i = 0; i < groups * 8; i++) {
        pending |= (uint64_t)values[i] << filled;
        nock_store_uint64(out, 0, pending);
        filled += width;
        out += filled >> 3;
        pending >>= filled & ~7;
        filled &= 7;
    }
}

/* Levels mostly have 1 to 3 bits, and constant shifts are quicker. */
static uint8_t *pack_groups(uint8_t *out, const uint32_t *values, int64_t groups, int width) {
    if (width == 1)
        pack_narrow(out, values, groups, 1);
    else if (width == 2)
        pack_narrow(out, values, groups, 2);
    else if (width == 3)
        pack_narrow(out, values, groups, 3);
    else if (width <= 16)
        pack_narrow(out, values, groups, width);
    else
        pack_wide(out, values, groups, width);
    return out + groups * width;
}

uint8_t *nock_pack_bits(uint8_t *out, const uint32_t *values, int64_t count, int width) {
    out = pack_groups(out, values, count / 8, width);
    if (!(count & 7)) return out;
    uint32_t last[8] = {0};
    memcpy(last, values + (count & ~7), (size_t)(count & 7) * sizeof *last);
    return pack_groups(out, last, 1, width);
}

static uint8_t *put_header(uint8_t *out, int64_t count, bool is_packed) {
    uint64_t header = (uint64_t)count << 1 | is_packed;
    for (; header > 0x7F; header >>= 7) *out++ = (uint8_t)(header | 0x80);
    *out++ = (uint8_t)header;
    return out;
}

uint8_t *nock_rle_repeat(uint8_t *out, uint32_t value, int64_t count, int width) {
    if (!count) return out;
    out = put_header(out, count, false);
    nock_store_uint32(out, 0, value);
    return out + (width + 7) / 8;
}

static uint8_t *put_packed(uint8_t *out, const uint32_t *values, int64_t count, int width) {
    if (!count) return out;
    return nock_pack_bits(put_header(out, (count + 7) / 8, true), values, count, width);
}

NOCK_INLINE uint64_t group_differs(const uint32_t *values, uint32_t value) {
    uint64_t pair = value | (uint64_t)value << 32;
    return (nock_load_uint64(values, 0) ^ pair) | (nock_load_uint64(values, 1) ^ pair) |
           (nock_load_uint64(values, 2) ^ pair) | (nock_load_uint64(values, 3) ^ pair);
}

static int64_t run_length(const uint32_t *values, int64_t count) {
    int64_t length = 0;
    while (length + 8 <= count && !group_differs(values + length, *values)) length += 8;
    while (length < count && values[length] == *values) length++;
    return length;
}

/* The start of the first stretch of `least` equal values that lies at a multiple of that. */
NOCK_INLINE int64_t find_run_of(const uint32_t *values, int64_t count, int least) {
    for (int64_t at = 0; at + least <= count; at += least) {
        uint64_t differing = 0;
        for (int i = 0; i < least; i += 8) differing |= group_differs(values + at + i, values[at]);
        if (!differing) return at;
    }
    return count;
}

/* A run must stand for 4 bytes of packed values, and can start only behind a whole group. */
static int64_t find_run(const uint32_t *values, int64_t count, int width) {
    if (width == 1) return find_run_of(values, count, 32);
    return width < 4 ? find_run_of(values, count, 16) : find_run_of(values, count, 8);
}

uint8_t *nock_rle_encode(uint8_t *out, const uint32_t *values, int64_t count, int width) {
    if (count && count < 32 && run_length(values, count) == count)
        return nock_rle_repeat(out, *values, count, width);
    while (count) {
        int64_t packed = find_run(values, count, width);
        out = put_packed(out, values, packed, width);
        if (packed == count) break;
        int64_t run = run_length(values + packed, count - packed);
        out = nock_rle_repeat(out, values[packed], run, width);
        values += packed + run;
        count -= packed + run;
    }
    return out;
}
