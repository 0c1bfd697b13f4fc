/** @file
 * Folders as inputs. nock_open(), nock_read() and nock_read_all() take a folder for the files that
 * nock_data_files() lists.
 */
#ifndef NOCK_FOLDER_H
#define NOCK_FOLDER_H

#include <nock/error.h>

NOCK_BEGIN_C

/** The paths of a folder's data files, at any depth, ended by NULL. A path that is no folder gives
 * just itself. `count` may be NULL. One nock_free() frees the list and its text.
 *
 * Each folder is gone through in the byte order of its names, and only once, however many links
 * lead to it. Names that start with `.` or `_` are left out, and so are pipes, devices, and
 * documentation such as README, LICENSE and `.md` files. If there
 * are Arrow or Parquet files, told by suffix or first bytes, all others are left out too. A folder
 * with no file left is NOCK_UNRECOGNISED_INPUT. */
NOCK_API char **nock_data_files(const char *path, int64_t *count, nock_error *err);

NOCK_END_C
#endif
