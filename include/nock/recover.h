/** @file
 * Saving what is whole in a truncated, footerless or damaged file or stream.
 */
#ifndef NOCK_RECOVER_H
#define NOCK_RECOVER_H

#include <nock/reader.h>
#include <nock/writer.h>

NOCK_BEGIN_C

/** What a recovery saved and what it could not. */
typedef struct nock_recovery {
    int64_t rows, batches;
    int64_t lost_batches; /**< Those that were found, but are damaged or of another schema. */
    int64_t lost_bytes;
    nock_reserved reserved[4];
} nock_recovery;

/** The whole, valid batches of a source, which is never changed. `*report` is complete when the
 * stream has ended and must live as long. Of the options, only `limits`, `threads` and
 * `drop_metadata` count. The metadata of glued parts is joined as nock_stream_chain() describes.
 *
 * Rows that an append or a recording never committed are left out, and do not count as lost. The
 * stream ends with NOCK_INVALID if it has saved no row of a source that seems to have had some. */
NOCK_API nock_stream *nock_salvage(nock_source source, const nock_read_options *options,
                                   nock_recovery *report, nock_error *err);

/** Writes what nock_salvage() finds to a sink, which must not be the source's file. If that
 * fails, nothing is published. */
NOCK_API bool nock_recover(nock_source source, nock_sink sink, const nock_write_options *options,
                           nock_recovery *report, nock_error *err);

NOCK_END_C
#endif
