#include "parquet/read/decoder.h"

#include "check/validate.h"
#include "parquet/read/convert.h"
#include "simd/kernels.h"

#define TYPE(name) (1U << NOCK_PARQUET_##name)

/* The physical types that each encoding can hold. */
static const uint8_t encodable[] = {
    [NOCK_PARQUET_PLAIN] = 0xFF,
    [NOCK_PARQUET_RLE] = TYPE(BOOLEAN),
    [NOCK_PARQUET_DELTA_BINARY_PACKED] = TYPE(INT32) | TYPE(INT64),
    [NOCK_PARQUET_DELTA_LENGTH_BYTE_ARRAY] = TYPE(BYTE_ARRAY),
    [NOCK_PARQUET_DELTA_BYTE_ARRAY] = TYPE(BYTE_ARRAY) | TYPE(FIXED_LEN_BYTE_ARRAY),
    [NOCK_PARQUET_RLE_DICTIONARY] = 0xFF,
    [NOCK_PARQUET_BYTE_STREAM_SPLIT] =
        TYPE(INT32) | TYPE(INT64) | TYPE(FLOAT) | TYPE(DOUBLE) | TYPE(FIXED_LEN_BYTE_ARRAY),
    [NOCK_PARQUET_ALP] = TYPE(FLOAT) | TYPE(DOUBLE),
};

void nock_parquet_decoder_init(nock_parquet_decoder *decoder, const nock_parquet_node *leaf,
                               nock_parquet_budget *budget, bool checks_text) {
    const nock_type *type = nock_parquet_value_type(leaf);
    *decoder = (nock_parquet_decoder){.leaf = leaf,
                                      .exact.budget = budget,
                                      .checks_text = checks_text && nock_id_is_text(type->id),
                                      .converts = nock_parquet_needs_conversion(leaf),
                                      .dictionary.type = type,
                                      .stored.type = nock_type_of(NOCK_BINARY)};
}

void nock_parquet_decoder_reset(nock_parquet_decoder *decoder) {
    nock_parquet_budget *budget = decoder->exact.budget;
    nock_parquet_values_free(&decoder->dictionary, budget);
    nock_parquet_values_free(&decoder->stored, budget);
    nock_parquet_buffer_free(&decoder->strings.last, budget);
    decoder->has_dictionary = decoder->has_lengths = false;
    decoder->longest_entry = decoder->strings.last_size = 0;
}

/* It leaves an error that is set as it is. */
static bool fail_damaged(const nock_parquet_decoder *self, nock_error *err) {
    return nock_fail(err, NOCK_INVALID, "its %s values are damaged or too few",
                     nock_parquet_encoding_name(self->encoding));
}

static bool open_encoding(nock_parquet_decoder *self, int64_t most, nock_error *err) {
    int64_t width = self->leaf->stored_width, size = nock_parquet_left(self->bytes);
    switch (self->encoding) {
    case NOCK_PARQUET_PLAIN:
        self->hybrid = nock_hybrid_of_packed(self->bytes, 1, false);
        self->has_lengths |= self->leaf->is_arrow_rs_dictionary && !self->has_dictionary &&
                             self->leaf->physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY && size &&
                             size % (4 + width) == 0 && nock_load_int32(self->bytes.at, 0) == width;
        break;
    case NOCK_PARQUET_RLE: return nock_hybrid_take_sized(&self->hybrid, &self->bytes, 1);
    case NOCK_PARQUET_RLE_DICTIONARY: {
        const uint8_t *bits = nock_parquet_take(&self->bytes, 1);
        self->hybrid = nock_hybrid_of_runs(self->bytes, bits ? *bits : 0);
        return bits && self->hybrid.width <= 32;
    }
    case NOCK_PARQUET_DELTA_BINARY_PACKED: return nock_delta_open(&self->delta, self->bytes, most);
    case NOCK_PARQUET_BYTE_STREAM_SPLIT:
        self->stream_size = width ? size / width : 0;
        self->bytes.end = self->bytes.at + self->stream_size;
        return self->stream_size * width == size;
    case NOCK_PARQUET_ALP: return nock_alp_open(&self->alp, self->bytes, err);
    default:
        return nock_delta_strings_open(&self->strings, &self->bytes,
                                       self->encoding == NOCK_PARQUET_DELTA_BYTE_ARRAY, most);
    }
    return true;
}

bool nock_parquet_decoder_open(nock_parquet_decoder *decoder, int32_t encoding,
                               nock_parquet_cursor bytes, int64_t most, nock_error *err) {
    if (encoding == NOCK_PARQUET_PLAIN_DICTIONARY) encoding = NOCK_PARQUET_RLE_DICTIONARY;
    if (encoding < 0 || encoding >= NOCK_COUNT(encodable))
        return nock_fail(err, NOCK_UNSUPPORTED, "its values have encoding %d, which nock lacks",
                         (int)encoding);
    if (!(encodable[encoding] >> decoder->leaf->physical & 1))
        return nock_fail(err, NOCK_INVALID, "%s values cannot have the encoding %s",
                         nock_parquet_physical_name((int32_t)decoder->leaf->physical),
                         nock_parquet_encoding_name(encoding));
    if (encoding != NOCK_PARQUET_DELTA_BYTE_ARRAY) decoder->strings.last_size = 0;
    decoder->encoding = encoding;
    decoder->bytes = bytes;
    bool lacks_bytes =
        decoder->leaf->physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY &&
        !nock_parquet_decoder_has_indices(decoder) &&
        decoder->leaf->stored_width > nock_parquet_left(bytes) + decoder->strings.last_size;
    decoder->is_damaged = lacks_bytes || !open_encoding(decoder, most, err);
    return !err->code;
}

int64_t nock_parquet_decoder_expansion(const nock_parquet_decoder *decoder) {
    int64_t width = nock_max(decoder->leaf->stored_width, decoder->dictionary.type->width);
    if (nock_parquet_decoder_has_indices(decoder)) return width + decoder->longest_entry;
    bool has_prefixes = decoder->encoding == NOCK_PARQUET_DELTA_BYTE_ARRAY;
    return width + (has_prefixes ? decoder->strings.longest_prefix : 0);
}

bool nock_parquet_decoder_expect_values(const nock_parquet_decoder *decoder, nock_error *err) {
    if (decoder->dictionary.type->id == NOCK_NULL)
        return nock_fail(err, NOCK_INVALID, "it has values, but its type says that all are null");
    if (nock_parquet_decoder_has_indices(decoder) && !decoder->dictionary.length)
        return nock_fail(err, NOCK_INVALID,
                         "it has indices, but no dictionary page with entries comes before it");
    return !decoder->is_damaged || fail_damaged(decoder, err);
}

bool nock_parquet_decoder_read_indices(nock_parquet_decoder *decoder, int64_t count,
                                       uint32_t *indices, nock_error *err) {
    if (!nock_hybrid_read(&decoder->hybrid, count, indices)) return fail_damaged(decoder, err);
    int64_t entries = decoder->dictionary.length;
    nock_slots slots = {.values = (const uint8_t *)indices, .count = count, .width = 4};
    int64_t bad = nock_simd()->find_above(&slots, (uint64_t)entries - 1);
    return bad == count || nock_fail(err, NOCK_INVALID,
                                     "index %lld is out of range for a dictionary of %lld values",
                                     (long long)indices[bad], (long long)entries);
}

NOCK_INLINE void gather_four(const uint8_t *entries, const uint32_t *indices, size_t width,
                             uint8_t *out) {
    memcpy(out, entries + indices[0] * width, width);
    memcpy(out + width, entries + indices[1] * width, width);
    memcpy(out + 2 * width, entries + indices[2] * width, width);
    memcpy(out + 3 * width, entries + indices[3] * width, width);
}

/* Entries lie in the order of their first use, so those behind one are likely to be wanted soon. */
NOCK_INLINE void gather_at_width(const uint8_t *entries, const uint32_t *indices, int64_t count,
                                 size_t width, uint8_t *out) {
    int64_t i = 0;
    for (; i + 8 <= count; i += 8, out += 8 * width) {
        nock_prefetch_ahead(out, 1);
        nock_prefetch_ahead(entries + indices[i] * width, 1);
        gather_four(entries, indices + i, width, out);
        gather_four(entries, indices + i + 4, width, out + 4 * width);
    }
    for (; i < count; i++, out += width) memcpy(out, entries + indices[i] * width, width);
}

static bool read_entries(nock_parquet_decoder *self, int64_t count, uint8_t *out, nock_error *err) {
    uint32_t indices[NOCK_PARQUET_BLOCK_ROOM];
    if (!nock_parquet_decoder_read_indices(self, count, indices, err)) return false;
    const uint8_t *entries = self->dictionary.slots.data;
    int width = nock_parquet_slot_width(self->dictionary.type);
    if (width == 4)
        gather_at_width(entries, indices, count, 4, out);
    else if (width == 8)
        gather_at_width(entries, indices, count, 8, out);
    else if (width == 16)
        gather_at_width(entries, indices, count, 16, out);
    else
        gather_at_width(entries, indices, count, (size_t)width, out);
    return true;
}

static bool read_string_entries(nock_parquet_decoder *self, nock_parquet_string_target to,
                                nock_error *err) {
    uint32_t indices[NOCK_PARQUET_BLOCK_ROOM];
    return nock_parquet_decoder_read_indices(self, to.count, indices, err) &&
           nock_parquet_gather_strings(&self->dictionary, self->longest_entry, indices, to, err);
}

static bool read_strings(nock_parquet_decoder *self, nock_parquet_string_target to,
                         nock_error *err) {
    return self->encoding == NOCK_PARQUET_PLAIN
               ? nock_parquet_read_plain_strings(&self->bytes, to, err)
               : nock_delta_strings_read(&self->strings, &self->bytes, to, err);
}

/* The range is checked as a whole, and string by string only to name a fault. */
static bool check_text(nock_parquet_string_target text, nock_error *err) {
    nock_array strings = {.type = text.values->type, .length = text.count};
    strings.buffers[1] = (nock_buffer){(const uint8_t *)(text.ends - 1), 4 * (text.count + 1)};
    strings.buffers[2] = (nock_buffer){text.values->data.data, text.values->data_size};
    if (nock_check_slots(&strings, NULL, err)) return true;
    nock_error_clear(err);
    int64_t i = 0;
    nock_bytes value;
    do value = nock_bytes_at(&strings, i++);
    while (nock_utf8_valid(value.data, value.size));
    return nock_fail_utf8(err, NULL, -1, value);
}

/* Reads byte arrays that become values of a fixed width. */
static bool read_fixed_from_strings(nock_parquet_decoder *self, int64_t count, uint8_t *out,
                                    nock_error *err) {
    uint32_t ends[NOCK_PARQUET_BLOCK];

    nock_parquet_values_clear(&self->stored);
    if (!read_strings(self, (nock_parquet_string_target){&self->stored, ends, count, &self->exact},
                      err))
        return false;
    const uint8_t *stored = self->stored.data.data;
    if (self->leaf->physical == NOCK_PARQUET_BYTE_ARRAY)
        return nock_parquet_convert_strings(self->leaf, stored, ends, count, out, err);
    for (int64_t i = 0; i < count; i++)
        if (ends[i] != (i + 1) * self->leaf->stored_width) return false;
    if (self->converts) return nock_parquet_convert(self->leaf, stored, count, out, err);
    memcpy(out, stored, (size_t)self->stored.data_size);
    return true;
}

/* Joins the bytes of each value, four streams at a time where there are that many. */
static bool join_streams(nock_parquet_decoder *self, int64_t count, uint8_t *restrict out) {
    int64_t width = self->leaf->stored_width, size = self->stream_size, stream = 0;
    const uint8_t *from = nock_parquet_take(&self->bytes, width ? count : 0);
    if (!from) return false;
    for (; stream + 4 <= width; stream += 4, from += 4 * size)
        for (int64_t i = 0; i < count; i++)
            nock_store_uint32(out + i * width + stream, 0,
                              from[i] | (uint32_t)from[size + i] << 8 |
                                  (uint32_t)from[2 * size + i] << 16 |
                                  (uint32_t)from[3 * size + i] << 24);
    for (; stream < width; stream++, from += size)
        for (int64_t i = 0; i < count; i++) out[i * width + stream] = from[i];
    return true;
}

static bool read_fixed(nock_parquet_decoder *self, int64_t count, uint8_t *out, nock_error *err) {
    int width = self->leaf->stored_width;
    const uint8_t *stored;
    switch (self->encoding) {
    case NOCK_PARQUET_DELTA_BINARY_PACKED: return nock_delta_read(&self->delta, count, width, out);
    case NOCK_PARQUET_ALP: return nock_alp_read(&self->alp, count, width, out);
    case NOCK_PARQUET_DELTA_BYTE_ARRAY: return read_fixed_from_strings(self, count, out, err);
    case NOCK_PARQUET_BYTE_STREAM_SPLIT:
        if (!self->converts) return join_streams(self, count, out);
        stored = nock_parquet_scratch(&self->stored.data, count * width, self->exact.budget, err);
        if (!stored || !join_streams(self, count, self->stored.data.data)) return false;
        break;
    default:
        if (self->has_lengths) return read_fixed_from_strings(self, count, out, err);
        stored = nock_parquet_take(&self->bytes, count * width);
        if (!stored) return false;
    }
    if (self->converts) return nock_parquet_convert(self->leaf, stored, count, out, err);
    memcpy(out, stored, (size_t)(count * width));
    return true;
}

static bool read_values(nock_parquet_decoder *self, int64_t count, nock_parquet_values *values,
                        uint8_t *out, const nock_parquet_growth *growth, nock_error *err) {
    bool has_indices = nock_parquet_decoder_has_indices(self);
    if (nock_parquet_has_strings(values)) {
        nock_parquet_string_target to = {values, (uint32_t *)(void *)out, count, growth};
        if (has_indices) return read_string_entries(self, to, err);
        return read_strings(self, to, err) && (!self->checks_text || check_text(to, err));
    }
    if (has_indices) return read_entries(self, count, out, err);
    if (self->leaf->physical == NOCK_PARQUET_BOOLEAN)
        return nock_hybrid_read(&self->hybrid, count, (uint32_t *)(void *)out);
    if (self->leaf->physical == NOCK_PARQUET_BYTE_ARRAY)
        return read_fixed_from_strings(self, count, out, err);
    return read_fixed(self, count, out, err);
}

bool nock_parquet_decoder_read(nock_parquet_decoder *decoder, int64_t count,
                               nock_parquet_values *values, uint8_t *out,
                               const nock_parquet_growth *growth, nock_error *err) {
    return read_values(decoder, count, values, out, growth, err) || fail_damaged(decoder, err);
}

/* Makes room for all entries at once, if the page is large enough to hold them. */
static bool reserve_entries(nock_parquet_decoder *self, int64_t count, nock_error *err) {
    nock_parquet_physical physical = self->leaf->physical;
    int64_t size = nock_parquet_left(self->bytes);
    int64_t least = physical == NOCK_PARQUET_BOOLEAN      ? nock_bitmap_size(count)
                    : physical == NOCK_PARQUET_BYTE_ARRAY ? 4 * count
                                                          : count * self->leaf->stored_width;
    /* Values of no width are all alike, so a dictionary has no use for many. */
    if (least > size || (!least && count > NOCK_PARQUET_BLOCK)) return fail_damaged(self, err);

    return nock_parquet_values_begin(&self->dictionary, count, count, &self->exact, err) &&
           (!nock_parquet_has_strings(&self->dictionary) ||
            nock_parquet_scratch(&self->dictionary.data, size - least, self->exact.budget, err));
}

static int64_t longest_entry(const nock_parquet_values *dictionary) {
    const uint32_t *offsets = (const uint32_t *)(const void *)dictionary->slots.data;
    uint32_t longest = 0;
    for (int64_t i = 0; i < dictionary->length; i++)
        longest = offsets[i + 1] - offsets[i] > longest ? offsets[i + 1] - offsets[i] : longest;
    return longest;
}

bool nock_parquet_decoder_set_dictionary(nock_parquet_decoder *decoder, int32_t encoding,
                                         nock_parquet_cursor bytes, int64_t count,
                                         nock_error *err) {
    nock_parquet_values *entries = &decoder->dictionary;
    if (decoder->has_dictionary)
        return nock_fail(err, NOCK_INVALID, "the column chunk has a dictionary already");
    if (encoding == NOCK_PARQUET_PLAIN_DICTIONARY) encoding = NOCK_PARQUET_PLAIN;
    if (encoding != NOCK_PARQUET_PLAIN)
        return nock_fail(err, NOCK_UNSUPPORTED, "nock cannot read a dictionary in the encoding %s",
                         nock_parquet_encoding_name(encoding));
    if (entries->type->id == NOCK_NULL) count = 0;
    int64_t width = decoder->leaf->stored_width;
    decoder->has_lengths = decoder->leaf->physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY && count &&
                           nock_parquet_left(bytes) == count * (4 + width) &&
                           nock_load_int32(bytes.at, 0) == width;
    if (!nock_parquet_decoder_open(decoder, encoding, bytes, count, err) ||
        !reserve_entries(decoder, count, err))
        return false;
    while (entries->length < count) {
        int64_t step = nock_min(count - entries->length, NOCK_PARQUET_BLOCK);
        uint8_t *out = nock_parquet_values_begin(entries, step, step, &decoder->exact, err);
        if (!out || !nock_parquet_decoder_read(decoder, step, entries, out, &decoder->exact, err))
            return false;
        nock_parquet_values_end(entries, step, step, NULL);
    }
    decoder->longest_entry = nock_parquet_has_strings(entries) ? longest_entry(entries) : 0;
    return decoder->has_dictionary = true;
}
