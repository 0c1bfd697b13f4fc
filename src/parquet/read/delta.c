#include "parquet/read/delta.h"

#include "simd/kernels.h"

enum { STEP = 256 };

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

NOCK_INLINE void store(uint8_t *values, int64_t i, int width, uint64_t value) {
    if (width == 4)
        nock_store_uint32(values, i, (uint32_t)value);
    else
        nock_store_uint64(values, i, value);
}

/* Takes up to STEP values off the open miniblock. */
NOCK_INLINE void add_up(nock_delta *delta, int64_t count, int width, uint8_t *values) {
    uint64_t last = delta->last, least = delta->least_delta;
    int bits = delta->width;
    int64_t i = 0;
    if (bits <= 32) {
        uint32_t extra[STEP + 16];
        nock_simd()->unpack_integers(delta->packed, delta->bit, bits, count, extra);
        for (; i + 4 <= count; i += 4) {
            store(values, i, width, last += least + extra[i]);
            store(values, i + 1, width, last += least + extra[i + 1]);
            store(values, i + 2, width, last += least + extra[i + 2]);
            store(values, i + 3, width, last += least + extra[i + 3]);
        }
    }
    for (; i < count; i++) {
        last += least + nock_parquet_packed_at(delta->packed, delta->bit + i * bits, bits);
        store(values, i, width, last);
    }
    delta->last = last;
    delta->bit += count * bits;
}

bool nock_delta_read(nock_delta *delta, int64_t count, int width, void *values) {
    if (count > delta->left) return false;
    for (uint8_t *out = values; count;) {
        if (!delta->left_in_miniblock && !open_miniblock(delta)) return false;
        int64_t step = nock_min(nock_min(count, delta->left_in_miniblock), STEP);
        if (width == 4)
            add_up(delta, step, 4, out);
        else
            add_up(delta, step, 8, out);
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
