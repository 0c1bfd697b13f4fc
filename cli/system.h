/* Every call that the command makes to the system, beyond standard C. */
#ifndef NOCK_CLI_SYSTEM_H
#define NOCK_CLI_SYSTEM_H

#include <stdbool.h>
#include <stdint.h>

enum { STANDARD_INPUT_FD, STANDARD_OUTPUT_FD, STANDARD_ERROR_FD };

/* A path, or the descriptor `standard` if the path is `-`. */
typedef struct file_name {
    const char *path;
    int standard;
} file_name;

/* The size of a regular file, or -1. */
int64_t regular_file_size(file_name file);

/* False where a mapping would keep another program from finishing an append to the file. */
bool may_map_inputs(void);

bool file_exists(const char *path);
bool is_folder(const char *path);
bool is_device(const char *path);
bool is_same_regular_file(file_name a, file_name b);

/* Whether two paths end in one entry of one folder, and not just lead to one file. */
bool is_same_name(const char *a, const char *b);

bool is_terminal(int fd);

bool names_standard_output(const char *path);

/* Whether a path names the terminal that standard output goes to. */
bool names_our_terminal(const char *path);

/* The columns of the terminal on standard output, or 0. */
int terminal_columns(void);

bool is_in_foreground(void);
bool standard_output_can_seek(void);
bool standard_input_has_bytes(void);

/* Waits, or returns false at once if whatever reads standard output has gone. */
bool wait_while_output_is_read(int milliseconds);

/* Whether a write to standard output failed with this errno value because its reader has gone. */
bool is_closed_output(int os_error);

/* Writes to standard error without stdio, so a signal handler may call it. */
void write_error(const char *text);

/* Has `clean_up` called in the handler of each signal that ends the process. It is told whether the
 * signal came from touching a mapped file that has shrunk. A closed pipe and a limit on the size of
 * files become errors of the write that met them. */
void on_fatal_signals(void (*clean_up)(bool is_mapping_fault));

/* Calls `tick` on another thread at an interval, for good, but never between these two calls. */
void start_ticking(void (*tick)(void), int milliseconds);
void pause_ticking(void);
void resume_ticking(void);

/* Where the shell does not, as on Windows, replaces each operand that has * or ? by the paths that
 * it matches, in order. The result lasts until the process ends. */
char **expand_wildcards(char **operands, int *count);

#endif
