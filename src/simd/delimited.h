/* The kernels that find the lines and fields of text, for whichever tier includes this. They work
 * on words that have a bit for each of 64 bytes. */
#ifndef NOCK_SIMD_DELIMITED_H
#define NOCK_SIMD_DELIMITED_H

#include "simd/vector.h"

enum { VECTORS_IN_64 = 64 / VECTOR_BYTES };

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
        bits |= top_bits((vector)(bytes[k] == byte), 1) << k * VECTOR_BYTES;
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

/* The delimiters and line ends among 1 to 64 bytes that lie outside quotes. Quotes are first taken
 * to open and close in turn; the first that opens where none can is struck out, until none does. */
STEP uint64_t find_separators(const uint8_t *text, int64_t size, nock_field_scan *scan,
                              uint64_t *line_ends) {
    vector bytes[VECTORS_IN_64];
    load_64(text, size, bytes);
    *line_ends = bits_equal(bytes, '\n') | bits_equal(bytes, '\r');
    uint64_t separators = *line_ends | bits_equal(bytes, scan->delimiter);
    uint64_t quotes = scan->quote ? bits_equal(bytes, scan->quote) : 0;
    if (quotes | scan->is_in_quotes | scan->follows_quotes) {
        uint64_t inside;
        for (uint64_t strays = 0;; quotes ^= strays & (0 - strays)) {
            inside = running_parity(quotes) ^ (0 - (uint64_t)scan->is_in_quotes);
            strays = quotes & inside & ~((separators | quotes) << 1 | !scan->is_within_field);
            if (NOCK_LIKELY(!strays)) break;
        }
        separators &= ~inside;
        *line_ends &= ~inside;
        scan->is_in_quotes = inside >> 63;
        uint64_t closing = quotes & ~inside, followers = closing << 1 | scan->follows_quotes;
        scan->saw_inner_quote |= (followers & ~separators & nock_low_bits(size)) != 0;
        scan->follows_quotes = closing >> (size - 1) & 1;
        scan->saw_quote = true;
    }
    scan->is_within_field = !((separators | quotes) >> (size - 1) & 1);
    return separators;
}

KERNEL int64_t find_rows_end(const uint8_t *text, int64_t size, nock_field_scan scan) {
    int64_t last = 0, at = 0;
    uint64_t line_ends, last_ends = 0;
    for (; size - at >= 64; at += 64) {
        find_separators(text + at, 64, &scan, &line_ends);
        last = line_ends ? at : last;
        last_ends = line_ends ? line_ends : last_ends;
    }
    if (at < size) find_separators(text + at, size - at, &scan, &line_ends);
    if (at < size && line_ends) return at + 64 - nock_leading_zeros(line_ends);
    return last_ends ? last + 64 - nock_leading_zeros(last_ends) : 0;
}

/* The lists are written in steps that go on behind their ends, so that few branches depend on how
 * many bits there are. */
STEP void mark_64(const uint8_t *text, int64_t at, int64_t size, nock_field_scan *scan,
                  nock_field_marks *marks) {
    const uint64_t top = UINT64_C(1) << 63;
    uint64_t line_ends, separators = find_separators(text + at, size, scan, &line_ends);
    uint32_t *out = marks->line_ends + marks->line_end_count;
    marks->line_end_count += nock_count_ones(line_ends);
    do {
        for (int i = 0; i < 2; i++, line_ends &= line_ends - 1)
            *out++ = (uint32_t)(marks->start_count +
                                nock_count_ones(separators & (line_ends - 1) & ~line_ends));
    } while (line_ends);
    out = marks->starts + marks->start_count;
    int count = nock_count_ones(separators);
    marks->start_count += count;
    for (int i = 0; i < 4; i++, separators &= separators - 1)
        *out++ = (uint32_t)(at + 1 + nock_trailing_zeros(separators | top));
    for (count -= 4; count > 0; count -= 12)
        for (int i = 0; i < 12; i++, separators &= separators - 1)
            *out++ = (uint32_t)(at + 1 + nock_trailing_zeros(separators | top));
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

#define DELIMITED_KERNELS                                                                          \
    .count_lines = count_lines, .find_rows_end = find_rows_end, .mark_fields = mark_fields

#endif
