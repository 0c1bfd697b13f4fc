/* CSV and TSV as file types: their writer is a line writer with the CSV dialect. */
#include "csv/csv.h"

#include "csv/dialect.h"
#include "csv/read/reader.h"
#include "text/line_writer.h"
#include "type/leaf.h"

static void put_header(nock_line_writer *lines, const nock_type *row, const nock_dialect *dialect) {
    nock_text_buffer *buffer = &lines->buffer;
    for (int64_t i = 0; i < row->field_count && nock_text_buffer_room(buffer, &lines->out); i++) {
        nock_bytes name = nock_field_name(&row->fields[i]);
        if (i) *lines->out++ = dialect->comma[0];
        lines->out = dialect->put_text(buffer, lines->out, name, name.data + name.size);
    }
    const nock_token *end = &lines->formatter.close;
    lines->out = nock_text_buffer_copy(buffer, lines->out, (nock_bytes){end->text, end->size});
}

/* It is written without quotes, since those mark a value. */
static void set_null_text(nock_formatter *row, nock_bytes text, char separator, nock_error *err) {
    if (text.size > NOCK_LONGEST_NULL_TEXT)
        nock_fail(err, NOCK_MISUSE, "the text for a null is longer than %d bytes",
                  NOCK_LONGEST_NULL_TEXT);
    for (const char *c = text.data; c < text.data + text.size; c++)
        if (*c == separator || *c == '"' || (uint8_t)*c < ' ')
            nock_fail(
                err, NOCK_MISUSE,
                "the text for a null, '%s', may hold no separator, quote or control character",
                text.data);
    row->null_text = (nock_bytes){nock_copy_text(text, err), text.size};
}

static bool may_be_empty(const nock_type *type) {
    if (type->id == NOCK_FIXED_SIZE_BINARY) return !type->width;
    return nock_id_is_text(type->id) || nock_id_is_binary(type->id);
}

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, char separator,
                                nock_line_end usual_end, nock_error *err) {
    nock_line_writer *lines = nock_line_writer_new(output, schema, options->threads, err);
    if (!lines) return NULL;
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    const nock_type *row = schema->type;
    nock_dialect dialect = nock_csv_dialect(&text, separator, row->field_count == 1);
    /* Readers skip a blank line, and its row with it. In text or bytes `""` is another value. */
    if (text.null_text && *text.null_text)
        set_null_text(&lines->formatter, nock_string(text.null_text), separator, err);
    else if (row->field_count == 1 && !may_be_empty(nock_leaf_type(row->fields[0].type)))
        dialect.null = NOCK_TOKEN("\"\"");
    bool crlf = nock_lines_end_in_crlf(&text, usual_end, err);
    lines->formatter.close = crlf ? NOCK_TOKEN("\r\n") : NOCK_TOKEN("\n");
    if (nock_formatter_init_columns(&lines->formatter, row, &dialect, err) && !text.no_header)
        put_header(lines, row, &dialect);
    lines->altered = text.formulas;
    return nock_line_writer_start(lines, err);
}

static nock_file_writer *create_csv(nock_output *output, const nock_schema *schema,
                                    const nock_write_options *options, nock_error *err) {
    return create(output, schema, options, ',', NOCK_LINE_END_CRLF, err);
}

static nock_file_writer *create_tsv(nock_output *output, const nock_schema *schema,
                                    const nock_write_options *options, nock_error *err) {
    return create(output, schema, options, '\t', NOCK_LINE_END_LF, err);
}

const nock_file_type nock_csv_file_type = {
    .name = "csv",
    .suffixes = (const char *const[]){".csv", NULL},
    .is_text = true,
    .reader = &nock_csv_format.methods,
    .create_writer = create_csv,
};

const nock_file_type nock_tsv_file_type = {
    .name = "tsv",
    .suffixes = (const char *const[]){".tsv", NULL},
    .is_text = true,
    .reader = &nock_tsv_format.methods,
    .create_writer = create_tsv,
};
