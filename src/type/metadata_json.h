/* Metadata values that are JSON. */
#ifndef NOCK_TYPE_METADATA_JSON_H
#define NOCK_TYPE_METADATA_JSON_H

#include "base/memory.h"

#include <jansson.h>

/* NULL, with no error, if the text is not a JSON object or array. */
json_t *nock_metadata_json_parse(nock_bytes text, nock_error *err);

/* Compact text, to be freed with nock_free(). */
char *nock_metadata_json_print(const json_t *root, size_t flags, nock_error *err);

/* Takes the result of a call to jansson that can fail only for want of memory. */
void nock_json_check(int failure, nock_error *err);

bool nock_json_member_is(const json_t *object, const char *name, const char *text);

#endif
