/* Making the names in the options mean the same columns in each of several inputs. */
#ifndef NOCK_FILE_INPUTS_NAMES_H
#define NOCK_FILE_INPUTS_NAMES_H

#include "array/arena.h"
#include "file/reader.h"

/* `name` with its positions replaced by what `first` calls them. It stays as it is if it leads
 * nowhere, or if names do not tell that column from another. */
const char *nock_name_in_first(const nock_schema *first, const char *name, nock_arena *arena,
                               nock_error *err);

/* Whether `name` leads to a column of `schema` only by way of a position. */
bool nock_name_is_position(const nock_schema *schema, const char *name);

/* Fails if a position in `name` would give another column in `stored` than `name` does in `first`.
 */
bool nock_name_check_position(const nock_schema *first, const nock_schema *stored, const char *name,
                              nock_error *err);

/* Whether the condition, which may be NULL, names the column or a field of it. */
bool nock_name_is_tested(const nock_condition *condition, const char *column);

#endif
