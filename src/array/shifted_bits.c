#include "array/shifted_bits.h"

static void destroy(nock_owner *owner) { nock_free(owner); }

static nock_shifted_bits *create(int64_t stride, int64_t scale, nock_error *err) {
    int64_t size = nock_sum(sizeof(nock_shifted_bits), nock_product(stride, NOCK_SHIFTS));
    nock_shifted_bits *copies = nock_alloc_zeroed(1, size, err);
    if (!copies) return NULL;
    nock_owner_init(&copies->owner, destroy);
    copies->scale = scale;
    copies->stride = stride;
    return copies;
}

nock_buffer nock_shifted_bits_update(nock_shifted_bits **copies, const uint8_t *bits,
                                     int64_t length, int shift, int64_t scale, nock_error *err) {
    int64_t start = shift * scale, size = (start + length) / 8;
    if (!*copies || size > (*copies)->stride) {
        nock_shifted_bits *larger = create(nock_round_up(2 * size, 64), scale, err);
        if (!larger) return (nock_buffer){NULL, 0};
        nock_owner_release((nock_owner *)*copies);
        *copies = larger;
    }
    uint8_t *copy = (*copies)->bytes + shift * (*copies)->stride;
    int64_t filled = (*copies)->filled[shift];
    if (length > filled) nock_bitmap_copy(copy, start + filled, bits, filled, length - filled);
    (*copies)->filled[shift] = length;
    return (nock_buffer){copy, size};
}

/* The bit of the original bitmap at which an array starts, or -1 if it uses none of the copies. */
static int64_t first_bit(const nock_shifted_bits *copies, const nock_array *array, int i) {
    for (int shift = 0; shift < NOCK_SHIFTS; shift++)
        if (array->buffers[i].data == copies->bytes + shift * copies->stride)
            return array->offset - shift * copies->scale;
    return -1;
}

bool nock_shares_bits(const nock_array *a, const nock_array *b, int i) {
    if (a->buffers[i].data == b->buffers[i].data) return a->offset == b->offset;
    const nock_arena *arena = a->arena && a->arena->sliced_from ? a->arena->sliced_from : a->arena;
    for (const nock_hold *hold = arena ? arena->holds : NULL; hold; hold = hold->next) {
        if (!hold->owner || hold->owner->destroy != destroy) continue;
        const nock_shifted_bits *copies = (const nock_shifted_bits *)hold->owner;
        int64_t first = first_bit(copies, a, i);
        if (first >= 0) return first == first_bit(copies, b, i);
    }
    return false;
}
