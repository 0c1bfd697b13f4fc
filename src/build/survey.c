#include "build/survey.h"

#include "array/arena.h"
#include "build/copy.h"
#include "build/dictionary.h"
#include "type/leaf.h"

#include <stdlib.h>

/* One dictionary says that the entry at `from` among the merged ones is just before `to`. */
typedef struct step {
    int64_t from, to;
} step;

/* What is known of one dictionary of the type. */
typedef struct field_survey {
    const nock_type *type;
    nock_merger *all;     /* the entries as they were met */
    bool is_given_up;     /* they are too many to matter, or do not merge */
    nock_vector steps;    /* step */
    nock_vector last_to;  /* int64_t: for each entry, `to` in its latest step, to skip repeats */
    nock_merger *ordered; /* the entries in their one order, if there is one */
} field_survey;

struct nock_survey {
    nock_type *type;
    nock_vector fields; /* field_survey, depth first */
    int64_t next;       /* of those, during a descent */
    bool has_order;
};

bool nock_survey_concerns(const nock_type *type) {
    if (type->values) return type->ordered || type->width <= 2;
    if (!nock_type_has(type, NOCK_LAYOUT_DICTIONARY)) return false;
    for (int64_t i = 0; i < type->field_count; i++)
        if (nock_survey_concerns(type->fields[i].type)) return true;
    return false;
}

static field_survey *next_field(nock_survey *survey) {
    return &NOCK_ITEMS(field_survey, survey->fields)[survey->next++];
}

static nock_merger *unbounded_merger(const nock_type *values, bool ordered, nock_error *err) {
    nock_type *type = nock_type_make(
        &(nock_type){
            .id = NOCK_DICTIONARY, .index_id = NOCK_INT64, .values = values, .ordered = ordered},
        err);
    nock_merger *merger = type ? nock_merger_create(type, err) : NULL;
    nock_type_release(type);
    return merger;
}

static void list_fields(nock_survey *survey, const nock_type *type, nock_error *err) {
    if (!nock_survey_concerns(type)) return;
    for (int64_t i = 0; i < type->field_count; i++) list_fields(survey, type->fields[i].type, err);
    if (!type->values) return;
    field_survey field = {type, .all = unbounded_merger(type->values, false, err)};
    if (!field.all || !nock_vector_append(&survey->fields, &field, sizeof field, err))
        nock_merger_release(field.all);
}

nock_survey *nock_survey_create(const nock_type *type, nock_error *err) {
    nock_survey *survey = nock_alloc_zeroed(1, sizeof *survey, err);
    if (!survey) return NULL;
    survey->type = nock_type_retain(type);
    list_fields(survey, type, err);
    if (!err->code) return survey;
    nock_survey_release(survey);
    return NULL;
}

static void forget_entries(field_survey *field) {
    nock_merger_release(field->all);
    field->all = NULL;
    nock_vector_free(&field->steps);
    nock_vector_free(&field->last_to);
}

void nock_survey_release(nock_survey *survey) {
    if (!survey) return;
    for (survey->next = 0; survey->next < NOCK_ITEM_COUNT(field_survey, survey->fields);) {
        field_survey *field = next_field(survey);
        forget_entries(field);
        nock_merger_release(field->ordered);
    }
    nock_vector_free(&survey->fields);
    nock_type_release(survey->type);
    nock_free(survey);
}

/* Collecting */

static void note_steps(field_survey *field, const int64_t *map, int64_t length, nock_error *err) {
    int64_t more = nock_merger_count(field->all) * 8 - field->last_to.size;
    void *fresh = nock_vector_extend(&field->last_to, more, err);
    if (!fresh) return;
    memset(fresh, -1, (size_t)more);
    int64_t *last_to = NOCK_ITEMS(int64_t, field->last_to);
    for (int64_t i = 1; i < length && !err->code; i++) {
        step each = {map ? map[i - 1] : i - 1, map ? map[i] : i};
        if (each.from == each.to || last_to[each.from] == each.to) continue;
        last_to[each.from] = each.to;
        nock_vector_append(&field->steps, &each, sizeof each, err);
    }
}

static void add_entries(field_survey *field, const nock_array *values, nock_error *err) {
    if (field->is_given_up || values == field->all->last) return;
    const int64_t *map = NULL;
    field->is_given_up = nock_merger_merge(field->all, values, &map, err) != NOCK_MERGE_DONE;
    if (!field->type->ordered)
        field->is_given_up |= nock_merger_count(field->all) > UINT16_MAX + 1;
    else if (!field->is_given_up)
        note_steps(field, map, values->length, err);
}

static void add(nock_survey *survey, const nock_array *array, nock_error *err) {
    if (!nock_survey_concerns(array->type)) return;
    if (array->type->values) add_entries(next_field(survey), array->dictionary, err);
    for (int64_t i = 0; i < array->type->field_count; i++) add(survey, array->children[i], err);
}

bool nock_survey_add(nock_survey *survey, const nock_array *array, nock_error *err) {
    survey->next = 0;
    add(survey, array, err);
    return !err->code;
}

/* Deciding */

static int by_start(const void *left, const void *right) {
    const step *a = left, *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

/* A topological sort, which has one result only if at each turn one entry has none left before it.
 * `order` has room for three numbers for each entry. */
static bool find_one_order(step *steps, int64_t step_count, int64_t *order, int64_t count) {
    int64_t *before = order + count, *first_step = before + count, found = 0;
    if (step_count) qsort(steps, (size_t)step_count, sizeof *steps, by_start);
    for (int64_t i = step_count; i--;) {
        before[steps[i].to]++;
        first_step[steps[i].from] = i;
    }
    for (int64_t entry = 0; entry < count; entry++)
        if (!before[entry]) order[found++] = entry;
    for (int64_t turn = 0; turn < count; turn++) {
        if (found != turn + 1) return false;
        int64_t entry = order[turn];
        for (int64_t i = first_step[entry]; i < step_count && steps[i].from == entry; i++)
            if (!--before[steps[i].to]) order[found++] = steps[i].to;
    }
    return true;
}

static void put_in_order(field_survey *field, nock_error *err) {
    int64_t count = nock_merger_count(field->all);
    int64_t *order = nock_alloc_zeroed(count, 3 * sizeof *order, err);
    if (order && find_one_order(NOCK_ITEMS(step, field->steps), NOCK_ITEM_COUNT(step, field->steps),
                                order, count)) {
        const nock_array *met = nock_merger_values(field->all, err);
        nock_builder *builder = nock_builder_create(field->type->values, err);
        if (builder) nock_builder_gather(builder, met, order, count, err);
        nock_array *entries = builder ? nock_builder_finish_unchecked(builder, err) : NULL;
        if ((field->ordered = unbounded_merger(field->type->values, true, err)))
            nock_merger_extend(field->ordered, entries, err);
        nock_array_release(entries);
        nock_builder_release(builder);
    }
    nock_free(order);
}

static nock_type *finish_field(nock_survey *survey, const nock_type *type, nock_error *err) {
    field_survey *field = next_field(survey);
    nock_type model = nock_type_model(type);
    while (nock_merger_count(field->all) - 1 > nock_integer_most(model.index_id))
        model.index_id = (nock_type_id)(model.index_id + 1);
    if (type->ordered && !field->is_given_up) put_in_order(field, err);
    survey->has_order |= field->ordered != NULL;
    forget_entries(field);
    return nock_type_make(&model, err);
}

static nock_type *finish(nock_survey *survey, const nock_type *type, nock_error *err) {
    if (!nock_survey_concerns(type)) return nock_type_retain(type);
    if (type->values) return finish_field(survey, type, err);
    nock_field *fields = nock_alloc_zeroed(type->field_count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < type->field_count; i++) {
        fields[i] = type->fields[i];
        fields[i].type = err->code ? NULL : finish(survey, fields[i].type, err);
    }
    nock_type model = nock_type_model(type);
    model.fields = fields;
    nock_type *result = nock_type_make(&model, err);
    for (int64_t i = 0; i < type->field_count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return result;
}

nock_type *nock_survey_finish(nock_survey *survey, const nock_type *type, nock_error *err) {
    survey->next = 0;
    return err->code ? NULL : finish(survey, type, err);
}

bool nock_survey_has_order(const nock_survey *survey) { return survey && survey->has_order; }

/* Reordering */

/* An input that was not surveyed may not fit the order. It stays as it is, for a writer to judge.
 */
static nock_array *reorder_leaf(void *context, const nock_array *array, const nock_type *type,
                                const nock_path *path, nock_error *err) {
    (void)path;
    nock_survey *survey = context;
    nock_merger *ordered = nock_survey_concerns(type) ? next_field(survey)->ordered : NULL;
    const int64_t *map;
    if (!ordered || nock_merger_merge(ordered, array->dictionary, &map, err) != NOCK_MERGE_DONE ||
        nock_merger_count(ordered) - 1 > nock_integer_most(array->type->index_id))
        return nock_array_retain(array);
    const nock_array *entries = nock_merger_values(ordered, err);
    return entries ? nock_dictionary_remap(array, map, entries, err) : NULL;
}

nock_array *nock_survey_reorder(nock_survey *survey, const nock_array *array, nock_error *err) {
    survey->next = 0;
    return nock_change_dictionaries(array, survey->type, NULL, reorder_leaf, survey, err);
}
