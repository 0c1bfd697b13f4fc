#include "parquet/read/hybrid.h"

#include "simd/kernels.h"

bool nock_hybrid_take_sized(nock_hybrid *hybrid, nock_parquet_cursor *bytes, int width) {
    const uint8_t *size = nock_parquet_take(bytes, 4);
    const uint8_t *runs = size ? nock_parquet_take(bytes, nock_load_uint32(size, 0)) : NULL;
    if (runs) *hybrid = nock_hybrid_of_runs((nock_parquet_cursor){runs, bytes->at}, width);
    return runs != NULL;
}

nock_hybrid nock_hybrid_of_packed(nock_parquet_cursor bytes, int width, bool is_reversed) {
    return (nock_hybrid){.runs = {bytes.end, bytes.end},
                         .width = width,
                         .is_reversed = is_reversed,
                         .left = nock_parquet_left(bytes) * 8 / width,
                         .packed = bytes.at};
}

NOCK_INLINE bool open_run(nock_hybrid *self) {
    uint64_t header;
    if (!nock_parquet_take_varint(&self->runs, &header) || header > UINT32_MAX) return false;
    int64_t count = (int64_t)(header >> 1);
    if (header & 1) {
        int64_t size = count * self->width;
        self->left = count * 8;
        /* Some writers leave out the padding of the last run. */
        if (NOCK_UNLIKELY(size > nock_parquet_left(self->runs))) {
            size = nock_parquet_left(self->runs);
            self->left = size * 8 / self->width;
        }
        self->packed = nock_parquet_take(&self->runs, size);
        self->bit = 0;
        return true;
    }
    int size = (self->width + 7) >> 3;
    const uint8_t *value = nock_parquet_take(&self->runs, size);
    if (!value) return false;
    self->left = count;
    self->packed = NULL;
    self->repeated = (uint32_t)nock_parquet_packed_at(value, 0, 8 * size);
    return !((uint64_t)self->repeated >> self->width);
}

bool nock_hybrid_read_same(nock_hybrid *hybrid, int64_t count, uint32_t *value) {
    nock_hybrid self = *hybrid;
    if ((!self.left && !open_run(&self)) || self.packed || self.left < count) return false;
    self.left -= count;
    *value = self.repeated;
    *hybrid = self;
    return true;
}

static void unpack_reversed(const nock_hybrid *self, int64_t count, uint32_t *values) {
    for (int64_t i = 0, bit = self->bit; i < count; i++, bit += self->width) {
        uint64_t word = nock_swap64(nock_load_uint64(self->packed + (bit >> 3), 0));
        values[i] = (uint32_t)(word << (bit & 7) >> (64 - self->width));
    }
}

bool nock_hybrid_read(nock_hybrid *hybrid, int64_t count, uint32_t *values) {
    const nock_kernels *kernels = nock_simd();
    nock_hybrid self = *hybrid;
    for (int64_t step; count; count -= step, values += step) {
        if (!self.left && !open_run(&self)) return false;
        step = nock_min(count, self.left);
        self.left -= step;
        if (!self.packed) {
            for (int64_t i = 0; i < step; i += 16)
                for (int j = 0; j < 16; j++) values[i + j] = self.repeated;
        } else if (NOCK_UNLIKELY(self.is_reversed)) {
            *hybrid = self;
            unpack_reversed(hybrid, step, values);
        } else {
            kernels->unpack_integers(self.packed, self.bit, self.width, step, values);
        }
        self.bit += step * self.width;
    }
    *hybrid = self;
    return true;
}

static uint64_t reverse_each_byte(uint64_t word) {
    word = (word & UINT64_C(0x0F0F0F0F0F0F0F0F)) << 4 | (word >> 4 & UINT64_C(0x0F0F0F0F0F0F0F0F));
    word = (word & UINT64_C(0x3333333333333333)) << 2 | (word >> 2 & UINT64_C(0x3333333333333333));
    return (word & UINT64_C(0x5555555555555555)) << 1 | (word >> 1 & UINT64_C(0x5555555555555555));
}

typedef struct bit_writer {
    uint64_t *next, open; /* the word that is being filled, and what it has */
    int64_t used;         /* of its bits */
} bit_writer;

/* Adds the first `count` bits, which are fewer than 64. */
NOCK_INLINE void put_bits(bit_writer *to, uint64_t bits, int64_t count) {
    bits &= (UINT64_C(1) << count) - 1;
    uint64_t word = to->open | bits << to->used, total = (uint64_t)(to->used + count);
    *to->next = word;
    to->next += total >> 6;
    to->open = (word & ((total >> 6) - 1)) | bits >> 1 >> (63 - to->used);
    to->used = (int64_t)(total & 63);
}

/* Where nulls are scattered, short runs of both kinds follow each other in an order that the
 * processor cannot foresee, so these are read without a branch on their kind. Returns how many of
 * the `count` values are left. */
NOCK_INLINE int64_t read_short_runs(nock_parquet_cursor *runs, int64_t count, bit_writer *to) {
    while (nock_parquet_left(*runs) > 8) {
        uint64_t header = *runs->at, bits = nock_load_uint64(runs->at + 1, 0);
        uint64_t if_packed = 0 - (header & 1), number = header >> 1;
        int64_t length = (int64_t)(number << (3 & if_packed));
        if (length > nock_min(count, 63) || (bits & 0xFE & ~if_packed)) break;
        put_bits(to, (bits & if_packed) | ((0 - (bits & 1)) & ~if_packed), length);
        runs->at += 2 + ((number - 1) & if_packed);
        count -= length;
    }
    return count;
}

bool nock_hybrid_read_bits(nock_hybrid *hybrid, int64_t count, uint64_t *words) {
    nock_hybrid self = *hybrid;
    bit_writer to = {.next = words};
    for (int64_t step; count; count -= step) {
        if (!self.left) {
            if (!(count = read_short_runs(&self.runs, count, &to))) break;
            if (!open_run(&self)) return false;
        }
        step = nock_min(nock_min(count, self.left), NOCK_PARQUET_BITS_IN_LOAD);
        uint64_t bits = 0 - (uint64_t)self.repeated;
        if (self.packed) {
            bits = nock_load_uint64(self.packed + (self.bit >> 3), 0);
            if (NOCK_UNLIKELY(self.is_reversed)) bits = reverse_each_byte(bits);
            bits >>= self.bit & 7;
        }
        put_bits(&to, bits, step);
        self.left -= step;
        self.bit += step;
    }
    *to.next = to.open;
    *hybrid = self;
    return true;
}
