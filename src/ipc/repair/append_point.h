/* Finding where more batches can be added to an existing file or stream. */
#ifndef NOCK_IPC_REPAIR_APPEND_POINT_H
#define NOCK_IPC_REPAIR_APPEND_POINT_H

#include "ipc/repair/probe.h"
#include "ipc/repair/room.h"

/* Starts zeroed. Free the vectors in any case. */
typedef struct nock_append_point {
    nock_target_state state;
    /* It ends as a whole file or stream does, with neither room nor a torn tail. */
    bool is_finished;
    /* Its messages are not one V5 stream that agrees with the footer, so none can be added. */
    bool needs_rewrite;
    int64_t torn_bytes;                /* of a recording, behind its last whole message */
    nock_vector dictionaries, batches; /* blocks; a dictionary behind the end marker is a copy */
} nock_append_point;

/* Gives the probe's reader its schema too. It refuses any damage but the torn tail of a recording.
 * A target that has no whole message to tell by counts as a recording if `will_record` is set. */
bool nock_append_point_find(nock_probe *probe, bool will_record, nock_append_point *found,
                            nock_error *err);

#endif
