#include "csv/dialect.h"

#include "base/unicode.h"
#include "csv/formula.h"
#include "scalar/json_character.h"

/* Inside a field, every quote of JSON is doubled. */
enum { JSON_QUOTES = 2 };

static inline char *put_json_character(char *out, nock_bytes text, int *used) {
    return nock_put_quotes(nock_put_json_character(out, text, used), text.data[0] == '"');
}

static char *put_any_json_text(nock_text_buffer *buffer, char *out, nock_bytes text,
                               const char *end) {
    (void)end;
    return nock_put_characters(buffer, out, text, JSON_QUOTES, put_json_character);
}

static char *put_json_text(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    out = nock_put_escaped(buffer, nock_put_quotes(out, JSON_QUOTES), text, end, NOCK_STOP_JSON,
                           put_json_character);
    return nock_put_closing_quotes(buffer, out, JSON_QUOTES);
}

NOCK_INLINE char *put_short_json_text(char *out, nock_bytes text) {
    out = nock_put_quotes(out, JSON_QUOTES);
    if (NOCK_UNLIKELY(nock_copy_short_text(out, text.data, NOCK_STOP_JSON) < text.size))
        return NULL;
    return nock_put_quotes(out + text.size, JSON_QUOTES);
}

NOCK_TEXT_FORMATTERS(json_text_formatters, put_short_json_text);

#define JSON_IN_A_FIELD(put, formatters)                                                           \
    {                                                                                              \
        .put_text = (put), .text_formatters = (formatters), .null = NOCK_TOKEN_INIT("null"),       \
        .quotes = JSON_QUOTES, .empty_quotes = JSON_QUOTES, .put_key = put_any_json_text,          \
        .comma = ",", .colon = ":"                                                                 \
    }

static const nock_dialect json = JSON_IN_A_FIELD(put_json_text, json_text_formatters);
static const nock_dialect json_for_terminal = JSON_IN_A_FIELD(put_any_json_text, NULL);

static inline char *double_quote(char *out, nock_bytes text, int *used) {
    (void)text;
    *used = 1;
    return nock_put_quotes(out, 2);
}

static char *put_terminal_character(char *out, nock_bytes text, int *used) {
    if (text.data[0] == '"') return double_quote(out, text, used);
    return out + nock_escape_character((const uint8_t *)text.data, text.size, out, used);
}

/* What puts a field in quotes, beside a quote or a control character. */
typedef enum quoting { QUOTE_SEPARATORS, QUOTE_BETWEEN_TABS, QUOTE_ALWAYS } quoting;

/* Between tabs a comma or semicolon is plain text. But a spreadsheet may split there too, so the
 * guard does not let a formula follow one outside quotes. */
static bool is_plain_between_tabs(nock_bytes rest, bool guards) {
    if (rest.data[0] != ',' && rest.data[0] != ';') return false;
    nock_skip_bytes(&rest, 1);
    return !guards || !nock_is_formula(rest);
}

/* Empty text needs quotes to differ from a null. The search copies the text to `out` as it goes,
 * and `*copied` says whether all of it now lies there. */
NOCK_INLINE bool needs_quotes(const nock_text_buffer *buffer, char *out, nock_bytes text,
                              const char *end, bool guards, quoting rule, bool *copied) {
    bool found_stop = !text.size || rule == QUOTE_ALWAYS;
    for (int64_t size = text.size; text.size && !found_stop;) {
        int64_t plain = nock_copy_to_stop(buffer, out, text, end, NOCK_STOP_CSV, &found_stop);
        *copied = plain == size;
        nock_skip_bytes(&text, plain);
        if (rule == QUOTE_BETWEEN_TABS && found_stop && is_plain_between_tabs(text, guards)) {
            found_stop = false;
            nock_skip_bytes(&text, 1);
        }
    }
    return found_stop;
}

NOCK_INLINE char *put_field(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end,
                            bool guards, bool for_terminal, quoting rule) {
    bool copied = false, quoted = needs_quotes(buffer, out, text, end, guards, rule, &copied);
    bool guarded =
        guards && text.size && nock_may_start_formula(text.data[0]) && nock_is_formula(text);
    if (copied && !guarded && !for_terminal) return out + text.size;
    out = nock_put_quotes(out, quoted);
    if (guarded) {
        *out++ = '\'';
        buffer->altered++;
    }
    if (for_terminal)
        out = nock_put_characters(buffer, out, text, 0, put_terminal_character);
    else
        out = nock_put_escaped(buffer, out, text, end, NOCK_STOP_QUOTE, double_quote);
    return nock_put_closing_quotes(buffer, out, quoted);
}

static inline bool is_space(char c) { return c == ' ' || c == '\t'; }

/* Readers skip a line that has only spaces and tabs. */
static bool is_blank(nock_bytes text) {
    while (text.size && is_space(text.data[0])) nock_skip_bytes(&text, 1);
    return !text.size;
}

static char *put_quoted(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end,
                        bool guards, bool for_terminal) {
    return put_field(buffer, out, text, end, guards, for_terminal, QUOTE_ALWAYS);
}

static char *put_between_tabs(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end,
                              bool guards, bool for_terminal) {
    return is_blank(text)
               ? put_quoted(buffer, out, text, end, guards, for_terminal)
               : put_field(buffer, out, text, end, guards, for_terminal, QUOTE_BETWEEN_TABS);
}

/* Defines `name`, `name_alone` for a field that is the only one of its line, and `name_tsv`. */
#define PUT_FIELD(name, guards, for_terminal)                                                      \
    static char *name(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {     \
        return put_field(buffer, out, text, end, guards, for_terminal, QUOTE_SEPARATORS);          \
    }                                                                                              \
    static char *name##_alone(nock_text_buffer *buffer, char *out, nock_bytes text,                \
                              const char *end) {                                                   \
        return is_blank(text) ? put_quoted(buffer, out, text, end, guards, for_terminal)           \
                              : name(buffer, out, text, end);                                      \
    }                                                                                              \
    static char *name##_tsv(nock_text_buffer *buffer, char *out, nock_bytes text,                  \
                            const char *end) {                                                     \
        return put_between_tabs(buffer, out, text, end, guards, for_terminal);                     \
    }

PUT_FIELD(put_guarded, true, false)
PUT_FIELD(put_verbatim, false, false)
PUT_FIELD(put_guarded_for_terminal, true, true)
PUT_FIELD(put_verbatim_for_terminal, false, true)

NOCK_INLINE char *put_short_field(char *out, nock_bytes text) {
    bool is_plain = nock_copy_short_text(out, text.data, NOCK_STOP_CSV) >= text.size && text.size &&
                    !nock_may_start_formula(text.data[0]);
    return NOCK_LIKELY(is_plain) ? out + text.size : NULL;
}

NOCK_TEXT_FORMATTERS(field_formatters, put_short_field);

NOCK_INLINE char *put_short_field_alone(char *out, nock_bytes text) {
    return text.size && is_space(text.data[0]) ? NULL : put_short_field(out, text);
}

NOCK_TEXT_FORMATTERS(lone_field_formatters, put_short_field_alone);

nock_dialect nock_csv_dialect(const nock_text_options *options, char separator,
                              bool has_one_column) {
    static nock_put_text_fn *const put_text[3][2][2] = {
        {{put_guarded, put_verbatim}, {put_guarded_for_terminal, put_verbatim_for_terminal}},
        {{put_guarded_alone, put_verbatim_alone},
         {put_guarded_for_terminal_alone, put_verbatim_for_terminal_alone}},
        {{put_guarded_tsv, put_verbatim_tsv},
         {put_guarded_for_terminal_tsv, put_verbatim_for_terminal_tsv}}};
    bool has_tabs = separator == '\t';
    return (nock_dialect){
        .put_text = put_text[has_tabs ? 2 : has_one_column][options->terminal][options->verbatim],
        .text_formatters = options->terminal ? NULL
                           : has_one_column  ? lone_field_formatters
                                             : field_formatters,
        .empty_quotes = 1,
        .quotes_nested_values = true,
        .inner = options->terminal ? &json_for_terminal : &json,
        .comma = has_tabs ? "\t" : ",",
    };
}
