/* Rows as JSON Lines or CSV, spelled on several threads and written in order. */
#ifndef NOCK_TEXT_LINES_H
#define NOCK_TEXT_LINES_H

#include "stream/file_type.h"

nock_file_writer *nock_lines_open(nock_output *output, const nock_schema *schema,
                                  const nock_text_options *options, nock_error *err);

#endif
