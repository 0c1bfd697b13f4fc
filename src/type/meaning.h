/* What the metadata values of other libraries say, and which parts describe only one file.
 *
 * Those parts are of two kinds. Facts about the rows (a pandas index range, a Hugging Face
 * fingerprint, splits and sizes, a geo bounding box and list of geometry types) are corrected or
 * removed once more rows make them untrue. Facts about the writer (its name and version) do no
 * harm. */
#ifndef NOCK_TYPE_MEANING_H
#define NOCK_TYPE_MEANING_H

#include "type/path.h"
#include "type/type.h"

/* The schema keys whose values must agree. */
typedef enum nock_meaning {
    NOCK_MEANING_HUGGINGFACE,
    NOCK_MEANING_PANDAS,
    NOCK_MEANING_GEO,
    NOCK_MEANING_COUNT
} nock_meaning;

extern const char *const nock_meaning_keys[NOCK_MEANING_COUNT];

/* Whether two values are the same bytes, or equal JSON objects or arrays. */
bool nock_metadata_values_equal(nock_bytes a, nock_bytes b, nock_error *err);

/* Why two values are put together. */
typedef enum nock_combining {
    NOCK_COMBINE_JOIN,   /* but for a pandas range, the result does not depend on which is first */
    NOCK_COMBINE_APPEND, /* the first changes only if it would mislead, as that takes a rewrite */
    NOCK_COMBINE_COMPARE /* nothing is stored, so facts about the rows do not matter */
} nock_combining;

/* The value of a key for some rows. */
typedef struct nock_combined {
    bool is_changed; /* if not, the first value is right as it is */
    char *value;     /* to be freed with nock_free(); NULL if the key is to go */
} nock_combined;

/* The value of the key for the rows of both schemas, which have equal columns. What it says of
 * columns that they lack does not count. Fails with NOCK_METADATA_DIFFERS. */
nock_combined nock_meaning_combine(nock_meaning meaning, const nock_schema *first,
                                   const nock_schema *second, nock_combining how, nock_error *err);

/* How a schema's columns came about, beside that some may have been left out. */
typedef struct nock_column_change {
    const char *name;           /* of a column that has new values; may be NULL */
    bool replaces;              /* that column had the name already */
    const nock_schema *renames; /* the schema before columns were renamed; may be NULL */
} nock_column_change;

/* The value of the key after the change, without what it says of columns that the schema lacks.
 * A replaced column keeps only its `pandas` entry, which nock_schema_restate() must then see. */
nock_combined nock_meaning_reshape(nock_meaning meaning, const nock_schema *schema,
                                   nock_column_change change, nock_error *err);

bool nock_schema_has_named_range(const nock_schema *schema, nock_error *err);

/* The rows that such a range is for, or -1. */
int64_t nock_schema_named_range_length(const nock_schema *schema, nock_error *err);

/* The value of the key for `count` rows from `start` on, out of `total`, which is -1 if unknown.
 * Sets `*loses_index` if it has to remove a named pandas range. */
nock_combined nock_meaning_slice(nock_meaning meaning, const nock_schema *schema, int64_t start,
                                 int64_t count, int64_t total, bool *loses_index, nock_error *err);

/* Fails with NOCK_METADATA_DIFFERS. `path` leads to the field that has the key, or is NULL. */
bool nock_meaning_refuse(const nock_path *path, nock_bytes key, bool both_have_it, nock_error *err);

#endif
