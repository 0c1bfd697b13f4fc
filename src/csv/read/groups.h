/* The rows of a block in groups of 64, checked against the header, and their values by column. */
#ifndef NOCK_CSV_READ_GROUPS_H
#define NOCK_CSV_READ_GROUPS_H

#include "csv/read/reader.h"

typedef struct nock_csv_groups {
    const nock_csv_reader *reader;
    const nock_text_block *block;
    nock_csv_splitter splitter;
    bool keeps_empty_rows;
    int64_t rows; /* so far, with those of this group */
    /* Rows that were skipped, although a writer may have meant them as rows of nulls. */
    int64_t empty_rows, first_empty_line;

    /* The current group. */
    int count;
    uint32_t firsts[NOCK_MANY_TEXTS], counts[NOCK_MANY_TEXTS]; /* as in nock_csv_row */
    uint64_t short_rows; /* a bit for each that has too few fields; only those have `counts` */
    bool has_doubled_quotes, has_inner_quotes;
    bool has_lines;
    int64_t lines[NOCK_MANY_TEXTS];

    int64_t counted_bytes, counted_lines; /* of the block, for `lines` */
    nock_field_column column;
    nock_vector unquoted;
} nock_csv_groups;

void nock_csv_groups_init(nock_csv_groups *groups, const nock_text_reader *reader,
                          const nock_text_block *block);
void nock_csv_groups_free(nock_csv_groups *groups);

/* Goes on to the next group, unless there is none or a row is at fault. */
bool nock_csv_next_group(nock_csv_groups *groups, nock_error *err);

/* Fails for a field of the row whose quotes cannot be what its writer meant. */
bool nock_csv_check_quotes(const nock_csv_reader *reader, const nock_text_block *block,
                           const nock_csv_splitter *splitter, nock_csv_row row, nock_error *err);

/* The line on which row `i` of the group starts. */
int64_t nock_csv_line_of(nock_csv_groups *groups, int i);

/* The line of the group's first row that has several, each of which has the fields of a row; or 0.
 */
int64_t nock_csv_find_merged_rows(nock_csv_groups *groups);

/* Lends the values of one field of the group's rows until the next call, and returns a bit for each
 * that is null whatever the type. There are none after an error. */
uint64_t nock_csv_values(nock_csv_groups *groups, int64_t field, nock_texts *texts,
                         nock_error *err);

#endif
