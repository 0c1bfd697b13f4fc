/* Memory that comes straight from the system, in whole pages. */
#ifndef NOCK_OS_PAGES_H
#define NOCK_OS_PAGES_H

#include <nock/base.h>

enum { NOCK_HUGE_PAGE = 2 << 20 };

int64_t nock_page_size(void);

/* Starts at a multiple of NOCK_HUGE_PAGE, or is NULL. `huge` asks for pages of that size. */
uint8_t *nock_pages_map(int64_t size, bool huge);

/* Gives back any whole pages of a mapping. */
void nock_pages_unmap(uint8_t *start, int64_t size);

#endif
