/* A condition that parses and its negation keep no row in common, and two negations undo each
 * other.
 */
#include "fuzz.h"

#define TEXT nock_cell_string

static nock_batch *make_table(nock_error *err) {
    nock_schema *schema = nock_schema_parse(
        "i: int8, f: float16, m: decimal128(9, 2), at: timestamp[ms], b: bool, t: utf8, "
        "v: utf8_view, s: struct<d: dictionary<int8, utf8>>",
        err);
    nock_rows *rows = nock_rows_create(schema, err);
    static const char *const words[] = {"", "a", "żółć", "it's", "more than sixteen bytes, 100%"};
    for (int i = 0; i < 70; i++) {
        nock_cell word = i % 6 < 5 ? TEXT(words[i % 6]) : nock_cell_null();
        nock_rows_add(rows,
                      NOCK_CELLS(nock_cell_int(i - 9), nock_cell_float(i / 4.0),
                                 nock_cell_decimal("1.25"), nock_cell_int(i), nock_cell_bool(i % 2),
                                 word, word, i % 7 ? NOCK_CELLS(word) : nock_cell_null()),
                      err);
    }
    nock_batch *table = nock_rows_finish(rows, err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    return table;
}

/* The rows that are kept, or -1 if the condition is refused. */
static int64_t count(const nock_batch *table, const char *before, const char *text,
                     const char *after) {
    nock_error err = {0};
    char *condition;
    require(asprintf(&condition, "%s%s%s", before, text, after) >= 0, "no memory", &err);
    nock_batch *kept = nock_batch_where(table, condition, &err);
    require(kept || err.code == NOCK_MISUSE, condition, &err);
    int64_t length = kept ? nock_batch_length(kept) : -1;
    nock_batch_release(kept);
    free(condition);
    return length;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static nock_batch *table;
    nock_error err = {0};
    if (!table) table = make_table(&err);
    require(table, "the table", &err);
    char *text = strndup((const char *)data, size);
    int64_t kept = count(table, "", text, "");
    int64_t others = kept < 0 ? -1 : count(table, "not (", text, ")");
    require(others < 0 || (kept + others <= nock_batch_length(table) &&
                           count(table, "not not (", text, ")") == kept),
            text, &err);
    free(text);
    return 0;
}
