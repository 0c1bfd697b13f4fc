/* The writer that adds rows to a file or stream where it lies.
 *
 * An append and a recording differ only in when they commit: the one when it finishes, the other
 * whenever messages have reached the file. A plain writer makes the messages. */
#ifndef NOCK_IPC_REPAIR_APPENDER_H
#define NOCK_IPC_REPAIR_APPENDER_H

#include "ipc/repair/interim_footer.h"

typedef struct nock_appender {
    nock_file_writer head;
    nock_output *output; /* the target */
    nock_ipc_writer *plain;
    /* Takes the plain writer's bytes to the room. It is NULL if they go straight to `output`, which
     * is then a new file that takes the target's place at the end. */
    nock_output *messages;
    nock_room room;
    nock_interim_footer footer; /* of a file */
    bool was_finished;          /* the target, when it was opened */
    bool has_committed;         /* the final commit is done */
    nock_vector old_ending;     /* a finished target's bytes from the end marker on, to put back */
} nock_appender;

/* An appender whose plain writer has no schema yet. Release it through its methods. */
nock_appender *nock_appender_new(nock_output *output, bool in_place,
                                 const nock_write_options *options, nock_error *err);

/* Gives the plain writer its schema, which must carry dictionary ids, and its framing. */
bool nock_appender_shape(nock_appender *self, const nock_schema *schema, bool is_file,
                         nock_error *err);

/* Starts to work in place, once the plain writer knows the target's batches and dictionaries. An
 * append changes nothing until it has bytes to write. */
bool nock_appender_start(nock_appender *self, nock_room room, bool is_finished, nock_error *err);

#endif
