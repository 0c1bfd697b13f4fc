#include "file/text_beside.h"

#include "base/memory.h"
#include "compute/simple.h"
#include "type/common.h"

static void keep_no_memory(const nock_error *reason, nock_error *err) {
    if (reason->code == NOCK_NO_MEMORY && !err->code) *err = *reason;
}

void nock_stored_types_add(nock_schema **stored, const nock_schema *schema, nock_error *err) {
    nock_error reason = {0};
    nock_schema *joined =
        *stored ? nock_schema_common(*stored, schema, true, &reason) : nock_schema_retain(schema);
    keep_no_memory(&reason, err);
    if (!joined) return;
    nock_schema_release(*stored);
    *stored = joined;
}

static bool meet(const nock_type *a, const nock_type *b, nock_error *err) {
    nock_error reason = {0};
    nock_type_release(nock_type_common(a, b, &reason));
    keep_no_memory(&reason, err);
    return !reason.code;
}

/* Parsing would take a time without an offset to be in UTC, which nothing says that it is. */
static bool only_one_has_a_zone(const nock_type *inferred, const nock_type *stored) {
    return (inferred->id == NOCK_TIMESTAMP || inferred->id == NOCK_DATE32) &&
           !inferred->zone != !stored->zone;
}

static bool is_plain_list(const nock_type *type) {
    return nock_id_is_list(type->id) && type->id != NOCK_MAP;
}

typedef struct counterparts {
    const nock_type *stored;
    int64_t *fields; /* for each inferred child, its index in `stored`, or -1 */
} counterparts;

static nock_type *type_beside(const nock_type *inferred, const nock_type *stored, nock_error *err);

static nock_type *field_beside(const void *context, nock_field *field, int64_t i, nock_error *err) {
    const counterparts *others = context;
    int64_t at = others->fields[i];
    return at < 0 ? nock_type_retain(field->type)
                  : type_beside(field->type, others->stored->fields[at].type, err);
}

static nock_type *type_beside(const nock_type *inferred, const nock_type *stored, nock_error *err) {
    stored = nock_type_decoded(stored);
    bool are_lists = is_plain_list(inferred) && is_plain_list(stored);
    bool are_structs = inferred->id == NOCK_STRUCT && stored->id == NOCK_STRUCT;
    if (stored->extension || !(are_lists || are_structs)) {
        bool stays = meet(inferred, stored, err) || only_one_has_a_zone(inferred, stored);
        return nock_type_retain(stays ? inferred : stored);
    }
    counterparts others = {stored, nock_match_fields(inferred, stored, are_lists, err)};
    nock_type *type = others.fields
                          ? nock_type_rewrite(inferred, inferred->id, field_beside, &others, err)
                          : NULL;
    nock_free(others.fields);
    return type;
}

nock_schema *nock_types_beside(const nock_schema *inferred, const nock_schema *stored,
                               nock_error *err) {
    nock_type *row = type_beside(inferred->type, stored->type, err);
    nock_field *changed = row ? nock_alloc_zeroed(row->field_count, sizeof *changed, err) : NULL;
    int64_t count = 0;
    for (int64_t i = 0; changed && i < row->field_count; i++)
        if (row->fields[i].type != inferred->type->fields[i].type)
            changed[count++] = row->fields[i];
    nock_schema *types =
        count ? nock_schema_of_fields(changed, count, (nock_metadata){0}, err) : NULL;
    nock_free(changed);
    nock_type_release(row);
    return types;
}
