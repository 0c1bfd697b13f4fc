/* Beginning the parts of an input, which are the files and streams concatenated in it, and going
 * from one to the next. Only the scanner uses this. */
#ifndef NOCK_IPC_READ_PARTS_H
#define NOCK_IPC_READ_PARTS_H

#include "ipc/read/reader.h"

enum { NOCK_HEADER_GUESS = 1 << 10 };

static inline const nock_limits *nock_scanner_limits(const nock_scanner *scanner) {
    return &scanner->reader->decoder.limits;
}

static inline bool nock_scanner_is_strict(const nock_scanner *scanner) {
    return scanner->reader->decoder.validation == NOCK_VALIDATE_STRICT;
}

/* Whether no byte behind an end marker may be taken from a source that is read in order. */
static inline bool nock_scanner_leaves_rest(const nock_scanner *scanner) {
    const nock_input *input = scanner->window.input;
    nock_ending ending = scanner->reader->ending;
    return input->size < 0 && (ending == NOCK_END_AT_MARKER ||
                               (ending == NOCK_END_AUTO && (input->is_socket || input->feed)));
}

/* Reads the header at the scanner's position in a file that is being followed, waiting until it is
 * committed. It also waits at the end marker of an unfinished file, which the next commit
 * overwrites. If the `follow` callback ends the stream, the message's kind is NOCK_KIND_NOTHING. */
bool nock_scanner_await(nock_scanner *scanner, nock_message *message, nock_error *err);

/* Reads the header at the scanner's position. */
static inline bool nock_scanner_read(nock_scanner *scanner, nock_message *message,
                                     nock_error *err) {
    if (NOCK_UNLIKELY(scanner->reader->follow)) return nock_scanner_await(scanner, message, err);
    return nock_message_read(&scanner->window, scanner->position, nock_scanner_limits(scanner),
                             message, err);
}

/* Reads the schema of the part at the start of the input. */
bool nock_scanner_begin_first_part(nock_scanner *scanner, nock_error *err);

/* Returns false if nothing follows, if what follows is to be left alone, if a feed waits for it, or
 * on an error. */
bool nock_scanner_begin_next_part(nock_scanner *scanner, nock_error *err);

#endif
