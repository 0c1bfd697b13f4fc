/* What a file type offers: one entry of the table in file/types.c. A type's folder defines it.
 * Choosing the type, atomic output, converting, rebatching and errors that stick are the same for
 * every type, and are left to src/file. */
#ifndef NOCK_STREAM_FILE_TYPE_H
#define NOCK_STREAM_FILE_TYPE_H

#include "base/output.h"
#include "base/window.h"
#include "stream/skipping.h"

#include <nock/reader.h>
#include <nock/writer.h>

/* The first member of every type's reader. */
typedef struct nock_file_reader {
    nock_owner owner;
    nock_input *input;
    nock_task_group *task_group;
    nock_schema *stored;
    nock_schema *footer_metadata; /* only its metadata counts; may be NULL */
    nock_schema *properties;      /* likewise; see nock_reader_properties() */
    nock_outgrown *outgrown;      /* what glued parts make untrue of `stored`; may be NULL */
    bool is_seekable;             /* batches can be read in any order, and more than once */
    bool must_reach_end; /* the source is to be left behind the table, even after a row range */
    atomic_int_fast64_t position; /* the byte up to which the latest scan has come */
} nock_file_reader;

/* Errors of these calls name the input, except those of `open` and `select`. */
typedef struct nock_reader_methods {
    /* Takes over the input and the window on it, which may show its first bytes, and reads the
     * schema. Of the options it uses those that concern bytes, not columns or rows, and only text
     * looks at types. Text arrives decompressed and as UTF-8. It calls nock_input_map() once it
     * knows which bytes are safe to map. */
    nock_file_reader *(*open)(nock_window *start, const nock_read_options *options,
                              nock_error *err);
    /* Called once, before any batch is read. From then on only these columns of the stored schema
     * are delivered, or all for NULL. It lends their schema. Text may replace `stored` here by a
     * schema with the same names and inferred types, but keeps the first one alive. */
    const nock_schema *(*select)(nock_file_reader *reader, const int64_t *columns, int64_t count,
                                 nock_error *err);
    /* May be NULL. Called at most once, after `select`, with the paths to all that is wanted of the
     * selected columns, and the types that those will be converted to. The reader may leave out the
     * other fields of structs, and may deliver a type that is nearer to the wanted one. It lends
     * the new schema in place of the old, and changes the paths to lead to the same fields in it.
     */
    const nock_schema *(*narrow)(nock_file_reader *reader, nock_column_path *paths,
                                 const nock_type *const *types, int64_t count, nock_error *err);
    /* The batches that hold `*rows`. A scan passes over the rows that it can, and sets `*rows` to
     * the range of its own stream that is still to be cut out. */
    nock_stream *(*scan)(nock_file_reader *reader, nock_row_range *rows, nock_error *err);
    /* May be NULL. Just `rows`, less any that the reader knows to fail the condition. */
    nock_stream *(*scan_where)(nock_file_reader *reader, nock_row_range rows,
                               const nock_skipping *skipping, nock_error *err);
    /* The totals, which a seekable input works out only once. */
    bool (*count)(nock_file_reader *reader, nock_file_info *info, nock_error *err);
    bool (*inspect)(nock_file_reader *reader, nock_file_info *info,
                    const nock_inspection *inspection, nock_error *err);
    int64_t (*batch_length)(nock_file_reader *reader, int64_t i, nock_error *err);
    nock_batch *(*batch)(nock_file_reader *reader, int64_t i, nock_error *err);
    /* Whether a dictionary type of the stored schema holds strings that are distinct and not null,
     * and only ever grows. */
    bool (*is_categorical)(nock_file_reader *reader, const nock_type *dictionary, nock_error *err);
} nock_reader_methods;

/* The first member of every type's writer. */
typedef struct nock_file_writer {
    const struct nock_writer_methods *methods;
    const nock_schema *schema;   /* as it is written; batches come with an equal one */
    nock_task_group *task_group; /* may be NULL */
    int64_t torn_bytes;          /* cut off before appending */
    /* A field has one dictionary for all batches, so a batch fails if its entries do not fit in. */
    bool merges_dictionaries;
} nock_file_writer;

/* The output outlives the writer. After a failure, the only call is `release`. */
typedef struct nock_writer_methods {
    bool (*write)(nock_file_writer *writer, const nock_batch *batch, nock_error *err);
    /* Hands every row so far to the output, which is then flushed, or synced if `sync` is set. */
    bool (*flush)(nock_file_writer *writer, bool sync, nock_error *err);
    /* Waits until no batch is being read, dictionaries aside, without changing what is written. It
     * may be NULL. */
    bool (*settle)(nock_file_writer *writer, nock_error *err);
    /* Writes what ends the file. The output is then published. */
    bool (*finish)(nock_file_writer *writer, nock_error *err);
    void (*release)(nock_file_writer *writer);
    /* The bytes so far, with an estimate for the rows that are not in the output yet. If it is
     * NULL, only the output's bytes count. */
    int64_t (*bytes)(const nock_file_writer *writer);
    /* A reference to the entries that the output has so far for a dictionary type of `schema`. It
     * is NULL for a file type that stores no dictionaries. */
    nock_array *(*dictionary)(nock_file_writer *writer, const nock_type *type, nock_error *err);
} nock_writer_methods;

typedef struct nock_file_type {
    const char *name;
    const char *const *suffixes; /* ended by NULL */
    bool is_text;
    /* It stores batches, so the writer rebatches, and takes the options for framing, compression,
     * dictionaries and metadata. */
    bool has_batches;
    bool has_row_groups; /* it takes the options for their size, compression and metadata */
    bool can_append;
    /* Whether an input may be of this type, given its first 8 bytes, or all that it has. It is
     * NULL for text, which goes by its suffix. */
    bool (*recognises)(nock_bytes start);
    const nock_reader_methods *reader; /* NULL if it is only written */
    /* The options have their defaults filled in, and last only for this call. */
    nock_file_writer *(*create_writer)(nock_output *output, const nock_schema *schema,
                                       const nock_write_options *options, nock_error *err);
} nock_file_type;

#endif
