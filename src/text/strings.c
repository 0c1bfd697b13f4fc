#include "text/strings.h"

#include "base/unicode.h"
#include "simd/kernels.h"

static char *put_json_escape(char *out, uint32_t character) {
    static const char letters[0x20] = {['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    *out++ = '\\';
    if (character < 0x20 && letters[character]) {
        *out++ = letters[character];
        return out;
    }
    *out++ = 'u';
    for (int shift = 12; shift >= 0; shift -= 4)
        *out++ = "0123456789abcdef"[character >> shift & 15];
    return out;
}

static char *put_json_character(char *out, nock_bytes text, int *used) {
    uint32_t character;
    *used = nock_utf8_decode((const uint8_t *)text.data, text.size, &character);
    if (!*used) {
        *used = 1;
        return put_json_escape(out, 0xFFFD);
    }
    if (nock_is_control(character)) return put_json_escape(out, character);
    for (int i = 0; i < *used; i++) *out++ = text.data[i];
    return out;
}

/* The character at the start of `text`, whatever it is. */
NOCK_INLINE char *put_character(char *out, nock_bytes text, nock_setting setting, int *used) {
    bool is_json = setting != NOCK_IN_CSV && setting != NOCK_IN_CELL;
    char first = text.data[0];
    *used = 1;
    if (first == '"' || first == '\\') {
        *out = '\\';
        out += is_json;
        out[0] = out[1] = first;
        return out + 1 + (first == '"' && (setting == NOCK_IN_CSV || setting == NOCK_IN_CSV_JSON));
    }
    if (is_json) return put_json_character(out, text, used);
    return out + nock_escape_character((const uint8_t *)text.data, text.size, out, used);
}

/* Copies the start of `text`, as much as the pen has room for or up to a stop, and returns how much
 * that is. Text that lies too near `end` for the kernel goes through a buffer. */
NOCK_INLINE int64_t copy_plain(const nock_text_buffer *pen, char *out, nock_bytes text,
                               const char *end, nock_stops stops, bool *stopped) {
    int64_t safe = end - text.data - NOCK_COPY_SLACK;
    int64_t part = nock_min(text.size, pen->limit + NOCK_TEXT_BUFFER_SLACK / 2 - out);
    uint8_t padded[2 * NOCK_COPY_SLACK];
    const void *from = text.data;
    if (NOCK_LIKELY(safe > 0))
        part = nock_min(part, safe);
    else
        from = memcpy(memset(padded, 0, sizeof padded), text.data, (size_t)part);
    int64_t plain = nock_simd()->copy_plain((uint8_t *)out, from, part, stops);
    *stopped = plain < part;
    return plain;
}

static void advance(nock_bytes *text, int64_t count) {
    text->data += count;
    text->size -= count;
}

NOCK_INLINE char *put_escaped(nock_text_buffer *pen, char *out, nock_bytes text, const char *end,
                              nock_setting setting, nock_stops stops) {
    while (text.size > 0 && nock_text_buffer_room(pen, &out)) {
        bool stopped;
        int64_t plain = copy_plain(pen, out, text, end, stops, &stopped);
        int used = 0;
        out += plain;
        advance(&text, plain);
        if (stopped) out = put_character(out, text, setting, &used);
        advance(&text, used);
    }
    return out;
}

static char *put_carefully(nock_text_buffer *pen, char *out, nock_bytes text,
                           nock_setting setting) {
    for (int used; text.size > 0 && nock_text_buffer_room(pen, &out); advance(&text, used))
        out = put_character(out, text, setting, &used);
    return out;
}

/* The pen's free room serves for scratch. `*copied` says whether it now holds all of the text. */
NOCK_INLINE bool needs_quotes(const nock_text_buffer *pen, char *out, nock_bytes text,
                              const char *end, bool *copied) {
    bool stopped = !text.size;
    for (int64_t size = text.size, plain; text.size && !stopped; advance(&text, plain)) {
        plain = copy_plain(pen, out, text, end, NOCK_STOP_CSV, &stopped);
        *copied = plain == size;
    }
    return stopped;
}

/* Spreadsheets pass over spaces and a byte order mark first, and some take the full-width signs
 * too. */
static bool is_formula(nock_bytes text) {
    static const char *const starts[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                         "\n", "＝", "＋", "－", "＠"};
    if (!text.size || !nock_may_start_formula(text.data[0])) return false;
    for (int blank = 1; blank; advance(&text, blank))
        blank = text.size >= 3 && !memcmp(text.data, "\xEF\xBB\xBF", 3)
                    ? 3
                    : text.size && text.data[0] == ' ';
    for (int64_t i = 0; i < NOCK_COUNT(starts); i++) {
        nock_bytes start = nock_string(starts[i]);
        if (nock_bytes_equal(start, (nock_bytes){text.data, nock_min(text.size, start.size)}))
            return true;
    }
    return false;
}

static char *put_guard(nock_text_buffer *pen, char *out) {
    pen->formulas++;
    *out = '\'';
    return out + 1;
}

static char *put_closing_quotes(nock_text_buffer *pen, char *out, int count) {
    return nock_text_buffer_room(pen, &out) ? nock_put_quotes(out, count) : out;
}

static char *put_csv_field(nock_text_buffer *pen, char *out, nock_bytes text, const char *end,
                           nock_style style) {
    bool copied = false, quoted = needs_quotes(pen, out, text, end, &copied);
    bool guarded = !style.verbatim && is_formula(text);
    if (copied && !guarded && !style.careful) return out + text.size;
    out = nock_put_quotes(out, quoted);
    if (guarded) out = put_guard(pen, out);
    if (style.careful)
        out = put_carefully(pen, out, text, NOCK_IN_CSV);
    else
        out = put_escaped(pen, out, text, end, NOCK_IN_CSV, NOCK_STOP_QUOTE);
    return put_closing_quotes(pen, out, quoted);
}

char *nock_put_text(nock_text_buffer *pen, char *out, nock_bytes text, const char *end,
                    nock_style style) {
    if (style.setting == NOCK_IN_CSV) return put_csv_field(pen, out, text, end, style);
    int quotes = nock_quote_count(style.setting);
    if (style.setting == NOCK_IN_CELL) quotes = nock_bytes_equal(text, nock_string("null"));
    if (style.setting == NOCK_IN_CELL_NESTED) quotes = 1;
    out = nock_put_quotes(out, quotes);
    if (style.careful)
        out = put_carefully(pen, out, text, style.setting);
    else
        out = put_escaped(pen, out, text, end, style.setting, NOCK_STOP_JSON);
    return put_closing_quotes(pen, out, quotes);
}

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

NOCK_INLINE char *put_three(char *out, const uint8_t *bytes) {
    uint32_t bits = (uint32_t)bytes[0] << 16 | (uint32_t)bytes[1] << 8 | bytes[2];
    out[0] = alphabet[bits >> 18];
    out[1] = alphabet[bits >> 12 & 63];
    out[2] = alphabet[bits >> 6 & 63];
    out[3] = alphabet[bits & 63];
    return out + 4;
}

char *nock_put_base64(nock_text_buffer *pen, char *out, nock_bytes bytes, nock_style style) {
    const uint8_t *from = (const uint8_t *)bytes.data, *end = from + bytes.size;
    int quotes = nock_quote_count(style.setting);
    if (!bytes.size) quotes += style.setting == NOCK_IN_CSV || style.setting == NOCK_IN_CELL_NESTED;
    out = nock_put_quotes(out, quotes);
    if (style.setting == NOCK_IN_CSV && !style.verbatim && bytes.size &&
        alphabet[*from >> 2] == '+')
        out = put_guard(pen, out);
    while (end - from >= 3) {
        if (!nock_text_buffer_room(pen, &out)) return out;
        for (int64_t left = nock_min((end - from) / 3, NOCK_TEXT_BUFFER_SLACK / 8); left;
             left--, from += 3)
            out = put_three(out, from);
    }
    if (from < end) {
        bool two = end - from == 2;
        out = put_three(out, (const uint8_t[3]){from[0], two ? from[1] : 0});
        out[-1] = '=';
        if (!two) out[-2] = '=';
    }
    return put_closing_quotes(pen, out, quotes);
}
