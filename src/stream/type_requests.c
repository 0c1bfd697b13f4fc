#include "stream/type_requests.h"

#include "type/align.h"
#include "type/common.h"

int64_t *nock_match_columns(const nock_schema *part, const nock_schema *whole, nock_error *err) {
    const nock_field *fields = part->type->fields;
    int64_t count = part->type->field_count;
    int64_t *indices = nock_alloc_zeroed(count, sizeof *indices, err);
    const char **names = nock_alloc_zeroed(count, sizeof *names, err);

    for (int64_t i = 0; names && i < count; i++) {
        indices[i] = i;
        names[i] = fields[i].name;
    }
    if (names && !nock_have_same_names(part->type, whole->type))
        nock_schema_find_all(whole, names, count, indices, err);
    nock_free(names);
    return indices;
}

/* For each stored column the last choice that names it, or NULL. Free the result. */
static const char **choices_by_column(const nock_schema *stored, const nock_type_choice *types,
                                      nock_error *err) {
    int64_t count = 0;
    for (; types && types[count].column; count++)
        if (!types[count].type)
            nock_fail(err, NOCK_MISUSE, "column %.100s: the type is missing", types[count].column);
    const char **choices = nock_alloc_zeroed(stored->type->field_count, sizeof *choices, err);
    const char **names = nock_alloc_zeroed(count, sizeof *names, err);
    int64_t *indices = nock_alloc_zeroed(count, sizeof *indices, err);
    for (int64_t i = 0; indices && i < count; i++) names[i] = types[i].column;
    if (indices && nock_schema_find_all(stored, names, count, indices, err))
        for (int64_t i = 0; i < count; i++) choices[indices[i]] = types[i].type;
    nock_free(indices);
    nock_free(names);
    return choices;
}

nock_type_request *nock_type_requests(const nock_schema *chosen, bool simple,
                                      const nock_type_choice *types, nock_error *err) {
    const char **choices = choices_by_column(chosen, types, err);

    int64_t count = chosen->type->field_count;
    nock_type_request *requests = nock_alloc_zeroed(count, sizeof *requests, err);
    for (int64_t i = 0; requests && i < count; i++)
        requests[i] = (nock_type_request){.choice = choices[i], .simple = simple};

    nock_free(choices);
    return requests;
}

static nock_type *requested_type(const nock_type *stored, const nock_type_request *request,
                                 nock_categories categories, nock_error *err) {
    nock_type *simple = request->simple ? nock_simple_type(stored, categories, err) : NULL;
    nock_type *type = NULL;
    nock_choosing column = {stored, simple};
    if (request->choice)
        type = nock_choose_type(column, request->choice, err);
    else if (simple && nock_holds_decimal(simple))
        nock_fail_undeclared(column, err);
    else if (!err->code)
        type = nock_type_retain(simple ? simple : stored);
    nock_type_release(simple);
    return type;
}

nock_schema *nock_schema_as_requested(const nock_schema *chosen, nock_type_request *requests,
                                      nock_categories categories, nock_error *err) {
    if (!requests) return NULL;
    int64_t count = chosen->type->field_count;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    bool is_changed = false;
    for (int64_t i = 0; i < count && !err->code; i++) {
        const nock_field *field = &chosen->type->fields[i];
        if (!requests[i].type)
            requests[i].type = requested_type(field->type, &requests[i], categories, err);
        if (err->code) nock_error_prefix(err, "column %.100s", field->name);
        fields[i] = *field;
        fields[i].type = requests[i].type;
        is_changed |= fields[i].type != field->type;
    }
    nock_schema *schema = is_changed || err->code
                              ? nock_schema_of_fields(fields, count, chosen->metadata, err)
                              : nock_schema_retain(chosen);
    for (int64_t i = 0; i < count; i++) nock_type_release(requests[i].type);
    nock_free(requests);
    nock_free(fields);
    nock_schema *restated = nock_schema_restate(schema, chosen, err);
    nock_schema_release(schema);
    return restated;
}
