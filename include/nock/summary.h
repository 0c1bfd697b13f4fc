/** @file
 * What a table holds: the nulls, bounds, mean and distinct values of each column.
 *
 * Values count as a reader sees them: through dictionaries, runs and unions, and as null below a
 * null struct. Numbers and times are ordered by value, with -0.0 before 0.0, and text and bytes by
 * their bytes, in an ordered dictionary too. NaN is no bound. Lists, maps, structs, unions and
 * intervals with days have no order. docs/summaries.md has the details.
 */
#ifndef NOCK_SUMMARY_H
#define NOCK_SUMMARY_H

#include <nock/text.h>
#include <nock/values.h>

NOCK_BEGIN_C

/** How to summarize. */
typedef struct nock_summary_options {
    /** Adds the columns `count`, `histogram`, `most_common` and `most_common_count`. */
    bool distributions;
    /** Threads at work, the caller's included. 1 starts none; 0 means one a core, at most 8. */
    int threads;
    /** The bytes that all columns together may keep to count distinct values, beyond 64 KiB each; 0
     * means 1 GiB. When they are used up, those that keep most go over to an estimate early. */
    int64_t memory;
    nock_reserved reserved[14];
} nock_summary_options;

/** Reads the rest of a stream, which the caller still releases, and gives a row for each column
 * and struct field. The same batches always give the same result.
 *
 * | column | type | holds |
 * |---|---|---|
 * | `column` | utf8 | the name; `a.b` for a struct's field |
 * | `type` | utf8 | as nock_type_text() gives it |
 * | `nulls` | int64 | |
 * | `min`, `max` | utf8 | the exact bounds as text, or null if there are none |
 * | `mean` | float64 | of numbers and bools; otherwise null |
 * | `distinct` | int64 | the different values, null aside; exact up to 100,000 |
 * | `estimated` | bool | `distinct` is an estimate, within 2% |
 *
 * With `distributions`, these follow:
 *
 * | column | type | holds |
 * |---|---|---|
 * | `count` | int64 | the values that are not null |
 * | `histogram` | struct of `start`, `width` and `counts` | of finite numbers, bools and times |
 * | `most_common` | utf8 | of text; null if no value is known to repeat |
 * | `most_common_count` | int64 | how often it occurs; at least that often, if `estimated` |
 *
 * A histogram has up to 256 exact `counts`. Bin `i` begins at `start + i * width`, for times in the
 * type's unit. The first bin holds the least value, and the last the greatest. */
NOCK_API nock_batch *nock_summarize(nock_stream *stream, const nock_summary_options *options,
                                    nock_error *err);

/** A summary that was made with `distributions` as a table for people, with a small histogram or
 * the most common text in each row. Of the options, `width` and `color` count. Free the result with
 * nock_free(). */
NOCK_API char *nock_summary_text(const nock_batch *summary, const nock_text_options *options,
                                 nock_error *err);

/** The nulls and the bounds of one array. */
typedef struct nock_value_bounds {
    int64_t nulls;
    /** Where the values lie, behind any dictionary or runs, for the getters of values.h. Their
     * `array` is lent, and is NULL if there is no bound. */
    nock_place min, max;
    nock_reserved reserved[3];
} nock_value_bounds;

/** Finds them. After a failure `bounds` is zero. */
NOCK_API bool nock_array_bounds(const nock_array *array, nock_value_bounds *bounds,
                                nock_error *err);

NOCK_END_C
#endif
