/* What differs most between systems: names, files that are in use, descriptors and large offsets.
 */
#include "base/outputs.h"
#include "os/descriptor.h"
#include "os/encoding.h"
#include "os/output_file.h"

#include <nock/folder.h>

static const int64_t FAR_OFFSET = (INT64_C(5) << 30) + 8;

static void write_file(const char *path, int64_t first, int64_t count, bool append) {
    nock_error err = {0};
    nock_write_options options = {.append = append, .batch_rows = 10};
    nock_writer *writer = trips_writer(nock_sink_path(path), &options, &err);
    write_trips(writer, first, count, 10, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
}

static int64_t rows_from(nock_source source, int64_t first) {
    nock_error err = {0};
    int64_t rows = read_trips(nock_read(source, NULL, &err), first, &err);
    assert_ok(err);
    return rows;
}

static void try_path(const char *path) {
    write_file(path, 7, 5, false);
    write_file(path, 0, 20, false);
    write_file(path, 20, 10, true);
    assert_int_equal(rows_from(nock_source_path(path), 0), 30);
    assert_int_equal(rows_from(nock_source_mapped(path), 0), 30);
}

TEST(a_name_may_hold_any_characters) {
    static const char name[] = "東京 é 🚕.arrow";
    nock_error err = {0};
    try_path(name);
    char **paths = nock_data_files(".", NULL, &err);
    assert_ok(err);
    assert_string_equal(paths[0] + strlen("./"), name);
    assert_null(paths[1]);
    nock_free((void *)paths);
    assert_int_equal(remove(name), 0);
}

TEST(a_path_may_be_longer_than_260_characters) {
    char path[512] = "";
    memset(path, 'a', 60);
    assert_int_equal(mkdir(path, 0700), 0);
    path[60] = '/';
    memset(path + 61, 'b', 240);
    try_path(path);
    nock_file_remove(path);
    path[60] = '\0';
    assert_int_equal(rmdir(path), 0);
}

TEST(a_reader_keeps_the_rows_of_a_file_that_is_replaced_under_it) {
    for (int maps = 0; maps < 2; maps++) {
        nock_error err = {0};
        write_file("in use", 0, 3000, false);
        nock_stream *old =
            nock_read((maps ? nock_source_mapped : nock_source_path)("in use"), NULL, &err);
        write_file("in use", 5000, 20, false);
        assert_int_equal(rows_from(nock_source_path("in use"), 5000), 20);
        assert_int_equal(read_trips(old, 0, &err), 3000);
        assert_ok(err);
        assert_int_equal(files_in_folder(), 1);
    }
    assert_int_equal(remove("in use"), 0);
}

/* Windows may refuse to cut a mapped file, as an append does last. */
TEST(an_append_to_a_mapped_file_adds_all_its_rows_or_none) {
    nock_error err = {0}, outcome = {0};
    write_file("mapped", 0, 30, false);
    nock_stream *old = nock_read(nock_source_mapped("mapped"), NULL, &err);
    nock_writer *writer =
        trips_writer(nock_sink_path("mapped"), &(nock_write_options){.append = true}, &outcome);
    write_trips(writer, 30, 20, 10, &outcome);
    assert_true(nock_writer_finish(writer, &outcome) ||
                (NOCK_WINDOWS && outcome.os_error == EBUSY));
    assert_int_equal(read_trips(old, 0, &err), 30);
    assert_ok(err);
    int64_t rows = outcome.code ? 30 : 50;
    assert_int_equal(rows_from(nock_source_path("mapped"), 0), rows);
    write_file("mapped", rows, 10, true);
    assert_int_equal(rows_from(nock_source_path("mapped"), 0), rows + 10);
    assert_int_equal(remove("mapped"), 0);
}

/* On Windows, "a" opens it as text and leaves its position at the start. */
TEST(a_descriptor_that_appends_text_gets_the_bytes_as_they_are) {
    nock_error err = {0};
    put_file("log", nock_string("old\n"));
    FILE *file = fopen("log", "a");
    assert_true(write_text(nock_sink_fd(fileno(file)), "new\n\x1A\r\n", &err));
    assert_int_equal(fclose(file), 0);
    assert_file_holds("log", nock_string("old\nnew\n\x1A\r\n"));
    assert_int_equal(remove("log"), 0);
}

TEST(a_descriptor_that_is_not_open_is_an_error) {
    nock_error err = {0};
    assert_null(nock_read(nock_source_fd(1000), NULL, &err));
    assert_int_equal(err.os_error, EBADF);
    nock_error_clear(&err);
    assert_false(write_text(nock_sink_fd(1000), "text", &err));
    assert_int_equal(err.os_error, EBADF);
}

TEST(reading_and_writing_at_an_offset_leave_the_position_alone) {
    char bytes[8] = "";
    int fd = nock_fd_scratch();
    assert_true(nock_fd_write(fd, "ab", 2) && nock_fd_write_at(fd, "ef", 2, 4));
    assert_int_equal(nock_fd_read_at(fd, bytes, sizeof bytes, 5), 1);
    assert_true(nock_fd_write(fd, "cd", 2));
    assert_int_equal(nock_fd_read_at(fd, bytes, sizeof bytes, 0), 6);
    assert_string_equal(bytes, "abcdef");
    assert_true(nock_file_close(fd));
}

TEST(offsets_above_4_gigabytes_are_read_and_written) {
    int fd = nock_file_open("large", NOCK_OPEN_CREATE);
    assert_true(nock_fd_resize(fd, FAR_OFFSET));
    nock_error err = {0};
    nock_writer *writer = trips_writer(nock_sink_fd(fd), NULL, &err);
    write_trips(writer, 100, 40, 10, &err);
    nock_writer_finish(writer, &err);
    assert_ok(err);
    assert_true(nock_fd_seek(fd, FAR_OFFSET));
    assert_int_equal(rows_from(nock_source_fd(fd), 100), 40);
    assert_true(nock_file_close(fd));
    assert_int_equal(remove("large"), 0);
}

/* The text arrives a byte at a time. The result ends with ! where it is invalid. */
static void assert_converts(const char *encoding, nock_bytes text, const char *expected) {
    char out[64] = "", *end = out;
    bool is_invalid = false;
    nock_os_converter *converter = nock_os_converter_open(encoding);
    assert_non_null(converter);
    nock_bytes rest = {text.data, 0};
    for (int64_t given = 0; given <= text.size && !is_invalid; given++) {
        rest.size += given < text.size;
        end += nock_os_convert(converter, &rest, end, 16, &is_invalid);
    }
    if (is_invalid) *end = '!';
    assert_string_equal(out, expected);
    nock_os_converter_close(converter);
}

#define BYTES(text) ((nock_bytes){text, sizeof(text) - 1})

TEST(the_usual_encodings_convert_alike) {
    assert_converts("windows-1252", BYTES("\x80 caf\xE9"), "€ café");
    assert_converts("ISO-8859-1", BYTES("\xE9\xFF"), "éÿ");
    assert_converts("iso-8859-15", BYTES("\xA4"), "€");
    assert_converts("cp1251", BYTES("\xC4\xE0"), "Да");
    assert_converts("Shift_JIS", BYTES("a\x93\x8C\x8B\x9E"), "a東京");
    assert_converts("utf-16le", BYTES("a\0\x3D\xD8\x95\xDE"), "a🚕");
    assert_converts("utf-16", BYTES("\xFE\xFF\0a\x67\x71"), "a東");
    assert_converts("utf-16",
                    BYTES("\xFF\xFE"
                          "a\0"),
                    "a");
    assert_converts("utf-32be", BYTES("\0\x01\xF6\x95"), "🚕");
    assert_converts("utf-16le",
                    BYTES("a\0\x95\xDE"
                          "b\0"),
                    "a!");
    assert_converts("ascii", BYTES("a\xE9"), "a!");
    assert_null(nock_os_converter_open("no such encoding"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_may_hold_any_characters),
        cmocka_unit_test(a_path_may_be_longer_than_260_characters),
        cmocka_unit_test(a_reader_keeps_the_rows_of_a_file_that_is_replaced_under_it),
        cmocka_unit_test(an_append_to_a_mapped_file_adds_all_its_rows_or_none),
        cmocka_unit_test(a_descriptor_that_appends_text_gets_the_bytes_as_they_are),
        cmocka_unit_test(a_descriptor_that_is_not_open_is_an_error),
        cmocka_unit_test(reading_and_writing_at_an_offset_leave_the_position_alone),
        cmocka_unit_test(offsets_above_4_gigabytes_are_read_and_written),
        cmocka_unit_test(the_usual_encodings_convert_alike),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
