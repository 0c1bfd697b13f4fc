/* Programs that take no lock change a target while it is appended to, and inputs would spoil it. */
#include "targets.h"

typedef enum meddling { REWRITE, GLUE, EMPTY, REPLACE, REMOVE, MEDDLINGS } meddling;

static void meddle(meddling how, nock_bytes other) {
    if (how == REPLACE) {
        put_file("trips", other);
    } else if (how == REMOVE) {
        assert_int_equal(remove("trips"), 0);
    } else {
        int fd = open("trips", O_WRONLY | (how == GLUE ? O_APPEND : O_TRUNC));
        if (how != EMPTY) assert_int_equal(write(fd, other.data, (size_t)other.size), other.size);
        close(fd);
    }
}

static nock_writer *open_trips(nock_framing framing, bool records, nock_error *err) {
    nock_write_options options = records ? recording_in(framing) : APPEND;
    nock_bytes old = trips_bytes(30, 10, (nock_write_options){.framing = framing});
    put_file("trips", old);
    free_bytes(old);
    return trips_writer(nock_sink_path("trips"), &options, err);
}

static void check_meddling(meddling how, nock_framing framing, bool records, int moment) {
    nock_error err = {0};
    nock_bytes other = trips_bytes(70, 10, (nock_write_options){.framing = framing});
    nock_writer *writer = open_trips(framing, records, &err);
    write_trips(writer, 30, 10, 10, &err);
    if (moment) assert_true(nock_writer_flush(writer, &err));
    meddle(how, other);
    nock_bytes left = how == REMOVE ? (nock_bytes){0} : get_file("trips");
    if (moment == 2) {
        write_trips(writer, 40, 10, 10, &err);
        assert_false(nock_writer_sync(writer, &err));
    }
    assert_false(nock_writer_finish(writer, &err));
    assert_int_equal(err.detail, NOCK_OUTPUT_LOCKED);
    if (how == REMOVE)
        assert_int_equal(files_in_folder(), 0);
    else
        assert_file_holds("trips", left);
    free_bytes(left);
    free_bytes(other);
}

TEST(a_target_that_another_program_has_changed_is_left_as_it_is) {
    for (meddling how = REWRITE; how < MEDDLINGS; how++) {
        if (how == REPLACE) skip_unless(CAN_REMOVE_OPEN_FILES, "to remove a file that is open");
        for (int kind = 0; kind < 12; kind++)
            check_meddling(how, 1U + (kind & 1), kind & 2, kind / 4);
    }
}

TEST(a_change_before_the_first_write_is_noticed_though_the_size_stays) {
    nock_error err = {0};
    nock_writer *writer = open_trips(NOCK_FRAMING_FILE, false, &err);
    assert_int_equal(utimensat(AT_FDCWD, "trips", (struct timespec[]){{1, 0}, {1, 0}}, 0), 0);
    assert_false(nock_writer_finish(writer, &err));
    assert_int_equal(err.detail, NOCK_OUTPUT_LOCKED);
}

TEST(a_target_that_is_only_renamed_gets_the_rows) {
    for (int kind = 0; kind < 4; kind++) {
        nock_error err = {0};
        nock_writer *writer = open_trips(1U + (kind & 1), kind & 2, &err);
        assert_int_equal(rename("trips", "rotated"), 0);
        put_file("trips", nock_string("new"));
        write_trips(writer, 30, 10, 10, &err);
        assert_true(nock_writer_finish(writer, &err));
        assert_int_equal(rows_in("rotated"), 40);
        assert_file_holds("trips", nock_string("new"));
    }
}

static nock_bytes one_row(const char *schema_text, nock_cell cell) {
    nock_error err = {0};
    nock_bytes bytes = {0};
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows =
        nock_rows_attach(nock_writer_open(nock_sink_memory(&bytes), schema, NULL, &err), &err);
    nock_rows_add(rows, NOCK_CELLS(cell), &err);
    nock_rows_close(rows, &err);
    nock_schema_release(schema);
    assert_ok(err);
    return bytes;
}

TEST(nulls_from_a_file_stay_out_of_a_field_that_is_not_null) {
    nock_error err = {0};
    nock_bytes good = one_row("x: utf8 not null", nock_cell_string("a"));
    nock_bytes null = one_row("x: utf8", nock_cell_string(NULL));
    int64_t first = 8 + nock_load_int32(null.data, 1);
    nock_bytes bad = join_bytes((nock_bytes){good.data, 8 + nock_load_int32(good.data, 1)},
                                (nock_bytes){null.data + first, null.size - first});
    put_file("trips", good);
    for (int appends = 0; appends < 2; appends++) {
        nock_stream *stream = nock_read(source_of(bad), NULL, &err);
        nock_write(nock_sink_path(appends ? "trips" : "copy"), stream,
                   &(nock_write_options){.append = appends}, &err);
        nock_stream_release(stream);
        assert_int_equal(err.detail, appends ? NOCK_NULL_NOT_ALLOWED : 0);
    }
    assert_file_holds("trips", good);
    free_bytes(good);
    free_bytes(null);
    free_bytes(bad);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_target_that_another_program_has_changed_is_left_as_it_is),
        cmocka_unit_test(a_change_before_the_first_write_is_noticed_though_the_size_stays),
        cmocka_unit_test(a_target_that_is_only_renamed_gets_the_rows),
        cmocka_unit_test(nulls_from_a_file_stay_out_of_a_field_that_is_not_null),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
