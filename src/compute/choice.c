/* Turning a user's choice for a column, a word or type text, into the type that it is read as. */
#include "compute/simple.h"

#include "type/lexer.h"

#include <stdio.h>

typedef enum word_kind { DECIMALS, VALUES, PLAIN, LIST, TENSOR, STORED } word_kind;

/* The choices that errors offer, in order. Those for decimals come first. */
static const struct word {
    const char *text;
    word_kind kind;
    nock_type_id id;
} words[] = {
    {"float64", DECIMALS, NOCK_FLOAT64},
    {"int64", DECIMALS, NOCK_INT64},
    {"decimal", DECIMALS, NOCK_NULL},
    {"values", VALUES, NOCK_NULL},
    {"utf8", PLAIN, NOCK_UTF8},
    {"large_utf8", PLAIN, NOCK_LARGE_UTF8},
    {"utf8_view", PLAIN, NOCK_UTF8_VIEW},
    {"binary", PLAIN, NOCK_BINARY},
    {"large_binary", PLAIN, NOCK_LARGE_BINARY},
    {"binary_view", PLAIN, NOCK_BINARY_VIEW},
    {"date32", PLAIN, NOCK_DATE32},
    {"list", LIST, NOCK_LIST},
    {"large_list", LIST, NOCK_LARGE_LIST},
    {"list_view", LIST, NOCK_LIST_VIEW},
    {"large_list_view", LIST, NOCK_LARGE_LIST_VIEW},
    {"tensor", TENSOR, NOCK_NULL},
    {"stored", STORED, NOCK_NULL},
};

enum { DECIMAL_WORDS = 3 };

/* Unlike nock_holds_decimal(), this looks into every extension. */
static bool stores_decimal(const nock_type *type) {
    for (int64_t i = 0; i < type->field_count; i++)
        if (stores_decimal(type->fields[i].type)) return true;
    return type->values ? stores_decimal(type->values) : nock_id_is_decimal(type->id);
}

static nock_type *replace_decimals(const void *id, nock_field *field, int64_t i, nock_error *err) {
    (void)i;
    const nock_type *type = field->type;
    if (nock_storage_is_fixed(type)) return nock_type_retain(type);
    nock_type_id new_id = nock_id_is_decimal(type->id) ? *(const nock_type_id *)id : type->id;
    return nock_type_rewrite(type, new_id, replace_decimals, id, err);
}

static nock_type *decode_all(const void *unused, nock_field *field, int64_t i, nock_error *err) {
    const nock_type *type = field->type, *values = nock_encoded_values(type);
    if (!values) return nock_type_rewrite(type, type->id, decode_all, unused, err);
    return nock_type_extend_like(decode_all(unused, &(nock_field){.type = values}, i, err), type,
                                 err);
}

static const nock_type *innermost_values(const nock_type *type) {
    while (nock_encoded_values(type)) type = nock_encoded_values(type);
    return type;
}

static nock_type *tensor_of(const nock_type *stored, nock_error *err) {
    if (nock_type_is_tensor(stored)) return nock_type_retain(stored);
    if (!nock_type_is_list_of_numbers(stored)) return NULL;
    return nock_tensor_make(stored->fields, &(int64_t){stored->list_size}, 1, NULL, err);
}

/* What a word means for the column, or NULL. The caller checks that the column converts. */
static nock_type *meaning(nock_choosing column, const struct word *word, nock_error *err) {
    nock_field base = {.type = column.simple ? column.simple : column.stored};
    const nock_type *values = innermost_values(base.type);
    switch (word->kind) {
    case DECIMALS:
        if (word->id == NOCK_NULL)
            return stores_decimal(base.type) ? nock_type_retain(base.type) : NULL;
        if (!nock_holds_decimal(base.type)) return NULL;
        return replace_decimals(&word->id, &base, 0, err);
    case VALUES:
        if (!nock_type_has(column.stored, NOCK_LAYOUT_DICTIONARY) &&
            !nock_type_has(column.stored, NOCK_LAYOUT_RUN_END))
            return NULL;
        return decode_all(NULL, &base, 0, err);
    case PLAIN: return nock_type_retain(nock_type_of(word->id));
    case LIST:
        if (!nock_id_is_list(values->id)) return NULL;
        /* Among simple types there is one kind of list. */
        return nock_type_list(column.simple && word->id == NOCK_LIST ? NOCK_LARGE_LIST : word->id,
                              values->fields, err);
    case TENSOR: return tensor_of(innermost_values(column.stored), err);
    case STORED: break;
    }
    return nock_type_retain(column.stored);
}

/* Takes over `type`, which may be NULL, and returns it if the column reads as it. */
static nock_type *if_fitting(nock_choosing column, nock_type *type, nock_error *err) {
    if (type && nock_reads_as(column.stored, type, err)) return type;
    nock_type_release(type);
    return NULL;
}

/* Errors offer the name of a type only where it is another way to store the same values. */
static bool is_offered(nock_choosing column, const struct word *word) {
    nock_type_id id = innermost_values(column.stored)->id;
    if (word->kind != PLAIN) return true;
    if (word->id == NOCK_DATE32) return id == NOCK_DATE32 || id == NOCK_DATE64;
    return nock_id_is_text(id) || nock_id_is_binary(id);
}

static nock_choices list_choices(nock_choosing column, int64_t word_count, nock_error *err) {
    const char *fitting[NOCK_COUNT(words)];
    int count = 0;
    for (int64_t i = 0; i < word_count; i++) {
        if (!is_offered(column, &words[i])) continue;
        nock_type *type = if_fitting(column, meaning(column, &words[i], err), err);
        if (type) fitting[count++] = words[i].text;
        nock_type_release(type);
    }
    nock_choices choices = {""};
    for (int i = 0; i < count; i++) {
        size_t used = strlen(choices.text);
        snprintf(choices.text + used, sizeof choices.text - used, "%s%s",
                 i == 0           ? ""
                 : i == count - 1 ? " or "
                                  : ", ",
                 fitting[i]);
    }
    return choices;
}

nock_choices nock_decimal_choices(nock_choosing column, nock_error *err) {
    return list_choices(column, DECIMAL_WORDS, err);
}

bool nock_fail_undeclared(nock_choosing column, nock_error *err) {
    nock_choices choices = nock_decimal_choices(column, err);
    return nock_fail(err, NOCK_NEEDS_TYPE_CHOICE, "%s is undeclared; choose its type: %s",
                     nock_type_brief(column.stored).text, choices.text);
}

static const struct word *find_word(const char *text) {
    nock_lexer lexer = {.text = text, .at = text, .err = &(nock_error){0}};
    nock_bytes word = nock_lex_word(&lexer);
    for (int64_t i = 0; !nock_lex_peek(&lexer) && i < NOCK_COUNT(words); i++)
        if (nock_word_is(word, words[i].text)) return &words[i];
    return NULL;
}

static nock_type *inherit(const nock_step *step, nock_error *err);

static nock_type *inherit_field(const void *context, nock_field *field, int64_t i,
                                nock_error *err) {
    const nock_step *step = context, *child = &step->children[i];
    if (!step->from->values) {
        const nock_field *old = &step->from->fields[child->source];
        field->metadata = old->metadata;
        if (step->conversion == NOCK_CONVERT_LIST && strcmp(field->name, "item") == 0 &&
            !nock_type_claims_tensor(step->to)) {
            field->name = field->lent_name = old->name;
            field->name_size = old->name_size;
        }
    }
    return inherit(child, err);
}

static nock_type *inherit(const nock_step *step, nock_error *err) {
    if (!step->children || step->conversion == NOCK_CONVERT_ENCODE)
        return nock_type_retain(step->to);
    if (step->conversion != NOCK_CONVERT_DECODE)
        return nock_type_rewrite(step->to, step->to->id, inherit_field, step, err);
    nock_type *values = inherit(step->children, err);
    return step->from->extension ? nock_type_extend_like(values, step->to, err) : values;
}

nock_type *nock_type_inherit(const nock_type *stored, const nock_type *wanted, nock_error *err) {
    nock_arena *arena = nock_arena_new(1024, err);
    nock_step step;
    bool planned =
        nock_plan_array(&step, stored, wanted, (nock_cast_rules){.is_choice = true}, arena, err);
    nock_type *type = planned ? inherit(&step, err) : NULL;
    nock_arena_drop(arena);
    return type;
}

/* Fails with the choices. `reason` may be unset. */
static void refuse(nock_choosing column, const char *choice, const nock_error *reason,
                   nock_error *err) {
    nock_choices choices = list_choices(column, NOCK_COUNT(words), err);
    nock_brief stored = nock_type_brief(column.stored);
    if (reason->detail == NOCK_SCHEMA_DIFFERS)
        nock_fail(err, NOCK_MISUSE, "%.320s. You can also choose %s", reason->message,
                  choices.text);
    else if (reason->code)
        nock_fail(err, NOCK_MISUSE,
                  "%.160s; the column is %s: choose %s, or a type that it casts to",
                  reason->message, stored.text, choices.text);
    else
        nock_fail(err, NOCK_MISUSE,
                  "cannot convert %s to %.120s; choose %s, or a type that it casts to", stored.text,
                  choice, choices.text);
}

nock_type *nock_choose_type(nock_choosing column, const char *choice, nock_error *err) {
    if (err->code) return NULL;
    nock_error reason = {0};
    nock_type *type = nock_type_parse(choice, &reason);
    nock_type *chosen = nock_type_inherit(column.stored, type, &reason);
    nock_type_release(type);
    if (reason.code == NOCK_NO_MEMORY) *err = reason;
    const struct word *word = find_word(choice);
    if (!chosen && word && !err->code) {
        nock_error_clear(&reason);
        type = if_fitting(column, meaning(column, word, err), err);
        if (type) chosen = nock_type_inherit(column.stored, type, err);
        nock_type_release(type);
    }
    if (!chosen) refuse(column, choice, &reason, err);
    return chosen;
}
