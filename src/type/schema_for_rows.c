/* The public way to a schema whose metadata is true of only some of a table's rows. */
#include "type/join.h"

#include <nock/reshape.h>

nock_schema *nock_schema_for_rows(const nock_schema *schema, const nock_row_range *rows,
                                  int64_t total, bool *loses_index, nock_error *err) {
    bool ignored;
    if (!loses_index) loses_index = &ignored;
    *loses_index = false;
    if (!schema) nock_fail(err, NOCK_MISUSE, "the schema is missing");
    if (rows && (rows->start < 0 || rows->stop < rows->start || rows->stop > total))
        nock_fail(err, NOCK_MISUSE, "rows %lld to %lld are not a range of %lld rows",
                  (long long)rows->start, (long long)rows->stop, (long long)total);
    if (err->code) return NULL;
    if (!rows) return nock_schema_for_slice(schema, 0, 0, -1, loses_index, err);
    if (rows->stop - rows->start == total) return nock_schema_retain(schema);
    return nock_schema_for_slice(schema, rows->start, rows->stop - rows->start, total, loses_index,
                                 err);
}
