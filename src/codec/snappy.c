/* Snappy blocks. libsnappy writes them. They are read here, since most Parquet files have them and
 * libsnappy, as GCC builds it, takes much longer. */
#include "codec/table.h"

#if NOCK_WITH_SNAPPY
#include <nock/bits.h>

#include <snappy-c.h>

/* A block is its raw size and then elements, each of which starts with a tag byte. The tag's low
 * two bits say whether literal bytes follow, or the offset of earlier output in 1, 2 or 4 bytes. */
enum { LITERAL, NEAR_COPY, COPY, FAR_COPY };
enum { LONGEST_SHORT_LITERAL = 60, LONGEST_COPY = 64, STRIDE = LONGEST_COPY / 2 };

/* The offset of an element is `offset`, with those bits of the next two bytes that `mask` has. A
 * short literal gets the least offset that a plain copy of its size can have, and a long literal or
 * a far copy gets none. */
typedef struct element {
    uint16_t size, offset;
    uint32_t mask;
} element;

#define KIND(tag) ((tag) % 4)
#define SIZE(tag) (KIND(tag) == NEAR_COPY ? (tag) / 4 % 8 + 4 : (tag) / 4 + 1)
#define OFFSET(tag)                                                                                \
    (KIND(tag) == NEAR_COPY                                                                        \
         ? (tag) / 32 * 256                                                                        \
         : SIZE(tag) * (KIND(tag) == LITERAL && SIZE(tag) <= LONGEST_SHORT_LITERAL))
#define ELEMENT(tag)                                                                               \
    {SIZE(tag), OFFSET(tag), KIND(tag) == NEAR_COPY ? 0xFF : KIND(tag) == COPY ? 0xFFFF : 0},
#define ELEMENTS_4(tag) ELEMENT(tag) ELEMENT((tag) + 1) ELEMENT((tag) + 2) ELEMENT((tag) + 3)
#define ELEMENTS_16(tag)                                                                           \
    ELEMENTS_4(tag) ELEMENTS_4((tag) + 4) ELEMENTS_4((tag) + 8) ELEMENTS_4((tag) + 12)
#define ELEMENTS_64(tag)                                                                           \
    ELEMENTS_16(tag) ELEMENTS_16((tag) + 16) ELEMENTS_16((tag) + 32) ELEMENTS_16((tag) + 48)

static const element elements[256] = {ELEMENTS_64(0) ELEMENTS_64(64) ELEMENTS_64(128)
                                          ELEMENTS_64(192)};

typedef struct progress {
    const uint8_t *in, *in_end;
    uint8_t *start, *out, *out_end;
} progress;

/* Two halves pass through registers, where the whole would go by the stack. */
NOCK_INLINE void move_stride(uint8_t *to, const uint8_t *from) {
    uint8_t low[STRIDE / 2], high[STRIDE / 2];
    memcpy(low, from, sizeof low);
    memcpy(high, from + sizeof low, sizeof high);
    memcpy(to, low, sizeof low);
    memcpy(to + sizeof low, high, sizeof high);
}

/* Takes short literals and copies that do not overlap their source, while both ends are far. The
 * processor could not foresee which of them comes next, so one path serves all. */
NOCK_INLINE void take_usual(progress *at) {
    if (at->in_end - at->in <= LONGEST_COPY + 1 || at->out_end - at->out <= LONGEST_COPY) return;
    const uint8_t *in = at->in, *in_stop = at->in_end - LONGEST_COPY - 1;
    uint8_t *out = at->out, *out_stop = at->out_end - LONGEST_COPY;
    size_t tag = *in;
    do {
        element next = elements[tag];
        size_t offset = next.offset | (nock_load_uint16(in + 1, 0) & next.mask);
        if (NOCK_UNLIKELY(offset < next.size || offset > (size_t)(out - at->start))) break;
        const uint8_t *earlier = out - offset, *from = next.mask ? earlier : in + 1;
        move_stride(out, from);
        if (NOCK_UNLIKELY(next.size > STRIDE)) move_stride(out + STRIDE, from + STRIDE);
        out += next.size;
        /* Every step waits for this, so it does without the table. */
        size_t kind = KIND(tag), literal_size = (tag >> 2) + 1;
        size_t rest = kind ? kind : literal_size;
        tag = in[1 + rest];
        in += 1 + rest;
    } while (in < in_stop && out < out_stop);
    at->in = in;
    at->out = out;
}

/* Takes an element of any kind, and returns whether it is sound. */
NOCK_INLINE bool take_any(progress *at) {
    int tag = *at->in++, kind = KIND(tag);
    int64_t size = elements[tag].size, number = 0;
    int64_t extra = kind == LITERAL    ? nock_max(size - LONGEST_SHORT_LITERAL, 0)
                    : kind == FAR_COPY ? 4
                                       : kind;
    if (extra > at->in_end - at->in) return false;
    for (int64_t i = 0; i < extra; i++) number |= (int64_t)*at->in++ << 8 * i;
    if (kind == LITERAL && extra) size = number + 1;
    if (size > at->out_end - at->out) return false;
    if (kind == LITERAL) {
        if (size > at->in_end - at->in) return false;
        memcpy(at->out, at->in, (size_t)size);
        at->in += size;
    } else {
        int64_t offset = elements[tag].offset | number;
        if (!offset || offset > at->out - at->start) return false;
        /* A copy that overlaps its source repeats it, so each step can take twice as much. */
        for (int64_t done = 0; done < size; done += offset + done)
            memcpy(at->out + done, at->out - offset, (size_t)nock_min(offset + done, size - done));
    }
    at->out += size;
    return true;
}

static nock_codec_result decompress(void **context, nock_buffer stored, uint8_t *out,
                                    int64_t room) {
    (void)context;
    const nock_codec_result damaged = {.status = NOCK_CODEC_FAILED, .reason = "invalid input"};
    size_t size;
    if (snappy_uncompressed_length((const char *)stored.data, (size_t)stored.size, &size))
        return damaged;
    if (size > (uint64_t)room) return (nock_codec_result){.status = NOCK_CODEC_NO_ROOM};
    progress at = {stored.data, stored.data + stored.size, out, out, out + size};
    while (*at.in++ & 0x80) {
    }
    for (take_usual(&at); at.in < at.in_end; take_usual(&at))
        if (!take_any(&at)) return damaged;
    return at.out == at.out_end ? (nock_codec_result){.size = (int64_t)size} : damaged;
}

static nock_codec_result compress(void **context, const nock_codec_options *options,
                                  nock_buffer raw, uint8_t *out, int64_t room) {
    (void)context, (void)options;
    size_t size = (size_t)room;
    if (raw.size > UINT32_MAX ||
        snappy_compress((const char *)raw.data, (size_t)raw.size, (char *)out, &size) != SNAPPY_OK)
        return (nock_codec_result){.status = NOCK_CODEC_FAILED, .reason = "the block is too large"};
    return (nock_codec_result){.size = (int64_t)size};
}
#endif

const nock_codec_descriptor nock_snappy_descriptor = {
    .name = "snappy",
    .best_ratio = 22, /* a copy of 3 bytes gives at most 64 */
    .worst_growth = 6,
#if NOCK_WITH_SNAPPY
    .compress = compress,
    .decompress = decompress,
#endif
};
