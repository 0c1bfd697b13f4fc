/* Small tables and their text, for the tests of this folder. */
#ifndef NOCK_TESTS_SUPPORT_SAMPLES_H
#define NOCK_TESTS_SUPPORT_SAMPLES_H

#include "support/check.h"

#define COUNT(items) ((int64_t)(sizeof(items) / sizeof *(items)))
#define INT nock_cell_int
#define FLOAT nock_cell_float
#define TEXT nock_cell_string
#define NONE nock_cell_null()
#define GROUP NOCK_CELLS

/* `records` is a group of rows. */
static inline nock_batch *batch_of(const char *schema_text, nock_cell records) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int64_t i = 0; i < records.integer; i++)
        nock_rows_add(rows, ((const nock_cell *)records.data)[i], &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    assert_ok(err);
    return batch;
}

/* Free it with free(). */
static inline char *printed(const nock_batch *batch, nock_text_options options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
    nock_print(nock_sink_memory(&bytes), stream, &options, &err);
    nock_stream_release(stream);
    assert_ok(err);
    char *text = calloc((size_t)bytes.size + 1, 1);
    assert_non_null(text);
    if (text && bytes.size) memcpy(text, bytes.data, (size_t)bytes.size);
    nock_free((void *)bytes.data);
    return text;
}

/* Releases the batch. */
static inline void assert_printed(nock_batch *batch, nock_text_options options, const char *text) {
    char *found = printed(batch, options);
    assert_string_equal(found, text);
    free(found);
    nock_batch_release(batch);
}

/* Frees `found`, which a nock call returned. */
static inline void assert_text(char *found, const char *expected) {
    assert_non_null(found);
    assert_string_equal(found, expected);
    nock_free(found);
}

#endif
