#include "json/read/tokens.h"

#include "base/bitmap.h"

static void trim(const char *text, uint32_t *start, uint32_t *end) {
    while (*start < *end && nock_json_is_space(text[*start])) ++*start;
    while (*start < *end && nock_json_is_space(text[*end - 1])) --*end;
}

static bool is_null_word(nock_bytes token) {
    return token.size == 4 && NOCK_JSON_HAS_WORD(token.data, "null");
}

static bool has_given_nulls(const nock_json_walk *walk) {
    return walk->rules && walk->rules->null_count;
}

static bool is_given_null(nock_json_walk *walk, nock_bytes token) {
    if (*token.data == '"') {
        bool has_escapes;
        const char *end = nock_json_scan_string(&(nock_json_scanner){0}, token.data, &has_escapes);
        if (end != token.data + token.size) return false;
        token = has_escapes ? nock_json_walk_string(walk, token.data, token.size)
                            : (nock_bytes){token.data + 1, token.size - 2};
    } else if (!token.size || nock_json_opens(*token.data)) {
        return false;
    }
    for (int64_t i = 0; token.data && i < walk->rules->null_count; i++)
        if (nock_bytes_equal(token, walk->rules->nulls[i])) return true;
    return false;
}

bool nock_json_is_null(nock_json_walk *walk, uint32_t start, uint32_t end) {
    trim(walk->text, &start, &end);
    nock_bytes token = {walk->text + start, end - start};
    return is_null_word(token) || (has_given_nulls(walk) && is_given_null(walk, token));
}

nock_json_kinds nock_json_tokens_sort(nock_json_walk *walk, nock_json_tokens *tokens, int count,
                                      uint64_t missing, bool are_keys) {
    const char *text = walk->text;
    char firsts[NOCK_JSON_TOKENS] = {0}, lasts[NOCK_JSON_TOKENS] = {0};
    for (int i = 0; i < count; i++) {
        firsts[i] = text[tokens->starts[i]];
        lasts[i] = (text - 1)[tokens->ends[i]];
    }
    uint64_t present = nock_low_bits(count) & ~missing;
    uint64_t spaced = (nock_blank_bits_in_64(firsts) | nock_blank_bits_in_64(lasts)) & present;
    for (; spaced; spaced &= spaced - 1) {
        int i = nock_trailing_zeros(spaced);
        trim(text, &tokens->starts[i], &tokens->ends[i]);
        firsts[i] = text[tokens->starts[i]];
    }
    nock_json_kinds kinds = {missing, nock_equal_bits_in_64(firsts, '"') & present, 0, 0, 0};
    for (uint64_t left = nock_equal_bits_in_64(firsts, 'n') & present; left; left &= left - 1)
        if (is_null_word(nock_json_token(walk, tokens, nock_trailing_zeros(left))))
            kinds.nulls |= left & (0 - left);
    for (uint64_t left = has_given_nulls(walk) && !are_keys ? present : 0; left; left &= left - 1)
        if (is_given_null(walk, nock_json_token(walk, tokens, nock_trailing_zeros(left))))
            kinds.nulls |= left & (0 - left);
    present &= ~kinds.nulls;
    kinds.strings &= present;
    kinds.numbers = present & ~kinds.strings;
    if (kinds.numbers) {
        kinds.bools = nock_equal_bits_in_64(firsts, 't') | nock_equal_bits_in_64(firsts, 'f');
        kinds.nested = nock_equal_bits_in_64(firsts, '{') | nock_equal_bits_in_64(firsts, '[');
        kinds.bools &= present;
        kinds.nested &= present;
        kinds.numbers &= ~(kinds.bools | kinds.nested);
    }
    for (int i = 0; kinds.strings && i < NOCK_JSON_TOKENS; i++) {
        tokens->starts[i] += firsts[i] == '"';
        tokens->ends[i] -= firsts[i] == '"';
    }
    for (uint64_t left = kinds.nulls; left; left &= left - 1)
        tokens->ends[nock_trailing_zeros(left)] = tokens->starts[nock_trailing_zeros(left)];
    return kinds;
}

uint64_t nock_json_tokens_escaped(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                  uint64_t strings) {
    uint64_t escaped = 0;
    for (; walk->has_backslash && strings; strings &= strings - 1) {
        const char *start = walk->text + tokens->starts[nock_trailing_zeros(strings)];
        if (*nock_json_find_stop(start) == '\\') escaped |= strings & (0 - strings);
    }
    return escaped;
}

bool nock_json_tokens_are_sound(nock_json_walk *walk, const nock_json_tokens *tokens,
                                uint64_t chosen) {
    nock_json_scanner scanner = nock_json_scanner_for(walk);
    for (; chosen; chosen &= chosen - 1) {
        nock_bytes token = nock_json_token(walk, tokens, nock_trailing_zeros(chosen));
        if (nock_json_skip_value(&scanner, token.data, walk->depth) == token.data + token.size)
            continue;
        if (scanner.fault == nock_json_too_deep) nock_json_walk_fail_depth(walk, scanner.fault_at);
        return false;
    }
    return true;
}

uint64_t nock_json_tokens_non_finite(const nock_json_walk *walk, const nock_json_tokens *tokens,
                                     uint64_t strings) {
    uint64_t words = 0;
    for (; strings; strings &= strings - 1) {
        nock_bytes token = nock_json_token(walk, tokens, nock_trailing_zeros(strings));
        if (token.size <= 9 && nock_json_scan_non_finite(token.data) == token.data + token.size)
            words |= strings & (0 - strings);
    }
    return words;
}
