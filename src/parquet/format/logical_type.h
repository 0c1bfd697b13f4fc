/* Logical types, the converted types that came before them, and the Arrow types of both. */
#ifndef NOCK_PARQUET_FORMAT_LOGICAL_TYPE_H
#define NOCK_PARQUET_FORMAT_LOGICAL_TYPE_H

#include "parquet/format/schema.h"

/* The element's logical type, or the one that its converted type stands for. */
nock_parquet_logical_type nock_parquet_logical_type_of(const nock_parquet_schema_element *element);

/* Gives the element the converted type that matches its logical type, if there is one. */
void nock_parquet_add_converted_type(nock_parquet_schema_element *element);

/* The Arrow types of a leaf, as models for nock_type_make(). */
typedef struct nock_parquet_leaf_types {
    nock_type plain, type;
    nock_parquet_order order;
} nock_parquet_leaf_types;

/* The types that a leaf has by itself. A logical type that is unknown, or does not go with the
 * physical type, is left out: the element loses it, and has no order. */
void nock_parquet_types_of_element(nock_parquet_schema_element *element, nock_unit int96_unit,
                                   nock_parquet_leaf_types *types);

/* Sets the physical and logical type that store a flat Arrow type, and `types->plain` and
 * `types->order`. It fails for a decimal that no Parquet decimal holds. */
bool nock_parquet_element_of_type(const nock_type *type, nock_parquet_schema_element *element,
                                  nock_parquet_leaf_types *types, nock_error *err);

/* The precision and scale of the Parquet decimal that holds an Arrow decimal. Parquet's scale lies
 * between 0 and the precision. */
typedef struct nock_parquet_decimal_size {
    int64_t precision, scale;
} nock_parquet_decimal_size;

static inline nock_parquet_decimal_size nock_parquet_decimal_size_of(const nock_type *type) {
    if (type->scale < 0)
        return (nock_parquet_decimal_size){(int64_t)type->precision - type->scale, 0};
    return (nock_parquet_decimal_size){nock_max(type->precision, type->scale), type->scale};
}

/* The bytes in one of the leaf's values, or 0 if they have no fixed number. */
int32_t nock_parquet_stored_width(const nock_parquet_schema_element *element);

#endif
