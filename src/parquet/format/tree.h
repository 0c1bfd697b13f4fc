/* What the ways to make a schema tree share. */
#ifndef NOCK_PARQUET_FORMAT_TREE_H
#define NOCK_PARQUET_FORMAT_TREE_H

#include "array/arena.h"
#include "parquet/format/schema.h"

#define NOCK_PARQUET_FIELD_ID_KEY "PARQUET:field_id"
#define NOCK_PARQUET_SPARK_SCHEMA_KEY "org.apache.spark.sql.parquet.row.metadata"

/* A schema whose root has no children yet. */
nock_parquet_schema *nock_parquet_schema_new(nock_error *err);

/* Gives the node `count` children, which have its levels and are otherwise zeroed. */
bool nock_parquet_add_children(nock_parquet_schema *schema, nock_parquet_node *node, int64_t count,
                               nock_error *err);

/* Hands a reference to the schema, and returns the type, or NULL on an error. */
const nock_type *nock_parquet_keep(nock_parquet_schema *schema, nock_type *type, nock_error *err);

/* A type that the schema holds, made from a model as by nock_type_make(). */
const nock_type *nock_parquet_make(nock_parquet_schema *schema, const nock_type *model,
                                   nock_error *err);

/* The same, with the plain types of the node's children in place of those of the model's fields. */
const nock_type *nock_parquet_plain_group(nock_parquet_schema *schema,
                                          const nock_parquet_node *node, const nock_type *model,
                                          nock_error *err);

/* Sets a group's type from the model, and its plain type, which has the id `plain_id`. */
void nock_parquet_make_group_types(nock_parquet_schema *schema, nock_parquet_node *node,
                                   const nock_type *model, nock_type_id plain_id, nock_error *err);

/* Has a leaf decoded as a dictionary, and sets its type from the model of one. */
bool nock_parquet_keep_dictionary(nock_parquet_schema *schema, nock_parquet_node *leaf,
                                  const nock_type *model, nock_error *err);

/* Whether a node can be decoded as, or encoded from, a dictionary of its plain type. */
static inline bool nock_parquet_takes_dictionary(const nock_parquet_node *node) {
    return node->kind == NOCK_PARQUET_NODE_LEAF && node->plain->id != NOCK_NULL &&
           node->plain->id != NOCK_BOOL && !node->plain->values;
}

/* Once every node has its types: lists the leaves, links the nodes to their fields, and makes the
 * two Arrow schemas. It frees the schema and returns NULL if `err` is or gets set. */
nock_parquet_schema *nock_parquet_schema_finish(nock_parquet_schema *schema, nock_metadata metadata,
                                                nock_error *err);

/* Gives the types to the nodes of a file, which have their elements, and finishes the schema. */
nock_parquet_schema *nock_parquet_assign_types(nock_parquet_schema *schema,
                                               const nock_parquet_file_meta_data *file,
                                               const nock_limits *limits,
                                               const char *const *dropped_keys, nock_error *err);

#endif
