/* Finding the values of a column or of a struct field in it, behind nulls, dictionaries and runs.
 */
#ifndef NOCK_COMPUTE_SUMMARY_WALK_H
#define NOCK_COMPUTE_SUMMARY_WALK_H

#include "array/array.h"

enum { NOCK_PICKS = 512 };

/* `count` slots of an array: those in `slots`, or without it those from `start` on. Each stands for
 * as many rows as `weights` says, or without it for one. The lists hold at most NOCK_PICKS, and
 * there are no weights without slots. */
typedef struct nock_picks {
    const nock_array *array;
    int64_t start, count;
    const int64_t *slots, *weights;
} nock_picks;

static inline int64_t nock_picked_slot(const nock_picks *picks, int64_t i) {
    return picks->slots ? picks->slots[i] : picks->start + i;
}

static inline int64_t nock_picked_weight(const nock_picks *picks, int64_t i) {
    return picks->weights ? picks->weights[i] : 1;
}

/* Takes 1 to NOCK_PICKS slots that are not null, of an array that is no dictionary and no runs. */
typedef void nock_picks_fn(void *context, const nock_picks *picks, nock_error *err);

/* Hands `take` the values that are reached from `array` through `depth` structs, by the fields in
 * `path`. Returns the rows that they stand for; the others are null. */
int64_t nock_walk_values(const nock_array *array, const int64_t *path, int depth,
                         nock_picks_fn *take, void *context, nock_error *err);

#endif
