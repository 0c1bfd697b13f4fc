/* What inference learns of JSON: a tree with a shape for each place in the rows at which values
 * stand. The shapes of blocks and of files merge, and give the types that all rows would give. */
#ifndef NOCK_JSON_READ_SHAPE_H
#define NOCK_JSON_READ_SHAPE_H

#include "text/read/facts.h"
#include "text/read/reader.h"
#include "json/read/keys.h"
#include "json/read/tokens.h"

typedef enum nock_shape_kind {
    NOCK_SHAPE_BOOL,
    NOCK_SHAPE_NUMBER,
    NOCK_SHAPE_STRING,
    NOCK_SHAPE_ARRAY,
    NOCK_SHAPE_OBJECT,
    NOCK_SHAPE_KINDS
} nock_shape_kind;

typedef struct nock_shape {
    nock_json_key key;
    /* Only while a block is surveyed: its flat values, of which the last few are not sorted yet. */
    nock_json_tokens *tokens;
    int64_t token_count;

    int64_t counts[NOCK_SHAPE_KINDS], first_lines[NOCK_SHAPE_KINDS];
    int64_t non_finite_strings;         /* it falls behind once there is any other string */
    nock_text_facts *numbers, *strings; /* NULL while there are none */
    struct nock_shape *elements;        /* of the arrays; may be NULL */
    nock_json_keys members;             /* of the objects; each is a shape */
    int64_t filled_objects, member_total;
    bool wants_decimal; /* only while a block is surveyed: strings count as numbers */
    bool is_map;        /* the keys are data and not names, so no members are kept */
} nock_shape;

/* The findings about some rows. */
typedef struct nock_shapes {
    nock_shape row;
    int64_t count; /* of all the members in it */
    int64_t most;  /* the limit on that */
} nock_shapes;

/* The rules by which strings may be dates and times. Numbers go by zeroed rules. */
static inline nock_text_rules nock_json_string_rules(const nock_text_reader *reader) {
    return (nock_text_rules){.dates_only = true, .date_format = reader->rules.date_format};
}

/* A member of a name that is new. It returns NULL without an error if that turns `object` into a
 * map. */
nock_shape *nock_shape_add_member(nock_shapes *shapes, nock_shape *object, nock_bytes name,
                                  nock_error *err);

/* Whether the keys of the objects so far hardly repeat. */
bool nock_shape_looks_like_map(const nock_shape *shape);

/* These three are nock_text_format's `survey`, `merge` and `free_findings`. */
int64_t nock_json_survey(const nock_text_reader *reader, const nock_text_block *block,
                         bool in_array, const nock_type_choice *choices, void **findings,
                         nock_error *err);
bool nock_shapes_merge(void **into, const void *from, nock_error *err);
void nock_shapes_free(void *shapes);

/* Whether the last of the user's choices for a column is the word `decimal`. */
bool nock_json_wants_decimal(const nock_type_choice *choices, const char *column);

/* The schema of the reader's findings. It tells the user of what became text unexpectedly.
 * `choices` are the option `types`. */
nock_schema *nock_shapes_schema(const nock_text_reader *reader, const nock_type_choice *choices,
                                nock_error *err);

#endif
