/* Sniffing, changing and printing formats, and reading and writing with them. */
#include "support/check.h"

#define COLUMNS "id: int64, city: dictionary<int8, utf8>, fare: decimal128(9, 2), tags: list<utf8>"

static const nock_pair origin = {{"origin", 6}, {"test", 4}};

/* One row, whose text is `word`. */
static nock_array *one_row(const nock_type *type, const char *word, nock_error *err) {
    nock_builder *builder = nock_builder_create(type, err);
    nock_type_id id = nock_type_get_id(type);
    if (id == NOCK_LIST || id == NOCK_LIST_VIEW) {
        nock_append_string(nock_builder_child(builder, 0, err), word, err);
        nock_append_nested(builder, err);
    } else if (nock_type_byte_width(type)) {
        nock_append_int(builder, 1250, err);
    } else {
        nock_append_string(builder, word, err);
    }
    nock_array *array = nock_builder_finish(builder, err);
    nock_builder_release(builder);
    return array;
}

/* Two batches of a row each. In a stream the second replaces the dictionary of the first. */
static nock_bytes write_table(const char *columns, nock_write_options options) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_schema *schema = nock_schema_parse(columns, &err);
    if (!options.format) options.metadata = (nock_metadata){&origin, 1};
    options.batch_rows = options.format ? 0 : NOCK_BATCHES_AS_GIVEN;
    nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema, &options, &err);
    for (int row = 0; row < 2; row++) {
        const nock_array *arrays[4];
        int64_t count = nock_schema_field_count(schema);
        for (int64_t i = 0; i < count; i++)
            arrays[i] = one_row(nock_schema_field(schema, i)->type, row ? "Lima" : "Oslo", &err);
        nock_batch *batch = nock_batch_create(schema, arrays, 1, &err);
        nock_writer_write(writer, batch, &err);
        nock_batch_release(batch);
        while (count) nock_array_release(arrays[--count]);
    }
    nock_writer_finish(writer, &err);
    nock_schema_release(schema);
    assert_ok(err);
    return bytes;
}

static nock_bytes file, stream;

static int write_inputs(void **state) {
    (void)state;
    file = write_table(COLUMNS, (nock_write_options){.framing = NOCK_FRAMING_FILE});
    stream = write_table(COLUMNS, (nock_write_options){.framing = NOCK_FRAMING_STREAM});
    return 0;
}

static int free_inputs(void **state) {
    (void)state;
    nock_free((void *)file.data);
    nock_free((void *)stream.data);
    return 0;
}

static nock_source source(nock_bytes bytes) { return nock_source_memory(bytes.data, bytes.size); }

static void assert_text(char *text, const char *expected, const nock_error *err) {
    assert_ok(*err);
    assert_string_equal(text, expected);
    nock_free(text);
}

static void assert_reads_as(nock_source input, nock_read_options options, const char *expected) {
    nock_error err = {0};
    nock_stream *batches = nock_read(input, &options, &err);
    assert_text(nock_schema_text(nock_stream_schema(batches), &err), expected, &err);
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(batches, &err)); nock_batch_release(batch))
        rows += nock_batch_length(batch);
    assert_ok(err);
    assert_int_equal(rows, 2);
    nock_stream_release(batches);
}

static void assert_refused(nock_bytes input, nock_read_options options, nock_code code,
                           const char *message) {
    nock_error err = {0};
    assert_null(nock_read(source(input), &options, &err));
    assert_error(err, code, message);
}

TEST(sniffing_gives_totals_metadata_and_columns_as_stored) {
    nock_error err = {0};
    nock_format *format = nock_format_sniff(source(stream), &err);
    assert_text(
        nock_format_text(format, &err),
        "Arrow IPC stream, uncompressed, 4 columns, 2 rows, 2 batches\n"
        "id: int64\ncity: dictionary<int8, utf8>\nfare: decimal128(9, 2)\ntags: list<utf8>\n",
        &err);
    assert_int_equal(nock_format_framing(format), NOCK_FRAMING_STREAM);
    assert_true(nock_format_row_count(format) == 2 && nock_format_batch_count(format) == 2);
    assert_int_equal(nock_format_batch_rows(format), 0);
    assert_string_equal(nock_metadata_get(nock_format_metadata(format), "origin").data, "test");
    assert_false(nock_format_is_undeclared(format, 2));
    assert_null(nock_format_field(format, 4));
    nock_format_release(format);
}

static void spoil_body(void *bytes, const nock_message_info *message) {
    if (!message->is_dictionary)
        memset((char *)bytes + message->offset + message->header_bytes, 0xFF,
               (size_t)message->body_bytes);
}

TEST(sniffing_reads_no_record_batch_body) {
    nock_error err = {0};
    nock_bytes spoiled = {memcpy(malloc((size_t)file.size), file.data, (size_t)file.size),
                          file.size};
    nock_reader *reader = nock_reader_open(source(file), NULL, &err);
    nock_reader_inspect(reader, &(nock_file_info){0},
                        &(nock_inspection){.visit = spoil_body, .context = (void *)spoiled.data},
                        &err);
    nock_reader_release(reader);
    reader = nock_reader_open(source(spoiled), NULL, &err);
    nock_format *format = nock_reader_format(reader, &err);
    assert_ok(err);
    assert_int_equal(nock_format_row_count(format), 2);
    assert_null(nock_reader_batch(reader, 0, &err));
    assert_error(err, NOCK_INVALID, "column");
    nock_format_release(format);
    nock_reader_release(reader);
    free((void *)spoiled.data);
}

TEST(a_decimal_is_undeclared_until_its_type_is_chosen) {
    nock_error err = {0};
    nock_format *format = nock_format_sniff(source(file), &err);
    nock_format_simplify(format, &err);
    assert_text(nock_format_text(format, &err),
                "Arrow IPC file, uncompressed, 4 columns, 2 rows, 2 batches\n"
                "id: int64\n"
                "city: dictionary<int32, large_utf8> ← dictionary<int8, utf8>\n"
                "fare: undeclared (float64, int64 or decimal) ← decimal128(9, 2)\n"
                "tags: large_list<large_utf8> ← list<item: utf8>\n",
                &err);
    const char *message =
        "column fare: decimal128(9, 2) is undeclared; choose its type: float64, int64 or decimal";
    assert_null(nock_format_schema(format, &err));
    assert_error(err, NOCK_MISUSE, message);
    assert_refused(file, (nock_read_options){.format = format}, NOCK_MISUSE, message);
    assert_refused(file, (nock_read_options){.simple = true}, NOCK_MISUSE, message);

    assert_reads_as(source(file),
                    (nock_read_options){.format = format,
                                        .types = (nock_type_choice[]){{"fare", "int64"}, {0}}},
                    "id: int64, city: dictionary<int32, large_utf8>, fare: int64, tags: "
                    "large_list<large_utf8>");

    assert_false(nock_format_set_type(format, "fare", "binary", &err));
    assert_error(err, NOCK_MISUSE, "column fare: cannot convert decimal128(9, 2) to binary");
    assert_true(nock_format_is_undeclared(format, 2));
    nock_format_set_type(format, "fare", "Float64", &err);
    assert_text(nock_format_column_text(format, 2, &err), "fare: float64 ← decimal128(9, 2)", &err);
    nock_stream *batches = nock_read(source(file), &(nock_read_options){.format = format}, &err);
    nock_format_release(format);
    nock_batch *batch = nock_stream_next(batches, &err);
    double fare;
    assert_true(nock_get_float64(nock_batch_column(batch, 2), 0, &fare, &err) && fare == 12.5);
    nock_batch_release(batch);
    nock_stream_release(batches);
}

static int64_t read_on(void *context, void *buffer, int64_t size, nock_error *err) {
    (void)err;
    nock_bytes *rest = context;
    size = size < rest->size ? size : rest->size;
    memcpy(buffer, rest->data, (size_t)size);
    *rest = (nock_bytes){rest->data + size, rest->size - size};
    return size;
}

TEST(a_dictionary_is_a_categorical_only_if_it_is_known_to_grow) {
    nock_read_options options = {.simple = true, .columns = (const char *[]){"city", NULL}};
    nock_bytes deltas =
        write_table(COLUMNS, (nock_write_options){.framing = NOCK_FRAMING_STREAM, .deltas = true});
    assert_reads_as(source(file), options, "city: dictionary<int32, large_utf8>");
    assert_reads_as(source(deltas), options, "city: dictionary<int32, large_utf8>");
    assert_reads_as(source(stream), options, "city: large_utf8");
    nock_bytes rest = deltas;
    assert_reads_as(nock_source_callback(read_on, &rest), options, "city: large_utf8");
    nock_free((void *)deltas.data);
}

TEST(options_choose_types_with_or_without_simple) {
    nock_type_choice types[] = {{"fare", "float64"}, {"city", "values"}, {"fare", "int64"}, {0}};
    assert_reads_as(source(file), (nock_read_options){.types = types},
                    "id: int64, city: utf8, fare: int64, tags: list<utf8>");
    assert_reads_as(
        source(file),
        (nock_read_options){(const char *[]){"tags", "city", NULL}, .simple = true, .types = types},
        "tags: large_list<large_utf8>, city: large_utf8");
    assert_refused(file,
                   (nock_read_options){.types = (nock_type_choice[]){{"fares", "int64"}, {0}}},
                   NOCK_MISUSE, "did you mean fare");
    assert_refused(file, (nock_read_options){.types = (nock_type_choice[]){{"id", NULL}, {0}}},
                   NOCK_MISUSE, "column id: the type is missing");
    assert_refused(file, (nock_read_options){.types = types, .zero_copy = true}, NOCK_UNSUPPORTED,
                   "column city");
}

TEST(a_readers_format_has_its_columns_and_choices) {
    nock_error err = {0};
    nock_read_options options = {(const char *[]){"tags", "fare", "city", NULL},
                                 .types = (nock_type_choice[]){{"fare", "int64"}, {0}}};
    nock_reader *reader = nock_reader_open(source(file), &options, &err);
    nock_format *format = nock_reader_format(reader, &err);
    nock_reader_release(reader);
    nock_format_set_type(format, "city", "values", &err);
    assert_reads_as(source(file), (nock_read_options){.format = format},
                    "tags: list<utf8>, fare: int64, city: utf8");
    nock_format_simplify(format, &err);
    assert_reads_as(source(file), (nock_read_options){.format = format},
                    "tags: large_list<large_utf8>, fare: int64, city: large_utf8");
    assert_refused(file, (nock_read_options){(const char *[]){"id", NULL}, .format = format},
                   NOCK_MISUSE, "the format: no column is called \"id\"");
    assert_ok(err);
    nock_format_release(format);
}

TEST(a_format_reads_other_files_that_have_its_columns) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("city: utf8, tags: list<utf8>", &err);
    nock_read_options options = {.format = nock_format_create(schema, &err)};
    nock_bytes others[] = {write_table("tags: list_view<utf8_view>, id: int16, city: large_utf8",
                                       (nock_write_options){0}),
                           write_table("city: utf8", (nock_write_options){0}),
                           write_table("city: utf8, tags: utf8", (nock_write_options){0})};
    assert_reads_as(source(file), options, "city: utf8, tags: list<utf8>");
    assert_reads_as(source(others[0]), options, "city: utf8, tags: list<utf8>");
    assert_refused(others[1], options, NOCK_MISUSE, "no column is called \"tags\"");
    assert_refused(others[2], options, NOCK_INVALID,
                   "column tags: it is stored as utf8, which cannot be converted");
    for (int i = 0; i < 3; i++) nock_free((void *)others[i].data);
    nock_format_release((nock_format *)options.format);
    nock_schema_release(schema);
}

TEST(columns_that_share_a_name_still_become_simple) {
    nock_bytes twins = write_table("a: utf8, a: binary", (nock_write_options){0});
    assert_reads_as(source(twins), (nock_read_options){.simple = true},
                    "a: large_utf8, a: large_binary");
    nock_free((void *)twins.data);
}

TEST(writing_follows_the_format) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(COLUMNS, &err);
    nock_format *format = nock_format_create(schema, &err);
    nock_compression codec = nock_compression_available(NOCK_ZSTD) ? NOCK_ZSTD : NOCK_UNCOMPRESSED;
    nock_format_set_framing(format, NOCK_FRAMING_FILE, &err);
    nock_format_set_compression(format, codec, &err);
    nock_format_set_batch_rows(format, 1, &err);
    nock_format_set_type(format, "fare", "float64", &err);
    nock_format_set_metadata(format, NULL, (nock_metadata){&origin, 1}, &err);
    nock_format_set_metadata(format, "tags", nock_format_metadata(format), &err);
    nock_format_set_metadata(format, NULL, nock_format_metadata(format), &err);
    assert_ok(err);
    assert_int_equal(nock_format_row_count(format), -1);

    nock_bytes written = write_table(COLUMNS, (nock_write_options){.format = format});
    nock_format *found = nock_format_sniff(source(written), &err);
    assert_text(nock_format_column_text(found, 2, &err), "fare: float64", &err);
    assert_int_equal(nock_format_framing(found), NOCK_FRAMING_FILE);
    assert_int_equal(nock_format_compression(found), codec);
    assert_int_equal(nock_format_batch_count(found), 2);
    assert_string_equal(nock_metadata_get(nock_format_metadata(found), "origin").data, "test");
    assert_string_equal(nock_metadata_get(nock_format_field(found, 3)->metadata, "origin").data,
                        "test");
    nock_format_release(found);
    nock_free((void *)written.data);
    nock_format_release(format);
    nock_schema_release(schema);
}

TEST(setters_refuse_what_cannot_be_written) {
    nock_error err = {0};
    nock_format *format = nock_format_sniff(source(file), &err);
    nock_pair key = {nock_string("ARROW:extension:name"), nock_string("x")};
    assert_false(nock_format_set_metadata(format, "id", (nock_metadata){&key, 1}, &err));
    assert_error(err, NOCK_MISUSE, "belongs to an extension type");
    assert_false(nock_format_set_metadata(format, "di", (nock_metadata){0}, &err));
    assert_error(err, NOCK_MISUSE, "no column is called");
    assert_false(nock_format_set_batch_rows(format, -2, &err));
    assert_error(err, NOCK_MISUSE, "-2 rows");
    assert_false(nock_format_set_framing(format, (nock_framing)3, &err));
    assert_error(err, NOCK_MISUSE, "framing");
    assert_false(nock_format_set_compression(format, (nock_compression)9, &err));
    assert_error(err, NOCK_MISUSE, "compression");
    assert_false(nock_format_simplify(NULL, &err));
    assert_error(err, NOCK_MISUSE, "the format is missing");
    assert_int_equal(nock_format_column_count(NULL), 0);
    nock_format_release(format);
}

static void use_a_format(void *context, nock_error *err) {
    (void)context;
    nock_format *format = nock_format_sniff(source(file), err);
    nock_format_set_type(format, "fare", "float64", err);
    nock_format_simplify(format, err);
    nock_format_set_metadata(format, "id", (nock_metadata){&origin, 1}, err);
    nock_free(nock_format_text(format, err));
    nock_read_options options = {
        .format = format, .threads = 1, .types = (nock_type_choice[]){{"tags", "list_view"}, {0}}};
    nock_stream *batches = nock_read(source(file), &options, err);
    for (nock_batch *batch; (batch = nock_stream_next(batches, err));) nock_batch_release(batch);
    nock_stream_release(batches);
    nock_format_release(format);
}

TEST(running_out_of_memory_leaks_nothing) { fail_each_allocation(use_a_format, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sniffing_gives_totals_metadata_and_columns_as_stored),
        cmocka_unit_test(sniffing_reads_no_record_batch_body),
        cmocka_unit_test(a_decimal_is_undeclared_until_its_type_is_chosen),
        cmocka_unit_test(a_dictionary_is_a_categorical_only_if_it_is_known_to_grow),
        cmocka_unit_test(options_choose_types_with_or_without_simple),
        cmocka_unit_test(a_readers_format_has_its_columns_and_choices),
        cmocka_unit_test(a_format_reads_other_files_that_have_its_columns),
        cmocka_unit_test(columns_that_share_a_name_still_become_simple),
        cmocka_unit_test(writing_follows_the_format),
        cmocka_unit_test(setters_refuse_what_cannot_be_written),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, write_inputs, free_inputs);
}
