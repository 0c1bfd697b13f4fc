/** @file
 * Keeping the rows that meet a condition, such as
 * `fare > 10 and city in ('Oslo', 'Lima') and at >= '2024-03-01'`.
 *
 * A test is a column and one of: `= != <> < <= > >=` with a literal, `[not] in (...)`,
 * `[not] like '...'` and `is [not] null`. Tests are joined by `and`, `or`, `not` and brackets,
 * which nest at most 64 deep. A row is kept if the condition is true under SQL's rules for null.
 * docs/reshaping.md says how names and literals are read.
 *
 * A mistake in the condition is NOCK_MISUSE, or its case NOCK_NO_SUCH_COLUMN, and the message gives
 * its position.
 */
#ifndef NOCK_WHERE_H
#define NOCK_WHERE_H

#include <nock/stream.h>

NOCK_BEGIN_C

/** An adapter (see adapters.h) that gives the rows for which `condition` is true, and no empty
 * batch. NULL keeps every row. The text is needed only during the call. */
NOCK_API nock_stream *nock_stream_where(nock_stream *stream, const char *condition,
                                        nock_error *err);

/** The same for one batch, whose metadata the result keeps. It may have no rows. */
NOCK_API nock_batch *nock_batch_where(const nock_batch *batch, const char *condition,
                                      nock_error *err);

NOCK_END_C
#endif
