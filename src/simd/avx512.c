/* The AVX-512 tier. Its masked loads make short buffers as cheap as one vector. */
#include "simd/tiers.h"

#ifdef NOCK_HAS_AVX512_TIER
#define VECTOR_BYTES 64
#define TARGET                                                                                     \
    __attribute__((target("avx512f,avx512bw,avx512dq,avx512vpopcntdq,avx512vbmi2,bmi,bmi2,"        \
                          "popcnt,pclmul")))
#define HAS_BYTE_SHUFFLES
#define HAS_STREAMING_STORES
#include "simd/copy.h"
#include "simd/integers.h"
#include "simd/parsing.h"
#include "simd/text.h"

#include <immintrin.h>

STEP bool any(vector v) { return _mm512_test_epi32_mask((__m512i)v, (__m512i)v) != 0; }

STEP uint64_t top_bits(vector v, int width) {
    if (width == 8) return _mm512_movepi64_mask((__m512i)v);
    if (width == 4) return _mm512_movepi32_mask((__m512i)v);
    return width == 2 ? _mm512_movepi16_mask((__m512i)v) : _mm512_movepi8_mask((__m512i)v);
}

STEP void stream(uint8_t *to, vector v) { _mm512_stream_si512((void *)to, (__m512i)v); }
STEP void end_streaming(void) { _mm_sfence(); }

STEP lanes64 lane_counts(vector v) { return (lanes64)_mm512_popcnt_epi64((__m512i)v); }

STEP vector load_part(const uint8_t *from, int64_t size) {
    return (vector)_mm512_maskz_loadu_epi8((UINT64_C(1) << size) - 1, from);
}

STEP vector repeat_group(const uint8_t group[16]) {
    return (vector)_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)group));
}

STEP vector look_up(vector table, vector indices) {
    return (vector)_mm512_shuffle_epi8((__m512i)table, (__m512i)indices);
}

STEP void look_back(vector before, vector v, vector back[3]) {
    __m512i groups_before = _mm512_alignr_epi64((__m512i)v, (__m512i)before, 6);
    back[0] = (vector)_mm512_alignr_epi8((__m512i)v, groups_before, 15);
    back[1] = (vector)_mm512_alignr_epi8((__m512i)v, groups_before, 14);
    back[2] = (vector)_mm512_alignr_epi8((__m512i)v, groups_before, 13);
}

STEP vector excess(vector a, uint8_t b) {
    return (vector)_mm512_subs_epu8((__m512i)a, _mm512_set1_epi8((char)b));
}

STEP __m512i load_two_rows(const uint8_t *low, const uint8_t *high) {
    return _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_loadu_si256((const void *)low)),
                              _mm256_loadu_si256((const void *)high), 1);
}

STEP void load_rows(const uint8_t *data, const uint32_t *at, lanes64 words[4]) {
    __m512i a = load_two_rows(data + at[0], data + at[2]),
            b = load_two_rows(data + at[1], data + at[3]);
    __m512i c = load_two_rows(data + at[4], data + at[6]),
            d = load_two_rows(data + at[5], data + at[7]);
    for (int k = 0; k < 2; k++) {
        __m512i first = k ? _mm512_unpackhi_epi64(a, b) : _mm512_unpacklo_epi64(a, b);
        __m512i second = k ? _mm512_unpackhi_epi64(c, d) : _mm512_unpacklo_epi64(c, d);
        words[k] = (lanes64)_mm512_shuffle_i64x2(first, second, 0x88);
        words[k + 2] = (lanes64)_mm512_shuffle_i64x2(first, second, 0xDD);
    }
}

STEP lanes64 short_product(lanes64 a, lanes64 b) {
    return (lanes64)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

STEP lanes64 digits_value(lanes64 digits) {
    __m512i pairs = _mm512_maddubs_epi16((__m512i)digits, _mm512_set1_epi16(0x100 + 10));
    lanes64 fours = (lanes64)_mm512_madd_epi16(pairs, _mm512_set1_epi32(0x10000 + 100));
    return times(fours, 10000) + (fours >> 32);
}

STEP uint64_t matches_in_line(const uint64_t *line, uint64_t stored) {
    return _mm512_cmpeq_epi64_mask(_mm512_loadu_si512(line), _mm512_set1_epi64((int64_t)stored));
}

STEP void keep_values(const uint8_t *from, uint64_t kept, uint8_t *to, int width) {
    if (width < 4) {
        keep_one_by_one(from, kept, to, width);
        return;
    }
    for (int at = 0, lanes = VECTOR_BYTES / width; at < 64 * width;
         at += VECTOR_BYTES, kept >>= lanes) {
        __m512i v = (__m512i)load(from + at);
        _mm512_storeu_si512(to, width == 4 ? _mm512_mask_compress_epi32(v, (__mmask16)kept, v)
                                           : _mm512_mask_compress_epi64(v, (__mmask8)kept, v));
        to += (int64_t)nock_count_ones(kept & nock_low_bits(lanes)) * width;
    }
}

STEP vector load_groups(const uint8_t *from, const lanes32 *offsets) {
    __m512i v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)from));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + (*offsets)[4])), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + (*offsets)[8])), 2);
    return (vector)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)(from + (*offsets)[12])), 3);
}

STEP void spread_values(const uint8_t *from, uint64_t valid, uint8_t *to, int width) {
    for (int at = 0, lanes = VECTOR_BYTES / width; at < 64 * width;
         at += VECTOR_BYTES, valid >>= lanes) {
        __m512i v = (__m512i)load(from);
        _mm512_storeu_si512(to + at, width == 4 ? _mm512_maskz_expand_epi32((__mmask16)valid, v)
                                                : _mm512_maskz_expand_epi64((__mmask8)valid, v));
        from += (int64_t)nock_count_ones(valid & nock_low_bits(lanes)) * width;
    }
}

STEP void spread_offsets(const uint32_t *from, uint64_t valid, uint32_t *to) {
    const lanes32 up_to_lane =
        (2 << (lanes32){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}) - 2;
    for (int at = 0; at < 64; at += 16, valid >>= 16) {
        __m512i order = _mm512_popcnt_epi32((__m512i)(up_to_lane & (uint32_t)valid));
        __m512i v = _mm512_loadu_si512(from - 1 + (valid & 1));
        _mm512_storeu_si512(to + at, _mm512_permutexvar_epi32(order, v));
        from += nock_count_ones(valid & 0xFFFF);
    }
}

STEP uint64_t equal_bits(vector a, vector b) {
    return _mm512_cmpeq_epi8_mask((__m512i)a, (__m512i)b);
}
STEP uint64_t at_most_bits(vector a, vector b) {
    return _mm512_cmple_epu8_mask((__m512i)a, (__m512i)b);
}

STEP vector load_sixteens(const uint8_t *data, const uint32_t *at) {
    __m512i v = _mm512_castsi128_si512(_mm_loadu_si128((const void *)(data + at[0])));
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(data + at[1])), 1);
    v = _mm512_inserti32x4(v, _mm_loadu_si128((const void *)(data + at[2])), 2);
    return (vector)_mm512_inserti32x4(v, _mm_loadu_si128((const void *)(data + at[3])), 3);
}

STEP void list_bits(uint64_t bits, uint64_t flagged, uint32_t base, int usual, uint32_t *out) {
    (void)usual;
    const lanes64 positions =
        (lanes64){0, 1, 2, 3, 4, 5, 6, 7} * 0x0808080808080808 + 0x0706050403020100;
    __m512i packed = _mm512_mask_compress_epi8((__m512i)positions, bits, (__m512i)positions);
    bool has_flags = !__builtin_constant_p(flagged) || flagged;
    if (has_flags) flagged = _pext_u64(flagged, bits);
    for (int left = nock_count_ones(bits);; left -= 16, out += 16, flagged >>= 16) {
        __m512i items =
            (__m512i)((lanes32)_mm512_cvtepu8_epi32(_mm512_castsi512_si128(packed)) + base);
        if (has_flags)
            items = _mm512_mask_or_epi32(items, (__mmask16)flagged, items,
                                         _mm512_set1_epi32(INT32_MIN));
        _mm512_storeu_si512(out, items);
        if (left <= 16) break;
        packed = _mm512_alignr_epi32(packed, packed, 4);
    }
}

STEP void list_marks(separators found, uint32_t at, int usual, const nock_field_marks *marks) {
    list_bits(found.all, found.after_quotes, at + 1, usual, marks->starts + marks->start_count);
    list_bits(_pext_u64(found.line_ends, found.all), 0, (uint32_t)marks->start_count, 4,
              marks->line_ends + marks->line_end_count);
}

STEP uint64_t keep_bits(uint64_t bits, uint64_t kept) { return _pext_u64(bits, kept); }

KERNEL bool copy_short_text(uint8_t *to, const uint8_t *text, int64_t size) {
    vector v = load_part(text, size);
    _mm512_mask_storeu_epi8(to, (UINT64_C(1) << size) - 1, (__m512i)v);
    return !any(text_faults((vector){0}, v));
}

const nock_kernels nock_avx512_kernels = KERNEL_TABLE("avx512", .copy_short_text = copy_short_text,
                                                      .copy_past_caches = copy_past_caches);
#endif
