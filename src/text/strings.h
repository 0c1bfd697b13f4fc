/* Text and bytes as each form quotes and escapes them. */
#ifndef NOCK_TEXT_STRINGS_H
#define NOCK_TEXT_STRINGS_H

#include "simd/stops.h"
#include "text/buffer.h"

#include <nock/bits.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* What surrounds a value. */
typedef enum nock_setting {
    NOCK_IN_JSON,
    NOCK_IN_CSV_JSON, /* JSON within a quoted CSV field, so each quote is doubled */
    NOCK_IN_CSV,
    NOCK_IN_CELL,
    NOCK_IN_CELL_NESTED
} nock_setting;

typedef struct nock_style {
    nock_setting setting;
    bool careful;  /* look at each character: it may not be UTF-8, or a terminal will get it */
    bool verbatim; /* leave formulas as they are */
} nock_style;

/* Text of any length, with the quotes that it needs. Bytes up to `end` may be read. */
char *nock_put_text(nock_text_buffer *pen, char *out, nock_bytes text, const char *end,
                    nock_style style);

/* Bytes as base64, with the quotes that they need. */
char *nock_put_base64(nock_text_buffer *pen, char *out, nock_bytes bytes, nock_style style);

/* `count` is 0, 1 or 2. */
NOCK_INLINE char *nock_put_quotes(char *out, int count) {
    out[0] = out[1] = '"';
    return out + count;
}

/* The quotes on either side of a value that JSON holds as a string. */
static inline int nock_quote_count(nock_setting setting) {
    return setting == NOCK_IN_CSV_JSON ? 2 : setting == NOCK_IN_JSON;
}

/* Text up to this size is copied in line, with the vectors that every processor has. */
enum { NOCK_STRETCH = 32 };

typedef uint8_t nock_sixteen __attribute__((vector_size(16)));

NOCK_INLINE uint32_t nock_stops_in(nock_sixteen bytes, nock_stops stops) {
    __auto_type found = stops == NOCK_STOP_CSV ? NOCK_CSV_STOPS(bytes)
                                               : NOCK_JSON_STOPS(bytes, (nock_sixteen){0} + 0xA8);
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)found);
#else
    const uint64_t tops = 0x8080808080808080U, gather = 0x0002040810204081U;
    return (uint32_t)((nock_load_uint64(&found, 0) & tops) * gather >> 56 |
                      (nock_load_uint64(&found, 1) & tops) * gather >> 56 << 8);
#endif
}

/* Copies NOCK_STRETCH bytes, and returns how many of them come before the first stop of JSON or
 * CSV. */
NOCK_INLINE int64_t nock_copy_stretch(char *out, const char *text, nock_stops stops) {
    nock_sixteen first, second;
    memcpy(&first, text, 16);
    memcpy(&second, text + 16, 16);
    memcpy(out, &first, 16);
    memcpy(out + 16, &second, 16);
    uint32_t found = nock_stops_in(first, stops) | nock_stops_in(second, stops) << 16;
    return nock_trailing_zeros(found | UINT64_C(1) << NOCK_STRETCH);
}

/* False for most first bytes that neither start a formula nor are passed over before one. */
NOCK_INLINE bool nock_may_start_formula(char first) {
    uint8_t byte = (uint8_t)first;
    return (byte <= '-') | (byte == '=') | (byte == '@') | (byte == 0xEF);
}

#endif
