/* Working out, once for a type, how its values are written. */
#include "text/formatter.h"

#include "scalar/digits.h"
#include "text/keys.h"

typedef struct planner {
    uint32_t serials;
    nock_vector key, label;
    nock_error *err;
} planner;

static bool plan(planner *p, nock_formatter *formatter, const nock_type *type, nock_style style);

static nock_token token_of(const char *text) {
    nock_token token = {.size = (uint8_t)strlen(text)};
    memcpy(token.text, text, token.size);
    return token;
}

static bool is_cell(nock_style style) { return style.setting >= NOCK_IN_CELL; }

static nock_style within(nock_style style) {
    if (style.setting == NOCK_IN_CSV) style.setting = NOCK_IN_CSV_JSON;
    if (style.setting == NOCK_IN_CELL) style.setting = NOCK_IN_CELL_NESTED;
    return style;
}

/* `pair` is the two brackets. A nested value that is a whole CSV field has quotes around them. */
static void set_brackets(nock_formatter *formatter, const char *pair) {
    uint8_t quoted = formatter->style.setting == NOCK_IN_CSV;
    formatter->open = (nock_token){{quoted ? '"' : pair[0], pair[0]}, (uint8_t)(1 + quoted)};
    formatter->close = (nock_token){{pair[1], '"'}, (uint8_t)(1 + quoted)};
}

static bool set_label(planner *p, nock_formatter *formatter, nock_bytes label) {
    formatter->label_size = label.size;
    if (label.size > NOCK_SHORT_LABEL)
        return (formatter->long_label = nock_copy_text(label, p->err)) != NULL;
    memcpy(formatter->label, label.data, (size_t)label.size);
    return true;
}

static const char *comma(nock_style style) { return is_cell(style) ? ", " : ","; }

static bool set_key(planner *p, nock_formatter *field, bool first, nock_bytes key) {
    nock_style style = {is_cell(field->style) ? NOCK_IN_CELL : field->style.setting, true, true};
    char buffer[2 * NOCK_TEXT_BUFFER_SLACK];
    nock_text_buffer pen = nock_text_buffer_into(&p->label, buffer, sizeof buffer, p->err);
    p->label.size = 0;
    char *out = stpcpy(buffer, first ? "" : comma(style));
    out = nock_put_text(&pen, out, key, key.data + key.size, style);
    nock_text_buffer_drain(
        &pen, nock_text_buffer_copy(&pen, out, nock_string(is_cell(style) ? ": " : ":")));
    return !pen.stopped &&
           set_label(p, field, (nock_bytes){(const char *)p->label.data, p->label.size});
}

static bool set_keys(planner *p, nock_formatter *formatter, const nock_type *type) {
    int64_t *suffixes = nock_key_suffixes(type, p->err);
    for (int64_t i = 0; suffixes && i < type->field_count && !p->err->code; i++) {
        p->key.size = 0;
        if (nock_key_text(type, suffixes, i, &p->key, p->err))
            set_key(p, &formatter->children[i], i == 0,
                    (nock_bytes){(const char *)p->key.data, p->key.size});
    }
    nock_free(suffixes);
    return !p->err->code;
}

static bool add_children(planner *p, nock_formatter *formatter, int64_t count) {
    formatter->children = nock_alloc_zeroed(count, sizeof *formatter->children, p->err);
    if (formatter->children) formatter->child_count = count;
    return formatter->children != NULL;
}

static bool plan_fields(planner *p, nock_formatter *formatter, const nock_type *type,
                        nock_style style) {
    if (!add_children(p, formatter, type->field_count)) return false;
    for (int64_t i = 0; i < type->field_count; i++)
        if (!plan(p, &formatter->children[i], type->fields[i].type, style)) return false;
    return true;
}

static void begin(nock_formatter *formatter, const nock_type *type, nock_style style) {
    formatter->style = style;
    formatter->quotes = nock_quote_count(style.setting);
    formatter->null = token_of(style.setting == NOCK_IN_CSV ? "" : "null");
    formatter->spell = nock_spell_function(type, formatter);
}

/* Writers name a map's fields as they please, so the names in the type are not used. */
static bool plan_map(planner *p, nock_formatter *formatter, const nock_type *type) {
    const nock_type *entry_type = type->fields[0].type;
    nock_style style = within(formatter->style);
    if (!add_children(p, formatter, 1)) return false;
    nock_formatter *entry = formatter->children;
    begin(entry, entry_type, style);
    if (!plan_fields(p, entry, entry_type, style)) return false;
    if (is_cell(style)) {
        set_brackets(formatter, "{}");
        return set_label(p, &entry->children[1], nock_string(": "));
    }
    set_brackets(entry, "{}");
    return set_key(p, &entry->children[0], true, nock_string("key")) &&
           set_key(p, &entry->children[1], false, nock_string("value"));
}

/* A tensor whose metadata is unsound is still a list, and is shown as one. */
static bool plan_tensor(planner *p, nock_formatter *formatter, const nock_type *type) {
    nock_tensor_shape shape;
    nock_error unsound = {0};
    if (!nock_type_tensor_element(type) || !nock_type_tensor_shape(type, &shape, &unsound) ||
        !shape.size)
        return true;
    if (!(formatter->shape = nock_alloc(sizeof shape, p->err))) return false;
    *formatter->shape = shape;
    formatter->spell = nock_spell_function(type, formatter);
    return true;
}

static bool plan_list(planner *p, nock_formatter *formatter, const nock_type *type) {
    nock_style style = within(formatter->style);
    set_brackets(formatter, "[]");
    if (is_cell(style) && !plan_tensor(p, formatter, type)) return false;
    return (type->id == NOCK_MAP ? plan_map(p, formatter, type)
                                 : plan_fields(p, formatter, type, style)) &&
           set_label(p, formatter->children, nock_string(comma(style)));
}

static bool plan_shared(planner *p, nock_formatter *formatter, const nock_type *values) {
    formatter->serial = ++p->serials;
    return add_children(p, formatter, 1) && plan(p, formatter->children, values, formatter->style);
}

static bool plan(planner *p, nock_formatter *formatter, const nock_type *type, nock_style style) {
    begin(formatter, type, style);
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return plan_list(p, formatter, type);
    case NOCK_LAYOUT_STRUCT:
        set_brackets(formatter, "{}");
        return plan_fields(p, formatter, type, within(style)) && set_keys(p, formatter, type);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return plan_fields(p, formatter, type, style);
    case NOCK_LAYOUT_DICTIONARY: return plan_shared(p, formatter, type->values);
    case NOCK_LAYOUT_RUN_END: return plan_shared(p, formatter, type->fields[1].type);
    }
    return true;
}

static bool plan_rows(planner *p, nock_formatter *formatter, const nock_type *type,
                      nock_style style) {
    if (style.setting == NOCK_IN_JSON) {
        bool planned = plan(p, formatter, type, style);
        formatter->close = token_of("}\n");
        return planned;
    }
    formatter->close = token_of("\r\n");
    if (!plan_fields(p, formatter, type, style)) return false;
    for (int64_t i = 1; i < type->field_count; i++)
        set_label(p, &formatter->children[i], nock_string(","));
    return true;
}

static bool init(nock_formatter *formatter, const nock_type *type, nock_style style, bool rows,
                 nock_error *err) {
    if (err->code) return false;
    nock_digits_prepare();
    planner p = {.err = err};
    bool planned = (rows ? plan_rows : plan)(&p, formatter, type, style);
    nock_vector_free(&p.key);
    nock_vector_free(&p.label);
    return planned;
}

bool nock_formatter_init(nock_formatter *formatter, const nock_type *type, nock_style style,
                         nock_error *err) {
    return init(formatter, type, style, false, err);
}

bool nock_formatter_init_rows(nock_formatter *formatter, const nock_type *type, nock_style style,
                              nock_error *err) {
    return init(formatter, type, style, true, err);
}

void nock_formatter_free(nock_formatter *formatter) {
    for (int64_t i = 0; i < formatter->child_count; i++)
        nock_formatter_free(&formatter->children[i]);
    nock_free(formatter->children);
    nock_free(formatter->long_label);
    nock_free(formatter->shape);
}
