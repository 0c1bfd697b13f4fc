/* A page on its way out: encoded first, and then sealed with its header. */
#ifndef NOCK_PARQUET_WRITE_PAGE_H
#define NOCK_PARQUET_WRITE_PAGE_H

#include "base/threads.h"
#include "codec/codec.h"
#include "parquet/write/statistics.h"

/* What all the pages of a file share. */
typedef struct nock_page_settings {
    nock_task_group task_group;
    nock_codec_options codec;
    nock_codec_cache codecs;
    bool has_checksums;
    int64_t most_levels; /* in one row */
} nock_page_settings;

/* Sizes and counts are int32_t in a page's header, and compression may add to a size. */
enum { NOCK_PAGE_MOST_BYTES = INT32_MAX - (1 << 24) };

typedef struct nock_written_page {
    nock_allocation *memory;
    nock_buffer bytes; /* once it is sealed, as they go to the file */
    int32_t header_size, encoded_size;
    int32_t type, encoding;
    int32_t count;     /* of levels, or of a dictionary's entries */
    int64_t first_row; /* in the row group */
    nock_written_statistics statistics;
} nock_written_page;

/* Returns room for `most` encoded bytes. */
uint8_t *nock_page_begin(nock_written_page *page, int64_t most, nock_error *err);

/* Says where the encoded bytes end, and refuses a page that is too large. */
bool nock_page_end(nock_written_page *page, const uint8_t *end, nock_error *err);

/* Compresses the page, and puts the header before it. Threads may seal different pages at once. */
bool nock_page_seal(nock_written_page *page, nock_page_settings *settings, nock_error *err);

bool nock_page_fail_too_large(nock_error *err);

#endif
