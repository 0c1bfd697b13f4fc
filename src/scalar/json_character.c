#include "scalar/json_character.h"

#include "base/unicode.h"

static char *put_escape(char *out, uint32_t character) {
    static const char short_forms[0x20] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    *out++ = '\\';
    if (character < 0x20 && short_forms[character]) {
        *out++ = short_forms[character];
        return out;
    }
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[character >> shift & 15];
    return out;
}

char *nock_put_json_code_point(char *out, nock_bytes text, int *used) {
    uint32_t character;
    *used = nock_utf8_decode((const uint8_t *)text.data, text.size, &character);
    if (!*used) {
        *used = 1;
        return put_escape(out, 0xFFFD);
    }
    if (nock_is_control(character)) return put_escape(out, character);
    for (int i = 0; i < *used; i++) *out++ = text.data[i];
    return out;
}
