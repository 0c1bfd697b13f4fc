/* Filling columns from JSON: a tree with a node for each array of a plain type (text/read/plain.h).
 * columns.c makes and finishes it, fill.c walks the text, and values.c converts the flat values.
 *
 * A field lags behind its struct until its key next appears, and then catches up with nulls. So an
 * object costs time only for the keys that it has. */
#ifndef NOCK_JSON_READ_COLUMNS_H
#define NOCK_JSON_READ_COLUMNS_H

#include "text/read/column.h"
#include "json/read/shape.h"

typedef enum nock_json_role {
    NOCK_JSON_FLAT,
    NOCK_JSON_LIST, /* or a map */
    NOCK_JSON_STRUCT,
    NOCK_JSON_UNWANTED
} nock_json_role;

typedef struct nock_json_column {
    nock_json_key key;
    int64_t length;
    nock_json_role role;
    /* An unwanted column has only the members above. */
    bool is_inferred, embeds_json, is_map_key;
    const nock_type *type;
    const struct nock_json_column *parent;

    /* Of a list or struct. A list's elements are its one child, whose name is empty. */
    nock_json_keys children;
    nock_vector ends;     /* int32 items */
    nock_vector validity; /* as far as the last null */
    int64_t null_count;

    /* Of a flat column. The slots that `values` lacks wait as tokens until those are full. */
    uint64_t missing;
    bool has_escapes; /* earlier strings had some, so later ones are likely to */
    nock_text_column values;
    nock_json_tokens tokens;
} nock_json_column;

typedef struct nock_json_filler {
    nock_json_walk walk;
    nock_json_column root;
    nock_text_rules rules;
    bool allows_embedding;   /* CSV has none, whatever the fields say */
    bool is_guessed;         /* inferred types came from other rows than these */
    bool keeps_codes;        /* as in nock_text_column, for the columns that are added next */
    int64_t null_bytes_left; /* that nulls for missing keys may still take */
    const nock_json_column *misfit; /* the column that the error is about, or NULL */
} nock_json_filler;

/* Starts the walk, with `root` as a struct without fields. Free the filler after a failure too. */
bool nock_json_filler_start(nock_json_filler *filler, nock_bytes text, const nock_limits *limits,
                            nock_error *err);
void nock_json_filler_free(nock_json_filler *filler);

/* Gives `parent` a child for a field of a plain type, or an unwanted one for NULL. `shape` is NULL
 * unless the type was inferred. `expected` is about how many slots it will have, or 0. */
nock_json_column *nock_json_add_column(nock_json_filler *filler, nock_json_column *parent,
                                       nock_bytes name, const nock_field *field,
                                       const nock_shape *shape, int64_t expected);

/* About how many bytes a slot of a plain type takes, if its texts are empty. `shape` may be NULL.
 */
double nock_json_slot_bytes(const nock_type *type, const nock_shape *shape);

/* Fills `root` with the rows of the block that the walk is over. Returns how many, or -1. */
int64_t nock_json_fill_rows(nock_json_filler *filler, const nock_text_block *block, bool in_array);

/* A step of the walk (marks.h). It takes the value at `at`, and returns the mark that ends it. */
nock_json_mark *nock_json_fill_value(nock_json_filler *filler, nock_json_column *column,
                                     const char *at, nock_json_mark *next);

/* The next three fail as a step does. */

/* Appends nulls up to `length` slots. */
bool nock_json_fill_nulls(nock_json_filler *filler, nock_json_column *column, int64_t length);

/* Converts the tokens that wait. */
bool nock_json_convert_tokens(nock_json_filler *filler, nock_json_column *column);

/* The column as an array of `length` slots, with an arena of its own. */
nock_array *nock_json_column_finish(nock_json_filler *filler, nock_json_column *column,
                                    int64_t length);

/* Fails because the value at `at` is not of a kind that the column takes, and returns NULL. */
NOCK_COLD void *nock_json_refuse_kind(nock_json_filler *filler, const nock_json_column *column,
                                      const char *at);

nock_json_path nock_json_column_path(const nock_json_column *column);

#endif
