#include "base/seed.h"

#include "os/process.h"

_Atomic uint64_t nock_chosen_seed;

uint64_t nock_choose_seed(void) {
    uint64_t earlier = 0, seed = nock_random_bits() | 1;
    return atomic_compare_exchange_strong(&nock_chosen_seed, &earlier, seed) ? seed : earlier;
}
