#include "type/json_tree.h"

#include "base/hash_table.h"
#include "base/vector.h"
#include "scalar/parse.h"

#include <math.h>

/* An object with more entries than this finds them through a hash table. */
enum { FEW_ENTRIES = 16 };

/* An element, which has no name, or a member. A removed member leaves an entry of two NULLs. */
typedef struct entry {
    char *name;
    nock_json *value;
} entry;

struct nock_json {
    nock_owner owner;
    nock_json_kind kind;
    int64_t count; /* the bytes of a scalar's text, or the entries that have a value */
    nock_vector entries;
    nock_hash_table *by_name; /* of the first `indexed` entries */
    int64_t indexed;
    char text[];
};

static entry *entries_of(const nock_json *value) { return NOCK_ITEMS(entry, value->entries); }
static int64_t entry_count(const nock_json *value) {
    return NOCK_ITEM_COUNT(entry, value->entries);
}
static bool is_container(const nock_json *value) { return value && value->kind >= NOCK_JSON_ARRAY; }

/* Making and freeing */

static void destroy(nock_owner *owner) {
    nock_json_clear((nock_json *)owner);
    nock_free(owner);
}

nock_json *nock_json_new(nock_json_kind kind, nock_bytes text, nock_error *err) {
    nock_json *value = nock_alloc_zeroed(1, (int64_t)sizeof *value + text.size + 1, err);
    if (!value) return NULL;
    nock_owner_init(&value->owner, destroy);
    value->kind = kind;
    value->count = text.size;
    if (text.size) memcpy(value->text, text.data, (size_t)text.size);
    return value;
}

nock_json *nock_json_new_string(const char *text, nock_error *err) {
    return nock_json_new(NOCK_JSON_STRING, nock_string(text), err);
}

nock_json *nock_json_new_integer(int64_t value, nock_error *err) {
    char text[64];
    nock_digits_prepare();
    const char *end = nock_put_signed(text, value);
    return nock_json_new(NOCK_JSON_INTEGER, (nock_bytes){text, end - text}, err);
}

nock_json *nock_json_copy(const nock_json *value, nock_error *err) {
    if (!is_container(value)) return nock_json_retain(value);
    nock_json *copy = nock_json_new(value->kind, (nock_bytes){0}, err);
    for (int64_t i = 0; i < nock_json_length(value); i++)
        nock_json_append(copy, nock_json_copy(nock_json_at(value, i), err), err);
    for (nock_json_member member = {0}; nock_json_next(value, &member);)
        nock_json_set(copy, member.name, nock_json_copy(member.value, err), err);
    return copy;
}

nock_json *nock_json_retain(const nock_json *value) {
    return (nock_json *)nock_owner_retain((const nock_owner *)value);
}

void nock_json_release(const nock_json *value) { nock_owner_release((const nock_owner *)value); }

/* Getters */

nock_json_kind nock_json_kind_of(const nock_json *value) {
    return value ? value->kind : NOCK_JSON_MISSING;
}

nock_bytes nock_json_bytes(const nock_json *value) {
    return value && !is_container(value) ? (nock_bytes){value->text, value->count}
                                         : (nock_bytes){0};
}

const char *nock_json_text(const nock_json *value) {
    return nock_json_is(value, NOCK_JSON_STRING) ? value->text : NULL;
}

int64_t nock_json_integer(const nock_json *value) {
    int64_t integer = 0;
    if (nock_json_is(value, NOCK_JSON_INTEGER))
        nock_parse_integer(nock_json_bytes(value), true, sizeof integer, &integer);
    return integer;
}

double nock_json_real(const nock_json *value) {
    if (!nock_json_is_number(value)) return 0;
    double real = 0;
    nock_fit fit = nock_parse_float(nock_json_bytes(value), sizeof real, &real);
    return fit == NOCK_TOO_LOW ? -INFINITY : fit == NOCK_TOO_HIGH ? INFINITY : real;
}

int64_t nock_json_length(const nock_json *array) {
    return nock_json_is(array, NOCK_JSON_ARRAY) ? array->count : 0;
}

nock_json *nock_json_at(const nock_json *array, int64_t i) {
    return i >= 0 && i < nock_json_length(array) ? entries_of(array)[i].value : NULL;
}

int64_t nock_json_member_count(const nock_json *object) {
    return nock_json_is(object, NOCK_JSON_OBJECT) ? object->count : 0;
}

static bool has_name(const entry *member, const char *name) {
    return member->name && !strcmp(member->name, name);
}

static entry *find(const nock_json *object, const char *name) {
    if (!nock_json_member_count(object)) return NULL;
    entry *entries = entries_of(object);
    if (object->indexed) {
        nock_key key = nock_bytes_key(nock_string(name));
        uint64_t at = nock_hash_table_home(object->by_name, key);
        for (int64_t i; (i = nock_hash_table_next(object->by_name, key, &at)) >= 0;)
            if (has_name(&entries[i], name)) return &entries[i];
    }
    for (int64_t i = object->indexed; i < entry_count(object); i++)
        if (has_name(&entries[i], name)) return &entries[i];
    return NULL;
}

nock_json *nock_json_get(const nock_json *object, const char *name) {
    const entry *member = find(object, name);
    return member ? member->value : NULL;
}

bool nock_json_member_is(const nock_json *object, const char *name, const char *text) {
    const char *value = nock_json_text(nock_json_get(object, name));
    return value && !strcmp(value, text);
}

bool nock_json_next(const nock_json *object, nock_json_member *member) {
    if (!nock_json_member_count(object)) return false;
    while (member->next < entry_count(object)) {
        const entry *next = &entries_of(object)[member->next++];
        member->name = next->name;
        member->value = next->value;
        if (next->value) return true;
    }
    return false;
}

bool nock_json_equal(const nock_json *a, const nock_json *b) {
    if (!a || !b || a->kind != b->kind) return false;
    if (a->kind == NOCK_JSON_INTEGER) return nock_json_integer(a) == nock_json_integer(b);
    if (a->kind == NOCK_JSON_REAL) return nock_json_real(a) == nock_json_real(b);
    if (!is_container(a)) return nock_bytes_equal(nock_json_bytes(a), nock_json_bytes(b));
    if (a->count != b->count) return false;
    for (int64_t i = 0; i < nock_json_length(a); i++)
        if (!nock_json_equal(nock_json_at(a, i), nock_json_at(b, i))) return false;
    for (nock_json_member member = {0}; nock_json_next(a, &member);)
        if (!nock_json_equal(member.value, nock_json_get(b, member.name))) return false;
    return true;
}

/* Changes */

static void free_entry(entry *gone) {
    nock_free(gone->name);
    nock_json_release(gone->value);
    *gone = (entry){0};
}

static bool add_entry(nock_json *to, nock_json_kind kind, entry added, nock_error *err) {
    if (err->code || !added.value || !nock_json_is(to, kind) ||
        !nock_vector_append(&to->entries, &added, sizeof added, err)) {
        free_entry(&added);
        return false;
    }
    to->count++;
    return true;
}

void nock_json_append(nock_json *array, nock_json *value, nock_error *err) {
    add_entry(array, NOCK_JSON_ARRAY, (entry){NULL, value}, err);
}

static void replace(entry *place, nock_json *value) {
    nock_json_release(place && value ? place->value : value);
    if (place && value) place->value = value;
}

void nock_json_replace_at(nock_json *array, int64_t i, nock_json *value) {
    replace(nock_json_at(array, i) ? &entries_of(array)[i] : NULL, value);
}

void nock_json_remove_at(nock_json *array, int64_t i) {
    if (!nock_json_at(array, i)) return;
    entry *gone = &entries_of(array)[i];
    free_entry(gone);
    array->count--;
    array->entries.size -= (int64_t)sizeof *gone;
    memmove(gone, gone + 1, (size_t)(array->count - i) * sizeof *gone);
}

static void index_entries(nock_json *object, nock_error *err) {
    if (!object->by_name) object->by_name = nock_alloc_zeroed(1, sizeof *object->by_name, err);
    for (; !err->code && object->indexed < entry_count(object); object->indexed++) {
        nock_key key = nock_bytes_key(nock_string(entries_of(object)[object->indexed].name));
        if (!nock_hash_table_add(object->by_name, key, object->indexed, err)) return;
    }
}

void nock_json_set(nock_json *object, const char *name, nock_json *value, nock_error *err) {
    entry *member = find(object, name);
    if (member)
        replace(member, value);
    else if (add_entry(object, NOCK_JSON_OBJECT,
                       (entry){nock_copy_text(nock_string(name), err), value}, err) &&
             entry_count(object) > FEW_ENTRIES)
        index_entries(object, err);
}

void nock_json_set_text(nock_json *object, const char *name, const char *text, nock_error *err) {
    nock_json *value = text ? nock_json_new_string(text, err)
                            : nock_json_new(NOCK_JSON_NULL, nock_string("null"), err);
    nock_json_set(object, name, value, err);
}

void nock_json_update(nock_json *object, const nock_json *other, nock_error *err) {
    for (nock_json_member member = {0}; nock_json_next(other, &member);)
        nock_json_set(object, member.name, nock_json_retain(member.value), err);
}

bool nock_json_remove(nock_json *object, const char *name) {
    entry *member = find(object, name);
    if (!member) return false;
    free_entry(member);
    object->count--;
    return true;
}

void nock_json_clear(nock_json *value) {
    if (!is_container(value)) return;
    for (int64_t i = 0; i < entry_count(value); i++) free_entry(&entries_of(value)[i]);
    nock_vector_free(&value->entries);
    if (value->by_name) nock_hash_table_clear(value->by_name);
    nock_free(value->by_name);
    value->by_name = NULL;
    value->count = value->indexed = 0;
}
