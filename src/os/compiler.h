/* Every compiler extension that the library uses outside the SIMD tiers. */
#ifndef NOCK_OS_COMPILER_H
#define NOCK_OS_COMPILER_H

#include <nock/base.h>

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "nock needs a little-endian processor"
#endif

#define NOCK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOCK_INLINE static inline __attribute__((always_inline))
#define NOCK_NOINLINE __attribute__((noinline))
#define NOCK_NONNULL __attribute__((nonnull))
#define NOCK_UNUSED __attribute__((unused))
/* The function runs when the library is unloaded, and when the process exits. */
#define NOCK_AT_UNLOAD __attribute__((destructor))

/* GCC takes a function that only prefetches for one without effects, and drops the calls to it. The
 * empty volatile statement is an effect. */
NOCK_INLINE void nock_prefetch(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("");
}

#if defined(__SANITIZE_ADDRESS__)
#define NOCK_SANITIZES_ADDRESSES true
#elif defined(__has_feature)
#define NOCK_SANITIZES_ADDRESSES __has_feature(address_sanitizer)
#else
#define NOCK_SANITIZES_ADDRESSES false
#endif

__extension__ typedef unsigned __int128 nock_uint128;
__extension__ typedef __int128 nock_int128;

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

#endif
