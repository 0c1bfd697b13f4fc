#include "file/survey_input.h"

#include "stream/adapters.h"

#include <nock/cast.h>

nock_schema *nock_surveyed_columns(const nock_schema *schema, nock_error *err) {
    const nock_type *columns = schema->type;
    nock_field *fields = nock_alloc_zeroed(columns->field_count, sizeof *fields, err);
    int64_t count = 0, namesakes;
    for (int64_t i = 0; fields && i < columns->field_count; i++) {
        nock_schema_lookup(schema, nock_field_name(&columns->fields[i]), &namesakes);
        if (namesakes > 1 || nock_survey_concerns(columns->fields[i].type))
            fields[count++] = columns->fields[i];
    }
    nock_schema *surveyed = nock_schema_of_fields(fields, count, (nock_metadata){0}, err);
    nock_free(fields);
    return surveyed;
}

/* The names of those columns that `stored` has, or NULL if names do not tell them apart. */
static const char **names_to_read(const nock_schema *surveyed, const nock_schema *stored,
                                  nock_error *err) {
    const char **names = nock_alloc_zeroed(surveyed->type->field_count + 1, sizeof *names, err);
    for (int64_t i = 0, count = 0, found; names && i < surveyed->type->field_count; i++) {
        const nock_field *field = &surveyed->type->fields[i];
        nock_schema_lookup(stored, nock_field_name(field), &found);
        if (found) names[count++] = field->name;
        if (found <= 1 && nock_string(field->name).size == field->name_size) continue;
        nock_free((void *)names);
        return NULL;
    }
    return names;
}

bool nock_survey_input(nock_survey *survey, const nock_schema *surveyed, nock_reader *reader,
                       const nock_source *again, nock_read_options options, nock_error *err) {
    bool may_choose = again && !options.columns && !options.types && !options.format;
    const char **names =
        may_choose ? names_to_read(surveyed, nock_reader_stored_schema(reader), err) : NULL;
    options.columns = names;
    nock_reader *narrow = names ? nock_reader_open(*again, &options, err) : NULL;
    nock_stream *stream = nock_reader_stream(narrow ? narrow : reader, &NOCK_ALL_ROWS, err);
    nock_reader_release(narrow);
    nock_free((void *)names);
    nock_cast_options cast = {.fill_missing = true, .drop_extra = true, .limits = options.limits};
    stream = nock_stream_cast(stream, surveyed, &cast, err);
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch))
        nock_survey_add(survey, &batch->rows, err);
    nock_stream_release(stream);
    return !err->code;
}
