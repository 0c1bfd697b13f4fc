/* Adding to a builder's dictionaries, for the appends in this folder. */
#ifndef NOCK_BUILD_MERGE_H
#define NOCK_BUILD_MERGE_H

#include "build/core/state.h"
#include "build/dictionary.h"

/* Readies the builder for slots of `source` by merging all its dictionaries. This comes before any
 * step of core/put.h, so that the entries of a dictionary do not depend on which rows are taken. */
bool nock_builder_prepare(nock_builder *builder, const nock_array *source, nock_error *err);

/* Merges `values` into the dictionary of a dictionary builder. */
bool nock_builder_merge(nock_builder *builder, const nock_array *values, nock_error *err);

/* What intern.c shares with merge.c. */

/* Enters every entry in the hash table. `entries` comes from nock_merger_peek(). */
bool nock_merger_index(nock_merger *merger, const nock_array *entries, nock_error *err);

/* The position of a value among indexed entries, or -1. During a merge, positions past the count
 * stand for the fresh slots of the lookup's array. */
int64_t nock_merger_find(nock_merger *merger, const nock_array *entries, const nock_lookup *value);

/* Brings every entry into the builder of entries, before more are added there. */
bool nock_merger_own_entries(nock_merger *merger, nock_error *err);

/* Appends the listed rows of `values`, or if `rows` is NULL a range, to the builder of entries. On
 * failure nothing changes. */
bool nock_merger_copy(nock_merger *merger, const nock_array *values, const int64_t *rows,
                      int64_t start, int64_t count, nock_error *err);

/* Adds a mark if the dictionary has more than `entries`. The caller reserves room for the mark
 * before the dictionary changes, so this cannot fail. */
void nock_builder_mark_growth(nock_builder *builder, int64_t entries, int64_t row, nock_error *err);

/* Fails with NOCK_DICTIONARY_FULL. */
bool nock_builder_fail_full(nock_builder *builder, nock_error *err);

#endif
