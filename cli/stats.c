/* stats. */
#include "commands.h"

static nock_batch *next_batch(void *in, nock_error *err) { return input_next(in, err); }

static nock_batch *summarize(cli_input *in, const settings *s, bool distributions,
                             nock_error *err) {
    nock_stream *rows = nock_stream_create(in->schema, next_batch, NULL, in, err);
    nock_summary_options options = {.distributions = distributions, .threads = s->read.threads};
    nock_batch *summary = nock_summarize(rows, &options, err);
    nock_stream_release(rows);
    progress_clear();
    return summary;
}

static int show_table(cli_input *in, const settings *s, nock_error *err) {
    nock_batch *summary = summarize(in, s, true, err);
    nock_text_options text = {.width = s->text.width ? s->text.width : screen.width,
                              .color = screen.has_color};
    print_owned(nock_summary_text(summary, &text, err));
    nock_batch_release(summary);
    input_close(in);
    return report(err);
}

int run_stats(settings *s) {
    nock_error err = {0};
    cli_input in;
    cli_output out;
    if (!s->write.file_type) s->write.file_type = screen.is_terminal ? "table" : "jsonl";
    output_choose(&out, s, "-", &err);
    s->keeps_metadata = false;
    input_open(&in, s, s->files, s->file_count, &err);
    if (strcmp(s->write.file_type, "table") == 0) return show_table(&in, s, &err);

    /* The summary takes the place of the input's rows. */
    const nock_batch *summary = summarize(&in, s, false, &err);
    nock_stream_release(in.stream);
    input_adapt(&in, nock_stream_of(nock_batch_schema(summary), &summary, 1, &err));
    nock_batch_release(summary);
    output_open(&out, &in, s);
    output_drain(&out, &in, &err);
    return output_close(&out, &in, &err);
}
