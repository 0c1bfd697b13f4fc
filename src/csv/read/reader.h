/* The reader of CSV and TSV, as a format of text/read/reader.h. */
#ifndef NOCK_CSV_READ_READER_H
#define NOCK_CSV_READ_READER_H

#include "csv/read/quotes.h"
#include "csv/read/splitter.h"
#include "text/read/facts.h"
#include "text/read/reader.h"

typedef struct nock_csv_reader {
    nock_text_reader text;
    char delimiter;
    char quote, comment; /* 0 for none */
    uint8_t escapes;     /* as in nock_field_scan */
    bool has_header, fills_rows, keeps_empty_rows;
    bool quotes_all;    /* numbers too, so quotes do not tell a value from the text for a null */
    bool quotes_nulls;  /* and without a schema, `""` is taken for a null */
    bool keeps_returns; /* as in nock_field_scan */
    bool is_padded;     /* a space follows each delimiter */
    int64_t row_fields; /* in a row, with the empty ones that a delimiter at its end makes */
    /* The fields that may hold values, and of those the ones up to the last that has a name. The
     * others are columns only if the survey finds a value in them. */
    int64_t value_fields, named_fields;
    bool is_surveyed_first; /* to find its columns, so before any type is chosen */
    nock_schema *header;    /* a utf8 column for each of the value fields */
    int64_t *field_of;      /* with a schema, the field of each of its columns; else NULL */
    int64_t header_line;    /* 0 if there is none */
    struct nock_csv_source *sources; /* for each column that is delivered */
} nock_csv_reader;

static inline nock_field_scan nock_csv_scan_of(const nock_csv_reader *reader) {
    return (nock_field_scan){.delimiter = (uint8_t)reader->delimiter,
                             .quote = (uint8_t)reader->quote,
                             .comment = (uint8_t)reader->comment,
                             .escapes = reader->escapes,
                             .keeps_returns = reader->keeps_returns,
                             .is_padded = reader->is_padded};
}

/* Whether the text is as databases dump it without quotes, so that nothing but `\N` is a null. */
static inline bool nock_csv_is_dump(const nock_csv_reader *reader) {
    return reader->escapes == NOCK_ESCAPES_ALL && !reader->quote;
}

/* How a column that is delivered is made. */
typedef struct nock_csv_source {
    int64_t field;
    const nock_text_facts *facts; /* may be NULL */
    bool is_inferred;
} nock_csv_source;

extern const nock_text_format nock_csv_format, nock_tsv_format;

/* The format's `start`, in start.c. The delimiter is the one that the file type suggests. */
bool nock_csv_start(nock_csv_reader *reader, char usual_delimiter, const nock_read_options *options,
                    nock_error *err);

/* Sets `header` and `field_of` from the first row, in header.c. The row lacks its first `unnamed`
 * names, and all of them if the input has no header. */
bool nock_csv_name_columns(nock_csv_reader *reader, const nock_csv_splitter *splitter,
                           nock_csv_row row, int64_t unnamed, nock_error *err);

/* Whether the row holds the names of the reader's schema, in order. */
bool nock_csv_row_matches_schema(const nock_csv_reader *reader, const nock_csv_splitter *splitter,
                                 nock_csv_row row, nock_error *err);

/* The format's functions for findings, in survey.c. */
int64_t nock_csv_survey(const nock_text_reader *text, const nock_text_block *block, void **result,
                        nock_error *err);
bool nock_csv_merge(void **into, const void *from, nock_error *err);
void nock_csv_free_findings(void *memory);
bool nock_csv_is_settled(const nock_text_reader *text);
nock_schema *nock_csv_settle(nock_text_reader *text, nock_error *err);

/* What the survey learnt of a field, or NULL. */
const nock_text_facts *nock_csv_facts_of(const nock_csv_reader *reader, int64_t field);

/* Gives the notices about the types of the columns that are delivered, in notices.c. */
void nock_csv_explain_types(const nock_csv_reader *reader);

/* The format's functions for converting, in convert.c. */
bool nock_csv_prepare(nock_text_reader *text, nock_error *err);
int64_t nock_csv_convert(const nock_text_reader *text, const nock_text_block *block,
                         nock_array **columns, nock_error *err);

/* A delimiter as messages name it. */
typedef struct nock_csv_word {
    char text[8];
} nock_csv_word;

nock_csv_word nock_csv_delimiter_word(char delimiter);

#endif
