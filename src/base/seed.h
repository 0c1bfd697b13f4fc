/* The seed of every hash whose keys an input chooses. */
#ifndef NOCK_BASE_SEED_H
#define NOCK_BASE_SEED_H

#include "os/compiler.h"

#include <stdatomic.h>

extern _Atomic uint64_t nock_chosen_seed; /* 0 until it is first needed */
NOCK_COLD uint64_t nock_choose_seed(void);

/* Random, never 0, and the same for every thread. A forked child keeps its parent's seed, so the
 * hash tables that it inherits stay valid. */
static inline uint64_t nock_process_seed(void) {
    uint64_t seed = atomic_load_explicit(&nock_chosen_seed, memory_order_relaxed);
    return NOCK_LIKELY(seed) ? seed : nock_choose_seed();
}

#endif
