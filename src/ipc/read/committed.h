/* Finding the committed part of a file or stream that an append or recording may be changing. Once
 * it is found, a reader needs no byte that such a writer overwrites or truncates. */
#ifndef NOCK_IPC_READ_COMMITTED_H
#define NOCK_IPC_READ_COMMITTED_H

#include "ipc/read/footers.h"

/* Finds the footer of the file at the start of an input, and gives the input a copy of the
 * dictionaries behind the end marker. With `will_follow`, it takes no copy of a recording's. */
bool nock_committed_file(nock_input *input, const nock_limits *limits, bool will_follow,
                         nock_footer *footer, nock_error *err);

typedef struct nock_stream_end {
    int64_t marker; /* the last end marker, which an append turns into a prefix; 0 if unknown */
    bool is_unfinished;
    bool seems_torn; /* a message behind the last sync of a recording has no checksum */
    nock_unfinished unfinished;
} nock_stream_end;

/* Finds where the stream at the start of a seekable input ends, and ends a file's input there. Its
 * schema ends at `first`. */
nock_stream_end nock_committed_stream(nock_input *input, int64_t first, const nock_limits *limits,
                                      nock_error *err);

/* Looks, from `from` on, for a record of the stream that starts at `start`. Returns where the
 * record ends, or 0. Bytes before `from` count as zeros, since a pipe cannot go back to them. */
int64_t nock_find_record(nock_window *window, int64_t start, int64_t from, nock_unfinished *record,
                         nock_error *err);

#endif
