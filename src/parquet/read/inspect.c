/* Adding up the rows, nulls and bytes of a file from its footer. A batch is a row group. */
#include "parquet/read/reader.h"

/* Parquet's older LZ4 counts as the newer, which is what nock would write in its place. */
static nock_compression compression_of(int32_t codec) {
    static const nock_compression codecs[] = {
        NOCK_UNCOMPRESSED, NOCK_SNAPPY,  NOCK_GZIP, NOCK_COMPRESSION_AUTO,
        NOCK_BROTLI,       NOCK_LZ4_RAW, NOCK_ZSTD, NOCK_LZ4_RAW};
    return codec >= 0 && codec < NOCK_COUNT(codecs) ? codecs[codec] : NOCK_COMPRESSION_AUTO;
}

/* The nulls of a leaf also count those of the groups above it, and their empty lists. */
static int64_t count_nulls(const nock_parquet_node *column,
                           const nock_parquet_statistics *statistics, int64_t rows) {
    if (column->plain->id == NOCK_NULL) return rows;
    if (!column->is_optional) return 0;
    if (!statistics->has_null_count || statistics->null_count < 0) return -1;
    bool is_exact = column->kind == NOCK_PARQUET_NODE_LEAF || !statistics->null_count;
    return is_exact ? nock_min(statistics->null_count, rows) : -1;
}

/* Takes the chunks of one column off the list, and adds them to the row group's `message`. */
static nock_column_info measure_column(const nock_parquet_node *column, nock_thrift_list *chunks,
                                       nock_message_info *message, nock_error *err) {
    nock_column_info totals = {.nulls = -1};
    nock_parquet_column_chunk chunk;
    for (int64_t i = 0; i < column->leaf_count && nock_thrift_next(chunks, &chunk, err); i++) {
        const nock_parquet_column_meta_data *meta = &chunk.meta_data;
        totals.nulls =
            nock_max(totals.nulls, count_nulls(column, &meta->statistics, message->rows));
        totals.stored_bytes =
            nock_sum(totals.stored_bytes, nock_max(meta->total_compressed_size, 0));
        totals.raw_bytes = nock_sum(totals.raw_bytes, nock_max(meta->total_uncompressed_size, 0));
        if (!message->offset)
            message->offset = meta->dictionary_page_offset > 0 ? meta->dictionary_page_offset
                                                               : meta->data_page_offset;
        if (message->compression == NOCK_UNCOMPRESSED)
            message->compression = compression_of(meta->codec);
    }
    message->body_bytes = nock_sum(message->body_bytes, totals.stored_bytes);
    return totals;
}

static nock_message_info measure_group(const nock_parquet_reader *reader,
                                       const nock_parquet_group *group, nock_column_info *columns,
                                       nock_error *err) {
    const nock_parquet_node *root = &reader->stored->root;
    nock_message_info message = {.header_bytes = group->columns.encoded.size,
                                 .rows = group->rows,
                                 .compression = NOCK_UNCOMPRESSED};
    nock_thrift_list chunks = group->columns;
    for (int64_t i = 0; i < root->child_count; i++) {
        nock_column_info part = measure_column(&root->children[i], &chunks, &message, err);
        if (!columns) continue;
        nock_column_info *sum = &columns[i];
        if (group->rows)
            sum->nulls = sum->nulls < 0 || part.nulls < 0 ? -1 : sum->nulls + part.nulls;
        sum->stored_bytes = nock_sum(sum->stored_bytes, part.stored_bytes);
        sum->raw_bytes = nock_sum(sum->raw_bytes, part.raw_bytes);
    }
    return message;
}

bool nock_parquet_reader_count(nock_file_reader *file, nock_file_info *info, nock_error *err) {
    const nock_parquet_reader *reader = (const nock_parquet_reader *)file;
    *info = (nock_file_info){.rows = reader->footer.rows,
                             .batches = reader->footer.group_count,
                             .bytes = reader->input.size};
    return !err->code;
}

bool nock_parquet_reader_inspect(nock_file_reader *file, nock_file_info *info,
                                 const nock_inspection *inspection, nock_error *err) {
    const nock_parquet_reader *reader = (const nock_parquet_reader *)file;
    nock_column_info *columns = inspection ? inspection->columns : NULL;
    nock_parquet_reader_count(file, info, err);
    info->compression = NOCK_UNCOMPRESSED;
    for (int64_t i = 0; columns && i < reader->stored->root.child_count; i++)
        columns[i] = (nock_column_info){0};
    for (int64_t i = 0; i < info->batches; i++) {
        nock_message_info message = measure_group(reader, &reader->footer.groups[i], columns, err);
        if (err->code) {
            nock_error_prefix(err, "row group %lld", (long long)i);
            return nock_input_blame(file->input, err);
        }
        info->largest_batch = nock_max(info->largest_batch, message.rows);
        if (info->compression == NOCK_UNCOMPRESSED) info->compression = message.compression;
        if (inspection && inspection->visit) inspection->visit(inspection->context, &message);
    }
    return true;
}
