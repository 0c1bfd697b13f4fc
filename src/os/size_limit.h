/* The limit that the system sets on the size of this process's files. */
#ifndef NOCK_OS_SIZE_LIMIT_H
#define NOCK_OS_SIZE_LIMIT_H

#include <nock/base.h>

/* The offset at which a write is cut short or ends the process (`ulimit -f`), or INT64_MAX. */
int64_t nock_file_size_limit(void);

#endif
