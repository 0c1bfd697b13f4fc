#include "os/pages.h"

#if NOCK_WASI
#include <stdlib.h>

int64_t nock_page_size(void) { return 4096; }

uint8_t *nock_pages_map(int64_t size, bool huge) {
    (void)huge;
    return aligned_alloc(64, (size_t)size);
}

void nock_pages_unmap(uint8_t *start, int64_t size) {
    if (size) free(start);
}

void nock_pages_forget(uint8_t *mapping, int64_t mapping_size, uint8_t *start, int64_t size) {
    (void)mapping, (void)mapping_size, (void)start, (void)size; /* mappings do not split here */
}
#endif
