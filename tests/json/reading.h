/* Reading JSON from memory in the tests of this folder. */
#ifndef NOCK_TESTS_JSON_READING_H
#define NOCK_TESTS_JSON_READING_H

#include "base/vector.h"
#include "support/samples.h"
#include "support/trips.h"
#include "text/read/reader.h"

/* What came of reading: the schema on one line, the rows as JSON Lines, and the notices. */
typedef struct outcome {
    char *schema, *rows;
    char notices[2000];
    nock_error err;
} outcome;

static inline void keep_notice(void *context, const char *message) {
    char *notices = ((outcome *)context)->notices;
    size_t size = strlen(notices);
    (void)snprintf(notices + size, sizeof((outcome *)context)->notices - size, "%s\n", message);
}

static inline void read_source(outcome *result, nock_source source, nock_read_options options) {
    *result = (outcome){0};
    nock_error *err = &result->err;
    if (!options.file_type) options.file_type = "json";
    options.notice = keep_notice;
    options.notice_context = result;
    nock_stream *stream = nock_read(source, &options, err);
    nock_bytes rows = {0};
    if (nock_write(nock_sink_memory(&rows), stream, &(nock_write_options){.file_type = "jsonl"},
                   err)) {
        const nock_schema *schema = nock_stream_schema(stream);
        nock_vector text = {0};
        for (int64_t i = 0; i < nock_schema_field_count(schema); i++) {
            char *type = nock_type_text(nock_schema_field(schema, i)->type, err);
            nock_vector_print(&text, err, "%s%s: %s", i ? ", " : "",
                              nock_schema_field(schema, i)->name, type ? type : "");
            nock_free(type);
        }
        result->schema = nock_vector_take_text(&text, err);
        result->rows = nock_copy_text(rows, err);
    }
    free_bytes(rows);
    nock_stream_release(stream);
}

static inline void free_outcome(outcome *result) {
    nock_free(result->schema);
    nock_free(result->rows);
}

/* Every test of an example runs with these sizes of blocks, of which 0 is the usual one. */
static const int64_t block_sizes[] = {0, 1, 7, 24, 61};

static inline void read_in_blocks(outcome *result, const char *text, nock_read_options options,
                                  int64_t size) {
    nock_text_block_size_for_tests = size;
    read_source(result, source_of(nock_string(text)), options);
    nock_text_block_size_for_tests = 0;
}

/* NULL for `schema` or `rows` leaves that unchecked. */
static inline void assert_reads_with(nock_read_options options, const char *text,
                                     const char *schema, const char *rows) {
    for (int64_t i = 0; i < COUNT(block_sizes); i++) {
        outcome result;
        read_in_blocks(&result, text, options, block_sizes[i]);
        assert_ok(result.err);
        if (schema) assert_string_equal(result.schema, schema);
        if (rows) assert_string_equal(result.rows, rows);
        free_outcome(&result);
    }
}

static inline void assert_reads(const char *text, const char *schema, const char *rows) {
    assert_reads_with((nock_read_options){0}, text, schema, rows);
}

/* `cause` is a code or a detail. */
static inline void assert_refused_with(nock_read_options options, const char *text, int cause,
                                       const char *words) {
    for (int64_t i = 0; i < COUNT(block_sizes); i++) {
        outcome result;
        read_in_blocks(&result, text, options, block_sizes[i]);
        if (!strstr(result.err.message, words) ||
            ((int)result.err.detail != cause && (int)result.err.code != cause))
            fail_msg("%.200s in blocks of %d gave %d: %s", text, (int)block_sizes[i],
                     (int)result.err.detail, result.err.message);
        free_outcome(&result);
    }
}

static inline void assert_refused(const char *text, int cause, const char *words) {
    assert_refused_with((nock_read_options){0}, text, cause, words);
}

/* `words` are "" if there must be no notice. */
static inline void assert_notice(const char *text, const char *words) {
    for (int64_t i = 0; i < COUNT(block_sizes); i++) {
        outcome result;
        read_in_blocks(&result, text, (nock_read_options){0}, block_sizes[i]);
        assert_ok(result.err);
        if (*words ? !strstr(result.notices, words) : *result.notices)
            fail_msg("the notices are: %s", result.notices);
        free_outcome(&result);
    }
}

/* Gives text in which every ' stands for ". It lasts for the next few calls. */
static inline const char *q(const char *text) {
    static char copies[8][1000];
    static int next;
    char *copy = copies[next++ % 8];
    assert_true(strlen(text) < sizeof copies[0]);
    for (char *to = copy; (*to = (char)(*text == '\'' ? '"' : *text)); to++) text++;
    return copy;
}

#endif
