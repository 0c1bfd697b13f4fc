#include "build/core/string_ref.h"

/* How many long values ahead of the one being copied memory is asked for. */
enum { LOOKAHEAD = 16 };

void nock_copy_long_strings(uint8_t *to, const nock_string_ref *values, int64_t count,
                            int64_t above) {
    const uint8_t *from = nock_zeros;
    int64_t size = 0;
    for (int64_t i = 0; i < count; i++) {
        if (values[i].size <= above) continue;
        if (values[i].data != from + size) {
            const nock_string_ref *ahead = &values[nock_min(i + LOOKAHEAD, count - 1)];
            nock_prefetch(ahead->data + (ahead->size >> 1));
            nock_prefetch(ahead->data + ahead->size);
            memcpy(to, from, (size_t)size);
            to += size;
            from = values[i].data;
            size = 0;
        }
        size += values[i].size;
    }
    memcpy(to, from, (size_t)size);
}
