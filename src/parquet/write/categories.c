#include "parquet/write/categories.h"

#include "build/dictionary.h"

/* `*next` counts the mergers that the walk has passed. */
static bool admit(nock_vector *mergers, int64_t *next, const nock_array *array, nock_error *err) {
    const nock_type *type = array->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return true;
    for (int64_t i = 0; i < type->field_count; i++)
        if (!admit(mergers, next, array->children[i], err)) return false;
    if (!type->values) return true;
    if (!admit(mergers, next, array->dictionary, err)) return false;
    if (!type->ordered && type->width > 2) return true;
    bool is_first = *next == NOCK_ITEM_COUNT(nock_merger *, *mergers);
    if (is_first) {
        nock_merger **added = nock_vector_extend(mergers, sizeof(nock_merger *), err);
        if (!added || !(*added = nock_merger_create(type, err))) return false;
    }
    nock_merger *merger = NOCK_ITEMS(nock_merger *, *mergers)[(*next)++];
    const int64_t *map;
    if (is_first) return nock_merger_extend(merger, array->dictionary, err);
    return nock_merger_merge(merger, array->dictionary, &map, err) == NOCK_MERGE_DONE;
}

bool nock_group_categories_admit(nock_group_categories *categories, const nock_array *rows,
                                 nock_error *err) {
    int64_t next = 0;
    return admit(&categories->mergers, &next, rows, err);
}

void nock_group_categories_clear(nock_group_categories *categories) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_merger *, categories->mergers); i++)
        nock_merger_release(NOCK_ITEMS(nock_merger *, categories->mergers)[i]);
    nock_vector_free(&categories->mergers);
}
