/* Seeded random types and arrays for property tests. These calls fail the test rather than return
 * an error, so make what fail_each_allocation() needs before it, and release it afterwards. */
#ifndef NOCK_TESTS_RANDOM_H
#define NOCK_TESTS_RANDOM_H

#include "support/check.h"

enum {
    /* Only types that IPC carries unchanged: no extension directly on a dictionary's values. */
    RANDOM_FOR_IPC = 1,
    /* Names that are empty, repeat, or hold quotes and control characters, but never NUL. */
    RANDOM_ODD_NAMES = 2,
    RANDOM_NO_EXTENSIONS = 4
};

/* Any type, with children up to `depth` levels down. 3 is a good depth. */
nock_type *random_type(uint64_t *seed, int depth, unsigned flags);

/* `columns` such types, some not null, with metadata here and there. */
nock_schema *random_schema(uint64_t *seed, int64_t columns, int depth, unsigned flags);

/* Values that pass strict validation, of any type.
 *
 * `values` fixes every slot, and each dictionary's entries (at most 8) and their order. A longer
 * array begins with the slots of a shorter one.
 *
 * `layout` fixes only what equality ignores: offsets, junk under nulls and in padding, where views
 * and list views point and what they share, where runs split, and child slots that nothing refers
 * to. Layout 0 is tidy and has none of that. Every buffer is an allocation of its exact size.
 *
 * Lists hold up to 4 elements, and int16 run ends count only so far: with random types, keep
 * `length` to a few hundred. */
nock_array *random_array(const nock_type *type, int64_t length, uint64_t values, uint64_t layout);
nock_batch *random_batch(const nock_schema *schema, int64_t length, uint64_t values,
                         uint64_t layout);

#endif
