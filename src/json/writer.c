#include "json/json.h"

#include "text/lines.h"

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    text.form = NOCK_JSON_LINES;
    text.threads = options->threads;
    return nock_lines_open(output, schema, &text, err);
}

const nock_file_type nock_json_lines_file_type = {
    .name = "jsonl",
    .suffixes = (const char *const[]){".jsonl", ".ndjson", NULL},
    .is_text = true,
    .create_writer = create,
};
