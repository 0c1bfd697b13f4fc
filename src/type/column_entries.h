/* Giving columns other names in the parsed values of the keys that describe columns. */
#ifndef NOCK_TYPE_COLUMN_ENTRIES_H
#define NOCK_TYPE_COLUMN_ENTRIES_H

#include "type/meaning.h"
#include "type/metadata_json.h"

/* The member with the columns' entries: an array for pandas, and otherwise an object. */
json_t *nock_column_entries(nock_meaning meaning, const json_t *root);

/* Renames all columns at once. The schemas differ only in names, and `root` is about no column
 * that `before` lacks. Of columns that share a name, the first takes the entry. */
void nock_column_entries_rename(nock_meaning meaning, json_t *root, const nock_schema *before,
                                const nock_schema *after, nock_error *err);

/* pandas parses column names as the labels that the frame had, such as numbers or tuples. This
 * makes the labels text if the name of a new column might not parse. */
void nock_pandas_admit_label(json_t *root, const char *name, nock_error *err);

#endif
