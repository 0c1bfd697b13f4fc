/* Every allocation and every system call on files fails in turn. The linker sends the library's
 * calls through the functions here. */
#include "support/trips.h"

#include <errno.h>
#include <stdatomic.h>
#include <sys/uio.h>

typedef enum fault { FAIL, INTERRUPT, SHORTEN } fault;

static atomic_long until_fault = -1;
static fault next_fault;
static char calls[256]; /* since the last reset: w(rite), s(ync), t(runcate), r(ename) */

static char last_call;

static void record(char call) {
    last_call = call;
    size_t count = strlen(calls);
    if (count + 1 < sizeof calls && (!count || calls[count - 1] != call)) calls[count] = call;
}

static bool strikes(size_t *size) {
    if (atomic_fetch_sub(&until_fault, 1) != 0) return false;
    errno = next_fault == FAIL ? EIO : EINTR;
    if (next_fault == SHORTEN && size) *size = (*size + 1) / 2;
    return next_fault != SHORTEN;
}

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
#define JOIN(a, b) a##b
#define REAL(name) JOIN(__real_, name)
#define WRAP(result, name, parameters)                                                             \
    result REAL(name) parameters;                                                                  \
    result JOIN(__wrap_, name) parameters;                                                         \
    result JOIN(__wrap_, name)                                                                     \
    parameters

WRAP(ssize_t, read, (int fd, void *bytes, size_t size)) {
    return strikes(&size) ? -1 : __real_read(fd, bytes, size);
}

WRAP(ssize_t, WITH_LARGE_FILES(pread), (int fd, void *bytes, size_t size, off_t offset)) {
    return strikes(&size) ? -1 : REAL(WITH_LARGE_FILES(pread))(fd, bytes, size, offset);
}

WRAP(ssize_t, WITH_LARGE_FILES(pwrite), (int fd, const void *bytes, size_t size, off_t offset)) {
    record('w');
    return strikes(&size) ? -1 : REAL(WITH_LARGE_FILES(pwrite))(fd, bytes, size, offset);
}

WRAP(ssize_t, writev, (int fd, const struct iovec *parts, int count)) {
    record('w');
    size_t whole = 0;
    for (int i = 0; i < count; i++) whole += parts[i].iov_len;
    size_t left = whole;
    if (strikes(&left)) return -1;
    if (left == whole) return __real_writev(fd, parts, count);
    ssize_t done = 0;
    for (size_t size; left; left -= size, parts++) {
        size = left < parts->iov_len ? left : parts->iov_len;
        done += write(fd, parts->iov_base, size);
    }
    return done;
}

WRAP(int, WITH_LARGE_FILES(ftruncate), (int fd, off_t size)) {
    record('t');
    return strikes(NULL) ? -1 : REAL(WITH_LARGE_FILES(ftruncate))(fd, size);
}

WRAP(int, fsync, (int fd)) {
    record('s');
    return strikes(NULL) ? -1 : __real_fsync(fd);
}

WRAP(int, rename, (const char *from, const char *to)) {
    record('r');
    return next_fault == FAIL && strikes(NULL) ? -1 : __real_rename(from, to);
}
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

typedef struct job {
    nock_write_options options;
    nock_framing old_framing;
    nock_bytes old;
} job;

/* Reads "source", the rows from 30 on, and writes or appends them to "target". */
static void copy_rows(const job *work, nock_error *err) {
    nock_stream *stream = nock_open(
        "source", &(nock_read_options){.rows = &(nock_row_range){30, INT64_MAX}, .threads = 1},
        err);
    nock_write(nock_sink_path("target"), stream, &work->options, err);
    nock_stream_release(stream);
}

static void check_target(const job *work, const nock_error *outcome) {
    nock_error err = {0};
    if (!outcome->code || strstr(outcome->message, "the new rows are in it")) {
        assert_int_equal(
            read_trips(nock_open("target", NULL, &err), work->options.append ? 0 : 30, &err),
            work->options.append ? 60 : 30);
    } else if (work->options.record) {
        assert_true(read_trips(nock_open("target", NULL, &err), 0, &err) >= 30);
    } else {
        assert_file_holds("target", work->old);
    }
    assert_ok(err);
    assert_int_equal(files_in_folder(), 2);
}

static void for_each_job(void (*attempt)(job *work)) {
    job jobs[] = {
        {{.compression = NOCK_ZSTD}, NOCK_FRAMING_FILE, {0}},
        {{.append = true}, NOCK_FRAMING_FILE, {0}},
        {{.append = true}, NOCK_FRAMING_STREAM, {0}},
        {{.append = true, .record = true}, NOCK_FRAMING_STREAM, {0}},
        {{.append = true, .record = true}, NOCK_FRAMING_FILE, {0}},
    };
    nock_bytes source =
        trips_bytes(60, 12, (nock_write_options){.compression = NOCK_LZ4, .deltas = true});
    put_file("source", source);
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        jobs[i].options.batch_rows = 16;
        jobs[i].options.threads = 1;
        jobs[i].old = trips_bytes(30, 10, (nock_write_options){.framing = jobs[i].old_framing});
        attempt(&jobs[i]);
        free_bytes(jobs[i].old);
    }
    free_bytes(source);
}

static void fail_each_call(job *work) {
    for (next_fault = FAIL; next_fault <= SHORTEN; next_fault++) {
        for (long call = 0, left = -1; left < 0; call++) {
            nock_error err = {0};
            put_file("target", work->old);
            last_call = 0;
            until_fault = call;
            copy_rows(work, &err);
            left = atomic_exchange(&until_fault, -1);
            if (left >= 0) assert_true(call > 4);
            /* A stream that is committed does without the truncation that follows. */
            bool is_harmless =
                work->old_framing == NOCK_FRAMING_STREAM && !err.code && last_call == 't';
            if (next_fault != FAIL || left >= 0 || is_harmless)
                assert_ok(err);
            else
                assert_int_equal(err.os_error, EIO);
            check_target(work, &err);
        }
    }
}

TEST(a_failed_system_call_is_an_error_and_an_interrupted_or_short_one_is_not) {
    for_each_job(fail_each_call);
}

static void write_large_batches(void *context, nock_error *err) {
    (void)context;
    nock_write_options options = {.batch_rows = 9001, .threads = 1};
    nock_writer *writer = trips_writer(nock_sink_path("target"), &options, err);
    write_trips(writer, 0, 20000, 20000, err);
    nock_writer_finish(writer, err);
}

/* A large body goes out as a list of its buffers, and a short write can end inside any. */
TEST(a_large_batch_is_written_whole_or_not_at_all) {
    nock_error err = {0};
    write_large_batches(NULL, &err);
    assert_int_equal(read_trips(nock_open("target", NULL, &err), 0, &err), 20000);
    assert_ok(err);
    nock_bytes whole = get_file("target"), old = nock_string("old");
    for (next_fault = FAIL; next_fault <= SHORTEN; next_fault++) {
        for (long call = 0, left = -1; left < 0; call++) {
            nock_error_clear(&err);
            put_file("target", old);
            until_fault = call;
            write_large_batches(NULL, &err);
            left = atomic_exchange(&until_fault, -1);
            assert_int_equal(err.os_error, next_fault == FAIL && left < 0 ? EIO : 0);
            assert_file_holds("target", err.code ? old : whole);
        }
    }
    free_bytes(whole);
}

static void copy_with_little_memory(void *context, nock_error *err) {
    const job *work = context;
    struct stat status;
    put_file("target", work->old);
    copy_rows(work, err);
    assert_int_equal(stat("target", &status), 0);
    if (err->code && !work->options.record) assert_int_equal(status.st_size, work->old.size);
    assert_int_equal(files_in_folder(), 2);
}

static void starve(job *work) {
    fail_each_allocation(copy_with_little_memory, work);
    check_target(work, &(nock_error){0});
}

TEST(writing_and_appending_survive_each_failed_allocation) { for_each_job(starve); }

static void read_every_way(void *context, nock_error *err) {
    nock_bytes bytes = *(nock_bytes *)context, rest = bytes;
    nock_recovery report;
    nock_file_info info;
    nock_column_info columns[3];
    nock_reader *reader =
        nock_reader_open(source_of(bytes), &(nock_read_options){.simple = true, .threads = 2}, err);
    nock_batch_release(nock_reader_batch(reader, 1, err));
    nock_reader_inspect(reader, &info, &(nock_inspection){.columns = columns}, err);
    nock_reader_release(reader);
    nock_stream *streams[] = {
        nock_read(trickle(&rest), &(nock_read_options){.columns = (const char *[]){"city", NULL}},
                  err),
        nock_salvage(nock_source_memory(bytes.data, bytes.size - 1), NULL, &report, err)};
    for (int i = 0; i < 2; i++) {
        int64_t rows = 0;
        for (nock_batch *batch; (batch = nock_stream_next(streams[i], err));
             nock_batch_release(batch))
            rows += nock_batch_length(batch);
        nock_stream_release(streams[i]);
        if (!err->code) assert_int_equal(rows, 30);
    }
}

TEST(reading_and_recovery_survive_each_failed_allocation) {
    for (unsigned framing = NOCK_FRAMING_FILE; framing <= NOCK_FRAMING_STREAM; framing++) {
        nock_bytes bytes = trips_bytes(
            30, 10,
            (nock_write_options){.framing = framing, .compression = framing - 1, .deltas = true});
        fail_each_allocation(read_every_way, &bytes);
        free_bytes(bytes);
    }
}

static void check_order(job *work) {
    nock_error err = {0};
    put_file("target", work->old);
    memset(calls, 0, sizeof calls);
    copy_rows(work, &err);
    assert_ok(err);
    /* A small append waits three times. The test of crashes shows that this is enough. */
    if (!work->options.append)
        assert_string_equal(calls + strlen(calls) - 3, "wsr");
    else if (!work->options.record)
        assert_string_equal(calls, work->old_framing == NOCK_FRAMING_FILE ? "wswsts" : "wswswst");
}

TEST(bytes_are_synced_before_the_footer_or_name_that_points_to_them) { for_each_job(check_order); }

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_system_call_is_an_error_and_an_interrupted_or_short_one_is_not),
        cmocka_unit_test(a_large_batch_is_written_whole_or_not_at_all),
        cmocka_unit_test(writing_and_appending_survive_each_failed_allocation),
        cmocka_unit_test(reading_and_recovery_survive_each_failed_allocation),
        cmocka_unit_test(bytes_are_synced_before_the_footer_or_name_that_points_to_them),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
