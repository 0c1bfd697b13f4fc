#include "parquet/read/alp.h"

static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
static const double inverses[] = {1e0,   1e-1,  1e-2,  1e-3,  1e-4,  1e-5,  1e-6,
                                  1e-7,  1e-8,  1e-9,  1e-10, 1e-11, 1e-12, 1e-13,
                                  1e-14, 1e-15, 1e-16, 1e-17, 1e-18};
static const float float_inverses[] = {1e0F,  1e-1F, 1e-2F, 1e-3F, 1e-4F, 1e-5F,
                                       1e-6F, 1e-7F, 1e-8F, 1e-9F, 1e-10F};

typedef struct alp_vector {
    int exponent, factor, bit_width;
    uint64_t reference;
    int64_t length, exception_count;
    const uint8_t *packed, *positions, *exceptions;
} alp_vector;

bool nock_alp_open(nock_alp *alp, nock_parquet_cursor bytes, nock_error *err) {
    const uint8_t *header = nock_parquet_take(&bytes, 7);
    if (!header) return false;
    if (header[0] || header[1])
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "nock cannot read ALP with compression mode %d and integer encoding %d",
                         header[0], header[1]);
    if (header[2] < 3 || header[2] > 15) return false;
    *alp = (nock_alp){bytes, INT64_C(1) << header[2], nock_load_int32(header + 3, 0), 0};
    return true;
}

static bool find_vector(const nock_alp *alp, int64_t number, int width, alp_vector *found) {
    nock_parquet_cursor bytes = alp->bytes;
    if (4 * (number + 1) > nock_parquet_left(bytes) ||
        !nock_parquet_take(&bytes, nock_load_uint32(bytes.at, number)))
        return false;
    const uint8_t *header = nock_parquet_take(&bytes, 5 + width);
    if (!header) return false;
    *found = (alp_vector){
        .exponent = header[0],
        .factor = header[1],
        .exception_count = nock_load_uint16(header, 1),
        .reference = nock_parquet_packed_at(header + 4, 0, 8 * width),
        .bit_width = header[4 + width],
        .length = nock_min(alp->vector_length, alp->count - number * alp->vector_length)};
    found->packed = nock_parquet_take(&bytes, nock_bitmap_size(found->length * found->bit_width));
    found->positions = nock_parquet_take(&bytes, 2 * found->exception_count);
    found->exceptions = nock_parquet_take(&bytes, width * found->exception_count);
    return found->packed && found->positions && found->exceptions &&
           found->exponent < (width == 4 ? NOCK_COUNT(float_inverses) : NOCK_COUNT(inverses)) &&
           found->factor <= found->exponent && found->bit_width <= 8 * width &&
           found->exception_count <= found->length;
}

/* The specification demands these two products, in this order and in the value's own precision. */
static bool decode(alp_vector from, int64_t start, int64_t count, int width, uint8_t *values) {
    for (int64_t i = 0, bit = start * from.bit_width; i < count; i++, bit += from.bit_width) {
        uint64_t whole = from.reference + nock_parquet_packed_at(from.packed, bit, from.bit_width);
        if (width == 4) {
            float scaled = (float)(int32_t)(uint32_t)whole * (float)powers[from.factor];
            nock_store_float32(values, i, scaled * float_inverses[from.exponent]);
        } else {
            double scaled = (double)(int64_t)whole * powers[from.factor];
            nock_store_float64(values, i, scaled * inverses[from.exponent]);
        }
    }
    for (int64_t i = 0; i < from.exception_count; i++) {
        int64_t position = nock_load_uint16(from.positions, i);
        if (position >= from.length) return false;
        if (nock_within(position - start, 1, count))
            memcpy(values + (position - start) * width, from.exceptions + i * width, (size_t)width);
    }
    return true;
}

bool nock_alp_read(nock_alp *alp, int64_t count, int width, uint8_t *values) {
    if (count > alp->count - alp->next) return false;
    for (int64_t step; count; count -= step, alp->next += step, values += step * width) {
        int64_t start = alp->next % alp->vector_length;
        alp_vector from;
        if (!find_vector(alp, alp->next / alp->vector_length, width, &from)) return false;
        step = nock_min(count, from.length - start);
        if (!decode(from, start, step, width, values)) return false;
    }
    return true;
}
