#include "ipc/wire/swap.h"

NOCK_INLINE void swap_each(uint8_t *data, int64_t count, int width) {
    for (int64_t i = 0; i < count; i++) {
        if (width == 2) nock_store_uint16(data, i, nock_swap16(nock_load_uint16(data, i)));
        if (width == 4) nock_store_uint32(data, i, nock_swap32(nock_load_uint32(data, i)));
        if (width == 8) nock_store_uint64(data, i, nock_swap64(nock_load_uint64(data, i)));
    }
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
        if (unit == 2) swap_each(data, size / 2, 2);
        if (unit == 4) swap_each(data, size / 4, 4);
        if (unit == 8) swap_each(data, size / 8, 8);
        return;
    }
    for (; size >= type->width; data += type->width, size -= type->width) {
        if (type->layout == NOCK_LAYOUT_VIEW) {
            swap_each(data, 1, 4);
            if (nock_load_int32(data, 0) > NOCK_VIEW_INLINE) swap_each(data + 8, 2, 4);
        } else if (type->id == NOCK_INTERVAL_MONTH_DAY_NANO) {
            swap_each(data, 2, 4);
            swap_each(data + 8, 1, 8);
        } else {
            swap_wide(data, type->width / 8);
        }
    }
}
