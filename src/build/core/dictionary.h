/* The entries of a dictionary that grows; build/dictionary.h adds to them.
 *
 * Entries never move. Each state of the dictionary is an ordinary immutable array that shares
 * buffers with the states before it, so n additions cost linear time and memory in all.
 *
 * As long as one array from outside begins with all the entries, the merger only holds a reference
 * to it. The builder of entries and the hash table catch up when they are first needed. */
#ifndef NOCK_BUILD_CORE_DICTIONARY_H
#define NOCK_BUILD_CORE_DICTIONARY_H

#include "base/hash_table.h"
#include "base/vector.h"
#include "build/core/builder.h"
#include "compare/equal.h"

typedef struct nock_merger {
    nock_builder *entries;
    const nock_array *adopted; /* the array from outside, if there is one */
    int64_t count, most;       /* entries, and the greatest index */
    bool ordered;
    bool by_bytes;         /* the values are not nested, so their bytes are their key */
    nock_hash_table table; /* finds each distinct value among the first `indexed` entries */
    int64_t indexed, added;
    nock_array *state;      /* what nock_merger_values() last gave */
    const nock_array *last; /* the dictionary of the last merge */
    nock_vector map;        /* for `last`; empty if no entry moved */
    nock_vector fresh;      /* during a merge: the slots that become new entries */
} nock_merger;

/* `type` is the dictionary type, which gives the values' type, the index range and the order. */
nock_merger *nock_merger_create(const nock_type *type, nock_error *err);
void nock_merger_release(nock_merger *merger);

/* Drops every entry. */
void nock_merger_reset(nock_merger *merger);

/* Drops the entries from `count` on. */
void nock_merger_truncate(nock_merger *merger, int64_t count);

static inline int64_t nock_merger_count(const nock_merger *merger) { return merger->count; }

/* The bytes that merging and interning have copied in since the last reset or finish. */
static inline int64_t nock_merger_added(const nock_merger *merger) { return merger->added; }

/* The present state, lent until the merger next changes. */
const nock_array *nock_merger_values(nock_merger *merger, nock_error *err);

/* An array that begins with the entries, lent as by nock_builder_peek(). */
const nock_array *nock_merger_peek(nock_merger *merger);

static inline void nock_drop_array(const nock_array **array) {
    nock_array_release(*array);
    *array = NULL;
}

/* Called before the entries change, so that a bitmap that only the state reads needs no copy. */
static inline void nock_merger_drop_state(nock_merger *merger) {
    nock_array_release(merger->state);
    merger->state = NULL;
}

static inline void nock_merger_drop_index(nock_merger *merger) {
    nock_hash_table_clear(&merger->table);
    merger->indexed = 0;
}

/* Finds the bytes of a slot whose leaf type is not nested; a bool is a byte of 0 or 1. Returns
 * false for a null. */
bool nock_leaf_bytes(const nock_array *array, int64_t i, nock_bytes *bytes);

/* A value to look up: a slot, or else bytes. */
typedef struct nock_lookup {
    const nock_array *array;
    int64_t slot;
    nock_bytes bytes;
    nock_key key;
} nock_lookup;

static inline nock_lookup nock_slot_lookup(const nock_merger *merger, const nock_array *array,
                                           int64_t slot) {
    nock_lookup value = {array, slot, {NULL, 0}, {0, 0, NOCK_KEY_NULL}};
    if (!merger->by_bytes)
        value.key = (nock_key){nock_slot_hash(array, slot), 0, NOCK_KEY_HASH};
    else if (nock_leaf_bytes(array, slot, &value.bytes))
        value.key = nock_bytes_key(value.bytes);
    return value;
}

#endif
