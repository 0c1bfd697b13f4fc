/* New values are decoded into the end of the room for their slots, and spread from there towards
 * its start. No slot is written before the value that lay in it has been read. */
#include "parquet/read/values.h"

#include "simd/kernels.h"

uint8_t *nock_parquet_values_begin(nock_parquet_values *values, int64_t count, int64_t present,
                                   const nock_parquet_growth *growth, nock_error *err) {
    bool has_strings = nock_parquet_has_strings(values);
    int64_t width = nock_parquet_slot_width(values->type), used = values->length + has_strings;
    if (!nock_parquet_buffer_reserve(&values->slots, nock_product(used + count, width),
                                     values->length ? used * width : 0, growth, err))
        return NULL;
    uint8_t *first = values->slots.data + (used + count - present) * width;
    if (has_strings) {
        nock_store_uint32(values->slots.data, 0, 0);
        nock_store_uint32(first, -1, (uint32_t)values->data_size);
    }
    return first;
}

static void spread_words(const uint8_t *from, const uint64_t *valid, int64_t count, int words,
                         uint8_t *to) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t mask = 0 - (valid[i >> 6] >> (i & 63) & 1);
        for (int word = 0; word < words; word += 2) {
            nock_store_uint64(to, i * words + word, nock_load_uint64(from, word) & mask);
            nock_store_uint64(to, i * words + word + 1, nock_load_uint64(from, word + 1) & mask);
        }
        from += mask & 8 * (uint64_t)words;
    }
}

static void spread_any(const uint8_t *from, const uint64_t *valid, int64_t count, size_t width,
                       uint8_t *to) {
    for (int64_t i = 0; i < count; i++, to += width) {
        if (valid[i >> 6] >> (i & 63) & 1) {
            memmove(to, from, width);
            from += width;
        } else {
            memset(to, 0, width);
        }
    }
}

void nock_parquet_values_end(nock_parquet_values *values, int64_t count, int64_t present,
                             const uint64_t *valid) {
    int width = nock_parquet_slot_width(values->type);
    uint8_t *to = values->slots.data + values->length * width;
    const uint8_t *from = to + (count - present) * width;
    values->length += count;
    if (present == count) return;
    if (nock_parquet_has_strings(values))
        nock_simd()->spread_ends((const uint32_t *)(const void *)from + 1, valid, count,
                                 (uint32_t *)(void *)to + 1);
    else if (!present)
        memset(to, 0, (size_t)(count * width));
    else if (width == 4 || width == 8)
        nock_simd()->spread_slots(from, valid, count, width, to);
    else if (width == 16 || width == 32)
        spread_words(from, valid, count, width / 8, to);
    else
        spread_any(from, valid, count, (size_t)width, to);
}

bool nock_parquet_values_reserve_data(nock_parquet_values *values, int64_t size,
                                      const nock_parquet_growth *growth, nock_error *err) {
    int64_t used = values->data_size;
    if (size > INT32_MAX - used)
        return nock_fail(err, NOCK_LIMIT,
                         "one row has more than the 2 GiB of strings that a batch holds");
    nock_parquet_growth loosely = *growth;
    loosely.is_exact = false;
    return nock_parquet_buffer_reserve(&values->data, used + size, used, &loosely, err);
}

bool nock_parquet_values_finish(nock_parquet_values *values, nock_parquet_budget *budget,
                                nock_error *err) {
    if (values->type->id != NOCK_BOOL || !values->length) return true;
    nock_parquet_buffer bits = {0};
    int64_t size = nock_round_up(values->length, 64) / 8;
    if (!nock_parquet_scratch(&bits, size, budget, err)) return false;
    nock_slots slots = {.values = values->slots.data, .count = values->length, .width = 4};
    nock_simd()->mark_between(&slots, 1, 1, false, memset(bits.data, 0, (size_t)size));
    nock_parquet_buffer_free(&values->slots, budget);
    values->slots = bits;
    return true;
}

nock_array *nock_parquet_values_share(const nock_parquet_values *values, nock_arena *arena,
                                      nock_error *err) {
    nock_array *node = nock_node_create(arena, values->type, values->length, err);
    if (!node) return NULL;
    int64_t size = nock_buffer_need(values->type, 1, values->length);
    if (size && values->length)
        node->buffers[1] = nock_parquet_buffer_share(&values->slots, size, arena, err);
    node->buffers[1].size = size;
    if (values->data_size)
        node->buffers[2] = nock_parquet_buffer_share(&values->data, values->data_size, arena, err);
    return err->code ? NULL : node;
}

void nock_parquet_values_free(nock_parquet_values *values, nock_parquet_budget *budget) {
    nock_parquet_buffer_free(&values->slots, budget);
    nock_parquet_buffer_free(&values->data, budget);
    nock_parquet_values_clear(values);
}
