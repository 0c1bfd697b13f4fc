#include "json/read/keys.h"

#include <stdio.h>

/* More keys than this are found through a hash table. */
enum { FEW_KEYS = 8 };

static bool index_keys(nock_json_keys *keys, nock_error *err) {
    if (!keys->table) keys->table = nock_alloc_zeroed(1, sizeof *keys->table, err);
    while (!err->code && keys->table->count < nock_json_key_count(keys)) {
        const nock_json_key *key = nock_json_key_at(keys, keys->table->count);
        nock_hash_table_add(keys->table, nock_bytes_key(key->name), keys->table->count, err);
    }
    return !err->code;
}

void *nock_json_keys_add(nock_json_keys *keys, nock_bytes name, int64_t size, nock_error *err) {
    if (!nock_vector_reserve(&keys->items, sizeof(void *), err)) return NULL;
    nock_json_key *key = nock_alloc_zeroed(1, size + name.size + 1, err);
    if (!key) return NULL;
    char *copy = (char *)key + size;
    if (name.size) memcpy(copy, name.data, (size_t)name.size);
    key->name = (nock_bytes){copy, name.size};
    *(void **)nock_vector_extend(&keys->items, sizeof(void *), err) = key;
    return nock_json_key_count(keys) <= FEW_KEYS || index_keys(keys, err) ? key : NULL;
}

void *nock_json_keys_find(const nock_json_keys *keys, nock_bytes name) {
    if (!keys->table) {
        for (int64_t i = 0; i < nock_json_key_count(keys); i++) {
            nock_json_key *key = nock_json_key_at(keys, i);
            if (nock_bytes_equal(key->name, name)) return key;
        }
        return NULL;
    }
    nock_key sought = nock_bytes_key(name);
    uint64_t at = nock_hash_table_home(keys->table, sought);
    for (int64_t i; (i = nock_hash_table_next(keys->table, sought, &at)) >= 0;) {
        nock_json_key *key = nock_json_key_at(keys, i);
        if (name.size <= NOCK_KEY_SHORT || nock_bytes_equal(key->name, name)) return key;
    }
    return NULL;
}

void nock_json_keys_free(nock_json_keys *keys, void (*clear)(void *key)) {
    for (int64_t i = 0; i < nock_json_key_count(keys); i++) {
        clear(nock_json_key_at(keys, i));
        nock_free(nock_json_key_at(keys, i));
    }
    nock_vector_free(&keys->items);
    if (keys->table) nock_hash_table_clear(keys->table);
    nock_free(keys->table);
    *keys = (nock_json_keys){0};
}

nock_json_lookup nock_json_look_up(nock_json_walk *walk, const nock_json_keys *keys, const char *at,
                                   nock_json_mark *next) {
    nock_json_lookup found = {0};
    if (next == walk->end) return found;
    at = nock_json_skip_space(at);
    bool has_escapes;
    nock_json_scanner scanner = nock_json_scanner_for(walk);
    found.value = nock_json_scan_key(&scanner, at, &found.name, &has_escapes);
    if (!found.value) return found;
    if (has_escapes) found.name = nock_json_walk_string(walk, at, found.value - at);
    if (!found.name.data) return (nock_json_lookup){0};
    found.key = nock_json_keys_find(keys, found.name);
    return found;
}

void nock_json_key_learn(nock_json_key *key, nock_json_key **guess, const char *at,
                         const char *value) {
    int64_t size = value - at;
    /* A label that is too long is never guessed. */
    *guess = size <= NOCK_JSON_LABEL ? key : NULL;
    if (!*guess) return;
    memcpy(key->label, at, NOCK_JSON_LABEL);
    key->label_size = (uint32_t)size;
    key->unused_bits = UINT32_MAX << nock_min(size, 16);
}

int nock_json_path_enter(nock_json_path *path, const char *name) {
    int outer = path->size;
    (void)snprintf(path->text + outer, sizeof path->text - (size_t)outer, "%s%s",
                   name && outer ? "." : "", name ? name : "[]");
    path->size = (int)strlen(path->text);
    return outer;
}
