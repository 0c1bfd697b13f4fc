/* Which instructions this processor has, beyond those that the compiler assumes. */
#ifndef NOCK_OS_CPU_FEATURES_H
#define NOCK_OS_CPU_FEATURES_H

#include <stdbool.h>

/* AVX2 with BMI2 and PCLMULQDQ. Both are false on other processors than x86-64. */
bool nock_cpu_has_avx2(void);
bool nock_cpu_has_avx512(void);

#endif
