/** @file
 * Reading tables. Arrow IPC files and streams and Parquet are told by their content, and CSV, TSV
 * and JSON by the suffix of their name. Every call validates what it delivers.
 */
#ifndef NOCK_READER_H
#define NOCK_READER_H

#include <nock/adapters.h>
#include <nock/io.h>
#include <nock/memory.h>
#include <nock/stream.h>
#include <nock/text_input.h>

NOCK_BEGIN_C

/** How much of the data is checked. Bounds in metadata always are. */
typedef enum nock_validation {
    NOCK_VALIDATE_FULL, /**< Everything that memory safety and the meaning of values rest on. */
    /** Also what the format forbids but real files hold, such as a null in a non-nullable field or
     * a footer that disagrees with its stream; docs/validation.md has the list. */
    NOCK_VALIDATE_STRICT,
    NOCK_VALIDATE_TRUSTED /**< No value checks, so bad data can crash the program. */
} nock_validation;

/** What happens at a stream's end-of-stream marker, or end marker for short. */
typedef enum nock_ending {
    /** A socket ends as with NOCK_END_AT_MARKER, since its peer may keep it open. Any other source
     * ends as with NOCK_END_OF_INPUT. */
    NOCK_END_AUTO,
    /** Stop, and leave the source just behind the marker, or behind a file's footer. A file from
     * polars or from before Arrow 0.15 has no messages that lead there, so in a pipe it is read
     * until that is closed. */
    NOCK_END_AT_MARKER,
    /** Read until the source is closed. A file or stream that follows is read too if it has the
     * same columns, else it is NOCK_SECOND_STREAM. If the metadata that gives them meaning
     * disagrees, it is NOCK_METADATA_DIFFERS. */
    NOCK_END_OF_INPUT
} nock_ending;

/** What to read, and how. */
typedef struct nock_read_options {
    /** Names in the order wanted, ended by NULL; NULL means all. They may be `a.b` or `#N`, as
     * reshape.h describes. */
    const char *const *columns;
    const nock_row_range *rows;    /**< The rows that a stream delivers. NULL means all. */
    bool simple;                   /**< Read each column as its simple type (see format.h). */
    const nock_type_choice *types; /**< Ended by an entry whose column is NULL. */
    const nock_format *format;     /**< Read its columns, as its types. */
    bool zero_copy;                /**< Fail rather than copy, decompress or convert a buffer. */
    nock_validation validation;
    nock_ending ending;
    /** Threads at work, the caller's included. 1 starts none; 0 means one for each core that the
     * process may use, at most 8. */
    int threads;
    nock_limits limits;
    /** Follows a file that is still being written. Called whenever the next batch is not there
     * yet: wait a moment and return true to look again, or false to end the stream. Following goes
     * on into concatenated streams and files, and ends when the file ends as a finished one does.
     * It fails with NOCK_INPUT_CHANGED if the file is rewritten, or replaced or removed at its
     * path. */
    bool (*follow)(void *context);
    void *follow_context;
    /** Keys, ended by NULL, to treat as absent from the metadata of the stored schema and its
     * fields. Glued parts that disagree on them can then be read. */
    const char *const *drop_metadata;
    bool round; /**< For `types` and `format`, as in nock_cast_options. */
    /** Keeps those of `rows` that meet this condition (see where.h). It sees a column as the type
     * that it is delivered as. It may name others, which are read but not delivered. */
    const char *where;
    /** Reads only this file type: "arrow", "parquet", "csv", "tsv", "jsonl" or "json". NULL means
     * the one that the first bytes show, or else the suffix of the source's name, which `.gz` or
     * `.zst` may follow. Text that gzip or zstd compressed is decompressed either way. */
    const char *file_type;
    const nock_text_input_options *text; /**< For CSV, TSV and JSON. */
    /** The columns of CSV, TSV or JSON, so that none is inferred. Other file types ignore it. */
    const nock_schema *schema;
    /** Called with a remark for the user that is no error, such as that title rows were skipped.
     * The message names the input, and is as safe to print as an error's. */
    void (*notice)(void *context, const char *message);
    void *notice_context;
    nock_reserved reserved[8];
} nock_read_options;

/** The text type that the source would be read as, or NULL. It looks at the first bytes of a path
 * that names a regular file, and judges any other source by the options and its name alone. */
NOCK_API const char *nock_source_text_type(nock_source source, const nock_read_options *options);

/** The batches of the file or stream at `path`, copied into memory that nock owns. */
NOCK_API nock_stream *nock_open(const char *path, const nock_read_options *options,
                                nock_error *err);

/** The same without copying; see nock_source_mapped(). */
NOCK_API nock_stream *nock_map(const char *path, const nock_read_options *options, nock_error *err);

/** The batches of any source. A file that arrives through a pipe is spooled to a temporary file. */
NOCK_API nock_stream *nock_read(nock_source source, const nock_read_options *options,
                                nock_error *err);

/** The rows of several sources, one after another, joined as nock_stream_chain() describes. Each is
 * read with the options, whose `rows` count over all of them and whose `format` must last as long
 * as the stream. A position `#N` means the first input's column. Files are opened one at a time.
 * Text at paths gets types that fit all of it. */
NOCK_API nock_stream *nock_read_all(const nock_source *sources, int64_t count,
                                    const nock_read_options *options,
                                    const nock_chain_options *chaining, nock_error *err);

/** The choice `int64` gives a decimal's unscaled integer, so nock_read_all() refuses inputs whose
 * scales differ with NOCK_SCHEMA_DIFFERS. This checks two of its streams against each other in the
 * same way, by stored names, but for the columns in `except`, which is NULL or ended by NULL. */
NOCK_API bool nock_stream_check_scales(const nock_stream *a, const nock_stream *b,
                                       const char *const *except, nock_error *err);

/** @name Random access
 * A reader over a seekable source may be used from several threads at once. A stream that arrives
 * through a pipe or callback can be gone through only once, by one of nock_reader_stream(),
 * nock_reader_row_count(), nock_reader_batch_count(), nock_reader_inspect() and
 * nock_reader_format().
 * @{ */

/** Opens a source and reads its schema. */
NOCK_API nock_reader *nock_reader_open(nock_source source, const nock_read_options *options,
                                       nock_error *err);

/** Drops the reader. Its streams and batches live on. */
NOCK_API void nock_reader_release(nock_reader *reader);

/** The schema of the batches delivered: the chosen columns, as the types that they read as. */
NOCK_API const nock_schema *nock_reader_schema(const nock_reader *reader);

/** The schema as it is stored. */
NOCK_API const nock_schema *nock_reader_stored_schema(const nock_reader *reader);

/** The name of the input's file type, such as "arrow". */
NOCK_API const char *nock_reader_file_type(const nock_reader *reader);

/** What there is to know of how this file type stores the table, for people: the dialect that was
 * chosen for text, or the program that wrote a Parquet file. */
NOCK_API nock_metadata nock_reader_properties(const nock_reader *reader);

/** The metadata in a file's footer. */
NOCK_API nock_metadata nock_reader_footer_metadata(const nock_reader *reader);

/** Whether batches can be read in any order, and more than once: not from a pipe, nor while
 * following. */
NOCK_API bool nock_reader_is_seekable(const nock_reader *reader);

/** The batches of `rows`; NULL means the rows of the options. */
NOCK_API nock_stream *nock_reader_stream(nock_reader *reader, const nock_row_range *rows,
                                         nock_error *err);

/** The rows in the whole input, from its metadata alone unless it is text, or -1. This and the next
 * two count what is stored, whatever the options' `rows` and `where`. */
NOCK_API int64_t nock_reader_row_count(nock_reader *reader, nock_error *err);

/** The record batches in the whole input, or -1. */
NOCK_API int64_t nock_reader_batch_count(nock_reader *reader, nock_error *err);

/** The rows in record batch `i`, or -1. */
NOCK_API int64_t nock_reader_batch_length(nock_reader *reader, int64_t i, nock_error *err);

/** Record batch `i` of the whole input, whatever the options' `rows`, with the dictionaries that
 * are in effect at that batch. Under `where` it has only the rows that pass, which may be none. */
NOCK_API nock_batch *nock_reader_batch(nock_reader *reader, int64_t i, nock_error *err);

/** The byte up to which the reader's latest stream has come. After NOCK_END_AT_MARKER has ended
 * it, this is where the next stream starts. */
NOCK_API int64_t nock_reader_position(const nock_reader *reader);

/** @}
 * @name Looking inside
 * @{ */

/** One record batch or dictionary batch. Of Parquet it is a row group, and of text a block of rows.
 */
typedef struct nock_message_info {
    bool is_dictionary, is_delta;
    int64_t dictionary_id;
    int64_t offset, header_bytes, body_bytes;
    int64_t rows;
    nock_compression compression;
    nock_reserved reserved[4];
} nock_message_info;

/** The totals of one stored column, its children and dictionaries included. */
typedef struct nock_column_info {
    int64_t
        nulls; /**< As nock_array_null_count() counts them; -1 if a Parquet footer does not say. */
    int64_t stored_bytes, raw_bytes;
    nock_reserved reserved[4];
} nock_column_info;

/** The totals of an input. */
typedef struct nock_file_info {
    nock_framing framing;
    int version; /**< Of the metadata: 4 or 5. */
    bool big_endian;
    nock_compression compression; /**< Of the first message that has any. */
    int64_t rows, batches, dictionaries;
    int64_t largest_batch; /**< In rows. */
    int64_t bytes;
    nock_reserved reserved[8];
} nock_file_info;

/** What nock_reader_inspect() reports beside the totals. Each member may be NULL. */
typedef struct nock_inspection {
    /** One for each stored column. Their raw sizes cost a look at each compressed buffer. */
    nock_column_info *columns;
    void (*visit)(void *context, const nock_message_info *message);
    void *context;
    nock_reserved reserved[4];
} nock_inspection;

/** Goes through the message headers, decoding no batch. `inspection` may be NULL. */
NOCK_API bool nock_reader_inspect(nock_reader *reader, nock_file_info *info,
                                  const nock_inspection *inspection, nock_error *err);

/** @} */

NOCK_END_C
#endif
