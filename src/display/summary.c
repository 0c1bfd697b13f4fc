/* Summarizing a stream, with a task for each column and struct field, and making the result's rows.
 */
#include "display/summary.h"

#include "base/threads.h"
#include "base/unicode.h"
#include "compute/summary/field.h"
#include "text/formatter.h"
#include "type/leaf.h"

#include <nock/builder.h>

enum {
    DEFAULT_MEMORY = 1 << 30,
    LARGE_EXCESS = 1 << 21,
    ENTRIES_A_JOB = 64,
    AMPLE_MEMORY = 5 << 20,      /* more than an entry ever keeps */
    MANY_ENTRIES = 256,          /* above which memory counts for more than speed */
    VALUES_FOR_THREADS = 1 << 15 /* in a job; with fewer, waking a thread costs more */
};

/* A column or struct field. */
typedef struct entry {
    const nock_field *field;
    int depth;
    int64_t path; /* where its `depth` field numbers begin in `paths` */
    nock_field_summary summary;
} entry;

typedef struct summarizer {
    nock_summary_options options;
    const nock_type *type; /* of the rows */
    nock_vector entries, paths;
    const nock_array *rows; /* of the batch in hand */
    int64_t first;          /* the entry that the job in hand begins with */
    int64_t excess;         /* of all entries */
    nock_vector text;
} summarizer;

static entry *entry_at(const summarizer *s, int64_t i) { return NOCK_ITEMS(entry, s->entries) + i; }
static int64_t entry_count(const summarizer *s) { return NOCK_ITEM_COUNT(entry, s->entries); }

static const int64_t *path_of(const summarizer *s, const entry *e) {
    return NOCK_ITEMS(int64_t, s->paths) + e->path;
}

/* `type` is a struct that is reached by the `depth` field numbers at `parent` in `paths`. */
static void add_entries(summarizer *s, const nock_type *type, int64_t parent, int depth,
                        nock_error *err) {
    for (int64_t i = 0; i < type->field_count; i++) {
        int64_t start = NOCK_ITEM_COUNT(int64_t, s->paths);
        int64_t *path = nock_vector_extend(&s->paths, (depth + 1) * (int64_t)sizeof *path, err);
        entry *e = path ? nock_vector_extend(&s->entries, sizeof *e, err) : NULL;
        if (!e) return;
        memcpy(path, NOCK_ITEMS(int64_t, s->paths) + parent, (size_t)depth * sizeof *path);
        path[depth] = i;
        *e = (entry){.field = &type->fields[i], .depth = depth + 1, .path = start};
        if (!nock_field_summary_init(&e->summary, e->field->type, s->options.distributions, err))
            return;
        if (e->summary.values->id == NOCK_STRUCT)
            add_entries(s, e->summary.values, start, depth + 1, err);
    }
}

static void add_to_entry(void *context, int64_t index, nock_error *err) {
    const summarizer *s = context;
    entry *e = entry_at(s, s->first + index);
    nock_field_summary_add(&e->summary, s->rows, path_of(s, e), e->depth, err);
}

/* The bytes that an entry would give up by going over to a sketch. */
static int64_t excess_of(const summarizer *s, int64_t i) {
    return nock_max(0, nock_distinct_memory(&entry_at(s, i)->summary.distinct) -
                           (int64_t)sizeof(nock_sketch));
}

/* Shrinks the largest entries first, and of those the last. */
static void keep_within_memory(summarizer *s, nock_error *err) {
    for (int64_t least = LARGE_EXCESS; least && s->excess > s->options.memory; least /= 2)
        for (int64_t i = entry_count(s) - 1; i >= 0 && s->excess > s->options.memory; i--) {
            if (excess_of(s, i) < least) continue;
            s->excess -= excess_of(s, i);
            nock_distinct_shrink(&entry_at(s, i)->summary.distinct, err);
        }
}

/* Memory is checked between jobs, so that the result does not depend on the order of tasks. */
static void add_rows(summarizer *s, nock_task_group *all, nock_error *err) {
    nock_task_group one = {.threads = 1};
    for (s->first = 0; s->first < entry_count(s) && !err->code; s->first += ENTRIES_A_JOB) {
        int64_t count = nock_min(ENTRIES_A_JOB, entry_count(s) - s->first);
        bool is_large = nock_product(s->rows->length, count) >= VALUES_FOR_THREADS;
        for (int64_t i = 0; i < count; i++) s->excess -= excess_of(s, s->first + i);
        nock_parallel_for(is_large ? all : &one, count, add_to_entry, s, err);
        for (int64_t i = 0; i < count; i++) s->excess += excess_of(s, s->first + i);
        keep_within_memory(s, err);
    }
}

static void read_stream(summarizer *s, nock_stream *stream, nock_error *err) {
    nock_task_group task_group = nock_task_group_of(s->options.threads);
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, err)); nock_batch_release(batch)) {
        s->rows = nock_batch_array(batch);
        if (nock_add_overflows(rows, s->rows->length, &rows))
            nock_fail(err, NOCK_LIMIT, "there are more rows than an int64 can count");
        add_rows(s, &task_group, err);
    }
}

/* Appends the text that has been gathered, and starts anew. */
static void append_gathered(summarizer *s, nock_builder *column, nock_error *err) {
    nock_append_bytes(
        column, (nock_bytes){s->text.size ? (const char *)s->text.data : "", s->text.size}, err);
    s->text.size = 0;
}

/* A name need not be UTF-8. A byte that is not becomes U+FFFD. */
static void gather_name(summarizer *s, nock_bytes name, nock_error *err) {
    for (int64_t at = 0, size; at < name.size; at += nock_max(size, 1)) {
        uint32_t character;
        size = nock_utf8_decode((const uint8_t *)name.data + at, name.size - at, &character);
        nock_bytes part = size ? (nock_bytes){name.data + at, size} : nock_string("\xEF\xBF\xBD");
        nock_vector_append(&s->text, part.data, part.size, err);
    }
}

static void append_name(summarizer *s, nock_builder *column, const entry *e, nock_error *err) {
    const nock_type *type = s->type;
    for (int level = 0; level < e->depth; level++) {
        const nock_field *field = &type->fields[path_of(s, e)[level]];
        if (level) nock_vector_append(&s->text, ".", 1, err);
        gather_name(s, nock_field_name(field), err);
        type = nock_leaf_type(field->type);
    }
    append_gathered(s, column, err);
}

static char *put_bare_text(nock_text_buffer *buffer, char *out, nock_bytes text, const char *end) {
    (void)end;
    return nock_text_buffer_copy(buffer, out, text);
}

/* `value` is NULL or has one slot. */
static void append_value(summarizer *s, nock_builder *column, const entry *e,
                         const nock_array *value, nock_error *err) {
    static const nock_dialect bare = {.put_text = put_bare_text};
    if (!value) {
        nock_append_null(column, err);
        return;
    }
    nock_formatter formatter = {.is_uuid = nock_type_is_uuid(e->field->type)};
    if (nock_formatter_init(&formatter, value->type, &bare, err)) {
        char memory[8 * NOCK_TEXT_BUFFER_SLACK];
        nock_text_buffer buffer = nock_text_buffer_into(&s->text, memory, sizeof memory, err);
        nock_text_buffer_drain(&buffer, nock_put_slot(&buffer, memory, &formatter, value, 0));
    }
    nock_formatter_free(&formatter);
    append_gathered(s, column, err);
}

static void append_histogram(nock_builder *column, const nock_field_summary *summary,
                             nock_error *err) {
    const nock_histogram *histogram = summary->histogram;
    if (!histogram || !histogram->bins) {
        nock_append_null(column, err);
        return;
    }
    nock_append_float(nock_builder_child(column, NOCK_HISTOGRAM_START, err),
                      nock_histogram_start(histogram, summary->values), err);
    nock_append_float(nock_builder_child(column, NOCK_HISTOGRAM_WIDTH, err),
                      nock_histogram_width(histogram, summary->values), err);
    nock_builder *counts = nock_builder_child(column, NOCK_HISTOGRAM_COUNTS, err);
    nock_append_ints(nock_builder_child(counts, 0, err), histogram->counts, NULL, histogram->bins,
                     err);
    nock_append_nested(counts, err);
    nock_append_nested(column, err);
}

static void append_distribution(summarizer *s, nock_builder *const *columns, const entry *e,
                                nock_error *err) {
    const nock_field_summary *summary = &e->summary;
    int64_t repeats = summary->distinct.most_common_count;
    nock_append_int(columns[NOCK_SUMMARY_COUNT], summary->count, err);
    append_histogram(columns[NOCK_SUMMARY_HISTOGRAM], summary, err);
    append_value(s, columns[NOCK_SUMMARY_MOST_COMMON], e, repeats > 1 ? summary->most_common : NULL,
                 err);
    if (repeats > 1)
        nock_append_int(columns[NOCK_SUMMARY_MOST_COMMON_COUNT], repeats, err);
    else
        nock_append_null(columns[NOCK_SUMMARY_MOST_COMMON_COUNT], err);
}

static void append_row(summarizer *s, nock_builder *const *columns, const entry *e,
                       nock_error *err) {
    const nock_field_summary *summary = &e->summary;
    append_name(s, columns[NOCK_SUMMARY_NAME], e, err);
    char *type = nock_type_text(e->field->type, err);
    gather_name(s, nock_string(type), err);
    nock_free(type);
    append_gathered(s, columns[NOCK_SUMMARY_TYPE], err);
    nock_append_int(columns[NOCK_SUMMARY_NULLS], summary->bounds.nulls, err);
    append_value(s, columns[NOCK_SUMMARY_MIN], e, summary->min, err);
    append_value(s, columns[NOCK_SUMMARY_MAX], e, summary->max, err);
    if (summary->count && nock_has_mean(summary->values))
        nock_append_float(columns[NOCK_SUMMARY_MEAN],
                          nock_total_mean(&summary->total, summary->values, summary->count), err);
    else
        nock_append_null(columns[NOCK_SUMMARY_MEAN], err);
    nock_append_int(columns[NOCK_SUMMARY_DISTINCT],
                    nock_min(nock_distinct_count(&summary->distinct), summary->count), err);
    nock_append_bool(columns[NOCK_SUMMARY_ESTIMATED], summary->distinct.sketch != NULL, err);
    if (s->options.distributions) append_distribution(s, columns, e, err);
}

#define BASIC_COLUMNS                                                                              \
    "column: utf8 not null, type: utf8 not null, nulls: int64 not null, min: utf8, max: utf8, "    \
    "mean: float64, distinct: int64 not null, estimated: bool not null"
#define DISTRIBUTION_COLUMNS                                                                       \
    "count: int64 not null, "                                                                      \
    "histogram: struct<start: float64, width: float64, counts: list<int64>>, "                     \
    "most_common: utf8, most_common_count: int64"

nock_schema *nock_summary_schema(bool distributions, nock_error *err) {
    return nock_schema_parse(
        distributions ? BASIC_COLUMNS ", " DISTRIBUTION_COLUMNS : BASIC_COLUMNS, err);
}

static nock_batch *make_result(summarizer *s, nock_error *err) {
    nock_schema *schema = nock_summary_schema(s->options.distributions, err);
    nock_builder *rows = nock_builder_create(nock_schema_type(schema), err);
    nock_builder *columns[NOCK_SUMMARY_COLUMNS] = {0};
    for (int64_t i = 0; i < nock_schema_field_count(schema); i++)
        columns[i] = nock_builder_child(rows, i, err);
    for (int64_t i = 0; i < entry_count(s) && !err->code; i++) {
        append_row(s, columns, entry_at(s, i), err);
        nock_append_nested(rows, err);
    }
    nock_array *array = nock_builder_finish(rows, err);
    nock_batch *result = nock_batch_from_array(schema, array, err);
    nock_array_release(array);
    nock_builder_release(rows);
    nock_schema_release(schema);
    return result;
}

nock_batch *nock_summarize(nock_stream *stream, const nock_summary_options *options,
                           nock_error *err) {
    summarizer s = {.options = options ? *options : (nock_summary_options){0},
                    .type = nock_schema_type(nock_stream_schema(stream))};
    if (!s.type) nock_fail(err, NOCK_MISUSE, "the stream is missing");
    if (s.options.threads < 0) nock_fail(err, NOCK_MISUSE, "the number of threads is negative");
    if (s.options.memory < 0) nock_fail(err, NOCK_MISUSE, "the memory to keep is negative");
    if (err->code || !s.type) return NULL;
    if (!s.options.memory) s.options.memory = DEFAULT_MEMORY;
    add_entries(&s, s.type, 0, 0, err);
    for (int64_t i = 0; i < entry_count(&s); i++) {
        nock_distinct *distinct = &entry_at(&s, i)->summary.distinct;
        distinct->is_dense = entry_count(&s) > MANY_ENTRIES;
        distinct->may_have_backlog = s.options.memory / entry_count(&s) >= AMPLE_MEMORY;
    }
    read_stream(&s, stream, err);
    for (int64_t i = 0; i < entry_count(&s); i++)
        nock_distinct_settle(&entry_at(&s, i)->summary.distinct, err);
    nock_batch *result = make_result(&s, err);
    for (int64_t i = 0; i < entry_count(&s); i++)
        nock_field_summary_free(&entry_at(&s, i)->summary);
    nock_vector_free(&s.entries);
    nock_vector_free(&s.paths);
    nock_vector_free(&s.text);
    return result;
}
