#include "text/keys.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct entry {
    nock_bytes name;
    int64_t field;
} entry;

static int by_name(const void *left, const void *right) {
    nock_bytes a = ((const entry *)left)->name, b = ((const entry *)right)->name;
    if (a.size != b.size) return a.size < b.size ? -1 : 1;
    return memcmp(a.data, b.data, (size_t)a.size);
}

static int by_name_then_position(const void *left, const void *right) {
    int order = by_name(left, right);
    return order ? order : ((const entry *)left)->field < ((const entry *)right)->field ? -1 : 1;
}

bool nock_key_text(const nock_type *type, const int64_t *suffixes, int64_t i, nock_vector *key,
                   nock_error *err) {
    return nock_vector_append(key, type->fields[i].name, type->fields[i].name_size, err) &&
           (!suffixes[i] || nock_vector_print(key, err, "_%" PRId64, suffixes[i]));
}

/* The last underscore of a key separates its name from its suffix, so two keys with suffixes never
 * clash. A key therefore has to be compared only with the names of the fields. */
int64_t *nock_key_suffixes(const nock_type *type, nock_error *err) {
    int64_t count = type->field_count;
    int64_t *suffixes = nock_alloc_zeroed(count, sizeof *suffixes, err);
    entry *sorted = nock_alloc_zeroed(count, sizeof *sorted, err);
    if (!suffixes || !sorted) {
        nock_free(suffixes);
        return NULL;
    }
    for (int64_t i = 0; i < count; i++) sorted[i] = (entry){nock_field_name(&type->fields[i]), i};
    qsort(sorted, (size_t)count, sizeof *sorted, by_name_then_position);

    nock_vector key = {0};
    for (int64_t i = 1; i < count && !err->code; i++) {
        if (by_name(&sorted[i - 1], &sorted[i]) != 0) continue;
        int64_t *suffix = &suffixes[sorted[i].field];
        *suffix = nock_max(1, suffixes[sorted[i - 1].field]);
        do {
            ++*suffix;
            key.size = 0;
        } while (nock_key_text(type, suffixes, sorted[i].field, &key, err) &&
                 bsearch(&(entry){.name = {(const char *)key.data, key.size}}, sorted,
                         (size_t)count, sizeof *sorted, by_name));
    }
    nock_vector_free(&key);
    nock_free(sorted);
    if (!err->code) return suffixes;
    nock_free(suffixes);
    return NULL;
}
