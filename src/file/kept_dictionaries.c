#include "file/kept_dictionaries.h"

#include "build/canonical.h"
#include "build/dictionary.h"
#include "compare/equal.h"

typedef struct keeping {
    nock_vector *copies;
    int64_t next; /* the position of the next dictionary among them */
    int64_t byte_limit;
} keeping;

static nock_array *with_copies(keeping *self, const nock_array *array, nock_error *err);

/* Equal values do not show that the dictionaries inside them are equal too. */
static bool can_stand_for(const nock_array *copy, const nock_array *values) {
    return copy && copy->length == values->length &&
           !nock_type_has(values->type, NOCK_LAYOUT_DICTIONARY) &&
           nock_array_starts_with(values, copy);
}

/* A nock_dictionary_change that gives the array a copy of its dictionary. */
static nock_array *with_copy(void *context, const nock_array *array, const nock_type *type,
                             const nock_path *path, nock_error *err) {
    (void)type;
    (void)path;
    keeping *self = context;
    const nock_array *values = array->dictionary, *none = NULL;
    int64_t at = self->next++;
    if (at == NOCK_ITEM_COUNT(nock_array *, *self->copies) &&
        !nock_vector_append(self->copies, (const void *)&none, sizeof(nock_array *), err))
        return NULL;
    if (!can_stand_for(NOCK_ITEMS(nock_array *, *self->copies)[at], values)) {
        nock_array *outer = nock_canonical_copy(values, 0, values->length, self->byte_limit, err);
        nock_array *copy = outer ? with_copies(self, outer, err) : NULL;
        nock_array_release(outer);
        if (!copy) return NULL;
        nock_array_release(NOCK_ITEMS(nock_array *, *self->copies)[at]);
        NOCK_ITEMS(nock_array *, *self->copies)[at] = copy;
    }
    return nock_dictionary_remap(array, NULL, NOCK_ITEMS(nock_array *, *self->copies)[at], err);
}

static nock_array *with_copies(keeping *self, const nock_array *array, nock_error *err) {
    const nock_type *type = array->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return nock_array_retain(array);
    return type->values ? with_copy(self, array, type, NULL, err)
                        : nock_change_dictionaries(array, type, NULL, with_copy, self, err);
}

nock_array *nock_keep_dictionaries(nock_kept_dictionaries *kept, const nock_array *rows,
                                   int64_t byte_limit, nock_error *err) {
    return with_copies(&(keeping){&kept->copies, 0, byte_limit}, rows, err);
}

void nock_kept_dictionaries_free(nock_kept_dictionaries *kept) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_array *, kept->copies); i++)
        nock_array_release(NOCK_ITEMS(nock_array *, kept->copies)[i]);
    nock_vector_free(&kept->copies);
}
