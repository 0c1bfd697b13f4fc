/* The loops that run over whole buffers, in the best form that the processor has. None reads a
 * byte outside the range that it is given, or needs any alignment. */
#ifndef NOCK_SIMD_KERNELS_H
#define NOCK_SIMD_KERNELS_H

#include "base/bitmap.h"
#include "simd/fields.h"
#include "simd/hash_lines.h"
#include "simd/stops.h"
#include "simd/texts.h"
#include "simd/word_steps.h"

#include <stdatomic.h>

typedef enum nock_text_kind { NOCK_NOT_UTF8, NOCK_ALL_ASCII, NOCK_VALID_UTF8 } nock_text_kind;

/* `count` integers of `width` bytes: 1, 2, 4 or 8. Slot `i` is passed over if there is a bitmap
 * and its bit `first_bit + i` is clear. */
typedef struct nock_slots {
    const uint8_t *values;
    int64_t count;
    int width;
    const uint8_t *validity;
    int64_t first_bit;
} nock_slots;

/* Integers from `least` to `most`, which are multiplied by `factor` and stored in `width` bytes.
 * The range is that of int64, or spans less than 2^63. Widths 1 and 2 have a factor of 1. */
typedef struct nock_integer_target {
    int64_t least, most, factor;
    int width;
} nock_integer_target;

/* Strings that each follow their size in four bytes, on their way to lying side by side. */
typedef struct nock_sized_strings {
    const uint8_t *from, *from_end;
    uint8_t *data;
    int64_t size, room; /* of `data`, in all */
} nock_sized_strings;

/* Adding this rounds a double within ±2^51 to an integer, which its low bits then hold. */
#define NOCK_BIAS 0x1.8p52
#define NOCK_BIAS_BITS UINT64_C(0x4338000000000000)

/* What each value of a byte adds to a CRC-32. */
extern const uint32_t nock_crc32_steps[256];

/* Each find_ call returns the first slot that meets its condition, or the count if none does. */
typedef struct nock_kernels {
    const char *name;
    nock_text_kind (*classify_text)(const uint8_t *text, int64_t size);
    /* Copies fewer than 64 bytes and returns whether they are UTF-8, without a branch. It is NULL
     * in a tier that has no masked loads. */
    bool (*copy_short_text)(uint8_t *to, const uint8_t *text, int64_t size);
    /* How many LFs, CRs and CRLFs there are. */
    int64_t (*count_lines)(const uint8_t *text, int64_t size);
    /* The position behind the last CR or LF that is outside quotes, or 0. */
    int64_t (*find_rows_end)(const uint8_t *text, int64_t size, nock_field_scan *scan);
    /* Goes on with a scan, over the bytes from `start` up to `stop`. */
    void (*mark_fields)(const uint8_t *text, int64_t start, int64_t stop, nock_field_scan *scan,
                        nock_field_marks *marks);
    /* Goes on with a scan of JSON from `start` up to `end`, or until it is broken. It lists the
     * brackets and commas outside strings, and returns how many there are. `marks` needs the room
     * that nock_field_marks does. Every range but the last is a multiple of 64 bytes. */
    int64_t (*mark_json)(const uint8_t *text, int64_t start, int64_t end, nock_json_state *state,
                         uint32_t *marks);
    /* Row `i` has the field between `starts[rows[i]]` and the next start. All 64 rows must be
     * valid, but the results are only for the first `count`. */
    void (*find_column)(const uint32_t *starts, const uint32_t rows[64], int count,
                        nock_field_column *column);
    /* Copies `count` fields of the text to `out`, with one of each two quotes in those that are
     * quoted. They go from position `end` on, and the column then says where they are. It reads and
     * writes up to 65 bytes behind each. */
    void (*undouble_quotes)(const uint8_t *text, uint8_t quote, int count,
                            nock_field_column *column, uint8_t *out, uint32_t end);
    /* A bit for each text that is a number such as -12 or -12.5, without a leading zero. It has up
     * to 15 bytes, or up to 31 if its mark is among the first 12. It reads 32 bytes from the start
     * of each. */
    uint64_t (*find_plain_numbers)(const nock_texts *texts, nock_number_form form);
    int64_t (*count_bits)(const uint8_t *bytes, int64_t size);
    /* The next value does not exceed this one by at least `step`, which is 0 or 1. There are
     * `count + 1` signed values of 2, 4 or 8 bytes, and the first is not negative. */
    int64_t (*find_out_of_order)(const uint8_t *values, int64_t count, int width, int step);
    /* The value, read as unsigned, is above `most`, which fits the width. */
    int64_t (*find_above)(const nock_slots *slots, uint64_t most);
    /* The start or the size is negative, or their sum is above `most`, which fits the width. The
     * width is 4 or 8. */
    int64_t (*find_overrun)(const nock_slots *starts, const uint8_t *sizes, uint64_t most);
    /* The value is not the one in `others` plus `shift`, wrapping at the width. */
    int64_t (*find_unequal)(const nock_slots *slots, const uint8_t *others, uint64_t shift);
    /* Sets the bit in `words` of each slot, null or not, whose value is reached by counting up from
     * `low` to `high`, wrapping at the width. With `floats`, a value whose top bit is set has its
     * other bits flipped first, which orders floats as signed integers. */
    void (*mark_between)(const nock_slots *slots, uint64_t low, uint64_t high, bool floats,
                         uint64_t *words);
    /* `sought`, which is not empty, starts at this byte. */
    int64_t (*find_bytes)(const uint8_t *text, int64_t size, nock_bytes sought);
    /* Sets a bit of `*outside` for each of 1 to 64 views whose size is not 0 to 12. Returns whether
     * all the others are padded with zeros and, if `text` is set, hold UTF-8. */
    bool (*classify_views)(const uint8_t *views, int64_t count, bool text, uint64_t *outside);
    /* Copies text up to its first stop, and returns how much that is. Unlike the others, it touches
     * up to NOCK_COPY_SLACK bytes behind the end of both ranges. */
    int64_t (*copy_plain)(uint8_t *to, const uint8_t *text, int64_t size, nock_stops stops);
    /* Copies 64 bytes or more without reading the lines that it fills, which is quicker if the
     * caches could not keep them anyway. Unless `shift` is 0, the bytes are integers of `width` 4
     * or 8, aligned at `to`, and it is added to each. It is NULL in a tier without such stores. */
    void (*copy_past_caches)(uint8_t *to, const uint8_t *from, int64_t size, int width,
                             int64_t shift);
    /* Divides or multiplies decimals of `width` bytes by `power`. Returns whether they all lie
     * within ±2^51; if not, the results are junk. */
    bool (*scale_decimals)(const uint8_t *decimals, int64_t count, int width, double power,
                           bool divide, double *out);
    /* These three read the plain forms that nock_parse_many() lists, but for offsets, from a buffer
     * of at least NOCK_TEXT_REACH bytes. They return a bit for each text that they read, and store
     * zero for the others. `out` has room for NOCK_MANY_TEXTS. An integer is the number times
     * 10^scale, for a scale of 0 to 17. The portable tier has NULL for them. */
    uint64_t (*read_integers)(const nock_texts *texts, int scale, uint8_t mark, int64_t *out);
    uint64_t (*read_floats)(const nock_texts *texts, uint8_t mark, double *out);
    uint64_t (*read_times)(const nock_texts *texts, nock_time_form form, int64_t *out);
    /* A bit for each of 64 texts, given by 65 offsets of 32 bits, that is one of the `sought`.
     * `data` has NOCK_TEXT_REACH bytes from each offset on. The portable tier has NULL for it. */
    uint64_t (*mark_listed)(const uint8_t *data, const uint8_t *offsets,
                            const nock_sought_text *sought, int64_t count);
    /* The bounds and the exact sum of fewer than 2^31 aligned words. */
    nock_word_totals (*total_words)(const int64_t *words, int64_t count);
    /* Adds aligned floats, whose sums must stay finite, to `to`. */
    void (*sum_floats)(const double *floats, int64_t count, nock_float_sum *to);
    /* nock_mix_bits() of each aligned word. The two ranges lie apart. */
    void (*mix_words)(const uint64_t *words, int64_t count, uint64_t *mixed);
    /* Adds hashes, whose homes are whole lines, for as long as the set has room. Returns how many
     * it has gone through. */
    int64_t (*add_hashes)(nock_hash_lines *set, const uint64_t *hashes, int64_t count);
    /* Copies the slots whose bits are set in `kept`, one word for each 64, to `to`, and if there is
     * a bitmap their bits to `valid`, which starts as zeros. It may write 64 bytes behind both. The
     * width may also be 16. */
    void (*keep_slots)(const nock_slots *slots, const uint64_t *kept, uint8_t *to, uint64_t *valid);
    /* Reverses the bytes of each integer of 2, 4 or 8 bytes. */
    void (*swap_bytes)(uint8_t *values, int64_t count, int width);
    /* The CRC-32 of gzip and Parquet. */
    uint32_t (*crc32)(const uint8_t *bytes, int64_t size);
    /* Reads integers of 0 to 32 bits that lie end to end, low bits first. It may read 80 bytes, and
     * write 16 integers, behind the last. */
    void (*unpack_integers)(const uint8_t *from, int64_t first_bit, int width, int64_t count,
                            uint32_t *to);
    /* Fills `count` slots of 4 or 8 bytes: those whose bits are set in `valid` with one value after
     * another, the rest with zeros. The values may be the last of those slots. It may read 64 bytes
     * behind them. */
    void (*spread_slots)(const uint8_t *from, const uint64_t *valid, int64_t count, int width,
                         uint8_t *to);
    /* The same for the offsets at which strings end, where a slot whose bit is clear repeats the
     * offset before it. `from[-1]` is the offset at which the first string starts. */
    void (*spread_ends)(const uint32_t *from, const uint64_t *valid, int64_t count, uint32_t *to);
    /* Copies up to `count` strings, while they are whole and fit, stores where each ends in the
     * data and returns how many it copied. It takes at least `least` bytes for each, so as not to
     * branch on sizes below that, and may touch that many and 64 more behind both ranges. */
    int64_t (*join_strings)(nock_sized_strings *strings, int64_t count, int64_t least,
                            uint32_t *ends);
    /* Sets each word of `marks` to one bit of 64 values. */
    void (*mark_bit)(const uint32_t *values, int64_t words, int bit, uint64_t *marks);
    /* Moves together the bits of `marks` that are set in `kept`. It may write a word more. */
    void (*keep_marks)(const uint64_t *marks, const uint64_t *kept, int64_t words, uint64_t *to);
    /* For each bit that is set in `marks`, stores `base` plus the number of earlier bits that are
     * set in `counted`. It may write 16 numbers more. */
    void (*count_before)(const uint64_t *marks, const uint64_t *counted, int64_t words,
                         uint32_t base, uint32_t *to);
    /* Loads integers of 1, 2 or 4 bytes into an aligned array. */
    void (*widen_integers)(const uint8_t *values, int64_t count, int width, bool is_signed,
                           int64_t *out);
    /* These three return false, and leave junk, for a value outside the range, for one outside
     * ±2^51, and for a fraction unless they round. Their int64 and double arrays are aligned. */
    bool (*fit_integers)(const int64_t *values, int64_t count, nock_integer_target target,
                         uint8_t *out);
    bool (*integers_to_doubles)(const int64_t *values, int64_t count, double *out);
    bool (*doubles_to_integers)(const double *values, int64_t count, bool round, int64_t *out);
} nock_kernels;

/* The tiers that this processor can run, from portable to best; NULL past the last. */
const nock_kernels *nock_simd_available(int i);

/* The available tier called `name`, in any letter case; the best for NULL or any other name. */
const nock_kernels *nock_simd_named(const char *name);

extern const nock_kernels *_Atomic nock_simd_chosen;
const nock_kernels *nock_simd_choose(void);

static inline const nock_kernels *nock_simd(void) {
    const nock_kernels *kernels = atomic_load_explicit(&nock_simd_chosen, memory_order_relaxed);
    return NOCK_LIKELY(kernels) ? kernels : nock_simd_choose();
}

/* The processor's own prefetching stops at each 4 KB page. Asking for memory that is not mapped is
 * harmless but slow, so this is for long ranges only. */
NOCK_INLINE void nock_prefetch_ahead(const uint8_t *from, int size) {
    enum { DISTANCE = 4096, LINE = 64 };
    for (int i = 0; i < size; i += LINE) nock_prefetch(from + DISTANCE + i);
}

/* The low 64 bits of a decimal of `width` bytes. */
NOCK_INLINE int64_t nock_low_limb(const uint8_t *decimal, int width) {
    return width == 4 ? nock_load_int32(decimal, 0) : nock_load_int64(decimal, 0);
}

/* Not zero if the decimal does not fit in its low 64 bits. */
NOCK_INLINE uint64_t nock_upper_limbs(const uint8_t *decimal, int width) {
    uint64_t sign = 0 - ((uint64_t)nock_low_limb(decimal, width) >> 63), bits = 0;
    for (int i = 1; i < width / 8; i++) bits |= nock_load_uint64(decimal, i) ^ sign;
    return bits;
}

#define NOCK_HIGH_BITS UINT64_C(0x8080808080808080)

static inline bool nock_utf8_continues(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* Whether the bytes are UTF-8. Short ASCII costs no call. */
static inline bool nock_utf8_valid(const void *text, int64_t size) {
    const uint8_t *bytes = text;
    uint64_t seen = NOCK_HIGH_BITS;
    if (size < 4) {
        seen = size > 0 ? bytes[0] | bytes[size >> 1] | bytes[size - 1] : 0;
    } else if (size < 8) {
        seen = nock_load_uint32(bytes, 0) | nock_load_uint32(bytes + size - 4, 0);
    } else if (size <= 16) {
        seen = nock_load_uint64(bytes, 0) | nock_load_uint64(bytes + size - 8, 0);
    }
    return !(seen & NOCK_HIGH_BITS) || nock_simd()->classify_text(bytes, size) != NOCK_NOT_UTF8;
}

#endif
