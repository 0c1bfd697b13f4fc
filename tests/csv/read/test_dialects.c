/* Files as people and programs save them. They are read on one and on several threads = 3. */
#include "reading.h"

static const char clean[] = "id: int64, name: utf8, price: float64\n1,Ann,1.5\n2,Bo b,20.25\n";

TEST(every_way_to_save_a_table_gives_the_same) {
    static const char *const files[] = {
        "id,name,price\n1,Ann,1.5\n2,Bo b,20.25\n",
        "id,name,price\r\n1,Ann,1.5\r\n2,Bo b,20.25\r\n",
        "id,name,price\r1,Ann,1.5\r2,Bo b,20.25\r",
        "id,name,price\r\n1,Ann,1.5\r2,Bo b,20.25\n",
        "id,name,price\r\r\n1,Ann,1.5\r\r\n2,Bo b,20.25\r\r\n",
        "id,name,price\n1,Ann,1.5\n2,Bo b,20.25",
        "\xEF\xBB\xBFid,name,price\n1,Ann,1.5\n2,Bo b,20.25\n",
        "\xEF\xBB\xBF\"id\",name,price\n1,Ann,1.5\n2,Bo b,20.25\n",
        "id,name,price\r\n1,Ann,1.5\r\n2,Bo b,20.25\r\n\x1A",
        "id;name;price\n1;Ann;1.5\n2;Bo b;20.25\n",
        "id;name;price\n1;Ann;1,5\n2;Bo b;20,25\n",
        "id\tname\tprice\n1\tAnn\t1,5\n2\tBo b\t20,25\n",
        "id|name|price\n1|Ann|1.5\n2|Bo b|20.25\n",
        "sep=:\r\nid:name:price\r\n1:Ann:1.5\r\n2:Bo b:20.25\r\n",
        "\n \nid,name,price\n\n1,Ann,1.5\n  \n,\n2,Bo b,20.25\n\n\n",
        "id,name,price,\n1,Ann,1.5,\n2,Bo b,20.25,\n",
        "id,name,price,,,\n1,Ann,1.5,,,\n2,Bo b,20.25",
        "id,name,price\n1,Ann,1.5,\n2,Bo b,20.25,\n",
        "id,name,price,\n1,Ann,1.5\n2,Bo b,20.25\n",
        "\"id\",\"name\",\"price\"\n\"1\",\"Ann\",\"1.5\"\n\"2\",\"Bo b\",\"20.25\"",
        "id, name, price\n1, \"Ann\", 1.5\n2, Bo b, 20.25\n",
        " id , \"name\" ,price \n 1 ,Ann, 1.5\n2\t,\"Bo b\" ,20.25 \n",
    };
    for (int64_t i = 0; i < NOCK_COUNT(files); i++) assert_read(files[i], DEFAULTS, clean);
}

TEST(titles_and_comments_above_the_header_are_skipped_and_reported) {
    static const char *const titles[] = {"Prices\n",
                                         "Prices,,\n,,\n",
                                         "Prices, 2024\n\n",
                                         "Prices\nof today\n\n",
                                         "# one, two, three\n",
                                         "##a=\"\n## b\n#c\n"};
    for (int64_t i = 0; i < NOCK_COUNT(titles); i++) {
        char csv[200];
        snprintf(csv, sizeof csv, "%sid,name,price\n1,Ann,1.5\n2,Bo b,20.25\n", titles[i]);
        assert_noted(csv, DEFAULTS, clean, "title line");
    }
    assert_noted("Prices, 2024\nid;name;price\n1;Ann;1.5\n2;Bo b;20.25\n", DEFAULTS, clean,
                 "skipped 1 title line above the header on line 2");
    assert_noted(
        "\"Source\",\"Bank\",\n\n\"Land\",\"Code\",\"1960\",\"1961\",\n\"A\",\"a\",\"\",\"2\",\n"
        "\"B\",\"b\",\"1\",\"3\",\n",
        DEFAULTS, "Land: utf8, Code: utf8, 1960: int64, 1961: int64\nA,a,,2\nB,b,1,3\n",
        "skipped 2 title lines");
    assert_read("#chrom\tpos\nx\t1\n", DEFAULTS, "#chrom: utf8, pos: int64\nx,1\n");
    assert_read("#,name\n#1,a\n#2,b\n", DEFAULTS, "#: utf8, name: utf8\n#1,a\n#2,b\n");
    assert_read("a \"title\n1,2\nx,y\n3,4\n", TEXT_OPTIONS(.skip = 2), "x: int64, y: int64\n3,4\n");
    assert_read("#a\nx,y\n#b,c\n3,4\n#\n", TEXT_OPTIONS(.comment = "#"),
                "x: int64, y: int64\n3,4\n");
}

TEST(nothing_in_a_comment_reaches_beyond_its_line) {
    static const char *const comments[] = {"#2,\"cut off\n", "#,\"\r\n#\"\n", "# C:\\\n",
                                           "#,,\n#\n"};
    static const char *const escapes[] = {"none", "quoted", "all"};
    for (int64_t i = 0; i < NOCK_COUNT(comments) * NOCK_COUNT(escapes); i++) {
        const char *comment = comments[i / NOCK_COUNT(escapes)];
        char csv[200];
        snprintf(csv, sizeof csv, "id,name\n%s1,#a\n%s3,\"b\n#c\"\n%s4,\"d\"\n5,e\n%s", comment,
                 comment, comment, comment);
        assert_read(csv, TEXT_OPTIONS(.comment = "#", .escapes = escapes[i % NOCK_COUNT(escapes)]),
                    "id: int64, name: utf8\n1,#a\n3,\"b\n#c\"\n4,d\n5,e\n");
    }
    assert_read("a\r1\r#\"\r2\n3\r\n#\"\n4\n#", TEXT_OPTIONS(.comment = "#"),
                "a: int64\n1\n2\n3\n4\n");
    assert_read("a,b\n1,x\\\n#y\n", TEXT_OPTIONS(.comment = "#", .escapes = "all"),
                "a: int64, b: utf8\n1,\"x\n#y\"\n");
}

TEST(a_decimal_comma_is_the_delimiter_only_if_nothing_else_fits) {
    assert_read("1,5\n3,25\n", TEXT_OPTIONS(.decimal = ",", .no_header = true),
                "column_1: float64\n1.5\n3.25\n");
    assert_read("id;p, EUR;x\n1;1,5;x\n2;2,5\n", TEXT_OPTIONS(.decimal = ",", .fill_rows = true),
                "id: int64, p, EUR: float64, x: utf8\n1,1.5,x\n2,2.5,\n");
    assert_read("x,p\na;b,\"1,5\"\n", TEXT_OPTIONS(.decimal = ","),
                "x: utf8, p: float64\n\"a;b\",1.5\n");
}

TEST(without_a_header_every_row_must_suit_the_schema) {
    nock_read_options options = TEXT_OPTIONS(.no_header = true);
    options.schema = nock_schema_parse("a: utf8, b: utf8", &(nock_error){0});
    assert_read("0;x,y\n1;z\n", options, "a: utf8, b: utf8\n0,\"x,y\"\n1,z\n");
    assert_read("0;\"x\ny\"\n1;z\n", options, "a: utf8, b: utf8\n0,\"x\ny\"\n1,z\n");
    assert_read("Oslo;1,5\n", options, "a: utf8, b: utf8\nOslo,\"1,5\"\n");
    assert_noted("Oslo|1,5\n", options, "a: utf8, b: utf8\nOslo|1,5\n", "but \"|\" fits too");
    nock_schema_release(options.schema);
}

TEST(quotes_keep_text_from_being_null_unless_numbers_have_them_too) {
    const char *const nulls[] = {"NA", NULL};
    assert_read("\"code\"\n\"NO\"\n\"NA\"\n", TEXT_OPTIONS(.nulls = nulls), "code: utf8\nNO\nNA\n");
    assert_read("\"\",\"code\"\n\"1\",\"\"\n\"2\",\"NA\"\n", TEXT_OPTIONS(.nulls = nulls),
                "column_1: int64, code: utf8\n1,\"\"\n2,NA\n");
    assert_read("\"n\",\"code\"\n\"1\",\"\"\n\"2\",\"NA\"\n", TEXT_OPTIONS(.nulls = nulls),
                "n: int64, code: utf8\n1,\n2,\n");
}

TEST(a_dump_keeps_its_empty_texts_and_returns) {
    const char *const nulls[] = {"\\N", NULL};
    nock_read_options dump = TEXT_OPTIONS(.escapes = "all", .quote = "", .nulls = nulls);
    assert_read("n\tt\n1\t\n\t\\N\n3\t\\\\N\n4\tx\r\\\ny\r\n", dump,
                "n: int64, t: utf8\n1,\"\"\n,\n3,\\N\n4,\"x\r\ny\r\"\n");
    assert_read("n\tt\r\n1\tx\r\n", dump, "n: int64, t: utf8\n1,x\n");
}

TEST(an_end_mark_is_no_line_of_a_footer) {
    assert_read("a,b\n1,2\nTotal,3\n\x1A", TEXT_OPTIONS(.skip_footer = 1),
                "a: int64, b: int64\n1,2\n");
}

TEST(a_first_row_that_may_be_the_header_is_never_skipped) {
    assert_refused("name\nSmith, John\nDoe, Jane\n", DEFAULTS, NOCK_MALFORMED_TEXT, "--skip");
    assert_refused("a,b\n1,2,3,4\n5,6,7,8\n", DEFAULTS, NOCK_MALFORMED_TEXT,
                   "line 2, field 3: too many");
    assert_refused("Prices\na,b\n1,2\n", TEXT_OPTIONS(.skip = NOCK_SKIP_NOTHING, .delimiter = ","),
                   NOCK_MALFORMED_TEXT, "--skip");
    assert_noted("tags\na|b|c\nd|e|f\n", DEFAULTS, "tags: utf8\na|b|c\nd|e|f\n", "--delimiter");
}

TEST(the_delimiter_is_the_one_that_makes_a_table) {
    assert_read("name,tags\nx,a|b|c\ny,d|e|f\n", DEFAULTS,
                "name: utf8, tags: utf8\nx,a|b|c\ny,d|e|f\n");
    assert_read("name;price, eur\nx;1,5\n", DEFAULTS, "name: utf8, price, eur: float64\nx,1.5\n");
    assert_read("1,5;2,5\n", TEXT_OPTIONS(.no_header = true),
                "column_1: float64, column_2: float64\n1.5,2.5\n");
    assert_noted("a,b;c\nx,y;z\n", DEFAULTS, "a: utf8, b;c: utf8\nx,\"y;z\"\n", "\";\" fits too");
    assert_read("a b\n1 'x y'\n", TEXT_OPTIONS(.delimiter = " ", .quote = "'"),
                "a: int64, b: utf8\n1,x y\n");
    assert_read("a\nx, y\n", (nock_read_options){.file_type = "tsv"}, "a: utf8\n\"x, y\"\n");
    assert_noted("a,b\n1,2\n", (nock_read_options){.file_type = "tsv"}, "a: int64, b: int64\n1,2\n",
                 "not tab");
    assert_refused("a\n1,5\n", DEFAULTS, NOCK_MALFORMED_TEXT, "--decimal");
    assert_read("a\n1,5\n2,5\n", TEXT_OPTIONS(.decimal = ","), "a: float64\n1.5\n2.5\n");
    assert_read("a,b\n\"1,5\",2\n", TEXT_OPTIONS(.decimal = ","), "a: float64, b: int64\n1.5,2\n");
    assert_refused("a\n", TEXT_OPTIONS(.delimiter = "::"), NOCK_MISUSE, "one ASCII character");
    assert_refused("a\n", TEXT_OPTIONS(.delimiter = "\""), NOCK_MISUSE, "must differ");
}

TEST(quotes_hold_delimiters_line_ends_and_quotes) {
    assert_read("a,b\n\"x,\r\ny\",\"\"\"\"\n\"\",\"1\"\"2\"\n,5'11\"\n", DEFAULTS,
                "a: utf8, b: utf8\n\"x,\r\ny\",\"\"\"\"\n\"\",\"1\"\"2\"\n,\"5'11\"\"\"\n");
    assert_read("a,b\n\"Weird Al\" Y,1\nz\"\",2\n", DEFAULTS,
                "a: utf8, b: int64\n\"\"\"Weird Al\"\" Y\",1\n\"z\"\"\"\"\",2\n");
    assert_read("a,b\n\"x,1\n", TEXT_OPTIONS(.quote = "none"), "a: utf8, b: int64\n\"\"\"x\",1\n");
    assert_read("\"a\nb\",c\n1,2\n", DEFAULTS, "a\nb: int64, c: int64\n1,2\n");
}

TEST(quotes_may_follow_the_spaces_behind_a_delimiter) {
    assert_read("a, b, c\n1,   \"x, \"\"y\n\", 2\n3, \"\", \n4,\" z\",  \"5\"\n", DEFAULTS,
                "a: int64, b: utf8, c: int64\n1,\"x, \"\"y\n\",2\n3,\"\",\n4, z,5\n");
    assert_read("a,b\n1, \"x\"\n", DEFAULTS, "a: int64, b: utf8\n1,\" \"\"x\"\"\"\n");
    assert_read("a, b\n1, x\n2,y\n", DEFAULTS, "a: int64, b: utf8\n1, x\n2,y\n");
}

TEST(a_backslash_escapes_only_where_it_is_said_to) {
    assert_read("a\tb\nx\\ty\\\\\t\\N\n\\\\N\tz\\\t\\\nw\n",
                TEXT_OPTIONS(.escapes = "all", .quote = ""),
                "a: utf8, b: utf8\n\"x\ty\\\",\n\\N,\"z\t\nw\"\n");
    assert_read("\"a\\\"\",b\n\"5\\\", \\\\\",\"\\N\"\n", TEXT_OPTIONS(.escapes = "all"),
                "a\": utf8, b: utf8\n\"5\"\", \\\",N\n");
    assert_read("a,b\nC:\\temp\\,\"\\\"\\t\\\\\"\n", TEXT_OPTIONS(.escapes = "quoted"),
                "a: utf8, b: utf8\nC:\\temp\\,\"\"\"\\t\\\"\n");
    assert_read("a,b\n\"C:\\\",\\t\n", DEFAULTS, "a: utf8, b: utf8\nC:\\,\\t\n");
    assert_refused("a,b\n1,\"5\\\"\"\n2,\"x\"\n", DEFAULTS, NOCK_MALFORMED_TEXT, "--escapes all");
    assert_refused("a,b\n1,x\\", TEXT_OPTIONS(.escapes = "all"), NOCK_MALFORMED_TEXT,
                   "line 2: a backslash escapes the end");
    assert_refused("a\n", TEXT_OPTIONS(.escapes = "\\"), NOCK_MISUSE, "none, quoted or all");
}

TEST(notes_behind_the_table_are_skipped_on_request) {
    static const char *const footers[] = {"\nSource: \"us\n\xA9\n", "\r\n1,2,3\r\nx", "a\r\r\r"};
    for (int64_t i = 0; i < NOCK_COUNT(footers); i++) {
        char csv[200];
        snprintf(csv, sizeof csv, "id,name,price\n1,Ann,1.5\n2,Bo b,20.25\n%s", footers[i]);
        assert_read(csv, TEXT_OPTIONS(.skip_footer = 3), clean);
    }
    assert_read("a,b\n1,2\n", TEXT_OPTIONS(.skip_footer = 1), "a: utf8, b: utf8\n");
    assert_noted("a,b\n1,2\n", TEXT_OPTIONS(.skip_footer = INT64_MAX), "\n", "no row is left");
    assert_refused("a,b\n1,2\n(1 row)\n", DEFAULTS, NOCK_MALFORMED_TEXT, "--skip-footer");
}

TEST(quotes_that_join_rows_are_reported) {
    assert_noted("a\tb\n1\tx\n2\t\"open\n3\t12\"\n", DEFAULTS,
                 "a: int64, b: utf8\n1,x\n2,\"open\n3\t12\"\n", "quotes join line 3");
    assert_noted("a,b,c\r\n1,\",2\r\n3,\",4\r\n", DEFAULTS,
                 "a: int64, b: utf8, c: int64\n1,\",2\r\n3,\",4\n", "--quote none");
    assert_read("a,b,c\n1,\"x,y\nz\",2\n", DEFAULTS,
                "a: int64, b: utf8, c: int64\n1,\"x,y\nz\",2\n");
}

TEST(a_doubtful_header_is_reported) {
    assert_noted("# Source: us\nn\n5\n", DEFAULTS, "n: int64\n5\n", "skipped 1 title line");
    assert_read("# of cars\nNA\n5\n", DEFAULTS, "# of cars: int64\n\"\"\n5\n");
    assert_noted("Words,,\na,b,c\n", DEFAULTS,
                 "Words: utf8, column_2: utf8, column_3: utf8\na,b,c\n", "--skip");
    assert_noted("39,x,y\n50,z,w\n", DEFAULTS, "39: int64, x: utf8, y: utf8\n50,z,w\n",
                 "--no-header");
}

TEST(empty_quotes_are_null_only_where_even_numbers_have_quotes) {
    assert_read("\"a\",\"b\"\n\"1\",\"\"\n\"2\",\"x\"\n", DEFAULTS, "a: int64, b: utf8\n1,\n2,x\n");
    assert_read("\"a\",\"b\"\n\"1\",\"\"\n\"2\",\n", DEFAULTS, "a: int64, b: utf8\n1,\"\"\n2,\n");
    assert_read("\"a\",\"b\"\n1,\"\"\n", DEFAULTS, "a: int64, b: utf8\n1,\"\"\n");
    assert_read("\"a\",\"b\"\n\"x\",\"\"\n", DEFAULTS, "a: utf8, b: utf8\nx,\"\"\n");
}

TEST(faults_are_named_by_line_and_column) {
    assert_refused("a,b\n\"x\ny\",1\n2,\"open\n3,4\n", DEFAULTS, NOCK_MALFORMED_TEXT,
                   "line 4, column b: the quote that opens the field is not closed");
    assert_refused("a,b\n1,\"open\n2,\"shut\"\n", DEFAULTS, NOCK_MALFORMED_TEXT,
                   "line 2, column b: the quote");
    assert_refused("a,\"b\n1,2\n", DEFAULTS, NOCK_MALFORMED_TEXT, "line 1, field 2: the quote");
    assert_refused("a,b\n1,\"a \\\"b\\\"\"\n", DEFAULTS, NOCK_MALFORMED_TEXT, "backslash");
    assert_refused(
        "a,b,c\r\n1,2,3\r\n\r\n4,5\r\n", DEFAULTS, NOCK_MALFORMED_TEXT,
        "line 4: too few fields: the row has 2 with the delimiter \",\", but the header on "
        "line 1 has 3; to fill such rows with nulls give --fill-rows");
    assert_refused("a,b,c\r1,2,3\r4,Doe, Jane,\r", DEFAULTS, NOCK_MALFORMED_TEXT,
                   "line 3, field 4: too many");
    assert_refused("a,b\n1,2,\n3,4,\n5,6,7\n", DEFAULTS, NOCK_MALFORMED_TEXT, "field 3: too many");
    assert_refused("a,b\n1,2\n# note\n", DEFAULTS, NOCK_MALFORMED_TEXT, "--comment");
    assert_refused("```csv\na\n1\n```\n", DEFAULTS, NOCK_MALFORMED_TEXT, "Markdown");
    assert_read("```csv\na\n1\n```\n", TEXT_OPTIONS(.skip = 1, .skip_footer = 1), "a: int64\n1\n");
    assert_read("```\n1\n", TEXT_OPTIONS(.skip = NOCK_SKIP_NOTHING), "```: int64\n1\n");
    assert_refused("a,b\n1,x\n2,Z\xFCrich\n", DEFAULTS, NOCK_INVALID_UTF8,
                   "line 3: byte 4 (0xFC) is not UTF-8");
    assert_refused("\nn\xE4me\n", DEFAULTS, NOCK_INVALID_UTF8, "line 2: byte 2 (0xE4)");
    outcome wide = read_every_way((nock_bytes){"a\0,\0b\0\n\0", 8}, DEFAULTS);
    assert_non_null(strstr(wide.err.message, "--encoding"));
    free_outcome(&wide);
}

TEST(short_rows_are_filled_on_request) {
    assert_read("a,b,c\n1\n2,x\n3,y,4,\n", TEXT_OPTIONS(.fill_rows = true),
                "a: int64, b: utf8, c: int64\n1,,\n2,x,\n3,y,4\n");
    assert_refused("a,b\n1\n2,3,4\n", TEXT_OPTIONS(.fill_rows = true), NOCK_MALFORMED_TEXT,
                   "too many");
}

TEST(every_column_gets_a_name_of_its_own) {
    assert_read(",a\n0,x\n", DEFAULTS, "column_1: int64, a: utf8\n0,x\n");
    assert_read("\"\",\"a\"\n\"1\",2\n", DEFAULTS, "column_1: int64, a: int64\n1,2\n");
    assert_read("\"a\",\"b\"\n\"r1\",1,2\n\"r2\",3,4\n", DEFAULTS,
                "column_1: utf8, a: int64, b: int64\nr1,1,2\nr2,3,4\n");
    assert_noted("a,a,a_2,a\n1,2,3,4\n", DEFAULTS,
                 "a: int64, a_3: int64, a_2: int64, a_4: int64\n1,2,3,4\n",
                 "2 repeated column names");
    assert_read("a,b,,\n1,2,,\n3,4,late,\n", DEFAULTS,
                "a: int64, b: int64, column_3: utf8\n1,2,\n3,4,late\n");
    assert_noted("5.1,x\n4.9,y\n", DEFAULTS, "5.1: float64, x: utf8\n4.9,y\n", "--no-header");
    assert_read("land,1960,1961\nx,1,2\n", DEFAULTS,
                "land: utf8, 1960: int64, 1961: int64\nx,1,2\n");
}

TEST(files_without_rows_are_empty_tables) {
    nock_schema *no_columns = nock_schema_create(NULL, 0, NULL, &(nock_error){0});
    assert_read("\n", (nock_read_options){.schema = no_columns}, "\n");
    nock_schema_release(no_columns);
    assert_read("", DEFAULTS, "\n");
    assert_read("\xEF\xBB\xBF\r\n\n", DEFAULTS, "\n");
    assert_read("a;b", DEFAULTS, "a: utf8, b: utf8\n");
    assert_read("a\r\n", DEFAULTS, "a: utf8\n");
}

TEST(empty_rows_are_nulls_only_on_request_or_under_given_types) {
    assert_noted("a,\n1,\n,\n2,\n", TYPES({"a", "int8"}), "a: int8\n1\n2\n", "1 empty row");
    assert_noted("a,b\n1,2\n,\n", DEFAULTS, "a: int64, b: int64\n1,2\n",
                 "skipped 1 empty row, from line 3");
    assert_read("a,b\n1,2\n,\n\n", TEXT_OPTIONS(.keep_empty_rows = true),
                "a: int64, b: int64\n1,2\n,\n");
    assert_noted("a\r\nx\r\n\r\n\"\"\r\n\r\n", DEFAULTS, "a: utf8\nx\n\"\"\n", "2 blank lines");
    assert_read("a\r\n\r\nx\r\n\"\"\r\n\r\n", TYPES({"a", "utf8"}), "a: utf8\n\nx\n\"\"\n\n");
    assert_read("a\n1\n\"\"\n", DEFAULTS, "a: int64\n1\n\"\"\n");
    /* A column without a name is surveyed before its type is chosen. */
    const nock_type_choice first[] = {{"#0", "int8"}, {0}};
    nock_read_options unnamed = {.types = first,
                                 .text = &(nock_text_input_options){.fill_rows = true}};
    outcome found = read_source(nock_source_memory("#,\r0\n\n", 6), unnamed);
    assert_ok(found.err);
    free_outcome(&found);
}

TEST(the_properties_say_what_was_chosen) {
    nock_error err = {0};
    nock_reader *reader = nock_reader_open(source_of(nock_string("Title\na\tb\n1,5\tx\n")),
                                           &(nock_read_options){.file_type = "csv"}, &err);
    assert_ok(err);
    nock_metadata found = nock_reader_properties(reader);
    assert_string_equal(nock_metadata_get(found, "delimiter").data, "tab");
    assert_string_equal(nock_metadata_get(found, "quote").data, "\"");
    assert_string_equal(nock_metadata_get(found, "header").data, "line 2");
    assert_string_equal(nock_metadata_get(found, "decimal").data, ",");
    nock_reader_release(reader);
}

TEST(limits_refuse_long_rows_and_many_columns) {
    assert_refused("a,b\n1,2\n3,\"0123456789\n0123456789\"\n",
                   (nock_read_options){.limits.row_bytes = 20}, NOCK_LIMIT_ROW_BYTES,
                   "line 3: the row is longer than the limit of 20 bytes");
    assert_refused("a_very_long_name,and_another\n", (nock_read_options){.limits.row_bytes = 20},
                   NOCK_LIMIT_ROW_BYTES, "line 1");
    assert_refused("a,b,c\n", (nock_read_options){.limits.fields = 2}, NOCK_LIMIT_FIELDS,
                   "limit of 2");
    enum { SIZE = 1100000 };
    char *commas = memset(malloc(SIZE), ',', SIZE);
    for (int has_header = 0; has_header < 2; has_header++) {
        for (int i = 0; i < 5; i++) commas[i] = (has_header ? "a,b\n1" : "a,b,c")[i];
        outcome found = read_source(nock_source_memory(commas, SIZE), DEFAULTS);
        assert_int_equal(found.err.detail, has_header ? NOCK_MALFORMED_TEXT : NOCK_LIMIT_FIELDS);
        free_outcome(&found);
    }
    free(commas);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_save_a_table_gives_the_same),
        cmocka_unit_test(titles_and_comments_above_the_header_are_skipped_and_reported),
        cmocka_unit_test(nothing_in_a_comment_reaches_beyond_its_line),
        cmocka_unit_test(a_decimal_comma_is_the_delimiter_only_if_nothing_else_fits),
        cmocka_unit_test(without_a_header_every_row_must_suit_the_schema),
        cmocka_unit_test(quotes_keep_text_from_being_null_unless_numbers_have_them_too),
        cmocka_unit_test(a_dump_keeps_its_empty_texts_and_returns),
        cmocka_unit_test(an_end_mark_is_no_line_of_a_footer),
        cmocka_unit_test(a_first_row_that_may_be_the_header_is_never_skipped),
        cmocka_unit_test(the_delimiter_is_the_one_that_makes_a_table),
        cmocka_unit_test(quotes_hold_delimiters_line_ends_and_quotes),
        cmocka_unit_test(quotes_may_follow_the_spaces_behind_a_delimiter),
        cmocka_unit_test(a_backslash_escapes_only_where_it_is_said_to),
        cmocka_unit_test(notes_behind_the_table_are_skipped_on_request),
        cmocka_unit_test(quotes_that_join_rows_are_reported),
        cmocka_unit_test(a_doubtful_header_is_reported),
        cmocka_unit_test(empty_quotes_are_null_only_where_even_numbers_have_quotes),
        cmocka_unit_test(faults_are_named_by_line_and_column),
        cmocka_unit_test(short_rows_are_filled_on_request),
        cmocka_unit_test(every_column_gets_a_name_of_its_own),
        cmocka_unit_test(files_without_rows_are_empty_tables),
        cmocka_unit_test(empty_rows_are_nulls_only_on_request_or_under_given_types),
        cmocka_unit_test(the_properties_say_what_was_chosen),
        cmocka_unit_test(limits_refuse_long_rows_and_many_columns),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
