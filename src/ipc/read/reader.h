/* The inside of a reader, and the scanner that goes through its messages. */
#ifndef NOCK_IPC_READ_READER_H
#define NOCK_IPC_READ_READER_H

#include "ipc/read/checksums.h"
#include "ipc/read/committed.h"
#include "ipc/read/dictionaries.h"
#include "ipc/read/follower.h"
#include "ipc/read/footers.h"
#include "stream/file_type.h"

typedef struct nock_ipc_reader nock_ipc_reader;

/* An input is one or more concatenated parts, each a file or a stream. A scanner gives the
 * dictionary and batch messages of them all; a file's come through its footer, dictionaries first.
 */
typedef struct nock_scanner {
    nock_ipc_reader *reader;
    nock_window window;
    nock_footer footer;
    bool in_file;     /* the part is a file, and `footer` is its footer */
    bool in_part;     /* false between parts */
    bool is_early;    /* the stream is framed as before Arrow 0.15 */
    bool is_embedded; /* the stream is that of a file which is still being written */
    bool had_record;  /* that file was seen to end with a record, so its footer commits batches */
    bool is_marked;   /* the latest part was a stream that had an end marker */
    bool ended;
    bool skips_bodies; /* large bodies are not wanted whole, so reading ahead is a waste */
    int64_t position;  /* of the next message in a stream, or of the next part */
    int64_t part_start;
    int64_t committed_end;                /* of an embedded stream, when it was last looked up */
    int64_t next_block;                   /* of a file's footer */
    int64_t listed_bytes;                 /* of the messages read through it */
    int64_t parts, batches, dictionaries; /* seen so far */
    int64_t sees_from;   /* the dictionary batches before this part, which do not apply to it */
    nock_stream_end end; /* of a seekable stream, as it was when the input was opened */
    /* Messages from here on may be torn. It is INT64_MAX in a finished part, and -1 until known. */
    int64_t verify_from;
    int64_t checksums_end; /* those before this are torn if they have no checksum */
    nock_message last;     /* of a stream that arrives in order, whose body may be still to come */
} nock_scanner;

struct nock_ipc_reader {
    nock_file_reader head;
    nock_input input;
    nock_decoder decoder;
    nock_plan plan;
    nock_framing framing;
    int version;
    nock_ending ending;
    bool verifies_all;          /* checksums, though validation is not strict */
    const char **drop_metadata; /* a copy of the option, in one allocation; may be NULL */
    nock_follower *follow;      /* NULL unless the input is a file that is being followed */
    nock_scanner first;         /* behind the schema; the only one if the input is not seekable */
    atomic_bool is_consumed;

    nock_mutex mutex; /* guards the rest, which is filled when first needed */
    bool has_counts, has_index;
    nock_vector index;
    nock_file_info counts;
    nock_dictionaries history; /* zeroed until it is built, and while a thread has taken it */
};

/* A reader with an open input and no schema yet. */
nock_ipc_reader *nock_ipc_reader_new(nock_source source, const nock_read_options *options,
                                     nock_error *err);

/* Every batch of a source, with all columns as they are stored, and every checksum verified. */
nock_stream *nock_ipc_read(nock_source source, const nock_read_options *options, nock_error *err);

/* Takes the schema in `table` as the reader's if it has none, and else fails unless its columns are
 * the same, and the metadata that gives them meaning. `metadata` is that of the footer or message
 * around it. */
bool nock_ipc_reader_meet_schema(nock_ipc_reader *reader, nock_flat flat, nock_flat_table table,
                                 nock_flat_vector metadata, nock_error *err);

/* The schema of a glued part that has been met, for the sake of its metadata. */
nock_schema *nock_ipc_reader_part_schema(const nock_ipc_reader *reader, nock_flat flat,
                                         nock_flat_table table, nock_error *err);

static inline void nock_ipc_reader_release(nock_ipc_reader *reader) {
    nock_owner_release((nock_owner *)reader);
}

/* The methods of the file type; stream/file_type.h describes them. */
nock_file_reader *nock_ipc_reader_open(nock_window *start, const nock_read_options *options,
                                       nock_error *err);
const nock_schema *nock_ipc_reader_select(nock_file_reader *file, const int64_t *columns,
                                          int64_t count, nock_error *err);
nock_stream *nock_ipc_reader_scan(nock_file_reader *file, nock_row_range *rows, nock_error *err);
bool nock_ipc_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err);
bool nock_ipc_reader_inspect(nock_file_reader *file, nock_file_info *info,
                             const nock_inspection *inspection, nock_error *err);
int64_t nock_ipc_reader_batch_length(nock_file_reader *file, int64_t i, nock_error *err);
nock_batch *nock_ipc_reader_batch(nock_file_reader *file, int64_t i, nock_error *err);
bool nock_ipc_reader_is_categorical(nock_file_reader *file, const nock_type *dictionary,
                                    nock_error *err);

/* Reads the start of the input: the reader's framing, version and schema. It also fixes which rows
 * the reader sees, whatever is appended later, and maps the input if that was asked for. */
bool nock_scanner_start(nock_ipc_reader *reader, nock_error *err);

/* Gives the caller a scanner at the first message. Close it even if this fails. */
bool nock_scanner_open(nock_scanner *scanner, nock_ipc_reader *reader, nock_error *err);
void nock_scanner_close(nock_scanner *scanner);

static inline bool nock_scanner_is_waiting(const nock_scanner *scanner) {
    return nock_feed_is_waiting(scanner->window.input->feed);
}

/* The next message, with its header in the scanner's window. It returns false at the end, on an
 * error, and if a feed waits for bytes, after which it can be called again. */
bool nock_scanner_next(nock_scanner *scanner, nock_message *message, nock_error *err);

/* Passes over every message that is left. Damage among them only ends that, as none is wanted. */
void nock_scanner_pass_rest(nock_scanner *scanner, nock_error *err);

/* Passes over the record batches of the present file, up to the one given. */
void nock_scanner_skip_to(nock_scanner *scanner, int64_t batch);

#endif
