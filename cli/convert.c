/* convert and recover, and the care that both take of OUT. */
#include "commands.h"

static const char *output_path(const settings *s) { return s->files[s->file_count - 1]; }

static bool is_also_an_input(const settings *s) {
    for (int i = 0; i < s->file_count - 1; i++)
        if (is_same_regular_file(input_file(s->files[i]), output_file(output_path(s)))) return true;
    return false;
}

/* In place, the file keeps the type that its content shows, whatever its name. */
static void keep_file_type(settings *s, nock_error *err) {
    nock_read_options options = storage_options(s);
    nock_reader *reader = open_reader(output_path(s), &options, err);
    s->write.file_type = nock_reader_file_type(reader);
    nock_reader_release(reader);
}

/* What the options leave open stays as the file has it. */
static void keep_layout(settings *s, nock_error *err) {
    if (s->write.framing && s->write.compression) return;
    nock_read_options options = storage_options(s);
    nock_reader *reader = open_reader(output_path(s), &options, err);
    nock_file_info info;
    if (nock_reader_inspect(reader, &info, NULL, err) &&
        strcmp(nock_reader_file_type(reader), s->output_type) == 0) {
        if (!s->write.framing && is_arrow(s->output_type)) s->write.framing = info.framing;
        if (!s->write.compression) s->write.compression = info.compression;
    }
    nock_reader_release(reader);
}

/* The columns of the file to append to. What is wrong with that is for the writer to say. */
static nock_schema *target_schema(const char *path) {
    if (regular_file_size(output_file(path)) <= 0) return NULL;
    nock_read_options options = {.file_type = "arrow"};
    nock_reader *reader = nock_reader_open(nock_source_path(path), &options, &(nock_error){0});
    nock_schema *schema = nock_schema_retain(nock_reader_schema(reader));
    nock_reader_release(reader);
    return schema;
}

int run_convert(settings *s) {
    nock_error err = {0};
    const char *path = s->output = output_path(s);
    bool in_place = is_also_an_input(s);
    /* Text would lose its spellings and title rows, so it gets no such favour. */
    bool is_text = input_text_type(s, path) != NULL;
    if (in_place && !is_text && !s->write.file_type && !is_standard(path)) keep_file_type(s, &err);
    cli_output out;
    output_choose(&out, s, path, &err);
    if (s->write.append && out.is_standard)
        nock_fail(&err, NOCK_MISUSE, "--append needs the path of a file");

    if (in_place && out.is_standard_file)
        nock_fail(&err, NOCK_MISUSE, "standard output is also an input");
    if (in_place && s->write.append)
        nock_fail(&err, NOCK_MISUSE, "%s is also an input, and cannot be appended to itself", path);
    bool is_sole_input =
        in_place && !is_text && s->file_count == 2 && is_same_name(s->files[0], path);
    out.sink.must_be_new = !s->force && !s->write.append && !is_sole_input;

    /* Rows that another writer added between the reading and the replacing would be lost. */
    nock_lock *lock = NULL;
    if (!out.sink.must_be_new && !s->write.append && !out.is_standard)
        out.sink.lock = lock = nock_lock_take(path, &err);
    if (lock && in_place && !out.is_text) keep_layout(s, &err);

    cli_input in;
    nock_schema *target = s->write.append && !err.code ? target_schema(path) : NULL;
    s->beside = before_renaming(target, s, NULL, &err);
    input_open(&in, s, s->files, s->file_count - 1, &err);
    nock_schema_release(s->beside);
    nock_schema_release(target);
    if (in.list.had_output && s->write.append)
        nock_fail(&err, NOCK_MISUSE, "%s lies in an input folder, whose rows it may hold already",
                  path);
    else if (in.list.had_output && s->force)
        note("%s lies in an input folder; it is replaced, and not read", out.sink.name);
    if (!err.code) output_open(&out, &in, s);
    output_drain(&out, &in, &err);
    int status = output_close(&out, &in, &err);
    nock_lock_release(lock);
    return status;
}

int run_recover(settings *s) {
    nock_error err = {0};
    cli_output out;
    output_choose(&out, s, output_path(s), &err);
    out.sink.must_be_new = !s->force;
    if (is_also_an_input(s))
        nock_fail(&err, NOCK_MISUSE, "%s is also an input, which recovery never changes",
                  out.sink.name);
    progress_show(-1, 0);
    nock_recovery saved = {0};
    if (!nock_recover(input_source(s->files[0], &err), out.sink, &s->write, &saved, &err))
        return report(&err);
    progress_clear();
    FILE *to = out.is_standard_file ? stderr : stdout;
    fprintf(to, "saved %s in %s; %s not saved", count_of(saved.rows, "row").text,
            count_of(saved.batches, "batch").text, count_of(saved.lost_bytes, "byte").text);
    if (saved.lost_batches)
        fprintf(to, ", with %s damaged or of another schema",
                count_of(saved.lost_batches, "batch").text);
    fputc('\n', to);
    return STATUS_OK;
}
