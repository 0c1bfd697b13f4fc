/* The values of a column chunk's pages, in any encoding, as values of the leaf's plain type. */
#ifndef NOCK_PARQUET_READ_DECODER_H
#define NOCK_PARQUET_READ_DECODER_H

#include "parquet/format/schema.h"
#include "parquet/read/alp.h"
#include "parquet/read/hybrid.h"
#include "parquet/read/strings.h"

typedef struct nock_parquet_decoder {
    const nock_parquet_node *leaf;
    nock_parquet_growth exact; /* for its own buffers */
    bool checks_text, converts;

    bool has_dictionary;
    /* PLAIN values of a fixed size have a length before them. arrow-rs writes an Arrow dictionary
     * of such values so, which the size of its first page gives away. */
    bool has_lengths;
    nock_parquet_values dictionary;
    int64_t longest_entry;

    int32_t encoding;          /* of the open page */
    bool is_damaged;           /* its values cannot be read, which counts only if it has any */
    nock_parquet_cursor bytes; /* those of its values that the members below do not have */
    union {
        nock_hybrid hybrid;
        nock_delta delta;
        nock_alp alp;
        int64_t stream_size; /* of BYTE_STREAM_SPLIT */
    };
    nock_delta_strings strings;
    nock_parquet_values stored; /* values on their way to a conversion */
} nock_parquet_decoder;

void nock_parquet_decoder_init(nock_parquet_decoder *decoder, const nock_parquet_node *leaf,
                               nock_parquet_budget *budget, bool checks_text);

/* Forgets the column chunk, and frees all memory. */
void nock_parquet_decoder_reset(nock_parquet_decoder *decoder);

/* Decodes a dictionary page, and keeps nothing of `bytes`. */
bool nock_parquet_decoder_set_dictionary(nock_parquet_decoder *decoder, int32_t encoding,
                                         nock_parquet_cursor bytes, int64_t count, nock_error *err);

/* Starts on a data page that has at most `most` values. */
bool nock_parquet_decoder_open(nock_parquet_decoder *decoder, int32_t encoding,
                               nock_parquet_cursor bytes, int64_t most, nock_error *err);

static inline bool nock_parquet_decoder_has_indices(const nock_parquet_decoder *decoder) {
    return decoder->encoding == NOCK_PARQUET_RLE_DICTIONARY;
}

/* The most bytes that one value of the page takes, beyond those that it has in the page. */
int64_t nock_parquet_decoder_expansion(const nock_parquet_decoder *decoder);

/* Fails unless the page can give a value. Call it before making room for any. */
bool nock_parquet_decoder_expect_values(const nock_parquet_decoder *decoder, nock_error *err);

/* Reads 1 to NOCK_PARQUET_BLOCK values into `out`, which nock_parquet_values_begin() gave. */
bool nock_parquet_decoder_read(nock_parquet_decoder *decoder, int64_t count,
                               nock_parquet_values *values, uint8_t *out,
                               const nock_parquet_growth *growth, nock_error *err);

/* The same for their positions in the dictionary. It writes up to 16 more. */
bool nock_parquet_decoder_read_indices(nock_parquet_decoder *decoder, int64_t count,
                                       uint32_t *indices, nock_error *err);

#endif
