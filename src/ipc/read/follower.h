/* Waiting for a file to grow, and noticing when it is rewritten or replaced instead. */
#ifndef NOCK_IPC_READ_FOLLOWER_H
#define NOCK_IPC_READ_FOLLOWER_H

#include "ipc/read/messages.h"

#include <nock/reader.h>

typedef struct nock_follower nock_follower;

/* For the `follow` of the options, and an input that is a file. Free it with nock_free(). */
nock_follower *nock_follower_create(nock_input *input, const nock_read_options *options,
                                    nock_error *err);

/* Takes a sample of a message that has been read through the window and will never change. */
void nock_follower_note(nock_follower *follower, const nock_window *window,
                        const nock_message *message, nock_error *err);

/* Fails with NOCK_INPUT_CHANGED unless the latest message is still there. That error replaces one
 * that came of reading the new bytes. */
bool nock_follower_check(nock_follower *follower, nock_error *err);

/* Lets the caller's function wait, then takes the file's size anew. It returns false if that
 * function ends the stream, from then on, and with an error if the bytes before `position` have
 * changed or the file has left its path. */
bool nock_follower_wait(nock_follower *follower, int64_t position, nock_error *err);

bool nock_follower_has_stopped(const nock_follower *follower);

#endif
