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

static inline nock_bytes nock_texts_get(const nock_texts *texts, int i) {
    return (nock_bytes){texts->data + texts->starts[i], texts->ends[i] - texts->starts[i]};
}

/* A text of up to 16 bytes, padded with zeros, and ones in the bytes that it has. */
typedef struct nock_sought_text {
    uint64_t words[2], masks[2];
    uint32_t size;
} nock_sought_text;

/* Which numbers with a decimal mark find_plain_numbers() takes. */
typedef struct nock_number_form {
    uint8_t mark;
    int scale;  /* the most digits behind the mark, up to 30; -1 allows no mark */
    int digits; /* the most from the first that is not 0 on: 15 to 30 */
} nock_number_form;

/* How a date or timestamp is written, and what is counted. */
typedef struct nock_time_form {
    bool has_clock; /* without one, days are counted */
    int places;     /* the unit of a timestamp is 10^-places seconds: 0, 3, 6 or 9 */
} nock_time_form;

#endif
