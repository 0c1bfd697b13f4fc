/* Small arrays from cells, and assertions on how they print. */
#ifndef NOCK_TESTS_COLUMNS_H
#define NOCK_TESTS_COLUMNS_H

#include "support/check.h"

#define INT(value) nock_cell_int(value)
#define TEXT(value) nock_cell_string(value)
#define NONE nock_cell_null()
#define COLUMN(type, ...) column_of(type, NOCK_CELLS(__VA_ARGS__))

static inline nock_builder *builder_of(const char *type_text) {
    nock_error err = {0};
    nock_type *type = nock_type_parse(type_text, &err);
    nock_builder *builder = nock_builder_create(type, &err);
    nock_type_release(type);
    assert_ok(err);
    return builder;
}

static inline nock_array *finish_and_release(nock_builder *builder) {
    nock_error err = {0};
    nock_array *array = nock_builder_finish(builder, &err);
    nock_builder_release(builder);
    assert_ok(err);
    return array;
}

static inline nock_array *column_of(const char *type_text, nock_cell group) {
    nock_error err = {0};
    nock_builder *builder = builder_of(type_text);
    for (int64_t i = 0; i < group.integer; i++)
        nock_append_cell(builder, ((const nock_cell *)group.data)[i], &err);
    assert_ok(err);
    return finish_and_release(builder);
}

/* `expected` is the JSON of each slot, with a space between them. */
static inline void assert_slots(const nock_array *array, const char *expected) {
    nock_error err = {0};
    char found[2048] = "";
    assert_non_null(array);
    for (int64_t i = 0; i < nock_array_length(array); i++) {
        char *json = nock_value_json(array, i, &err);
        size_t size = strlen(found);
        snprintf(found + size, sizeof found - size, "%s%s", i ? " " : "", json ? json : "?");
        nock_free(json);
    }
    assert_ok(err);
    assert_string_equal(found, expected);
}

/* The same, and it releases the array. */
static inline void assert_made(nock_array *array, const char *expected) {
    assert_slots(array, expected);
    nock_array_release(array);
}

#endif
