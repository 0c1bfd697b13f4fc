/* Which instructions this processor has, beyond those that the compiler assumes. */
#ifndef NOCK_OS_CPU_FEATURES_H
#define NOCK_OS_CPU_FEATURES_H

#include <stdbool.h>

#if defined(__x86_64__)
/* AVX2 with BMI2. */
static inline bool nock_cpu_has_avx2(void) {
    __builtin_cpu_init();
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
}

/* Asking for the bit count also leaves out the early models that wide vectors slow down. */
static inline bool nock_cpu_has_avx512(void) {
    return nock_cpu_has_avx2() && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vpopcntdq");
}
#endif

#endif
