/* Plain values to a dictionary or to runs. Each finds the slots at which a new entry or run starts,
 * and copies the values there. */
#include "array/offsets.h"
#include "array/slots.h"
#include "base/hash_table.h"
#include "base/vector.h"
#include "build/copy.h"
#include "compare/equal.h"
#include "compute/cast/pass.h"
#include "type/leaf.h"

static bool is_bytes(const nock_type *type) {
    return type->layout == NOCK_LAYOUT_FIXED || type->layout == NOCK_LAYOUT_BYTES ||
           type->layout == NOCK_LAYOUT_VIEW;
}

/* The key of a short value behind which NOCK_KEY_SHORT bytes can be read. Unlike nock_short_key(),
 * it takes no branch on the size. */
NOCK_INLINE nock_key padded_key(const char *data, int64_t size) {
    static const uint64_t ones[4] = {UINT64_MAX, UINT64_MAX};
    const uint8_t *mask = (const uint8_t *)ones + NOCK_KEY_SHORT - size;
    return (nock_key){nock_load_uint64(data, 0) & nock_load_uint64(mask, 0),
                      nock_load_uint64(data, 1) & nock_load_uint64(mask, 1), (uint64_t)size};
}

/* The same for a value behind which nothing may be read. */
NOCK_INLINE nock_key copied_key(nock_bytes bytes) {
    char padded[NOCK_KEY_SHORT] = {0};
    if (bytes.size) memcpy(padded, bytes.data, (size_t)bytes.size);
    return padded_key(padded, bytes.size);
}

/* The end of the buffer that a valid slot's bytes lie in. */
NOCK_INLINE const char *end_of_buffer(const nock_array *values, int64_t slot, nock_layout layout) {
    const nock_buffer *buffer = &values->buffers[layout == NOCK_LAYOUT_BYTES ? 2 : 1];
    if (layout == NOCK_LAYOUT_VIEW && nock_view_at(values, slot)->size > NOCK_VIEW_INLINE)
        buffer = &values->variadic[nock_view_at(values, slot)->buffer];
    return (const char *)buffer->data + buffer->size;
}

NOCK_INLINE nock_key short_key(const nock_array *values, int64_t slot, nock_bytes bytes) {
    const char *end = end_of_buffer(values, slot, values->type->layout);
    return NOCK_LIKELY(end - bytes.data >= NOCK_KEY_SHORT) ? padded_key(bytes.data, bytes.size)
                                                           : copied_key(bytes);
}

/* The position of the entry that a valid slot equals, or -1. */
NOCK_INLINE int64_t find_entry(const nock_hash_table *table, const nock_array *values, int64_t slot,
                               const int64_t *firsts, nock_key *key) {
    if (is_bytes(values->type)) {
        nock_bytes bytes = nock_bytes_at(values, slot);
        if (bytes.size <= NOCK_KEY_SHORT)
            return nock_hash_table_find(table, *key = short_key(values, slot, bytes));
        *key = nock_bytes_key(bytes);
    } else {
        *key = (nock_key){nock_slot_hash(values, slot), 0, NOCK_KEY_HASH};
    }
    uint64_t at = nock_hash_table_home(table, *key);
    int64_t entry;
    do entry = nock_hash_table_next(table, *key, &at);
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a table with an entry has its first slot
    while (entry >= 0 && !nock_slots_same(values, slot, values, firsts[entry]));
    return entry;
}

NOCK_INLINE void store_index(uint8_t *out, int width, int64_t i, int64_t index) {
    if (width >= 4)
        nock_store_offset(out, width, i, index);
    else if (width == 2)
        nock_store_uint16(out, i, (uint16_t)index);
    else
        out[i] = (uint8_t)index;
}

/* The position of a new entry for the slot, or -1 on failure. */
NOCK_NOINLINE static int64_t add_entry(nock_pass *pass, nock_cast_input in, int64_t slot,
                                       nock_key key, nock_hash_table *table, nock_vector *firsts) {
    int64_t count = NOCK_ITEM_COUNT(int64_t, *firsts);
    nock_type_id index_id = in.step->to->index_id;
    if (count && !nock_is_live(in, slot)) return 0;
    if (count > nock_integer_most(index_id)) {
        nock_fail(pass->err, NOCK_DICTIONARY_FULL,
                  "there are more distinct values than %s can count; choose a wider index type",
                  nock_type_id_name(index_id));
        nock_pass_reject_value(pass, in, slot);
        return -1;
    }
    bool added = nock_hash_table_add(table, key, count, pass->err) &&
                 nock_vector_append(firsts, &slot, sizeof slot, pass->err);
    return added ? count : -1;
}

/* The key of a slot if it is short, and otherwise one that no bucket has. A view counts as short
 * only if it holds its value. `width` is the type's. NOCK_KEY_SHORT bytes can be read at each
 * value. */
NOCK_INLINE nock_key key_if_short(const uint8_t *slots, const char *data, int64_t i,
                                  nock_layout layout, int64_t width) {
    const char *at = (const char *)slots + i * width;
    if (layout == NOCK_LAYOUT_FIXED) return padded_key(at, width);
    int64_t size = nock_load_uint32(at, 0), most = NOCK_VIEW_INLINE;
    if (layout == NOCK_LAYOUT_VIEW) {
        at += offsetof(nock_view, bytes);
    } else {
        int64_t start = nock_load_offset(slots, (int)width, i);
        size = nock_load_offset(slots, (int)width, i + 1) - start;
        at = data + start;
        most = NOCK_KEY_SHORT;
    }
    nock_key key = padded_key(at, nock_min(size, most));
    return (nock_key){key.low, key.high, size > most ? UINT64_MAX : key.kind};
}

/* Finds the entries of those of 64 short values that lie in their home buckets, as most
 * do, and returns a bit for each. No branch depends on the table, so the searches overlap. */
NOCK_INLINE uint64_t find_at_home(const nock_hash_table *shared, const nock_array *values,
                                  int64_t first, nock_layout layout, int64_t width,
                                  int64_t *entries) {
    const nock_hash_table table = *shared;
    const uint8_t *slots = nock_slot(values, first);
    const char *data = (const char *)values->buffers[2].data;
    nock_key keys[64];
    const nock_hash_table_bucket *homes[64];
    for (int64_t i = 0; i < 64; i++) {
        keys[i] = key_if_short(slots, data, i, layout, width);
        nock_prefetch(homes[i] = &table.buckets[nock_hash_table_home(&table, keys[i])]);
    }
    uint64_t found = 0;
    for (int64_t i = 63; i >= 0; i--) {
        const nock_hash_table_bucket *home = homes[i];
        entries[i] = (int64_t)(home->tag >> 8) - 1;
        found = 2 * found + !((home->low ^ keys[i].low) | (home->high ^ keys[i].high) |
                              ((home->tag & 0xFF) ^ keys[i].kind) | (uint64_t)entries[i] >> 63);
    }
    return found;
}

/* Whether the 64 slots from `first` on are there, can be read as find_at_home() does, and may be
 * mostly short. */
static bool can_find_at_home(const nock_array *values, int64_t first) {
    const nock_type *type = values->type;
    if (!is_bytes(type) || !type->width || type->width > NOCK_KEY_SHORT ||
        first + 64 + NOCK_KEY_SHORT > values->length)
        return false;
    nock_prefetch_ahead(nock_slot(values, first), 64 * type->width);
    if (type->layout != NOCK_LAYOUT_BYTES) return true;
    nock_extent text = nock_range_covers(values, first, 64);
    if (text.count > INT64_C(64) * NOCK_KEY_SHORT ||
        text.start + text.count > values->buffers[2].size - NOCK_KEY_SHORT)
        return false;
    nock_prefetch_ahead(values->buffers[2].data + text.start, (int)text.count);
    return true;
}

/* Returns the bits of `valid` whose indices are still to be stored. */
static uint64_t store_known(const nock_hash_table *table, const nock_array *values, int64_t first,
                            uint64_t valid, uint8_t *out, int width) {
    if (!table->count || !can_find_at_home(values, first)) return valid;
    const nock_type *type = values->type;
    int64_t entries[64];
    uint64_t found = valid;
    if (type->layout == NOCK_LAYOUT_FIXED)
        found &= find_at_home(table, values, first, NOCK_LAYOUT_FIXED, type->width, entries);
    else if (type->layout == NOCK_LAYOUT_VIEW)
        found &= find_at_home(table, values, first, NOCK_LAYOUT_VIEW, sizeof(nock_view), entries);
    else if (type->width == 4)
        found &= find_at_home(table, values, first, NOCK_LAYOUT_BYTES, 4, entries);
    else
        found &= find_at_home(table, values, first, NOCK_LAYOUT_BYTES, 8, entries);
    for (uint64_t left = ~found; left; left &= left - 1) entries[nock_trailing_zeros(left)] = 0;
    nock_integer_target target = {0, INT64_MAX, 1, width};
    nock_simd()->fit_integers(entries, 64, target, out + first * width);
    return valid & ~found;
}

static bool write_indices(nock_pass *pass, nock_cast_input in, nock_hash_table *table,
                          nock_vector *firsts, uint8_t *out) {
    const nock_array values = *in.array;
    int width = in.step->to->width;
    if (values.validity) memset(out, 0, (size_t)(values.length * width));
    for (int64_t first = 0; first < values.length; first += 64) {
        uint64_t valid = nock_valid_word(&values, first, nock_min(64, values.length - first));
        for (valid = store_known(table, &values, first, valid, out, width); valid;
             valid &= valid - 1) {
            int64_t i = first + nock_trailing_zeros(valid);
            nock_key key;
            int64_t entry = find_entry(table, &values, i, NOCK_ITEMS(int64_t, *firsts), &key);
            if (NOCK_UNLIKELY(entry < 0) &&
                (entry = add_entry(pass, in, i, key, table, firsts)) < 0)
                return false;
            store_index(out, width, i, entry);
        }
    }
    return true;
}

static const nock_array *gather(nock_pass *pass, nock_cast_input in, const nock_vector *slots) {
    nock_builder *builder = nock_builder_create(nock_encoded_values(in.step->to), pass->err);
    if (!builder) return NULL;
    nock_builder_set_limit(builder, pass->budget->limit - atomic_load(&pass->budget->spent));
    if (!nock_builder_gather(builder, in.array, NOCK_ITEMS(int64_t, *slots),
                             NOCK_ITEM_COUNT(int64_t, *slots), pass->err))
        nock_error_locate(pass->err, &in.step->path, NOCK_NO_ROW);
    return nock_pass_finish(pass, in.step, builder);
}

static const nock_array *to_dictionary(nock_pass *pass, nock_cast_input in, nock_vector *firsts) {
    nock_array *node = nock_pass_begin(pass, in);
    uint8_t *out = nock_pass_buffer(pass, in, node, 1);
    if (!out) return NULL;
    nock_array_count_nulls(node);
    nock_hash_table table = {0};
    if (write_indices(pass, in, &table, firsts, out)) node->dictionary = gather(pass, in, firsts);
    nock_hash_table_clear(&table);
    return node->dictionary ? node : NULL;
}

nock_array *nock_pass_runs(nock_pass *pass, nock_cast_input in, const int64_t *firsts,
                           int64_t count) {
    const nock_step *step = in.step;
    const nock_type *type = step->to->fields[0].type;
    int64_t length = in.array->length;
    if (length > nock_integer_most(type->id)) {
        nock_fail_at(pass->err, NOCK_LIMIT, &step->path, NOCK_NO_ROW,
                     "run ends of %s cannot count %lld values; choose wider run ends",
                     nock_type_id_name(type->id), (long long)length);
        return NULL;
    }
    nock_array *node = nock_node_create(pass->arena, step->to, length, pass->err);
    nock_array *ends = node ? nock_node_create(pass->arena, type, count, pass->err) : NULL;
    uint8_t *out = nock_pass_buffer(pass, in, ends, 1);
    if (!out) return NULL;
    for (int64_t i = 0; i < count; i++)
        store_index(out, type->width, i, i + 1 < count ? firsts[i + 1] : length);
    node->children[0] = ends;
    return node;
}

/* A run goes on while the array equals itself one slot further on. */
static const nock_array *to_runs(nock_pass *pass, nock_cast_input in, nock_vector *firsts) {
    const nock_array *values = in.array;
    for (int64_t i = 0; i < values->length; i++) {
        if (!nock_vector_append(firsts, &i, sizeof i, pass->err)) return NULL;
        if (i + 1 < values->length && nock_slots_same(values, i, values, i + 1))
            i += nock_equal_prefix(values, i, values, i + 1, values->length - i - 1,
                                   NOCK_EQUAL_EXACT);
    }
    nock_array *node =
        nock_pass_runs(pass, in, NOCK_ITEMS(int64_t, *firsts), NOCK_ITEM_COUNT(int64_t, *firsts));
    return node && (node->children[1] = gather(pass, in, firsts)) ? node : NULL;
}

const nock_array *nock_convert_to_encoded(nock_pass *pass, nock_cast_input in) {
    if (!nock_pass_spend(pass, in.step, 0)) return NULL;
    nock_array *values =
        nock_convert_apart(pass, (nock_cast_input){in.step->children, in.array, in.rows});
    if (!values) return NULL;
    in.array = values;
    nock_vector firsts = {0};
    const nock_array *encoded =
        in.step->to->values ? to_dictionary(pass, in, &firsts) : to_runs(pass, in, &firsts);
    nock_vector_free(&firsts);
    nock_array_release(values);
    return encoded;
}
