#include "system.h"

#ifndef _WIN32
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool find_regular_file(file_name file, struct stat *status) {
    int failed =
        strcmp(file.path, "-") == 0 ? fstat(file.standard, status) : stat(file.path, status);
    return !failed && S_ISREG(status->st_mode);
}

static bool is_same(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int64_t regular_file_size(file_name file) {
    struct stat status;
    return find_regular_file(file, &status) ? status.st_size : -1;
}

bool may_map_inputs(void) { return true; }

bool file_exists(const char *path) { return access(path, F_OK) == 0; }

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_device(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISCHR(status.st_mode);
}

bool is_same_regular_file(file_name a, file_name b) {
    struct stat first, second;
    return find_regular_file(a, &first) && find_regular_file(b, &second) &&
           is_same(&first, &second);
}

bool is_same_name(const char *a, const char *b) {
    struct stat first, second;
    return strcmp(a, b) == 0 || (lstat(a, &first) == 0 && lstat(b, &second) == 0 &&
                                 is_same(&first, &second) && first.st_nlink == 1);
}

bool is_terminal(int fd) { return isatty(fd); }

bool names_standard_output(const char *path) {
    struct stat named, ours;
    return stat(path, &named) == 0 && fstat(STDOUT_FILENO, &ours) == 0 && is_same(&named, &ours);
}

bool names_our_terminal(const char *path) {
    return strcmp(path, "/dev/tty") == 0 || (isatty(STDOUT_FILENO) && names_standard_output(path));
}

int terminal_columns(void) {
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

bool is_in_foreground(void) {
    pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground < 0 || foreground == getpgrp();
}

bool standard_output_can_seek(void) { return lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0; }

bool standard_input_has_bytes(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

/* macOS reports a closed pipe only to one who asks for some event, and cannot poll every device. */
bool wait_while_output_is_read(int milliseconds) {
    struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLOUT};
    if (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP)) return false;
    poll(NULL, 0, milliseconds);
    return true;
}

bool is_closed_output(int os_error) { return os_error == EPIPE; }

void write_error(const char *text) {
    ssize_t written = write(STDERR_FILENO, text, strlen(text));
    (void)written; /* there is nowhere left to report it */
}

static void (*signal_clean_up)(bool is_mapping_fault);

/* The handlers block one another, so nothing cuts the clean-up short. */
static void end_by_signal(int number) {
    signal_clean_up(number == SIGBUS);
    signal(number, SIG_DFL);
    raise(number);
}

void on_fatal_signals(void (*clean_up)(bool is_mapping_fault)) {
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGBUS};
    signal_clean_up = clean_up;
    struct sigaction action = {.sa_handler = end_by_signal}, before;
    sigfillset(&action.sa_mask);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        /* A signal that is ignored, as under nohup, stays so. */
        sigaction(fatal[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) sigaction(fatal[i], &action, NULL);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

static pthread_mutex_t tick_lock = PTHREAD_MUTEX_INITIALIZER;
static void (*ticker)(void);
static int tick_milliseconds;

void pause_ticking(void) { pthread_mutex_lock(&tick_lock); }

void resume_ticking(void) { pthread_mutex_unlock(&tick_lock); }

static void *keep_ticking(void *unused) {
    while (poll(NULL, 0, tick_milliseconds) <= 0) {
        pause_ticking();
        ticker();
        resume_ticking();
    }
    return unused;
}

void start_ticking(void (*tick)(void), int milliseconds) {
    ticker = tick;
    tick_milliseconds = milliseconds;
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_ticking, NULL) == 0) pthread_detach(thread);
}

// NOLINTNEXTLINE(readability-non-const-parameter): Windows changes the count
char **expand_wildcards(char **operands, int *count) {
    (void)count;
    return operands;
}
#endif
