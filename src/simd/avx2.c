/* The AVX2 tier. */
#include "simd/tiers.h"

#ifdef NOCK_HAS_AVX2_TIER
#define VECTOR_BYTES 32
#define TARGET __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
#define HAS_BYTE_SHUFFLES
#define HAS_STREAMING_STORES
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/parsing.h"
#include "simd/text.h"

#include <immintrin.h>

STEP bool any(vector v) { return !_mm256_testz_si256((__m256i)v, (__m256i)v); }

STEP uint64_t top_bits(vector v, int width) {
    if (width == 8) return (uint32_t)_mm256_movemask_pd((__m256d)v);
    if (width == 4) return (uint32_t)_mm256_movemask_ps((__m256)v);
    uint32_t bytes = (uint32_t)_mm256_movemask_epi8((__m256i)v);
    return width == 2 ? even_bits(bytes >> 1) : bytes;
}

STEP void stream(uint8_t *to, vector v) { _mm256_stream_si256((void *)to, (__m256i)v); }
STEP void end_streaming(void) { _mm_sfence(); }

STEP vector byte_counts(vector v) {
    static const uint8_t counts[16] = {0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4};
    vector table = repeat_group(counts);
    return look_up(table, v & 15) + look_up(table, high_nibbles(v));
}

STEP lanes64 lane_counts(vector v) {
    return (lanes64)_mm256_sad_epu8((__m256i)byte_counts(v), _mm256_setzero_si256());
}

STEP vector load_part(const uint8_t *from, int64_t size) {
    uint64_t rest[2];
    load_words(from + (size & 16), size & 15, rest);
    if (size < 16) return (vector)(lanes64){rest[0], rest[1], 0, 0};
    return (vector)(lanes64){nock_load_uint64(from, 0), nock_load_uint64(from, 1), rest[0],
                             rest[1]};
}

STEP vector repeat_group(const uint8_t group[16]) {
    return (vector)_mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)group));
}

STEP vector look_up(vector table, vector indices) {
    return (vector)_mm256_shuffle_epi8((__m256i)table, (__m256i)indices);
}

STEP void look_back(vector before, vector v, vector back[3]) {
    __m256i groups_before = _mm256_permute2x128_si256((__m256i)before, (__m256i)v, 0x21);
    back[0] = (vector)_mm256_alignr_epi8((__m256i)v, groups_before, 15);
    back[1] = (vector)_mm256_alignr_epi8((__m256i)v, groups_before, 14);
    back[2] = (vector)_mm256_alignr_epi8((__m256i)v, groups_before, 13);
}

STEP vector excess(vector a, uint8_t b) {
    return (vector)_mm256_subs_epu8((__m256i)a, _mm256_set1_epi8((char)b));
}

STEP void load_rows(const uint8_t *data, const uint32_t *at, lanes64 words[4]) {
    for (int k = 0; k < 4; k += 2, data += 16) {
        __m256i even =
            _mm256_loadu2_m128i((const void *)(data + at[2]), (const void *)(data + at[0]));
        __m256i odd =
            _mm256_loadu2_m128i((const void *)(data + at[3]), (const void *)(data + at[1]));
        words[k] = (lanes64)_mm256_unpacklo_epi64(even, odd);
        words[k + 1] = (lanes64)_mm256_unpackhi_epi64(even, odd);
    }
}

STEP lanes64 short_product(lanes64 a, lanes64 b) {
    return (lanes64)_mm256_mul_epu32((__m256i)a, (__m256i)b);
}

STEP lanes64 digits_value(lanes64 digits) {
    __m256i pairs = _mm256_maddubs_epi16((__m256i)digits, _mm256_set1_epi16(0x100 + 10));
    lanes64 fours = (lanes64)_mm256_madd_epi16(pairs, _mm256_set1_epi32(0x10000 + 100));
    return times(fours, 10000) + (fours >> 32);
}

STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored) {
    vector low = (vector)((lanes64)load((const uint8_t *)line) == stored);
    vector high = (vector)((lanes64)load((const uint8_t *)(line + 4)) == stored);
    return top_bits(low, 8) | top_bits(high, 8) << 4;
}

STEP void keep_values(const uint8_t *from, uint64_t kept, uint8_t *to, int width) {
    /* For each choice among four lanes, the lanes that are chosen, a byte each. */
    static const uint32_t lanes[16] = {0,      0,        0x01,     0x0100,    0x02,   0x0200,
                                       0x0201, 0x020100, 0x03,     0x0300,    0x0301, 0x030100,
                                       0x0302, 0x030200, 0x030201, 0x03020100};
    if (width < 4) {
        keep_one_by_one(from, kept, to, width);
        return;
    }
    for (int at = 0; at < 64 * width; at += 4 * width, kept >>= 4) {
        __m128i order = _mm_cvtsi32_si128((int)lanes[kept & 15]);
        if (width == 4) {
            __m128 v = _mm_loadu_ps((const void *)(from + at));
            _mm_storeu_ps((void *)to, _mm_permutevar_ps(v, _mm_cvtepu8_epi32(order)));
        } else {
            lanes64 low = (lanes64)_mm256_cvtepu8_epi64(order) * 2, halves = low | (low + 1) << 32;
            _mm256_storeu_si256(
                (void *)to, _mm256_permutevar8x32_epi32((__m256i)load(from + at), (__m256i)halves));
        }
        to += (int64_t)nock_count_ones(kept & 15) * width;
    }
}

STEP vector load_groups(const uint8_t *from, const lanes32 *offsets) {
    return (vector)_mm256_loadu2_m128i((const void *)(from + (*offsets)[4]), (const void *)from);
}

STEP void spread_values(const uint8_t *from, uint64_t valid, uint8_t *to, int width) {
    /* For each choice among four lanes, the value that each gets, a byte each; -1 for none. */
    static const uint32_t sources[16] = {0xFFFFFFFF, 0xFFFFFF00, 0xFFFF00FF, 0xFFFF0100,
                                         0xFF00FFFF, 0xFF01FF00, 0xFF0100FF, 0xFF020100,
                                         0x00FFFFFF, 0x01FFFF00, 0x01FF00FF, 0x02FF0100,
                                         0x0100FFFF, 0x0201FF00, 0x020100FF, 0x03020100};
    for (int at = 0; at < 64 * width; at += 4 * width, valid >>= 4) {
        __m128i order = _mm_cvtsi32_si128((int)sources[valid & 15]);
        if (width == 4) {
            order = _mm_cvtepi8_epi32(order);
            __m128i v = (__m128i)_mm_permutevar_ps(_mm_loadu_ps((const void *)from), order);
            _mm_storeu_si128((void *)(to + at), _mm_andnot_si128(_mm_srai_epi32(order, 31), v));
        } else {
            lanes64 low = (lanes64)_mm256_cvtepi8_epi64(order) * 2, halves = low | (low + 1) << 32;
            __m256i v = _mm256_permutevar8x32_epi32((__m256i)load(from), (__m256i)halves);
            *(unaligned_vector *)(to + at) =
                (vector)v & ~(vector)_mm256_srai_epi32((__m256i)low, 31);
        }
        from += (int64_t)nock_count_ones(valid & 15) * width;
    }
}

STEP void spread_offsets(const uint32_t *from, uint64_t valid, uint32_t *to) {
    const lanes32 up_to_lane = (2 << (lanes32){0, 1, 2, 3, 4, 5, 6, 7}) - 2;
    for (int at = 0; at < 64; at += 8, valid >>= 8) {
        vector order = byte_counts((vector)(up_to_lane & (uint32_t)valid));
        __m256i v = _mm256_loadu_si256((const void *)(from - 1 + (valid & 1)));
        _mm256_storeu_si256((void *)(to + at), _mm256_permutevar8x32_epi32(v, (__m256i)order));
        from += nock_count_ones(valid & 0xFF);
    }
}

STEP vector load_sixteens(const uint8_t *data, const uint32_t *at) {
    return (vector)_mm256_loadu2_m128i((const void *)(data + at[1]), (const void *)(data + at[0]));
}

STEP uint64_t keep_bits(uint64_t bits, uint64_t kept) {
#ifdef __x86_64__
    return _pext_u64(bits, kept);
#else
    uint64_t upper = _pext_u32((uint32_t)(bits >> 32), (uint32_t)(kept >> 32));
    return _pext_u32((uint32_t)bits, (uint32_t)kept) | upper << nock_count_ones((uint32_t)kept);
#endif
}

const nock_kernels nock_avx2_kernels = KERNEL_TABLE("avx2", .copy_past_caches = copy_past_caches);
#endif
