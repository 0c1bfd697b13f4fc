/* Memory that comes straight from the system, in whole pages. */
#ifndef NOCK_OS_PAGES_H
#define NOCK_OS_PAGES_H

#include "os/platform.h"

#include <nock/base.h>

enum { NOCK_HUGE_PAGE = 2 << 20 };

/* Whether the memory of a part of a mapping can be given back. */
#define NOCK_MAPPINGS_SPLIT NOCK_POSIX

int64_t nock_page_size(void);

/* Aligned to 64 bytes at least, or NULL. `huge` asks for pages of NOCK_HUGE_PAGE bytes. */
uint8_t *nock_pages_map(int64_t size, bool huge);

void nock_pages_unmap(uint8_t *start, int64_t size);

/* Gives back the memory of whole pages that will not be used again, and keeps their addresses: a
 * process may have only so many mappings, and each hole would make one more. */
void nock_pages_forget(uint8_t *mapping, int64_t mapping_size, uint8_t *start, int64_t size);

#endif
