/* Comparing the layouts that have no children or offsets: bits, fixed widths and views. */
#include "compare/pairing.h"

/* Up to this many slots are not worth the call of a kernel. */
enum { FEW = 4, GROUP = 64 };

int64_t nock_bytes_mismatch(const uint8_t *a, const uint8_t *b, int64_t count) {
    if (a == b || (count <= 256 && !memcmp(a, b, (size_t)count))) return count;
    return nock_simd()->find_unequal(&(nock_slots){a, count, 1, NULL, 0}, b, 0);
}

/* How many bits are known to agree because whole bytes do, where the bitmaps line up. */
static int64_t skip_equal_bits(const uint8_t *a, int64_t a_bit, const uint8_t *b, int64_t b_bit,
                               int64_t count) {
    int64_t lead = -a_bit & 7;
    if (count < 512 || !a || !b || (a_bit ^ b_bit) & 7) return 0;
    if (nock_bitmap_word(a, a_bit, 8) != nock_bitmap_word(b, b_bit, 8)) return 0;
    return lead + 8 * nock_bytes_mismatch(a + (a_bit + lead) / 8, b + (b_bit + lead) / 8,
                                          (count - lead) / 8);
}

int64_t nock_validity_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    const nock_array *a = p->a, *b = p->b;
    if (!a->validity && !b->validity) return stop;
    start += skip_equal_bits(a->validity, a->offset + start, b->validity,
                             b->offset + start + p->shift, stop - start);
    for (; start < stop; start += 64) {
        int64_t count = nock_min(64, stop - start);
        uint64_t odd =
            nock_valid_word(a, start, count) ^ nock_valid_word(b, start + p->shift, count);
        if (odd) return start + nock_trailing_zeros(odd);
    }
    return stop;
}

int64_t nock_bits_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    const uint8_t *a = p->a->buffers[1].data, *b = p->b->buffers[1].data;
    int64_t a_base = p->a->offset, b_base = p->b->offset + p->shift;
    start += skip_equal_bits(a, a_base + start, b, b_base + start, stop - start);
    for (; start < stop; start += 64) {
        int64_t count = nock_min(64, stop - start);
        uint64_t odd =
            nock_bitmap_word(a, a_base + start, count) ^ nock_bitmap_word(b, b_base + start, count);
        odd &= nock_valid_word(p->a, start, count);
        if (odd) return start + nock_trailing_zeros(odd);
    }
    return stop;
}

int64_t nock_elements_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    nock_slots slots = nock_valid_slots(p->a, start, stop - start);
    const uint8_t *others = nock_slot(p->b, start + p->shift);
    return slots.values == others ? stop : start + nock_simd()->find_unequal(&slots, others, 0);
}

/* Whether floats with different bits are both zero or both NaN. */
static bool floats_tie(uint64_t a, uint64_t b, int width) {
    uint64_t magnitude = nock_low_bits(8 * width - 1);
    uint64_t infinity = magnitude & ~nock_low_bits(width == 2 ? 10 : width == 4 ? 23 : 52);
    a &= magnitude;
    b &= magnitude;
    return !(a | b) || (a > infinity && b > infinity);
}

static bool is_element_width(int width) { return width <= 8 && !(width & (width - 1)); }

static bool fixed_equal(const nock_pairing *p, int64_t i) {
    const nock_type *type = p->a->type;
    if (!is_element_width(type->width))
        return !memcmp(nock_slot(p->a, i), nock_slot(p->b, i + p->shift), (size_t)type->width);
    uint64_t a = nock_unsigned_at(p->a, i), b = nock_unsigned_at(p->b, i + p->shift);
    return a == b || (p->equality == NOCK_EQUAL_LOGICAL && nock_id_is_float(type->id) &&
                      floats_tie(a, b, type->width));
}

int64_t nock_fixed_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    int width = p->a->type->width;
    if (!width) return stop;
    while (start < stop) {
        if (stop - start > FEW && is_element_width(width))
            start = nock_elements_mismatch(p, start, stop);
        else if (stop - start > FEW)
            start += nock_bytes_mismatch(nock_slot(p->a, start), nock_slot(p->b, start + p->shift),
                                         (stop - start) * width) /
                     width;
        /* Equal floats with different bits tend to come in groups, so the next few go one by one.
         */
        for (int64_t end = nock_min(start + GROUP, stop); start < end; start++)
            if (nock_bit_valid(p->a, start) && !fixed_equal(p, start)) return start;
    }
    return stop;
}

/* Values of both arrays that lie end to end, so that one comparison covers them. */
typedef struct stretch {
    const uint8_t *a, *b;
    int64_t size;
    int32_t a_buffer, b_buffer;
} stretch;

static bool stretch_equal(const stretch *s) {
    return nock_bytes_mismatch(s->a, s->b, s->size) == s->size;
}

/* Compares the values of the bits in `chosen`, which are not inline in `a`. */
static bool outside_values_equal(const nock_pairing *p, const nock_view *a, const nock_view *b,
                                 uint64_t chosen) {
    stretch s = {NULL, NULL, 0, -1, -1};
    for (; chosen; chosen &= chosen - 1) {
        const nock_view *x = &a[nock_trailing_zeros(chosen)], *y = &b[nock_trailing_zeros(chosen)];
        if (x->size != y->size) return false;
        stretch next = {p->a->variadic[x->buffer].data + x->offset,
                        p->b->variadic[y->buffer].data + y->offset, x->size, x->buffer, y->buffer};
        if (next.a_buffer == s.a_buffer && next.b_buffer == s.b_buffer) {
            if (next.a == s.a && next.b == s.b && next.size <= s.size) continue;
            if (next.a == s.a + s.size && next.b == s.b + s.size) {
                s.size += next.size;
                continue;
            }
        }
        if (!stretch_equal(&s)) return false;
        s = next;
    }
    return stretch_equal(&s);
}

/* The bytes of an inline view depend on its value alone. */
static bool views_equal(const nock_pairing *p, int64_t start, int64_t count) {
    const nock_view *a = nock_view_at(p->a, start), *b = nock_view_at(p->b, start + p->shift);
    uint64_t outside = 0, odd = 0, valid = nock_valid_word(p->a, start, count);
    nock_simd()->classify_views((const uint8_t *)a, count, false, &outside);
    for (uint64_t left = valid & ~outside; left; left &= left - 1) {
        int i = nock_trailing_zeros(left);
        odd |= (nock_load_uint64(&a[i], 0) ^ nock_load_uint64(&b[i], 0)) |
               (nock_load_uint64(&a[i], 1) ^ nock_load_uint64(&b[i], 1));
    }
    return !odd && outside_values_equal(p, a, b, outside & valid);
}

/* Whether equal views mean equal values. Buffers are compared to find out only if that costs less
 * than following each view. */
static bool buffers_agree(const nock_array *a, const nock_array *b, int64_t rows) {
    enum { BYTES_A_VIEW = 256 };
    int64_t count = nock_min(a->variadic_count, b->variadic_count), left = rows * BYTES_A_VIEW;
    for (int64_t i = 0; i < count; i++)
        if ((left -= nock_min(a->variadic[i].size, b->variadic[i].size) + BYTES_A_VIEW) < 0)
            return false;
    for (int64_t i = 0; i < count; i++) {
        int64_t size = nock_min(a->variadic[i].size, b->variadic[i].size);
        if (size && nock_bytes_mismatch(a->variadic[i].data, b->variadic[i].data, size) < size)
            return false;
    }
    return true;
}

int64_t nock_views_mismatch(const nock_pairing *p, int64_t start, int64_t stop) {
    if (stop - start >= GROUP) {
        int64_t alike =
            nock_bytes_mismatch(nock_slot(p->a, start), nock_slot(p->b, start + p->shift),
                                (stop - start) * 16) /
            16;
        if (buffers_agree(p->a, p->b, alike)) start += alike;
    }
    for (; start < stop; start += GROUP) {
        if (views_equal(p, start, nock_min(GROUP, stop - start))) continue;
        while (views_equal(p, start, 1)) start++;
        return start;
    }
    return stop;
}
