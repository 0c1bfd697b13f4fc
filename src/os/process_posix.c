#include "os/process.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include <sched.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

int64_t nock_process_id(void) {
#if NOCK_WASI
    return 1;
#else
    return getpid();
#endif
}

void nock_handler_await(const atomic_int *busy) { (void)busy; }

uint64_t nock_random_bits(void) {
    uint64_t bits;
#if NOCK_LINUX
    if (getrandom(&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits) return bits;
#else
    if (getentropy(&bits, sizeof bits) == 0) return bits;
#endif
    /* A sandbox may refuse the call. The clock and the stack's address are the next best. */
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    bits =
        ((uint64_t)now.tv_sec << 30) ^ (uint64_t)now.tv_nsec ^ ((uint64_t)nock_process_id() << 40);
    return (bits * UINT64_C(0x9E3779B97F4A7C15)) ^ (uintptr_t)&now;
}

int nock_allowed_processors(void) {
#if NOCK_LINUX
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 0;
}
#endif
