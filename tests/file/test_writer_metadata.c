/* The metadata that a writer sets, drops and refuses. */
#include "support/samples.h"

static nock_error err;

/* One row of one column `x`. The field has the entry `labels` and the schema `huggingface`, each
 * unless its value is NULL. */
static nock_batch *labelled(const char *labels, const char *huggingface) {
    nock_pair on_field = {nock_string("labels"), nock_string(labels)};
    nock_pair on_schema = {nock_string("huggingface"), nock_string(huggingface)};
    nock_field field = {
        .name = "x", .type = nock_type_of(NOCK_INT8), .metadata = {&on_field, labels != NULL}};
    nock_schema *schema =
        nock_schema_create(&field, 1, &(nock_metadata){&on_schema, huggingface != NULL}, &err);
    nock_rows *rows = nock_rows_create(schema, &err);
    nock_rows_add(rows, GROUP(INT(1)), &err);
    nock_batch *batch = nock_rows_finish(rows, &err);
    nock_rows_release(rows);
    nock_schema_release(schema);
    assert_ok(err);
    return batch;
}

/* Opens a writer with the schema of the first batch, writes the others and releases all. Returns
 * the number of rows that are read back, and in `*entries` that of the metadata entries. */
static int64_t rows_written(nock_batch *model, nock_batch *a, nock_batch *b,
                            nock_write_options options, int64_t *entries) {
    nock_bytes bytes = {0};
    nock_writer *writer =
        nock_writer_open(nock_sink_memory(&bytes), nock_batch_schema(model), &options, &err);
    assert_true(nock_writer_write(writer, a, &err));
    if (!nock_writer_write(writer, b, &err)) assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    nock_error_clear(&err);
    nock_writer_finish(writer, &err);
    nock_reader *reader = nock_reader_open(nock_source_memory(bytes.data, bytes.size), NULL, &err);
    nock_batch *all = nock_reader_batch(reader, 0, &err);
    assert_ok(err);
    const nock_schema *schema = nock_batch_schema(all);
    int64_t rows = nock_batch_length(all);
    *entries = nock_schema_metadata(schema).count + nock_schema_field(schema, 0)->metadata.count;
    nock_batch *batches[] = {model, a, b, all};
    for (int64_t i = 0; i < COUNT(batches); i++) nock_batch_release(batches[i]);
    nock_reader_release(reader);
    nock_free((void *)bytes.data);
    return rows;
}

static const nock_write_options defaults = {0};

TEST(a_batch_that_gives_its_values_another_meaning_than_an_earlier_one_is_refused) {
    int64_t entries;
    assert_int_equal(rows_written(labelled("a", NULL), labelled("a", NULL), labelled("b", NULL),
                                  defaults, &entries),
                     1);
    assert_int_equal(rows_written(labelled(NULL, "a"), labelled(NULL, "a"), labelled(NULL, "b"),
                                  defaults, &entries),
                     1);
}

TEST(a_writer_may_have_other_metadata_than_its_batches_or_none) {
    int64_t entries;
    assert_int_equal(rows_written(labelled("new", "new"), labelled("a", "a"), labelled("a", "a"),
                                  defaults, &entries),
                     2);
    assert_int_equal(rows_written(labelled("a", "a"), labelled("a", "a"), labelled(NULL, NULL),
                                  defaults, &entries),
                     2);
    assert_int_equal(rows_written(labelled(NULL, NULL), labelled("a", "a"), labelled("b", "b"),
                                  defaults, &entries),
                     2);
}

TEST(keys_that_are_dropped_or_set_need_not_agree) {
    int64_t entries;
    nock_write_options options = {.drop_metadata =
                                      (const char *const[]){"labels", "huggingface", NULL}};
    assert_int_equal(
        rows_written(labelled("a", "a"), labelled("a", "a"), labelled("b", "b"), options, &entries),
        2);
    assert_int_equal(entries, 0);
    options.metadata =
        (nock_metadata){&(nock_pair){nock_string("huggingface"), nock_string("c")}, 1};
    assert_int_equal(
        rows_written(labelled("a", "a"), labelled("a", "a"), labelled("b", "b"), options, &entries),
        2);
    assert_int_equal(entries, 1);
}

TEST(setting_very_many_keys_does_not_compare_each_with_each) {
    enum { KEYS = 300000 };
    static char keys[KEYS * 3 / 2][8];
    static nock_pair pairs[KEYS * 3 / 2];
    for (int i = 0; i < COUNT(pairs); i++)
        pairs[i] = (nock_pair){{keys[i], snprintf(keys[i], sizeof keys[i], "%07d", i)}, {"", 0}};
    nock_bytes bytes = {0};
    nock_schema *schema = nock_schema_create(NULL, 0, &(nock_metadata){pairs, KEYS}, &err);
    nock_write_options options = {.metadata = {pairs + KEYS / 2, KEYS}};
    nock_writer *writer = nock_writer_open(nock_sink_memory(&bytes), schema, &options, &err);
    assert_ok(err);
    assert_int_equal(nock_schema_metadata(nock_writer_schema(writer)).count, COUNT(pairs));
    nock_writer_release(writer);
    nock_schema_release(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_batch_that_gives_its_values_another_meaning_than_an_earlier_one_is_refused),
        cmocka_unit_test(a_writer_may_have_other_metadata_than_its_batches_or_none),
        cmocka_unit_test(keys_that_are_dropped_or_set_need_not_agree),
        cmocka_unit_test(setting_very_many_keys_does_not_compare_each_with_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
