/* The commands. Each returns the exit status. */
#ifndef NOCK_CLI_COMMANDS_H
#define NOCK_CLI_COMMANDS_H

#include "output.h"
#include "progress.h"
#include "terminal.h"

int run_schema(settings *s);
int run_info(settings *s);
int run_count(settings *s);
int run_stats(settings *s);
int run_validate(settings *s);
int run_head(settings *s);
int run_tail(settings *s);
int run_cat(settings *s);
int run_diff(settings *s);
int run_convert(settings *s);
int run_recover(settings *s);

#endif
