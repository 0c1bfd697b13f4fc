/* Numbers with a decimal comma or with thousands separators, and other words for bools. */
#include "scalar/numeral.h"
#include "text/read/spelling.h"

static bool is_numeral(nock_bytes text) {
    return nock_read_numeral((nock_cursor){text.data, text.data + text.size}, &(nock_numeral){0});
}

static int64_t skip_digits(nock_cursor *in) { return nock_read_digits(in, &(uint64_t){0}); }

/* Passes over a thousands separator, given the decimal mark. */
static bool skip_separator(nock_cursor *in, char mark) {
    static const char *const wide[] = {"\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x89", "\xE2\x80\x99"};
    if (nock_skip(in, mark == '.' ? ',' : '.') || nock_skip(in, ' ') || nock_skip(in, '\''))
        return true;
    for (int64_t i = 0; i < NOCK_COUNT(wide); i++) {
        int64_t size = (int64_t)strlen(wide[i]);
        if (in->end - in->at < size || memcmp(in->at, wide[i], (size_t)size) != 0) continue;
        in->at += size;
        return true;
    }
    return false;
}

/* Copies the text with a point for `mark`, and with `groups` without separators. Groups between
 * separators have three digits, or two as in India, and the last has three. */
static bool rewrite(nock_bytes text, char mark, bool groups, nock_plain_text *plain) {
    if (text.size > (int64_t)sizeof plain->room) return false;
    nock_cursor in = {text.data, text.data + text.size};
    nock_skip_sign(&in);
    const char *first = in.at;
    int64_t digits = skip_digits(&in), size = in.at - text.data;
    memcpy(plain->room, text.data, (size_t)size);
    if (groups && digits >= 1 && digits <= 3 && *first != '0') {
        for (digits = 3; skip_separator(&in, mark); size += digits) {
            digits = skip_digits(&in);
            if (digits != 2 && digits != 3) return false;
            memcpy(plain->room + size, in.at - digits, (size_t)digits);
        }
        if (digits != 3) return false;
    }
    if (nock_skip(&in, mark))
        plain->room[size++] = '.';
    else if (in.at < in.end && *in.at == '.')
        return false;
    memcpy(plain->room + size, in.at, (size_t)(in.end - in.at));
    plain->text = (nock_bytes){plain->room, size + (in.end - in.at)};
    return is_numeral(plain->text);
}

/* Whether a plain numeral is such as 1.234, whose mark may have separated thousands. */
static bool looks_grouped(nock_bytes text) {
    nock_cursor in = {text.data, text.data + text.size};
    nock_skip_sign(&in);
    bool starts_with_zero = in.at < in.end && *in.at == '0';
    int64_t whole = skip_digits(&in);
    return whole >= 1 && whole <= 3 && !starts_with_zero && nock_skip(&in, '.') &&
           skip_digits(&in) == 3 && in.at == in.end;
}

static bool has_point(nock_bytes text) { return memchr(text.data, '.', (size_t)text.size) != NULL; }

static bool is_not_finite(nock_bytes text) {
    nock_cursor in = {text.data, text.data + text.size};
    nock_skip_sign(&in);
    return nock_rest_is(in, "nan") || nock_rest_is(in, "inf") || nock_rest_is(in, "infinity");
}

/* Words, dates and times show what they are at once. */
static bool starts_as_number(nock_bytes text) {
    nock_cursor in = {text.data, text.data + text.size};
    nock_skip_sign(&in);
    if (in.at == in.end || !(nock_is_digit(*in.at) || *in.at == '.' || *in.at == ',')) return false;
    for (int i = 0; i < 4 && in.at < in.end && nock_is_digit(*in.at); i++) in.at++;
    if (in.end - in.at > 3 && in.at[0] == '.' && in.at[3] == '.') return false;
    return in.at == in.end || (*in.at != '-' && *in.at != '/' && *in.at != ':');
}

static bool respell_marks(nock_bytes text, const nock_text_rules *rules, nock_plain_text *plain) {
    enum {
        POINT = NOCK_HAS_POINT | NOCK_POINT_IS_DECIMAL,
        COMMA = NOCK_HAS_COMMA | NOCK_COMMA_IS_DECIMAL
    };
    bool expects_comma = rules->decimal == ',';
    plain->text = text;
    plain->traits = 0;
    if (!starts_as_number(text)) {
        plain->traits = NOCK_NOT_FINITE;
        return is_not_finite(text);
    }
    if (!(expects_comma && rules->decimal_is_given) && is_numeral(text)) {
        if (has_point(text))
            plain->traits = expects_comma && looks_grouped(text) ? NOCK_HAS_POINT : POINT;
    } else if (rules->decimal_is_given) {
        if (!rewrite(text, rules->decimal, true, plain)) return false;
        if (has_point(plain->text)) plain->traits = expects_comma ? COMMA : POINT;
    } else if (rewrite(text, ',', false, plain)) {
        bool is_sure = rules->may_have_commas && (expects_comma || !looks_grouped(plain->text));
        plain->traits = is_sure ? COMMA : NOCK_HAS_COMMA;
    } else {
        plain->traits = NOCK_HAS_THOUSANDS;
        if (rewrite(text, '.', true, plain)) return true;
        if (!rewrite(text, ',', true, plain)) return false;
        if (has_point(plain->text)) plain->traits |= NOCK_COMMA_IS_DECIMAL;
    }
    return true;
}

/* Nordic locales and typeset tables have Unicode's minus sign. */
bool nock_respell_number(nock_bytes text, const nock_text_rules *rules, nock_plain_text *plain) {
    char copy[sizeof plain->room];
    if (text.size <= 3 || text.size > (int64_t)sizeof copy ||
        memcmp(text.data, "\xE2\x88\x92", 3) != 0)
        return respell_marks(text, rules, plain);
    copy[0] = '-';
    memcpy(copy + 1, text.data + 3, (size_t)text.size - 3);
    bool is_number = respell_marks((nock_bytes){copy, text.size - 2}, rules, plain);
    plain->text.data = memmove(plain->room, plain->text.data, (size_t)plain->text.size);
    return is_number;
}

bool nock_is_code(nock_bytes numeral) {
    nock_cursor in = nock_trimmed(numeral);
    bool has_plus = in.at < in.end && *in.at == '+';
    nock_skip_sign(&in);
    const char *first = in.at;
    int64_t whole = skip_digits(&in);
    return (whole > 1 && *first == '0') || (has_plus && whole && in.at == in.end);
}

bool nock_respell_bool(nock_bytes text, nock_plain_text *plain) {
    static const char *const words[] = {"f", "t", "n", "y", "no", "yes", "off", "on"};
    for (int i = 0; i < NOCK_COUNT(words); i++) {
        if (!nock_rest_is((nock_cursor){text.data, text.data + text.size}, words[i])) continue;
        plain->text = nock_string(i % 2 ? "true" : "false");
        return true;
    }
    return false;
}
