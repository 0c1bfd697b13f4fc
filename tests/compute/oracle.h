/* Slow, plain answers for the conversion tests to compare with. */
#ifndef NOCK_TESTS_COMPUTE_ORACLE_H
#define NOCK_TESTS_COMPUTE_ORACLE_H

#include "compute/simple.h"
#include "stream/converter.h"
#include "support/check.h"

/* nock_converter_for_choices() with only these two options. */
static inline nock_converter *converter_with(const nock_schema *from, const nock_schema *to,
                                             bool zero_copy, int64_t byte_limit, nock_error *err) {
    nock_cast_options options = {.zero_copy = zero_copy, .limits.batch_bytes = byte_limit};
    return nock_converter_for_choices(from, to, &options, err);
}

/* The text of a tensor type. `shape` may go on with more of the metadata. */
#define TENSOR(element, size, shape)                                                               \
    "extension<arrow.fixed_shape_tensor, fixed_size_list<" element ", " #size                      \
    ">, '{\"shape\":" shape "}'>"

/* What strtod makes of the decimal's digits. */
static inline double nearest_double(const uint8_t *decimal, int width, int32_t scale) {
    uint8_t magnitude[32];
    int negative = decimal[width - 1] >> 7;
    for (int i = 0, carry = negative; i < width; i++, carry >>= 8) {
        carry += negative ? decimal[i] ^ 0xFF : decimal[i];
        magnitude[i] = (uint8_t)carry;
    }
    char text[100] = {negative ? '-' : '+'};
    int digits = width * 5 / 2;
    for (int digit = digits; digit > 0; digit--) {
        int rest = 0;
        for (int i = width - 1; i >= 0; i--) {
            rest = rest * 256 + magnitude[i];
            magnitude[i] = (uint8_t)(rest / 10);
            rest %= 10;
        }
        text[digit] = (char)('0' + rest);
    }
    snprintf(text + digits + 1, 16, "e%lld", -(long long)scale);
    return strtod(text, NULL);
}

static inline bool answer_categorical(void *answer, const nock_type *dictionary, nock_error *err) {
    (void)dictionary, (void)err;
    return answer != NULL;
}

/* The simple type if every dictionary of strings is a categorical, or if none is. */
static inline nock_type *simple_type(const nock_type *stored, bool categorical, nock_error *err) {
    static char yes;
    return nock_simple_type(stored,
                            (nock_categories){answer_categorical, categorical ? &yes : NULL}, err);
}

/* A schema of one column called x. */
static inline nock_schema *schema_of(const nock_type *type, nock_error *err) {
    return nock_schema_create(&(nock_field){.name = "x", .type = type}, 1, NULL, err);
}

static inline nock_converter *converter_of(const nock_type *from, const nock_type *to,
                                           bool zero_copy, int64_t limit, nock_error *err) {
    nock_schema *old = schema_of(from, err), *new = schema_of(to, err);
    nock_converter *converter = err->code ? NULL : converter_with(old, new, zero_copy, limit, err);
    nock_schema_release(old);
    nock_schema_release(new);
    return converter;
}

/* Errors count rows from here. */
enum { FIRST_ROW = 1000 };

static inline nock_array *apply(nock_converter *converter, const nock_array *array,
                                nock_error *err) {
    nock_schema *schema = schema_of(nock_array_type(array), err);
    nock_batch *batch = nock_batch_create(schema, &array, nock_array_length(array), err);
    nock_batch *result =
        err->code ? NULL : nock_converter_apply(converter, batch, FIRST_ROW, NULL, err);
    nock_array *column = nock_array_retain(nock_batch_column(result, 0));
    nock_batch_release(result);
    nock_batch_release(batch);
    nock_schema_release(schema);
    return column;
}

static inline nock_array *convert_to(const nock_array *array, const nock_type *to, bool zero_copy,
                                     int64_t limit, nock_error *err) {
    nock_converter *converter = converter_of(nock_array_type(array), to, zero_copy, limit, err);
    nock_array *result = apply(converter, array, err);
    nock_converter_release(converter);
    return result;
}

#endif
