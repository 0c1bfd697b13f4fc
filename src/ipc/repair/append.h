/* Opening a target to append to it or to record in it. */
#ifndef NOCK_IPC_REPAIR_APPEND_H
#define NOCK_IPC_REPAIR_APPEND_H

#include "stream/file_type.h"

/* A writer that goes on from what an output holds, which is open in place. `schema` has dictionary
 * ids. It and `is_file` are what an empty target gets. */
nock_file_writer *nock_append_open(nock_output *output, const nock_schema *schema, bool is_file,
                                   const nock_write_options *options, nock_error *err);

#endif
