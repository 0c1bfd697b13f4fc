/* The steps that copy slots into a builder. A step for a nested type calls the steps again for its
 * children.
 *
 * The steps check neither bounds nor types, and expect the source's dictionaries to be merged
 * already. A step that fails may leave children longer than their parent accounts for; the caller
 * then uses nock_builder_rewind(), which works from the parent's own slots. */
#ifndef NOCK_BUILD_CORE_PUT_H
#define NOCK_BUILD_CORE_PUT_H

#include "build/core/state.h"

/* These append slots. A blank is a slot with no source: a null (NOCK_ROW_NULL), or the placeholder
 * that build/canonical.h calls filler (NOCK_ROW_FILLER). Any of `rows` may be a blank too. */

bool nock_put_range(nock_builder *builder, const nock_array *source, int64_t start, int64_t count,
                    nock_error *err);
bool nock_put_blanks(nock_builder *builder, int64_t blank, int64_t count, nock_error *err);
bool nock_put_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t count, nock_error *err);

/* Replaces the rows whose bits are set. */
static inline void nock_blank_rows(int64_t *rows, int64_t count, const uint64_t *bits,
                                   int64_t blank) {
    for (int64_t i = 0; i < count; i += 64)
        for (uint64_t word = bits[i >> 6]; word; word &= word - 1)
            rows[i + nock_trailing_zeros(word)] = blank;
}

/* The member that a union's blank selects, or -1 with an error if it has none. */
int nock_blank_member(nock_builder *builder, int64_t blank, nock_error *err);

/* The rest fill slots that the caller has claimed. The caller sets the length and marks nulls. */

bool nock_put_string_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count, nock_error *err);
bool nock_put_string(nock_builder *builder, nock_bytes value, nock_error *err);

/* Copies a range between arrays with offsets, and leaves out the bytes under its nulls. */
bool nock_put_valid_strings(nock_builder *builder, const nock_array *source, int64_t start,
                            int64_t count, nock_error *err);

/* Copies the listed rows of an array of runs, or if `rows` is NULL a range. */
bool nock_put_runs(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t start, int64_t count, nock_error *err);

/* Repeats a slot of `values`, or if that is NULL a blank. */
bool nock_put_run(nock_builder *builder, const nock_array *values, int64_t slot, int64_t count,
                  nock_error *err);

/* Adds the ends of runs whose values have been appended to child 1. */
bool nock_put_run_ends(nock_builder *builder, const int64_t *ends, int64_t count, nock_error *err);

#endif
