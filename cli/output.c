#include "output.h"

#include "terminal.h"

bool output_choose(cli_output *out, settings *s, const char *path, nock_error *err) {
    *out = (cli_output){
        .sink = nock_sink_path(path), .is_standard = is_standard(path), .appends = s->write.append};
    if (out->is_standard) {
        out->sink = nock_sink_fd(STANDARD_OUTPUT_FD);
        out->sink.name = STANDARD_OUTPUT;
    }
    out->is_standard_file = out->is_standard || names_standard_output(path);
    out->is_text = nock_sink_is_text(out->sink, &s->write, err);
    s->output_type = nock_sink_file_type(out->sink, &s->write, err);
    s->keeps_metadata = !out->is_text;
    if (!err->code && !out->is_text &&
        (out->is_standard ? screen.is_terminal : names_our_terminal(path)))
        nock_fail(err, NOCK_MISUSE,
                  "%s is binary and the output is a terminal; redirect it, or use cat",
                  s->output_type);
    return !err->code;
}

void output_open(cli_output *out, cli_input *in, const settings *s) {
    if (!in->stream) return;
    nock_text_options text = s->text;
    bool is_shown = out->is_text && out->is_standard && screen.is_terminal;
    text.terminal = is_shown || (!out->is_standard && is_device(out->sink.name));
    text.color = is_shown && screen.has_color;
    text.formulas = &out->formulas;
    if (!text.width) text.width = out->is_standard ? screen.width : WIDEST_LINE;
    /* What reads text from a pipe may be drawing on the same terminal. */
    in->quiet = is_shown || (out->is_text && out->is_standard && !standard_output_can_seek());

    nock_write_options options = s->write;
    options.text = &text;
    if (!out->is_text && !options.append)
        options.footer_metadata = nock_stream_footer_metadata(in->stream);
    out->writer = nock_writer_open(out->sink, in->schema, &options, &out->err);
    int64_t torn = nock_writer_torn_bytes(out->writer);
    if (torn)
        note("%s: cut off %s of a torn batch before appending", out->sink.name,
             count_of(torn, "byte").text);
}

void output_flush(cli_output *out) {
    if (out->has_pending_rows && out->is_text && out->is_standard)
        nock_writer_flush(out->writer, &out->err);
    out->has_pending_rows = false;
}

void output_drain(cli_output *out, cli_input *in, nock_error *err) {
    for (nock_batch *batch; out->writer && !out->err.code && (batch = input_next(in, err));) {
        nock_writer_write(out->writer, batch, &out->err);
        if (nock_batch_length(batch)) out->has_rows = out->has_pending_rows = true;
        nock_batch_release(batch);
        if (out->is_text && input_may_wait(in)) output_flush(out);
    }
}

int output_close(cli_output *out, cli_input *in, nock_error *err) {
    bool shows_rows = out->is_text && out->is_standard && out->has_rows;
    if (err->code && !shows_rows)
        nock_writer_release(out->writer);
    else if (nock_writer_finish(out->writer, &out->err) && out->formulas)
        note("put ' before %s that a spreadsheet would run as a formula; --verbatim leaves them be",
             count_of(out->formulas, "field").text);
    input_close(in);
    if (out->err.detail == NOCK_OUTPUT_CLOSED && out->is_standard_file) nock_error_clear(&out->err);
    /* --type would change the type of the new rows, and it is that of OUT which is too narrow. */
    bool outgrows = out->appends && (out->err.detail == NOCK_VALUE_DOES_NOT_FIT ||
                                     out->err.detail == NOCK_SCHEMA_DIFFERS);
    if (outgrows) out->err.detail = NOCK_NO_DETAIL;
    int output_status = report(&out->err);
    if (outgrows)
        note("an append keeps the types of %s; nock convert OUT IN NEW joins both in wider ones",
             out->sink.name);
    int status = report(err);
    return status ? status : output_status;
}
