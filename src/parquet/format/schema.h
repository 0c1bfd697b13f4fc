/* The tree that links Parquet's leaves and levels to Arrow's fields.
 *
 * It has a node for each Arrow field, so the groups that only wrap a list have none. Every node has
 * a *plain* type: the Arrow type nearest to how Parquet stores it, which pages are decoded as and
 * encoded from. A cast does the rest.
 *
 * | physical type        | plain types                                                         |
 * |----------------------|---------------------------------------------------------------------|
 * | BOOLEAN              | bool                                                                |
 * | INT32, INT64         | any of 4 or 8 bytes, with the same bytes as Parquet's value         |
 * | FLOAT, DOUBLE        | float32, float64                                                    |
 * | INT96                | timestamp in micro- or nanoseconds; only read                       |
 * | BYTE_ARRAY           | utf8, binary; when read, decimal128 and 256; when written, the large |
 * |                      | and view layouts                                                    |
 * | FIXED_LEN_BYTE_ARRAY | decimal128 and 256; an interval, in 12 bytes; else any              |
 * |                      | type with the same bytes                                            |
 * | any                  | null                                                                |
 *
 * A leaf that is not bool or null may also be a dictionary of one of those, with int32 indices.
 * Groups are struct, list and map, and when written large_list too. When they are read, plain types
 * carry their extensions. */
#ifndef NOCK_PARQUET_FORMAT_SCHEMA_H
#define NOCK_PARQUET_FORMAT_SCHEMA_H

#include "compute/column_path.h"
#include "parquet/format/structs.h"
#include "type/type.h"

/* With the value INTERVAL, it marks a field that is stored as that. */
#define NOCK_PARQUET_CONVERTED_TYPE_KEY "PARQUET:converted_type"

typedef enum nock_parquet_node_kind {
    NOCK_PARQUET_NODE_LEAF,
    NOCK_PARQUET_NODE_STRUCT,
    NOCK_PARQUET_NODE_LIST /* or a map, which is a list of structs */
} nock_parquet_node_kind;

/* How a leaf's values compare, for statistics. */
typedef enum nock_parquet_order {
    NOCK_PARQUET_ORDER_NONE,     /* it has no bounds */
    NOCK_PARQUET_ORDER_SIGNED,   /* integers, and big-endian decimals */
    NOCK_PARQUET_ORDER_UNSIGNED, /* integers, bools, and bytes one by one */
    NOCK_PARQUET_ORDER_FLOAT     /* of 2, 4 or 8 bytes */
} nock_parquet_order;

typedef struct nock_parquet_node {
    nock_parquet_node_kind kind;
    const struct nock_parquet_node *parent; /* NULL for the root */
    struct nock_parquet_node *children;     /* one for each field of `plain` */
    int64_t child_count;
    int64_t first_leaf, leaf_count; /* among the schema's `leaves` */
    const nock_field *field;        /* in the parent's plain type; NULL for the root */
    const nock_type *plain;
    const nock_type *type; /* as users see it, when it is read */

    /* A value of a leaf below stands for a slot of this node if its definition level is at least
     * `slot_level` and its repetition level at most `repetition_level`. The slot is not null if the
     * definition level is at least `definition_level`, and a list is not empty if it is above that.
     * So a leaf has its greatest levels here. */
    int16_t slot_level, definition_level, repetition_level;
    /* It adds a definition level. Some writers' map keys do, though their field is `not null`. */
    bool is_optional;

    /* What the file says of it, which lasts only while the tree is made. */
    const nock_parquet_schema_element *element;
    bool is_map;

    /* The rest is for leaves. */
    int64_t column; /* its position among the column chunks of a row group */
    nock_parquet_physical physical;
    int32_t stored_width; /* bytes in a value; 0 for BOOLEAN and BYTE_ARRAY */
    nock_parquet_order order;
    bool has_unknown_type; /* its logical type is not understood, so it is read as it is stored */
    bool has_lost_order;   /* it was an ordered dictionary, but the file does not have that order */
    bool is_arrow_rs_dictionary; /* arrow-rs wrote it from an Arrow dictionary */
    bool drops_nanoseconds;      /* INT96 values are rounded down to microseconds */
    nock_thrift_list path;       /* for `path_in_schema`, when it is written */
} nock_parquet_node;

typedef struct nock_parquet_schema {
    nock_parquet_node root; /* a struct of the columns */
    const nock_parquet_node **leaves;
    int64_t leaf_count;
    nock_schema *plain;   /* the root's plain type; it is `arrow` itself if no cast is needed */
    nock_schema *arrow;   /* as users see it, with the metadata */
    bool has_unread_hint; /* ARROW:schema is there, but could not be decoded */
    /* For the footer's fields of these names, when it is written. The metadata has ARROW:schema. */
    nock_thrift_list elements, key_value_metadata, column_orders;
    struct nock_arena *arena; /* holds all of this */
} nock_parquet_schema;

/* The schema of a file. It does not point into the footer. The metadata keys in `dropped_keys`,
 * which is NULL or ended by NULL, count as absent. */
nock_parquet_schema *nock_parquet_schema_of_file(const nock_parquet_file_meta_data *file,
                                                 const nock_limits *limits,
                                                 const char *const *dropped_keys, nock_error *err);

/* How a table is stored. Types that Parquet cannot hold are NOCK_UNSUPPORTED. */
nock_parquet_schema *nock_parquet_schema_of_arrow(const nock_schema *arrow, nock_error *err);

/* These columns of a file's schema, in this order. */
nock_parquet_schema *nock_parquet_schema_select(const nock_parquet_schema *whole,
                                                const int64_t *columns, int64_t count,
                                                nock_error *err);

/* Only the fields that the paths lead to, as `narrow` in stream/file_type.h describes. `rounds` is
 * the read option `round`. */
nock_parquet_schema *nock_parquet_schema_narrow(const nock_parquet_schema *whole,
                                                nock_column_path *paths,
                                                const nock_type *const *types, int64_t count,
                                                bool rounds, nock_error *err);

void nock_parquet_schema_free(nock_parquet_schema *schema);

/* The type of a leaf's values: its plain type, or the values of that if it is a dictionary. */
static inline const nock_type *nock_parquet_value_type(const nock_parquet_node *leaf) {
    return leaf->plain->values ? leaf->plain->values : leaf->plain;
}

/* Puts "column a.b" before the message of an error that is set, and returns false. */
bool nock_parquet_locate_error(const nock_parquet_node *node, nock_error *err);

#endif
