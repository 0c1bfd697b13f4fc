/* Telling the user where a column's type is not what its values suggest. */
#include "csv/read/reader.h"

/* So many columns get a notice of their own. */
enum { MOST_NOTICES = 10 };

static bool is_taken_for_utc(const nock_type *type, const nock_text_facts *facts) {
    return type->id == NOCK_TIMESTAMP && type->zone && strcmp(type->zone, "UTC") != 0 &&
           facts->traits & NOCK_HAS_NO_ZONE;
}

void nock_csv_explain_types(const nock_csv_reader *reader) {
    const nock_text_reader *text = &reader->text;
    int64_t count = 0;
    bool has_dates = false;
    for (int64_t i = 0; i < text->column_count; i++) {
        const nock_csv_source *source = &reader->sources[i];
        const nock_field *field = &text->delivered->type->fields[i];
        nock_type_id id = text->targets[i].plain->id;
        char words[320];
        has_dates |= id == NOCK_DATE32 || id == NOCK_DATE64 || id == NOCK_TIMESTAMP;
        if (!source->facts) continue;
        if (source->is_inferred && nock_text_explain(text, *source->facts, words, sizeof words) &&
            count++ < MOST_NOTICES)
            nock_text_notice(text, "column %.100s %s", field->name, words);
        if (!text->is_pooled && is_taken_for_utc(field->type, source->facts))
            nock_text_notice(text,
                             "column %.100s has times without an offset, which are taken to be in "
                             "UTC, not in %.60s",
                             field->name, field->type->zone);
    }
    if (count > MOST_NOTICES)
        nock_text_notice(text, "%lld more columns are text for such reasons",
                         (long long)count - MOST_NOTICES);
    if (text->rules.date_format && !has_dates && !text->is_pooled &&
        text->column_count == reader->value_fields)
        nock_text_notice(text, "the date format %.60s fits no column", text->rules.date_format);
}
