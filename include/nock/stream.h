/** @file
 * Streams: a schema and a way to get the next batch. One thread uses a stream at a time.
 */
#ifndef NOCK_STREAM_H
#define NOCK_STREAM_H

#include <nock/batch.h>

NOCK_BEGIN_C

/** Returns a reference to the next batch, or NULL at the end or after setting `err`. */
typedef nock_batch *nock_next_fn(void *context, nock_error *err);

/** A stream of the batches that `next` gives; one that does not match `schema` is an error.
 * `release` may be NULL. It is called once, when the stream is released or if this call fails. */
NOCK_API nock_stream *nock_stream_create(const nock_schema *schema, nock_next_fn *next,
                                         void (*release)(void *context), void *context,
                                         nock_error *err);

/** A stream over batches that exist already. It keeps its own references to them. */
NOCK_API nock_stream *nock_stream_of(const nock_schema *schema, const nock_batch *const *batches,
                                     int64_t count, nock_error *err);

/** The schema of every batch. */
NOCK_API const nock_schema *nock_stream_schema(const nock_stream *stream);

/** The next batch, which outlives the stream, or NULL at the end or on an error. A stream that has
 * failed gives the same error from then on, never a clean end. */
NOCK_API nock_batch *nock_stream_next(nock_stream *stream, nock_error *err);

/** The metadata in the footer of the file that a stream comes from; of several, what they agree on.
 */
NOCK_API nock_metadata nock_stream_footer_metadata(const nock_stream *stream);

/** For a program that stores a stream's batches under the schema `written`, after each batch: fails
 * with NOCK_METADATA_DIFFERS if a part that is glued to the input has made an entry of its metadata
 * untrue. nock_write() and nock_writer_drain() do this themselves. */
NOCK_API bool nock_stream_check_metadata(const nock_stream *stream, const nock_schema *written,
                                         nock_error *err);

/** How far a stream has come in what it reads. All is zero for a stream that reads no source. */
typedef struct nock_progress {
    int64_t input;    /**< Which of several is being read. */
    int64_t position; /**< The byte of that input at which the latest batch ends. */
    bool is_live;     /**< It is a pipe or the like, so the next batch may be long in coming. */
    /** From nock_read_all(): its inputs, with each folder counted as its files, and the name of the
     * one that is being read, which may be NULL and lasts as long as the stream. */
    int64_t input_count;
    const char *name;
    nock_reserved reserved[2];
} nock_progress;

/** The progress after the latest batch. */
NOCK_API nock_progress nock_stream_progress(const nock_stream *stream);

/** Ends the stream, read to its end or not. */
NOCK_API void nock_stream_release(nock_stream *stream);

NOCK_END_C
#endif
