/* Finding where more batches can be added to an existing file or stream. */
#ifndef NOCK_IPC_ENDING_H
#define NOCK_IPC_ENDING_H

#include "ipc/probe.h"

/* Starts zeroed. Free the vectors in any case. */
typedef struct nock_ending_found {
    bool is_file;
    /* Its messages are not one V5 stream that stands without the footer, so that cutting the footer
     * off would put rows at risk. */
    bool needs_rewrite;
    int64_t cut;                       /* the end of the last message to keep */
    int64_t torn_bytes;                /* behind that, if they are not a proper end */
    nock_vector dictionaries, batches; /* places; a dictionary behind the cut is a complete copy */
} nock_ending_found;

/* Gives the probe's reader its schema too. It refuses damage anywhere but at the end. */
bool nock_ending_find(nock_probe *probe, nock_ending_found *found, nock_error *err);

#endif
