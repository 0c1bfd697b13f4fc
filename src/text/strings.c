#include "text/strings.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

NOCK_INLINE char *put_three(char *out, const uint8_t *bytes) {
    uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    out[0] = alphabet[bits >> 18];
    out[1] = alphabet[bits >> 12 & 63];
    out[2] = alphabet[bits >> 6 & 63];
    out[3] = alphabet[bits & 63];
    return out + 4;
}

char *nock_put_base64(nock_text_buffer *buffer, char *out, nock_bytes bytes, int quotes) {
    const uint8_t *from = (const uint8_t *)bytes.data, *end = from + bytes.size;
    out = nock_put_quotes(out, quotes);
    while (end - from >= 3) {
        if (!nock_text_buffer_room(buffer, &out)) return out;
        for (int64_t left = nock_min((end - from) / 3, NOCK_TEXT_BUFFER_SLACK / 8); left;
             left--, from += 3)
            out = put_three(out, from);
    }
    if (from < end) {
        bool two = end - from == 2;
        out = put_three(out, (const uint8_t[3]){from[0], two ? from[1] : 0});
        out[-1] = '=';
        if (!two) out[-2] = '=';
    }
    return nock_put_closing_quotes(buffer, out, quotes);
}
