/* Recovery to a sink: what is salvaged goes through an ordinary writer. */
#include "ipc/repair/salvage.h"

bool nock_recover(nock_source source, nock_sink sink, const nock_write_options *given,
                  nock_recovery *report, nock_error *err) {
    nock_write_options options = given ? *given : (nock_write_options){0};
    nock_read_options reading = {.limits = options.limits,
                                 .threads = options.threads,
                                 .drop_metadata = options.drop_metadata};
    const nock_file_reader *reader = NULL;
    nock_stream *stream = nock_salvage_open(source, &reading, report, &reader, err);
    if (!stream) return false;
    if (nock_input_is(reader->input, sink))
        nock_fail(err, NOCK_MISUSE, "the output is the input, which recovery never changes");
    if (!options.footer_metadata.count && !nock_sink_is_text(sink, &options, err))
        options.footer_metadata = nock_schema_metadata(reader->footer_metadata);
    nock_write(sink, stream, &options, err);
    nock_stream_release(stream);
    return !err->code;
}
