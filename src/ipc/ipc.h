/* Arrow IPC as a file type. */
#ifndef NOCK_IPC_IPC_H
#define NOCK_IPC_IPC_H

#include "stream/file_type.h"

extern const nock_file_type nock_ipc_file_type;

#endif
