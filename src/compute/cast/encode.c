/* Plain values to a dictionary or to runs. Each finds the slots at which a new entry or run starts,
 * and copies the values there. */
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

/* The position of the entry that a valid slot equals, or -1. */
NOCK_INLINE int64_t find_entry(const nock_hash_table *table, const nock_array *values, int64_t slot,
                               const int64_t *firsts, nock_key *key) {
    if (is_bytes(values->type)) {
        nock_bytes bytes = nock_bytes_at(values, slot);
        if (bytes.size <= NOCK_KEY_SHORT)
            return nock_hash_table_find(table, *key = nock_short_key(bytes));
        *key = nock_bytes_key(bytes);
    } else {
        *key = (nock_key){nock_slot_hash(values, slot), 0, NOCK_KEY_HASH};
    }
    uint64_t at = nock_hash_table_home(table, *key);
    int64_t entry;
    do entry = nock_hash_table_next(table, *key, &at);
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

static bool write_indices(nock_pass *pass, nock_cast_input in, nock_hash_table *table,
                          nock_vector *firsts, uint8_t *out) {
    const nock_array values = *in.array;
    int width = in.step->to->width;
    if (values.validity) memset(out, 0, (size_t)(values.length * width));
    for (int64_t first = 0; first < values.length; first += 64) {
        uint64_t valid = nock_valid_word(&values, first, nock_min(64, values.length - first));
        for (; valid; valid &= valid - 1) {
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
