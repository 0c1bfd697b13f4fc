/* Short texts in one buffer, as the kernels of simd/parsing.h take them. */
#ifndef NOCK_SIMD_TEXTS_H
#define NOCK_SIMD_TEXTS_H

#include <nock/base.h>

/* A kernel loads NOCK_TEXT_REACH bytes for each text, and leaves out those for which that would go
 * beyond either end of the buffer. */
enum { NOCK_MANY_TEXTS = 64, NOCK_TEXT_REACH = 32 };

/* Text `i` is the bytes from `starts[i]` up to `ends[i]`. There are at most NOCK_MANY_TEXTS, and
 * `data` has `size` bytes, fewer than 2^31. */
typedef struct nock_texts {
    const char *data;
    int64_t size;
    const uint32_t *starts, *ends;
    int count;
} nock_texts;

/* A text of up to 16 bytes, padded with zeros, and ones in the bytes that it has. */
typedef struct nock_sought_text {
    uint64_t words[2], masks[2];
    uint32_t size;
} nock_sought_text;

/* How a date or timestamp is written, and what is counted. */
typedef struct nock_time_form {
    bool has_clock; /* without one, days are counted */
    bool ends_in_z;
    int places; /* the unit of a timestamp is 10^-places seconds: 0, 3, 6 or 9 */
} nock_time_form;

#endif
