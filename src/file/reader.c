/* Opening an input as its file type, and putting the adapters behind its scans. */
#include "file/reader.h"

#include "file/reading_types.h"
#include "file/types.h"
#include "stream/adapters.h"

#include <nock/format.h>

static const nock_schema *select_by_names(nock_reader *reader, const char *const *names,
                                          int64_t count, nock_error *err) {
    int64_t *indices = nock_alloc(count * (int64_t)sizeof *indices, err);
    const nock_schema *chosen = NULL;
    if (indices && nock_schema_find_all(reader->file->stored, names, count, indices, err))
        chosen = reader->methods->select(reader->file, indices, count, err);
    nock_free(indices);
    return chosen;
}

static const nock_schema *select_columns(nock_reader *reader, const nock_read_options *options,
                                         nock_error *err) {
    int64_t count = 0;
    while (options->columns && options->columns[count]) count++;
    if (options->columns) return select_by_names(reader, options->columns, count, err);
    if (!options->format) return reader->methods->select(reader->file, NULL, 0, err);
    const nock_schema *wanted = nock_format_stored_schema(options->format), *chosen = NULL;
    int64_t *indices = nock_match_columns(wanted, reader->file->stored, err);
    if (!err->code)
        chosen = reader->methods->select(reader->file, indices, wanted->type->field_count, err);
    nock_free(indices);
    return chosen;
}

static bool choose(nock_reader *reader, const nock_read_options *options, nock_error *err) {
    reader->rows = options->rows ? *options->rows : NOCK_ALL_ROWS;
    reader->chosen = select_columns(reader, options, err);
    reader->schema = nock_reading_schema(reader, reader->chosen, options, err);
    nock_cast_options casting = {
        .round = options->round, .zero_copy = options->zero_copy, .limits = options->limits};
    if (reader->schema && reader->schema != reader->chosen)
        reader->converter =
            nock_converter_for_choices(reader->chosen, reader->schema, &casting, err);
    return !err->code || nock_input_blame(reader->file->input, err);
}

static void open_file(nock_reader *reader, nock_source source, const nock_read_options *options,
                      nock_error *err) {
    nock_input input;
    if (options->follow && source.kind == NOCK_IO_MAPPED) source.kind = NOCK_IO_PATH;
    nock_input_open(&input, source, err);
    nock_window start = nock_window_on(&input);
    const nock_file_type *type = nock_file_type_of(&start, err);
    if (type && reader) {
        reader->methods = type->reader;
        reader->file = type->reader->open(&start, options, err);
    } else {
        nock_window_close(&start);
        nock_input_close(&input);
    }
    if (err->code && source.name) nock_error_prefix(err, "%s", source.name);
}

nock_reader *nock_reader_open(nock_source source, const nock_read_options *options,
                              nock_error *err) {
    static const nock_read_options defaults;
    if (err->code) source.name = NULL; /* an earlier error is not about this input */
    if (!options) options = &defaults;
    if (options->threads < 0) nock_fail(err, NOCK_MISUSE, "the thread count is negative");
    nock_reader *reader = nock_alloc_zeroed(1, sizeof *reader, err);
    open_file(reader, source, options, err);
    if (reader && reader->file && choose(reader, options, err)) return reader;
    nock_reader_release(reader);
    return NULL;
}

void nock_reader_release(nock_reader *reader) {
    if (!reader) return;
    nock_converter_release(reader->converter);
    nock_schema_release(reader->schema);
    nock_owner_release((nock_owner *)reader->file);
    nock_free(reader);
}

static bool ready(const nock_reader *reader, nock_error *err) {
    if (!reader) nock_fail(err, NOCK_MISUSE, "the reader is missing");
    return reader && !err->code;
}

const nock_schema *nock_reader_schema(const nock_reader *reader) {
    return reader ? reader->schema : NULL;
}

const nock_schema *nock_reader_stored_schema(const nock_reader *reader) {
    return reader ? reader->file->stored : NULL;
}

nock_metadata nock_reader_footer_metadata(const nock_reader *reader) {
    return nock_schema_metadata(reader ? reader->file->footer_metadata : NULL);
}

bool nock_reader_is_seekable(const nock_reader *reader) {
    return reader && reader->file->is_seekable;
}

int64_t nock_reader_position(const nock_reader *reader) {
    return reader ? reader->file->position : 0;
}

nock_stream *nock_reader_stream(nock_reader *reader, const nock_row_range *rows, nock_error *err) {
    if (!ready(reader, err)) return NULL;
    nock_row_range rest = rows ? *rows : reader->rows;
    nock_stream *stream = reader->methods->scan(reader->file, &rest, err);
    if (stream) {
        const nock_file_reader *file = reader->file;
        stream->own_supply = (nock_supply){.position = &file->position,
                                           .is_live = !file->is_seekable,
                                           .footer = file->footer_metadata,
                                           .outgrown = file->outgrown};
        stream->supply = &stream->own_supply;
    }
    stream = nock_stream_cut(stream, rest, reader->file->must_reach_end, err);
    return reader->converter ? nock_stream_through(stream, reader->converter, 1, err) : stream;
}

int64_t nock_reader_row_count(nock_reader *reader, nock_error *err) {
    nock_file_info info;
    return ready(reader, err) && reader->methods->count(reader->file, &info, err) ? info.rows : -1;
}

int64_t nock_reader_batch_count(nock_reader *reader, nock_error *err) {
    nock_file_info info;
    return ready(reader, err) && reader->methods->count(reader->file, &info, err) ? info.batches
                                                                                  : -1;
}

int64_t nock_reader_batch_length(nock_reader *reader, int64_t i, nock_error *err) {
    return ready(reader, err) ? reader->methods->batch_length(reader->file, i, err) : -1;
}

nock_batch *nock_reader_batch(nock_reader *reader, int64_t i, nock_error *err) {
    nock_batch *stored = ready(reader, err) ? reader->methods->batch(reader->file, i, err) : NULL;
    if (!stored || !reader->converter) return stored;
    nock_batch *batch =
        nock_converter_apply(reader->converter, stored, 0, reader->file->task_group, err);
    nock_batch_release(stored);
    if (!batch)
        nock_origin_locate_error(&(nock_origin){.name = reader->file->input->name, .batch = i},
                                 err);
    return batch;
}

bool nock_reader_inspect(nock_reader *reader, nock_file_info *info,
                         const nock_inspection *inspection, nock_error *err) {
    *info = (nock_file_info){0};
    return ready(reader, err) && reader->methods->inspect(reader->file, info, inspection, err);
}

nock_stream *nock_read(nock_source source, const nock_read_options *options, nock_error *err) {
    if (nock_source_is_folder(source)) return nock_read_all(&source, 1, options, NULL, err);
    nock_reader *reader = nock_reader_open(source, options, err);
    nock_stream *stream = nock_reader_stream(reader, NULL, err);
    nock_reader_release(reader);
    return stream;
}

nock_stream *nock_open(const char *path, const nock_read_options *options, nock_error *err) {
    return nock_read(nock_source_path(path), options, err);
}

nock_stream *nock_map(const char *path, const nock_read_options *options, nock_error *err) {
    return nock_read(nock_source_mapped(path), options, err);
}
