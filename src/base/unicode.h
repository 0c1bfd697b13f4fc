/* UTF-8 a character at a time, and showing text from outside safely. */
#ifndef NOCK_BASE_UNICODE_H
#define NOCK_BASE_UNICODE_H

#include <nock/bits.h>

/* The bytes in the character at the start of `text`, or 0 if it is not valid UTF-8. */
int nock_utf8_decode(const uint8_t *text, int64_t size, uint32_t *code_point);

/* Writes a code point, which is no surrogate, and returns its bytes. Zeros fill the rest of `out`.
 */
static inline int nock_utf8_encode(uint32_t code_point, uint8_t out[4]) {
    static const uint32_t marks[] = {0, 0, 0x80C0, 0x8080E0, 0x808080F0};
    int length = 1 + (code_point >= 0x80) + (code_point >= 0x800) + (code_point >= 0x10000);
    uint32_t sixes = code_point >> 18 | (code_point >> 4 & 0x3F00) | (code_point << 10 & 0x3F0000) |
                     (code_point & 0x3F) << 24;
    nock_store_uint32(out, 0,
                      length == 1 ? code_point : sixes >> (32 - 8 * length) | marks[length]);
    return length;
}

/* Whether a terminal would act on the character: C0 and C1 controls, line and paragraph
 * separators, and the marks that reorder bidirectional text. */
bool nock_is_control(uint32_t code_point);

/* Writes the character at the start of `text` to `out`, as \n, \t, \r, \xHH (one byte) or \uHHHH
 * if it is a control or not UTF-8. Returns the bytes written and sets `*used` to those read. */
int nock_escape_character(const uint8_t *text, int64_t size, char out[8], int *used);

#endif
