/* A cast does most of the way from a plain type to the wanted one. It claims no order and adds no
 * extension, since it cannot know that they hold; whoever gave the type does know, so the result of
 * the cast is labelled with them. */
#include "text/read/plain.h"

#include "compute/simple.h"
#include "type/value_text.h"

typedef enum stripping { LABELS, ALL } stripping;

static nock_type *strip(const nock_type *type, stripping what, bool is_entries, nock_error *err);

/* Whether the plain type keeps the extension. */
static bool decides_parsing(const nock_type *type) {
    return (type->id == NOCK_FIXED_SIZE_BINARY && nock_type_is_uuid(type)) ||
           (type->extension && nock_id_is_text(type->id) && !strcmp(type->extension, "arrow.json"));
}

static nock_type_id plain_id(nock_type_id id) {
    if (nock_id_is_text(id)) return NOCK_UTF8;
    if (id == NOCK_LARGE_BINARY || id == NOCK_BINARY_VIEW) return NOCK_BINARY;
    return nock_id_is_list(id) && id != NOCK_MAP ? NOCK_LIST : id;
}

typedef struct parent {
    const nock_type *type;
    stripping what;
    bool is_entries;
    bool *loosens; /* set if a field loses its `not null` */
} parent;

static nock_type *strip_field(const void *context, nock_field *field, int64_t i, nock_error *err) {
    const parent *above = context;
    bool in_map = above->type->id == NOCK_MAP;
    if (above->what == ALL && field->not_null && !in_map && !(above->is_entries && !i))
        *above->loosens = true;
    return strip(field->type, above->what, in_map, err);
}

/* Takes over `type`, and gives it without an order, and with `loosens` without `not null`. */
static nock_type *without_claims(nock_type *type, bool loosens, bool is_entries, nock_error *err) {
    if (!type || (!loosens && !type->ordered)) return type;
    nock_type model = nock_type_model(type);
    model.ordered = false;
    nock_field *fields = nock_alloc_zeroed(type->field_count, sizeof *fields, err);
    for (int64_t i = 0; fields && i < type->field_count; i++) {
        fields[i] = type->fields[i];
        if (loosens && !(is_entries && !i)) fields[i].not_null = false;
    }
    model.fields = fields;
    nock_type *made = fields ? nock_type_make(&model, err) : NULL;
    nock_free(fields);
    nock_type_release(type);
    return made;
}

static nock_type *strip(const nock_type *type, stripping what, bool is_entries, nock_error *err) {
    if (type->members)
        nock_fail(err, NOCK_UNSUPPORTED,
                  "text does not show which member of a union a value is; choose another type");
    if (err->code) return NULL;
    const nock_type *storage = nock_type_storage(type), *values = nock_encoded_values(type);
    if (values && what == ALL) {
        nock_type *plain = strip(values, what, false, err);
        bool is_uuid = plain && !plain->extension && nock_type_is_uuid(type);
        return is_uuid ? nock_type_extend_like(plain, type, err) : plain;
    }
    bool loosens = false;
    parent above = {storage, what, is_entries, &loosens};
    nock_type_id id = what == ALL ? plain_id(type->id) : type->id;
    nock_type *result = nock_type_rewrite(storage, id, strip_field, &above, err);
    result = without_claims(result, loosens, is_entries, err);
    if (!result || !decides_parsing(type)) return result;
    if (result != storage) return nock_type_extend_like(result, type, err);
    nock_type_release(result);
    return nock_type_retain(type);
}

nock_type *nock_text_plain_type(const nock_type *type, nock_error *err) {
    return strip(type, ALL, false, err);
}

static const nock_type *keep(nock_type *type, nock_arena *arena, nock_error *err) {
    bool is_kept = type && nock_arena_hold(arena, &type->owner, err);
    nock_type_release(type);
    return is_kept ? type : NULL;
}

bool nock_text_target_init(nock_text_target *target, const nock_type *wanted, nock_arena *arena,
                           nock_error *err) {
    *target = (nock_text_target){.plain = keep(nock_text_plain_type(wanted, err), arena, err),
                                 .wanted = keep(nock_type_retain(wanted), arena, err)};
    if (err->code || target->plain == wanted) return !err->code;
    const nock_type *unlabelled = keep(strip(wanted, LABELS, false, err), arena, err);
    target->cast = unlabelled ? nock_arena_alloc(arena, sizeof *target->cast, err) : NULL;
    return target->cast && nock_plan_array(target->cast, target->plain, unlabelled,
                                           (nock_cast_rules){0}, arena, err);
}

/* A copy of the array's nodes under a type that has the same layout. */
static const nock_array *label(const nock_array *array, const nock_type *type, nock_arena *arena,
                               nock_error *err) {
    if (array->type == type) return array;
    nock_array *node = nock_node_create(arena, type, 0, err);
    if (!node) return NULL;
    const nock_array **children = node->children;
    *node = *array;
    node->type = type;
    node->arena = arena;
    node->children = children;
    for (int64_t i = 0; i < type->field_count && !err->code; i++)
        children[i] = label(array->children[i], type->fields[i].type, arena, err);
    if (type->values) node->dictionary = label(array->dictionary, type->values, arena, err);
    return err->code ? NULL : node;
}

nock_array *nock_text_target_reach(const nock_text_target *target, nock_array *plain,
                                   nock_budget *budget, nock_error *err) {
    if (!target->cast) return plain;
    nock_array *cast = err->code ? NULL : nock_cast_column(target->cast, plain, 0, budget, err);
    nock_array_release(plain);
    if (!cast || cast->type == target->wanted) return cast;
    nock_arena *arena = nock_arena_new(nock_arena_room(target->wanted->node_count, 2), err);
    const nock_array *labelled = NULL;
    if (arena && nock_arena_hold(arena, &cast->arena->owner, err) &&
        nock_arena_hold(arena, &target->wanted->owner, err))
        labelled = label(cast, target->wanted, arena, err);
    nock_array_release(cast);
    if (!labelled) nock_arena_drop(arena);
    return (nock_array *)labelled;
}
