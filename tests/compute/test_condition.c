/* Conditions: their grammar, their literals, and the rows that they keep. */
#include "support/columns.h"
#include "support/random.h"

#include "array/array.h"
#include "type/value_text.h"

#include <math.h>

#define REAL(value) nock_cell_float(value)

static nock_error err;

/* Takes over the values, which become column x, beside a column of row numbers. */
static nock_batch *numbered(nock_array *values) {
    nock_builder *builder = builder_of("int64");
    for (int64_t i = 0; i < nock_array_length(values); i++) nock_append_cell(builder, INT(i), &err);
    nock_array *rows = finish_and_release(builder);
    nock_field fields[] = {{.name = "x", .type = nock_array_type(values)},
                           {.name = "row", .type = nock_array_type(rows)}};
    nock_schema *schema = nock_schema_create(fields, 2, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, (const nock_array *[]){values, rows},
                                          nock_array_length(rows), &err);
    nock_schema_release(schema);
    nock_array_release(values);
    nock_array_release(rows);
    assert_ok(err);
    return batch;
}

static nock_batch *table;

static void use(nock_array *values) {
    nock_batch_release(table);
    table = values ? numbered(values) : NULL;
}

static int forget_table(void **state) {
    (void)state;
    use(NULL);
    return 0;
}

static void keeps(const char *condition, const char *rows) {
    nock_batch *kept = nock_batch_where(table, condition, &err);
    assert_ok(err);
    char found[256] = "";
    for (int64_t i = 0; i < nock_batch_length(kept); i++)
        snprintf(found + strlen(found), 24, "%s%lld", i ? " " : "",
                 (long long)nock_signed_at(nock_batch_column(kept, 1), i));
    if (strcmp(found, rows) != 0) fail_msg("%s keeps [%s], not [%s]", condition, found, rows);
    nock_batch_release(kept);
}

static void refuses(const char *condition, const char *message) {
    assert_null(nock_batch_where(table, condition, &err));
    assert_error(err, NOCK_MISUSE, message);
}

TEST(an_ordered_dictionary_compares_by_the_order_of_its_entries) {
    use(COLUMN("dictionary<int8, utf8, ordered>", TEXT("small"), TEXT("medium"), NONE,
               TEXT("large"), TEXT("small")));
    keeps("x < 'medium'", "0 4");
    keeps("x >= 'medium'", "1 3");
    keeps("not x > 'medium'", "0 1 4");
    keeps("x = 'huge' or x like 'l%'", "3");
    refuses("x < 'huge'", "'huge' is not among them");
    use(COLUMN("dictionary<int8, int32, ordered>", INT(3), INT(1), INT(2)));
    keeps("x <= 1", "0 1");
    refuses("x > 1.5", "'1.5' is not among them");
    use(COLUMN("dictionary<int8, utf8>", TEXT("small"), TEXT("large")));
    keeps("x < 'medium'", "1");
}

TEST(a_short_list_finds_texts_that_differ_only_in_their_size_or_last_byte) {
    static const char letters[] = "aaaaaaaaaaaaaaaaab";
    nock_builder *builder = builder_of("utf8");
    for (int i = 0; i < 360; i++)
        nock_append_bytes(builder, (nock_bytes){letters + (i / 18 % 2) * (18 - i % 18), i % 18},
                          &err);
    use(finish_and_release(builder));
    keeps("row < 140 and x = 'aaaaaaaaaaaaaaab'", "34 70 106");
    keeps("row < 70 and x in ('', 'aaaaaaaa', 'aaaaaaaab')", "0 8 18 27 36 44 54 63");
    keeps("row > 300 and x in ('aaaaaaaaaaaaaaaa', 'b')", "304 307 340 343");
}

TEST(null_makes_a_test_unknown_and_unknown_keeps_no_row) {
    use(COLUMN("int32", INT(1), NONE, INT(3)));
    keeps("x != 1", "2");
    keeps("not x = 1", "2");
    keeps("x is null", "1");
    keeps("not x is not null", "1");
    keeps("x = 1 or row = 1", "0 1");
    keeps("not (x = 1 and row = 0)", "1 2");
    keeps("not (x = 1 or row = 0)", "2");
    keeps("x in (1, null)", "0");
    keeps("x not in (1)", "2");
    keeps("x not in (1, null)", "");
    keeps("x = null or x <> null or not x < null", "");
    use(COLUMN("null", NONE, NONE));
    keeps("x = 'anything' or x not like 'a'", "");
    keeps("x is null", "0 1");
}

TEST(and_binds_tighter_than_or_and_keywords_have_any_case) {
    use(COLUMN("int32", INT(1), INT(2), INT(3)));
    keeps("x=1 OR x=2 And row=0", "0");
    keeps("(x=1 or x=2)and(\"row\">=1)", "1");
    keeps("NOT not\nx IN(2,3) and not row == 2", "1");
    keeps(NULL, "0 1 2");
}

TEST(a_literal_that_the_type_cannot_hold_compares_by_its_value) {
    use(COLUMN("int8", INT(-128), INT(1), INT(2), INT(127)));
    keeps("x > 1000 or x = 257 or x = 1.5 or x <= -128.5", "");
    keeps("x < 1e400 and x > -1000 and x != 1.5", "0 1 2 3");
    keeps("x > 1.5", "2 3");
    keeps("x <= 1.999", "0 1");
    keeps("x in (1.0, '2', 2.5)", "1 2");
    use(COLUMN("uint64", INT(0), nock_cell_uint(UINT64_MAX - 1), nock_cell_uint(UINT64_MAX)));
    keeps("x > -0.2", "0 1 2");
    keeps("x >= 18446744073709551614.5", "2");
    keeps("x > 18446744073709551615 or x < 0", "");
    static const char *const decimals[] = {"decimal32(4, 2)", "decimal64(4, 2)", "decimal128(4, 2)",
                                           "decimal256(76, 2)"};
    for (int i = 0; i < 4; i++) {
        use(COLUMN(decimals[i], nock_cell_decimal("-0.01"), nock_cell_decimal("1.25"),
                   nock_cell_decimal("99.99")));
        keeps("x > -0.005", "1 2");
        keeps("x >= 1.2500001", "2");
        keeps("x = 1.250", "1");
        keeps("x < 99.995 and x < 1e30 and x > -1e99 and x < 1e99", "0 1 2");
    }
    for (int i = 0; i < 4; i++) {
        use(COLUMN(i % 2 ? "decimal128(38, 0)" : "decimal256(76, 0)",
                   nock_cell_decimal("-9223372036854775808"),
                   nock_cell_decimal("9223372036854775807"),
                   nock_cell_decimal(i < 2 ? "1" : "9223372036854775808")));
        keeps("x > 9223372036854775807", i < 2 ? "" : "2");
        keeps("x >= 9223372036854775807", i < 2 ? "1" : "1 2");
        keeps("x < -9223372036854775808", "");
        keeps("x > -1e30 and x < 1e30", "0 1 2");
    }
    use(COLUMN("timestamp[s, UTC]", INT(-1), INT(0), INT(86400)));
    keeps("x >= '1970-01-01'", "1 2");
    keeps("x > '1969-12-31T23:59:59.5'", "1 2");
    keeps("x = '1970-01-02T01:00:00+01:00'", "2");
    use(COLUMN("date32", INT(0), INT(1)));
    keeps("x < '1970-01-01 12:00:00'", "0");
    keeps("x = '1970-01-01 12:00:00'", "");
    use(COLUMN("timestamp[ns]", INT(INT64_MIN), INT(INT64_MAX)));
    keeps("x < '9999-01-01' and x > '0001-01-01'", "0 1");
}

TEST(nan_equals_only_nan_and_has_no_order) {
    static const char *const types[] = {"float16", "float32", "float64"};
    for (int i = 0; i < 3; i++) {
        use(COLUMN(types[i], REAL(-INFINITY), REAL(-0.0), REAL(0), REAL(0.5), REAL(INFINITY),
                   REAL(NAN), REAL(-NAN)));
        keeps("x > 0", "3 4");
        keeps("x <= -0.0", "0 1 2");
        keeps("x != 0", "0 3 4 5 6");
        keeps("not x > 0", "0 1 2 5 6");
        keeps("x = 'NaN'", "5 6");
        keeps("x < 'nan' or x = 1e999 or x = 1e-999", "");
        keeps("x > 1e999 or x = '-Infinity'", "0 4");
        keeps("x < 1e-999 and x > -1e-999", "1 2");
        keeps("x in (0, 'nan', 0.5, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)", "1 2 3 5 6");
    }
    use(COLUMN("float32", REAL(0.1F), REAL(16777216)));
    keeps("x = 0.1", "0");
    keeps("x < 16777217", "0 1");
}

TEST(like_counts_characters_and_has_a_backslash_for_plain_ones) {
    static const char *const types[] = {"utf8", "large_utf8", "utf8_view"};
    for (int i = 0; i < 3; i++) {
        use(COLUMN(types[i], TEXT(""), TEXT("żółć"), TEXT("50%"), TEXT("it's"), NONE, TEXT("ab"),
                   TEXT("cd, in more than sixteen bytes")));
        keeps("x like '____'", "1 3");
        keeps("x like '%\\%'", "2");
        keeps("x like '%''%'", "3");
        keeps("x like '%bc%' or x like 'AB'", "");
        keeps("x not like '%_'", "0");
        keeps("x like 'cd, in more than s%' or x like '%ł_'", "1 6");
        keeps("x > 'z' or x = ''", "0 1");
    }
}

TEST(like_never_tries_a_segment_twice) {
    static char text[100001];
    memset(text, 'a', sizeof text - 1);
    use(COLUMN("utf8", TEXT(text)));
    keeps("x like 'a%a%a%a%a%a%a%a%a_a%a%a%a%a%a%a%a%b%'", "");
}

static bool is_like(const char *text, const char *pattern) {
    const char *rest = text + (*text == '\xC3' ? 2 : 1);
    if (*pattern == '%') return is_like(text, pattern + 1) || (*text && is_like(rest, pattern));
    if (!*text || !*pattern) return *text == *pattern;
    if (*pattern == '_') return is_like(rest, pattern + 1);
    return *text == *pattern && is_like(text + 1, pattern + 1);
}

static void random_word(uint64_t *seed, char *out, int64_t most, int64_t letters) {
    static const char *const pieces[] = {"a", "a", "b", "é", "%", "%", "_"};
    for (int64_t i = random_below(seed, most + 1); i > 0; i--)
        out = stpcpy(out, pieces[random_below(seed, letters)]);
    *out = '\0';
}

TEST(like_agrees_with_backtracking) {
    static const char *const types[] = {"utf8", "large_utf8", "utf8_view"};
    enum { ROWS = 100 };
    uint64_t seed = 1;
    for (int round = 0; round < 900; round++) {
        char words[ROWS][48], pattern[24], condition[40];
        nock_builder *builder = builder_of(types[round % 3]);
        random_word(&seed, pattern, 7, 7);
        for (int i = 0; i < ROWS; i++) {
            random_word(&seed, words[i], i % 2 ? 5 : 20, 4);
            nock_append_cell(builder, TEXT(words[i]), &err);
        }
        use(finish_and_release(builder));
        snprintf(condition, sizeof condition, "x like '%s'", pattern);
        nock_batch *kept = nock_batch_where(table, condition, &err);
        int64_t count = 0;
        for (int i = 0; i < ROWS; i++)
            if (is_like(words[i], pattern) &&
                (count == nock_batch_length(kept) ||
                 nock_signed_at(nock_batch_column(kept, 1), count++) != i))
                fail_msg("%s misses %s", condition, words[i]);
        assert_int_equal(nock_batch_length(kept), count);
        nock_batch_release(kept);
    }
}

TEST(a_field_is_null_where_its_struct_is) {
    use(COLUMN("struct<a: int32 not null, \"b c\": struct<d: utf8>>",
               NOCK_CELLS(INT(0), NOCK_CELLS(TEXT("u"))), NONE, NOCK_CELLS(INT(2), NONE)));
    keeps("x.a < 5", "0 2");
    keeps("x.a is null and x is null", "1");
    keeps("x.\"b c\".d is null", "1 2");
    refuses("x.aa = 1", "in x: no column is called \"aa\"; did you mean a?");
    refuses("x = 1", "it can only be tested with is null");
    refuses("x.a.b = 1", "column a is int32, not a struct");
}

TEST(a_mistake_is_pointed_at) {
    use(COLUMN("int32", INT(1)));
    refuses("", "at the end of the condition: expected a column");
    refuses("x > 1 and rwo = 2",
            "character 11 (rwo = 2): no column is called \"rwo\"; did you mean row?");
    refuses("x > 'é' y", "character 9 (y): expected and, or, or the end");
    refuses("x > 'one'", "character 5 ('one'): cannot read \"one\" as int32");
    refuses("x = Oslo", "text and times go in 'single quotes'");
    refuses("x = 2024-03-01", "text and times go in 'single quotes'");
    refuses("x + 1 > 2", "character 3 (+ 1 > 2): expected =, !=");
    refuses("x = 'it''", "character 5 ('it''): this quote is never closed");
    refuses("(x = 1", "character 1 ((x = 1): this bracket is never closed");
    refuses("x in ()", "expected a value");
    refuses("x in (1 2)", "expected a comma");
    refuses("x is 1", "expected null or not null");
    refuses("x = 1 and or", "a name that is a keyword");
    refuses("x like '1%'", "column x is int32: like is for text");
    use(COLUMN("utf8", TEXT("")));
    refuses("x like 'a\\'", "ends in a backslash");
}

TEST(brackets_nest_64_deep_and_lists_have_no_limit) {
    use(COLUMN("int32", INT(1), INT(99998)));
    static char text[1000000];
    for (int depth = 64; depth <= 65; depth++) {
        char *at = text;
        for (int i = 0; i < depth; i++) at = stpcpy(at, "x = 0 or not (");
        *((char *)memset(stpcpy(at, "x = 1"), ')', (size_t)depth) + depth) = '\0';
        depth == 64 ? keeps(text, "0") : refuses(text, "brackets nest at most 64 deep");
    }
    char *at = stpcpy(text, "x in (0");
    for (int i = 2; i < 100000; i += 2) at += sprintf(at, ",%d", i);
    strcpy(at, ")");
    keeps(text, "1");
}

/* Less than, equal to or greater than 0, or 2 if the values have no order. */
static int order(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    nock_type_id id = a->type->id;
    if (id == NOCK_BOOL)
        return nock_bitmap_get(a->buffers[1].data, a->offset + i) -
               nock_bitmap_get(b->buffers[1].data, b->offset + j);
    if (nock_id_is_float(id)) {
        double x = 0, y = 0;
        nock_get_float64(a, i, &x, &err);
        nock_get_float64(b, j, &y, &err);
        return isnan(x) != isnan(y) ? 2 : (x > y) - (x < y);
    }
    nock_bytes x = nock_bytes_at(a, i), y = nock_bytes_at(b, j);
    bool is_number = id <= NOCK_DURATION;
    bool is_signed = is_number && (id < NOCK_UINT8 || id > NOCK_UINT64);
    for (int64_t k = 0; k < x.size && k < y.size; k++) {
        int64_t at = is_number ? x.size - 1 - k : k;
        int flip = is_signed && !k ? 0x80 : 0;
        int gap = ((uint8_t)x.data[at] ^ flip) - ((uint8_t)y.data[at] ^ flip);
        if (gap) return gap < 0 ? -1 : 1;
    }
    return (x.size > y.size) - (x.size < y.size);
}

/* Appends the slot as a literal, unless it cannot be written as one. */
static bool put_literal(char **out, const nock_array *array, int64_t i) {
    char room[NOCK_SCALAR_ROOM];
    nock_bytes text = {room, 0};
    uint8_t bit =
        array->type->id == NOCK_BOOL && nock_bitmap_get(array->buffers[1].data, array->offset + i);
    if (nock_has_value_text(array->type))
        text.size = nock_printer_of(array->type)(room, array->type,
                                                 array->type->width ? nock_slot(array, i) : &bit) -
                    room;
    else
        text = nock_bytes_at(array, i);
    if (text.size > 200 || memchr(text.data, 0, (size_t)text.size)) return false;
    *(*out)++ = '\'';
    for (int64_t k = 0; k < text.size; k++)
        if ((*(*out)++ = text.data[k]) == '\'') *(*out)++ = '\'';
    *out = stpcpy(*out, "',");
    return true;
}

/* The entries of a random dictionary repeat, so their order would settle nothing. */
static bool has_order_of_entries(const nock_type *type) {
    if (type->id == NOCK_RUN_END_ENCODED) return has_order_of_entries(type->fields[1].type);
    return type->values && type->ordered;
}

static void try_test(uint64_t *seed, const nock_array *values, const nock_type *plain) {
    static const char *const signs[] = {"is null", "in (", "=", "<", "<=", ">", ">="};
    static const unsigned passing[] = {0, 2, 2, 1, 3, 4, 6};
    bool is_interval = plain->id > NOCK_DURATION && plain->id < NOCK_UTF8;
    bool is_flat = plain->id != NOCK_NULL && plain->id < NOCK_LIST;
    bool has_order = !is_interval && !has_order_of_entries(values->type);
    int64_t sign = random_below(seed, !is_flat ? 1 : has_order ? 7 : 3), count = 0, slots[30];
    bool negated = random_below(seed, 2);
    static char condition[30 * 410];
    char *at = condition + sprintf(condition, "%sx %s", negated ? "not " : "", signs[sign]);
    const nock_array *source = NULL;
    for (int64_t k = sign == 1 ? 1 + random_below(seed, 30) : sign > 0; k > 0; k--) {
        slots[count] = random_below(seed, values->length);
        const nock_array *found = nock_array_resolve(values, &slots[count]);
        if (found) count += put_literal(&at, source = found, slots[count]);
    }
    if (sign && !count) return;
    if (sign) at[-1] = sign == 1 ? ')' : ' ';
    *at = '\0';
    nock_batch *kept = nock_batch_where(table, condition, &err);
    assert_ok(err);
    int64_t seen = 0;
    for (int64_t row = 0; row < values->length; row++) {
        int64_t slot = row;
        const nock_array *array = nock_array_resolve(values, &slot);
        bool matches = !sign && !array;
        for (int64_t k = 0; array && k < count; k++)
            matches |= passing[sign] >> (order(array, slot, source, slots[k]) + 1) & 1;
        bool is_kept = seen < nock_batch_length(kept) &&
                       nock_signed_at(nock_batch_column(kept, 1), seen) == row;
        seen += is_kept;
        if (is_kept != (matches != negated && (array || !sign)))
            fail_msg("row %d of %s: %s", (int)row, nock_type_brief(values->type).text, condition);
    }
    nock_batch_release(kept);
}

TEST(random_tests_agree_with_comparing_slot_by_slot) {
    nock_digits_prepare();
    for (uint64_t round = 0; round < 1500; round++) {
        uint64_t seed = round;
        nock_type *type = random_type(&seed, (int)(round % 3), RANDOM_NO_EXTENSIONS);
        if (round % 6 == 0 || round % 30 == 3) {
            nock_type *values = type;
            type = round % 12 ? nock_type_dictionary(NOCK_INT16, values, false, &err)
                              : nock_type_run_end_encoded(NOCK_INT32, values, &err);
            nock_type_release(values);
        }
        const nock_type *plain = type;
        while (plain->values || plain->id == NOCK_RUN_END_ENCODED)
            plain = plain->values ? plain->values : plain->fields[1].type;
        int64_t length = round % 33 ? 1 + random_below(&seed, 200) : 4300;
        use(random_array(type, length, round, round % 5));
        for (int i = 0; i < 6; i++) try_test(&seed, nock_batch_column(table, 0), plain);
        nock_type_release(type);
    }
}

/* Batch k has `entries[k]` entries of one array, last first: from 0 on, or from 1 on for a negative
 * count. */
static nock_stream *dictionary_stream(const int64_t *entries, int64_t count) {
    nock_builder *builder = builder_of("int32");
    for (int i = 0; i < 100; i++) nock_append_cell(builder, i == 7 ? NONE : INT(i), &err);
    nock_array *all = finish_and_release(builder);
    nock_type *type = nock_type_parse("dictionary<int8, int32>", &err);
    nock_batch *batches[8];
    int8_t indices[100];
    for (int64_t k = 0; k < count; k++) {
        int64_t size = llabs(entries[k]);
        for (int64_t i = 0; i < size; i++) indices[i] = (int8_t)(size - 1 - i);
        nock_array *dictionary = nock_array_slice(all, entries[k] < 0, size, &err);
        batches[k] = numbered(nock_array_make_dictionary(
            type, size, (nock_bitmap){0}, nock_buffer_of(indices, size), dictionary, NULL, &err));
        nock_array_release(dictionary);
    }
    nock_stream *stream = nock_stream_of(nock_batch_schema(batches[0]),
                                         (const nock_batch *const *)batches, count, &err);
    for (int64_t k = 0; k < count; k++) nock_batch_release(batches[k]);
    nock_type_release(type);
    nock_array_release(all);
    return stream;
}

TEST(a_dictionary_may_grow_shrink_and_be_replaced_between_batches) {
    nock_stream *stream = nock_stream_where(dictionary_stream((int64_t[]){1, 4, 4, 90, 3, -8}, 6),
                                            "x in (1, 3, 5, 9, 11, 13, 15, 70) or x is null", &err);
    static const char *const expected[] = {"3 1", "3 1", "70 15 13 11 9 null 5 3 1", "1",
                                           "null 5 3 1"};
    for (int i = 0; i < 5; i++) {
        nock_batch *batch = nock_stream_next(stream, &err);
        assert_slots(nock_batch_column(batch, 0), expected[i]);
        nock_batch_release(batch);
    }
    assert_null(nock_stream_next(stream, &err));
    assert_ok(err);
    nock_stream_release(stream);
}

TEST(a_large_batch_is_filtered_in_pieces_unless_it_has_metadata) {
    enum { ROWS = (1 << 20) + 5 };
    nock_builder *builder = builder_of("null");
    nock_append_nulls(builder, ROWS, &err);
    use(finish_and_release(builder));
    nock_pair pair = {nock_string("k"), nock_string("v")};
    const nock_batch *batches[] = {
        table, nock_batch_with_metadata(table, (nock_metadata){&pair, 1}, &err)};
    nock_stream *stream =
        nock_stream_where(nock_stream_of(nock_batch_schema(table), batches, 2, &err),
                          "row < 3 or row > 1048578", &err);
    static const char *const expected[] = {"0 1 2", "1048579 1048580", "0 1 2 1048579 1048580"};
    for (int i = 0; i < 3; i++) {
        nock_batch *batch = nock_stream_next(stream, &err);
        assert_slots(nock_batch_column(batch, 1), expected[i]);
        assert_int_equal(nock_batch_metadata(batch).count, i == 2);
        nock_batch_release(batch);
    }
    nock_stream_release(stream);
    nock_batch_release(batches[1]);
}

static void filter_stream(void *context, nock_error *failure) {
    const nock_batch *batches[] = {context, context};
    nock_stream *stream = nock_stream_where(
        nock_stream_of(nock_batch_schema(context), batches, 2, failure),
        "x.a in ('u', 'v') and not (x.a like '%w' or row in (5,6,7,8,9,10,11,12,13,14,15,16,17))",
        failure);
    for (nock_batch *batch; (batch = nock_stream_next(stream, failure)); nock_batch_release(batch))
        assert_int_equal(nock_batch_length(batch), 1);
    nock_stream_release(stream);
}

TEST(every_allocation_may_fail) {
    use(COLUMN("struct<a: dictionary<int8, utf8> not null>", NOCK_CELLS(TEXT("u")), NONE,
               NOCK_CELLS(TEXT("w"))));
    fail_each_allocation(filter_stream, table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ordered_dictionary_compares_by_the_order_of_its_entries),
        cmocka_unit_test(a_short_list_finds_texts_that_differ_only_in_their_size_or_last_byte),
        cmocka_unit_test(null_makes_a_test_unknown_and_unknown_keeps_no_row),
        cmocka_unit_test(and_binds_tighter_than_or_and_keywords_have_any_case),
        cmocka_unit_test(a_literal_that_the_type_cannot_hold_compares_by_its_value),
        cmocka_unit_test(nan_equals_only_nan_and_has_no_order),
        cmocka_unit_test(like_counts_characters_and_has_a_backslash_for_plain_ones),
        cmocka_unit_test(like_never_tries_a_segment_twice),
        cmocka_unit_test(like_agrees_with_backtracking),
        cmocka_unit_test(a_field_is_null_where_its_struct_is),
        cmocka_unit_test(a_mistake_is_pointed_at),
        cmocka_unit_test(brackets_nest_64_deep_and_lists_have_no_limit),
        cmocka_unit_test(random_tests_agree_with_comparing_slot_by_slot),
        cmocka_unit_test(a_dictionary_may_grow_shrink_and_be_replaced_between_batches),
        cmocka_unit_test(a_large_batch_is_filtered_in_pieces_unless_it_has_metadata),
        cmocka_unit_test(every_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, forget_table);
}
