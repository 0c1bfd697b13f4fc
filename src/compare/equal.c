/* Finding the first slot at which two arrays differ. Each layout hands its children the longest
 * ranges that it can, so equal data goes by at the speed of its buffers. */
#include "array/shifted_bits.h"
#include "array/size.h"
#include "compare/pairing.h"
#include "type/leaf.h"

/* A shortcut compares what lies under nulls too, and starts again if that differs. This can double
 * the work at each level of a type, so shortcuts are tried only close to the leaves. */
static bool is_shallow(const nock_type *type) { return type->depth <= 3; }

static int64_t child_prefix(const nock_pairing *p, int64_t child, int64_t a_start, int64_t b_start,
                            int64_t count) {
    return nock_equal_prefix(p->a->children[child], a_start, p->b->children[child], b_start, count,
                             p->equality);
}

/* The next three functions ignore nulls; skip_nulls() deals with those. */

static int64_t offsets_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    const nock_array *a = p->a, *b = p->b;
    int64_t from = nock_offset_at(a, start), b_from = nock_offset_at(b, start + p->shift);
    nock_slots ends = {nock_slot(a, start + 1), stop - start, a->type->width, NULL, 0};
    if (ends.count > 1)
        stop = start + nock_simd()->find_unequal(&ends, nock_slot(b, start + p->shift + 1),
                                                 (uint64_t)(from - b_from));
    else if (nock_offset_at(a, stop) - from != nock_offset_at(b, stop + p->shift) - b_from)
        return start;
    int64_t size = nock_offset_at(a, stop) - from;
    int64_t same = a->type->field_count ? child_prefix(p, 0, from, b_from, size)
                                        : nock_bytes_mismatch(a->buffers[2].data + from,
                                                              b->buffers[2].data + b_from, size);
    if (same == size) return stop;
    while (nock_offset_at(a, start + 1) <= from + same) start++;
    return start;
}

static int64_t aligned_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    const nock_type *type = p->a->type;
    int64_t scale = nock_child_scale(type);
    for (int64_t i = 0; i < type->field_count && start < stop && scale; i++) {
        int64_t size = (stop - start) * scale;
        int64_t same = child_prefix(p, i, start * scale, (start + p->shift) * scale, size);
        if (same < size) stop = start + same / scale;
    }
    return stop;
}

/* Only for valid slots. Lists that follow each other in both children are compared together. */
static int64_t list_views_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    while (start < stop) {
        nock_extent a = nock_list_at(p->a, start), b = nock_list_at(p->b, start + p->shift);
        if (a.count != b.count) return start;
        int64_t end = start + 1;
        for (; end < stop; end++) {
            nock_extent x = nock_list_at(p->a, end), y = nock_list_at(p->b, end + p->shift);
            if (x.count != y.count) break;
            if (x.count && (x.start != a.start + a.count || y.start != b.start + a.count)) break;
            a.count += x.count;
        }
        int64_t same = child_prefix(p, 0, a.start, b.start, a.count);
        if (same < a.count) {
            while ((same -= nock_list_at(p->a, start).count) >= 0) start++;
            return start;
        }
        start = end;
    }
    return stop;
}

/* What lies under nulls is usually equal too, so `shortcut` first compares the whole range. */
static int64_t skip_nulls(const nock_pairing *p, int64_t start, int64_t stop, bool shortcut,
                          int64_t (*mismatch)(const nock_pairing *, int64_t, int64_t)) {
    if (shortcut && p->a->validity && stop - start > 1) {
        start = mismatch(p, start, stop);
        if (start == stop || nock_bit_valid(p->a, start)) return start;
    }
    for (nock_extent rows = {start, 0}; nock_next_valid(p->a, &rows, stop);) {
        int64_t end = rows.start + rows.count, found = mismatch(p, rows.start, end);
        if (found < end) return found;
    }
    return stop;
}

static bool is_null(const nock_array *array, int64_t i) { return !nock_array_resolve(array, &i); }

/* Whether the codes, the offsets and all of the children agree, where that is little to compare. */
static bool unions_stored_alike(const nock_pairing *p, int64_t start, int64_t stop) {
    const nock_array *a = p->a, *b = p->b;
    int64_t count = stop - start, slots = 0;
    if (count < 64 || !is_shallow(a->type) || nock_elements_mismatch(p, start, stop) < stop)
        return false;
    if (a->type->layout == NOCK_LAYOUT_SPARSE_UNION)
        return aligned_mismatch(p, start, stop) == stop;
    for (int64_t i = 0; i < a->type->field_count; i++) {
        int64_t length = nock_min(a->children[i]->length, b->children[i]->length);
        slots = nock_sum(slots, length);
        if (slots > 4 * count || child_prefix(p, i, 0, 0, length) < length) return false;
    }
    return nock_bytes_mismatch(a->buffers[2].data + 4 * (a->offset + start),
                               b->buffers[2].data + 4 * (b->offset + start + p->shift),
                               4 * count) == 4 * count;
}

static bool continues_member(const nock_array *array, int64_t i) {
    return nock_member_at(array, i) == nock_member_at(array, i - 1) &&
           nock_member_slot(array, i) - 1 == nock_member_slot(array, i - 1);
}

static int64_t unions_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    if (unions_stored_alike(p, start, stop)) return stop;
    for (int64_t end; start < stop; start = end) {
        int64_t other = start + p->shift;
        int member = nock_member_at(p->a, start);
        end = start + 1;
        if (member != nock_member_at(p->b, other)) {
            if (p->equality == NOCK_EQUAL_EXACT || !is_null(p->a, start) || !is_null(p->b, other))
                return start;
            continue;
        }
        while (end < stop && continues_member(p->a, end) && continues_member(p->b, end + p->shift))
            end++;
        int64_t same = child_prefix(p, member, nock_member_slot(p->a, start),
                                    nock_member_slot(p->b, other), end - start);
        if (same < end - start) return start + same;
    }
    return stop;
}

static int64_t runs_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    int64_t a_run = nock_run_at(p->a, start), b_run = nock_run_at(p->b, start + p->shift);
    while (start < stop) {
        /* As long as runs end together, their values pair up. */
        int64_t pairs = 0, a_end, b_end;
        do {
            a_end = nock_min(stop, nock_run_end(p->a, a_run + pairs));
            b_end = nock_min(stop + p->shift, nock_run_end(p->b, b_run + pairs)) - p->shift;
            pairs++;
        } while (a_end == b_end && a_end < stop);
        int64_t same = child_prefix(p, 1, a_run, b_run, pairs);
        if (same < pairs) return same ? nock_run_end(p->a, a_run + same - 1) : start;
        start = nock_min(a_end, b_end);
        a_run += pairs - (a_end > start);
        b_run += pairs - (b_end > start);
    }
    return stop;
}

/* Whether the first slots of the two arrays are at the same spot in buffer `i`. */
static bool shares_buffer(const nock_array *a, const nock_array *b, int i) {
    const uint8_t *a_data = a->buffers[i].data, *b_data = b->buffers[i].data;
    if (!i && (!a->validity || !b->validity)) return a->validity == b->validity;
    switch ((nock_role)nock_layouts[a->type->layout].roles[i]) {
    case NOCK_ROLE_NONE: break;
    case NOCK_ROLE_BITS: return nock_shares_bits(a, b, i);
    case NOCK_ROLE_DATA: return a_data == b_data;
    case NOCK_ROLE_VALUES:
    case NOCK_ROLE_OFFSETS:
    case NOCK_ROLE_UNION_OFFSETS:
        return a_data + nock_buffer_need(a->type, i, a->offset) ==
               b_data + nock_buffer_need(a->type, i, b->offset);
    }
    return true;
}

bool nock_shares_storage(const nock_array *a, const nock_array *b) {
    if (a == b) return true;
    if (a->type->layout == NOCK_LAYOUT_RUN_END && a->offset != b->offset) return false;
    for (int i = 2; i >= 0; i--)
        if (!shares_buffer(a, b, i)) return false;
    if (a->type->values) return nock_shares_storage(a->dictionary, b->dictionary);
    int64_t buffers =
        a->variadic == b->variadic ? 0 : nock_min(a->variadic_count, b->variadic_count);
    for (int64_t i = 0; i < buffers; i++)
        if (a->variadic[i].data != b->variadic[i].data) return false;
    for (int64_t i = 0; i < a->type->field_count; i++)
        if (!nock_shares_storage(a->children[i], b->children[i])) return false;
    return true;
}

/* Whether comparing a whole array reads no more than about `most` bytes. Where slots can share
 * values, the array's size does not bound that. */
static bool is_quick_to_compare(const nock_array *array, int64_t most) {
    const uint32_t sharing = 1U << NOCK_LAYOUT_LIST_VIEW | 1U << NOCK_LAYOUT_DICTIONARY |
                             1U << NOCK_LAYOUT_SPARSE_UNION | 1U << NOCK_LAYOUT_DENSE_UNION;
    /* The stored size comes first because it bounds the time that the other takes. */
    return !(array->type->layouts & sharing) && array->length <= most &&
           nock_array_size(array, 0, array->length, NOCK_SIZE_STORED) <= most &&
           nock_array_size(array, 0, array->length, NOCK_SIZE_COPIED) <= most;
}

/* Whether equal indices mean equal values. Dictionaries are compared to find out only if that costs
 * less than looking up each row, so a large one is never gone through for each small batch. */
static bool dictionaries_agree(const nock_pairing *p, int64_t rows) {
    enum { LEAST_ROWS = 8, BYTES_A_LOOKUP = 128 };
    const nock_array *a = p->a->dictionary, *b = p->b->dictionary;
    if (rows < LEAST_ROWS) return a == b;
    if (nock_shares_storage(a, b)) return true;
    int64_t entries = nock_min(a->length, b->length), most = nock_product(rows, BYTES_A_LOOKUP);
    return is_quick_to_compare(a->length == entries ? a : b, most) &&
           nock_equal_prefix(a, 0, b, 0, entries, p->equality) == entries;
}

static bool entries_equal(const nock_pairing *p, int64_t i) {
    int64_t j = i + p->shift;
    bool a_valid = nock_bit_valid(p->a, i), b_valid = nock_bit_valid(p->b, j);
    /* A union's null entry selects a member, and a null index does not. */
    if (a_valid != b_valid && p->equality == NOCK_EQUAL_EXACT &&
        nock_leaf_type(p->a->type)->members)
        return false;
    if (!a_valid || !b_valid) return is_null(p->a, i) && is_null(p->b, j);
    return nock_equal_prefix(p->a->dictionary, (int64_t)nock_unsigned_at(p->a, i), p->b->dictionary,
                             (int64_t)nock_unsigned_at(p->b, j), 1, p->equality);
}

/* Remembers pairs of indices that were found equal. It is a function of its own so that only
 * shallow types have the table on the stack. */
NOCK_NOINLINE static int64_t remembering_mismatch(const nock_pairing *p, int64_t start,
                                                  int64_t stop) {
    enum { MOST_PAIRS = 2048 };
    uint64_t known[MOST_PAIRS], pairs = MOST_PAIRS;
    while (pairs > (uint64_t)(stop - start)) pairs /= 2;
    memset(known, 0xFF, pairs * sizeof *known);
    for (; start < stop; start++) {
        int64_t other = start + p->shift;
        uint64_t a = nock_unsigned_at(p->a, start), b = nock_unsigned_at(p->b, other);
        bool keyed =
            nock_bit_valid(p->a, start) && nock_bit_valid(p->b, other) && (a | b) <= INT32_MAX;
        if (keyed && known[a & (pairs - 1)] == (a << 32 | b)) continue;
        if (!entries_equal(p, start)) break;
        if (keyed) known[a & (pairs - 1)] = a << 32 | b;
    }
    return start;
}

static int64_t dictionaries_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    if (dictionaries_agree(p, stop - start))
        start = nock_elements_mismatch(p, start, nock_validity_mismatch(p, start, stop));
    if (stop - start > 1 && is_shallow(p->a->type)) return remembering_mismatch(p, start, stop);
    while (start < stop && entries_equal(p, start)) start++;
    return start;
}

static int64_t find_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    const nock_type *type = p->a->type;
    /* An index is also null if its entry is. */
    if (!type->values) stop = nock_validity_mismatch(p, start, stop);
    switch (type->layout) {
    case NOCK_LAYOUT_BITS: return nock_bits_mismatch(p, start, stop);
    case NOCK_LAYOUT_FIXED: return nock_fixed_mismatch(p, start, stop);
    case NOCK_LAYOUT_VIEW: return nock_views_mismatch(p, start, stop);
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_LIST: return skip_nulls(p, start, stop, is_shallow(type), offsets_mismatch);
    case NOCK_LAYOUT_LIST_VIEW: return skip_nulls(p, start, stop, false, list_views_mismatch);
    case NOCK_LAYOUT_FIXED_LIST:
    case NOCK_LAYOUT_STRUCT: return skip_nulls(p, start, stop, is_shallow(type), aligned_mismatch);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return unions_mismatch(p, start, stop);
    case NOCK_LAYOUT_DICTIONARY: return dictionaries_mismatch(p, start, stop);
    case NOCK_LAYOUT_RUN_END: return runs_mismatch(p, start, stop);
    case NOCK_LAYOUT_NULL: break;
    }
    return stop;
}

int64_t nock_equal_prefix(const nock_array *a, int64_t a_start, const nock_array *b,
                          int64_t b_start, int64_t count, nock_equality equality) {
    if (!count || (a == b && a_start == b_start)) return count;
    nock_pairing pairing = {a, b, b_start - a_start, equality};
    return find_mismatch(&pairing, a_start, a_start + count) - a_start;
}

bool nock_array_starts_with(const nock_array *whole, const nock_array *part) {
    return whole->length >= part->length &&
           (nock_shares_storage(whole, part) ||
            nock_equal_prefix(whole, 0, part, 0, part->length, NOCK_EQUAL_EXACT) == part->length);
}
