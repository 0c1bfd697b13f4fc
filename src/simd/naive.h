/* Each kernel in the plainest form that its description allows. The tests check the tiers against
 * these, and they are the portable tier of a compiler that has no vector types. */
#ifndef NOCK_SIMD_NAIVE_H
#define NOCK_SIMD_NAIVE_H

#include "simd/kernels.h"

static nock_text_kind naive_classify_text(const uint8_t *text, int64_t size) {
    static const uint32_t least[5] = {0, 0, 0x80, 0x800, 0x10000};
    nock_text_kind kind = NOCK_ALL_ASCII;
    for (int64_t at = 0; at < size;) {
        int length = 0;
        while (text[at] << length & 0x80) length++;
        uint32_t code_point = text[at++] & 0x7F >> length;
        if (!length) continue;
        if (length == 1 || length > 4) return NOCK_NOT_UTF8;
        for (int i = 1; i < length; i++) {
            if (at == size || text[at] >> 6 != 2) return NOCK_NOT_UTF8;
            code_point = code_point << 6 | (text[at++] & 0x3F);
        }
        if (code_point < least[length] || code_point > 0x10FFFF ||
            (code_point >= 0xD800 && code_point <= 0xDFFF))
            return NOCK_NOT_UTF8;
        kind = NOCK_VALID_UTF8;
    }
    return kind;
}

static int64_t naive_count_lines(const uint8_t *text, int64_t size) {
    int64_t count = 0;
    for (int64_t i = 0; i < size; i++)
        count += text[i] == '\r' || (text[i] == '\n' && (!i || text[i - 1] != '\r'));
    return count;
}

/* Whether the byte is a delimiter or line end outside quotes. */
static bool naive_separates(uint8_t byte, nock_field_scan *scan) {
    bool is_escaped = scan->is_escaped;
    bool is_quote = scan->quote && byte == scan->quote && !is_escaped;
    bool turns = is_quote && (scan->is_in_quotes || !scan->is_within_field);
    bool ends_line = byte == '\n' || (byte == '\r' && !scan->keeps_returns);
    bool separates = !scan->is_in_quotes && !(is_escaped && scan->escapes == NOCK_ESCAPES_ALL) &&
                     (byte == scan->delimiter || ends_line);
    bool pads = scan->is_padded && byte == ' ' &&
                !(scan->is_in_quotes || scan->is_within_field || scan->follows_quotes);

    scan->saw_quoted_line_end |=
        scan->is_in_quotes && ends_line && !(is_escaped && scan->escapes == NOCK_ESCAPES_ALL);
    scan->is_escaped = scan->escapes && byte == '\\' && !is_escaped;
    scan->saw_inner_quote |= scan->is_escaped || (scan->follows_quotes && !separates && !turns);
    scan->saw_doubled_quote |= scan->follows_quotes && turns;
    scan->follows_quotes = turns && scan->is_in_quotes;
    scan->is_in_quotes ^= turns;
    scan->is_within_field = !turns && !separates && !pads;
    return separates;
}

static int64_t naive_find_rows_end(const uint8_t *text, int64_t size, nock_field_scan *scan) {
    int64_t end = 0;
    for (int64_t i = 0; i < size; i++)
        if (naive_separates(text[i], scan) && text[i] != scan->delimiter) end = i + 1;
    return end;
}

static void naive_mark_fields(const uint8_t *text, int64_t start, int64_t stop,
                              nock_field_scan *scan, nock_field_marks *marks) {
    for (int64_t i = start; i < stop; i++) {
        uint32_t flag = scan->follows_quotes ? NOCK_AFTER_QUOTES : 0;
        if (!naive_separates(text[i], scan)) continue;
        if (text[i] != scan->delimiter)
            marks->line_ends[marks->line_end_count++] = (uint32_t)marks->start_count;
        marks->starts[marks->start_count++] = (uint32_t)i + 1 + flag;
    }
}

static int64_t naive_mark_json(const uint8_t *text, int64_t start, int64_t end,
                               nock_json_state *state, uint32_t *marks) {
    int64_t count = 0;
    for (int64_t i = start; i < end && !state->broken_end; i++) {
        uint8_t byte = text[i], lower = byte | 0x20;
        if (byte == '"' && !state->is_escaped) state->in_string = ~state->in_string;
        state->is_escaped = byte == '\\' && !state->is_escaped;
        state->has_backslash |= byte == '\\';
        if (state->in_string && byte < 0x20) state->broken_end = i + 1;
        if (!state->in_string &&
            (lower == '{' || lower == '}' || (byte == ',' && !state->skips_commas)))
            marks[count++] = (uint32_t)i;
    }
    return count;
}

static void naive_undouble_quotes(const uint8_t *text, uint8_t quote, int count,
                                  nock_field_column *column, uint8_t *out, uint32_t end) {
    for (int i = 0; i < count; i++) {
        uint32_t start = end;
        for (uint32_t at = column->starts[i]; at < column->ends[i]; at++) {
            out[end++] = text[at];
            at += text[at] == quote && column->quoted >> i & 1;
        }
        column->starts[i] = start;
        column->ends[i] = end;
    }
}

static void naive_find_column(const uint32_t *starts, const uint32_t rows[64], int count,
                              nock_field_column *column) {
    column->empty = column->quoted = 0;
    for (int i = 0; i < count; i++) {
        uint32_t start = starts[rows[i]] & INT32_MAX, end = (starts[rows[i] + 1] & INT32_MAX) - 1;
        uint32_t quotes = starts[rows[i] + 1] >= NOCK_AFTER_QUOTES;
        column->starts[i] = start + quotes;
        column->ends[i] = end - quotes;
        column->empty |= (uint64_t)(start == end) << i;
        column->quoted |= (uint64_t)quotes << i;
    }
}

static int naive_skip_digits(const char **at, const char *end) {
    int count = 0;
    for (; *at < end && **at >= '0' && **at <= '9'; ++*at) count++;
    return count;
}

static uint64_t naive_find_plain_numbers(const nock_texts *texts, nock_number_form form) {
    uint64_t plain = 0;
    for (int i = 0; i < texts->count; i++) {
        const char *at = texts->data + texts->starts[i], *end = texts->data + texts->ends[i];
        if (at == end || end - at > 31) continue;
        const char *start = at;
        at += *at == '-';
        int whole = naive_skip_digits(&at, end);
        if (!whole || (whole > 1 && at[-whole] == '0')) continue;
        if (end - start > 15 && at - start >= 12) continue;
        if (at < end && ((uint8_t)*at++ != form.mark || naive_skip_digits(&at, end) > form.scale))
            continue;
        int digits = 0;
        for (; start < end; start++) digits += *start > '0' || (digits && *start == '0');
        plain |= (uint64_t)(at == end && digits <= form.digits) << i;
    }
    return plain;
}

static int64_t naive_count_bits(const uint8_t *bytes, int64_t size) {
    int64_t count = 0;
    for (int64_t i = 0; i < size * 8; i++) count += nock_bitmap_get(bytes, i);
    return count;
}

static uint64_t unsigned_element(const uint8_t *values, int width, int64_t i) {
    uint64_t value = 0;
    memcpy(&value, values + i * width, (size_t)width);
    return value;
}

static int64_t signed_element(const uint8_t *values, int width, int64_t i) {
    return (int64_t)(unsigned_element(values, width, i) << (64 - 8 * width)) >> (64 - 8 * width);
}

static bool counts(const nock_slots *slots, int64_t i) {
    return !slots->validity || nock_bitmap_get(slots->validity, slots->first_bit + i);
}

static int64_t naive_find_out_of_order(const uint8_t *values, int64_t count, int width, int step) {
    for (int64_t i = 0; i < count; i++) {
        int64_t value = signed_element(values, width, i),
                next = signed_element(values, width, i + 1);
        if (next < value || (step && next == value)) return i;
    }
    return count;
}

static int64_t naive_find_above(const nock_slots *slots, uint64_t most) {
    for (int64_t i = 0; i < slots->count; i++)
        if (counts(slots, i) && unsigned_element(slots->values, slots->width, i) > most) return i;
    return slots->count;
}

static int64_t naive_find_overrun(const nock_slots *starts, const uint8_t *sizes, uint64_t most) {
    for (int64_t i = 0; i < starts->count; i++) {
        int64_t start = signed_element(starts->values, starts->width, i);
        int64_t size = signed_element(sizes, starts->width, i);
        if (counts(starts, i) && (start < 0 || size < 0 || (uint64_t)start + (uint64_t)size > most))
            return i;
    }
    return starts->count;
}

static int64_t naive_find_unequal(const nock_slots *slots, const uint8_t *others, uint64_t shift) {
    for (int64_t i = 0; i < slots->count; i++) {
        uint64_t expected = unsigned_element(others, slots->width, i) + shift;
        if (counts(slots, i) && memcmp(slots->values + i * slots->width, &expected, slots->width))
            return i;
    }
    return slots->count;
}

static void naive_mark_between(const nock_slots *slots, uint64_t low, uint64_t high, bool floats,
                               uint64_t *words) {
    uint64_t all = nock_low_bits(8 * slots->width);
    for (int64_t i = 0; i < slots->count; i++) {
        uint64_t value = unsigned_element(slots->values, slots->width, i);
        if (floats && value > all / 2) value ^= all / 2;
        words[i / 64] |= (uint64_t)(((value - low) & all) <= ((high - low) & all)) << i % 64;
    }
}

static int64_t naive_find_bytes(const uint8_t *text, int64_t size, nock_bytes sought) {
    for (int64_t i = 0; i + sought.size <= size; i++)
        if (!memcmp(text + i, sought.data, (size_t)sought.size)) return i;
    return size;
}

static bool naive_classify_views(const uint8_t *views, int64_t count, bool text,
                                 uint64_t *outside) {
    bool sound = true;
    *outside = 0;
    for (int64_t i = 0; i < count; i++, views += 16) {
        int32_t size = nock_load_int32(views, 0);
        if (size < 0 || size > 12) {
            *outside |= UINT64_C(1) << i;
            continue;
        }
        for (int at = 4 + size; at < 16; at++) sound &= !views[at];
        if (text) sound &= naive_classify_text(views + 4, size) != NOCK_NOT_UTF8;
    }
    return sound;
}

static int64_t naive_copy_plain(uint8_t *to, const uint8_t *text, int64_t size, nock_stops stops) {
    for (int64_t i = 0; i < size; to[i] = text[i], i++) {
        if (text[i] == '"' || (stops == NOCK_STOP_CSV && NOCK_CSV_STOPS(text[i]))) return i;
        if (stops == NOCK_STOP_JSON && NOCK_JSON_STOPS(text[i], text[i + 2])) return i;
    }
    return size;
}

static bool naive_scale_decimals(const uint8_t *decimals, int64_t count, int width, double power,
                                 bool divide, double *out) {
    for (int64_t i = 0; i < count; i++, decimals += width) {
        int64_t value = signed_element(decimals, (int)nock_min(width, 8), 0);
        if (value < -(INT64_C(1) << 51) || value >= INT64_C(1) << 51) return false;
        for (int at = 8; at < width; at++)
            if (decimals[at] != (value < 0 ? 0xFF : 0)) return false;
        out[i] = divide ? (double)value / power : (double)value * power;
    }
    return true;
}

static nock_word_totals naive_total_words(const int64_t *words, int64_t count) {
    nock_word_totals totals = {INT64_MAX, INT64_MIN, 0, 0};
    for (int64_t i = 0; i < count; i++) {
        if (words[i] < totals.least) totals.least = words[i];
        if (words[i] > totals.greatest) totals.greatest = words[i];
        totals.lower_sum += words[i] & UINT32_MAX;
        totals.upper_sum += words[i] >> 32;
    }
    return totals;
}

/* The last bits depend on the order, which is that of simd/words.h. */
static void naive_sum_floats(const double *floats, int64_t count, nock_float_sum *to) {
    nock_float_sum lanes[16] = {{0, 0}};
    for (int64_t i = 0; i < count; i++) {
        nock_float_sum *lane = i < count - count % 16 ? &lanes[i % 16] : to;
        nock_add_float(&lane->sum, &lane->error, floats[i]);
    }
    for (int k = 0; k < 16; k++) {
        nock_add_float(&to->sum, &to->error, lanes[k].sum);
        to->error += lanes[k].error;
    }
}

static void naive_mix_words(const uint64_t *words, int64_t count, uint64_t *mixed) {
    for (int64_t i = 0; i < count; i++) mixed[i] = nock_mix_bits(words[i]);
}

static void naive_keep_slots(const nock_slots *slots, const uint64_t *kept, uint8_t *to,
                             uint64_t *valid) {
    for (int64_t i = 0, done = 0; i < slots->count; i++) {
        if (!(kept[i / 64] >> i % 64 & 1)) continue;
        memcpy(to + done * slots->width, slots->values + i * slots->width, (size_t)slots->width);
        if (slots->validity) nock_bitmap_set((uint8_t *)valid, done, counts(slots, i));
        done++;
    }
}

static void naive_unpack_integers(const uint8_t *from, int64_t first_bit, int width, int64_t count,
                                  uint32_t *to) {
    for (int64_t i = 0; i < count; i++)
        to[i] = width ? (uint32_t)nock_bitmap_word(from, first_bit + i * width, width) : 0;
}

static void naive_spread_slots(const uint8_t *from, const uint64_t *valid, int64_t count, int width,
                               uint8_t *to) {
    for (int64_t i = 0; i < count; i++, to += width) {
        bool is_valid = valid[i / 64] >> i % 64 & 1;
        memmove(to, is_valid ? from : (const uint8_t[8]){0}, (size_t)width);
        from += is_valid ? width : 0;
    }
}

static void naive_spread_ends(const uint32_t *from, const uint64_t *valid, int64_t count,
                              uint32_t *to) {
    for (int64_t i = 0; i < count; i++) {
        from += valid[i / 64] >> i % 64 & 1;
        to[i] = from[-1];
    }
}

static int64_t naive_join_strings(nock_sized_strings *strings, int64_t count, int64_t least,
                                  uint32_t *ends) {
    (void)least;
    for (int64_t i = 0; i < count; i++) {
        int64_t size = nock_load_uint32(strings->from, 0);
        if (size + 4 > strings->from_end - strings->from || strings->size + size > strings->room)
            return i;
        memcpy(strings->data + strings->size, strings->from + 4, (size_t)size);
        strings->from += 4 + size;
        ends[i] = (uint32_t)(strings->size += size);
    }
    return count;
}

static void naive_mark_bit(const uint32_t *values, int64_t words, int bit, uint64_t *marks) {
    for (int64_t i = 0; i < 64 * words; i++)
        nock_bitmap_set((uint8_t *)marks, i, values[i] >> bit & 1);
}

static void naive_keep_marks(const uint64_t *marks, const uint64_t *kept, int64_t words,
                             uint64_t *to) {
    memset(to, 0, (size_t)words * sizeof *to);
    for (int64_t i = 0, done = 0; i < 64 * words; i++)
        if (kept[i / 64] >> i % 64 & 1)
            nock_bitmap_set((uint8_t *)to, done++, marks[i / 64] >> i % 64 & 1);
}

static void naive_count_before(const uint64_t *marks, const uint64_t *counted, int64_t words,
                               uint32_t base, uint32_t *to) {
    for (int64_t i = 0; i < 64 * words; i++) {
        if (marks[i / 64] >> i % 64 & 1) *to++ = base;
        base += counted[i / 64] >> i % 64 & 1;
    }
}

static uint32_t naive_crc32(const uint8_t *bytes, int64_t size) {
    uint32_t state = UINT32_MAX;
    for (int64_t i = 0; i < size; i++)
        state = state >> 8 ^ nock_crc32_steps[(state ^ bytes[i]) & 0xFF];
    return ~state;
}

static void naive_swap_bytes(uint8_t *values, int64_t count, int width) {
    for (; count; count--, values += width) {
        uint8_t before[8];
        memcpy(before, values, (size_t)width);
        for (int i = 0; i < width; i++) values[i] = before[width - 1 - i];
    }
}

static void naive_widen_integers(const uint8_t *values, int64_t count, int width, bool is_signed,
                                 int64_t *out) {
    for (int64_t i = 0; i < count; i++) {
        out[i] = is_signed && values[(i + 1) * width - 1] >> 7 ? -1 : 0;
        memcpy(&out[i], values + i * width, (size_t)width);
    }
}

static bool naive_fit_integers(const int64_t *values, int64_t count, nock_integer_target target,
                               uint8_t *out) {
    for (int64_t i = 0; i < count; i++) {
        if (values[i] < target.least || values[i] > target.most) return false;
        int64_t value = values[i] * target.factor;
        memset(out + i * target.width, value < 0 ? 0xFF : 0, (size_t)target.width);
        memcpy(out + i * target.width, &value, (size_t)nock_min(target.width, 8));
    }
    return true;
}

static bool naive_integers_to_doubles(const int64_t *values, int64_t count, double *out) {
    for (int64_t i = 0; i < count; i++) {
        out[i] = (double)values[i];
        if (out[i] < -0x1p51 || out[i] >= 0x1p51) return false;
    }
    return true;
}

static bool naive_doubles_to_integers(const double *values, int64_t count, bool round,
                                      int64_t *out) {
    for (int64_t i = 0; i < count; i++) {
        if (!(values[i] >= -0x1p51 && values[i] < 0x1p51)) return false;
        out[i] = (int64_t)values[i];
        double rest = values[i] - (double)out[i];
        if (rest != 0 && !round) return false;
        if (rest * rest > 0.25 || (rest * rest == 0.25 && out[i] % 2)) out[i] += rest < 0 ? -1 : 1;
    }
    return true;
}

static int64_t naive_add_hashes(nock_hash_lines *set, const uint64_t *hashes, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint64_t stored = hashes[i] ^ set->seed;
        int64_t at = nock_home_bucket(set, stored, NOCK_LINE_BUCKETS);
        while (set->buckets[at] && set->buckets[at] != stored) at = (at + 1) & (set->capacity - 1);
        if (set->buckets[at]) continue;
        if (set->size == set->room) return i;
        set->buckets[at] = stored;
        set->size++;
    }
    return count;
}

static const nock_kernels naive_kernels = {
    .name = "portable",
    .count_lines = naive_count_lines,
    .find_rows_end = naive_find_rows_end,
    .mark_fields = naive_mark_fields,
    .find_column = naive_find_column,
    .undouble_quotes = naive_undouble_quotes,
    .find_plain_numbers = naive_find_plain_numbers,
    .classify_text = naive_classify_text,
    .mark_json = naive_mark_json,
    .count_bits = naive_count_bits,
    .find_out_of_order = naive_find_out_of_order,
    .find_above = naive_find_above,
    .find_overrun = naive_find_overrun,
    .find_unequal = naive_find_unequal,
    .mark_between = naive_mark_between,
    .find_bytes = naive_find_bytes,
    .classify_views = naive_classify_views,
    .copy_plain = naive_copy_plain,
    .scale_decimals = naive_scale_decimals,
    .total_words = naive_total_words,
    .sum_floats = naive_sum_floats,
    .mix_words = naive_mix_words,
    .add_hashes = naive_add_hashes,
    .keep_slots = naive_keep_slots,
    .unpack_integers = naive_unpack_integers,
    .spread_slots = naive_spread_slots,
    .spread_ends = naive_spread_ends,
    .join_strings = naive_join_strings,
    .mark_bit = naive_mark_bit,
    .keep_marks = naive_keep_marks,
    .count_before = naive_count_before,
    .swap_bytes = naive_swap_bytes,
    .crc32 = naive_crc32,
    .widen_integers = naive_widen_integers,
    .fit_integers = naive_fit_integers,
    .integers_to_doubles = naive_integers_to_doubles,
    .doubles_to_integers = naive_doubles_to_integers,
};

#endif
