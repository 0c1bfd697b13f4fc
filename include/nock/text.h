/** @file
 * Values as text: JSON Lines, CSV, TSV, and tables and records for people. No output depends on
 * the locale.
 *
 * Every form writes a value the same way: integers and decimals in full, a float as the shortest
 * text that reads back the same, dates and times in ISO 8601, bytes as base64, UUIDs in hex,
 * dictionaries, runs and unions as their values, and nested values as JSON. docs/text.md has the
 * details.
 */
#ifndef NOCK_TEXT_H
#define NOCK_TEXT_H

#include <nock/io.h>
#include <nock/stream.h>

NOCK_BEGIN_C

/** How rows are laid out. */
typedef enum nock_text_form {
    NOCK_JSON_LINES, /**< One JSON object a row. */
    /** RFC 4180 with a header. A null is an empty field and empty text is `""`. In a lone column
     * that is not text or bytes, a null is `""` too, since readers skip blank lines. */
    NOCK_CSV,
    NOCK_TABLE, /**< For people: aligned, and cut to fit a terminal. */
    NOCK_TSV,   /**< CSV with tabs between the fields. */
    NOCK_RECORD /**< For people: a line for each column of each row, with long values wrapped. */
} nock_text_form;

/** What ends a line of CSV, TSV or JSON Lines. */
typedef enum nock_line_end {
    NOCK_LINE_END_AUTO, /**< CRLF for CSV, and LF for the others. */
    NOCK_LINE_END_LF,
    NOCK_LINE_END_CRLF
} nock_line_end;

/** How to print. What is for CSV is for TSV too, and what is for the table is for records. */
typedef struct nock_text_options {
    nock_text_form form;
    /** CSV: do not put `'` before text from which a spreadsheet could compute something. */
    bool verbatim;
    /** CSV: escape every character that a terminal would act on, as the other forms always do.
     */
    bool terminal;
    bool color; /**< Table: use ANSI colours. */
    int width;  /**< Table: the terminal's columns. 0 means 120. */
    /** Threads at work, the caller's included. 1 starts none; 0 means one a core, at most 8. */
    int threads;
    /** CSV: if not NULL, `*formulas` grows by one for each field that gets a `'`. It is complete
     * after a flush or the finish. */
    int64_t *formulas;
    /** CSV: what stands for a null, in place of an empty field. A value that would read the same
     * gets quotes. It has at most 1,000 bytes, and no separator, quote or control character. */
    const char *null_text;
    nock_line_end line_end;
    bool no_header; /**< CSV: leave out the line of names. */
    nock_reserved reserved[10];
} nock_text_options;

/** @name Printing rows
 * Memory stays at a few megabytes a thread, however large a batch or one value is. One thread uses
 * a printer at a time. After a failure of the output, every later call fails too.
 * @{ */

/** A printer is a writer whose file type is a text form, so every call of writer.h takes one. */
typedef nock_writer nock_printer;

/** A printer to any sink. */
NOCK_API nock_printer *nock_printer_open(nock_sink sink, const nock_schema *schema,
                                         const nock_text_options *options, nock_error *err);

/** Adds the rows of a batch. One that does not match the schema is refused and harms nothing. */
NOCK_API bool nock_printer_write(nock_printer *printer, const nock_batch *batch, nock_error *err);

/** Hands every row so far to the sink. */
NOCK_API bool nock_printer_flush(nock_printer *printer, nock_error *err);

/** Completes the output, publishes it and releases the printer, whatever the outcome. If `err` is
 * set already, nothing is published. */
NOCK_API bool nock_printer_finish(nock_printer *printer, nock_error *err);

/** Releases a printer without finishing. */
NOCK_API void nock_printer_release(nock_printer *printer);

/** Prints a whole stream: open, write each batch and finish. */
NOCK_API bool nock_print(nock_sink sink, nock_stream *stream, const nock_text_options *options,
                         nock_error *err);

/** @}
 * @name Text of many cells
 * A value formatter holds what is worked out for one type, so that formatting a slot allocates
 * nothing. One thread uses it at a time.
 * @{ */

typedef struct nock_value_formatter nock_value_formatter;

/** How a value formatter writes. */
typedef enum nock_value_style {
    /** As a field of CSV without its quotes: text as it is, and a nested value as JSON. A null
     * gives no text, so tell it from empty text with nock_array_is_null(). */
    NOCK_VALUE_PLAIN,
    NOCK_VALUE_JSON /**< As nock_value_json(). */
} nock_value_style;

/** A formatter for the slots of any array of `type`. */
NOCK_API nock_value_formatter *nock_value_formatter_create(const nock_type *type,
                                                           nock_value_style style, nock_error *err);

/** Writes slot `i` into `buffer` as snprintf() would: at most `capacity` bytes, of which the last
 * is a NUL. Returns the size of the whole text without that NUL, or -1. If that is `capacity` or
 * more, the text was cut, perhaps inside a character. `buffer` may be NULL if `capacity` is 0. */
NOCK_API int64_t nock_value_format(nock_value_formatter *formatter, const nock_array *array,
                                   int64_t i, char *buffer, int64_t capacity, nock_error *err);

/** Frees the formatter. */
NOCK_API void nock_value_formatter_release(nock_value_formatter *formatter);

/** @}
 * @name Text of one thing
 * Free each result with nock_free().
 * @{ */

/** A short summary for debugging, such as `int64, 3 values: [1, null, 3]`. The middle of a long
 * array and the ends of long values are left out. It is safe for a terminal. */
NOCK_API char *nock_array_text(const nock_array *array, nock_error *err);

/** A batch as a table for debugging. The middle of a long batch is left out. */
NOCK_API char *nock_batch_text(const nock_batch *batch, nock_error *err);

/** Slot `i`, whole and exact, as JSON Lines holds it: `-12.50`, `"2024-02-29"`, `[1,null]`. */
NOCK_API char *nock_value_json(const nock_array *array, int64_t i, nock_error *err);

/** Slot `i` as a table shows it, shortened to `width` terminal columns. */
NOCK_API char *nock_value_text(const nock_array *array, int64_t i, int width, nock_error *err);

/** A schema as a JSON object of `fields` and `metadata`; docs/command.md gives its shape. */
NOCK_API char *nock_schema_json(const nock_schema *schema, nock_error *err);

/** Text as a JSON string, quotes included, that is safe for a terminal too. A byte that is not
 * UTF-8 becomes U+FFFD. */
NOCK_API char *nock_json_string(nock_bytes text, nock_error *err);

/** Text made safe for a terminal: control characters and bytes that are not UTF-8 become escapes
 * such as `\n` and `\x1b`. If `width` is above 0, text wider than that ends in an ellipsis. */
NOCK_API char *nock_text_escape(nock_bytes text, int width, nock_error *err);

/** The terminal columns that nock_text_escape() makes of the whole text. */
NOCK_API int64_t nock_text_width(nock_bytes text);

/** @} */

NOCK_END_C
#endif
