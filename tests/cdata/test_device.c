#include "support/random.h"

static nock_error err;
static int (*exported_next)(struct ArrowDeviceArrayStream *, struct ArrowDeviceArray *);
static ArrowDeviceType device_of_batches = ARROW_DEVICE_CPU;

static int foreign_next(struct ArrowDeviceArrayStream *self, struct ArrowDeviceArray *out) {
    int number = exported_next(self, out);
    out->device_type = device_of_batches;
    return number;
}

static nock_batch *some_batch(uint64_t seed) {
    nock_schema *schema = random_schema(&seed, 3, 3, 0);
    nock_batch *batch = random_batch(schema, 20, seed, seed);
    nock_schema_release(schema);
    return batch;
}

/* Exports a stream of one batch, disguised so that import treats it as another library's. */
static struct ArrowDeviceArrayStream foreign_stream(const nock_batch *batch, nock_error *error) {
    struct ArrowDeviceArrayStream c;
    nock_stream_export_device(nock_stream_of(nock_batch_schema(batch), &batch, 1, error), &c,
                              error);
    exported_next = c.get_next;
    c.get_next = foreign_next;
    return c;
}

static void pass_through(void *batch, nock_error *error) {
    struct ArrowDeviceArrayStream c = foreign_stream(batch, error);
    nock_stream *stream = nock_stream_import_device(&c, NULL, error);
    assert_null(c.release);
    nock_batch *found = nock_stream_next(stream, error);
    assert_null(nock_stream_next(stream, error));
    nock_stream_release(stream);
    if (!error->code)
        assert_true(nock_array_equal(nock_batch_array(found), nock_batch_array(batch)));
    nock_batch_release(found);
}

TEST(arrays_batches_and_streams_come_back_equal) {
    for (uint64_t seed = 0; seed < 50; seed++) {
        nock_batch *batch = some_batch(seed);
        const nock_array *column = nock_batch_column(batch, 0);
        struct ArrowDeviceArray c;
        memset(&c, 0xAB, sizeof c);
        assert_true(nock_array_export_device(column, &c, &err));
        assert_true(c.device_type == ARROW_DEVICE_CPU && c.device_id == -1 && !c.sync_event);
        assert_false(c.reserved[0] | c.reserved[1] | c.reserved[2]);
        nock_array *array = nock_array_import_device(&c, nock_array_type(column), NULL, &err);
        nock_batch_export_device(batch, &c, &err);
        nock_batch *found = nock_batch_import_device(&c, nock_batch_schema(batch), NULL, &err);
        pass_through(batch, &err);
        assert_ok(err);
        assert_true(nock_array_equal(array, column));
        assert_true(nock_array_equal(nock_batch_array(found), nock_batch_array(batch)));
        nock_array_release(array);
        nock_batch_release(found);
        nock_batch_release(batch);
    }
}

TEST(an_array_on_another_device_is_refused_by_name_and_released) {
    nock_batch *batch = some_batch(1);
    const struct {
        ArrowDeviceType device;
        void *event;
        const char *text;
    } cases[] = {{ARROW_DEVICE_CUDA, NULL, "device CUDA (type 2)"},
                 {ARROW_DEVICE_HEXAGON, NULL, "HEXAGON"},
                 {5, NULL, "unknown kind (type 5)"},
                 {-1, NULL, "unknown kind (type -1)"},
                 {ARROW_DEVICE_CPU, batch, "an event to wait for"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct ArrowDeviceArray c;
        nock_batch_export_device(batch, &c, &err);
        c.device_type = cases[i].device;
        c.sync_event = cases[i].event;
        assert_null(nock_batch_import_device(&c, nock_batch_schema(batch), NULL, &err));
        assert_error(err, NOCK_UNSUPPORTED, cases[i].text);
        assert_null(c.array.release);
    }
    nock_batch_release(batch);
}

TEST(a_stream_or_one_of_its_batches_on_another_device_is_refused) {
    nock_batch *batch = some_batch(2);
    struct ArrowDeviceArrayStream c = foreign_stream(batch, &err);
    c.device_type = ARROW_DEVICE_METAL;
    assert_null(nock_stream_import_device(&c, NULL, &err));
    assert_error(err, NOCK_UNSUPPORTED, "METAL");
    assert_null(nock_stream_import_device(&c, NULL, &err));
    assert_error(err, NOCK_MISUSE, "was released");
    device_of_batches = ARROW_DEVICE_ROCM;
    pass_through(batch, &err);
    device_of_batches = ARROW_DEVICE_CPU;
    assert_error(err, NOCK_UNSUPPORTED, "ROCM");
    nock_batch_release(batch);
}

TEST(a_stream_that_nock_exported_comes_back_as_it_was) {
    const nock_batch *batch = some_batch(3);
    nock_stream *stream = nock_stream_of(nock_batch_schema(batch), &batch, 1, &err);
    struct ArrowDeviceArrayStream c;
    assert_true(nock_stream_export_device(stream, &c, &err));
    assert_ptr_equal(nock_stream_import_device(&c, NULL, &err), stream);
    assert_null(c.release);
    nock_stream_release(stream);
    nock_batch_release(batch);
}

TEST(a_failed_allocation_leaks_nothing) {
    nock_batch *batch = some_batch(4);
    fail_each_allocation(pass_through, batch);
    nock_batch_release(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrays_batches_and_streams_come_back_equal),
        cmocka_unit_test(an_array_on_another_device_is_refused_by_name_and_released),
        cmocka_unit_test(a_stream_or_one_of_its_batches_on_another_device_is_refused),
        cmocka_unit_test(a_stream_that_nock_exported_comes_back_as_it_was),
        cmocka_unit_test(a_failed_allocation_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
