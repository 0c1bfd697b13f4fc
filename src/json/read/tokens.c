#include "json/read/tokens.h"

#include "base/bitmap.h"

static void trim(nock_json_tokens *tokens, int i, const char *text) {
    while (tokens->starts[i] < tokens->ends[i] && nock_json_is_space(text[tokens->starts[i]]))
        tokens->starts[i]++;
    while (tokens->starts[i] < tokens->ends[i] && nock_json_is_space(text[tokens->ends[i] - 1]))
        tokens->ends[i]--;
}

static bool is_null(const nock_json_tokens *tokens, int i, const char *text) {
    return tokens->ends[i] - tokens->starts[i] == 4 &&
           NOCK_JSON_HAS_WORD(text + tokens->starts[i], "null");
}

nock_json_kinds nock_json_tokens_sort(nock_json_tokens *tokens, int count, uint64_t missing,
                                      const char *text) {
    char firsts[NOCK_JSON_TOKENS] = {0}, lasts[NOCK_JSON_TOKENS] = {0};
    for (int i = 0; i < count; i++) {
        firsts[i] = text[tokens->starts[i]];
        lasts[i] = (text - 1)[tokens->ends[i]];
    }
    uint64_t present = nock_low_bits(count) & ~missing;
    uint64_t spaced = (nock_blank_bits_in_64(firsts) | nock_blank_bits_in_64(lasts)) & present;
    for (; spaced; spaced &= spaced - 1) {
        int i = nock_trailing_zeros(spaced);
        trim(tokens, i, text);
        firsts[i] = text[tokens->starts[i]];
    }
    nock_json_kinds kinds = {missing, nock_equal_bits_in_64(firsts, '"') & present, 0, 0, 0};
    for (uint64_t left = nock_equal_bits_in_64(firsts, 'n') & present; left; left &= left - 1)
        if (is_null(tokens, nock_trailing_zeros(left), text)) kinds.nulls |= left & (0 - left);
    kinds.numbers = present & ~(kinds.nulls | kinds.strings);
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
    nock_json_scanner scanner = {0};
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
