#include "json/dialect.h"

#include "scalar/json_character.h"
#include "scalar/json_scanner.h"

char *nock_json_put_any_text(nock_text_buffer *buffer, char *out, nock_bytes text,
                             const char *end) {
    (void)end;
    return nock_put_characters(buffer, out, text, 1, nock_put_json_character);
}

static char *put_text(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    out = nock_put_escaped(buffer, nock_put_quotes(out, 1), text, end, NOCK_STOP_JSON,
                           nock_put_json_character);
    return nock_put_closing_quotes(buffer, out, 1);
}

NOCK_INLINE char *put_short_text(char *out, nock_bytes text) {
    *out++ = '"';
    if (NOCK_UNLIKELY(nock_copy_short_text(out, text.data, NOCK_STOP_JSON) < text.size))
        return NULL;
    return nock_put_quotes(out + text.size, 1);
}

NOCK_TEXT_FORMATTERS(text_formatters, put_short_text);

/* In well-formed JSON a line end or tab is only space, and any other control lies in a string. */
static char *put_embedded_character(char *out, nock_bytes text, int *used) {
    char first = *text.data;
    if ((uint8_t)first >= 0x7F) return nock_put_json_code_point(out, text, used);
    *used = 1;
    *out = first;
    return out + (first >= ' ');
}

/* Text that is not JSON would spoil the whole output, so it is written as a string. */
static char *put_embedded(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    char small[512];
    nock_error failure = {0};
    int64_t room = text.size + NOCK_JSON_PADDING;
    char *padded = room <= (int64_t)sizeof small ? small : nock_alloc(room, &failure);
    if (!padded) {
        if (buffer->err && !buffer->err->code) *buffer->err = failure;
        buffer->stopped = true;
        return buffer->limit + 1;
    }
    memcpy(padded, text.data, (size_t)text.size);
    memset(padded + text.size, 0, NOCK_JSON_PADDING);
    bool is_json = nock_json_is_one_value((nock_bytes){padded, text.size}, NOCK_MAX_DEPTH);
    if (padded != small) nock_free(padded);
    return is_json ? nock_put_characters(buffer, out, text, 0, put_embedded_character)
                   : nock_json_put_any_text(buffer, out, text, end);
}

nock_dialect nock_json_dialect(bool for_terminal) {
    return (nock_dialect){
        .put_text = for_terminal ? nock_json_put_any_text : put_text,
        .text_formatters = for_terminal ? NULL : text_formatters,
        .put_json = put_embedded,
        .null = NOCK_TOKEN_INIT("null"),
        .quotes = 1,
        .empty_quotes = 1,
        .put_key = nock_json_put_any_text,
        .comma = ",",
        .colon = ":",
    };
}
