/* Floats, decimals and times as text, without quotes. Each call returns the end of its text and
 * needs NOCK_SCALAR_ROOM bytes at `out`. Call nock_digits_prepare() first. */
#ifndef NOCK_SCALAR_SCALARS_H
#define NOCK_SCALAR_SCALARS_H

#include "scalar/digits.h"

#include <nock/type.h>

enum { NOCK_SCALAR_ROOM = 256 };

/* The fewest digits that read back as the same finite float, and of those the nearest. Values from
 * 0.0001 up to 10^16 have a point, the others an exponent: 1.0, 0.25, 1e+16, 2.5e-7. */
char *nock_put_float64(char *out, uint64_t bits);
char *nock_put_float32(char *out, uint32_t bits);
char *nock_put_float16(char *out, uint16_t bits);

/* Each text has at most NOCK_FLOAT_TEXT bytes, and junk behind them. */
enum { NOCK_FLOAT_TEXT = 24 };
typedef struct nock_float_texts {
    char texts[64][2 * NOCK_FLOAT_TEXT];
    uint8_t sizes[64];
} nock_float_texts;

/* The same texts for those of up to 64 doubles whose bits are set in `wanted`, in less time.
 * Returns those bits, but for the values that are not finite. */
uint64_t nock_put_float64s(nock_float_texts *out, const void *values, uint64_t wanted);

/* A two's complement integer of `width` bytes, divided by 10 to the `scale`. */
char *nock_put_decimal(char *out, const uint8_t *value, int width, int32_t scale);

/* ISO 8601. Years outside 0000 to 9999 have a sign. A time shows every digit of its unit, and one
 * that lies outside a day shows a sign or more than 23 hours. */
char *nock_put_date(char *out, int64_t days);
char *nock_put_time(char *out, int64_t count, nock_unit unit);
char *nock_put_timestamp(char *out, int64_t count, nock_unit unit);
char *nock_put_duration(char *out, int64_t count, nock_unit unit);
char *nock_put_interval(char *out, int32_t months, int32_t days, int64_t nanoseconds);

/* 16 bytes as hexadecimal digits in five groups. */
char *nock_put_uuid(char *out, const uint8_t *bytes);

#endif
