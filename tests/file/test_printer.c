/* Text output with threads, in little memory, and when something fails. */
#include "support/random.h"
#include "support/samples.h"

#include <errno.h>
#include <stdatomic.h>

enum { MEGABYTE = 1 << 20 };

/* Short rows, with a few in between that are too long for a worker's buffer. */
static nock_batch *mixed_rows(int64_t count, int64_t first_city) {
    nock_error err = {0};
    static char long_text[3 * MEGABYTE / 2];
    memset(long_text, '=', sizeof long_text);
    nock_schema *schema = nock_schema_parse(
        "n: int64, t: utf8, d: dictionary<int8, utf8>, r: run_end_encoded<int32, int64>", &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    for (int64_t i = 0; i < count; i++) {
        const char *const cities[] = {"Oslo", "=Lima", "Bern, BE"};
        nock_rows_add(rows,
                      GROUP(INT(i),
                            nock_cell_bytes(long_text, i % 30011 == 999 ? COUNT(long_text) : i % 7),
                            TEXT(cities[(first_city + i) % 3]), INT(first_city + i / 100)),
                      &err);
    }
    nock_batch *batch = nock_rows_finish(rows, &err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    assert_ok(err);
    return batch;
}

static nock_bytes print_all(nock_batch *const *batches, int64_t count, nock_text_options options,
                            nock_error *err) {
    nock_bytes bytes = {0};
    nock_printer *printer =
        nock_printer_open(nock_sink_memory(&bytes), nock_batch_schema(batches[0]), &options, err);
    for (int64_t i = 0; i < count; i++) nock_printer_write(printer, batches[i], err);
    nock_printer_finish(printer, err);
    return bytes;
}

TEST(threads_change_neither_the_text_nor_the_count_of_formulas) {
    nock_error err = {0};
    nock_batch *batches[] = {mixed_rows(70000, 0), mixed_rows(5, 1), mixed_rows(0, 0),
                             mixed_rows(20000, 2)};
    for (nock_text_form form = NOCK_JSON_LINES; form <= NOCK_CSV; form++) {
        int64_t counts[2] = {0};
        nock_bytes alone = print_all(
            batches, 4, (nock_text_options){.form = form, .threads = 1, .formulas = &counts[0]},
            &err);
        nock_bytes shared = print_all(
            batches, 4, (nock_text_options){.form = form, .threads = 3, .formulas = &counts[1]},
            &err);
        assert_ok(err);
        assert_true(alone.size > 6 * MEGABYTE && nock_bytes_equal(alone, shared));
        assert_int_equal(counts[0], counts[1]);
        assert_int_equal(counts[0] > 90000, form == NOCK_CSV);
        nock_free((void *)alone.data);
        nock_free((void *)shared.data);
    }
    for (int64_t i = 0; i < COUNT(batches); i++) nock_batch_release(batches[i]);
}

TEST(a_new_dictionary_or_new_runs_are_not_formatted_as_the_old) {
    nock_error err = {0};
    nock_batch *batches[] = {mixed_rows(3, 0), mixed_rows(3, 2)};
    nock_bytes text =
        print_all(batches, 2, (nock_text_options){.form = NOCK_CSV, .verbatim = true}, &err);
    assert_true(
        nock_bytes_equal(text, nock_string("n,t,d,r\r\n0,\"\",Oslo,0\r\n1,=,=Lima,0\r\n"
                                           "2,==,\"Bern, BE\",0\r\n0,\"\",\"Bern, BE\",2\r\n"
                                           "1,=,Oslo,2\r\n2,==,=Lima,2\r\n")));
    nock_free((void *)text.data);
    nock_batch_release(batches[0]);
    nock_batch_release(batches[1]);
}

typedef struct counter {
    int64_t bytes, room;
} counter;

static bool count_bytes(void *context, const void *bytes, int64_t size, nock_error *err) {
    (void)bytes;
    counter *t = context;
    t->bytes += size;
    return t->bytes <= t->room || nock_fail_os(err, ENOSPC, "full");
}

static atomic_long allocated;

static void *count_allocation(void *context, size_t size) {
    (void)context;
    allocated += (long)size;
    return malloc(size);
}

static void free_allocation(void *context, void *memory) {
    (void)context;
    free(memory);
}

/* One list of nulls, which takes no memory and five bytes of text for each. */
static nock_batch *huge_value(int32_t count) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse("l: list<null>", &err);
    nock_array *nulls = nock_array_make_null(count, &err);
    const nock_array *list =
        nock_array_make_list(nock_schema_field(schema, 0)->type, 1, nock_all_valid(),
                             nock_offsets32((int32_t[]){0, count}, 2), nulls, NULL, &err);
    nock_batch *batch = nock_batch_create(schema, &list, 1, &err);
    nock_array_release(list);
    nock_array_release(nulls);
    nock_schema_release(schema);
    assert_ok(err);
    return batch;
}

TEST(a_huge_value_is_printed_in_little_memory) {
    nock_allocator_set(
        &(nock_allocator){.allocate = count_allocation, .deallocate = free_allocation});
    nock_error err = {0};
    nock_batch *batch = huge_value(4000000);
    counter t = {.room = INT64_MAX};
    nock_printer *printer = nock_printer_open(nock_sink_callback(count_bytes, &t),
                                              nock_batch_schema(batch), NULL, &err);
    nock_printer_write(printer, batch, &err);
    assert_true(nock_printer_finish(printer, &err));
    nock_batch_release(batch);
    nock_allocator_set(NULL);
    assert_int_equal(t.bytes, 5 * 4000000 + strlen("{\"l\":[]}"));
    assert_true(allocated < 3 * MEGABYTE);
}

TEST(a_cell_formats_no_more_of_a_value_than_it_shows) {
    nock_error err = {0};
    nock_batch *batch = huge_value(INT32_MAX);
    assert_text(nock_value_text(nock_batch_column(batch, 0), 0, 12, &err), "[null, null…");
    nock_batch_release(batch);
}

TEST(a_failure_of_the_output_reaches_the_caller_and_stays) {
    nock_batch *batch = mixed_rows(40000, 0);
    for (int i = 0; i < 6; i++) {
        nock_error err = {0};
        counter t = {.room = 300000};
        nock_text_options options = {.form = (nock_text_form)(i % 3), .threads = 1 + i / 3};
        nock_printer *printer = nock_printer_open(nock_sink_callback(count_bytes, &t),
                                                  nock_batch_schema(batch), &options, &err);
        nock_printer_write(printer, batch, &err);
        assert_false(nock_printer_flush(printer, &err));
        assert_error(err, NOCK_IO, "full");
        assert_false(nock_printer_finish(printer, &err));
        assert_error(err, NOCK_IO, "full");
    }
    nock_batch_release(batch);
}

TEST(a_batch_of_another_schema_is_refused_and_harms_nothing) {
    nock_error err = {0};
    nock_bytes text = {0};
    nock_batch *right = batch_of("a: int8", GROUP(GROUP(INT(1))));
    nock_batch *wrong = batch_of("a: utf8", GROUP(GROUP(TEXT("1"))));
    nock_printer *printer =
        nock_printer_open(nock_sink_memory(&text), nock_batch_schema(right), NULL, &err);
    assert_false(nock_printer_write(printer, wrong, &err));
    assert_error(err, NOCK_INVALID, "utf8");
    nock_printer_write(printer, right, &err);
    assert_true(nock_printer_finish(printer, &err));
    assert_true(nock_bytes_equal(text, nock_string("{\"a\":1}\n")));
    nock_free((void *)text.data);
    nock_batch_release(right);
    nock_batch_release(wrong);
}

static void print_in_every_way(void *context, nock_error *err) {
    nock_batch *batch = context;
    for (nock_text_form form = NOCK_JSON_LINES; form <= NOCK_TABLE; form++) {
        if (form == NOCK_TABLE && nock_batch_length(batch) > 100) return;
        nock_free((void *)print_all(&batch, 1, (nock_text_options){.form = form, .threads = 2}, err)
                      .data);
    }
    nock_free(nock_batch_text(batch, err));
    nock_free(nock_array_text(nock_batch_array(batch), err));
    nock_free(nock_value_json(nock_batch_array(batch), 0, err));
    nock_free(nock_value_text(nock_batch_array(batch), 0, 40, err));
    nock_free(nock_schema_json(nock_batch_schema(batch), err));
    nock_free(nock_text_escape(nock_string("\n"), 0, err));
}

TEST(any_allocation_may_fail) {
    uint64_t seed = 3;
    nock_schema *schema = random_schema(&seed, 3, 2, RANDOM_ODD_NAMES);
    nock_batch *batches[] = {
        random_batch(schema, 3, 1, 1), mixed_rows(900, 0),
        batch_of("m: map<int8, int8>, m: int8, a_name_that_is_longer_than_a_short_label: null",
                 GROUP(GROUP(NONE, NONE, NONE)))};
    for (int64_t i = 0; i < COUNT(batches); i++) {
        fail_each_allocation(print_in_every_way, batches[i]);
        nock_batch_release(batches[i]);
    }
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_neither_the_text_nor_the_count_of_formulas),
        cmocka_unit_test(a_new_dictionary_or_new_runs_are_not_formatted_as_the_old),
        cmocka_unit_test(a_huge_value_is_printed_in_little_memory),
        cmocka_unit_test(a_cell_formats_no_more_of_a_value_than_it_shows),
        cmocka_unit_test(a_failure_of_the_output_reaches_the_caller_and_stays),
        cmocka_unit_test(a_batch_of_another_schema_is_refused_and_harms_nothing),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
