/* Dictionaries that grow: by deltas, or by merging others into them. */
#ifndef NOCK_BUILD_DICTIONARY_H
#define NOCK_BUILD_DICTIONARY_H

#include "build/core/dictionary.h"
#include "type/path.h"

/* Adds all of `values` at the end, repeats too, whatever the index type can reach. */
bool nock_merger_extend(nock_merger *merger, const nock_array *values, nock_error *err);

typedef enum nock_merge {
    NOCK_MERGE_FAILED, /* the error is set */
    NOCK_MERGE_DONE,
    NOCK_MERGE_OVERFLOWS, /* the index type cannot count the entries; nothing changed */
    NOCK_MERGE_DISORDERS /* it would state an order that neither dictionary does; nothing changed */
} nock_merge;

/* Adds the entries of `values` that are new, in order. `*map` then gives the merged position of
 * each entry, until the next call, or is NULL if none moved. A dictionary that begins with the
 * merged one is taken as it is, without a copy. Meeting the last dictionary again, or a longer
 * state of it, costs only its new entries. */
nock_merge nock_merger_merge(nock_merger *merger, const nock_array *values, const int64_t **map,
                             nock_error *err);

/* A dictionary array with the same rows over `values`, its indices sent through `map` and zero
 * under nulls. A NULL map shares the indices. */
nock_array *nock_dictionary_remap(const nock_array *array, const int64_t *map,
                                  const nock_array *values, nock_error *err);

/* The same rows over only the entries that they use, in the order that those had. */
nock_array *nock_dictionary_prune(const nock_array *array, nock_error *err);

/* Gives a reference to the array that is to stand for a dictionary array. */
typedef nock_array *nock_dictionary_change(void *context, const nock_array *array,
                                           const nock_type *type, const nock_path *path,
                                           nock_error *err);

/* A copy of a nested array that holds dictionaries, in which `change` has replaced each, depth
 * first. `type` has the shape of the array's, and `change` gets its parts. */
nock_array *nock_change_dictionaries(const nock_array *array, const nock_type *type,
                                     const nock_path *path, nock_dictionary_change *change,
                                     void *context, nock_error *err);

#endif
