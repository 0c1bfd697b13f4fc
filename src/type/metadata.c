#include "type/metadata.h"

#include <stdlib.h>

int64_t nock_metadata_size(nock_metadata metadata) {
    int64_t size = 0;
    for (int64_t i = 0; i < metadata.count; i++) {
        int64_t text = nock_sum(metadata.pairs[i].key.size, metadata.pairs[i].value.size);
        size = nock_sum(size, nock_sum(text, sizeof(nock_pair) + 2));
    }
    return nock_round_up(size, 8);
}

nock_metadata nock_metadata_copy(nock_metadata metadata, uint8_t **room) {
    if (!metadata.count) return (nock_metadata){NULL, 0};
    nock_pair *pairs = (nock_pair *)(void *)*room;
    *room = (uint8_t *)(pairs + metadata.count);
    for (int64_t i = 0; i < metadata.count; i++) {
        pairs[i].key = nock_bytes_copy(metadata.pairs[i].key, room);
        pairs[i].value = nock_bytes_copy(metadata.pairs[i].value, room);
    }
    *room = (uint8_t *)pairs + nock_round_up(*room - (uint8_t *)pairs, 8);
    return (nock_metadata){pairs, metadata.count};
}

static bool is_sound(nock_bytes bytes) {
    return bytes.size >= 0 && bytes.size <= INT32_MAX && (bytes.data || !bytes.size);
}

bool nock_metadata_check(nock_metadata metadata, nock_error *err) {
    static const char prefix[] = "ARROW:extension:";
    if (metadata.count < 0 || (metadata.count && !metadata.pairs))
        return nock_fail(err, NOCK_MISUSE, "metadata has a count but no entries");
    for (int64_t i = 0; i < metadata.count; i++) {
        nock_bytes key = metadata.pairs[i].key;
        if (!is_sound(key) || !is_sound(metadata.pairs[i].value))
            return nock_fail(err, NOCK_MISUSE, "metadata entry %lld has no data or a bad size",
                             (long long)i);
        if (key.size >= (int64_t)strlen(prefix) && !memcmp(key.data, prefix, strlen(prefix)))
            return nock_fail(err, NOCK_MISUSE,
                             "the key %.*s belongs to an extension type, not to metadata",
                             (int)key.size, key.data);
    }
    return !err->code;
}

bool nock_metadata_equal(nock_metadata a, nock_metadata b) {
    if (a.count != b.count) return false;
    for (int64_t i = 0; i < a.count; i++)
        if (!nock_bytes_equal(a.pairs[i].key, b.pairs[i].key) ||
            !nock_bytes_equal(a.pairs[i].value, b.pairs[i].value))
            return false;
    return true;
}

static int compare_pairs(const void *a, const void *b) {
    const nock_pair *x = *(const nock_pair *const *)a, *y = *(const nock_pair *const *)b;
    int order = nock_bytes_order(x->key, y->key);
    return order ? order : (x > y) - (x < y);
}

nock_sorted_metadata nock_metadata_sort(nock_metadata metadata, nock_error *err) {
    const nock_pair **pairs = nock_alloc(metadata.count * (int64_t)sizeof(void *), err);
    if (!pairs) return (nock_sorted_metadata){NULL, 0};
    for (int64_t i = 0; i < metadata.count; i++) pairs[i] = &metadata.pairs[i];
    qsort(pairs, (size_t)metadata.count, sizeof(void *), compare_pairs);
    return (nock_sorted_metadata){pairs, metadata.count};
}

/* How many entries have a key before `key`, or, if `inclusive`, not after it. */
static int64_t count_before(nock_sorted_metadata sorted, nock_bytes key, bool inclusive) {
    int64_t low = 0, high = sorted.count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (nock_bytes_order(sorted.pairs[middle]->key, key) < inclusive)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

nock_sorted_metadata nock_metadata_with_key(nock_sorted_metadata sorted, nock_bytes key) {
    if (!sorted.count) return sorted;
    int64_t first = count_before(sorted, key, false);
    return (nock_sorted_metadata){sorted.pairs + first, count_before(sorted, key, true) - first};
}

nock_metadata nock_metadata_set(nock_metadata base, nock_metadata changes, nock_error *err) {
    nock_sorted_metadata changed = nock_metadata_sort(changes, err);
    nock_pair *pairs = nock_alloc((base.count + changes.count) * (int64_t)sizeof *pairs, err);
    int64_t count = 0;
    for (int64_t i = 0; pairs && i < base.count; i++)
        if (!nock_metadata_with_key(changed, base.pairs[i].key).count)
            pairs[count++] = base.pairs[i];
    for (int64_t i = 0; pairs && i < changes.count; i++) pairs[count++] = changes.pairs[i];
    nock_free(changed.pairs);
    return (nock_metadata){pairs, count};
}

int32_t nock_field_id(const nock_field *field) {
    if (!field) return -1;
    nock_bytes text = nock_metadata_get(field->metadata, "PARQUET:field_id");
    int64_t id = text.size ? 0 : -1;
    for (int64_t i = 0; i < text.size; i++) {
        id = id * 10 + (text.data[i] - '0');
        if (text.data[i] < '0' || text.data[i] > '9' || id > INT32_MAX) return -1;
    }
    return (int32_t)id;
}

nock_schema *nock_schema_with(const nock_type *type, nock_metadata base, nock_metadata changes,
                              nock_error *err) {
    nock_metadata metadata = nock_metadata_set(base, changes, err);
    nock_schema *schema = nock_schema_make(type, metadata, err);
    nock_free((void *)metadata.pairs);
    return schema;
}
