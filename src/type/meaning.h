/* What the metadata values of other libraries say, and which parts describe only one file.
 *
 * Those parts are of two kinds. Facts about the rows (a pandas index range, a Hugging Face
 * fingerprint, splits and sizes, a geo bounding box and list of geometry types) are removed once
 * more rows make them untrue. Facts about the writer (its name and version) do no harm. */
#ifndef NOCK_TYPE_MEANING_H
#define NOCK_TYPE_MEANING_H

#include "base/memory.h"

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

/* Whether two values of the key agree. If they do, `*combined` becomes the value for the rows of
 * both, to be freed with nock_free(), or NULL if `first` is right as it is.
 *
 * For a join, that value does not depend on which is first. When `appending`, `first` changes only
 * if it would mislead a reader, since a change means rewriting the target. */
bool nock_meaning_combine(nock_meaning meaning, nock_bytes first, nock_bytes second, bool appending,
                          char **combined, nock_error *err);

#endif
