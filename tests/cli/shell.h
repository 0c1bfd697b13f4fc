/* Runs shell commands with the built `nock` on the path, in a folder that each test has to itself.
 * It starts with a.arrow and a.arrows, whose 25 rows count up from 0 in batches of 10. */
#ifndef NOCK_TESTS_CLI_SHELL_H
#define NOCK_TESTS_CLI_SHELL_H

#include "support/check.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define SCHEMA "id: int64 not null, city: dictionary<int8, utf8>, fare: decimal64(9, 2)"

/* Ends a command that prints rows, so that it prints their ids on one line. */
#define IDS " -c id --to tsv --no-header | tr '\\n' ' '"

static struct {
    int status; /* 128 and the signal, as the shell counts */
    char out[1 << 16], err[1 << 12];
} ran;

static char folder[4096];

/* With `output` as standard output. Standard error goes to a hidden file. */
static inline pid_t start(const char *command, int output) {
    pid_t child = fork();
    assert_true(child >= 0);
    if (child) return child;
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(open(".err", O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDERR_FILENO);
    signal(SIGINT, SIG_DFL);
    signal(SIGHUP, SIG_DFL);
    execl("/bin/sh", "sh", "-c", command, (char *)NULL);
    _exit(127);
}

static inline void read_all(int fd, char *text, size_t capacity) {
    size_t size = 0;
    for (ssize_t got; (got = read(fd, text + size, capacity - 1 - size)) > 0;) size += (size_t)got;
    text[size] = '\0';
    close(fd);
}

static inline int finish(pid_t child, int output) {
    int status;
    read_all(output, ran.out, sizeof ran.out);
    assert_int_equal(waitpid(child, &status, 0), child);
    read_all(open(".err", O_RDONLY | O_CLOEXEC), ran.err, sizeof ran.err);
    return ran.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static inline pid_t start_piped(const char *command, int *output) {
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    pid_t child = start(command, ends[1]);
    close(ends[1]);
    *output = ends[0];
    return child;
}

static inline int run(const char *command) {
    int output;
    pid_t child = start_piped(command, &output);
    return finish(child, output);
}

static inline int run_on_terminal(const char *command, unsigned short width) {
    int near = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(near >= 0 && grantpt(near) == 0 && unlockpt(near) == 0);
    int far = open(ptsname(near), O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_int_equal(ioctl(far, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = width}), 0);
    pid_t child = start(command, far);
    close(far);
    return finish(child, near);
}

#define assert_has(text, part)                                                                     \
    do {                                                                                           \
        if (!strstr(text, part)) fail_msg("no \"%s\" in: %s\n%s", part, text, ran.err);            \
    } while (0)

/* Success, with just this output and no message. */
#define assert_prints(command, output)                                                             \
    do {                                                                                           \
        run(command);                                                                              \
        assert_string_equal(ran.err, "");                                                          \
        assert_string_equal(ran.out, output);                                                      \
        assert_int_equal(ran.status, 0);                                                           \
    } while (0)

#define assert_says(command, expected_status, message)                                             \
    do {                                                                                           \
        run(command);                                                                              \
        assert_has(ran.err, message);                                                              \
        assert_int_equal(ran.status, expected_status);                                             \
    } while (0)

static inline void add_trips(nock_rows *rows, int64_t first, int64_t stop, nock_error *err) {
    static const char *const cities[] = {"Oslo", "東京", "=Lima\x1b"};
    for (int64_t i = first; i < stop; i++)
        nock_rows_add(rows,
                      NOCK_CELLS(nock_cell_int(i), nock_cell_string(cities[i % 3]),
                                 nock_cell_decimal(i % 5 == 1 ? NULL : "12.5")),
                      err);
}

static inline nock_rows *open_trips(const char *path, nock_write_options options, nock_error *err) {
    nock_schema *schema = nock_schema_parse(SCHEMA, err);
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, &options, err), err);
    nock_schema_release(schema);
    return rows;
}

static inline void write_trips(const char *path, int64_t count) {
    nock_error err = {0};
    nock_pair origin = {nock_string("origin"), nock_string("test\x1b")};
    nock_write_options options = {.batch_rows = 10, .metadata = {&origin, 1}, .threads = 1};
    if (!strstr(path, ".arrows")) options.footer_metadata = options.metadata;
    nock_rows *rows = open_trips(path, options, &err);
    add_trips(rows, 0, count, &err);
    nock_rows_close(rows, &err);
    assert_ok(err);
}

/* A file of one row. */
static inline void write_table(const char *path, const char *schema_text, nock_cell row) {
    nock_error err = {0};
    nock_schema *schema = nock_schema_parse(schema_text, &err);
    nock_rows *rows = nock_rows_attach(nock_create(path, schema, NULL, &err), &err);
    nock_rows_add(rows, row, &err);
    nock_rows_close(rows, &err);
    nock_schema_release(schema);
    assert_ok(err);
}

static inline int enter_folder(void **state) {
    (void)state;
    const char *temporary = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/nock-cli-XXXXXX", temporary ? temporary : "/tmp");
    if (!mkdtemp(folder) || chdir(folder) != 0) return -1;
    write_trips("a.arrow", 25);
    write_trips("a.arrows", 25);
    return 0;
}

static inline int leave_folder(void **state) {
    (void)state;
    run("rm -rf -- *");
    return unlink(".err") || chdir("/") || rmdir(folder);
}

static inline int set_environment(void **state) {
    (void)state;
    static char path[1 << 14];
    const char *before = getenv("PATH");
    snprintf(path, sizeof path, "%s:%s", NOCK_COMMAND_FOLDER, before ? before : "/usr/bin:/bin");
    return setenv("PATH", path, 1) || setenv("SOURCES", NOCK_COMMAND_SOURCES, 1) ||
           setenv("TERM", "xterm", 1) || unsetenv("NO_COLOR") || unsetenv("COLUMNS");
}

#define in_folder(test) cmocka_unit_test_setup_teardown(test, enter_folder, leave_folder)

#endif
