#include "type/layout.h"

#define ROLES(a, b, c)                                                                             \
    { NOCK_ROLE_##a, NOCK_ROLE_##b, NOCK_ROLE_##c }

// clang-format off
const nock_layout_info nock_layouts[NOCK_LAYOUT_RUN_END + 1] = {
    [NOCK_LAYOUT_NULL]         = {ROLES(NONE, NONE, NONE),            0, 0, false},
    [NOCK_LAYOUT_BITS]         = {ROLES(BITS, BITS, NONE),            0, 2, false},
    [NOCK_LAYOUT_FIXED]        = {ROLES(BITS, VALUES, NONE),          0, 2, false},
    [NOCK_LAYOUT_BYTES]        = {ROLES(BITS, OFFSETS, DATA),         0, 3, false},
    [NOCK_LAYOUT_VIEW]         = {ROLES(BITS, VALUES, NONE),          0, 2, false},
    [NOCK_LAYOUT_LIST]         = {ROLES(BITS, OFFSETS, NONE),         0, 2, false},
    [NOCK_LAYOUT_LIST_VIEW]    = {ROLES(BITS, VALUES, VALUES),        0, 3, false},
    [NOCK_LAYOUT_FIXED_LIST]   = {ROLES(BITS, NONE, NONE),            0, 1, true},
    [NOCK_LAYOUT_STRUCT]       = {ROLES(BITS, NONE, NONE),            0, 1, true},
    [NOCK_LAYOUT_SPARSE_UNION] = {ROLES(NONE, VALUES, NONE),          1, 2, true},
    [NOCK_LAYOUT_DENSE_UNION]  = {ROLES(NONE, VALUES, UNION_OFFSETS), 1, 3, false},
    [NOCK_LAYOUT_DICTIONARY]   = {ROLES(BITS, VALUES, NONE),          0, 2, false},
    [NOCK_LAYOUT_RUN_END]      = {ROLES(NONE, NONE, NONE),            0, 0, false},
};

#define TYPE(id, name, format, tag, layout, width, alignment, plain) \
    [NOCK_##id] = {name, format, NOCK_TAG_##tag, NOCK_LAYOUT_##layout, width, alignment, plain}

const nock_type_info nock_type_table[NOCK_TYPE_COUNT] = {
    TYPE(NULL, "null", "n", NULL, NULL, 0, 1, true),
    TYPE(BOOL, "bool", "b", BOOL, BITS, 0, 1, true),
    TYPE(INT8, "int8", "c", INT, FIXED, 1, 1, true),
    TYPE(INT16, "int16", "s", INT, FIXED, 2, 2, true),
    TYPE(INT32, "int32", "i", INT, FIXED, 4, 4, true),
    TYPE(INT64, "int64", "l", INT, FIXED, 8, 8, true),
    TYPE(UINT8, "uint8", "C", INT, FIXED, 1, 1, true),
    TYPE(UINT16, "uint16", "S", INT, FIXED, 2, 2, true),
    TYPE(UINT32, "uint32", "I", INT, FIXED, 4, 4, true),
    TYPE(UINT64, "uint64", "L", INT, FIXED, 8, 8, true),
    TYPE(FLOAT16, "float16", "e", FLOAT, FIXED, 2, 2, true),
    TYPE(FLOAT32, "float32", "f", FLOAT, FIXED, 4, 4, true),
    TYPE(FLOAT64, "float64", "g", FLOAT, FIXED, 8, 8, true),
    TYPE(DECIMAL32, "decimal32", "d:", DECIMAL, FIXED, 4, 4, false),
    TYPE(DECIMAL64, "decimal64", "d:", DECIMAL, FIXED, 8, 8, false),
    TYPE(DECIMAL128, "decimal128", "d:", DECIMAL, FIXED, 16, 8, false),
    TYPE(DECIMAL256, "decimal256", "d:", DECIMAL, FIXED, 32, 8, false),
    TYPE(DATE32, "date32", "tdD", DATE, FIXED, 4, 4, true),
    TYPE(DATE64, "date64", "tdm", DATE, FIXED, 8, 8, true),
    TYPE(TIME32, "time32", "tt", TIME, FIXED, 4, 4, false),
    TYPE(TIME64, "time64", "tt", TIME, FIXED, 8, 8, false),
    TYPE(TIMESTAMP, "timestamp", "ts", TIMESTAMP, FIXED, 8, 8, false),
    TYPE(DURATION, "duration", "tD", DURATION, FIXED, 8, 8, false),
    TYPE(INTERVAL_MONTHS, "interval_months", "tiM", INTERVAL, FIXED, 4, 4, true),
    TYPE(INTERVAL_DAY_TIME, "interval_day_time", "tiD", INTERVAL, FIXED, 8, 4, true),
    TYPE(INTERVAL_MONTH_DAY_NANO, "interval_month_day_nano", "tin", INTERVAL, FIXED, 16, 8, true),
    TYPE(UTF8, "utf8", "u", UTF8, BYTES, 4, 4, true),
    TYPE(LARGE_UTF8, "large_utf8", "U", LARGE_UTF8, BYTES, 8, 8, true),
    TYPE(UTF8_VIEW, "utf8_view", "vu", UTF8_VIEW, VIEW, 16, 4, true),
    TYPE(BINARY, "binary", "z", BINARY, BYTES, 4, 4, true),
    TYPE(LARGE_BINARY, "large_binary", "Z", LARGE_BINARY, BYTES, 8, 8, true),
    TYPE(BINARY_VIEW, "binary_view", "vz", BINARY_VIEW, VIEW, 16, 4, true),
    TYPE(FIXED_SIZE_BINARY, "fixed_size_binary", "w:", FIXED_SIZE_BINARY, FIXED, 0, 1, false),
    TYPE(LIST, "list", "+l", LIST, LIST, 4, 4, false),
    TYPE(LARGE_LIST, "large_list", "+L", LARGE_LIST, LIST, 8, 8, false),
    TYPE(LIST_VIEW, "list_view", "+vl", LIST_VIEW, LIST_VIEW, 4, 4, false),
    TYPE(LARGE_LIST_VIEW, "large_list_view", "+vL", LARGE_LIST_VIEW, LIST_VIEW, 8, 8, false),
    TYPE(FIXED_SIZE_LIST, "fixed_size_list", "+w:", FIXED_SIZE_LIST, FIXED_LIST, 0, 1, false),
    TYPE(MAP, "map", "+m", MAP, LIST, 4, 4, false),
    TYPE(STRUCT, "struct", "+s", STRUCT, STRUCT, 0, 1, false),
    TYPE(SPARSE_UNION, "sparse_union", "+us:", UNION, SPARSE_UNION, 1, 1, false),
    TYPE(DENSE_UNION, "dense_union", "+ud:", UNION, DENSE_UNION, 1, 1, false),
    TYPE(RUN_END_ENCODED, "run_end_encoded", "+r", RUN_END_ENCODED, RUN_END, 0, 1, false),
    TYPE(DICTIONARY, "dictionary", "", NONE, DICTIONARY, 0, 1, false),
};
// clang-format on
