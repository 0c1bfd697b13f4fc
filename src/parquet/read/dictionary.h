/* The entries of a leaf that is read as a dictionary: those of its chunk's dictionary page, and
 * then the new values of any pages that do without it. */
#ifndef NOCK_PARQUET_READ_DICTIONARY_H
#define NOCK_PARQUET_READ_DICTIONARY_H

#include "parquet/read/decoder.h"

/* Zeroed means empty. */
typedef struct nock_parquet_dictionary {
    nock_array *stored;         /* the dictionary page, once it is needed */
    struct nock_builder *added; /* has those entries and the new ones */
    int64_t added_bytes;        /* which count against the budget */
    nock_parquet_values block;  /* values on their way there */
} nock_parquet_dictionary;

/* Reads the indices of 1 to NOCK_PARQUET_BLOCK values, and writes up to 16 more. Values that are
 * not kept become no entries, and get no indices. */
bool nock_parquet_dictionary_read(nock_parquet_dictionary *dictionary,
                                  nock_parquet_decoder *decoder, int64_t count, bool are_kept,
                                  uint32_t *indices, nock_error *err);

/* A reference to the entries so far. */
nock_array *nock_parquet_dictionary_entries(nock_parquet_dictionary *dictionary,
                                            const nock_parquet_decoder *decoder, nock_error *err);

/* Forgets the new entries. */
void nock_parquet_dictionary_shrink(nock_parquet_dictionary *dictionary,
                                    nock_parquet_budget *budget);

/* Forgets all entries, and frees all memory. */
void nock_parquet_dictionary_reset(nock_parquet_dictionary *dictionary,
                                   nock_parquet_budget *budget);

#endif
