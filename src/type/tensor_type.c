/* The type of tensors, and its JSON metadata. */
#include "type/tensor.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

/* The JSON parser allocates outside nock's limits, so its input is bounded instead. */
enum { MAX_METADATA_BYTES = 1 << 16 };

static json_t *load(nock_bytes metadata, nock_error *err) {
    if (err->code) return NULL;
    if (metadata.size > MAX_METADATA_BYTES) {
        nock_fail(err, NOCK_LIMIT, "tensor metadata has more than %d bytes", MAX_METADATA_BYTES);
        return NULL;
    }
    json_error_t fault;
    json_t *root = json_loadb(metadata.size > 0 ? metadata.data : "",
                              (size_t)nock_max(metadata.size, 0), JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        nock_fail(err,
                  json_error_code(&fault) == json_error_out_of_memory ? NOCK_NO_MEMORY
                                                                      : NOCK_INVALID,
                  "tensor metadata is not JSON: %s", fault.text);
    return root;
}

/* Producers leave an optional list out, or write null or an empty list. */
static json_t *optional(const json_t *root, const char *key) {
    json_t *list = json_object_get(root, key);
    return json_is_null(list) || (json_is_array(list) && !json_array_size(list)) ? NULL : list;
}

/* A whole number that is not negative, written as 3 or as 3.0; otherwise -1. */
static int64_t count_at(const json_t *list, int i) {
    const json_t *item = json_array_get(list, (size_t)i);
    if (json_is_integer(item)) return nock_max(json_integer_value(item), -1);
    double real = json_is_real(item) ? json_real_value(item) : -1;
    return real >= 0 && real < 0x1p53 && real == (double)(int64_t)real ? (int64_t)real : -1;
}

static bool read_dimensions(const json_t *list, nock_tensor_shape *shape, nock_error *err) {
    if (!json_is_array(list))
        return nock_fail(err, NOCK_INVALID, "tensor metadata has no list called shape");
    if (json_array_size(list) > NOCK_MAX_RANK)
        return nock_fail(err, NOCK_LIMIT, "a tensor has more than %d dimensions", NOCK_MAX_RANK);
    shape->rank = (int)json_array_size(list);
    shape->size = 1;
    for (int i = 0; i < shape->rank; i++) {
        shape->dimensions[i] = count_at(list, i);
        if (shape->dimensions[i] < 0)
            return nock_fail(err, NOCK_INVALID, "dimension %d of a tensor is not a count", i);
        shape->size = nock_product(shape->size, shape->dimensions[i]);
        shape->permutation[i] = (uint8_t)i;
    }
    return shape->size <= INT32_MAX ||
           nock_fail(err, NOCK_LIMIT, "a tensor has more than %d elements", INT32_MAX);
}

static bool read_permutation(const json_t *list, nock_tensor_shape *shape, nock_error *err) {
    if (!list) return true;
    bool sound = json_is_array(list) && json_array_size(list) == (size_t)shape->rank;
    bool seen[NOCK_MAX_RANK] = {false};
    for (int i = 0; sound && i < shape->rank; i++) {
        int64_t dimension = count_at(list, i);
        sound = dimension >= 0 && dimension < shape->rank && !seen[dimension];
        if (!sound) break;
        seen[dimension] = true;
        shape->permutation[i] = (uint8_t)dimension;
        shape->permuted |= dimension != i;
    }
    return sound ||
           nock_fail(err, NOCK_INVALID, "a tensor's permutation does not list each dimension once");
}

static bool check_names(const json_t *list, int rank, nock_error *err) {
    if (!list) return true;
    bool sound = json_is_array(list) && json_array_size(list) == (size_t)rank;
    for (int i = 0; sound && i < rank; i++) sound = json_is_string(json_array_get(list, (size_t)i));
    return sound || nock_fail(err, NOCK_INVALID, "a tensor's dim_names do not name each dimension");
}

bool nock_tensor_shape_parse(nock_bytes metadata, nock_tensor_shape *shape, nock_error *err) {
    *shape = (nock_tensor_shape){0};
    json_t *root = load(metadata, err);
    if (!root) return false;
    /* arrow-rs writes the key in the plural. */
    const json_t *permutation = optional(root, "permutation");
    if (!permutation) permutation = optional(root, "permutations");
    bool sound = read_dimensions(json_object_get(root, "shape"), shape, err) &&
                 read_permutation(permutation, shape, err) &&
                 check_names(optional(root, "dim_names"), shape->rank, err);
    json_decref(root);
    if (!sound) *shape = (nock_tensor_shape){0};
    return sound;
}

const nock_type *nock_type_tensor_element(const nock_type *type) {
    bool fits = type && nock_type_claims_tensor(type) && nock_type_is_list_of_numbers(type);
    return fits ? type->fields[0].type : NULL;
}

bool nock_type_tensor_shape(const nock_type *type, nock_tensor_shape *shape, nock_error *err) {
    *shape = (nock_tensor_shape){0};
    if (err->code) return false;
    if (!type) return nock_fail(err, NOCK_MISUSE, "the tensor type is NULL");
    if (!nock_type_tensor_element(type))
        return nock_fail(err, NOCK_MISUSE, "%s is not a tensor of integers or floats",
                         nock_type_brief(type).text);
    if (!nock_tensor_shape_parse(type->extension_data, shape, err)) return false;
    if (shape->size == type->list_size) return true;
    nock_fail(err, NOCK_INVALID, "a tensor's shape has %" PRId64 " elements but its list has %d",
              shape->size, type->list_size);
    *shape = (nock_tensor_shape){0};
    return false;
}

bool nock_tensor_probe(const nock_type *type, nock_tensor_shape *shape, nock_error *err) {
    if (err->code || !nock_type_tensor_element(type)) return false;
    nock_error why = {0};
    if (nock_type_tensor_shape(type, shape, &why)) return true;
    if (why.code == NOCK_NO_MEMORY) *err = why;
    return false;
}

bool nock_type_is_tensor(const nock_type *type) {
    nock_tensor_shape shape;
    return nock_tensor_probe(type, &shape, &(nock_error){0});
}

/* The text, from malloc, is what Arrow C++ writes for the same tensor. */
static char *write_metadata(const int64_t *dimensions, int rank, const nock_type *named,
                            nock_error *err) {
    json_t *source = named ? load(named->extension_data, err) : NULL;
    json_t *list = json_array();
    int failed = 0;
    for (int i = 0; i < rank; i++)
        failed |= json_array_append_new(list, json_integer(dimensions[i]));
    json_t *root =
        json_pack("{s:o,s:O*}", "shape", list, "dim_names", optional(source, "dim_names"));
    char *text = failed ? NULL : json_dumps(root, JSON_COMPACT);
    json_decref(root);
    json_decref(source);
    if (!text) nock_fail(err, NOCK_NO_MEMORY, "out of memory");
    return text;
}

nock_type *nock_tensor_make(const nock_field *item, const int64_t *dimensions, int rank,
                            const nock_type *named, nock_error *err) {
    if (err->code) return NULL;
    char *text = write_metadata(dimensions, rank, named, err);
    nock_tensor_shape shape;
    nock_tensor_shape_parse(nock_string(text), &shape, err);
    nock_field element = {.name = "item", .type = item->type, .metadata = item->metadata};
    nock_type *storage = nock_type_fixed_size_list(&element, (int32_t)shape.size, err);
    nock_type *type = nock_type_extension(storage, NOCK_TENSOR_EXTENSION, nock_string(text), err);
    nock_type_release(storage);
    free(text);
    return type;
}

nock_type *nock_type_tensor(nock_type_id element, const int64_t *dimensions, int rank,
                            nock_error *err) {
    if (!nock_id_is_integer(element) && !nock_id_is_float(element))
        nock_fail(err, NOCK_MISUSE, "a tensor's elements are integers or floats");
    if (rank < 0 || rank > NOCK_MAX_RANK || (rank && !dimensions)) {
        nock_fail(err, NOCK_MISUSE, "a tensor takes 0 to %d dimensions", NOCK_MAX_RANK);
        return NULL;
    }
    return nock_tensor_make(&(nock_field){.type = nock_type_of(element)}, dimensions, rank, NULL,
                            err);
}
