/* The kernels that find the lines and fields of text, for whichever tier includes this. They work
 * on words that have a bit for each of 64 bytes. */
#ifndef NOCK_SIMD_DELIMITED_H
#define NOCK_SIMD_DELIMITED_H

#include "simd/vector.h"

#if VECTOR_BYTES > 16
#include <immintrin.h>
#endif

enum { VECTORS_IN_64 = 64 / VECTOR_BYTES };

/* What 64 bytes have, as a bit for each. */
typedef struct separators {
    uint64_t all, line_ends, after_quotes; /* the last two are among the first */
} separators;

/* A bit for each byte of `a` that equals that of `b`, and for each that is not above it. */
STEP uint64_t equal_bits(vector a, vector b);
STEP uint64_t at_most_bits(vector a, vector b);

/* Writes `base` plus the position of each bit, and up to NOCK_MARK_SLACK items more. Those that are
 * also in `flagged` get NOCK_AFTER_QUOTES. `usual` is as many bits as most words have, up to 16. */
STEP void list_bits(uint64_t bits, uint64_t flagged, uint32_t base, int usual, uint32_t *out);

/* Writes the marks behind the ends of the lists, and up to NOCK_MARK_SLACK items more. The bytes
 * start at `at`. */
STEP void list_marks(separators found, uint32_t at, int usual, const nock_field_marks *marks);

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

/* Counts the LFs in whole steps up to the first that has a CR, and returns how far that is. */
STEP int64_t count_feeds(const uint8_t *text, int64_t size, int64_t *count) {
    enum { STEP_BYTES = 16 * VECTOR_BYTES };
    int64_t at = 0;
    for (; size - at >= STEP_BYTES; at += STEP_BYTES) {
        uint64_t feeds = 0;
        vector returns = {0};
        for (int i = 0; i < STEP_BYTES; i += VECTOR_BYTES) {
            vector v = load(text + at + i);
            feeds += (uint64_t)nock_count_ones(equal_bits(v, (vector){0} + '\n'));
            returns |= (vector)(v == '\r');
        }
        if (any(returns)) break;
        *count += (int64_t)feeds;
    }
    return at;
}

KERNEL int64_t count_lines(const uint8_t *text, int64_t size) {
    uint64_t follows_return = 0;
    int64_t count = 0, at = count_feeds(text, size, &count);
    for (; size - at >= 64; at += 64) count += count_lines_64(text + at, 64, &follows_return);
    return count + count_lines_64(text + at, size - at, &follows_return);
}

/* Each bit becomes the parity of those up to it. */
STEP uint64_t running_parity(uint64_t bits) {
#if VECTOR_BYTES > 16
    __m128i product = _mm_clmulepi64_si128(_mm_set_epi64x(0, (int64_t)bits), _mm_set1_epi8(-1), 0);
    return (uint64_t)product[0];
#else
    for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
    return bits;
#endif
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

STEP separators separators_among(const vector bytes[VECTORS_IN_64], uint8_t delimiter) {
    uint64_t line_ends = bits_equal(bytes, '\n') | bits_equal(bytes, '\r');
    return (separators){line_ends | bits_equal(bytes, delimiter), .line_ends = line_ends};
}

/* The delimiters and line ends among 1 to 64 bytes that lie outside quotes. Quotes are first taken
 * to open and close in turn; the first that opens where none can is struck out, until none does. */
STEP separators find_separators(const uint8_t *text, int64_t size, nock_field_scan *scan) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    separators found = separators_among(bytes, scan->delimiter);
    uint64_t quotes = bits_equal(bytes, scan->quote) & (0 - (uint64_t)(scan->quote != 0));
    uint64_t padding = 0;
    if (NOCK_UNLIKELY(scan->escapes | scan->is_padded)) {
        uint64_t escaped = scan->escapes ? find_escaped(bits_equal(bytes, '\\'), size, scan) : 0;
        quotes &= ~escaped;
        if (scan->escapes == NOCK_ESCAPES_ALL) found.all &= ~escaped;
        if (scan->keeps_returns) found.all &= ~bits_equal(bytes, '\r');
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
        scan->saw_quoted_line_end |= (found.line_ends & inside) != 0;
        found.all &= ~inside;
        found.line_ends &= ~inside;
        padding &= ~inside;
        uint64_t closing = quotes & ~inside, followers = closing << 1 | scan->follows_quotes;
        found.after_quotes = followers & found.all;
        scan->saw_doubled_quote |= (followers & quotes) != 0;
        scan->saw_inner_quote |= (followers & ~(found.all | quotes) & nock_low_bits(size)) != 0;
        scan->follows_quotes = closing >> (size - 1) & 1;
        scan->is_in_quotes = inside >> 63;
    }
    scan->is_within_field = !((found.all | padding | quotes) >> (size - 1) & 1);
    return found;
}

KERNEL int64_t find_rows_end(const uint8_t *text, int64_t size, nock_field_scan *state) {
    nock_field_scan scan = *state;
    int64_t last = 0, at = 0;
    uint64_t last_ends = 0;
    for (; size - at >= 64; at += 64) {
        uint64_t line_ends = find_separators(text + at, 64, &scan).line_ends;
        last = line_ends ? at : last;
        last_ends = line_ends ? line_ends : last_ends;
    }
    uint64_t line_ends = at < size ? find_separators(text + at, size - at, &scan).line_ends : 0;
    *state = scan;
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

/* The stores are volatile, since packing them into vectors would be slower. */
STEP uint32_t *list_some(uint64_t *left, uint64_t flagged, uint32_t base, int count,
                         uint32_t *out) {
    for (int i = 0; i < count; i++, *left &= *left - 1) {
        int bit = nock_trailing_zeros(*left | UINT64_C(1) << 63);
        ((volatile uint32_t *)out)[i] =
            base + (uint32_t)bit + (uint32_t)(flagged >> bit) * NOCK_AFTER_QUOTES;
    }
    return out + count;
}

/* The lists are written in steps that go on behind their ends, so that few branches depend on how
 * many bits there are. */
STEP void list_bits(uint64_t bits, uint64_t flagged, uint32_t base, int usual, uint32_t *out) {
    for (int i = 0; i < usual; i += 4) out = list_some(&bits, flagged, base, 4, out);
    while (bits) out = list_some(&bits, flagged, base, 12, out);
}

STEP void list_marks(separators found, uint32_t at, int usual, const nock_field_marks *marks) {
    volatile uint32_t *out = marks->line_ends + marks->line_end_count;
    uint64_t left = found.line_ends;
    do {
        for (int i = 0; i < 2; i++, left &= left - 1)
            *out++ = (uint32_t)(marks->start_count + rank_of_first(found.all, left));
    } while (left);
    list_bits(found.all, found.after_quotes, at + 1, usual, marks->starts + marks->start_count);
}
#endif

/* The separators of up to 64 pieces of 64 bytes, as the members of `separators` have them. */
typedef struct pieces {
    uint64_t all[64], line_ends[64], after_quotes[64];
} pieces;

STEP void set_piece(pieces *to, int i, separators found) {
    to->all[i] = found.all;
    to->line_ends[i] = found.line_ends;
    to->after_quotes[i] = found.after_quotes;
}

/* Until the first quote, pieces depend on nothing before them. Returns how many those are. */
STEP int find_plain_pieces(const uint8_t *text, int count, nock_field_scan *scan, pieces *found) {
    if (scan->escapes || scan->is_padded || scan->is_in_quotes || scan->follows_quotes) return 0;
    uint8_t delimiter = scan->delimiter, quote = scan->quote;
    int i = 0;
    for (; i < count; i++, text += 64) {
        vector bytes[VECTORS_IN_64];
        load_64(text, 64, bytes);
        if (bits_equal(bytes, quote)) break;
        set_piece(found, i, separators_among(bytes, delimiter));
    }
    if (i) scan->is_within_field = !(found->all[i - 1] >> 63);
    return i;
}

STEP void find_pieces(const uint8_t *text, int size, nock_field_scan *scan, pieces *found) {
    int i = find_plain_pieces(text, size / 64, scan, found);
    nock_field_scan state = *scan;
    for (; i < size / 64; i++) set_piece(found, i, find_separators(text + 64 * i, 64, &state));
    if (size % 64) set_piece(found, i++, find_separators(text + size / 64 * 64, size % 64, &state));
    for (; i < 64; i++) set_piece(found, i, (separators){0});
    *scan = state;
}

STEP void list_pieces(const pieces *found, uint64_t chosen, uint32_t at, int usual, bool has_quotes,
                      nock_field_marks *marks) {
    nock_field_marks lists = *marks;
    for (; chosen; chosen &= chosen - 1) {
        int i = nock_trailing_zeros(chosen);
        separators piece = {found->all[i], found->line_ends[i],
                            has_quotes ? found->after_quotes[i] : 0};
        list_marks(piece, at + 64 * (uint32_t)i, usual, &lists);
        lists.start_count += nock_count_ones(piece.all);
        lists.line_end_count += nock_count_ones(piece.line_ends);
    }
    *marks = lists;
}

/* Long fields leave most pieces without a separator, and those are passed over. */
STEP void mark_pieces(const pieces *found, uint32_t at, nock_field_marks *marks) {
    lanes64 counts = {0};
    vector after_quotes = {0};
    uint64_t filled = 0;
    for (int i = 0; i < 64; i += VECTOR_BYTES / 8) {
        lanes64 some = lane_counts(load((const uint8_t *)(found->all + i)));
        counts += some;
        filled |= top_bits((vector)-some, 8) << i;
        after_quotes |= load((const uint8_t *)(found->after_quotes + i));
    }
    if (!filled) return;
    int total = 0;
    for (int k = 0; k < VECTOR_BYTES / 8; k++) total += (int)counts[k];
    int usual = (int)nock_min((total + total / 8) / nock_count_ones(filled) + 1, NOCK_MARK_SLACK);
    if (any(after_quotes))
        list_pieces(found, filled, at, usual, true, marks);
    else
        list_pieces(found, filled, at, usual, false, marks);
}

KERNEL void mark_fields(const uint8_t *text, int64_t start, int64_t stop, nock_field_scan *scan,
                        nock_field_marks *marks) {
    for (pieces found; start < stop; start += 64 * 64) {
        find_pieces(text + start, (int)nock_min(stop - start, 64 * 64), scan, &found);
        mark_pieces(&found, (uint32_t)start, marks);
    }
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

STEP void copy_64(uint8_t *to, const uint8_t *from) {
    for (int at = 0; at < 64; at += VECTOR_BYTES) *(unaligned_vector *)(to + at) = load(from + at);
}

/* What follows a doubled quote is copied again, over the second of the two. */
KERNEL void undouble_quotes(const uint8_t *text, uint8_t quote, int count,
                            nock_field_column *column, uint8_t *out, uint32_t end) {
    for (int i = 0; i < count; i++) {
        uint64_t is_quoted = 0 - (column->quoted >> i & 1);
        uint32_t at = column->starts[i], stop = column->ends[i];
        column->starts[i] = end;
        while (at < stop) {
            vector bytes[VECTORS_IN_64];
            uint32_t base = at, size = (uint32_t)nock_min(stop - at, 64);
            load_64(text + at, 64, bytes);
            copy_64(out + end, text + at);
            uint64_t quotes = bits_equal(bytes, quote) & is_quoted & nock_low_bits(size);
            for (; quotes; quotes &= ~(3 * (quotes & (0 - quotes)))) {
                uint32_t second = base + (uint32_t)nock_trailing_zeros(quotes) + 1;
                end += second - at;
                at = second + 1;
                copy_64(out + end, text + at);
            }
            if (at > base + size) continue;
            end += base + size - at;
            at = base + size;
        }
        column->ends[i] = end;
    }
}

#define DELIMITED_KERNELS                                                                          \
    .count_lines = FOR_TEXT(count_lines), .find_rows_end = FOR_TEXT(find_rows_end),                \
    .mark_fields = FOR_TEXT(mark_fields), .find_column = FOR_TEXT(find_column),                    \
    .undouble_quotes = FOR_TEXT(undouble_quotes)

#endif
