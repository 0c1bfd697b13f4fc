/* Which columns a reader reads: those that the options ask for, and those that `where` needs. */
#ifndef NOCK_FILE_READING_COLUMNS_H
#define NOCK_FILE_READING_COLUMNS_H

#include "base/vector.h"
#include "file/reader.h"

typedef struct nock_reading_columns {
    bool may_lack;              /* names that lead nowhere are passed over */
    const char *const *skipped; /* NULL, or what to leave out if the options ask for all */
    const nock_schema *schema;  /* as they are stored, first those that are asked for; lent */
    nock_vector paths;          /* a nock_column_path for each, or no data if all are read */
} nock_reading_columns;

/* Fills in `columns`, tells the file type, and sets the reader's `chosen` and `flattening`.
 * `condition` may be NULL. */
bool nock_reader_select(nock_reader *reader, const nock_read_options *options,
                        const nock_condition *condition, nock_reading_columns *columns,
                        nock_error *err);

/* Once the reader has its `schema`: lets the file type leave out the fields that are not wanted,
 * and keep the dictionaries that are. It lends the schema that batches then have once flattened. */
const nock_schema *nock_reader_narrow(nock_reader *reader, nock_error *err);

/* nock_column_path_find(), but with `may_lack` a name that is not there sets no error. */
bool nock_reading_path(const nock_schema *stored, const char *name, bool may_lack,
                       nock_column_path *path, nock_error *err);

/* After inputs were read with `may_lack`: fails for a name that neither their joined schema has nor
 * the first's stored one, whose near names it gives. `condition` may be NULL. */
bool nock_reading_check_names(const nock_schema *joined, const nock_schema *first,
                              const nock_read_options *options, const nock_condition *condition,
                              nock_error *err);

/* The options' condition, or NULL if they have none. */
nock_condition *nock_reading_condition(const nock_read_options *options, nock_error *err);

/* Takes over the condition, and binds it to the columns that were read for it and the options. */
nock_row_filter *nock_reading_filter(nock_condition *condition, const nock_schema *schema,
                                     const nock_read_options *options, nock_error *err);

#endif
