#include "csv/read/reader.h"

#include "csv/read/comments.h"
#include "simd/kernels.h"

#include <stdio.h>

nock_csv_word nock_csv_delimiter_word(char delimiter) {
    nock_csv_word word = {"tab"};
    if (delimiter != '\t') snprintf(word.text, sizeof word.text, "\"%c\"", delimiter);
    return word;
}

static bool start_csv(nock_text_reader *text, const nock_read_options *options, nock_error *err) {
    return nock_csv_start((nock_csv_reader *)text, ',', options, err);
}

static bool start_tsv(nock_text_reader *text, const nock_read_options *options, nock_error *err) {
    return nock_csv_start((nock_csv_reader *)text, '\t', options, err);
}

/* How far from the end of a block the search for its last row begins. */
enum { NEAR = 8 << 10 };

static int64_t rows_end_from(const char *text, int64_t start, int64_t size, nock_field_scan scan) {
    int64_t rows_end = 0;
    for (int64_t stop; start < size; start = stop) {
        start = nock_csv_pass_comment(text, start, size, &scan);
        stop = nock_csv_next_marked_line(text, start, size, &scan);
        int64_t end =
            nock_simd()->find_rows_end((const uint8_t *)text + start, stop - start, &scan);
        if (end) rows_end = start + end;
    }
    return rows_end;
}

/* A lone quote behind an ordinary byte either closes quotes or is plain text. Whatever came before,
 * the scan is outside quotes behind it. This returns that position near the end, or 0. */
static int64_t find_outside(const nock_csv_reader *reader, const char *text, int64_t size) {
    const char *last = text + size - 1, *at = text + nock_max(size - NEAR, 1);
    for (; at < last && (at = memchr(at, reader->quote, (size_t)(last - at))); at++)
        if (at[1] != reader->quote && at[-1] != reader->quote && at[-1] != reader->delimiter &&
            at[-1] != '\n' && at[-1] != '\r')
            return at + 1 - text;
    return 0;
}

static int64_t cut(const nock_text_reader *reader, const char *text, int64_t size) {
    const nock_csv_reader *csv = (const nock_csv_reader *)reader;
    nock_field_scan scan = nock_csv_scan_of(csv), within = scan;
    if (scan.escapes || scan.is_padded || scan.comment) return rows_end_from(text, 0, size, scan);
    within.is_within_field = true;
    int64_t start = csv->quote ? find_outside(csv, text, size) : 0;
    int64_t end = start ? rows_end_from(text, start, size, within) : 0;
    if (end) return end;
    /* Before the first quote, every line end ends a row. */
    const char *quote = csv->quote ? memchr(text, csv->quote, (size_t)size) : NULL;
    start = nock_max((quote ? quote - text : size) - NEAR, 0);
    end = rows_end_from(text, start, size, scan);
    return end || !start ? end : rows_end_from(text, 0, size, scan);
}

static void release(nock_text_reader *text) {
    nock_csv_reader *reader = (nock_csv_reader *)text;
    nock_schema_release(reader->header);
    nock_free(reader->field_of);
    nock_free(reader->sources);
}

#define FORMAT(starter)                                                                            \
    {                                                                                              \
        NOCK_TEXT_READER_METHODS,                                                                  \
            .reader_size = sizeof(nock_csv_reader), .start = (starter), .cut = cut,                \
            .long_row_advice = "if a quote is not closed, correct it or give --quote none",        \
            .survey = nock_csv_survey, .convert = nock_csv_convert, .merge = nock_csv_merge,       \
            .free_findings = nock_csv_free_findings, .is_settled = nock_csv_is_settled,            \
            .settle = nock_csv_settle, .prepare = nock_csv_prepare, .release = release             \
    }

const nock_text_format nock_csv_format = FORMAT(start_csv);
const nock_text_format nock_tsv_format = FORMAT(start_tsv);
