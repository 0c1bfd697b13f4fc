#include "os/pages.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

int64_t nock_page_size(void) { return 4096; }

uint8_t *nock_pages_map(int64_t size, bool huge) {
    (void)huge; /* large pages need a privilege that users lack */
    return VirtualAlloc(NULL, (size_t)size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void nock_pages_unmap(uint8_t *start, int64_t size) {
    if (size) VirtualFree(start, 0, MEM_RELEASE);
}

void nock_pages_forget(uint8_t *mapping, int64_t mapping_size, uint8_t *start, int64_t size) {
    (void)mapping, (void)mapping_size, (void)start, (void)size; /* mappings do not split here */
}
#endif
