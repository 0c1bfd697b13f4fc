/* Making tensor types from parts of other types. */
#ifndef NOCK_TYPE_TENSOR_H
#define NOCK_TYPE_TENSOR_H

#include "type/type.h"

#include <nock/tensor.h>

/* Whether a tensor can have elements of this type. */
static inline bool nock_type_is_number(const nock_type *type) {
    return !type->extension && (nock_id_is_integer(type->id) || nock_id_is_float(type->id));
}

static inline bool nock_type_is_list_of_numbers(const nock_type *type) {
    return type->id == NOCK_FIXED_SIZE_LIST && nock_type_is_number(type->fields[0].type);
}

/* Whether the type names the extension, whatever its storage and metadata are. */
static inline bool nock_type_claims_tensor(const nock_type *type) {
    return type->extension && strcmp(type->extension, NOCK_TENSOR_EXTENSION) == 0;
}

/* nock_type_is_tensor() with the shape. Only running out of memory sets the error. */
bool nock_tensor_probe(const nock_type *type, nock_tensor_shape *shape, nock_error *err);

/* A tensor whose elements have the type and metadata of `item`. Its dimensions have the names that
 * they have in the sound tensor `named`, which may be NULL. */
nock_type *nock_tensor_make(const nock_field *item, const int64_t *dimensions, int rank,
                            const nock_type *named, nock_error *err);

#endif
