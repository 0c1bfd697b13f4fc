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

static bool read_planes(nock_parquet_levels *levels, nock_hybrid *from) {
    uint32_t values[NOCK_PARQUET_BLOCK_ROOM];
    if (levels->width == 1)
        return nock_hybrid_read_bits(from, levels->count, levels->planes->words);
    if (!nock_hybrid_read(from, levels->count, values)) return false;
    int64_t words = nock_parquet_word_count(levels->count);
    memset(values + levels->count, 0, (size_t)(64 * words - levels->count) * sizeof *values);
    for (int bit = 0; bit < levels->width; bit++)
        nock_simd()->mark_bit(values, words, bit, levels->planes[bit].words);
    return true;
}

bool nock_parquet_levels_read(nock_parquet_levels *levels, nock_hybrid *from, int64_t count,
                              int most) {
    uint32_t same = 0;
    levels->count = count;
    if (!most || nock_hybrid_read_same(from, count, &same)) {
        levels->least = levels->most = (int)same;
        return levels->most <= most;
    }
    levels->width = from->width;
    levels->least = 0;
    levels->most = (1 << from->width) - 1;
    if (!read_planes(levels, from)) return false;
    if (most == levels->most) return true;
    nock_parquet_marks above;
    nock_parquet_mark_at_least(levels, most + 1, &above);
    return !nock_parquet_marks_count(&above, count);
}

/* It goes from the lowest bit up. Where `level` has a one, only a level that has it too can still
 * be as great; where it has a zero, any level that has a one is greater. */
static void compare(const nock_parquet_levels *levels, int level, uint64_t flipped,
                    uint64_t *restrict marks) {
    int64_t words = nock_parquet_word_count(levels->count);
    memset(marks, level <= levels->most ? 0xFF : 0, (size_t)words * 8);
    for (int bit = 0; level > levels->least && level <= levels->most && bit < levels->width;
         bit++) {
        const uint64_t *plane = levels->planes[bit].words;
        if (level >> bit & 1)
            for (int64_t i = 0; i < words; i++) marks[i] &= plane[i];
        else
            for (int64_t i = 0; i < words; i++) marks[i] |= plane[i];
    }
    for (int64_t i = 0; flipped && i < words; i++) marks[i] ^= flipped;
    marks[words - 1] &= nock_low_bits(levels->count - 64 * (words - 1));
}

void nock_parquet_mark_at_least(const nock_parquet_levels *levels, int level,
                                nock_parquet_marks *marks) {
    compare(levels, level, 0, marks->words);
}

void nock_parquet_mark_at_most(const nock_parquet_levels *levels, int level,
                               nock_parquet_marks *marks) {
    compare(levels, level + 1, UINT64_MAX, marks->words);
}
