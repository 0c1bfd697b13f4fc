/* Copying slots from arrays into a builder, which lays them out as build/canonical.h describes.
 *
 * These calls check neither bounds nor types, and keep nulls where a field is `not null`. A source
 * has the builder's type, except that outside dictionaries and runs, at any depth,
 * - text and binary may have any encoding, fixed_size_binary included, and
 * - a list may have any layout (but only a map goes into a map).
 * Binary that is not UTF-8, or a value of the wrong size for a fixed one, is then NOCK_INVALID.
 * A call that fails leaves the builder as it was. nock_builder_finish() gives the array. */
#ifndef NOCK_BUILD_COPY_H
#define NOCK_BUILD_COPY_H

#include "build/core/builder.h"

bool nock_builder_append_range(nock_builder *builder, const nock_array *source, int64_t start,
                               int64_t count, nock_error *err);

bool nock_builder_gather(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, nock_error *err);

/* Gathers the rows that an array of integers, or a dictionary array's indices, name. A null index
 * gives a null. Decoding a dictionary is nock_builder_take(builder, a->dictionary, a, err). */
bool nock_builder_take(nock_builder *builder, const nock_array *source, const nock_array *indices,
                       nock_error *err);

/* Gathers the rows where a bool array is true and not null. */
bool nock_builder_filter(nock_builder *builder, const nock_array *source, const nock_array *mask,
                         nock_error *err);

/* After one of those failed: how many rows of that call came before the first that does not fit,
 * or -1 if memory or the limit ran out. The message itself names no row. */
int64_t nock_builder_failed_row(const nock_builder *builder);

/* Appends rows up to the first that does not fit, and returns how many. The error is set if that
 * is not all of them, or if dictionaries do not merge. */
int64_t nock_builder_append_fitting(nock_builder *builder, const nock_array *source, int64_t start,
                                    int64_t count, nock_error *err);

#endif
