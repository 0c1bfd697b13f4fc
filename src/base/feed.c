#include "base/feed.h"

enum { LEAST_ROOM = 4 << 10, LARGE_PIECE = 64 << 10 };

typedef nock_feed_piece piece;

static int64_t piece_count(const nock_feed *feed) {
    return NOCK_ITEM_COUNT(piece, feed->pieces) - feed->first;
}

static piece *piece_at(const nock_feed *feed, int64_t i) {
    return &NOCK_ITEMS(piece, feed->pieces)[feed->first + i];
}

static void drop_first(nock_feed *feed) {
    nock_allocation_release(piece_at(feed, 0)->allocation);
    int64_t gone = ++feed->first * (int64_t)sizeof(piece);
    if (2 * gone < feed->pieces.size) return;
    memmove(feed->pieces.data, feed->pieces.data + gone, (size_t)(feed->pieces.size -= gone));
    feed->first = 0;
}

void nock_feed_free(nock_feed *feed) {
    while (piece_count(feed)) drop_first(feed);
    nock_vector_free(&feed->pieces);
    nock_owner_release(feed->pinned);
}

static int64_t spare_room(const piece *own) {
    return own->allocation->data + own->allocation->capacity - (own->data + own->size);
}

/* The room for a piece that must hold `need` bytes now, and is said to grow to `goal`. */
static int64_t room_for(const nock_feed *feed, const piece *old, int64_t need, int64_t goal) {
    if (need <= goal) return nock_min(goal, 2 * nock_max(need, feed->largest));
    return old->size ? 2 * need : need;
}

/* Makes the piece that starts at `offset` a copy, if it is not one, and adds bytes to it. Arrays
 * may point into its allocation, so bytes that are there already move only if nothing holds it. */
static bool extend(const nock_feed *feed, piece *to, int64_t offset, const void *bytes,
                   int64_t size, int64_t goal, nock_error *err) {
    if (to->is_lent || !to->size || size > spare_room(to)) {
        int64_t room = room_for(feed, to, to->size + size, goal) + 8;
        nock_allocation *allocation = to->allocation;
        if (!allocation || allocation->capacity < room || !nock_owner_is_unique(&allocation->owner))
            allocation = nock_allocation_create(nock_max(room, LEAST_ROOM), err);
        if (!allocation) return false;
        uint8_t *data = allocation->data + (offset & 7);
        if (to->size) memmove(data, to->data, (size_t)to->size);
        if (allocation != to->allocation) nock_allocation_release(to->allocation);
        *to = (piece){allocation, data, to->size, false};
    }
    if (size) memcpy((uint8_t *)to->data + to->size, bytes, (size_t)size);
    to->size += size;
    return true;
}

static bool add_to(nock_feed *feed, piece *last, const void *bytes, int64_t size, nock_error *err) {
    int64_t offset = feed->received - last->size;
    if (!extend(feed, last, offset, bytes, size, feed->wanted - offset, err)) return false;
    feed->received += size;
    return true;
}

bool nock_feed_copy(nock_feed *feed, nock_bytes bytes, nock_error *err) {
    if (err->code || !bytes.size) return !err->code;
    piece *last = piece_count(feed) ? piece_at(feed, piece_count(feed) - 1) : NULL;
    int64_t taken = 0;
    if (last && !last->is_lent) {
        /* A large piece is not moved for the sake of bytes that belong to the next message. */
        taken = nock_max(nock_min(bytes.size, feed->wanted - feed->received), 0);
        if (last->size + taken < LARGE_PIECE) taken = bytes.size;
        if (taken && !add_to(feed, last, bytes.data, taken, err)) return false;
    }
    if (taken == bytes.size) return true;
    piece rest = {0};
    return nock_vector_reserve(&feed->pieces, sizeof rest, err) &&
           add_to(feed, &rest, bytes.data + taken, bytes.size - taken, err) &&
           nock_vector_append(&feed->pieces, &rest, sizeof rest, err);
}

typedef struct loan {
    nock_allocation head; /* without capacity */
    void (*release)(void *);
    void *context;
} loan;

static void give_back(nock_owner *owner) {
    loan *self = (loan *)owner;
    self->release(self->context);
    nock_free(self);
}

bool nock_feed_lend(nock_feed *feed, nock_bytes bytes, void (*release)(void *), void *context,
                    nock_error *err) {
    bool is_worth_it = bytes.size && bytes.size >= feed->wanted - feed->received;
    loan *lent = is_worth_it && nock_vector_reserve(&feed->pieces, sizeof(piece), err)
                     ? nock_alloc(sizeof *lent, err)
                     : NULL;
    if (!lent) {
        nock_feed_copy(feed, bytes, err);
        release(context);
        return !err->code;
    }
    *lent = (loan){.release = release, .context = context};
    nock_owner_init(&lent->head.owner, give_back);
    feed->received += bytes.size;
    piece whole = {&lent->head, (const uint8_t *)bytes.data, bytes.size, true};
    return nock_vector_append(&feed->pieces, &whole, sizeof whole, err);
}

static void skip(piece *from, int64_t size) {
    from->data += size;
    from->size -= size;
}

/* A last piece that is small and a copy stays, though empty, for the next bytes. */
static void drop_before(nock_feed *feed, int64_t offset) {
    while (piece_count(feed)) {
        piece *first = piece_at(feed, 0);
        int64_t skipped = nock_min(offset - feed->start, first->size);
        skip(first, skipped);
        feed->start += skipped;
        if (first->size || (piece_count(feed) == 1 && !first->is_lent &&
                            first->allocation->capacity <= 4 * (int64_t)LARGE_PIECE))
            return;
        drop_first(feed);
    }
}

/* Moves bytes into the first piece until it has `size`, all of which have arrived. */
static bool gather(nock_feed *feed, int64_t size, int64_t goal, nock_error *err) {
    for (piece *first; (first = piece_at(feed, 0))->size < size;) {
        piece *second = first + 1;
        int64_t moved = nock_min(size - first->size, second->size);
        if (!extend(feed, first, feed->start, second->data, moved, goal, err)) return false;
        skip(second, moved);
        if (second->size) continue;
        piece emptied = *second;
        *second = *first;
        *first = emptied;
        drop_first(feed);
    }
    return true;
}

const nock_feed_piece *nock_feed_show(nock_feed *feed, int64_t offset, int64_t size,
                                      nock_error *err) {
    if (offset < feed->start || offset >= feed->received) return NULL;
    if (feed->received >= feed->wanted)
        feed->largest = nock_max(feed->largest, feed->wanted - feed->start);
    drop_before(feed, offset);
    size = nock_min(size, feed->received - offset);
    return gather(feed, size, size, err) ? piece_at(feed, 0) : NULL;
}

bool nock_feed_wait(nock_feed *feed, int64_t from, int64_t to, nock_error *err) {
    if (err->code) return false;
    nock_feed_pin(feed, NULL);
    drop_before(feed, from);
    feed->wanted = to;
    if (piece_count(feed) && gather(feed, feed->received - from, to - from, err) &&
        piece_at(feed, 0)->is_lent)
        extend(feed, piece_at(feed, 0), from, NULL, 0, to - from, err);
    feed->is_waiting = !err->code;
    return false;
}

const nock_owner *nock_feed_pin(nock_feed *feed, const nock_allocation *allocation) {
    nock_owner *before = feed->pinned;
    feed->pinned = nock_owner_retain((const nock_owner *)allocation);
    nock_owner_release(before);
    return feed->pinned;
}
