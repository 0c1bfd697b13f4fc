/** @file
 * Writing tables: as Arrow IPC files and streams, little-endian with V5 metadata, as Parquet, or as
 * text. docs/writing.md is the manual, docs/appending.md covers `append` and `record`, and
 * docs/parquet.md says which options Parquet takes.
 *
 * The bytes depend only on the rows, their dictionaries, the options, the codec's version and
 * whether the sink can seek. No byte of a value that is null or sliced away reaches the output, but
 * dictionary entries that no row uses do, unless `prune_dictionaries` is set; Parquet has those
 * only of an ordered dictionary. One thread uses a writer at a time. After a failure of the output,
 * every later call fails too.
 */
#ifndef NOCK_WRITER_H
#define NOCK_WRITER_H

#include <nock/io.h>
#include <nock/memory.h>
#include <nock/stream.h>
#include <nock/text.h>

NOCK_BEGIN_C

/** For `batch_rows`: write each batch with the bounds that it has. */
#define NOCK_BATCHES_AS_GIVEN (-1)

/** How to write. */
typedef struct nock_write_options {
    nock_framing framing;
    nock_compression compression; /**< The default is none for Arrow, and ZSTD for Parquet. */
    int level;         /**< Of compression; 0 means 1 for ZSTD and the fast mode for LZ4. */
    bool no_checksums; /**< Leave the checksums out of compressed frames and Parquet pages. */
    /** Store a buffer as it is, with no checksum, unless compression saves this percentage of it.
     * 0 compresses every buffer. */
    int min_saving;
    /** Rows in every batch but the last: 65,536. A batch that carries metadata keeps its bounds. */
    int64_t batch_rows;
    int64_t batch_bytes; /**< A batch ends early rather than hold more values than this: 64 MiB. */
    /** Write a growing dictionary as deltas, which polars does not read. Otherwise a stream
     * replaces it, and a file holds it whole before the first batch. */
    bool deltas;
    bool prune_dictionaries; /**< Leave out the entries that no row uses. */
    nock_metadata metadata; /**< Set in the schema's metadata, replacing entries of the same key. */
    nock_metadata footer_metadata; /**< The same for a file's footer. */
    /** Gives the schema's and fields' metadata, and the framing, compression and batch size where
     * the members above are zero. Its columns must read as the types of the batches. */
    const nock_format *format;
    /** Add rows to the file or stream at the path, or start one. It keeps its own framing, and
     * its metadata and compression unless others are given. Without `record`, readers see the old
     * rows until the writer finishes, and for good if it never does. */
    bool append;
    /** Commit the rows at each flush, and now and then in between, so that they can be read and,
     * once synced, survive a crash. The path must be new or empty, unless `append` is set. */
    bool record;
    int threads; /**< As for reading. */
    nock_limits limits;
    /** "arrow", "parquet", "csv", "tsv", "jsonl", "json", "table" or "record". NULL means Arrow if
     * `framing` is given, and otherwise what the suffix of a path stands for. A suffix that
     * promises a format which nock does not write, such as `.xlsx`, is an error, and any other gets
     * Arrow. */
    const char *file_type;
    /** For the text types; its `form` and `threads` are not used. */
    const nock_text_options *text;
    /** Keys to leave out of the schema's and the fields' metadata, ended by NULL. An append removes
     * them from its target too. */
    const char *const *drop_metadata;
    /** Take rows that lack nullable columns or struct fields of the schema, and write nulls. */
    bool unify;
    int64_t row_group_rows; /**< The most rows in a row group of Parquet: 1,048,576. */
    /** A row group ends early rather than hold much more than this before compression: 128 MiB. */
    int64_t row_group_bytes;
    nock_reserved reserved[13];
} nock_write_options;

/** The name of file type `i`, or NULL if there are not that many. */
NOCK_API const char *nock_file_type_name(int64_t i);

/** The name of the file type that these options would write to the sink. Type 0 is Arrow. */
NOCK_API const char *nock_sink_file_type(nock_sink sink, const nock_write_options *options,
                                         nock_error *err);

/** Whether these options would write text to the sink, and not binary data. */
NOCK_API bool nock_sink_is_text(nock_sink sink, const nock_write_options *options, nock_error *err);

/** A writer to `path`. */
NOCK_API nock_writer *nock_create(const char *path, const nock_schema *schema,
                                  const nock_write_options *options, nock_error *err);

/** A writer to any sink. */
NOCK_API nock_writer *nock_writer_open(nock_sink sink, const nock_schema *schema,
                                       const nock_write_options *options, nock_error *err);

/** The schema that is written. */
NOCK_API const nock_schema *nock_writer_schema(const nock_writer *writer);

/** Adds the rows of a batch. Its columns go by name, and are cast to the writer's if they hold the
 * same kind of value: numbers of any type, or times in any unit, but not text for a number.
 *
 * These are refused and harm nothing: a batch with other columns, or with a value that the cast
 * would change; and unless the output is text, one with a null in a `not null` field, if the caller
 * made or imported it or it is appended or goes to Parquet, or one whose metadata gives values
 * another meaning than that of an earlier batch (NOCK_METADATA_DIFFERS). */
NOCK_API bool nock_writer_write(nock_writer *writer, const nock_batch *batch, nock_error *err);

/** The same for a batch over memory that the caller will change, such as a buffer that it refills.
 * nock_writer_write() may go on reading a batch after it returns; this call writes or copies what
 * it needs first, dictionaries included. A batch that nock read itself costs nothing more. */
NOCK_API bool nock_writer_write_borrowed(nock_writer *writer, const nock_batch *batch,
                                         nock_error *err);

/** The same, if no borrowed memory has changed since the last nock_writer_write_borrowed(), as for
 * the later batches of a table. A dictionary that they share is then not compared for each. */
NOCK_API bool nock_writer_write_borrowed_again(nock_writer *writer, const nock_batch *batch,
                                               nock_error *err);

/** Adds every batch of a stream. */
NOCK_API bool nock_writer_drain(nock_writer *writer, nock_stream *stream, nock_error *err);

/** Ends the pending batch or row group and hands every byte so far to the sink. */
NOCK_API bool nock_writer_flush(nock_writer *writer, nock_error *err);

/** Flushes, then waits until the storage holds every row so far. */
NOCK_API bool nock_writer_sync(nock_writer *writer, nock_error *err);

/** Completes the output, publishes it and releases the writer, whatever the outcome. If `err` is
 * set already, nothing is published. */
NOCK_API bool nock_writer_finish(nock_writer *writer, nock_error *err);

/** Releases a writer without finishing. A recording keeps what was flushed. A stream of which a
 * pipe, descriptor or callback has got a part is left inside a message, so that its reader reports
 * truncation. That may take a last write, so the sink must still be open. */
NOCK_API void nock_writer_release(nock_writer *writer);

/** The size of the output so far, for starting another at some size. After a flush it is exact;
 * before, the rows that still wait are estimated, as if uncompressed. It includes the rows that an
 * append found, but not what finishing adds, such as a footer. */
NOCK_API int64_t nock_writer_bytes(const nock_writer *writer);

/** The bytes that were cut off when the writer was opened to append: a recording's torn tail,
 * which is what a crash left incomplete at its end. */
NOCK_API int64_t nock_writer_torn_bytes(const nock_writer *writer);

/** Removes the temporary file of every unfinished output of this process, and keeps appends from
 * committing. It is async-signal-safe, for a handler that goes on to end the process. */
NOCK_API void nock_outputs_abandon(void);

/** Writes a whole stream: open, drain and finish. */
NOCK_API bool nock_write(nock_sink sink, nock_stream *stream, const nock_write_options *options,
                         nock_error *err);

NOCK_END_C
#endif
