#include "display/character_width.h"

#include "base/checked.h"

#define RUN(first, width) ((uint32_t)(first) << 2 | (width))

static const uint32_t runs[] = {
#include "display/character_widths.inc"
};

int nock_character_width(uint32_t code_point) {
    int64_t low = 0, high = NOCK_COUNT(runs);
    while (high - low > 1) {
        int64_t middle = (low + high) / 2;
        *(runs[middle] >> 2 <= code_point ? &low : &high) = middle;
    }
    return (int)(runs[low] & 3);
}
