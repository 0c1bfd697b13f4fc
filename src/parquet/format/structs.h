/* The structs of parquet.thrift, under its names, without the fields that nock has no use for.
 *
 * An optional number or struct has a `has_` flag. Optional bytes are absent if their `data` is
 * NULL, a list if it is empty, and a union if its kind is 0. Enums are held as int32_t, since a
 * file may have any number there. */
#ifndef NOCK_PARQUET_FORMAT_STRUCTS_H
#define NOCK_PARQUET_FORMAT_STRUCTS_H

#include "parquet/format/thrift.h"

#define NOCK_PARQUET_MAGIC "PAR1"
#define NOCK_PARQUET_ENCRYPTED_MAGIC "PARE"

typedef enum nock_parquet_physical {
    NOCK_PARQUET_BOOLEAN,
    NOCK_PARQUET_INT32,
    NOCK_PARQUET_INT64,
    NOCK_PARQUET_INT96,
    NOCK_PARQUET_FLOAT,
    NOCK_PARQUET_DOUBLE,
    NOCK_PARQUET_BYTE_ARRAY,
    NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY
} nock_parquet_physical;

typedef enum nock_parquet_repetition {
    NOCK_PARQUET_REQUIRED,
    NOCK_PARQUET_OPTIONAL,
    NOCK_PARQUET_REPEATED
} nock_parquet_repetition;

typedef enum nock_parquet_encoding {
    NOCK_PARQUET_PLAIN,
    NOCK_PARQUET_PLAIN_DICTIONARY = 2,
    NOCK_PARQUET_RLE,
    NOCK_PARQUET_BIT_PACKED,
    NOCK_PARQUET_DELTA_BINARY_PACKED,
    NOCK_PARQUET_DELTA_LENGTH_BYTE_ARRAY,
    NOCK_PARQUET_DELTA_BYTE_ARRAY,
    NOCK_PARQUET_RLE_DICTIONARY,
    NOCK_PARQUET_BYTE_STREAM_SPLIT,
    NOCK_PARQUET_ALP
} nock_parquet_encoding;

typedef enum nock_parquet_codec {
    NOCK_PARQUET_UNCOMPRESSED,
    NOCK_PARQUET_SNAPPY,
    NOCK_PARQUET_GZIP,
    NOCK_PARQUET_LZO,
    NOCK_PARQUET_BROTLI,
    NOCK_PARQUET_LZ4,
    NOCK_PARQUET_ZSTD,
    NOCK_PARQUET_LZ4_RAW
} nock_parquet_codec;

typedef enum nock_parquet_page_type {
    NOCK_PARQUET_DATA_PAGE,
    NOCK_PARQUET_INDEX_PAGE,
    NOCK_PARQUET_DICTIONARY_PAGE,
    NOCK_PARQUET_DATA_PAGE_V2
} nock_parquet_page_type;

typedef enum nock_parquet_boundary_order {
    NOCK_PARQUET_UNORDERED,
    NOCK_PARQUET_ASCENDING,
    NOCK_PARQUET_DESCENDING
} nock_parquet_boundary_order;

/* The kinds of the union ColumnOrder. */
enum { NOCK_PARQUET_TYPE_ORDER = 1, NOCK_PARQUET_IEEE_754_TOTAL_ORDER };

/* The kinds of the union TimeUnit, which equal those of nock_unit. */
enum { NOCK_PARQUET_MILLIS = 1, NOCK_PARQUET_MICROS, NOCK_PARQUET_NANOS };

/* The kinds of the union LogicalType. */
typedef enum nock_parquet_logical_kind {
    NOCK_PARQUET_UNKNOWN_KIND = -1, /* in place of one that nock cannot use */
    NOCK_PARQUET_NO_LOGICAL_TYPE,
    NOCK_PARQUET_STRING,
    NOCK_PARQUET_MAP,
    NOCK_PARQUET_LIST,
    NOCK_PARQUET_ENUM,
    NOCK_PARQUET_DECIMAL,
    NOCK_PARQUET_DATE,
    NOCK_PARQUET_TIME,
    NOCK_PARQUET_TIMESTAMP,
    NOCK_PARQUET_INTERVAL, /* reserved; files have it only as a converted type */
    NOCK_PARQUET_INTEGER,
    NOCK_PARQUET_ALWAYS_NULL, /* the specification's UNKNOWN */
    NOCK_PARQUET_JSON,
    NOCK_PARQUET_BSON,
    NOCK_PARQUET_UUID,
    NOCK_PARQUET_FLOAT16,
    NOCK_PARQUET_VARIANT,
    NOCK_PARQUET_GEOMETRY,
    NOCK_PARQUET_GEOGRAPHY
} nock_parquet_logical_kind;

/* The union, with the parameters of all its kinds side by side. */
typedef struct nock_parquet_logical_type {
    int32_t kind;
    int32_t scale, precision;
    int32_t unit;
    int32_t bit_width;
    int32_t specification_version;
    int32_t algorithm;
    bool is_adjusted_to_utc, is_signed, has_specification_version, has_algorithm;
    nock_bytes crs;
} nock_parquet_logical_type;

typedef struct nock_parquet_schema_element {
    nock_bytes name;
    int32_t type, type_length, repetition_type, num_children;
    int32_t converted_type, scale, precision, field_id;
    bool has_type, has_type_length, has_repetition_type, has_num_children;
    bool has_converted_type, has_scale, has_precision, has_field_id;
    nock_parquet_logical_type logical_type;
} nock_parquet_schema_element;

typedef struct nock_parquet_statistics {
    nock_bytes max, min; /* deprecated, and in signed order whatever the type */
    nock_bytes max_value, min_value;
    int64_t null_count, distinct_count, nan_count;
    bool is_max_value_exact, is_min_value_exact;
    bool has_null_count, has_distinct_count, has_nan_count;
    bool has_is_max_value_exact, has_is_min_value_exact;
} nock_parquet_statistics;

typedef struct nock_parquet_data_page_header {
    int32_t num_values, encoding, definition_level_encoding, repetition_level_encoding;
} nock_parquet_data_page_header;

typedef struct nock_parquet_dictionary_page_header {
    int32_t num_values, encoding;
} nock_parquet_dictionary_page_header;

typedef struct nock_parquet_data_page_header_v2 {
    int32_t num_values, num_nulls, num_rows, encoding;
    int32_t definition_levels_byte_length, repetition_levels_byte_length;
    bool is_compressed, has_is_compressed; /* without the flag, the values are compressed */
} nock_parquet_data_page_header_v2;

typedef struct nock_parquet_page_header {
    int32_t type, uncompressed_page_size, compressed_page_size, crc;
    bool has_crc, has_data_page_header, has_dictionary_page_header, has_data_page_header_v2;
    nock_parquet_data_page_header data_page_header;
    nock_parquet_dictionary_page_header dictionary_page_header;
    nock_parquet_data_page_header_v2 data_page_header_v2;
} nock_parquet_page_header;

typedef struct nock_parquet_page_encoding_stats {
    int32_t page_type, encoding, count;
} nock_parquet_page_encoding_stats;

typedef struct nock_parquet_column_meta_data {
    int32_t type, codec;
    nock_thrift_list encodings;      /* int32_t */
    nock_thrift_list path_in_schema; /* nock_bytes */
    nock_thrift_list encoding_stats; /* nock_parquet_page_encoding_stats */
    int64_t num_values, total_uncompressed_size, total_compressed_size;
    int64_t data_page_offset, dictionary_page_offset;
    int64_t bloom_filter_offset;
    int32_t bloom_filter_length;
    bool has_dictionary_page_offset, has_statistics;
    bool has_bloom_filter_offset, has_bloom_filter_length;
    nock_parquet_statistics statistics;
} nock_parquet_column_meta_data;

typedef struct nock_parquet_column_chunk {
    nock_bytes file_path;
    int64_t file_offset;
    int64_t offset_index_offset, column_index_offset;
    int32_t offset_index_length, column_index_length;
    int32_t crypto_metadata; /* the kind of the union */
    bool has_offset_index_offset, has_offset_index_length;
    bool has_column_index_offset, has_column_index_length;
    bool has_meta_data;
    nock_parquet_column_meta_data meta_data;
} nock_parquet_column_chunk;

typedef struct nock_parquet_row_group {
    nock_thrift_list columns; /* nock_parquet_column_chunk */
    int64_t total_byte_size, num_rows, file_offset, total_compressed_size;
    bool has_file_offset, has_total_compressed_size;
} nock_parquet_row_group;

typedef struct nock_parquet_file_meta_data {
    int32_t version;
    int32_t encryption_algorithm; /* the kind of the union */
    int64_t num_rows;
    nock_thrift_list schema;             /* nock_parquet_schema_element */
    nock_thrift_list row_groups;         /* nock_parquet_row_group */
    nock_thrift_list key_value_metadata; /* nock_pair */
    nock_thrift_list column_orders;      /* int32_t, the kind of the union */
    nock_bytes created_by;
} nock_parquet_file_meta_data;

typedef struct nock_parquet_page_location {
    int64_t offset, first_row_index;
    int32_t compressed_page_size; /* with the header */
} nock_parquet_page_location;

typedef struct nock_parquet_offset_index {
    nock_thrift_list page_locations; /* nock_parquet_page_location */
} nock_parquet_offset_index;

typedef struct nock_parquet_column_index {
    nock_thrift_list null_pages;              /* bool */
    nock_thrift_list min_values, max_values;  /* nock_bytes */
    nock_thrift_list null_counts, nan_counts; /* int64_t */
    int32_t boundary_order;
} nock_parquet_column_index;

/* For nock_thrift_decode() and nock_thrift_encode(). */
extern const nock_thrift_struct nock_parquet_file_meta_data_struct, nock_parquet_row_group_struct,
    nock_parquet_column_chunk_struct, nock_parquet_schema_element_struct,
    nock_parquet_page_header_struct, nock_parquet_offset_index_struct,
    nock_parquet_page_location_struct, nock_parquet_column_index_struct;

/* The specification's names, or "unknown" for a number that has none. */
const char *nock_parquet_physical_name(int32_t physical);
const char *nock_parquet_encoding_name(int32_t encoding);
const char *nock_parquet_codec_name(int32_t codec);

#endif
