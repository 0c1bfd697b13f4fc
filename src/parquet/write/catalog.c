#include "parquet/write/catalog.h"

/* What the footer needs of a column chunk. */
typedef struct chunk_record {
    int64_t offset, dictionary_size, stored_size, encoded_size;
    int64_t values, nulls, nans;
    nock_extent min, max;                   /* in `bounds` */
    nock_extent column_index, offset_index; /* in their vectors; the first may be empty */
    int32_t indexed_pages, plain_pages;
    bool has_bounds, is_min_exact, is_max_exact;
} chunk_record;

bool nock_catalog_add_group(nock_catalog *catalog, int64_t rows, int64_t offset, nock_error *err) {
    nock_parquet_row_group group = {.num_rows = rows,
                                    .file_offset = offset,
                                    .has_file_offset = true,
                                    .has_total_compressed_size = true};
    return nock_vector_append(&catalog->groups, &group, sizeof group, err);
}

static nock_extent encode_into(nock_vector *out, const nock_thrift_struct *description,
                               const void *value, nock_error *err) {
    int64_t start = out->size;
    nock_thrift_encode(description, value, out, err);
    return (nock_extent){start, out->size - start};
}

static nock_extent add_offset_index(nock_catalog *catalog, const nock_written_page *pages,
                                    int64_t count, int64_t offset, nock_error *err) {
    nock_parquet_page_location *locations = nock_alloc_zeroed(count, sizeof *locations, err);
    if (!locations) return (nock_extent){0};
    for (int64_t i = 0; i < count; offset += pages[i++].bytes.size)
        locations[i] =
            (nock_parquet_page_location){.offset = offset,
                                         .first_row_index = pages[i].first_row,
                                         .compressed_page_size = (int32_t)pages[i].bytes.size};
    nock_parquet_offset_index index = {{.count = count, .items = locations}};
    nock_extent encoded =
        encode_into(&catalog->offset_indexes, &nock_parquet_offset_index_struct, &index, err);
    nock_free(locations);
    return encoded;
}

static nock_parquet_boundary_order boundary_order(const nock_written_page *pages, int64_t count,
                                                  const nock_parquet_node *leaf) {
    const nock_written_statistics *before = NULL;
    bool rises = false, falls = false;
    for (int64_t i = 0; i < count; i++) {
        const nock_written_statistics *page = &pages[i].statistics;
        if (!page->has_bounds) continue;
        int min = before ? nock_written_bound_compare(&page->min, &before->min, leaf) : 0;
        int max = before ? nock_written_bound_compare(&page->max, &before->max, leaf) : 0;
        rises |= min > 0 || max > 0;
        falls |= min < 0 || max < 0;
        before = page;
    }
    return !falls   ? NOCK_PARQUET_ASCENDING
           : !rises ? NOCK_PARQUET_DESCENDING
                    : NOCK_PARQUET_UNORDERED;
}

/* There is none if a page has values but no bounds. */
static nock_extent add_column_index(nock_catalog *catalog, const nock_written_page *pages,
                                    int64_t count, const nock_parquet_node *leaf, nock_error *err) {
    nock_extent encoded = {0};
    for (int64_t i = 0; i < count; i++)
        if (pages[i].statistics.values && !pages[i].statistics.has_bounds) return encoded;
    if (leaf->order == NOCK_PARQUET_ORDER_NONE) return encoded;
    nock_bytes *bounds = nock_alloc_zeroed(2 * count, sizeof *bounds, err);
    int64_t *counts = nock_alloc_zeroed(2 * count, sizeof *counts, err);
    bool *null_pages = nock_alloc_zeroed(count, sizeof *null_pages, err);
    if (bounds && counts && null_pages) {
        for (int64_t i = 0; i < count; i++) {
            const nock_written_statistics *page = &pages[i].statistics;
            null_pages[i] = !page->values;
            bounds[i] = nock_written_bound_bytes(&page->min);
            bounds[count + i] = nock_written_bound_bytes(&page->max);
            counts[i] = page->nulls;
            counts[count + i] = page->nans;
        }
        nock_parquet_column_index index = {
            .null_pages = {.count = count, .items = null_pages},
            .min_values = {.count = count, .items = bounds},
            .max_values = {.count = count, .items = bounds + count},
            .null_counts = {.count = count, .items = counts},
            .nan_counts = {.count = leaf->order == NOCK_PARQUET_ORDER_FLOAT ? count : 0,
                           .items = counts + count},
            .boundary_order = boundary_order(pages, count, leaf)};
        encoded =
            encode_into(&catalog->column_indexes, &nock_parquet_column_index_struct, &index, err);
    }
    nock_free(bounds);
    nock_free(counts);
    nock_free(null_pages);
    return encoded;
}

static nock_extent add_bound(nock_catalog *catalog, const nock_written_bound *bound,
                             nock_error *err) {
    nock_extent kept = {catalog->bounds.size, bound->size};
    nock_vector_append(&catalog->bounds, bound->bytes, bound->size, err);
    return kept;
}

bool nock_catalog_add_chunk(nock_catalog *catalog, const nock_parquet_node *leaf,
                            const nock_written_chunk *chunk, nock_error *err) {
    nock_parquet_row_group *group = NOCK_ITEMS(nock_parquet_row_group, catalog->groups) +
                                    NOCK_ITEM_COUNT(nock_parquet_row_group, catalog->groups) - 1;
    const nock_written_page *pages = NOCK_ITEMS(nock_written_page, chunk->pages);
    const nock_written_page *dictionary = &chunk->dictionary;
    int64_t count = NOCK_ITEM_COUNT(nock_written_page, chunk->pages);
    chunk_record record = {.offset = group->file_offset + group->total_compressed_size,
                           .dictionary_size = dictionary->bytes.size,
                           .stored_size = dictionary->bytes.size + chunk->sealed_size,
                           .encoded_size = chunk->encoded_size + dictionary->encoded_size +
                                           dictionary->header_size};
    nock_written_statistics all = {0};
    for (int64_t i = 0; i < count; i++) {
        nock_statistics_merge(&all, &pages[i].statistics, leaf);
        record.encoded_size += pages[i].header_size;
        ++*(pages[i].encoding == NOCK_PARQUET_PLAIN ? &record.plain_pages : &record.indexed_pages);
    }
    record.values = all.values;
    record.nulls = all.nulls;
    record.nans = all.nans;
    record.has_bounds = all.has_bounds;
    record.is_min_exact = all.min.is_exact;
    record.is_max_exact = all.max.is_exact;
    record.min = add_bound(catalog, &all.min, err);
    record.max = add_bound(catalog, &all.max, err);
    record.column_index = add_column_index(catalog, pages, count, leaf, err);
    record.offset_index =
        add_offset_index(catalog, pages, count, record.offset + record.dictionary_size, err);
    group->total_compressed_size += record.stored_size;
    group->total_byte_size += record.encoded_size;
    return !err->code && nock_vector_append(&catalog->chunks, &record, sizeof record, err);
}

static nock_parquet_statistics statistics_of(const nock_catalog *catalog,
                                             const chunk_record *record,
                                             const nock_parquet_node *leaf) {
    nock_parquet_statistics statistics = {.null_count = record->nulls,
                                          .nan_count = record->nans,
                                          .has_null_count = true,
                                          .has_nan_count = leaf->order == NOCK_PARQUET_ORDER_FLOAT};
    if (!record->has_bounds) return statistics;
    const char *bounds = (const char *)catalog->bounds.data;
    statistics.min_value = (nock_bytes){bounds + record->min.start, record->min.count};
    statistics.max_value = (nock_bytes){bounds + record->max.start, record->max.count};
    statistics.is_min_value_exact = record->is_min_exact;
    statistics.is_max_value_exact = record->is_max_exact;
    statistics.has_is_min_value_exact = statistics.has_is_max_value_exact = true;
    return statistics;
}

/* The page index starts at `index_offset`, with all the column indexes. */
static void encode_chunk(const nock_catalog *catalog, const chunk_record *record,
                         const nock_parquet_node *leaf, int64_t index_offset, nock_vector *out,
                         nock_error *err) {
    static const int32_t encodings[] = {NOCK_PARQUET_PLAIN, NOCK_PARQUET_RLE,
                                        NOCK_PARQUET_RLE_DICTIONARY};
    /* A chunk that has a dictionary starts with pages that use it. */
    const nock_parquet_page_encoding_stats pages[] = {
        {NOCK_PARQUET_DICTIONARY_PAGE, NOCK_PARQUET_PLAIN, 1},
        {NOCK_PARQUET_DATA_PAGE, NOCK_PARQUET_RLE_DICTIONARY, record->indexed_pages},
        {NOCK_PARQUET_DATA_PAGE, NOCK_PARQUET_PLAIN, record->plain_pages}};
    bool has_dictionary = record->dictionary_size > 0, has_index = record->column_index.count > 0;
    nock_parquet_column_chunk chunk = {
        .offset_index_offset =
            index_offset + catalog->column_indexes.size + record->offset_index.start,
        .column_index_offset = index_offset + record->column_index.start,
        .offset_index_length = (int32_t)record->offset_index.count,
        .column_index_length = (int32_t)record->column_index.count,
        .has_offset_index_offset = true,
        .has_offset_index_length = true,
        .has_column_index_offset = has_index,
        .has_column_index_length = has_index,
        .has_meta_data = true,
        .meta_data = {
            .type = leaf->physical,
            .codec = catalog->codec,
            .encodings = {.count = has_dictionary ? 3 : 2, .items = encodings},
            .path_in_schema = leaf->path,
            .encoding_stats = {.count = has_dictionary ? 2 + (record->plain_pages > 0) : 1,
                               .items = has_dictionary ? pages : pages + 2},
            .num_values = record->values + record->nulls,
            .total_uncompressed_size = record->encoded_size,
            .total_compressed_size = record->stored_size,
            .data_page_offset = record->offset + record->dictionary_size,
            .dictionary_page_offset = record->offset,
            .has_dictionary_page_offset = has_dictionary,
            .has_statistics = true,
            .statistics = statistics_of(catalog, record, leaf)}};
    nock_thrift_encode(&nock_parquet_column_chunk_struct, &chunk, out, err);
}

static nock_thrift_list encoded_list(const nock_vector *items, int64_t count) {
    return (nock_thrift_list){.count = count, .encoded = {(const char *)items->data, items->size}};
}

static void encode_footer(const nock_catalog *catalog, int64_t index_offset, nock_vector *out,
                          nock_error *err) {
    const nock_parquet_schema *schema = catalog->schema;
    const chunk_record *record = NOCK_ITEMS(chunk_record, catalog->chunks);
    int64_t count = NOCK_ITEM_COUNT(nock_parquet_row_group, catalog->groups), rows = 0;
    nock_vector groups = {0}, chunks = {0};
    for (int64_t i = 0; i < count && !err->code; i++) {
        nock_parquet_row_group group = NOCK_ITEMS(nock_parquet_row_group, catalog->groups)[i];
        chunks.size = 0;
        for (int64_t leaf = 0; leaf < schema->leaf_count; leaf++)
            encode_chunk(catalog, record++, schema->leaves[leaf], index_offset, &chunks, err);
        group.columns = encoded_list(&chunks, schema->leaf_count);
        nock_thrift_encode(&nock_parquet_row_group_struct, &group, &groups, err);
        rows += group.num_rows;
    }
    nock_parquet_file_meta_data file = {.version = 1,
                                        .num_rows = rows,
                                        .schema = schema->elements,
                                        .row_groups = encoded_list(&groups, count),
                                        .key_value_metadata = schema->key_value_metadata,
                                        .column_orders = schema->column_orders,
                                        .created_by = nock_string("nock version " NOCK_VERSION)};
    nock_thrift_encode(&nock_parquet_file_meta_data_struct, &file, out, err);
    nock_vector_free(&groups);
    nock_vector_free(&chunks);
}

bool nock_catalog_write(nock_catalog *catalog, nock_output *output, int64_t origin,
                        nock_error *err) {
    nock_vector footer = {0};
    encode_footer(catalog, output->position - origin, &footer, err);
    if (footer.size > INT32_MAX)
        nock_fail(
            err, NOCK_LIMIT,
            "the footer takes more than the 2 GB that Parquet allows; make row groups larger");
    uint32_t size = (uint32_t)footer.size;
    nock_output_write(output, catalog->column_indexes.data, catalog->column_indexes.size, err);
    nock_output_write(output, catalog->offset_indexes.data, catalog->offset_indexes.size, err);
    nock_output_write(output, footer.data, footer.size, err);
    nock_output_write(output, &size, sizeof size, err);
    nock_vector_free(&footer);
    return nock_output_write(output, NOCK_PARQUET_MAGIC, 4, err);
}

void nock_catalog_free(nock_catalog *catalog) {
    nock_vector_free(&catalog->groups);
    nock_vector_free(&catalog->chunks);
    nock_vector_free(&catalog->bounds);
    nock_vector_free(&catalog->column_indexes);
    nock_vector_free(&catalog->offset_indexes);
}
