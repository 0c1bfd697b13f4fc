/* convert and recover, and the care that both take of OUT. */
#include "commands.h"

#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool ends_with(const char *path, const char *ending) {
    size_t size = strlen(path), ending_size = strlen(ending);
    return size >= ending_size && strcasecmp(path + size - ending_size, ending) == 0;
}

/* Standard output may be a regular file that the shell has just made, under any of its names. */
static const char *output_path(settings *s) {
    const char *path = s->files[s->file_count - 1];
    bool by_name = strcmp(path, "/dev/stdout") == 0 || strcmp(path, "/dev/fd/1") == 0;
    if (!s->write.framing && !s->write.append && (by_name || is_standard(path)))
        s->write.framing = by_name ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM;
    return by_name ? "-" : path;
}

static bool is_among_inputs(const settings *s, const struct stat *out) {
    for (int i = 0; i < s->file_count - 1; i++) {
        struct stat in;
        int failed = is_standard(s->files[i]) ? fstat(STDIN_FILENO, &in) : stat(s->files[i], &in);
        if (!failed && in.st_dev == out->st_dev && in.st_ino == out->st_ino) return true;
    }
    return false;
}

/* `refusal` says why OUT must not be an input, or is NULL if it may. */
static bool check_output(const settings *s, const char *path, const char *refusal,
                         nock_error *err) {
    struct stat out;
    bool is_stdout = is_standard(path);
    if ((is_stdout ? fstat(STDOUT_FILENO, &out) : stat(path, &out)) != 0 || !S_ISREG(out.st_mode))
        return true;
    if (is_among_inputs(s, &out)) {
        if (is_stdout) return nock_fail(err, NOCK_MISUSE, "standard output is also an input");
        return !refusal || nock_fail(err, NOCK_MISUSE, "%s is also an input, %s", path, refusal);
    }
    return is_stdout || s->force || s->write.append ||
           nock_fail(err, NOCK_MISUSE, "%s exists; --force replaces it", path);
}

static bool check_arrow_output(const settings *s, const char *path, nock_error *err) {
    static const char *const others[] = {".parquet", ".json", ".tsv",   ".gz",
                                         ".csv",     ".zst",  ".jsonl", ".ndjson"};
    struct stat out, terminal;
    if (screen.is_terminal && (is_standard(path) || strcmp(path, "/dev/tty") == 0 ||
                               (stat(path, &out) == 0 && fstat(STDOUT_FILENO, &terminal) == 0 &&
                                S_ISCHR(out.st_mode) && out.st_rdev == terminal.st_rdev)))
        return nock_fail(err, NOCK_MISUSE,
                         "Arrow is binary and the output is a terminal; redirect it, or use cat");
    if (s->write.append && is_standard(path))
        return nock_fail(err, NOCK_MISUSE, "--append needs the path of a file");
    for (size_t i = 0; i < sizeof others / sizeof *others && !s->write.framing; i++)
        if (ends_with(path, others[i]))
            return nock_fail(err, NOCK_MISUSE,
                             "%s would hold Arrow, not %s; --framing writes it under that name",
                             path, others[i] + 1);
    return true;
}

static void choose_text_form(settings *s, const char *path) {
    bool is_csv = ends_with(path, ".csv");
    if (s->has_form || !(is_csv || ends_with(path, ".jsonl") || ends_with(path, ".ndjson"))) return;
    s->has_form = true;
    s->text.form = is_csv ? NOCK_CSV : NOCK_JSON_LINES;
}

static void write_input(input *in, const settings *s, const char *path, nock_error *err) {
    nock_write_options options = s->write;
    if (!options.append) options.footer_metadata = nock_reader_footer_metadata(in->reader);
    /* Neither a file that is appended to nor a pipe can be taken back as a whole. */
    if (options.append || is_standard(path)) input_check_schemas(in, err);
    nock_writer *writer = nock_writer_open(sink_for(path), in->schema, &options, err);
    int64_t torn = nock_writer_torn_bytes(writer);
    for (nock_batch *batch; (batch = input_next(in, err)); nock_batch_release(batch))
        nock_writer_write(writer, batch, err);
    if (nock_writer_finish(writer, err) && torn)
        note("%s: cut off %s of a torn batch before appending", path, count_of(torn, "byte").text);
}

int run_convert(settings *s) {
    nock_error err = {0};
    const char *path = output_path(s);
    choose_text_form(s, path);
    if (s->has_form && s->arrow_option)
        nock_fail(&err, NOCK_MISUSE, "--%s is for Arrow output, not text", s->arrow_option);
    if (!s->has_form) check_arrow_output(s, path, &err);
    check_output(s, path, s->write.append ? "and cannot be appended to itself" : NULL, &err);
    if (err.code) return report(&err);

    input in;
    input_open(&in, s, s->files, s->file_count - 1, &err);
    if (s->has_form) return print_input(&in, s, path, &err);
    write_input(&in, s, path, &err);
    input_close(&in);
    return report(&err);
}

int run_recover(settings *s) {
    nock_error err = {0};
    const char *path = output_path(s);
    nock_recovery saved = {0};
    check_arrow_output(s, path, &err);
    check_output(s, path, "which recovery never changes", &err);
    progress_show(-1, 0);
    if (!nock_recover(input_source(s->files[0], &err), sink_for(path), &s->write, &saved, &err))
        return report(&err);
    progress_clear();
    FILE *to = is_standard(path) ? stderr : stdout;
    fprintf(to, "saved %s in %s; %s not saved", count_of(saved.rows, "row").text,
            count_of(saved.batches, "batch").text, count_of(saved.lost_bytes, "byte").text);
    if (saved.lost_batches)
        fprintf(to, ", with %s damaged or of another schema",
                count_of(saved.lost_batches, "batch").text);
    fputc('\n', to);
    return STATUS_OK;
}
