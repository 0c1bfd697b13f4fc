/* The functions that write one slot, one for each kind of value. */
#include "scalar/scalars.h"
#include "text/formatter.h"

#define FORMAT(name)                                                                               \
    static char *name(nock_text_buffer *buffer NOCK_UNUSED, char *out,                             \
                      const nock_formatter *formatter NOCK_UNUSED,                                 \
                      const nock_array *array NOCK_UNUSED, int64_t i NOCK_UNUSED)
#define LOAD(name) nock_load_##name(array->buffers[1].data, array->offset + i)
#define BYTE array->buffers[1].data[array->offset + i]

FORMAT(format_null) { return nock_put_token(out, &formatter->null); }

FORMAT(format_bool) {
    static const nock_token words[] = {{"false", 5}, {"true", 4}};
    return nock_put_token(out, &words[nock_bitmap_get(array->buffers[1].data, array->offset + i)]);
}

FORMAT(format_int8) { return nock_put_signed(out, (BYTE ^ 0x80) - 0x80); }
FORMAT(format_int16) { return nock_put_signed(out, LOAD(int16)); }
FORMAT(format_int32) { return nock_put_signed(out, LOAD(int32)); }
FORMAT(format_int64) { return nock_put_signed(out, LOAD(int64)); }
FORMAT(format_uint8) { return nock_put_unsigned(out, BYTE); }
FORMAT(format_uint16) { return nock_put_unsigned(out, LOAD(uint16)); }
FORMAT(format_uint32) { return nock_put_unsigned(out, LOAD(uint32)); }
FORMAT(format_uint64) { return nock_put_unsigned(out, LOAD(uint64)); }

static char *put_not_finite(char *out, const nock_formatter *formatter, double value) {
    out = nock_put_quotes(out, formatter->quotes);
    nock_bytes word = nock_string(value > 0 ? "Infinity" : value < 0 ? "-Infinity" : "NaN");
    memcpy(out, word.data, (size_t)word.size);
    return nock_put_quotes(out + word.size, formatter->quotes);
}

FORMAT(format_float16) {
    uint16_t bits = LOAD(uint16);
    if (NOCK_LIKELY(~bits & 0x7C00)) return nock_put_float16(out, bits);
    return put_not_finite(out, formatter, nock_float16_value(bits));
}

FORMAT(format_float32) {
    uint32_t bits = LOAD(uint32);
    if (NOCK_LIKELY(~bits & 0x7F800000)) return nock_put_float32(out, bits);
    return put_not_finite(out, formatter, LOAD(float32));
}

FORMAT(format_float64) {
    uint64_t bits = LOAD(uint64);
    if (NOCK_LIKELY(~bits & 0x7FF0000000000000)) return nock_put_float64(out, bits);
    return put_not_finite(out, formatter, LOAD(float64));
}

FORMAT(format_decimal) {
    return nock_put_decimal(out, nock_slot(array, i), array->type->width, array->type->scale);
}

/* Defines a function whose text, which `put` writes at `out`, gets the dialect's quotes. */
#define FORMAT_QUOTED(name, put)                                                                   \
    FORMAT(name) {                                                                                 \
        out = nock_put_quotes(out, formatter->quotes);                                             \
        return nock_put_quotes(put, formatter->quotes);                                            \
    }

/* Arrow wants a date64 at midnight. If a file holds another time, that time is shown. */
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

FORMAT_QUOTED(format_date32, nock_put_date(out, LOAD(int32)))
FORMAT_QUOTED(format_date64, put_date64(out, LOAD(int64)))
FORMAT_QUOTED(format_time, nock_put_time(out, nock_signed_at(array, i), array->type->unit))
FORMAT_QUOTED(format_timestamp, put_instant(out, LOAD(int64), array->type))
FORMAT_QUOTED(format_duration, nock_put_duration(out, LOAD(int64), array->type->unit))
FORMAT_QUOTED(format_interval, put_interval(out, nock_slot(array, i), array->type->id))

FORMAT_QUOTED(format_uuid, nock_put_uuid(out, nock_slot(array, i)))

FORMAT(format_bytes) {
    nock_bytes bytes = nock_bytes_at(array, i);
    return nock_put_base64(buffer, out, bytes,
                           bytes.size ? formatter->quotes : formatter->empty_quotes);
}

FORMAT(format_text) {
    const char *end;
    nock_bytes text = nock_text_at(array, i, array->type->width, &end);
    return formatter->put_text(buffer, out, text, end);
}

NOCK_INLINE char *put_close(nock_text_buffer *buffer, char *out, const nock_formatter *formatter) {
    return nock_text_buffer_room(buffer, &out) ? nock_put_token(out, &formatter->close) : out;
}

FORMAT(format_list) {
    nock_extent items = nock_list_at(array, i);
    const nock_formatter *item = formatter->children;
    const nock_array *values = array->children[0];
    out = nock_put_token(out, &formatter->open);
    for (int64_t k = 0; k < items.count; k++) {
        if (!nock_text_buffer_room(buffer, &out)) return out;
        memcpy(out, item->label, 2);
        out =
            nock_put_slot(buffer, out + (k ? item->label_size : 0), item, values, items.start + k);
    }
    return put_close(buffer, out, formatter);
}

/* The part of a tensor, from element `first` on, whose earlier dimensions are fixed. */
static char *put_tensor(nock_text_buffer *buffer, char *out, const nock_formatter *formatter,
                        const nock_array *elements, int64_t first, int dimension) {
    const nock_tensor_shape *shape = formatter->shape;
    const nock_formatter *element = formatter->children;
    if (dimension == shape->rank) return nock_put_slot(buffer, out, element, elements, first);
    int stored = shape->permuted ? shape->permutation[dimension] : dimension;
    int64_t stride = 1;
    for (int k = stored + 1; k < shape->rank; k++) stride *= shape->dimensions[k];
    out = nock_put_token(out, &formatter->open);
    for (int64_t k = 0; k < shape->dimensions[stored]; k++) {
        if (!nock_text_buffer_room(buffer, &out)) return out;
        memcpy(out, element->label, 2);
        if (k) out += element->label_size;
        out = put_tensor(buffer, out, formatter, elements, first + k * stride, dimension + 1);
    }
    return put_close(buffer, out, formatter);
}

FORMAT(format_tensor) {
    return put_tensor(buffer, out, formatter, array->children[0], nock_list_at(array, i).start, 0);
}

NOCK_INLINE char *put_fields(nock_text_buffer *buffer, char *out, const nock_formatter *formatter,
                             const nock_array *array, int64_t i) {
    const nock_array *const *child = array->children;
    const nock_formatter *field = formatter->children, *end = field + formatter->child_count;
    out = nock_put_token(out, &formatter->open);
    for (; field < end; field++, child++) {
        int64_t size = field->label_size;
        if (NOCK_UNLIKELY(size > NOCK_SHORT_LABEL)) {
            out = nock_text_buffer_copy(buffer, out, (nock_bytes){field->long_label, size});
            size = 0;
        }
        if (!nock_text_buffer_room(buffer, &out)) return out;
        memcpy(out, field->label, NOCK_SHORT_LABEL);
        out = nock_put_slot(buffer, out + size, field, *child, i);
    }
    return put_close(buffer, out, formatter);
}

FORMAT(format_struct) { return put_fields(buffer, out, formatter, array, i); }

/* The buffer is drained early, so that a value as short as `null` lies in it whole. */
static char *put_column_or_null(nock_text_buffer *buffer, char *out, const nock_formatter *column,
                                const nock_array *array, int64_t i, nock_bytes null) {
    if (buffer->limit - out <= column->label_size + null.size)
        out = nock_text_buffer_drain(buffer, out);
    if (buffer->stopped) return out;
    memcpy(out, column->label, NOCK_SHORT_LABEL);
    out += column->label_size;
    int64_t drained = buffer->drained;
    char *end = nock_put_slot(buffer, out, column, array, i);
    if (buffer->drained != drained || buffer->stopped) return end;
    if (end == out) return nock_text_buffer_copy(buffer, out, null);
    if (!nock_bytes_equal((nock_bytes){out, end - out}, null)) return end;
    return nock_put_quotes(nock_text_buffer_copy(buffer, nock_put_quotes(out, 1), null), 1);
}

static char *put_columns_or_nulls(nock_text_buffer *buffer, char *out, const nock_formatter *row,
                                  const nock_array *array, int64_t i) {
    for (int64_t k = 0; k < row->child_count; k++)
        out = put_column_or_null(buffer, out, &row->children[k], array->children[k], i,
                                 row->null_text);
    return put_close(buffer, out, row);
}

NOCK_INLINE int64_t put_rows(nock_text_buffer *buffer, char **out, const nock_formatter *formatter,
                             const nock_array *rows, int64_t start, int64_t stop,
                             bool has_null_text) {
    for (; start < stop; start++) {
        int64_t altered = buffer->altered;
        char *end = has_null_text ? put_columns_or_nulls(buffer, *out, formatter, rows, start)
                                  : put_fields(buffer, *out, formatter, rows, start);
        if (NOCK_UNLIKELY(buffer->stopped)) {
            buffer->altered = altered;
            break;
        }
        *out = end;
    }
    return start;
}

int64_t nock_put_rows_text(nock_text_buffer *buffer, char **out, const nock_formatter *formatter,
                           const nock_array *rows, int64_t start, int64_t stop) {
    return formatter->null_text.size ? put_rows(buffer, out, formatter, rows, start, stop, true)
                                     : put_rows(buffer, out, formatter, rows, start, stop, false);
}

FORMAT(format_union) {
    int member = nock_member_at(array, i);
    return nock_put_slot(buffer, out, &formatter->children[member], array->children[member],
                         nock_member_slot(array, i));
}

static char *put_and_cache(nock_text_buffer *buffer, char *out, const nock_formatter *formatter,
                           const nock_array *values, int64_t index, nock_cached_text *cached) {
    int64_t drained = buffer->drained, altered = buffer->altered;
    char *end = nock_put_slot(buffer, out, formatter->children, values, index);
    if (buffer->drained != drained || buffer->altered != altered || buffer->stopped ||
        end - out > (int64_t)sizeof cached->text)
        return end;
    memcpy(cached->text, out, sizeof cached->text);
    cached->size = (uint8_t)(end - out);
    cached->owner = buffer->generation + formatter->serial;
    cached->index = index;
    return end;
}

/* A value that many slots share is formatted once, and copied from then on. `hash` chooses its
 * entry in the cache. */
NOCK_INLINE char *put_shared(nock_text_buffer *buffer, char *out, const nock_formatter *formatter,
                             const nock_array *values, int64_t index, int64_t hash) {
    nock_cached_text *cached =
        &buffer->cache[(uint64_t)(hash + formatter->serial * 997LL) % NOCK_TEXT_CACHE_SIZE];
    if (NOCK_UNLIKELY(cached->owner != buffer->generation + formatter->serial ||
                      cached->index != index))
        return put_and_cache(buffer, out, formatter, values, index, cached);
    int size = cached->size;
    memcpy(out, (const char *)cached + offsetof(nock_cached_text, text), sizeof cached->text + 1);
    return out + size;
}

FORMAT(format_dictionary) {
    const nock_array *values = array->dictionary;
    int64_t index = (int64_t)nock_unsigned_at(array, i);
    if (!buffer->cache || values->length > NOCK_TEXT_CACHE_SIZE || values->length > array->length)
        return nock_put_slot(buffer, out, formatter->children, values, index);
    return put_shared(buffer, out, formatter, values, index, index);
}

static bool run_holds(const nock_array *array, int64_t run, int64_t i) {
    return run < array->children[0]->length && i < nock_run_end(array, run) &&
           (!run || i >= nock_run_end(array, run - 1));
}

FORMAT(format_run) {
    int64_t *run = &buffer->runs[formatter->serial % NOCK_TEXT_BUFFER_RUNS];
    if (!run_holds(array, *run, i))
        *run = run_holds(array, *run + 1, i) ? *run + 1 : nock_run_at(array, i);
    if (!buffer->cache)
        return nock_put_slot(buffer, out, formatter->children, array->children[1], *run);
    return put_shared(buffer, out, formatter, array->children[1], *run, 0);
}

static nock_formatter_fn *text_function(const nock_type *type, const nock_dialect *dialect) {
    if (!nock_id_is_text(type->id)) return format_bytes;
    return dialect->text_formatters ? dialect->text_formatters[type->id - NOCK_UTF8] : format_text;
}

static nock_formatter_fn *fixed_function(const nock_type *type) {
    static nock_formatter_fn *const functions[NOCK_TYPE_COUNT] = {
        [NOCK_INT8] = format_int8,
        [NOCK_INT16] = format_int16,
        [NOCK_INT32] = format_int32,
        [NOCK_INT64] = format_int64,
        [NOCK_UINT8] = format_uint8,
        [NOCK_UINT16] = format_uint16,
        [NOCK_UINT32] = format_uint32,
        [NOCK_UINT64] = format_uint64,
        [NOCK_FLOAT16] = format_float16,
        [NOCK_FLOAT32] = format_float32,
        [NOCK_FLOAT64] = format_float64,
        [NOCK_DECIMAL32] = format_decimal,
        [NOCK_DECIMAL64] = format_decimal,
        [NOCK_DECIMAL128] = format_decimal,
        [NOCK_DECIMAL256] = format_decimal,
        [NOCK_DATE32] = format_date32,
        [NOCK_DATE64] = format_date64,
        [NOCK_TIME32] = format_time,
        [NOCK_TIME64] = format_time,
        [NOCK_TIMESTAMP] = format_timestamp,
        [NOCK_DURATION] = format_duration,
        [NOCK_INTERVAL_MONTHS] = format_interval,
        [NOCK_INTERVAL_DAY_TIME] = format_interval,
        [NOCK_INTERVAL_MONTH_DAY_NANO] = format_interval,
        [NOCK_FIXED_SIZE_BINARY] = format_bytes,
    };
    return functions[type->id];
}

nock_formatter_fn *nock_formatter_function(const nock_type *type, const nock_formatter *formatter,
                                           const nock_dialect *dialect) {
    switch (type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS: return format_bool;
    case NOCK_LAYOUT_FIXED: return formatter->is_uuid ? format_uuid : fixed_function(type);
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: return text_function(type, dialect);
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return formatter->shape ? format_tensor : format_list;
    case NOCK_LAYOUT_STRUCT: return format_struct;
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return format_union;
    case NOCK_LAYOUT_DICTIONARY: return format_dictionary;
    case NOCK_LAYOUT_RUN_END: return format_run;
    }
    return format_null;
}
