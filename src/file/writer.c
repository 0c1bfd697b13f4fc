#include "file/writer.h"

#include "build/canonical.h"
#include "file/types.h"
#include "type/common.h"
#include "type/join.h"

#include <nock/cast.h>
#include <nock/format.h>

enum { DEFAULT_ROW_GROUP_ROWS = 1 << 20, DEFAULT_ROW_GROUP_BYTES = 128 << 20 };

/* The first option that is given and is for Arrow output alone, or NULL. */
static const char *arrow_option(const nock_write_options *options) {
    if (options->framing) return "a framing";
    if (options->batch_rows > 0 || options->batch_bytes) return "a batch size";
    if (options->min_saving) return "`min_saving`";
    return options->deltas ? "`deltas`" : NULL;
}

/* The same for those that Parquet takes too. */
static const char *binary_option(const nock_write_options *options) {
    if (options->compression > NOCK_UNCOMPRESSED || options->level || options->no_checksums)
        return "compression";
    if (options->prune_dictionaries) return "`prune_dictionaries`";
    return options->metadata.count || options->footer_metadata.count ? "metadata" : NULL;
}

/* An option that a type would have to ignore is refused. */
static bool check_applies(const nock_file_type *type, const nock_write_options *options,
                          nock_error *err) {
    const char *unfit = NULL, *fitting = "Arrow";
    if (!type->can_append && (options->append || options->record))
        unfit = options->append ? "appending" : "recording";
    if (!unfit && type->has_row_groups && (options->batch_rows || options->batch_bytes))
        return nock_fail(err, NOCK_MISUSE,
                         "a batch size is for Arrow output; %s has a row group size instead",
                         type->name);
    if (!unfit && !type->has_batches) unfit = arrow_option(options);
    if (!unfit && type->is_text && (unfit = binary_option(options))) fitting = "Arrow or Parquet";
    if (!unfit && !type->has_row_groups && (options->row_group_rows || options->row_group_bytes)) {
        unfit = "a row group size";
        fitting = "Parquet";
    }
    return !unfit || nock_fail(err, NOCK_MISUSE, "%s is for %s output, not for %s", unfit, fitting,
                               type->name);
}

/* A row group ends between batches, so those must be smaller. */
static void resolve_row_groups(nock_write_options *options) {
    if (!options->row_group_rows) options->row_group_rows = DEFAULT_ROW_GROUP_ROWS;
    if (!options->row_group_bytes) options->row_group_bytes = DEFAULT_ROW_GROUP_BYTES;
    options->batch_rows = NOCK_DEFAULT_BATCH_ROWS;
    options->batch_bytes = nock_min(options->row_group_bytes / 2 + 1, NOCK_DEFAULT_BATCH_BYTES);
}

static bool resolve_options(const nock_file_type *type, nock_write_options *options,
                            nock_error *err) {
    const char *negative = options->batch_rows < NOCK_BATCHES_AS_GIVEN ? "batch_rows"
                           : options->batch_bytes < 0                  ? "batch_bytes"
                           : options->row_group_rows < 0               ? "row_group_rows"
                           : options->row_group_bytes < 0              ? "row_group_bytes"
                           : options->threads < 0                      ? "threads"
                                                                       : NULL;
    if (negative) return nock_fail(err, NOCK_MISUSE, "the option `%s` is negative", negative);
    if (!check_applies(type, options, err)) return false;
    if (type->has_row_groups) {
        resolve_row_groups(options);
    } else if (!type->has_batches) {
        options->batch_rows = NOCK_BATCHES_AS_GIVEN;
    } else if (options->format) {
        if (!options->framing) options->framing = nock_format_framing(options->format);
        if (!options->compression) options->compression = nock_format_compression(options->format);
        if (!options->batch_rows) options->batch_rows = nock_format_batch_rows(options->format);
    }
    if (!options->batch_rows) options->batch_rows = NOCK_DEFAULT_BATCH_ROWS;
    if (!options->batch_bytes) options->batch_bytes = NOCK_DEFAULT_BATCH_BYTES;
    options->limits = nock_limits_resolve(&options->limits);
    return nock_metadata_check(options->metadata, err) &&
           nock_metadata_check(options->footer_metadata, err);
}

/* NULL if batches of the schema are written as they are. */
static nock_converter *converter_from(const nock_writer *writer, const nock_schema *schema,
                                      nock_error *err) {
    const nock_schema *written = writer->file->schema;
    if (nock_schema_equal(schema, written)) return NULL;
    nock_cast_options cast = {.fill_missing = !writer->converts, .limits = writer->limits};
    if (writer->converts) return nock_converter_for_choices(schema, written, &cast, err);
    if (!nock_columns_check_fit(written->type, schema->type, writer->unifies, err)) return NULL;

    return nock_converter_for_cast(schema, written, &cast, err);
}

/* Checks a batch's schema once for all the batches that share it. */
static bool accept(nock_writer *writer, const nock_schema *schema, nock_error *err) {
    if (schema == writer->accepted) return true;
    bool is_new = !writer->accepted || !nock_schema_equal(schema, writer->accepted);
    nock_converter *converter = is_new ? converter_from(writer, schema, err) : NULL;
    if (err->code || !nock_metadata_guard_admit(&writer->guard, schema, err)) {
        nock_converter_release(converter);
        return false;
    }
    if (is_new) {
        nock_converter_release(writer->converter);
        writer->converter = converter;
    }
    nock_schema_release(writer->accepted);
    writer->accepted = nock_schema_retain(schema);
    return true;
}

static bool start(nock_writer *writer, const nock_file_type *type, nock_sink sink,
                  const nock_schema *schema, const nock_write_options *options, nock_error *err) {
    bool in_place = options->append || options->record;
    writer->type = type;
    writer->appends = options->append;
    writer->records = options->record;
    writer->compresses = options->compression > NOCK_UNCOMPRESSED;
    writer->converts = options->format != NULL;
    writer->unifies = options->unify;
    writer->limits = options->limits;
    writer->opened_with = nock_schema_retain(schema);
    writer->batch_rows = options->batch_rows;
    writer->batch_bytes = options->batch_bytes;
    writer->output = (in_place ? nock_output_open_in_place : nock_output_open)(sink, err);
    if (err->code || !(writer->file = type->create_writer(writer->output, schema, options, err)))
        return false;
    /* A format states the metadata itself. Rows that are appended must agree with the target's. */
    if (!type->is_text && !writer->converts &&
        nock_metadata_guard_init(&writer->guard, writer->file->schema, options, err) &&
        options->append)
        nock_metadata_guard_admit(&writer->guard, schema, err);
    if (options->batch_rows != NOCK_BATCHES_AS_GIVEN)
        writer->rebatcher =
            nock_rebatcher_create(writer->file->schema, options->batch_rows, options->batch_bytes,
                                  writer->limits.batch_bytes, err);
    return !err->code;
}

nock_writer *nock_writer_open(nock_sink sink, const nock_schema *schema,
                              const nock_write_options *given, nock_error *err) {
    nock_write_options options = given ? *given : (nock_write_options){0};
    const nock_file_type *type = nock_file_type_for(sink, &options, err);
    if (!type || !resolve_options(type, &options, err)) return NULL;
    nock_schema *whole =
        options.format ? nock_format_schema(options.format, err) : nock_schema_retain(schema);
    if (!whole) nock_fail(err, NOCK_MISUSE, "a writer needs a schema");
    nock_schema *written =
        whole ? nock_schema_drop_metadata(whole, options.drop_metadata, err) : NULL;
    nock_schema_release(whole);
    nock_schema *footer =
        options.footer_metadata.count ? nock_footer_to_pass_on(options.footer_metadata, err) : NULL;
    options.footer_metadata = nock_schema_metadata(footer);
    nock_writer *writer = nock_alloc_zeroed(1, sizeof *writer, err);
    if (writer && start(writer, type, sink, written, &options, err) && writer->converts && schema)
        accept(writer, schema, err);
    nock_schema_release(written);
    nock_schema_release(footer);
    if (!err->code) return writer;
    nock_writer_release(writer);
    return NULL;
}

nock_writer *nock_create(const char *path, const nock_schema *schema,
                         const nock_write_options *options, nock_error *err) {
    return nock_writer_open(nock_sink_path(path), schema, options, err);
}

void nock_writer_release(nock_writer *writer) {
    if (!writer) return;
    if (writer->file) writer->file->methods->release(writer->file);
    nock_output_release(writer->output);
    nock_rebatcher_release(writer->rebatcher);
    nock_converter_release(writer->converter);
    nock_schema_release(writer->accepted);
    nock_schema_release(writer->opened_with);
    nock_metadata_guard_free(&writer->guard);
    nock_kept_dictionaries_free(&writer->dictionaries);
    nock_free(writer);
}

const nock_schema *nock_writer_schema(const nock_writer *writer) {
    return writer ? writer->file->schema : NULL;
}

int64_t nock_writer_bytes(const nock_writer *writer) {
    if (!writer) return 0;
    const nock_file_writer *file = writer->file;
    return (file->methods->bytes ? file->methods->bytes(file) : writer->output->position) +
           nock_rebatcher_bytes(writer->rebatcher);
}

int64_t nock_writer_torn_bytes(const nock_writer *writer) {
    return writer ? writer->file->torn_bytes : 0;
}

static bool ready(const nock_writer *writer, nock_error *err) {
    if (!writer) nock_fail(err, NOCK_MISUSE, "the writer is missing");
    if (writer && !err->code && writer->failure.code) *err = writer->failure;
    return writer && !err->code;
}

/* Rows may have been lost on the way, so a writer that has failed must never finish. */
static bool keep_failure(nock_writer *writer, const nock_error *err) {
    if (err->code) writer->failure = *err;
    return !err->code;
}

static bool write_complete_batches(nock_writer *writer, bool flush, nock_error *err) {
    for (nock_batch *batch; writer->rebatcher && !err->code &&
                            (batch = nock_rebatcher_pull(writer->rebatcher, flush, err));) {
        writer->file->methods->write(writer->file, batch, err);
        nock_batch_release(batch);
    }
    return !err->code;
}

bool nock_writer_end_batch(nock_writer *writer, nock_error *err) {
    if (!ready(writer, err)) return false;
    write_complete_batches(writer, true, err);
    return keep_failure(writer, err);
}

/* The rebatcher would keep the bounds of a batch that has metadata, for a type that stores neither.
 */
static bool put_without_metadata(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    nock_batch *bare = nock_batch_derive(batch, batch->schema, batch->rows.children, err);
    if (bare) {
        bare->metadata = (nock_metadata){0};
        nock_writer_put(writer, bare, err);
    }
    nock_batch_release(bare);
    return keep_failure(writer, err);
}

bool nock_writer_put(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    if (batch->metadata.count && writer->type->has_row_groups)
        return put_without_metadata(writer, batch, err);
    /* The rebatcher drops a batch of no rows, whose dictionaries may be all that a table has. */
    if (!writer->rebatcher || (!batch->rows.length && !batch->metadata.count)) {
        writer->file->methods->write(writer->file, batch, err);
    } else {
        nock_rebatcher_push(writer->rebatcher, batch);
        write_complete_batches(writer, false, err);
    }
    return keep_failure(writer, err);
}

/* Whether to copy borrowed rows rather than wait until they are written. Waiting would idle the
 * threads that compress, and a builder of views remembers where their text lay. */
static bool copies_rows(const nock_writer *writer) {
    return !writer->file->methods->settle || writer->compresses ||
           nock_type_has(writer->file->schema->type, NOCK_LAYOUT_VIEW);
}

static void put_borrowed(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    nock_array *rows = nock_keep_dictionaries(&writer->dictionaries, &batch->rows,
                                              writer->limits.batch_bytes, err);
    if (!rows) return;
    bool copies = copies_rows(writer) && rows->length;
    nock_array *copy =
        copies ? nock_canonical_copy(rows, 0, rows->length, writer->limits.batch_bytes, err) : NULL;
    /* Rows that are too large for one copy are flushed instead. */
    if (err->code == NOCK_LIMIT) nock_error_clear(err);
    nock_batch *own = nock_batch_derive(batch, batch->schema, (copy ? copy : rows)->children, err);
    if (own && nock_writer_put(writer, own, err) && !copy && rows->length) {
        if (copies)
            nock_writer_flush(writer, err);
        else if (nock_rebatcher_copy_pending(writer->rebatcher, err))
            writer->file->methods->settle(writer->file, err);
        keep_failure(writer, err);
    }
    nock_batch_release(own);
    nock_array_release(copy);
    nock_array_release(rows);
}

static bool check_nulls(const nock_writer *writer, const nock_batch *batch, nock_error *err) {
    if (writer->type->is_text) return true;
    if (!writer->type->has_row_groups)
        return (writer->appends ? nock_batch_check_all_nulls : nock_batch_check_nulls)(batch, err);
    nock_batch_check_all_nulls(batch, err);
    if (err->detail == NOCK_NULL_NOT_ALLOWED)
        nock_error_prefix(err, "Parquet can store a null only in a nullable field");
    return !err->code;
}

static bool write_batch(nock_writer *writer, const nock_batch *batch, bool is_borrowed,
                        nock_error *err) {
    if (!batch) return nock_fail(err, NOCK_MISUSE, "the batch is missing");
    nock_arena_prefetch(batch->rows.arena);
    if (!ready(writer, err) || !accept(writer, batch->schema, err)) return false;
    if (writer->is_exclusive)
        return nock_fail(
            err, NOCK_MISUSE,
            "a row builder has taken the writer over; write batches before nock_rows_attach()");
    nock_batch *converted = NULL;
    if (writer->converter && !(batch = converted = nock_converter_apply(
                                   writer->converter, batch, 0, writer->file->task_group, err)))
        return false;
    if (check_nulls(writer, batch, err)) {
        if (is_borrowed && batch->caller_made)
            put_borrowed(writer, batch, err);
        else
            nock_writer_put(writer, batch, err);
    }
    nock_batch_release(converted);
    return !err->code;
}

bool nock_writer_write(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    return write_batch(writer, batch, false, err);
}

bool nock_writer_write_borrowed(nock_writer *writer, const nock_batch *batch, nock_error *err) {
    if (writer) nock_kept_dictionaries_expect(&writer->dictionaries, false);
    return write_batch(writer, batch, true, err);
}

bool nock_writer_write_borrowed_again(nock_writer *writer, const nock_batch *batch,
                                      nock_error *err) {
    if (writer) nock_kept_dictionaries_expect(&writer->dictionaries, true);
    return write_batch(writer, batch, true, err);
}

bool nock_writer_drain(nock_writer *writer, nock_stream *stream, nock_error *err) {
    if (ready(writer, err) && stream) accept(writer, nock_stream_schema(stream), err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        if (writer->type->is_text || nock_stream_check_metadata(stream, writer->file->schema, err))
            nock_writer_write(writer, batch, err);
        else
            keep_failure(writer, err);
    return !err->code;
}

static bool flush(nock_writer *writer, bool sync, nock_error *err) {
    if (!ready(writer, err)) return false;
    if (write_complete_batches(writer, true, err) &&
        writer->file->methods->flush(writer->file, sync, err))
        (sync ? nock_output_sync : nock_output_flush)(writer->output, err);
    return keep_failure(writer, err);
}

bool nock_writer_flush(nock_writer *writer, nock_error *err) { return flush(writer, false, err); }

bool nock_writer_sync(nock_writer *writer, nock_error *err) { return flush(writer, true, err); }

bool nock_writer_finish(nock_writer *writer, nock_error *err) {
    if (ready(writer, err) && write_complete_batches(writer, true, err) &&
        writer->file->methods->finish(writer->file, err)) {
        writer->file->methods->release(writer->file);
        writer->file = NULL;
        nock_output_finish(writer->output, err);
        writer->output = NULL;
    }
    nock_writer_release(writer);
    return !err->code;
}

bool nock_write(nock_sink sink, nock_stream *stream, const nock_write_options *options,
                nock_error *err) {
    nock_writer *writer = nock_writer_open(sink, nock_stream_schema(stream), options, err);
    nock_writer_drain(writer, stream, err);
    return nock_writer_finish(writer, err);
}
