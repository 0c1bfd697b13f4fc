/* The second pass over a file whose dictionaries grew while it was written. It turns the first of
 * these layouts into the second:
 *
 *     schema  dictionary  batch  delta  batch  delta  batch
 *     schema  whole dictionary  batch  batch  batch
 *
 * The encoded batches are only moved. They stay valid, since the entries of a file's dictionary
 * keep their positions and a message holds no offset into the file. */
#ifndef NOCK_IPC_WRITE_SECOND_PASS_H
#define NOCK_IPC_WRITE_SECOND_PASS_H

#include "ipc/write/sent_dictionaries.h"

/* Call it when every batch is written, before the end marker. `start` is where the schema message
 * ends. It updates the blocks of the batches and dictionaries. An output that cannot be edited is
 * left as it is, which is no error. */
bool nock_put_dictionaries_first(nock_sent_dictionaries *dictionaries, nock_vector *batch_blocks,
                                 int64_t start, nock_error *err);

#endif
