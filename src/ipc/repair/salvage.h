/* Finding the whole batches of a damaged input. */
#ifndef NOCK_IPC_REPAIR_SALVAGE_H
#define NOCK_IPC_REPAIR_SALVAGE_H

#include "stream/file_type.h"

#include <nock/recover.h>

/* As nock_salvage(). It also lends the input's reader, for as long as the stream lives. */
nock_stream *nock_salvage_open(nock_source source, const nock_read_options *options,
                               nock_recovery *report, const nock_file_reader **reader,
                               nock_error *err);

#endif
