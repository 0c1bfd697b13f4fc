/* The next pages of one column chunk that hold wanted rows. The caller's thread finds them, since a
 * source's callbacks may need that thread, and tasks take them out. */
#ifndef NOCK_PARQUET_READ_PAGE_QUEUE_H
#define NOCK_PARQUET_READ_PAGE_QUEUE_H

#include "parquet/read/page.h"
#include "parquet/read/skip.h"

typedef struct nock_parquet_page_queue {
    nock_parquet_reader *reader;
    nock_parquet_page_source *source;
    int64_t most_bytes; /* with so many in it, no page is added */
    bool is_repeated;   /* so a page's header does not tell its rows */

    int32_t codec;
    int64_t rows, end;                           /* of the chunk */
    const nock_row_range *range, *end_of_ranges; /* the wanted rows that lie ahead */
    nock_vector locations;                       /* from the offset index, if that is used */
    nock_window window;
    /* The next page. Its row may be unknown. */
    int64_t offset, number, row, values_left;
    bool is_finished; /* there is none */
    bool passes_over; /* only some of the rows are wanted */

    nock_vector pages; /* nock_parquet_page items, of which `taken` are gone */
    int64_t taken;
    int64_t bytes, values; /* of the others */
} nock_parquet_page_queue;

/* Starts on a chunk of `rows` rows. Set the first four members once, and zero the rest. The
 * wanted ranges must last until it is closed. It shares what the window has in view. */
bool nock_parquet_page_queue_open(nock_parquet_page_queue *queue, const nock_parquet_chunk *chunk,
                                  int64_t rows, const nock_parquet_group_rows *wanted,
                                  const nock_window *window, nock_error *err);

/* Adds the pages that start before `row`. Where that is not known, it adds pages until they have
 * `values` values. An empty queue gets a page in any case if `needs_one` is set. */
bool nock_parquet_page_queue_fill(nock_parquet_page_queue *queue, int64_t row, int64_t values,
                                  bool needs_one, nock_error *err);

static inline int64_t nock_parquet_page_queue_count(const nock_parquet_page_queue *queue) {
    return NOCK_ITEM_COUNT(nock_parquet_page, queue->pages) - queue->taken;
}

/* A page stays where it is until the queue is next filled. */
static inline nock_parquet_page *nock_parquet_page_queue_at(const nock_parquet_page_queue *queue,
                                                            int64_t i) {
    return NOCK_ITEMS(nock_parquet_page, queue->pages) + queue->taken + i;
}

/* Hands over the first page. */
nock_parquet_page nock_parquet_page_queue_take(nock_parquet_page_queue *queue);

/* Frees all memory but that of the vector `pages`. It can then be opened again. */
void nock_parquet_page_queue_close(nock_parquet_page_queue *queue);

#endif
