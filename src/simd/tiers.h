/* Which tiers a build has. Each is one file, which defines a few vector operations and includes
 * the bodies that are written over them. */
#ifndef NOCK_SIMD_TIERS_H
#define NOCK_SIMD_TIERS_H

#include "simd/kernels.h"

/* A build without a file type leaves out the kernels that only it calls. */
#define FOR_TEXT(kernel) (NOCK_WITH_CSV || NOCK_WITH_JSON ? (kernel) : NULL)
#define FOR_PARQUET(kernel) (NOCK_WITH_PARQUET ? (kernel) : NULL)

#if NOCK_HAS_GNU_C && defined(__x86_64__)
#define NOCK_HAS_AVX2_TIER
#define NOCK_HAS_AVX512_TIER
#elif NOCK_HAS_GNU_C && defined(__i386__)
#define NOCK_HAS_AVX2_TIER
#elif NOCK_HAS_GNU_C && defined(__aarch64__)
#define NOCK_HAS_NEON_TIER
#endif

extern const nock_kernels nock_portable_kernels, nock_avx2_kernels, nock_avx512_kernels,
    nock_neon_kernels;

#endif
