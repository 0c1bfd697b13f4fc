/* What the first rows of an input look like under one delimiter: which is the header, and how many
 * fields the rows have. */
#ifndef NOCK_CSV_READ_LAYOUT_H
#define NOCK_CSV_READ_LAYOUT_H

#include "csv/read/reader.h"

enum { NOCK_CSV_SAMPLE_ROWS = 200 };

/* The delimiters that are tried. */
#define NOCK_CSV_DELIMITERS ",;\t|"

/* A row that is neither blank nor a comment. */
typedef struct nock_csv_sample_row {
    nock_csv_row row;
    int64_t extent;
    bool follows_blank;
} nock_csv_sample_row;

typedef struct nock_csv_layout {
    nock_csv_splitter splitter;
    nock_csv_sample_row rows[NOCK_CSV_SAMPLE_ROWS];
    int count;
    int header; /* which row it is, or the first that holds values if there is no header */
    bool matches_schema;
    bool has_row_names; /* as R writes them: in a first field that the header does not have */
    int64_t row_fields, value_fields, named_fields; /* as in the reader */
    int fitting_rows;                               /* from the header on */
} nock_csv_layout;

/* Looks at the sample, which starts with a row. The layout starts zeroed or as the last call left
 * it; free its splitter in the end. */
bool nock_csv_find_layout(nock_csv_layout *layout, const nock_csv_reader *reader, nock_bytes sample,
                          char delimiter, bool may_have_titles, nock_error *err);

/* The value of a field, without its outer quotes and spaces. */
nock_bytes nock_csv_sample_value(const nock_csv_layout *layout, int row, int64_t field);

/* How many of a row's values are numbers, dates or times. Years are left out, as they often name
 * columns. */
int64_t nock_csv_count_typed(const nock_csv_layout *layout, int row);

/* How many values have another of the delimiters in them, numbers aside. */
int64_t nock_csv_count_other_delimiters(const nock_csv_layout *layout);

/* Whether the header names fewer than half of the columns that the next row has. */
bool nock_csv_is_mostly_unnamed(const nock_csv_layout *layout);

/* Sets what the reader knows of the writer's habits with quotes and spaces. */
void nock_csv_find_habits(const nock_csv_layout *layout, nock_csv_reader *reader);

#endif
