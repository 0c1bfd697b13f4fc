/* Rows as a table for people. */
#ifndef NOCK_DISPLAY_TABLE_H
#define NOCK_DISPLAY_TABLE_H

#include "stream/file_type.h"

extern const nock_file_type nock_table_file_type;

typedef struct nock_table nock_table;

/* `schema` and `output` outlive the result. After an error its only use is to be freed. */
nock_table *nock_table_open(nock_output *output, const nock_schema *schema,
                            const nock_text_options *options, nock_error *err);
bool nock_table_write(nock_table *table, const nock_batch *batch, int64_t start, int64_t stop,
                      nock_error *err);

/* Adds one line that stands for `count` rows which are left out. */
bool nock_table_skip(nock_table *table, int64_t count, nock_error *err);

/* Hands every row so far to the output. */
bool nock_table_flush(nock_table *table, nock_error *err);

/* The same, and closes the frame. */
bool nock_table_end(nock_table *table, nock_error *err);
void nock_table_free(nock_table *table);

/* A type as the head of a table names it; NULL after an error. Free it with nock_free(). */
char *nock_type_label(const nock_type *type, nock_error *err);

#endif
