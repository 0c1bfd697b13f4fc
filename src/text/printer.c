/* The public face of lines and tables: checks, the output, and errors that stay. */
#include "text/lines.h"
#include "text/table.h"

struct nock_printer {
    nock_schema *schema;
    nock_output *output;
    nock_lines *lines; /* one of these two */
    nock_table *table;
    nock_error failure;
};

static bool check_options(const nock_text_options *options, nock_error *err) {
    if (options->form != NOCK_JSON_LINES && options->form != NOCK_CSV &&
        options->form != NOCK_TABLE)
        return nock_fail(err, NOCK_MISUSE, "there is no text form %d", (int)options->form);
    if (options->width < 0 || options->threads < 0)
        return nock_fail(err, NOCK_MISUSE, "the width and the threads cannot be negative");
    return !err->code;
}

nock_printer *nock_printer_open(nock_sink sink, const nock_schema *schema,
                                const nock_text_options *options, nock_error *err) {
    static const nock_text_options defaults;
    if (!options) options = &defaults;
    if (!schema) nock_fail(err, NOCK_MISUSE, "a printer needs a schema");
    if (!check_options(options, err)) return NULL;
    nock_printer *printer = nock_alloc_zeroed(1, sizeof *printer, err);
    if (!printer) return NULL;
    printer->schema = nock_schema_retain(schema);
    printer->output = nock_output_open(sink, err);
    if (options->form == NOCK_TABLE)
        printer->table = nock_table_open(printer->output, schema, options, err);
    else
        printer->lines = nock_lines_open(printer->output, schema, options, err);
    if (!err->code) return printer;
    nock_printer_release(printer);
    return NULL;
}

static bool is_usable(const nock_printer *printer, nock_error *err) {
    if (!printer) return nock_fail(err, NOCK_MISUSE, "there is no printer");
    if (!err->code && printer->failure.code) *err = printer->failure;
    return !err->code;
}

static bool keep_failure(nock_printer *printer, const nock_error *err) {
    if (err->code) printer->failure = *err;
    return !err->code;
}

bool nock_printer_write(nock_printer *printer, const nock_batch *batch, nock_error *err) {
    if (!is_usable(printer, err)) return false;
    if (!batch) return nock_fail(err, NOCK_MISUSE, "there is no batch to print");
    if (!nock_schema_expect(printer->schema, nock_batch_schema(batch), err)) return false;
    if (printer->table)
        nock_table_write(printer->table, batch, 0, nock_batch_length(batch), err);
    else
        nock_lines_write(printer->lines, batch, err);
    return keep_failure(printer, err);
}

bool nock_printer_flush(nock_printer *printer, nock_error *err) {
    if (!is_usable(printer, err)) return false;
    if (printer->table ? nock_table_flush(printer->table, err)
                       : nock_lines_flush(printer->lines, err))
        nock_output_flush(printer->output, err);
    return keep_failure(printer, err);
}

bool nock_printer_finish(nock_printer *printer, nock_error *err) {
    if (is_usable(printer, err) && (printer->table ? nock_table_end(printer->table, err)
                                                   : nock_lines_flush(printer->lines, err))) {
        nock_output_finish(printer->output, err);
        printer->output = NULL;
    }
    nock_printer_release(printer);
    return !err->code;
}

void nock_printer_release(nock_printer *printer) {
    if (!printer) return;
    nock_lines_free(printer->lines);
    nock_table_free(printer->table);
    nock_output_release(printer->output);
    nock_schema_release(printer->schema);
    nock_free(printer);
}

bool nock_print(nock_sink sink, nock_stream *stream, const nock_text_options *options,
                nock_error *err) {
    nock_printer *printer = nock_printer_open(sink, nock_stream_schema(stream), options, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        nock_printer_write(printer, batch, err);
    return nock_printer_finish(printer, err);
}
