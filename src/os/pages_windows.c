#include "os/pages.h"

#if NOCK_WINDOWS
#include "os/windows_calls.h"

/* Addresses are handed out in steps of this size. */
int64_t nock_page_size(void) { return 64 << 10; }

uint8_t *nock_pages_map(int64_t size, bool huge) {
    (void)huge; /* large pages need a privilege that users lack */
    return VirtualAlloc(NULL, (size_t)size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

void nock_pages_unmap(uint8_t *start, int64_t size) {
    if (size) VirtualFree(start, 0, MEM_RELEASE);
}
#endif
