#include "compute/summary/bounds.h"

enum { BELOW = -1, ABOVE = 1 };

static int order_of(int64_t a, int64_t b) { return (a > b) - (a < b); }

static int compare_bytes(nock_bytes a, nock_bytes b) {
    int64_t shared = nock_min(a.size, b.size);
    int order = shared && a.data != b.data ? memcmp(a.data, b.data, (size_t)shared) : 0;
    return order ? order_of(order, 0) : order_of(a.size, b.size);
}

static int compare_limbs(const uint8_t *a, const uint8_t *b, int count) {
    int order = order_of(nock_load_int64(a, count - 1), nock_load_int64(b, count - 1));
    for (int i = count - 2; i >= 0 && !order; i--)
        order = order_of(nock_load_int64(a, i) ^ INT64_MIN, nock_load_int64(b, i) ^ INT64_MIN);
    return order;
}

/* BELOW, 0 or ABOVE, as `a` is to `b`. */
static int compare(nock_place a, nock_place b) {
    nock_value_form form = nock_value_form_of(a.array->type);
    if (form == NOCK_FORM_BYTES)
        return compare_bytes(nock_bytes_at(a.array, a.slot), nock_bytes_at(b.array, b.slot));
    if (form == NOCK_FORM_WIDE)
        return compare_limbs(nock_slot(a.array, a.slot), nock_slot(b.array, b.slot),
                             a.array->type->width / 8);
    return order_of(nock_word_at(a.array, a.slot), nock_word_at(b.array, b.slot));
}

static nock_place place_of(const nock_loaded *values, int64_t i) {
    return (nock_place){values->picks.array, nock_picked_slot(&values->picks, i)};
}

static void offer(nock_place *bound, int side, nock_place place) {
    if (!bound->array || compare(place, *bound) == side) *bound = place;
}

/* The search starts at the end where ascending values have the word. */
static void offer_word(nock_place *bound, int side, const nock_loaded *values, int64_t word) {
    if (bound->array && nock_value_form_of(bound->array->type) != NOCK_FORM_WIDE &&
        order_of(word, nock_word_at(bound->array, bound->slot)) != side)
        return;
    int64_t i = side == BELOW ? 0 : values->picks.count - 1;
    while (values->words[i] != word) i -= side;
    offer(bound, side, place_of(values, i));
}

NOCK_INLINE nock_uint128 head_number(nock_head head) {
    return (nock_uint128)head.first << 64 | head.second;
}

/* A value with the bound's head and size is the bound itself, if the head is all of it. The test
 * has one branch, which values that equal the bound do not take. */
NOCK_INLINE void offer_heads(nock_place *bound, int side, const nock_loaded *values) {
    int64_t count = values->picks.count;
    offer(bound, side, place_of(values, side == BELOW ? 0 : count - 1));
    nock_bytes best = nock_bytes_at(bound->array, bound->slot);
    nock_head best_head = nock_head_of(best);
    for (int64_t i = 0; i < count; i++) {
        nock_head head = values->heads[i];
        unsigned may_tie = (head.size != best_head.size) | (head.size > NOCK_HEAD_BYTES);
        nock_uint128 low = head_number(side == BELOW ? head : best_head),
                     high = head_number(side == BELOW ? best_head : head);
        if (NOCK_LIKELY(!((low < high) | ((low == high) & may_tie)))) continue;
        nock_place place = place_of(values, i);
        nock_bytes bytes = nock_bytes_at(place.array, place.slot);
        if (low == high && compare_bytes(bytes, best) != side) continue;
        *bound = place;
        best = bytes;
        best_head = head;
    }
}

void nock_bounds_add(nock_value_bounds *bounds, const nock_loaded *values) {
    switch (values->form) {
    case NOCK_FORM_INTEGERS:
    case NOCK_FORM_FLOATS:
        if (values->least > values->greatest) break;
        offer_word(&bounds->min, BELOW, values, values->least);
        offer_word(&bounds->max, ABOVE, values, values->greatest);
        break;
    case NOCK_FORM_WIDE:
        for (int64_t i = 0; i < values->picks.count; i++) {
            offer(&bounds->min, BELOW, place_of(values, i));
            offer(&bounds->max, ABOVE, place_of(values, i));
        }
        break;
    case NOCK_FORM_BYTES:
        if (values->picks.array->type->id < NOCK_UTF8) break; /* an interval */
        offer_heads(&bounds->min, BELOW, values);
        offer_heads(&bounds->max, ABOVE, values);
        break;
    case NOCK_FORM_NESTED: break;
    }
}

static void take(void *bounds, const nock_picks *picks, nock_error *err) {
    (void)err;
    nock_loaded values;
    nock_load_values(&values, picks);
    nock_bounds_add(bounds, &values);
}

bool nock_array_bounds(const nock_array *array, nock_value_bounds *bounds, nock_error *err) {
    *bounds = (nock_value_bounds){0};
    if (!array) return nock_fail(err, NOCK_MISUSE, "the array is missing");
    if (err->code) return false;
    bounds->nulls = array->length - nock_walk_values(array, NULL, 0, take, bounds, err);
    if (err->code) *bounds = (nock_value_bounds){0};
    return !err->code;
}
