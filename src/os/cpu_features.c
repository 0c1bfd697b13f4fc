#include "os/cpu_features.h"

#include "os/compiler.h"

#if NOCK_HAS_GNU_C && (defined(__x86_64__) || defined(__i386__))
#include <cpuid.h>
#include <stdatomic.h>

enum { KNOWN = 1, AVX2 = 2, AVX512 = 4 };

static bool has_all(unsigned bits, unsigned wanted) { return (bits & wanted) == wanted; }

/* Which registers the system saves when it switches threads. */
static unsigned saved_registers(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}

/* Not every runtime has the table behind __builtin_cpu_supports(). Asking for the wide bit count
 * also leaves out the early models that wide vectors slow down. */
static int ask_processor(void) {
    enum { AVX_REGISTERS = 0x06, AVX512_REGISTERS = 0xE0 };
    unsigned a, b, c, d;
    __cpuid(1, a, b, c, d);
    if (!has_all(c, bit_OSXSAVE | bit_AVX | bit_POPCNT | bit_PCLMUL)) return 0;
    unsigned saved = saved_registers();
    if (!has_all(saved, AVX_REGISTERS) || !__get_cpuid_count(7, 0, &a, &b, &c, &d) ||
        !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2))
        return 0;
    bool has_avx512 = has_all(saved, AVX512_REGISTERS) &&
                      has_all(b, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ) &&
                      has_all(c, bit_AVX512VBMI2 | bit_AVX512VPOPCNTDQ);
    return AVX2 | (has_avx512 ? AVX512 : 0);
}

/* Asking is slow in a virtual machine. Threads that race here store the same number. */
static int features(void) {
    static atomic_int known;
    if (!known) known = KNOWN | ask_processor();
    return known;
}

bool nock_cpu_has_avx2(void) { return features() & AVX2; }
bool nock_cpu_has_avx512(void) { return features() & AVX512; }
#else
bool nock_cpu_has_avx2(void) { return false; }
bool nock_cpu_has_avx512(void) { return false; }
#endif
