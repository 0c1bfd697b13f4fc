/* A feed: the bytes that a caller has pushed and that are still to be read. A reader of one never
 * blocks. Where bytes are missing it calls nock_feed_wait(), and returns without an error. */
#ifndef NOCK_BASE_FEED_H
#define NOCK_BASE_FEED_H

#include "base/vector.h"

/* Bytes that follow each other in memory. */
typedef struct nock_feed_piece {
    nock_allocation *allocation; /* of a lent piece, only the owner counts */
    const uint8_t *data;
    int64_t size;
    bool is_lent; /* or else it is a copy, whose address is aligned to 8 as its offset is */
} nock_feed_piece;

/* Starts zeroed. */
typedef struct nock_feed {
    nock_vector pieces;
    int64_t first;           /* the pieces before it are gone */
    int64_t start, received; /* the offsets between which the pieces lie */
    int64_t wanted;          /* the offset that `received` must reach for reading to go on */
    int64_t largest;         /* the most bytes that were waited for and came */
    nock_owner *pinned;      /* see nock_feed_pin() */
    bool is_closed;          /* no more bytes will come */
    bool is_waiting;         /* the latest read stopped for lack of bytes */
} nock_feed;

void nock_feed_free(nock_feed *feed);

/* Adds a copy of the bytes. Memory grows with the bytes that arrive, not with `wanted`. */
bool nock_feed_copy(nock_feed *feed, nock_bytes bytes, nock_error *err);

/* Adds bytes that stay as they are until `release(context)`, which is called even on failure. */
bool nock_feed_lend(nock_feed *feed, nock_bytes bytes, void (*release)(void *), void *context,
                    nock_error *err);

/* Drops the bytes before `offset`, and returns a piece that starts there and has `size` bytes, or
 * all that have arrived. It is NULL if there are none, or on an error. */
const nock_feed_piece *nock_feed_show(nock_feed *feed, int64_t offset, int64_t size,
                                      nock_error *err);

/* Notes that reading goes on at `from` once the bytes up to `to` are there, and returns false. Lent
 * pieces are given back, so that a caller with few buffers can go on receiving. */
bool nock_feed_wait(nock_feed *feed, int64_t from, int64_t to, nock_error *err);

/* Keeps an allocation alive until the next pin or wait, and returns its owner. */
const nock_owner *nock_feed_pin(nock_feed *feed, const nock_allocation *allocation);

static inline bool nock_feed_is_open(const nock_feed *feed) { return feed && !feed->is_closed; }

static inline bool nock_feed_is_waiting(const nock_feed *feed) { return feed && feed->is_waiting; }

#endif
