/* Reading one message of an input through a window. */
#ifndef NOCK_IPC_READ_MESSAGES_H
#define NOCK_IPC_READ_MESSAGES_H

#include "base/window.h"
#include "ipc/wire/message.h"

/* Reads the header at `offset`. In a seekable input or a feed the body is known to be there too.
 * It returns false without an error if a feed has to wait for the message. */
bool nock_message_read(nock_window *window, int64_t offset, const nock_limits *limits,
                       nock_message *message, nock_error *err);

/* Brings the body into view, beside the header unless the message is `apart` afterwards. */
bool nock_message_show_body(nock_window *window, nock_message *message, nock_error *err);

/* Reads past the body of a message that arrives in order, to see that it is all there. */
bool nock_message_pass_body(nock_window *window, const nock_message *message, nock_error *err);

#endif
