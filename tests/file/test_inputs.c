/* Several sources as one table. */
#include "support/trips.h"

static nock_error err;

static nock_bytes part(int64_t first, int64_t count) {
    nock_bytes bytes;
    nock_writer *writer =
        trips_writer(nock_sink_memory(&bytes), &(nock_write_options){.batch_rows = 2}, &err);
    write_trips(writer, first, count, 2, &err);
    assert_true(nock_writer_finish(writer, &err));
    return bytes;
}

TEST(a_row_range_counts_over_files_memory_and_pipes) {
    nock_bytes parts[] = {part(0, 3), part(3, 0), part(3, 5), part(8, 3)};
    static const char *const names[] = {"a.arrows", "b.arrows", "c.arrows", "d.arrows"};
    for (int i = 0; i < 4; i++) put_file(names[i], parts[i]);
    uint64_t seed = 1;
    for (int64_t start = -12; start <= 12; start++) {
        for (int64_t stop = -12; stop <= 13; stop++) {
            nock_bytes rest[4];
            nock_source sources[4];
            for (int i = 0; i < 4; i++) {
                int64_t kind = random_below(&seed, 4);
                rest[i] = parts[i];
                sources[i] = kind == 0   ? trickle(&rest[i])
                             : kind == 1 ? source_of(parts[i])
                                         : nock_source_path(names[i]);
            }
            nock_row_range rows = {start, stop == 13 ? INT64_MAX : stop};
            int64_t from = start < -11 ? 0 : start < 0 ? 11 + start : start;
            int64_t to = stop < 0 ? 11 + stop : stop > 11 ? 11 : stop;
            nock_stream *stream =
                nock_read_all(sources, 4, &(nock_read_options){.rows = &rows}, NULL, &err);
            assert_int_equal(read_trips(stream, from, &err), to > from ? to - from : 0);
            assert_ok(err);
        }
    }
    for (int i = 0; i < 4; i++) free_bytes(parts[i]);
}

TEST(the_options_need_not_outlive_the_call) {
    nock_bytes bytes = part(0, 3);
    put_file("a.arrows", bytes);
    free_bytes(bytes);
    char path[] = "a.arrows", column[] = "city", type[] = "utf8";
    nock_source sources[] = {nock_source_path(path), nock_source_path(path)};
    nock_read_options options = {.columns = (const char *[]){column, NULL},
                                 .types = (nock_type_choice[]){{column, type}, {0}}};
    nock_stream *stream = nock_read_all(sources, 2, &options, NULL, &err);
    path[0] = column[0] = type[0] = '?';
    int64_t rows = 0;
    for (nock_batch *batch; (batch = nock_stream_next(stream, &err)); nock_batch_release(batch))
        rows += nock_batch_length(batch);
    assert_ok(err);
    assert_int_equal(rows, 6);
    nock_stream_release(stream);
}

static void write_labelled(const char *path, const char *day) {
    nock_pair pairs[] = {{nock_string("day"), nock_string(day)},
                         {nock_string("site"), nock_string("north")}};
    nock_write_options options = {.metadata = {pairs, 2}, .footer_metadata = {pairs, 2}};
    nock_writer *writer = trips_writer(nock_sink_path(path), &options, &err);
    write_trips(writer, 0, 1, 1, &err);
    assert_true(nock_writer_finish(writer, &err));
}

TEST(footers_keep_only_what_all_of_them_say) {
    write_labelled("a.arrow", "1");
    write_labelled("b.arrow", "2");
    nock_source sources[] = {nock_source_path("a.arrow"), nock_source_path("b.arrow")};
    nock_stream *stream = nock_read_all(sources, 2, NULL, NULL, &err);
    nock_metadata footer = nock_stream_footer_metadata(stream);
    assert_int_equal(footer.count, 1);
    assert_string_equal(nock_metadata_get(footer, "site").data, "north");
    nock_stream_release(stream);
}

TEST(a_file_that_changes_before_its_turn_is_checked_again) {
    write_labelled("a.arrow", "1");
    write_labelled("b.arrow", "1");
    nock_source sources[] = {nock_source_path("a.arrow"), nock_source_path("b.arrow")};
    nock_stream *stream = nock_read_all(sources, 2, NULL, NULL, &err);
    write_labelled("b.arrow", "2");
    assert_int_equal(read_trips(stream, 0, &err), 1);
    assert_int_equal(err.detail, NOCK_METADATA_DIFFERS);
    assert_error(err, NOCK_INVALID, "b.arrow has other metadata than a.arrow");
}

static void note_release(void *count) { ++*(int *)count; }

static void read_two(void *context, nock_error *failure) {
    int releases = 0;
    nock_source sources[] = {source_of(*(nock_bytes *)context), nock_source_path("a.arrows"),
                             source_of(*(nock_bytes *)context)};
    for (int i = 0; i < 3; i += 2) {
        sources[i].release = note_release;
        sources[i].context = &releases;
    }
    nock_read_options options = {.rows = &(nock_row_range){-8, -1}, .threads = 1};
    nock_stream *stream = nock_read_all(sources, 3, &options, NULL, failure);
    for (nock_batch *batch; (batch = nock_stream_next(stream, failure));) nock_batch_release(batch);
    nock_stream_release(stream);
    assert_int_equal(releases, 2);
}

TEST(each_source_is_released_once_whichever_allocation_fails) {
    nock_bytes bytes = part(0, 3);
    put_file("a.arrows", bytes);
    fail_each_allocation(read_two, &bytes);
    free_bytes(bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_range_counts_over_files_memory_and_pipes),
        cmocka_unit_test(the_options_need_not_outlive_the_call),
        cmocka_unit_test(footers_keep_only_what_all_of_them_say),
        cmocka_unit_test(a_file_that_changes_before_its_turn_is_checked_again),
        cmocka_unit_test(each_source_is_released_once_whichever_allocation_fails),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
