/* The footer and dictionary copies that stand behind the room of an unfinished file.
 *
 * They describe the committed batches. A recording's have slack, so that a commit writes only what
 * is new and then a count, and they are written anew only when the slack or the room is used up. */
#ifndef NOCK_IPC_REPAIR_INTERIM_FOOTER_H
#define NOCK_IPC_REPAIR_INTERIM_FOOTER_H

#include "ipc/repair/dictionary_copy.h"
#include "ipc/write/writer.h"

/* One of the footer's two vectors of blocks, as it stands in the file. */
typedef struct nock_block_list {
    int64_t offset; /* of its first block, which its count precedes */
    int64_t count, capacity;
} nock_block_list;

typedef struct nock_interim_footer {
    nock_ipc_writer *writer;
    bool has_slack;
    nock_encoder encoder;
    struct nock_listed_dictionary *dictionaries; /* inner ones first, as the writer has them */
    nock_vector batches;                         /* blocks */
    nock_block_list dictionary_list, batch_list;
} nock_interim_footer;

/* Takes what the writer has so far as committed. Free it even if this fails. */
bool nock_interim_footer_init(nock_interim_footer *self, nock_ipc_writer *writer, bool has_slack,
                              nock_error *err);
void nock_interim_footer_free(nock_interim_footer *self);

/* Writes it anew, further out, so that the room comes nearer to reaching `need`. */
bool nock_interim_footer_move(nock_interim_footer *self, nock_room *room, int64_t need,
                              nock_error *err);

/* Makes it list all that the writer has written. */
bool nock_interim_footer_commit(nock_interim_footer *self, nock_room *room, nock_error *err);

/* Adds it to `out` as the end of a finished file, in which the first byte of `out` is at `offset`.
 * After that it can only be freed. */
bool nock_interim_footer_conclude(nock_interim_footer *self, int64_t offset, nock_vector *out,
                                  nock_error *err);

#endif
