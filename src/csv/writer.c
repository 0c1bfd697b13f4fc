#include "csv/csv.h"

#include "text/lines.h"

static nock_file_writer *create(nock_output *output, const nock_schema *schema,
                                const nock_write_options *options, nock_error *err) {
    nock_text_options text = options->text ? *options->text : (nock_text_options){0};
    text.form = NOCK_CSV;
    text.threads = options->threads;
    return nock_lines_open(output, schema, &text, err);
}

const nock_file_type nock_csv_file_type = {
    .name = "csv",
    .suffixes = (const char *const[]){".csv", NULL},
    .is_text = true,
    .create_writer = create,
};
