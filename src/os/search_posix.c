#include "os/search.h"

#include <string.h>

int64_t nock_search_bytes(const uint8_t *bytes, int64_t size, nock_bytes needle) {
    const uint8_t *found = memmem(bytes, (size_t)size, needle.data, (size_t)needle.size);
    return found ? found - bytes : -1;
}
