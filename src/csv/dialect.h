/* How CSV quotes values, as RFC 4180 describes. A nested value is JSON inside a quoted field. */
#ifndef NOCK_CSV_DIALECT_H
#define NOCK_CSV_DIALECT_H

#include "text/formatter.h"

#include <nock/text.h>

/* Of the options it uses `verbatim` and `terminal`. The text buffer's `altered` counts the fields
 * that the formula guard changes. `separator` is a comma or a tab. */
nock_dialect nock_csv_dialect(const nock_text_options *options, char separator,
                              bool has_one_column);

#endif
