#include "values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

bool fail_unknown(const char *noun, const char *word, const char *const *names, int count,
                  nock_error *err) {
    int64_t nearest = nock_nearest_name(word, names, count);
    if (nearest >= 0)
        return nock_fail(err, NOCK_MISUSE, "unknown %s '%s'; did you mean '%s'?", noun, word,
                         names[nearest]);
    char list[400] = "";
    for (int i = 0; i < count; i++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", names[i]);
    }
    return nock_fail(err, NOCK_MISUSE, "unknown %s '%s'; choose from %s", noun, word, list);
}

static const char *skip_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }

int parse_word(char *word, const char *const *names, int count, nock_error *err) {
    word += skip_spaces(word) - word;
    for (size_t end = strlen(word); end && isspace((unsigned char)word[end - 1]);)
        word[--end] = '\0';
    for (int i = 0; i < count; i++)
        if (strcasecmp(word, names[i]) == 0) return i;
    fail_unknown("value", word, names, count, err);
    return -1;
}

/* Returns what follows the number and its spaces, or NULL if there is no number that fits. */
static const char *scan_number(const char *text, int64_t *number) {
    text = skip_spaces(text);
    int sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    if (!isdigit((unsigned char)*text)) return NULL;
    for (*number = 0; isdigit((unsigned char)*text) || *text == '_'; text++) {
        if (*text == '_') continue;
        if (*number > (INT64_MAX - (*text - '0')) / 10) return NULL;
        *number = *number * 10 + (*text - '0');
    }
    *number *= sign;
    return skip_spaces(text);
}

int64_t parse_number(const char *text, int64_t least, int64_t most, nock_error *err) {
    int64_t number = 0;
    const char *rest = scan_number(text, &number);
    if (!rest || *rest)
        nock_fail(err, NOCK_MISUSE, "'%s' is not a whole number of up to 64 bits", text);
    else if (number < least || number > most)
        nock_fail(err, NOCK_MISUSE, "%" PRId64 " is too %s; the %s is %" PRId64, number,
                  number < least ? "small" : "large", number < least ? "least" : "most",
                  number < least ? least : most);
    return err->code ? 0 : number;
}

int64_t parse_size(const char *text, nock_error *err) {
    static const char units[] = "KMGT";
    int64_t number = 0;
    const char *rest = scan_number(text, &number);
    const char *unit = rest && *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    int shift = unit ? 10 * (int)(unit - units + 1) : 0;
    if (unit) rest += toupper((unsigned char)rest[1]) == 'I' ? 2 : 1;
    if (rest && toupper((unsigned char)*rest) == 'B') rest++;
    if (rest && !*skip_spaces(rest) && number > 0 && number <= INT64_MAX >> shift)
        return number << shift;
    nock_fail(err, NOCK_MISUSE, "'%s' is not a size such as 500, 64M or 8G", text);
    return 0;
}

nock_row_range parse_range(char *text, nock_error *err) {
    nock_row_range range = {0, INT64_MAX};
    const char *stop = split_at(text, ':');
    if (!stop) {
        nock_fail(err, NOCK_MISUSE, "'%s' is not START:STOP, such as 100:200, :50 or -10:", text);
        return range;
    }
    if (*skip_spaces(text)) range.start = parse_number(text, -INT64_MAX, INT64_MAX, err);
    if (*skip_spaces(stop)) range.stop = parse_number(stop, -INT64_MAX, INT64_MAX, err);
    if (range.start > range.stop && (range.start < 0) == (range.stop < 0))
        nock_fail(err, NOCK_MISUSE, "the start %" PRId64 " comes after the stop %" PRId64,
                  range.start, range.stop);
    return range;
}

void parse_limit(char *text, nock_limits *limits, nock_error *err) {
    static const char *const names[] = {
        "depth",           "fields",         "metadata_bytes",    "batch_bytes",
        "expanded_values", "expanded_bytes", "compression_ratio", "row_bytes"};
    int64_t *const members[] = {&limits->depth,
                                &limits->fields,
                                &limits->metadata_bytes,
                                &limits->batch_bytes,
                                &limits->expanded_values,
                                &limits->expanded_bytes,
                                &limits->compression_ratio,
                                &limits->row_bytes};
    const char *value = split_pair(text, "NAME=VALUE", err);
    if (!value) return;
    for (char *dash = text; (dash = strchr(dash, '-'));) *dash = '_';
    int which = parse_word(text, names, sizeof names / sizeof *names, err);
    if (which >= 0) *members[which] = parse_size(value, err);
}

char *split_at(char *text, char separator) {
    char *to = text;
    for (; *text && *text != separator; text++) {
        if (*text == '\\' && text[1] == separator) text++;
        *to++ = *text;
    }
    char *rest = *text ? text + 1 : NULL;
    *to = '\0';
    return rest;
}

char *split_pair(char *text, const char *shape, nock_error *err) {
    char *value = split_at(text, '=');
    if (!value) nock_fail(err, NOCK_MISUSE, "'%s' is not %s", text, shape);
    return value;
}
