/* What a column chunk's statistics and its column index say about the values of a subject. */
#ifndef NOCK_PARQUET_READ_STATISTICS_H
#define NOCK_PARQUET_READ_STATISTICS_H

#include "compute/condition/bounds.h"
#include "parquet/read/reader.h"
#include "stream/skipping.h"

/* A leaf that is in no list, and that a condition tests. */
typedef struct nock_parquet_subject {
    const nock_parquet_node *leaf;
    const nock_subject_source *source;
    bool trusts_bounds;     /* `min_value`, `max_value` and those of the column index */
    bool trusts_old_bounds; /* `min` and `max` */
    uint8_t room[2][32];    /* the latest bounds, unless they are strings */
} nock_parquet_subject;

/* `column_order` is the kind of the leaf's ColumnOrder, or 0. */
nock_parquet_subject nock_parquet_subject_of(const nock_parquet_footer *footer,
                                             const nock_parquet_node *leaf, int32_t column_order,
                                             const nock_subject_source *source);

/* What the statistics of `rows` rows say. Only running out of memory sets the error. The result
 * points into the statistics' bytes, or into the subject until the next call. */
nock_known_values nock_parquet_known_values(nock_parquet_subject *subject,
                                            const nock_parquet_statistics *statistics, int64_t rows,
                                            nock_error *err);

/* Takes the next page off a column index, as the statistics that a chunk would have. */
nock_parquet_statistics nock_parquet_next_page_statistics(nock_parquet_column_index *index);

#endif
