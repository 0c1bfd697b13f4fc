/* Reading the values of options. A failure is NOCK_MISUSE. */
#ifndef NOCK_CLI_VALUES_H
#define NOCK_CLI_VALUES_H

#include <nock/nock.h>

/* Fails for a `word` that is not among `names`, suggesting the nearest or listing them all. */
bool fail_unknown(const char *noun, const char *word, const char *const *names, int count,
                  nock_error *err);

/* The index of `word` in any letter case, or -1. */
int parse_word(char *word, const char *const *names, int count, nock_error *err);

/* A whole number, in which `_` may group the digits. */
int64_t parse_number(const char *text, int64_t least, int64_t most, nock_error *err);

/* A positive number that may end in K, M, G or T, which are powers of 1024. */
int64_t parse_size(const char *text, nock_error *err);

/* START:STOP, of which either may be absent. */
nock_row_range parse_range(char *text, nock_error *err);

/* NAME=SIZE, for the member of that name. */
void parse_limit(char *text, nock_limits *limits, nock_error *err);

/* Ends `text` at its first `separator` and returns what follows, or NULL if there is none. A
 * backslash before the separator makes it part of the text. */
char *split_at(char *text, char separator);

/* The same at `=`, which has to be there. `shape` is such as "KEY=VALUE". */
char *split_pair(char *text, const char *shape, nock_error *err);

#endif
