/* Which batches' dictionaries can share a row group.
 *
 * A column chunk has one dictionary, which readers make into one Arrow dictionary of the schema's
 * type. So its entries must fit the index type, and those of an ordered type must have one order.
 */
#ifndef NOCK_PARQUET_WRITE_CATEGORIES_H
#define NOCK_PARQUET_WRITE_CATEGORIES_H

#include "array/array.h"
#include "base/vector.h"

/* Zeroed means that the row group has no rows. */
typedef struct nock_group_categories {
    nock_vector
        mergers; /* a pointer for each dictionary type that is ordered or has small indices */
} nock_group_categories;

/* Merges the dictionaries of `rows` with those so far. If they do not fit in, it returns false
 * without an error, and the only use left is to clear it. The first rows always fit. */
bool nock_group_categories_admit(nock_group_categories *categories, const nock_array *rows,
                                 nock_error *err);

void nock_group_categories_clear(nock_group_categories *categories);

#endif
