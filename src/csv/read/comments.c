#include "csv/read/comments.h"

static bool is_line_end(char c, const nock_field_scan *scan) {
    return c == '\n' || (c == '\r' && !scan->keeps_returns);
}

int64_t nock_csv_next_marked_line(const char *text, int64_t at, int64_t stop,
                                  const nock_field_scan *scan) {
    while (scan->comment && ++at < stop) {
        const char *mark = memchr(text + at, scan->comment, (size_t)(stop - at));
        if (!mark) break;
        at = mark - text;
        if (is_line_end(mark[-1], scan)) return at;
    }
    return stop;
}

int64_t nock_csv_pass_comment(const char *text, int64_t at, int64_t size,
                              const nock_field_scan *scan) {
    bool starts_row =
        !at || (is_line_end(text[at - 1], scan) && !scan->is_in_quotes && !scan->is_within_field);
    if (at < size && starts_row && scan->comment && text[at] == (char)scan->comment)
        while (at < size && !is_line_end(text[at], scan)) at++;
    return at;
}
