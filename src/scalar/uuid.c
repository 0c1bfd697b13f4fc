/* UUIDs as text. */
#include "scalar/scalars.h"

char *nock_put_uuid(char *out, const uint8_t *bytes) {
    static const char digits[] = "0123456789abcdef";
    for (int k = 0; k < 16; k++) {
        if (k == 4 || k == 6 || k == 8 || k == 10) *out++ = '-';
        *out++ = digits[bytes[k] >> 4];
        *out++ = digits[bytes[k] & 15];
    }
    return out;
}
