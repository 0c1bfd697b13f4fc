/* A progress bar on standard error, if that is a terminal and the work has taken a second. */
#ifndef NOCK_CLI_PROGRESS_H
#define NOCK_CLI_PROGRESS_H

#include <stdint.h>

/* Says that work is going on. `done` is 0 to 1, or negative if it is not known. */
void progress_show(double done, int64_t rows);

/* Takes the bar away until the next progress_show(). Call it before printing anything. */
void progress_clear(void);

/* The same for a signal handler that goes on to end the process. */
void progress_abandon(void);

#endif
