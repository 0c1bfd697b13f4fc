/* Hashing slots by their values, so that how they are stored does not count. A hash covers all
 * that its equality compares: slots that differ only in a skipped part would all collide. */
#include "array/floats.h"
#include "base/seed.h"
#include "compare/equal.h"
#include "type/leaf.h"

#include <math.h>
#include <xxhash.h>

enum { NULL_HASH = 0 };

static uint64_t mix(uint64_t hash, uint64_t value) {
    return XXH3_64bits_withSeed(&value, sizeof value, hash);
}

static uint64_t hash_slot(const nock_array *array, int64_t i, uint64_t seed,
                          nock_equality equality);

/* All NaN are one value, and so are both zeros. */
static uint64_t hash_float(const nock_array *array, int64_t i, uint64_t seed) {
    double value = nock_float_at(array, i);
    return mix(seed, isnan(value) ? UINT64_MAX : value == 0 ? 0 : nock_load_uint64(&value, 0));
}

static uint64_t hash_list(const nock_array *array, int64_t i, uint64_t seed,
                          nock_equality equality) {
    const nock_array *child = array->children[0];
    nock_extent list = nock_list_at(array, i);
    uint64_t hash = mix(seed, (uint64_t)list.count);
    if (child->type->layout == NOCK_LAYOUT_NULL) return hash;
    for (int64_t k = 0; k < list.count; k++)
        hash = mix(hash, hash_slot(child, list.start + k, seed, equality));
    return hash;
}

static uint64_t hash_slot(const nock_array *array, int64_t i, uint64_t seed,
                          nock_equality equality) {
    if (!nock_bit_valid(array, i)) return NULL_HASH;
    const nock_type *type = array->type;
    uint64_t hash = seed;
    bool is_logical = equality == NOCK_EQUAL_LOGICAL;
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: return NULL_HASH;
    case NOCK_LAYOUT_BITS:
        return mix(hash, nock_bitmap_get(array->buffers[1].data, array->offset + i));
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: {
        if (is_logical && nock_id_is_float(type->id)) return hash_float(array, i, seed);
        nock_bytes bytes = nock_bytes_at(array, i);
        return XXH3_64bits_withSeed(bytes.data, (size_t)bytes.size, hash);
    }
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return hash_list(array, i, seed, equality);
    case NOCK_LAYOUT_STRUCT:
        for (int64_t k = 0; k < type->field_count; k++)
            hash = mix(hash, hash_slot(array->children[k], i, seed, equality));
        break;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: {
        int member = nock_member_at(array, i);
        uint64_t value =
            hash_slot(array->children[member], nock_member_slot(array, i), seed, equality);
        return is_logical && value == NULL_HASH ? NULL_HASH
                                                : mix(mix(hash, (uint64_t)member), value);
    }
    case NOCK_LAYOUT_DICTIONARY: {
        /* A null entry equals a null index, unless the entries are unions. */
        uint64_t entry =
            hash_slot(array->dictionary, (int64_t)nock_unsigned_at(array, i), seed, equality);
        return !is_logical && nock_leaf_type(type)->members ? mix(hash, entry) : entry;
    }
    case NOCK_LAYOUT_RUN_END:
        return hash_slot(array->children[1], nock_run_at(array, i), seed, equality);
    }
    return hash;
}

uint64_t nock_slot_hash(const nock_array *array, int64_t i) {
    return hash_slot(array, i, nock_process_seed(), NOCK_EQUAL_EXACT);
}

uint64_t nock_slot_fingerprint(const nock_array *array, int64_t i) {
    /* The seed is the hash of a struct without fields, so it must not be NULL_HASH. */
    return hash_slot(array, i, UINT64_C(0x9E3779B97F4A7C15), NOCK_EQUAL_LOGICAL);
}
