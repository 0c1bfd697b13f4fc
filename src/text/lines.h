/* Rows as JSON Lines or CSV, spelled on several threads and written in order. */
#ifndef NOCK_TEXT_LINES_H
#define NOCK_TEXT_LINES_H

#include "base/output.h"

#include <nock/text.h>

typedef struct nock_lines nock_lines;

/* `schema` and `output` outlive the result. After an error its only use is to be freed. */
nock_lines *nock_lines_open(nock_output *output, const nock_schema *schema,
                            const nock_text_options *options, nock_error *err);
bool nock_lines_write(nock_lines *lines, const nock_batch *batch, nock_error *err);

/* Hands every row so far to the output. */
bool nock_lines_flush(nock_lines *lines, nock_error *err);
void nock_lines_free(nock_lines *lines);

#endif
