/* The footer of a file. */
#ifndef NOCK_IPC_FOOTER_H
#define NOCK_IPC_FOOTER_H

#include "ipc/message.h"
#include "ipc/schema.h"

/* Where a message lies, as a footer lists it. */
typedef struct nock_message_place {
    int64_t offset;
    int32_t header_size, padding;
    int64_t body_size;
} nock_message_place;

static inline int64_t nock_place_end(nock_message_place place) {
    return nock_sum(place.offset, nock_sum(place.header_size, place.body_size));
}

typedef struct nock_footer {
    nock_block *block; /* keeps `flat`, unless that lies in the input's memory */
    nock_flat flat;
    nock_flat_table schema;
    nock_flat_vector dictionaries, batches, metadata;
    int version;
    int64_t file_start, start, file_end;
} nock_footer;

/* Finds the footer of the file that starts at `file_start`. More may be glued behind that file, and
 * then the footer at the end of the input is another file's. */
bool nock_footer_find(nock_input *input, int64_t file_start, const nock_limits *limits,
                      nock_footer *footer, nock_error *err);

/* Where the bytes start that an append would overwrite and a reader needs: the footer, or complete
 * copies of dictionaries between the end marker and it. */
int64_t nock_footer_tail(const nock_footer *footer, nock_window *window, nock_error *err);

/* The dictionaries come first, then the batches. The offset counts from the start of the file. */
static inline nock_message_place nock_footer_place(const nock_footer *footer, int64_t i) {
    int64_t batch = i - footer->dictionaries.count;
    int64_t at = batch < 0 ? footer->dictionaries.at + i * 24 : footer->batches.at + batch * 24;
    nock_message_place place;
    memcpy(&place, footer->flat.data + at, sizeof place);
    return place;
}

static inline int64_t nock_footer_count(const nock_footer *footer) {
    return footer->dictionaries.count + footer->batches.count;
}

/* Adds a footer, its size and the magic. The vectors hold places. */
void nock_footer_encode(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                        const nock_vector *dictionaries, const nock_vector *batches,
                        nock_error *err);

#endif
