#include "ipc/wire/swap.h"

#include "simd/kernels.h"

static void swap_halves(uint8_t *word) {
    uint64_t swapped = nock_swap64(nock_load_uint64(word, 0));
    nock_store_uint64(word, 0, swapped << 32 | swapped >> 32);
}

/* A wide decimal is one integer, so its words are reversed too. */
static void swap_wide(uint8_t *value, int words) {
    for (int low = 0, high = words - 1; low < high; low++, high--) {
        uint64_t first = nock_load_uint64(value, low);
        nock_store_uint64(value, low, nock_swap64(nock_load_uint64(value, high)));
        nock_store_uint64(value, high, nock_swap64(first));
    }
}

void nock_swap_buffer(const nock_type *type, int i, uint8_t *data, int64_t size) {
    int unit = nock_buffer_alignment(type, i);
    if (unit == 1) return;
    if (type->width <= 8) {
        nock_simd()->swap_bytes(data, size / unit, unit);
        return;
    }
    for (; size >= type->width; data += type->width, size -= type->width) {
        if (type->layout == NOCK_LAYOUT_VIEW) {
            nock_store_uint32(data, 0, nock_swap32(nock_load_uint32(data, 0)));
            if (nock_load_int32(data, 0) > NOCK_VIEW_INLINE) swap_halves(data + 8);
        } else if (type->id == NOCK_INTERVAL_MONTH_DAY_NANO) {
            swap_halves(data);
            nock_store_uint64(data, 1, nock_swap64(nock_load_uint64(data, 1)));
        } else {
            swap_wide(data, type->width / 8);
        }
    }
}
