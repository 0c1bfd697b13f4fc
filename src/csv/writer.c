/* CSV as a file type: its writer, which is a line writer with the CSV dialect. */
#include "csv/csv.h"

#include "csv/dialect.h"
#include "text/line_writer.h"
#include "type/leaf.h"

#define LINE_END "\r\n"

static void put_header(nock_line_writer *lines, const nock_type *row, const nock_dialect *dialect) {
    nock_text_buffer *buffer = &lines->buffer;
    for (int64_t i = 0; i < row->field_count && nock_text_buffer_room(buffer, &lines->out); i++) {
        nock_bytes name = nock_field_name(&row->fields[i]);
        if (i) *lines->out++ = ',';
        lines->out = dialect->put_text(buffer, lines->out, name, name.data + name.size);
    }
    lines->out = nock_text_buffer_copy(buffer, lines->out, nock_string(LINE_END));
}

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    nock_line_writer *lines = nock_line_writer_new(output, schema, options->threads, err);
    if (!lines) return NULL;
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    nock_dialect dialect = nock_csv_dialect(&text, schema->type->field_count == 1);
    /* Readers skip a blank line, and its row with it. In a column of text `""` is another value. */
    const nock_type *row = schema->type;
    if (row->field_count == 1 && !nock_id_is_text(nock_leaf_type(row->fields[0].type)->id))
        dialect.null = NOCK_TOKEN("\"\"");
    if (nock_formatter_init_columns(&lines->formatter, row, &dialect, err))
        put_header(lines, row, &dialect);
    lines->formatter.close = NOCK_TOKEN(LINE_END);
    lines->altered = text.formulas;
    return nock_line_writer_start(lines, err);
}

const nock_file_type nock_csv_file_type = {
    .name = "csv",
    .suffixes = (const char *const[]){".csv", NULL},
    .is_text = true,
    .create_writer = create,
};
