/* Reading a column chunk's offset index and column index. They only save work, so one that is
 * damaged counts as absent. */
#include "parquet/read/reader.h"

static bool read_index(const nock_parquet_reader *reader, nock_window *window, int64_t offset,
                       int64_t size, const nock_thrift_struct *description, void *index,
                       nock_error *err) {
    if (offset <= 0 || size <= 0 || size > reader->limits.metadata_bytes ||
        !nock_within(offset, size, reader->input.size) ||
        nock_window_show(window, offset, size, err) < size)
        return false;
    nock_bytes bytes = {(const char *)nock_window_at(window, offset), size};
    return nock_thrift_decode(description, bytes, index, &(nock_error){0}) > 0;
}

static bool add_locations(nock_thrift_list list, const nock_parquet_chunk *chunk, int64_t rows,
                          nock_vector *pages, nock_error *err) {
    int64_t end = chunk->start, least_row = 0;
    nock_error damage = {0};
    for (nock_parquet_page_location page; nock_thrift_next(&list, &page, &damage);) {
        if (page.offset < end || page.compressed_page_size <= 0 ||
            !nock_within(page.offset, page.compressed_page_size, chunk->end) ||
            page.first_row_index < least_row || page.first_row_index >= (pages->size ? rows : 1) ||
            !nock_vector_append(pages, &page, sizeof page, err))
            return false;
        end = page.offset + page.compressed_page_size;
        least_row = page.first_row_index + 1;
    }
    return !damage.code;
}

bool nock_parquet_read_page_locations(const nock_parquet_reader *reader,
                                      const nock_parquet_chunk *chunk, int64_t rows,
                                      nock_vector *pages, nock_error *err) {
    pages->size = 0;
    nock_window window = nock_window_on(reader->head.input);
    nock_parquet_offset_index index;
    if (read_index(reader, &window, chunk->stored.offset_index_offset,
                   chunk->stored.offset_index_length, &nock_parquet_offset_index_struct, &index,
                   err) &&
        !add_locations(index.page_locations, chunk, rows, pages, err))
        pages->size = 0;
    nock_window_close(&window);
    return !err->code;
}

bool nock_parquet_read_column_index(const nock_parquet_reader *reader,
                                    const nock_parquet_chunk *chunk, nock_window *window,
                                    nock_parquet_column_index *index, nock_error *err) {
    if (!read_index(reader, window, chunk->stored.column_index_offset,
                    chunk->stored.column_index_length, &nock_parquet_column_index_struct, index,
                    err))
        return false;
    int64_t count = index->null_pages.count;
    if (index->null_counts.count != count) index->null_counts.count = 0;
    if (index->nan_counts.count != count) index->nan_counts.count = 0;
    return index->min_values.count == count && index->max_values.count == count;
}
