/* head, tail and cat. */
#include "commands.h"

enum { DEFAULT_ROWS = 10, FOLLOW_MILLISECONDS = 50 };

static int64_t rows_wanted(const settings *s) { return s->count < 0 ? DEFAULT_ROWS : s->count; }

/* Prints the rows of the settings, of which `part` is cut out. */
static int print_rows(settings *s, cli_output *out, nock_row_range part, nock_error *err) {
    if (!s->write.file_type) s->write.file_type = screen.is_terminal ? "table" : "jsonl";
    cli_input in;
    output_choose(out, s, "-", err);
    input_open(&in, s, s->files, s->file_count, err);
    in.stream = nock_stream_slice(in.stream, part, err);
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
    if ((s->rows.start < 0 || s->rows.stop < 0) && can_open_twice(s, s->files[0]))
        s->rows = resolved_rows(s, s->files[0], &err);
    if (s->rows.start >= 0 && s->rows.stop >= 0 && s->rows.stop - s->rows.start > wanted)
        s->rows.stop = s->rows.start + wanted;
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

/* Of a file that may end in the middle of a batch. No column is read, and a fault is left for the
 * reading that follows to report. */
static int64_t rows_so_far(const settings *s) {
    nock_error err = {0};
    nock_read_options options = {.columns = (const char *[]){NULL},
                                 .rows = &s->rows,
                                 .ending = s->read.ending,
                                 .limits = s->read.limits,
                                 .follow = never_wait};
    nock_stream *stream = nock_read(input_source(s->files[0], &err), &options, &err);
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        rows += nock_batch_length(batch) < INT64_MAX - rows ? nock_batch_length(batch) : 0;
    nock_stream_release(stream);
    return rows;
}

int run_tail(settings *s) {
    nock_error err = {0};
    cli_output out = {0};
    int64_t wanted = rows_wanted(s);
    nock_row_range all = {0, INT64_MAX},
                   last = wanted ? (nock_row_range){-wanted, INT64_MAX} : (nock_row_range){0, 0};
    if (!can_open_twice(s, s->files[0])) return print_rows(s, &out, s->follow ? all : last, &err);
    if (s->follow) {
        if (s->rows.start < 0 || s->rows.stop < 0)
            nock_fail(&err, NOCK_MISUSE, "rows cannot be counted from the end of a growing file");
        int64_t rows = err.code ? 0 : rows_so_far(s);
        if (rows > wanted) s->rows.start += rows - wanted;
        s->read.follow = wait_for_rows;
        s->read.follow_context = &out;
    } else if (s->has_rows) {
        s->rows = resolved_rows(s, s->files[0], &err);
        if (!err.code && s->rows.stop - s->rows.start > wanted)
            s->rows.start = s->rows.stop - wanted;
    } else {
        s->rows = last;
    }
    return print_rows(s, &out, all, &err);
}
