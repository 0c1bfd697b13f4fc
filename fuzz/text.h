/* What the targets for CSV and JSON share. */
#ifndef NOCK_FUZZ_TEXT_H
#define NOCK_FUZZ_TEXT_H

#include "fuzz.h"

#include "text/read/reader.h"

static nock_bytes text_of(nock_source source, const nock_read_options *options, nock_text_form form,
                          nock_schema **schema, nock_error *err) {
    nock_bytes text = {0};
    nock_stream *stream = nock_read(source, options, err);
    if (schema) *schema = nock_schema_retain(nock_stream_schema(stream));
    nock_print(nock_sink_memory(&text), stream,
               &(nock_text_options){form, .verbatim = form == NOCK_CSV, .threads = 1}, err);
    nock_stream_release(stream);
    return text;
}

static void expect_text(nock_source source, const nock_read_options *options, nock_text_form form,
                        nock_bytes expected, const nock_error *failure) {
    nock_error err = {0};
    nock_bytes text = text_of(source, options, form, NULL, &err);
    /* Text that starts with another format's signature is refused, unless a pipe brings that late.
     */
    if (err.detail != NOCK_UNRECOGNISED_INPUT && failure->detail != NOCK_UNRECOGNISED_INPUT) {
        require(!err.code == !failure->code, "the outcome differs", err.code ? &err : failure);
        require(err.code || nock_bytes_equal(text, expected), "the rows differ", &err);
    }
    nock_free((void *)text.data);
}

static void ignore_notice(void *context, const char *message) { (void)context, (void)message; }

/* Text must give the same table, or fail, however it arrives and wherever its blocks end. What it
 * gives must read back from the text that is written of it in `form`. The four bits of `choice`
 * say how it arrives and how large the blocks are. */
static void check_text(nock_bytes text, nock_read_options options, nock_text_form form,
                       unsigned choice) {
    /* libzstd reserves the window that a frame claims, up to 2 GiB, and touches only what it fills.
     * The fuzzer would take that for running out of memory. */
    if (text.size >= 4 && !memcmp(text.data, "\x28\xB5\x2F\xFD", 4)) return;
    options.threads = 1;
    options.limits = FUZZ_LIMITS;
    options.notice = ignore_notice;
    nock_error err = {0};
    nock_schema *schema = NULL;
    nock_text_block_size_for_tests = 0;
    nock_bytes rest = text;
    nock_bytes written =
        text_of(nock_source_memory(text.data, text.size), &options, form, &schema, &err);
    if (err.code != NOCK_LIMIT) {
        nock_text_block_size_for_tests = 1 + 13 * (choice >> 1);
        expect_text(choice & 1 ? nock_source_callback(read_in_order, &rest)
                               : nock_source_memory(text.data, text.size),
                    &options, form, written, &err);
    }
    /* A mark at the very start of the text is taken for a byte order mark. */
    if (!err.code && written.size && *written.data != '\xEF') {
        nock_read_options again = {.file_type = options.file_type, .schema = schema, .threads = 1};
        expect_text(nock_source_memory(written.data, written.size), &again, form, written, &err);
    }
    nock_free((void *)written.data);
    nock_schema_release(schema);
}

#endif
