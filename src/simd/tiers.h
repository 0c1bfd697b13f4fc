/* Which tiers a build has. Each is one file, which defines a few vector operations and includes
 * the bodies that are written over them. */
#ifndef NOCK_SIMD_TIERS_H
#define NOCK_SIMD_TIERS_H

#include "simd/kernels.h"

extern const nock_kernels nock_portable_kernels;
#if defined(__x86_64__)
extern const nock_kernels nock_avx2_kernels, nock_avx512_kernels;
#elif defined(__aarch64__)
extern const nock_kernels nock_neon_kernels;
#endif

#endif
