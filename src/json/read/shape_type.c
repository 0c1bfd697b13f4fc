/* From shapes to types, with a notice for each that the user may not expect. */
#include "base/names.h"
#include "text/embedded_json.h"
#include "json/read/shape.h"

#include <stdio.h>

enum { MOST_NOTICES = 10 };

typedef struct judge {
    const nock_text_reader *reader;
    const nock_type_choice *choices;
    nock_json_path path;
    bool is_chosen; /* the user gave the type of this column, so its inferred one is of no interest
                     */
    int notices;
    nock_error *err;
} judge;

static void notice(judge *self, const char *words) {
    if (self->is_chosen || ++self->notices > MOST_NOTICES + 1) return;
    if (self->notices > MOST_NOTICES)
        nock_text_notice(self->reader, "more columns are text for such reasons");
    else
        nock_text_notice(self->reader, "column %s %s", self->path.text, words);
}

static nock_type *embedded_json(judge *self, nock_field *field, const char *reason) {
    static const nock_pair mark = {{NOCK_EMBEDDED_JSON_KEY, sizeof NOCK_EMBEDDED_JSON_KEY - 1},
                                   {"true", 4}};
    char words[200];
    (void)snprintf(words, sizeof words, "is kept as JSON text, because %s", reason);
    if (!self->reader->is_pooled) notice(self, words);
    field->metadata = (nock_metadata){&mark, 1};
    return nock_type_extension(nock_type_of(NOCK_UTF8), NOCK_JSON_EXTENSION, nock_string(""),
                               self->err);
}

/* `stray` is the first to appear of the kinds that are not the `usual` one. */
static nock_type *mixed_type(judge *self, const nock_shape *shape, nock_field *field, int usual,
                             int stray) {
    static const char *const one[] = {"a bool", "a number", "a string", "an array", "an object"};
    char reason[120];
    int64_t count = shape->counts[usual];
    (void)snprintf(reason, sizeof reason, "%s on line %lld stands among %lld %s%s", one[stray],
                   (long long)shape->first_lines[stray], (long long)count,
                   strchr(one[usual], ' ') + 1, count > 1 ? "s" : "");
    return embedded_json(self, field, reason);
}

/* A column that is to be a decimal may have strings, but only of numbers. */
static void check_quoted_numbers(judge *self, const nock_text_facts *facts) {
    for (int family = 0; family < NOCK_FAMILIES; family++)
        if (family != NOCK_FAMILY_NUMBER && facts->counts[family])
            nock_fail(self->err, NOCK_VALUE_DOES_NOT_FIT,
                      "line %lld, column %s: cannot read \"%s\" as a decimal",
                      (long long)facts->firsts[family].line, self->path.text,
                      facts->firsts[family].text);
}

static nock_type *number_type(judge *self, const nock_shape *shape, nock_field *field,
                              bool wants_decimal) {
    nock_text_facts facts = *shape->numbers;
    if (wants_decimal) check_quoted_numbers(self, &facts);
    /* Words alone are text in CSV, but in JSON their lack of quotes shows that they are floats. */
    nock_text_facts_add_one(&facts, &(nock_text_rules){0}, nock_string("0"));
    if (shape->non_finite_strings)
        nock_text_facts_add_one(&facts, &(nock_text_rules){0}, nock_string("NaN"));
    nock_type *type = wants_decimal ? nock_text_facts_decimal(&facts, self->err) : NULL;
    if (!type) type = nock_text_facts_type(&facts, self->err);
    if (!type || type->id != NOCK_UTF8) return type;
    nock_type_release(type);
    return embedded_json(self, field, "no type holds all its numbers exactly");
}

static nock_type *string_type(judge *self, const nock_shape *shape) {
    char words[400];
    if (nock_text_explain(self->reader, *shape->strings, words, sizeof words)) notice(self, words);
    return nock_text_facts_type(shape->strings, self->err);
}

static void set_type(judge *self, const nock_shape *shape, nock_field *field, bool wants_decimal);

static nock_type *list_type(judge *self, const nock_shape *shape) {
    nock_field item = {.name = "item", .type = nock_type_of(NOCK_NULL)};
    int outer = nock_json_path_enter(&self->path, NULL);
    if (shape->elements) set_type(self, shape->elements, &item, false);
    nock_json_path_leave(&self->path, outer);
    nock_type *type = nock_type_list(NOCK_LIST, &item, self->err);
    nock_type_release(item.type);
    return type;
}

/* The last of the user's choices for a column, or NULL. */
static const char *choice_for(const nock_type_choice *choices, const char *column) {
    const char *type = NULL;
    for (const nock_type_choice *choice = choices; choice && choice->column; choice++)
        if (!strcmp(choice->column, column)) type = choice->type;
    return type;
}

bool nock_json_wants_decimal(const nock_type_choice *choices, const char *column) {
    const char *choice = choice_for(choices, column);
    return choice && nock_equal_ignoring_case(choice, "decimal");
}

static nock_type *struct_type(judge *self, const nock_shape *shape, bool is_row) {
    int64_t count = nock_json_key_count(&shape->members);
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, self->err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < count && !self->err->code; i++) {
        const nock_shape *member = nock_json_key_at(&shape->members, i);
        fields[i] = (nock_field){.name = member->key.name.data, .name_size = member->key.name.size};
        if (is_row)
            self->is_chosen = self->reader->choices
                                  ? self->reader->choices[i].type != NULL
                                  : choice_for(self->choices, fields[i].name) != NULL;
        int outer = nock_json_path_enter(&self->path, fields[i].name);
        set_type(self, member, &fields[i],
                 is_row && nock_json_wants_decimal(self->choices, fields[i].name));
        nock_json_path_leave(&self->path, outer);
    }
    nock_type *type = nock_type_struct(fields, count, self->err);
    for (int64_t i = 0; i < count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    return type;
}

static void set_type(judge *self, const nock_shape *shape, nock_field *field, bool wants_decimal) {
    int64_t counts[NOCK_SHAPE_KINDS];
    memcpy(counts, shape->counts, sizeof counts);
    if (counts[NOCK_SHAPE_NUMBER] && counts[NOCK_SHAPE_STRING] == shape->non_finite_strings)
        counts[NOCK_SHAPE_STRING] = 0;
    int usual = 0, stray = -1;
    for (int kind = 0; kind < NOCK_SHAPE_KINDS; kind++)
        if (counts[kind] > counts[usual] ||
            (counts[kind] == counts[usual] && shape->first_lines[kind] < shape->first_lines[usual]))
            usual = kind;
    for (int kind = 0; kind < NOCK_SHAPE_KINDS; kind++)
        if (kind != usual && counts[kind] &&
            (stray < 0 || shape->first_lines[kind] < shape->first_lines[stray]))
            stray = kind;
    if (stray >= 0)
        field->type = mixed_type(self, shape, field, usual, stray);
    else if (usual == NOCK_SHAPE_BOOL)
        field->type = nock_type_of(counts[usual] ? NOCK_BOOL : NOCK_NULL);
    else if (usual == NOCK_SHAPE_NUMBER)
        field->type = number_type(self, shape, field, wants_decimal);
    else if (usual == NOCK_SHAPE_STRING)
        field->type = string_type(self, shape);
    else if (usual == NOCK_SHAPE_ARRAY)
        field->type = list_type(self, shape);
    else if (nock_shape_looks_like_map(shape))
        field->type = embedded_json(self, field, "the keys of its objects hardly repeat");
    else
        field->type = struct_type(self, shape, false);
}

nock_schema *nock_shapes_schema(const nock_text_reader *reader, const nock_type_choice *choices,
                                nock_error *err) {
    static const nock_shapes none;
    const nock_shapes *shapes = reader->findings ? reader->findings : &none;
    judge self = {.reader = reader, .choices = choices, .err = err};
    nock_type *row = struct_type(&self, &shapes->row, true);
    nock_schema *schema = row ? nock_schema_make(row, (nock_metadata){0}, err) : NULL;
    nock_type_release(row);
    return schema;
}
