#include "stream/skipping.h"

#include "type/leaf.h"

/* The index of the struct's field with this name, or -1 unless there is just one. */
static int64_t only_field(const nock_type *type, nock_bytes name) {
    int64_t found = -1, count = 0;
    for (int64_t i = 0; type->id == NOCK_STRUCT && i < type->field_count; i++) {
        if (!nock_bytes_equal(nock_field_name(&type->fields[i]), name)) continue;
        found = i;
        count++;
    }
    return count == 1 ? found : -1;
}

static bool is_bytes(const nock_type *type) {
    return nock_id_is_text(type->id) || nock_id_is_binary(type->id);
}

/* Numbers sort in another way as text or bools, and the choice of int64 unscales a decimal. */
static bool keeps_order(const nock_type *from, const nock_type *to) {
    if (is_bytes(from)) return is_bytes(to) && nock_type_is_uuid(from) == nock_type_is_uuid(to);
    return nock_type_is_ranked(from) && nock_type_is_ranked(to) &&
           (to->id != NOCK_BOOL || from->id == NOCK_BOOL) &&
           !(nock_id_is_decimal(from->id) && to->id == NOCK_INT64);
}

/* What an extension on a dictionary or runs does to a conversion is not worth working out. */
static bool hides_extension(const nock_type *type) {
    return type->extension && nock_leaf_type(type) != type;
}

static nock_subject_source trace(const nock_column_path *path, const nock_type *tested,
                                 const nock_reshaping *flattening, const nock_type *read,
                                 const nock_type *chosen) {
    nock_subject_source source = {0};
    for (int i = 0; i < path->depth; i++) {
        nock_bytes name = nock_field_name(&tested->fields[path->steps[i]]);
        int64_t in_read = only_field(read, name), in_chosen = only_field(chosen, name);
        if (in_read < 0 || in_chosen < 0 || only_field(tested, name) < 0 ||
            source.path.depth == NOCK_LONGEST_PATH)
            return (nock_subject_source){0};
        if (!i && flattening)
            source.path = flattening->sources[in_read];
        else
            source.path.steps[source.path.depth++] = (int32_t)in_read;
        read = read->fields[in_read].type;
        chosen = chosen->fields[in_chosen].type;
        tested = tested->fields[path->steps[i]].type;
    }
    if (hides_extension(read) || hides_extension(chosen) || hides_extension(tested)) return source;
    chosen = nock_leaf_type(chosen);
    tested = nock_leaf_type(tested);
    if (keeps_order(nock_leaf_type(read), chosen) && keeps_order(chosen, tested)) {
        source.chosen = chosen;
        source.tested = tested;
    }
    return source;
}

nock_skipping *nock_skipping_create(const nock_row_filter *filter, const nock_reshaping *flattening,
                                    const nock_schema *read, const nock_schema *chosen,
                                    nock_error *err) {
    const nock_condition *condition = filter->condition;
    int64_t size = condition->subject_count * (int64_t)sizeof(nock_subject_source);
    nock_arena *arena = nock_arena_new(size + 256, err);
    if (!arena) return NULL;
    /* The arena has room for all of these. */
    nock_skipping *self = nock_arena_alloc(arena, sizeof *self, err);
    *self = (nock_skipping){arena, condition, nock_arena_alloc(arena, size, err)};
    nock_arena_hold(arena, &filter->owner, err);
    nock_arena_hold(arena, &chosen->owner, err);
    for (const nock_subject *subject = condition->subjects; subject; subject = subject->next)
        self->sources[subject->number] =
            trace(&subject->path, filter->tested->type, flattening, read->type, chosen->type);
    return self;
}
