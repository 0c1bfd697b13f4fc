#include "terminal.h"

#include "progress.h"
#include "system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

screen_info screen;

static int failure_status;

static void clean_up(bool is_mapping_fault) {
    nock_outputs_abandon();
    progress_abandon();
    if (!is_mapping_fault) return;
    write_error("nock: an input shrank, or its disk failed, while it was being read\n");
    _Exit(failure_status);
}

static int find_width(void) {
    const char *variable = getenv("COLUMNS");
    long width = variable ? strtol(variable, NULL, 10) : 0;
    if (terminal_columns()) width = terminal_columns();
    if (width <= 0) return screen.is_terminal ? 80 : WIDEST_LINE;
    return width < WIDEST_LINE ? (int)width : WIDEST_LINE;
}

void terminal_start(int failure) {
    const char *kind = getenv("TERM");
    bool is_dumb = kind && strcmp(kind, "dumb") == 0;
    screen.is_terminal = is_terminal(STANDARD_OUTPUT_FD);
    screen.width = find_width();
    bool color = screen.has_color = screen.is_terminal && !is_dumb && !getenv("NO_COLOR");
    screen.bold = color ? "\x1b[1m" : "";
    screen.faint = color ? "\x1b[90m" : "";
    screen.red = color ? "\x1b[31m" : "";
    screen.green = color ? "\x1b[32m" : "";
    screen.cyan = color ? "\x1b[36m" : "";
    screen.plain = color ? "\x1b[0m" : "";
    screen.may_draw_progress = is_terminal(STANDARD_ERROR_FD) && !is_dumb;
    failure_status = failure;
    on_fatal_signals(clean_up);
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
    int failure = flush_output();
    if (failure && failure != EPIPE) nock_fail_os(&err, failure, STANDARD_OUTPUT);
    return report(&err) ? failure_status : status;
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (memory) return memory;
    nock_outputs_abandon();
    note("out of memory");
    _Exit(failure_status);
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

/* What the command line can do about an error. */
static const char *advice_for(const nock_error *err) {
    if (err->detail >= NOCK_LIMIT_DEPTH && err->detail <= NOCK_LIMIT_ROW_BYTES)
        return "--limit NAME=VALUE changes a limit";
    switch (err->detail) {
    case NOCK_SECOND_STREAM: return "--first-stream stops before it";
    case NOCK_OUTPUT_EXISTS: return "--force replaces it";
    case NOCK_UNKNOWN_FILE_TYPE: return "--to TYPE or --framing KIND says what to write";
    case NOCK_METADATA_DIFFERS: return "--drop-metadata KEY leaves that key out";
    case NOCK_FIELD_MISSING: return "--unify takes what some inputs lack, as nulls";
    case NOCK_VALUE_DOES_NOT_FIT:
        return "--type COLUMN=TYPE chooses a type, and --round lets it round";
    case NOCK_DICTIONARY_FULL:
        return "--type 'COLUMN=dictionary<int32, utf8>' widens the indices, also of a file to "
               "append to";
    case NOCK_DICTIONARY_ORDER: return "--type COLUMN=values drops the order";
    case NOCK_NEEDS_TYPE_CHOICE: return "--type COLUMN=TYPE makes the choice";
    default: return err->os_error == EFAULT ? "an input shrank while it was being read" : NULL;
    }
}

int report(nock_error *err) {
    if (!err->code) return STATUS_OK;
    int status = err->code == NOCK_MISUSE ? STATUS_USAGE : STATUS_FAILED;
    note("%s", err->message);
    const char *advice = advice_for(err);
    if (advice) note("%s", advice);
    nock_error_clear(err);
    return status;
}
