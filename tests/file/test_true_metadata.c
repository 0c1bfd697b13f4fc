/* Metadata stays true of the rows when inputs are glued, joined, appended or cut. */
#include "support/trips.h"

static nock_error err;

#define YEARS(start, stop)                                                                         \
    "{\"index_columns\":[{\"kind\":\"range\",\"name\":\"year\",\"start\":" #start                  \
    ",\"stop\":" #stop ",\"step\":1}]}"
#define BOX(box) "{\"columns\":{\"city\":{\"bbox\":" box "}}}"

/* A stream of three trips from `first` on. */
static nock_bytes part(int64_t first, const char *key, const char *value) {
    nock_bytes bytes;
    nock_pair pair = {nock_string(key), nock_string(value)};
    nock_write_options options = {.metadata = {&pair, 1}, .framing = NOCK_FRAMING_STREAM};
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, first, 3, 3, &err);
    assert_true(nock_writer_finish(writer, &err));
    return bytes;
}

/* Writes the files a.arrows and b.arrows, and both glued as ab.arrows. */
static void put_parts(const char *key, const char *first, const char *second) {
    nock_bytes a = part(0, key, first), b = part(3, key, second), both = join_bytes(a, b);
    put_file("a.arrows", a);
    put_file("b.arrows", b);
    put_file("ab.arrows", both);
    free_bytes(a);
    free_bytes(b);
    free_bytes(both);
}

/* Releases the stream. A NULL `value` stands for no entry. */
static void assert_entry(nock_stream *stream, const char *key, const char *value, int64_t first,
                         int64_t rows) {
    const char *found =
        nock_metadata_get(nock_schema_metadata(nock_stream_schema(stream)), key).data;
    assert_string_equal(found ? found : "(none)", value ? value : "(none)");
    assert_int_equal(read_trips(stream, first, &err), rows);
    assert_ok(err);
}

static void assert_refused(const char *key) {
    assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    assert_error(err, NOCK_INVALID, key);
}

static void copy(const char *from, const char *to, nock_write_options options) {
    nock_stream *stream = nock_open(from, NULL, &err);
    nock_write(nock_sink_path(to), stream, &options, &err);
    nock_stream_release(stream);
}

static const struct {
    const char *key, *first, *second, *joined;
} outgrown[] = {{"geo", BOX("[0,0,1,1]"), BOX("[5,5,6,6]"), "{\"columns\":{\"city\":{}}}"},
                {"pandas", YEARS(7, 10), YEARS(10, 13), YEARS(7, 13)},
                {"unit", "m", "ft", NULL}};

TEST(what_a_glued_part_makes_untrue_is_read_but_never_written) {
    for (int i = 0; i < 3; i++) {
        const char *key = outgrown[i].key, *dropped[] = {key, NULL};
        put_parts(key, outgrown[i].first, outgrown[i].second);
        nock_source glued = nock_source_path("ab.arrows");
        assert_entry(nock_read(glued, NULL, &err), key, outgrown[i].first, 0, 6);
        assert_entry(nock_read_all(&glued, 1, NULL, &(nock_chain_options){.lazy = true}, &err), key,
                     outgrown[i].first, 0, 6);
        copy("ab.arrows", "out.csv", (nock_write_options){0});
        copy("ab.arrows", "out.arrow", (nock_write_options){.drop_metadata = dropped});
        assert_entry(nock_open("out.arrow", NULL, &err), key, NULL, 0, 6);
        copy("ab.arrows", "out.arrow", (nock_write_options){0});
        assert_refused(key);
        read_trips(nock_read_all(&glued, 1, NULL, NULL, &err), 0, &err);
        assert_refused(key);
        copy("b.arrows", "ab.arrows", (nock_write_options){.append = true});
        assert_refused(key);
    }
}

TEST(a_box_that_holds_the_later_parts_stays) {
    put_parts("geo", BOX("[0,0,9,9]"), BOX("[5,5,6,6]"));
    copy("ab.arrows", "out.arrow", (nock_write_options){0});
    assert_entry(nock_open("out.arrow", NULL, &err), "geo", BOX("[0,0,9,9]"), 0, 6);
}

TEST(recovery_joins_the_metadata_of_glued_parts) {
    for (int i = 0; i < 3; i++) {
        put_parts(outgrown[i].key, outgrown[i].first, outgrown[i].second);
        nock_recovery report;
        nock_recover(nock_source_path("ab.arrows"), nock_sink_path("out.arrow"), NULL, &report,
                     &err);
        assert_entry(nock_open("out.arrow", NULL, &err), outgrown[i].key, outgrown[i].joined, 0, 6);
    }
}

TEST(a_dropped_key_lets_glued_parts_be_read) {
    const char *key = "huggingface", *dropped[] = {key, NULL};
    put_parts(key, "cat dog", "dog cat");
    nock_source glued = nock_source_path("ab.arrows");
    read_trips(nock_read(glued, NULL, &err), 0, &err);
    assert_refused(key);
    assert_entry(nock_read(glued, &(nock_read_options){.drop_metadata = dropped}, &err), key, NULL,
                 0, 6);
    assert_entry(
        nock_read_all(&glued, 1, NULL, &(nock_chain_options){.drop_metadata = dropped}, &err), key,
        NULL, 0, 6);
    nock_recovery report;
    nock_recover(glued, nock_sink_path("out.arrow"),
                 &(nock_write_options){.drop_metadata = dropped}, &report, &err);
    assert_entry(nock_open("out.arrow", NULL, &err), key, NULL, 0, 6);
}

static void note_key(void *context, const char *key) { *(bool *)context = !strcmp(key, "pandas"); }

TEST(a_named_index_is_joined_cut_and_appended_to) {
    put_parts("pandas", YEARS(7, 10), YEARS(10, 13));
    nock_source both[] = {nock_source_path("a.arrows"), nock_source_path("b.arrows")};
    nock_read_options cut = {.rows = &(nock_row_range){1, -1}};
    assert_entry(nock_read_all(both, 2, NULL, NULL, &err), "pandas", YEARS(7, 13), 0, 6);
    assert_entry(nock_read_all(both, 2, &cut, NULL, &err), "pandas", YEARS(8, 12), 1, 4);
    assert_entry(nock_read_all(both, 1, &cut, NULL, &err), "pandas", YEARS(8, 9), 1, 1);
    assert_entry(nock_read(both[0], &cut, &err), "pandas", YEARS(8, 9), 1, 1);
    copy("b.arrows", "a.arrows", (nock_write_options){.append = true});
    assert_entry(nock_open("a.arrows", NULL, &err), "pandas", YEARS(7, 13), 0, 6);
    assert_null(nock_read_all(both, 2, NULL, NULL, &err));
    assert_refused("does not continue");

    bool is_lost = false;
    nock_chain_options told = {.left_out = note_key, .context = &is_lost};
    cut.where = "id >= 0";
    assert_entry(nock_read_all(both + 1, 1, &cut, &told, &err), "pandas", "{\"index_columns\":[]}",
                 4, 1);
    assert_true(is_lost);
}

TEST(a_named_index_is_cut_in_a_pipe_or_a_slice_unless_it_was_untrue) {
    nock_bytes bytes = part(0, "pandas", YEARS(7, 10)), rest = bytes;
    nock_source pipe = trickle(&rest);
    assert_entry(
        nock_read_all(&pipe, 1, &(nock_read_options){.rows = &(nock_row_range){1, -1}}, NULL, &err),
        "pandas", YEARS(8, 9), 1, 1);
    rest = bytes;
    assert_entry(nock_read(pipe, &(nock_read_options){.rows = &(nock_row_range){1, -1}}, &err),
                 "pandas", YEARS(8, 9), 1, 1);
    assert_entry(
        nock_stream_slice(nock_read(source_of(bytes), NULL, &err), (nock_row_range){0, 2}, &err),
        "pandas", YEARS(7, 9), 0, 2);
    free_bytes(bytes);
    for (int is_longer = 0; is_longer < 2; is_longer++) {
        bytes = part(0, "pandas", is_longer ? YEARS(7, 11) : YEARS(7, 9));
        nock_source source = source_of(bytes);
        read_trips(nock_stream_slice(nock_read(source, NULL, &err), (nock_row_range){0, 1}, &err),
                   0, &err);
        assert_refused("cannot be cut to fit");
        nock_stream *lazy =
            nock_read_all(&source, 1, NULL, &(nock_chain_options){.lazy = true}, &err);
        assert_int_equal(read_trips(nock_stream_slice(lazy, (nock_row_range){0, 1}, &err), 0, &err),
                         1);
        assert_ok(err);
        free_bytes(bytes);
    }
}

TEST(geo_names_only_the_columns_that_are_read) {
    put_parts("geo", "{\"primary_column\":\"fare\",\"columns\":{\"fare\":{},\"city\":{}}}", "{}");
    nock_read_options options = {.columns = (const char *[]){"city", NULL}};
    nock_stream *stream = nock_open("a.arrows", &options, &err);
    assert_string_equal(
        nock_metadata_get(nock_schema_metadata(nock_stream_schema(stream)), "geo").data,
        "{\"primary_column\":\"city\",\"columns\":{\"city\":{}}}");
    nock_stream_release(stream);
}

/* Releases the stream. */
static void assert_value(nock_stream *stream, const char *key, const char *value) {
    assert_ok(err);
    const char *found =
        nock_metadata_get(nock_schema_metadata(nock_stream_schema(stream)), key).data;
    assert_string_equal(found ? found : "(none)", value ? value : "(none)");
    nock_stream_release(stream);
}

static nock_stream *open_with(const char *key, const char *value) {
    put_parts(key, value, value);
    return nock_open("a.arrows", NULL, &err);
}

#define ENTRY(name, type, dtype)                                                                   \
    "{\"name\":\"" name "\",\"field_name\":\"" name "\",\"pandas_type\":\"" type                   \
    "\",\"numpy_type\":\"" dtype "\",\"metadata\":null}"
#define FRAME(index, entries) "{\"index_columns\":[" index "],\"columns\":[" entries "]}"
#define IDS FRAME("\"id\"", ENTRY("id", "int64", "Int64"))
#define FEATURES(entries) "{\"info\":{\"features\":{" entries "}}}"
#define COVERED(shape, box)                                                                        \
    "{\"primary_column\":\"" shape "\",\"columns\":{\"" shape                                      \
    "\":{\"covering\":{\"bbox\":{\"xmin\":[\"" box "\",\"x\"]}}}}}"
#define UNCOVERED "{\"primary_column\":\"city\",\"columns\":{\"city\":{}}}"

TEST(a_chosen_type_is_not_contradicted) {
    const char *narrowed = FRAME("\"id\"", ENTRY("id", "mixed", "Int32"));
    nock_type_choice types[] = {{"id", "int32"}, {0}};
    assert_value(nock_stream_convert(open_with("pandas", IDS),
                                     &(nock_convert_options){.types = types}, &err),
                 "pandas", narrowed);
    assert_value(nock_open("a.arrows", &(nock_read_options){.types = types}, &err), "pandas",
                 narrowed);
    nock_format *format = nock_format_sniff(nock_source_path("a.arrows"), &err);
    nock_format_set_type(format, "id", "int32", &err);
    assert_value(nock_open("a.arrows", &(nock_read_options){.format = format}, &err), "pandas",
                 narrowed);
    copy("a.arrows", "out.arrow", (nock_write_options){.format = format});
    assert_value(nock_open("out.arrow", NULL, &err), "pandas", narrowed);
    nock_format_release(format);
    put_parts("huggingface", FEATURES("\"id\":{\"_type\":\"Value\"}"), "{}");
    assert_value(nock_open("a.arrows", &(nock_read_options){.types = types}, &err), "huggingface",
                 FEATURES(""));
}

TEST(entries_are_renamed_with_their_column) {
    static const struct {
        const char *key, *before, *after;
    } cases[] = {
        {"pandas", IDS, FRAME("\"z\"", ENTRY("z", "int64", "Int64"))},
        {"huggingface", FEATURES("\"id\":1,\"city\":2,\"z\":3"), FEATURES("\"z\":1,\"city\":2")},
        {"geo", COVERED("id", "city"), COVERED("z", "city")},
        {"geo", COVERED("city", "id"), COVERED("city", "z")}};
    for (int i = 0; i < 4; i++)
        assert_value(nock_stream_rename(open_with(cases[i].key, cases[i].before), "id", "z", &err),
                     cases[i].key, cases[i].after);
}

TEST(columns_swap_their_entries_with_their_names) {
    const char *swapped[] = {"city", "id", "note", NULL}, *twice[] = {"id", "id", "note", NULL};
    assert_value(nock_stream_rename_all(open_with("geo", COVERED("id", "city")), swapped, &err),
                 "geo", COVERED("city", "id"));
    assert_null(nock_stream_rename_all(nock_open("a.arrows", NULL, &err), twice, &err));
    assert_error(err, NOCK_MISUSE, "several columns");
    assert_null(nock_stream_rename_all(nock_open("a.arrows", NULL, &err), swapped + 1, &err));
    assert_error(err, NOCK_MISUSE, "2 names for 3 columns");
}

static nock_array *last_column(void *context, const nock_batch *batch, nock_error *error) {
    (void)context, (void)error;
    return nock_array_retain(nock_batch_column(batch, 2));
}

TEST(no_column_gets_the_entry_of_one_that_is_gone) {
    static const struct {
        const char *key, *before, *dropped, *replaced;
    } cases[] = {{"pandas", IDS, FRAME("", ""), FRAME("\"id\"", ENTRY("id", "mixed", "object"))},
                 {"huggingface", FEATURES("\"id\":1"), NULL, NULL},
                 {"geo", COVERED("city", "id"), UNCOVERED, UNCOVERED}};
    nock_read_options city = {.columns = (const char *[]){"city", NULL}};
    nock_column_maker maker = {.make = last_column};
    for (int i = 0; i < 3; i++) {
        const char *key = cases[i].key, *ids[] = {"id", NULL};
        nock_stream *stream = open_with(key, cases[i].before);
        nock_field field = {"id", .type = nock_schema_field(nock_stream_schema(stream), 2)->type};
        assert_value(
            nock_stream_replace(nock_open("a.arrows", NULL, &err), "id", &field, &maker, &err), key,
            cases[i].replaced);
        assert_value(nock_stream_add(nock_open("a.arrows", &city, &err), &field, &maker, &err), key,
                     cases[i].dropped);
        assert_value(nock_stream_drop(stream, ids, &err), key, cases[i].dropped);
    }
}

/* nock does not write the key, so it is put in by changing another. */
static void put_file_with_batch_lengths(const char *path) {
    nock_bytes bytes;
    nock_pair pairs[] = {{nock_string("x_POLARS_IPC_METADATA"), nock_string("[3]")},
                         {nock_string("site"), nock_string("north")}};
    nock_write_options options = {.footer_metadata = {pairs, 2}, .framing = NOCK_FRAMING_FILE};
    nock_writer *writer = trips_writer(nock_sink_memory(&bytes), &options, &err);
    write_trips(writer, 0, 3, 3, &err);
    assert_true(nock_writer_finish(writer, &err));
    for (char *at = (char *)bytes.data; at + 8 <= bytes.data + bytes.size; at++)
        if (!memcmp(at, "x_POLARS", 8)) *at = '_';
    put_file(path, bytes);
    free_bytes(bytes);
}

static void assert_footer_entries(const char *path, int64_t count) {
    nock_reader *reader = nock_reader_open(nock_source_path(path), NULL, &err);
    assert_int_equal(nock_reader_footer_metadata(reader).count, count);
    assert_string_equal(nock_metadata_get(nock_reader_footer_metadata(reader), "site").data,
                        "north");
    nock_reader_release(reader);
}

TEST(the_batch_lengths_in_a_polars_footer_are_not_passed_on) {
    put_file_with_batch_lengths("a.arrow");
    assert_footer_entries("a.arrow", 2);
    nock_source source = nock_source_path("a.arrow");
    nock_stream *stream = nock_read_all(&source, 1, NULL, NULL, &err);
    assert_int_equal(nock_stream_footer_metadata(stream).count, 1);
    nock_stream_release(stream);
    nock_recovery report;
    nock_recover(source, nock_sink_path("out.arrow"), NULL, &report, &err);
    assert_footer_entries("out.arrow", 1);
    copy("out.arrow", "a.arrow", (nock_write_options){.append = true});
    assert_footer_entries("a.arrow", 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_glued_part_makes_untrue_is_read_but_never_written),
        cmocka_unit_test(a_box_that_holds_the_later_parts_stays),
        cmocka_unit_test(recovery_joins_the_metadata_of_glued_parts),
        cmocka_unit_test(a_dropped_key_lets_glued_parts_be_read),
        cmocka_unit_test(a_named_index_is_joined_cut_and_appended_to),
        cmocka_unit_test(the_batch_lengths_in_a_polars_footer_are_not_passed_on),
        cmocka_unit_test(a_chosen_type_is_not_contradicted),
        cmocka_unit_test(entries_are_renamed_with_their_column),
        cmocka_unit_test(columns_swap_their_entries_with_their_names),
        cmocka_unit_test(no_column_gets_the_entry_of_one_that_is_gone),
        cmocka_unit_test(a_named_index_is_cut_in_a_pipe_or_a_slice_unless_it_was_untrue),
        cmocka_unit_test(geo_names_only_the_columns_that_are_read),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
