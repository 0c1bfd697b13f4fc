/* Dates and times in other forms than those of ISO 8601. */
#include "scalar/numeral.h"
#include "simd/kernels.h"
#include "text/read/spelling.h"

/* The parts of a date and a time of day. */
typedef struct moment {
    int year, month, day, hour, minute, second;
    bool has_clock;
    int half_of_day; /* 0, or 1 for AM and 2 for PM */
    nock_bytes fraction, zone;
} moment;

enum { LONGEST_FRACTION = 30, LONGEST_ZONE = 8 };

static bool read_number(nock_cursor *in, int least, int most, int *value) {
    nock_cursor part = {in->at, in->at + nock_min(in->end - in->at, most)};
    uint64_t number = 0;
    if (nock_read_digits(&part, &number) < least) return false;
    in->at = part.at;
    *value = (int)number;
    return true;
}

static bool is_letter(char c) { return (unsigned)((c | 0x20) - 'a') < 26; }

static nock_cursor read_word(nock_cursor *in) {
    nock_cursor word = {in->at, in->at};
    while (word.end < in->end && is_letter(*word.end)) word.end++;
    in->at = word.end;
    return word;
}

static bool skip_spaces(nock_cursor *in) {
    const char *first = in->at;
    while (in->at < in->end && *in->at == ' ') in->at++;
    return in->at > first;
}

/* An English name, in full or by its first three letters. */
static bool read_month_name(nock_cursor *in, int *month) {
    static const char *const names[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
    nock_cursor rest = *in, word = read_word(&rest);
    if (word.end - word.at < 3) return false;
    for (int i = 0; i < NOCK_COUNT(names); i++) {
        if ((word.at[0] | 0x20) != names[i][0]) continue;
        char brief[] = {names[i][0], names[i][1], names[i][2], 0};
        if (!nock_rest_is(word, names[i]) && !nock_rest_is(word, brief) &&
            (i != 8 || !nock_rest_is(word, "sept")))
            continue;
        *month = i + 1;
        *in = rest;
        return true;
    }
    return false;
}

static bool read_half_of_day(nock_cursor *in, moment *parts) {
    nock_cursor rest = *in;
    skip_spaces(&rest);
    /* Unicode's locale data puts a narrow space there. */
    if (rest.end - rest.at > 3 && !memcmp(rest.at, "\xE2\x80\xAF", 3)) rest.at += 3;
    nock_cursor word = read_word(&rest);
    parts->half_of_day = nock_rest_is(word, "am") ? 1 : nock_rest_is(word, "pm") ? 2 : 0;
    if (parts->half_of_day) *in = rest;
    return parts->half_of_day != 0;
}

static bool read_fraction(nock_cursor *in, moment *parts) {
    const char *first = in->at;
    parts->fraction = (nock_bytes){first, nock_read_digits(in, &(uint64_t){0})};
    return parts->fraction.size >= 1 && parts->fraction.size <= LONGEST_FRACTION;
}

/* An offset is only copied, since the parser checks it. */
static bool read_zone(nock_cursor *in, moment *parts) {
    skip_spaces(in);
    nock_cursor word = read_word(in);
    if (word.at < word.end) {
        parts->zone = nock_string("Z");
        return nock_rest_is(word, "z") || nock_rest_is(word, "utc") || nock_rest_is(word, "gmt");
    }
    if (!nock_skip(in, '+') && !nock_skip(in, '-')) return false;
    while (in->at < in->end && (nock_is_digit(*in->at) || *in->at == ':')) in->at++;
    parts->zone = (nock_bytes){word.at, in->at - word.at};
    return parts->zone.size <= LONGEST_ZONE;
}

static bool read_clock(nock_cursor *in, moment *parts) {
    parts->has_clock = true;
    if (!read_number(in, 1, 2, &parts->hour) || !nock_skip(in, ':') ||
        !read_number(in, 2, 2, &parts->minute))
        return false;
    if (nock_skip(in, ':') &&
        (!read_number(in, 2, 2, &parts->second) ||
         ((nock_skip(in, '.') || nock_skip(in, ',')) && !read_fraction(in, parts))))
        return false;
    read_half_of_day(in, parts);
    return true;
}

/* What may follow a date: nothing, or a time of day and perhaps a zone. */
static bool read_rest(nock_cursor in, moment *parts) {
    if (in.at == in.end) return true;
    if (!nock_skip(&in, 'T') && !nock_skip(&in, 't')) {
        nock_skip(&in, ',');
        if (!skip_spaces(&in)) return false;
    }
    return read_clock(&in, parts) &&
           (in.at == in.end || (read_zone(&in, parts) && in.at == in.end));
}

static char *put_pair(char *out, int number, char next) {
    out[0] = (char)('0' + number / 10);
    out[1] = (char)('0' + number % 10);
    out[2] = next;
    return out + 2 + (next != 0);
}

static char *put_bytes(char *out, nock_bytes text) {
    if (text.size) memcpy(out, text.data, (size_t)text.size);
    return out + text.size;
}

/* Writes the time of day, if there is one, behind what `plain` has up to `out`. */
static bool finish(const moment *parts, char *out, nock_plain_text *plain) {
    int hour = parts->hour;
    if (parts->half_of_day) {
        if (hour < 1 || hour > 12) return false;
        hour = hour % 12 + 12 * (parts->half_of_day - 1);
    }
    if (parts->has_clock) {
        out = put_pair(put_pair(out, hour, ':'), parts->minute, ':');
        out = put_pair(out, parts->second, parts->fraction.size ? '.' : 0);
        out = put_bytes(put_bytes(out, parts->fraction), parts->zone);
    }
    plain->text = (nock_bytes){plain->room, out - plain->room};
    return true;
}

static bool write_moment(const moment *parts, nock_plain_text *plain) {
    char *out = put_pair(put_pair(plain->room, parts->year / 100, 0), parts->year % 100, '-');
    out = put_pair(put_pair(out, parts->month, '-'), parts->day, parts->has_clock ? 'T' : 0);
    return finish(parts, out, plain);
}

/* 31.01.2024 and 1/31/2024, behind the first separator. Points put the day first by custom. */
static bool read_day_and_month(nock_cursor *in, char separator, uint32_t column_traits,
                               moment *parts, uint32_t *traits) {
    int first = parts->day, second;
    if (!read_number(in, 1, 2, &second) || !nock_skip(in, separator)) return false;
    if (second > 12)
        *traits = NOCK_MONTH_FIRST;
    else if (first > 12 || separator == '.')
        *traits = NOCK_DAY_FIRST;
    else if (first != second)
        *traits = NOCK_DAY_OR_MONTH_FIRST;
    bool is_month_first = *traits & NOCK_MONTH_FIRST ||
                          (*traits & NOCK_DAY_OR_MONTH_FIRST && column_traits & NOCK_MONTH_FIRST);
    parts->month = is_month_first ? first : second;
    parts->day = is_month_first ? second : first;
    return true;
}

/* The century is that of POSIX. */
static bool read_short_year(nock_cursor *in, moment *parts) {
    if (!read_number(in, 2, 2, &parts->year)) return false;
    parts->year += parts->year < 69 ? 2000 : 1900;
    return true;
}

static bool read_date(nock_cursor *in, uint32_t column_traits, moment *parts, uint32_t *traits) {
    if (read_month_name(in, &parts->month)) {
        if (!skip_spaces(in) || !read_number(in, 1, 2, &parts->day)) return false;
        nock_skip(in, ',');
        return skip_spaces(in) && read_number(in, 4, 4, &parts->year);
    }
    const char *first = in->at;
    bool is_year_first = read_number(in, 4, 4, &parts->year);
    if ((!is_year_first && !read_number(in, 1, 2, &parts->day)) || in->at == in->end) return false;
    char separator = *in->at++;
    if (separator != '-' && separator != '/' && separator != '.' && separator != ' ') return false;
    bool is_named = read_month_name(in, &parts->month);
    if (!is_named && separator == ' ') return false;
    if (is_year_first)
        return (is_named || read_number(in, 1, 2, &parts->month)) && nock_skip(in, separator) &&
               read_number(in, 1, 2, &parts->day);
    if (!(is_named ? nock_skip(in, separator)
                   : read_day_and_month(in, separator, column_traits, parts, traits)))
        return false;
    if (read_number(in, 4, 4, &parts->year)) return true;
    /* 1.2.10 is more often a version. */
    *traits |= NOCK_SHORT_YEAR;
    return (is_named || separator == '/' || in->at - first == 6) && read_short_year(in, parts);
}

bool nock_respell_date(nock_bytes text, uint32_t column_traits, nock_plain_text *plain) {
    nock_cursor in = {text.data, text.data + text.size};
    moment parts = {0};
    plain->traits = 0;
    return read_date(&in, column_traits, &parts, &plain->traits) && read_rest(in, &parts) &&
           write_moment(&parts, plain);
}

static const nock_texts *texts_in(nock_plain_dates *plain, int count) {
    plain->texts = (nock_texts){(const char *)plain->room, (int64_t)count * NOCK_TEXT_REACH,
                                plain->starts, plain->ends, count};
    return &plain->texts;
}

/* Puts a timestamp such as 2024-01-31 01:02:03 PM on the clock of 24 hours. Returns its size. */
static uint32_t drop_half_of_day(char *out, nock_bytes text) {
    enum { HOUR = 11, BARE_SIZE = 19 };
    const char *at = text.data;
    if (text.size != BARE_SIZE + 3 || (at[BARE_SIZE + 2] | 0x20) != 'm') return (uint32_t)text.size;
    int hour = 10 * (at[HOUR] - '0') + at[HOUR + 1] - '0', half = at[BARE_SIZE + 1] | 0x20;
    bool is_sound = (at[BARE_SIZE] == ' ') & ((half == 'a') | (half == 'p')) &
                    nock_is_digit(at[HOUR + 1]) & (hour >= 1) & (hour <= 12);
    if (!is_sound) return 0;
    put_pair(out + HOUR, hour % 12 + 12 * (half == 'p'), at[HOUR + 2]);
    return BARE_SIZE;
}

/* It takes only dates that would add no trait to those of the column. */
const nock_texts *nock_reorder_dates(const nock_texts *texts, uint32_t column_traits,
                                     nock_plain_dates *plain) {
    enum { DATE_SIZE = 10 };
    bool is_day_first = column_traits & NOCK_DAY_FIRST,
         is_month_first = column_traits & NOCK_MONTH_FIRST;
    if (is_day_first == is_month_first) return texts;
    bool takes_slashes = column_traits & NOCK_DAY_OR_MONTH_FIRST;
    int day = is_day_first ? 0 : 3, month = 3 - day, count = texts->count;
    for (int i = 0; i < count; i++) {
        nock_bytes text = nock_texts_get(texts, i);
        char *out = plain->room[i], mark = text.data[2];
        bool fits = text.size >= DATE_SIZE && text.size <= NOCK_TEXT_REACH &&
                    text.data[5] == mark &&
                    (mark == '.' ? is_day_first : takes_slashes && (mark == '/' || mark == '-'));
        memcpy(out, text.data, NOCK_TEXT_REACH);
        memcpy(out, text.data + 6, 4);
        memcpy(out + 5, text.data + month, 2);
        memcpy(out + 8, text.data + day, 2);
        out[4] = out[7] = '-';
        plain->starts[i] = (uint32_t)i * NOCK_TEXT_REACH;
        plain->ends[i] = plain->starts[i] + (fits ? drop_half_of_day(out, text) : 0);
    }
    return texts_in(plain, count);
}

const nock_texts *nock_respell_dates(const nock_texts *texts, uint64_t wanted, uint32_t allowed,
                                     nock_plain_dates *plain) {
    enum { FEW = 4 };
    if (!wanted || nock_count_ones(wanted) <= FEW || !nock_simd()->read_times) return NULL;
    for (int i = 0; i < texts->count; i++) {
        nock_plain_text one;
        memset(one.room, 0, NOCK_TEXT_REACH);
        bool fits = wanted >> i & 1 && nock_respell_date(nock_texts_get(texts, i), allowed, &one) &&
                    !(one.traits & ~allowed) && one.text.size <= NOCK_TEXT_REACH;
        memcpy(plain->room[i], one.room, NOCK_TEXT_REACH);
        plain->starts[i] = (uint32_t)i * NOCK_TEXT_REACH;
        plain->ends[i] = plain->starts[i] + (fits ? (uint32_t)one.text.size : 0);
    }
    return texts_in(plain, texts->count);
}

bool nock_respell_time(nock_bytes text, nock_plain_text *plain) {
    nock_cursor in = {text.data, text.data + text.size};
    moment parts = {0};
    plain->traits = 0;
    return read_clock(&in, &parts) && in.at == in.end && finish(&parts, plain->room, plain);
}

static bool starts_with_number(const char *format) {
    return format[0] == '%' && format[1] && strchr("YymdHIMSf", format[1]);
}

/* `least` is the digits that a month, day or hour must have. */
static bool read_directive(nock_cursor *in, char letter, int least, moment *parts) {
    parts->has_clock |= strchr("HIMSfpz", letter) != NULL;
    switch (letter) {
    case 'Y': return read_number(in, 4, 4, &parts->year);
    case 'y': return read_short_year(in, parts);
    case 'm': return read_number(in, least, 2, &parts->month);
    case 'b':
    case 'B': return read_month_name(in, &parts->month);
    case 'd': return read_number(in, least, 2, &parts->day);
    case 'a':
    case 'A': return read_word(in).at < in->at;
    case 'H':
    case 'I': return read_number(in, least, 2, &parts->hour);
    case 'M': return read_number(in, 2, 2, &parts->minute);
    case 'S': return read_number(in, 2, 2, &parts->second);
    case 'f': return read_fraction(in, parts);
    case 'p': return read_half_of_day(in, parts);
    case 'z': return read_zone(in, parts);
    default: return nock_skip(in, '%');
    }
}

bool nock_respell_by_format(nock_bytes text, const char *format, nock_plain_text *plain) {
    nock_cursor in = {text.data, text.data + text.size};
    moment parts = {.day = 1};
    plain->traits = 0;
    for (bool follows_number = false; *format; format++) {
        /* Numbers that touch can be told apart only by their widths. */
        bool is_number = starts_with_number(format);
        int least = 1 + (is_number && (follows_number || starts_with_number(format + 2)));
        follows_number = is_number;
        bool matches = *format == '%'   ? read_directive(&in, *++format, least, &parts)
                       : *format == ' ' ? skip_spaces(&in)
                                        : nock_skip(&in, *format);
        if (!matches) return false;
    }
    return (parts.has_clock ? in.at == in.end : read_rest(in, &parts)) &&
           write_moment(&parts, plain);
}

bool nock_check_date_format(const char *format, nock_error *err) {
    bool has_year = false, has_month = false;
    for (const char *at = format; (at = strchr(at, '%')); at += 2) {
        if (!at[1] || !strchr("YymbBdaAHIMSfpz%", at[1]))
            return nock_fail(err, NOCK_MISUSE,
                             "the date format \"%.60s\" has %.2s; the codes are %%Y %%y %%m %%b "
                             "%%B %%d %%a %%A %%H %%I %%M %%S %%f %%p %%z and %%%%",
                             format, at);
        has_year |= strchr("Yy", at[1]) != NULL;
        has_month |= strchr("mbB", at[1]) != NULL;
    }
    return (has_year && has_month) ||
           nock_fail(err, NOCK_MISUSE,
                     "the date format \"%.60s\" needs a year and a month, as in %%d/%%m/%%Y",
                     format);
}
