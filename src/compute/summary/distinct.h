/* Counting distinct values, and finding the most common one.
 *
 * Each value has a 64-bit key: its word if that tells it from all others, and otherwise a hash.
 * Its bits are then mixed, one to one. Keys are kept in a set until there are too many, and from
 * then on feed a sketch. Keys and the sketch are the same in every process. Only the places in the
 * set follow the process's seed, so that no input can crowd them, and no result depends on those.
 *
 * Where nearly every key is new, a set would probably be built only to be thrown away. So those
 * keys first wait in a backlog, which is a plain list.
 */
#ifndef NOCK_COMPUTE_SUMMARY_DISTINCT_H
#define NOCK_COMPUTE_SUMMARY_DISTINCT_H

#include "compute/summary/sketch.h"
#include "compute/summary/values.h"

#include <nock/values.h>

enum { NOCK_EXACT_DISTINCT = 100000 };

typedef struct nock_key_set {
    nock_hash_lines lines; /* it grows when `size` has reached `room` */
    nock_allocation *allocation;
    int64_t *counts; /* NULL, or how often each bucket's key has come */
} nock_key_set;

/* Zeroed means empty. */
typedef struct nock_distinct {
    /* Set these three before the first value. A dense set is slower, and takes half the memory or
     * less. A backlog takes 1 MiB for a time. */
    bool finds_most_common, is_dense, may_have_backlog;
    nock_key_set set;
    nock_allocation *backlog; /* NULL, or `waiting` keys, which include those of the set */
    int64_t waiting, keys_so_far;
    nock_sketch *sketch; /* NULL while the count is exact */
    int64_t at_least;    /* the size of the set when the sketch began */
    /* While integers lie in a narrow range, a bit for each spares the search in the set. */
    uint64_t *seen;
    int64_t integers, least, greatest;
    /* The value with the highest count. If that is 0, there is none. */
    nock_place most_common;
    int64_t most_common_count;
    uint64_t most_common_key;
} nock_distinct;

void nock_distinct_add(nock_distinct *distinct, const nock_loaded *values, nock_error *err);

/* Deals with the backlog. Call it before looking at the count or the sketch. */
void nock_distinct_settle(nock_distinct *distinct, nock_error *err);

int64_t nock_distinct_count(const nock_distinct *distinct);

/* The bytes that it holds. */
int64_t nock_distinct_memory(const nock_distinct *distinct);

/* Goes over to the sketch alone, and gives up the most common value. */
void nock_distinct_shrink(nock_distinct *distinct, nock_error *err);

void nock_distinct_free(nock_distinct *distinct);

#endif
