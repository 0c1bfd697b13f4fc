/* Giving columns other names in the parsed values of the keys that describe columns. */
#ifndef NOCK_TYPE_COLUMN_ENTRIES_H
#define NOCK_TYPE_COLUMN_ENTRIES_H

#include "type/json_tree.h"
#include "type/meaning.h"

/* The member with the columns' entries: an array for pandas, and otherwise an object. */
nock_json *nock_column_entries(nock_meaning meaning, const nock_json *root);

/* Renames all columns at once. The schemas differ only in names, and `root` is about no column
 * that `before` lacks. Of columns that share a name, the first takes the entry. */
void nock_column_entries_rename(nock_meaning meaning, nock_json *root, const nock_schema *before,
                                const nock_schema *after, nock_error *err);

/* pandas parses column names as the labels that the frame had, such as numbers or tuples. This
 * makes the labels text if the name of a new column might not parse. */
void nock_pandas_admit_label(nock_json *root, const char *name, nock_error *err);

/* Gives an entry these two types, and drops the parameters of those that it had. */
void nock_pandas_set_types(nock_json *entry, const char *pandas_type, const char *numpy_type,
                           nock_error *err);

#endif
