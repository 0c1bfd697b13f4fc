/* diff: opening the two inputs, and the order of the work. */
#include "diff.h"

#include "commands.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEFAULT_EXAMPLES = 3 };

/* Gives the columns their simple types, with decimals as decimals. An adapter does it, and not the
 * reader, for which the way a file was written decides whether text is a categorical. */
static void simplify(cli_input *in, const settings *s, nock_error *err) {
    nock_format *format = nock_format_create(in->schema, err);
    nock_format_simplify(format, err);
    int64_t columns = nock_format_column_count(format), count = 0;
    nock_type_choice *types = allocate((size_t)columns + 1, sizeof *types);
    phrase *positions = allocate((size_t)columns, sizeof *positions);
    for (int64_t i = 0; i < columns; i++) {
        if (!nock_format_is_undeclared(format, i)) continue;
        const char *name = nock_format_field(format, i)->name;
        int64_t namesakes = 0;
        nock_schema_lookup(nock_format_stored_schema(format), nock_string(name), &namesakes);
        if (namesakes != 1) { /* a choice needs a name of its own, so the position becomes that */
            snprintf(positions[i].text, sizeof positions[i].text, "#%" PRId64, i);
            name = positions[i].text;
            input_adapt(in, nock_stream_rename(in->stream, name, name, err));
        }
        types[count++] = (nock_type_choice){name, "decimal"};
    }
    nock_convert_options options = {
        .simple = true, .types = types, .threads = s->read.threads, .limits = s->read.limits};
    input_adapt(in, nock_stream_convert(in->stream, &options, err));
    free(positions);
    free(types);
    nock_format_release(format);
}

/* Text has no types of its own, so it is opened again once those of the other file are known. */
static void retype_text(comparison *c, int side, const settings *s, const settings *as_stored,
                        nock_error *err) {
    if (err->code || !input_text_type(s, s->files[side]) || input_text_type(s, s->files[!side]) ||
        !can_open_twice(s, &s->files[side], 1))
        return;
    settings typed = *as_stored;
    typed.beside = before_renaming(c->sides[!side].in.schema, s, c->sides[side].in.schema, err);
    typed.read.notice = NULL;
    input_close(&c->sides[side].in);
    input_open(&c->sides[side].in, &typed, &s->files[side], 1, err);
    nock_schema_release(typed.beside);
}

static void open_sides(comparison *c, const settings *s, nock_error *err) {
    settings as_stored = *s;
    as_stored.read.simple = false;
    as_stored.dropped_count = as_stored.rename_count = 0;
    nock_schema *schemas[2];
    for (int side = 0; side < 2; side++) {
        diff_cursor *cursor = &c->sides[side];
        if (!s->read.where)
            cursor->row =
                s->rows.start < 0 ? resolved_rows(s, &s->files[side], 1, err).start : s->rows.start;
        input_open(&cursor->in, &as_stored, &s->files[side], 1, err);
    }
    for (int side = 0; side < 2; side++) {
        retype_text(c, side, s, &as_stored, err);
        c->sides[side].in.quiet = side;
        schemas[side] = nock_schema_retain(c->sides[side].in.schema);
    }
    if (!err->code)
        nock_stream_check_scales(c->sides[0].in.stream, c->sides[1].in.stream, s->dropped, err);
    for (int side = 0; side < 2; side++) {
        input_reshape(&c->sides[side].in, s, schemas[!side], err);
        if (s->read.simple && !err->code) simplify(&c->sides[side].in, s, err);
    }
    for (int side = 0; side < 2; side++) nock_schema_release(schemas[side]);
}

int run_diff(settings *s) {
    nock_error err = {0};
    comparison c = {.settings = s, .most_examples = s->count < 0 ? DEFAULT_EXAMPLES : s->count};
    open_sides(&c, s, &err);
    c.column_count = nock_schema_field_count(c.sides[0].in.schema);
    c.columns = allocate((size_t)c.column_count, sizeof *c.columns);
    if (!err.code) compare_schemas(&c, &err);
    compare_rows(&c, &err);
    if (!err.code) print_row_findings(&c, &err);
    free_row_findings(&c);
    for (int64_t i = 0; i < c.column_count; i++) nock_type_release(c.columns[i].common);
    free(c.columns);
    for (int side = 0; side < 2; side++) input_close(&c.sides[side].in);
    return report(&err) ? STATUS_USAGE : c.differs;
}
