#include "input.h"

#include "progress.h"
#include "terminal.h"

#include <stdlib.h>

bool is_standard(const char *file) { return strcmp(file, "-") == 0; }

const char *input_name(const char *file) { return is_standard(file) ? "standard input" : file; }

nock_source input_source(const char *file, nock_error *err) {
    if (!is_standard(file))
        return may_map_inputs() ? nock_source_mapped(file) : nock_source_path(file);
    if (is_terminal(STANDARD_INPUT_FD))
        nock_fail(err, NOCK_MISUSE, "standard input is a terminal; name a file, or pipe one in");
    nock_source source = nock_source_fd(STANDARD_INPUT_FD);
    source.name = input_name(file);
    return source;
}

const char *input_text_type(const settings *s, const char *file) {
    return nock_source_text_type(nock_source_path(file), &s->read);
}

nock_read_options storage_options(const settings *s) {
    static const char *const no_columns[] = {NULL};
    return (nock_read_options){.columns = no_columns,
                               .ending = s->read.ending,
                               .threads = s->read.threads,
                               .limits = s->read.limits,
                               .drop_metadata = s->read.drop_metadata,
                               .file_type = s->read.file_type,
                               .text = s->read.text,
                               .schema = s->read.schema};
}

nock_reader *open_reader(const char *file, const nock_read_options *options, nock_error *err) {
    return nock_reader_open(input_source(file, err), options, err);
}

/* Reading to the first end marker moves standard input on, even if it is a file. */
bool can_open_twice(const settings *s, char **operands, int count) {
    for (int i = 0; i < count; i++) {
        const char *file = operands[i];
        bool is_regular = regular_file_size(input_file(file)) >= 0;
        if (is_standard(file) ? !is_regular || s->read.ending == NOCK_END_AT_MARKER
                              : !is_regular && file_exists(file) && !is_folder(file))
            return false;
    }
    return true;
}

int64_t stored_rows(const settings *s, char **operands, int count, nock_error *err) {
    nock_read_options options = storage_options(s);
    file_list list;
    int64_t total = 0;
    find_files(&list, operands, count, s->output, err);
    for (int i = 0; i < list.count && !err->code; i++) {
        nock_reader *reader = open_reader(list.files[i].path, &options, err);
        int64_t rows = nock_reader_row_count(reader, err);
        if (!err->code) total = add_rows(total, rows);
        nock_reader_release(reader);
    }
    file_list_free(&list);
    return total;
}

nock_row_range resolved_rows(const settings *s, char **operands, int count, nock_error *err) {
    if (!can_open_twice(s, operands, count))
        nock_fail(err, NOCK_NOT_SEEKABLE, "%s: rows cannot be counted from the end of a pipe",
                  input_name(operands[0]));
    int64_t total = stored_rows(s, operands, count, err);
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

void input_adapt(cli_input *in, nock_stream *stream) {
    in->stream = stream;
    in->schema = nock_stream_schema(stream);
}

static bool is_only_in(const nock_schema *other, const nock_schema *schema, const char *name) {
    return other && nock_schema_lookup(other, nock_string(name), NULL) >= 0 &&
           nock_schema_lookup(schema, nock_string(name), NULL) < 0;
}

static void rename_columns(cli_input *in, const settings *s, const nock_schema *other,
                           nock_error *err) {
    for (const renaming *r = s->renames; r < s->renames + s->rename_count && in->stream; r++)
        if (!is_only_in(other, in->schema, r->from))
            input_adapt(in, nock_stream_rename(in->stream, r->from, r->to, err));
}

nock_schema *before_renaming(const nock_schema *schema, const settings *s, const nock_schema *own,
                             nock_error *err) {
    if (!schema) return NULL;
    int64_t count = nock_schema_field_count(schema);
    nock_field *fields = allocate((size_t)count + 1, sizeof *fields);
    for (int64_t i = 0; i < count; i++) {
        nock_field *field = &fields[i];
        *field = *nock_schema_field(schema, i);
        for (int k = s->rename_count - 1; k >= 0; k--) {
            const renaming *r = &s->renames[k];
            if (own && !is_only_in(own, schema, r->from) && !is_only_in(schema, own, r->from))
                continue;
            const char *name = strcmp(field->name, r->to) == 0     ? r->from
                               : strcmp(field->name, r->from) == 0 ? r->to
                                                                   : NULL;
            if (name) field->name_size = (int64_t)strlen(field->name = name);
        }
    }
    nock_schema *before = nock_schema_create(fields, count, NULL, err);
    free(fields);
    return before;
}

void input_reshape(cli_input *in, const settings *s, const nock_schema *other, nock_error *err) {
    const char **dropped = allocate((size_t)s->dropped_count + 1, sizeof *dropped),
               **next = dropped;
    for (int i = 0; i < s->dropped_count && in->stream; i++)
        if (!is_only_in(other, in->schema, s->dropped[i])) *next++ = s->dropped[i];
    if (*dropped) input_adapt(in, nock_stream_drop(in->stream, dropped, err));
    free(dropped);
    rename_columns(in, s, other, err);
}

static bool is_delimited(const char *type) {
    return type && (strcmp(type, "csv") == 0 || strcmp(type, "tsv") == 0);
}

static bool is_text(const char *type) { return type != NULL; }

static bool reads_any(const settings *s, const file_list *list, bool (*is_wanted)(const char *)) {
    for (int i = 0; i < list->count; i++)
        if (is_wanted(input_text_type(s, list->files[i].path))) return true;
    return false;
}

/* An option that would have no effect is a mistake, and so is one that may be meant for two sides.
 */
static void check_text_options(const settings *s, const file_list *list, nock_error *err) {
    const char *type = s->output_type;
    bool reads = reads_any(s, list, is_delimited), writes = is_delimited(type);
    if (type && !reads && !writes &&
        (s->no_header || (s->null_count && !reads_any(s, list, is_text))))
        nock_fail(err, NOCK_MISUSE, "%s is for CSV and TSV, but no input is, and the output is %s",
                  s->no_header ? "--no-header" : "--null", type);
    if (reads && writes && s->no_header == EITHER_SIDE)
        nock_fail(
            err, NOCK_MISUSE,
            "both sides are CSV or TSV; say --no-header=in, --no-header=out or --no-header=both");
    if (type && !writes && s->text.line_end && strncmp(type, "json", 4) != 0)
        nock_fail(err, NOCK_MISUSE,
                  "--line-end is for --to csv, tsv and jsonl, but the output is %s", type);
}

bool input_open(cli_input *in, const settings *s, char **operands, int count, nock_error *err) {
    *in = (cli_input){0};
    if (!find_files(&in->list, operands, count, s->output, err)) return false;
    check_text_options(s, &in->list, err);
    nock_source *sources = allocate((size_t)in->list.count, sizeof *sources);
    for (int i = 0; i < in->list.count; i++) {
        sources[i] = input_source(in->list.files[i].path, err);
        sources[i].partition = in->list.files[i].partition;
    }
    nock_read_options options = s->read;
    options.rows = &s->rows;
    /* From JSON to CSV, --null is for the output alone, so that the string "NA" stays one. */
    nock_text_input_options parsing = s->parsing;
    if (s->null_count && is_delimited(s->output_type) && !reads_any(s, &in->list, is_delimited))
        parsing.nulls = NULL;
    options.text = &parsing;
    nock_chain_options chaining = {.drop_metadata = s->write.drop_metadata,
                                   .lazy = !s->keeps_metadata,
                                   .unify = s->unify,
                                   .beside = s->beside,
                                   .drop_columns = s->dropped_count ? s->dropped : NULL,
                                   .left_out = s->write.append ? NULL : note_left_out};
    input_adapt(in, nock_read_all(sources, in->list.count, &options, &chaining, err));
    free(sources);
    rename_columns(in, s, NULL, err);
    return in->stream != NULL;
}

const found_file *input_now(const cli_input *in) {
    return &in->list.files[nock_stream_progress(in->stream).input];
}

/* The position is at the end of the batch in hand, which says nothing if that is the only one. */
static void show_progress(const cli_input *in) {
    if (!in->stream || in->quiet || !screen.may_draw_progress) return;
    nock_progress now = nock_stream_progress(in->stream);
    int64_t size = regular_file_size(input_file(input_now(in)->path));
    double part = size > 0 ? (double)now.position / (double)size : 0;
    bool is_known =
        in->list.count > 1 || (part > 0 && part <= 1 && (part < 0.99 || in->batches > 1));
    if (part > 1) part = 1; /* the position is in decompressed text */
    progress_show(is_known ? ((double)now.input + part) / in->list.count : -1, in->rows);
}

nock_batch *input_next(cli_input *in, nock_error *err) {
    enum { BATCHES_BETWEEN_LOOKS = 256, MANY_ROWS = 1024 };
    if (!in->batches) show_progress(in);
    nock_batch *batch = nock_stream_next(in->stream, err);
    if (!batch) return NULL;
    int64_t length = nock_batch_length(batch);
    if (++in->batches % BATCHES_BETWEEN_LOOKS == 1 || length >= MANY_ROWS || input_may_wait(in))
        show_progress(in);
    in->rows = add_rows(in->rows, length);
    return batch;
}

bool input_may_wait(const cli_input *in) {
    nock_progress now = nock_stream_progress(in->stream);
    return now.is_live && !(is_standard(input_now(in)->path) && standard_input_has_bytes());
}

void input_close(cli_input *in) {
    nock_stream_release(in->stream);
    input_adapt(in, NULL);
    file_list_free(&in->list);
}
