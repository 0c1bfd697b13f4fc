/* Each batch becomes pages at once, with a task for each leaf, so a row group waits in its
 * compressed form. The tasks of one batch run while the caller makes the next, and while the row
 * group before is written. Batches come from the rebatcher, so their bounds follow from the rows.
 */
#include "parquet/write/writer.h"

#include "array/size.h"
#include "base/pipeline.h"
#include "parquet/write/catalog.h"
#include "parquet/write/categories.h"
#include "stream/converter.h"
#include "stream/rebatcher.h"
#include "type/metadata.h"

enum {
    DECODED_BYTES = 256 << 20, /* runs and the like are decoded, at most this much at a time */
    /* The buckets that an interner may take for the sake of speed, and all of them together. */
    SPARSE_BUCKETS = 1 << 18,
    ALL_SPARSE_BUCKETS = 1 << 22,
    TABLE_BYTES = 128 << 20 /* what the interners' tables may take, however small row groups are */
};

typedef struct parquet_writer {
    nock_file_writer head;
    nock_output *output;
    int64_t origin; /* the output's position at the file's first byte */
    nock_parquet_schema *schema;
    /* To the plain types, for several rows and for one; NULL if the schema has no others. */
    nock_converter *to_plain, *row_to_plain;
    nock_page_settings settings;
    nock_column_writer *columns; /* one for each leaf */
    nock_pipeline pipeline;      /* has one item at most, as a leaf's pages are made in order */
    nock_group_categories categories;
    nock_catalog catalog;
    int64_t most_rows, most_bytes; /* in a row group */
    int64_t rows;                  /* of the file */
    /* Of the open row group. The sizes leave out the batch in the pipeline. */
    int64_t group_rows, encoded_size, sealed_size, table_size;
    int64_t closed_rows; /* of a row group that waits to be written, or 0 */
} parquet_writer;

typedef struct encoding {
    nock_work work;
    nock_column_writer *columns;
    nock_batch *batch;
    bool is_likely_last; /* of its row group */
} encoding;

static void encode_leaf(void *item, int64_t leaf, nock_error *err) {
    const encoding *work = item;
    nock_column_writer_add(&work->columns[leaf], &work->batch->rows, work->is_likely_last, err);
}

static void drop_batch(void *item) {
    encoding *work = item;
    nock_batch_release(work->batch);
    work->batch = NULL;
}

static bool settle(nock_file_writer *file, nock_error *err) {
    parquet_writer *writer = (parquet_writer *)file;
    if (err->code || !writer->pipeline.count) return !err->code;
    drop_batch(nock_pipeline_take(&writer->pipeline, err));
    writer->encoded_size = writer->sealed_size = writer->table_size = 0;
    for (int64_t i = 0; i < writer->schema->leaf_count; i++) {
        const nock_column_writer *column = &writer->columns[i];
        writer->encoded_size += column->open.encoded_size;
        writer->sealed_size += column->open.sealed_size + column->interner.plain_size;
        /* An ordered dictionary would be just as large in the next row group. */
        if (column->ordered_source) continue;
        writer->encoded_size += column->interner.plain_size;
        writer->table_size += column->interner.table_size;
    }
    return !err->code;
}

static void close_leaf(void *columns, int64_t leaf, nock_error *err) {
    nock_column_writer_close((nock_column_writer *)columns + leaf, err);
}

static bool close_group(parquet_writer *writer, nock_error *err) {
    if (!settle(&writer->head, err) || !writer->group_rows) return !err->code;
    nock_parallel_for(writer->head.task_group, writer->schema->leaf_count, close_leaf,
                      writer->columns, err);
    nock_group_categories_clear(&writer->categories);
    writer->closed_rows = writer->group_rows;
    writer->group_rows = writer->encoded_size = writer->sealed_size = 0;
    return !err->code;
}

static bool write_closed_group(parquet_writer *writer, nock_error *err) {
    nock_output *output = writer->output;
    if (err->code || !writer->closed_rows) return !err->code;
    nock_catalog_add_group(&writer->catalog, writer->closed_rows, output->position - writer->origin,
                           err);
    writer->closed_rows = 0;
    for (int64_t i = 0; i < writer->schema->leaf_count && !err->code; i++) {
        nock_written_chunk *chunk = &writer->columns[i].closed;
        const nock_written_page *pages = NOCK_ITEMS(nock_written_page, chunk->pages);
        nock_catalog_add_chunk(&writer->catalog, writer->schema->leaves[i], chunk, err);
        nock_output_write(output, chunk->dictionary.bytes.data, chunk->dictionary.bytes.size, err);
        for (int64_t k = 0; k < NOCK_ITEM_COUNT(nock_written_page, chunk->pages); k++)
            nock_output_write(output, pages[k].bytes.data, pages[k].bytes.size, err);
        nock_written_chunk_clear(chunk);
    }
    return !err->code;
}

/* Whether the open row group would be too large with `count` more rows like those that it has. */
static bool lacks_room(const parquet_writer *writer, int64_t count) {
    int64_t rows = writer->group_rows;
    if (!rows || rows == writer->most_rows) return rows > 0;
    if (writer->table_size > nock_max(writer->most_bytes, TABLE_BYTES)) return true;
    count = nock_min(count, writer->most_rows - rows);
    return writer->encoded_size + nock_product(writer->encoded_size, count) / rows >
           writer->most_bytes;
}

/* The first rows of a range, as the plain types: all, unless decoding them takes too much. */
static nock_batch *plain_rows(parquet_writer *writer, const nock_batch *batch, nock_extent range,
                              nock_error *err) {
    for (;; range.count /= 2) {
        nock_batch *slice = nock_batch_slice(batch, range.start, range.count, err);
        if (!slice || !writer->to_plain) return slice;
        nock_batch *plain =
            nock_converter_apply(range.count > 1 ? writer->to_plain : writer->row_to_plain, slice,
                                 writer->rows, writer->head.task_group, err);
        nock_batch_release(slice);
        if (err->code != NOCK_LIMIT || range.count == 1) return plain;
        nock_error_clear(err);
    }
}

/* Starts on the first rows of a range, and returns how many. */
static int64_t submit(parquet_writer *writer, const nock_batch *batch, nock_extent range,
                      nock_error *err) {
    if (!settle(&writer->head, err)) return 0;
    if (lacks_room(writer, range.count) ||
        !nock_group_categories_admit(&writer->categories, &batch->rows, err)) {
        if (!close_group(writer, err) ||
            !nock_group_categories_admit(&writer->categories, &batch->rows, err))
            return 0;
    }
    range.count = nock_min(range.count, writer->most_rows - writer->group_rows);
    encoding *item = nock_pipeline_reserve(&writer->pipeline, err);
    if (!item || !(item->batch = plain_rows(writer, batch, range, err))) return 0;
    const nock_array *rows = &item->batch->rows;
    item->columns = writer->columns;
    writer->rows += rows->length;
    writer->group_rows += rows->length;
    /* A batch is short at the end of the rows, or if they are so large that few make a row group.
     */
    item->is_likely_last =
        writer->group_rows == writer->most_rows || batch->rows.length < NOCK_DEFAULT_BATCH_ROWS;
    nock_pipeline_submit(&writer->pipeline, encode_leaf, writer->schema->leaf_count,
                         nock_array_size(rows, 0, rows->length, NOCK_SIZE_COPIED), true);
    return rows->length;
}

static bool write_batch(nock_file_writer *file, const nock_batch *batch, nock_error *err) {
    parquet_writer *writer = (parquet_writer *)file;
    for (int64_t start = 0, length = batch->rows.length; start < length && !err->code;) {
        start += submit(writer, batch, (nock_extent){start, length - start}, err);
        if (write_closed_group(writer, err) && nock_pipeline_is_full(&writer->pipeline))
            settle(file, err);
    }
    return !err->code;
}

static bool flush(nock_file_writer *file, bool sync, nock_error *err) {
    (void)sync;
    parquet_writer *writer = (parquet_writer *)file;
    return close_group(writer, err) && write_closed_group(writer, err);
}

static bool finish(nock_file_writer *file, nock_error *err) {
    parquet_writer *writer = (parquet_writer *)file;
    return flush(file, false, err) &&
           nock_catalog_write(&writer->catalog, writer->output, writer->origin, err);
}

static int64_t bytes_so_far(const nock_file_writer *file) {
    const parquet_writer *writer = (const parquet_writer *)file;
    return writer->output->position + writer->sealed_size + writer->pipeline.bytes;
}

static void release(nock_file_writer *file) {
    parquet_writer *writer = (parquet_writer *)file;
    nock_pipeline_free(&writer->pipeline, drop_batch);
    for (int64_t i = 0; writer->columns && i < writer->schema->leaf_count; i++)
        nock_column_writer_free(&writer->columns[i]);
    nock_free(writer->columns);
    nock_group_categories_clear(&writer->categories);
    nock_catalog_free(&writer->catalog);
    nock_codec_cache_clear(&writer->settings.codecs);
    nock_converter_release(writer->to_plain);
    nock_converter_release(writer->row_to_plain);
    nock_parquet_schema_free(writer->schema);
    nock_schema_release(file->schema);
    nock_free(writer);
}

static bool choose_codec(parquet_writer *writer, const nock_write_options *options,
                         nock_error *err) {
    static const nock_parquet_codec numbers[] = {[NOCK_UNCOMPRESSED] = NOCK_PARQUET_UNCOMPRESSED,
                                                 [NOCK_ZSTD] = NOCK_PARQUET_ZSTD,
                                                 [NOCK_SNAPPY] = NOCK_PARQUET_SNAPPY,
                                                 [NOCK_GZIP] = NOCK_PARQUET_GZIP,
                                                 [NOCK_BROTLI] = NOCK_PARQUET_BROTLI,
                                                 [NOCK_LZ4_RAW] = NOCK_PARQUET_LZ4_RAW};
    nock_compression compression = options->compression;
    if (compression == NOCK_LZ4) compression = NOCK_LZ4_RAW;
    if (!compression)
        compression = nock_compression_available(NOCK_ZSTD)     ? NOCK_ZSTD
                      : nock_compression_available(NOCK_SNAPPY) ? NOCK_SNAPPY
                                                                : NOCK_UNCOMPRESSED;
    if (!nock_codec_check(compression, options->level, err)) return false;
    writer->settings.codec = (nock_codec_options){compression, options->level, false};
    writer->catalog.codec = numbers[compression];
    return true;
}

/* A Parquet file has one list of metadata, for both the schema's and the footer's. */
static bool set_schema(parquet_writer *writer, const nock_schema *given,
                       const nock_write_options *options, nock_error *err) {
    writer->head.schema = nock_schema_with(given->type, given->metadata, options->metadata, err);
    nock_schema *stored = nock_schema_with(given->type, nock_schema_metadata(writer->head.schema),
                                           options->footer_metadata, err);
    const nock_parquet_schema *schema = writer->catalog.schema = writer->schema =
        stored ? nock_parquet_schema_of_arrow(stored, err) : NULL;
    nock_schema_release(stored);
    if (!schema) return false;
    if (schema->plain == schema->arrow) return true;
    nock_cast_options cast = {.limits = options->limits};
    writer->row_to_plain = nock_converter_for_cast(schema->arrow, schema->plain, &cast, err);
    cast.limits.batch_bytes = nock_min(cast.limits.batch_bytes, DECODED_BYTES);
    writer->to_plain = nock_converter_for_cast(schema->arrow, schema->plain, &cast, err);
    return !err->code;
}

static bool create_columns(parquet_writer *writer, bool prunes, nock_error *err) {
    const nock_parquet_schema *schema = writer->schema;
    writer->columns = nock_alloc_zeroed(schema->leaf_count, sizeof *writer->columns, err);
    for (int64_t i = 0; writer->columns && i < schema->leaf_count; i++) {
        const nock_parquet_node *leaf = writer->columns[i].leaf = schema->leaves[i];
        writer->columns[i].settings = &writer->settings;
        writer->columns[i].interner.sparse_buckets =
            nock_min(SPARSE_BUCKETS, ALL_SPARSE_BUCKETS / schema->leaf_count);
        if (!prunes || !leaf->plain->values || !leaf->plain->ordered) continue;
        nock_fail(err, NOCK_MISUSE,
                  "Parquet keeps a dictionary's order only with all its entries; to prune it, cast "
                  "it to a dictionary that is not ordered");
        return nock_parquet_locate_error(leaf, err);
    }
    return !err->code;
}

nock_file_writer *nock_parquet_writer_create(nock_output *output, const nock_schema *schema,
                                             const nock_write_options *options, nock_error *err) {
    static const nock_writer_methods methods = {.write = write_batch,
                                                .flush = flush,
                                                .settle = settle,
                                                .finish = finish,
                                                .release = release,
                                                .bytes = bytes_so_far};
    /* Shredding takes about this much for a level, in all. */
    enum { LEVEL_MEMORY = 32 };
    parquet_writer *writer = nock_alloc_zeroed(1, sizeof *writer, err);
    if (!writer) return NULL;
    nock_page_settings *settings = &writer->settings;
    settings->task_group = nock_task_group_of(options->threads);
    settings->has_checksums = !options->no_checksums;
    settings->most_levels = nock_min(options->limits.batch_bytes / LEVEL_MEMORY, INT32_MAX);
    writer->head.methods = &methods;
    writer->head.task_group = &settings->task_group;
    writer->output = output;
    writer->origin = output->position;
    writer->most_rows = options->row_group_rows;
    writer->most_bytes = options->row_group_bytes;
    writer->pipeline = (nock_pipeline){.task_group = &settings->task_group,
                                       .item_size = sizeof(encoding),
                                       .large_items_per_thread = 1,
                                       .lone_bytes = INT64_MAX};
    if (choose_codec(writer, options, err) && set_schema(writer, schema, options, err) &&
        create_columns(writer, options->prune_dictionaries, err) &&
        nock_output_write(output, NOCK_PARQUET_MAGIC, 4, err))
        return &writer->head;
    release(&writer->head);
    return NULL;
}
