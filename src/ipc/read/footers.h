/* Finding the footer of a file in an input, and reading the messages that it lists. */
#ifndef NOCK_IPC_READ_FOOTERS_H
#define NOCK_IPC_READ_FOOTERS_H

#include "ipc/read/messages.h"
#include "ipc/wire/footer.h"

/* Finds the footer of the file that starts at `file_start`. More may follow that file, and
 * then the footer at the end of the input is another file's. */
bool nock_footer_find(nock_input *input, int64_t file_start, const nock_limits *limits,
                      nock_footer *footer, nock_error *err);

/* The same through a window, which it takes over, and which may show the end of the input already.
 */
bool nock_footer_find_through(nock_window window, int64_t file_start, const nock_limits *limits,
                              nock_footer *footer, nock_error *err);

/* Where the bytes start that an append would overwrite and a reader needs: the footer, or complete
 * copies of dictionaries between the end marker and it. */
int64_t nock_footer_tail(const nock_footer *footer, nock_window *window, nock_error *err);

/* Reads entry `i` of a footer. */
bool nock_footer_read(const nock_footer *footer, int64_t i, nock_window *window,
                      const nock_limits *limits, nock_message *message, nock_error *err);

#endif
