/* Thrift's compact protocol, both ways, driven by one description of each struct.
 *
 * Decoding allocates nothing: bytes point into the input, and a list stays encoded until a cursor
 * goes through it. So no count in the input is ever believed. */
#ifndef NOCK_PARQUET_FORMAT_THRIFT_H
#define NOCK_PARQUET_FORMAT_THRIFT_H

#include "base/vector.h"

/* The protocol's types, under its numbers, and the C types that hold those that can be described.
 */
typedef enum nock_thrift_kind {
    NOCK_THRIFT_STOP,
    NOCK_THRIFT_BOOL, /* bool; as the type of an encoded field, it means true */
    NOCK_THRIFT_FALSE,
    NOCK_THRIFT_I8,  /* int32_t */
    NOCK_THRIFT_I16, /* int32_t */
    NOCK_THRIFT_I32, /* int32_t */
    NOCK_THRIFT_I64, /* int64_t */
    NOCK_THRIFT_DOUBLE,
    NOCK_THRIFT_BINARY, /* nock_bytes */
    NOCK_THRIFT_LIST,   /* nock_thrift_list */
    NOCK_THRIFT_SET,
    NOCK_THRIFT_MAP,
    NOCK_THRIFT_STRUCT, /* the struct that a nock_thrift_struct describes */
    NOCK_THRIFT_UUID
} nock_thrift_kind;

/* To encode a list, set `count` and either `items` or `encoded`. Decoding sets all but `items`. */
typedef struct nock_thrift_list {
    int64_t count;
    const void *items;                     /* an array of the items' C type */
    nock_bytes encoded;                    /* the items, one after another */
    const struct nock_thrift_field *field; /* says what the items are */
} nock_thrift_list;

typedef enum nock_thrift_presence {
    NOCK_THRIFT_REQUIRED,
    NOCK_THRIFT_EXPECTED, /* always written, but not missed, as reading does not depend on it */
    NOCK_THRIFT_FLAGGED,  /* optional, with a bool that says whether it is there */
    /* Optional, and absent if it is zero: bytes without data, an empty list, a union of no kind. */
    NOCK_THRIFT_UNLESS_ZERO
} nock_thrift_presence;

typedef struct nock_thrift_field {
    const char *name;
    const struct nock_thrift_struct *inner; /* of a struct, or of a list of structs */
    uint16_t offset, flag_offset;
    uint8_t kind, item_kind; /* nock_thrift_kind */
    uint8_t presence;        /* nock_thrift_presence */
} nock_thrift_field;

/* A union starts with an int32_t, its kind: the id of the field that is set, or 0. That field is a
 * struct, which is empty unless it is described. */
typedef struct nock_thrift_struct {
    const char *name;
    const nock_thrift_field *fields; /* by id, which is below 32; other fields are passed over */
    uint16_t field_count, size;
    bool is_union;
} nock_thrift_struct;

/* Decodes the struct at the start of `bytes` into `value`, and returns how many bytes it took, or 0
 * on an error. If the bytes end before the struct does, the error is NOCK_TRUNCATED. */
int64_t nock_thrift_decode(const nock_thrift_struct *description, nock_bytes bytes, void *value,
                           nock_error *err);

/* Appends the struct to `out`. */
bool nock_thrift_encode(const nock_thrift_struct *description, const void *value, nock_vector *out,
                        nock_error *err);

/* Takes the first item off a decoded list, so go through a copy. With NULL for `item` it passes
 * over the item, which is quicker. It returns false if the list is empty, and on an error. */
bool nock_thrift_next(nock_thrift_list *list, void *item, nock_error *err);

#endif
