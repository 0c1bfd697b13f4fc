/* The description of each Thrift struct: the id, kind and presence of its fields. */
#include "parquet/format/structs.h"

/* These describe a member of the C type that DESCRIBED stands for. */
#define FIELD(presence_, member, kind_, item_kind_, inner_, flag_offset_)                          \
    {                                                                                              \
#member, inner_, offsetof(DESCRIBED, member), flag_offset_, NOCK_THRIFT_##kind_,           \
            NOCK_THRIFT_##item_kind_, NOCK_THRIFT_##presence_                                      \
    }
#define VALUE(presence, member, kind) FIELD(presence, member, kind, STOP, NULL, 0)
#define INNER(presence, member, inner) FIELD(presence, member, STRUCT, STOP, &(inner), 0)
#define LIST(presence, member, kind) FIELD(presence, member, LIST, kind, NULL, 0)
#define LIST_OF(presence, member, inner) FIELD(presence, member, LIST, STRUCT, &(inner), 0)
#define FLAGGED(member, kind)                                                                      \
    FIELD(FLAGGED, member, kind, STOP, NULL, offsetof(DESCRIBED, has_##member))
#define FLAGGED_INNER(member, inner)                                                               \
    FIELD(FLAGGED, member, STRUCT, STOP, &(inner), offsetof(DESCRIBED, has_##member))

#define FIELDS(...)                                                                                \
    .fields = (const nock_thrift_field[]){__VA_ARGS__},                                            \
    .field_count = sizeof((const nock_thrift_field[]){__VA_ARGS__}) / sizeof(nock_thrift_field),   \
    .size = sizeof(DESCRIBED)

/* A union of which only the kind matters. */
static const nock_thrift_struct bare_union = {"a union", .size = sizeof(int32_t), .is_union = true};

#define DESCRIBED nock_parquet_logical_type
static const nock_thrift_struct decimal_type = {
    "DecimalType",
    FIELDS([1] = VALUE(REQUIRED, scale, I32), [2] = VALUE(REQUIRED, precision, I32))};
static const nock_thrift_struct time_type = {
    "TimeType", FIELDS([1] = VALUE(REQUIRED, is_adjusted_to_utc, BOOL), [2] = INNER(REQUIRED, unit,
                                                                                    bare_union))};
static const nock_thrift_struct int_type = {
    "IntType",
    FIELDS([1] = VALUE(REQUIRED, bit_width, I8), [2] = VALUE(REQUIRED, is_signed, BOOL))};
static const nock_thrift_struct variant_type = {"VariantType",
                                                FIELDS([1] = FLAGGED(specification_version, I8))};
static const nock_thrift_struct geography_type = {
    "GeographyType", FIELDS([1] = VALUE(UNLESS_ZERO, crs, BINARY), [2] = FLAGGED(algorithm, I32))};
static const nock_thrift_struct logical_type = {
    "LogicalType",
    FIELDS([NOCK_PARQUET_DECIMAL] = INNER(REQUIRED, kind, decimal_type),
           [NOCK_PARQUET_TIME] = INNER(REQUIRED, kind, time_type),
           [NOCK_PARQUET_TIMESTAMP] = INNER(REQUIRED, kind, time_type),
           [NOCK_PARQUET_INTEGER] = INNER(REQUIRED, kind, int_type),
           [NOCK_PARQUET_VARIANT] = INNER(REQUIRED, kind, variant_type),
           [NOCK_PARQUET_GEOMETRY] = INNER(REQUIRED, kind, geography_type),
           [NOCK_PARQUET_GEOGRAPHY] = INNER(REQUIRED, kind, geography_type)),
    .is_union = true};
#undef DESCRIBED

#define DESCRIBED nock_parquet_schema_element
const nock_thrift_struct nock_parquet_schema_element_struct = {
    "SchemaElement",
    FIELDS([1] = FLAGGED(type, I32), [2] = FLAGGED(type_length, I32),
           [3] = FLAGGED(repetition_type, I32), [4] = VALUE(REQUIRED, name, BINARY),
           [5] = FLAGGED(num_children, I32), [6] = FLAGGED(converted_type, I32),
           [7] = FLAGGED(scale, I32), [8] = FLAGGED(precision, I32), [9] = FLAGGED(field_id, I32),
           [10] = INNER(UNLESS_ZERO, logical_type, logical_type))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_statistics
static const nock_thrift_struct statistics = {
    "Statistics",
    FIELDS([1] = VALUE(UNLESS_ZERO, max, BINARY), [2] = VALUE(UNLESS_ZERO, min, BINARY),
           [3] = FLAGGED(null_count, I64), [4] = FLAGGED(distinct_count, I64),
           [5] = VALUE(UNLESS_ZERO, max_value, BINARY), [6] = VALUE(UNLESS_ZERO, min_value, BINARY),
           [7] = FLAGGED(is_max_value_exact, BOOL), [8] = FLAGGED(is_min_value_exact, BOOL),
           [9] = FLAGGED(nan_count, I64))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_data_page_header
static const nock_thrift_struct data_page_header = {
    "DataPageHeader",
    FIELDS([1] = VALUE(REQUIRED, num_values, I32), [2] = VALUE(REQUIRED, encoding, I32),
           [3] = VALUE(REQUIRED, definition_level_encoding, I32),
           [4] = VALUE(REQUIRED, repetition_level_encoding, I32))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_dictionary_page_header
static const nock_thrift_struct dictionary_page_header = {
    "DictionaryPageHeader",
    FIELDS([1] = VALUE(REQUIRED, num_values, I32), [2] = VALUE(REQUIRED, encoding, I32))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_data_page_header_v2
static const nock_thrift_struct data_page_header_v2 = {
    "DataPageHeaderV2",
    FIELDS([1] = VALUE(REQUIRED, num_values, I32), [2] = VALUE(REQUIRED, num_nulls, I32),
           [3] = VALUE(REQUIRED, num_rows, I32), [4] = VALUE(REQUIRED, encoding, I32),
           [5] = VALUE(REQUIRED, definition_levels_byte_length, I32),
           [6] = VALUE(REQUIRED, repetition_levels_byte_length, I32),
           [7] = FLAGGED(is_compressed, BOOL))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_page_header
const nock_thrift_struct nock_parquet_page_header_struct = {
    "PageHeader",
    FIELDS([1] = VALUE(REQUIRED, type, I32), [2] = VALUE(REQUIRED, uncompressed_page_size, I32),
           [3] = VALUE(REQUIRED, compressed_page_size, I32), [4] = FLAGGED(crc, I32),
           [5] = FLAGGED_INNER(data_page_header, data_page_header),
           [7] = FLAGGED_INNER(dictionary_page_header, dictionary_page_header),
           [8] = FLAGGED_INNER(data_page_header_v2, data_page_header_v2))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_page_encoding_stats
static const nock_thrift_struct page_encoding_stats = {
    "PageEncodingStats",
    FIELDS([1] = VALUE(REQUIRED, page_type, I32), [2] = VALUE(REQUIRED, encoding, I32),
           [3] = VALUE(REQUIRED, count, I32))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_column_meta_data
static const nock_thrift_struct column_meta_data = {
    "ColumnMetaData",
    FIELDS(
        [1] = VALUE(REQUIRED, type, I32), [2] = LIST(EXPECTED, encodings, I32),
        [3] = LIST(EXPECTED, path_in_schema, BINARY), [4] = VALUE(REQUIRED, codec, I32),
        [5] = VALUE(REQUIRED, num_values, I64), [6] = VALUE(EXPECTED, total_uncompressed_size, I64),
        [7] = VALUE(REQUIRED, total_compressed_size, I64),
        [9] = VALUE(REQUIRED, data_page_offset, I64), [11] = FLAGGED(dictionary_page_offset, I64),
        [12] = FLAGGED_INNER(statistics, statistics),
        [13] = LIST_OF(UNLESS_ZERO, encoding_stats, page_encoding_stats),
        [14] = FLAGGED(bloom_filter_offset, I64), [15] = FLAGGED(bloom_filter_length, I32))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_column_chunk
const nock_thrift_struct nock_parquet_column_chunk_struct = {
    "ColumnChunk",
    FIELDS([1] = VALUE(UNLESS_ZERO, file_path, BINARY), [2] = VALUE(EXPECTED, file_offset, I64),
           [3] = FLAGGED_INNER(meta_data, column_meta_data),
           [4] = FLAGGED(offset_index_offset, I64), [5] = FLAGGED(offset_index_length, I32),
           [6] = FLAGGED(column_index_offset, I64), [7] = FLAGGED(column_index_length, I32),
           [8] = INNER(UNLESS_ZERO, crypto_metadata, bare_union))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_row_group
const nock_thrift_struct nock_parquet_row_group_struct = {
    "RowGroup",
    FIELDS([1] = LIST_OF(REQUIRED, columns, nock_parquet_column_chunk_struct),
           [2] = VALUE(EXPECTED, total_byte_size, I64), [3] = VALUE(REQUIRED, num_rows, I64),
           [5] = FLAGGED(file_offset, I64), [6] = FLAGGED(total_compressed_size, I64))};
#undef DESCRIBED

#define DESCRIBED nock_pair
static const nock_thrift_struct key_value = {
    "KeyValue",
    FIELDS([1] = VALUE(REQUIRED, key, BINARY), [2] = VALUE(UNLESS_ZERO, value, BINARY))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_file_meta_data
const nock_thrift_struct nock_parquet_file_meta_data_struct = {
    "FileMetaData", FIELDS([1] = VALUE(EXPECTED, version, I32),
                           [2] = LIST_OF(REQUIRED, schema, nock_parquet_schema_element_struct),
                           [3] = VALUE(EXPECTED, num_rows, I64),
                           [4] = LIST_OF(REQUIRED, row_groups, nock_parquet_row_group_struct),
                           [5] = LIST_OF(UNLESS_ZERO, key_value_metadata, key_value),
                           [6] = VALUE(UNLESS_ZERO, created_by, BINARY),
                           [7] = LIST_OF(UNLESS_ZERO, column_orders, bare_union),
                           [8] = INNER(UNLESS_ZERO, encryption_algorithm, bare_union))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_page_location
const nock_thrift_struct nock_parquet_page_location_struct = {
    "PageLocation",
    FIELDS([1] = VALUE(REQUIRED, offset, I64), [2] = VALUE(REQUIRED, compressed_page_size, I32),
           [3] = VALUE(REQUIRED, first_row_index, I64))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_offset_index
const nock_thrift_struct nock_parquet_offset_index_struct = {
    "OffsetIndex",
    FIELDS([1] = LIST_OF(REQUIRED, page_locations, nock_parquet_page_location_struct))};
#undef DESCRIBED

#define DESCRIBED nock_parquet_column_index
const nock_thrift_struct nock_parquet_column_index_struct = {
    "ColumnIndex",
    FIELDS([1] = LIST(REQUIRED, null_pages, BOOL), [2] = LIST(REQUIRED, min_values, BINARY),
           [3] = LIST(REQUIRED, max_values, BINARY), [4] = VALUE(EXPECTED, boundary_order, I32),
           [5] = LIST(UNLESS_ZERO, null_counts, I64), [8] = LIST(UNLESS_ZERO, nan_counts, I64))};
#undef DESCRIBED

static const char *name_among(const char *const *names, int64_t count, int32_t number) {
    return number >= 0 && number < count ? names[number] : "unknown";
}

const char *nock_parquet_physical_name(int32_t physical) {
    static const char *const names[] = {"BOOLEAN", "INT32",  "INT64",      "INT96",
                                        "FLOAT",   "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"};
    return name_among(names, NOCK_COUNT(names), physical);
}

const char *nock_parquet_encoding_name(int32_t encoding) {
    static const char *const names[] = {"PLAIN",
                                        "unknown",
                                        "PLAIN_DICTIONARY",
                                        "RLE",
                                        "BIT_PACKED",
                                        "DELTA_BINARY_PACKED",
                                        "DELTA_LENGTH_BYTE_ARRAY",
                                        "DELTA_BYTE_ARRAY",
                                        "RLE_DICTIONARY",
                                        "BYTE_STREAM_SPLIT",
                                        "ALP"};
    return name_among(names, NOCK_COUNT(names), encoding);
}

const char *nock_parquet_codec_name(int32_t codec) {
    static const char *const names[] = {"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO",
                                        "BROTLI",       "LZ4",    "ZSTD", "LZ4_RAW"};
    return name_among(names, NOCK_COUNT(names), codec);
}
