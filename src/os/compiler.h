/* Every compiler extension that the library uses outside os/wide.h and the SIMD tiers, each with a
 * plain C11 form beside it. Defining NOCK_PLAIN_C chooses those forms on any compiler. */
#ifndef NOCK_OS_COMPILER_H
#define NOCK_OS_COMPILER_H

#include <nock/base.h>

#include <float.h>

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "nock needs a little-endian processor"
#endif

#if FLT_EVAL_METHOD == 2
#error "nock needs each step with doubles rounded to a double; on x86, use -msse2 -mfpmath=sse"
#endif

#if (defined(__GNUC__) || defined(__clang__)) && !defined(NOCK_PLAIN_C)
#define NOCK_HAS_GNU_C 1
#else
#define NOCK_HAS_GNU_C 0
#endif

#if defined(__SANITIZE_ADDRESS__)
#define NOCK_SANITIZES_ADDRESSES true
#elif defined(__has_feature)
#define NOCK_SANITIZES_ADDRESSES __has_feature(address_sanitizer)
#else
#define NOCK_SANITIZES_ADDRESSES false
#endif

#if NOCK_HAS_GNU_C

#define NOCK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOCK_INLINE static inline __attribute__((always_inline))
#define NOCK_NOINLINE __attribute__((noinline))
#define NOCK_NONNULL __attribute__((nonnull))
#define NOCK_UNUSED __attribute__((unused))

/* GCC takes a function that only prefetches for one without effects, and drops the calls to it. The
 * empty volatile statement is an effect. */
NOCK_INLINE void nock_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* The word must not be zero. */
NOCK_INLINE int nock_trailing_zeros(uint64_t word) { return __builtin_ctzll(word); }
NOCK_INLINE int nock_leading_zeros(uint64_t word) { return __builtin_clzll(word); }

NOCK_INLINE int nock_count_ones(uint64_t word) { return __builtin_popcountll(word); }

NOCK_INLINE uint16_t nock_swap16(uint16_t word) { return __builtin_bswap16(word); }
NOCK_INLINE uint32_t nock_swap32(uint32_t word) { return __builtin_bswap32(word); }
NOCK_INLINE uint64_t nock_swap64(uint64_t word) { return __builtin_bswap64(word); }

/* Each returns whether the exact result does not fit, and otherwise stores it. */
NOCK_INLINE bool nock_add_overflows(int64_t a, int64_t b, int64_t *sum) {
    return __builtin_add_overflow(a, b, sum);
}

NOCK_INLINE bool nock_multiply_overflows(int64_t a, int64_t b, int64_t *product) {
    return __builtin_mul_overflow(a, b, product);
}

#else

#define NOCK_UNLIKELY(condition) (condition)
#define NOCK_INLINE static inline
#define NOCK_NOINLINE
#define NOCK_NONNULL
#define NOCK_UNUSED

static inline void nock_prefetch(const void *address) { (void)address; }

static inline int nock_count_ones(uint64_t word) {
    word -= word >> 1 & UINT64_C(0x5555555555555555);
    word = (word & UINT64_C(0x3333333333333333)) + (word >> 2 & UINT64_C(0x3333333333333333));
    word = (word + (word >> 4)) & UINT64_C(0x0F0F0F0F0F0F0F0F);
    return (int)(word * UINT64_C(0x0101010101010101) >> 56);
}

static inline int nock_trailing_zeros(uint64_t word) { return nock_count_ones(~word & (word - 1)); }

static inline int nock_leading_zeros(uint64_t word) {
    for (int shift = 1; shift < 64; shift *= 2) word |= word >> shift;
    return nock_count_ones(~word);
}

static inline uint16_t nock_swap16(uint16_t word) { return (uint16_t)(word << 8 | word >> 8); }

static inline uint32_t nock_swap32(uint32_t word) {
    return (uint32_t)nock_swap16((uint16_t)word) << 16 | nock_swap16((uint16_t)(word >> 16));
}

static inline uint64_t nock_swap64(uint64_t word) {
    return (uint64_t)nock_swap32((uint32_t)word) << 32 | nock_swap32((uint32_t)(word >> 32));
}

static inline bool nock_add_overflows(int64_t a, int64_t b, int64_t *sum) {
    *sum = (int64_t)((uint64_t)a + (uint64_t)b);
    return b < 0 ? a < INT64_MIN - b : a > INT64_MAX - b;
}

static inline bool nock_multiply_overflows(int64_t a, int64_t b, int64_t *product) {
    *product = (int64_t)((uint64_t)a * (uint64_t)b);
    return a == -1 ? b == INT64_MIN : a != 0 && *product / a != b;
}

#endif
#endif
