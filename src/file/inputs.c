/* Several inputs read as one table. A file is opened once for its schema and again for its rows, so
 * any number of files takes two descriptors. */
#include "array/arena.h"
#include "file/inputs_names.h"
#include "file/inputs_options.h"
#include "file/partitions.h"
#include "file/reading_columns.h"
#include "file/survey_input.h"
#include "file/text_beside.h"
#include "os/folder.h"
#include "os/path_kind.h"
#include "stream/chain.h"
#include "stream/scales.h"
#include "type/join.h"
#include "type/meaning.h"

#include <nock/folder.h>
#include <nock/reshape.h>

typedef struct input {
    nock_source source;  /* with a name of its own, and without `release` once that is handed on */
    nock_reader *reader; /* while it is open */
    nock_schema *types;  /* of text: the columns that take the types of other inputs, or NULL */
    int64_t position;    /* among all that were given, the blank ones too */
    bool can_reopen;
    bool is_surveyed; /* it is open only for its findings, and may lack a key that others have */
    bool is_pooled;   /* it is text, and its findings are in the pool */
    bool is_joined;   /* its schema has gone into that of the chain */
} input;

typedef struct inputs {
    nock_chain chain;
    nock_arena *arena; /* holds this, and the text that the options point to */
    nock_read_options options;
    nock_condition *condition; /* may be NULL; once there is a filter, that owns it */
    nock_row_filter *filter;
    bool may_lack;           /* an input need not have every column that the options name */
    const char **columns;    /* those of the options */
    nock_type_choice *types; /* likewise */
    const char **dropped;    /* the columns to leave out once the rows are joined, or NULL */
    const char **skipped;    /* those that are not read at all, or NULL */
    int64_t unseen;          /* how many of them, at the start, no input has had so far */
    nock_schema *first_stored;
    nock_batch *partitions; /* a row for each input, or NULL */
    nock_text_pool pool;
    nock_scales scales;
    nock_joining joining;
    nock_schema *footer;
    nock_stream *stream; /* of the input before `next` */
    nock_row_range rows; /* counted from the first row of input `first` */
    bool is_cut_later;   /* a range of the joined rows is kept */
    int64_t first, next, count;
    input *list; /* the items of `sources` */
    nock_vector sources;
} inputs;

static bool is_path(nock_source source) {
    return (source.kind == NOCK_IO_PATH || source.kind == NOCK_IO_MAPPED) && source.name;
}

static bool can_open_twice(nock_source source) {
    return is_path(source) && !source.release && nock_path_kind_of(source.name) == NOCK_PATH_FILE;
}

bool nock_source_is_folder(nock_source source) {
    return is_path(source) && nock_os_is_folder(source.name, &(nock_folder_id){0});
}

static void copy_options(inputs *self, nock_error *err) {
    nock_read_options *options = &self->options;
    options->types = self->types = nock_keep_choices(self->arena, options->types, err);
    options->columns = self->columns = nock_keep_texts(self->arena, options->columns, NULL, err);
    options->file_type = nock_keep_text(self->arena, options->file_type, err);
    options->text = nock_keep_text_options(self->arena, options->text, err);
    nock_schema_retain(options->schema);
    self->options.rows = NULL;
    self->condition = nock_reading_condition(&self->options, err);
    self->options.where = NULL;
    nock_chain_options *chaining = &self->joining.options;
    self->dropped = nock_keep_texts(self->arena, chaining->drop_columns, NULL, err);
    self->options.drop_metadata = chaining->drop_metadata =
        nock_keep_texts(self->arena, chaining->drop_metadata, self->options.drop_metadata, err);
}

static void close_input(input *in) {
    nock_reader_release(in->reader);
    in->reader = NULL;
}

static void release(nock_chain *chain) {
    inputs *self = (inputs *)chain;
    nock_stream_release(self->stream);
    for (int64_t i = 0; i < self->count; i++) {
        input *in = &self->list[i];
        close_input(in);
        nock_schema_release(in->types);
        if (in->source.release) in->source.release(in->source.context);
    }
    nock_schema_release(self->options.schema);
    nock_text_pool_free(&self->pool);
    nock_batch_release(self->partitions);
    nock_schema_release(self->footer);
    nock_schema_release(self->first_stored);
    nock_survey_release(chain->survey);
    if (!self->filter) nock_condition_free(self->condition);
    nock_row_filter_release(self->filter);
    nock_joining_free(&self->joining);
    nock_vector_free(&self->sources);
    nock_arena_drop(self->arena);
}

static bool blame_misfit(const inputs *self, const input *in, nock_error *err) {
    const char *first = self->list[0].source.name;
    if (in->source.name && in - self->list > 1 && err->detail != NOCK_METADATA_DIFFERS)
        return nock_error_prefix(err, "%s has another schema than the inputs before it",
                                 in->source.name);
    if (first && in->source.name)
        return nock_error_prefix(
            err, "%s has %s than %s", in->source.name,
            err->detail == NOCK_METADATA_DIFFERS ? "other metadata" : "another schema", first);
    return nock_error_prefix(err, "input %lld does not fit those before it",
                             (long long)in->position);
}

/* Returns whether the name is still a position. */
static bool settle_name(inputs *self, const char **name, nock_error *err) {
    if (err->code) return false;
    *name = nock_name_in_first(self->first_stored, *name, self->arena, err);
    return nock_name_is_position(self->first_stored, *name);
}

/* Moves the dropped columns that need not be read to `skipped`. That takes names which are those of
 * whole columns, as positions change with it. */
static void settle_dropped(inputs *self, nock_error *err) {
    if (!self->dropped || self->columns || self->options.format) return;
    bool has_positions = false;
    for (const char **name = self->dropped; *name; name++)
        has_positions |=
            settle_name(self, name, err) ||
            (**name == '#' && nock_schema_lookup(self->first_stored, nock_string(*name), NULL) < 0);
    if (has_positions || !(self->skipped = nock_keep_texts(self->arena, self->dropped, NULL, err)))
        return;
    const char **late = self->dropped, **early = self->skipped;
    for (const char **name = self->dropped; *name; name++) {
        int64_t namesakes = 0;
        nock_schema_lookup(self->first_stored, nock_string(*name), &namesakes);
        *(namesakes > 1 || nock_name_is_tested(self->condition, *name) ? late++ : early++) = *name;
    }
    *late = *early = NULL;
    self->unseen = early - self->skipped;
}

static void note_skipped(inputs *self, const nock_schema *stored) {
    for (int64_t i = self->unseen - 1; i >= 0; i--) {
        const char *name = self->skipped[i];
        if (nock_schema_lookup(stored, nock_string(name), NULL) < 0) continue;
        self->skipped[i] = self->skipped[--self->unseen];
        self->skipped[self->unseen] = name;
    }
}

/* Gives the positions in the options the names that they have in the first input. */
static void settle_names(inputs *self, const nock_schema *first, nock_error *err) {
    self->first_stored = nock_schema_retain(first);
    self->may_lack = self->joining.options.unify;
    for (const char **name = self->columns; name && *name; name++)
        if (settle_name(self, name, err)) self->may_lack = false;
    for (nock_type_choice *choice = self->types; choice && choice->column; choice++)
        settle_name(self, &choice->column, err);
    settle_dropped(self, err);
}

static void check_positions(const inputs *self, const input *in, nock_error *err) {
    const nock_schema *stored = nock_reader_stored_schema(in->reader);
    for (const char **name = self->columns; name && *name; name++)
        nock_name_check_position(self->first_stored, stored, *name, err);
    for (const nock_type_choice *choice = self->types; choice && choice->column; choice++)
        nock_name_check_position(self->first_stored, stored, choice->column, err);
    if (err->code) blame_misfit(self, in, err);
}

static bool open_input(inputs *self, input *in, nock_error *err) {
    self->pool.types = in->types;
    self->pool.is_filling = in->is_surveyed;
    const nock_text_pool *pool = in->is_pooled || in->is_surveyed ? &self->pool : NULL;
    nock_reader *reader = in->reader = nock_reader_open_part(in->source, &self->options, pool, err);
    in->source.release = NULL;
    self->pool.is_explained |= in->is_pooled;
    if (!reader) return false;
    if (self->partitions)
        reader->partition =
            nock_partition_create(self->partitions, in - self->list, reader->file, err);
    if (self->first_stored)
        check_positions(self, in, err);
    else
        settle_names(self, nock_reader_stored_schema(reader), err);
    note_skipped(self, nock_reader_stored_schema(reader));
    if (!err->code &&
        nock_reader_choose(reader, &self->options, self->condition,
                           self->may_lack || in->is_surveyed, self->skipped, err) &&
        (self->types || self->options.format))
        nock_scales_add(&self->scales, reader->read->type, reader->schema->type,
                        in->source.name ? in->source.name : "an input without a name", self->arena,
                        err);
    if (err->code) close_input(in);
    return !err->code;
}

/* A file may have changed since its schema was joined. */
static nock_reader *reader_of(inputs *self, input *in, nock_error *err) {
    if (!in->reader && open_input(self, in, err)) {
        if (!nock_joining_check(&self->joining, in->reader->schema, in->is_joined, err))
            blame_misfit(self, in, err);
    }
    return err->code ? NULL : in->reader;
}

static bool join_footer(inputs *self, const nock_reader *reader, nock_error *err) {
    nock_schema *own = nock_footer_to_pass_on(nock_reader_footer_metadata(reader), err);
    nock_joining footers = {.options = self->joining.options, .schema = self->footer};
    footers.left_out = self->joining.left_out;
    nock_joining_add(&footers, own, err);
    self->joining.left_out = footers.left_out;
    self->chain.supply.footer = self->footer = footers.schema;
    nock_schema_release(own);
    return !err->code;
}

/* Whether a value is a number or text can depend on another file, so all are surveyed first. */
static void pool_text(inputs *self, nock_error *err) {
    if (err->code || self->options.schema || (self->count == 1 && !self->joining.options.beside))
        return;
    for (input *in = self->list; in < self->list + self->count && !err->code; in++) {
        if (!nock_source_text_type(in->source, &self->options) || !can_open_twice(in->source))
            continue;
        /* Positions among the options' names are those of the first input. */
        if (!self->first_stored && in != self->list) open_input(self, self->list, err);
        in->is_surveyed = true;
        if (!err->code && open_input(self, in, err) && in->reader->type->is_text)
            in->is_pooled = nock_text_pool_add(&self->pool, in->reader->file, err);
        in->is_surveyed = false;
        close_input(in);
    }
}

/* Gives text the types of the other inputs, where those that were inferred do not meet them. */
static void type_text_like_others(inputs *self, nock_error *err) {
    if (!self->pool.entries.size || self->options.format) return;
    nock_schema *stored = nock_schema_retain(self->joining.options.beside);
    input *end = self->list + self->count;
    for (input *in = self->list; in < end && !err->code; in++) {
        if (in->is_pooled || (!in->reader && !can_open_twice(in->source))) continue;
        if ((in->reader || open_input(self, in, err)) && !in->reader->type->is_text)
            nock_stored_types_add(&stored, in->reader->schema, err);
        if (in != self->list) close_input(in);
    }
    for (input *in = self->list; stored && in < end && !err->code; in++) {
        if (!in->is_pooled || !open_input(self, in, err)) continue;
        in->types = nock_types_beside(in->reader->schema, stored, err);
        close_input(in);
    }
    nock_schema_release(stored);
}

/* One program may fill named pipes one after another, so each is opened only in its turn. */
static void join_schemas(inputs *self, nock_error *err) {
    for (int64_t i = 0; i < self->count && !err->code; i++) {
        input *in = &self->list[i];
        nock_path_kind kind =
            is_path(in->source) ? nock_path_kind_of(in->source.name) : NOCK_PATH_OTHER;
        in->can_reopen = kind == NOCK_PATH_FILE && !in->source.release;
        bool may_wait =
            kind != NOCK_PATH_FILE && in->source.kind != NOCK_IO_MEMORY && !in->source.read_at;
        if (i && (kind == NOCK_PATH_NAMED_PIPE || (may_wait && self->joining.options.lazy)))
            continue;
        if (!in->reader && !open_input(self, in, err)) return;
        if (!nock_joining_add(&self->joining, in->reader->schema, err) ||
            !join_footer(self, in->reader, err))
            blame_misfit(self, in, err);
        in->is_joined = true;
        if (i && in->can_reopen) close_input(in);
    }
}

/* Widens the indices of the joined schema and finds the order of ordered dictionaries, as far as
 * the inputs can be read twice. A condition on that order needs it even of one input, or for text.
 */
static void survey_dictionaries(inputs *self, nock_error *err) {
    nock_schema *joined = self->joining.schema;
    if (err->code || self->options.zero_copy || !nock_survey_concerns(joined->type)) return;
    if ((self->count == 1 || self->joining.options.lazy) &&
        (self->options.follow || !nock_condition_needs_entry_order(self->condition, joined)))
        return;
    nock_survey *survey = self->chain.survey = nock_survey_create(joined->type, err);
    nock_schema *surveyed = nock_surveyed_columns(joined, err);
    for (input *in = self->list; in < self->list + self->count && !err->code; in++) {
        if (!in->is_joined || !reader_of(self, in, err)) continue;
        if (nock_reader_is_seekable(in->reader))
            nock_survey_input(survey, surveyed, in->reader, in->can_reopen ? &in->source : NULL,
                              self->options, err);
        if (in->can_reopen && in != self->list) close_input(in);
    }
    nock_type *columns = survey ? nock_survey_finish(survey, joined->type, err) : NULL;
    self->joining.schema = nock_schema_make(columns, joined->metadata, err);
    nock_type_release(columns);
    nock_schema_release(surveyed);
    nock_schema_release(joined);
}

/* The rows of an input, or -1 if counting would use it up. */
static int64_t count_rows(inputs *self, input *in, nock_error *err) {
    if (!in->reader && !in->can_reopen) return -1;
    nock_reader *reader = reader_of(self, in, err);
    int64_t rows = nock_reader_is_seekable(reader) ? nock_reader_row_count(reader, err) : -1;
    if (in->can_reopen && in != self->list) close_input(in);
    return rows;
}

static int64_t count_all_rows(inputs *self, nock_error *err) {
    int64_t total = 0;
    for (int64_t i = 0, length; i < self->count; i++) {
        if ((length = count_rows(self, &self->list[i], err)) < 0) return -1;
        total = nock_sum(total, length);
    }
    return total;
}

/* The joined schema, with metadata that is true of a range of its rows. If that takes a count which
 * a pipe cannot give, `*is_left_to_slice` is set, and the schema is that of all rows. */
static nock_schema *schema_for(inputs *self, nock_row_range rows, bool *loses_index,
                               bool *is_left_to_slice, nock_error *err) {
    const nock_schema *whole = self->joining.schema;
    if (err->code || self->joining.options.lazy || (!rows.start && rows.stop == INT64_MAX))
        return nock_schema_retain(whole);
    int64_t total = nock_schema_has_named_range(whole, err) ? count_all_rows(self, err) : -1;
    *is_left_to_slice =
        total < 0 && !self->condition && nock_schema_named_range_length(whole, err) >= 0;
    if (*is_left_to_slice) return nock_schema_retain(whole);
    rows = nock_row_range_resolve(rows, nock_max(total, 0));
    int64_t stop = nock_min(rows.stop, total), start = nock_min(rows.start, stop);
    return nock_schema_for_slice(whole, start, stop - start, total, loses_index, err);
}

/* Passes over the inputs before the range, and returns the range that is still to be cut out of the
 * chain's rows. */
static nock_row_range skip_rows(inputs *self, nock_row_range rows, nock_error *err) {
    if (self->count == 1) {
        self->rows = rows;
        return NOCK_ALL_ROWS;
    }
    if (rows.start < 0 || rows.stop < 0) {
        int64_t total = count_all_rows(self, err);
        if (total < 0) return rows;
        rows = nock_row_range_resolve(rows, total);
    }
    for (; rows.start; self->first = ++self->next) {
        bool is_last = self->first + 1 == self->count;
        int64_t length = is_last ? INT64_MAX : count_rows(self, &self->list[self->first], err);
        if (length < 0) {
            self->rows.stop = rows.stop;
            return (nock_row_range){rows.start, INT64_MAX};
        }
        if (length > rows.start || is_last) break;
        rows.start -= length;
        if (rows.stop != INT64_MAX) rows.stop = nock_max(rows.stop - length, 0);
    }
    self->rows = rows;
    return NOCK_ALL_ROWS;
}

static nock_stream *advance(nock_chain *chain, nock_error *err) {
    inputs *self = (inputs *)chain;
    nock_stream_release(self->stream);
    self->stream = NULL;
    if (self->next == self->count) return NULL;
    nock_row_range rows = self->rows;
    if (self->next > self->first) {
        if (rows.stop != INT64_MAX) rows.stop -= rows.start + chain->rows;
        rows.start = 0;
        if (rows.stop <= 0) return NULL;
    }
    input *in = &self->list[self->next++];
    chain->supply.input = in->position;
    chain->supply.name = chain->name = in->source.name;
    nock_reader *reader = reader_of(self, in, err);
    /* Rows that fail the condition may go early, unless a range still has to count them. */
    bool are_counted = self->is_cut_later || (rows.stop != INT64_MAX && self->next < self->count);
    nock_stream *part =
        nock_reader_stream_part(reader, rows, are_counted ? NULL : self->filter, err);
    self->stream = nock_chain_fit(chain, part, err);
    close_input(in);
    return self->stream;
}

/* Takes the source over, even if it fails. */
static void add_source(inputs *self, nock_source source, nock_error *err) {
    input in = {.source = source, .position = self->count};
    in.source.name = nock_keep_text(self->arena, source.name, err);
    in.source.partition = nock_keep_text(self->arena, source.partition, err);
    if (!err->code && nock_vector_append(&self->sources, &in, sizeof in, err))
        self->count++;
    else if (source.release)
        source.release(source.context);
    self->list = NOCK_ITEMS(input, self->sources);
}

static void add_folder(inputs *self, nock_source folder, nock_error *err) {
    char **paths = nock_data_files(folder.name, NULL, err);
    for (int64_t i = 0; paths && paths[i]; i++) {
        const char *below = paths[i] + strlen(folder.name);
        add_source(self, (nock_source){.kind = folder.kind, .name = paths[i], .partition = below},
                   err);
    }
    nock_free((void *)paths);
    if (folder.release) folder.release(folder.context);
}

/* A blank file has no columns that could meet the others'. If all are blank, the first stays. */
static void drop_blank_inputs(inputs *self, const nock_error *err) {
    if (err->code || self->count < 2) return;
    int64_t kept = 0;
    for (const input *in = self->list; in < self->list + self->count; in++)
        if (!can_open_twice(in->source) || !nock_source_is_blank(in->source, &self->options))
            self->list[kept++] = *in;
    self->count = nock_max(kept, 1);
}

static void find_partitions(inputs *self, nock_error *err) {
    const char **paths = nock_alloc_zeroed(self->count, sizeof *paths, err);
    for (int64_t i = 0; paths && i < self->count; i++) paths[i] = self->list[i].source.partition;
    if (paths) self->partitions = nock_partitions_of(paths, self->count, err);
    nock_free((void *)paths);
}

static inputs *take_sources(const nock_source *sources, int64_t count, nock_error *err) {
    if (count < 1 || !sources) nock_fail(err, NOCK_MISUSE, "there are no sources to read");
    nock_arena *arena = nock_arena_new(sizeof(inputs) + 1024, err);
    if (!arena) {
        for (int64_t i = 0; sources && i < count; i++)
            if (sources[i].release) sources[i].release(sources[i].context);
        return NULL;
    }
    inputs *self = nock_arena_alloc(arena, sizeof *self, err); /* the arena has room for it */
    *self = (inputs){.chain = {.advance = advance, .release = release}, .arena = arena};
    for (int64_t i = 0; sources && i < count; i++)
        (nock_source_is_folder(sources[i]) ? add_folder : add_source)(self, sources[i], err);
    self->chain.supply.input_count = self->count;
    self->chain.supply.scales = &self->scales;
    if (self->count) self->chain.supply.name = self->list->source.name;
    return self;
}

/* The condition is applied once, to the joined rows, so it sees their common types. */
static void bind_condition(inputs *self, const nock_schema *joined, bool *loses_index,
                           nock_error *err) {
    if (err->code || !self->condition) return;
    *loses_index |= !self->joining.options.lazy && nock_schema_has_named_range(joined, err);
    self->filter = nock_reading_filter(self->condition, joined, &self->options, err);
    if (!self->filter) self->condition = NULL;
}

nock_stream *nock_read_all(const nock_source *sources, int64_t count,
                           const nock_read_options *options, const nock_chain_options *chaining,
                           nock_error *err) {
    inputs *self = take_sources(sources, count, err);
    if (!self) return NULL;
    if (options) self->options = *options;
    if (chaining) self->joining.options = *chaining;
    nock_row_range rows = self->options.rows ? *self->options.rows : NOCK_ALL_ROWS;
    copy_options(self, err);
    drop_blank_inputs(self, err);
    find_partitions(self, err);
    pool_text(self, err);
    type_text_like_others(self, err);
    join_schemas(self, err);
    if (self->may_lack && !err->code)
        nock_reading_check_names(self->joining.schema,
                                 nock_reader_stored_schema(self->list->reader), &self->options,
                                 self->condition, err);
    if (self->unseen && !err->code) nock_schema_find(self->first_stored, self->skipped[0], err);
    survey_dictionaries(self, err);
    self->chain.cast = (nock_cast_options){
        .fill_missing = true, .zero_copy = self->options.zero_copy, .limits = self->options.limits};
    bool loses_index = false, is_left_to_slice = false;
    nock_schema *schema = schema_for(self, rows, &loses_index, &is_left_to_slice, err);
    self->chain.keeps_metadata = !self->joining.options.lazy;
    bind_condition(self, schema, &loses_index, err);
    self->rows = NOCK_ALL_ROWS;
    if (!err->code && !is_left_to_slice) rows = skip_rows(self, rows, err);
    self->is_cut_later = rows.start || rows.stop != INT64_MAX;
    nock_stream *stream = nock_chain_start(&self->chain, schema, err);
    nock_schema_release(schema);
    if (stream) nock_joining_report(&self->joining);
    if (stream && loses_index && self->joining.options.left_out)
        self->joining.options.left_out(self->joining.options.context, "pandas");
    stream = is_left_to_slice ? nock_stream_slice(stream, rows, err)
                              : nock_stream_cut(stream, rows, false, err);
    if (stream && self->filter) stream = nock_stream_filtered(stream, self->filter, err);
    /* The joined columns are in the order in which the inputs first had them. */
    if (stream && self->may_lack) stream = nock_stream_select(stream, self->options.columns, err);
    return stream && self->dropped && *self->dropped ? nock_stream_drop(stream, self->dropped, err)
                                                     : stream;
}
