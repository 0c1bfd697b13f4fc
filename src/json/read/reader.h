/* JSON as a format of the text reader. Both take every layout of rows. */
#ifndef NOCK_JSON_READ_READER_H
#define NOCK_JSON_READ_READER_H

#include "text/read/reader.h"

/* They differ only over a lone object, which in `.json` is often a whole table in another shape. */
extern const nock_text_format nock_json_format, nock_json_lines_format;

#endif
