#include "parquet/write/interner.h"

#include "base/hash_table.h"
#include "base/seed.h"
#include "os/wide.h"
#include "parquet/write/page.h"
#include "simd/kernels.h"

#define GOLDEN_RATIO UINT64_C(0x9E3779B97F4A7C15)

enum {
    BLOCK = 256,    /* room is made for so many values at a time */
    LARGE_BITS = 16 /* a table of so many buckets grows in smaller steps, and needs prefetching */
};

static bool reserve(nock_interner *interner, int64_t more, nock_error *err) {
    int64_t size = interner->plain_size + more + NOCK_STRING_SLACK;
    return (interner->plain && size <= interner->plain->capacity) ||
           nock_allocation_grow(&interner->plain, 2 * size, interner->plain_size, err);
}

/* Returns new, empty buckets if the old ones are too few for `more` entries, and the old ones are
 * then the caller's. A small table is kept sparse, since a collision costs a mispredicted branch; a
 * large one dense, since its size costs cache misses. */
static void *grow(nock_interner *interner, int64_t more, int bucket_size, nock_error *err) {
    int64_t count = interner->count + more;
    int64_t wanted = nock_max(2 * count, nock_min(4 * count, interner->sparse_buckets));
    if (interner->buckets && wanted <= INT64_C(1) << interner->bucket_bits) return NULL;
    int bits = 64 - nock_leading_zeros((uint64_t)wanted - 1);
    if (interner->buckets && bits < LARGE_BITS && 2 * wanted <= interner->sparse_buckets) bits++;
    nock_allocation *buckets = nock_allocation_create((int64_t)bucket_size << bits, err);
    if (!buckets) return NULL;
    interner->buckets = buckets;
    interner->bucket_bits = bits;
    interner->table_size = (int64_t)bucket_size << bits;
    return memset(buckets->data, 0, (size_t)interner->table_size);
}

/* Words are values of 4 or 8 bytes. Their buckets hold an index plus one, or 0. */

NOCK_INLINE uint64_t word_at(const uint8_t *words, int64_t i, int width) {
    return width == 4 ? nock_load_uint32(words, i) : nock_load_uint64(words, i);
}

/* This spreads neighbouring integers more evenly than chance would. */
NOCK_INLINE uint64_t home_of(uint64_t word, uint64_t seed, int shift) {
    return (word ^ seed) * GOLDEN_RATIO >> shift;
}

static bool make_room_for_words(nock_interner *interner, int64_t more, int width, nock_error *err) {
    nock_allocation *old = interner->buckets;
    uint32_t *buckets = grow(interner, more, sizeof *buckets, err);
    if (buckets) {
        nock_allocation_release(old);
        int bits = interner->bucket_bits;
        uint64_t seed = nock_process_seed(), mask = nock_low_bits(bits);
        for (int64_t i = 0; i < interner->count; i++) {
            uint64_t at = home_of(word_at(interner->plain->data, i, width), seed, 64 - bits);
            while (buckets[at]) at = (at + 1) & mask;
            buckets[at] = (uint32_t)i + 1;
        }
    }
    return !err->code && reserve(interner, more * width, err);
}

NOCK_INLINE void intern_words_as(nock_interner *interner, const uint8_t *words, int64_t count,
                                 uint32_t *indices, int width) {
    uint32_t *buckets = (uint32_t *)(void *)interner->buckets->data;
    uint8_t *entries = interner->plain->data;
    uint32_t entry_count = (uint32_t)interner->count;
    uint64_t seed = nock_process_seed(), mask = nock_low_bits(interner->bucket_bits);
    int shift = 64 - interner->bucket_bits;
    for (int64_t i = 0; interner->bucket_bits >= LARGE_BITS && i < count; i++)
        nock_prefetch(&buckets[home_of(word_at(words, i, width), seed, shift)]);
    for (int64_t i = 0; i < count; i++) {
        uint64_t word = word_at(words, i, width), at = home_of(word, seed, shift);
        uint32_t found;
        while ((found = buckets[at]) && NOCK_UNLIKELY(word_at(entries, found - 1, width) != word))
            at = (at + 1) & mask;
        if (!found) {
            memcpy(entries + (int64_t)entry_count * width, &word, (size_t)width);
            buckets[at] = found = ++entry_count;
        }
        indices[i] = found - 1;
    }
    interner->count = entry_count;
    interner->plain_size = interner->count * width;
}

static bool intern_words(nock_interner *interner, const nock_physical_values *values,
                         nock_extent block, uint32_t *indices, nock_error *err) {
    const uint8_t *words = values->fixed + block.start * values->width;
    if (!make_room_for_words(interner, block.count, values->width, err)) return false;
    nock_prefetch_ahead(words, (int)block.count * values->width);
    if (values->width == 4)
        intern_words_as(interner, words, block.count, indices, 4);
    else
        intern_words_as(interner, words, block.count, indices, 8);
    return true;
}

/* The other values. `words` is 2 if no string has more than 16 bytes, and 4 for any strings. It is
 * 0 for values of a fixed size, which have no length before them and no slack behind. */

typedef struct bucket {
    uint32_t found;    /* the index plus one, or 0 */
    uint32_t position; /* of the entry in `plain` */
} bucket;

/* The first `words` times 8 bytes of a string, with zeros behind its end. */
NOCK_INLINE void load_padded(uint64_t padded[4], const void *bytes, int64_t size, int words) {
    static const uint64_t masks[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const uint8_t *mask = (const uint8_t *)masks + NOCK_STRING_SLACK - size;
    padded[0] = nock_load_uint64(bytes, 0) & nock_load_uint64(mask, 0);
    padded[1] = nock_load_uint64(bytes, 1) & nock_load_uint64(mask, 1);
    padded[2] = words > 2 ? nock_load_uint64(bytes, 2) & nock_load_uint64(mask, 2) : 0;
    padded[3] = words > 2 ? nock_load_uint64(bytes, 3) & nock_load_uint64(mask, 3) : 0;
}

NOCK_INLINE bool is_short(int64_t size, int words) {
    return words == 2 || (words && size <= NOCK_STRING_SLACK);
}

NOCK_INLINE uint64_t folded_product(uint64_t a, uint64_t b) {
    nock_wide product = nock_wide_product(a, b);
    return product.low ^ product.high;
}

/* Every factor holds a secret, so input cannot be made to collide. */
NOCK_INLINE uint64_t hash_of(nock_bytes value, uint64_t seed, int words) {
    uint64_t padded[4] = {0}, other = seed * GOLDEN_RATIO, third = other * GOLDEN_RATIO;
    if (is_short(value.size, words)) {
        load_padded(padded, value.data, value.size, words);
    } else {
        nock_key key = nock_bytes_key(value);
        padded[0] = key.low;
        padded[1] = key.high;
    }
    return (folded_product(padded[0] ^ seed, (padded[1] ^ other) + (uint64_t)value.size) +
            folded_product(padded[2] ^ third, padded[3] ^ (third * GOLDEN_RATIO))) *
           GOLDEN_RATIO;
}

NOCK_INLINE bool holds(const uint8_t *entry, nock_bytes value, int words) {
    if (words && nock_load_uint32(entry, 0) != value.size) return false;
    if (words) entry += 4;
    if (!is_short(value.size, words)) return !memcmp(entry, value.data, (size_t)value.size);
    uint64_t a[4], b[4];
    load_padded(a, entry, value.size, words);
    load_padded(b, value.data, value.size, words);
    return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

static bool make_room_for_bytes(nock_interner *interner, const nock_physical_values *values,
                                int64_t more, nock_error *err) {
    nock_allocation *old = interner->buckets;
    bucket *buckets = grow(interner, more, sizeof *buckets, err);
    if (!buckets) return !err->code;
    nock_allocation_release(old);
    uint64_t seed = nock_process_seed(), mask = nock_low_bits(interner->bucket_bits);
    for (uint32_t i = 0, position = 0, length = values->strings ? 4 : 0; i < interner->count; i++) {
        const char *entry = (const char *)interner->plain->data + position;
        nock_bytes value = {entry + length, length ? nock_load_int32(entry, 0) : values->width};
        uint64_t at = hash_of(value, seed, (int)length) >> (64 - interner->bucket_bits);
        while (buckets[at].found) at = (at + 1) & mask;
        buckets[at] = (bucket){i + 1, position};
        position += length + (uint32_t)value.size;
    }
    return true;
}

static NOCK_NOINLINE bool add_entry(nock_interner *interner, nock_bytes value, int length,
                                    bucket *place, nock_error *err) {
    if (value.size > NOCK_PAGE_MOST_BYTES - interner->plain_size)
        return nock_page_fail_too_large(err);
    if (!reserve(interner, length + value.size, err)) return false;
    uint8_t *entry = interner->plain->data + interner->plain_size;
    *place = (bucket){(uint32_t)++interner->count, (uint32_t)interner->plain_size};
    nock_store_uint32(entry, 0, (uint32_t)value.size);
    if (length && value.size <= NOCK_STRING_SLACK)
        memcpy(entry + length, value.data, NOCK_STRING_SLACK);
    else
        memcpy(entry + length, value.data, (size_t)value.size);
    interner->plain_size += length + value.size;
    return true;
}

/* All homes are found first, so that their buckets are on their way to the cache, and then the
 * entries that those lead to, which may begin in one cache line and end in the next. */
NOCK_INLINE bool intern_bytes_as(nock_interner *interner, const nock_physical_values *values,
                                 nock_extent block, uint32_t *indices, int words, nock_error *err) {
    bucket *buckets = (bucket *)(void *)interner->buckets->data;
    uint64_t seed = nock_process_seed(), mask = nock_low_bits(interner->bucket_bits);
    const nock_bytes *strings = words ? values->strings + block.start : NULL;
    int shift = 64 - interner->bucket_bits;
    for (int64_t i = 0; i < block.count; i++) {
        nock_bytes value = words ? strings[i] : nock_physical_at(values, block.start + i);
        indices[i] = (uint32_t)(hash_of(value, seed, words) >> shift);
        nock_prefetch(&buckets[indices[i]]);
    }
    for (int64_t i = 0; interner->bucket_bits >= LARGE_BITS && i < block.count; i++) {
        const uint8_t *entry = interner->plain->data + buckets[indices[i]].position;
        nock_prefetch(entry);
        nock_prefetch(entry + 4 + 15);
    }
    for (int64_t i = 0; i < block.count; i++) {
        nock_bytes value = words ? strings[i] : nock_physical_at(values, block.start + i);
        uint64_t at = indices[i];
        while (buckets[at].found &&
               NOCK_UNLIKELY(!holds(interner->plain->data + buckets[at].position, value, words)))
            at = (at + 1) & mask;
        if (!buckets[at].found && !add_entry(interner, value, words ? 4 : 0, &buckets[at], err))
            return false;
        indices[i] = buckets[at].found - 1;
    }
    return true;
}

static bool intern_bytes(nock_interner *interner, const nock_physical_values *values,
                         nock_extent block, uint32_t *indices, nock_error *err) {
    if (!make_room_for_bytes(interner, values, block.count, err)) return false;
    if (!values->strings) return intern_bytes_as(interner, values, block, indices, 0, err);
    return values->longest <= 16 ? intern_bytes_as(interner, values, block, indices, 2, err)
                                 : intern_bytes_as(interner, values, block, indices, 4, err);
}

bool nock_intern_values(nock_interner *interner, const nock_physical_values *values,
                        uint32_t *indices, nock_error *err) {
    bool has_words = values->width == 4 || values->width == 8;
    for (int64_t at = 0; at < values->count; at += BLOCK) {
        nock_extent block = {at, nock_min(BLOCK, values->count - at)};
        if (!(has_words ? intern_words : intern_bytes)(interner, values, block, indices + at, err))
            return false;
    }
    return true;
}

void nock_interner_freeze(nock_interner *interner) {
    nock_allocation_release(interner->buckets);
    interner->buckets = NULL;
    interner->table_size = 0;
}

void nock_interner_clear(nock_interner *interner) {
    nock_interner_freeze(interner);
    nock_allocation_release(interner->plain);
    *interner = (nock_interner){.sparse_buckets = interner->sparse_buckets};
}
