/* Spans: typed views of an array's buffers, checked once so that loops over them need no checks. */
#include "array/array.h"

#include <nock/span.h>

#define ID(name) ((uint64_t)1 << NOCK_##name)
#define IDS(first, last) (2 * ID(last) - ID(first))

/* Whether `array` has one of the types whose bits are set in `ids`. */
static bool is_one_of(const nock_array *array, uint64_t ids, const char *what, nock_error *err) {
    if (array && (ids >> array->type->id & 1)) return !err->code;
    nock_fail(err, NOCK_MISUSE, "cannot make a span of %s over %s", what,
              array ? nock_type_brief(array->type).text : "a missing array");
    return false;
}

static nock_validity validity_of(const nock_array *array) {
    return (nock_validity){array->validity, array->offset};
}

#define DEFINE_SPAN(name, ids)                                                                     \
    nock_##name##_span nock_array_##name(const nock_array *array, nock_error *err) {               \
        if (!is_one_of(array, ids, #name, err)) return (nock_##name##_span){0};                    \
        const void *values = nock_slot(array, 0);                                                  \
        return (nock_##name##_span){array->length, validity_of(array), values};                    \
    }

DEFINE_SPAN(int8, ID(INT8))
DEFINE_SPAN(int16, ID(INT16))
DEFINE_SPAN(int32, ID(INT32) | ID(DATE32) | ID(TIME32) | ID(INTERVAL_MONTHS))
DEFINE_SPAN(int64, ID(INT64) | ID(DATE64) | IDS(TIME64, DURATION))
DEFINE_SPAN(uint8, ID(UINT8))
DEFINE_SPAN(uint16, ID(UINT16))
DEFINE_SPAN(uint32, ID(UINT32))
DEFINE_SPAN(uint64, ID(UINT64))
DEFINE_SPAN(float16, ID(FLOAT16))
DEFINE_SPAN(float32, ID(FLOAT32))
DEFINE_SPAN(float64, ID(FLOAT64))

nock_fixed_span nock_array_fixed(const nock_array *array, nock_error *err) {
    uint64_t ids = IDS(INT8, INTERVAL_MONTH_DAY_NANO) | ID(FIXED_SIZE_BINARY);
    if (!is_one_of(array, ids, "fixed-width values", err)) return (nock_fixed_span){0};
    return (nock_fixed_span){array->length, validity_of(array), nock_slot(array, 0),
                             array->type->width};
}

nock_bool_span nock_array_bool(const nock_array *array, nock_error *err) {
    if (!is_one_of(array, ID(BOOL), "bool", err)) return (nock_bool_span){0};
    return (nock_bool_span){array->length, validity_of(array), array->buffers[1].data};
}

nock_index_span nock_array_indices(const nock_array *array, nock_error *err) {
    if (!is_one_of(array, ID(DICTIONARY), "dictionary indices", err)) return (nock_index_span){0};
    return (nock_index_span){array->length, validity_of(array), nock_slot(array, 0),
                             array->type->width};
}

static nock_bytes_span bytes_span(const nock_array *array, uint64_t ids, const char *what,
                                  nock_error *err) {
    const nock_array *values = array && array->type->values ? array->dictionary : array;
    if (!is_one_of(values, ids, what, err)) return (nock_bytes_span){0};
    bool fixed = values->type->layout == NOCK_LAYOUT_FIXED;
    nock_bytes_span span = {
        .length = array->length,
        .present = validity_of(values),
        .slots = fixed ? NULL : nock_slot(values, 0),
        .width = values->type->width,
        .data = fixed ? nock_slot(values, 0) : values->buffers[2].data,
        .buffers = values->variadic,
    };
    if (values != array) span.keys = nock_array_indices(array, err);
    return span;
}

nock_bytes_span nock_array_utf8(const nock_array *array, nock_error *err) {
    return bytes_span(array, IDS(UTF8, UTF8_VIEW), "text", err);
}

nock_bytes_span nock_array_bytes(const nock_array *array, nock_error *err) {
    return bytes_span(array, IDS(UTF8, FIXED_SIZE_BINARY), "bytes", err);
}

nock_list_span nock_array_list(const nock_array *array, nock_error *err) {
    if (!is_one_of(array, IDS(LIST, MAP), "lists", err)) return (nock_list_span){0};
    const nock_type *type = array->type;
    nock_list_span span = {.length = array->length,
                           .validity = validity_of(array),
                           .items = array->children[0],
                           .width = type->list_size};
    if (type->layout == NOCK_LAYOUT_FIXED_LIST) return span;
    span.width = type->width;
    span.offsets = nock_slot(array, 0);
    if (type->layout == NOCK_LAYOUT_LIST_VIEW)
        span.sizes = array->buffers[2].data + array->offset * type->width;
    return span;
}
