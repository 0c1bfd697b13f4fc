/* Types and schemas as text. parse.c reads it back. */
#include "base/unicode.h"
#include "type/text.h"

#include <stdio.h>

typedef struct printer {
    nock_vector *text;
    nock_naming naming;
    nock_error *err;
    bool fixed; /* `text` is a caller's buffer, and filling it stops the printer */
} printer;

static void put_bytes(printer *p, const char *bytes, int64_t size) {
    if (p->err->code) return;
    if (p->fixed && size >= p->text->capacity - p->text->size) p->err->code = NOCK_LIMIT;
    if (!p->err->code) nock_vector_append(p->text, bytes, size, p->err);
}

static void put(printer *p, const char *text) { put_bytes(p, text, (int64_t)strlen(text)); }

static void put_number(printer *p, const char *before, int number, const char *after) {
    char text[32];
    snprintf(text, sizeof text, "%s%d%s", before, number, after);
    put(p, text);
}

/* Characters that look like a space or like nothing, so that only quotes show them. */
static bool is_blank(uint32_t c) {
    return c == 0xA0 || c == 0xAD || (c >= 0x2000 && c <= 0x200B) || c == 0x202F || c == 0x205F ||
           c == 0x2060 || c == 0x3000 || c == 0xFEFF;
}

static bool is_plain(nock_bytes text, const char *punctuation) {
    for (int64_t i = 0; i < text.size;) {
        uint32_t c;
        int size = nock_utf8_decode((const uint8_t *)text.data + i, text.size - i, &c);
        if (!size || nock_is_control(c) || is_blank(c)) return false;
        bool letter = c >= 0x80 || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
        if (!letter && !(c >= '0' && c <= '9') && !strchr(punctuation, (int)c)) return false;
        i += size;
    }
    return text.size > 0;
}

/* Text goes a character at a time, so that nock_type_brief() never cuts inside one. */
static void put_text(printer *p, nock_bytes text, const char *punctuation) {
    bool quoted = !punctuation || !is_plain(text, punctuation);
    /* Single quotes keep JSON readable. */
    const char *quote = text.size > 0 && memchr(text.data, '"', (size_t)text.size) ? "'" : "\"";
    if (quoted) put(p, quote);
    for (int64_t i = 0; i < text.size && !p->err->code;) {
        char shown[8];
        int used;
        if (text.data[i] == *quote || text.data[i] == '\\') {
            put_bytes(p, (char[]){'\\', text.data[i++]}, 2);
            continue;
        }
        int size =
            nock_escape_character((const uint8_t *)text.data + i, text.size - i, shown, &used);
        put_bytes(p, shown, size);
        i += used;
    }
    if (quoted) put(p, quote);
}

static void put_name(printer *p, nock_bytes name) { put_text(p, name, "_.-"); }

static void put_type(printer *p, const nock_type *type);

/* `usual` is what the text may leave out; NULL if the name always shows. */
static void put_field(printer *p, const nock_field *field, const nock_field *usual) {
    nock_bytes name = nock_field_given_name(field);
    if (!usual || p->naming == NOCK_NAMES_ALL || !nock_bytes_equal(name, nock_field_name(usual))) {
        put_name(p, name);
        put(p, ": ");
    }
    put_type(p, field->type);
    if (field->not_null && !(usual && usual->not_null)) put(p, " not null");
}

static void put_child(printer *p, const nock_field *field, nock_type_id parent, int i) {
    nock_field usual = nock_default_child(parent, i);
    put_field(p, field, &usual);
}

static void put_members(printer *p, const nock_type *type) {
    bool numbered = false;
    for (int64_t i = 0; type->id != NOCK_STRUCT && i < type->field_count; i++)
        numbered |= type->codes[i] != i;
    for (int64_t i = 0; i < type->field_count && !p->err->code; i++) {
        if (i) put(p, ", ");
        put_field(p, &type->fields[i], NULL);
        if (numbered) put_number(p, " = ", type->codes[i], "");
    }
}

static void put_map(printer *p, const nock_type *type) {
    const nock_field *entries = type->fields;
    nock_field usual = nock_default_child(NOCK_MAP, 0);
    if (!entries->type->extension &&
        nock_bytes_equal(nock_field_name(entries), nock_field_name(&usual))) {
        put_child(p, &entries->type->fields[0], NOCK_MAP, 1);
        put(p, ", ");
        put_child(p, &entries->type->fields[1], NOCK_MAP, 2);
    } else {
        put_name(p, nock_field_name(entries));
        put(p, ": ");
        put_type(p, entries->type);
    }
    if (type->ordered) put(p, ", sorted");
}

static void put_children(printer *p, const nock_type *type) {
    if (type->id == NOCK_DICTIONARY) {
        put(p, nock_type_table[type->index_id].name);
        put(p, ", ");
        put_type(p, type->values);
        if (type->ordered) put(p, ", ordered");
    } else if (type->id == NOCK_MAP) {
        put_map(p, type);
    } else if (nock_id_is_list(type->id) || type->id == NOCK_RUN_END_ENCODED) {
        for (int i = 0; i < type->field_count; i++) {
            if (i) put(p, ", ");
            put_child(p, &type->fields[i], type->id, i);
        }
        if (type->id == NOCK_FIXED_SIZE_LIST) put_number(p, ", ", type->list_size, "");
    } else {
        put_members(p, type);
    }
}

static void put_storage(printer *p, const nock_type *type) {
    put(p, nock_type_table[type->id].name);
    if (nock_type_table[type->id].plain) return;
    if (nock_id_is_decimal(type->id)) {
        put_number(p, "(", type->precision, "");
        put_number(p, ", ", type->scale, ")");
    } else if (type->id == NOCK_FIXED_SIZE_BINARY) {
        put_number(p, "(", type->width, ")");
    } else if (type->layout == NOCK_LAYOUT_FIXED) {
        put(p, "[");
        put(p, nock_unit_suffix(type->unit));
        if (type->zone) {
            put(p, ", ");
            put_text(p, nock_string(type->zone), "_.-+:/");
        }
        put(p, "]");
    } else {
        put(p, "<");
        put_children(p, type);
        put(p, ">");
    }
}

static void put_type(printer *p, const nock_type *type) {
    if (p->err->code) return;
    if (!type) {
        nock_fail(p->err, NOCK_MISUSE, "there is no type to print");
    } else if (type->extension) {
        put(p, "extension<");
        put_name(p, nock_string(type->extension));
        put(p, ", ");
        put_storage(p, type);
        if (type->extension_data.size) {
            put(p, ", ");
            put_text(p, type->extension_data, NULL);
        }
        put(p, ">");
    } else {
        put_storage(p, type);
    }
}

bool nock_type_print(nock_vector *text, const nock_type *type, nock_naming naming,
                     nock_error *err) {
    put_type(&(printer){.text = text, .naming = naming, .err = err}, type);
    return !err->code;
}

bool nock_field_print(nock_vector *text, const nock_field *field, nock_naming naming,
                      nock_error *err) {
    if (!field) return nock_fail(err, NOCK_MISUSE, "there is no field to print");
    put_field(&(printer){.text = text, .naming = naming, .err = err}, field, NULL);
    return !err->code;
}

bool nock_name_print(nock_vector *text, nock_bytes name, nock_error *err) {
    put_name(&(printer){.text = text, .err = err}, name);
    return !err->code;
}

char *nock_type_text(const nock_type *type, nock_error *err) {
    nock_vector text = {0};
    nock_type_print(&text, type, NOCK_NAMES_UNUSUAL, err);
    return nock_vector_take_text(&text, err);
}

char *nock_field_text(const nock_field *field, nock_error *err) {
    nock_vector text = {0};
    nock_field_print(&text, field, NOCK_NAMES_UNUSUAL, err);
    return nock_vector_take_text(&text, err);
}

char *nock_schema_text(const nock_schema *schema, nock_error *err) {
    nock_vector text = {0};
    if (schema)
        put_members(&(printer){.text = &text, .err = err}, schema->type);
    else
        nock_fail(err, NOCK_MISUSE, "there is no schema to print");
    return nock_vector_take_text(&text, err);
}

nock_brief nock_type_brief(const nock_type *type) {
    nock_brief brief;
    nock_error stop = {0};
    nock_vector text = {.data = (uint8_t *)brief.text, .capacity = sizeof brief.text - 3};
    printer p = {.text = &text, .err = &stop, .fixed = true};
    if (type)
        put_type(&p, type);
    else
        put(&p, "no type");
    snprintf(brief.text + text.size, 4, "%s", stop.code ? "..." : "");
    return brief;
}
