/* The ids that tie a schema's dictionary types to dictionary messages. */
#include "ipc/wire/schema.h"

#include <stdlib.h>

static bool gather(nock_dictionary_ids *ids, const nock_type *type, nock_error *err) {
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return true;
    if (type->values) {
        ids->nested |= nock_type_has(type->values, NOCK_LAYOUT_DICTIONARY);
        return nock_vector_append(&ids->types, &type, sizeof(void *), err) &&
               gather(ids, type->values, err);
    }
    for (int64_t i = 0; i < type->field_count; i++)
        if (!gather(ids, type->fields[i].type, err)) return false;
    return true;
}

/* Of the types that share an id, the one with the narrowest indices comes first. */
static int by_id(const void *left, const void *right) {
    const nock_type *a = *(const nock_type *const *)left, *b = *(const nock_type *const *)right;
    if (a->dictionary_id != b->dictionary_id) return a->dictionary_id < b->dictionary_id ? -1 : 1;
    return a->width != b->width ? a->width - b->width : (int)a->index_id - (int)b->index_id;
}

bool nock_dictionary_ids_collect(nock_dictionary_ids *ids, const nock_type *type, nock_error *err) {
    *ids = (nock_dictionary_ids){0};
    if (err->code || !gather(ids, type, err)) return false;
    const nock_type **types = NOCK_ITEMS(const nock_type *, ids->types);
    int64_t found = NOCK_ITEM_COUNT(void *, ids->types);
    if (found) qsort((void *)types, (size_t)found, sizeof(void *), by_id);
    for (int64_t i = 0; i < found; i++) {
        const nock_type *last = ids->count ? types[ids->count - 1] : NULL;
        if (!last || last->dictionary_id != types[i]->dictionary_id)
            types[ids->count++] = types[i];
        else if (!nock_type_equal(last->values, types[i]->values))
            return nock_fail(err, NOCK_INVALID, "dictionary %lld has two value types, %s and %s",
                             (long long)last->dictionary_id, nock_type_brief(last->values).text,
                             nock_type_brief(types[i]->values).text);
    }
    return true;
}

int64_t nock_dictionary_index_of(const nock_dictionary_ids *ids, int64_t id) {
    if (id >= 0 && id < ids->count && nock_dictionary_type(ids, id)->dictionary_id == id) return id;
    for (int64_t low = 0, high = ids->count; low < high;) {
        int64_t middle = (low + high) / 2;
        int64_t found = nock_dictionary_type(ids, middle)->dictionary_id;
        if (found == id) return middle;
        if (found < id)
            low = middle + 1;
        else
            high = middle;
    }
    return -1;
}

bool nock_dictionary_ids_match(const nock_type *a, const nock_type *b) {
    if (!nock_type_has(a, NOCK_LAYOUT_DICTIONARY)) return true;
    if (a->values)
        return a->dictionary_id == b->dictionary_id &&
               nock_dictionary_ids_match(a->values, b->values);
    for (int64_t i = 0; i < a->field_count; i++)
        if (!nock_dictionary_ids_match(a->fields[i].type, b->fields[i].type)) return false;
    return true;
}

nock_type *nock_dictionary_ids_assign(const nock_type *type, int64_t *next, nock_error *err) {
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return nock_type_retain(type);
    nock_type model = nock_type_model(type);
    nock_field *fields = nock_alloc(type->field_count * (int64_t)sizeof *fields, err);
    if (!fields) return NULL;
    if (type->values) {
        model.dictionary_id = (*next)++;
        model.values = nock_dictionary_ids_assign(type->values, next, err);
    }
    for (int64_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        fields[i].type = nock_dictionary_ids_assign(fields[i].type, next, err);
    }
    model.fields = fields;
    nock_type *numbered = nock_type_make(&model, err);
    nock_type_release(model.values);
    for (int64_t i = 0; i < type->field_count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return numbered;
}
