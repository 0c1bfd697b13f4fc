/* Simple types: one type for each kind of value, however it is stored. */
#include "compute/simple.h"

nock_type *nock_type_rewrite(const nock_type *type, nock_type_id id, nock_rewrite_fn *rewrite,
                             const void *context, nock_error *err) {
    int64_t count = type->values ? 1 : type->field_count;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return NULL;
    bool changed = id != type->id;
    for (int64_t i = 0; i < count && !err->code; i++) {
        nock_field old = type->values ? (nock_field){.type = type->values} : type->fields[i];
        fields[i] = old;
        fields[i].type = rewrite(context, &fields[i], i, err);
        changed |= fields[i].type != old.type || fields[i].name != old.name ||
                   fields[i].metadata.pairs != old.metadata.pairs;
    }
    nock_type model = nock_type_model(type);
    model.id = id;
    if (type->values)
        model.values = fields[0].type;
    else
        model.fields = fields;
    nock_type *result = changed || err->code ? nock_type_make(&model, err) : nock_type_retain(type);
    for (int64_t i = 0; i < count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return result;
}

nock_type *nock_type_extend_like(nock_type *storage, const nock_type *model, nock_error *err) {
    if (!model->extension) return storage;
    nock_type *type = nock_type_extension(storage, model->extension, model->extension_data, err);
    nock_type_release(storage);
    return type;
}

typedef struct simplifier {
    nock_categories categories;
    bool in_extension;  /* an extension may depend on the size of fixed-size storage */
    bool in_dictionary; /* decoded rows of an outer dictionary cannot share an inner one */
} simplifier;

static nock_type *simplify(const nock_type *type, simplifier state, nock_error *err);

static nock_type *simplify_child(const void *context, nock_field *field, int64_t i,
                                 nock_error *err) {
    (void)i;
    return simplify(field->type, *(const simplifier *)context, err);
}

static nock_type *simplify_tensor(const nock_type *type, nock_error *err) {
    nock_tensor_shape shape;
    if (nock_tensor_probe(type, &shape, err) && !shape.permuted)
        return nock_tensor_make(type->fields, shape.dimensions, shape.rank, type, err);
    return err->code ? NULL : nock_type_retain(type);
}

static nock_type *simplify_fixed_size(const nock_type *type, simplifier state, nock_error *err) {
    if (state.in_extension) return nock_type_rewrite(type, type->id, simplify_child, &state, err);
    if (nock_type_is_list_of_numbers(type))
        return nock_tensor_make(type->fields, &(int64_t){type->list_size}, 1, NULL, err);
    if (nock_has_no_bytes(type))
        return nock_tensor_make(&(nock_field){.type = nock_type_of(NOCK_UINT8)},
                                (int64_t[]){type->list_size, 0}, type->list_size ? 2 : 1, NULL,
                                err);
    nock_type_id id = type->field_count ? NOCK_LARGE_LIST : NOCK_LARGE_BINARY;
    return nock_type_rewrite(type, id, simplify_child, &state, err);
}

static nock_type *simplify_encoded(const nock_type *type, simplifier state, nock_error *err) {
    const nock_type *values = nock_encoded_values(type);
    nock_type *storage;
    if (type->values && nock_id_is_text(values->id) && !values->extension && !state.in_dictionary &&
        state.categories.test(state.categories.context, type, err)) {
        if (type->index_id == NOCK_INT32 && values->id == NOCK_LARGE_UTF8)
            return nock_type_retain(type);
        storage =
            nock_type_dictionary(NOCK_INT32, nock_type_of(NOCK_LARGE_UTF8), type->ordered, err);
    } else {
        state.in_dictionary |= type->values != NULL;
        storage = simplify(values, state, err);
    }
    return nock_type_extend_like(storage, type, err);
}

static nock_type *simplify(const nock_type *type, simplifier state, nock_error *err) {
    if (err->code) return NULL;
    if (nock_type_claims_tensor(type)) return simplify_tensor(type, err);
    if (nock_storage_is_fixed(type)) return nock_type_retain(type);
    state.in_extension |= type->extension != NULL;

    nock_type_id id = type->id;
    if (nock_encoded_values(type)) return simplify_encoded(type, state, err);
    if (id == NOCK_FIXED_SIZE_BINARY || id == NOCK_FIXED_SIZE_LIST)
        return simplify_fixed_size(type, state, err);
    if (nock_id_is_text(id)) id = NOCK_LARGE_UTF8;
    if (nock_id_is_binary(id)) id = NOCK_LARGE_BINARY;
    if (nock_id_is_list(id)) id = NOCK_LARGE_LIST;
    if (id == NOCK_DATE64) id = NOCK_DATE32;
    return nock_type_rewrite(type, id, simplify_child, &state, err);
}

nock_type *nock_simple_type(const nock_type *stored, nock_categories categories, nock_error *err) {
    return simplify(stored, (simplifier){.categories = categories}, err);
}
