/** @file
 * Options for reading CSV, TSV and JSON. What is left at zero is worked out from the text;
 * docs/csv.md and docs/json.md say how.
 */
#ifndef NOCK_TEXT_INPUT_H
#define NOCK_TEXT_INPUT_H

#include <nock/base.h>

NOCK_BEGIN_C

/** For `skip`: the header is the first row, whatever it looks like. */
#define NOCK_SKIP_NOTHING (-1)

/** How text is read. What is for CSV is for TSV too. */
typedef struct nock_text_input_options {
    const char *delimiter; /**< CSV: the character between fields, or "tab". */
    const char *quote;     /**< CSV: the character around fields, or "" if there is none. */
    bool no_header;        /**< CSV: the first row holds values, not names. */
    int64_t skip;          /**< The lines before the header or JSON, or NOCK_SKIP_NOTHING. */
    const char *decimal;   /**< CSV: the decimal mark, "." or ",". */
    /** How dates are written, such as "%d/%m/%Y". */
    const char *date_format;
    /** The texts that stand for a null, ended by NULL. In CSV they replace the usual ones. */
    const char *const *nulls;
    /** The encoding of the bytes, by a name that iconv knows. NULL means UTF-8. */
    const char *encoding;
    /** The inferred types need fit only this many rows at the start; 0 means all. A later value
     * that does not fit is then an error. */
    int64_t sample_rows;
    const char *comment; /**< CSV: lines that start with this character are skipped. */
    bool fill_rows;      /**< CSV: a row with too few fields gets nulls, and is no error. */
    /** CSV: a row of bare delimiters, or with one column a blank line, is a row of nulls and is not
     * skipped. A `schema` implies this. */
    bool keep_empty_rows;
    int64_t skip_footer; /**< CSV: the lines behind the table, such as notes. */
    /** CSV: where a backslash escapes the next character. That is in "quoted" fields as Spark
     * writes them, or in "all" as MySQL does. NULL means "none". */
    const char *escapes;
    nock_reserved reserved[8];
} nock_text_input_options;

NOCK_END_C
#endif
