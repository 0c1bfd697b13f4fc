/* UTF-8 a character at a time, and showing text from outside safely. */
#ifndef NOCK_BASE_UNICODE_H
#define NOCK_BASE_UNICODE_H

#include <nock/base.h>

/* The bytes in the character at the start of `text`, or 0 if it is not valid UTF-8. */
int nock_utf8_decode(const uint8_t *text, int64_t size, uint32_t *code_point);

/* Writes a code point, which is no surrogate, and returns its bytes. */
int nock_utf8_encode(uint32_t code_point, uint8_t out[4]);

/* Whether a terminal would act on the character: C0 and C1 controls, line and paragraph
 * separators, and the marks that reorder bidirectional text. */
bool nock_is_control(uint32_t code_point);

/* Writes the character at the start of `text` to `out`, as \n, \t, \r, \xHH (one byte) or \uHHHH
 * if it is a control or not UTF-8. Returns the bytes written and sets `*used` to those read. */
int nock_escape_character(const uint8_t *text, int64_t size, char out[8], int *used);

#endif
