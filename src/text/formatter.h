/* The formatter: a type made ready to print, as a tree of functions with their punctuation and keys
 * worked out. It holds nothing of any array, so it serves every batch and thread. Numbers, dates
 * and bytes read the same in every output; a dialect says what differs. */
#ifndef NOCK_TEXT_FORMATTER_H
#define NOCK_TEXT_FORMATTER_H

#include "array/array.h"
#include "simd/short_text.h"
#include "text/strings.h"
#include "type/value_text.h"

#include <nock/tensor.h>

typedef struct nock_formatter nock_formatter;

/* Writes a slot that the array's bitmap marks valid. The caller has checked the buffer's room. */
typedef char *nock_formatter_fn(nock_text_buffer *buffer, char *out,
                                const nock_formatter *formatter, const nock_array *array,
                                int64_t i);

/* Writes text of any length with its quotes and escapes. Bytes up to `end` may be read. */
typedef char *nock_put_text_fn(nock_text_buffer *buffer, char *out, nock_bytes text,
                               const char *end);

/* Punctuation that is copied as one word. */
typedef struct nock_token {
    char text[7];
    uint8_t size;
} nock_token;

// NOLINTNEXTLINE(bugprone-macro-parentheses): a string that fills an array may have none
#define NOCK_TOKEN_INIT(literal)                                                                   \
    { literal, sizeof(literal) - 1 }
#define NOCK_TOKEN(literal) ((nock_token)NOCK_TOKEN_INIT(literal))

/* How one kind of output quotes and punctuates values. src/csv, src/json and src/display each
 * define their own. */
typedef struct nock_dialect {
    nock_put_text_fn *put_text;
    /* NULL, or quicker ways to the same text for utf8, large_utf8 and utf8_view. */
    nock_formatter_fn *const *text_formatters;
    /* NULL, or what takes the place of `put_text` for embedded JSON (embedded_json.h). */
    nock_put_text_fn *put_json;
    nock_token null;
    int quotes;                /* on either side of a date, a time, a UUID, bytes or a NaN */
    int empty_quotes;          /* the same for bytes of length 0 */
    bool quotes_nested_values; /* a quote stands outside the brackets */
    /* The dialect of what lies inside a list, map or struct, or NULL if it is this one. The
     * members below are taken from there. */
    const struct nock_dialect *inner;
    nock_put_text_fn *put_key; /* a field's name, which may not be UTF-8 */
    const char *comma, *colon; /* at most 2 bytes each */
    bool maps_in_braces;       /* `{k: v}`, and not a list of structs */
    bool shapes_tensors;       /* lists within lists, and not one flat list */
} nock_dialect;

enum { NOCK_SHORT_LABEL = 32, NOCK_LONGEST_NULL_TEXT = 1000 };

struct nock_formatter {
    nock_formatter_fn *format;
    /* What comes before this child in its parent: a comma, a key. A long one is in `long_label`. */
    int64_t label_size;
    char label[NOCK_SHORT_LABEL];
    nock_token null, open, close;
    nock_put_text_fn *put_text;
    int quotes, empty_quotes;
    bool is_uuid;
    uint32_t serial; /* tells dictionaries and runs apart in a buffer's cache */
    nock_formatter *children;
    int64_t child_count;
    char *long_label;
    nock_tensor_shape *shape;
    /* Of bare columns: what a column that writes nothing gets instead, or no bytes. A value that
     * reads the same is put in quotes. The formatter owns it. */
    nock_bytes null_text;
};

/* For the values of `type`. `formatter` is zeroed, and is to be freed after a failure too. The
 * dialect is needed only during this call. */
bool nock_formatter_init(nock_formatter *formatter, const nock_type *type,
                         const nock_dialect *dialect, nock_error *err);

/* The same for nock_put_rows_text() alone, with the fields of a struct as bare columns: they have
 * the dialect's comma between them, and no keys or brackets. */
bool nock_formatter_init_columns(nock_formatter *formatter, const nock_type *type,
                                 const nock_dialect *dialect, nock_error *err);

void nock_formatter_free(nock_formatter *formatter);

/* The function for a formatter whose `is_uuid` and `shape` are set. */
nock_formatter_fn *nock_formatter_function(const nock_type *type, const nock_formatter *formatter,
                                           const nock_dialect *dialect);

/* Checks the array and slot that a user asks to have formatted. */
bool nock_formatter_check_slot(const nock_array *array, int64_t i, nock_error *err);

/* Writes rows [start, stop) of a struct without nulls, and returns `stop`. If the buffer stops, it
 * returns the first row that is not whole; `*out` and the buffer's `altered` then cover only the
 * rows before that. */
int64_t nock_put_rows_text(nock_text_buffer *buffer, char **out, const nock_formatter *formatter,
                           const nock_array *rows, int64_t start, int64_t stop);

NOCK_INLINE char *nock_put_token(char *out, const nock_token *token) {
    int size = token->size;
    memcpy(out, token, sizeof *token);
    return out + size;
}

/* Writes any slot. The caller has checked the buffer's room. */
NOCK_INLINE char *nock_put_slot(nock_text_buffer *buffer, char *out,
                                const nock_formatter *formatter, const nock_array *array,
                                int64_t i) {
    if (NOCK_UNLIKELY(!nock_bit_valid(array, i))) return nock_put_token(out, &formatter->null);
    return formatter->format(buffer, out, formatter, array, i);
}

/* A slot's text, and the end of the buffer that it lies in. `width` is the type's. */
NOCK_INLINE nock_bytes nock_text_at(const nock_array *array, int64_t i, int width,
                                    const char **end) {
    const nock_buffer *buffer = &array->buffers[2];
    int64_t start, size;
    i += array->offset;
    if (width == sizeof(nock_view)) {
        const nock_view *view = (const nock_view *)(const void *)array->buffers[1].data + i;
        size = view->size;
        buffer = size > NOCK_VIEW_INLINE ? &array->variadic[view->buffer] : &array->buffers[1];
        start =
            size > NOCK_VIEW_INLINE ? view->offset : i * width + (int)offsetof(nock_view, bytes);
    } else {
        start = nock_load_offset(array->buffers[1].data, width, i);
        size = nock_load_offset(array->buffers[1].data, width, i + 1) - start;
    }
    *end = (const char *)buffer->data + buffer->size;
    return (nock_bytes){(const char *)buffer->data + start, size};
}

/* Defines an array for `text_formatters`. They try `put(out, text)` on text of up to
 * NOCK_SHORT_TEXT bytes, of which that many can be read. It returns the end of what it wrote, or
 * NULL to leave the text to the dialect's `put_text`. */
#define NOCK_TEXT_FORMATTERS(name, put)                                                            \
    NOCK_TEXT_FORMATTER(name##_utf8, put, 4)                                                       \
    NOCK_TEXT_FORMATTER(name##_large_utf8, put, 8)                                                 \
    NOCK_TEXT_FORMATTER(name##_utf8_view, put, 16)                                                 \
    static nock_formatter_fn *const name[] = {name##_utf8, name##_large_utf8, name##_utf8_view}

#define NOCK_TEXT_FORMATTER(name, put, width)                                                      \
    static char *name(nock_text_buffer *buffer, char *out, const nock_formatter *formatter,        \
                      const nock_array *array, int64_t i) {                                        \
        const char *end;                                                                           \
        nock_bytes text = nock_text_at(array, i, width, &end);                                     \
        char *written =                                                                            \
            NOCK_LIKELY(text.size <= NOCK_SHORT_TEXT && end - text.data >= NOCK_SHORT_TEXT)        \
                ? put(out, text)                                                                   \
                : NULL;                                                                            \
        return NOCK_LIKELY(written) ? written : formatter->put_text(buffer, out, text, end);       \
    }

#endif
