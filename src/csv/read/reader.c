#include "csv/read/reader.h"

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

/* Before the first quote, every line end ends a row. */
static int64_t cut(const nock_text_reader *reader, const char *text, int64_t size) {
    enum { NEAR = 1024 };
    const nock_csv_reader *csv = (const nock_csv_reader *)reader;
    const char *quote = csv->quote ? memchr(text, csv->quote, (size_t)size) : NULL;
    int64_t stop = quote ? quote - text : size, start = stop;
    while (start > 0 && stop - start < NEAR && text[start - 1] != '\n') start--;
    if (stop - start == NEAR) start = 0;
    nock_field_scan scan = {.delimiter = (uint8_t)csv->delimiter, .quote = (uint8_t)csv->quote};
    return start + nock_simd()->find_rows_end((const uint8_t *)text + start, size - start, scan);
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
