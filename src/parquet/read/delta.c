#include "parquet/read/delta.h"

NOCK_INLINE bool take_zigzag(nock_parquet_cursor *bytes, uint64_t *value) {
    if (!nock_parquet_take_varint(bytes, value)) return false;
    *value = *value >> 1 ^ (0 - (*value & 1));
    return true;
}

bool nock_delta_open(nock_delta *delta, nock_parquet_cursor bytes, int64_t most) {
    uint64_t block, miniblocks, count, first;
    if (!nock_parquet_take_varint(&bytes, &block) ||
        !nock_parquet_take_varint(&bytes, &miniblocks) ||
        !nock_parquet_take_varint(&bytes, &count) || !take_zigzag(&bytes, &first))
        return false;
    if (!block || block > INT32_MAX || !miniblocks || miniblocks > block ||
        block % (8 * miniblocks) || count > (uint64_t)most)
        return false;
    *delta = (nock_delta){.bytes = bytes,
                          .miniblock_count = (int64_t)miniblocks,
                          .miniblock_length = (int64_t)(block / miniblocks),
                          .left = (int64_t)count,
                          .last = first,
                          .packed = bytes.at,
                          .left_in_miniblock = count != 0};
    return true;
}

NOCK_INLINE bool open_miniblock(nock_delta *self) {
    if (self->widths.at == self->widths.end) {
        if (!take_zigzag(&self->bytes, &self->least_delta)) return false;
        self->widths.at = nock_parquet_take(&self->bytes, self->miniblock_count);
        self->widths.end = self->bytes.at;
        if (!self->widths.at) return false;
    }
    self->width = *self->widths.at++;
    self->left_in_miniblock = nock_min(self->miniblock_length, self->left);
    self->bit = 0;
    /* Some writers leave out the padding of the last miniblock. */
    int64_t size =
        nock_min(self->miniblock_length / 8 * self->width, nock_parquet_left(self->bytes));
    self->packed = nock_parquet_take(&self->bytes, size);
    return self->width <= 64 && self->left_in_miniblock * self->width <= size * 8;
}

NOCK_INLINE void add_up(nock_delta *delta, int64_t count, int width, bool is_wide,
                        uint8_t *values) {
    const uint8_t *packed = delta->packed;
    int64_t bit = delta->bit;
    uint64_t last = delta->last, least = delta->least_delta;
    int bits = is_wide ? delta->width : (int)nock_min(delta->width, NOCK_PARQUET_BITS_IN_LOAD);
    for (int64_t i = 0; i < count; i++, bit += bits) {
        last += least + nock_parquet_packed_at(packed, bit, bits);
        if (width == 4)
            nock_store_uint32(values, i, (uint32_t)last);
        else
            nock_store_uint64(values, i, last);
    }
    delta->last = last;
    delta->bit = bit;
}

bool nock_delta_read(nock_delta *delta, int64_t count, int width, void *values) {
    if (count > delta->left) return false;
    for (uint8_t *out = values; count;) {
        if (!delta->left_in_miniblock && !open_miniblock(delta)) return false;
        int64_t step = nock_min(count, delta->left_in_miniblock);
        if (delta->width > NOCK_PARQUET_BITS_IN_LOAD)
            add_up(delta, step, width, true, out);
        else if (width == 4)
            add_up(delta, step, 4, false, out);
        else
            add_up(delta, step, 8, false, out);
        delta->left -= step;
        delta->left_in_miniblock -= step;
        count -= step;
        out += step * width;
    }
    return true;
}

bool nock_delta_rest(nock_delta delta, nock_parquet_cursor *rest) {
    for (delta.left -= delta.left_in_miniblock; delta.left; delta.left -= delta.left_in_miniblock)
        if (!open_miniblock(&delta)) return false;
    *rest = delta.bytes;
    return true;
}
