/* The part of a file's schema tree that is read. */
#include "parquet/format/tree.h"

#include "type/join.h"

#include <stdlib.h>

static nock_parquet_schema *schema_within(const nock_parquet_schema *whole, nock_error *err) {
    nock_parquet_schema *schema = nock_parquet_schema_new(err);
    if (schema) nock_arena_hold(schema->arena, &whole->arena->owner, err);
    return schema;
}

static void copy_node(nock_parquet_schema *schema, nock_parquet_node *copy,
                      const nock_parquet_node *node, nock_error *err) {
    *copy = *node;
    if (!node->child_count || !nock_parquet_add_children(schema, copy, node->child_count, err))
        return;
    for (int64_t i = 0; i < node->child_count && !err->code; i++)
        copy_node(schema, &copy->children[i], &node->children[i], err);
}

/* The children still have the fields of the nodes that they were copied from. */
static void remake_group(nock_parquet_schema *schema, nock_parquet_node *node, nock_type model,
                         nock_type_id plain_id, nock_error *err) {
    nock_field *fields = nock_alloc(node->child_count * (int64_t)sizeof *fields, err);
    if (!fields) return;
    for (int64_t i = 0; i < node->child_count; i++) {
        fields[i] = *node->children[i].field;
        fields[i].type = node->children[i].type;
    }
    model.fields = fields;
    model.field_count = node->child_count;
    nock_parquet_make_group_types(schema, node, &model, plain_id, err);
    nock_free(fields);
}

static void make_struct(nock_parquet_schema *schema, nock_parquet_node *node, nock_error *err) {
    remake_group(schema, node, (nock_type){.id = NOCK_STRUCT}, NOCK_STRUCT, err);
}

nock_parquet_schema *nock_parquet_schema_select(const nock_parquet_schema *whole,
                                                const int64_t *columns, int64_t count,
                                                nock_error *err) {
    nock_parquet_schema *schema = schema_within(whole, err);
    if (schema && nock_parquet_add_children(schema, &schema->root, count, err)) {
        for (int64_t i = 0; i < count && !err->code; i++)
            copy_node(schema, &schema->root.children[i], &whole->root.children[columns[i]], err);
        make_struct(schema, &schema->root, err);
    }
    nock_schema *described = schema && !err->code
                                 ? nock_schema_of_selection(schema->root.type->fields, count,
                                                            whole->arrow->metadata, err)
                                 : NULL;
    schema = nock_parquet_schema_finish(schema, nock_schema_metadata(described), err);
    nock_schema_release(described);
    return schema;
}

typedef struct request {
    nock_column_path *path;
    const nock_type *type;
    bool rounds;
} request;

/* A path comes before those that go on from it. */
static int compare_requests(const void *a, const void *b) {
    const nock_column_path *x = ((const request *)a)->path, *y = ((const request *)b)->path;
    for (int i = 0; i < x->depth && i < y->depth; i++)
        if (x->steps[i] != y->steps[i]) return x->steps[i] < y->steps[i] ? -1 : 1;
    return x->depth - y->depth;
}

/* Entries that no row uses come along, so the values must need no conversion that can fail. */
static bool wants_stored_dictionary(const nock_parquet_node *node, const nock_type *wanted) {
    const nock_type *values = wanted->values, *type = node->type;
    return values && !wanted->ordered && nock_parquet_takes_dictionary(node) && !type->extension &&
           (nock_type_equal(type, values) ||
            (nock_id_is_text(type->id) && nock_id_is_text(values->id)));
}

/* Some values can be decoded only as a type nearer to the wanted one. Nanoseconds end in the year
 * 2262, while microseconds reach all that INT96 can hold; and binary need not be UTF-8. */
static bool decode_nearer(nock_parquet_schema *schema, nock_parquet_node *leaf,
                          const nock_type *wanted, bool rounds, nock_error *err) {
    nock_type model = nock_type_model(leaf->type);
    bool is_coarser = wanted->id == NOCK_DATE32 || wanted->id == NOCK_DATE64 ||
                      (wanted->id == NOCK_TIMESTAMP && wanted->unit != NOCK_NANO);
    if (leaf->physical == NOCK_PARQUET_INT96 && model.id == NOCK_TIMESTAMP && is_coarser) {
        model.unit = NOCK_MICRO;
        leaf->drops_nanoseconds = rounds;
    } else if (nock_id_is_text(model.id) && nock_id_is_binary(wanted->id)) {
        model = (nock_type){.id = NOCK_BINARY};
    } else {
        return false;
    }
    leaf->plain = leaf->type = nock_parquet_make(schema, &model, err);
    return !err->code;
}

/* Does that for each leaf below the node, and returns whether its types have changed. A cast to an
 * extension may parse text, so that is left alone. */
static bool decode_all_nearer(nock_parquet_schema *schema, nock_parquet_node *node,
                              const nock_type *wanted, bool rounds, nock_error *err) {
    const nock_type *type = node->type;
    if (type->extension || wanted->extension) return false;
    if (node->kind == NOCK_PARQUET_NODE_LEAF)
        return decode_nearer(schema, node, wanted, rounds, err);
    if (type->field_count != node->child_count || wanted->field_count != node->child_count ||
        type->id == NOCK_RUN_END_ENCODED)
        return false;
    bool is_changed = false;
    for (int64_t i = 0; i < node->child_count; i++)
        if (node->kind == NOCK_PARQUET_NODE_LIST ||
            nock_bytes_equal(nock_field_name(&type->fields[i]),
                             nock_field_name(&wanted->fields[i])))
            is_changed |=
                decode_all_nearer(schema, &node->children[i], wanted->fields[i].type, rounds, err);
    if (is_changed) remake_group(schema, node, nock_type_model(type), node->plain->id, err);
    return is_changed && !err->code;
}

/* The requests are sorted, and their first `depth` steps lead to `node`. */
static void narrow_node(nock_parquet_schema *schema, nock_parquet_node *copy,
                        const nock_parquet_node *node, const request *requests, int64_t count,
                        int depth, nock_error *err) {
    if (count && requests->path->depth == depth) {
        copy_node(schema, copy, node, err);
        nock_type model = {
            .id = NOCK_DICTIONARY, .index_id = requests->type->index_id, .values = node->type};
        if (count == 1 && wants_stored_dictionary(node, requests->type))
            nock_parquet_keep_dictionary(schema, copy, &model, err);
        else if (count == 1 && !err->code)
            decode_all_nearer(schema, copy, requests->type, requests->rounds, err);
        return;
    }
    int64_t child_count = 0;
    for (int64_t i = 0; i < count; i++)
        child_count += !i || requests[i].path->steps[depth] != requests[i - 1].path->steps[depth];
    *copy = *node;
    if (!nock_parquet_add_children(schema, copy, child_count, err)) return;
    for (int64_t child = 0, first = 0, end = 0; first < count && !err->code; child++, first = end) {
        int32_t step = requests[first].path->steps[depth];
        for (; end < count && requests[end].path->steps[depth] == step; end++)
            requests[end].path->steps[depth] = (int32_t)child;
        narrow_node(schema, &copy->children[child], &node->children[step], requests + first,
                    end - first, depth + 1, err);
    }
    make_struct(schema, copy, err);
}

nock_parquet_schema *nock_parquet_schema_narrow(const nock_parquet_schema *whole,
                                                nock_column_path *paths,
                                                const nock_type *const *types, int64_t count,
                                                bool rounds, nock_error *err) {
    nock_parquet_schema *schema = schema_within(whole, err);
    request *requests = nock_alloc(count * (int64_t)sizeof *requests, err);
    if (schema && requests) {
        for (int64_t i = 0; i < count; i++) requests[i] = (request){&paths[i], types[i], rounds};
        qsort(requests, (size_t)count, sizeof *requests, compare_requests);
        narrow_node(schema, &schema->root, &whole->root, requests, count, 0, err);
    }
    nock_free(requests);
    return nock_parquet_schema_finish(schema, whole->arrow->metadata, err);
}
