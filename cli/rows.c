/* head, tail and cat. */
#include "commands.h"

enum { DEFAULT_ROWS = 10, SAMPLE_ROWS = 1000, FOLLOW_MILLISECONDS = 50 };

static int64_t rows_wanted(const settings *s) { return s->count < 0 ? DEFAULT_ROWS : s->count; }

/* Prints the rows of the settings, of which `part` is cut out. */
static int print_rows(settings *s, cli_output *out, nock_row_range part, nock_error *err) {
    if (!s->write.file_type) s->write.file_type = screen.is_terminal ? "table" : "jsonl";
    cli_input in;
    output_choose(out, s, "-", err);
    input_open(&in, s, s->files, s->file_count, err);
    input_adapt(&in, nock_stream_slice(in.stream, part, err));
    output_open(out, &in, s);
    output_drain(out, &in, err);
    return output_close(out, &in, err);
}

int run_cat(settings *s) {
    cli_output out;
    return print_rows(s, &out, (nock_row_range){0, INT64_MAX}, &(nock_error){0});
}

/* Narrowing the settings' rows, where they are known, spares reading the others. */
int run_head(settings *s) {
    nock_error err = {0};
    int64_t wanted = rows_wanted(s);
    if ((s->rows.start < 0 || s->rows.stop < 0) && can_open_twice(s, s->files, s->file_count))
        s->rows = resolved_rows(s, s->files, s->file_count, &err);
    if (!s->read.where && s->rows.start >= 0 && s->rows.stop >= 0 &&
        s->rows.stop - s->rows.start > wanted)
        s->rows.stop = s->rows.start + wanted;
    /* A pipe may be slow to give more rows than are shown. */
    int64_t least = can_open_twice(s, s->files, s->file_count) ? SAMPLE_ROWS : 1;
    if (s->rows.start >= 0 && s->rows.stop >= 0 && s->rows.stop < INT64_MAX)
        s->parsing.sample_rows = s->rows.stop > least ? s->rows.stop : least;
    cli_output out;
    return print_rows(s, &out, (nock_row_range){0, wanted}, &err);
}

static bool wait_for_rows(void *context) {
    cli_output *out = context;
    output_flush(out);
    return !out->err.code && wait_while_output_is_read(FOLLOW_MILLISECONDS);
}

static bool never_wait(void *context) {
    (void)context;
    return false;
}

/* Of a file that may end in the middle of a batch. Only a condition's columns are read, and a fault
 * is left for the reading that follows to report. */
static int64_t rows_so_far(const settings *s) {
    nock_error err = {0};
    nock_read_options options = storage_options(s);

    options.rows = &s->rows;
    options.where = s->read.where;
    options.follow = never_wait;
    nock_stream *stream = nock_read(input_source(s->files[0], &err), &options, &err);
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        rows = add_rows(rows, nock_batch_length(batch));
    nock_stream_release(stream);
    return rows;
}

static int follow(settings *s) {
    nock_error err = {0};
    cli_output out = {0};
    nock_row_range part = {0, INT64_MAX};
    if (s->file_count > 1 || is_folder(s->files[0]))
        nock_fail(&err, NOCK_MISUSE, "--follow takes one file");
    if (!can_open_twice(s, s->files, 1)) return print_rows(s, &out, part, &err);
    if (s->rows.start < 0 || s->rows.stop < 0)
        nock_fail(&err, NOCK_MISUSE, "rows cannot be counted from the end of a growing file");
    int64_t skipped = err.code ? 0 : rows_so_far(s) - rows_wanted(s);
    if (skipped > 0) *(s->read.where ? &part.start : &s->rows.start) += skipped;
    s->read.follow = wait_for_rows;
    s->read.follow_context = &out;
    return print_rows(s, &out, part, &err);
}

int run_tail(settings *s) {
    if (s->follow) return follow(s);
    nock_error err = {0};
    cli_output out;
    int64_t wanted = rows_wanted(s);
    nock_row_range last = wanted ? (nock_row_range){-wanted, INT64_MAX} : (nock_row_range){0, 0};
    if (s->read.where || !can_open_twice(s, s->files, s->file_count))
        return print_rows(s, &out, last, &err);
    if (s->has_rows) {
        s->rows = resolved_rows(s, s->files, s->file_count, &err);
        if (!err.code && s->rows.stop - s->rows.start > wanted)
            s->rows.start = s->rows.stop - wanted;
    } else {
        s->rows = last;
    }
    return print_rows(s, &out, (nock_row_range){0, INT64_MAX}, &err);
}
