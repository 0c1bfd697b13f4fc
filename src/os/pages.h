/* Memory that comes straight from the system, in whole pages. */
#ifndef NOCK_OS_PAGES_H
#define NOCK_OS_PAGES_H

#include "os/platform.h"

#include <nock/base.h>

enum { NOCK_HUGE_PAGE = 2 << 20 };

/* Whether a part of a mapping can be given back. */
#define NOCK_MAPPINGS_SPLIT NOCK_POSIX

int64_t nock_page_size(void);

/* Aligned to 64 bytes at least, or NULL. `huge` asks for pages of NOCK_HUGE_PAGE bytes. */
uint8_t *nock_pages_map(int64_t size, bool huge);

/* Gives back a mapping or, where mappings split, any whole pages of one. */
void nock_pages_unmap(uint8_t *start, int64_t size);

#endif
