#include "terminal.h"

#include "progress.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

screen_info screen;

static int failure_status;

void write_error(const char *text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; /* there is nowhere left to report it */
}

/* The handlers block one another, so nothing cuts the clean-up short. */
static void end_by_signal(int number) {
    nock_outputs_abandon();
    progress_abandon();
    if (number == SIGBUS) {
        write_error("nock: an input shrank, or its disk failed, while it was being read\n");
        _exit(failure_status);
    }
    signal(number, SIG_DFL);
    raise(number);
}

static void set_signals(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGBUS};
    struct sigaction action = {.sa_handler = end_by_signal}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        sigaction(endings[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(endings[i], &action, NULL); /* mind nohup */
    }
    /* These two become errors of the write that caused them. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static int find_width(void) {
    struct winsize size;
    const char *variable = getenv("COLUMNS");
    long width = variable ? strtol(variable, NULL, 10) : 0;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col) width = size.ws_col;
    if (width <= 0) return screen.is_terminal ? 80 : WIDEST_LINE;
    return width < WIDEST_LINE ? (int)width : WIDEST_LINE;
}

void terminal_start(int failure) {
    const char *kind = getenv("TERM");
    bool is_dumb = kind && strcmp(kind, "dumb") == 0;
    screen.is_terminal = isatty(STDOUT_FILENO);
    screen.width = find_width();
    bool color = screen.has_color = screen.is_terminal && !is_dumb && !getenv("NO_COLOR");
    screen.bold = color ? "\x1b[1m" : "";
    screen.faint = color ? "\x1b[90m" : "";
    screen.red = color ? "\x1b[31m" : "";
    screen.green = color ? "\x1b[32m" : "";
    screen.cyan = color ? "\x1b[36m" : "";
    screen.plain = color ? "\x1b[0m" : "";
    screen.may_draw_progress = isatty(STDERR_FILENO) && !is_dumb;
    failure_status = failure;
    set_signals();
}

/* The first failure of standard output, whose cause a later flush would no longer give. */
static int flush_output(void) {
    static int failure;
    if (!failure && (fflush(stdout) != 0 || ferror(stdout))) failure = errno ? errno : EIO;
    return failure;
}

int terminal_finish(int status) {
    nock_error err = {0};
    progress_clear();
    if (flush_output()) nock_fail_os(&err, flush_output(), STANDARD_OUTPUT);
    return report(&err) ? failure_status : status;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory) return memory;
    nock_outputs_abandon();
    note("out of memory");
    _exit(failure_status);
}

int print_safe(nock_bytes text, int width, nock_error *err) {
    char *safe = nock_text_escape(text, width, err);
    int64_t taken = nock_text_width(nock_string(safe));
    print_owned(safe);
    return taken < WIDEST_LINE ? (int)taken : WIDEST_LINE;
}

void print_owned(char *text) {
    if (text) fputs(text, stdout);
    nock_free(text);
}

phrase count_of(int64_t count, const char *noun) {
    phrase words;
    const char *plural = noun[strlen(noun) - 1] == 'h' ? "es" : "s";
    snprintf(words.text, sizeof words.text, "%" PRId64 " %s%s", count, noun,
             count == 1 ? "" : plural);
    return words;
}

phrase size_of(int64_t bytes) {
    phrase words;
    double size = (double)bytes / 1024;
    const char *unit = "KMGTPE";
    for (; size >= 1000; unit++) size /= 1024;
    if (bytes < 1024)
        snprintf(words.text, sizeof words.text, "%" PRId64 " B", bytes);
    else
        snprintf(words.text, sizeof words.text, "%.1f %ciB", size, *unit);
    return words;
}

void note(const char *format, ...) {
    nock_error line = {0};
    char text[sizeof line.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    nock_fail(&line, NOCK_MISUSE, "%s", text); /* which escapes it, and allocates nothing */
    progress_clear();
    flush_output();
    fprintf(stderr, "nock: %s\n", line.message);
}

int report(nock_error *err) {
    int status = err->code == NOCK_MISUSE ? STATUS_USAGE : STATUS_FAILED;
    if (!err->code || (err->os_error == EPIPE && strstr(err->message, STANDARD_OUTPUT)))
        status = STATUS_OK;
    else
        note("%s", err->message);
    if (err->code == NOCK_LIMIT && strstr(err->message, "limit"))
        note("--limit NAME=VALUE changes a limit");
    if (strstr(err->message, "second stream")) note("--first-stream stops before it");
    if (err->os_error == EFAULT) note("an input shrank while it was being read");
    nock_error_clear(err);
    return status;
}
