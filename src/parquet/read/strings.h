/* The encodings of byte arrays. */
#ifndef NOCK_PARQUET_READ_STRINGS_H
#define NOCK_PARQUET_READ_STRINGS_H

#include "parquet/read/delta.h"
#include "parquet/read/values.h"

/* Where up to a block of strings goes. Their bytes are added to the data of `values`, and the
 * offset at which each ends is stored in `ends`. */
typedef struct nock_parquet_string_target {
    nock_parquet_values *values;
    uint32_t *ends;
    int64_t count;
    const nock_parquet_growth *growth;
} nock_parquet_string_target;

/* DELTA_LENGTH_BYTE_ARRAY, and DELTA_BYTE_ARRAY, which adds the prefixes. */
typedef struct nock_delta_strings {
    nock_delta lengths, prefixes;
    bool has_prefixes;
    int64_t longest_prefix;
    /* The value before the next. It outlasts a page, because parquet-mr before 1.8 let a page's
     * first value share a prefix with the last of the page before. */
    nock_parquet_buffer last;
    int64_t last_size;
} nock_delta_strings;

/* All these return false without an error if the page is damaged. */

bool nock_parquet_read_plain_strings(nock_parquet_cursor *bytes, nock_parquet_string_target to,
                                     nock_error *err);

/* The entries at `indices`, which are in range. None is longer than `longest`. */
bool nock_parquet_gather_strings(const nock_parquet_values *dictionary, int64_t longest,
                                 const uint32_t *indices, nock_parquet_string_target to,
                                 nock_error *err);

/* Takes the lengths of at most `most` values off `bytes`. */
bool nock_delta_strings_open(nock_delta_strings *strings, nock_parquet_cursor *bytes,
                             bool has_prefixes, int64_t most);

bool nock_delta_strings_read(nock_delta_strings *strings, nock_parquet_cursor *bytes,
                             nock_parquet_string_target to, nock_error *err);

#endif
