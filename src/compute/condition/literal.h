/* Where a literal falls among the values of a type of bools, numbers or times. */
#ifndef NOCK_COMPUTE_CONDITION_LITERAL_H
#define NOCK_COMPUTE_CONDITION_LITERAL_H

#include "type/value_text.h"

/* A signed integer that is ordered as the values are: what the type stores, or for a float its
 * bits, with those below the sign flipped if it is negative. The lowest limb comes first. */
typedef struct nock_rank {
    uint64_t limbs[4];
} nock_rank;

static inline nock_rank nock_rank_of(int64_t value) {
    uint64_t sign = value < 0 ? UINT64_MAX : 0;
    return (nock_rank){{(uint64_t)value, sign, sign, sign}};
}

static inline bool nock_rank_below(nock_rank a, nock_rank b) {
    if (a.limbs[3] != b.limbs[3]) return (int64_t)a.limbs[3] < (int64_t)b.limbs[3];
    int i = 2;
    while (i && a.limbs[i] == b.limbs[i]) i--;
    return a.limbs[i] < b.limbs[i];
}

/* `step` is 1 or -1. */
nock_rank nock_rank_step(nock_rank rank, int step);

bool nock_type_is_ranked(const nock_type *type);

/* The highest rank that a value of the type can have, and the lowest. */
nock_rank nock_rank_most(const nock_type *type);
nock_rank nock_rank_least(const nock_type *type);

/* The rank of a float type's infinity. Those above it, and below that of its negative, are NaN. */
int64_t nock_rank_of_infinity(const nock_type *type);

/* The ranks that equal a literal run from `ceiling` to `floor`. There are none if the type cannot
 * hold it, and two for a float's zero. Either may lie outside the type's ranks. */
typedef struct nock_ranking {
    nock_rank ceiling; /* the lowest that is not below the literal */
    nock_rank floor;   /* the highest that is not above it */
    bool is_nan;
} nock_ranking;

/* Fails with NOCK_MISUSE if the text is no value of that kind. */
bool nock_rank_literal(const nock_type *type, nock_bytes text, nock_ranking *ranking,
                       nock_error *err);

/* The stored bytes of a literal for text, binary, a UUID or an interval. They may be put in `room`.
 */
nock_bytes nock_string_literal(const nock_type *type, nock_bytes text,
                               uint8_t room[NOCK_VALUE_ROOM], nock_error *err);

#endif
