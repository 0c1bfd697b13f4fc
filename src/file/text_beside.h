/* Text beside inputs that store their types. An inferred type is only a guess, so it gives way to
 * a stored one that it does not meet: a price that looks like a float is read as a decimal. */
#ifndef NOCK_FILE_TEXT_BESIDE_H
#define NOCK_FILE_TEXT_BESIDE_H

#include "type/type.h"

/* Joins the columns of `schema` into `*stored`, which starts as NULL. If they do not meet, it stays
 * as it is; joining the inputs reports that. */
void nock_stored_types_add(nock_schema **stored, const nock_schema *schema, nock_error *err);

/* Those columns of `inferred` that are to be parsed as other types, with these types. It is NULL if
 * there are none. */
nock_schema *nock_types_beside(const nock_schema *inferred, const nock_schema *stored,
                               nock_error *err);

#endif
