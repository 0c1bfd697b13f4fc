#include "parquet/read/page_queue.h"

enum {
    USUAL_HEADER = 256,
    /* Pages below this size are read several at a time. */
    SMALL_PAGE = 16 << 10,
    SMALL_PAGES_AHEAD = 64 << 10,
    /* Each call of a source's callback may be a request over a network. */
    CALLBACK_AHEAD = 1 << 20
};

typedef nock_parquet_page_location location;

static int64_t bytes_of(const nock_parquet_page *page) {
    return (int64_t)sizeof *page +
           nock_max(page->header.compressed_page_size, page->header.uncompressed_page_size);
}

nock_parquet_page nock_parquet_page_queue_take(nock_parquet_page_queue *queue) {
    nock_parquet_page page = *nock_parquet_page_queue_at(queue, 0);
    queue->taken++;
    queue->bytes -= bytes_of(&page);
    if (page.number != NOCK_PARQUET_DICTIONARY_NUMBER) queue->values -= page.values;
    return page;
}

void nock_parquet_page_queue_close(nock_parquet_page_queue *queue) {
    while (nock_parquet_page_queue_count(queue)) {
        nock_parquet_page page = nock_parquet_page_queue_take(queue);
        nock_parquet_page_free(&page, &queue->source->budget);
    }
    queue->taken = queue->pages.size = 0;
    nock_vector_free(&queue->locations);
    nock_window_close(&queue->window);
}

static void expect_pages_of(nock_parquet_page_queue *self, int64_t size) {
    int64_t ahead = size < SMALL_PAGE ? SMALL_PAGES_AHEAD : 0;
    if (self->reader->input.read_at) ahead = CALLBACK_AHEAD;
    if (self->passes_over) ahead = 0;
    self->window.ahead = nock_min(nock_min(ahead, self->most_bytes), self->end - self->offset);
}

bool nock_parquet_page_queue_open(nock_parquet_page_queue *queue, const nock_parquet_chunk *chunk,
                                  int64_t rows, const nock_parquet_group_rows *wanted,
                                  const nock_window *window, nock_error *err) {
    const nock_parquet_column_meta_data *stored = &chunk->stored.meta_data;
    queue->codec = stored->codec;
    queue->rows = rows;
    queue->range = wanted->ranges;
    queue->end_of_ranges = wanted->ranges + wanted->range_count;
    queue->passes_over = wanted->ranges->start || wanted->ranges->stop < rows;
    bool is_in_view = chunk->start >= window->start && chunk->end <= window->end;
    queue->window = is_in_view ? *window : nock_window_on(window->input);
    nock_owner_retain((nock_owner *)queue->window.allocation);
    queue->offset = chunk->start;
    queue->end = chunk->end;
    queue->number = queue->row = 0;
    queue->values_left = stored->num_values;
    queue->is_finished = false;
    expect_pages_of(queue, chunk->end - chunk->start);
    if (queue->is_repeated ? stored->num_values < rows : stored->num_values != rows)
        return nock_fail(err, NOCK_INVALID, "it has %lld values, but the row group has %lld rows",
                         (long long)stored->num_values, (long long)rows);
    bool skips = wanted->ranges->start || wanted->range_count > 1;
    return nock_parquet_check_codec(stored->codec, err) &&
           (!skips ||
            nock_parquet_read_page_locations(queue->reader, chunk, rows, &queue->locations, err));
}

/* Returns the size of the header, or 0. */
static int64_t decode_header(nock_parquet_page_queue *self, nock_parquet_page_header *header,
                             nock_error *err) {
    int64_t left = self->end - self->offset, limit = self->reader->limits.metadata_bytes;

    for (int64_t size = USUAL_HEADER;; size *= 16) {
        size = nock_min(size, nock_min(left, limit));
        int64_t shown = nock_window_show(&self->window, self->offset, size, err);
        if (shown < size) return nock_fail(err, NOCK_TRUNCATED, "the file ends inside its header");
        nock_bytes bytes = {(const char *)nock_window_at(&self->window, self->offset), size};
        int64_t used = nock_thrift_decode(&nock_parquet_page_header_struct, bytes, header, err);
        if (err->code != NOCK_TRUNCATED) return used;
        nock_error_clear(err);
        if (size == left)
            return nock_fail(err, NOCK_INVALID, "its header runs past the end of the column chunk");
        if (size == limit)
            return nock_fail(err, NOCK_LIMIT_METADATA_BYTES,
                             "its header is larger than the limit of %lld bytes", (long long)limit);
    }
}

/* The values of a page; 0 for one of a type that holds none, and -1 if its header is damaged. */
static int64_t values_of(const nock_parquet_page_header *header) {
    const nock_parquet_data_page_header_v2 *v2 = &header->data_page_header_v2;
    int64_t repetition = v2->repetition_levels_byte_length;
    switch (header->type) {
    case NOCK_PARQUET_DATA_PAGE:
        return header->has_data_page_header ? header->data_page_header.num_values : -1;
    case NOCK_PARQUET_DICTIONARY_PAGE:
        return header->has_dictionary_page_header ? header->dictionary_page_header.num_values : -1;
    case NOCK_PARQUET_DATA_PAGE_V2:
        return header->has_data_page_header_v2 &&
                       nock_within(repetition, v2->definition_levels_byte_length,
                                   header->compressed_page_size)
                   ? v2->num_values
                   : -1;
    default: return 0;
    }
}

static bool read_header(nock_parquet_page_queue *self, nock_parquet_page *page, nock_error *err) {
    const nock_parquet_page_header *header = &page->header;
    int64_t used = decode_header(self, &page->header, err);
    if (!used) return false;
    page->offset = self->offset + used;
    page->size = header->compressed_page_size;
    page->values = values_of(header);
    if (page->values < 0 || header->uncompressed_page_size < 0)
        return nock_fail(err, NOCK_INVALID, "its header is incomplete or has an impossible size");
    return nock_within(page->offset, page->size, self->end) ||
           nock_fail(err, NOCK_INVALID, "its %lld bytes run past the end of the column chunk",
                     (long long)page->size);
}

/* Gives the page its bytes if they are in view already, or if no task could read them. */
static bool fetch(nock_parquet_page_queue *self, nock_parquet_page *page, nock_error *err) {
    nock_window *window = &self->window;
    const nock_input *input = window->input;
    int64_t padded = page->size + NOCK_PARQUET_SLACK;
    if (input->read_at || input->memory) {
        if (nock_window_show(window, page->offset, padded, err) < page->size || err->code)
            return nock_fail(err, NOCK_TRUNCATED, "the file ends inside it");
    }
    int64_t in_view = window->end - page->offset;
    if (in_view >= padded) {
        page->bytes = nock_window_at(window, page->offset);
        page->shared = (nock_allocation *)nock_owner_retain((nock_owner *)window->allocation);
    } else if (in_view >= page->size) {
        uint8_t *copy = nock_parquet_scratch(&page->own, page->size, &self->source->budget, err);
        if (copy)
            page->bytes = memcpy(copy, nock_window_at(window, page->offset), (size_t)page->size);
    }
    return !err->code;
}

static bool add(nock_parquet_page_queue *self, nock_parquet_page *page, nock_error *err) {
    if (!nock_vector_reserve(&self->pages, sizeof *page, err) || !fetch(self, page, err))
        return false;
    self->bytes += bytes_of(page);
    if (page->number != NOCK_PARQUET_DICTIONARY_NUMBER) self->values += page->values;
    return nock_vector_append(&self->pages, page, sizeof *page, err);
}

static int64_t indexed_end_row(const nock_parquet_page_queue *self, int64_t number) {
    return number + 1 < NOCK_ITEM_COUNT(location, self->locations)
               ? NOCK_ITEMS(location, self->locations)[number + 1].first_row_index
               : self->rows;
}

/* Goes to the next wanted page of the offset index, once the dictionary has been passed. Returns
 * whether it did. */
static bool follow_index(nock_parquet_page_queue *self) {
    const location *locations = NOCK_ITEMS(location, self->locations);
    if (!self->locations.size || self->offset < locations[0].offset) return false;
    while (indexed_end_row(self, self->number) <= self->range->start) self->number++;
    self->offset = locations[self->number].offset;
    self->row = locations[self->number].first_row_index;
    return true;
}

static bool find_rows(const nock_parquet_page_queue *self, nock_parquet_page *page,
                      nock_error *err) {
    bool is_last = page->values >= self->values_left || page->offset + page->size == self->end;
    page->first_row = self->row;
    page->end_row = self->locations.size ? indexed_end_row(self, self->number)
                    : !self->is_repeated ? nock_min(nock_sum(self->row, page->values), self->rows)
                    : is_last            ? self->rows
                                         : NOCK_PARQUET_UNKNOWN_ROW;
    return self->is_repeated || page->end_row - page->first_row == page->values ||
           nock_fail(err, NOCK_INVALID, "it has %lld values for %lld rows", (long long)page->values,
                     (long long)(page->end_row - page->first_row));
}

static void pass_data_page(nock_parquet_page_queue *self, const nock_parquet_page *page) {
    self->number++;
    self->row = page->end_row;
    self->values_left -= page->values;
    while (self->range < self->end_of_ranges && self->range->stop <= self->row) self->range++;
    self->is_finished = self->range == self->end_of_ranges;
}

/* Adds the next page, or passes over it. A failure leaves the queue at that page. */
static bool step(nock_parquet_page_queue *self, nock_error *err) {
    if (self->is_finished || self->offset >= self->end)
        return nock_fail(err, NOCK_INVALID, "the column chunk ends before all its rows have come");
    bool is_indexed = follow_index(self);
    nock_parquet_page page = {.number = self->number};
    if (!read_header(self, &page, err)) return false;
    bool is_dictionary = page.header.type == NOCK_PARQUET_DICTIONARY_PAGE;
    bool has_rows = page.values && !is_dictionary;
    if (self->locations.size && has_rows != is_indexed)
        return nock_fail(err, NOCK_INVALID, "it is not what the offset index says it is");
    if (is_dictionary) {
        if (self->number) return nock_fail(err, NOCK_INVALID, "a dictionary page follows data");
        page.number = NOCK_PARQUET_DICTIONARY_NUMBER;
        if (!add(self, &page, err)) return false;
    } else if (has_rows) {
        if (!find_rows(self, &page, err)) return false;
        bool is_wanted = page.end_row < 0 || page.end_row > self->range->start;
        if (is_wanted && !add(self, &page, err)) return false;
        pass_data_page(self, &page);
    }
    self->offset = page.offset + page.size;
    expect_pages_of(self, page.size);
    return true;
}

static bool wants_more(const nock_parquet_page_queue *self, int64_t row, int64_t values) {
    if (self->is_finished || self->bytes >= self->most_bytes) return false;
    if (self->is_repeated && !self->locations.size) return self->values < values;
    return nock_max(self->row, self->range->start) < row;
}

bool nock_parquet_page_queue_fill(nock_parquet_page_queue *queue, int64_t row, int64_t values,
                                  bool needs_one, nock_error *err) {
    if (queue->taken) {
        int64_t size = nock_parquet_page_queue_count(queue) * (int64_t)sizeof(nock_parquet_page);
        memmove(queue->pages.data, nock_parquet_page_queue_at(queue, 0), (size_t)size);
        queue->pages.size = size;
        queue->taken = 0;
    }
    for (;;) {
        bool is_needed = needs_one && !queue->pages.size;
        if (!is_needed && !wants_more(queue, row, values)) break;
        if (step(queue, err)) continue;
        if (is_needed || err->code != NOCK_INVALID)
            return nock_parquet_page_locate_error(queue->number, err);
        /* Damage is reported when the page is needed, after the rows before it. */
        nock_error_clear(err);
        break;
    }
    return true;
}
