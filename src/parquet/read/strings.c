/* Each encoding takes two passes over a block. The first finds the sizes, so the second can copy
 * without looking at any bound. */
#include "parquet/read/strings.h"

enum { SHORT = 32 };

/* Copies up to SHORT bytes too many, which the next string or the slack takes. */
NOCK_INLINE void copy_string(uint8_t *to, const uint8_t *from, uint32_t size) {
    if (NOCK_LIKELY(size <= SHORT))
        memcpy(to, from, SHORT);
    else
        memcpy(to, from, size);
}

/* Makes the data end at `end`, and returns its first byte. */
static uint8_t *extend_to(nock_parquet_string_target to, int64_t end, nock_error *err) {
    return nock_parquet_values_extend(to.values, end - to.values->data_size, to.growth, err)
               ? to.values->data.data
               : NULL;
}

bool nock_parquet_read_plain_strings(nock_parquet_cursor *bytes, nock_parquet_string_target to,
                                     nock_error *err) {
    const uint8_t *from = bytes->at;
    int64_t end = to.values->data_size, used = 0, left = nock_parquet_left(*bytes);
    uint32_t start = (uint32_t)end;
    for (int64_t i = 0; i < to.count; i++) {
        int64_t size = nock_load_uint32(from + used, 0);
        used += 4 + size;
        if (NOCK_UNLIKELY(used > left)) return false;
        to.ends[i] = (uint32_t)(end += size);
    }
    uint8_t *data = extend_to(to, end, err);
    if (!data) return false;
    for (int64_t i = 0; i < to.count; i++) {
        uint32_t size = to.ends[i] - start;
        copy_string(data + start, from + 4, size);
        from += 4 + size;
        start += size;
    }
    bytes->at = from;
    return true;
}

bool nock_parquet_gather_strings(const nock_parquet_values *dictionary, uint32_t *indices,
                                 nock_parquet_string_target to, nock_error *err) {
    const uint8_t *offsets = dictionary->slots.data, *entries = dictionary->data.data;
    int64_t end = to.values->data_size;
    uint32_t start = (uint32_t)end;
    for (int64_t i = 0; i < to.count; i++) {
        uint64_t both = nock_load_uint64(offsets + 4 * (size_t)indices[i], 0);
        indices[i] = (uint32_t)both;
        to.ends[i] = (uint32_t)(end += (uint32_t)(both >> 32) - (uint32_t)both);
    }
    uint8_t *data = extend_to(to, end, err);
    if (!data) return false;
    for (int64_t i = 0; i < to.count; i++) {
        uint32_t stop = to.ends[i];
        copy_string(data + start, entries + indices[i], stop - start);
        start = stop;
    }
    return true;
}

static bool find_longest_prefix(nock_delta_strings *self) {
    uint32_t sizes[NOCK_PARQUET_BLOCK], longest = 0;
    for (nock_delta prefixes = self->prefixes; prefixes.left;) {
        int64_t count = nock_min(prefixes.left, NOCK_PARQUET_BLOCK);
        if (!nock_delta_read(&prefixes, count, 4, sizes)) return false;
        for (int64_t i = 0; i < count; i++) longest = sizes[i] > longest ? sizes[i] : longest;
    }
    self->longest_prefix = longest;
    return longest <= INT32_MAX;
}

bool nock_delta_strings_open(nock_delta_strings *strings, nock_parquet_cursor *bytes,
                             bool has_prefixes, int64_t most) {
    strings->has_prefixes = has_prefixes;
    strings->longest_prefix = 0;
    if (has_prefixes &&
        !(nock_delta_open(&strings->prefixes, *bytes, most) &&
          nock_delta_rest(strings->prefixes, bytes) && find_longest_prefix(strings)))
        return false;
    return nock_delta_open(&strings->lengths, *bytes, most) &&
           nock_delta_rest(strings->lengths, bytes);
}

static bool read_unprefixed(nock_parquet_cursor *bytes, nock_parquet_string_target to,
                            nock_error *err) {
    int64_t start = to.values->data_size, end = start;
    for (int64_t i = 0; i < to.count; i++) to.ends[i] = (uint32_t)(end += to.ends[i]);
    const uint8_t *from = nock_parquet_take(bytes, end - start);
    uint8_t *data = from ? extend_to(to, end, err) : NULL;
    if (data) memcpy(data + start, from, (size_t)(end - start));
    return data != NULL;
}

static bool read_prefixed(nock_delta_strings *self, nock_parquet_cursor *bytes,
                          nock_parquet_string_target to, nock_error *err) {
    uint32_t prefixes[NOCK_PARQUET_BLOCK];
    if (!nock_delta_read(&self->prefixes, to.count, 4, prefixes)) return false;
    int64_t start = to.values->data_size, end = start, suffixes = 0, size = self->last_size;
    for (int64_t i = 0; i < to.count; i++) {
        if (prefixes[i] > size) return false;
        suffixes += to.ends[i];
        size = (int64_t)prefixes[i] + to.ends[i];
        to.ends[i] = (uint32_t)(end += size);
    }
    const uint8_t *from = nock_parquet_take(bytes, suffixes);
    uint8_t *data = from ? extend_to(to, end, err) : NULL;
    if (!data) return false;
    const uint8_t *last = self->last.data ? self->last.data : nock_zeros;
    for (int64_t i = 0; i < to.count; start = to.ends[i++]) {
        uint32_t suffix = to.ends[i] - (uint32_t)start - prefixes[i];
        memcpy(data + start, last, prefixes[i]);
        copy_string(data + start + prefixes[i], from, suffix);
        from += suffix;
        last = data + start;
    }
    if (!nock_parquet_scratch(&self->last, size, to.growth->budget, err)) return false;
    memcpy(self->last.data, last, (size_t)size);
    self->last_size = size;
    return true;
}

bool nock_delta_strings_read(nock_delta_strings *strings, nock_parquet_cursor *bytes,
                             nock_parquet_string_target to, nock_error *err) {
    if (!nock_delta_read(&strings->lengths, to.count, 4, to.ends)) return false;
    return strings->has_prefixes ? read_prefixed(strings, bytes, to, err)
                                 : read_unprefixed(bytes, to, err);
}
