/* The pieces of type text, for other text that embeds it. */
#ifndef NOCK_TYPE_TEXT_H
#define NOCK_TYPE_TEXT_H

#include "base/vector.h"
#include "type/type.h"

/* Whether a child that has its default name (item, key, value, run_ends, values) shows it. */
typedef enum nock_naming { NOCK_NAMES_UNUSUAL, NOCK_NAMES_ALL } nock_naming;

/* These append to `text`. A field is `name: type`, then ` not null` if it is. */
bool nock_type_print(nock_vector *text, const nock_type *type, nock_naming naming, nock_error *err);
bool nock_field_print(nock_vector *text, const nock_field *field, nock_naming naming,
                      nock_error *err);

/* A name as it is, or quoted and escaped if it is empty or holds more than letters of any script,
 * digits and `_.-`. */
bool nock_name_print(nock_vector *text, nock_bytes name, nock_error *err);

/* What child `i` of a list, map, map entry or run-end encoded type is like when the text does not
 * say. For the children of a map's entries, `i` is 1 and 2. */
static inline nock_field nock_default_child(nock_type_id id, int i) {
    static const char *const map[] = {"entries", "key", "value"};
    nock_field field = {.name = "item"};
    if (id == NOCK_MAP) field = (nock_field){.name = map[i], .not_null = i < 2};
    if (id == NOCK_RUN_END_ENCODED)
        field = (nock_field){.name = i ? "values" : "run_ends", .not_null = i == 0};
    field.name_size = nock_string(field.name).size;
    return field;
}

#endif
