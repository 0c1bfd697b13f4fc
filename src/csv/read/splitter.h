/* Splitting text into rows and fields, whatever their number. */
#ifndef NOCK_CSV_READ_SPLITTER_H
#define NOCK_CSV_READ_SPLITTER_H

#include "base/vector.h"
#include "simd/fields.h"

enum { NOCK_CSV_MOST_COLUMNS = 1000000 };

/* Fill the first three members and zero the rest. */
typedef struct nock_csv_splitter {
    const char *text;
    int64_t size;
    nock_field_scan scan;

    int64_t scanned;
    int64_t doubled_quotes_end, inner_quotes_end,
        quoted_lines_end; /* none lies between these and `scanned` */
    nock_field_marks marks;
    nock_vector starts, line_ends;     /* the memory of `marks` */
    int64_t next_start, next_line_end; /* in those lists, for the next row */
} nock_csv_splitter;

/* Its fields start at `count` items of the splitter's list, and the item behind them is the
 * position behind the row's line end. */
typedef struct nock_csv_row {
    int64_t first, count;
} nock_csv_row;

/* Scans on until there is another line end. It returns false at the end of the text, or with more
 * than NOCK_CSV_MOST_COLUMNS fields in the row, and sets the error only if memory runs out. */
bool nock_csv_scan_on(nock_csv_splitter *splitter, nock_error *err);

static inline bool nock_csv_next_row(nock_csv_splitter *splitter, nock_csv_row *row,
                                     nock_error *err) {
    for (;;) {
        if (splitter->next_line_end == splitter->marks.line_end_count &&
            !nock_csv_scan_on(splitter, err))
            return false;
        int64_t last = splitter->marks.line_ends[splitter->next_line_end++];
        *row = (nock_csv_row){splitter->next_start, last - splitter->next_start};
        splitter->next_start = last;
        uint32_t start = splitter->marks.starts[row->first] & ~NOCK_AFTER_QUOTES;
        bool is_rest_of_line_end = splitter->marks.starts[last] == start + 1 && start &&
                                   !memcmp(splitter->text + start - 1, "\r\n", 2);
        if (!is_rest_of_line_end) return true;
    }
}

/* Drops the marks of the rows so far, if they are many. */
void nock_csv_forget_rows(nock_csv_splitter *splitter);

/* The fields that have begun behind the last whole row, once there is no next one. */
static inline nock_csv_row nock_csv_unfinished_row(const nock_csv_splitter *splitter) {
    return (nock_csv_row){splitter->next_start, splitter->marks.start_count - splitter->next_start};
}

void nock_csv_splitter_free(nock_csv_splitter *splitter);

static inline const char *nock_csv_field_start(const nock_csv_splitter *splitter, nock_csv_row row,
                                               int64_t i) {
    return splitter->text + (splitter->marks.starts[row.first + i] & ~NOCK_AFTER_QUOTES);
}

/* A field as it is written, with any quotes but without padding. */
static inline nock_bytes nock_csv_field(const nock_csv_splitter *splitter, nock_csv_row row,
                                        int64_t i) {
    const char *start = nock_csv_field_start(splitter, row, i);
    while (splitter->scan.is_padded && *start == ' ') start++;
    return (nock_bytes){start, nock_csv_field_start(splitter, row, i + 1) - 1 - start};
}

/* How many fields there are up to the last that has more than spaces. */
int64_t nock_csv_row_extent(const nock_csv_splitter *splitter, nock_csv_row row);

#endif
