#include "json/dialect.h"

#include "scalar/json_character.h"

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

nock_dialect nock_json_dialect(bool for_terminal) {
    return (nock_dialect){
        .put_text = for_terminal ? nock_json_put_any_text : put_text,
        .text_formatters = for_terminal ? NULL : text_formatters,
        .null = NOCK_TOKEN_INIT("null"),
        .quotes = 1,
        .empty_quotes = 1,
        .put_key = nock_json_put_any_text,
        .comma = ",",
        .colon = ":",
    };
}
