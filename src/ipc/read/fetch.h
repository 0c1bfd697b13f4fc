/* Fetching only the wanted bytes of a body: the buffers of one column, or the parts of them that
 * hold the wanted rows. */
#ifndef NOCK_IPC_READ_FETCH_H
#define NOCK_IPC_READ_FETCH_H

#include "base/input.h"
#include "ipc/wire/decoder.h"

/* Whether the bytes of unwanted rows are left untouched. They are in a large batch whose bytes can
 * be used as they are stored. */
static inline bool nock_fetch_skips_rows(const nock_decoding *decoding) {
    return decoding->is_split && decoding->keep.count < decoding->message.rows &&
           !decoding->message.is_compressed && !decoding->decoder->big_endian &&
           !decoding->decoder->zero_copy;
}

/* Like nock_decoding_task(), but it fetches each column just before it is loaded, so that the
 * column is decompressed and validated while it is in the cache. */
void nock_fetch_task(nock_decoding *decoding, const nock_input *input, int64_t task,
                     nock_error *err);

#endif
