/* An allocator that counts the bytes which the library holds. Set it and reset it while no nock
 * object exists. */
#ifndef NOCK_TESTS_SUPPORT_COUNTING_ALLOCATOR_H
#define NOCK_TESTS_SUPPORT_COUNTING_ALLOCATOR_H

#include "support/check.h"

/* Only for work on one thread. */
static int64_t bytes_held, most_bytes_held;

static inline void *counting_allocate(void *context, size_t size) {
    (void)context;
    size_t *memory = malloc(size + 2 * sizeof *memory);
    if (!memory) return NULL;
    bytes_held += (int64_t)(memory[0] = size);
    if (bytes_held > most_bytes_held) most_bytes_held = bytes_held;
    return memory + 2;
}

static inline void counting_deallocate(void *context, void *memory) {
    (void)context;
    size_t *start = (size_t *)memory - 2;
    bytes_held -= (int64_t)start[0];
    free(start);
}

static inline int start_counting(void **state __attribute__((unused))) {
    nock_allocator_set(
        &(nock_allocator){.allocate = counting_allocate, .deallocate = counting_deallocate});
    return 0;
}

static inline int stop_counting(void **state __attribute__((unused))) {
    nock_allocator_set(NULL);
    return 0;
}

#define COUNTING_TEST(name) cmocka_unit_test_setup_teardown(name, start_counting, stop_counting)

/* Starts the peak anew, and returns what is held now. */
static inline int64_t reset_peak(void) { return most_bytes_held = bytes_held; }

#endif
