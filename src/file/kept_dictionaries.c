#include "file/kept_dictionaries.h"

#include "build/canonical.h"
#include "build/dictionary.h"
#include "compare/equal.h"

typedef struct kept_copy {
    nock_array *copy;
    const nock_array *source; /* what it equals, if that memory has stayed unchanged; or NULL */
} kept_copy;

typedef struct keeping {
    nock_vector *copies;
    int64_t next; /* the position of the next dictionary among them */
    int64_t byte_limit;
    bool is_unchanged;
} keeping;

static nock_array *with_copies(keeping *self, const nock_array *array, nock_error *err);

/* Equal values do not show that the dictionaries inside them are equal too. */
static bool can_stand_for(kept_copy kept, const nock_array *values) {
    if (!kept.copy || kept.copy->length != values->length ||
        nock_type_has(values->type, NOCK_LAYOUT_DICTIONARY))
        return false;
    return (kept.source && nock_shares_storage(kept.source, values)) ||
           nock_array_starts_with(values, kept.copy);
}

/* A nock_dictionary_change that gives the array a copy of its dictionary. */
static nock_array *with_copy(void *context, const nock_array *array, const nock_type *type,
                             const nock_path *path, nock_error *err) {
    (void)type;
    (void)path;
    keeping *self = context;
    const nock_array *values = array->dictionary;
    int64_t at = self->next++;
    if (at == NOCK_ITEM_COUNT(kept_copy, *self->copies) &&
        !nock_vector_append(self->copies, &(kept_copy){0}, sizeof(kept_copy), err))
        return NULL;
    kept_copy old = NOCK_ITEMS(kept_copy, *self->copies)[at];
    nock_array *copy = old.copy;
    if (!can_stand_for(old, values)) {
        nock_array *outer = nock_canonical_copy(values, 0, values->length, self->byte_limit, err);
        copy = outer ? with_copies(self, outer, err) : NULL;
        nock_array_release(outer);
        if (!copy) return NULL;
        nock_array_release(old.copy);
    }
    NOCK_ITEMS(kept_copy, *self->copies)
    [at] = (kept_copy){copy, self->is_unchanged ? nock_array_retain(values) : NULL};
    nock_array_release(old.source);
    return nock_dictionary_remap(array, NULL, copy, err);
}

static nock_array *with_copies(keeping *self, const nock_array *array, nock_error *err) {
    const nock_type *type = array->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return nock_array_retain(array);
    return type->values ? with_copy(self, array, type, NULL, err)
                        : nock_change_dictionaries(array, type, NULL, with_copy, self, err);
}

nock_array *nock_keep_dictionaries(nock_kept_dictionaries *kept, const nock_array *rows,
                                   int64_t byte_limit, nock_error *err) {
    return with_copies(&(keeping){&kept->copies, 0, byte_limit, kept->is_unchanged}, rows, err);
}

void nock_kept_dictionaries_expect(nock_kept_dictionaries *kept, bool is_unchanged) {
    kept->is_unchanged = is_unchanged;
    for (int64_t i = 0; !is_unchanged && i < NOCK_ITEM_COUNT(kept_copy, kept->copies); i++) {
        nock_array_release(NOCK_ITEMS(kept_copy, kept->copies)[i].source);
        NOCK_ITEMS(kept_copy, kept->copies)[i].source = NULL;
    }
}

void nock_kept_dictionaries_free(nock_kept_dictionaries *kept) {
    nock_kept_dictionaries_expect(kept, false);
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(kept_copy, kept->copies); i++)
        nock_array_release(NOCK_ITEMS(kept_copy, kept->copies)[i].copy);
    nock_vector_free(&kept->copies);
}
