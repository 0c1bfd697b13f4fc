#include "display/cell.h"

#include "base/unicode.h"
#include "display/character_width.h"
#include "json/dialect.h"

static char *put_character(char *out, nock_bytes text, int *used) {
    return out + nock_escape_character((const uint8_t *)text.data, text.size, out, used);
}

/* Text has no quotes, unless it would be taken for a null. */
static char *put_text(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    (void)end;
    return nock_put_characters(buffer, out, text, nock_bytes_equal(text, nock_string("null")),
                               put_character);
}

const nock_dialect nock_nested_cell_dialect = {
    .put_text = nock_json_put_any_text,
    .put_key = put_text,
    .null = NOCK_TOKEN_INIT("null"),
    .empty_quotes = 1,
    .comma = ", ",
    .colon = ": ",
    .maps_in_braces = true,
    .shapes_tensors = true,
};

const nock_dialect nock_cell_dialect = {
    .put_text = put_text,
    .null = NOCK_TOKEN_INIT("null"),
    .inner = &nock_nested_cell_dialect,
    .comma = "",
};

/* One character as it is shown. */
typedef struct glyph {
    char text[8];
    int size, width;
    int used; /* bytes of the input */
} glyph;

NOCK_INLINE glyph first_glyph(const char *text, int64_t size) {
    glyph g = {{text[0]}, 1, 1, 1};
    if (text[0] >= ' ' && text[0] <= '~') return g;
    g.size = nock_escape_character((const uint8_t *)text, size, g.text, &g.used);
    uint32_t character;
    nock_utf8_decode((const uint8_t *)g.text, g.size, &character);
    g.width = character == '\\' ? g.size : nock_character_width(character);
    return g;
}

int nock_display_width(const nock_text_options *options, nock_error *err) {
    enum { DEFAULT_WIDTH = 120 };
    if (options->width < 0) nock_fail(err, NOCK_MISUSE, "the width is negative");
    return options->width > 0 ? (int)nock_min(options->width, NOCK_WIDEST) : DEFAULT_WIDTH;
}

int64_t nock_fitting_size(nock_bytes text, int64_t width) {
    int64_t at = 0;
    while (at < text.size) {
        glyph g = first_glyph(text.data + at, text.size - at);
        if ((width -= g.width) < 0 && at) break;
        at += g.used;
    }
    return at;
}

/* `more` says that the text is only the start of something. */
static int64_t append_fitted(nock_vector *to, nock_bytes text, int64_t width, bool more,
                             nock_error *err) {
    int64_t taken = 0, kept_width = 0, kept_size = to->size; /* what leaves room for an ellipsis */
    for (int64_t at = 0; at < text.size;) {
        glyph g = first_glyph(text.data + at, text.size - at);
        if (taken + g.width > width) {
            more = true;
            break;
        }
        if (!nock_vector_reserve(to, sizeof g.text, err)) return 0;
        memcpy(to->data + to->size, g.text, sizeof g.text);
        to->size += g.size;
        taken += g.width;
        at += g.used;
        if (taken < width) {
            kept_width = taken;
            kept_size = to->size;
        }
    }
    if (!more) return taken;
    to->size = kept_size;
    nock_vector_append(to, NOCK_ELLIPSIS, sizeof NOCK_ELLIPSIS - 1, err);
    return kept_width + 1;
}

int64_t nock_append_fitted(nock_vector *to, nock_bytes text, int64_t width, nock_error *err) {
    return append_fitted(to, text, width, false, err);
}

int64_t nock_append_cell_text(nock_vector *to, const nock_formatter *formatter,
                              const nock_array *array, int64_t i, int width, nock_error *err) {
    enum { BYTES_A_COLUMN = 8 }; /* a letter and its accents */
    char memory[BYTES_A_COLUMN * NOCK_WIDEST + NOCK_TEXT_BUFFER_SLACK];
    width = (int)nock_min(width, NOCK_WIDEST);
    nock_text_buffer buffer =
        nock_text_buffer_over(memory, BYTES_A_COLUMN * width + NOCK_TEXT_BUFFER_SLACK);
    char *end = nock_put_slot(&buffer, memory, formatter, array, i);
    return append_fitted(to, (nock_bytes){memory, end - memory}, width, buffer.stopped, err);
}

char *nock_text_escape(nock_bytes text, int width, nock_error *err) {
    nock_vector safe = {0};
    if (!err->code) nock_append_fitted(&safe, text, width > 0 ? width : INT64_MAX, err);
    return nock_vector_take_text(&safe, err);
}

int64_t nock_text_width(nock_bytes text) {
    int64_t width = 0;
    for (int64_t at = 0; at < text.size;) {
        glyph g = first_glyph(text.data + at, text.size - at);
        width += g.width;
        at += g.used;
    }
    return width;
}
