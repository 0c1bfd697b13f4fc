/* Reading a decimal from text, exactly. */
#ifndef NOCK_SCALAR_PARSE_DECIMAL_H
#define NOCK_SCALAR_PARSE_DECIMAL_H

#include <nock/base.h>

enum { NOCK_DECIMAL_BYTES = 32 };

typedef enum nock_decimal_parse {
    NOCK_DECIMAL_PARSED,
    NOCK_DECIMAL_NOT_A_NUMBER,
    NOCK_DECIMAL_NEEDS_ROUNDING, /* it has digits beyond the scale */
    NOCK_DECIMAL_TOO_LARGE       /* it has more digits than the precision */
} nock_decimal_parse;

/* Reads text such as "-12.50" or "1e-3", which may have spaces around it. `value` gets the number
 * times ten to the `scale`, as a little-endian two's complement integer; a narrower decimal is its
 * first bytes. `precision` is at most 76. */
nock_decimal_parse nock_parse_decimal(nock_bytes text, int32_t precision, int32_t scale,
                                      uint8_t value[NOCK_DECIMAL_BYTES]);

#endif
