/* The writer of a file type that has one line of text for each row. Rows are formatted on several
 * threads and written in order. */
#ifndef NOCK_TEXT_LINE_WRITER_H
#define NOCK_TEXT_LINE_WRITER_H

#include "base/pipeline.h"
#include "stream/file_type.h"
#include "text/formatter.h"

typedef struct nock_line_writer {
    nock_file_writer head;
    nock_formatter formatter; /* of a row, whose `close` includes the line end */
    nock_token first_open;    /* if it is not empty, the first row's `open` */
    nock_token trailer;       /* what follows the last row */
    int64_t *altered;         /* if not NULL, each flush adds the buffers' `altered` to it */
    /* The calling thread's buffer. Its text comes before that of every range in the pipeline. */
    nock_text_buffer buffer;
    char *out;
    nock_output *output;
    bool has_shared_values; /* dictionaries or runs, whose text is cached */
    int64_t row_bytes;      /* the mean of the latest rows; 0 before the first */
    int64_t waiting_rows;   /* in the pipeline */
    nock_task_group task_group;
    nock_pipeline ranges;
} nock_line_writer;

/* The file type then sets up `formatter`, may write a header at `out`, and calls
 * nock_line_writer_start(). */
nock_line_writer *nock_line_writer_new(nock_output *output, const nock_schema *schema, int threads,
                                       nock_error *err);

/* Whether lines end in CRLF: as the options say, or else as is `usual` for the file type. */
bool nock_lines_end_in_crlf(const nock_text_options *options, nock_line_end usual, nock_error *err);

/* Returns the writer, or frees it if `err` is set. */
nock_file_writer *nock_line_writer_start(nock_line_writer *lines, const nock_error *err);

#endif
