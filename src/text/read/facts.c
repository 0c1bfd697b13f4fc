/* Learning from values. Most values of a column are like those before them, so kernels
 * try them as the type so far, and only those that they leave, or that may add a fact, are looked
 * at one by one. Both ways learn the same. */
#include "text/read/facts.h"

#include "scalar/numeral.h"
#include "simd/kernels.h"

enum {
    SURE_DIGITS = 15,  /* a float64 holds every integer of so many digits */
    FLOAT_DIGITS = 17, /* no float64 needs more */
    INT64_DIGITS = 18,
    LARGE_AMOUNT_DIGITS =
        12,           /* find_plain_numbers() leaves long numbers with so many before the mark */
    PLAIN_TEXTS = 32, /* so many texts, if they are most of the values, are no strays */
    DATE_SIZE = 10,
    TIMESTAMP_SIZE = 19,
    NANOSECOND_DAYS = 106750 /* either side of 1970, with a day to spare for an offset */
};

/* What one value shows. */
typedef struct finding {
    nock_family family;
    uint32_t traits;
    int64_t whole_digits, scale, second_digits;
} finding;

static int64_t significant_digits(const nock_numeral *number) {
    int64_t first = nock_numeral_skip_zeros(number, 0), stop = number->count;
    while (stop > first && !nock_numeral_digit(number, stop - 1)) stop--;
    return stop - first;
}

/* Whether a large amount, such as 99999999999999.99, differs from its float64 in the digits that it
 * has. What a program prints of a float64 does not. The arithmetic is exact at these sizes. */
static bool loses_last_digit(const nock_numeral *number, nock_bytes text) {
    int64_t scale = number->count - number->whole;
    double value;
    if (number->whole < LARGE_AMOUNT_DIGITS || number->count <= SURE_DIGITS ||
        number->count > FLOAT_DIGITS || number->exponent != -scale ||
        nock_parse_float(text, 8, &value))
        return false;
    if (value < 0) value = -value;
    uint64_t unit = nock_powers_of_ten[scale], whole = (uint64_t)value;
    double error = (double)((int64_t)(whole * unit) - (int64_t)number->value) +
                   (value - (double)whole) * (double)unit;
    return error > 0.5 || error < -0.5;
}

/* Returns false for a numeral that is text: a code with a leading zero, a phone number, or one
 * that is beyond the range of every type. */
static bool find_in_number(const nock_plain_text *plain, finding *found) {
    nock_bytes text = plain->text;
    nock_numeral number;
    double value;
    found->traits = plain->traits;
    if (!nock_read_numeral((nock_cursor){text.data, text.data + text.size}, &number)) return true;
    if (nock_is_code(text)) return false;
    found->traits |= NOCK_HAS_DIGITS;
    found->whole_digits = number.whole;
    found->scale = number.count - number.whole;
    if (number.is_plain) {
        if (number.count <= SURE_DIGITS) return true;
        if (nock_parse_integer(text, true, 8, &(int64_t){0})) found->traits |= NOCK_BEYOND_INT64;
        if (nock_parse_float(text, 8, &value)) found->traits |= NOCK_BEYOND_FLOAT64;
        return true;
    }
    int64_t digits = significant_digits(&number);
    if (digits > FLOAT_DIGITS || loses_last_digit(&number, text))
        found->traits |= NOCK_LONG_FRACTION;
    if (number.digits + number.count + 1 < text.data + text.size)
        found->traits |= NOCK_HAS_EXPONENT;
    bool is_moderate = number.whole < 100 && number.exponent > -200 && number.exponent < 200;
    return is_moderate || !digits || (!nock_parse_float(text, 8, &value) && value != 0);
}

/* The digits behind the point of a time of day that is valid. Returns what follows them. */
static nock_cursor count_second_digits(nock_cursor in, finding *found) {
    while (in.at < in.end && (nock_is_digit(*in.at) || *in.at == ':')) in.at++;
    if (nock_skip(&in, '.')) found->second_digits = nock_read_digits(&in, &(uint64_t){0});
    return in;
}

static bool is_beyond_nanoseconds(int64_t days) {
    return days <= -NANOSECOND_DAYS || days >= NANOSECOND_DAYS;
}

static bool find_in_date(nock_bytes text, uint32_t traits, finding *found) {
    int64_t count;
    if (text.size < DATE_SIZE || !nock_is_digit(*text.data) ||
        nock_parse_date(text, &count) == NOCK_MALFORMED)
        return false;
    found->traits |= traits;
    if (text.size == DATE_SIZE) {
        found->traits |= NOCK_HAS_NO_ZONE;
        if (is_beyond_nanoseconds(count)) found->traits |= NOCK_BEYOND_NANOSECONDS;
        return true;
    }
    nock_cursor rest =
        count_second_digits((nock_cursor){text.data + DATE_SIZE + 1, text.data + text.size}, found);
    found->traits |= NOCK_HAS_CLOCK | (rest.at < rest.end ? NOCK_HAS_ZONE : NOCK_HAS_NO_ZONE);
    if (is_beyond_nanoseconds(count) &&
        nock_parse_timestamp(text, NOCK_NANO, &count) >= NOCK_TOO_LOW)
        found->traits |= NOCK_BEYOND_NANOSECONDS;
    return true;
}

static bool find_in_time(nock_bytes text, finding *found) {
    if (nock_parse_time(text, NOCK_SECOND, &(int64_t){0}) == NOCK_MALFORMED) return false;
    count_second_digits((nock_cursor){text.data, text.data + text.size}, found);
    return true;
}

static nock_family family_of(nock_bytes text, const nock_text_rules *rules, finding *found) {
    nock_plain_text plain;
    bool has_format = rules->date_format &&
                      nock_respell_by_format(text, rules->date_format, &plain) &&
                      find_in_date(plain.text, 0, found);
    if (!rules->dates_only && nock_respell_number(text, rules, &plain)) {
        uint32_t date_traits = has_format ? found->traits : NOCK_NOT_A_DATE;
        bool is_number = find_in_number(&plain, found);
        found->traits |= date_traits;
        if (is_number) return NOCK_FAMILY_NUMBER;
    }
    if (has_format || find_in_date(text, 0, found)) return NOCK_FAMILY_DATE;
    if (find_in_time(text, found)) return NOCK_FAMILY_TIME;
    if (!rules->dates_only && text.size > 1 && !nock_parse_bool(text, &(uint8_t){0}))
        return NOCK_FAMILY_BOOL;
    if (!rules->date_format && nock_respell_date(text, 0, &plain) &&
        find_in_date(plain.text, plain.traits, found))
        return NOCK_FAMILY_DATE;
    /* "3:16" is more often a score or a verse than a time. */
    return text.size > 4 && nock_respell_time(text, &plain) && find_in_time(plain.text, found)
               ? NOCK_FAMILY_TIME
               : NOCK_FAMILY_TEXT;
}

static void set_example(nock_example *example, nock_bytes text, nock_line_finder lines, int i) {
    int64_t room = sizeof example->text - 4, size = nock_min(text.size, room);
    while (size && size < text.size && (text.data[size] & 0xC0) == 0x80) size--;
    memcpy(example->text, text.data, (size_t)size);
    memcpy(example->text + size, size < text.size ? "..." : "\0\0\0", 4);
    example->line = lines.line_of ? lines.line_of(lines.context, i) : -1;
}

static int32_t raised(int32_t most, int64_t digits) {
    return (int32_t)nock_max(most, nock_min(digits, INT16_MAX));
}

static void add(nock_text_facts *facts, const nock_text_rules *rules, nock_bytes text,
                nock_line_finder lines, int i) {
    nock_bytes inner = nock_without_spaces(text);
    finding found = {.family = NOCK_FAMILY_TEXT};
    if (inner.size && (inner.size == text.size || !rules->dates_only))
        found.family = family_of(inner, rules, &found);
    if (found.family == NOCK_FAMILY_TEXT && nock_is_null_word(rules, inner)) {
        facts->has_null_words = true;
        return;
    }
    if (found.second_digits > 9) found.family = NOCK_FAMILY_TEXT;
    if (!facts->counts[found.family]++) set_example(&facts->firsts[found.family], inner, lines, i);
    if (found.family == NOCK_FAMILY_TEXT) {
        int64_t others = 0;
        for (int k = 0; k < NOCK_FAMILY_TEXT; k++) others += facts->counts[k];
        facts->is_plainly_text |= facts->counts[NOCK_FAMILY_TEXT] >= nock_max(PLAIN_TEXTS, others);
        return;
    }
    if (!facts->doubtful.line &&
        (nock_numbers_are_ambiguous(found.traits) || nock_dates_are_ambiguous(found.traits)))
        set_example(&facts->doubtful, inner, lines, i);
    facts->traits |= found.traits;
    if (found.whole_digits > INT64_DIGITS)
        facts->whole_digits = raised(facts->whole_digits, found.whole_digits);
    facts->scale = raised(facts->scale, found.scale);
    facts->second_digits = raised(facts->second_digits, found.second_digits);
}

void nock_text_facts_add_one(nock_text_facts *facts, const nock_text_rules *rules,
                             nock_bytes text) {
    if (!facts->is_plainly_text) add(facts, rules, text, (nock_line_finder){0}, 0);
}

/* A bit for each text that has more than `most` bytes. */
static uint64_t longer_than(const nock_texts *texts, uint32_t most) {
    uint32_t any = 0;
    for (int i = 0; i < texts->count; i++) any |= most - (texts->ends[i] - texts->starts[i]);
    uint64_t bits = 0;
    for (int i = 0; any >> 31 && i < texts->count; i++)
        bits |= (uint64_t)(texts->ends[i] - texts->starts[i] > most) << i;
    return bits;
}

/* Whether so many texts are worth a call of a kernel, which is more than four. */
static bool are_many(uint64_t texts) {
    for (int i = 0; i < 4; i++) texts &= texts - 1;
    return texts != 0;
}

static uint64_t find_known_long_integers(const nock_text_facts *facts, const nock_texts *texts) {
    int64_t values[64];
    uint32_t most = facts->traits & NOCK_BEYOND_FLOAT64 ? INT64_DIGITS : SURE_DIGITS;
    uint64_t plain = nock_parse_many(nock_type_of(NOCK_INT64), texts, values);
    uint64_t notable = plain & longer_than(texts, most);
    for (uint64_t left = notable; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        uint64_t magnitude = nock_magnitude(values[i]);
        bool is_known = magnitude <= UINT64_C(1) << 53 ||
                        (facts->traits & NOCK_BEYOND_FLOAT64 && facts->whole_digits);
        notable ^= (uint64_t)is_known << i;
    }
    return plain & ~notable;
}

/* Sets the ends before any exponents such as e-05, which take no number out of range. */
static void cut_exponents(const nock_texts *texts, uint32_t ends[64]) {
    for (int i = 0; i < texts->count; i++) {
        const char *end = texts->data + texts->ends[i];
        bool has_exponent = texts->ends[i] - texts->starts[i] > 4 && (end[-4] | 0x20) == 'e' &&
                            (end[-3] == '-' || end[-3] == '+') && nock_is_digit(end[-2]) &&
                            nock_is_digit(end[-1]);
        ends[i] = texts->ends[i] - 4 * has_exponent;
    }
}

/* Most numbers need not be parsed, since their form shows all that there is to learn. */
static uint64_t find_known_numbers(const nock_text_facts *facts, const nock_text_rules *rules,
                                   const nock_texts *texts, uint64_t left) {
    enum { MOST_DIGITS = 30 };
    uint32_t traits = facts->traits, needed = NOCK_HAS_DIGITS | NOCK_NOT_A_DATE;
    if ((traits & needed) != needed) return 0;
    bool has_comma = rules->decimal == ',' && traits & NOCK_COMMA_IS_DECIMAL;
    bool has_mark = has_comma || traits & NOCK_POINT_IS_DECIMAL;
    nock_number_form form = {has_comma ? ',' : '.',
                             has_mark ? (int)nock_min(facts->scale, MOST_DIGITS) : -1,
                             traits & NOCK_LONG_FRACTION ? MOST_DIGITS : FLOAT_DIGITS};
    uint64_t known = nock_simd()->find_plain_numbers(texts, form);
    if (!are_many(left &= ~known)) return known;
    if (!has_mark)
        return left & longer_than(texts, SURE_DIGITS)
                   ? known | find_known_long_integers(facts, texts)
                   : known;
    if (!(traits & NOCK_HAS_EXPONENT)) return known;
    uint32_t ends[64];
    cut_exponents(texts, ends);
    nock_texts mantissas = {texts->data, texts->size, texts->starts, ends, texts->count};
    return known | nock_simd()->find_plain_numbers(&mantissas, form);
}

static uint64_t find_known_timestamps(const nock_text_facts *facts, const nock_texts *texts) {
    static const nock_type type = {.id = NOCK_TIMESTAMP, .width = 8, .unit = NOCK_NANO};
    int64_t values[64];
    uint32_t ends[64];
    int32_t seconds[64], digits = facts->second_digits;
    nock_texts local = *texts;
    if (facts->traits & NOCK_HAS_ZONE) {
        nock_cut_offsets(texts, ends, seconds);
        local.ends = ends;
    }
    return nock_parse_many(&type, &local, values) &
           ~longer_than(&local, (uint32_t)(TIMESTAMP_SIZE + (digits > 0) + digits));
}

static uint64_t find_known_dates(const nock_text_facts *facts, const nock_texts *texts) {
    int64_t values[64];
    uint64_t known = nock_parse_many(nock_type_of(NOCK_DATE32), texts, values);
    if (facts->traits & NOCK_BEYOND_NANOSECONDS) return known;
    bool any = false;
    for (int i = 0; i < texts->count; i++) any |= is_beyond_nanoseconds(nock_load_int32(values, i));
    return any ? 0 : known;
}

static uint64_t find_known_moments(const nock_text_facts *facts, const nock_texts *texts,
                                   uint64_t left) {
    uint64_t (*find)(const nock_text_facts *, const nock_texts *) =
        facts->traits & NOCK_HAS_CLOCK ? find_known_timestamps : find_known_dates;
    nock_plain_dates dates;
    uint64_t known = find(facts, nock_reorder_dates(texts, facts->traits, &dates));
    const nock_texts *respelled = nock_respell_dates(texts, left & ~known, facts->traits, &dates);
    return respelled ? known | find(facts, respelled) : known;
}

/* Of the texts that are left, counts those that add no other fact, and returns a bit for each. */
static uint64_t count_known(nock_text_facts *facts, const nock_text_rules *rules,
                            const nock_texts *texts, uint64_t left) {
    nock_family most = NOCK_FAMILY_BOOL;
    for (int k = 1; k < NOCK_FAMILY_TEXT; k++)
        if (facts->counts[k] > facts->counts[most]) most = (nock_family)k;
    if (!facts->counts[most]) return 0;
    uint8_t bools[64];
    uint64_t known = 0;
    if (most == NOCK_FAMILY_BOOL)
        known = nock_parse_many_as(nock_type_of(NOCK_BOOL), texts,
                                   (nock_plain_style){.has_any_case = rules->has_any_case}, bools);
    else if (most == NOCK_FAMILY_NUMBER)
        known = find_known_numbers(facts, rules, texts, left);
    else if (most == NOCK_FAMILY_DATE && !rules->date_format)
        known = find_known_moments(facts, texts, left);
    facts->counts[most] += nock_count_ones(known & left);
    return known;
}

/* It grows whenever more texts may count as known. */
static int64_t progress_of(const nock_text_facts *facts) {
    return (int64_t)facts->traits + facts->scale + facts->second_digits +
           (facts->counts[NOCK_FAMILY_BOOL] > 0);
}

void nock_text_facts_add(nock_text_facts *facts, const nock_text_rules *rules,
                         const nock_texts *texts, uint64_t nulls, nock_line_finder lines) {
    if (!texts->count || facts->is_plainly_text) return;
    uint64_t left = nock_low_bits(texts->count) & ~nulls;
    if (!left || !(left &= ~count_known(facts, rules, texts, left))) return;
    uint64_t words = nock_find_null_words(rules, texts, left);
    facts->has_null_words |= words != 0;
    for (left &= ~words; left && !facts->is_plainly_text;) {
        int i = nock_trailing_zeros(left);
        int64_t before = progress_of(facts);
        add(facts, rules, nock_texts_get(texts, i), lines, i);
        left &= left - 1;
        if (progress_of(facts) != before && are_many(left))
            left &= ~count_known(facts, rules, texts, left);
    }
}

void nock_text_facts_merge(nock_text_facts *into, const nock_text_facts *from) {
    for (int k = 0; k < NOCK_FAMILIES; k++) {
        if (!into->counts[k]) into->firsts[k] = from->firsts[k];
        into->counts[k] += from->counts[k];
    }
    if (!into->doubtful.line) into->doubtful = from->doubtful;
    into->traits |= from->traits;
    into->whole_digits = raised(into->whole_digits, from->whole_digits);
    into->scale = raised(into->scale, from->scale);
    into->second_digits = raised(into->second_digits, from->second_digits);
    into->has_null_words |= from->has_null_words;
    into->is_plainly_text |= from->is_plainly_text;
}
