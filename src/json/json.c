/* The two file types. Each is written by a line writer with the JSON dialect. */
#include "json/json.h"

#include "text/line_writer.h"
#include "json/dialect.h"
#include "json/read/reader.h"

static nock_line_writer *new_writer(nock_output *output, const nock_schema *schema,
                                    const nock_write_options *options, bool *crlf,
                                    nock_error *err) {
    nock_line_writer *lines = nock_line_writer_new(output, schema, options->threads, err);
    if (!lines) return NULL;
    nock_dialect dialect = nock_json_dialect(options->text && options->text->terminal);
    nock_formatter_init(&lines->formatter, schema->type, &dialect, err);
    *crlf = nock_lines_end_in_crlf(options->text, NOCK_LINE_END_LF, err);
    return lines;
}

static nock_file_writer *create_lines(nock_output *output, const nock_schema *schema,
                                      const nock_write_options *options, nock_error *err) {
    bool crlf;
    nock_line_writer *lines = new_writer(output, schema, options, &crlf, err);
    if (!lines) return NULL;
    lines->formatter.close = crlf ? NOCK_TOKEN("}\r\n") : NOCK_TOKEN("}\n");
    return nock_line_writer_start(lines, err);
}

/* A line ends only when it is known whether a comma goes before that. */
static nock_file_writer *create_array(nock_output *output, const nock_schema *schema,
                                      const nock_write_options *options, nock_error *err) {
    bool crlf;
    nock_line_writer *lines = new_writer(output, schema, options, &crlf, err);
    if (!lines) return NULL;
    *lines->out++ = '[';
    lines->first_open = crlf ? NOCK_TOKEN("\r\n{") : NOCK_TOKEN("\n{");
    lines->formatter.open = crlf ? NOCK_TOKEN(",\r\n{") : NOCK_TOKEN(",\n{");
    lines->trailer = crlf ? NOCK_TOKEN("\r\n]\r\n") : NOCK_TOKEN("\n]\n");
    return nock_line_writer_start(lines, err);
}

const nock_file_type nock_json_lines_file_type = {
    .name = "jsonl",
    .suffixes = (const char *const[]){".jsonl", ".ndjson", NULL},
    .is_text = true,
    .reader = &nock_json_lines_format.methods,
    .create_writer = create_lines,
};

const nock_file_type nock_json_file_type = {
    .name = "json",
    .suffixes = (const char *const[]){".json", NULL},
    .is_text = true,
    .reader = &nock_json_format.methods,
    .create_writer = create_array,
};
