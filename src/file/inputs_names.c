#include "file/inputs_names.h"

#include "type/common.h"

static bool leads_to(const nock_schema *schema, const char *name, bool positions,
                     nock_column_path *path) {
    nock_error ignored = {0};
    return nock_column_path_find(schema, name, positions, path, &ignored);
}

bool nock_name_is_position(const nock_schema *schema, const char *name) {
    nock_column_path path;
    return strchr(name, '#') && leads_to(schema, name, true, &path) &&
           !leads_to(schema, name, false, &path);
}

const char *nock_name_in_first(const nock_schema *first, const char *name, nock_arena *arena,
                               nock_error *err) {
    nock_column_path path, named;
    if (!strchr(name, '#') || !nock_column_path_find(first, name, true, &path, err)) {
        if (err->detail == NOCK_NO_SUCH_COLUMN) nock_error_clear(err);
        return name;
    }
    const nock_field *fields[NOCK_LONGEST_PATH];
    int64_t size = 0;
    for (int i = 0; i < path.depth; i++) {
        fields[i] = &(i ? fields[i - 1]->type : first->type)->fields[path.steps[i]];
        size += fields[i]->name_size + 1;
    }
    char *text = nock_arena_alloc(arena, size, err), *end = text;
    if (!text) return name;
    for (int i = 0; i < path.depth; i++) {
        memcpy(end, fields[i]->name, (size_t)fields[i]->name_size);
        end += fields[i]->name_size;
        *end++ = i + 1 < path.depth ? '.' : '\0';
    }
    if (!nock_column_path_find(first, text, false, &named, err) &&
        err->detail == NOCK_NO_SUCH_COLUMN)
        nock_error_clear(err);
    return memcmp(&path, &named, sizeof path) == 0 ? text : name;
}

static bool is_in_same_order(const nock_type *a, const nock_type *b, const nock_column_path *path) {
    for (int i = 0; i < path->depth; i++) {
        if (!nock_have_same_names(a, b)) return false;
        a = a->fields[path->steps[i]].type;
        b = b->fields[path->steps[i]].type;
    }
    return true;
}

bool nock_name_check_position(const nock_schema *first, const nock_schema *stored, const char *name,
                              nock_error *err) {
    nock_column_path path;
    if (!nock_name_is_position(first, name) && !nock_name_is_position(stored, name)) return true;
    if (!leads_to(first, name, true, &path) || is_in_same_order(first->type, stored->type, &path))
        return true;
    return nock_fail(err, NOCK_SCHEMA_DIFFERS,
                     "%.100s is a column of the first input that cannot be found here by its name",
                     name);
}

bool nock_name_is_tested(const nock_condition *condition, const char *column) {
    size_t size = strlen(column);
    for (const nock_subject *subject = condition ? condition->subjects : NULL; subject;
         subject = subject->next)
        if (strncmp(subject->name, column, size) == 0 &&
            (!subject->name[size] || subject->name[size] == '.'))
            return true;
    return false;
}
