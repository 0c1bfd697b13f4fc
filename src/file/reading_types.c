/* Where the reader meets formats: the types that its options ask for, and sniffing. */
#include "file/reading_types.h"

#include "file/format.h"
#include "file/reader.h"

static bool ask_reader(void *context, const nock_type *dictionary, nock_error *err) {
    const nock_reader *reader = context;
    return reader->methods->is_categorical(reader->file, dictionary, err);
}

static nock_type *type_from_format(const nock_type *stored, const nock_format *format, int64_t i,
                                   nock_error *err) {
    const nock_type *wanted = format->columns[i].field.type;
    nock_choosing column = nock_format_choosing(format, i);
    if (nock_format_is_undeclared(format, i)) nock_fail_undeclared(column, err);
    if (!nock_reads_as(stored, wanted, err)) {
        nock_fail(err, NOCK_SCHEMA_DIFFERS,
                  "it is stored as %s, which cannot be converted to the format's %s",
                  nock_type_brief(stored).text, nock_type_brief(wanted).text);
        return NULL;
    }
    if (wanted == column.stored && nock_type_equal(stored, wanted)) return nock_type_retain(stored);
    return nock_type_inherit(stored, wanted, err);
}

/* A choice counts for more than the format, and a format's own choices for more than `simple`. */
static void apply_format(nock_type_request *requests, const nock_schema *chosen,
                         const nock_format *format, nock_error *err) {
    int64_t *in_format = nock_match_columns(chosen, format->stored, err);
    if (err->code) nock_error_prefix(err, "the format");
    for (int64_t i = 0; i < chosen->type->field_count && !err->code; i++) {
        const nock_field *field = &chosen->type->fields[i];
        nock_type_request *request = &requests[i];
        if (request->choice || (request->simple && !format->columns[in_format[i]].chosen))
            request->simple |= format->simple;
        else if (!(request->type = type_from_format(field->type, format, in_format[i], err)))
            nock_error_prefix(err, "column %.100s", field->name);
    }
    nock_free(in_format);
}

static void choose_for_field(nock_type_request *requests, const nock_reading_columns *columns,
                             const nock_column_path *path, nock_type_choice choice,
                             nock_error *err) {
    const nock_column_path *paths = NOCK_ITEMS(nock_column_path, columns->paths);
    bool is_read = false;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_column_path, columns->paths); i++) {
        if (memcmp(&paths[i], path, sizeof *path) != 0) continue;
        requests[i].choice = choice.type;
        is_read = true;
    }
    if (!is_read)
        nock_fail(err, NOCK_MISUSE,
                  "%.100s is a field of a struct; select it as a column, or give the struct's type",
                  choice.column);
}

/* A choice may name any stored column, read or not. The last for a column counts. */
static void apply_choices(nock_type_request *requests, const nock_schema *stored,
                          const nock_reading_columns *columns, const nock_type_choice *choices,
                          nock_error *err) {
    const char **by_column = nock_alloc_zeroed(stored->type->field_count, sizeof *by_column, err);
    for (; by_column && choices->column; choices++) {
        nock_column_path path;
        if (!choices->type)
            nock_fail(err, NOCK_MISUSE, "column %.100s: the type is missing", choices->column);
        if (!nock_reading_path(stored, choices->column, columns->may_lack, &path, err)) continue;
        if (path.depth == 1)
            by_column[path.steps[0]] = choices->type;
        else
            choose_for_field(requests, columns, &path, *choices, err);
    }
    const nock_column_path *paths = NOCK_ITEMS(nock_column_path, columns->paths);
    for (int64_t i = 0; by_column && i < columns->schema->type->field_count; i++) {
        if (!paths)
            requests[i].choice = by_column[i];
        else if (paths[i].depth == 1)
            requests[i].choice = by_column[paths[i].steps[0]];
    }
    nock_free(by_column);
}

nock_schema *nock_reading_schema(nock_reader *reader, const nock_reading_columns *columns,
                                 const nock_read_options *options, nock_error *err) {
    const nock_schema *read = columns->schema;
    if (err->code) return NULL;
    if (!options->simple && !options->types && !options->format) return nock_schema_retain(read);
    nock_type_request *requests = nock_alloc_zeroed(read->type->field_count, sizeof *requests, err);
    if (!requests) return NULL;
    for (int64_t i = 0; i < reader->chosen->type->field_count; i++)
        requests[i].simple = options->simple;
    if (options->types)
        apply_choices(requests, nock_reader_stored_schema(reader), columns, options->types, err);
    if (options->format && !err->code) apply_format(requests, reader->chosen, options->format, err);
    return nock_schema_as_requested(read, requests, (nock_categories){ask_reader, reader}, err);
}

nock_format *nock_reader_format(nock_reader *reader, nock_error *err) {
    nock_file_info info;
    if (!nock_reader_inspect(reader, &info, NULL, err)) return NULL;
    nock_format *format =
        nock_format_new(reader->chosen, (nock_categories){ask_reader, reader}, err);
    if (!format) return NULL;
    format->framing = info.framing;
    format->compression = info.compression;
    format->batch_count = info.batches;
    format->row_count = info.rows;
    for (int64_t i = 0; i < nock_format_column_count(format); i++) {
        nock_format_column *column = &format->columns[i];
        const nock_type *delivered = nock_schema_field(nock_reader_schema(reader), i)->type;
        column->chosen = delivered != column->field.type;
        nock_type_release(column->field.type);
        column->field.type = nock_type_retain(delivered);
    }
    return format;
}

nock_format *nock_format_sniff(nock_source source, nock_error *err) {
    nock_reader *reader = nock_reader_open(source, NULL, err);
    nock_format *format = reader ? nock_reader_format(reader, err) : NULL;
    nock_reader_release(reader);
    return format;
}
