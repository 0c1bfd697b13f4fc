/* The patterns of `like`: `%` is any text, `_` one character, and a backslash makes the next
 * character plain.
 *
 * Between two `%` lies a segment, which matches a fixed number of characters. The first and the
 * last have their places, and each other is taken where it first matches, so nothing is ever
 * undone. */
#ifndef NOCK_COMPUTE_CONDITION_LIKE_H
#define NOCK_COMPUTE_CONDITION_LIKE_H

#include "array/arena.h"

/* So many characters of any kind, and then these bytes. */
typedef struct nock_like_piece {
    int64_t skipped;
    nock_bytes bytes;
} nock_like_piece;

typedef struct nock_like_segment {
    const nock_like_piece *pieces;
    int64_t count, characters;
} nock_like_segment;

typedef struct nock_like {
    const nock_like_segment *segments; /* one more than there are `%` */
    int64_t count;
    nock_bytes prefix, suffix,
        longest;               /* bytes that every match starts with, ends with and holds */
    bool is_prefix, is_search; /* it is just `prefix%`, or just `%longest%` */
} nock_like;

/* What `like` points to lies in the arena. */
bool nock_like_compile(nock_like *like, nock_bytes pattern, nock_arena *arena, nock_error *err);

bool nock_like_matches(const nock_like *like, nock_bytes text);

#endif
