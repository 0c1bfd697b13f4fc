#include "csv/read/splitter.h"

#include "csv/read/comments.h"
#include "simd/kernels.h"
#include "text/read/rules.h"

/* So much is scanned at a time, and so many marks are kept, that both stay in the first cache. */
enum { STEP = 4 << 10, KEPT_MARKS = 2 << 10 };

static uint32_t *with_room(nock_vector *list, int64_t count, nock_error *err) {
    list->size = count * (int64_t)sizeof(uint32_t);
    nock_vector_reserve(list, (STEP + NOCK_MARK_SLACK + 1) * (int64_t)sizeof(uint32_t), err);
    return NOCK_ITEMS(uint32_t, *list);
}

bool nock_csv_scan_on(nock_csv_splitter *splitter, nock_error *err) {
    nock_field_marks *marks = &splitter->marks;
    do {
        marks->starts = with_room(&splitter->starts, marks->start_count, err);
        marks->line_ends = with_room(&splitter->line_ends, marks->line_end_count, err);
        if (err->code) return false;
        if (!marks->start_count) marks->starts[marks->start_count++] = 0;
        if (splitter->scanned == splitter->size ||
            nock_csv_unfinished_row(splitter).count > NOCK_CSV_MOST_COLUMNS)
            return false;
        int64_t start = nock_csv_pass_comment(splitter->text, splitter->scanned, splitter->size,
                                              &splitter->scan);
        int64_t stop = nock_csv_next_marked_line(
            splitter->text, start, nock_min(start + STEP, splitter->size), &splitter->scan);
        splitter->scan.saw_doubled_quote = splitter->scan.saw_inner_quote = false;
        splitter->scan.saw_quoted_line_end = false;
        nock_simd()->mark_fields((const uint8_t *)splitter->text, start, stop, &splitter->scan,
                                 marks);
        splitter->scanned = stop;
        if (splitter->scan.saw_doubled_quote) splitter->doubled_quotes_end = stop;
        if (splitter->scan.saw_quoted_line_end) splitter->quoted_lines_end = stop;
        if (splitter->scan.saw_inner_quote) splitter->inner_quotes_end = stop;
    } while (splitter->next_line_end == marks->line_end_count);
    return true;
}

void nock_csv_forget_rows(nock_csv_splitter *splitter) {
    nock_field_marks *marks = &splitter->marks;
    int64_t gone = splitter->next_start;
    if (gone < KEPT_MARKS) return;
    marks->start_count -= gone;
    memmove(marks->starts, marks->starts + gone, (size_t)marks->start_count * sizeof(uint32_t));
    marks->line_end_count -= splitter->next_line_end;
    for (int64_t i = 0; i < marks->line_end_count; i++)
        marks->line_ends[i] = marks->line_ends[splitter->next_line_end + i] - (uint32_t)gone;
    splitter->next_start = splitter->next_line_end = 0;
}

void nock_csv_splitter_free(nock_csv_splitter *splitter) {
    nock_vector_free(&splitter->starts);
    nock_vector_free(&splitter->line_ends);
}

int64_t nock_csv_row_extent(const nock_csv_splitter *splitter, nock_csv_row row) {
    int64_t extent = row.count;
    while (extent && !nock_without_spaces(nock_csv_field(splitter, row, extent - 1)).size) extent--;
    return extent;
}
