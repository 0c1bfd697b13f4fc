/* How JSON quotes and punctuates values. */
#ifndef NOCK_JSON_DIALECT_H
#define NOCK_JSON_DIALECT_H

#include "text/formatter.h"

/* For a terminal every character is looked at, in case the text was not validated. */
nock_dialect nock_json_dialect(bool for_terminal);

/* Writes text that may not be UTF-8 as a JSON string. */
nock_put_text_fn nock_json_put_any_text;

#endif
