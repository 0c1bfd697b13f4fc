#include "os/process.h"

#include "os/platform.h"

#if NOCK_WINDOWS
#include "os/compiler.h"
#include "os/windows_calls.h"

#include <ntsecapi.h>

int64_t nock_process_id(void) { return GetCurrentProcessId(); }

/* When its console is closed, a process has five seconds left. */
void nock_handler_await(const atomic_int *busy) {
    for (ULONGLONG deadline = GetTickCount64() + 4000; *busy && GetTickCount64() < deadline;)
        Sleep(1);
}

uint64_t nock_random_bits(void) {
    uint64_t bits;
    if (RtlGenRandom(&bits, sizeof bits)) return bits;
    LARGE_INTEGER now;
    QueryPerformanceCounter(&now);
    return ((uint64_t)now.QuadPart * UINT64_C(0x9E3779B97F4A7C15)) ^ (uintptr_t)&now;
}

int nock_allowed_processors(void) {
    DWORD_PTR allowed, all;
    return GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) ? nock_count_ones(allowed)
                                                                       : 0;
}
#endif
