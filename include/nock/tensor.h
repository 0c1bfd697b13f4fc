/** @file
 * Tensors: columns of the canonical extension `arrow.fixed_shape_tensor`. Each row holds the same
 * number of elements, in row-major order, in a fixed-size list.
 */
#ifndef NOCK_TENSOR_H
#define NOCK_TENSOR_H

#include <nock/array.h>

NOCK_BEGIN_C

/** The name of the extension. */
#define NOCK_TENSOR_EXTENSION "arrow.fixed_shape_tensor"

/** No tensor has more dimensions than this. */
#define NOCK_MAX_RANK 64

/** The dimensions of a tensor. */
typedef struct nock_tensor_shape {
    int rank;
    int64_t size; /**< The elements in a row. If it is 0, the other dimensions may be huge. */
    int64_t dimensions[NOCK_MAX_RANK]; /**< As the elements lie in memory. */
    bool permuted;                     /**< Whether the permutation reorders anything. */
    /** Dimension `i` of the tensor that is meant is `dimensions[permutation[i]]`. */
    uint8_t permutation[NOCK_MAX_RANK];
    nock_reserved reserved[4];
} nock_tensor_shape;

/** A tensor of integers or floats with `rank` dimensions. */
NOCK_API nock_type *nock_type_tensor(nock_type_id element, const int64_t *dimensions, int rank,
                                     nock_error *err);

/** Whether the type is a tensor of integers or floats whose metadata is sound and fits its storage.
 * It parses the metadata, so ask once a column. */
NOCK_API bool nock_type_is_tensor(const nock_type *type);

/** The shape of a type that passes nock_type_is_tensor(); for any other, an error that says why. */
NOCK_API bool nock_type_tensor_shape(const nock_type *type, nock_tensor_shape *shape,
                                     nock_error *err);

/** The type of a tensor's elements, or NULL if the type is not that extension over numbers. */
NOCK_API const nock_type *nock_type_tensor_element(const nock_type *type);

/** Reads the extension's JSON metadata, which may come from anywhere. */
NOCK_API bool nock_tensor_shape_parse(nock_bytes metadata, nock_tensor_shape *shape,
                                      nock_error *err);

/** The elements of one row, which live as long as the array. A null row gives NULL and no error; a
 * null element in any other row is an error. */
NOCK_API const void *nock_tensor_row(const nock_array *array, int64_t row, nock_error *err);

/** `rows` tensors of `type` from a copy of `elements`, which holds them one after another.
 * `validity` has a bit for each row, or is NULL if none is null. */
NOCK_API nock_array *nock_tensor_from_buffer(const nock_type *type, const void *elements,
                                             int64_t rows, const uint8_t *validity,
                                             nock_error *err);

/** Tensors of `type` that share the buffer of `elements`, a flat array without nulls whose length
 * is a multiple of the tensor's size. */
NOCK_API nock_array *nock_tensor_from_array(const nock_type *type, const nock_array *elements,
                                            nock_error *err);

NOCK_END_C
#endif
