/* Runs each program of examples/ in a scratch folder and checks what it makes. */
#include "support/check.h"

#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#if HAVE_SQLITE
#include <sqlite3.h>
#endif

static char folder[] = "/tmp/nock-examples-XXXXXX", output[4096];

/* Returns the exit status, and leaves both outputs in `output`. */
static int run_program(const char *const *arguments) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 1, "output", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, 1, 2);
    pid_t child;
    int status = posix_spawn(&child, *arguments, &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    assert_int_equal(status, 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    FILE *file = fopen("output", "r");
    output[fread(output, 1, sizeof output - 1, file)] = '\0';
    fclose(file);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

#define RUN(name, ...) run_program((const char *[]){(EXAMPLES "/example_" name), __VA_ARGS__, NULL})

/* Checks the schema, and some rows as JSON Lines. */
static void assert_file(const char *path, const char *schema, const nock_row_range *rows,
                        const char *json) {
    nock_error err = {0};
    nock_bytes printed = {0};
    nock_stream *stream = nock_open(path, &(nock_read_options){.rows = rows}, &err);
    char *text = nock_schema_text(nock_stream_schema(stream), &err);
    nock_print(nock_sink_memory(&printed), stream, NULL, &err);
    assert_ok(err);
    assert_string_equal(text, schema);
    if (!nock_bytes_equal(printed, nock_string(json)))
        fail_msg("found %.*s", (int)printed.size, printed.data);
    nock_free((char *)printed.data);
    nock_free(text);
    nock_stream_release(stream);
}

TEST(demo_writes_the_trips) {
    assert_int_equal(RUN("demo", "trips.arrow"), 0);
    assert_file("trips.arrow",
                "id: int64, at: timestamp[us, UTC], city: dictionary<int32, utf8>, fare: float64, "
                "tags: list<utf8>",
                &(nock_row_range){3, 4},
                "{\"id\":4,\"at\":\"2024-03-01T08:26:00.000000Z\",\"city\":\"Oslo\",\"fare\":null,"
                "\"tags\":[\"cancelled\"]}\n");
}

TEST(record_writes_a_compressed_file) {
    if (!nock_compression_available(NOCK_ZSTD)) skip();
    assert_int_equal(RUN("record", "readings.arrow"), 0);
    assert_file("readings.arrow",
                "at: timestamp[s, UTC] not null, sensor: dictionary<int8, utf8>, celsius: float64",
                &(nock_row_range){99997, 99998},
                "{\"at\":\"2023-11-16T01:59:57Z\",\"sensor\":\"cellar\",\"celsius\":18.5}\n");
    nock_error err = {0};
    nock_file_info info;
    nock_reader *reader = nock_reader_open(nock_source_path("readings.arrow"), NULL, &err);
    assert_true(nock_reader_inspect(reader, &info, NULL, &err));
    assert_int_equal(info.compression, NOCK_ZSTD);
    assert_int_equal(info.rows, 100000);
    nock_reader_release(reader);
    assert_int_equal(RUN("record", "missing/readings.arrow"), 1);
}

TEST(sum_adds_two_columns_of_fifty) {
    nock_error err = {0};
    char text[1000] = "";
    for (int c = 0; c < 50; c++)
        snprintf(text + strlen(text), 20, "c%d: %s,", c, c % 2 ? "int32" : "float64");
    nock_schema *schema = nock_schema_parse(text, &err);
    nock_rows *rows = nock_rows_attach(nock_create("wide.arrow", schema, NULL, &err), &err);
    for (int row = 0; row <= 100; row++) {
        nock_cell cells[50];
        for (int c = 0; c < 50; c++) cells[c] = row % 2 ? nock_cell_null() : nock_cell_int(row * c);
        nock_rows_add(rows, nock_cell_group(cells, 50), &err);
    }
    assert_true(nock_rows_close(rows, &err));
    nock_schema_release(schema);
    assert_int_equal(RUN("sum", "wide.arrow", "c40", "c2"), 0);
    assert_string_equal(output, "102000 5100\n");
    assert_int_equal(RUN("sum", "wide.arrow", "c40", "c50"), 1);
    assert_non_null(strstr(output, "c50"));
    assert_int_equal(RUN("sum", "wide.arrow", "c40", "c3"), 1);
    assert_non_null(strstr(output, "int32"));
}

TEST(event_loop_receives_every_batch_that_it_sends) {
    assert_int_equal(RUN("event_loop", NULL), 0);
    assert_string_equal(output, "20 batches, 1000000 rows, sum 499999500000\n");
}

TEST(produce_delivers_three_batches) {
    assert_int_equal(RUN("produce", NULL), 0);
    assert_string_equal(output, "998001\n3996001\n8994001\n");
}

TEST(graft_writes_the_bytes_of_a_serial_build) {
    assert_int_equal(RUN("graft", "threads.arrow"), 0);
    assert_int_equal(RUN("graft", "serial.arrow", "serial"), 0);
    assert_file("threads.arrow", "a: int64, b: dictionary<int8, int32>, c: float64",
                &(nock_row_range){99999, 100000}, "{\"a\":99,\"b\":198,\"c\":297.0}\n");
    FILE *threads = fopen("threads.arrow", "rb"), *serial = fopen("serial.arrow", "rb");
    for (int byte = 0; byte != EOF;) {
        byte = getc(threads);
        if (byte != getc(serial)) fail_msg("the files differ at byte %ld", ftell(serial));
    }
    fclose(threads);
    fclose(serial);
}

TEST(sqlite_keeps_every_value_whatever_its_storage_class) {
#if HAVE_SQLITE
    sqlite3 *db;
    assert_int_equal(sqlite3_open("test.db", &db), SQLITE_OK);
    const char *sql = "CREATE TABLE t(id INT, price, huge, mixed, name TEXT, data BLOB, none REAL);"
                      "INSERT INTO t VALUES (1, 2, 9007199254740993, 7, 'é', x'', NULL),"
                      "(2, 2.5, 0.5, 'seven', NULL, x'00ff', NULL)";
    assert_int_equal(sqlite3_exec(db, sql, NULL, NULL, NULL), SQLITE_OK);
    sqlite3_close(db);
    assert_int_equal(RUN("sqlite", "test.db", "SELECT * FROM t; -- all", "t.arrow"), 0);
    assert_file("t.arrow",
                "id: int64, price: float64, "
                "huge: dense_union<integer: int64, real: float64, text: utf8, blob: binary>, "
                "mixed: dense_union<integer: int64, real: float64, text: utf8, blob: binary>, "
                "name: utf8, data: binary, none: float64",
                NULL,
                "{\"id\":1,\"price\":2.0,\"huge\":9007199254740993,\"mixed\":7,\"name\":\"é\","
                "\"data\":\"\",\"none\":null}\n"
                "{\"id\":2,\"price\":2.5,\"huge\":0.5,\"mixed\":\"seven\",\"name\":null,"
                "\"data\":\"AP8=\",\"none\":null}\n");
    assert_int_equal(RUN("sqlite", "test.db", "SELECT id, 1 + 1 FROM t WHERE 0", "t.arrow"), 0);
    assert_file("t.arrow", "id: int64, \"1 + 1\": utf8", NULL, "");
    static const char *const refused[][2] = {
        {"SELECT nothing FROM", "syntax error"},
        {"SELECT 1; SELECT 2", "one statement"},
        {"DELETE FROM t RETURNING id", "readonly"},
        {"SELECT CAST(x'ff' AS TEXT) AS broken", "UTF-8"},
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        assert_int_equal(RUN("sqlite", "test.db", refused[i][0], "refused.arrow"), 1);
        assert_non_null(strstr(output, refused[i][1]));
        assert_int_not_equal(access("refused.arrow", F_OK), 0);
    }
#else
    print_message("SQLite's headers are not installed\n");
    skip();
#endif
}

static int enter_folder(void **state) {
    (void)state;
    return mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state) {
    (void)state;
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(demo_writes_the_trips),
        cmocka_unit_test(record_writes_a_compressed_file),
        cmocka_unit_test(sum_adds_two_columns_of_fifty),
        cmocka_unit_test(event_loop_receives_every_batch_that_it_sends),
        cmocka_unit_test(produce_delivers_three_batches),
        cmocka_unit_test(graft_writes_the_bytes_of_a_serial_build),
        cmocka_unit_test(sqlite_keeps_every_value_whatever_its_storage_class),
    };
    return cmocka_run_group_tests(tests, enter_folder, remove_folder);
}
