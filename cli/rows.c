/* head, tail and cat. */
#include "commands.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_ROWS = 10 };

/* A printer with its own error, so that the rows before a fault in the input still come out. */
typedef struct display {
    nock_printer *printer;
    bool is_file, has_rows, is_flushed;
    int64_t formulas;
    nock_error err;
} display;

nock_sink sink_for(const char *path) {
    if (!is_standard(path)) return nock_sink_path(path);
    nock_sink sink = nock_sink_fd(STDOUT_FILENO);
    sink.name = STANDARD_OUTPUT;
    return sink;
}

static void display_open(display *d, input *in, const settings *s, const char *path) {
    *d = (display){.is_file = !is_standard(path), .is_flushed = true};
    nock_text_options text = s->text;
    text.terminal = in->quiet = screen.is_terminal && !d->is_file;
    text.color = text.terminal && screen.has_color;
    text.formulas = &d->formulas;
    if (!s->has_form) text.form = text.terminal ? NOCK_TABLE : NOCK_JSON_LINES;
    struct stat status;
    text.terminal |= d->is_file && stat(path, &status) == 0 && S_ISCHR(status.st_mode);
    if (!text.width) text.width = d->is_file ? WIDEST_LINE : screen.width;
    /* What reads a pipe may be drawing on the same terminal. */
    in->quiet |= !d->is_file && lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
    if (in->schema) d->printer = nock_printer_open(sink_for(path), in->schema, &text, &d->err);
}

static void display_write(display *d, const nock_batch *batch) {
    if (!nock_batch_length(batch)) return;
    nock_printer_write(d->printer, batch, &d->err);
    d->has_rows = true;
    d->is_flushed = false;
}

static void display_flush(display *d) {
    if (!d->is_flushed && !d->is_file) nock_printer_flush(d->printer, &d->err);
    d->is_flushed = true;
}

/* `err` is the input's. */
static int display_close(display *d, nock_error *err) {
    if (err->code && (d->is_file || !d->has_rows))
        nock_printer_release(d->printer);
    else if (nock_printer_finish(d->printer, &d->err) && d->formulas)
        note("put ' before %s that a spreadsheet would run as a formula; --verbatim leaves them be",
             count_of(d->formulas, "field").text);
    int output_status = report(&d->err), status = report(err);
    return status ? status : output_status;
}

/* Rows from a pipe are shown before waiting for more. */
static void display_rest(display *d, input *in, nock_error *err) {
    for (nock_batch *batch; !d->err.code && (batch = input_next(in, err));) {
        display_write(d, batch);
        nock_batch_release(batch);
        struct pollfd more = {.fd = STDIN_FILENO, .events = POLLIN};
        if (input_is_live(in) && (!is_standard(in->files[in->current]) || poll(&more, 1, 0) < 1))
            display_flush(d);
    }
}

int print_input(input *in, settings *s, const char *path, nock_error *err) {
    display d;
    display_open(&d, in, s, path);
    display_rest(&d, in, err);
    input_close(in);
    return display_close(&d, err);
}

int run_cat(settings *s) {
    nock_error err = {0};
    input in;
    input_open(&in, s, s->files, s->file_count, &err);
    return print_input(&in, s, "-", &err);
}

int run_head(settings *s) {
    nock_error err = {0};
    int64_t count = s->count < 0 ? DEFAULT_ROWS : s->count;
    input in;
    if (input_open(&in, s, s->files, 1, &err) && (in.rows.start < 0 || in.rows.stop < 0))
        input_resolve_rows(&in, &err);
    if (!err.code && in.rows.stop - in.rows.start > count) in.rows.stop = in.rows.start + count;
    return print_input(&in, s, "-", &err);
}

/* The fewest batches that hold the last `wanted` rows so far. */
typedef struct kept {
    nock_batch *batch;
    struct kept *next;
} kept;

typedef struct tail {
    display display;
    kept *first, *last;
    int64_t wanted, rows;
    bool has_caught_up; /* with a recording, whose rows are printed as they come from then on */
} tail;

static void drop_first(tail *t) {
    kept *first = t->first;
    t->first = first->next;
    t->rows -= nock_batch_length(first->batch);
    nock_batch_release(first->batch);
    free(first);
}

static void keep(tail *t, const nock_batch *batch) {
    if (!nock_batch_length(batch)) return;
    kept *entry = allocate(1, sizeof *entry);
    entry->batch = nock_batch_retain(batch);
    *(t->first ? &t->last->next : &t->first) = entry;
    t->last = entry;
    t->rows += nock_batch_length(batch);
    while (t->first && t->rows - nock_batch_length(t->first->batch) >= t->wanted) drop_first(t);
}

static void display_kept(tail *t) {
    for (; t->first; drop_first(t)) {
        int64_t early = t->rows > t->wanted ? t->rows - t->wanted : 0;
        const nock_batch *batch = t->first->batch;
        nock_batch *rest =
            nock_batch_slice(batch, early, nock_batch_length(batch) - early, &t->display.err);
        display_write(&t->display, rest);
        nock_batch_release(rest);
    }
}

/* Waits a moment, unless whatever reads the output has gone. */
static bool wait_for_rows(void *context) {
    tail *t = context;
    t->has_caught_up = true;
    display_kept(t);
    display_flush(&t->display);
    struct pollfd output = {.fd = STDOUT_FILENO};
    return !t->display.err.code && poll(&output, 1, 50) < 1;
}

/* A recording that ends at a whole batch can be counted, which spares decoding its early rows. */
static int64_t rows_so_far(const settings *s) {
    nock_error unfinished = {0};
    nock_reader *reader = nock_reader_open(nock_source_path(s->files[0]), &s->read, &unfinished);
    int64_t rows = nock_reader_row_count(reader, &unfinished);
    nock_reader_release(reader);
    return rows;
}

static void skip_to_last_rows(input *in, const settings *s, int64_t wanted, nock_error *err) {
    if (!s->has_rows) {
        in->rows = wanted ? (nock_row_range){-wanted, INT64_MAX} : (nock_row_range){0, 0};
    } else if (input_resolve_rows(in, err) && in->rows.stop - in->rows.start > wanted) {
        in->rows.start = in->rows.stop - wanted;
    }
}

int run_tail(settings *s) {
    nock_error err = {0};
    tail t = {.display.is_flushed = true, .wanted = s->count < 0 ? DEFAULT_ROWS : s->count};
    bool follows_file = s->follow && can_open_twice(s->files[0]);
    if (follows_file) {
        int64_t rows = s->has_rows ? 0 : rows_so_far(s);
        if (rows > t.wanted) s->rows.start = rows - t.wanted;
        s->read.follow = wait_for_rows;
        s->read.follow_context = &t;
    }
    input in;
    input_open(&in, s, s->files, 1, &err);
    display_open(&t.display, &in, s, "-");
    if (s->follow && !follows_file && input_is_live(&in)) {
        display_rest(&t.display, &in, &err);
    } else {
        if (!follows_file && !input_is_live(&in)) skip_to_last_rows(&in, s, t.wanted, &err);
        bool needs_ring = follows_file || input_is_live(&in);
        for (nock_batch *batch; !t.display.err.code && (batch = input_next(&in, &err));) {
            if (needs_ring && !t.has_caught_up)
                keep(&t, batch);
            else
                display_write(&t.display, batch);
            nock_batch_release(batch);
        }
        display_kept(&t);
    }
    input_close(&in);
    return display_close(&t.display, &err);
}
