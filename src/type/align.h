/* Restating the metadata of two schemas for the type that their rows are cast to, so that
 * type/join.h can compare and join it.
 *
 * The keys `pandas` and `huggingface` repeat each column's type. Where a column changes its type,
 * or a schema lacks it, its entry gives way to that of a schema which has the final type. If
 * neither has, the entry stops naming a type. An entry that says more than a type, such as a list
 * of labels or a coordinate system, stays and must agree. */
#ifndef NOCK_TYPE_ALIGN_H
#define NOCK_TYPE_ALIGN_H

#include "type/type.h"

/* Both have the same columns. On failure both are NULL. */
typedef struct nock_aligned {
    nock_schema *first, *second;
} nock_aligned;

/* Fails with NOCK_METADATA_DIFFERS if the metadata of a field that both have disagrees. */
nock_aligned nock_align(const nock_schema *first, const nock_schema *second,
                        const nock_type *columns, nock_error *err);

/* The same for a first schema that is settled: it stays as it is, and gives the columns. */
nock_aligned nock_align_to(const nock_schema *first, const nock_schema *second, nock_error *err);

void nock_aligned_free(nock_aligned aligned);

/* `schema`, whose columns were read from those of `stored`, with entries that suit their types. */
nock_schema *nock_schema_restate(const nock_schema *schema, const nock_schema *stored,
                                 nock_error *err);

#endif
