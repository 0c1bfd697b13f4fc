/* The kernels that find the lines and fields of text, for whichever tier includes this. They work
 * on words that have a bit for each of 64 bytes. */
#ifndef NOCK_SIMD_DELIMITED_H
#define NOCK_SIMD_DELIMITED_H

#include "simd/vector.h"

enum { VECTORS_IN_64 = 64 / VECTOR_BYTES };

/* What 64 bytes have, as a bit for each. */
typedef struct separators {
    uint64_t all, line_ends, after_quotes; /* the last two are among the first */
} separators;

/* A bit for each byte of `a` that equals that of `b`, and for each that is not above it. */
STEP uint64_t equal_bits(vector a, vector b);
STEP uint64_t at_most_bits(vector a, vector b);

/* Group `k` of the vector gets the 16 bytes at `data + at[k]`. */
STEP vector load_sixteens(const uint8_t *data, const uint32_t *at);

/* Writes `base` plus the position of each bit, and up to NOCK_MARK_SLACK items more. Those that are
 * also in `flagged` get NOCK_AFTER_QUOTES. `usual` is as many bits as most words have. */
STEP void list_bits(uint64_t bits, uint64_t flagged, uint32_t base, int usual, uint32_t *out);

/* Writes the marks behind the ends of the lists, and up to NOCK_MARK_SLACK items more. The bytes
 * start at `at`. */
STEP void list_marks(separators found, uint32_t at, const nock_field_marks *marks);

/* Up to 64 bytes, and zeros behind them. */
STEP void load_64(const uint8_t *text, int64_t size, vector bytes[VECTORS_IN_64]) {
    for (int k = 0; k < VECTORS_IN_64; k++) {
        int64_t left = size - k * VECTOR_BYTES;
        bytes[k] = left > 0 ? load_up_to(text + k * VECTOR_BYTES, left) : (vector){0};
    }
}

STEP uint64_t bits_equal(const vector bytes[VECTORS_IN_64], uint8_t byte) {
    uint64_t bits = 0;
    for (int k = 0; k < VECTORS_IN_64; k++)
        bits |= equal_bits(bytes[k], (vector){0} + byte) << k * VECTOR_BYTES;
    return bits;
}

STEP int64_t count_lines_64(const uint8_t *text, int64_t size, uint64_t *follows_return) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    uint64_t returns = bits_equal(bytes, '\r');
    uint64_t feeds = bits_equal(bytes, '\n') & ~(returns << 1 | *follows_return);
    *follows_return = returns >> 63;
    return nock_count_ones(returns | feeds);
}

KERNEL int64_t count_lines(const uint8_t *text, int64_t size) {
    uint64_t follows_return = 0;
    int64_t count = 0, at = 0;
    for (; size - at >= 64; at += 64) count += count_lines_64(text + at, 64, &follows_return);
    return count + count_lines_64(text + at, size - at, &follows_return);
}

/* Each bit becomes the parity of those up to it. */
STEP uint64_t running_parity(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
}

/* The bytes that follow an odd number of backslashes. Adding a run's first bit to the run carries
 * to the byte behind it, and the run is odd if that lies on a bit of the other parity. */
STEP uint64_t escaped_bytes(uint64_t backslashes, uint64_t *carry) {
    const uint64_t even = UINT64_C(0x5555555555555555);
    uint64_t first = *carry;
    backslashes &= ~first;
    uint64_t starts = backslashes & ~(backslashes << 1);
    uint64_t from_even = backslashes + (starts & even), from_odd = backslashes + (starts & ~even);
    *carry = from_odd < backslashes;
    return first | (((from_even & ~even) | (from_odd & even)) & ~backslashes);
}

STEP uint64_t find_escaped(uint64_t backslashes, int64_t size, nock_field_scan *scan) {
    uint64_t carry = scan->is_escaped, escaped = escaped_bytes(backslashes, &carry);
    scan->is_escaped = size < 64 ? escaped >> size & 1 : carry;
    scan->saw_inner_quote |= (backslashes | escaped) != 0;
    return escaped;
}

/* The runs of spaces at the starts of fields. Adding a run's first bit to the run clears it. */
STEP uint64_t find_padding(uint64_t spaces, uint64_t separating, const nock_field_scan *scan) {
    uint64_t starts = separating << 1 | !(scan->is_within_field || scan->follows_quotes);
    return spaces & ~(spaces + (starts & spaces));
}

/* The delimiters and line ends among 1 to 64 bytes that lie outside quotes. Quotes are first taken
 * to open and close in turn; the first that opens where none can is struck out, until none does. */
STEP separators find_separators(const uint8_t *text, int64_t size, nock_field_scan *scan) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    separators found = {.line_ends = bits_equal(bytes, '\n') | bits_equal(bytes, '\r')};
    found.all = found.line_ends | bits_equal(bytes, scan->delimiter);
    uint64_t quotes = bits_equal(bytes, scan->quote) & (0 - (uint64_t)(scan->quote != 0));
    uint64_t padding = 0;
    if (NOCK_UNLIKELY(scan->escapes | scan->is_padded)) {
        uint64_t escaped = scan->escapes ? find_escaped(bits_equal(bytes, '\\'), size, scan) : 0;
        quotes &= ~escaped;
        if (scan->escapes == NOCK_ESCAPES_ALL) found.all &= ~escaped;
        found.line_ends &= found.all;
        if (scan->is_padded) padding = find_padding(bits_equal(bytes, ' '), found.all, scan);
    }
    if (quotes | scan->is_in_quotes | scan->follows_quotes) {
        uint64_t inside;
        for (uint64_t strays = 0;; quotes ^= strays & (0 - strays)) {
            inside = running_parity(quotes) ^ (0 - (uint64_t)scan->is_in_quotes);
            strays =
                quotes & inside & ~((found.all | padding | quotes) << 1 | !scan->is_within_field);
            if (NOCK_LIKELY(!strays)) break;
        }
        found.all &= ~inside;
        found.line_ends &= ~inside;
        padding &= ~inside;
        uint64_t closing = quotes & ~inside, followers = closing << 1 | scan->follows_quotes;
        found.after_quotes = followers & found.all;
        scan->saw_inner_quote |= (followers & ~found.all & nock_low_bits(size)) != 0;
        scan->follows_quotes = closing >> (size - 1) & 1;
        scan->is_in_quotes = inside >> 63;
    }
    scan->is_within_field = !((found.all | padding | quotes) >> (size - 1) & 1);
    return found;
}

KERNEL int64_t find_rows_end(const uint8_t *text, int64_t size, nock_field_scan scan) {
    int64_t last = 0, at = 0;
    uint64_t last_ends = 0;
    for (; size - at >= 64; at += 64) {
        uint64_t line_ends = find_separators(text + at, 64, &scan).line_ends;
        last = line_ends ? at : last;
        last_ends = line_ends ? line_ends : last_ends;
    }
    uint64_t line_ends = at < size ? find_separators(text + at, size - at, &scan).line_ends : 0;
    if (line_ends) return at + 64 - nock_leading_zeros(line_ends);
    return last_ends ? last + 64 - nock_leading_zeros(last_ends) : 0;
}

/* Only the widest tier has instructions for these. */
#if VECTOR_BYTES < 64
STEP uint64_t equal_bits(vector a, vector b) { return top_bits((vector)(a == b), 1); }
STEP uint64_t at_most_bits(vector a, vector b) { return top_bits((vector)(a <= b), 1); }

/* How many of `bits` come before the first bit of `some`. */
STEP int rank_of_first(uint64_t bits, uint64_t some) {
    return nock_count_ones(bits & (some - 1) & ~some);
}

/* The lists are written in steps that go on behind their ends, so that few branches depend on how
 * many bits there are. The stores are volatile, since packing them into vectors would be slower. */
STEP void list_bits(uint64_t bits, uint64_t flagged, uint32_t base, int usual, uint32_t *out) {
    const uint64_t top = UINT64_C(1) << 63;
    volatile uint32_t *next = out;
    uint64_t left = bits;
    for (int i = 0; i < usual; i++, left &= left - 1)
        *next++ = base + (uint32_t)nock_trailing_zeros(left | top);
    for (int count = nock_count_ones(bits) - usual; count > 0; count -= 12)
        for (int i = 0; i < 12; i++, left &= left - 1)
            *next++ = base + (uint32_t)nock_trailing_zeros(left | top);
    for (; flagged; flagged &= flagged - 1) out[rank_of_first(bits, flagged)] |= NOCK_AFTER_QUOTES;
}

STEP void list_marks(separators found, uint32_t at, const nock_field_marks *marks) {
    volatile uint32_t *out = marks->line_ends + marks->line_end_count;
    uint64_t left = found.line_ends;
    do {
        for (int i = 0; i < 2; i++, left &= left - 1)
            *out++ = (uint32_t)(marks->start_count + rank_of_first(found.all, left));
    } while (left);
    list_bits(found.all, found.after_quotes, at + 1, 4, marks->starts + marks->start_count);
}
#endif

#if VECTOR_BYTES == 16
STEP vector load_sixteens(const uint8_t *data, const uint32_t *at) { return load(data + at[0]); }
#endif

STEP void mark_64(const uint8_t *text, int64_t at, int64_t size, nock_field_scan *scan,
                  nock_field_marks *marks) {
    separators found = find_separators(text + at, size, scan);
    list_marks(found, (uint32_t)at, marks);
    marks->start_count += nock_count_ones(found.all);
    marks->line_end_count += nock_count_ones(found.line_ends);
}

KERNEL void mark_fields(const uint8_t *text, int64_t start, int64_t stop, nock_field_scan *scan,
                        nock_field_marks *marks) {
    nock_field_scan state = *scan;
    nock_field_marks lists = *marks;
    for (; stop - start >= 64; start += 64) mark_64(text, start, 64, &state, &lists);
    if (start < stop) mark_64(text, start, stop - start, &state, &lists);
    *scan = state;
    *marks = lists;
}

typedef uint32_t half_lanes32 __attribute__((vector_size(VECTOR_BYTES / 2)));

/* Each lane gets the two marks around a field. */
KERNEL void find_column(const uint32_t *starts, const uint32_t rows[64], int count,
                        nock_field_column *column) {
    enum { LANES = VECTOR_BYTES / 8 };
    uint64_t filled = 0, quoted = 0;
    for (int i = 0; i < count; i += LANES) {
        lanes64 marks = {0};
        for (int k = 0; k < LANES; k++) marks[k] = nock_load_uint64(starts + rows[i + k], 0);
        lanes64 start = marks & INT32_MAX, end = (marks >> 32 & INT32_MAX) - 1,
                quotes = marks >> 63;
        filled |= top_bits((vector)(start - end), 8) << i;
        quoted |= top_bits((vector)marks, 8) << i;
        half_lanes32 firsts = __builtin_convertvector(start + quotes, half_lanes32);
        half_lanes32 lasts = __builtin_convertvector(end - quotes, half_lanes32);
        memcpy(column->starts + i, &firsts, sizeof firsts);
        memcpy(column->ends + i, &lasts, sizeof lasts);
    }
    column->empty = ~filled & nock_low_bits(count);
    column->quoted = quoted & nock_low_bits(count);
}

/* For each of 64 texts, a bit for each of its first 16 bytes. */
typedef struct numeral_bytes {
    uint16_t digits[64], zeros[64], points[64], minuses[64];
} numeral_bytes;

STEP void classify_numerals(const uint8_t *data, const uint32_t *starts, int i,
                            numeral_bytes *bits) {
    enum { TEXTS = VECTOR_BYTES / 16 };
    vector v = load_sixteens(data, starts + i), none = {0};
    uint64_t words[] = {at_most_bits(v - '0', none + 9), equal_bits(v, none + '0'),
                        equal_bits(v, none + '.'), equal_bits(v, none + '-')};
    memcpy(bits->digits + i, &words[0], 2 * TEXTS);
    memcpy(bits->zeros + i, &words[1], 2 * TEXTS);
    memcpy(bits->points + i, &words[2], 2 * TEXTS);
    memcpy(bits->minuses + i, &words[3], 2 * TEXTS);
}

typedef uint16_t half_lanes16 __attribute__((vector_size(VECTOR_BYTES / 2)));

STEP lanes32 widened(const uint16_t *words) {
    half_lanes16 narrow;
    memcpy(&narrow, words, sizeof narrow);
    return __builtin_convertvector(narrow, lanes32);
}

STEP uint64_t find_among_64(const uint8_t *data, const uint32_t *starts, const uint32_t *ends,
                            int scale) {
    numeral_bytes bits;
    for (int i = 0; i < 64; i += VECTOR_BYTES / 16) classify_numerals(data, starts, i, &bits);
    uint32_t allowed_points = scale < 0 ? 0 : UINT32_MAX,
             too_far = scale < 0 ? 0 : (uint32_t)nock_min(scale, 15) + 1;
    uint64_t plain = 0;
    for (int i = 0; i < 64; i += VECTOR_BYTES / 4) {
        lanes32 size = (lanes32)load((const uint8_t *)(ends + i)) -
                       (lanes32)load((const uint8_t *)(starts + i));
        lanes32 within = (((lanes32){0} + 1) << (size & 15)) - 1,
                minus = widened(bits.minuses + i) & 1;
        lanes32 digits = widened(bits.digits + i) & within, first = minus + 1;
        lanes32 point = widened(bits.points + i) & within & allowed_points;
        lanes32 wrong = size >> 4 | (within ^ (digits | point | minus)) | (point & (point - 1)) |
                        (first & ~digits) | ((widened(bits.zeros + i) & first) << 1 & digits) |
                        (point << too_far & within);
        plain |= top_bits((vector)(wrong - 1), 4) << i;
    }
    return plain;
}

KERNEL uint64_t find_plain_numbers(const nock_texts *texts, int scale) {
    const uint32_t *starts = texts->starts, *ends = texts->ends;
    uint32_t padded[2][64];
    if (texts->count < 64) {
        for (int i = 0; i < 64; i++) padded[0][i] = padded[1][i] = starts[0];
        starts = memcpy(padded[0], starts, (size_t)texts->count * sizeof *starts);
        ends = memcpy(padded[1], ends, (size_t)texts->count * sizeof *ends);
    }
    return find_among_64((const uint8_t *)texts->data, starts, ends, scale);
}

#define DELIMITED_KERNELS                                                                          \
    .count_lines = FOR_TEXT(count_lines), .find_rows_end = FOR_TEXT(find_rows_end),                \
    .mark_fields = FOR_TEXT(mark_fields), .find_column = FOR_TEXT(find_column),                    \
    .find_plain_numbers = FOR_TEXT(find_plain_numbers)

#endif
