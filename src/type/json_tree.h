/* JSON as a tree that can be changed, for metadata values. Tables are read without one.
 *
 * Every call accepts NULL, or a value of another kind than it is for. A getter then gives zero and
 * a change does nothing, so calls can be chained without checks. Getters lend. */
#ifndef NOCK_TYPE_JSON_TREE_H
#define NOCK_TYPE_JSON_TREE_H

#include "base/memory.h"

typedef struct nock_json nock_json;

typedef enum nock_json_kind {
    NOCK_JSON_MISSING, /* the kind of NULL */
    NOCK_JSON_NULL,
    NOCK_JSON_BOOL,
    NOCK_JSON_INTEGER,
    NOCK_JSON_REAL, /* a number with a point or an exponent */
    NOCK_JSON_STRING,
    NOCK_JSON_ARRAY,
    NOCK_JSON_OBJECT
} nock_json_kind;

/* Text */

/* Reads an array or object. Text that is not JSON is NOCK_INVALID, and so are a repeated key, a key
 * with NUL in it, and a number that neither int64 nor float64 holds. */
nock_json *nock_json_parse(nock_bytes text, nock_error *err);

/* The same, but NULL with no error if the text is invalid. */
nock_json *nock_json_try_parse(nock_bytes text, nock_error *err);

/* Compact text, to be freed with nock_free(). Numbers are spelled as they were read. */
char *nock_json_print(const nock_json *root, bool sorts_keys, nock_error *err);

/* Making and freeing */

/* `text` is a string's characters, or any other scalar as JSON writes it. An array or object takes
 * no text, and starts empty. */
nock_json *nock_json_new(nock_json_kind kind, nock_bytes text, nock_error *err);
nock_json *nock_json_new_string(const char *text, nock_error *err);
nock_json *nock_json_new_integer(int64_t value, nock_error *err);

/* A copy that shares no array or object with `value`. */
nock_json *nock_json_copy(const nock_json *value, nock_error *err);

nock_json *nock_json_retain(const nock_json *value);
void nock_json_release(const nock_json *value);

/* Getters */

nock_json_kind nock_json_kind_of(const nock_json *value);

static inline bool nock_json_is(const nock_json *value, nock_json_kind kind) {
    return nock_json_kind_of(value) == kind;
}

static inline bool nock_json_is_number(const nock_json *value) {
    return nock_json_is(value, NOCK_JSON_INTEGER) || nock_json_is(value, NOCK_JSON_REAL);
}

/* The text that a scalar was made of. A NUL follows it. */
nock_bytes nock_json_bytes(const nock_json *value);

/* The characters of a string. */
const char *nock_json_text(const nock_json *value);

int64_t nock_json_integer(const nock_json *value);

/* The nearest double to either kind of number, which is infinite beyond their range. */
double nock_json_real(const nock_json *value);

int64_t nock_json_length(const nock_json *array);
nock_json *nock_json_at(const nock_json *array, int64_t i);

int64_t nock_json_member_count(const nock_json *object);
nock_json *nock_json_get(const nock_json *object, const char *name);

/* Whether the member is the string `text`. */
bool nock_json_member_is(const nock_json *object, const char *name, const char *text);

typedef struct nock_json_member {
    const char *name;
    nock_json *value;
    int64_t next;
} nock_json_member;

/* Moves `*member`, which starts zeroed, to the next in order. Members may be removed meanwhile. */
bool nock_json_next(const nock_json *object, nock_json_member *member);

/* The order of members does not count. An integer equals no real, and NULL equals nothing. */
bool nock_json_equal(const nock_json *a, const nock_json *b);

/* Changes. Those that are given a value take it over, even if they fail. */

void nock_json_append(nock_json *array, nock_json *value, nock_error *err);
void nock_json_replace_at(nock_json *array, int64_t i, nock_json *value);
void nock_json_remove_at(nock_json *array, int64_t i);

/* A member that is replaced keeps its place, and a new one comes last. */
void nock_json_set(nock_json *object, const char *name, nock_json *value, nock_error *err);

/* Sets a member to a string, or to null if `text` is NULL. */
void nock_json_set_text(nock_json *object, const char *name, const char *text, nock_error *err);

/* Sets each member that `other` has. */
void nock_json_update(nock_json *object, const nock_json *other, nock_error *err);

/* Returns whether there was such a member. */
bool nock_json_remove(nock_json *object, const char *name);

/* Empties an array or object. */
void nock_json_clear(nock_json *value);

#endif
