/* A JSON tree from and to text. */
#include "base/vector.h"
#include "scalar/json_character.h"
#include "scalar/json_scanner.h"
#include "scalar/parse.h"
#include "simd/kernels.h"
#include "type/json_tree.h"

#include <stdlib.h>

/* Metadata describes each level of a type in at most a few levels of its own. */
enum { MOST_LEVELS = 4 * NOCK_MAX_DEPTH };

typedef struct parser {
    nock_json_scanner scanner;
    const char *at;  /* NULL after a fault */
    char *unescaped; /* as long as the text; it holds the open keys, one behind the other */
    nock_error *err;
} parser;

static nock_json *refuse(parser *self, const char *at, const char *fault) {
    self->at = nock_json_fault(&self->scanner, at, fault);
    return NULL;
}

static nock_json *take_token(parser *self, nock_json_kind kind, int64_t size) {
    self->at += size;
    return nock_json_new(kind, (nock_bytes){self->at - size, size}, self->err);
}

static nock_json *parse_number(parser *self) {
    nock_json_number number;
    const char *end = nock_json_scan_number(&self->scanner, self->at, &number);
    if (!end) return refuse(self, self->scanner.fault_at, self->scanner.fault);
    nock_bytes text = {self->at, end - self->at};
    bool is_real = number.fraction || number.has_exponent;
    uint64_t value;
    nock_fit fit = is_real ? nock_parse_float(text, sizeof value, &value)
                           : nock_parse_integer(text, true, sizeof value, &value);
    if (fit != NOCK_FITS) return refuse(self, self->at, "the number is too large");
    return take_token(self, is_real ? NOCK_JSON_REAL : NOCK_JSON_INTEGER, text.size);
}

static nock_json *parse_string(parser *self) {
    char *end = self->unescaped;
    self->at = nock_json_read_string(&self->scanner, self->at, &end);
    if (!self->at) return NULL;
    return nock_json_new(NOCK_JSON_STRING, (nock_bytes){self->unescaped, end - self->unescaped},
                         self->err);
}

static nock_json *parse_value(parser *self, int levels);

static void parse_member(parser *self, nock_json *object, int levels) {
    const char *start = self->at;
    nock_bytes key;
    bool has_escapes;
    self->at = nock_json_scan_key(&self->scanner, start, &key, &has_escapes);
    if (!self->at) return;
    char *name = self->unescaped, *end = name;
    nock_json_read_string(&self->scanner, start, &end);
    *end = '\0';
    if (name + strlen(name) != end) {
        refuse(self, start, "a key holds NUL");
    } else if (nock_json_get(object, name)) {
        refuse(self, start, "a key is repeated");
    } else {
        self->unescaped = end + 1;
        nock_json_set(object, name, parse_value(self, levels), self->err);
        self->unescaped = name;
    }
}

static nock_json *parse_items(parser *self, int levels) {
    if (!levels) return refuse(self, self->at, nock_json_too_deep);
    bool is_object = *self->at++ == '{', is_closed;
    nock_json *items =
        nock_json_new(is_object ? NOCK_JSON_OBJECT : NOCK_JSON_ARRAY, (nock_bytes){0}, self->err);
    for (bool is_first = true; self->at && !self->err->code; is_first = false) {
        self->at = nock_json_next_item(&self->scanner, self->at, is_object ? '}' : ']', is_first,
                                       &is_closed);
        if (!self->at || is_closed) break;
        if (is_object)
            parse_member(self, items, levels - 1);
        else
            nock_json_append(items, parse_value(self, levels - 1), self->err);
    }
    return items;
}

static nock_json *parse_value(parser *self, int levels) {
    if (*self->at == '{' || *self->at == '[') return parse_items(self, levels);
    if (*self->at == '"') return parse_string(self);
    if (NOCK_JSON_HAS_WORD(self->at, "null")) return take_token(self, NOCK_JSON_NULL, 4);
    if (NOCK_JSON_HAS_WORD(self->at, "true")) return take_token(self, NOCK_JSON_BOOL, 4);
    if (NOCK_JSON_HAS_WORD(self->at, "false")) return take_token(self, NOCK_JSON_BOOL, 5);
    return parse_number(self);
}

static nock_json *parse_whole(parser *self, nock_bytes padded) {
    self->at = nock_json_skip_space(padded.data);
    if (!nock_utf8_valid(padded.data, padded.size))
        return refuse(self, self->at, "the text is not UTF-8");
    if (*self->at != '{' && *self->at != '[') return refuse(self, self->at, "expected '{' or '['");
    nock_json *root = parse_items(self, MOST_LEVELS);
    if (self->at && nock_json_skip_space(self->at) != padded.data + padded.size)
        refuse(self, self->at, "more text follows the value");
    return root;
}

nock_json *nock_json_parse(nock_bytes text, nock_error *err) {
    int64_t size = nock_max(text.size, 0), room = nock_sum(size, NOCK_JSON_PADDING);
    char *padded = nock_alloc_zeroed(2, room, err);
    if (!padded) return NULL;
    if (size) memcpy(padded, text.data, (size_t)size);
    nock_digits_prepare();
    parser self = {.unescaped = padded + room, .err = err};
    nock_json *root = parse_whole(&self, (nock_bytes){padded, size});
    if (!self.at) {
        int64_t offset = self.scanner.fault_at - padded;
        nock_fail(err, NOCK_INVALID, "at byte %lld, %s", (long long)offset,
                  offset < size ? self.scanner.fault : "the text ends early");
    }
    nock_free(padded);
    if (!err->code) return root;
    nock_json_release(root);
    return NULL;
}

nock_json *nock_json_try_parse(nock_bytes text, nock_error *err) {
    if (err->code || !text.size) return NULL;
    nock_error why = {0};
    nock_json *root = nock_json_parse(text, &why);
    if (why.code == NOCK_NO_MEMORY) *err = why;
    return root;
}

/* Printing */

typedef struct printer {
    nock_vector text;
    bool sorts_keys;
    nock_error *err;
} printer;

static void print_mark(printer *self, char mark) {
    nock_vector_append(&self->text, &mark, 1, self->err);
}

static void print_string(printer *self, nock_bytes text) {
    print_mark(self, '"');
    for (int used; text.size > 0; text.data += used, text.size -= used) {
        char character[8];
        const char *end = nock_put_json_character(character, text, &used);
        nock_vector_append(&self->text, character, end - character, self->err);
    }
    print_mark(self, '"');
}

static int order_by_name(const void *a, const void *b) {
    return strcmp(((const nock_json_member *)a)->name, ((const nock_json_member *)b)->name);
}

static void print_value(printer *self, const nock_json *value);

static void print_members(printer *self, const nock_json *object) {
    int64_t count = 0;
    nock_json_member *members =
        nock_alloc_zeroed(nock_json_member_count(object), sizeof *members, self->err);
    if (!members) return;
    for (nock_json_member member = {0}; nock_json_next(object, &member);) members[count++] = member;
    if (self->sorts_keys) qsort(members, (size_t)count, sizeof *members, order_by_name);
    for (int64_t i = 0; i < count; i++) {
        if (i) print_mark(self, ',');
        print_string(self, nock_string(members[i].name));
        print_mark(self, ':');
        print_value(self, members[i].value);
    }
    nock_free(members);
}

static void print_value(printer *self, const nock_json *value) {
    nock_bytes text = nock_json_bytes(value);
    if (nock_json_is(value, NOCK_JSON_OBJECT)) {
        print_mark(self, '{');
        print_members(self, value);
        print_mark(self, '}');
    } else if (nock_json_is(value, NOCK_JSON_ARRAY)) {
        print_mark(self, '[');
        for (int64_t i = 0; i < nock_json_length(value); i++) {
            if (i) print_mark(self, ',');
            print_value(self, nock_json_at(value, i));
        }
        print_mark(self, ']');
    } else if (nock_json_is(value, NOCK_JSON_STRING)) {
        print_string(self, text);
    } else {
        nock_vector_append(&self->text, text.data, text.size, self->err);
    }
}

char *nock_json_print(const nock_json *root, bool sorts_keys, nock_error *err) {
    printer self = {.sorts_keys = sorts_keys, .err = err};
    print_value(&self, root);
    return nock_vector_take_text(&self.text, err);
}
