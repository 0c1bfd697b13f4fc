/* Getting the body of a message from an input to the decoder: all at once if it is small, mapped
 * or cannot be read later, and else a column at a time. */
#ifndef NOCK_IPC_READ_BODY_H
#define NOCK_IPC_READ_BODY_H

#include "ipc/read/messages.h"
#include "ipc/wire/decoder.h"

/* Checks the header against the plan, and gives the decoding the body, or else the length prefixes
 * of the chosen buffers, so that they can be measured. Set `decoder`, `plan` and `message` first.
 */
bool nock_body_locate(nock_decoding *decoding, nock_window *window, nock_error *err);

/* The same for all buffers of a message that has no plan, only so that they can be measured. */
bool nock_body_locate_all(nock_decoding *decoding, nock_window *window, nock_error *err);

/* Locates the body and starts the decoding. Set `keep` and `dictionaries` too. The window is then
 * free to move on. */
bool nock_body_prepare(nock_decoding *decoding, nock_window *window, nock_error *err);

/* Runs one of the decoding's tasks, on any thread. It reads what is not in memory from `input`. */
void nock_body_task(nock_decoding *decoding, const nock_input *input, int64_t task,
                    nock_error *err);

/* Prepares the decoding, runs its tasks and finishes it. */
nock_batch *nock_decode(nock_decoding *decoding, nock_window *window, nock_error *err);

#endif
