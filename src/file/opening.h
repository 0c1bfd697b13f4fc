/* Opening a source as the file type that it holds. */
#ifndef NOCK_FILE_OPENING_H
#define NOCK_FILE_OPENING_H

#include "file/text_pool.h"

/* Takes the source over, even if it fails, and sets `*type`. `pool` may be NULL. Errors name the
 * source. */
nock_file_reader *nock_open_as_type(nock_source source, const nock_read_options *options,
                                    const nock_text_pool *pool, const nock_file_type **type,
                                    nock_error *err);

#endif
