/* Searching bytes with the platform's own routine, which standard C lacks. */
#ifndef NOCK_OS_SEARCH_H
#define NOCK_OS_SEARCH_H

#include <nock/base.h>

/* Where `needle`, which is short but not empty, first starts in the bytes, or -1. */
int64_t nock_search_bytes(const uint8_t *bytes, int64_t size, nock_bytes needle);

#endif
