/* Appending to a file or stream, and recording. */
#ifndef NOCK_IPC_REPAIR_APPEND_H
#define NOCK_IPC_REPAIR_APPEND_H

#include "ipc/write/writer.h"

/* Readies a writer whose output is open in place to go on from what the file holds. */
bool nock_ipc_writer_resume(nock_ipc_writer *writer, const nock_schema *schema, bool is_file,
                            const nock_write_options *options, nock_error *err);

#endif
