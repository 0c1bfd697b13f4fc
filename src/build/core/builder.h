/* What the library's own code can do with a builder as a whole. */
#ifndef NOCK_BUILD_CORE_BUILDER_H
#define NOCK_BUILD_CORE_BUILDER_H

#include "array/array.h"

#include <nock/builder.h>

/* In a list of rows to gather: a null, and the filler that lies under a null parent. */
enum { NOCK_ROW_NULL = -1, NOCK_ROW_FILLER = -2 };

/* The bytes that the builder's values take, counted as in array/size.h. `with_entries` adds the
 * dictionary entries that were copied in since the last finish. */
int64_t nock_builder_size(const nock_builder *builder, bool with_entries);

/* From this call on, a size above `bytes` is NOCK_LIMIT, and is refused before it is allocated. */
void nock_builder_set_limit(nock_builder *builder, int64_t bytes);

/* The slots so far as an array without an arena, which is valid until the builder next changes. */
const nock_array *nock_builder_peek(nock_builder *builder);

/* The slots so far as an array that shares the builder's memory. The builder may go on growing
 * while other threads read the array, but may not be truncated to less than it. */
nock_array *nock_builder_snapshot(nock_builder *builder, nock_error *err);

/* nock_builder_finish() for a builder that is known to hold no unfinished nested value. */
nock_array *nock_builder_finish_unchecked(nock_builder *builder, nock_error *err);

/* Drops the slots from `length` on, and whatever children hold beyond the remaining ones. */
void nock_builder_rewind(nock_builder *builder, int64_t length);

/* Rewinds, and also drops the dictionary entries that came with those slots. */
void nock_builder_undo(nock_builder *builder, int64_t length);

/* Empties the builder and frees its buffers. */
void nock_builder_reset(nock_builder *builder);

/* Puts the column that the last error arose in before its message, and `row` unless that is
 * negative. Returns false. */
bool nock_builder_locate_error(nock_builder *builder, int64_t row, nock_error *err);

#endif
