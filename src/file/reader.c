/* Opening an input as its file type, and putting the adapters behind its scans. */
#include "file/reader.h"

#include "file/opening.h"
#include "file/reading_types.h"
#include "os/output_file.h"
#include "stream/adapters.h"
#include "type/join.h"
#include "type/meaning.h"

bool nock_reader_choose(nock_reader *reader, const nock_read_options *options,
                        const nock_condition *condition, bool may_lack, const char *const *skipped,
                        nock_error *err) {
    reader->rows = options->rows ? *options->rows : NOCK_ALL_ROWS;
    nock_reading_columns columns = {.may_lack = may_lack, .skipped = skipped};
    nock_reader_select(reader, options, condition, &columns, err);
    reader->read = nock_schema_retain(columns.schema);
    reader->schema = nock_reading_schema(reader, &columns, options, err);
    nock_cast_options casting = {
        .round = options->round, .zero_copy = options->zero_copy, .limits = options->limits};
    const nock_schema *scanned = reader->schema ? nock_reader_narrow(reader, err) : NULL;
    if (scanned && reader->schema != scanned)
        reader->converter = nock_converter_for_choices(scanned, reader->schema, &casting, err);
    nock_vector_free(&columns.paths);
    return !err->code || nock_input_blame(reader->file->input, err);
}

nock_reader *nock_reader_open_part(nock_source source, const nock_read_options *options,
                                   const nock_text_pool *pool, nock_error *err) {
    if (err->code) source.name = NULL; /* an earlier error is not about this input */
    if (options->threads < 0) nock_fail(err, NOCK_MISUSE, "the thread count is negative");
    nock_reader *reader = nock_alloc_zeroed(1, sizeof *reader, err);
    const nock_file_type *type;
    nock_file_reader *file = nock_open_as_type(source, options, pool, &type, err);
    if (reader && file)
        *reader = (nock_reader){.type = type, .methods = type->reader, .file = file};
    if (file && !err->code) return reader;
    nock_reader_release(reader);
    return NULL;
}

bool nock_source_is_blank(nock_source source, const nock_read_options *options) {
    enum { MOST_BYTES = 256 }; /* room for the header of a compressed file */
    nock_file_stamp stamp;
    if (!nock_stamp_path(source.name, &stamp) || stamp.size > MOST_BYTES ||
        !nock_source_text_type(source, options))
        return false;
    nock_error err = {0};
    nock_read_options quiet = *options;
    quiet.notice = NULL;
    nock_reader *reader = nock_reader_open_part(source, &quiet, NULL, &err);
    bool is_blank = reader && !nock_reader_stored_schema(reader)->type->field_count &&
                    nock_reader_choose(reader, &(nock_read_options){0}, NULL, true, NULL, &err) &&
                    nock_reader_row_count(reader, &err) == 0;
    nock_reader_release(reader);
    return is_blank && !err.code;
}

nock_reader *nock_reader_open(nock_source source, const nock_read_options *options,
                              nock_error *err) {
    static const nock_read_options defaults;
    if (!options) options = &defaults;
    nock_condition *condition = nock_reading_condition(options, err);
    nock_reader *reader = nock_reader_open_part(source, options, NULL, err);
    if (reader && !nock_reader_choose(reader, options, condition, false, NULL, err)) {
        nock_reader_release(reader);
        reader = NULL;
    }
    if (!reader) nock_condition_free(condition);
    if (!reader || !condition) return reader;
    reader->filter = nock_reading_filter(condition, reader->schema, options, err);
    if (reader->filter) return reader;
    nock_input_blame(reader->file->input, err);
    nock_reader_release(reader);
    return NULL;
}

void nock_reader_release(nock_reader *reader) {
    if (!reader) return;
    nock_row_filter_release(reader->filter);
    nock_reshaping_release(reader->flattening);
    nock_schema_release(reader->chosen);
    nock_schema_release(reader->read);
    nock_converter_release(reader->converter);
    nock_schema_release(reader->schema);
    nock_owner_release((nock_owner *)reader->partition);
    nock_owner_release((nock_owner *)reader->file);
    nock_free(reader);
}

static bool ready(const nock_reader *reader, nock_error *err) {
    if (!reader) nock_fail(err, NOCK_MISUSE, "the reader is missing");
    return reader && !err->code;
}

const nock_schema *nock_reader_schema(const nock_reader *reader) {
    if (!reader) return NULL;
    return reader->filter ? reader->filter->delivered->schema : reader->schema;
}

const nock_schema *nock_reader_stored_schema(const nock_reader *reader) {
    if (!reader) return NULL;
    return reader->partition ? reader->partition->stored : reader->file->stored;
}

const char *nock_reader_file_type(const nock_reader *reader) {
    return reader ? reader->type->name : NULL;
}

nock_metadata nock_reader_properties(const nock_reader *reader) {
    return nock_schema_metadata(reader ? reader->file->properties : NULL);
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

/* As the file type's `scan`, but it may leave out rows that `filter`, unless NULL, would drop. */
static nock_stream *scan(nock_reader *reader, nock_row_range *rows, const nock_row_filter *filter,
                         nock_error *err) {
    if (!filter || !(reader->methods->scan_where || reader->partition))
        return reader->methods->scan(reader->file, rows, err);
    nock_skipping *skipping =
        nock_skipping_create(filter, reader->flattening, reader->read, reader->schema, err);
    if (!skipping) return NULL;
    if (reader->partition && !nock_partition_may_pass(reader->partition, skipping, err))
        *rows = (nock_row_range){0, 0};
    nock_stream *stream;
    if (reader->methods->scan_where) {
        stream = reader->methods->scan_where(reader->file, *rows, skipping, err);
        *rows = NOCK_ALL_ROWS;
    } else {
        stream = reader->methods->scan(reader->file, rows, err);
    }
    nock_arena_drop(skipping->arena);
    return stream;
}

nock_stream *nock_reader_stream_part(nock_reader *reader, nock_row_range rows,
                                     const nock_row_filter *later, nock_error *err) {
    if (!ready(reader, err)) return NULL;
    nock_row_range rest = rows;
    nock_stream *stream = scan(reader, &rest, later ? later : reader->filter, err);
    if (stream) {
        const nock_file_reader *file = reader->file;
        stream->own_supply = (nock_supply){.position = &file->position,
                                           .is_live = !file->is_seekable,
                                           .footer = file->footer_metadata,
                                           .outgrown = file->outgrown};
        stream->supply = &stream->own_supply;
    }
    stream = nock_stream_cut(stream, rest, reader->file->must_reach_end, err);
    if (reader->partition) stream = nock_stream_partitioned(stream, reader->partition, err);
    if (reader->flattening) stream = nock_stream_reshaped(stream, reader->flattening, NULL, err);
    if (reader->converter) stream = nock_stream_through(stream, reader->converter, 1, err);
    return reader->filter ? nock_stream_filtered(stream, reader->filter, err) : stream;
}

/* NULL unless a named pandas index range has to be cut to fit the rows, and can be. */
static nock_reshaping *index_cut(nock_reader *reader, nock_row_range rows, nock_error *err) {
    const nock_schema *whole = nock_reader_schema(reader);
    if ((!rows.start && rows.stop == INT64_MAX) || !reader->file->is_seekable ||
        !nock_schema_has_named_range(whole, err))
        return NULL;
    int64_t total = nock_reader_row_count(reader, err);
    if (total < 0) return NULL;
    rows = nock_row_range_resolve(rows, total);
    return nock_reshaping_create(nock_schema_for_slice(whole, rows.start, rows.stop - rows.start,
                                                       total, &(bool){false}, err),
                                 NULL, err);
}

nock_stream *nock_reader_stream(nock_reader *reader, const nock_row_range *rows, nock_error *err) {
    if (!ready(reader, err)) return NULL;
    nock_row_range range = rows ? *rows : reader->rows;
    /* The rows of a pipe cannot be counted first, so a slice cuts the index and checks it after. */
    if (!reader->file->is_seekable &&
        nock_schema_named_range_length(nock_reader_schema(reader), err) >= 0)
        return nock_stream_slice(nock_reader_stream_part(reader, NOCK_ALL_ROWS, NULL, err), range,
                                 err);
    nock_reshaping *cut = index_cut(reader, range, err);
    nock_stream *stream = nock_reader_stream_part(reader, range, NULL, err);
    if (cut) stream = nock_stream_reshaped(stream, cut, NULL, err);
    nock_reshaping_release(cut);
    return stream;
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

/* Releases the batch that `next` was made from. */
static nock_batch *replace(nock_batch *batch, nock_batch *next) {
    nock_batch_release(batch);
    return next;
}

nock_batch *nock_reader_batch(nock_reader *reader, int64_t i, nock_error *err) {
    nock_batch *batch = ready(reader, err) ? reader->methods->batch(reader->file, i, err) : NULL;
    if (!batch) return NULL;
    if (reader->flattening)
        batch = replace(batch, nock_reshaping_apply(reader->flattening, batch, NULL, err));
    if (batch && reader->converter)
        batch = replace(batch, nock_converter_apply(reader->converter, batch, 0,
                                                    reader->file->task_group, err));
    if (batch && reader->filter)
        batch = replace(batch, nock_row_filter_apply(reader->filter, batch, err));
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
