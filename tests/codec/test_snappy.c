/* The Snappy decoder, on elements of every kind and against one that goes byte by byte. */
#include "support/check.h"

#include "codec/codec.h"

enum { MOST = 6000, ROOM = 8 * MOST };

static uint8_t *put_number(uint8_t *out, int64_t number, int bytes) {
    memcpy(out, &number, (size_t)bytes);
    return out + bytes;
}

static uint8_t *put_literal(uint8_t *out, int64_t size, uint64_t *seed) {
    int extra = size > 60 || !random_below(seed, 20) ? 2 + (int)random_below(seed, 3) : 0;
    if (extra && size <= 256 && random_below(seed, 2)) extra = 1;
    *out++ = (uint8_t)(4 * (extra ? 59 + extra : size - 1));
    out = put_number(out, size - 1, extra);
    for (; size; size--) *out++ = (uint8_t)random_next(seed);
    return out;
}

static uint8_t *put_copy(uint8_t *out, int64_t size, int64_t offset, uint64_t *seed) {
    bool is_near = size >= 4 && size < 12 && offset < 2048 && random_below(seed, 3);
    bool is_far = !is_near && !random_below(seed, 20);
    *out++ = (uint8_t)(is_near ? 1 + 4 * (size - 4) + offset / 256 * 32 : 4 * size - 2 + is_far);
    return put_number(out, offset, is_near ? 1 : is_far ? 4 : 2);
}

/* Its first two bytes hold the raw size. */
static int64_t random_block(uint8_t *block, int64_t raw_size, uint64_t *seed) {
    uint8_t *out = put_number(block, 0x80 | (raw_size & 0x7F) | raw_size >> 7 << 8, 2);
    for (int64_t done = 0, size; done < raw_size; done += size) {
        size = nock_min(1 + random_below(seed, 2 << random_below(seed, 9)), raw_size - done);
        int64_t reach = nock_min(done, 1 << random_below(seed, 14));
        out = done && size <= 64 && random_below(seed, 3)
                  ? put_copy(out, size, 1 + random_below(seed, reach), seed)
                  : put_literal(out, size, seed);
    }
    return out - block;
}

/* The block has readable bytes behind its end. */
static bool decode_slowly(const uint8_t *block, int64_t stored, uint8_t *out, int64_t raw_size) {
    int64_t at = 2, done = 0;
    while (at < stored) {
        int tag = block[at++], kind = tag & 3;
        int64_t size = kind == 1 ? 4 + (tag >> 2 & 7) : 1 + (tag >> 2), number = 0;
        int64_t extra = kind == 3 ? 4 : kind ? kind : nock_max(size - 60, 0);
        memcpy(&number, block + at, (size_t)extra);
        at += extra;
        if (!kind && extra) size = number + 1;
        if (kind == 1) number += tag / 32 * INT64_C(256);
        if (done + size > raw_size || (kind && (!number || number > done))) return false;
        for (; size; size--, done++) out[done] = kind ? out[done - number] : block[at++];
    }
    return at == stored && done == raw_size;
}

/* The buffers have just the size that they need, so that a sanitizer sees a step too far. */
static bool decodes_alike(nock_codec *codec, const uint8_t *block, int64_t stored, int64_t size) {
    static uint8_t expected[MOST];
    uint8_t *in = malloc((size_t)stored), *out = malloc((size_t)size);
    assert_true(in && out);
    bool is_sound = decode_slowly(block, stored, expected, size);
    nock_buffer bytes = {memcpy(in, block, (size_t)stored), stored};
    assert_int_equal(nock_decompress(codec, NOCK_SNAPPY, bytes, out, size, &(nock_error){0}),
                     is_sound);
    if (is_sound) assert_memory_equal(out, expected, (size_t)size);
    free(in);
    free(out);
    return is_sound;
}

TEST(random_blocks_decode_and_changed_ones_get_the_same_verdict) {
    static uint8_t block[ROOM];
    static nock_codec_cache cache;
    if (!nock_compression_available(NOCK_SNAPPY)) skip();
    nock_codec *codec = nock_codec_take(&cache, &(nock_error){0});
    uint64_t seed = 1;
    for (int trial = 0; trial < 2000; trial++) {
        int64_t size = 1 + random_below(&seed, trial % 2 ? 300 : MOST);
        int64_t stored = random_block(block, size, &seed);
        assert_true(decodes_alike(codec, block, stored, size));
        assert_false(decodes_alike(codec, block, 2 + random_below(&seed, stored - 2), size));
        assert_false(decodes_alike(codec, block, stored + 1 + random_below(&seed, 200), size));
        for (int change = 0; change < 4; change++) {
            block[2 + random_below(&seed, stored - 2)] = (uint8_t)random_next(&seed);
            decodes_alike(codec, block, stored, size);
        }
    }
    nock_codec_return(&cache, codec);
    nock_codec_cache_clear(&cache);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_blocks_decode_and_changed_ones_get_the_same_verdict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
