/* Reading a CSV text in every way that must give the same result, as text to compare. */
#ifndef NOCK_TESTS_CSV_READING_H
#define NOCK_TESTS_CSV_READING_H

#include "base/vector.h"
#include "support/trips.h"
#include "text/read/reader.h"

#define TEXT_OPTIONS(...) ((nock_read_options){.text = &(nock_text_input_options){__VA_ARGS__}})
#define TYPES(...) ((nock_read_options){.types = (nock_type_choice[]){__VA_ARGS__, {0}}})
#define DEFAULTS ((nock_read_options){0})

/* Both texts end with a NUL. */
typedef struct outcome {
    /* The columns as "a: int64, b: utf8", a line end, and the rows as verbatim CSV. */
    nock_vector table;
    nock_vector notices; /* a line each */
    nock_error err;
} outcome;

static inline void note_notice(void *context, const char *message) {
    nock_vector_print(context, &(nock_error){0}, "%s\n", message);
}

static inline bool collect_text(void *context, const void *bytes, int64_t size, nock_error *err) {
    return nock_vector_append(context, bytes, size, err);
}

static inline outcome read_source(nock_source source, nock_read_options options) {
    outcome found = {0};
    nock_error *err = &found.err, ignored = {0};
    if (!options.file_type) options.file_type = "csv";
    options.notice = note_notice;
    options.notice_context = &found.notices;
    nock_stream *stream = nock_read(source, &options, err);
    const nock_schema *schema = nock_stream_schema(stream);
    for (int64_t i = 0; i < nock_schema_field_count(schema); i++) {
        const nock_field *field = nock_schema_field(schema, i);
        char *type = nock_type_text(field->type, err);
        nock_vector_print(&found.table, err, "%s%s: %s", i ? ", " : "", field->name, type);
        nock_free(type);
    }
    nock_vector_append(&found.table, "\n", 1, &ignored);
    nock_text_options text = {NOCK_CSV, .verbatim = true, .threads = 1,
                              .line_end = NOCK_LINE_END_LF, .no_header = true};
    nock_print(nock_sink_callback(collect_text, &found.table), stream, &text, err);
    nock_stream_release(stream);
    nock_vector_append(&found.table, "", 1, &ignored);
    nock_vector_append(&found.notices, "", 1, &ignored);
    return found;
}

static inline void free_outcome(outcome *found) {
    nock_vector_free(&found->table);
    nock_vector_free(&found->notices);
}

static inline const char *text_of(nock_vector text) { return (const char *)text.data; }

/* The result from memory, which must also be that from a pipe, at any block size and on threads. */
static inline outcome read_every_way(nock_bytes csv, nock_read_options options) {
    static const int64_t block_sizes[] = {0, 1, 5, 23, 200};
    options.threads = 1;
    outcome first = read_source(source_of(csv), options);
    for (int way = 1; way < 2 * NOCK_COUNT(block_sizes); way++) {
        nock_bytes rest = csv;
        nock_text_block_size_for_tests = block_sizes[way / 2];
        options.threads = way % 3 ? 1 : 3;
        outcome other = read_source(way % 2 ? trickle(&rest) : source_of(csv), options);
        nock_text_block_size_for_tests = 0;
        assert_string_equal(other.err.message, first.err.message);
        if (!first.err.code) assert_string_equal(text_of(other.table), text_of(first.table));
        free_outcome(&other);
    }
    return first;
}

/* `notice` is a part of the notices, or NULL if there must be none. */
static inline void assert_noted(const char *csv, nock_read_options options, const char *table,
                                const char *notice) {
    outcome found = read_every_way(nock_string(csv), options);
    if (found.err.code) fail_msg("%s\nfails: %s", csv, found.err.message);
    assert_string_equal(text_of(found.table), table);
    if (notice ? !strstr(text_of(found.notices), notice) : *text_of(found.notices))
        fail_msg("%s\nhas the notices: %s", csv, text_of(found.notices));
    free_outcome(&found);
}

static inline void assert_read(const char *csv, nock_read_options options, const char *table) {
    assert_noted(csv, options, table, NULL);
}

/* `cause` is a code or a detail. */
static inline void assert_refused(const char *csv, nock_read_options options, int cause,
                                  const char *part) {
    outcome found = read_every_way(nock_string(csv), options);
    if (((int)found.err.detail != cause && (int)found.err.code != cause) ||
        !strstr(found.err.message, part))
        fail_msg("%s\ngives error %d, %d: %s\n%s", csv, found.err.code, found.err.detail,
                 found.err.message, text_of(found.table));
    free_outcome(&found);
}

#endif
