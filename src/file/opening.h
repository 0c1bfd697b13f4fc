/* Opening a source as the file type that it holds. */
#ifndef NOCK_FILE_OPENING_H
#define NOCK_FILE_OPENING_H

#include "stream/file_type.h"

/* Takes the source over, even if it fails, and sets `*type`. Errors name the source. */
nock_file_reader *nock_open_as_type(nock_source source, const nock_read_options *options,
                                    const nock_file_type **type, nock_error *err);

#endif
