/* The part of FlatBuffers that Arrow's metadata uses. Positions are offsets from the buffer's
 * start, and 0 means absent. */
#ifndef NOCK_IPC_WIRE_FLATBUFFERS_H
#define NOCK_IPC_WIRE_FLATBUFFERS_H

#include "base/vector.h"

#include <nock/bits.h>

/* A read that would leave the buffer gives the default and sets `broken`, so that a caller reads
 * all that it needs and checks once. Nothing is assumed about alignment. */
typedef struct nock_flat {
    const uint8_t *data;
    int64_t size;
    bool broken;
} nock_flat;

typedef struct nock_flat_table {
    int64_t at, slots;
    int slot_count;
} nock_flat_table;

typedef struct nock_flat_vector {
    int64_t at, count;
} nock_flat_vector;

/* `at` and `size` are at most 2^40 in magnitude. */
NOCK_INLINE bool nock_flat_holds(nock_flat *flat, int64_t at, int64_t size) {
    if (NOCK_LIKELY(at >= 0 && at + size <= flat->size)) return true;
    flat->broken = true;
    return false;
}

/* A link is the position of a uoffset. Returns the position that the uoffset points to, where
 * there are four bytes to read, or 0. */
NOCK_INLINE int64_t nock_flat_follow(nock_flat *flat, int64_t link) {
    if (!nock_flat_holds(flat, link, 4)) return 0;
    int64_t at = link + nock_load_uint32(flat->data + link, 0);
    flat->broken |= at == link;
    return nock_flat_holds(flat, at, 4) ? at : 0;
}

/* The root table's link is at 0. */
NOCK_INLINE nock_flat_table nock_flat_table_at(nock_flat *flat, int64_t link) {
    int64_t at = nock_flat_follow(flat, link);
    if (!at) return (nock_flat_table){0};
    int64_t vtable = at - nock_load_int32(flat->data + at, 0);
    if (!nock_flat_holds(flat, vtable, 4)) return (nock_flat_table){0};
    int size = nock_load_uint16(flat->data + vtable, 0);
    if (!nock_flat_holds(flat, vtable, size)) return (nock_flat_table){0};
    return (nock_flat_table){at, vtable + 4, size / 2 - 2};
}

NOCK_INLINE int64_t nock_flat_slot(const nock_flat *flat, nock_flat_table table, int slot) {
    int offset = slot < table.slot_count ? nock_load_uint16(flat->data + table.slots, slot) : 0;
    return offset ? table.at + offset : 0;
}

/* A signed integer of 2, 4 or 8 bytes, or an unsigned one of 1. */
NOCK_INLINE int64_t nock_flat_int(nock_flat *flat, nock_flat_table table, int slot, int size,
                                  int64_t otherwise) {
    int64_t at = nock_flat_slot(flat, table, slot);
    if (!at || !nock_flat_holds(flat, at, size)) return otherwise;
    const uint8_t *value = flat->data + at;
    if (size >= 4) return size == 8 ? nock_load_int64(value, 0) : nock_load_int32(value, 0);
    return size == 2 ? nock_load_int16(value, 0) : *value;
}

NOCK_INLINE nock_flat_table nock_flat_child(nock_flat *flat, nock_flat_table table, int slot) {
    int64_t link = nock_flat_slot(flat, table, slot);
    return link ? nock_flat_table_at(flat, link) : (nock_flat_table){0};
}

NOCK_INLINE nock_flat_vector nock_flat_items(nock_flat *flat, nock_flat_table table, int slot,
                                             int item_size) {
    int64_t link = nock_flat_slot(flat, table, slot), at = link ? nock_flat_follow(flat, link) : 0;
    if (!at) return (nock_flat_vector){0};
    int64_t count = nock_load_uint32(flat->data + at, 0);
    if (!nock_flat_holds(flat, at + 4, count * item_size)) return (nock_flat_vector){0};
    return (nock_flat_vector){at + 4, count};
}

/* An absent string is empty. */
NOCK_INLINE nock_bytes nock_flat_string(nock_flat *flat, nock_flat_table table, int slot) {
    nock_flat_vector text = nock_flat_items(flat, table, slot, 1);
    return (nock_bytes){text.count ? (const char *)flat->data + text.at : "", text.count};
}

/* Building goes from front to back: a table is written with room for its links, and each thing
 * that it links to is written later and given the link to fill in. The bytes before the root's
 * link, if any, are a multiple of 8. After an error the calls do nothing. */

typedef struct nock_flat_field {
    int size; /* 0 leaves the field out; a link takes 4 */
    int64_t value;
    int64_t at; /* set by nock_flat_put_table() */
} nock_flat_field;

#define NOCK_FLAT_LINK(present)                                                                    \
    { (present) ? 4 : 0, 0, 0 }
#define NOCK_FLAT_INT(size, value)                                                                 \
    { size, value, 0 }

/* Adds the link to the root table. */
int64_t nock_flat_put_root(nock_vector *out, nock_error *err);

void nock_flat_put_table(nock_vector *out, int64_t link, nock_flat_field *fields, int count,
                         nock_error *err);

/* Returns where the items are. They are zeroed, and aligned to 8 if they are that large. */
int64_t nock_flat_put_vector(nock_vector *out, int64_t link, int64_t count, int item_size,
                             nock_error *err);

void nock_flat_put_string(nock_vector *out, int64_t link, nock_bytes text, nock_error *err);

/* Adds zeros up to a multiple of 8. */
void nock_flat_pad(nock_vector *out, nock_error *err);

#endif
