/* A type made ready to print: a tree of functions with their punctuation and keys worked out. It
 * holds nothing of any array, so it serves every batch and thread. */
#ifndef NOCK_TEXT_FORMATTER_H
#define NOCK_TEXT_FORMATTER_H

#include "array/array.h"
#include "text/strings.h"

#include <nock/tensor.h>

typedef struct nock_formatter nock_formatter;

/* Writes a slot that the array's bitmap marks valid. The caller has checked the pen's room. */
typedef char *nock_spell_fn(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                            const nock_array *array, int64_t i);

/* Punctuation that is copied as one word. */
typedef struct nock_token {
    char text[7];
    uint8_t size;
} nock_token;

enum { NOCK_SHORT_LABEL = 32 };

struct nock_formatter {
    nock_spell_fn *spell;
    /* What comes before this child in its parent: a comma, a key. A long one is in `long_label`. */
    int64_t label_size;
    char label[NOCK_SHORT_LABEL];
    nock_token null, open, close;
    nock_style style;
    int quotes;      /* around a date or the like */
    uint32_t serial; /* tells dictionaries and runs apart in a pen's memory */
    nock_formatter *children;
    int64_t child_count;
    char *long_label;
    nock_tensor_shape *shape;
};

/* For the values of `type`. `formatter` is zeroed, and is to be freed after a failure too. */
bool nock_formatter_init(nock_formatter *formatter, const nock_type *type, nock_style style,
                         nock_error *err);

/* For the rows of a struct as lines of JSON or CSV, each with its line end. */
bool nock_formatter_init_rows(nock_formatter *formatter, const nock_type *type, nock_style style,
                              nock_error *err);

void nock_formatter_free(nock_formatter *formatter);

/* The function for a formatter whose style and shape are set. */
nock_spell_fn *nock_spell_function(const nock_type *type, const nock_formatter *formatter);

/* Writes rows [start, stop) of a struct without nulls. Returns the row before which a stopped pen
 * ended, or `stop`; `*out` and the pen's count of formulas then cover only the rows before it. */
int64_t nock_spell_rows(nock_text_buffer *pen, char **out, const nock_formatter *formatter,
                        const nock_array *rows, int64_t start, int64_t stop);

NOCK_INLINE char *nock_put_token(char *out, const nock_token *token) {
    int size = token->size;
    memcpy(out, token, sizeof *token);
    return out + size;
}

/* Writes any slot. The caller has checked the pen's room. */
NOCK_INLINE char *nock_spell(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                             const nock_array *array, int64_t i) {
    if (NOCK_UNLIKELY(!nock_bit_valid(array, i))) return nock_put_token(out, &formatter->null);
    return formatter->spell(pen, out, formatter, array, i);
}

static inline bool nock_type_is_uuid(const nock_type *type) {
    return type->extension && strcmp(type->extension, "arrow.uuid") == 0 &&
           type->id == NOCK_FIXED_SIZE_BINARY && type->width == 16;
}

#endif
