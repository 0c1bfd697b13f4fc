/* Formats: making, asking and changing them. */
#include "file/format.h"

#include "type/align.h"

#include <nock/writer.h>

static const nock_format no_format = {.batch_count = -1, .row_count = -1};

static const nock_format *or_none(const nock_format *format) {
    return format ? format : &no_format;
}

static bool usable(const nock_format *format, nock_error *err) {
    if (!format) nock_fail(err, NOCK_MISUSE, "the format is missing");
    return format && !err->code;
}

nock_format *nock_format_new(const nock_schema *stored, nock_categories categories,
                             nock_error *err) {
    int64_t count = stored->type->field_count;
    nock_format *format = nock_alloc_zeroed(
        1, (int64_t)sizeof *format + count * (int64_t)sizeof(nock_format_column), err);
    if (!format) return NULL;
    *format = no_format;
    format->stored = nock_schema_retain(stored);
    format->metadata = stored->metadata;
    for (int64_t i = 0; i < count; i++) {
        nock_format_column *column = &format->columns[i];
        column->field = stored->type->fields[i];
        nock_type_retain(column->field.type);
        column->simple = nock_simple_type(column->field.type, categories, err);
    }
    if (!err->code) return format;
    nock_format_release(format);
    return NULL;
}

/* Batches that are yet to come may hold any dictionary. */
static bool never_categorical(void *context, const nock_type *dictionary, nock_error *err) {
    (void)context, (void)dictionary, (void)err;
    return false;
}

nock_format *nock_format_create(const nock_schema *schema, nock_error *err) {
    if (schema) return nock_format_new(schema, (nock_categories){never_categorical, NULL}, err);
    nock_fail(err, NOCK_MISUSE, "a format needs a schema");
    return NULL;
}

void nock_format_release(nock_format *format) {
    if (!format) return;
    for (int64_t i = 0; i < nock_format_column_count(format); i++) {
        nock_format_column *column = &format->columns[i];
        nock_type_release(column->field.type);
        nock_type_release(column->simple);
        nock_free(column->metadata_memory);
        nock_free(column->choice);
    }
    nock_schema_release(format->stored);
    nock_free(format->metadata_memory);
    nock_free(format);
}

nock_framing nock_format_framing(const nock_format *format) { return or_none(format)->framing; }

nock_compression nock_format_compression(const nock_format *format) {
    return or_none(format)->compression;
}

int64_t nock_format_batch_rows(const nock_format *format) { return or_none(format)->batch_rows; }
int64_t nock_format_batch_count(const nock_format *format) { return or_none(format)->batch_count; }
int64_t nock_format_row_count(const nock_format *format) { return or_none(format)->row_count; }
nock_metadata nock_format_metadata(const nock_format *format) { return or_none(format)->metadata; }

const nock_schema *nock_format_stored_schema(const nock_format *format) {
    return or_none(format)->stored;
}

int64_t nock_format_column_count(const nock_format *format) {
    return nock_schema_field_count(or_none(format)->stored);
}

const nock_field *nock_format_field(const nock_format *format, int64_t i) {
    return format && i >= 0 && i < nock_format_column_count(format) ? &format->columns[i].field
                                                                    : NULL;
}

bool nock_format_is_undeclared(const nock_format *format, int64_t i) {
    const nock_field *field = nock_format_field(format, i);
    return field && format->simple && !format->columns[i].chosen && nock_holds_decimal(field->type);
}

static bool name_column(const nock_format *format, int64_t i, nock_error *err) {
    return nock_error_prefix(err, "column %.100s", format->columns[i].field.name);
}

nock_schema *nock_format_schema(const nock_format *format, nock_error *err) {
    if (!usable(format, err)) return NULL;
    int64_t count = nock_format_column_count(format);
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    for (int64_t i = 0; i < count && !err->code; i++) {
        fields[i] = format->columns[i].field;
        if (!nock_format_is_undeclared(format, i)) continue;
        nock_fail_undeclared(nock_format_choosing(format, i), err);
        name_column(format, i, err);
    }
    nock_schema *schema = nock_schema_of_fields(fields, count, format->metadata, err);
    nock_free(fields);
    if (format->metadata_memory) return schema; /* the caller has set it */
    nock_schema *restated = nock_schema_restate(schema, format->stored, err);
    nock_schema_release(schema);
    return restated;
}

static nock_type *simplified(const nock_format *format, int64_t i, nock_error *err) {
    const nock_format_column *column = &format->columns[i];
    if (!column->choice)
        return nock_type_retain(column->chosen ? column->field.type : column->simple);
    nock_choosing choosing = {format->stored->type->fields[i].type, column->simple};
    nock_type *type = nock_choose_type(choosing, column->choice, err);
    if (!type) name_column(format, i, err);
    return type;
}

bool nock_format_simplify(nock_format *format, nock_error *err) {
    if (!usable(format, err)) return false;
    int64_t count = nock_format_column_count(format);
    const nock_type **types = nock_alloc_zeroed(count, sizeof *types, err);
    if (!types) return false;
    for (int64_t i = 0; i < count && !err->code; i++) types[i] = simplified(format, i, err);
    for (int64_t i = 0; i < count; i++) {
        nock_field *field = &format->columns[i].field;
        nock_type_release(err->code ? types[i] : field->type);
        if (!err->code) field->type = types[i];
    }
    nock_free(types);
    format->simple |= !err->code;
    return !err->code;
}

bool nock_format_set_type(nock_format *format, const char *column, const char *type,
                          nock_error *err) {
    if (!usable(format, err)) return false;
    if (!type) return nock_fail(err, NOCK_MISUSE, "the type is missing");
    int64_t i = nock_schema_find(format->stored, column, err);
    if (i < 0) return false;
    nock_type *chosen = nock_choose_type(nock_format_choosing(format, i), type, err);
    char *choice = nock_copy_text(nock_string(type), err);
    if (!choice) {
        nock_type_release(chosen);
        return name_column(format, i, err);
    }
    nock_format_column *target = &format->columns[i];
    nock_type_release(target->field.type);
    nock_free(target->choice);
    target->field.type = chosen;
    target->choice = choice;
    target->chosen = true;
    return true;
}

bool nock_format_set_metadata(nock_format *format, const char *column, nock_metadata metadata,
                              nock_error *err) {
    if (!usable(format, err)) return false;
    int64_t i = column ? nock_schema_find(format->stored, column, err) : -1;
    if (!nock_metadata_check(metadata, err)) return false;
    void *copy = nock_alloc(nock_metadata_size(metadata), err);
    if (!copy) return false;
    uint8_t *room = copy;
    *(column ? &format->columns[i].field.metadata : &format->metadata) =
        nock_metadata_copy(metadata, &room);
    void **memory = column ? &format->columns[i].metadata_memory : &format->metadata_memory;
    nock_free(*memory);
    *memory = copy;
    return true;
}

bool nock_format_set_framing(nock_format *format, nock_framing framing, nock_error *err) {
    if (!usable(format, err)) return false;
    if ((unsigned)framing > NOCK_FRAMING_STREAM)
        return nock_fail(err, NOCK_MISUSE, "unknown framing %d", (int)framing);
    format->framing = framing;
    return true;
}

bool nock_format_set_compression(nock_format *format, nock_compression compression,
                                 nock_error *err) {
    if (!usable(format, err)) return false;
    if ((unsigned)compression > NOCK_LZ4_RAW)
        return nock_fail(err, NOCK_MISUSE, "unknown compression %d", (int)compression);
    format->compression = compression;
    return true;
}

bool nock_format_set_batch_rows(nock_format *format, int64_t rows, nock_error *err) {
    if (!usable(format, err)) return false;
    if (rows < 0 && rows != NOCK_BATCHES_AS_GIVEN)
        return nock_fail(err, NOCK_MISUSE, "a batch cannot have %lld rows", (long long)rows);
    format->batch_rows = rows;
    return true;
}
