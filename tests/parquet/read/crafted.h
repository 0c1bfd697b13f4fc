/* Parquet files put together from pages that are spelled out byte by byte, for what no writer at
 * hand makes: old encodings and framings, and damage. */
#ifndef NOCK_TESTS_PARQUET_READ_CRAFTED_H
#define NOCK_TESTS_PARQUET_READ_CRAFTED_H

#include "parquet/format/structs.h"
#include "simd/kernels.h"
#include "support/check.h"

typedef nock_parquet_schema_element element;

#define BYTES(text) ((nock_bytes){text, sizeof(text) - 1})
#define NAMED(repetition, text)                                                                    \
    .name = BYTES(text), .repetition_type = NOCK_PARQUET_##repetition, .has_repetition_type = true
#define GROUP(repetition, text, count)                                                             \
    NAMED(repetition, text), .num_children = (count), .has_num_children = true
#define LEAF(repetition, text, physical)                                                           \
    NAMED(repetition, text), .type = NOCK_PARQUET_##physical, .has_type = true
#define LOGICAL(name) .logical_type.kind = NOCK_PARQUET_##name
#define WIDTH(size) .type_length = (size), .has_type_length = true
#define PAGE(count, name, text)                                                                    \
    .values = (count), .encoding = NOCK_PARQUET_##name, .bytes = BYTES(text)
#define DICTIONARY_PAGE(count, text) PAGE(count, PLAIN, text), .type = NOCK_PARQUET_DICTIONARY_PAGE

typedef struct crafted_page {
    int32_t type, values, encoding;
    nock_bytes bytes; /* as they are stored */
    int32_t raw_size; /* 0 if that is the same */
    bool has_old_levels, is_marked_raw;
    int32_t repetition_size, definition_size; /* of version 2 */
    int32_t crc_change;
    int column;
    int64_t first_row; /* for the offset index */
} crafted_page;

/* One column and one row group. Both arrays end with a zeroed item. */
typedef struct crafted {
    element schema[6];
    crafted_page pages[8];
    int64_t rows;
    int32_t codec;
    bool has_offset_index, lacks_checksums, is_from_spark;
} crafted;

static inline void put_page(const crafted_page *page, bool has_crc, nock_vector *out,
                            nock_error *err) {
    int32_t levels = page->has_old_levels ? NOCK_PARQUET_BIT_PACKED : NOCK_PARQUET_RLE;
    uint32_t crc = nock_simd()->crc32((const uint8_t *)page->bytes.data, page->bytes.size);
    nock_parquet_page_header header = {
        .type = page->type,
        .compressed_page_size = (int32_t)page->bytes.size,
        .uncompressed_page_size = page->raw_size ? page->raw_size : (int32_t)page->bytes.size,
        .crc = (int32_t)crc ^ page->crc_change,
        .has_crc = has_crc,
        .has_data_page_header = page->type == NOCK_PARQUET_DATA_PAGE,
        .has_dictionary_page_header = page->type == NOCK_PARQUET_DICTIONARY_PAGE,
        .has_data_page_header_v2 = page->type == NOCK_PARQUET_DATA_PAGE_V2,
        .data_page_header = {page->values, page->encoding, levels, levels},
        .dictionary_page_header = {page->values, page->encoding},
        .data_page_header_v2 = {.num_values = page->values,
                                .encoding = page->encoding,
                                .repetition_levels_byte_length = page->repetition_size,
                                .definition_levels_byte_length = page->definition_size,
                                .has_is_compressed = page->is_marked_raw}};
    nock_thrift_encode(&nock_parquet_page_header_struct, &header, out, err);
    nock_vector_append(out, page->bytes.data, page->bytes.size, err);
}

static inline nock_parquet_column_chunk put_chunk(const crafted *file, int column, int32_t type,
                                                  nock_vector *out, nock_error *err) {
    nock_parquet_page_location locations[8];
    nock_parquet_offset_index index = {{.items = locations}};
    nock_parquet_column_chunk chunk = {
        .has_meta_data = true,
        .meta_data = {.type = type, .codec = file->codec, .data_page_offset = out->size}};
    for (const crafted_page *page = file->pages; page->bytes.data; page++) {
        int64_t start = out->size;
        if (page->column != column) continue;
        put_page(page, !file->lacks_checksums, out, err);
        if (page->type == NOCK_PARQUET_DICTIONARY_PAGE) continue;
        chunk.meta_data.num_values += page->values;
        locations[index.page_locations.count++] =
            (nock_parquet_page_location){start, page->first_row, (int32_t)(out->size - start)};
    }
    chunk.meta_data.total_compressed_size = out->size - chunk.meta_data.data_page_offset;
    chunk.offset_index_offset = out->size;
    nock_thrift_encode(&nock_parquet_offset_index_struct, &index, out, err);
    chunk.offset_index_length = (int32_t)(out->size - chunk.offset_index_offset);
    chunk.has_offset_index_offset = chunk.has_offset_index_length = file->has_offset_index;
    return chunk;
}

static inline nock_vector craft(const crafted *file) {
    nock_error err = {0};
    nock_vector out = {0};
    element schema[7] = {{GROUP(REQUIRED, "", 1)}};
    nock_parquet_column_chunk chunks[6];
    int count = 0, leaves = 0;
    nock_vector_append(&out, "PAR1", 4, &err);
    for (const element *next = file->schema; next->name.data; schema[++count] = *next++) {
        if (!next->has_type) continue;
        chunks[leaves] = put_chunk(file, leaves, next->type, &out, &err);
        leaves++;
    }
    nock_parquet_row_group group = {.columns = {leaves, .items = chunks}, .num_rows = file->rows};
    nock_pair spark = {BYTES("org.apache.spark.version"), BYTES("3.4.3")};
    nock_parquet_file_meta_data footer = {
        .num_rows = file->rows,
        .schema = {count + 1, .items = schema},
        .row_groups = {1, .items = &group},
        .key_value_metadata = {file->is_from_spark, .items = &spark}};
    int64_t start = out.size;
    nock_thrift_encode(&nock_parquet_file_meta_data_struct, &footer, &out, &err);
    nock_vector_append(&out, &(int32_t){(int32_t)(out.size - start)}, 4, &err);
    nock_vector_append(&out, "PAR1", 4, &err);
    assert_ok(err);
    return out;
}

/* The column "a" as JSON, with a space between rows, as far as it can be read. */
static inline const char *crafted_text(const crafted *file, nock_read_options options,
                                       nock_error *err) {
    static char text[1024];
    nock_vector bytes = craft(file);
    nock_stream *stream = nock_read(nock_source_memory(bytes.data, bytes.size), &options, err);
    nock_bytes lines = {0};
    nock_write(nock_sink_memory(&lines), stream,
               &(nock_write_options){.file_type = "jsonl", .threads = 1}, err);
    size_t size = 0, before = strlen("{\"a\":");
    for (const char *at = lines.data, *end; lines.size && at < lines.data + lines.size;
         at = end + 1) {
        end = memchr(at, '\n', (size_t)(lines.data + lines.size - at));
        size += (size_t)snprintf(text + size, sizeof text - size, "%s%.*s", size ? " " : "",
                                 (int)(end - at) - (int)before - 1, at + before);
        assert_true(size < sizeof text);
    }
    text[size] = 0;
    nock_free((void *)lines.data);
    nock_stream_release(stream);
    nock_vector_free(&bytes);
    return text;
}

static inline void assert_rows(const crafted *file, int64_t start, int64_t stop,
                               const char *expected) {
    nock_error err = {0};
    const char *text =
        crafted_text(file, (nock_read_options){.rows = &(nock_row_range){start, stop}}, &err);
    assert_ok(err);
    assert_string_equal(text, expected);
}

static inline void assert_reads(const crafted *file, const char *expected) {
    assert_rows(file, 0, INT64_MAX, expected);
}

static inline void assert_refused(const crafted *file, int cause, const char *text) {
    nock_error err = {0};
    crafted_text(file, (nock_read_options){.threads = 1}, &err);
    assert_int_equal(err.detail, cause < 100 ? 0 : cause);
    assert_error(err, (nock_code)(cause < 100 ? cause : cause / 100), text);
}

#endif
