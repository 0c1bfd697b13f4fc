/* The public ways to reshape. Each works out a reshaping from a schema, for a batch or a stream. */
#include "stream/reshape.h"
#include "type/align.h"
#include "type/join.h"
#include "type/metadata.h"

#include <nock/adapters.h>

#include <stdio.h>

static bool ready(const nock_schema *schema, nock_error *err) {
    if (!schema) nock_fail(err, NOCK_MISUSE, "the batch or stream is missing");
    return schema && !err->code;
}

/* The index of a whole column, or -1. */
static int64_t find_column(const nock_schema *schema, const char *name, nock_error *err) {
    nock_column_path path;
    if (!nock_column_path_find(schema, name, true, &path, err)) return -1;
    if (path.depth == 1) return path.steps[0];
    nock_fail(
        err, NOCK_MISUSE,
        "%.100s is a field of a struct; only whole columns can be dropped, renamed or replaced",
        name);
    return -1;
}

static nock_reshaping *selecting(const nock_schema *schema, const char *const *names,
                                 nock_error *err) {
    if (!ready(schema, err)) return NULL;
    if (!names) return nock_reshaping_create(nock_schema_retain(schema), NULL, err);
    int64_t count = 0;
    while (names[count]) count++;
    nock_column_path *paths = nock_alloc_zeroed(count, sizeof *paths, err);
    for (int64_t i = 0; paths && i < count; i++)
        nock_column_path_find(schema, names[i], true, &paths[i], err);
    nock_reshaping *reshaping = nock_reshaping_select(schema, paths, count, err);
    nock_free(paths);
    return reshaping;
}

static nock_reshaping *dropping(const nock_schema *schema, const char *const *names,
                                nock_error *err) {
    if (!ready(schema, err)) return NULL;
    bool *dropped = nock_alloc_zeroed(schema->type->field_count, sizeof *dropped, err);
    for (int64_t i = 0; dropped && names && names[i]; i++) {
        int64_t index = find_column(schema, names[i], err);
        if (index >= 0) dropped[index] = true;
    }
    nock_reshaping *reshaping = nock_reshaping_without(schema, dropped, err);
    nock_free(dropped);
    return reshaping;
}

/* The fields of a struct with `field` at `index`, which may be just behind the last. Free them. */
static nock_field *fields_with(const nock_type *type, int64_t index, nock_field field,
                               nock_error *err) {
    nock_field *fields = nock_alloc_zeroed(type->field_count + 1, sizeof *fields, err);
    for (int64_t i = 0; fields && i < type->field_count; i++) fields[i] = type->fields[i];
    if (fields) fields[index] = field;
    return fields;
}

/* Puts `field` at `index` of the columns, unless that would make its name ambiguous. */
static nock_reshaping *putting(const nock_schema *schema, int64_t index, nock_field field,
                               bool keeps_values, nock_error *err) {
    if (err->code || !nock_fields_check(&field, 1, err)) return NULL;
    int64_t count = schema->type->field_count;
    nock_bytes name = nock_field_given_name(&field);
    bool keeps_name =
        index < count && nock_bytes_equal(name, nock_field_name(&schema->type->fields[index]));
    if (!keeps_name && nock_schema_lookup(schema, name, NULL) >= 0)
        nock_fail(err, NOCK_MISUSE, "there is a column called \"%.*s\" already",
                  (int)nock_min(name.size, 100), name.size ? name.data : "");
    if (keeps_name && keeps_values)
        return nock_reshaping_create(nock_schema_retain(schema), NULL, err);
    nock_field *fields = fields_with(schema->type, index, field, err);
    char *text = nock_copy_text(name.size ? name : nock_string(""), err);
    nock_column_change change = keeps_values ? (nock_column_change){.renames = schema}
                                             : (nock_column_change){text, .replaces = keeps_name};
    nock_schema *named =
        nock_schema_of_reshaping(fields, nock_max(count, index + 1), schema->metadata, change, err);
    nock_schema *result =
        keeps_name ? nock_schema_restate(named, schema, err) : nock_schema_retain(named);
    nock_schema_release(named);
    nock_free(text);
    nock_free(fields);
    return nock_reshaping_create(result, NULL, err);
}

static nock_reshaping *renaming(const nock_schema *schema, const char *column, const char *name,
                                nock_error *err) {
    if (!name) nock_fail(err, NOCK_MISUSE, "the new name is missing");
    int64_t index = ready(schema, err) ? find_column(schema, column, err) : -1;
    if (index < 0) return NULL;
    nock_field field = schema->type->fields[index];
    field.name = name;
    field.name_size = 0;
    return putting(schema, index, field, true, err);
}

static nock_reshaping *renaming_all(const nock_schema *schema, const char *const *names,
                                    nock_error *err) {
    if (!ready(schema, err)) return NULL;
    int64_t count = schema->type->field_count, given = 0;
    while (names && names[given]) given++;
    if (given != count)
        nock_fail(err, NOCK_MISUSE, "there are %lld names for %lld columns", (long long)given,
                  (long long)count);
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < given; i++) {
        fields[i] = schema->type->fields[i];
        fields[i].name = names[i];
        fields[i].name_size = 0;
    }
    nock_schema *result = nock_schema_of_reshaping(fields, count, schema->metadata,
                                                   (nock_column_change){.renames = schema}, err);
    nock_free(fields);
    for (int64_t i = 0; result && i < given && !err->code; i++) {
        int64_t namesakes = 0;
        nock_schema_lookup(result, nock_string(names[i]), &namesakes);
        if (namesakes > 1 && strcmp(names[i], schema->type->fields[i].name) != 0)
            nock_fail(err, NOCK_MISUSE, "several columns would be called \"%.100s\"", names[i]);
    }
    return nock_reshaping_create(result, NULL, err);
}

/* A column of the caller's values at `index`, with `type` if the field has none. */
static nock_reshaping *giving(const nock_schema *schema, int64_t index, const nock_field *given,
                              const nock_type *type, nock_error *err) {
    if (!given) nock_fail(err, NOCK_MISUSE, "the field is missing");
    if (!given || !ready(schema, err)) return NULL;
    nock_field field = *given;
    const nock_field *old = nock_schema_field(schema, index);
    if (!field.type) field.type = type;
    if (!field.name && old)
        field = (nock_field){old->name, field.type, field.not_null, field.metadata,
                             .name_size = old->name_size};
    nock_reshaping *reshaping = putting(schema, index, field, false, err);
    if (reshaping) reshaping->sources[index].depth = 0;
    return reshaping;
}

static nock_reshaping *adding(const nock_schema *schema, const nock_field *field,
                              const nock_type *type, nock_error *err) {
    return giving(schema, nock_schema_field_count(schema), field, type, err);
}

static nock_reshaping *replacing(const nock_schema *schema, const char *column,
                                 const nock_field *field, const nock_type *type, nock_error *err) {
    if (!ready(schema, err)) return NULL;
    return giving(schema, find_column(schema, column, err), field, type, err);
}

/* The result borrows the text of both; free its `pairs`. */
static nock_metadata changed_metadata(nock_metadata base, nock_metadata changes, nock_error *err) {
    if (!nock_metadata_check(changes, err)) return (nock_metadata){0};
    nock_metadata all = nock_metadata_set(base, changes, err);
    if (err->code) return all;
    nock_pair *pairs = (nock_pair *)all.pairs;
    all.count -= changes.count; /* which come last */
    for (int64_t i = 0; i < changes.count; i++)
        if (changes.pairs[i].value.data) pairs[all.count++] = changes.pairs[i];
    return all;
}

/* A struct in which the field that `depth` steps lead to has its metadata changed. */
static nock_type *with_field_metadata(const nock_type *type, const int32_t *steps, int depth,
                                      nock_metadata changes, nock_error *err) {
    nock_field field = type->fields[*steps];
    nock_type *inner = NULL;
    if (depth > 1)
        field.type = inner = with_field_metadata(field.type, steps + 1, depth - 1, changes, err);
    else
        field.metadata = changed_metadata(field.metadata, changes, err);
    nock_type model = nock_type_model(type);
    model.fields = fields_with(type, *steps, field, err);
    nock_type *result = model.fields ? nock_type_make(&model, err) : NULL;
    nock_free((void *)model.fields);
    if (depth == 1) nock_free((void *)field.metadata.pairs);
    nock_type_release(inner);
    return result;
}

static nock_reshaping *labelling_field(const nock_schema *schema, const char *column,
                                       nock_metadata changes, nock_error *err) {
    nock_column_path path;
    if (!ready(schema, err) || !nock_column_path_find(schema, column, true, &path, err))
        return NULL;
    nock_type *type = with_field_metadata(schema->type, path.steps, path.depth, changes, err);
    nock_schema *result = nock_schema_make(type, schema->metadata, err);
    nock_type_release(type);
    return nock_reshaping_create(result, NULL, err);
}

static nock_reshaping *labelling_schema(const nock_schema *schema, nock_metadata changes,
                                        nock_error *err) {
    if (!ready(schema, err)) return NULL;
    nock_metadata metadata = changed_metadata(schema->metadata, changes, err);
    nock_schema *result = nock_schema_make(schema->type, metadata, err);
    nock_free((void *)metadata.pairs);
    return nock_reshaping_create(result, NULL, err);
}

static nock_reshaping *numbering(const nock_schema *schema, const char *column, int32_t id,
                                 nock_error *err) {
    if (id < -1) nock_fail(err, NOCK_MISUSE, "a field id is 0 or more, or -1 for none");
    char digits[16];
    (void)snprintf(digits, sizeof digits, "%d", id);
    nock_pair pair = {nock_string("PARQUET:field_id"), nock_string(id < 0 ? NULL : digits)};
    return labelling_field(schema, column, (nock_metadata){&pair, 1}, err);
}

/* These two take the reshaping over. */
static nock_batch *on_batch(const nock_batch *batch, nock_reshaping *reshaping,
                            const nock_array *values, nock_error *err) {
    nock_batch *result = nock_reshaping_apply(reshaping, batch, values, err);
    nock_reshaping_release(reshaping);
    return result;
}

static nock_stream *on_stream(nock_stream *stream, nock_reshaping *reshaping,
                              const nock_column_maker *maker, nock_error *err) {
    nock_stream *result = nock_stream_reshaped(stream, reshaping, maker, err);
    nock_reshaping_release(reshaping);
    return result;
}

static void check_maker(const nock_column_maker *maker, nock_error *err) {
    if (!maker || !maker->make) nock_fail(err, NOCK_MISUSE, "the maker of the column is missing");
}

nock_batch *nock_batch_select(const nock_batch *batch, const char *const *columns,
                              nock_error *err) {
    return on_batch(batch, selecting(nock_batch_schema(batch), columns, err), NULL, err);
}

nock_stream *nock_stream_select(nock_stream *stream, const char *const *columns, nock_error *err) {
    if (stream && !err->code && !columns) return stream;
    return on_stream(stream, selecting(nock_stream_schema(stream), columns, err), NULL, err);
}

nock_batch *nock_batch_drop(const nock_batch *batch, const char *const *columns, nock_error *err) {
    return on_batch(batch, dropping(nock_batch_schema(batch), columns, err), NULL, err);
}

nock_stream *nock_stream_drop(nock_stream *stream, const char *const *columns, nock_error *err) {
    if (stream && !err->code && !columns) return stream;
    return on_stream(stream, dropping(nock_stream_schema(stream), columns, err), NULL, err);
}

nock_batch *nock_batch_rename(const nock_batch *batch, const char *column, const char *name,
                              nock_error *err) {
    return on_batch(batch, renaming(nock_batch_schema(batch), column, name, err), NULL, err);
}

nock_stream *nock_stream_rename(nock_stream *stream, const char *column, const char *name,
                                nock_error *err) {
    return on_stream(stream, renaming(nock_stream_schema(stream), column, name, err), NULL, err);
}

nock_stream *nock_stream_rename_all(nock_stream *stream, const char *const *names,
                                    nock_error *err) {
    return on_stream(stream, renaming_all(nock_stream_schema(stream), names, err), NULL, err);
}

nock_batch *nock_batch_add(const nock_batch *batch, const nock_field *field,
                           const nock_array *values, nock_error *err) {
    const nock_type *type = nock_array_type(values);
    return on_batch(batch, adding(nock_batch_schema(batch), field, type, err), values, err);
}

nock_stream *nock_stream_add(nock_stream *stream, const nock_field *field,
                             const nock_column_maker *maker, nock_error *err) {
    check_maker(maker, err);
    return on_stream(stream, adding(nock_stream_schema(stream), field, NULL, err), maker, err);
}

nock_batch *nock_batch_replace(const nock_batch *batch, const char *column, const nock_field *field,
                               const nock_array *values, nock_error *err) {
    const nock_schema *schema = nock_batch_schema(batch);
    return on_batch(batch, replacing(schema, column, field, nock_array_type(values), err), values,
                    err);
}

nock_stream *nock_stream_replace(nock_stream *stream, const char *column, const nock_field *field,
                                 const nock_column_maker *maker, nock_error *err) {
    check_maker(maker, err);
    const nock_schema *schema = nock_stream_schema(stream);
    return on_stream(stream, replacing(schema, column, field, NULL, err), maker, err);
}

nock_batch *nock_batch_set_schema_metadata(const nock_batch *batch, nock_metadata changes,
                                           nock_error *err) {
    return on_batch(batch, labelling_schema(nock_batch_schema(batch), changes, err), NULL, err);
}

nock_stream *nock_stream_set_schema_metadata(nock_stream *stream, nock_metadata changes,
                                             nock_error *err) {
    return on_stream(stream, labelling_schema(nock_stream_schema(stream), changes, err), NULL, err);
}

nock_batch *nock_batch_set_field_metadata(const nock_batch *batch, const char *column,
                                          nock_metadata changes, nock_error *err) {
    const nock_schema *schema = nock_batch_schema(batch);
    return on_batch(batch, labelling_field(schema, column, changes, err), NULL, err);
}

nock_stream *nock_stream_set_field_metadata(nock_stream *stream, const char *column,
                                            nock_metadata changes, nock_error *err) {
    const nock_schema *schema = nock_stream_schema(stream);
    return on_stream(stream, labelling_field(schema, column, changes, err), NULL, err);
}

nock_batch *nock_batch_set_field_id(const nock_batch *batch, const char *column, int32_t id,
                                    nock_error *err) {
    return on_batch(batch, numbering(nock_batch_schema(batch), column, id, err), NULL, err);
}

nock_stream *nock_stream_set_field_id(nock_stream *stream, const char *column, int32_t id,
                                      nock_error *err) {
    return on_stream(stream, numbering(nock_stream_schema(stream), column, id, err), NULL, err);
}
