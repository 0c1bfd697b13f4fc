/* The reader of a Parquet file: its footer, and which of its leaves are read. */
#ifndef NOCK_PARQUET_READ_READER_H
#define NOCK_PARQUET_READ_READER_H

#include "parquet/format/footer.h"
#include "stream/converter.h"
#include "stream/file_type.h"

/* Nothing in it changes once a scan has begun, but for `head.position`. */
typedef struct nock_parquet_reader {
    nock_file_reader head; /* its input is seekable, as a pipe has been spooled */
    nock_input input;
    nock_task_group task_group;
    nock_allocation *footer_bytes; /* NULL if they lie in the input's memory */
    nock_parquet_footer footer;
    nock_parquet_schema *stored;
    nock_parquet_schema *selected; /* the columns and fields that are read; it may be `stored` */
    nock_converter *converter;     /* from their plain types to the Arrow types; may be NULL */
    nock_validation validation;
    bool rounds;
    nock_limits limits; /* resolved */
} nock_parquet_reader;

extern const nock_reader_methods nock_parquet_reader_methods;

/* Replaces what `pages` holds by the chunk's nock_parquet_page_location items, or by none if it has
 * no offset index that fits it. The pages lie within the chunk, in order; the first starts at row
 * 0, and each at a later row than the one before, and below `rows`. It reads from the input. */
bool nock_parquet_read_page_locations(const nock_parquet_reader *reader,
                                      const nock_parquet_chunk *chunk, int64_t rows,
                                      nock_vector *pages, nock_error *err);

/* Returns whether the chunk has a column index, which then points into the window. Each of its
 * lists has as many items as `null_pages`, or none. */
bool nock_parquet_read_column_index(const nock_parquet_reader *reader,
                                    const nock_parquet_chunk *chunk, nock_window *window,
                                    nock_parquet_column_index *index, nock_error *err);

bool nock_parquet_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err);
bool nock_parquet_reader_inspect(nock_file_reader *file, nock_file_info *info,
                                 const nock_inspection *inspection, nock_error *err);

#endif
