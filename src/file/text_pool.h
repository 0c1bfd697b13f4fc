/* What several text inputs have shown of their columns, so that each gets types that fit them all
 * and is surveyed only once. */
#ifndef NOCK_FILE_TEXT_POOL_H
#define NOCK_FILE_TEXT_POOL_H

#include "text/read/reader.h"

/* It starts zeroed. Formats that merge findings alike, as CSV and TSV do, share an entry. */
typedef struct nock_text_pool {
    nock_vector entries;
    const nock_schema *types; /* lent by the input in hand: columns to parse as these, or NULL */
    bool is_filling;          /* the input in hand is opened only to add its findings */
    bool is_explained;        /* an input has told what all of them leave in doubt */
} nock_text_pool;

/* Adds the findings of a reader of text whose columns are selected. */
bool nock_text_pool_add(nock_text_pool *pool, const nock_file_reader *file, nock_error *err);

/* NULL if there are none for this format, or no pool, or it is being filled. */
const void *nock_text_pool_findings(const nock_text_pool *pool, const nock_text_format *format);

void nock_text_pool_free(nock_text_pool *pool);

#endif
