/* The Arrow types of a file's nodes.
 *
 * Parquet's own schema says what the values are. The type in ARROW:schema is only a hint, taken
 * where it is another way to hold those same values. So one that does not fit changes nothing. */
#include "compute/cast/plan.h"
#include "parquet/format/arrow_schema.h"
#include "parquet/format/extension.h"
#include "parquet/format/logical_type.h"
#include "parquet/format/tree.h"
#include "type/join.h"
#include "type/text.h"

#include <stdio.h>

typedef struct typing {
    nock_parquet_schema *schema;
    nock_thrift_list first_chunks; /* those of the first row group that have not been passed */
    int64_t passed_chunks;
    nock_sorted_metadata metadata; /* the file's */
    int64_t borrowed;              /* bytes of that which extensions have repeated */
    const nock_limits *limits;
    const char *const *dropped_keys;
    nock_bytes created_by;
    bool is_from_spark;
    nock_error *err;
} typing;

static bool is_same_decimal(const nock_type *type, const nock_type *hint) {
    nock_parquet_decimal_size stored = nock_parquet_decimal_size_of(hint);
    return (type->precision == hint->precision && type->scale == hint->scale) ||
           (type->precision == stored.precision && type->scale == stored.scale);
}

/* Whether the hint is a type that Parquet lacks, and whose bytes the leaf has as they are. */
static bool is_stored_bare(const nock_parquet_node *leaf, const nock_type *hint) {
    nock_type_id id = hint->id;
    if (leaf->element->logical_type.kind || leaf->stored_width != hint->width) return false;
    if (leaf->physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY)
        return id == NOCK_FLOAT16 || id == NOCK_INTERVAL_DAY_TIME ||
               id == NOCK_INTERVAL_MONTH_DAY_NANO;
    if (leaf->physical != NOCK_PARQUET_INT32 && leaf->physical != NOCK_PARQUET_INT64) return false;
    return id == NOCK_DURATION || id == NOCK_DATE64 || id == NOCK_INTERVAL_MONTHS ||
           ((id == NOCK_TIMESTAMP || id == NOCK_TIME32) && hint->unit == NOCK_SECOND);
}

/* Whether a cast to the hint only changes how the values are held. */
static bool is_other_layout(const nock_type *type, const nock_type *hint) {
    if (type->id == NOCK_UTF8) return nock_id_is_text(hint->id);
    if (type->id == NOCK_BINARY)
        return nock_id_is_binary(hint->id) && (hint->id != NOCK_FIXED_SIZE_BINARY || !hint->width);
    if (nock_id_is_decimal(type->id))
        return nock_id_is_decimal(hint->id) && is_same_decimal(type, hint);
    return (type->id == NOCK_DATE32 && hint->id == NOCK_DATE64) ||
           (type->id == NOCK_TIME32 && hint->id == NOCK_TIME32);
}

static void take_timestamp_hint(const nock_parquet_node *leaf, const nock_type *hint,
                                nock_parquet_leaf_types *types) {
    bool is_int96 = leaf->physical == NOCK_PARQUET_INT96;
    if (hint->zone && (is_int96 || types->type.zone))
        types->plain.zone = types->type.zone = hint->zone;
    if (is_int96) types->plain.unit = hint->unit == NOCK_NANO ? NOCK_NANO : NOCK_MICRO;
    if (is_int96 || (hint->unit == NOCK_SECOND && types->type.unit == NOCK_MILLI))
        types->type.unit = hint->unit;
}

static void take_leaf_hint(nock_parquet_node *leaf, const nock_type *hint,
                           nock_parquet_leaf_types *types) {
    bool is_interval = types->type.id == NOCK_INTERVAL_MONTH_DAY_NANO &&
                       (hint->id == NOCK_INTERVAL_MONTHS || hint->id == NOCK_INTERVAL_DAY_TIME);
    if (is_interval || is_stored_bare(leaf, hint)) {
        types->plain = nock_type_model(hint);
        types->type = nock_type_model(hint);
        if (leaf->physical == NOCK_PARQUET_FIXED_LEN_BYTE_ARRAY)
            leaf->order = NOCK_PARQUET_ORDER_NONE;
    } else if (types->type.id == NOCK_TIMESTAMP && hint->id == NOCK_TIMESTAMP) {
        take_timestamp_hint(leaf, hint, types);
    } else if (is_other_layout(&types->type, hint)) {
        types->type = nock_type_model(hint);
    }
}

/* Sets both of the node's types, as one object if they are equal. */
static bool make_types(const typing *self, nock_parquet_node *node, const nock_type *plain,
                       const nock_type *type, bool may_be_equal) {
    node->type = nock_parquet_make(self->schema, type, self->err);
    node->plain = nock_parquet_make(self->schema, plain, self->err);
    if (may_be_equal && node->plain && nock_type_equal(node->plain, node->type))
        node->plain = node->type;
    return !self->err->code;
}

static bool type_leaf(const typing *self, nock_parquet_node *leaf, const nock_type *hint) {
    nock_parquet_leaf_types types;
    nock_parquet_types_of_element((nock_parquet_schema_element *)leaf->element,
                                  self->is_from_spark ? NOCK_MICRO : NOCK_NANO, &types);
    leaf->order = types.order;
    leaf->has_unknown_type = leaf->element->logical_type.kind == NOCK_PARQUET_UNKNOWN_KIND;
    if (hint) take_leaf_hint(leaf, hint, &types);
    return make_types(self, leaf, &types.plain, &types.type, true);
}

static bool is_among(nock_bytes key, const char *const *keys) {
    while (keys && *keys && !nock_bytes_equal(key, nock_string(*keys))) keys++;
    return keys && *keys;
}

/* The metadata with one entry set, unless its key is dropped. It lies in the schema's arena. */
static nock_metadata with_entry(const typing *self, nock_metadata metadata, const char *key,
                                const char *value) {
    nock_pair entry = {nock_string(key), nock_string(value)};
    if (is_among(entry.key, self->dropped_keys)) return metadata;
    nock_pair *pairs = nock_arena_alloc(
        self->schema->arena, (metadata.count + 1) * (int64_t)sizeof *pairs + entry.value.size,
        self->err);
    if (!pairs) return metadata;
    entry.value.data = memcpy(pairs + metadata.count + 1, value, (size_t)entry.value.size);
    bool has_key = false;
    for (int64_t i = 0; i < metadata.count; i++) {
        bool is_key = nock_bytes_equal(metadata.pairs[i].key, entry.key);
        pairs[i] = is_key ? entry : metadata.pairs[i];
        has_key |= is_key;
    }
    pairs[metadata.count] = entry;
    return (nock_metadata){pairs, metadata.count + !has_key};
}

/* The hint's metadata, with what the element says beyond the type. */
static nock_metadata field_metadata(const typing *self, const nock_parquet_node *node,
                                    nock_metadata metadata) {
    const nock_parquet_schema_element *element = node->element;
    if (node->plain->id == NOCK_INTERVAL_MONTH_DAY_NANO &&
        element->logical_type.kind == NOCK_PARQUET_INTERVAL)
        metadata = with_entry(self, metadata, NOCK_PARQUET_CONVERTED_TYPE_KEY, "INTERVAL");
    bool shares_element = node->parent->element == element;
    if (!element->has_field_id || element->field_id < 0 || shares_element) return metadata;
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%d", (int)element->field_id);
    return with_entry(self, metadata, NOCK_PARQUET_FIELD_ID_KEY, digits);
}

/* The names within lists and maps say nothing, and each writer has its own. */
static bool has_free_names(const nock_parquet_node *node) {
    return node->kind == NOCK_PARQUET_NODE_LIST || (node->parent && node->parent->is_map);
}

static nock_bytes usual_name(const nock_parquet_node *node) {
    const nock_parquet_node *parent = node->parent;
    if (!has_free_names(parent)) return node->element->name;
    bool is_entry = parent->kind == NOCK_PARQUET_NODE_STRUCT;
    nock_type_id id = is_entry || parent->is_map ? NOCK_MAP : NOCK_LIST;
    return nock_string(nock_default_child(id, is_entry + (int)(node - parent->children)).name);
}

static bool group_fits(const nock_parquet_node *node, const nock_type *hint) {
    if (node->kind == NOCK_PARQUET_NODE_LIST)
        return nock_id_is_list(hint->id) && (hint->id == NOCK_MAP) == node->is_map;
    if (hint->id != NOCK_STRUCT || hint->field_count != node->child_count) return false;
    for (int64_t i = 0; i < node->child_count && !has_free_names(node); i++)
        if (!nock_bytes_equal(nock_field_name(&hint->fields[i]), node->children[i].element->name))
            return false;
    return true;
}

/* What lies between a field and the part of its hint that is looked at. */
enum { IN_ENCODING = 1, IN_EXTENSION = 2 };

static bool type_node(typing *self, nock_parquet_node *node, const nock_type *hint,
                      unsigned within);

static bool type_field(typing *self, nock_parquet_node *node, const nock_field *hint,
                       nock_field *field) {
    if (!type_node(self, node, hint ? hint->type : NULL, 0)) return false;
    nock_bytes name = hint ? nock_field_name(hint) : usual_name(node);
    *field = (nock_field){
        .name = name.size ? name.data : "",
        .name_size = name.size,
        .type = node->type,
        .not_null = !node->is_optional && node->plain->id != NOCK_NULL,
        .metadata = field_metadata(self, node, hint ? hint->metadata : (nock_metadata){0})};
    return !self->err->code;
}

static bool type_group(typing *self, nock_parquet_node *node, const nock_type *hint) {
    if (hint && !group_fits(node, hint)) hint = NULL;
    int64_t count = node->child_count;
    nock_field *fields = nock_alloc(count * (int64_t)sizeof *fields, self->err);
    for (int64_t i = 0; fields && i < count; i++)
        if (!type_field(self, &node->children[i], hint ? &hint->fields[i] : NULL, &fields[i]))
            break;
    if (fields && node->parent && node->parent->is_map) fields[0].not_null = true;
    nock_type_id id = node->kind == NOCK_PARQUET_NODE_STRUCT ? NOCK_STRUCT
                      : node->is_map                         ? NOCK_MAP
                                                             : NOCK_LIST;
    nock_type model = {.id = hint ? hint->id : id,
                       .fields = fields,
                       .field_count = count,
                       .list_size = hint ? hint->list_size : 0,
                       .ordered = hint && hint->ordered};
    nock_parquet_make_group_types(self->schema, node, &model, id, self->err);
    nock_free(fields);
    return !self->err->code;
}

/* Whether the first row group has values of the leaf, but no dictionary that could say their order.
 * Leaves are asked about in order. Damage is left for whatever reads the chunk to report. */
static bool lacks_dictionary(typing *self, const nock_parquet_node *leaf) {
    nock_error damage = {0};
    nock_parquet_column_chunk chunk;
    while (self->passed_chunks++ < leaf->column)
        nock_thrift_next(&self->first_chunks, NULL, &damage);
    if (!nock_thrift_next(&self->first_chunks, &chunk, &damage)) return false;
    nock_parquet_column_meta_data *meta = &chunk.meta_data;
    for (int32_t encoding; nock_thrift_next(&meta->encodings, &encoding, &damage);)
        if (encoding == NOCK_PARQUET_RLE_DICTIONARY || encoding == NOCK_PARQUET_PLAIN_DICTIONARY)
            return false;
    return meta->num_values > meta->statistics.null_count;
}

static bool is_written_by(const typing *self, const char *start) {
    nock_bytes name = nock_string(start);
    return self->created_by.size >= name.size &&
           nock_bytes_equal((nock_bytes){self->created_by.data, name.size}, name);
}

/* Most writers make a dictionary page of their own, in the order in which the values come. Arrow
 * C++ and polars copy an Arrow dictionary's entries, but only if those are text or binary. */
static bool writer_keeps_order(const typing *self, const nock_parquet_node *leaf) {
    return is_written_by(self, "nock ") ||
           (leaf->plain->layout == NOCK_LAYOUT_BYTES &&
            (is_written_by(self, "parquet-cpp") || is_written_by(self, "Polars")));
}

/* A cast gives no order to a dictionary, so only one that is stored and decoded as such keeps it.
 */
static bool type_encoding(typing *self, nock_parquet_node *node, const nock_type *hint,
                          unsigned within) {
    if (!type_node(self, node, nock_encoded_values(hint), within | IN_ENCODING)) return false;
    nock_type model = nock_type_model(hint);
    nock_field fields[2];
    if (hint->values) {
        model.values = node->type;
        node->is_arrow_rs_dictionary = is_written_by(self, "parquet-rs");
        bool is_kept = nock_parquet_takes_dictionary(node) && !(within & IN_ENCODING);
        model.ordered = hint->ordered && is_kept && writer_keeps_order(self, node) &&
                        !lacks_dictionary(self, node);
        node->has_lost_order |= hint->ordered && !model.ordered;
        if (is_kept) return nock_parquet_keep_dictionary(self->schema, node, &model, self->err);
    } else {
        model.fields = memcpy(fields, hint->fields, sizeof fields);
        fields[1].type = node->type;
    }
    node->type = nock_parquet_make(self->schema, &model, self->err);
    return node->type != NULL;
}

static void extend(const typing *self, nock_parquet_node *node, const char *name, nock_bytes data) {
    nock_type plain = nock_type_model(node->plain), type = nock_type_model(node->type);
    plain.extension = type.extension = name;
    plain.extension_data = type.extension_data = data;
    make_types(self, node, &plain, &type, node->plain == node->type);
}

static void extend_by_logical_type(typing *self, nock_parquet_node *node) {
    const nock_parquet_logical_type *logical = &node->element->logical_type;
    const char *name =
        nock_parquet_extension_name(logical->kind, node->kind != NOCK_PARQUET_NODE_LEAF);
    if (!name || node->kind == NOCK_PARQUET_NODE_LIST) return;
    char *data =
        nock_parquet_extension_metadata(logical, self->metadata, &self->borrowed, self->err);
    if (self->borrowed > self->limits->metadata_bytes)
        nock_fail(self->err, NOCK_LIMIT_METADATA_BYTES,
                  "the schema takes more than %lld bytes (limit: metadata_bytes)",
                  (long long)self->limits->metadata_bytes);
    if (data) extend(self, node, name, nock_string(data));
    nock_free(data);
}

static bool type_node(typing *self, nock_parquet_node *node, const nock_type *hint,
                      unsigned within) {
    const nock_type *storage = nock_type_storage(hint);
    bool is_extension = hint && hint->extension, is_encoded = hint && nock_encoded_values(hint);
    if (!(is_encoded
              ? type_encoding(self, node, storage, within | (is_extension ? IN_EXTENSION : 0))
          : node->kind == NOCK_PARQUET_NODE_LEAF ? type_leaf(self, node, storage)
                                                 : type_group(self, node, storage)))
        return false;
    if (is_extension && !nock_parquet_crs_key(&node->element->logical_type).data &&
        nock_type_equal(node->type, storage))
        extend(self, node, hint->extension, hint->extension_data);
    else if (!is_encoded && !(within & IN_EXTENSION))
        extend_by_logical_type(self, node);
    /* No cast makes some mixtures of encodings and extensions. */
    if (is_encoded && !nock_reads_as(node->plain, node->type, self->err)) node->type = node->plain;
    return !self->err->code;
}

static nock_metadata read_pairs(nock_thrift_list list, const char *const *dropped_keys,
                                nock_vector *pairs, nock_error *err) {
    for (nock_pair pair; nock_thrift_next(&list, &pair, err);) {
        if (!pair.value.data) pair.value = nock_string("");
        if (!is_among(pair.key, dropped_keys)) nock_vector_append(pairs, &pair, sizeof pair, err);
    }
    return (nock_metadata){NOCK_ITEMS(nock_pair, *pairs), NOCK_ITEM_COUNT(nock_pair, *pairs)};
}

static nock_schema *read_hint(nock_metadata file, const nock_limits *limits,
                              const char *const *dropped_keys, nock_error *err) {
    nock_schema *whole = nock_parquet_arrow_schema_decode(file, limits, err);
    nock_schema *kept = whole ? nock_schema_drop_metadata(whole, dropped_keys, err) : NULL;
    nock_schema_release(whole);
    return kept;
}

/* Some writers keep a table's metadata only inside ARROW:schema, and most repeat it outside, where
 * other programs may have changed it. This changes `file`. Free the result's `pairs`. */
static nock_metadata merge_metadata(nock_metadata file, nock_metadata hinted, nock_error *err) {
    nock_sorted_metadata sorted = nock_metadata_sort(hinted, err);
    nock_pair *changes = (nock_pair *)file.pairs;
    int64_t count = 0;
    for (int64_t i = 0; i < file.count; i++) {
        nock_sorted_metadata same = nock_metadata_with_key(sorted, file.pairs[i].key);
        if (!nock_parquet_is_schema_key(file.pairs[i].key) &&
            !(same.count == 1 && nock_bytes_equal(same.pairs[0]->value, file.pairs[i].value)))
            changes[count++] = file.pairs[i];
    }
    nock_free(sorted.pairs);
    return nock_metadata_set(hinted, (nock_metadata){changes, count}, err);
}

nock_parquet_schema *nock_parquet_assign_types(nock_parquet_schema *schema,
                                               const nock_parquet_file_meta_data *file,
                                               const nock_limits *limits,
                                               const char *const *dropped_keys, nock_error *err) {
    nock_vector pairs = {0};
    nock_metadata metadata = read_pairs(file->key_value_metadata, dropped_keys, &pairs, err);
    nock_schema *hint = read_hint(metadata, limits, dropped_keys, err);
    schema->has_unread_hint = !hint && nock_metadata_get(metadata, NOCK_PARQUET_ARROW_KEY).data;
    nock_thrift_list groups = file->row_groups;
    nock_parquet_row_group first = {0};
    if (hint && nock_type_has(hint->type, NOCK_LAYOUT_DICTIONARY))
        nock_thrift_next(&groups, &first, err);
    typing self = {.schema = schema,
                   .first_chunks = first.columns,
                   .metadata = nock_metadata_sort(metadata, err),
                   .limits = limits,
                   .is_from_spark =
                       nock_metadata_get(metadata, NOCK_PARQUET_SPARK_SCHEMA_KEY).data ||
                       nock_metadata_get(metadata, "org.apache.spark.version").data,
                   .dropped_keys = dropped_keys,
                   .created_by = file->created_by,
                   .err = err};
    if (!err->code) type_group(&self, &schema->root, nock_schema_type(hint));
    nock_free(self.metadata.pairs);
    nock_metadata merged = merge_metadata(metadata, nock_schema_metadata(hint), err);
    schema = nock_parquet_schema_finish(schema, merged, err);
    nock_free((void *)merged.pairs);
    nock_schema_release(hint);
    nock_vector_free(&pairs);
    return schema;
}
