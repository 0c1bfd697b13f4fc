/* The walk that hands each value to its column. The type bounds how deep it goes. */
#include "json/read/columns.h"
#include "json/read/rows.h"

void *nock_json_refuse_kind(nock_json_filler *filler, const nock_json_column *column,
                            const char *at) {
    const char *kind = *at == '{'                 ? "an object"
                       : *at == '['               ? "an array"
                       : *at == '"'               ? "a string"
                       : *at == 't' || *at == 'f' ? "a bool"
                                                  : "a number";
    filler->misfit = column;
    return nock_json_walk_fail(&filler->walk, at, NOCK_VALUE_DOES_NOT_FIT, "cannot read %s as %s",
                               kind, nock_type_brief(column->type).text);
}

NOCK_INLINE bool add_token(nock_json_filler *filler, nock_json_column *column, uint32_t start,
                           uint32_t end) {
    int64_t i = column->length++ - column->values.length;
    column->tokens.starts[i] = start;
    column->tokens.ends[i] = end;
    return NOCK_LIKELY(i < NOCK_JSON_TOKENS - 1) || nock_json_convert_tokens(filler, column);
}

static nock_json_mark *fill_object(nock_json_filler *filler, nock_json_column *column,
                                   nock_json_mark *next);
static nock_json_mark *fill_list(nock_json_filler *filler, nock_json_column *column,
                                 nock_json_mark *next);
static nock_json_mark *fill_map(nock_json_filler *filler, nock_json_column *column,
                                nock_json_mark *next);

/* An array or object for a column that has no place for its parts. */
static nock_json_mark *fill_whole(nock_json_filler *filler, nock_json_column *column,
                                  nock_json_mark *first) {
    nock_json_mark *next = nock_json_pass_nested(&filler->walk, first);
    if (column->role == NOCK_JSON_UNWANTED) {
        column->length++;
        return next;
    }
    if (column->type->id != NOCK_UTF8)
        return nock_json_refuse_kind(filler, column, filler->walk.text + *first);
    return next && add_token(filler, column, *first, next[-1] + 1) ? next : NULL;
}

/* A flat value for a column that is not flat. */
static nock_json_mark *fill_null(nock_json_filler *filler, nock_json_column *column, const char *at,
                                 nock_json_mark *next) {
    if (!nock_json_is_null(&filler->walk, (uint32_t)(at - filler->walk.text), *next))
        return nock_json_refuse_kind(filler, column, nock_json_skip_space(at));
    return nock_json_fill_nulls(filler, column, column->length + 1) ? next : NULL;
}

NOCK_INLINE nock_json_mark *fill_nested(nock_json_filler *filler, nock_json_column *column,
                                        char opener, nock_json_mark *next) {
    if (opener == '{' && column->role == NOCK_JSON_STRUCT) return fill_object(filler, column, next);
    if (column->role != NOCK_JSON_LIST) return fill_whole(filler, column, next);
    if (opener == '[') return fill_list(filler, column, next);
    return (column->type->id == NOCK_MAP ? fill_map : fill_whole)(filler, column, next);
}

NOCK_INLINE nock_json_mark *fill_value(nock_json_filler *filler, const char *text,
                                       nock_json_column *column, const char *at,
                                       nock_json_mark *next) {
    if (NOCK_UNLIKELY(next == filler->walk.end)) return NULL;
    uint32_t end = *next;
    if (nock_json_opens(text[end])) {
        if (!nock_json_reaches(text, at, next)) return NULL;
        return nock_json_end_nested(&filler->walk, fill_nested(filler, column, text[end], next));
    }
    if (NOCK_LIKELY(column->role == NOCK_JSON_FLAT))
        return add_token(filler, column, (uint32_t)(at - text), end) ? next : NULL;
    if (column->role != NOCK_JSON_UNWANTED) return fill_null(filler, column, at, next);
    column->length++;
    return next;
}

nock_json_mark *nock_json_fill_value(nock_json_filler *filler, nock_json_column *column,
                                     const char *at, nock_json_mark *next) {
    return fill_value(filler, filler->walk.text, column, at, next);
}

/* Structs */

NOCK_NOINLINE static nock_json_lookup find_field(nock_json_filler *filler, nock_json_column *column,
                                                 nock_json_key **guess, const char *at,
                                                 nock_json_mark *next) {
    nock_json_lookup found = nock_json_look_up(&filler->walk, &column->children, at, next);
    if (found.key) nock_json_key_learn(found.key, guess, at, found.value);
    if (found.key || !found.value) return found;
    nock_json_path path = nock_json_column_path(column);
    nock_json_walk_fail(
        &filler->walk, nock_json_skip_space(at), NOCK_SCHEMA_DIFFERS, "the key \"%.*s\"%s%s %s",
        (int)nock_min(found.name.size, 100), found.name.data, path.size ? " of " : "", path.text,
        column->is_inferred ? "is not in the first rows, which decided the types; give them all "
                              "with --schema, or read from a file"
                            : "is not in the type that was given; add it there");
    return found;
}

/* Brings a field that is not at its struct's next slot there. */
NOCK_NOINLINE static bool catch_up(nock_json_filler *filler, nock_json_column *field, int64_t slot,
                                   nock_json_mark *next) {
    if (field->length < slot) return nock_json_fill_nulls(filler, field, slot);
    return nock_json_walk_fail(
        &filler->walk, nock_json_skip_space(filler->walk.text + next[-1] + 1), NOCK_MALFORMED_TEXT,
        "the key \"%.100s\" is repeated in one object, so one of its values "
        "would be lost",
        field->key.name.data);
}

NOCK_INLINE nock_json_mark *fill_struct(nock_json_filler *filler, nock_json_column *column,
                                        nock_json_mark *next) {
    const char *text = filler->walk.text, *at = text + *next++;
    nock_json_key **guess = &column->children.leader;
    int64_t slot = column->length++;
    do {
        nock_json_key *key = *guess;
        if (NOCK_LIKELY(nock_json_label_is_at(key, at + 1))) {
            at += 1 + key->label_size;
        } else {
            if (*at == '{' && nock_json_is_empty(&filler->walk, at, next, '}')) return next + 1;
            nock_json_lookup found = find_field(filler, column, guess, at + 1, next);
            if (!(key = found.key)) return NULL;
            at = found.value;
        }
        guess = &key->follower;
        nock_json_column *field = (nock_json_column *)key;
        if (NOCK_UNLIKELY(field->length != slot) && !catch_up(filler, field, slot, next))
            return NULL;
        if (!(next = fill_value(filler, text, field, at, next))) return NULL;
        at = text + *next++;
    } while (*at == ',');
    return *at == '}' ? next : NULL;
}

static nock_json_mark *fill_object(nock_json_filler *filler, nock_json_column *column,
                                   nock_json_mark *next) {
    return fill_struct(filler, column, next);
}

static inline nock_json_mark *fill_row(void *context, nock_json_mark *next) {
    nock_json_filler *filler = context;
    return fill_struct(filler, &filler->root, next);
}

int64_t nock_json_fill_rows(nock_json_filler *filler, const nock_text_block *block, bool in_array) {
    return nock_json_walk_rows(&filler->walk, block, in_array, fill_row, filler);
}

/* Lists and maps */

NOCK_INLINE nock_json_mark *end_list(nock_json_filler *filler, nock_json_column *column,
                                     const nock_json_column *elements, nock_json_mark *next) {
    int32_t *end = nock_vector_extend(&column->ends, sizeof *end, filler->walk.err);
    if (!end) return NULL;
    *end = (int32_t)elements->length;
    column->length++;
    return next;
}

/* A null key is caught here only if it is a whole entry's, a nested one or missing. */
static bool check_entry(nock_json_filler *filler, const nock_json_column *entries, const char *at) {
    const nock_json_column *keys = nock_json_key_at(&entries->children, 0);
    if (!entries->null_count && !keys->null_count && keys->length == entries->length) return true;
    filler->misfit = entries->parent;
    return nock_json_walk_fail(&filler->walk, at, NOCK_NULL_NOT_ALLOWED,
                               "an entry of a map has no key");
}

static nock_json_mark *fill_list(nock_json_filler *filler, nock_json_column *column,
                                 nock_json_mark *next) {
    nock_json_column *elements = nock_json_key_at(&column->children, 0);
    const char *text = filler->walk.text, *at = text + *next++;
    if (nock_json_is_empty(&filler->walk, at, next, ']'))
        return end_list(filler, column, elements, next + 1);
    bool is_map = column->type->id == NOCK_MAP;
    do {
        at = nock_json_skip_space(at + 1);
        /* Objects in arrays are common enough to be walked without a call. */
        if (*at == '{' && next != filler->walk.end && elements->role == NOCK_JSON_STRUCT)
            next = nock_json_end_nested(&filler->walk, fill_struct(filler, elements, next));
        else
            next = fill_value(filler, text, elements, at, next);
        if (!next || (NOCK_UNLIKELY(is_map) && !check_entry(filler, elements, at))) return NULL;
        at = text + *next++;
    } while (*at == ',');
    return *at == ']' ? end_list(filler, column, elements, next) : NULL;
}

/* A map that is written as an object. */
static nock_json_mark *fill_map(nock_json_filler *filler, nock_json_column *column,
                                nock_json_mark *next) {
    nock_json_column *entries = nock_json_key_at(&column->children, 0);
    nock_json_column *keys = nock_json_key_at(&entries->children, 0);
    nock_json_column *values = nock_json_key_at(&entries->children, 1);
    const char *text = filler->walk.text, *at = text + *next++;
    if (keys->role != NOCK_JSON_FLAT) return nock_json_refuse_kind(filler, column, at);
    if (nock_json_is_empty(&filler->walk, at, next, '}'))
        return end_list(filler, column, entries, next + 1);
    nock_json_scanner scanner = nock_json_scanner_for(&filler->walk);
    do {
        if (next == filler->walk.end) return NULL;
        nock_bytes key;
        at = nock_json_scan_key(&scanner, nock_json_skip_space(at + 1), &key, &(bool){false});
        if (!at) return NULL;
        uint32_t start = (uint32_t)(key.data - 1 - text);
        if (!add_token(filler, keys, start, start + (uint32_t)key.size + 2) ||
            !nock_json_fill_nulls(filler, values, entries->length++) ||
            !(next = nock_json_fill_value(filler, values, at, next)))
            return NULL;
        at = text + *next++;
    } while (*at == ',');
    return *at == '}' ? end_list(filler, column, entries, next) : NULL;
}
