/* Conversions to and from half-precision floats. */
#include <nock/bits.h>

#include <math.h>

enum { SIGN = 0x8000, INFINITE = 0x7C00, QUIET = 0x200, FRACTION = 0x3FF };

float nock_float16_value(uint16_t bits) {
    int exponent = (bits & INFINITE) >> 10, fraction = bits & FRACTION;
    float size;
    if (exponent == 31)
        size = fraction ? NAN : INFINITY;
    else if (exponent)
        size = ldexpf((float)(fraction + 1024), exponent - 25);
    else
        size = ldexpf((float)fraction, -24);
    return bits & SIGN ? -size : size;
}

uint16_t nock_float16_bits(double value) {
    int sign = signbit(value) ? SIGN : 0, exponent;
    double size = fabs(value);
    if (isnan(value)) return (uint16_t)(sign | INFINITE | QUIET);
    if (size >= 65520) return (uint16_t)(sign | INFINITE);
    (void)frexp(size, &exponent);
    if (size < 0x1p-14) exponent = -13;
    /* Rounding up to 2,048 carries into the exponent, as it should. */
    int steps = (int)nearbyint(ldexp(size, 11 - exponent));
    return (uint16_t)(sign | (((exponent + 13) << 10) + steps));
}
