#include "json/read/reader.h"

#include "text/keys.h"
#include "json/read/columns.h"
#include "json/read/rows.h"

#include <stdio.h>

typedef struct json_reader {
    nock_text_reader text;
    bool in_array;
    const nock_type_choice *choices; /* the option, which lasts while the reader is opened */
    int64_t *suffixes;               /* of the stored columns' keys */
    int64_t *places;                 /* where each stored column is first delivered, or -1 */
} json_reader;

enum { PEEK = 4096 };

static void skip_lines(nock_text_reader *reader, int64_t count, nock_error *err) {
    for (nock_bytes next; count > 0 && (next = nock_text_peek(reader, 1, PEEK, err)).size;) {
        int64_t at = 0;
        while (at < next.size && next.data[at] != '\n' && next.data[at] != '\r') at++;
        count -= at < next.size;
        nock_text_pass(reader, at + (at < next.size));
    }
    if (count > 0) nock_text_notice(reader, "no row is left behind the lines of --skip");
}

static void size_blocks(nock_text_reader *reader, nock_error *err) {
    enum { FEW = 32, SAMPLE = 256 << 10, BYTES_PER_COLUMN = 2 << 10 };
    int64_t columns = nock_json_count_members(nock_text_peek(reader, 1, PEEK, err));
    if (columns > FEW) columns = nock_json_count_members(nock_text_peek(reader, 1, SAMPLE, err));
    reader->block_size = nock_text_block_size_for(columns, BYTES_PER_COLUMN);
}

static bool start(nock_text_reader *reader, const nock_read_options *options, nock_error *err) {
    json_reader *self = (json_reader *)reader;
    self->choices = options->types;
    if (options->text) skip_lines(reader, options->text->skip, err);
    for (nock_bytes next; (next = nock_text_peek(reader, 1, PEEK, err)).size;) {
        int64_t at = 0;
        while (at < next.size && nock_json_separates_rows(next.data[at])) at++;
        self->in_array = at < next.size && next.data[at] == '[';
        nock_text_pass(reader, at + self->in_array);
        if (at < next.size) break;
    }
    if (!reader->is_hasty) size_blocks(reader, err);
    nock_pair rows = {nock_string("rows"),
                      nock_string(self->in_array ? "in an array" : "one object after another")};
    reader->head.properties = nock_schema_of_fields(NULL, 0, (nock_metadata){&rows, 1}, err);
    return !err->code;
}

static int64_t cut(const nock_text_reader *reader, const char *text, int64_t size) {
    return nock_json_cut(text, size, ((const json_reader *)reader)->in_array);
}

static int64_t survey(const nock_text_reader *reader, const nock_text_block *block, void **findings,
                      nock_error *err) {
    const json_reader *self = (const json_reader *)reader;
    return nock_json_survey(reader, block, self->in_array, self->choices, findings, err);
}

/* A lone object */

static const nock_shape *member_of(const nock_shape *object, const char *name,
                                   nock_shape_kind kind) {
    const nock_shape *member = nock_json_keys_find(&object->members, nock_string(name));
    return member && member->counts[kind] ? member : NULL;
}

/* Whether the object has members, and each is of this kind. */
static bool holds_only(const nock_shape *object, nock_shape_kind kind) {
    for (int64_t i = 0; i < nock_json_key_count(&object->members); i++)
        if (!((const nock_shape *)nock_json_key_at(&object->members, i))->counts[kind])
            return false;
    return nock_json_key_count(&object->members) > 0;
}

static bool starts_at_zero(const nock_shape *object) {
    return nock_json_key_count(&object->members) &&
           !strcmp(((const nock_shape *)nock_json_key_at(&object->members, 0))->key.name.data, "0");
}

/* The `orient` in which pandas would have written this object, or NULL. */
static const char *pandas_orient(const nock_shape *object) {
    const nock_shape *data = member_of(object, "data", NOCK_SHAPE_ARRAY);
    if (data && data->elements && data->elements->counts[NOCK_SHAPE_ARRAY] &&
        member_of(object, "columns", NOCK_SHAPE_ARRAY))
        return "split";
    if (!holds_only(object, NOCK_SHAPE_OBJECT)) return NULL;
    const nock_shape *first = nock_json_key_at(&object->members, 0);
    return starts_at_zero(object)                   ? "index"
           : starts_at_zero(first) || first->is_map ? "columns"
                                                    : NULL;
}

static void check_lone_object(const nock_text_reader *reader, const nock_shape *object,
                              nock_error *err) {
    const char *orient = pandas_orient(object);
    if (orient) {
        nock_fail(err, NOCK_AMBIGUOUS_TEXT,
                  "this is one object that holds a table as pandas writes it with orient=\"%s\"; "
                  "write it with orient=\"records\", or give --from jsonl to read it as one row",
                  orient);
        return;
    }
    for (int64_t i = 0; i < nock_json_key_count(&object->members); i++) {
        const nock_shape *member = nock_json_key_at(&object->members, i);
        if (!member->elements || !member->elements->counts[NOCK_SHAPE_OBJECT]) continue;
        nock_text_notice(reader,
                         "this is one object, so the table has one row; if the rows are those in "
                         "\"%.60s\", take them out with jq '.[\"%.60s\"]'",
                         member->key.name.data, member->key.name.data);
        return;
    }
    if (holds_only(object, NOCK_SHAPE_ARRAY))
        nock_text_notice(reader, "this is one object of arrays, so the table has one row of lists; "
                                 "for more rows, write an object for each");
    else if (holds_only(object, NOCK_SHAPE_OBJECT))
        nock_text_notice(reader,
                         "this is one object of objects, so the table has one row; if those "
                         "are the rows, take them out with jq '.[]'");
}

static nock_schema *settle(nock_text_reader *reader, nock_error *err) {
    json_reader *self = (json_reader *)reader;
    const nock_shapes *shapes = reader->findings;
    if (shapes && reader->format == &nock_json_format && !self->in_array &&
        shapes->row.counts[NOCK_SHAPE_OBJECT] == 1 && reader->surveyed.rest.is_end &&
        reader->fits_all)
        check_lone_object(reader, &shapes->row, err);
    return err->code ? NULL : nock_shapes_schema(reader, self->choices, err);
}

/* Converting */

/* The shape from which a delivered column's type was inferred, or NULL. */
static const nock_shape *shape_of(const nock_text_reader *reader, int64_t stored) {
    const nock_shapes *shapes = reader->findings;
    if (!shapes || reader->schema || reader->choices[stored].type ||
        reader->choices[stored].wants_decimal)
        return NULL;
    return nock_json_keys_find(&shapes->row.members,
                               nock_field_name(&reader->head.stored->type->fields[stored]));
}

/* A missing key takes room in its column and none in the text, so the size of a block does not
 * bound that of its batch. Narrow rows are not worth counting. */
static void limit_rows(nock_text_reader *reader) {
    enum { NARROW_ROW = 256 };
    double row_bytes = 0;
    for (int64_t i = 0; i < reader->column_count; i++)
        row_bytes +=
            nock_json_slot_bytes(reader->targets[i].plain, shape_of(reader, reader->columns[i]));
    if (row_bytes > NARROW_ROW) reader->batch_rows = 1 + (int64_t)(NOCK_TEXT_BATCH / row_bytes);
}

static bool prepare(nock_text_reader *reader, nock_error *err) {
    json_reader *self = (json_reader *)reader;
    const nock_type *row = reader->head.stored->type;
    self->suffixes = nock_key_suffixes(row, err);
    if (!(self->places = nock_alloc_zeroed(row->field_count, sizeof *self->places, err)))
        return false;
    for (int64_t i = 0; i < row->field_count; i++) self->places[i] = -1;
    for (int64_t i = reader->column_count; i--;) self->places[reader->columns[i]] = i;
    limit_rows(reader);
    /* The doubts that remain of several inputs can be told only now. */
    if (reader->is_pooled && reader->notice && !reader->schema)
        nock_schema_release(nock_shapes_schema(reader, NULL, err));
    return !err->code;
}

static void release(nock_text_reader *reader) {
    nock_free(((json_reader *)reader)->suffixes);
    nock_free(((json_reader *)reader)->places);
}

static bool add_columns(const json_reader *self, nock_json_filler *filler, int64_t rows) {
    const nock_text_reader *reader = &self->text;
    const nock_type *row = reader->head.stored->type;
    nock_error *err = filler->walk.err;
    nock_vector key = {0};
    filler->root.is_inferred = !reader->schema;
    for (int64_t i = 0; i < row->field_count && !err->code; i++) {
        key.size = 0;
        if (!nock_key_text(row, self->suffixes, i, &key, err)) break;
        nock_bytes name = {(const char *)key.data, key.size};
        nock_field field = row->fields[i];
        bool is_wanted = self->places[i] >= 0;
        if (is_wanted) field.type = reader->targets[self->places[i]].plain;
        filler->keeps_codes = reader->choices[i].is_borrowed;
        nock_json_add_column(filler, &filler->root, name, is_wanted ? &field : NULL,
                             is_wanted ? shape_of(reader, i) : NULL, rows);
    }
    nock_vector_free(&key);
    return !err->code;
}

static bool finish_columns(const json_reader *self, nock_json_filler *filler, int64_t rows,
                           nock_array **columns) {
    for (int64_t i = 0; i < self->text.column_count; i++) {
        int64_t stored = self->text.columns[i], first = self->places[stored];
        columns[i] = first < i
                         ? nock_array_retain(columns[first])
                         : nock_json_column_finish(
                               filler, nock_json_key_at(&filler->root.children, stored), rows);
        if (!columns[i]) return false;
    }
    return true;
}

static void locate_error(const json_reader *self, nock_json_filler *filler,
                         const nock_text_block *block) {
    enum { LONG_LINE = 1000 };
    nock_json_walk *walk = &filler->walk;
    if (nock_json_explain_malformed(walk, block, self->in_array) || !walk->error_at) return;
    if (!filler->misfit) {
        nock_json_locate(block, walk->error_at, walk->err);
        return;
    }
    nock_json_path path = nock_json_column_path(filler->misfit);
    long long byte = nock_text_block_column(block, walk->error_at);
    char column[sizeof path.text + 40];
    (void)snprintf(column, sizeof column, byte > LONG_LINE ? "%s (at byte %lld)" : "%s", path.text,
                   byte);
    nock_text_locate_misfit(&self->text, nock_text_block_line(block, walk->error_at), column,
                            filler->misfit->is_inferred, walk->err);
}

static int64_t convert(const nock_text_reader *reader, const nock_text_block *block,
                       nock_array **columns, nock_error *err) {
    const json_reader *self = (const json_reader *)reader;
    nock_json_filler filler;
    nock_json_filler_start(&filler, (nock_bytes){block->text, block->size}, &reader->limits, err);
    filler.rules =
        (nock_text_rules){.date_format = reader->rules.date_format, .round = reader->rules.round};
    filler.walk.rules = &reader->rules;
    filler.allows_embedding = true;
    filler.is_guessed = !block->is_surveyed;
    int64_t rows = -1;
    if (add_columns(self, &filler, nock_min(block->rows < 0 ? 0 : block->rows, block->row_limit)))
        rows = nock_json_fill_rows(&filler, block, self->in_array);
    if (rows < 0 || !finish_columns(self, &filler, rows, columns))
        locate_error(self, &filler, block);
    nock_json_filler_free(&filler);
    return rows;
}

#define FORMAT(advice)                                                                             \
    {                                                                                              \
        NOCK_TEXT_READER_METHODS, .reader_size = sizeof(json_reader), .start = start, .cut = cut,  \
                                  .cut_rows = nock_json_cut_rows, .long_row_advice = (advice),     \
                                  .survey = survey, .convert = convert,                            \
                                  .merge = nock_shapes_merge, .free_findings = nock_shapes_free,   \
                                  .settle = settle, .prepare = prepare, .release = release         \
    }

const nock_text_format nock_json_format =
    FORMAT("a bracket may not be closed, or the rows may lie within one object, which jq can take "
           "them out of");
const nock_text_format nock_json_lines_format = FORMAT("a bracket may not be closed");
