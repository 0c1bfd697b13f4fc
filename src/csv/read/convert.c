/* Making the columns of a block of CSV. */
#include "csv/read/groups.h"

#include "text/read/column.h"

#include "json/read/cells.h"

static const char *name_of(const nock_text_reader *text, int64_t i) {
    return text->delivered->type->fields[i].name;
}

bool nock_csv_prepare(nock_text_reader *text, nock_error *err) {
    nock_csv_reader *reader = (nock_csv_reader *)text;
    reader->sources = nock_alloc_zeroed(text->column_count, sizeof *reader->sources, err);
    if (!reader->sources) return false;
    for (int64_t i = 0; i < text->column_count; i++) {
        int64_t column = text->columns[i];
        int64_t field = reader->field_of ? reader->field_of[column] : column;
        reader->sources[i] = (nock_csv_source){field, nock_csv_facts_of(reader, field),
                                               .is_inferred = !text->choices[column].type};
        if (!NOCK_WITH_JSON && nock_type_is_nested(text->targets[i].plain))
            return nock_fail(
                err, NOCK_UNSUPPORTED,
                "column %.100s: nested values are JSON, which this build does not read",
                name_of(text, i));
    }
    nock_csv_explain_types(reader);
    return true;
}

/* A column that is being made. */
typedef struct filling {
    nock_text_column flat;
    nock_json_cells nested;
} filling;

static bool is_nested(const filling *column) {
    return NOCK_WITH_JSON &&
           (column->flat.type->field_count || column->flat.type->id == NOCK_STRUCT);
}

static bool add_nested(filling *column, const nock_texts *texts, nock_error *err) {
    for (int i = 0; i < texts->count && !err->code; i++) {
        nock_bytes cell = nock_texts_get(texts, i);
        if (nock_is_null_word(column->flat.rules, cell)) cell = (nock_bytes){0};
        nock_json_cells_add(&column->nested, cell, err);
    }
    return !err->code;
}

static int64_t line_of_row(const nock_text_reader *text, const nock_text_block *block,
                           int64_t row) {
    nock_csv_groups groups;
    nock_csv_groups_init(&groups, text, block);
    int64_t line = block->first_line;
    for (nock_error ignored = {0}; groups.rows <= row && nock_csv_next_group(&groups, &ignored);)
        if (groups.rows > row)
            line = nock_csv_line_of(&groups, (int)(row - groups.rows + groups.count));
    nock_csv_groups_free(&groups);
    return line;
}

static nock_array *finish_nested(const nock_text_reader *text, const nock_text_block *block,
                                 filling *column, int64_t i, nock_error *err) {
    int64_t misfit = 0;
    nock_array *array =
        nock_json_cells_finish(&column->nested, column->flat.type, &text->limits, &misfit, err);
    if (!array)
        nock_text_locate_misfit(text, line_of_row(text, block, misfit), name_of(text, i), false,
                                err);
    return array;
}

static bool add(nock_csv_groups *groups, filling *column, int64_t i, nock_error *err) {
    const nock_text_reader *text = &groups->reader->text;
    const nock_csv_source *source = &groups->reader->sources[i];
    nock_texts texts;
    uint64_t nulls = nock_csv_values(groups, source->field, &texts, err);
    if (is_nested(column)) return add_nested(column, &texts, err);
    if (nock_text_column_add(&column->flat, &texts, nulls, err)) return !err->code;
    if (err->detail != NOCK_VALUE_DOES_NOT_FIT) return false;
    return nock_text_locate_misfit(text, nock_csv_line_of(groups, column->flat.misfit),
                                   name_of(text, i), source->is_inferred, err);
}

/* Each column has an arena of its own, so that keeping one does not keep the others. */
static nock_array *finish(const nock_text_reader *text, const nock_text_block *block,
                          filling *column, int64_t i, nock_error *err) {
    const nock_type *type = column->flat.type;
    if (is_nested(column)) return finish_nested(text, block, column, i, err);
    nock_arena *arena = nock_arena_new(nock_arena_room(1, 4), err);
    if (!arena) return NULL;
    nock_arena_hold(arena, &type->owner, err);
    nock_array *array = nock_text_column_finish(&column->flat, arena, err);
    if (!array) nock_arena_drop(arena);
    return array;
}

int64_t nock_csv_convert(const nock_text_reader *text, const nock_text_block *block,
                         nock_array **columns, nock_error *err) {
    const nock_csv_reader *reader = (const nock_csv_reader *)text;
    int64_t count = text->column_count;
    filling *fillings = nock_alloc_zeroed(count, sizeof *fillings, err);
    if (!fillings) return 0;
    int64_t most_rows = nock_min(block->lines, block->size / nock_max(reader->value_fields, 1));
    int64_t expected = nock_min(block->rows >= 0 ? block->rows : most_rows, block->row_limit);
    for (int64_t i = 0; i < count; i++) {
        const nock_csv_source *source = &reader->sources[i];
        fillings[i].flat =
            (nock_text_column){text->targets[i].plain,
                               &text->rules,
                               source->facts,
                               source->is_inferred && !block->is_surveyed,
                               .keeps_codes = text->choices[text->columns[i]].is_borrowed,
                               .expected = expected};
    }
    nock_csv_groups groups;
    nock_csv_groups_init(&groups, text, block);
    while (nock_csv_next_group(&groups, err))
        for (int64_t i = 0; i < count && add(&groups, &fillings[i], i, err);) i++;
    nock_csv_groups_free(&groups);
    for (int64_t i = 0; i < count; i++) {
        if (!err->code) columns[i] = finish(text, block, &fillings[i], i, err);
        nock_text_column_free(&fillings[i].flat);
        if (is_nested(&fillings[i])) nock_json_cells_free(&fillings[i].nested);
    }
    nock_free(fillings);
    return groups.rows;
}
