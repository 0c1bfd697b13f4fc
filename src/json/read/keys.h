/* The keys that the objects at one place in the rows have, and finding which comes next. The guess
 * is that an object goes on as the one before it did, byte for byte up to the value. */
#ifndef NOCK_JSON_READ_KEYS_H
#define NOCK_JSON_READ_KEYS_H

#include "base/hash_table.h"
#include "json/read/marks.h"

enum { NOCK_JSON_LABEL = 64 };

/* The first member of whatever a walk keeps for a key. */
typedef struct nock_json_key {
    /* What last stood between the mark before this key and its value, such as ` "id": `. */
    char label[NOCK_JSON_LABEL];
    uint32_t unused_bits; /* ones, but for the bytes of it among the first 16 */
    uint32_t label_size;
    struct nock_json_key *follower; /* the key that last came next */
    nock_bytes name;                /* a NUL follows it */
} nock_json_key;

/* Zeroed means empty. */
typedef struct nock_json_keys {
    nock_json_key *leader; /* the key that last came first */
    nock_vector items;     /* pointers to the keys, in the order that they were added */
    nock_hash_table *table;
} nock_json_keys;

static inline int64_t nock_json_key_count(const nock_json_keys *keys) {
    return NOCK_ITEM_COUNT(void *, keys->items);
}

static inline void *nock_json_key_at(const nock_json_keys *keys, int64_t i) {
    return NOCK_ITEMS(void *, keys->items)[i];
}

/* Adds a name that is new. It returns `size` bytes, which start with the key and are otherwise
 * zero, and which last as long as the keys. */
void *nock_json_keys_add(nock_json_keys *keys, nock_bytes name, int64_t size, nock_error *err);

void *nock_json_keys_find(const nock_json_keys *keys, nock_bytes name);

/* Calls `clear` for each key, and leaves the keys empty. */
void nock_json_keys_free(nock_json_keys *keys, void (*clear)(void *key));

NOCK_INLINE bool nock_json_label_is_at(const nock_json_key *key, const char *at) {
    if (!key || (nock_equal_in_16(at, key->label) | key->unused_bits) != UINT32_MAX) return false;
    if (NOCK_LIKELY(key->label_size <= 16)) return true;
    uint32_t last = key->label_size - 16, same = nock_equal_in_16(at + last, key->label + last);
    for (uint32_t i = 16; i < last; i += 16) same &= nock_equal_in_16(at + i, key->label + i);
    return same == 0xFFFF;
}

/* A member that was not as guessed. */
typedef struct nock_json_lookup {
    nock_json_key *key; /* NULL if the name is new */
    nock_bytes name;    /* until the walk's scratch memory is next used */
    const char *value;  /* NULL after a failure */
} nock_json_lookup;

/* Reads the key that stands between `at` and the mark `next`, which may be the end. */
nock_json_lookup nock_json_look_up(nock_json_walk *walk, const nock_json_keys *keys, const char *at,
                                   nock_json_mark *next);

/* Makes a key the guess for the next time, with the text from `at` to its value as the label. */
void nock_json_key_learn(nock_json_key *key, nock_json_key **guess, const char *at,
                         const char *value);

/* A place in the rows, such as items[].price, for messages. A long one is cut. Zeroed is the row.
 */
typedef struct nock_json_path {
    char text[72];
    int size;
} nock_json_path;

/* Goes to a member, or for NULL to the elements. Returns what nock_json_path_leave() takes. */
int nock_json_path_enter(nock_json_path *path, const char *name);

static inline void nock_json_path_leave(nock_json_path *path, int outer) {
    path->text[path->size = outer] = '\0';
}

#endif
