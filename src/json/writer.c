/* JSON Lines as a file type: its writer, which is a line writer with the JSON dialect. */
#include "json/json.h"

#include "text/line_writer.h"
#include "json/dialect.h"

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    nock_line_writer *lines = nock_line_writer_new(output, schema, options->threads, err);
    if (!lines) return NULL;
    nock_dialect dialect = nock_json_dialect(options->text && options->text->terminal);
    nock_formatter_init(&lines->formatter, schema->type, &dialect, err);
    bool crlf = nock_lines_end_in_crlf(options->text, NOCK_LINE_END_LF, err);
    lines->formatter.close = crlf ? NOCK_TOKEN("}\r\n") : NOCK_TOKEN("}\n");
    return nock_line_writer_start(lines, err);
}

const nock_file_type nock_json_lines_file_type = {
    .name = "jsonl",
    .suffixes = (const char *const[]){".jsonl", ".ndjson", NULL},
    .is_text = true,
    .create_writer = create,
};
