/* Chooses the best tier of kernels that the processor can run, once. */
#include "base/names.h"
#include "os/cpu_features.h"
#include "simd/tiers.h"

#include <stdlib.h>

#if !NOCK_HAS_GNU_C
#include "simd/naive.h"
#define nock_portable_kernels naive_kernels
#endif

const nock_kernels *_Atomic nock_simd_chosen;

const nock_kernels *nock_simd_available(int i) {
    if (i == 0) return &nock_portable_kernels;
#ifdef NOCK_HAS_AVX2_TIER
    if (i == 1 && nock_cpu_has_avx2()) return &nock_avx2_kernels;
#endif
#ifdef NOCK_HAS_AVX512_TIER
    if (i == 2 && nock_cpu_has_avx512()) return &nock_avx512_kernels;
#endif
#ifdef NOCK_HAS_NEON_TIER
    if (i == 1) return &nock_neon_kernels;
#endif
    return NULL;
}

const nock_kernels *nock_simd_named(const char *name) {
    const nock_kernels *best = &nock_portable_kernels;
    for (int i = 0; nock_simd_available(i); i++) {
        best = nock_simd_available(i);
        if (name && nock_equal_ignoring_case(name, best->name)) break;
    }
    return best;
}

/* Threads that race here store the same pointer to constant data. */
const nock_kernels *nock_simd_choose(void) {
    const nock_kernels *kernels = nock_simd_named(getenv("NOCK_SIMD"));
    atomic_store_explicit(&nock_simd_chosen, kernels, memory_order_relaxed);
    return kernels;
}

const char *nock_simd_tier(void) { return nock_simd()->name; }

int64_t nock_bitmap_count(const uint8_t *bits, int64_t start, int64_t count) {
    if (count <= 0) return 0;
    const uint8_t *bytes = bits + (start >> 3);
    int64_t before = start & 7, size = nock_bitmap_size(before + count);
    int64_t after = size * 8 - before - count;
    uint64_t spare = (bytes[0] & ((1U << before) - 1)) | (bytes[size - 1] >> (8 - after) << 8);
    const nock_kernels *kernels = nock_simd();
    int64_t set = kernels->count_bits(bytes, size);
    for (; spare; spare &= spare - 1) set--;
    return set;
}
