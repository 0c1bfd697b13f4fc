/* The index that pandas stores in no column: integers in even steps, as a range in its metadata.
 *
 * A range that has a name is data, such as a column of years that was made the index. One without a
 * name only numbers the rows. pyarrow ignores a range whose length is not that of the table.
 * Each `root` is a parsed value of the `pandas` key, or NULL. */
#ifndef NOCK_TYPE_PANDAS_RANGE_H
#define NOCK_TYPE_PANDAS_RANGE_H

#include "type/json_tree.h"

bool nock_pandas_range_is_named(const nock_json *root);

/* How many values a range with a name has, or -1 if there is none. */
int64_t nock_pandas_range_named_length(const nock_json *root);

void nock_pandas_range_remove(nock_json *root);

/* Gives `root` the range of the rows of `first` and then `second`, or none if there is no such
 * range. If that would lose a named one, it fails with NOCK_METADATA_DIFFERS. */
bool nock_pandas_range_join(nock_json *root, const nock_json *first, const nock_json *second,
                            nock_error *err);

/* Cuts the range down to `count` rows from `start` on. Removes it and returns false unless its
 * length is `total`. */
bool nock_pandas_range_slice(nock_json *root, int64_t start, int64_t count, int64_t total,
                             nock_error *err);

#endif
