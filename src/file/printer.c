/* A printer is a writer whose file type is given as a text form. */
#include "base/checked.h"

#include <nock/writer.h>

nock_printer *nock_printer_open(nock_sink sink, const nock_schema *schema,
                                const nock_text_options *options, nock_error *err) {
    static const char *const file_types[] = {[NOCK_JSON_LINES] = "jsonl",
                                             [NOCK_CSV] = "csv",
                                             [NOCK_TABLE] = "table",
                                             [NOCK_TSV] = "tsv",
                                             [NOCK_RECORD] = "record"};
    nock_text_options text = options ? *options : (nock_text_options){0};
    if ((unsigned)text.form >= NOCK_COUNT(file_types)) {
        nock_fail(err, NOCK_MISUSE, "there is no text form %d", (int)text.form);
        return NULL;
    }
    nock_write_options writing = {
        .file_type = file_types[text.form], .text = &text, .threads = text.threads};
    return nock_writer_open(sink, schema, &writing, err);
}

bool nock_printer_write(nock_printer *printer, const nock_batch *batch, nock_error *err) {
    return nock_writer_write(printer, batch, err);
}

bool nock_printer_flush(nock_printer *printer, nock_error *err) {
    return nock_writer_flush(printer, err);
}

bool nock_printer_finish(nock_printer *printer, nock_error *err) {
    return nock_writer_finish(printer, err);
}

void nock_printer_release(nock_printer *printer) { nock_writer_release(printer); }

bool nock_print(nock_sink sink, nock_stream *stream, const nock_text_options *options,
                nock_error *err) {
    nock_printer *printer = nock_printer_open(sink, nock_stream_schema(stream), options, err);
    nock_writer_drain(printer, stream, err);
    return nock_writer_finish(printer, err);
}
