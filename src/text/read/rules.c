#include "text/read/rules.h"

#include "scalar/numeral.h"
#include "text/read/spelling.h"
#include "type/type.h"

static void copy_nulls(nock_text_rules *rules, const char *const *words, nock_error *err) {
    int64_t count = 0, size = 0;
    for (; words[count]; count++) size += (int64_t)(sizeof(nock_bytes) + strlen(words[count]) + 1);
    nock_bytes *nulls = nock_alloc(size, err);
    if (!nulls) return;
    uint8_t *room = (uint8_t *)(nulls + count);
    for (int64_t i = 0; i < count; i++)
        nulls[i] = nock_bytes_copy(nock_without_spaces(nock_string(words[i])), &room);
    rules->nulls = nulls;
    rules->null_count = count;
}

bool nock_text_rules_init(nock_text_rules *rules, const nock_text_input_options *options,
                          nock_error *err) {
    *rules = (nock_text_rules){0};
    nock_digits_prepare();
    if (!options) return !err->code;
    if (options->decimal) {
        if (strcmp(options->decimal, ".") != 0 && strcmp(options->decimal, ",") != 0)
            return nock_fail(err, NOCK_MISUSE, "the decimal mark is \".\" or \",\", not \"%.20s\"",
                             options->decimal);
        rules->decimal = *options->decimal;
        rules->decimal_is_given = true;
    }
    if (options->date_format && nock_check_date_format(options->date_format, err))
        rules->date_format = nock_copy_text(nock_string(options->date_format), err);
    if (options->nulls) copy_nulls(rules, options->nulls, err);
    return !err->code;
}

void nock_text_rules_free(nock_text_rules *rules) {
    nock_free((void *)rules->date_format);
    nock_free((void *)rules->nulls);
}

nock_bytes nock_without_spaces(nock_bytes text) {
    nock_cursor in = nock_trimmed(text);
    return (nock_bytes){in.at, in.end - in.at};
}

static bool is_among(nock_bytes text, const nock_bytes *words, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (nock_bytes_equal(text, words[i])) return true;
    return false;
}

bool nock_is_given_null(const nock_text_rules *rules, nock_bytes text) {
    text = nock_without_spaces(text);
    return text.size && is_among(text, rules->nulls, rules->null_count);
}

static bool is_usual_null(nock_bytes text) {
    const char *at = text.data;
    switch (text.size) {
    case 0: return true;
    case 2: return !memcmp(at, "NA", 2) || !memcmp(at, "\\N", 2);
    case 3: return !memcmp(at, "N/A", 3) || !memcmp(at, "n/a", 3);
    case 4: return !memcmp(at, "null", 4) || !memcmp(at, "NULL", 4) || !memcmp(at, "#N/A", 4);
    default: return false;
    }
}

bool nock_is_null_word(const nock_text_rules *rules, nock_bytes text) {
    if (!rules->has_null_words) return false;
    text = nock_without_spaces(text);
    return rules->nulls && text.size ? is_among(text, rules->nulls, rules->null_count)
                                     : is_usual_null(text);
}

uint64_t nock_find_null_words(const nock_text_rules *rules, const nock_texts *texts,
                              uint64_t among) {
    if (!rules->has_null_words || rules->nulls) return 0;
    uint64_t found = 0;
    for (; among; among &= among - 1) {
        int i = nock_trailing_zeros(among);
        found |= (uint64_t)is_usual_null(nock_texts_get(texts, i)) << i;
    }
    return found;
}
