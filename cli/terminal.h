/* Talking to the user: colour, safe text, messages and signals. */
#ifndef NOCK_CLI_TERMINAL_H
#define NOCK_CLI_TERMINAL_H

#include <nock/nock.h>

#include <stdio.h>

#define STANDARD_OUTPUT "standard output"

enum { STATUS_OK, STATUS_FAILED, STATUS_USAGE };
enum { WIDEST_LINE = 4000 };

/* Standard output. The colours are empty strings where there is to be none. */
typedef struct screen_info {
    bool is_terminal, has_color;
    bool may_draw_progress; /* on standard error */
    int width;              /* WIDEST_LINE if nothing says otherwise */
    const char *bold, *faint, *red, *green, *cyan, *plain;
} screen_info;

extern screen_info screen;

/* Fills `screen` and sets the signal handlers. `failure` is the exit status after a fault. */
void terminal_start(int failure);

/* Flushes standard output, and returns `status` unless that fails. */
int terminal_finish(int status);

/* Zeroed memory, for free(). If there is none, the program ends. */
void *allocate(size_t count, size_t size);

/* Prints text from outside with its control characters escaped, cut to `width` if that is above 0.
 * Returns the columns that it took. */
int print_safe(nock_bytes text, int width, nock_error *err);

/* Prints and frees text that a nock call returned; NULL prints nothing. */
void print_owned(char *text);

/* Such as "1 row" and "2 batches", or "1.5 MiB". */
typedef struct phrase {
    char text[48];
} phrase;

phrase count_of(int64_t count, const char *noun);
phrase size_of(int64_t bytes);

/* A line on standard error. Text from outside is safe in it. */
void note(const char *format, ...) NOCK_PRINTF(1, 2);

/* Prints the error, if there is one, clears it and returns the exit status that it calls for. */
int report(nock_error *err);

#endif
