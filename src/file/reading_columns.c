#include "file/reading_columns.h"

#include "stream/type_requests.h"

#include <nock/format.h>

bool nock_reading_path(const nock_schema *stored, const char *name, bool may_lack,
                       nock_column_path *path, nock_error *err) {
    if (err->code) return false;
    if (nock_column_path_find(stored, name, true, path, err)) return true;
    bool is_ambiguous = nock_schema_lookup(stored, nock_string(name), NULL) >= 0;
    if (may_lack && err->detail == NOCK_NO_SUCH_COLUMN && !is_ambiguous && *name != '#')
        nock_error_clear(err);
    return false;
}

/* Whether the condition's name needs a column that the options do not ask for. */
static bool is_hidden(const nock_read_options *options, const char *name) {
    if (!options->columns)
        return options->format && nock_schema_lookup(nock_format_stored_schema(options->format),
                                                     nock_string(name), NULL) < 0;
    for (const char *const *column = options->columns; *column; column++)
        if (!strcmp(*column, name)) return false;
    return true;
}

static bool add_named(nock_reading_columns *columns, const nock_schema *stored, const char *name,
                      nock_error *err) {
    nock_column_path path;
    if (nock_reading_path(stored, name, columns->may_lack, &path, err))
        nock_vector_append(&columns->paths, &path, sizeof path, err);
    return !err->code;
}

static void add_asked(nock_reading_columns *columns, const nock_schema *stored,
                      const nock_read_options *options, nock_error *err) {
    for (const char *const *name = options->columns; name && *name; name++)
        add_named(columns, stored, *name, err);
    if (options->columns) return;
    const nock_schema *wanted = nock_format_stored_schema(options->format);
    int64_t *indices = nock_match_columns(wanted, stored, err);
    for (int64_t i = 0; i < wanted->type->field_count && !err->code; i++) {
        nock_column_path path = {1, {(int32_t)indices[i]}};
        nock_vector_append(&columns->paths, &path, sizeof path, err);
    }
    nock_free(indices);
}

static void add_all_but_skipped(nock_reading_columns *columns, const nock_schema *stored,
                                nock_error *err) {
    for (int32_t i = 0; i < stored->type->field_count && !err->code; i++) {
        nock_bytes name = nock_field_name(&stored->type->fields[i]);
        const char *const *skipped = columns->skipped;
        while (*skipped && !nock_bytes_equal(nock_string(*skipped), name)) skipped++;
        nock_column_path path = {1, {i}};
        if (!*skipped) nock_vector_append(&columns->paths, &path, sizeof path, err);
    }
}

static const nock_schema *select_columns(nock_reader *reader, const int64_t *columns, int64_t count,
                                         nock_error *err) {
    return reader->partition ? nock_partition_select(reader->partition, reader->methods,
                                                     reader->file, columns, count, err)
                             : reader->methods->select(reader->file, columns, count, err);
}

/* The file type reads whole columns, each once however many of its fields are wanted. */
static const nock_schema *select_paths(nock_reader *reader, const nock_column_path *paths,
                                       int64_t count, nock_error *err) {
    int64_t *indices = nock_alloc_zeroed(count, sizeof *indices, err), selected = 0;
    nock_column_path *inner = nock_alloc_zeroed(count, sizeof *inner, err);
    /* For each stored column, one more than its position among those selected. */
    int32_t *positions = nock_alloc_zeroed(nock_reader_stored_schema(reader)->type->field_count,
                                           sizeof *positions, err);
    bool is_flat = true;
    for (int64_t i = 0; indices && inner && positions && i < count; i++) {
        int32_t *position = &positions[paths[i].steps[0]];
        is_flat &= paths[i].depth == 1 && !*position;
        if (!*position) {
            indices[selected++] = paths[i].steps[0];
            *position = (int32_t)selected;
        }
        inner[i] = paths[i];
        inner[i].steps[0] = *position - 1;
    }
    const nock_schema *schema = err->code ? NULL : select_columns(reader, indices, selected, err);
    if (schema && !is_flat) {
        reader->flattening = nock_reshaping_select(schema, inner, count, err);
        schema = reader->flattening ? reader->flattening->schema : NULL;
    }
    nock_free(positions);
    nock_free(inner);
    nock_free(indices);
    return schema;
}

bool nock_reader_select(nock_reader *reader, const nock_read_options *options,
                        const nock_condition *condition, nock_reading_columns *columns,
                        nock_error *err) {
    const nock_schema *stored = nock_reader_stored_schema(reader);
    if (!options->columns && !options->format && !columns->skipped) {
        columns->schema = select_columns(reader, NULL, 0, err);
        reader->chosen = nock_schema_retain(columns->schema);
        return !err->code;
    }
    if (columns->skipped)
        add_all_but_skipped(columns, stored, err);
    else
        add_asked(columns, stored, options, err);
    int64_t asked = NOCK_ITEM_COUNT(nock_column_path, columns->paths);
    for (const nock_subject *subject = condition ? condition->subjects : NULL;
         subject && !err->code; subject = subject->next)
        if (is_hidden(options, subject->name) && !add_named(columns, stored, subject->name, err))
            nock_condition_locate_error(condition, subject->at, err);
    int64_t count = NOCK_ITEM_COUNT(nock_column_path, columns->paths);
    const nock_schema *read = columns->schema =
        select_paths(reader, NOCK_ITEMS(nock_column_path, columns->paths), count, err);
    if (!read) return false;
    reader->chosen = asked == count
                         ? nock_schema_retain(read)
                         : nock_schema_of_fields(read->type->fields, asked, read->metadata, err);
    return !err->code;
}

static bool gains_by_narrowing(const nock_reader *reader) {
    for (int64_t i = 0; i < reader->read->type->field_count; i++)
        if ((reader->flattening && reader->flattening->sources[i].depth > 1) ||
            !nock_type_equal(reader->schema->type->fields[i].type,
                             reader->read->type->fields[i].type))
            return true;
    return false;
}

const nock_schema *nock_reader_narrow(nock_reader *reader, nock_error *err) {
    if (!reader->methods->narrow || !gains_by_narrowing(reader)) return reader->read;
    int64_t count = reader->read->type->field_count;
    nock_column_path *paths = nock_alloc_zeroed(count, sizeof *paths, err);
    const nock_type **types = nock_alloc_zeroed(count, sizeof(void *), err);
    for (int32_t i = 0; paths && types && i < count; i++) {
        paths[i] = reader->flattening ? reader->flattening->sources[i] : (nock_column_path){1, {i}};
        types[i] = reader->schema->type->fields[i].type;
    }
    const nock_schema *schema =
        err->code           ? NULL
        : reader->partition ? nock_partition_narrow(reader->partition, reader->methods,
                                                    reader->file, paths, types, count, err)
                            : reader->methods->narrow(reader->file, paths, types, count, err);
    if (schema && reader->flattening) {
        nock_reshaping_release(reader->flattening);
        reader->flattening = nock_reshaping_select(schema, paths, count, err);
        schema = reader->flattening ? reader->flattening->schema : NULL;
    }
    nock_free((void *)types);
    nock_free(paths);
    return schema;
}

static bool check_name(const nock_schema *joined, const nock_schema *first, const char *name,
                       nock_error *err) {
    nock_column_path path;
    return nock_reading_path(joined, name, true, &path, err) ||
           nock_column_path_find(first, name, true, &path, err);
}

bool nock_reading_check_names(const nock_schema *joined, const nock_schema *first,
                              const nock_read_options *options, const nock_condition *condition,
                              nock_error *err) {
    for (const char *const *name = options->columns; name && *name; name++)
        check_name(joined, first, *name, err);
    for (const nock_type_choice *choice = options->types; choice && choice->column; choice++)
        if (nock_schema_lookup(first, nock_string(choice->column), NULL) < 0 &&
            *choice->column != '#')
            check_name(joined, first, choice->column, err);
    for (const nock_subject *subject = condition ? condition->subjects : NULL;
         subject && !err->code; subject = subject->next)
        if (nock_schema_lookup(joined, nock_string(subject->name), NULL) < 0 &&
            !check_name(joined, first, subject->name, err))
            nock_condition_locate_error(condition, subject->at, err);
    return !err->code;
}

nock_condition *nock_reading_condition(const nock_read_options *options, nock_error *err) {
    if (!options->where) return NULL;
    if (options->zero_copy)
        nock_fail(err, NOCK_MISUSE, "where copies the rows that it keeps, which zero_copy forbids");
    return nock_condition_parse(options->where, err);
}

nock_row_filter *nock_reading_filter(nock_condition *condition, const nock_schema *schema,
                                     const nock_read_options *options, nock_error *err) {
    bool *hidden = nock_alloc_zeroed(condition->subject_count, sizeof *hidden, err);
    for (const nock_subject *subject = condition->subjects; subject && hidden;
         subject = subject->next)
        hidden[subject->number] = is_hidden(options, subject->name);
    nock_row_filter *filter = nock_row_filter_create(condition, schema, hidden, err);
    nock_free(hidden);
    return filter;
}
