/* Type and schema text, as print.c writes it and as people type it. */
#include "type/lexer.h"
#include "type/text.h"

#include <stdio.h>

/* Names that other libraries use. Where a name stands for several widths, its parameters choose. */
static const struct alias {
    const char *name;
    nock_type_id id;
} aliases[] = {
    {"boolean", NOCK_BOOL},
    {"half", NOCK_FLOAT16},
    {"halffloat", NOCK_FLOAT16},
    {"float", NOCK_FLOAT32},
    {"double", NOCK_FLOAT64},
    {"decimal", NOCK_DECIMAL128},
    {"date", NOCK_DATE32},
    {"time", NOCK_TIME32},
    {"month_interval", NOCK_INTERVAL_MONTHS},
    {"day_time_interval", NOCK_INTERVAL_DAY_TIME},
    {"month_day_nano_interval", NOCK_INTERVAL_MONTH_DAY_NANO},
    {"string", NOCK_UTF8},
    {"str", NOCK_UTF8},
    {"text", NOCK_UTF8},
    {"large_string", NOCK_LARGE_UTF8},
    {"string_view", NOCK_UTF8_VIEW},
    {"bytes", NOCK_BINARY},
};

/* A type whose parameters are being read. It owns the names and types in it. */
typedef struct draft {
    nock_type model;
    nock_vector fields, codes;
    int depth;
} draft;

static nock_type *parse_type(nock_lexer *s, int depth);

static nock_type *finish(draft *d, nock_error *err) {
    nock_field *fields = NOCK_ITEMS(nock_field, d->fields);
    d->model.fields = fields;
    d->model.field_count = NOCK_ITEM_COUNT(nock_field, d->fields);
    d->model.codes = NOCK_ITEMS(int8_t, d->codes);
    nock_type *type = err->code ? NULL : nock_type_make(&d->model, err);
    for (int64_t i = 0; i < d->model.field_count; i++) {
        nock_free((char *)fields[i].name);
        nock_type_release(fields[i].type);
    }
    nock_vector_free(&d->fields);
    nock_vector_free(&d->codes);
    nock_type_release(d->model.values);
    nock_free((char *)d->model.zone);
    return type;
}

/* Takes over `name` and `type`. */
static void add_field(draft *d, nock_bytes name, nock_type *type, bool not_null, nock_error *err) {
    nock_field field = {
        .name = name.data, .name_size = name.size, .type = type, .not_null = not_null};
    if (!err->code && nock_vector_append(&d->fields, &field, sizeof field, err)) return;
    nock_free((char *)name.data);
    nock_type_release(type);
}

static nock_bytes copy_name(const nock_field *field, nock_error *err) {
    return (nock_bytes){nock_copy_text(nock_field_name(field), err), field->name_size};
}

static bool at_line_end(const nock_lexer *s) {
    char next = s->at[strspn(s->at, " \t")];
    return next == '\n' || next == '\r';
}

/* `usual` gives what the text may leave out; NULL if it must give a name. */
static void parse_field(nock_lexer *s, draft *d, const nock_field *usual) {
    nock_bytes name;
    if (!usual || nock_lex_sees_name(s)) {
        if (!nock_lex_sees_name(s)) nock_lex_fail(s, "\"name: type\"");
        name = nock_lex_text(s, ":", "a name");
        nock_lex_expect(s, ':');
    } else {
        name = copy_name(usual, s->err);
    }
    nock_type *type = parse_type(s, d->depth + 1);
    bool not_null = usual && usual->not_null;
    /* On the next line, `not` and `nullable` may be the names of columns. */
    if (!at_line_end(s) || !nock_lex_sees_name(s)) {
        if (nock_lex_keyword(s, "not"))
            not_null = nock_lex_keyword(s, "null") || nock_lex_fail(s, "\"null\"");
        else if (nock_lex_keyword(s, "nullable"))
            not_null = false;
    }
    add_field(d, name, type, not_null, s->err);
}

static void parse_child(nock_lexer *s, draft *d, nock_type_id parent, int i) {
    nock_field usual = nock_default_child(parent, i);
    parse_field(s, d, &usual);
}

static void parse_code(nock_lexer *s, draft *d) {
    int64_t code = nock_lex_mark(s, '=') ? nock_lex_number(s, "a type code") : d->codes.size;
    if (code < 0 || code > INT8_MAX)
        nock_fail(s->err, NOCK_INVALID, "a union's type codes are 0 to 127");
    if (!s->err->code) nock_vector_append(&d->codes, &(int8_t){(int8_t)code}, 1, s->err);
}

/* Named fields up to `end`, separated by commas or line ends. */
static void parse_members(nock_lexer *s, draft *d, char end) {
    while (!s->err->code && nock_lex_peek(s) != end) {
        parse_field(s, d, NULL);
        if (d->model.id != NOCK_STRUCT) parse_code(s, d);
        if (!nock_lex_mark(s, ',') && !at_line_end(s) && nock_lex_peek(s) != end)
            nock_lex_fail(s, end ? "\",\" or \">\"" : "\",\"");
    }
}

static bool parse_flag(nock_lexer *s, const char *flag, const char *quoted) {
    return nock_lex_mark(s, ',') && (nock_lex_keyword(s, flag) || nock_lex_fail(s, quoted));
}

/* Whether a comma and a second field follow the field that comes next. */
static bool sees_second_field(nock_lexer s) {
    return nock_lex_mark(&s, ',') && (nock_lex_sees_name(&s) || !nock_lex_keyword(&s, "sorted"));
}

/* Either `key, value` or, where the entries are unusual, the one field that holds both. */
static void parse_map(nock_lexer *s, draft *d) {
    draft entries = {.model.id = NOCK_STRUCT, .depth = d->depth};
    parse_child(s, &entries, NOCK_MAP, 1);
    if (sees_second_field(*s)) {
        nock_lex_mark(s, ',');
        parse_child(s, &entries, NOCK_MAP, 2);
        nock_field usual = nock_default_child(NOCK_MAP, 0);
        nock_type *type = finish(&entries, s->err);
        add_field(d, copy_name(&usual, s->err), type, true, s->err);
    } else {
        d->fields = entries.fields;
    }
    d->model.ordered = parse_flag(s, "sorted", "\"sorted\"");
}

static void parse_dictionary(nock_lexer *s, draft *d) {
    nock_type *index = parse_type(s, d->depth + 1);
    if (index && (index->extension || !nock_id_is_integer(index->id)))
        nock_fail(s->err, NOCK_INVALID,
                  "a dictionary's indices are integers and come first: dictionary<int32, utf8>");
    d->model.index_id = nock_type_get_id(index);
    nock_type_release(index);
    nock_lex_expect(s, ',');
    d->model.values = parse_type(s, d->depth + 1);
    d->model.ordered = parse_flag(s, "ordered", "\"ordered\"");
}

static void parse_children(nock_lexer *s, draft *d) {
    nock_type_id id = d->model.id;
    if (!nock_lex_expect(s, '<')) return;
    if (id == NOCK_DICTIONARY) {
        parse_dictionary(s, d);
    } else if (id == NOCK_MAP) {
        parse_map(s, d);
    } else if (id == NOCK_RUN_END_ENCODED) {
        parse_child(s, d, id, 0);
        nock_lex_expect(s, ',');
        parse_child(s, d, id, 1);
    } else if (nock_id_is_list(id)) {
        parse_child(s, d, id, 0);
        if (id == NOCK_FIXED_SIZE_LIST) {
            if (!nock_lex_mark(s, ',')) nock_lex_fail(s, "\",\" and the size of the lists");
            d->model.list_size = nock_lex_number(s, "the size of the lists");
        }
    } else {
        parse_members(s, d, '>');
    }
    nock_lex_expect(s, '>');
}

/* Text that the type keeps as a C string. */
static char *parse_c_string(nock_lexer *s, const char *what) {
    nock_bytes text = nock_lex_text(s, "", what);
    if (text.data && (int64_t)strlen(text.data) != text.size)
        nock_fail(s->err, NOCK_INVALID, "%s cannot hold NUL", what);
    return (char *)text.data;
}

static void parse_unit(nock_lexer *s, nock_type *model) {
    for (model->unit = NOCK_SECOND; !nock_lex_keyword(s, nock_unit_suffix(model->unit));) {
        if (model->unit == NOCK_NANO) {
            nock_lex_fail(s, "a unit (s, ms, us or ns)");
            return;
        }
        model->unit++;
    }
    if (model->id != NOCK_TIMESTAMP || !nock_lex_mark(s, ',')) return;
    const char *before = s->at;
    if (!nock_lex_keyword(s, "tz") || !nock_lex_mark(s, '=')) s->at = before;
    model->zone = parse_c_string(s, "a time zone");
}

/* The parameters of a fixed-width type, in round or square brackets. */
static void parse_parameters(nock_lexer *s, nock_type *model, bool any_width) {
    bool decimal = nock_id_is_decimal(model->id), sized = model->id == NOCK_FIXED_SIZE_BINARY;
    char closing = nock_lex_mark(s, '(') ? ')' : nock_lex_mark(s, '[') ? ']' : '\0';
    if (!closing)
        nock_lex_fail(s, decimal ? "a precision and scale such as (10, 2)"
                         : sized ? "a size such as (16)"
                                 : "a unit such as [ms]");
    if (decimal) {
        model->precision = nock_lex_number(s, "a precision");
        if (nock_lex_mark(s, ',')) model->scale = nock_lex_number(s, "a scale");
        if (any_width && model->precision > 38) model->id = NOCK_DECIMAL256;
    } else if (sized) {
        model->width = nock_lex_number(s, "a size");
    } else {
        parse_unit(s, model);
        if (any_width && model->unit >= NOCK_MICRO) model->id = NOCK_TIME64;
    }
    nock_lex_expect(s, closing);
}

static nock_type *parse_extension(nock_lexer *s, int depth) {
    nock_lex_expect(s, '<');
    char *name = parse_c_string(s, "the name of an extension");
    nock_lex_expect(s, ',');
    nock_type *storage = parse_type(s, depth + 1);
    if (storage && storage->extension)
        nock_fail(s->err, NOCK_INVALID, "an extension cannot be stored as another extension");
    nock_bytes data = {0};
    if (nock_lex_mark(s, ',')) data = nock_lex_text(s, "{", "metadata in quotes");
    nock_lex_expect(s, '>');
    nock_type *type =
        nock_type_extension(storage, name, data.data ? data : nock_string(""), s->err);
    nock_free(name);
    nock_free((char *)data.data);
    nock_type_release(storage);
    return type;
}

static const char *type_name(int64_t i) {
    return i < NOCK_TYPE_COUNT ? nock_type_table[i].name : aliases[i - NOCK_TYPE_COUNT].name;
}

enum { NAME_COUNT = NOCK_TYPE_COUNT + sizeof aliases / sizeof *aliases };

static void fail_unknown(nock_lexer *s, nock_bytes word) {
    const char *names[NAME_COUNT + 1] = {[NAME_COUNT] = "extension"};
    for (int i = 0; i < NAME_COUNT; i++) names[i] = type_name(i);
    char typed[48];
    snprintf(typed, sizeof typed, "%.*s", (int)nock_min(word.size, sizeof typed), word.data);
    int64_t near = nock_nearest_name(typed, names, NAME_COUNT + 1);
    s->fault = word.data;
    if (near < 0)
        nock_fail(s->err, NOCK_INVALID,
                  "unknown type \"%s\"; types look like int64, utf8 or list<float32>", typed);
    else
        nock_fail(s->err, NOCK_INVALID, "unknown type \"%s\"; did you mean %s?", typed,
                  names[near]);
}

/* pyarrow prints the unit that each date has anyway. */
static void skip_date_unit(nock_lexer *s, nock_type_id id) {
    if ((id != NOCK_DATE32 && id != NOCK_DATE64) || !nock_lex_mark(s, '[')) return;
    const char *unit = id == NOCK_DATE32 ? "day" : "ms";
    if (!nock_lex_keyword(s, unit)) nock_lex_fail(s, unit);
    nock_lex_expect(s, ']');
}

static nock_type *parse_type(nock_lexer *s, int depth) {
    /* This bounds the stack. An extension takes a level of text but none of the type, whose own
     * depth nock_type_make() checks. */
    if (depth > 2 * NOCK_MAX_DEPTH + 2)
        nock_fail(s->err, NOCK_LIMIT_DEPTH, "types nest more than %d levels deep", NOCK_MAX_DEPTH);
    nock_bytes word = nock_lex_word(s);
    if (!word.size) nock_lex_fail(s, "a type");
    if (s->err->code) return NULL;
    if (nock_word_is(word, "extension")) return parse_extension(s, depth);
    int found = 0;
    while (found < NAME_COUNT && !nock_word_is(word, type_name(found))) found++;
    if (found == NAME_COUNT) {
        fail_unknown(s, word);
        return NULL;
    }
    bool alias = found >= NOCK_TYPE_COUNT;
    nock_type_id id = alias ? aliases[found - NOCK_TYPE_COUNT].id : (nock_type_id)found;
    skip_date_unit(s, id);
    if (nock_type_table[id].plain) return s->err->code ? NULL : (nock_type *)nock_type_of(id);
    draft d = {.model.id = id, .depth = depth};
    if (nock_type_table[id].layout == NOCK_LAYOUT_FIXED)
        parse_parameters(s, &d.model, alias);
    else
        parse_children(s, &d);
    bool read = !s->err->code;
    nock_type *type = finish(&d, s->err);
    if (read && !type) s->fault = word.data;
    return type;
}

static nock_type *parse_text(const char *text, bool is_schema, nock_error *err) {
    const char *subject = is_schema ? "schema text" : "type text";
    if (!text) nock_fail(err, NOCK_MISUSE, "the %s is NULL", subject);
    if (!text || err->code) return NULL;
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) text += 3;
    nock_lexer s = {.text = text, .at = text, .err = err};
    nock_type *type;
    if (is_schema) {
        draft d = {.model.id = NOCK_STRUCT};
        parse_members(&s, &d, '\0');
        type = finish(&d, err);
    } else {
        type = parse_type(&s, 0);
        if (nock_lex_peek(&s)) nock_lex_fail(&s, "the end of the type");
    }
    if (!err->code) return type;
    nock_type_release(type);
    nock_lex_locate_error(&s, subject);
    return NULL;
}

nock_type *nock_type_parse(const char *text, nock_error *err) {
    return parse_text(text, false, err);
}

nock_schema *nock_schema_parse(const char *text, nock_error *err) {
    nock_type *type = parse_text(text, true, err);
    nock_schema *schema = type ? nock_schema_make(type, (nock_metadata){0}, err) : NULL;
    nock_type_release(type);
    return schema;
}
