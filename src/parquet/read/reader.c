/* Opening a Parquet file, choosing its columns, and starting scans. */
#include "parquet/read/reader.h"

#include "array/size.h"
#include "parquet/read/scan.h"
#include "stream/adapters.h"

#include <nock/builder.h>
#include <nock/select.h>

/* A file ends with the size of its footer and the magic. */
enum { MAGIC_SIZE = 4, TRAILER_SIZE = 8 };

static void destroy(nock_owner *owner) {
    nock_parquet_reader *reader = (nock_parquet_reader *)owner;
    nock_converter_release(reader->converter);
    if (reader->selected != reader->stored) nock_parquet_schema_free(reader->selected);
    nock_parquet_schema_free(reader->stored);
    nock_schema_release(reader->head.properties);
    nock_parquet_footer_free(&reader->footer);
    nock_allocation_release(reader->footer_bytes);
    nock_input_close(&reader->input);
    nock_free(reader);
}

static bool refuse_encrypted(nock_error *err) {
    return nock_fail(err, NOCK_ENCRYPTED,
                     "this Parquet file is encrypted, and nock does not decrypt");
}

/* Brings the footer into view, and returns its size, or 0. */
static int64_t find_footer(const nock_parquet_reader *reader, nock_window *window,
                           nock_error *err) {
    int64_t end = reader->input.size - TRAILER_SIZE;
    bool has_room =
        end >= MAGIC_SIZE && nock_window_show(window, end, TRAILER_SIZE, err) == TRAILER_SIZE;
    const uint8_t *trailer = has_room ? nock_window_at(window, end) : nock_zeros;
    if (!memcmp(trailer + 4, NOCK_PARQUET_ENCRYPTED_MAGIC, MAGIC_SIZE))
        return refuse_encrypted(err);
    if (memcmp(trailer + 4, NOCK_PARQUET_MAGIC, MAGIC_SIZE) != 0)
        return nock_fail(
            err, NOCK_TRUNCATED,
            "this Parquet file has no footer, so it was cut short or is still being written");
    int64_t size = nock_load_uint32(trailer, 0);
    if (!size || size > end - MAGIC_SIZE)
        return nock_fail(err, NOCK_INVALID,
                         "the Parquet footer cannot have %lld bytes in a file of %lld",
                         (long long)size, (long long)reader->input.size);
    if (size > reader->limits.metadata_bytes)
        return nock_fail(
            err, NOCK_LIMIT_METADATA_BYTES,
            "the Parquet footer has %lld bytes, more than %lld (limit: metadata_bytes)",
            (long long)size, (long long)reader->limits.metadata_bytes);
    return nock_window_show(window, end - size, size, err) == size
               ? size
               : nock_fail(err, NOCK_INPUT_CHANGED, "the file shrank while it was opened");
}

/* A file that has others before it counts its offsets from its own start. So what its footer tells
 * of seems to end too early, by just the size of those others. */
static bool check_not_joined(const nock_parquet_reader *reader, nock_window *window,
                             nock_error *err) {
    static const char seam[] = NOCK_PARQUET_MAGIC NOCK_PARQUET_MAGIC;
    int64_t gap = reader->footer.start - nock_parquet_footer_data_end(&reader->footer);
    if (gap < MAGIC_SIZE + TRAILER_SIZE ||
        !nock_window_has(window, gap - MAGIC_SIZE, seam, sizeof seam - 1, err))
        return !err->code;
    return nock_fail(err, NOCK_INVALID,
                     "this is several Parquet files joined end to end, the last from byte %lld on; "
                     "give each as an input of its own",
                     (long long)gap);
}

static bool read_footer(nock_parquet_reader *reader, nock_error *err) {
    nock_window window = nock_window_on(&reader->input);
    int64_t size = find_footer(reader, &window, err),
            start = reader->input.size - TRAILER_SIZE - size;
    if (size) {
        reader->footer_bytes =
            (nock_allocation *)nock_owner_retain((nock_owner *)window.allocation);
        nock_bytes bytes = {(const char *)nock_window_at(&window, start), size};
        nock_parquet_footer_decode(&reader->footer, bytes, start, err);
    }
    if (!err->code) check_not_joined(reader, &window, err);
    nock_window_close(&window);
    return !err->code;
}

/* Some writers leave the file's own count of rows at 0, so the row groups decide. */
static bool check_groups(const nock_parquet_reader *reader, nock_error *err) {
    const nock_parquet_footer *footer = &reader->footer;
    for (int64_t i = 0; i < footer->group_count; i++)
        if (footer->groups[i].columns.count != reader->stored->leaf_count)
            return nock_fail(
                err, NOCK_INVALID,
                "row group %lld has %lld column chunks, but the schema has %lld leaves",
                (long long)i, (long long)footer->groups[i].columns.count,
                (long long)reader->stored->leaf_count);
    bool may_differ = !footer->file.num_rows && reader->validation != NOCK_VALIDATE_STRICT;
    return footer->file.num_rows == footer->rows || may_differ ||
           nock_fail(err, NOCK_INVALID,
                     "the Parquet footer counts %lld rows, but its row groups have %lld",
                     (long long)footer->file.num_rows, (long long)footer->rows);
}

static nock_schema *describe(const nock_parquet_file_meta_data *file, nock_error *err) {
    nock_pair pairs[2];
    int64_t count = 0;
    if (file->created_by.size)
        pairs[count++] = (nock_pair){nock_string("written by"), file->created_by};
    if (file->encryption_algorithm)
        pairs[count++] = (nock_pair){nock_string("encrypted"), nock_string("some columns")};
    return nock_schema_make(NULL, (nock_metadata){pairs, count}, err);
}

/* The leaf is NULL for a remark on the whole file. */
static void give_notice(const nock_parquet_reader *reader, const nock_parquet_node *leaf,
                        const char *text, const nock_read_options *options) {
    nock_error remark = {0};
    nock_fail(&remark, NOCK_UNSUPPORTED, "%s%s", text,
              leaf ? nock_type_brief(leaf->type).text : "");
    if (leaf) nock_parquet_locate_error(leaf, &remark);
    nock_input_blame(&reader->input, &remark);
    options->notice(options->notice_context, remark.message);
}

static void remark_on_types(const nock_parquet_reader *reader, const nock_read_options *options) {
    if (reader->stored->has_unread_hint)
        give_notice(
            reader, NULL,
            "its ARROW:schema is damaged or has a type that Arrow lacks, so the columns are "
            "read as they are stored",
            options);
    for (int64_t i = 0; i < reader->stored->leaf_count; i++) {
        const nock_parquet_node *leaf = reader->stored->leaves[i];
        if (leaf->has_unknown_type)
            give_notice(reader, leaf, "its logical type is unknown or invalid, so it is read as ",
                        options);
        if (leaf->has_lost_order)
            give_notice(reader, leaf,
                        "the order of its categories was not stored, so it is read as ", options);
    }
}

static bool read_start(nock_parquet_reader *reader, nock_window *start,
                       const nock_read_options *options, nock_error *err) {
    if (options->zero_copy)
        return nock_fail(err, NOCK_MISUSE, "Parquet has to be decoded, which zero_copy forbids");
    if (options->follow)
        return nock_fail(
            err, NOCK_MISUSE,
            "a Parquet file cannot be followed, as it can be read only once it is finished");
    if (nock_window_has(start, 0, NOCK_PARQUET_ENCRYPTED_MAGIC, MAGIC_SIZE, err))
        return refuse_encrypted(err);
    if (err->code || !nock_window_spool(start, err) || !read_footer(reader, err)) return false;
    reader->stored = nock_parquet_schema_of_file(&reader->footer.file, &reader->limits,
                                                 options->drop_metadata, err);
    if (!reader->stored || !check_groups(reader, err)) return false;
    reader->head.stored = reader->stored->arrow;
    reader->head.properties = describe(&reader->footer.file, err);
    if (options->notice) remark_on_types(reader, options);
    nock_input_leave_at(&reader->input, reader->input.size);
    return nock_input_map(&reader->input, reader->input.size, err);
}

static nock_file_reader *open_file(nock_window *start, const nock_read_options *options,
                                   nock_error *err) {
    nock_parquet_reader *reader = nock_alloc_zeroed(1, sizeof *reader, err);
    if (!reader) {
        nock_window_close(start);
        nock_input_close(start->input);
        return NULL;
    }
    nock_owner_init(&reader->head.owner, destroy);
    reader->input = *start->input;
    reader->task_group = nock_task_group_of(options->threads);
    reader->validation = options->validation;
    reader->rounds = options->round;
    reader->limits = nock_limits_resolve(&options->limits);
    reader->head.input = start->input = &reader->input;
    reader->head.task_group = &reader->task_group;
    reader->head.is_seekable = true;
    read_start(reader, start, options, err);
    nock_window_close(start);
    if (!err->code) return &reader->head;
    destroy(&reader->head.owner);
    return NULL;
}

/* Takes over the tree that is read from now on, and lends its Arrow schema. */
static const nock_schema *read_as(nock_parquet_reader *reader, nock_parquet_schema *schema,
                                  nock_error *err) {
    if (!schema) return NULL;
    if (reader->selected != reader->stored) nock_parquet_schema_free(reader->selected);
    reader->selected = schema;
    nock_converter_release(reader->converter);
    reader->converter =
        schema->plain == schema->arrow
            ? NULL
            : nock_converter_for_cast(schema->plain, schema->arrow,
                                      &(nock_cast_options){.limits = reader->limits}, err);
    return err->code ? NULL : schema->arrow;
}

static const nock_schema *select_columns(nock_file_reader *file, const int64_t *columns,
                                         int64_t count, nock_error *err) {
    nock_parquet_reader *reader = (nock_parquet_reader *)file;
    return read_as(reader,
                   columns ? nock_parquet_schema_select(reader->stored, columns, count, err)
                           : reader->stored,
                   err);
}

static const nock_schema *narrow(nock_file_reader *file, nock_column_path *paths,
                                 const nock_type *const *types, int64_t count, nock_error *err) {
    nock_parquet_reader *reader = (nock_parquet_reader *)file;
    return read_as(
        reader,
        nock_parquet_schema_narrow(reader->selected, paths, types, count, reader->rounds, err),
        err);
}

static nock_stream *scan_where(nock_file_reader *file, nock_row_range rows,
                               const nock_skipping *skipping, nock_error *err) {
    nock_parquet_reader *reader = (nock_parquet_reader *)file;
    nock_parquet_row_plan *plan = nock_parquet_row_plan_create(
        reader, nock_row_range_resolve(rows, reader->footer.rows), skipping, err);
    nock_stream *stream = plan ? nock_parquet_scan(reader, plan, err) : NULL;
    return stream && reader->converter ? nock_stream_through(stream, reader->converter, 1, err)
                                       : stream;
}

static nock_stream *scan(nock_file_reader *file, nock_row_range *rows, nock_error *err) {
    nock_row_range wanted = *rows;
    *rows = NOCK_ALL_ROWS;
    return scan_where(file, wanted, NULL, err);
}

static int64_t batch_length(nock_file_reader *file, int64_t i, nock_error *err) {
    const nock_parquet_footer *footer = &((nock_parquet_reader *)file)->footer;
    if (i >= 0 && i < footer->group_count) return footer->groups[i].rows;
    nock_fail(err, NOCK_MISUSE, "there is no batch %lld; it has %lld row groups", (long long)i,
              (long long)footer->group_count);
    nock_input_blame(file->input, err);
    return -1;
}

static nock_batch *batch_without_rows(const nock_schema *schema, nock_error *err) {
    nock_builder *builder = nock_builder_create(schema->type, err);
    nock_array *rows = nock_builder_finish(builder, err);
    nock_batch *batch = rows ? nock_batch_from_array(schema, rows, err) : NULL;
    nock_array_release(rows);
    nock_builder_release(builder);
    return batch;
}

/* A row group is scanned in several batches, which are joined again. */
static nock_batch *read_group(nock_file_reader *file, int64_t i, nock_error *err) {
    const nock_parquet_reader *reader = (nock_parquet_reader *)file;
    int64_t rows = batch_length(file, i, err), bytes = 0;
    if (rows <= 0) return rows ? NULL : batch_without_rows(reader->selected->arrow, err);
    int64_t start = reader->footer.groups[i].first_row;
    nock_stream *stream = scan_where(file, (nock_row_range){start, start + rows}, NULL, err);
    nock_vector parts = {0};
    for (nock_batch *part; (part = nock_stream_next(stream, err));) {
        bytes = nock_sum(
            bytes, nock_sum(nock_array_size(&part->rows, 0, part->rows.length, NOCK_SIZE_STORED),
                            sizeof *part));
        if (bytes > reader->limits.batch_bytes) {
            nock_fail(err, NOCK_LIMIT_BATCH_BYTES,
                      "row group %lld takes more than %lld bytes; read it as a stream (limit: "
                      "batch_bytes)",
                      (long long)i, (long long)reader->limits.batch_bytes);
            nock_input_blame(file->input, err);
        }
        if (err->code || !nock_vector_append(&parts, &part, sizeof(void *), err))
            nock_batch_release(part);
    }
    nock_stream_release(stream);
    const nock_batch **list = NOCK_ITEMS(const nock_batch *, parts);
    int64_t count = NOCK_ITEM_COUNT(void *, parts);
    nock_batch *batch =
        count == 1 && !err->code ? nock_batch_retain(list[0]) : nock_batch_concat(list, count, err);
    for (int64_t part = 0; part < count; part++) nock_batch_release(list[part]);
    nock_vector_free(&parts);
    return batch;
}

/* Each row group has dictionaries of its own. */
static bool is_categorical(nock_file_reader *file, const nock_type *dictionary, nock_error *err) {
    (void)file, (void)dictionary, (void)err;
    return false;
}

const nock_reader_methods nock_parquet_reader_methods = {
    .open = open_file,
    .select = select_columns,
    .narrow = narrow,
    .scan = scan,
    .scan_where = scan_where,
    .count = nock_parquet_reader_count,
    .inspect = nock_parquet_reader_inspect,
    .batch_length = batch_length,
    .batch = read_group,
    .is_categorical = is_categorical,
};
