/* One page of a column chunk: reading its bytes, checking them and decompressing them. */
#ifndef NOCK_PARQUET_READ_PAGE_H
#define NOCK_PARQUET_READ_PAGE_H

#include "base/input.h"
#include "codec/codec.h"
#include "parquet/format/structs.h"
#include "parquet/read/buffer.h"

enum { NOCK_PARQUET_UNKNOWN_ROW = -1, NOCK_PARQUET_DICTIONARY_NUMBER = -1 };

typedef struct nock_parquet_page {
    nock_parquet_page_header header;
    int64_t number; /* among the chunk's data pages */
    int64_t offset; /* of its bytes, behind the header */
    int64_t values; /* nulls and empty lists included */
    /* The rows of the row group at which it starts and ends, where they are known. */
    int64_t first_row, end_row;
    bool is_loading;  /* by a task of its own, so no other may touch it */
    bool was_offered; /* to such a task, which happens only once */
    bool is_loaded;

    /* Its bytes, or NULL if they are still to be read. They are as stored until it is loaded, and
     * NOCK_PARQUET_SLACK more can be read. They lie in one of the next two, or in the input's
     * memory. */
    const uint8_t *bytes;
    nock_allocation *shared;
    nock_parquet_buffer own;
    int64_t size;
} nock_parquet_page;

/* What the pages of a row group are loaded with. */
typedef struct nock_parquet_page_source {
    const nock_input *input;
    nock_codec_cache *codecs;
    nock_parquet_budget budget;
    bool is_trusted;
} nock_parquet_page_source;

/* Refuses a codec that nock or this build lacks. */
bool nock_parquet_check_codec(int32_t codec, nock_error *err);

/* Any thread may do this. After a failure it can be tried again. */
bool nock_parquet_page_load(nock_parquet_page *page, int32_t codec,
                            nock_parquet_page_source *source, nock_error *err);

/* Frees its bytes. */
void nock_parquet_page_free(nock_parquet_page *page, nock_parquet_budget *budget);

/* Puts the page's name before the message of an error that is set, and returns false. */
bool nock_parquet_page_locate_error(int64_t number, nock_error *err);

#endif
