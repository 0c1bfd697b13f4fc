/* The functions that write one slot, a function for each way of spelling it. */
#include "scalar/scalars.h"
#include "text/formatter.h"

#define SPELL(name)                                                                                \
    static char *name(nock_text_buffer *pen NOCK_UNUSED, char *out,                                \
                      const nock_formatter *formatter NOCK_UNUSED,                                 \
                      const nock_array *array NOCK_UNUSED, int64_t i NOCK_UNUSED)
#define LOAD(name) nock_load_##name(array->buffers[1].data, array->offset + i)
#define BYTE array->buffers[1].data[array->offset + i]

SPELL(spell_null) { return nock_put_token(out, &formatter->null); }

SPELL(spell_bool) {
    static const nock_token words[] = {{"false", 5}, {"true", 4}};
    return nock_put_token(out, &words[nock_bitmap_get(array->buffers[1].data, array->offset + i)]);
}

SPELL(spell_int8) { return nock_put_signed(out, (BYTE ^ 0x80) - 0x80); }
SPELL(spell_int16) { return nock_put_signed(out, LOAD(int16)); }
SPELL(spell_int32) { return nock_put_signed(out, LOAD(int32)); }
SPELL(spell_int64) { return nock_put_signed(out, LOAD(int64)); }
SPELL(spell_uint8) { return nock_put_unsigned(out, BYTE); }
SPELL(spell_uint16) { return nock_put_unsigned(out, LOAD(uint16)); }
SPELL(spell_uint32) { return nock_put_unsigned(out, LOAD(uint32)); }
SPELL(spell_uint64) { return nock_put_unsigned(out, LOAD(uint64)); }

static char *put_not_finite(char *out, const nock_formatter *formatter, double value) {
    out = nock_put_quotes(out, formatter->quotes);
    out = stpcpy(out, value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "NaN");
    return nock_put_quotes(out, formatter->quotes);
}

SPELL(spell_float16) {
    uint16_t bits = LOAD(uint16);
    if (NOCK_LIKELY(~bits & 0x7C00)) return nock_put_float16(out, bits);
    return put_not_finite(out, formatter, nock_float16_value(bits));
}

SPELL(spell_float32) {
    uint32_t bits = LOAD(uint32);
    if (NOCK_LIKELY(~bits & 0x7F800000)) return nock_put_float32(out, bits);
    return put_not_finite(out, formatter, LOAD(float32));
}

SPELL(spell_float64) {
    uint64_t bits = LOAD(uint64);
    if (NOCK_LIKELY(~bits & 0x7FF0000000000000)) return nock_put_float64(out, bits);
    return put_not_finite(out, formatter, LOAD(float64));
}

SPELL(spell_decimal) {
    return nock_put_decimal(out, nock_slot(array, i), array->type->width, array->type->scale);
}

/* Defines a function whose text, which `put` writes at `out`, is a string in JSON. */
#define SPELL_QUOTED(name, put)                                                                    \
    SPELL(name) {                                                                                  \
        out = nock_put_quotes(out, formatter->quotes);                                             \
        return nock_put_quotes(put, formatter->quotes);                                            \
    }

/* The format wants midnight. Where a file holds another time, it is shown. */
static char *put_date64(char *out, int64_t count) {
    enum { DAY = 86400000 };
    return count % DAY ? nock_put_timestamp(out, count, NOCK_MILLI)
                       : nock_put_date(out, count / DAY);
}

static char *put_instant(char *out, int64_t count, const nock_type *type) {
    out = nock_put_timestamp(out, count, type->unit);
    *out = 'Z';
    return out + (type->zone != NULL);
}

static char *put_interval(char *out, const uint8_t *slot, nock_type_id id) {
    int32_t first = nock_load_int32(slot, 0);
    if (id == NOCK_INTERVAL_MONTHS) return nock_put_interval(out, first, 0, 0);
    int32_t second = nock_load_int32(slot, 1);
    if (id == NOCK_INTERVAL_DAY_TIME) return nock_put_interval(out, 0, first, second * 1000000LL);
    return nock_put_interval(out, first, second, nock_load_int64(slot, 1));
}

SPELL_QUOTED(spell_date32, nock_put_date(out, LOAD(int32)))
SPELL_QUOTED(spell_date64, put_date64(out, LOAD(int64)))
SPELL_QUOTED(spell_time, nock_put_time(out, nock_signed_at(array, i), array->type->unit))
SPELL_QUOTED(spell_timestamp, put_instant(out, LOAD(int64), array->type))
SPELL_QUOTED(spell_duration, nock_put_duration(out, LOAD(int64), array->type->unit))
SPELL_QUOTED(spell_interval, put_interval(out, nock_slot(array, i), array->type->id))

SPELL(spell_bytes) { return nock_put_base64(pen, out, nock_bytes_at(array, i), formatter->style); }

SPELL(spell_uuid) {
    const uint8_t *bytes = nock_slot(array, i);
    for (int k = 0; k < 32; k++) {
        if (k >= 8 && k <= 20 && k % 4 == 0) *out++ = '-';
        *out++ = "0123456789abcdef"[bytes[k / 2] >> (k % 2 ? 0 : 4) & 15];
    }
    return out;
}

/* A slot's text, and the end of the buffer that it lies in. `width` is the type's. */
NOCK_INLINE nock_bytes text_at(const nock_array *array, int64_t i, int width, const char **end) {
    const nock_buffer *buffer = &array->buffers[2];
    int64_t start, size;
    i += array->offset;
    if (width == sizeof(nock_view)) {
        const nock_view *view = (const nock_view *)(const void *)array->buffers[1].data + i;
        size = view->size;
        buffer = size > NOCK_VIEW_INLINE ? &array->variadic[view->buffer] : &array->buffers[1];
        start =
            size > NOCK_VIEW_INLINE ? view->offset : i * width + (int)offsetof(nock_view, bytes);
    } else {
        start = nock_load_offset(array->buffers[1].data, width, i);
        size = nock_load_offset(array->buffers[1].data, width, i + 1) - start;
    }
    *end = (const char *)buffer->data + buffer->size;
    return (nock_bytes){(const char *)buffer->data + start, size};
}

SPELL(spell_text) {
    const char *end;
    nock_bytes text = text_at(array, i, array->type->width, &end);
    return nock_put_text(pen, out, text, end, formatter->style);
}

/* Short text that needs no escapes is copied without a loop. */
NOCK_INLINE char *put_short_text(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                                 const nock_array *array, int64_t i, int width, nock_stops stops) {
    const char *end;
    nock_bytes text = text_at(array, i, width, &end);
    if (NOCK_LIKELY(end - text.data >= NOCK_STRETCH && text.size <= NOCK_STRETCH)) {
        if (stops == NOCK_STOP_JSON) {
            int quotes = formatter->quotes;
            char *inside = nock_put_quotes(out, quotes);
            if (NOCK_LIKELY(nock_copy_stretch(inside, text.data, stops) >= text.size))
                return nock_put_quotes(inside + text.size, quotes);
        } else if (NOCK_LIKELY(nock_copy_stretch(out, text.data, stops) >= text.size && text.size &&
                               !nock_may_start_formula(text.data[0]))) {
            return out + text.size;
        }
    }
    return nock_put_text(pen, out, text, end, formatter->style);
}

#define SPELL_TEXT(name, width, stops)                                                             \
    SPELL(name) { return put_short_text(pen, out, formatter, array, i, width, stops); }

SPELL_TEXT(spell_json_text, 4, NOCK_STOP_JSON)
SPELL_TEXT(spell_json_large_text, 8, NOCK_STOP_JSON)
SPELL_TEXT(spell_json_view, 16, NOCK_STOP_JSON)
SPELL_TEXT(spell_csv_text, 4, NOCK_STOP_CSV)
SPELL_TEXT(spell_csv_large_text, 8, NOCK_STOP_CSV)
SPELL_TEXT(spell_csv_view, 16, NOCK_STOP_CSV)

NOCK_INLINE char *put_close(nock_text_buffer *pen, char *out, const nock_formatter *formatter) {
    return nock_text_buffer_room(pen, &out) ? nock_put_token(out, &formatter->close) : out;
}

SPELL(spell_list) {
    nock_extent items = nock_list_at(array, i);
    const nock_formatter *item = formatter->children;
    const nock_array *values = array->children[0];
    out = nock_put_token(out, &formatter->open);
    for (int64_t k = 0; k < items.count; k++) {
        if (!nock_text_buffer_room(pen, &out)) return out;
        memcpy(out, item->label, 2);
        out = nock_spell(pen, out + (k ? item->label_size : 0), item, values, items.start + k);
    }
    return put_close(pen, out, formatter);
}

/* The part of a tensor, from element `first` on, whose earlier dimensions are fixed. */
static char *put_tensor(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                        const nock_array *elements, int64_t first, int dimension) {
    const nock_tensor_shape *shape = formatter->shape;
    if (dimension == shape->rank) return nock_spell(pen, out, formatter->children, elements, first);
    int stored = shape->permuted ? shape->permutation[dimension] : dimension;
    int64_t stride = 1;
    for (int k = stored + 1; k < shape->rank; k++) stride *= shape->dimensions[k];
    out = nock_put_token(out, &formatter->open);
    for (int64_t k = 0; k < shape->dimensions[stored]; k++) {
        if (!nock_text_buffer_room(pen, &out)) return out;
        if (k) out = stpcpy(out, ", ");
        out = put_tensor(pen, out, formatter, elements, first + k * stride, dimension + 1);
    }
    return put_close(pen, out, formatter);
}

SPELL(spell_tensor) {
    return put_tensor(pen, out, formatter, array->children[0], nock_list_at(array, i).start, 0);
}

NOCK_INLINE char *put_fields(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                             const nock_array *array, int64_t i) {
    const nock_array *const *child = array->children;
    const nock_formatter *field = formatter->children, *end = field + formatter->child_count;
    out = nock_put_token(out, &formatter->open);
    for (; field < end; field++, child++) {
        int64_t size = field->label_size;
        if (NOCK_UNLIKELY(size > NOCK_SHORT_LABEL)) {
            out = nock_text_buffer_copy(pen, out, (nock_bytes){field->long_label, size});
            size = 0;
        }
        if (!nock_text_buffer_room(pen, &out)) return out;
        memcpy(out, field->label, NOCK_SHORT_LABEL);
        out = nock_spell(pen, out + size, field, *child, i);
    }
    return put_close(pen, out, formatter);
}

SPELL(spell_struct) { return put_fields(pen, out, formatter, array, i); }

int64_t nock_spell_rows(nock_text_buffer *pen, char **out, const nock_formatter *formatter,
                        const nock_array *rows, int64_t start, int64_t stop) {
    for (; start < stop; start++) {
        int64_t formulas = pen->formulas;
        char *end = put_fields(pen, *out, formatter, rows, start);
        if (NOCK_UNLIKELY(pen->stopped)) {
            pen->formulas = formulas;
            break;
        }
        *out = end;
    }
    return start;
}

SPELL(spell_union) {
    int member = nock_member_at(array, i);
    return nock_spell(pen, out, &formatter->children[member], array->children[member],
                      nock_member_slot(array, i));
}

static char *put_and_remember(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                              const nock_array *values, int64_t index, nock_recent *recent) {
    int64_t drained = pen->drained, formulas = pen->formulas;
    char *end = nock_spell(pen, out, formatter->children, values, index);
    if (pen->drained != drained || pen->formulas != formulas || pen->stopped ||
        end - out > (int64_t)sizeof recent->text)
        return end;
    memcpy(recent->text, out, sizeof recent->text);
    recent->size = (uint8_t)(end - out);
    recent->owner = pen->stamp + formatter->serial;
    recent->index = index;
    return end;
}

/* A value that many slots share is spelled once, and copied from then on. */
NOCK_INLINE char *put_shared(nock_text_buffer *pen, char *out, const nock_formatter *formatter,
                             const nock_array *values, int64_t index, int64_t place) {
    nock_recent *recent =
        &pen->recent[(uint64_t)(place + formatter->serial * 997LL) % NOCK_TEXT_BUFFER_MEMORY];
    if (NOCK_UNLIKELY(recent->owner != pen->stamp + formatter->serial || recent->index != index))
        return put_and_remember(pen, out, formatter, values, index, recent);
    int size = recent->size;
    memcpy(out, (const char *)recent + offsetof(nock_recent, text), sizeof recent->text + 1);
    return out + size;
}

SPELL(spell_dictionary) {
    const nock_array *values = array->dictionary;
    int64_t index = (int64_t)nock_unsigned_at(array, i);
    if (!pen->recent || values->length > NOCK_TEXT_BUFFER_MEMORY || values->length > array->length)
        return nock_spell(pen, out, formatter->children, values, index);
    return put_shared(pen, out, formatter, values, index, index);
}

static bool run_holds(const nock_array *array, int64_t run, int64_t i) {
    return run < array->children[0]->length && i < nock_run_end(array, run) &&
           (!run || i >= nock_run_end(array, run - 1));
}

SPELL(spell_run) {
    int64_t *run = &pen->runs[formatter->serial % NOCK_TEXT_BUFFER_RUNS];
    if (!run_holds(array, *run, i))
        *run = run_holds(array, *run + 1, i) ? *run + 1 : nock_run_at(array, i);
    if (!pen->recent) return nock_spell(pen, out, formatter->children, array->children[1], *run);
    return put_shared(pen, out, formatter, array->children[1], *run, 0);
}

static nock_spell_fn *text_function(const nock_type *type, nock_style style) {
    static nock_spell_fn *const functions[2][3] = {
        {spell_json_text, spell_json_large_text, spell_json_view},
        {spell_csv_text, spell_csv_large_text, spell_csv_view},
    };
    if (!nock_id_is_text(type->id)) return spell_bytes;
    if (style.careful) return spell_text;
    return functions[style.setting == NOCK_IN_CSV][type->id - NOCK_UTF8];
}

static nock_spell_fn *fixed_function(const nock_type *type, nock_style style) {
    static nock_spell_fn *const functions[NOCK_TYPE_COUNT] = {
        [NOCK_INT8] = spell_int8,
        [NOCK_INT16] = spell_int16,
        [NOCK_INT32] = spell_int32,
        [NOCK_INT64] = spell_int64,
        [NOCK_UINT8] = spell_uint8,
        [NOCK_UINT16] = spell_uint16,
        [NOCK_UINT32] = spell_uint32,
        [NOCK_UINT64] = spell_uint64,
        [NOCK_FLOAT16] = spell_float16,
        [NOCK_FLOAT32] = spell_float32,
        [NOCK_FLOAT64] = spell_float64,
        [NOCK_DECIMAL32] = spell_decimal,
        [NOCK_DECIMAL64] = spell_decimal,
        [NOCK_DECIMAL128] = spell_decimal,
        [NOCK_DECIMAL256] = spell_decimal,
        [NOCK_DATE32] = spell_date32,
        [NOCK_DATE64] = spell_date64,
        [NOCK_TIME32] = spell_time,
        [NOCK_TIME64] = spell_time,
        [NOCK_TIMESTAMP] = spell_timestamp,
        [NOCK_DURATION] = spell_duration,
        [NOCK_INTERVAL_MONTHS] = spell_interval,
        [NOCK_INTERVAL_DAY_TIME] = spell_interval,
        [NOCK_INTERVAL_MONTH_DAY_NANO] = spell_interval,
        [NOCK_FIXED_SIZE_BINARY] = spell_bytes,
    };
    return style.setting >= NOCK_IN_CELL && nock_type_is_uuid(type) ? spell_uuid
                                                                    : functions[type->id];
}

nock_spell_fn *nock_spell_function(const nock_type *type, const nock_formatter *formatter) {
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS: return spell_bool;
    case NOCK_LAYOUT_FIXED: return fixed_function(type, formatter->style);
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: return text_function(type, formatter->style);
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return formatter->shape ? spell_tensor : spell_list;
    case NOCK_LAYOUT_STRUCT: return spell_struct;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return spell_union;
    case NOCK_LAYOUT_DICTIONARY: return spell_dictionary;
    case NOCK_LAYOUT_RUN_END: return spell_run;
    }
    return spell_null;
}
