#include "base/unicode.h"

#include <stdio.h>

int nock_utf8_decode(const uint8_t *text, int64_t size, uint32_t *code_point) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t value = text[0];
    *code_point = value;
    if (value < 0x80) return 1;
    int length = value >= 0xF0 ? 4 : value >= 0xE0 ? 3 : 2;
    if (value < 0xC0 || value > 0xF4 || length > size) return 0;
    value &= 0x7FU >> length;
    for (int i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        value = value << 6 | (text[i] & 0x3FU);
    }
    if (value < least[length] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) return 0;
    *code_point = value;
    return length;
}

bool nock_is_control(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7F && code_point <= 0x9F) ||
           (code_point >= 0x2028 && code_point <= 0x202E) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

int nock_escape_character(const uint8_t *text, int64_t size, char out[8], int *used) {
    uint32_t code_point;
    int length = nock_utf8_decode(text, size, &code_point);
    *used = length ? length : 1;
    if (length && !nock_is_control(code_point)) {
        memcpy(out, text, (size_t)length);
        return length;
    }
    if (length > 1) return snprintf(out, 8, "\\u%04x", (unsigned)code_point);
    const char *name = *text == '\n' ? "n" : *text == '\t' ? "t" : *text == '\r' ? "r" : NULL;
    return name ? snprintf(out, 8, "\\%s", name) : snprintf(out, 8, "\\x%02x", *text);
}
