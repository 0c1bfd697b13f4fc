/* Runs two tiers on the same inputs. It needs no test library, so that a bare cross compiler can
 * build it. Each trial returns how many inputs the tiers disagree on. */
#ifndef NOCK_TESTS_SIMD_TRIALS_H
#define NOCK_TESTS_SIMD_TRIALS_H

#include "simd/kernels.h"
#include "support/fence.h"
#include "support/numbers.h"

#include <stdlib.h>

enum { ROOM = 1 << 16, ROUNDS = 20000 };

/* One of two buffers, which ends where unreadable memory starts. */
static uint8_t *fenced(int which, int64_t size) {
    static uint8_t *fences[2];
    if (!fences[which]) fences[which] = make_fence(ROOM);
    return fences[which] - size;
}

/* Text that is thick with separators and quotes, scanned in two parts. */
static int try_fields(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 300, ITEMS = MOST + NOCK_MARK_SLACK };
    uint64_t seed = 15;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t size = random_below(&seed, MOST), middle = random_below(&seed, size + 1);
        uint8_t *text = fenced(0, size);
        for (int64_t i = 0; i < size; i++) {
            int64_t pick = random_below(&seed, 9 + round % 40);
            text[i] = pick < 9 ? (uint8_t) ",\"\n\r\"\0\\  "[pick] : 'a';
        }
        nock_field_scan fresh = {.delimiter = ',',
                                 .quote = round % 8 ? '"' : 0,
                                 .escapes = (uint8_t)(round % 3),
                                 .keeps_returns = round % 6 == NOCK_ESCAPES_ALL,
                                 .is_padded = round % 5 < 2};
        nock_field_scan scans[2] = {fresh, fresh};
        uint32_t starts[2][ITEMS], ends[2][ITEMS];
        nock_field_marks marks[2] = {{starts[0], ends[0], 0, 0}, {starts[1], ends[1], 0, 0}};
        a->mark_fields(text, 0, middle, &scans[0], &marks[0]);
        a->mark_fields(text, middle, size, &scans[0], &marks[0]);
        b->mark_fields(text, 0, size, &scans[1], &marks[1]);
        wrong += memcmp(&scans[0], &scans[1], sizeof fresh) != 0 ||
                 marks[0].start_count != marks[1].start_count ||
                 marks[0].line_end_count != marks[1].line_end_count ||
                 memcmp(starts[0], starts[1], (size_t)marks[0].start_count * 4) != 0 ||
                 memcmp(ends[0], ends[1], (size_t)marks[0].line_end_count * 4) != 0;
        scans[0] = scans[1] = fresh;
        wrong += a->find_rows_end(text, size, scans) != b->find_rows_end(text, size, scans + 1) ||
                 memcmp(&scans[0], &scans[1], sizeof fresh) != 0;
        wrong += a->count_lines(text, size) != b->count_lines(text, size);
        if (marks[1].start_count < 2) continue;
        uint32_t rows[64];
        for (int i = 0; i < 64; i++)
            rows[i] = (uint32_t)random_below(&seed, marks[1].start_count - 1);
        int count = 1 + round % 64;
        nock_field_column columns[2];
        a->find_column(starts[1], rows, count, &columns[0]);
        b->find_column(starts[1], rows, count, &columns[1]);
        wrong += columns[0].empty != columns[1].empty || columns[0].quoted != columns[1].quoted ||
                 memcmp(columns[0].starts, columns[1].starts, (size_t)count * 4) != 0 ||
                 memcmp(columns[0].ends, columns[1].ends, (size_t)count * 4) != 0;
    }
    return wrong;
}

static int try_doubled_quotes(const nock_kernels *a, const nock_kernels *b) {
    enum { SIZE = 150, SLACK = 65 };
    uint64_t seed = 17;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        uint8_t *text = fenced(0, SIZE + SLACK), out[2][8 * SIZE + SLACK];
        for (int i = 0; i < SIZE + SLACK; i++)
            text[i] = random_below(&seed, 2 + round % 99) ? (uint8_t)(64 + i) : '"';
        nock_field_column columns[2] = {{.quoted = (uint64_t)random_below(&seed, 256)}};
        for (int i = 0; i < 8; i++) {
            columns[0].ends[i] = (uint32_t)random_below(&seed, SIZE + 1);
            columns[0].starts[i] = (uint32_t)random_below(&seed, columns[0].ends[i] + 1);
        }
        columns[1] = columns[0];
        a->undouble_quotes(text, '"', 8, &columns[0], out[0], 0);
        b->undouble_quotes(text, '"', 8, &columns[1], out[1], 0);
        wrong += memcmp(&columns[0], &columns[1], sizeof *columns) != 0 ||
                 memcmp(out[0], out[1], columns[1].ends[7]) != 0;
    }
    return wrong;
}

static int try_plain_numbers(const nock_kernels *a, const nock_kernels *b) {
    enum { SIZE = 200 };
    uint64_t seed = 16;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        char *text = (char *)fenced(0, SIZE);
        for (int i = 0; i < SIZE; i++)
            text[i] = ".,-/:0000123456789"[random_below(&seed, 1 + round % 5)
                                               ? 5 + random_below(&seed, 5 + round % 9)
                                               : random_below(&seed, 3 + round % 7)];
        uint32_t starts[64], ends[64];
        for (int i = 0; i < 64; i++) {
            starts[i] = (uint32_t)random_below(&seed, SIZE - 36);
            ends[i] = starts[i] + (uint32_t)random_below(&seed, 1 + round % 36);
        }
        nock_texts texts = {text, SIZE, starts, ends, round % 3 ? 64 : 1 + round % 64};
        nock_number_form form = {round % 4 ? '.' : ',', round % 32 - 1,
                                 15 + (int)random_below(&seed, 16)};
        wrong += a->find_plain_numbers(&texts, form) != b->find_plain_numbers(&texts, form);
    }
    return wrong;
}

/* Long text, in which a CR or a broken string may first come anywhere. */
static int try_long_marks(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 9000 };
    static uint32_t marks[2][MOST + NOCK_MARK_SLACK];
    uint64_t seed = 23;
    int wrong = 0;
    for (int round = 0; round < ROUNDS / 20; round++) {
        int64_t size = 2 + random_below(&seed, MOST - 2), odd = random_below(&seed, size - 1);
        uint8_t *text = fenced(0, size);
        for (int64_t i = 0; i < size; i++) {
            int64_t pick = random_below(&seed, 6 + round % 200);
            text[i] = pick < 6 ? (uint8_t) "\n,{}[]"[pick] : 'a';
        }
        if (round % 2) odd = nock_min(odd | 255, size - 2);
        text[odd] = '\r';
        text[odd + 1] = round % 3 ? '\n' : '"';
        wrong += a->count_lines(text, size) != b->count_lines(text, size);
        nock_json_state first = {0}, second = {0};
        int64_t count = a->mark_json(text, 0, size, &first, marks[0]);
        wrong += count != b->mark_json(text, 0, size, &second, marks[1]) ||
                 memcmp(marks[0], marks[1], (size_t)count * 4) != 0 ||
                 first.broken_end != second.broken_end;
    }
    return wrong;
}

/* Text that is thick with marks, quotes and backslashes, scanned in two parts. */
static int try_json(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 400 };
    uint64_t seed = 16;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t size = random_below(&seed, MOST), middle = random_below(&seed, size + 1) / 64 * 64;
        uint8_t *text = fenced(0, size);
        for (int64_t i = 0; i < size; i++) {
            int64_t pick = random_below(&seed, 3 + round % 40);
            text[i] = pick < 11 ? (uint8_t) "\\\\\",{}[]:\xDB "[pick] : 'a';
        }
        if (size && round % 3 == 0) text[random_below(&seed, size)] = '\n';
        nock_json_state first = {.density = round % 9, .skips_commas = round % 5 == 0},
                        second = first;
        uint32_t marks[2][MOST + NOCK_MARK_SLACK];
        int64_t count = a->mark_json(text, 0, middle, &first, marks[0]);
        count += a->mark_json(text, middle, size, &first, marks[0] + count);
        wrong += count != b->mark_json(text, 0, size, &second, marks[1]) ||
                 memcmp(marks[0], marks[1], (size_t)count * 4) != 0 ||
                 first.broken_end != second.broken_end ||
                 (!first.broken_end && first.has_backslash != second.has_backslash);
    }
    return wrong;
}

/* Every sequence of four bytes from the edges of the ranges that matter, at places that move across
 * the seams of vectors and strides, and at the very end. */
static int try_short_sequences(const nock_kernels *a, const nock_kernels *b) {
    static const uint8_t edges[] = {0x00, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF,
                                    0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xEC, 0xED,
                                    0xEE, 0xEF, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF};
    static const int seams[] = {3, 16, 32, 64, 128};
    const int64_t n = NOCK_COUNT(edges);
    uint64_t seed = 1;
    int wrong = 0;
    for (int64_t code = 0; code < n * n * n * n; code++) {
        int64_t at = seams[random_below(&seed, 5)] - random_below(&seed, 4);
        int64_t size = at + 4 + (random_below(&seed, 2) ? 0 : random_below(&seed, 140));
        uint8_t *text = memset(fenced(0, size), 'a', (size_t)size);
        for (int64_t i = 0, rest = code; i < 4; i++, rest /= n) text[at + i] = edges[rest % n];
        wrong += a->classify_text(text, size) != b->classify_text(text, size);
    }
    return wrong;
}

/* Every first two bytes, with each number of continuations behind them. */
static int try_byte_pairs(const nock_kernels *a, const nock_kernels *b) {
    int wrong = 0;
    for (int64_t size = 2; size <= 4; size++) {
        uint8_t *text = memset(fenced(0, size), 0x80, (size_t)size);
        for (int pair = 0; pair <= UINT16_MAX; pair++) {
            nock_store_uint16(text, 0, (uint16_t)pair);
            wrong += a->classify_text(text, size) != b->classify_text(text, size);
        }
    }
    return wrong;
}

static void fill_text(uint64_t *seed, uint8_t *text, int64_t size, int64_t one_wide_in) {
    static const char *const wide[] = {"\xC3\xA9", "\xE2\x82\xAC", "\xF0\x9F\x98\x80"};
    memset(text, 'x', (size_t)size);
    for (int64_t at = random_below(seed, one_wide_in); at < size;) {
        int64_t length = 2 + random_below(seed, 3);
        if (at + length <= size) memcpy(text + at, wide[length - 2], (size_t)length);
        at += length + random_below(seed, one_wide_in);
    }
}

static void maybe_damage(uint64_t *seed, uint8_t *bytes, int64_t size) {
    while (size && random_below(seed, 2))
        bytes[random_below(seed, size)] ^= (uint8_t)(1 << random_below(seed, 8));
}

static int try_long_text(const nock_kernels *a, const nock_kernels *b) {
    uint64_t seed = 2;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t size = random_below(&seed, 700);
        uint8_t *text = fenced(0, size);
        fill_text(&seed, text, size, INT64_C(1) << random_below(&seed, 12));
        maybe_damage(&seed, text, size);
        wrong += a->classify_text(text, size) != b->classify_text(text, size);
        wrong += a->count_bits(text, size) != b->count_bits(text, size);
    }
    return wrong;
}

static int try_views(const nock_kernels *a, const nock_kernels *b) {
    uint64_t seed = 3;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t count = 1 + random_below(&seed, 64);
        uint8_t *views = memset(fenced(0, count * 16), 0, (size_t)count * 16);
        for (int64_t i = 0; i < count; i++) {
            int32_t size = (int32_t)random_below(&seed, 17) - 1;
            nock_store_int32(views, i * 4, size);
            if (size >= 0 && size <= 12)
                fill_text(&seed, views + i * 16 + 4, size, round % 2 ? 3 : 1000);
            else
                nock_store_uint64(views, i * 2 + 1, random_next(&seed));
        }
        maybe_damage(&seed, views, count * 16);
        uint64_t a_outside, b_outside;
        bool text = round % 3;
        wrong += a->classify_views(views, count, text, &a_outside) !=
                 b->classify_views(views, count, text, &b_outside);
        wrong += a_outside != b_outside;
    }
    return wrong;
}

static int try_copies(const nock_kernels *a, const nock_kernels *b) {
    uint64_t seed = 5;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t size = random_below(&seed, 300), room = size + NOCK_COPY_SLACK;
        uint8_t *text = memset(fenced(0, room), round % 2 ? 'a' : 0xE2, (size_t)room);
        uint8_t *to = memset(fenced(1, room), 0, (size_t)room);
        for (int i = 0; i < 4; i++) text[random_below(&seed, room)] = (uint8_t)random_next(&seed);
        nock_stops stops = (nock_stops)(round % 3);
        int64_t plain = a->copy_plain(to, text, size, stops);
        wrong +=
            memcmp(to, text, (size_t)plain) != 0 || plain != b->copy_plain(to, text, size, stops);
    }
    return wrong;
}

/* Values that rise by `rise`, with a few bits flipped. */
static uint8_t *ramp(uint64_t *seed, int which, int64_t count, int width, uint64_t value,
                     uint64_t rise) {
    uint8_t *values = fenced(which, count * width);
    for (int64_t i = 0; i < count; i++, value += rise)
        memcpy(values + i * width, &value, (size_t)width);
    maybe_damage(seed, values, count * width);
    return values;
}

static int try_integers(const nock_kernels *a, const nock_kernels *b) {
    uint64_t seed = 4, bits[6];
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int width = 1 << round % 4, step = round / 4 % 2;
        int64_t count = random_below(&seed, 300);
        uint64_t all = nock_low_bits(8 * width), rise = (uint64_t)random_below(&seed, 2);
        uint64_t first = (random_next(&seed) & all) >> random_below(&seed, 8 * width);
        uint64_t most = (first + rise * (uint64_t)count - (uint64_t)random_below(&seed, 3)) & all;
        for (int i = 0; i < 6; i++) bits[i] = random_next(&seed);
        uint8_t *values = ramp(&seed, 0, count + 1, width, first, rise);
        values[width - 1] &= 0x7F;
        if (width > 1)
            wrong += a->find_out_of_order(values, count, width, step) !=
                     b->find_out_of_order(values, count, width, step);

        nock_slots slots = {values + width, count, width, round % 3 ? (const uint8_t *)bits : NULL,
                            random_below(&seed, 64)};
        wrong += a->find_above(&slots, most) != b->find_above(&slots, most);
        uint64_t marks[2][64] = {{0}};
        a->mark_between(&slots, first, most, round % 5 < 2 && width > 1, marks[0]);
        b->mark_between(&slots, first, most, round % 5 < 2 && width > 1, marks[1]);
        wrong += memcmp(marks[0], marks[1], sizeof marks[0]) != 0;
        uint8_t copies[2][300 * 8 + 64];
        uint64_t kept[5] = {0}, valid[2][16] = {{0}};
        int64_t kept_count = 0;
        for (int64_t i = 0; i < count; i += 64) {
            kept[i / 64] = (round % 7 ? random_next(&seed) : UINT64_MAX) &
                           nock_low_bits(nock_min(64, count - i));
            kept_count += nock_count_ones(kept[i / 64]);
        }
        a->keep_slots(&slots, kept, copies[0], valid[0]);
        b->keep_slots(&slots, kept, copies[1], valid[1]);
        wrong += memcmp(copies[0], copies[1], (size_t)(kept_count * width)) ||
                 memcmp(valid[0], valid[1], sizeof valid[0]);
        int64_t size = count * width, start = random_below(&seed, size + 1);
        nock_bytes sought = {(const char *)values + start, 1 + random_below(&seed, width)};
        wrong +=
            a->find_bytes(slots.values, size, sought) != b->find_bytes(slots.values, size, sought);
        const uint8_t *others = ramp(&seed, 1, count, width, rise, rise);
        wrong += a->find_unequal(&slots, others, first) != b->find_unequal(&slots, others, first);
        const uint8_t *sizes = ramp(&seed, 1, count, width, (uint64_t)step, 0);
        if (width >= 4)
            wrong += a->find_overrun(&slots, sizes, most) != b->find_overrun(&slots, sizes, most);
    }
    return wrong;
}

/* The floats are whole, so a sum and its error are exact together, in any order of adding. */
static int try_words(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 70 };
    uint64_t seed = 7, a_mixed[MOST], b_mixed[MOST];
    int wrong = 0;
    for (int round = 0; round < ROUNDS / 10; round++) {
        int64_t count = random_below(&seed, MOST), *words = (void *)fenced(0, count * 8);
        double *floats = (void *)fenced(1, count * 8);
        for (int64_t i = 0; i < count; i++) {
            words[i] = (int64_t)random_next(&seed) >> random_below(&seed, 64);
            floats[i] = (double)words[i];
        }
        nock_word_totals a_totals = a->total_words(words, count),
                         b_totals = b->total_words(words, count);
        wrong += memcmp(&a_totals, &b_totals, sizeof a_totals) != 0;
        nock_float_sum a_sum = {0}, b_sum = {0};
        a->sum_floats(floats, count, &a_sum);
        b->sum_floats(floats, count, &b_sum);
        wrong += a_sum.sum + a_sum.error != b_sum.sum + b_sum.error;
        a->mix_words((const uint64_t *)words, count, a_mixed);
        b->mix_words((const uint64_t *)words, count, b_mixed);
        wrong += memcmp(a_mixed, b_mixed, (size_t)count * 8) != 0;
    }
    return wrong;
}

/* The sets are nearly full, so that searches go on over lines and round the end. */
static int try_hashes(const nock_kernels *a, const nock_kernels *b) {
    enum { BITS = 7, CAPACITY = 1 << BITS, MOST = 200 };
    uint64_t seed = 9;
    int wrong = 0;
    for (int round = 0; round < ROUNDS / 10; round++) {
        uint64_t buckets[2][CAPACITY] = {{0}}, hashes[MOST];
        nock_hash_lines sets[2] = {
            {buckets[0], 0, CAPACITY - 1 - round % 60, CAPACITY, random_next(&seed), 64 - BITS}};
        sets[1] = sets[0];
        sets[1].buckets = buckets[1];
        int64_t count = random_below(&seed, MOST), kinds = 1 + random_below(&seed, 400), done[2];
        for (int64_t i = 0; i < count; i++)
            hashes[i] = nock_mix_bits((uint64_t)random_below(&seed, kinds));
        done[0] = a->add_hashes(&sets[0], hashes, count);
        done[1] = b->add_hashes(&sets[1], hashes, count);
        wrong += sets[0].size != sets[1].size ||
                 memcmp(buckets[0], buckets[1], sizeof buckets[0]) != 0 ||
                 (done[0] != done[1] && sets[0].size < sets[0].room);
    }
    return wrong;
}

static int try_conversions(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 40 };
    uint64_t seed = 11;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t count = random_below(&seed, MOST), shift = 11 + random_below(&seed, 52);
        int64_t integers[MOST], results[2][4 * MOST] = {{0}};
        double doubles[MOST], floats[2][MOST] = {{0}};
        for (int64_t i = 0; i < count; i++) {
            integers[i] = (int64_t)random_next(&seed) >> shift;
            doubles[i] = (double)(integers[i] >> 1) / (round % 5 ? 4 : 1);
        }
        int width = 1 << round % 6;
        nock_integer_target target = {-100, 100, width > 2 ? 1 + round % 5 : 1, width};
        bool fits = a->fit_integers(integers, count, target, (uint8_t *)results[0]);
        wrong += fits != b->fit_integers(integers, count, target, (uint8_t *)results[1]);
        wrong += fits && memcmp(results[0], results[1], (size_t)(count * width)) != 0;
        a->widen_integers((const uint8_t *)integers, count, 1 << round % 3, round % 2, results[0]);
        b->widen_integers((const uint8_t *)integers, count, 1 << round % 3, round % 2, results[1]);
        wrong += memcmp(results[0], results[1], (size_t)count * 8) != 0;
        a->swap_bytes((uint8_t *)results[0], count, 2 << round % 3);
        b->swap_bytes((uint8_t *)results[1], count, 2 << round % 3);
        wrong += memcmp(results[0], results[1], (size_t)count * 8) != 0;
        fits = a->doubles_to_integers(doubles, count, round % 2, results[0]);
        wrong += fits != b->doubles_to_integers(doubles, count, round % 2, results[1]);
        wrong += fits && memcmp(results[0], results[1], (size_t)count * 8) != 0;
        fits = a->integers_to_doubles(integers, count, floats[0]);
        wrong += fits != b->integers_to_doubles(integers, count, floats[1]);
        for (int64_t i = 0; fits && i < count; i++) wrong += floats[0][i] != floats[1][i];
    }
    return wrong;
}

static int try_packed(const nock_kernels *a, const nock_kernels *b) {
    enum { WORDS = 3, MOST = 64 * WORDS, OVER = 16 };
    const nock_kernels *tiers[] = {a, b};
    uint64_t seed = 12;
    int wrong = 0;
    for (int round = 0; round < ROUNDS / 4; round++) {
        int bits = round % 33, width = 4 << round % 2;
        int64_t count = random_below(&seed, MOST), first = random_below(&seed, 20);
        int64_t size = nock_bitmap_size(first + count * bits) + 80, set = 0, kept = 0;
        uint8_t *packed = fenced(0, size), slots[2][8 * MOST + 64];
        for (int64_t i = 0; i < size; i++) packed[i] = (uint8_t)random_next(&seed);
        uint64_t marks[WORDS], others[WORDS], joined[2][WORDS + 1], planes[2][WORDS] = {{0}};
        for (int i = 0; i < WORDS; i++) {
            marks[i] = random_below(&seed, 4) ? random_next(&seed) : 0 - (uint64_t)(round & 1);
            others[i] = random_next(&seed);
            kept += nock_count_ones(marks[i]);
        }
        for (int64_t i = 0; i < count; i++) set += (int64_t)(marks[i / 64] >> i % 64 & 1);
        uint32_t integers[2][MOST + OVER], counts[2][MOST + OVER], ends[2][1 + MOST + OVER];
        for (int t = 0; t < 2; t++) {
            for (size_t i = 0; i < sizeof slots[t]; i++) slots[t][i] = (uint8_t)(i % 251 + 1);
            tiers[t]->unpack_integers(packed, first, bits, count, integers[t]);
            tiers[t]->spread_slots(slots[t] + (count - set) * width, marks, count, width, slots[t]);
            for (int i = 0; i < NOCK_COUNT(ends[t]); i++) ends[t][i] = (uint32_t)i;
            tiers[t]->spread_ends(ends[t] + 1 + count - set, marks, count, ends[t] + 1);
            tiers[t]->mark_bit(integers[t], count / 64, round % 32, planes[t]);
            tiers[t]->keep_marks(others, marks, WORDS, joined[t]);
            tiers[t]->count_before(marks, others, WORDS, (uint32_t)round, counts[t]);
        }
        wrong += memcmp(integers[0], integers[1], (size_t)count * 4) ||
                 memcmp(slots[0], slots[1], (size_t)(count * width)) ||
                 memcmp(ends[0], ends[1], (size_t)(count + 1) * 4) ||
                 memcmp(planes[0], planes[1], sizeof planes[0]) ||
                 memcmp(joined[0], joined[1], (size_t)nock_bitmap_size(kept)) ||
                 memcmp(counts[0], counts[1], (size_t)kept * 4);
    }
    return wrong;
}

static int try_sized_strings(const nock_kernels *a, const nock_kernels *b) {
    enum { COUNT = 10, LONGEST = 200, BYTES = COUNT * (4 + LONGEST) + 2 * LONGEST };
    uint64_t seed = 14;
    int wrong = 0;
    for (int round = 0; round < ROUNDS / 4; round++) {
        uint8_t page[BYTES], data[2][BYTES];
        int64_t size = 0, least = random_below(&seed, LONGEST / 2), done[2];
        for (int i = 0; i < BYTES; i++) page[i] = (uint8_t)random_next(&seed);
        for (int i = 0; i < COUNT; i++, size += 4 + nock_load_uint32(page + size, 0))
            nock_store_uint32(page + size, 0, (uint32_t)random_below(&seed, LONGEST));
        int64_t room = round % 3 == 1 ? random_below(&seed, size) : size;
        if (round % 3 == 2) size = random_below(&seed, size);
        nock_sized_strings strings[2];
        uint32_t ends[2][COUNT] = {{0}};
        for (int t = 0; t < 2; t++) {
            strings[t] = (nock_sized_strings){page, page + size, data[t], 0, room};
            done[t] = (t ? b : a)->join_strings(&strings[t], COUNT, least, ends[t]);
        }
        wrong += done[0] != done[1] || strings[0].from != strings[1].from ||
                 strings[0].size != strings[1].size || memcmp(ends[0], ends[1], sizeof ends[0]) ||
                 memcmp(data[0], data[1], (size_t)strings[0].size);
    }
    return wrong;
}

static int try_decimals(const nock_kernels *a, const nock_kernels *b) {
    enum { MOST = 40 };
    uint64_t seed = 6;
    int wrong = 0;
    for (int round = 0; round < ROUNDS; round++) {
        int width = 4 << round % 4;
        int64_t count = random_below(&seed, MOST);
        uint8_t *decimals = fenced(0, count * width);
        for (int64_t i = 0; i < count; i++) {
            int64_t value = (int64_t)random_next(&seed) >> (12 + random_below(&seed, 50));
            memset(decimals + i * width, value < 0 ? 0xFF : 0, (size_t)width);
            memcpy(decimals + i * width, &value, (size_t)nock_min(width, 8));
        }
        maybe_damage(&seed, decimals, count * width);
        double a_out[MOST], b_out[MOST];
        bool divide = round % 3,
             small = a->scale_decimals(decimals, count, width, 1000, divide, a_out);
        wrong += small != b->scale_decimals(decimals, count, width, 1000, divide, b_out);
        for (int64_t i = 0; small && !wrong && i < count; i++) wrong += a_out[i] != b_out[i];
    }
    return wrong;
}

#endif
