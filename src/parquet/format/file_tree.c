/* From a file's schema elements to the nodes and levels of a schema tree. */
#include "parquet/format/logical_type.h"
#include "parquet/format/tree.h"

/* The elements are in depth-first order, and each group says how many children it has. */
typedef struct walk {
    nock_parquet_schema *schema;
    const nock_parquet_schema_element *next, *end;
    int64_t unclaimed; /* elements that no group has called its children yet */
    int64_t nodes, leaves;
    const nock_limits *limits;
    nock_error *err;
} walk;

static bool refuse(const walk *self, const nock_parquet_node *node, int cause, const char *why) {
    nock_fail(self->err, cause, "%s", why);
    return nock_parquet_locate_error(node, self->err);
}

static bool is_group(const nock_parquet_schema_element *element) {
    return element->num_children || !element->has_type;
}

static bool is_repeated(const nock_parquet_schema_element *element) {
    return element->repetition_type == NOCK_PARQUET_REPEATED;
}

/* Passes a group. Once this succeeds, its children are known to exist. */
static bool enter(walk *self, const nock_parquet_node *node) {
    int64_t count = self->next++->num_children;
    if (count < 0 || count > self->unclaimed)
        return refuse(self, node, NOCK_INVALID, "the schema lacks some children of a group");
    self->unclaimed -= count;
    return count || !node->parent ||
           refuse(self, node, NOCK_UNSUPPORTED,
                  "it is a group without fields, which has no values");
}

static bool add_children(walk *self, nock_parquet_node *node, int64_t count, int64_t depth) {
    self->nodes += count;
    if (self->nodes > self->limits->fields)
        return nock_fail(self->err, NOCK_LIMIT_FIELDS,
                         "the schema has more than %lld fields (limit: fields)",
                         (long long)self->limits->fields);
    int64_t deepest = nock_min(self->limits->depth, NOCK_MAX_DEPTH);
    if (depth >= deepest)
        return nock_fail(self->err, NOCK_LIMIT_DEPTH,
                         "a type nests more than %lld levels deep (limit: depth)",
                         (long long)deepest);
    return nock_parquet_add_children(self->schema, node, count, self->err);
}

static bool read_field(walk *self, nock_parquet_node *node, int64_t depth);
static bool read_value(walk *self, nock_parquet_node *node, int64_t depth);

static bool read_struct(walk *self, nock_parquet_node *node, int64_t depth) {
    int64_t count = self->next->num_children;
    node->kind = NOCK_PARQUET_NODE_STRUCT;
    if (!enter(self, node) || !add_children(self, node, count, depth)) return false;
    for (int64_t i = 0; i < count; i++)
        if (!read_field(self, &node->children[i], depth + 1)) return false;
    return true;
}

static bool read_leaf(walk *self, nock_parquet_node *node) {
    const nock_parquet_schema_element *element = self->next++;
    if (element->type < 0 || element->type > NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY)
        return refuse(self, node, NOCK_INVALID, "its physical type is unknown");
    if (element->type == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY && element->type_length <= 0)
        return refuse(self, node, NOCK_INVALID, "its fixed length is not positive");
    node->kind = NOCK_PARQUET_NODE_LEAF;
    node->column = self->leaves++;
    node->physical = (nock_parquet_physical)element->type;
    node->stored_width = nock_parquet_stored_width(element);
    return true;
}

/* The specification's rules for whether the repeated field of a LIST only wraps the element. */
static bool is_wrapper(const walk *self, const nock_parquet_schema_element *list) {
    const nock_parquet_schema_element *repeated = list + 1;
    if (repeated->num_children != 1 || repeated + 1 == self->end || is_repeated(repeated + 1))
        return false;
    nock_bytes name = repeated->name, suffix = nock_string("_tuple");
    bool is_tuple =
        name.size == list->name.size + suffix.size &&
        nock_bytes_equal((nock_bytes){name.data, list->name.size}, list->name) &&
        nock_bytes_equal((nock_bytes){name.data + list->name.size, suffix.size}, suffix);
    return !is_tuple && !nock_bytes_equal(name, nock_string("array"));
}

/* A map without values is read as a list of its keys. */
static bool read_list_or_map(walk *self, nock_parquet_node *node, int64_t depth) {
    const nock_parquet_schema_element *list = self->next, *repeated = list + 1;
    bool is_map = list->logical_type.kind == NOCK_PARQUET_MAP;
    node->kind = NOCK_PARQUET_NODE_LIST;
    if (!enter(self, node) || !add_children(self, node, 1, depth)) return false;
    nock_parquet_node *item = node->children;
    if (is_map ? repeated->num_children == 1 : is_wrapper(self, list))
        return enter(self, node) && read_field(self, item, depth + 1);
    item->element = repeated;
    node->is_map = is_map && repeated->num_children == 2;
    return is_map && is_group(repeated) ? read_struct(self, item, depth + 1)
                                        : read_value(self, item, depth + 1);
}

/* The next element, whatever its repetition. A LIST or MAP of another form is a struct. */
static bool read_value(walk *self, nock_parquet_node *node, int64_t depth) {
    const nock_parquet_schema_element *element = self->next;
    if (!is_group(element)) return read_leaf(self, node);
    int32_t kind = element->logical_type.kind;
    if ((kind == NOCK_PARQUET_LIST || kind == NOCK_PARQUET_MAP) && element->num_children == 1 &&
        element + 1 < self->end && is_repeated(element + 1))
        return read_list_or_map(self, node, depth);
    return read_struct(self, node, depth);
}

static bool read_field(walk *self, nock_parquet_node *node, int64_t depth) {
    const nock_parquet_schema_element *element = node->element = self->next;
    if (element->repetition_type < 0 || element->repetition_type > NOCK_PARQUET_REPEATED)
        return refuse(self, node, NOCK_INVALID, "its repetition is unknown");
    node->is_optional = element->repetition_type == NOCK_PARQUET_OPTIONAL;
    node->definition_level = (int16_t)(node->definition_level + node->is_optional);
    if (!is_repeated(element)) return read_value(self, node, depth);
    node->kind = NOCK_PARQUET_NODE_LIST;
    if (!add_children(self, node, 1, depth)) return false;
    node->children->element = element;
    return read_value(self, node->children, depth + 1);
}

/* A list or map takes at most two elements for a field. */
static void decode_elements(nock_thrift_list list, const nock_limits *limits, nock_vector *elements,
                            nock_error *err) {
    if (list.count / 2 > limits->fields)
        nock_fail(err, NOCK_LIMIT_FIELDS, "the schema has more than %lld fields (limit: fields)",
                  (long long)limits->fields);
    if (!list.count) nock_fail(err, NOCK_INVALID, "the schema is missing");
    for (nock_parquet_schema_element element; nock_thrift_next(&list, &element, err);) {
        element.logical_type = nock_parquet_logical_type_of(&element);
        nock_vector_append(elements, &element, sizeof element, err);
    }
}

nock_parquet_schema *nock_parquet_schema_of_file(const nock_parquet_file_meta_data *file,
                                                 const nock_limits *limits,
                                                 const char *const *dropped_keys, nock_error *err) {
    nock_vector elements = {0};
    decode_elements(file->schema, limits, &elements, err);
    nock_parquet_schema *schema = elements.data ? nock_parquet_schema_new(err) : NULL;
    if (schema) {
        const nock_parquet_schema_element *first =
            NOCK_ITEMS(nock_parquet_schema_element, elements);
        walk self = {
            schema,           first,     first + file->schema.count, file->schema.count - 1,
            .limits = limits, .err = err};
        if (read_struct(&self, &schema->root, 0) && self.unclaimed)
            nock_fail(err, NOCK_INVALID, "the schema has elements that belong to no group");
        schema = nock_parquet_assign_types(schema, file, limits, dropped_keys, err);
    }
    nock_vector_free(&elements);
    return schema;
}
