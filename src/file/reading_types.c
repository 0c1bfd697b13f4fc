/* Where the reader meets formats: the types that its options ask for, and sniffing. */
#include "file/reading_types.h"

#include "file/format.h"
#include "file/reader.h"

static bool ask_reader(void *context, const nock_type *dictionary, nock_error *err) {
    const nock_reader *reader = context;
    return reader->methods->is_categorical(reader->file, dictionary, err);
}

int64_t *nock_match_columns(const nock_schema *part, const nock_schema *whole, nock_error *err) {
    const nock_field *fields = part->type->fields;
    int64_t count = part->type->field_count;
    int64_t *indices = nock_alloc_zeroed(count, sizeof *indices, err);
    const char **names = nock_alloc_zeroed(count, sizeof *names, err);
    bool in_step = count == whole->type->field_count;
    for (int64_t i = 0; names && i < count; i++) {
        indices[i] = i;
        names[i] = fields[i].name;
        in_step = in_step && nock_bytes_equal(nock_field_name(&fields[i]),
                                              nock_field_name(&whole->type->fields[i]));
    }
    if (names && !in_step) nock_schema_find_all(whole, names, count, indices, err);
    nock_free(names);
    return indices;
}

/* For each stored column the last choice that names it, or NULL. Free the result. */
static const char **place_choices(const nock_schema *stored, const nock_type_choice *types,
                                  nock_error *err) {
    int64_t count = 0;
    for (; types && types[count].column; count++)
        if (!types[count].type)
            nock_fail(err, NOCK_MISUSE, "column %.100s: the type is missing", types[count].column);
    const char **choices = nock_alloc_zeroed(stored->type->field_count, sizeof *choices, err);
    const char **names = nock_alloc_zeroed(count, sizeof *names, err);
    int64_t *indices = nock_alloc_zeroed(count, sizeof *indices, err);
    for (int64_t i = 0; indices && i < count; i++) names[i] = types[i].column;
    if (indices && nock_schema_find_all(stored, names, count, indices, err))
        for (int64_t i = 0; i < count; i++) choices[indices[i]] = types[i].type;
    nock_free(indices);
    nock_free(names);
    return choices;
}

/* What the options say of one column. */
typedef struct wishes {
    bool simple;
    const char *choice;
    const nock_format *format;
    int64_t in_format;
} wishes;

static nock_type *type_from_format(const nock_type *stored, const nock_format *format, int64_t i,
                                   nock_error *err) {
    const nock_type *wanted = format->columns[i].field.type;
    nock_choosing column = nock_format_choosing(format, i);
    if (nock_format_is_undeclared(format, i)) nock_fail_undeclared(column, err);
    if (!nock_reads_as(stored, wanted, err)) {
        nock_fail(err, NOCK_INVALID, "%s does not read as the format's %s",
                  nock_type_brief(stored).text, nock_type_brief(wanted).text);
        return NULL;
    }
    if (wanted == column.stored && nock_type_equal(stored, wanted)) return nock_type_retain(stored);
    return nock_type_inherit(stored, wanted, err);
}

/* A choice counts for more than the format, and a format's own choices for more than `simple`. */
static nock_type *reading_type(nock_reader *reader, const nock_type *stored, wishes wish,
                               nock_error *err) {
    if (wish.format && !wish.choice &&
        (!wish.simple || wish.format->columns[wish.in_format].chosen))
        return type_from_format(stored, wish.format, wish.in_format, err);
    nock_type *simple = NULL, *type = NULL;
    if (wish.simple || (wish.format && wish.format->simple))
        simple = nock_simple_type(stored, (nock_categories){ask_reader, reader}, err);
    nock_choosing column = {stored, simple};
    if (wish.choice)
        type = nock_choose_type(column, wish.choice, err);
    else if (simple && nock_holds_decimal(simple))
        nock_fail_undeclared(column, err);
    else if (!err->code)
        type = nock_type_retain(simple ? simple : stored);
    nock_type_release(simple);
    return type;
}

nock_schema *nock_reading_schema(nock_reader *reader, const nock_schema *chosen,
                                 const nock_read_options *options, nock_error *err) {
    if (err->code) return NULL;
    const nock_format *format = options->format;
    if (!options->simple && !options->types && !format) return nock_schema_retain(chosen);

    const nock_schema *stored = nock_reader_stored_schema(reader);
    const char **choices = place_choices(stored, options->types, err);
    int64_t *in_stored = nock_match_columns(chosen, stored, err), *in_format = NULL;
    if (format && !err->code) {
        in_format = nock_match_columns(chosen, format->stored, err);
        if (err->code) nock_error_prefix(err, "the format");
    }
    int64_t count = chosen->type->field_count, done = 0;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    bool changed = false;
    for (; done < count && !err->code; done++) {
        const nock_field *field = &chosen->type->fields[done];
        wishes wish = {options->simple, choices[in_stored[done]], format,
                       in_format ? in_format[done] : -1};
        fields[done] = *field;
        fields[done].type = reading_type(reader, field->type, wish, err);
        changed |= fields[done].type != field->type;
        if (err->code) nock_error_prefix(err, "column %.100s", field->name);
    }
    nock_schema *schema = changed || err->code
                              ? nock_schema_of_fields(fields, count, chosen->metadata, err)
                              : nock_schema_retain(chosen);
    while (done) nock_type_release(fields[--done].type);
    nock_free(fields);
    nock_free(in_format);
    nock_free(in_stored);
    nock_free(choices);
    return schema;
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
