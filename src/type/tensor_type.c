/* The type of tensors, and its JSON metadata. */
#include "type/tensor.h"

#include "type/json_tree.h"

#include <inttypes.h>

/* A JSON tree is many times the size of its text, and no limit counts it. */
enum { MAX_METADATA_BYTES = 1 << 16 };

static nock_json *load(nock_bytes metadata, nock_error *err) {
    if (err->code) return NULL;
    if (metadata.size > MAX_METADATA_BYTES) {
        nock_fail(err, NOCK_LIMIT, "tensor metadata has more than %d bytes", MAX_METADATA_BYTES);
        return NULL;
    }
    nock_json *root = nock_json_parse(metadata, err);
    if (err->code == NOCK_INVALID) nock_error_prefix(err, "tensor metadata is not JSON");
    return root;
}

/* Producers leave an optional list out, or write null or an empty list. */
static nock_json *optional(const nock_json *root, const char *key) {
    nock_json *list = nock_json_get(root, key);
    return nock_json_is(list, NOCK_JSON_NULL) ||
                   (nock_json_is(list, NOCK_JSON_ARRAY) && !nock_json_length(list))
               ? NULL
               : list;
}

/* A whole number that is not negative, written as 3 or as 3.0; otherwise -1. */
static int64_t count_at(const nock_json *list, int i) {
    const nock_json *item = nock_json_at(list, i);
    if (nock_json_is(item, NOCK_JSON_INTEGER)) return nock_max(nock_json_integer(item), -1);
    double real = nock_json_is(item, NOCK_JSON_REAL) ? nock_json_real(item) : -1;
    return real >= 0 && real < 0x1p53 && real == (double)(int64_t)real ? (int64_t)real : -1;
}

static bool read_dimensions(const nock_json *list, nock_tensor_shape *shape, nock_error *err) {
    if (!nock_json_is(list, NOCK_JSON_ARRAY))
        return nock_fail(err, NOCK_INVALID, "tensor metadata has no list called shape");
    if (nock_json_length(list) > NOCK_MAX_RANK)
        return nock_fail(err, NOCK_LIMIT, "a tensor has more than %d dimensions", NOCK_MAX_RANK);
    shape->rank = (int)nock_json_length(list);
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

static bool read_permutation(const nock_json *list, nock_tensor_shape *shape, nock_error *err) {
    if (!list) return true;
    bool sound = nock_json_is(list, NOCK_JSON_ARRAY) && nock_json_length(list) == shape->rank;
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

static bool check_names(const nock_json *list, int rank, nock_error *err) {
    if (!list) return true;
    bool sound = nock_json_is(list, NOCK_JSON_ARRAY) && nock_json_length(list) == rank;
    for (int i = 0; sound && i < rank; i++)
        sound = nock_json_is(nock_json_at(list, i), NOCK_JSON_STRING);
    return sound || nock_fail(err, NOCK_INVALID, "a tensor's dim_names do not name each dimension");
}

bool nock_tensor_shape_parse(nock_bytes metadata, nock_tensor_shape *shape, nock_error *err) {
    *shape = (nock_tensor_shape){0};
    nock_json *root = load(metadata, err);
    if (!root) return false;
    /* arrow-rs writes the key in the plural. */
    const nock_json *permutation = optional(root, "permutation");
    if (!permutation) permutation = optional(root, "permutations");
    bool sound = read_dimensions(nock_json_get(root, "shape"), shape, err) &&
                 read_permutation(permutation, shape, err) &&
                 check_names(optional(root, "dim_names"), shape->rank, err);
    nock_json_release(root);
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

/* The text is what Arrow C++ writes for the same tensor. */
static char *write_metadata(const int64_t *dimensions, int rank, const nock_type *named,
                            nock_error *err) {
    nock_json *source = named ? load(named->extension_data, err) : NULL;
    nock_json *list = nock_json_new(NOCK_JSON_ARRAY, (nock_bytes){0}, err);
    for (int i = 0; i < rank; i++)
        nock_json_append(list, nock_json_new_integer(dimensions[i], err), err);
    nock_json *root = nock_json_new(NOCK_JSON_OBJECT, (nock_bytes){0}, err);
    nock_json_set(root, "shape", list, err);
    nock_json_set(root, "dim_names", nock_json_retain(optional(source, "dim_names")), err);
    char *text = nock_json_print(root, false, err);
    nock_json_release(root);
    nock_json_release(source);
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
    nock_free(text);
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
