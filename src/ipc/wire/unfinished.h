/* The record: a trailer of 40 bytes that ends a file or stream while an append or a recording is at
 * work on it, and after one was killed. docs/appending.md describes the steps that the writer
 * takes.
 *
 *     stream:  messages  end marker  room  record
 *     file:    messages  end marker  room  dictionary copies  footer  record  length  ARROW1
 *
 * The room holds zeros and messages that are not committed, and means nothing to a reader. In a
 * file the record is padding at the end of the footer, which other libraries pass over. */
#ifndef NOCK_IPC_WIRE_UNFINISHED_H
#define NOCK_IPC_WIRE_UNFINISHED_H

#include <nock/base.h>

#include <string.h>

#define NOCK_UNFINISHED_MARK "nockopen"

/* Offsets count from the start of the file or stream. */
typedef struct nock_unfinished {
    int64_t offset; /* of this record, which tells it from one in a value or in a later part */
    /* Where a message or the end marker starts. All before it is committed and on the storage. */
    int64_t synced;
    /* In a file, where the dictionary copies start, or the footer if there are none. The bytes from
     * there to the end of the footer will be overwritten. */
    int64_t copies;
    /* In a file, the bytes that the footer really has. While the footer is being moved, the length
     * behind this record is far larger, since it reaches back to the old position. */
    int32_t footer_size;
    int32_t is_recording; /* or else it is an append */
    char mark[8];
} nock_unfinished;

_Static_assert(sizeof(nock_unfinished) == 40, "the record has no padding");

/* Whether `bytes`, which lie `offset` bytes into a file or stream, are its record. */
static inline bool nock_unfinished_parse(const void *bytes, int64_t offset,
                                         nock_unfinished *record) {
    memcpy(record, bytes, sizeof *record);
    return !memcmp(record->mark, NOCK_UNFINISHED_MARK, sizeof record->mark) &&
           record->offset == offset && record->synced >= 0 && record->synced <= offset &&
           record->copies >= 0 && record->copies <= offset && record->footer_size >= 0 &&
           record->footer_size <= offset - record->copies;
}

#endif
