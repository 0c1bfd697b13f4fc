#include "file/partitions.h"

#include "base/names.h"
#include "base/vector.h"
#include "scalar/parse.h"
#include "type/type.h"

#include <nock/builder.h>
#include <nock/cast.h>
#include <nock/compare.h>

enum { MOST_KEYS = 100 };

typedef struct pair {
    nock_bytes key, value;
} pair;

/* Finds the next folder of the form key=value, and moves `*path` behind it. */
static bool next_pair(const char **path, pair *found) {
    for (const char *end; *path && (end = strchr(*path, '/'));) {
        const char *start = *path, *sign = memchr(start, '=', (size_t)(end - start));
        *path = end + 1;
        if (!sign || sign == start || memchr(sign + 1, '=', (size_t)(end - sign - 1))) continue;
        *found = (pair){{start, sign - start}, {sign + 1, end - sign - 1}};
        return true;
    }
    return false;
}

/* Replaces each %XX by its byte. The result lies in `text`. */
static nock_bytes unescaped(nock_bytes escaped, nock_vector *text, nock_error *err) {
    text->size = 0;
    for (const char *at = escaped.data, *end = at + escaped.size; at < end; at++) {
        char byte = *at;
        if (byte == '%' && end - at > 2 && (nock_hex_value(at[1]) | nock_hex_value(at[2])) < 16) {
            byte = (char)(nock_hex_value(at[1]) << 4 | nock_hex_value(at[2]));
            at += 2;
        }
        nock_vector_append(text, &byte, 1, err);
    }
    return (nock_bytes){text->size ? (const char *)text->data : "", text->size};
}

/* A name that only ends in = is more likely base64, so a key needs a value in some path. */
static int find_keys(const char *const *paths, int64_t count, nock_bytes *keys, nock_error *err) {
    int known = 0;
    pair found;
    for (int64_t i = 0; i < count && !err->code; i++)
        for (const char *rest = paths[i]; next_pair(&rest, &found);) {
            int at = 0;
            while (at < known && !nock_bytes_equal(keys[at], found.key)) at++;
            if (at < known || !found.value.size) continue;
            if (known == MOST_KEYS)
                nock_fail(err, NOCK_LIMIT,
                          "%s: folder names of the form key=value have over %d different keys",
                          paths[i], MOST_KEYS);
            else
                keys[known++] = found.key;
        }
    return known;
}

/* Its data is NULL for a null. */
static nock_bytes value_in(const char *path, nock_bytes key) {
    nock_bytes value = {0};
    for (pair found; next_pair(&path, &found);)
        if (nock_bytes_equal(found.key, key)) value = found.value;
    bool is_null = value.data && nock_bytes_equal(value, nock_string("__HIVE_DEFAULT_PARTITION__"));
    return is_null ? (nock_bytes){0} : value;
}

static nock_array *texts_of(const char *const *paths, int64_t count, nock_bytes key,
                            nock_error *err) {
    nock_builder *builder = nock_builder_create(nock_type_of(NOCK_UTF8), err);
    nock_vector text = {0};
    for (int64_t i = 0; i < count && !err->code; i++) {
        nock_bytes value = value_in(paths[i], key);
        if (!nock_append_bytes(builder, value.data ? unescaped(value, &text, err) : value, err))
            nock_error_prefix(err, "the folder names of %s", paths[i] ? paths[i] : "an input");
    }
    nock_array *texts = nock_builder_finish(builder, err);
    nock_vector_free(&text);
    nock_builder_release(builder);
    return texts;
}

/* The values as the first type that spells them all as they were, so that 007 stays text. */
static nock_array *typed(const nock_array *texts, nock_error *err) {
    static const nock_type_id candidates[] = {NOCK_INT64, NOCK_DATE32, NOCK_BOOL, NOCK_FLOAT64};
    bool has_values = !err->code && nock_array_null_count(texts) < nock_array_length(texts);
    for (int64_t i = 0; i < NOCK_COUNT(candidates) && has_values && !err->code; i++) {
        nock_error reason = {0};
        nock_array *values = nock_array_cast(texts, nock_type_of(candidates[i]), NULL, &reason);
        nock_array *again = nock_array_cast(values, nock_type_of(NOCK_UTF8), NULL, &reason);
        bool fits = again && nock_array_equal(again, texts);
        nock_array_release(again);
        if (fits) return values;
        nock_array_release(values);
        if (reason.code == NOCK_NO_MEMORY) *err = reason;
    }
    return nock_array_retain(texts);
}

nock_batch *nock_partitions_of(const char *const *paths, int64_t count, nock_error *err) {
    nock_bytes keys[MOST_KEYS];
    int key_count = find_keys(paths, count, keys, err);
    if (!key_count || err->code) return NULL;
    nock_array *columns[MOST_KEYS];
    nock_field fields[MOST_KEYS];
    nock_vector names[MOST_KEYS] = {0};
    for (int i = 0; i < key_count; i++) {
        nock_array *texts = texts_of(paths, count, keys[i], err);
        columns[i] = typed(texts, err);
        nock_array_release(texts);
        nock_bytes name = unescaped(keys[i], &names[i], err);
        fields[i] = (nock_field){name.data, nock_array_type(columns[i]), .name_size = name.size};
    }
    nock_schema *schema = nock_schema_of_fields(fields, key_count, (nock_metadata){0}, err);
    nock_batch *batch = nock_batch_create(schema, (const nock_array *const *)columns, count, err);
    nock_schema_release(schema);
    for (int i = 0; i < key_count; i++) {
        nock_array_release(columns[i]);
        nock_vector_free(&names[i]);
    }
    return batch;
}
