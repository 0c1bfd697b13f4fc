/* Inferring the types of CSV columns. */
#include "csv/read/groups.h"

typedef struct findings {
    nock_schema *names;
    int64_t empty_rows, first_empty_line;
    int64_t merged_line; /* of the first row whose lines would each be a row without quotes, or 0 */
    nock_text_facts facts[]; /* for each of the names */
} findings;

static findings *create(const nock_schema *names, nock_error *err) {
    if (!names) return NULL;
    int64_t size = names->type->field_count * (int64_t)sizeof(nock_text_facts);
    findings *self = nock_alloc_zeroed(1, (int64_t)sizeof *self + size, err);
    if (self) self->names = nock_schema_retain(names);
    return self;
}

void nock_csv_free_findings(void *memory) {
    nock_schema_release(((findings *)memory)->names);
    nock_free(memory);
}

/* Where findings have the facts of column `i` of `names`, or -1. */
static int64_t position(const findings *self, const nock_schema *names, int64_t i) {
    return self->names == names
               ? i
               : nock_schema_lookup(self->names, nock_field_name(&names->type->fields[i]), NULL);
}

const nock_text_facts *nock_csv_facts_of(const nock_csv_reader *reader, int64_t field) {
    const findings *self = reader->text.findings;
    int64_t at = self ? position(self, reader->header, field) : -1;
    return at < 0 ? NULL : &self->facts[at];
}

/* Makes room for the names of another file. */
static findings *widen(findings *self, const nock_schema *names, nock_error *err) {
    const nock_type *old = self->names->type;
    nock_vector fields = {0};
    nock_vector_append(&fields, old->fields, old->field_count * (int64_t)sizeof(nock_field), err);
    for (int64_t i = 0; i < names->type->field_count && !err->code; i++)
        if (position(self, names, i) < 0)
            nock_vector_append(&fields, &names->type->fields[i], sizeof(nock_field), err);
    int64_t count = NOCK_ITEM_COUNT(nock_field, fields);
    nock_schema *all =
        count > old->field_count && !err->code
            ? nock_schema_of_fields(NOCK_ITEMS(nock_field, fields), count, (nock_metadata){0}, err)
            : NULL;
    findings *wider = create(all, err);
    nock_schema_release(all);
    nock_vector_free(&fields);
    if (!wider) return self;
    memcpy(wider->facts, self->facts, (size_t)old->field_count * sizeof *self->facts);
    nock_csv_free_findings(self);
    return wider;
}

bool nock_csv_merge(void **into, const void *from, nock_error *err) {
    const findings *later = from;
    findings *self = *into ? *into : create(later->names, err);
    if (self && self->names != later->names) self = widen(self, later->names, err);
    *into = self;
    if (!self || err->code) return false;
    if (!self->empty_rows) self->first_empty_line = later->first_empty_line;
    if (!self->merged_line) self->merged_line = later->merged_line;
    self->empty_rows += later->empty_rows;
    for (int64_t i = 0; i < later->names->type->field_count; i++)
        nock_text_facts_merge(&self->facts[position(self, later->names, i)], &later->facts[i]);
    return true;
}

/* Before columns are selected, all of them are. */
static int64_t selected_count(const nock_csv_reader *reader) {
    return reader->text.columns ? reader->text.column_count : reader->value_fields;
}

static int64_t selected_field(const nock_csv_reader *reader, int64_t i) {
    return reader->text.columns ? reader->text.columns[i] : i;
}

/* Even with its type given, a column of dates has to show whether the day comes first. */
static bool needs_survey(const nock_csv_reader *reader, int64_t field) {
    const nock_type *given = reader->text.choices ? reader->text.choices[field].type : NULL;
    if (!given) return true;
    return (given->id == NOCK_DATE32 || given->id == NOCK_DATE64 || given->id == NOCK_TIMESTAMP) &&
           !reader->text.rules.date_format;
}

static int64_t line_of(const void *groups, int i) {
    return nock_csv_line_of((nock_csv_groups *)groups, i);
}

int64_t nock_csv_survey(const nock_text_reader *text, const nock_text_block *block, void **result,
                        nock_error *err) {
    const nock_csv_reader *reader = (const nock_csv_reader *)text;
    findings *self = result ? *result = create(reader->header, err) : NULL;
    nock_csv_groups groups;
    nock_csv_groups_init(&groups, text, block);
    while (nock_csv_next_group(&groups, err)) {
        if (self && !self->merged_line) self->merged_line = nock_csv_find_merged_rows(&groups);
        for (int64_t i = 0; self && i < selected_count(reader); i++) {
            int64_t field = selected_field(reader, i);
            if (self->facts[field].is_plainly_text || !needs_survey(reader, field)) continue;
            nock_texts texts;
            uint64_t nulls = nock_csv_values(&groups, field, &texts, err);
            nock_text_facts_add(&self->facts[field], &text->rules, &texts, nulls,
                                (nock_line_finder){line_of, &groups});
        }
    }
    if (self) {
        self->empty_rows = groups.empty_rows;
        self->first_empty_line = groups.first_empty_line;
    }
    nock_csv_groups_free(&groups);
    return groups.rows;
}

bool nock_csv_is_settled(const nock_text_reader *text) {
    const nock_csv_reader *reader = (const nock_csv_reader *)text;
    for (int64_t i = 0; i < selected_count(reader); i++) {
        int64_t field = selected_field(reader, i);
        const nock_text_facts *facts = nock_csv_facts_of(reader, field);
        if (needs_survey(reader, field) && !(facts && facts->is_plainly_text)) return false;
    }
    return true;
}

static bool has_values(const nock_text_facts *facts) {
    for (int k = 0; facts && k < NOCK_FAMILIES; k++)
        if (facts->counts[k]) return true;
    return facts && facts->has_null_words;
}

/* A column without a value is text, which any later value fits. */
static nock_type *infer_type(const nock_csv_reader *reader, int64_t field, nock_error *err) {
    const nock_text_facts *facts = nock_csv_facts_of(reader, field);
    if (!has_values(facts)) return nock_type_retain(nock_type_of(NOCK_UTF8));
    bool wants_decimal = reader->text.choices && reader->text.choices[field].wants_decimal;
    nock_type *decimal = wants_decimal ? nock_text_facts_decimal(facts, err) : NULL;
    return decimal ? decimal : nock_text_facts_type(facts, err);
}

static void report_rows(const nock_csv_reader *reader) {
    const findings *self = reader->text.findings;
    if (self && self->merged_line)
        nock_text_notice(&reader->text,
                         "quotes join line %lld to the next, though each looks like a row; if "
                         "quotes are plain text, give --quote none",
                         (long long)self->merged_line);
    if (!self || !self->empty_rows) return;
    nock_text_notice(
        &reader->text, "skipped %lld %s%s, from line %lld on; --keep-empty-rows reads %s as nulls",
        (long long)self->empty_rows, reader->row_fields > 1 ? "empty row" : "blank line",
        self->empty_rows > 1 ? "s" : "", (long long)self->first_empty_line,
        self->empty_rows > 1 ? "them" : "it");
}

nock_schema *nock_csv_settle(nock_text_reader *text, nock_error *err) {
    nock_csv_reader *reader = (nock_csv_reader *)text;
    while (reader->value_fields > reader->named_fields &&
           !has_values(nock_csv_facts_of(reader, reader->value_fields - 1)))
        reader->value_fields--;
    int64_t count = reader->value_fields;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return NULL;
    for (int64_t i = 0; i < count; i++) {
        fields[i] = reader->header->type->fields[i];
        fields[i].type = infer_type(reader, i, err);
    }
    nock_schema *schema =
        err->code ? NULL : nock_schema_of_fields(fields, count, (nock_metadata){0}, err);
    for (int64_t i = 0; i < count; i++) nock_type_release(fields[i].type);
    nock_free(fields);
    report_rows(reader);
    return schema;
}
