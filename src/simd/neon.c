/* The NEON tier, which every 64-bit ARM processor has. */
#include "simd/tiers.h"

#ifdef NOCK_HAS_NEON_TIER
#define VECTOR_BYTES 16
#define TARGET
#define HAS_BYTE_SHUFFLES
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/parsing.h"
#include "simd/text.h"

#include <arm_neon.h>

STEP bool any(vector v) { return vmaxvq_u32((uint32x4_t)v) != 0; }

STEP uint64_t top_bits(vector v, int width) {
    if (width == 8) return vaddvq_u64((uint64x2_t)((lanes64)v >> 63 << (lanes64){0, 1}));
    if (width == 4) return vaddvq_u32((uint32x4_t)((lanes32)v >> 31 << (lanes32){0, 1, 2, 3}));
    if (width == 2)
        return vaddvq_u16((uint16x8_t)((lanes16)v >> 15 << (lanes16){0, 1, 2, 3, 4, 5, 6, 7}));
    vector shifts = {0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7};
    uint8x16_t bits = (uint8x16_t)(v >> 7 << shifts);
    return vaddv_u8(vget_low_u8(bits)) | (uint64_t)vaddv_u8(vget_high_u8(bits)) << 8;
}

STEP lanes64 lane_counts(vector v) {
    return (lanes64)vpaddlq_u32(vpaddlq_u16(vpaddlq_u8(vcntq_u8((uint8x16_t)v))));
}

STEP vector load_part(const uint8_t *from, int64_t size) {
    uint64_t words[2];
    load_words(from, size, words);
    return (vector)(lanes64){words[0], words[1]};
}

STEP vector repeat_group(const uint8_t group[16]) { return load(group); }

STEP vector look_up(vector table, vector indices) {
    return (vector)vqtbl1q_u8((uint8x16_t)table, (uint8x16_t)indices);
}

STEP void look_back(vector before, vector v, vector back[3]) {
    back[0] = (vector)vextq_u8((uint8x16_t)before, (uint8x16_t)v, 15);
    back[1] = (vector)vextq_u8((uint8x16_t)before, (uint8x16_t)v, 14);
    back[2] = (vector)vextq_u8((uint8x16_t)before, (uint8x16_t)v, 13);
}

STEP vector excess(vector a, uint8_t b) { return (vector)vqsubq_u8((uint8x16_t)a, vdupq_n_u8(b)); }

STEP void load_rows(const uint8_t *data, const uint32_t *at, lanes64 words[4]) {
    for (int k = 0; k < 4; k += 2, data += 16) {
        uint64x2_t first = (uint64x2_t)load(data + at[0]), second = (uint64x2_t)load(data + at[1]);
        words[k] = (lanes64)vzip1q_u64(first, second);
        words[k + 1] = (lanes64)vzip2q_u64(first, second);
    }
}

STEP lanes64 short_product(lanes64 a, lanes64 b) {
    return (lanes64)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

STEP lanes64 digits_value(lanes64 digits) {
    lanes32 pairs = (lanes32)((lanes16)digits * (10 * 0x100 + 1) >> 8);
    lanes64 fours = (lanes64)(pairs * (100 * 0x10000 + 1) >> 16);
    return times(fours, 10000) + (fours >> 32);
}

STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored) {
    uint32x4_t same[4];
    for (int i = 0; i < 4; i++)
        same[i] = (uint32x4_t)((lanes64)load((const uint8_t *)(line + 2 * i)) == stored);
    return top_bits((vector)vuzp1q_u16((uint16x8_t)vuzp1q_u32(same[0], same[1]),
                                       (uint16x8_t)vuzp1q_u32(same[2], same[3])),
                    2);
}

STEP void keep_values(const uint8_t *from, uint64_t kept, uint8_t *to, int width) {
    keep_one_by_one(from, kept, to, width);
}

STEP vector load_groups(const uint8_t *from, const lanes32 *offsets) {
    return load(from + (*offsets)[0]);
}

STEP void spread_values(const uint8_t *from, uint64_t valid, uint8_t *to, int width) {
    spread_one_by_one(from, valid, 64, to, width);
}

STEP void spread_offsets(const uint32_t *from, uint64_t valid, uint32_t *to) {
    spread_offsets_one_by_one(from, valid, 64, to);
}

STEP uint64_t keep_bits(uint64_t bits, uint64_t kept) { return keep_bits_one_by_one(bits, kept); }

const nock_kernels nock_neon_kernels = KERNEL_TABLE("neon");
#endif
