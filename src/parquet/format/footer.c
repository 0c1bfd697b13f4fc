#include "parquet/format/footer.h"

enum {
    DICTIONARY_HEADER_BYTES = 100, /* more than the header of any dictionary page takes */
    VERSION_BYTES = 100,           /* of `created_by`, behind the name, that are looked at */
    MAGIC_BYTES = 4
};

/* So that sums of rows cannot overflow. */
#define MOST_ROWS (INT64_MAX / 4)

bool nock_parquet_footer_decode(nock_parquet_footer *footer, nock_bytes bytes, int64_t start,
                                nock_error *err) {
    *footer = (nock_parquet_footer){.start = start};
    if (err->code) return false;
    nock_thrift_decode(&nock_parquet_file_meta_data_struct, bytes, &footer->file, err);
    nock_vector groups = {0};
    nock_parquet_row_group stored;
    for (nock_thrift_list list = footer->file.row_groups; nock_thrift_next(&list, &stored, err);) {
        nock_parquet_group group = {stored.columns, footer->rows, stored.num_rows};
        if (!nock_within(group.first_row, group.rows, MOST_ROWS))
            nock_fail(err, NOCK_INVALID, "row group %lld has %lld rows",
                      (long long)footer->group_count, (long long)group.rows);
        if (err->code || !nock_vector_append(&groups, &group, sizeof group, err)) break;
        footer->rows += group.rows;
        footer->group_count++;
    }
    footer->groups = NOCK_ITEMS(nock_parquet_group, groups);
    if (err->code == NOCK_TRUNCATED) err->code = NOCK_INVALID; /* its size was given */
    return !err->code || nock_error_prefix(err, "the Parquet footer");
}

void nock_parquet_footer_free(nock_parquet_footer *footer) {
    nock_free(footer->groups);
    footer->groups = NULL;
}

/* The first number in the text, which is then left behind it, or 0. */
static int64_t take_number(nock_bytes *text) {
    int64_t number = 0, at = 0;
    while (at < text->size && (text->data[at] < '0' || text->data[at] > '9')) at++;
    for (; at < text->size && text->data[at] >= '0' && text->data[at] <= '9'; at++)
        number = nock_sum(nock_product(number, 10), text->data[at] - '0');
    *text = (nock_bytes){text->data + at, text->size - at};
    return number;
}

/* The text is like "parquet-mr version 1.8.0 (build 0fda28a)". No version counts as the oldest. */
bool nock_parquet_written_before(const nock_parquet_footer *footer, const char *application,
                                 int major, int minor, int patch) {
    nock_bytes text = footer->file.created_by, name = nock_string(application);
    if (text.size < name.size || !nock_bytes_equal((nock_bytes){text.data, name.size}, name) ||
        (text.size > name.size && text.data[name.size] != ' '))
        return false;
    text.size = nock_min(text.size, name.size + VERSION_BYTES);
    const char *build = memchr(text.data, '(', (size_t)text.size);
    if (build) text.size = build - text.data;
    const int bounds[] = {major, minor, patch};
    for (int i = 0; i < 3; i++) {
        int64_t number = take_number(&text);
        if (number != bounds[i]) return number < bounds[i];
    }
    return false;
}

static bool check_chunk(const nock_parquet_column_chunk *chunk, const nock_parquet_node *leaf,
                        nock_error *err) {
    const nock_parquet_column_meta_data *meta = &chunk->meta_data;
    if (chunk->crypto_metadata)
        return nock_fail(err, NOCK_ENCRYPTED,
                         "it is encrypted, and nock does not decrypt; select the other columns");
    if (chunk->file_path.size)
        return nock_fail(err, NOCK_UNSUPPORTED, "its pages are in another file, %.*s; read that",
                         (int)nock_min(chunk->file_path.size, 200), chunk->file_path.data);
    if (!chunk->has_meta_data) return nock_fail(err, NOCK_INVALID, "its metadata is missing");
    if (meta->type != (int32_t)leaf->physical)
        return nock_fail(err, NOCK_INVALID, "it is stored as %s, but the schema says %s",
                         nock_parquet_physical_name(meta->type),
                         nock_parquet_physical_name((int32_t)leaf->physical));
    return (meta->num_values >= 0 && meta->total_uncompressed_size >= 0) ||
           nock_fail(err, NOCK_INVALID, "its metadata has a negative count");
}

/* Writers give 0 as the offset of a page that is not there. */
static int64_t first_page(const nock_parquet_column_meta_data *meta) {
    int64_t data = meta->data_page_offset, dictionary = meta->dictionary_page_offset;
    return dictionary > 0 && (!data || dictionary < data) ? dictionary : data;
}

static int64_t later_end(const nock_parquet_footer *footer, int64_t end, int64_t start,
                         int64_t size) {
    return nock_within(start, size, footer->start) ? nock_max(end, start + size) : end;
}

/* Damage is left for whatever reads the chunk to report. */
int64_t nock_parquet_footer_data_end(const nock_parquet_footer *footer) {
    int64_t end = MAGIC_BYTES;
    if (!footer->group_count) return end;
    nock_error damage = {0};
    nock_thrift_list chunks = footer->groups[footer->group_count - 1].columns;
    for (nock_parquet_column_chunk chunk; nock_thrift_next(&chunks, &chunk, &damage);) {
        const nock_parquet_column_meta_data *meta = &chunk.meta_data;
        end = later_end(footer, end, first_page(meta), meta->total_compressed_size);
        end = later_end(footer, end, meta->bloom_filter_offset, meta->bloom_filter_length);
        end = later_end(footer, end, chunk.column_index_offset, chunk.column_index_length);
        end = later_end(footer, end, chunk.offset_index_offset, chunk.offset_index_length);
    }
    return end;
}

static bool locate_pages(const nock_parquet_footer *footer, nock_parquet_chunk *chunk,
                         nock_error *err) {
    const nock_parquet_column_meta_data *meta = &chunk->stored.meta_data;
    int64_t start = first_page(meta), size = meta->total_compressed_size;
    if (!meta->num_values && !start) {
        start = MAGIC_BYTES;
        size = 0;
    }
    if (start < MAGIC_BYTES || !nock_within(start, size, footer->start))
        return nock_fail(err, NOCK_INVALID,
                         "its %lld bytes at byte %lld lie outside the pages, which end at %lld",
                         (long long)size, (long long)start, (long long)footer->start);
    chunk->start = start;
    chunk->end = start + size;
    if (chunk->has_loose_end)
        chunk->end = nock_min(chunk->end + DICTIONARY_HEADER_BYTES, footer->start);
    return true;
}

/* Goes through a row group's chunks once, and remembers where those start that it has passed. */
typedef struct chunk_finder {
    nock_thrift_list all, rest;
    int64_t *offsets;
} chunk_finder;

static bool find_chunk(chunk_finder *self, int64_t column, nock_parquet_column_chunk *chunk,
                       nock_error *err) {
    if (column >= self->all.count) return nock_fail(err, NOCK_INVALID, "its chunk is missing");
    for (int64_t next = self->all.count - self->rest.count; next <= column; next++) {
        self->offsets[next] = self->all.encoded.size - self->rest.encoded.size;
        if (!nock_thrift_next(&self->rest, next == column ? chunk : NULL, err)) return false;
        if (next == column) return true;
    }
    nock_thrift_list earlier = self->all;
    earlier.encoded.data += self->offsets[column];
    earlier.encoded.size -= self->offsets[column];
    return nock_thrift_next(&earlier, chunk, err);
}

bool nock_parquet_footer_chunks(const nock_parquet_footer *footer, int64_t group,
                                const nock_parquet_node *const *leaves, int64_t count,
                                nock_parquet_chunk *chunks, nock_error *err) {
    nock_thrift_list columns = footer->groups[group].columns;
    chunk_finder finder = {columns, columns, nock_alloc(columns.count * 8, err)};
    bool has_loose_end = nock_parquet_written_before(footer, "parquet-mr", 1, 2, 9);
    for (int64_t i = 0; finder.offsets && i < count && !err->code; i++) {
        chunks[i].has_loose_end = has_loose_end;
        if (find_chunk(&finder, leaves[i]->column, &chunks[i].stored, err) &&
            check_chunk(&chunks[i].stored, leaves[i], err) && locate_pages(footer, &chunks[i], err))
            continue;
        nock_parquet_locate_error(leaves[i], err);
        nock_error_prefix(err, "row group %lld", (long long)group);
    }
    nock_free(finder.offsets);
    return !err->code;
}
