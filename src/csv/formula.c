#include "csv/formula.h"

#include "base/checked.h"
#include "base/unicode.h"
#include "text/strings.h"

enum { BYTE_ORDER_MARK = 0xFEFF, REPLACEMENT = 0xFFFD, FULL_WIDTH_SHIFT = 0xFF01 - '!' };

/* Sheets end at column ZZZ or before it. */
enum { MOST_COLUMN_LETTERS = 3 };

static uint32_t take_other_character(nock_bytes *text) {
    uint32_t c = 0;
    int size = nock_utf8_decode((const uint8_t *)text->data, text->size, &c);
    if (!size || !c) {
        c = REPLACEMENT;
        size = 1;
    }
    nock_skip_bytes(text, size);
    return c >= '!' + FULL_WIDTH_SHIFT && c <= '~' + FULL_WIDTH_SHIFT ? c - FULL_WIDTH_SHIFT : c;
}

/* Removes the first character and returns it, or the ASCII character whose full-width form it is.
 * Returns 0 if there is none. */
NOCK_INLINE uint32_t take_character(nock_bytes *text) {
    if (!text->size) return 0;
    uint32_t c = (uint8_t)text->data[0];
    if (c && c < 0x80) {
        nock_skip_bytes(text, 1);
        return c;
    }
    return take_other_character(text);
}

static bool is_digit(uint32_t c) { return c - '0' < 10; }
static bool is_ascii_letter(uint32_t c) { return (c | 0x20) - 'a' < 26; }

/* Beyond ASCII, whatever lies outside Unicode's blocks of punctuation and symbols counts as a
 * letter. No spreadsheet has an operator there. */
static bool is_other_letter(uint32_t c) {
    static const uint32_t symbols[][2] = {
        {0x80, 0xA9},     {0xAB, 0xB4},     {0xB6, 0xB9},     {0xBB, 0xBF},     {0xD7, 0xD7},
        {0xF7, 0xF7},     {0x2000, 0x2BFF}, {0x2E00, 0x2E7F}, {0x3000, 0x3004}, {0x3008, 0x3020},
        {0xE000, 0xF8FF}, {0xFE10, 0xFE6F}, {0xFEFF, 0xFF65}, {0xFFE0, 0xFFFF}, {0x1F000, 0x1FBFF},
    };
    for (int64_t i = 0; i < NOCK_COUNT(symbols) && c >= symbols[i][0]; i++)
        if (c <= symbols[i][1]) return false;
    return true;
}

/* Removes the characters that pass the test from the start of `text`, and counts them. */
NOCK_INLINE int64_t take_all(nock_bytes *text, bool (*passes)(uint32_t)) {
    int64_t count = 0;
    for (nock_bytes rest = *text; passes(take_character(&rest)); *text = rest) count++;
    return count;
}

static bool is_blank(uint32_t c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == BYTE_ORDER_MARK;
}

static bool is_in_word(uint32_t c) {
    return is_digit(c) || c == '_' || is_ascii_letter(c) || (c >= 0x80 && is_other_letter(c));
}
static bool is_between_words(uint32_t c) { return c == ' ' || c == '.' || c == ',' || c == '%'; }

static bool is_a1_reference(nock_bytes word) {
    int64_t letters = take_all(&word, is_ascii_letter);
    return letters && letters <= MOST_COLUMN_LETTERS && take_all(&word, is_digit) && !word.size;
}

static bool is_r1c1_reference(nock_bytes word) {
    if ((take_character(&word) | 0x20) != 'r' || !take_all(&word, is_digit) ||
        (take_character(&word) | 0x20) != 'c')
        return false;
    take_all(&word, is_digit);
    return !word.size;
}

bool nock_is_formula(nock_bytes text) {
    take_all(&text, is_blank);
    uint32_t sign = take_character(&text);
    if (sign != '+' && sign != '-' && sign != '@') return sign == '=';
    for (take_all(&text, is_between_words); text.size; take_all(&text, is_between_words)) {
        nock_bytes word = text;
        if (!take_all(&text, is_in_word)) return true;
        word.size -= text.size;
        if (is_a1_reference(word) || is_r1c1_reference(word)) return true;
    }
    return false;
}
