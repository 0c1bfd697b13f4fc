#include "input.h"

#include "progress.h"
#include "terminal.h"

#include <sys/stat.h>
#include <unistd.h>

bool is_standard(const char *file) { return strcmp(file, "-") == 0; }

const char *input_name(const char *file) { return is_standard(file) ? "standard input" : file; }

nock_source input_source(const char *file, nock_error *err) {
    if (!is_standard(file)) return nock_source_mapped(file);
    if (isatty(STDIN_FILENO))
        nock_fail(err, NOCK_MISUSE, "standard input is a terminal; name a file, or pipe one in");
    nock_source source = nock_source_fd(STDIN_FILENO);
    source.name = input_name(file);
    return source;
}

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err) {
    return nock_reader_open(input_source(file, err), options, err);
}

/* The size of a regular file, or -1. */
static int64_t size_on_disk(const char *file) {
    struct stat status;
    int failed = is_standard(file) ? fstat(STDIN_FILENO, &status) : stat(file, &status);
    return !failed && S_ISREG(status.st_mode) ? status.st_size : -1;
}

bool can_open_twice(const char *file) {
    return !is_standard(file) && (size_on_disk(file) >= 0 || access(file, F_OK) != 0);
}

static nock_reader *open_matching(const input *in, int i, nock_error *err) {
    nock_reader *reader = open_reader(in->files[i], in->options, err);
    if (!reader || !in->schema || nock_schema_expect(in->schema, nock_reader_schema(reader), err))
        return reader;
    nock_error_prefix(err, "%s has another schema than %s", input_name(in->files[i]),
                      input_name(in->files[0]));
    nock_reader_release(reader);
    return NULL;
}

static bool open_current(input *in, nock_error *err) {
    in->reader = open_matching(in, in->current, err);
    in->file_bytes = size_on_disk(in->files[in->current]);
    return in->reader != NULL;
}

bool input_open(input *in, const settings *s, char **files, int count, nock_error *err) {
    *in = (input){.options = &s->read, .files = files, .file_count = count, .rows = s->rows};
    if (!open_current(in, err)) return false;
    in->schema = nock_schema_retain(nock_reader_schema(in->reader));
    return true;
}

bool input_check_schemas(const input *in, nock_error *err) {
    for (int i = 1; i < in->file_count && !err->code; i++)
        if (can_open_twice(in->files[i])) nock_reader_release(open_matching(in, i, err));
    return !err->code;
}

static int64_t resolve_bound(int64_t bound, int64_t total) {
    if (bound < 0) return bound < -total ? 0 : total + bound;
    return bound < total ? bound : total;
}

bool input_resolve_rows(input *in, nock_error *err) {
    int64_t total = 0;
    for (int i = 0; i < in->file_count && !err->code; i++) {
        if (i ? !can_open_twice(in->files[i]) : input_is_live(in))
            return nock_fail(err, NOCK_MISUSE, "%s: rows cannot be counted from the end of a pipe",
                             input_name(in->files[i]));
        nock_reader *reader = i ? open_matching(in, i, err) : in->reader;
        int64_t rows = nock_reader_row_count(reader, err);
        total = rows < INT64_MAX - total ? total + rows : INT64_MAX;
        if (i) nock_reader_release(reader);
    }
    if (err->code) return false;
    in->rows.start = resolve_bound(in->rows.start, total);
    in->rows.stop = resolve_bound(in->rows.stop, total);
    if (in->rows.stop < in->rows.start) in->rows.stop = in->rows.start;
    return true;
}

/* A lone input leaves the range to its reader. Of several, each must tell how many rows it has, so
 * a pipe gives them all and input_next() drops those before the start. */
static bool start_stream(input *in, nock_error *err) {
    bool is_last = in->current + 1 == in->file_count;
    if (!is_last && (in->rows.start < 0 || in->rows.stop < 0)) input_resolve_rows(in, err);
    nock_row_range range = {in->rows.start - in->position, in->rows.stop - in->position};
    if (in->current && range.start < 0) range.start = 0;
    if (range.start > 0 && !is_last) {
        int64_t rows = input_is_live(in) ? 0 : nock_reader_row_count(in->reader, err);
        if (rows < range.start) range.start = rows;
    }
    in->position += range.start > 0 ? range.start : 0;
    bool is_whole = range.start == 0 && in->rows.stop == INT64_MAX;
    in->stream = nock_reader_stream(in->reader, is_whole ? NULL : &range, err);
    return in->stream != NULL;
}

static void close_current(input *in) {
    nock_stream_release(in->stream);
    nock_reader_release(in->reader);
    in->stream = NULL;
    in->reader = NULL;
}

static nock_batch *next_of_any_file(input *in, nock_error *err) {
    while (in->reader && (in->stream || start_stream(in, err))) {
        nock_batch *batch = nock_stream_next(in->stream, err);
        if (batch || err->code) return batch;
        close_current(in);
        if (++in->current < in->file_count && in->position < in->rows.stop) open_current(in, err);
    }
    return NULL;
}

/* The position is at the end of the batch in hand, which says nothing if that is the only one. */
static void show_progress(const input *in) {
    if (in->quiet) return;
    double part = 0;
    if (in->file_bytes > 0 && in->stream)
        part = (double)nock_reader_position(in->reader) / (double)in->file_bytes;
    bool is_known = in->file_count > 1 || (part > 0 && (part < 0.99 || in->batches > 1));
    progress_show(is_known ? (in->current + part) / in->file_count : -1, in->delivered);
}

nock_batch *input_next(input *in, nock_error *err) {
    if (!in->batches) show_progress(in);
    for (nock_batch *batch; (batch = next_of_any_file(in, err)); nock_batch_release(batch)) {
        int64_t length = nock_batch_length(batch),
                early = in->rows.start > 0 ? in->rows.start - in->position : 0;
        in->position = length < INT64_MAX - in->position ? in->position + length : INT64_MAX;
        if (early > 0 && early >= length) continue;
        if (early > 0) {
            nock_batch *rest = nock_batch_slice(batch, early, length -= early, err);
            nock_batch_release(batch);
            batch = rest;
        }
        in->batches++;
        show_progress(in);
        in->delivered = length < INT64_MAX - in->delivered ? in->delivered + length : INT64_MAX;
        return batch;
    }
    return NULL;
}

bool input_is_live(const input *in) { return in->reader && !nock_reader_is_seekable(in->reader); }

void input_close(input *in) {
    close_current(in);
    nock_schema_release(in->schema);
    in->schema = NULL;
}
