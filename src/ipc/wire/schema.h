/* Schemas and key-value lists as IPC metadata holds them. */
#ifndef NOCK_IPC_WIRE_SCHEMA_H
#define NOCK_IPC_WIRE_SCHEMA_H

#include "ipc/wire/flatbuffers.h"
#include "type/type.h"

/* The slots of the tables, in the order that the format defines them. */
enum { NOCK_SCHEMA_ENDIANNESS, NOCK_SCHEMA_FIELDS, NOCK_SCHEMA_METADATA };
enum {
    NOCK_FIELD_NAME,
    NOCK_FIELD_NULLABLE,
    NOCK_FIELD_TAG,
    NOCK_FIELD_TYPE,
    NOCK_FIELD_DICTIONARY,
    NOCK_FIELD_CHILDREN,
    NOCK_FIELD_METADATA
};
enum { NOCK_ENCODING_ID, NOCK_ENCODING_INDEX, NOCK_ENCODING_ORDERED };

/* Each dictionary type in the result has its `dictionary_id`. */
nock_schema *nock_schema_decode(nock_flat flat, nock_flat_table table, const nock_limits *limits,
                                bool *big_endian, nock_error *err);

/* What strict validation adds for a schema that has been decoded: it refuses nullable map entries
 * and keys, which decoding makes non-nullable. */
bool nock_schema_check_strict(nock_flat flat, nock_flat_table table, nock_error *err);

/* Entries that point into `flat`, in a list that replaces what `pairs` held. */
nock_metadata nock_pairs_decode(nock_flat flat, nock_flat_vector items, const nock_limits *limits,
                                nock_vector *pairs, nock_error *err);

/* Writes each dictionary type with its `dictionary_id`. */
void nock_schema_encode(nock_vector *out, int64_t link, const nock_schema *schema, nock_error *err);

/* Does nothing if `link` is 0. */
void nock_pairs_encode(nock_vector *out, int64_t link, nock_metadata metadata, nock_error *err);

/* A type for each dictionary id of a schema. */
typedef struct nock_dictionary_ids {
    nock_vector types; /* const nock_type *, by id */
    int64_t count;
    bool nested; /* some dictionary's values hold another */
} nock_dictionary_ids;

/* Refuses an id that has two value types. Free `types` in any case. */
bool nock_dictionary_ids_collect(nock_dictionary_ids *ids, const nock_type *type, nock_error *err);

static inline const nock_type *nock_dictionary_type(const nock_dictionary_ids *ids, int64_t index) {
    return NOCK_ITEMS(const nock_type *, ids->types)[index];
}

/* The index of an id among the types, or -1. */
int64_t nock_dictionary_index_of(const nock_dictionary_ids *ids, int64_t id);

/* Whether two equal types also give their dictionaries the same ids. */
bool nock_dictionary_ids_match(const nock_type *a, const nock_type *b);

/* The type with its dictionaries numbered from `*next` on, outer ones first. */
nock_type *nock_dictionary_ids_assign(const nock_type *type, int64_t *next, nock_error *err);

#endif
