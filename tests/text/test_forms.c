/* The forms of values that JSON Lines and CSV share. */
#include "scalar/json_scanner.h"
#include "support/random.h"
#include "support/samples.h"

static const nock_text_options jsonl = {.form = NOCK_JSON_LINES}, csv = {.form = NOCK_CSV};

TEST(only_a_zoned_timestamp_ends_in_z_and_it_is_in_utc) {
    assert_printed(
        batch_of("a: timestamp[s, Asia/Tokyo], b: timestamp[ms], c: date64, d: time32[s]",
                 GROUP(GROUP(INT(1), INT(1), INT(-86400000), INT(61)))),
        csv, "a,b,c,d\r\n1970-01-01T00:00:01Z,1970-01-01T00:00:00.001,1969-12-31,00:01:01\r\n");
}

TEST(bytes_are_base64) {
    assert_printed(
        batch_of("b: binary", GROUP(GROUP(TEXT("")), GROUP(TEXT("f")), GROUP(TEXT("fo")),
                                    GROUP(TEXT("foo")), GROUP(TEXT("foo\xff")), GROUP(NONE))),
        csv, "b\r\n\"\"\r\nZg==\r\nZm8=\r\nZm9v\r\nZm9v/w==\r\n\r\n");
}

static nock_batch *uuids(void) {
    nock_cell id = TEXT("0123456789abcde\xff");
    return batch_of("u: extension<arrow.uuid, fixed_size_binary(16)>, "
                    "d: extension<arrow.uuid, dictionary<int8, fixed_size_binary(16)>>, "
                    "l: list<extension<arrow.uuid, fixed_size_binary(16)>>",
                    GROUP(GROUP(id, id, GROUP(id))));
}

TEST(uuids_are_in_hex) {
#define HEX "30313233-3435-3637-3839-6162636465ff"
    assert_printed(uuids(), csv, "u,d,l\r\n" HEX "," HEX ",\"[\"\"" HEX "\"\"]\"\r\n");
    assert_printed(uuids(), jsonl, "{\"u\":\"" HEX "\",\"d\":\"" HEX "\",\"l\":[\"" HEX "\"]}\n");
}

/* Unquotes a field in place and moves `*rest` behind its separator. A null has no data. */
static nock_bytes next_field(char **rest) {
    char *start = *rest, *to = start, *from = start;
    bool quoted = *from == '"';
    for (from += quoted; quoted ? *from != '"' || *++from == '"' : *from != ',' && *from != '\r';)
        *to++ = *from++;
    assert_true(*from == ',' || (from[0] == '\r' && from[1] == '\n'));
    *rest = from + (*from == ',' ? 1 : 2);
    return (nock_bytes){quoted || to > start ? start : NULL, to - start};
}

static void assert_field_holds(nock_bytes field, nock_bytes value, bool is_lone) {
    bool is_null = *value.data == 'n';
    if (is_lone && is_null && !field.size) return;
    assert_int_equal(field.data == NULL, is_null);
    char *text = malloc((size_t)value.size + NOCK_JSON_STEP), *end = text;
    if (*value.data == '"' && nock_json_read_string(&(nock_json_scanner){0}, value.data, &end))
        value = (nock_bytes){text, end - text};
    assert_true(is_null || nock_bytes_equal(field, value));
    free(text);
}

/* Compares one line of JSON with the next fields of CSV, and returns the line's end. */
static const char *assert_row_agrees(const char *at, char **fields, const nock_batch *batch,
                                     int64_t row) {
    nock_json_scanner scanner = {0};
    bool is_closed, has_escapes;
    assert_int_equal(*at++, '{');
    for (int64_t i = 0;; i++) {
        at = nock_json_next_item(&scanner, at, '}', !i, &is_closed);
        assert_int_equal(is_closed, i == nock_batch_column_count(batch));
        if (is_closed) return at;
        const char *value =
            at ? nock_json_scan_key(&scanner, at, &(nock_bytes){0}, &has_escapes) : NULL;
        at = value ? nock_json_skip_value(&scanner, value, NOCK_MAX_DEPTH) : NULL;
        assert_non_null(at);
        assert_int_equal(*value == 'n', nock_array_is_null(nock_batch_column(batch, i), row));
        assert_field_holds(next_field(fields), (nock_bytes){value, at - value},
                           nock_batch_column_count(batch) == 1);
    }
}

static void assert_forms_agree(const nock_batch *batch) {
    nock_error err = {0};
    nock_bytes table = {0};
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
    nock_print(nock_sink_memory(&table), stream,
               &(nock_text_options){.form = NOCK_CSV, .verbatim = true}, &err);
    nock_stream_release(stream);
    assert_ok(err);
    char *lines = printed(batch, jsonl), *rest = (char *)table.data;
    char *padded = memcpy(calloc(strlen(lines) + NOCK_JSON_PADDING, 1), lines, strlen(lines) + 1);
    const char *line = padded;
    for (int64_t i = 0; i < nock_batch_column_count(batch); i++)
        assert_int_equal(next_field(&rest).size,
                         nock_schema_field(nock_batch_schema(batch), i)->name_size);
    for (int64_t row = 0; row < nock_batch_length(batch); row++) {
        line = assert_row_agrees(line, &rest, batch, row);
        assert_int_equal(*line++, '\n');
    }
    assert_string_equal(line, "");
    assert_ptr_equal(rest, table.data + table.size);
    nock_free((void *)table.data);
    free(padded);
    free(lines);
}

TEST(random_tables_are_valid_json_with_the_same_values_in_csv_whatever_their_layout) {
    for (uint64_t i = 1, seed = 1; i <= 250; i++) {
        nock_schema *schema = random_schema(&seed, 4, 3, RANDOM_ODD_NAMES);
        nock_batch *untidy = random_batch(schema, 25, i, i);
        assert_forms_agree(untidy);
        nock_text_options options = {.terminal = i % 2};
        char *text = printed(untidy, jsonl);
        assert_printed(random_batch(schema, 25, i, 0), options, text);
        free(text);
        nock_batch_release(untidy);
        nock_schema_release(schema);
    }
}

TEST(one_value_is_whole_as_json_and_cut_as_text) {
    nock_error err = {0};
    nock_batch *batch =
        batch_of("d: decimal64(9, 2), l: list<utf8>",
                 GROUP(GROUP(nock_cell_decimal("-12.5"), GROUP(TEXT("東京"), NONE))));
    assert_text(nock_value_json(nock_batch_column(batch, 0), 0, &err), "-12.50");
    assert_text(nock_value_json(nock_batch_column(batch, 1), 0, &err), "[\"東京\",null]");
    assert_text(nock_value_text(nock_batch_column(batch, 1), 0, 6, &err), "[\"東…");
    assert_null(nock_value_json(nock_batch_column(batch, 0), 1, &err));
    assert_error(err, NOCK_MISUSE, "no slot 1");
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_zoned_timestamp_ends_in_z_and_it_is_in_utc),
        cmocka_unit_test(bytes_are_base64),
        cmocka_unit_test(uuids_are_in_hex),
        cmocka_unit_test(
            random_tables_are_valid_json_with_the_same_values_in_csv_whatever_their_layout),
        cmocka_unit_test(one_value_is_whole_as_json_and_cut_as_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
