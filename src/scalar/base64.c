#include "scalar/base64.h"

/* Above 63 for a character outside the alphabet. */
static inline uint32_t value_of(char c) {
    uint32_t upper = (uint32_t)(c - 'A'), lower = (uint32_t)(c - 'a'), digit = (uint32_t)(c - '0');
    uint32_t other = digit < 10 ? digit + 52 : c == '+' ? 62 : c == '/' ? 63 : 64;
    return upper < 26 ? upper : lower < 26 ? lower + 26 : other;
}

int64_t nock_base64_decode(nock_bytes text, uint8_t *out) {
    int64_t size = text.size, made = 0;
    if (size && size % 4 == 0 && text.data[size - 1] == '=')
        size -= 1 + (text.data[size - 2] == '=');
    uint32_t bits = 0, seen = 0;
    for (int64_t i = 0; i < size; i++) {
        uint32_t value = value_of(text.data[i]);
        seen |= value;
        bits = bits << 6 | value;
        if (i % 4) out[made++] = (uint8_t)(bits >> (6 - 2 * (i % 4)));
    }
    /* Bits that are left over would be dropped. */
    uint32_t rest = bits & ((1U << (8 - 2 * (size % 4)) % 8) - 1);
    return seen > 63 || size % 4 == 1 || rest ? -1 : made;
}
