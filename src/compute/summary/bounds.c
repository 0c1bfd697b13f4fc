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

/* Among values that share a word, the word does not tell which is the bound. */
static void offer_long(nock_place *bound, int side, const nock_loaded *values, int64_t word) {
    if (nock_word_at(bound->array, bound->slot) != word) return;
    nock_bytes best = nock_bytes_at(bound->array, bound->slot);
    for (int64_t i = 0, count = values->long_count; i < count; i++) {
        const nock_long_value *value = &values->longs[side == BELOW ? i : count - 1 - i];
        if (values->words[value->pick] != word || compare_bytes(value->bytes, best) != side)
            continue;
        *bound = place_of(values, value->pick);
        best = value->bytes;
    }
}

/* The 8 bytes from `start` on, padded with zeros. The value is long, and longer than `start`. */
NOCK_INLINE uint64_t word_from(nock_bytes bytes, int64_t start) {
    int64_t from = nock_min(start, bytes.size - NOCK_LONG_BYTES);
    return nock_swap64(nock_load_uint64(bytes.data + from, 0)) << 8 * (start - from);
}

/* Whether the first `size` bytes, 8 or more, are the same. It is quicker than a call. */
NOCK_INLINE bool begin_alike(const char *a, const char *b, int64_t size) {
    uint64_t differing = 0;
    for (int64_t at = 0; at + 8 < size; at += 8)
        differing |= nock_load_uint64(a + at, 0) ^ nock_load_uint64(b + at, 0);
    return !(differing | (nock_load_uint64(a + size - 8, 0) ^ nock_load_uint64(b + size - 8, 0)));
}

/* For long values that all begin alike, as addresses do. One that begins with all that the bounds
 * share lies between them if its next 8 bytes do. Returns false if the bounds share too little. */
static bool offer_behind_prefix(nock_value_bounds *bounds, const nock_loaded *values) {
    enum { LONGEST_PREFIX = 256 };
    /* Of ascending values, each would be the greatest so far. */
    offer(&bounds->max, ABOVE, place_of(values, values->picks.count - 1));
    nock_bytes min = nock_bytes_at(bounds->min.array, bounds->min.slot),
               max = nock_bytes_at(bounds->max.array, bounds->max.slot);
    int64_t most = nock_min(nock_min(min.size, max.size) - 1, LONGEST_PREFIX), shared = 0;
    while (shared < most && min.data[shared] == max.data[shared]) shared++;
    if (shared < NOCK_LONG_BYTES) return false;
    uint64_t low = word_from(min, shared), high = word_from(max, shared);
    for (int64_t i = 0; i < values->long_count; i++) {
        nock_bytes bytes = values->longs[i].bytes;
        if (bytes.size > shared && begin_alike(bytes.data, min.data, shared)) {
            uint64_t word = word_from(bytes, shared);
            if (low < word && word < high) continue;
        }
        offer(&bounds->min, BELOW, place_of(values, values->longs[i].pick));
        offer(&bounds->max, ABOVE, place_of(values, values->longs[i].pick));
    }
    return true;
}

static bool is_long(int64_t word) { return (word & 0xFF) == NOCK_LONG_BYTES; }

static void offer_words(nock_value_bounds *bounds, const nock_loaded *values) {
    int64_t least = values->totals.least, greatest = values->totals.greatest;
    if (least > greatest) return;
    offer_word(&bounds->min, BELOW, values, least);
    offer_word(&bounds->max, ABOVE, values, greatest);
    if (values->form != NOCK_FORM_BYTES) return;
    if (least == greatest && offer_behind_prefix(bounds, values)) return;
    if (is_long(least)) offer_long(&bounds->min, BELOW, values, least);
    if (is_long(greatest)) offer_long(&bounds->max, ABOVE, values, greatest);
}

void nock_bounds_add(nock_value_bounds *bounds, const nock_loaded *values) {
    switch (values->form) {
    case NOCK_FORM_INTEGERS:
    case NOCK_FORM_FLOATS: offer_words(bounds, values); break;
    case NOCK_FORM_WIDE:
        for (int64_t i = 0; i < values->picks.count; i++) {
            offer(&bounds->min, BELOW, place_of(values, i));
            offer(&bounds->max, ABOVE, place_of(values, i));
        }
        break;
    case NOCK_FORM_BYTES:
        /* Intervals with days have no order. */
        if (values->picks.array->type->id >= NOCK_UTF8) offer_words(bounds, values);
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
