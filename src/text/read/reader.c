/* Opening a text reader, and settling the types of its columns. */
#include "text/read/blocks.h"

#include "base/names.h"
#include "compute/column_path.h"
#include "text/embedded_json.h"

#include <stdarg.h>
#include <stdio.h>

static void destroy(nock_owner *owner) {
    nock_text_reader *reader = (nock_text_reader *)owner;
    if (reader->format->release) reader->format->release(reader);
    if (reader->findings) reader->format->free_findings(reader->findings);
    for (int64_t i = 0; reader->choices && i < reader->names->type->field_count; i++)
        nock_type_release(reader->choices[i].type);
    nock_free(reader->choices);
    nock_free(reader->columns);
    nock_free(reader->targets);
    nock_arena_drop(reader->arena);
    nock_text_index *counted = atomic_load(&reader->counted);
    if (counted) nock_text_index_free(counted);
    nock_free(counted);
    nock_text_index_free(&reader->surveyed);
    nock_schema_release(reader->delivered);
    nock_schema_release(reader->names);
    nock_schema_release(reader->unrefined);
    nock_schema_release(reader->schema);
    nock_schema_release(reader->head.stored);
    nock_schema_release(reader->head.properties);
    nock_text_rules_free(&reader->rules);
    nock_window_close(&reader->window);
    nock_input_close(&reader->input);
    nock_free(reader);
}

void nock_text_notice(const nock_text_reader *reader, const char *format, ...) {
    if (!reader->notice || (reader->is_pooled && !reader->targets)) return;
    nock_error remark = {0};
    char text[2 * sizeof remark.message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    nock_fail(&remark, NOCK_INVALID, "%s", text);
    nock_input_blame(&reader->input, &remark);
    reader->notice(reader->notice_context, remark.message);
}

/* Among several inputs, one may settle what another leaves in doubt. So doubts are told for all of
 * them together, which leaves no line to name. */
bool nock_text_explain(const nock_text_reader *reader, nock_text_facts facts, char *words,
                       size_t room) {
    bool is_doubt =
        nock_numbers_are_ambiguous(facts.traits) || nock_dates_are_ambiguous(facts.traits);
    if (is_doubt ? reader->is_provisional : reader->is_pooled) return false;
    for (int k = 0; reader->is_pooled && k < NOCK_FAMILIES; k++)
        facts.firsts[k].line = -!!facts.firsts[k].line;
    if (reader->is_pooled) facts.doubtful.line = -!!facts.doubtful.line;
    return nock_text_facts_explain(&facts, words, room);
}

bool nock_text_locate_misfit(const nock_text_reader *reader, int64_t line, const char *column,
                             bool is_inferred, nock_error *err) {
    if (is_inferred && err->detail == NOCK_VALUE_DOES_NOT_FIT) {
        nock_error cause = *err;
        char rows[48] = "16 MB";
        if (reader->sample_rows < INT64_MAX)
            snprintf(rows, sizeof rows, "%lld rows", (long long)reader->sample_rows);
        nock_error_clear(err);
        if (reader->fits_all)
            nock_fail(err, NOCK_INPUT_CHANGED, "%s; the file changed while it was read",
                      cause.message);
        nock_fail(err, NOCK_VALUE_DOES_NOT_FIT,
                  "%s. The first %s decided the type; give another with --type", cause.message,
                  rows);
    }
    return nock_error_prefix(err, "line %lld, column %.100s", (long long)line, column);
}

/* A choice that names no whole column, or is no type, is left to the adapters behind the reader,
 * which also report its faults. */
static void note_choice(nock_text_reader *reader, nock_type_choice choice, nock_error *err) {
    nock_error reason = {0};
    nock_column_path path;
    if (choice.type && nock_column_path_find(reader->names, choice.column, true, &path, &reason) &&
        path.depth == 1) {
        nock_text_choice *noted = &reader->choices[path.steps[0]];
        nock_type_release(noted->type);
        noted->is_borrowed = false;
        noted->wants_decimal = nock_equal_ignoring_case(choice.type, "decimal");
        noted->type = nock_type_parse(choice.type, &reason);
    }
    if (reason.code == NOCK_NO_MEMORY && !err->code) *err = reason;
}

/* The schema is how the text is parsed, so other choices convert from it as they do for any file.
 */
static bool note_choices(nock_text_reader *reader, const nock_type_choice *types,
                         nock_text_hints hints, nock_error *err) {
    const nock_schema *hinted = hints.types;
    if (err->code) return false;
    reader->names = nock_schema_retain(reader->head.stored);
    const nock_type *row = reader->names->type;
    if (!(reader->choices = nock_alloc_zeroed(row->field_count, sizeof *reader->choices, err)))
        return false;
    for (int64_t i = 0; i < row->field_count; i++) {
        int64_t at =
            hinted ? nock_schema_lookup(hinted, nock_field_name(&row->fields[i]), NULL) : -1;
        if (reader->schema)
            reader->choices[i].type = nock_type_retain(row->fields[i].type);
        else if (at >= 0)
            reader->choices[i] = (nock_text_choice){nock_type_retain(hinted->type->fields[at].type),
                                                    .is_borrowed = hints.are_borrowed};
    }
    for (; !reader->schema && types && types->column; types++) note_choice(reader, *types, err);
    return !err->code;
}

/* Makes the stored schema that of `inferred` with the types that are given. */
static bool store_types(nock_text_reader *reader, const nock_schema *inferred, nock_error *err) {
    if (err->code) return false;
    int64_t count = inferred->type->field_count;
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    if (!fields) return false;
    for (int64_t i = 0; i < count; i++) {
        fields[i] = inferred->type->fields[i];
        if (!reader->choices[i].type) continue;
        fields[i].type = reader->choices[i].type;
        if (!nock_type_is_json(fields[i].type)) fields[i].metadata = (nock_metadata){0};
    }
    nock_schema *stored = nock_schema_of_fields(fields, count, inferred->metadata, err);
    nock_free(fields);
    if (!stored) return false;
    nock_schema_release(reader->head.stored);
    reader->head.stored = stored;
    return true;
}

static nock_schema *infer(nock_text_reader *reader, nock_error *err) {
    const nock_text_format *format = reader->format;
    bool is_known =
        reader->is_pooled || (reader->names && format->is_settled && format->is_settled(reader));
    reader->fits_all = is_known && (!reader->is_pooled || reader->sample_rows == INT64_MAX);
    if (!is_known) nock_text_survey(reader, err);
    reader->is_inferred = true;
    return err->code ? NULL : format->settle(reader, err);
}

static void check_options(const nock_read_options *options, nock_error *err) {
    if (options->zero_copy)
        nock_fail(err, NOCK_MISUSE,
                  "text has to be parsed into new buffers, which zero_copy forbids");
    if (options->follow)
        nock_fail(err, NOCK_UNSUPPORTED,
                  "only Arrow can be followed while it is written; send text through a pipe");
    if (options->text && options->text->sample_rows < 0)
        nock_fail(err, NOCK_MISUSE, "the number of sample rows is negative");
}

static void pass_byte_order_mark(nock_text_reader *reader, nock_error *err) {
    nock_bytes start = nock_text_peek(reader, 1, 3, err);
    if (!start.size || (uint8_t)*start.data < 0xEF) return;
    start = nock_text_peek(reader, 3, 3, err);
    if (nock_bytes_equal(start, nock_string("\xEF\xBB\xBF"))) {
        nock_text_pass(reader, 3);
        reader->surveyed.rest.line_start = 3;
    } else if (start.size >= 2 &&
               (!memcmp(start.data, "\xFF\xFE", 2) || !memcmp(start.data, "\xFE\xFF", 2))) {
        nock_fail(err, NOCK_INVALID_UTF8, "line 1: the text is UTF-16; give --encoding utf-16");
    }
}

/* Takes over the input and the window on it. */
static void adopt(nock_text_reader *reader, nock_window *start, const nock_read_options *options) {
    nock_owner_init(&reader->head.owner, destroy);
    reader->input = *start->input;
    reader->window = *start;
    reader->head.input = reader->window.input = &reader->input;
    reader->task_group = nock_task_group_of(options->threads);
    reader->head.task_group = &reader->task_group;
    reader->head.is_seekable = reader->input.size >= 0;
    reader->limits = nock_limits_resolve(&options->limits);
    reader->schema = nock_schema_retain(options->schema);
    reader->block_size = NOCK_TEXT_BLOCK;
    int64_t sample_rows = options->text ? options->text->sample_rows : 0;
    reader->sample_rows = sample_rows > 0 ? sample_rows : INT64_MAX;
    reader->is_hasty = !nock_input_can_rewind(&reader->input) && (sample_rows || reader->schema);
    reader->surveyed.rest.line = 1;
    reader->notice = options->notice;
    reader->notice_context = options->notice_context;
}

static bool read_start(nock_text_reader *reader, const nock_read_options *options,
                       nock_text_hints hints, nock_error *err) {
    check_options(options, err);
    if (!nock_text_rules_init(&reader->rules, options->text, err)) return false;
    reader->rules.round = options->round;
    if (reader->input.size >= 0) nock_input_map(&reader->input, reader->input.size, err);
    pass_byte_order_mark(reader, err);
    if (err->code || !reader->format->start(reader, options, err)) return false;
    if (nock_text_block_size_for_tests) reader->block_size = nock_text_block_size_for_tests;
    reader->first_row_offset = reader->surveyed.rest.offset;
    if (hints.pool) reader->format->merge(&reader->findings, hints.pool, err);
    if (reader->schema) {
        reader->head.stored = nock_schema_retain(reader->schema);
        reader->is_inferred = reader->fits_all = true;
    } else if (!reader->head.stored && !err->code) {
        reader->head.stored = infer(reader, err);
    }
    return note_choices(reader, options->types, hints, err) &&
           (reader->schema || store_types(reader, reader->names, err));
}

nock_file_reader *nock_text_reader_open(const nock_text_format *format, nock_window *start,
                                        const nock_read_options *options, nock_text_hints hints,
                                        nock_error *err) {
    nock_text_reader *reader = nock_alloc_zeroed(1, format->reader_size, err);
    if (!reader) {
        nock_window_close(start);
        nock_input_close(start->input);
        return NULL;
    }
    reader->format = format;
    adopt(reader, start, options);
    reader->is_pooled = hints.pool != NULL;
    reader->is_provisional = hints.is_provisional;
    if (hints.is_explained) reader->notice = NULL;
    if (read_start(reader, options, hints, err)) return &reader->head;
    nock_owner_release(&reader->head.owner);
    return NULL;
}

static void set_targets(nock_text_reader *reader, bool is_all, nock_error *err) {
    const nock_schema *stored = reader->head.stored;
    int64_t count = reader->column_count;
    reader->arena = nock_arena_new(256, err);
    reader->targets = nock_alloc_zeroed(count, sizeof *reader->targets, err);
    nock_field *fields = nock_alloc_zeroed(count, sizeof *fields, err);
    for (int64_t i = 0; i < count && !err->code; i++) {
        fields[i] = stored->type->fields[reader->columns[i]];
        if (!nock_text_target_init(&reader->targets[i], fields[i].type, reader->arena, err))
            nock_error_prefix(err, "column %.100s", fields[i].name);
    }
    if (!err->code)
        reader->delivered = is_all ? nock_schema_retain(stored)
                                   : nock_schema_of_fields(fields, count, stored->metadata, err);
    nock_free(fields);
}

const nock_schema *nock_text_reader_select(nock_file_reader *file, const int64_t *columns,
                                           int64_t count, nock_error *err) {
    nock_text_reader *reader = (nock_text_reader *)file;
    if (!columns) count = file->stored->type->field_count;
    if (!(reader->columns = nock_alloc_zeroed(count, sizeof *columns, err))) return NULL;
    reader->column_count = count;
    for (int64_t i = 0; i < count; i++) reader->columns[i] = columns ? columns[i] : i;
    if (!reader->is_inferred) {
        nock_schema *inferred = infer(reader, err);
        /* Whoever looked at the stored schema before may still be using it. */
        reader->unrefined = nock_schema_retain(file->stored);
        store_types(reader, inferred, err);
        nock_schema_release(inferred);
    }
    if (!err->code) set_targets(reader, !columns, err);
    if (!err->code && reader->format->prepare) reader->format->prepare(reader, err);
    if (!err->code && reader->batch_rows) nock_text_split_blocks(reader, err);
    reader->notice = NULL;
    return err->code ? NULL : reader->delivered;
}
