#include "ipc/wire/encoder.h"

#include "array/offsets.h"
#include "build/canonical.h"

enum { SCRATCH = 16 << 10, FEW_PAGES = 16 << 10 };

static void *scratch(nock_body_part *part, int64_t size) {
    if (!part->scratch) {
        if (!(part->scratch = nock_arena_new(SCRATCH, part->err))) return NULL;
        part->scratch_start = part->scratch->free;
    }
    return nock_arena_alloc(part->scratch, size, part->err);
}

NOCK_INLINE void add_buffer(nock_body_part *part, const uint8_t *data, int64_t size) {
    nock_buffer *buffer = nock_vector_extend(&part->buffers, sizeof *buffer, part->err);
    if (buffer) *buffer = (nock_buffer){data, size};
}

/* A bitmap starts at bit 0 and its spare bits are zero. */
static void add_bits(nock_body_part *part, const uint8_t *bits, int64_t start, int64_t count) {
    int64_t size = nock_bitmap_size(count);
    const uint8_t *first = bits + (start >> 3);
    if (count && ((start & 7) || ((count & 7) && first[size - 1] >> (count & 7)))) {
        uint8_t *copy = scratch(part, size);
        if (!copy) return;
        copy[size - 1] = 0;
        nock_bitmap_copy(copy, 0, bits, start, count);
        first = copy;
    }
    add_buffer(part, first, size);
}

/* Adds offsets that start at 0, and returns the values that they cover. */
static nock_extent add_offsets(nock_body_part *part, const nock_array *array, int64_t start,
                               int64_t count) {
    int width = array->type->width;
    nock_extent values = nock_range_covers(array, start, count);
    int64_t size = (count + 1) * width;
    const uint8_t *offsets = nock_slot(array, start);
    uint8_t *copy = values.start ? scratch(part, size) : NULL;
    if (copy) nock_rebase_offsets(copy, width, offsets, width, count + 1, -values.start);
    add_buffer(part, copy ? copy : offsets, size);
    return values;
}

/* The slots of a child to write, for a parent without list offsets. */
static nock_extent slots_below(const nock_array *array, int64_t child, int64_t start,
                               int64_t count) {
    const nock_type *type = array->type;
    int64_t scale = nock_child_scale(type);
    if (nock_layouts[type->layout].slices_children)
        return (nock_extent){start * scale, count * scale};
    return (nock_extent){0, array->children[child]->length};
}

static void add_node(nock_body_part *part, const nock_array *array, int64_t start, int64_t count) {
    const nock_type *type = array->type;
    const nock_layout_info *layout = &nock_layouts[type->layout];
    int64_t at = array->offset + start, nulls = array->null_count;
    if (nulls && count != array->length)
        nulls =
            count - (array->validity && count ? nock_bitmap_count(array->validity, at, count) : 0);
    int64_t node[] = {count, nulls};
    nock_vector_append(&part->nodes, node, sizeof node, part->err);
    nock_extent values = {0, 0};
    for (int i = layout->first; i < layout->end; i++) {
        const uint8_t *data = array->buffers[i].data;
        switch ((nock_role)layout->roles[i]) {
        case NOCK_ROLE_BITS:
            if (i || nulls)
                add_bits(part, data, at, count);
            else
                add_buffer(part, nock_zeros, 0);
            break;
        case NOCK_ROLE_VALUES:
            add_buffer(part, data + at * type->width, count * type->width);
            break;
        case NOCK_ROLE_UNION_OFFSETS: add_buffer(part, data + at * 4, count * 4); break;
        case NOCK_ROLE_OFFSETS: values = add_offsets(part, array, start, count); break;
        case NOCK_ROLE_DATA: add_buffer(part, data + values.start, values.count); break;
        case NOCK_ROLE_NONE: break;
        }
    }
    if (type->layout == NOCK_LAYOUT_VIEW) {
        int64_t buffers = count ? array->variadic_count : 0;
        nock_vector_append(&part->variadic_counts, &buffers, sizeof buffers, part->err);
        for (int64_t i = 0; i < buffers; i++)
            add_buffer(part, array->variadic[i].data, array->variadic[i].size);
    }
    for (int64_t i = 0; i < type->field_count; i++) {
        if (type->layout != NOCK_LAYOUT_LIST && count) values = slots_below(array, i, start, count);
        add_node(part, array->children[i], values.start, values.count);
    }
}

/* A compressed buffer starts with its length, or with -1 if it is stored as it is. */
static void compress(nock_body_part *part, const nock_encoder *encoder, nock_codec *codec,
                     nock_buffer *buffer) {
    int64_t room = nock_codec_most_stored(encoder->codec.compression, buffer->size);
    uint8_t *out = scratch(part, nock_sum(room, 8));
    int64_t size = out ? nock_compress(codec, &encoder->codec, *buffer, out + 8, part->err) : -1;
    if (size < 0) return;
    bool stays = encoder->min_saving && size * 100 > buffer->size * (100 - encoder->min_saving);
    if (stays) memcpy(out + 8, buffer->data, (size_t)buffer->size);
    nock_store_int64(out, 0, stays ? -1 : buffer->size);
    *buffer = (nock_buffer){out, 8 + (stays ? buffer->size : size)};
}

/* A write that meets pages of a mapping which were never read has to start again, in smaller pages,
 * for each few of them. A read brings in the pages around it too. */
static void bring_in(nock_buffer buffer) {
    enum { STEP = 32 << 10 };
    const volatile uint8_t *bytes = buffer.data;
    for (int64_t at = buffer.size - 1; at > -STEP; at -= STEP) (void)bytes[nock_max(at, 0)];
}

void nock_body_part_encode(nock_body_part *part, nock_encoder *encoder,
                           const nock_array *const *columns, int64_t count, nock_error *err) {
    part->err = err;
    for (int64_t i = 0; i < count && !err->code; i++) {
        const nock_array *column = columns[i];
        if (!column->canonical && !nock_is_canonical(column, 0, column->length)) {
            column = scratch(part, 0)
                         ? nock_canonical_copy(column, 0, column->length, encoder->byte_limit, err)
                         : NULL;
            if (!column || !nock_arena_adopt(part->scratch, &column->arena->owner, err)) return;
        }
        add_node(part, column, 0, column->length);
    }
    nock_buffer *buffers = NOCK_ITEMS(nock_buffer, part->buffers);
    int64_t total = NOCK_ITEM_COUNT(nock_buffer, part->buffers);
    if (!nock_is_compressed(encoder->codec.compression)) {
        for (int64_t i = 0; i < total; i++)
            if (buffers[i].size > FEW_PAGES) bring_in(buffers[i]);
        return;
    }
    nock_codec *codec = nock_codec_take(&encoder->codecs, err);
    if (!codec) return;
    for (int64_t i = 0; i < total && !err->code; i++)
        if (buffers[i].size) compress(part, encoder, codec, &buffers[i]);
    nock_codec_return(&encoder->codecs, codec);
}

void nock_body_part_clear(nock_body_part *part) {
    part->nodes.size = part->buffers.size = part->variadic_counts.size = 0;
    if (part->scratch && part->scratch->holds) {
        nock_arena_drop(part->scratch);
        part->scratch = NULL;
    }
    if (part->scratch) part->scratch->free = part->scratch_start;
}

void nock_body_part_free(nock_body_part *part) {
    nock_vector_free(&part->nodes);
    nock_vector_free(&part->buffers);
    nock_vector_free(&part->variadic_counts);
    nock_arena_drop(part->scratch);
}
