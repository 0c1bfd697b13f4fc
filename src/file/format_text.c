/* Describing a format as text for people. */
#include "file/format.h"
#include "type/text.h"

#include <nock/writer.h>

static void print_column(nock_vector *text, const nock_format *format, int64_t i, nock_error *err) {
    const nock_field *field = &format->columns[i].field;
    nock_choosing column = nock_format_choosing(format, i);
    bool undeclared = nock_format_is_undeclared(format, i);
    if (undeclared) {
        nock_name_print(text, nock_field_name(field), err);
        nock_vector_print(text, err, ": undeclared (%s)", nock_decimal_choices(column, err).text);
    } else {
        nock_field_print(text, field, NOCK_NAMES_UNUSUAL, err);
    }
    if (!undeclared && nock_type_equal(field->type, column.stored)) return;
    nock_vector_print(text, err, " ← ");
    nock_type_print(text, column.stored, NOCK_NAMES_ALL, err);
}

char *nock_format_column_text(const nock_format *format, int64_t i, nock_error *err) {
    nock_vector text = {0};
    if (format && nock_format_field(format, i))
        print_column(&text, format, i, err);
    else
        nock_fail(err, NOCK_MISUSE, "the format has no column %lld", (long long)i);
    return nock_vector_take_text(&text, err);
}

static void print_count(nock_vector *text, int64_t count, const char *noun, const char *plural,
                        nock_error *err) {
    nock_vector_print(text, err, ", %lld %s%s", (long long)count, noun, count == 1 ? "" : plural);
}

static void print_totals(nock_vector *text, const nock_format *format, nock_error *err) {
    static const char *const framings[] = {"file or stream", "file", "stream"};
    nock_vector_print(text, err, "Arrow IPC %s, %s", framings[format->framing],
                      format->compression > NOCK_UNCOMPRESSED
                          ? nock_compression_name(format->compression)
                          : "uncompressed");
    print_count(text, nock_format_column_count(format), "column", "s", err);
    if (format->row_count >= 0) {
        print_count(text, format->row_count, "row", "s", err);
        print_count(text, format->batch_count, "batch", "es", err);
    }
    if (format->batch_rows == NOCK_BATCHES_AS_GIVEN)
        nock_vector_print(text, err, ", written in batches as given");
    else if (format->batch_rows)
        nock_vector_print(text, err, ", written in batches of %lld", (long long)format->batch_rows);
    nock_vector_print(text, err, "\n");
}

char *nock_format_text(const nock_format *format, nock_error *err) {
    nock_vector text = {0};
    if (!format) {
        nock_fail(err, NOCK_MISUSE, "the format is missing");
        return NULL;
    }
    print_totals(&text, format, err);
    for (int64_t i = 0; i < nock_format_column_count(format) && !err->code; i++) {
        print_column(&text, format, i, err);
        nock_vector_print(&text, err, "\n");
    }
    return nock_vector_take_text(&text, err);
}
