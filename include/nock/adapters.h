/** @file
 * Stream adapters: each takes a stream and gives another, whatever the batches come from.
 *
 * An adapter takes its input over, even if it fails, so calls can be nested and only the outermost
 * stream is released. It reads no batch before one is asked of it.
 */
#ifndef NOCK_ADAPTERS_H
#define NOCK_ADAPTERS_H

#include <nock/memory.h>
#include <nock/stream.h>

NOCK_BEGIN_C

/** Only these columns, in this order. The names are ended by NULL; no list at all means all. They
 * may be `a.b` or `#N`, as reshape.h describes. */
NOCK_API nock_stream *nock_stream_select(nock_stream *stream, const char *const *columns,
                                         nock_error *err);

/** A half-open range of rows. A negative bound counts from the end, and a `stop` of INT64_MAX
 * means the end itself. */
typedef struct nock_row_range {
    int64_t start, stop;
} nock_row_range;

/** The same rows of a table that has `total`, with bounds from 0 to `total`. */
NOCK_API nock_row_range nock_row_range_resolve(nock_row_range rows, int64_t total);

/** Only the rows in a range. It stops reading at the last of them. For a negative bound it reads to
 * the end, and meanwhile holds the batches of that many rows. A named pandas index range is cut to
 * fit; it then reads to the end too, and fails if the range was for another number of rows. */
NOCK_API nock_stream *nock_stream_slice(nock_stream *stream, nock_row_range rows, nock_error *err);

/** The type that one column is to be read as. */
typedef struct nock_type_choice {
    const char *column;
    const char *type; /**< Type text; for a column with decimals also `int64` or `decimal`. */
} nock_type_choice;

/** Which types to convert to; docs/formats.md lists them. */
typedef struct nock_convert_options {
    bool simple;                   /**< Each column as its simple type. */
    const nock_type_choice *types; /**< Ended by an entry whose column is NULL. */
    bool zero_copy;                /**< Fail rather than make a new buffer. */
    int threads;                   /**< As for reading. A reader's stream uses the reader's. */
    nock_limits limits;
    bool round; /**< As in nock_cast_options. */
    nock_reserved reserved[7];
} nock_convert_options;

/** The same rows with columns of other types. A value that does not fit is an error. Nothing is
 * known of the dictionaries to come, so under simple types they read as their values. */
NOCK_API nock_stream *nock_stream_convert(nock_stream *stream, const nock_convert_options *options,
                                          nock_error *err);

/** The same rows in batches of `rows`, but the last. A batch ends early rather than hold more than
 * `bytes` of values, and one that carries metadata keeps its bounds. 0 means 65,536 and 64 MiB. */
NOCK_API nock_stream *nock_stream_rebatch(nock_stream *stream, int64_t rows, int64_t bytes,
                                          nock_error *err);

/** How inputs are joined. */
typedef struct nock_chain_options {
    /** Keys to leave out of the schema's and the fields' metadata, ended by NULL. */
    const char *const *drop_metadata;
    /** For a consumer that stores no metadata, such as text: keep the first input's entries, and
     * let nock_read_all() open a pipe only in its turn and read no dictionaries ahead. What gives
     * meaning must still agree. */
    bool lazy;
    /** Called, before the stream is returned, for each key on which the inputs disagree.
     * nock_read_all() also calls it with `pandas` if choosing rows loses a named index. */
    void (*left_out)(void *context, const char *key);
    void *context;
    /** Take columns and struct fields that some inputs lack, as nulls. Without it they are
     * NOCK_FIELD_MISSING. */
    bool unify;
    /** For nock_read_all(): columns to leave out, ended by NULL, as nock_stream_drop() would.
     * Unless `columns`, `format` or `where` has them read, the inputs need not agree on them. */
    const char *const *drop_columns;
    /** For nock_read_all(): columns that the rows are going to meet, such as those of a file to
     * append to. A file of CSV or JSON is parsed as these types where the inferred ones do not meet
     * them. */
    const nock_schema *beside;
    nock_reserved reserved[5];
} nock_chain_options;

/** The rows of several streams, one after another. Their columns go by name, and are cast to
 * their common types, which common.h lists.
 *
 * Metadata that gives values their meaning must agree, or it is NOCK_METADATA_DIFFERS: that of
 * every field, and the schema's keys `huggingface`, `pandas` and `geo`, but for their parts that
 * describe only one file. A named pandas index range must go on from each input to the next. Any
 * other entry of the schema is kept only if all inputs have it alike.
 */
NOCK_API nock_stream *nock_stream_chain(nock_stream *const *streams, int64_t count,
                                        const nock_chain_options *options, nock_error *err);

NOCK_END_C
#endif
