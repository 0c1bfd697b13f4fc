/* Embedded JSON: an arrow.json field whose texts stand in JSON as the values that they are, and not
 * as strings. Reading JSON makes such fields, so that writing them gives back what was read. */
#ifndef NOCK_TEXT_EMBEDDED_JSON_H
#define NOCK_TEXT_EMBEDDED_JSON_H

#include "type/type.h"

#define NOCK_JSON_EXTENSION "arrow.json"
#define NOCK_EMBEDDED_JSON_KEY "nock:embedded_json"

static inline bool nock_type_is_json(const nock_type *type) {
    return nock_id_is_text(type->id) && type->extension &&
           !strcmp(type->extension, NOCK_JSON_EXTENSION);
}

static inline bool nock_field_embeds_json(const nock_field *field) {
    return nock_type_is_json(field->type) &&
           nock_metadata_get(field->metadata, NOCK_EMBEDDED_JSON_KEY).data;
}

#endif
