#include "input.h"

#include "progress.h"
#include "terminal.h"

#include <stdlib.h>

bool is_standard(const char *file) { return strcmp(file, "-") == 0; }

const char *input_name(const char *file) { return is_standard(file) ? "standard input" : file; }

nock_source input_source(const char *file, nock_error *err) {
    if (!is_standard(file)) return nock_source_mapped(file);
    if (is_terminal(STANDARD_INPUT_FD))
        nock_fail(err, NOCK_MISUSE, "standard input is a terminal; name a file, or pipe one in");
    nock_source source = nock_source_fd(STANDARD_INPUT_FD);
    source.name = input_name(file);
    return source;
}

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err) {
    return nock_reader_open(input_source(file, err), options, err);
}

/* Reading to the first end marker moves standard input on, even if it is a file. */
bool can_open_twice(const settings *s, const char *file) {
    bool is_regular = regular_file_size(input_file(file)) >= 0;
    return is_standard(file) ? is_regular && s->read.ending != NOCK_END_AT_MARKER
                             : is_regular || !file_exists(file);
}

nock_row_range resolved_rows(const settings *s, const char *file, nock_error *err) {
    if (!can_open_twice(s, file))
        nock_fail(err, NOCK_NOT_SEEKABLE, "%s: rows cannot be counted from the end of a pipe",
                  input_name(file));
    nock_reader *reader = open_reader(file, &s->read, err);
    int64_t total = nock_reader_row_count(reader, err);
    nock_reader_release(reader);
    return err->code ? s->rows : nock_row_range_resolve(s->rows, total);
}

static void note_left_out(void *context, const char *key) {
    (void)context;
    if (strcmp(key, "pandas") == 0)
        note("the pandas index is stored only as a range, which cannot be cut to these rows, so it "
             "is lost");
    else
        note("the inputs disagree on the metadata under the key %s, so it is left out", key);
}

bool input_open(cli_input *in, const settings *s, char **files, int count, nock_error *err) {
    nock_source *sources = allocate((size_t)count, sizeof *sources);
    for (int i = 0; i < count; i++) sources[i] = input_source(files[i], err);
    nock_read_options options = s->read;
    options.rows = &s->rows;
    nock_chain_options chaining = {.drop_metadata = s->write.drop_metadata,
                                   .lazy = !s->keeps_metadata,
                                   .left_out = s->write.append ? NULL : note_left_out};
    *in = (cli_input){files, count,
                      .stream = nock_read_all(sources, count, &options, &chaining, err)};
    in->schema = nock_stream_schema(in->stream);
    free(sources);
    return in->stream != NULL;
}

/* The position is at the end of the batch in hand, which says nothing if that is the only one. */
static void show_progress(const cli_input *in) {
    if (in->quiet || !screen.may_draw_progress) return;
    nock_progress now = nock_stream_progress(in->stream);
    int64_t size = regular_file_size(input_file(in->files[now.input]));
    double part = size > 0 ? (double)now.position / (double)size : 0;
    bool is_known = in->file_count > 1 || (part > 0 && (part < 0.99 || in->batches > 1));
    progress_show(is_known ? ((double)now.input + part) / in->file_count : -1, in->rows);
}

nock_batch *input_next(cli_input *in, nock_error *err) {
    enum { BATCHES_BETWEEN_LOOKS = 256, MANY_ROWS = 1024 };
    if (!in->batches) show_progress(in);
    nock_batch *batch = nock_stream_next(in->stream, err);
    if (!batch) return NULL;
    int64_t length = nock_batch_length(batch);
    if (++in->batches % BATCHES_BETWEEN_LOOKS == 1 || length >= MANY_ROWS || input_may_wait(in))
        show_progress(in);
    in->rows = length < INT64_MAX - in->rows ? in->rows + length : INT64_MAX;
    return batch;
}

bool input_may_wait(const cli_input *in) {
    nock_progress now = nock_stream_progress(in->stream);
    return now.is_live && !(is_standard(in->files[now.input]) && standard_input_has_bytes());
}

void input_close(cli_input *in) {
    nock_stream_release(in->stream);
    in->stream = NULL;
    in->schema = NULL;
}
