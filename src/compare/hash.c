/* Hashing slots by their values, so that how they are stored does not count. */
#include "compare/equal.h"

#include <xxhash.h>

static uint64_t mix(uint64_t hash, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

static uint64_t hash_list(const nock_array *array, int64_t i) {
    const nock_array *child = array->children[0];
    nock_extent list = nock_list_at(array, i);
    uint64_t hash = mix(0, (uint64_t)list.count);
    if (child->type->layout == NOCK_LAYOUT_NULL) return hash;
    for (int64_t k = 0; k < list.count; k++)
        hash = mix(hash, nock_slot_hash(child, list.start + k));
    return hash;
}

uint64_t nock_slot_hash(const nock_array *array, int64_t i) {
    if (!(array = nock_array_resolve(array, &i))) return 0;
    uint64_t hash = 1;
    switch (array->type->layout) {
    case NOCK_LAYOUT_BITS:
        return mix(hash, nock_bitmap_get(array->buffers[1].data, array->offset + i));
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: {
        nock_bytes bytes = nock_bytes_at(array, i);
        return XXH3_64bits(bytes.data, (size_t)bytes.size);
    }
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return hash_list(array, i);
    case NOCK_LAYOUT_STRUCT:
        for (int64_t k = 0; k < array->type->field_count; k++)
            hash = mix(hash, nock_slot_hash(array->children[k], i));
        break;
    case NOCK_LAYOUT_NULL: /* resolving has looked through the rest */
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION:
    case NOCK_LAYOUT_DICTIONARY:
    case NOCK_LAYOUT_RUN_END: break;
    }
    return hash;
}
