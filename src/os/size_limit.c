#include "os/size_limit.h"

#include "os/platform.h"

#if NOCK_POSIX
#include <sys/resource.h>

int64_t nock_file_size_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY ||
        (uint64_t)limit.rlim_cur > INT64_MAX)
        return INT64_MAX;
    return (int64_t)limit.rlim_cur;
}
#else
int64_t nock_file_size_limit(void) { return INT64_MAX; }
#endif
