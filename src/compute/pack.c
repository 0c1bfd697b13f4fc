#include "compute/pack.h"

#include "array/arena.h"
#include "array/offsets.h"
#include "array/slots.h"

#include <nock/select.h>

/* Packing reads every value, so it needs one row kept in SPARSEST. The kernel writes up to SLACK
 * bytes too many. */
enum { FEWEST_ROWS = 256, SPARSEST = 16, SLACK = 64 };

/* Lists that are as long as this on average are copied quicker by a builder, as ranges. */
enum { LONG_LIST = 32 };

/* A short string is copied with the bytes behind it, and the one so many ahead is prefetched. */
enum { SHORT_STRING = 32, AHEAD = 128 };

/* The rows that a mask keeps, as whole words. */
typedef struct selection {
    uint64_t *words;
    int64_t count;
} selection;

bool nock_is_packed(const nock_array *array) {
    const nock_type *type = array->type;
    if (type->layout == NOCK_LAYOUT_LIST)
        return nock_range_covers(array, 0, array->length).count / LONG_LIST < array->length;
    if (type->layout == NOCK_LAYOUT_BITS || type->layout == NOCK_LAYOUT_BYTES ||
        type->layout == NOCK_LAYOUT_VIEW)
        return true;
    return (type->layout == NOCK_LAYOUT_FIXED || type->layout == NOCK_LAYOUT_DICTIONARY) &&
           type->width > 0 && type->width <= 16 && !(type->width & (type->width - 1));
}

bool nock_filter_packs(const nock_array *array, const nock_array *mask) {
    const nock_type *type = array->type;
    if (array->length < FEWEST_ROWS) return false;
    bool any = nock_is_packed(array), is_table = type->id == NOCK_STRUCT && !array->validity;
    for (int64_t i = 0; is_table && !any && i < type->field_count; i++)
        any = nock_is_packed(array->children[i]);
    return any && nock_bitmap_count(mask->buffers[1].data, mask->offset, mask->length) >=
                      mask->length / SPARSEST;
}

static bool has_offsets(const nock_array *array) {
    return array->type->layout == NOCK_LAYOUT_BYTES || array->type->layout == NOCK_LAYOUT_LIST;
}

static void clear_null_values(const nock_array *node) {
    int64_t width = node->type->width;
    uint8_t *values = (uint8_t *)node->buffers[1].data;
    for (int64_t i = 0; node->validity && i < node->length; i += 64) {
        int64_t count = nock_min(64, node->length - i);
        for (uint64_t nulls = nock_valid_word(node, i, count) ^ nock_low_bits(count); nulls;
             nulls &= nulls - 1) {
            int64_t row = i + nock_trailing_zeros(nulls);
            if (width == 16)
                memset(values + row * 16, 0, 16);
            else if (width == 8)
                nock_store_uint64(values, row, 0);
            else if (width == 4)
                nock_store_uint32(values, row, 0);
            else
                values[row * width] = values[row * width + width - 1] = 0;
        }
    }
}

/* A node in an arena of its own, so that keeping one column does not keep the others. */
static nock_array *new_node(const nock_type *type, int64_t length, nock_error *err) {
    nock_arena *arena =
        nock_arena_new(nock_arena_room(1 + type->field_count, 3 + type->field_count), err);
    if (!arena) return NULL;
    /* The arena has room for these, and for the holds that the callers add. */
    nock_arena_hold(arena, &type->owner, err);
    nock_array *node = nock_node_create(arena, type, length, err);
    node->canonical = true;
    return node;
}

/* A node with the kept bits of validity, whose second buffer has the kept values or, behind a zero,
 * the offsets at which the kept strings or lists end. */
static nock_array *pack_slots(const nock_array *array, selection kept, nock_error *err) {
    int64_t width = array->type->width, first = has_offsets(array);
    int64_t size = (first + kept.count) * width, values_room = nock_round_up(size + SLACK, 64);
    int64_t bits_room = array->validity ? nock_bitmap_size(kept.count) + SLACK : 0;
    nock_allocation *memory = nock_allocation_create(values_room + bits_room, err);
    nock_array *node = new_node(array->type, kept.count, err);
    if (!node || !memory) {
        nock_allocation_release(memory);
        return NULL;
    }
    nock_arena_adopt(node->arena, &memory->owner, err);
    void *valid = memset(memory->data + values_room, 0, (size_t)bits_room);
    nock_slots slots = nock_valid_slots(array, 0, array->length);
    slots.values += first * width;
    nock_store_uint64(memory->data, 0, 0);
    nock_simd()->keep_slots(&slots, kept.words, memory->data + first * width, valid);
    node->buffers[1] = (nock_buffer){memory->data, size};
    if (array->validity) node->buffers[0] = (nock_buffer){valid, nock_bitmap_size(kept.count)};
    nock_array_count_nulls(node);
    return node;
}

/* Turns the node's ends into sizes, with 0 for a null, and returns their sum. */
NOCK_INLINE int64_t find_sizes(const nock_array *node, const uint8_t *restrict starts, int width) {
    uint8_t *restrict sizes = (uint8_t *)node->buffers[1].data + width;
    int64_t total = 0, length = node->length;
    for (int64_t i = 0; node->validity && i < length; i += 64) {
        int64_t count = nock_min(64, length - i);
        for (uint64_t nulls = nock_valid_word(node, i, count) ^ nock_low_bits(count); nulls;
             nulls &= nulls - 1) {
            int64_t row = i + nock_trailing_zeros(nulls);
            nock_store_offset(sizes, width, row, nock_load_offset(starts, width, row));
        }
    }
    for (int64_t i = 0; i < length; i++) {
        int64_t size = nock_load_offset(sizes, width, i) - nock_load_offset(starts, width, i);
        nock_store_offset(sizes, width, i, size);
        total += size;
    }
    return total;
}

/* Gives the node its data and its offsets. `starts` has AHEAD more, which are only prefetched. */
NOCK_INLINE void copy_strings(nock_array *node, const uint8_t *starts, nock_buffer from, int width,
                              nock_error *err) {
    int64_t total = find_sizes(node, starts, width), last_start = from.size - SHORT_STRING;
    nock_allocation *memory = nock_allocation_create(total + SHORT_STRING, err);
    if (!memory) return;
    nock_arena_adopt(node->arena, &memory->owner, err);
    node->buffers[2] = (nock_buffer){memory->data, total};
    uint8_t *ends = (uint8_t *)node->buffers[1].data + width, *to = memory->data;
    for (int64_t i = 0, end = 0, length = node->length; total && i < length; i++) {
        int64_t start = nock_load_offset(starts, width, i), size = nock_load_offset(ends, width, i);
        nock_prefetch(from.data + nock_load_offset(starts, width, i + AHEAD));
        if (NOCK_LIKELY((size <= SHORT_STRING) & (start <= last_start)))
            memcpy(to + end, from.data + start, SHORT_STRING);
        else
            memcpy(to + end, from.data + start, (size_t)size);
        nock_store_offset(ends, width, i, end += size);
    }
}

/* Gives the node its offsets, and sets the bits of the kept elements, counted from `first`. The
 * bits are flipped where a list starts and ends, and each then takes in all flips before it. */
NOCK_INLINE void mark_elements(const nock_array *node, const uint8_t *starts, int64_t first,
                               uint64_t *words, int64_t word_count, int width) {
    find_sizes(node, starts, width);
    uint8_t *ends = (uint8_t *)node->buffers[1].data + width;
    for (int64_t i = 0, end = 0, length = node->length; i < length; i++) {
        int64_t size = nock_load_offset(ends, width, i);
        uint64_t start = (uint64_t)(nock_load_offset(starts, width, i) - first);
        uint64_t stop = start + (uint64_t)size;
        words[start / 64] ^= UINT64_C(1) << start % 64;
        words[stop / 64] ^= UINT64_C(1) << stop % 64;
        nock_store_offset(ends, width, i, end += size);
    }
    uint64_t inside = 0;
    for (int64_t w = 0; w < word_count; w++) {
        uint64_t word = words[w];
        for (int shift = 1; shift < 64; shift *= 2) word ^= word << shift;
        words[w] = word ^ inside;
        inside = 0 - (words[w] >> 63);
    }
}

/* Gives the node its offsets and its child. */
static void filter_elements(nock_array *node, const uint8_t *starts, const nock_array *lists,
                            nock_error *err) {
    nock_extent covered = nock_range_covers(lists, 0, lists->length);
    int64_t word_count = covered.count / 64 + 1;
    uint64_t *words = nock_alloc_zeroed(word_count, sizeof *words, err);
    if (!words) return;
    if (lists->type->width == 4)
        mark_elements(node, starts, covered.start, words, word_count, 4);
    else
        mark_elements(node, starts, covered.start, words, word_count, 8);
    nock_array mask = {.type = nock_type_of(NOCK_BOOL), .length = covered.count};
    mask.buffers[1] = (nock_buffer){(const uint8_t *)words, word_count * 8};
    nock_array *elements = nock_array_slice(lists->children[0], covered.start, covered.count, err);
    nock_array *child = nock_array_filter(elements, &mask, err);
    nock_array_release(elements);
    nock_free(words);
    if (!child) return;
    nock_arena_adopt(node->arena, &child->arena->owner, err);
    node->children[0] = child;
    node->canonical = child->canonical;
}

/* Gives a node of strings or lists what its offsets cover. */
static void pack_covered(nock_array *node, const nock_array *array, selection kept,
                         nock_error *err) {
    int width = array->type->width;
    nock_allocation *starts = nock_allocation_create((kept.count + AHEAD) * width + SLACK, err);
    if (!starts) return;
    nock_slots slots = {nock_slot(array, 0), array->length, .width = width};
    nock_simd()->keep_slots(&slots, kept.words, starts->data, NULL);
    memset(starts->data + kept.count * width, 0, (size_t)AHEAD * (size_t)width);
    if (array->type->layout == NOCK_LAYOUT_LIST)
        filter_elements(node, starts->data, array, err);
    else if (width == 4)
        copy_strings(node, starts->data, array->buffers[2], 4, err);
    else
        copy_strings(node, starts->data, array->buffers[2], 8, err);
    nock_allocation_release(starts);
}

static nock_array *pack_bools(const nock_array *array, selection kept, nock_error *err) {
    int64_t words = (array->length + 63) / 64, room = words + 2;
    nock_allocation *memory = nock_allocation_create(2 * room * 8, err);
    uint64_t *bits = nock_alloc(words * 8, err);
    nock_array *node = new_node(array->type, kept.count, err);
    if (!node || !memory || !bits) {
        nock_allocation_release(memory);
        nock_free(bits);
        return NULL;
    }
    nock_arena_adopt(node->arena, &memory->owner, err);
    memset(memory->data, 0, (size_t)(2 * room * 8));
    for (int k = !array->validity; k < 2; k++) {
        for (int64_t i = 0; i < array->length; i += 64) {
            int64_t count = nock_min(64, array->length - i);
            bits[i / 64] = nock_valid_word(array, i, count) &
                           nock_bitmap_word(array->buffers[k].data, array->offset + i, count);
        }
        uint8_t *to = memory->data + k * room * 8;
        nock_simd()->keep_marks(bits, kept.words, words, (void *)to);
        node->buffers[k] = (nock_buffer){to, nock_bitmap_size(kept.count)};
    }
    nock_free(bits);
    nock_array_count_nulls(node);
    return node;
}

static nock_array *pack_values(const nock_array *array, selection kept, nock_error *err) {
    if (array->type->layout == NOCK_LAYOUT_BITS) return pack_bools(array, kept, err);
    nock_array *node = pack_slots(array, kept, err);
    if (!node) return NULL;
    if (array->type->values) {
        node->dictionary = array->dictionary;
        nock_arena_hold(node->arena, &array->dictionary->arena->owner, err);
    }
    if (array->type->layout == NOCK_LAYOUT_VIEW && array->variadic_count) {
        node->variadic = array->variadic;
        node->variadic_count = array->variadic_count;
        node->canonical = false;
        nock_arena_hold(node->arena, &array->arena->owner, err);
    }
    if (has_offsets(array))
        pack_covered(node, array, kept, err);
    else
        clear_null_values(node);
    if (!err->code) return node;
    nock_array_release(node);
    return NULL;
}

static nock_array *pack_fields(const nock_array *array, selection kept, const nock_array *others,
                               nock_error *err) {
    nock_array *node = new_node(array->type, kept.count, err);
    for (int64_t i = 0, taken = 0; node && i < array->type->field_count; i++) {
        const nock_array *child = array->children[i];
        child = nock_is_packed(child) ? pack_values(child, kept, err)
                                      : nock_array_retain(others->children[taken++]);
        if (!child) {
            nock_array_release(node);
            return NULL;
        }
        nock_arena_adopt(node->arena, &child->arena->owner, err);
        node->children[i] = child;
        node->canonical &= child->canonical;
    }
    return node;
}

nock_array *nock_pack(const nock_array *array, const nock_array *mask, const nock_array *others,
                      nock_error *err) {
    selection kept = {nock_alloc(nock_round_up(nock_bitmap_size(mask->length), 8), err), 0};
    if (!kept.words) return NULL;
    for (int64_t i = 0; i < mask->length; i += 64) {
        int64_t count = nock_min(64, mask->length - i);
        kept.words[i / 64] = nock_bitmap_word(mask->buffers[1].data, mask->offset + i, count) &
                             nock_valid_word(mask, i, count);
    }
    kept.count = nock_bitmap_count((const uint8_t *)kept.words, 0, mask->length);
    nock_array *node = array->type->id == NOCK_STRUCT ? pack_fields(array, kept, others, err)
                                                      : pack_values(array, kept, err);
    nock_free(kept.words);
    return node;
}
