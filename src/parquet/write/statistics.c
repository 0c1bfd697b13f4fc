#include "parquet/write/statistics.h"

#include "base/unicode.h"
#include "compute/summary/bounds.h"

/* A number as an unsigned integer of the same order. */
static uint64_t rank_of(const nock_written_bound *bound, nock_parquet_order order) {
    uint64_t word = 0, sign = UINT64_C(1) << (8 * bound->size - 1);
    memcpy(&word, bound->bytes, bound->size);
    if (order == NOCK_PARQUET_ORDER_UNSIGNED) return word;
    return order == NOCK_PARQUET_ORDER_FLOAT && (word & sign) ? ~word & (sign - 1) : word ^ sign;
}

int nock_written_bound_compare(const nock_written_bound *a, const nock_written_bound *b,
                               const nock_parquet_node *leaf) {
    if (leaf->physical < NOCK_PARQUET_BYTE_ARRAY || leaf->order == NOCK_PARQUET_ORDER_FLOAT) {
        uint64_t x = rank_of(a, leaf->order), y = rank_of(b, leaf->order);
        return (x > y) - (x < y);
    }
    if (leaf->order == NOCK_PARQUET_ORDER_SIGNED && (a->bytes[0] ^ b->bytes[0]) & 0x80)
        return a->bytes[0] & 0x80 ? -1 : 1;
    int order = memcmp(a->bytes, b->bytes, (size_t)nock_min(a->size, b->size));
    return order ? order : a->size - b->size;
}

static void set_bound(nock_written_bound *bound, nock_bytes value, bool is_text) {
    int64_t size = nock_min(value.size, NOCK_BOUND_BYTES);
    while (is_text && size < value.size && nock_utf8_continues((uint8_t)value.data[size])) size--;
    memcpy(bound->bytes, value.data, (size_t)size);
    bound->size = (uint8_t)size;
    bound->is_exact = size == value.size;
}

/* These two turn the start of a value into a bound above all that start so, if there is one. */

static bool raise_binary(nock_written_bound *bound) {
    while (bound->size && bound->bytes[bound->size - 1] == 0xFF) bound->size--;
    if (bound->size) bound->bytes[bound->size - 1]++;
    return bound->size;
}

static bool raise_text(nock_written_bound *bound) {
    while (bound->size) {
        int start = bound->size - 1;
        while (nock_utf8_continues(bound->bytes[start])) start--;
        uint32_t last = 0;
        nock_utf8_decode(bound->bytes + start, bound->size - start, &last);
        bound->size = (uint8_t)start;
        if (last == 0x10FFFF) continue;
        uint32_t next = last == 0xD7FF ? 0xE000 : last + 1;
        bound->size = (uint8_t)(start + nock_utf8_encode(next, bound->bytes + start));
        return true;
    }
    return false;
}

/* A zero of either sign is written as -0.0 below and as 0.0 above. */
static void sign_zero(nock_written_bound *bound, uint8_t sign) {
    uint8_t *top = &bound->bytes[bound->size - 1];
    if (!(*top & 0x7F) && !memcmp(bound->bytes, nock_zeros, bound->size - 1U)) *top = sign;
}

static bool set_bounds(nock_written_statistics *statistics, const nock_parquet_node *leaf,
                       const nock_value_bounds *found, nock_error *err) {
    int64_t slots[2] = {found->min.slot, found->max.slot};
    nock_picks picks = {.array = found->min.array, .count = 2, .slots = slots};
    nock_physical_values values = {0};
    nock_written_bound *min = &statistics->min, *max = &statistics->max;
    bool is_text = nock_id_is_text(picks.array->type->id);
    if (nock_physical_gather(&values, leaf, &picks, err)) {
        for (int i = 0; i < 2; i++)
            set_bound(i ? max : min,
                      values.bools ? (nock_bytes){(const char *)&values.bools[i], 1}
                                   : nock_physical_at(&values, i),
                      is_text);
        statistics->has_bounds = max->is_exact || (is_text ? raise_text : raise_binary)(max);
        statistics->is_unbounded = !statistics->has_bounds;
        if (leaf->order == NOCK_PARQUET_ORDER_FLOAT) {
            sign_zero(min, 0x80);
            sign_zero(max, 0);
        }
    }
    nock_allocation_release(values.scratch);
    return !err->code;
}

bool nock_statistics_measure(nock_written_statistics *statistics, const nock_parquet_node *leaf,
                             const nock_picks *picks, nock_error *err) {
    if (leaf->order == NOCK_PARQUET_ORDER_NONE || leaf->stored_width > NOCK_BOUND_BYTES) {
        statistics->is_unbounded = picks->count > 0;
        return true;
    }
    nock_value_bounds found = {0};
    nock_loaded loaded;
    for (int64_t at = 0; at < picks->count; at += NOCK_PICKS) {
        nock_picks part = {.array = picks->array,
                           .start = picks->start + at,
                           .count = nock_min(NOCK_PICKS, picks->count - at),
                           .slots = picks->slots ? picks->slots + at : NULL};
        nock_load_values(&loaded, &part);
        nock_bounds_add(&found, &loaded);
        for (int64_t i = 0; loaded.has_nan && i < part.count; i++)
            statistics->nans += loaded.words[i] == NOCK_NAN_WORD;
    }
    return !found.min.array || set_bounds(statistics, leaf, &found, err);
}

/* `side` is -1 for a lower bound and 1 for an upper one. */
static void widen(nock_written_bound *bound, const nock_written_bound *other, int side,
                  const nock_parquet_node *leaf) {
    int order = nock_written_bound_compare(other, bound, leaf);
    if (order ? (order > 0) == (side > 0) : other->is_exact) *bound = *other;
}

void nock_statistics_merge(nock_written_statistics *into, const nock_written_statistics *other,
                           const nock_parquet_node *leaf) {
    into->values += other->values;
    into->nulls += other->nulls;
    into->nans += other->nans;
    into->is_unbounded |= other->is_unbounded;
    if (other->has_bounds && into->has_bounds) {
        widen(&into->min, &other->min, -1, leaf);
        widen(&into->max, &other->max, 1, leaf);
    } else if (other->has_bounds) {
        into->min = other->min;
        into->max = other->max;
    }
    into->has_bounds = (into->has_bounds || other->has_bounds) && !into->is_unbounded;
}
