/* Finding where more batches can be added to an existing file or stream. */
#ifndef NOCK_IPC_REPAIR_APPEND_POINT_H
#define NOCK_IPC_REPAIR_APPEND_POINT_H

#include "ipc/repair/probe.h"

/* Starts zeroed. Free the vectors in any case. */
typedef struct nock_append_point {
    bool is_file;
    /* Its messages are not one V5 stream that stands without the footer, so that cutting the footer
     * off would put rows at risk. */
    bool needs_rewrite;
    int64_t cut;                       /* the end of the last message to keep */
    int64_t torn_bytes;                /* behind that, if they are not a proper end */
    nock_vector dictionaries, batches; /* blocks; a dictionary behind the cut is a complete copy */
} nock_append_point;

/* Gives the probe's reader its schema too. It refuses damage anywhere but at the end. */
bool nock_append_point_find(nock_probe *probe, nock_append_point *found, nock_error *err);

#endif
