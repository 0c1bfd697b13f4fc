/* The metadata of a table whose rows come from several inputs.
 *
 * Some metadata gives values their meaning: any on a field, at any depth, and the schema keys
 * `huggingface`, `pandas` and `geo`. Inputs must agree on it. An input without a `pandas` key
 * states nothing and so agrees, unless the other has a named index range; any other missing key
 * disagrees. type/meaning.h says which parts of those three keys do not count. */
#ifndef NOCK_TYPE_JOIN_H
#define NOCK_TYPE_JOIN_H

#include "base/vector.h"
#include "type/meaning.h"

/* The schema without the entries that have one of `keys`, in its own metadata and in that of its
 * fields at any depth. NULL ends the list. If `keys` is NULL or no entry goes, the result is
 * `schema`, retained. */
nock_schema *nock_schema_drop_metadata(const nock_schema *schema, const char *const *keys,
                                       nock_error *err);

/* Footer metadata, as a schema, without the entries that describe the batches of only the file that
 * has them. No other file may have those, nor the same one after an append. */
nock_schema *nock_footer_to_pass_on(nock_metadata footer, nock_error *err);

/* Fails with NOCK_METADATA_DIFFERS if the metadata of a field that both have disagrees. The types
 * may differ. If the first `is_settled`, the rows of the second are cast to it. The other calls
 * here need equal columns, which type/align.h gives. */
bool nock_fields_check_meaning(const nock_type *first, const nock_type *second, bool is_settled,
                               nock_error *err);

/* The schema of the rows of both, or `first`, retained, if that is right as it is. Fails with
 * NOCK_SCHEMA_DIFFERS or NOCK_METADATA_DIFFERS. Folded over many schemas, it gives the same entries
 * whatever their order, but for a pandas index range, which must go on from one to the next.
 *
 * Other schema entries stay only if both have them with equal values. The key of each that is left
 * out is appended to `left_out`, followed by a NUL, unless it is there already. `left_out` may be
 * NULL. */
nock_schema *nock_schema_join(const nock_schema *first, const nock_schema *second,
                              nock_vector *left_out, nock_error *err);

/* The schema that `target` needs once rows of `incoming` are appended, with the same refusals. The
 * target's other entries stay. The result is `target`, retained, unless it states something that
 * the new rows make untrue, or lacks the `pandas` key that they have; then the target must be
 * rewritten with the result. */
nock_schema *nock_schema_for_append(const nock_schema *target, const nock_schema *incoming,
                                    nock_error *err);

/* The same refusals for a consumer that stores no metadata, to which index ranges do not matter. */
bool nock_schema_check_meaning(const nock_schema *first, const nock_schema *second,
                               nock_error *err);

/* For each entry of the metadata of `first`, whether it is untrue once the rows of `later` follow.
 * Free the result with nock_free(). */
bool *nock_schema_find_untrue(const nock_schema *first, const nock_schema *later, nock_error *err);

/* A schema of some of another's fields, and its metadata. The `geo` key loses the other columns,
 * since it must name only those that are there; pandas and `datasets` pass over such entries. */
nock_schema *nock_schema_of_selection(const nock_field *fields, int64_t count,
                                      nock_metadata metadata, nock_error *err);

/* The same with all three keys made true of the fields, as nock_meaning_reshape() describes. */
nock_schema *nock_schema_of_reshaping(const nock_field *fields, int64_t count,
                                      nock_metadata metadata, nock_column_change change,
                                      nock_error *err);

/* The schema for some of the rows; nock_meaning_slice() describes the arguments. */
nock_schema *nock_schema_for_slice(const nock_schema *schema, int64_t start, int64_t count,
                                   int64_t total, bool *loses_index, nock_error *err);

#endif
