/* Hashing slots by their values, so that how they are stored does not count. The hash covers all
 * that NOCK_EQUAL_EXACT compares: slots that differ only in a skipped part would all collide. */
#include "base/seed.h"
#include "compare/equal.h"
#include "type/leaf.h"

#include <xxhash.h>

enum { NULL_HASH = 0 };

static uint64_t mix(uint64_t hash, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

static uint64_t hash_list(const nock_array *array, int64_t i, uint64_t seed) {
    const nock_array *child = array->children[0];
    nock_extent list = nock_list_at(array, i);
    uint64_t hash = mix(seed, (uint64_t)list.count);
    if (child->type->layout == NOCK_LAYOUT_NULL) return hash;
    for (int64_t k = 0; k < list.count; k++)
        hash = mix(hash, nock_slot_hash(child, list.start + k));
    return hash;
}

uint64_t nock_slot_hash(const nock_array *array, int64_t i) {
    if (!nock_bit_valid(array, i)) return NULL_HASH;
    const nock_type *type = array->type;
    uint64_t hash = nock_process_seed();
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: return NULL_HASH;
    case NOCK_LAYOUT_BITS:
        return mix(hash, nock_bitmap_get(array->buffers[1].data, array->offset + i));
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: {
        nock_bytes bytes = nock_bytes_at(array, i);
        return XXH3_64bits_withSeed(bytes.data, (size_t)bytes.size, hash);
    }
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return hash_list(array, i, hash);
    case NOCK_LAYOUT_STRUCT:
        for (int64_t k = 0; k < type->field_count; k++)
            hash = mix(hash, nock_slot_hash(array->children[k], i));
        break;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: {
        int member = nock_member_at(array, i);
        return mix(mix(hash, (uint64_t)member),
                   nock_slot_hash(array->children[member], nock_member_slot(array, i)));
    }
    case NOCK_LAYOUT_DICTIONARY: {
        /* A null entry equals a null index, unless the entries are unions. */
        uint64_t entry = nock_slot_hash(array->dictionary, (int64_t)nock_unsigned_at(array, i));
        return nock_leaf_type(type)->members ? mix(hash, entry) : entry;
    }
    case NOCK_LAYOUT_RUN_END: return nock_slot_hash(array->children[1], nock_run_at(array, i));
    }
    return hash;
}
