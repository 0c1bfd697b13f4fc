/* The kernels over packed integers and marked slots, for whichever tier includes this. */
#ifndef NOCK_SIMD_PACKED_H
#define NOCK_SIMD_PACKED_H

#include "simd/vector.h"

/* Each tier defines these three. The first moves together the bits that are set in `kept`. */
STEP uint64_t keep_bits(uint64_t bits, uint64_t kept);

/* Moves values of `width` bytes apart, to the slots among 64 whose bits are set in `valid`. The
 * other slots become zero. It reads up to 64 bytes behind the values. */
STEP void spread_values(const uint8_t *from, uint64_t valid, uint8_t *to, int width);

/* The same for offsets, where each other slot repeats the one before it. */
STEP void spread_offsets(const uint32_t *from, uint64_t valid, uint32_t *to);

#ifdef HAS_BYTE_SHUFFLES
/* For each index, 0 to 15, that byte of the table's corresponding group of 16. */
STEP vector look_up(vector table, vector indices);

/* Fills each group of 16 bytes from an address of its own. */
STEP vector load_groups(const uint8_t *from, const lanes32 *offsets);

/* An integer of this many bits lies within four bytes, at whichever bit it starts. */
enum { WIDEST_IN_LANE = 25 };

/* Eight integers end on a whole byte, so every step finds its integers at the same bits. */
STEP void unpack_vectors(const uint8_t *from, uint32_t first_bit, uint32_t width, int64_t count,
                         uint32_t *to) {
    enum { LANES = VECTOR_BYTES / 4, VECTORS = LANES < 8 ? 2 : 1 };
    static const uint32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    lanes32 offsets[VECTORS], bytes[VECTORS], shifts[VECTORS];
    for (int64_t v = 0; v < VECTORS; v++) {
        lanes32 lane = (lanes32)load((const uint8_t *)(numbers + v * LANES));
        lanes32 bit = lane * width + first_bit;
        offsets[v] = ((lane & ~3U) * width + first_bit) >> 3;
        bytes[v] = ((bit >> 3) - offsets[v]) * 0x01010101 + 0x03020100;
        shifts[v] = bit & 7;
    }
    uint32_t mask = (1U << width) - 1, step = VECTORS * LANES / 8 * width;
    for (const uint32_t *end = to + count; to < end; from += step) {
        for (int v = 0; v < VECTORS; v++, to += LANES) {
            lanes32 words = (lanes32)look_up(load_groups(from, &offsets[v]), (vector)bytes[v]);
            *(unaligned_vector *)to = (vector)(words >> shifts[v] & mask);
        }
    }
}
#endif

KERNEL void unpack_integers(const uint8_t *from, int64_t first_bit, int width, int64_t count,
                            uint32_t *to) {
#ifdef HAS_BYTE_SHUFFLES
    if (width <= WIDEST_IN_LANE) {
        unpack_vectors(from + (first_bit >> 3), first_bit & 7, (uint32_t)width, count, to);
        return;
    }
#endif
    uint64_t mask = (UINT64_C(1) << width) - 1;
    for (int64_t i = 0, bit = first_bit; i < count; i++, bit += width)
        to[i] = (uint32_t)(nock_load_uint64(from + (bit >> 3), 0) >> (bit & 7) & mask);
}

STEP void spread_one_by_one(const uint8_t *from, uint64_t valid, int64_t count, uint8_t *to,
                            int width) {
    for (int64_t i = 0, next = 0; i < count; i++, valid >>= 1) {
        uint64_t mask = 0 - (valid & 1);
        if (width == 4)
            nock_store_uint32(to, i, nock_load_uint32(from, next) & (uint32_t)mask);
        else
            nock_store_uint64(to, i, nock_load_uint64(from, next) & mask);
        next += (int64_t)(valid & 1);
    }
}

STEP void spread_at_width(const uint8_t *from, const uint64_t *valid, int64_t count, uint8_t *to,
                          int width) {
    for (; count >= 64; count -= 64, valid++, to += INT64_C(64) * width) {
        spread_values(from, *valid, to, width);
        from += (int64_t)nock_count_ones(*valid) * width;
    }
    if (count) spread_one_by_one(from, *valid, count, to, width);
}

KERNEL void spread_slots(const uint8_t *from, const uint64_t *valid, int64_t count, int width,
                         uint8_t *to) {
    if (width == 4)
        spread_at_width(from, valid, count, to, 4);
    else
        spread_at_width(from, valid, count, to, 8);
}

STEP void spread_offsets_one_by_one(const uint32_t *from, uint64_t valid, int64_t count,
                                    uint32_t *to) {
    for (int64_t i = 0; i < count; i++, valid >>= 1) {
        from += valid & 1;
        to[i] = from[-1];
    }
}

KERNEL void spread_ends(const uint32_t *from, const uint64_t *valid, int64_t count, uint32_t *to) {
    for (; count >= 64; count -= 64, valid++, to += 64) {
        spread_offsets(from, *valid, to);
        from += nock_count_ones(*valid);
    }
    if (count) spread_offsets_one_by_one(from, *valid, count, to);
}

KERNEL int64_t join_strings(nock_sized_strings *strings, int64_t count, int64_t least,
                            uint32_t *ends) {
    nock_sized_strings at = *strings;
    int64_t i = 0;
    for (; i < count; i++) {
        int64_t size = nock_load_uint32(at.from, 0), copied = nock_max(size, least);
        if (NOCK_UNLIKELY(size + 4 > at.from_end - at.from || at.size + size > at.room)) break;
        nock_prefetch_ahead(at.data + at.size, 128);
        for (int64_t done = 0; done < copied; done += VECTOR_BYTES)
            *(unaligned_vector *)(at.data + at.size + done) = load(at.from + 4 + done);
        at.from += 4 + size;
        ends[i] = (uint32_t)(at.size += size);
    }
    *strings = at;
    return i;
}

KERNEL void mark_bit(const uint32_t *values, int64_t words, int bit, uint64_t *marks) {
    for (int64_t i = 0; i < words; i++, values += 64) {
        uint64_t word = 0;
        for (int at = 0; at < 64; at += VECTOR_BYTES / 4)
            word |=
                top_bits((vector)((lanes32)load((const uint8_t *)(values + at)) << (31 - bit)), 4)
                << at;
        marks[i] = word;
    }
}

KERNEL void keep_marks(const uint64_t *marks, const uint64_t *kept, int64_t words, uint64_t *to) {
    uint64_t open = 0;
    for (int64_t i = 0, used = 0; i < words; i++) {
        uint64_t bits = kept[i] ? keep_bits(marks[i], kept[i]) : 0;
        *to = open | bits << used;
        int64_t total = used + nock_count_ones(kept[i]);
        open = total < 64 ? *to : bits >> 1 >> (63 - used);
        to += total >> 6;
        used = total & 63;
    }
    *to = open;
}

KERNEL void count_before(const uint64_t *marks, const uint64_t *counted, int64_t words,
                         uint32_t base, uint32_t *to) {
    for (int64_t i = 0; i < words; i++) {
        uint64_t left = marks[i], others = counted[i];
        uint32_t *end = to + nock_count_ones(left);
        /* Eight at a time, since the processor cannot foresee how many marks a word has. */
        for (; to < end; to += 8)
            for (int j = 0; j < 8; j++, left &= left - 1)
                to[j] = base + (uint32_t)nock_count_ones(others & ~left & (left - 1));
        to = end;
        base += (uint32_t)nock_count_ones(others);
    }
}

#define PACKED_KERNELS                                                                             \
    .unpack_integers = FOR_PARQUET(unpack_integers), .spread_slots = FOR_PARQUET(spread_slots),    \
    .mark_bit = FOR_PARQUET(mark_bit), .keep_marks = keep_marks,                                   \
    .count_before = FOR_PARQUET(count_before), .spread_ends = FOR_PARQUET(spread_ends),            \
    .join_strings = FOR_PARQUET(join_strings)

#endif
