/* The footer of a file. */
#ifndef NOCK_IPC_WIRE_FOOTER_H
#define NOCK_IPC_WIRE_FOOTER_H

#include "ipc/wire/message.h"
#include "ipc/wire/schema.h"
#include "ipc/wire/unfinished.h"

/* Where a message lies, as a footer lists it. */
typedef struct nock_block {
    int64_t offset;
    int32_t header_size, padding;
    int64_t body_size;
} nock_block;

static inline int64_t nock_block_end(nock_block block) {
    return nock_sum(block.offset, nock_sum(block.header_size, block.body_size));
}

typedef struct nock_footer {
    nock_allocation *allocation; /* keeps `flat`, unless that lies in the input's memory */
    nock_flat flat;
    nock_flat_table schema;
    nock_flat_vector dictionaries, batches, metadata;
    int version;
    int64_t file_start, start, file_end;
    bool is_unfinished; /* an append or recording is at work on the file, or was killed */
    nock_unfinished unfinished;
} nock_footer;

/* A file ends with a trailer: the size of its footer, and the magic. An unfinished one has a record
 * before that. */
enum {
    NOCK_TRAILER_SIZE = 4 + NOCK_MAGIC_SIZE,
    NOCK_LAST_BYTES = sizeof(nock_unfinished) + NOCK_TRAILER_SIZE
};

/* Whether the `size` bytes of a file or stream end with a record. `end` points behind them, and the
 * NOCK_LAST_BYTES before it, or all if there are fewer, can be read. */
bool nock_ends_unfinished(const uint8_t *end, int64_t size, bool is_file, nock_unfinished *record);

/* Parses the trailer of a file that ends at `file_end`, and sets `start`, `file_end`, the record
 * and the size of `flat`. Set `file_start` first. `end` is as above, or NULL if the bytes are
 * missing. */
bool nock_footer_parse_trailer(nock_footer *footer, const uint8_t *end, int64_t file_end,
                               const nock_limits *limits, nock_error *err);

/* Parses the footer's `flat` into its other members. */
bool nock_footer_parse(nock_footer *footer, nock_error *err);

/* The dictionaries come first, then the batches. The offset counts from the start of the file. */
static inline nock_block nock_footer_block(const nock_footer *footer, int64_t i) {
    int64_t batch = i - footer->dictionaries.count;
    int64_t at = batch < 0 ? footer->dictionaries.at + i * 24 : footer->batches.at + batch * 24;
    nock_block block;
    memcpy(&block, footer->flat.data + at, sizeof block);
    return block;
}

static inline int64_t nock_footer_count(const nock_footer *footer) {
    return footer->dictionaries.count + footer->batches.count;
}

/* Adds a footer, its size and the magic. The vectors hold blocks. */
void nock_footer_encode(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                        const nock_vector *dictionaries, const nock_vector *batches,
                        nock_error *err);

#endif
