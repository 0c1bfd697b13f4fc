#include "os/pages.h"

#if NOCK_POSIX
#include <sys/mman.h>
#include <unistd.h>

int64_t nock_page_size(void) { return sysconf(_SC_PAGESIZE); }

void nock_pages_unmap(uint8_t *start, int64_t size) {
    if (size) munmap(start, (size_t)size);
}

void nock_pages_forget(uint8_t *mapping, int64_t mapping_size, uint8_t *start, int64_t size) {
    if (!size) return;
#if NOCK_LINUX
    /* Linux would otherwise fill the gap again, to make a huge page of what is left around it. */
    madvise(mapping, (size_t)mapping_size, MADV_NOHUGEPAGE);
    madvise(start, (size_t)size, MADV_DONTNEED);
#else
    /* Other systems take their time over that advice, so fresh pages are put in place. */
    (void)mapping, (void)mapping_size;
    (void)!mmap(start, (size_t)size, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
#endif
}

uint8_t *nock_pages_map(int64_t size, bool huge) {
    uint8_t *start = mmap(NULL, (size_t)size + NOCK_HUGE_PAGE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    int64_t before = (int64_t)(-(uintptr_t)start & (NOCK_HUGE_PAGE - 1));
    nock_pages_unmap(start, before);
    nock_pages_unmap(start + before + size, NOCK_HUGE_PAGE - before);
#if NOCK_LINUX
    if (huge) madvise(start + before, (size_t)size, MADV_HUGEPAGE);
#else
    (void)huge;
#endif
    return start + before;
}
#endif
