/* Works out, once for a type, how its values are written. */
#include "text/formatter.h"

#include "scalar/digits.h"
#include "text/embedded_json.h"
#include "text/keys.h"
#include "type/leaf.h"

typedef struct planner {
    uint32_t serials;
    nock_vector key, label;
    nock_error *err;
} planner;

static bool plan(planner *p, nock_formatter *formatter, const nock_type *type,
                 const nock_dialect *dialect);

static const nock_dialect *inner_dialect(const nock_dialect *dialect) {
    return dialect->inner ? dialect->inner : dialect;
}

/* `pair` is the two brackets. */
static void set_brackets(nock_formatter *formatter, const char *pair, const nock_dialect *dialect) {
    uint8_t quoted = dialect->quotes_nested_values;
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

static bool set_key(planner *p, nock_formatter *field, bool first, nock_bytes key,
                    const nock_dialect *dialect) {
    char memory[2 * NOCK_TEXT_BUFFER_SLACK];
    nock_text_buffer buffer = nock_text_buffer_into(&p->label, memory, sizeof memory, p->err);
    p->label.size = 0;
    char *out = nock_text_buffer_copy(&buffer, memory, nock_string(first ? "" : dialect->comma));
    out = dialect->put_key(&buffer, out, key, key.data + key.size);
    nock_text_buffer_drain(&buffer,
                           nock_text_buffer_copy(&buffer, out, nock_string(dialect->colon)));
    return !buffer.stopped &&
           set_label(p, field, (nock_bytes){(const char *)p->label.data, p->label.size});
}

static bool set_keys(planner *p, nock_formatter *formatter, const nock_type *type,
                     const nock_dialect *dialect) {
    int64_t *suffixes = nock_key_suffixes(type, p->err);
    for (int64_t i = 0; suffixes && i < type->field_count && !p->err->code; i++) {
        p->key.size = 0;
        if (nock_key_text(type, suffixes, i, &p->key, p->err))
            set_key(p, &formatter->children[i], i == 0,
                    (nock_bytes){(const char *)p->key.data, p->key.size}, dialect);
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
                        const nock_dialect *dialect) {
    if (!add_children(p, formatter, type->field_count)) return false;
    const nock_dialect embedding = {.put_text = dialect->put_json, .null = dialect->null};
    for (int64_t i = 0; i < type->field_count; i++) {
        bool embeds = dialect->put_json && nock_field_embeds_json(&type->fields[i]);
        if (!plan(p, &formatter->children[i], type->fields[i].type, embeds ? &embedding : dialect))
            return false;
    }
    return true;
}

static void begin(nock_formatter *formatter, const nock_type *type, const nock_dialect *dialect) {
    formatter->quotes = dialect->quotes;
    formatter->empty_quotes = dialect->empty_quotes;
    formatter->null = dialect->null;
    formatter->put_text = dialect->put_text;
    formatter->is_uuid |= nock_type_is_uuid(type);
    formatter->format = nock_formatter_function(type, formatter, dialect);
}

/* Writers name a map's fields as they please, so the names in the type are not used. */
static bool plan_map(planner *p, nock_formatter *formatter, const nock_type *type,
                     const nock_dialect *inner) {
    const nock_type *entry_type = type->fields[0].type;
    if (!add_children(p, formatter, 1)) return false;
    nock_formatter *entry = formatter->children;
    begin(entry, entry_type, inner);
    if (!plan_fields(p, entry, entry_type, inner)) return false;
    if (inner->maps_in_braces) return set_label(p, &entry->children[1], nock_string(inner->colon));
    set_brackets(entry, "{}", inner);
    return set_key(p, &entry->children[0], true, nock_string("key"), inner) &&
           set_key(p, &entry->children[1], false, nock_string("value"), inner);
}

/* A tensor whose metadata is unsound is still a list, and is shown as one. */
static bool plan_tensor(planner *p, nock_formatter *formatter, const nock_type *type,
                        const nock_dialect *dialect) {
    nock_tensor_shape shape;
    nock_error unsound = {0};
    if (!nock_type_tensor_element(type) || !nock_type_tensor_shape(type, &shape, &unsound) ||
        !shape.size)
        return true;
    if (!(formatter->shape = nock_alloc(sizeof shape, p->err))) return false;
    *formatter->shape = shape;
    formatter->format = nock_formatter_function(type, formatter, dialect);
    return true;
}

static bool plan_list(planner *p, nock_formatter *formatter, const nock_type *type,
                      const nock_dialect *dialect) {
    const nock_dialect *inner = inner_dialect(dialect);
    bool is_map = type->id == NOCK_MAP;
    set_brackets(formatter, is_map && inner->maps_in_braces ? "{}" : "[]", dialect);
    if (inner->shapes_tensors && !plan_tensor(p, formatter, type, dialect)) return false;
    return (is_map ? plan_map : plan_fields)(p, formatter, type, inner) &&
           set_label(p, formatter->children, nock_string(inner->comma));
}

/* A dictionary or runs. IPC puts the extension of a dictionary's values on the dictionary. */
static bool plan_shared(planner *p, nock_formatter *formatter, const nock_type *values,
                        const nock_dialect *dialect) {
    formatter->serial = ++p->serials;
    if (!add_children(p, formatter, 1)) return false;
    formatter->children->is_uuid = formatter->is_uuid;
    return plan(p, formatter->children, values, dialect);
}

static bool plan(planner *p, nock_formatter *formatter, const nock_type *type,
                 const nock_dialect *dialect) {
    begin(formatter, type, dialect);
    switch (type->layout) {
    case NOCK_LAYOUT_NULL:
    case NOCK_LAYOUT_BITS:
    case NOCK_LAYOUT_FIXED:
    case NOCK_LAYOUT_BYTES:
    case NOCK_LAYOUT_VIEW: break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return plan_list(p, formatter, type, dialect);
    case NOCK_LAYOUT_STRUCT:
        set_brackets(formatter, "{}", dialect);
        return plan_fields(p, formatter, type, inner_dialect(dialect)) &&
               set_keys(p, formatter, type, inner_dialect(dialect));
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return plan_fields(p, formatter, type, dialect);
    case NOCK_LAYOUT_DICTIONARY: return plan_shared(p, formatter, type->values, dialect);
    case NOCK_LAYOUT_RUN_END: return plan_shared(p, formatter, type->fields[1].type, dialect);
    }
    return true;
}

static bool plan_columns(planner *p, nock_formatter *formatter, const nock_type *type,
                         const nock_dialect *dialect) {
    if (!plan_fields(p, formatter, type, dialect)) return false;
    for (int64_t i = 1; i < type->field_count; i++)
        set_label(p, &formatter->children[i], nock_string(dialect->comma));
    return true;
}

static bool init(nock_formatter *formatter, const nock_type *type, const nock_dialect *dialect,
                 bool as_columns, nock_error *err) {
    if (err->code) return false;
    nock_digits_prepare();
    planner p = {.err = err};
    bool planned = (as_columns ? plan_columns : plan)(&p, formatter, type, dialect);
    nock_vector_free(&p.key);
    nock_vector_free(&p.label);
    return planned;
}

bool nock_formatter_init(nock_formatter *formatter, const nock_type *type,
                         const nock_dialect *dialect, nock_error *err) {
    return init(formatter, type, dialect, false, err);
}

bool nock_formatter_init_columns(nock_formatter *formatter, const nock_type *type,
                                 const nock_dialect *dialect, nock_error *err) {
    return init(formatter, type, dialect, true, err);
}

void nock_formatter_free(nock_formatter *formatter) {
    for (int64_t i = 0; i < formatter->child_count; i++)
        nock_formatter_free(&formatter->children[i]);
    nock_free(formatter->children);
    nock_free(formatter->long_label);
    nock_free(formatter->shape);
    nock_free((void *)formatter->null_text.data);
}

bool nock_formatter_check_slot(const nock_array *array, int64_t i, nock_error *err) {
    if (!array) return nock_fail(err, NOCK_MISUSE, "there is no array");
    if (i >= 0 && i < array->length) return !err->code;
    return nock_fail(err, NOCK_MISUSE, "there is no slot %lld in an array of %lld", (long long)i,
                     (long long)array->length);
}
