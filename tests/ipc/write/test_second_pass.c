/* Where the dictionaries of a file lie when they change from batch to batch. */
#include "support/samples.h"
#include "support/trips.h"

#include "base/vector.h"

#include <fcntl.h>
#include <unistd.h>

static nock_error err;

typedef struct layout {
    int64_t dictionaries, batches, late_dictionaries, end;
} layout;

static void visit(void *context, const nock_message_info *message) {
    layout *found = context;
    found->batches += !message->is_dictionary;
    found->dictionaries += message->is_dictionary;
    found->late_dictionaries += message->is_dictionary && (found->batches || message->is_delta);
    found->end = message->offset + message->header_bytes + message->body_bytes;
}

/* What a reader meets that takes the file for a stream. */
static layout layout_of(nock_bytes file) {
    layout found = {0};
    nock_file_info info;
    nock_bytes rest = file;
    nock_reader *reader = nock_reader_open(trickle(&rest), NULL, &err);
    nock_reader_inspect(reader, &info, &(nock_inspection){.visit = visit, .context = &found}, &err);
    nock_reader_release(reader);
    assert_ok(err);
    return found;
}

static int64_t bytes_between_end_marker_and_footer(nock_bytes file) {
    int64_t footer = file.size - 10 - nock_load_int32(file.data + file.size - 10, 0);
    return footer - 8 - layout_of(file).end;
}

static void assert_dictionaries_come_first(nock_bytes file) {
    assert_int_equal(layout_of(file).late_dictionaries, 0);
    assert_int_equal(bytes_between_end_marker_and_footer(file), 0);
}

typedef struct table {
    int64_t rows, each;
    nock_compression compression;
    bool syncs;
} table;

static void write_table(nock_sink sink, table t, nock_error *failure) {
    nock_write_options options = {
        .framing = NOCK_FRAMING_FILE, .batch_rows = t.each, .compression = t.compression};
    nock_writer *writer = trips_writer(sink, &options, failure);
    write_trips(writer, 0, t.rows, t.each, failure);
    if (t.syncs) nock_writer_sync(writer, failure);
    nock_writer_finish(writer, failure);
}

/* Writes through a descriptor, between two other words, and returns the file's bytes. */
static nock_bytes through_descriptor(int flags, table t) {
    int fd = open("shared", flags | O_CREAT | O_TRUNC, 0600);
    assert_int_equal(write(fd, "pre", 3), 3);
    write_table(nock_sink_fd(fd), t, &err);
    assert_int_equal(write(fd, "post", 4), 4);
    close(fd);
    nock_bytes all = get_file("shared");
    assert_memory_equal(all.data, "pre", 3);
    assert_memory_equal(all.data + all.size - 4, "post", 4);
    nock_bytes file = join_bytes((nock_bytes){all.data + 3, all.size - 7}, nock_string(""));
    free_bytes(all);
    return file;
}

/* Small batches make the file shrink. The large ones move in several steps, some towards the end.
 */
TEST(memory_paths_and_descriptors_get_one_dictionary_before_the_first_batch) {
    static const table tables[] = {
        {200, .each = 7}, {200, 3, .compression = NOCK_ZSTD}, {30000, .each = 10000}};
    static const int flags[] = {O_RDWR, O_WRONLY, O_WRONLY | O_APPEND};
    for (int64_t i = 0; i < COUNT(tables); i++) {
        nock_bytes file = {0};
        write_table(nock_sink_memory(&file), tables[i], &err);
        assert_dictionaries_come_first(file);
        assert_int_equal(layout_of(file).dictionaries, 1);
        assert_int_equal(read_trips(nock_read(source_of(file), NULL, &err), 0, &err),
                         tables[i].rows);
        write_table(nock_sink_path("a.arrow"), tables[i], &err);
        assert_file_holds("a.arrow", file);
        for (int64_t k = 0; k < (CAN_REOPEN_FILES ? COUNT(flags) : 1); k++) {
            nock_bytes same = through_descriptor(flags[k], tables[i]);
            assert_true(nock_bytes_equal(same, file));
            free_bytes(same);
        }
        free_bytes(file);
    }
}

static bool collect(void *bytes, const void *more, int64_t size, nock_error *failure) {
    return nock_vector_append(bytes, more, size, failure);
}

TEST(a_callback_or_a_synced_descriptor_gets_a_copy_behind_the_end_marker) {
    nock_vector collected = {0};
    write_table(nock_sink_callback(collect, &collected), (table){70, .each = 14}, &err);
    nock_bytes file = {(const char *)collected.data, collected.size};
    assert_true(bytes_between_end_marker_and_footer(file) > 0);
    assert_int_equal(read_trips(nock_read(source_of(file), NULL, &err), 0, &err), 70);
    nock_bytes synced = through_descriptor(O_RDWR, (table){70, 14, .syncs = true});
    assert_true(nock_bytes_equal(synced, file));
    free_bytes(synced);
    free_bytes(file);
}

static void write_to_a_path(void *context, nock_error *failure) {
    (void)context;
    write_table(nock_sink_path("a.arrow"), (table){20, .each = 7}, failure);
}

TEST(any_allocation_may_fail) { fail_each_allocation(write_to_a_path, NULL); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_paths_and_descriptors_get_one_dictionary_before_the_first_batch),
        cmocka_unit_test(a_callback_or_a_synced_descriptor_gets_a_copy_behind_the_end_marker),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
