/* Which tiers a build has. Each is one file, which defines a few vector operations and includes
 * the bodies that are written over them. */
#ifndef NOCK_SIMD_TIERS_H
#define NOCK_SIMD_TIERS_H

#include "simd/kernels.h"

/* A build without a file type leaves out the kernels that only it calls. */
#define FOR_TEXT(kernel) (NOCK_WITH_CSV || NOCK_WITH_JSON ? (kernel) : NULL)
#define FOR_PARQUET(kernel) (NOCK_WITH_PARQUET ? (kernel) : NULL)

extern const nock_kernels nock_portable_kernels;
#if defined(__x86_64__)
extern const nock_kernels nock_avx2_kernels, nock_avx512_kernels;
#elif defined(__aarch64__)
extern const nock_kernels nock_neon_kernels;
#endif

#endif
