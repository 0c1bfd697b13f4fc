/* The loops that copy strings look at no bound of the output. Where the room that it has may not be
 * enough, the sizes are added up first. */
#include "parquet/read/strings.h"

#include "simd/kernels.h"

enum {
    SHORT = 32,
    /* The entries of a dictionary that is larger than this are prefetched, so many values ahead. */
    CACHED_BYTES = 32 << 10,
    AHEAD = 32
};

/* Copies up to SHORT bytes too many, which the next string or the slack takes. */
NOCK_INLINE void copy_string(uint8_t *to, const uint8_t *from, uint32_t size) {
    if (NOCK_LIKELY(size <= SHORT))
        memcpy(to, from, SHORT);
    else
        memcpy(to, from, size);
}

/* The bytes that can be added without growing the data; -1 if it has no memory. */
static int64_t room_in(const nock_parquet_values *values) {
    return values->data.data ? nock_min(values->data.capacity, INT32_MAX) - values->data_size : -1;
}

static uint8_t *make_room(nock_parquet_string_target to, int64_t size, nock_error *err) {
    return nock_parquet_values_reserve_data(to.values, size, to.growth, err) ? to.values->data.data
                                                                             : NULL;
}

/* The bytes in the next `count` strings, or -1 if they are not all there. */
static int64_t measure_plain(nock_parquet_cursor bytes, int64_t count) {
    int64_t used = 0;
    for (int64_t i = 0; i < count; i++) {
        used += 4 + (int64_t)nock_load_uint32(bytes.at + used, 0);
        if (used > nock_parquet_left(bytes)) return -1;
    }
    return used - 4 * count;
}

/* Copies strings as long as they surely fit, and returns how many. */
static int64_t copy_while_fitting(nock_parquet_cursor *bytes, nock_parquet_string_target to) {
    nock_parquet_values *values = to.values;
    nock_sized_strings strings = {bytes->at, bytes->end, values->data.data, values->data_size,
                                  values->data_size + room_in(values)};
    int64_t mean = values->data_size / nock_max(values->length, 1);
    int64_t least = nock_min(nock_max(mean + mean / 2, SHORT), NOCK_PARQUET_SLACK - 64);
    int64_t done = nock_simd()->join_strings(&strings, to.count, least, to.ends);
    bytes->at = strings.from;
    values->data_size = strings.size;
    return done;
}

bool nock_parquet_read_plain_strings(nock_parquet_cursor *bytes, nock_parquet_string_target to,
                                     nock_error *err) {
    int64_t done = copy_while_fitting(bytes, to);
    if (done == to.count) return true;
    to.ends += done;
    to.count -= done;
    int64_t size = measure_plain(*bytes, to.count);
    return size >= 0 && make_room(to, size, err) && copy_while_fitting(bytes, to) == to.count;
}

typedef struct gathering {
    const uint8_t *offsets, *entries;
    const uint32_t *indices;
    uint8_t *data;
    uint32_t *ends, end;
} gathering;

/* With a `width` that no entry exceeds, every copy has that size. */
NOCK_INLINE void gather_one(gathering *job, int64_t i, size_t width, bool looks_ahead) {
    if (looks_ahead)
        nock_prefetch(job->entries + nock_load_uint32(job->offsets, job->indices[i + AHEAD]));
    uint32_t start = nock_load_uint32(job->offsets, job->indices[i]);
    uint32_t size = nock_load_uint32(job->offsets + 4, job->indices[i]) - start;
    if (width)
        memcpy(job->data + job->end, job->entries + start, width);
    else
        copy_string(job->data + job->end, job->entries + start, size);
    job->ends[i] = job->end += size;
}

NOCK_INLINE void gather(const nock_parquet_values *dictionary, const uint32_t *indices,
                        nock_parquet_string_target to, size_t width) {
    gathering job = {dictionary->slots.data,
                     dictionary->data.data,
                     indices,
                     to.values->data.data,
                     to.ends,
                     (uint32_t)to.values->data_size};
    bool is_large = dictionary->data_size > CACHED_BYTES;
    int64_t i = 0;
    for (; i + 4 + AHEAD <= to.count; i += 4) {
        nock_prefetch_ahead(job.data + job.end, 1);
        nock_prefetch_ahead((const uint8_t *)(to.ends + i), 1);
        gather_one(&job, i, width, is_large);
        gather_one(&job, i + 1, width, is_large);
        gather_one(&job, i + 2, width, is_large);
        gather_one(&job, i + 3, width, is_large);
    }
    for (; i < to.count; i++) gather_one(&job, i, width, false);
    to.values->data_size = job.end;
}

bool nock_parquet_gather_strings(const nock_parquet_values *dictionary, int64_t longest,
                                 const uint32_t *indices, nock_parquet_string_target to,
                                 nock_error *err) {
    if (to.count * longest > room_in(to.values)) {
        const uint8_t *offsets = dictionary->slots.data;
        int64_t size = 0;
        for (int64_t i = 0; i < to.count; i++)
            size +=
                nock_load_uint32(offsets + 4, indices[i]) - nock_load_uint32(offsets, indices[i]);
        if (!make_room(to, size, err)) return false;
    }
    if (longest <= 8)
        gather(dictionary, indices, to, 8);
    else if (longest <= 16)
        gather(dictionary, indices, to, 16);
    else
        gather(dictionary, indices, to, 0);
    return true;
}

/* It may be up to twice too long. */
static bool find_longest_prefix(nock_delta_strings *self) {
    uint32_t sizes[NOCK_PARQUET_BLOCK], longest = 0;
    for (nock_delta prefixes = self->prefixes; prefixes.left;) {
        int64_t count = nock_min(prefixes.left, NOCK_PARQUET_BLOCK);
        if (!nock_delta_read(&prefixes, count, 4, sizes)) return false;
        for (int64_t i = 0; i < count; i++) longest |= sizes[i];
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
    uint8_t *data = from ? make_room(to, end - start, err) : NULL;
    if (!data) return false;
    memcpy(data + start, from, (size_t)(end - start));
    to.values->data_size = end;
    return true;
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
    uint8_t *data = from ? make_room(to, end - start, err) : NULL;
    if (!data) return false;
    to.values->data_size = end;
    const uint8_t *last = self->last.data ? self->last.data : nock_zeros;
    for (int64_t i = 0; i < to.count; start = to.ends[i++]) {
        uint32_t suffix = to.ends[i] - (uint32_t)start - prefixes[i];
        if (prefixes[i] <= SHORT / 2)
            memmove(data + start, last, SHORT / 2);
        else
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
