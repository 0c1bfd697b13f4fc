#include "os/search.h"

#include "os/platform.h"

#include <string.h>

int64_t nock_search_bytes(const uint8_t *bytes, int64_t size, nock_bytes needle) {
#if NOCK_WINDOWS
    for (int64_t at = 0; at + needle.size <= size; at++) {
        const uint8_t *found =
            memchr(bytes + at, *needle.data, (size_t)(size - needle.size - at + 1));
        if (!found) break;
        at = found - bytes;
        if (memcmp(found, needle.data, (size_t)needle.size) == 0) return at;
    }
    return -1;
#else
    const uint8_t *found = memmem(bytes, (size_t)size, needle.data, (size_t)needle.size);
    return found ? found - bytes : -1;
#endif
}
