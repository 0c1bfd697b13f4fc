/* From an Arrow schema to a schema tree, and to what a footer says of it. */
#include "compute/cast/conversion.h"
#include "parquet/format/arrow_schema.h"
#include "parquet/format/extension.h"
#include "parquet/format/logical_type.h"
#include "parquet/format/tree.h"
#include "simd/kernels.h"
#include "type/path.h"

typedef struct walk {
    nock_parquet_schema *schema;
    nock_vector elements; /* encoded, and counted in the schema */
    nock_vector names;    /* nock_bytes: the path of the latest element */
    int64_t leaves;
    nock_error *err;
} walk;

/* A field, with its type taken apart. */
typedef struct member {
    nock_path path;
    const nock_type *values;    /* behind any dictionaries and runs */
    const nock_type *extension; /* the outermost of those types that has one, or NULL */
    nock_parquet_schema_element element;
} member;

static void *copy(const walk *self, const void *bytes, int64_t size) {
    void *room = nock_arena_alloc(self->schema->arena, size, self->err);
    return room && size ? memcpy(room, bytes, (size_t)size) : room;
}

static void put_element(walk *self, nock_parquet_schema_element *element,
                        const nock_type *extension) {
    char *text = nock_parquet_add_extension(element, extension, self->err);
    nock_parquet_add_converted_type(element);
    /* INTERVAL is only a converted type. */
    if (element->logical_type.kind == NOCK_PARQUET_INTERVAL) element->logical_type.kind = 0;
    nock_thrift_encode(&nock_parquet_schema_element_struct, element, &self->elements, self->err);
    self->schema->elements.count++;
    if (element->has_repetition_type)
        nock_vector_append(&self->names, &element->name, sizeof element->name, self->err);
    nock_free(text);
}

static void put_group(walk *self, nock_parquet_schema_element element, int64_t count,
                      const nock_type *extension) {
    element.num_children = (int32_t)count;
    element.has_num_children = true;
    put_element(self, &element, extension);
}

static nock_parquet_schema_element element_named(nock_bytes name,
                                                 nock_parquet_repetition repetition) {
    return (nock_parquet_schema_element){
        .name = name, .repetition_type = (int32_t)repetition, .has_repetition_type = true};
}

static void add_leaf(walk *self, nock_parquet_node *leaf, member *field) {
    nock_parquet_leaf_types types;
    nock_bytes converted =
        nock_metadata_get(field->path.field->metadata, NOCK_PARQUET_CONVERTED_TYPE_KEY);
    if (field->values->id == NOCK_INTERVAL_MONTH_DAY_NANO &&
        nock_bytes_equal(converted, nock_string("INTERVAL")))
        field->element.logical_type.kind = NOCK_PARQUET_INTERVAL;
    if (!nock_parquet_element_of_type(field->values, &field->element, &types, self->err)) {
        nock_error_locate(self->err, &field->path, -1);
        return;
    }
    put_element(self, &field->element, field->extension);
    nock_type_id id = field->values->id;
    bool has_no_order = (id >= NOCK_INTERVAL_DAY_TIME && id <= NOCK_INTERVAL_MONTH_DAY_NANO) ||
                        field->element.logical_type.kind >= NOCK_PARQUET_GEOMETRY;
    leaf->kind = NOCK_PARQUET_NODE_LEAF;
    leaf->column = self->leaves++;
    leaf->physical = (nock_parquet_physical)field->element.type;
    leaf->stored_width = nock_parquet_stored_width(&field->element);
    leaf->order = has_no_order ? NOCK_PARQUET_ORDER_NONE : types.order;
    leaf->path = (nock_thrift_list){.count = NOCK_ITEM_COUNT(nock_bytes, self->names),
                                    .items = copy(self, self->names.data, self->names.size)};
    leaf->plain = nock_parquet_make(self->schema, &types.plain, self->err);
    if (nock_type_equal(leaf->plain, field->values)) leaf->plain = field->values;
    const nock_type *dictionary = leaf->type->values ? leaf->type : NULL;
    if (!leaf->plain || !dictionary || dictionary->values != field->values ||
        !nock_parquet_takes_dictionary(leaf))
        return;
    leaf->plain = nock_parquet_keep(
        self->schema, nock_type_dictionary(NOCK_INT32, leaf->plain, dictionary->ordered, self->err),
        self->err);
    if (nock_type_equal(leaf->plain, dictionary)) leaf->plain = dictionary;
}

static void add_field(walk *self, nock_parquet_node *node, nock_path path, nock_bytes name);

/* Adds the children of a group of this type, and sets its plain type. */
static void add_children(walk *self, nock_parquet_node *node, const nock_type *type,
                         const nock_path *path) {
    static const char *const entry_names[] = {"key", "value"};
    bool is_entry = node->parent && node->parent->is_map, is_same = !type->extension;
    if (!nock_parquet_add_children(self->schema, node, type->field_count, self->err)) return;
    for (int64_t i = 0; i < type->field_count && !self->err->code; i++) {
        nock_parquet_node *child = &node->children[i];
        nock_path below = {path, &type->fields[i]};
        child->type = below.field->type;
        if (node->is_map) {
            child->kind = NOCK_PARQUET_NODE_STRUCT;
            add_children(self, child, child->type, &below);
        } else {
            add_field(self, child, below,
                      is_entry                               ? nock_string(entry_names[i])
                      : node->kind == NOCK_PARQUET_NODE_LIST ? nock_string("element")
                                                             : nock_field_name(below.field));
        }
        is_same &= child->plain == child->type;
    }
    bool has_offsets = type->layout == NOCK_LAYOUT_STRUCT || type->layout == NOCK_LAYOUT_LIST;
    nock_type model = nock_type_model(nock_type_storage(type));
    if (!has_offsets) model.id = NOCK_LARGE_LIST;
    node->plain = is_same && has_offsets
                      ? type
                      : nock_parquet_plain_group(self->schema, node, &model, self->err);
}

static void add_group(walk *self, nock_parquet_node *node, member *field) {
    const nock_type *type = field->values;
    node->kind = type->id == NOCK_STRUCT ? NOCK_PARQUET_NODE_STRUCT : NOCK_PARQUET_NODE_LIST;
    node->is_map = type->id == NOCK_MAP;
    if (node->kind == NOCK_PARQUET_NODE_LIST)
        field->element.logical_type.kind = node->is_map ? NOCK_PARQUET_MAP : NOCK_PARQUET_LIST;
    put_group(self, field->element, type->field_count, field->extension);
    if (node->kind == NOCK_PARQUET_NODE_LIST)
        put_group(
            self,
            element_named(nock_string(node->is_map ? "key_value" : "list"), NOCK_PARQUET_REPEATED),
            node->is_map ? 2 : 1, NULL);
    add_children(self, node, type, &field->path);
}

static void add_field(walk *self, nock_parquet_node *node, nock_path path, nock_bytes name) {
    member field = {.path = path, .values = path.field->type};
    for (;; field.values = nock_encoded_values(field.values)) {
        if (!field.extension && field.values->extension) field.extension = field.values;
        if (!nock_encoded_values(field.values)) break;
    }
    bool is_key =
        node->parent->parent && node->parent->parent->is_map && node == node->parent->children;
    node->is_optional = !path.field->not_null || (field.values->id == NOCK_NULL && !is_key);
    node->definition_level = (int16_t)(node->definition_level + node->is_optional);
    field.element =
        element_named(name, node->is_optional ? NOCK_PARQUET_OPTIONAL : NOCK_PARQUET_REQUIRED);
    field.element.field_id = nock_field_id(path.field);
    field.element.has_field_id = field.element.field_id >= 0;
    int64_t names_size = self->names.size;
    if (field.values->members)
        nock_fail_at(self->err, NOCK_UNSUPPORTED, &path, -1,
                     "Parquet has no unions; leave the column out, or write an Arrow file");
    else if (field.values->id == NOCK_STRUCT && !field.values->field_count)
        nock_fail_at(
            self->err, NOCK_UNSUPPORTED, &path, -1,
            "Parquet has no structs without fields; leave the column out, or write an Arrow file");
    else if (nock_type_is_nested(field.values))
        add_group(self, node, &field);
    else
        add_leaf(self, node, &field);
    self->names.size = names_size;
}

/* Thrift's strings are UTF-8, and Spark trusts its own schema even where the columns have changed.
 * Such entries are kept only inside ARROW:schema. */
static bool is_shown(nock_pair pair) {
    return nock_utf8_valid(pair.key.data, pair.key.size) &&
           nock_utf8_valid(pair.value.data, pair.value.size) &&
           !nock_bytes_equal(pair.key, nock_string(NOCK_PARQUET_SPARK_SCHEMA_KEY)) &&
           !nock_parquet_is_schema_key(pair.key);
}

static void add_footer_lists(walk *self, const nock_schema *arrow) {
    nock_parquet_schema *schema = self->schema;
    nock_error *err = self->err;
    nock_metadata metadata = arrow->metadata;
    nock_pair *pairs = nock_arena_alloc(
        schema->arena, (metadata.count + NOCK_PARQUET_SCHEMA_ENTRIES) * (int64_t)sizeof *pairs,
        err);
    int32_t *orders = nock_arena_alloc(schema->arena, self->leaves * 4, err);
    if (err->code || !pairs || !orders) return;
    int64_t count = 0;
    for (int64_t i = 0; i < metadata.count; i++)
        if (is_shown(metadata.pairs[i])) pairs[count++] = metadata.pairs[i];
    count += nock_parquet_arrow_schema_encode(arrow, pairs + count, schema->arena, err);
    for (int64_t i = 0; i < self->leaves; i++) orders[i] = NOCK_PARQUET_TYPE_ORDER;
    schema->key_value_metadata = (nock_thrift_list){.count = count, .items = pairs};
    schema->column_orders = (nock_thrift_list){.count = self->leaves, .items = orders};
    schema->elements.encoded =
        (nock_bytes){copy(self, self->elements.data, self->elements.size), self->elements.size};
}

nock_parquet_schema *nock_parquet_schema_of_arrow(const nock_schema *arrow, nock_error *err) {
    walk self = {nock_parquet_schema_new(err), .err = err};
    if (!self.schema) return NULL;
    nock_arena_hold(self.schema->arena, &arrow->owner, err);
    self.schema->root.type = arrow->type;
    put_group(&self, (nock_parquet_schema_element){.name = nock_string("schema")},
              arrow->type->field_count, NULL);
    add_children(&self, &self.schema->root, arrow->type, NULL);
    add_footer_lists(&self, arrow);
    nock_vector_free(&self.elements);
    nock_vector_free(&self.names);
    return nock_parquet_schema_finish(self.schema, arrow->metadata, err);
}
