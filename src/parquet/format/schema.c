/* The nodes of a schema tree, whichever way it is made. */
#include "parquet/format/tree.h"

#include "type/path.h"

nock_parquet_schema *nock_parquet_schema_new(nock_error *err) {
    nock_arena *arena = nock_arena_new(4096, err);
    nock_parquet_schema *schema = arena ? nock_arena_alloc(arena, sizeof *schema, err) : NULL;
    if (schema)
        *schema = (nock_parquet_schema){.root.kind = NOCK_PARQUET_NODE_STRUCT, .arena = arena};
    return schema;
}

void nock_parquet_schema_free(nock_parquet_schema *schema) {
    if (!schema) return;
    nock_schema_release(schema->plain);
    nock_schema_release(schema->arrow);
    nock_arena_drop(schema->arena);
}

bool nock_parquet_add_children(nock_parquet_schema *schema, nock_parquet_node *node, int64_t count,
                               nock_error *err) {
    node->children = nock_arena_alloc(schema->arena, count * (int64_t)sizeof *node, err);
    if (!node->children) return false;
    node->child_count = count;
    bool is_list = node->kind == NOCK_PARQUET_NODE_LIST;
    nock_parquet_node child = {.parent = node,
                               .definition_level = (int16_t)(node->definition_level + is_list),
                               .repetition_level = (int16_t)(node->repetition_level + is_list)};
    child.slot_level = (int16_t)(is_list ? child.definition_level : node->slot_level);
    for (int64_t i = 0; i < count; i++) node->children[i] = child;
    return true;
}

const nock_type *nock_parquet_keep(nock_parquet_schema *schema, nock_type *type, nock_error *err) {
    if (!type || !type->owner.destroy) return type;
    return nock_arena_adopt(schema->arena, &type->owner, err) ? type : NULL;
}

const nock_type *nock_parquet_make(nock_parquet_schema *schema, const nock_type *model,
                                   nock_error *err) {
    return nock_parquet_keep(schema, nock_type_make(model, err), err);
}

const nock_type *nock_parquet_plain_group(nock_parquet_schema *schema,
                                          const nock_parquet_node *node, const nock_type *model,
                                          nock_error *err) {
    nock_field *fields = nock_alloc(node->child_count * (int64_t)sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < node->child_count; i++) {
        fields[i] = model->fields[i];
        fields[i].type = node->children[i].plain;
    }
    nock_type plain = nock_type_model(model);
    plain.fields = fields;
    const nock_type *type = nock_parquet_make(schema, &plain, err);
    nock_free(fields);
    return type;
}

void nock_parquet_make_group_types(nock_parquet_schema *schema, nock_parquet_node *node,
                                   const nock_type *model, nock_type_id plain_id, nock_error *err) {
    node->plain = node->type = nock_parquet_make(schema, model, err);
    bool is_same = model->id == plain_id;
    for (int64_t i = 0; i < node->child_count; i++)
        is_same &= node->children[i].plain == node->children[i].type;
    nock_type plain = nock_type_model(model);
    plain.id = plain_id;
    if (!is_same) node->plain = nock_parquet_plain_group(schema, node, &plain, err);
}

bool nock_parquet_keep_dictionary(nock_parquet_schema *schema, nock_parquet_node *leaf,
                                  const nock_type *model, nock_error *err) {
    bool is_same = leaf->plain == leaf->type && model->index_id == NOCK_INT32;
    nock_type plain = {.id = NOCK_DICTIONARY,
                       .index_id = NOCK_INT32,
                       .values = leaf->plain,
                       .ordered = model->ordered};
    leaf->type = nock_parquet_make(schema, model, err);
    leaf->plain = is_same ? leaf->type : nock_parquet_make(schema, &plain, err);
    return !err->code;
}

static void link_nodes(nock_parquet_node *node, int64_t *leaf_count) {
    node->first_leaf = *leaf_count;
    *leaf_count += node->kind == NOCK_PARQUET_NODE_LEAF;
    for (int64_t i = 0; i < node->child_count; i++) {
        nock_parquet_node *child = &node->children[i];
        child->field = &node->plain->fields[i];
        child->parent = node;
        link_nodes(child, leaf_count);
    }
    node->leaf_count = *leaf_count - node->first_leaf;
    node->element = NULL;
}

static void list_leaves(const nock_parquet_node *node, const nock_parquet_node **leaves) {
    if (node->kind == NOCK_PARQUET_NODE_LEAF) leaves[node->first_leaf] = node;
    for (int64_t i = 0; i < node->child_count; i++) list_leaves(&node->children[i], leaves);
}

nock_parquet_schema *nock_parquet_schema_finish(nock_parquet_schema *schema, nock_metadata metadata,
                                                nock_error *err) {
    if (schema && !err->code) {
        const nock_parquet_node *root = &schema->root;
        link_nodes(&schema->root, &schema->leaf_count);
        schema->leaves =
            nock_arena_alloc(schema->arena, schema->leaf_count * (int64_t)sizeof(void *), err);
        if (schema->leaves) list_leaves(root, schema->leaves);
        schema->arrow = nock_schema_make(root->type, metadata, err);
        schema->plain = root->plain == root->type ? nock_schema_retain(schema->arrow)
                                                  : nock_schema_make(root->plain, metadata, err);
    }
    if (!err->code) return schema;
    nock_parquet_schema_free(schema);
    return NULL;
}

/* Each call puts one more link before those of the nodes below. */
static void locate(const nock_parquet_node *node, nock_path *outermost, const nock_path *innermost,
                   nock_error *err) {
    if (!node->parent) {
        nock_error_locate(err, innermost, -1);
        return;
    }
    nock_field named = {0};
    if (node->element) {
        named.name = node->element->name.data;
        named.name_size = node->element->name.size;
        if (!named.name_size) named.name = "";
    }
    nock_path link = {NULL, node->field ? node->field : node->element ? &named : NULL};
    if (outermost) outermost->parent = &link;
    locate(node->parent, &link, innermost ? innermost : &link, err);
    if (outermost) outermost->parent = NULL;
}

bool nock_parquet_locate_error(const nock_parquet_node *node, nock_error *err) {
    locate(node, NULL, NULL, err);
    return false;
}
