/* Columns of flat values, which convert to one another and to and from text. */
#include "array/slots.h"
#include "compute/cast/arithmetic.h"
#include "compute/cast/pass.h"
#include "simd/kernels.h"
#include "type/value_text.h"

enum { BLOCK = NOCK_ARITHMETIC_BLOCK };

/* The bytes of one value, of which a bool has one. */
static int64_t value_size(const nock_type *type) { return nock_max(type->width, 1); }

/* The values of some slots. Bools are spread out in `room`, 64 at a time. */
static const uint8_t *values_at(const nock_array *array, nock_extent slots, uint8_t *room) {
    if (array->type->id != NOCK_BOOL) return nock_slot(array, slots.start);
    for (int64_t i = 0; i < slots.count; i += 64) {
        uint64_t bits = nock_bitmap_word(array->buffers[1].data, array->offset + slots.start + i,
                                         nock_min(64, slots.count - i));
        /* The product puts seven bits into a byte each; an eighth would carry into its neighbour.
         */
        for (int k = 0; k < 8; k++, bits >>= 8)
            nock_store_uint64(
                room + i, k,
                ((bits & 0x7F) * UINT64_C(0x2040810204081) & UINT64_C(0x0101010101010101)) |
                    (bits & 0x80) << 49);
    }
    return room;
}

static void *reject(nock_pass *pass, nock_cast_input in, int64_t slot, nock_fit fit,
                    nock_bytes text) {
    nock_fail_misfit(pass->err, fit, text, in.step->to, true);
    return nock_pass_reject_value(pass, in, slot);
}

/* Writes the values of up to BLOCK slots, or fails. */
typedef bool fill_fn(nock_pass *pass, nock_cast_input in, nock_extent slots, uint8_t *out);

static const nock_array *fill_column(nock_pass *pass, nock_cast_input in, fill_fn *fill) {
    nock_array *node = nock_pass_begin(pass, in);
    uint8_t *out = nock_pass_buffer(pass, in, node, 1), bools[BLOCK] = {0};
    if (!out) return NULL;
    int64_t width = node->type->width;
    for (int64_t start = 0; start < node->length; start += BLOCK) {
        nock_extent slots = {start, nock_min(BLOCK, node->length - start)};
        if (!width) memset(bools, 0, sizeof bools);
        if (!fill(pass, in, slots, width ? out + start * width : bools)) return NULL;
        for (int64_t i = 0; !width && 8 * i < slots.count; i++)
            out[start / 8 + i] =
                (uint8_t)(nock_load_uint64(bools, i) * UINT64_C(0x0102040810204080) >> 56);
    }
    return node;
}

static bool fill_numbers(nock_pass *pass, nock_cast_input in, nock_extent slots, uint8_t *out) {
    const nock_arithmetic *plan = in.step->arithmetic;
    uint8_t bools[BLOCK];
    const uint8_t *value = values_at(in.array, slots, bools);
    int64_t from_size = value_size(plan->from), size = value_size(plan->to);
    /* For wider values, so many requests at once keep the processor waiting. */
    if (plan->from->width && from_size <= 8 && slots.start + slots.count < in.array->length)
        nock_prefetch_ahead(value, (int)(slots.count * from_size));
    if (nock_convert_block(plan, value, slots.count, out)) return true;

    memset(out, 0, (size_t)(slots.count * size));
    for (int64_t i = 0; i < slots.count; i++, value += from_size) {
        if (!nock_is_live(in, slots.start + i)) continue;
        nock_fit fit = nock_convert_value(plan, value, out + i * size);
        if (nock_fit_is_accepted(fit, plan->round)) continue;
        char text[NOCK_SCALAR_ROOM];
        char *end = nock_printer_of(plan->from)(text, plan->from, value);
        return reject(pass, in, slots.start + i, fit, (nock_bytes){text, end - text});
    }
    return true;
}

const nock_array *nock_convert_numbers(nock_pass *pass, nock_cast_input in) {
    nock_digits_prepare();
    if (in.step->arithmetic->keeps_bytes) return nock_pass_keep(pass, in);
    return fill_column(pass, in, fill_numbers);
}

/* Room for the bounds of texts that an array does not have in the form of nock_texts. */
typedef struct text_room {
    uint32_t starts[NOCK_MANY_TEXTS + 1], ends[NOCK_MANY_TEXTS];
    char data[(NOCK_MANY_TEXTS + 2) * NOCK_TEXT_REACH];
} text_room;

/* Views lie anywhere, so their texts are copied. One that is too long for the room becomes empty.
 */
static nock_texts copy_texts(const nock_array *array, nock_extent slots, uint64_t valid,
                             text_room *room) {
    memset(room->data, 0, sizeof room->data);
    for (int64_t i = 0; i < slots.count; i++) {
        nock_bytes text = valid >> i & 1 ? nock_bytes_at(array, slots.start + i) : (nock_bytes){0};
        room->starts[i] = room->ends[i] = (uint32_t)(i + 1) * NOCK_TEXT_REACH;
        if (!text.size || text.size > NOCK_TEXT_REACH) continue;
        char *to = room->data + room->starts[i];
        if (array->type->layout == NOCK_LAYOUT_VIEW && text.size <= NOCK_VIEW_INLINE)
            memcpy(to, text.data, NOCK_VIEW_INLINE);
        else
            memcpy(to, text.data, (size_t)text.size);
        room->ends[i] += (uint32_t)text.size;
    }
    return (nock_texts){room->data, sizeof room->data, room->starts, room->ends, (int)slots.count};
}

static nock_texts texts_at(const nock_array *array, nock_extent slots, uint64_t valid,
                           text_room *room) {
    nock_buffer data = array->buffers[2];
    if (array->type->layout == NOCK_LAYOUT_VIEW) return copy_texts(array, slots, valid, room);
    const uint8_t *offsets = nock_slot(array, slots.start);
    int64_t base = 0;
    if (array->type->width == 4) {
        memcpy(room->starts, offsets, (size_t)(slots.count + 1) * sizeof *room->starts);
    } else {
        base = nock_max(nock_load_int64(offsets, 0) - NOCK_TEXT_REACH, 0);
        if (nock_load_int64(offsets, slots.count) - base > INT32_MAX)
            return copy_texts(array, slots, valid, room);
        for (int64_t i = 0; i <= slots.count; i++)
            room->starts[i] = (uint32_t)(nock_load_int64(offsets, i) - base);
    }
    return (nock_texts){base ? (const char *)data.data + base : (const char *)data.data,
                        nock_min(data.size - base, INT32_MAX), room->starts, room->starts + 1,
                        (int)slots.count};
}

static bool fill_parsed(nock_pass *pass, nock_cast_input in, nock_extent slots, uint8_t *out) {
    const nock_type *to = in.step->to;
    nock_value_parser *parse = nock_parser_of(to);
    int64_t size = value_size(to), stop = slots.start + slots.count;
    text_room room;
    for (int64_t first = slots.start; first < stop; first += NOCK_MANY_TEXTS) {
        nock_extent part = {first, nock_min(NOCK_MANY_TEXTS, stop - first)};
        uint8_t *values = out + (first - slots.start) * size;
        uint64_t valid = nock_valid_word(in.array, first, part.count);
        nock_texts texts = texts_at(in.array, part, valid, &room);
        /* What is read under a null must not show, so those slots are visited too. */
        for (uint64_t left = nock_parse_many(to, &texts, values) ^ valid; left; left &= left - 1) {
            int64_t k = nock_trailing_zeros(left), i = first + k;
            if (valid >> k & 1) {
                nock_bytes text = nock_bytes_at(in.array, i);
                nock_fit fit = parse(to, text, values + k * size);
                if (nock_fit_is_accepted(fit, in.step->round)) continue;
                if (nock_is_live(in, i)) return reject(pass, in, i, fit, text);
            }
            memset(values + k * size, 0, (size_t)size);
        }
    }
    return true;
}

const nock_array *nock_convert_from_text(nock_pass *pass, nock_cast_input in) {
    nock_digits_prepare();
    return fill_column(pass, in, fill_parsed);
}

/* The step's type has offsets that reach `most` bytes, which the text cannot exceed. */
static const nock_array *print(nock_pass *pass, nock_cast_input in, int64_t most) {
    const nock_array array = *in.array;
    const nock_type *from = in.step->from;
    nock_array *node = nock_pass_begin(pass, in);
    void *offsets = nock_pass_buffer(pass, in, node, 1);
    if (!offsets || !nock_pass_spend(pass, in.step, most)) return NULL;
    char *data = nock_arena_alloc(pass->arena, most + NOCK_SCALAR_ROOM, pass->err), *end = data;
    if (!data) return NULL;
    nock_value_printer *put = nock_printer_of(from);
    int width = node->type->width;
    int64_t size = value_size(from);
    nock_store_offset(offsets, width, 0, 0);
    for (int64_t first = 0; first < array.length; first += 64) {
        uint8_t bools[64];
        nock_extent slots = {first, nock_min(64, array.length - first)};
        const uint8_t *value = values_at(&array, slots, bools);
        uint64_t valid = nock_valid_word(&array, first, slots.count);
        nock_float_texts texts;
        uint64_t ready = from->id == NOCK_FLOAT64 ? nock_put_float64s(&texts, value, valid) : 0;
        for (int64_t i = first; i < first + slots.count;
             i++, value += size, valid >>= 1, ready >>= 1) {
            if (ready & 1)
                end = (char *)memcpy(end, texts.texts[i - first], NOCK_FLOAT_TEXT) +
                      texts.sizes[i - first];
            else if (valid & 1)
                end = put(end, from, value);
            nock_store_offset(offsets, width, i + 1, end - data);
        }
    }
    node->buffers[2] = (nock_buffer){(const uint8_t *)data, end - data};
    return node;
}

const nock_array *nock_convert_to_text(nock_pass *pass, nock_cast_input in) {
    nock_digits_prepare();
    const nock_step *step = in.step;
    int64_t most =
        nock_product(in.array->length - in.array->null_count, nock_longest_text(step->from));
    if (step->to->layout == NOCK_LAYOUT_BYTES && nock_offsets_reach(step->to, most))
        return print(pass, in, most);
    const nock_type *large = nock_type_of(NOCK_LARGE_UTF8);
    const nock_step printing = {step->from, large, .path = step->path};
    const nock_step recoding = {large, step->to, .path = step->path};
    const nock_array *text = print(pass, (nock_cast_input){&printing, in.array, in.rows}, most);
    return text ? nock_convert_bytes(pass, (nock_cast_input){&recoding, text, in.rows}) : NULL;
}
