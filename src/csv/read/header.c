/* The names of a CSV input's columns, and how they meet those of a schema. */
#include "csv/read/reader.h"

#include "text/keys.h"

/* Appends the name that a field holds. Spaces around it are dropped, and so are quotes within them.
 */
static nock_bytes read_name(const nock_csv_splitter *splitter, nock_csv_row row, int64_t i,
                            nock_vector *names, nock_error *err) {
    nock_bytes field = nock_without_spaces(nock_csv_field(splitter, row, i));
    char *out = nock_vector_extend(names, field.size + 1, err);
    if (!out) return nock_string("");
    nock_bytes name =
        nock_without_spaces((nock_bytes){out, nock_csv_unquote(field, &splitter->scan, out)});
    memmove(out, name.data, (size_t)name.size);
    out[name.size] = 0;
    names->size -= field.size - name.size;
    return (nock_bytes){out, name.size};
}

bool nock_csv_row_matches_schema(const nock_csv_reader *reader, const nock_csv_splitter *splitter,
                                 nock_csv_row row, nock_error *err) {
    const nock_type *wanted = reader->text.schema->type;
    bool matches = row.count >= wanted->field_count &&
                   nock_csv_row_extent(splitter, row) <= wanted->field_count;
    nock_vector room = {0};
    for (int64_t i = 0; matches && i < wanted->field_count; i++, room.size = 0)
        matches = nock_bytes_equal(read_name(splitter, row, i, &room, err),
                                   nock_without_spaces(nock_field_name(&wanted->fields[i])));
    nock_vector_free(&room);
    return matches && !err->code;
}

/* Takes `count` names from `names`, where a NUL follows each, by the sizes in `fields`. */
static nock_schema *schema_of_names(nock_field *fields, int64_t count, const nock_vector *names,
                                    nock_error *err) {
    if (err->code) return NULL;
    const char *name = (const char *)names->data;
    for (int64_t i = 0; i < count; name += fields[i++].name_size + 1) {
        fields[i].name = name;
        fields[i].type = nock_type_of(NOCK_UTF8);
    }
    return nock_schema_of_fields(fields, count, (nock_metadata){0}, err);
}

/* Takes over the schema, and gives it with a suffix on each name that an earlier column has. */
static nock_schema *without_repeats(const nock_csv_reader *reader, nock_schema *schema,
                                    nock_field *fields, nock_error *err) {
    int64_t *suffixes = schema ? nock_key_suffixes(schema->type, err) : NULL;
    if (!suffixes) return schema;
    int64_t count = schema->type->field_count, repeats = 0, first = 0;
    nock_vector names = {0};
    for (int64_t i = 0; i < count && !err->code; i++) {
        int64_t start = names.size;
        nock_key_text(schema->type, suffixes, i, &names, err);
        fields[i].name_size = names.size - start;
        nock_vector_append(&names, "", 1, err);
        if (suffixes[i] && !repeats++) first = i;
    }
    nock_schema *renamed = repeats ? schema_of_names(fields, count, &names, err) : NULL;
    if (renamed && !reader->text.schema)
        nock_text_notice(&reader->text, "%lld repeated column name%s got a suffix, as in %.100s",
                         (long long)repeats, repeats > 1 ? "s" : "", fields[first].name);
    nock_vector_free(&names);
    nock_free(suffixes);
    if (!renamed) return schema;
    nock_schema_release(schema);
    return renamed;
}

static nock_schema *read_names(const nock_csv_reader *reader, const nock_csv_splitter *splitter,
                               nock_csv_row row, int64_t unnamed, nock_error *err) {
    int64_t count = reader->value_fields;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    nock_vector names = {0};
    for (int64_t i = 0; i < count && !err->code; i++) {
        int64_t start = names.size;
        if (i < unnamed || !read_name(splitter, row, i - unnamed, &names, err).size) {
            names.size = start;
            nock_vector_print(&names, err, "column_%lld", (long long)i + 1);
            nock_vector_append(&names, "", 1, err);
        }
        fields[i].name_size = names.size - start - 1;
    }
    if (names.size > reader->text.limits.metadata_bytes)
        nock_fail(err, NOCK_LIMIT_METADATA_BYTES,
                  "the names take more than the limit of %lld bytes",
                  (long long)reader->text.limits.metadata_bytes);
    nock_schema *schema =
        without_repeats(reader, schema_of_names(fields, count, &names, err), fields, err);
    nock_vector_free(&names);
    nock_free(fields);
    return schema;
}

/* Columns are found by name, and none may be left over on either side. */
static bool match_by_name(nock_csv_reader *reader, nock_error *err) {
    const nock_type *wanted = reader->text.schema->type, *found = reader->header->type;
    reader->field_of = nock_alloc_zeroed(wanted->field_count, sizeof *reader->field_of, err);
    bool *is_used = nock_alloc_zeroed(found->field_count, sizeof *is_used, err);
    for (int64_t i = 0; i < wanted->field_count && !err->code; i++) {
        int64_t field =
            nock_schema_lookup(reader->header, nock_field_name(&wanted->fields[i]), NULL);
        if (field < 0 || is_used[field])
            nock_fail(err, NOCK_FIELD_MISSING, "the header lacks the schema's column %.100s",
                      wanted->fields[i].name);
        else
            is_used[reader->field_of[i] = field] = true;
    }
    for (int64_t i = 0; i < found->field_count && !err->code; i++)
        if (!is_used[i])
            nock_fail(err, NOCK_SCHEMA_DIFFERS, "the schema lacks the header's column %.100s",
                      found->fields[i].name);
    nock_free(is_used);
    return !err->code || nock_error_prefix(err, "line %lld", (long long)reader->header_line);
}

bool nock_csv_name_columns(nock_csv_reader *reader, const nock_csv_splitter *splitter,
                           nock_csv_row row, int64_t unnamed, nock_error *err) {
    const nock_schema *schema = reader->text.schema;
    if (schema && (!reader->has_header || !row.count ||
                   (!unnamed && nock_csv_row_matches_schema(reader, splitter, row, err)))) {
        reader->header = nock_schema_retain(schema);
        reader->value_fields = reader->named_fields = schema->type->field_count;
        reader->row_fields = nock_max(reader->row_fields, nock_max(reader->value_fields, 1));
        return true;
    }
    if (schema) reader->value_fields = reader->named_fields;
    int64_t limit = nock_min(NOCK_CSV_MOST_COLUMNS, reader->text.limits.fields);
    if (reader->value_fields > limit)
        return nock_fail(err, NOCK_LIMIT_FIELDS, "there are more columns than the limit of %lld",
                         (long long)limit);
    reader->header =
        read_names(reader, splitter, row, reader->has_header ? unnamed : reader->value_fields, err);
    return !err->code && (!schema || match_by_name(reader, err));
}
