/* The dictionaries of a builder: merging those of a source, interning values, and taking back the
 * entries of rows that are dropped. */
#include "build/builder_state.h"

/* The dictionary grew from `entries` when its builder had `length` slots and the root `row`. The
 * row tells an earlier merge that brought no slots, such as for empty lists, from a dropped one. */
typedef struct mark {
    int64_t length, row, entries;
} mark;

/* There is room for the mark, as it is reserved before the dictionary changes. */
static void mark_growth(nock_builder *builder, int64_t entries, int64_t row, nock_error *err) {
    mark now = {builder->head.length, row, entries};
    if (nock_merger_count(builder->dictionary.merger) > entries)
        nock_vector_append(&builder->dictionary.marks, &now, sizeof now, err);
}

static bool fail_overflow(nock_builder *builder, nock_error *err) {
    return nock_builder_fail(builder, err, NOCK_LIMIT,
                             "the dictionary outgrows %s; use smaller batches or wider types",
                             nock_type_brief(builder->type).text);
}

bool nock_builder_merge(nock_builder *builder, const nock_array *values, nock_error *err) {
    nock_dictionary_state *state = &builder->dictionary;
    nock_builder_tree *tree = builder->tree;
    int64_t entries = nock_merger_count(state->merger), added = nock_merger_added(state->merger);
    if (!nock_vector_reserve(&state->marks, sizeof(mark), err)) return false;
    switch (nock_merger_merge(state->merger, values, &state->map, err)) {
    case NOCK_MERGE_DONE: break;
    case NOCK_MERGE_FAILED: return false;
    case NOCK_MERGE_OVERFLOWS: return fail_overflow(builder, err);
    case NOCK_MERGE_DISORDERS:
        return nock_builder_fail(builder, err, NOCK_INVALID,
                                 "the ordered dictionaries do not fix one order for their entries");
    }
    mark_growth(builder, entries, tree->root->head.length, err);
    added = nock_merger_added(state->merger) - added;
    tree->merged += added;
    return !added || tree->merged <= tree->limit || nock_builder_fail_limit(builder, err);
}

bool nock_builder_meet(nock_builder *builder, const nock_array *source, nock_error *err) {
    const uint32_t concerned = 1U << NOCK_LAYOUT_DICTIONARY | 1U << NOCK_LAYOUT_VIEW;
    const nock_type *type = builder->type;
    if (!(type->layouts & concerned)) return true;
    if (type->values) return nock_builder_merge(builder, source->dictionary, err);
    if (type->layout == NOCK_LAYOUT_VIEW) return nock_meet_views(builder, source, err);
    for (int64_t i = 0; i < type->field_count; i++)
        if (type->fields[i].type->layouts & concerned &&
            !nock_builder_meet(&builder->children[i], source->children[i], err))
            return false;
    return true;
}

bool nock_put_entry(nock_builder *builder, const nock_array *values, nock_bytes value,
                    nock_error *err) {
    nock_dictionary_state *state = &builder->dictionary;
    if (!nock_vector_reserve(&state->marks, sizeof(mark), err)) return false;
    int64_t entries = nock_merger_count(state->merger);
    int64_t index = nock_merger_intern(state->merger, values, value, err);
    if (index < 0) return !err->code && fail_overflow(builder, err);
    mark_growth(builder, entries, INT64_MAX, err);
    nock_builder_store(builder, builder->head.length, index);
    return true;
}

void nock_builder_forget(nock_builder *builder) {
    const nock_type *type = builder->type;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return;
    for (int64_t i = 0; i < type->field_count; i++) nock_builder_forget(&builder->children[i]);
    if (!type->values) return;
    const mark *marks = NOCK_ITEMS(mark, builder->dictionary.marks);
    int64_t count = NOCK_ITEM_COUNT(mark, builder->dictionary.marks), kept = count;
    int64_t length = builder->head.length, row = builder->tree->root->head.length;
    while (kept && (marks[kept - 1].length > length ||
                    (marks[kept - 1].length == length && marks[kept - 1].row >= row)))
        kept--;
    if (kept < count) nock_merger_truncate(builder->dictionary.merger, marks[kept].entries);
    builder->dictionary.marks.size = kept * (int64_t)sizeof(mark);
}
