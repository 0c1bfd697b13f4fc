#include "parquet/read/levels.h"

#include "simd/kernels.h"

static int width_of(int most) { return most ? 64 - nock_leading_zeros((uint64_t)most) : 0; }

static bool open_v1(int32_t encoding, int most, int64_t count, nock_parquet_cursor *bytes,
                    nock_hybrid *levels, nock_error *err) {
    int width = width_of(most);
    if (!most) return true;
    if (encoding == NOCK_PARQUET_RLE) return nock_hybrid_take_sized(levels, bytes, width);
    if (encoding != NOCK_PARQUET_BIT_PACKED)
        return nock_fail(err, NOCK_INVALID, "levels cannot have the encoding %s",
                         nock_parquet_encoding_name(encoding));
    const uint8_t *packed = nock_parquet_take(bytes, nock_bitmap_size(count * width));
    if (packed)
        *levels = nock_hybrid_of_packed((nock_parquet_cursor){packed, bytes->at}, width, true);
    return packed != NULL;
}

static bool open_v2(int64_t size, int most, nock_parquet_cursor *bytes, nock_hybrid *levels) {
    const uint8_t *runs = nock_parquet_take(bytes, size);
    if (runs) *levels = nock_hybrid_of_runs((nock_parquet_cursor){runs, bytes->at}, width_of(most));
    return runs != NULL;
}

bool nock_parquet_levels_open(const nock_parquet_page_header *header, const nock_parquet_node *leaf,
                              nock_parquet_cursor *bytes, nock_hybrid *repetition,
                              nock_hybrid *definition, nock_error *err) {
    const nock_parquet_data_page_header *v1 = &header->data_page_header;
    const nock_parquet_data_page_header_v2 *v2 = &header->data_page_header_v2;
    bool fits;
    if (header->type == NOCK_PARQUET_DATA_PAGE)
        fits = open_v1(v1->repetition_level_encoding, leaf->repetition_level, v1->num_values, bytes,
                       repetition, err) &&
               open_v1(v1->definition_level_encoding, leaf->definition_level, v1->num_values, bytes,
                       definition, err);
    else
        fits =
            open_v2(v2->repetition_levels_byte_length, leaf->repetition_level, bytes, repetition) &&
            open_v2(v2->definition_levels_byte_length, leaf->definition_level, bytes, definition);
    return fits || nock_fail(err, NOCK_INVALID, "its levels run past its end");
}

static nock_slots slots_of(const nock_parquet_levels *levels) {
    return (nock_slots){
        .values = (const uint8_t *)levels->values, .count = levels->count, .width = 4};
}

bool nock_parquet_levels_read(nock_parquet_levels *levels, nock_hybrid *from, int64_t count,
                              int most) {
    uint32_t same = 0;
    levels->count = count;
    if (!most || nock_hybrid_read_same(from, count, &same)) {
        levels->least = levels->most = (int)same;
        return levels->most <= most;
    }
    levels->least = 0;
    levels->most = most;
    if (most == 1) return nock_hybrid_read_bits(from, count, levels->ones.words);
    nock_slots slots = slots_of(levels);
    bool can_be_above = most & (most + 1);
    return nock_hybrid_read(from, count, levels->values) &&
           (!can_be_above || nock_simd()->find_above(&slots, (uint64_t)most) == count);
}

void nock_parquet_levels_mark(const nock_parquet_levels *levels, int least, int most,
                              nock_parquet_marks *marks) {
    int64_t words = nock_parquet_word_count(levels->count);
    bool has_all = least <= levels->least && most >= levels->most;
    memset(marks->words, has_all ? 0xFF : 0, (size_t)words * 8);
    if (least > levels->most || most < levels->least) return;
    if (!has_all && levels->most == 1) {
        uint64_t flipped = least ? 0 : UINT64_MAX;
        for (int64_t i = 0; i < words; i++) marks->words[i] = levels->ones.words[i] ^ flipped;
    } else if (!has_all) {
        nock_slots slots = slots_of(levels);
        nock_simd()->mark_between(&slots, (uint64_t)least, (uint64_t)most, false, marks->words);
    }
    marks->words[words - 1] &= nock_low_bits(levels->count - 64 * (words - 1));
}
