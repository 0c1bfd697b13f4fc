/* Allocations are carved from regions of huge pages, and are unmapped one by one, so an allocation
 * that lives long keeps only itself. Released allocations wait in a list, newest first, up to
 * IDLE_BYTES. */
#include "base/memory_pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, REGION = 32 << 20, IDLE_BYTES = 64 << 20, SEARCHED = 256 };

typedef struct pooled {
    nock_allocation allocation;
    struct pooled *newer, *older;
} pooled;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pooled idle = {.newer = &idle, .older = &idle};
static int64_t idle_bytes, page_size;
static uint8_t *region;
static int64_t region_left;
static bool first_region = true;

static void lock(void) { pthread_mutex_lock(&mutex); }
static void unlock(void) { pthread_mutex_unlock(&mutex); }

static void prepare_once(void) {
    page_size = sysconf(_SC_PAGESIZE);
    pthread_atfork(lock, unlock, unlock);
}

void nock_pool_prepare(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_once);
}

static void unmap(uint8_t *start, int64_t size) {
    /* Splitting a mapping can fail when the process has too many; the pages go back anyway. */
    if (size && munmap(start, (size_t)size) != 0) madvise(start, (size_t)size, MADV_DONTNEED);
}

static uint8_t *map_aligned(int64_t size, bool huge) {
    uint8_t *start = mmap(NULL, (size_t)size + HUGE_PAGE, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED) return NULL;
    int64_t before = (int64_t)(-(uintptr_t)start & (HUGE_PAGE - 1));
    unmap(start, before);
    unmap(start + before + size, HUGE_PAGE - before);
#ifdef MADV_HUGEPAGE
    if (huge) madvise(start + before, (size_t)size, MADV_HUGEPAGE);
#endif
    return start + before;
}

static uint8_t *carve(int64_t size) {
    if (size > REGION / 4) return map_aligned(size, true);
    if (size > region_left) {
        /* A program that needs little starts sooner if no huge page has to be cleared for it. */
        bool small = first_region && size <= HUGE_PAGE / 4;
        int64_t region_size = small ? HUGE_PAGE / 2 : REGION;
        uint8_t *fresh = map_aligned(region_size, !small);
        if (!fresh) return NULL;
        unmap(region, region_left);
        region = fresh;
        region_left = region_size;
        first_region = false;
    }
    region += size;
    region_left -= size;
    return region - size;
}

static void take_out(pooled *entry) {
    entry->newer->older = entry->older;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list is a ring
    entry->older->newer = entry->newer;
    idle_bytes -= entry->allocation.capacity;
}

static void discard(pooled *entry) {
    unmap(entry->allocation.data, entry->allocation.capacity);
    free(entry);
}

/* Unmaps the oldest allocations, outside the lock, until no more than `keep` bytes are idle. */
static void shrink_and_unlock(int64_t keep) {
    pooled *surplus = NULL;
    while (idle_bytes > keep) {
        pooled *oldest = idle.newer;
        take_out(oldest);
        oldest->older = surplus;
        surplus = oldest;
    }
    unlock();
    for (pooled *next; surplus; surplus = next) {
        next = surplus->older;
        discard(surplus);
    }
}

static void give_back(nock_owner *owner) {
    pooled *entry = (pooled *)owner;
    if (entry->allocation.capacity > IDLE_BYTES) {
        discard(entry);
        return;
    }
    lock();
    entry->newer = &idle;
    entry->older = idle.older;
    idle.older = entry->older->newer = entry;
    idle_bytes += entry->allocation.capacity;
    shrink_and_unlock(IDLE_BYTES);
}

static pooled *reuse(int64_t size) {
    pooled *entry = idle.older;
    for (int i = 0; i < SEARCHED && entry != &idle; i++, entry = entry->older) {
        if (entry->allocation.capacity < size || entry->allocation.capacity > size + size / 4)
            continue;
        take_out(entry);
        return entry;
    }
    return NULL;
}

nock_allocation *nock_pool_take(int64_t size, nock_error *err) {
    if (size > PTRDIFF_MAX / 2) return nock_out_of_memory(size, err);
    nock_pool_prepare();
    /* Steps of 3 to 6 percent let the slightly larger buffer of the next batch fit too. */
    int64_t step = nock_max(page_size, INT64_C(1) << (59 - nock_leading_zeros((uint64_t)size)));
    int64_t capacity = nock_round_up(size, step);
    lock();
    pooled *entry = reuse(capacity);
    uint8_t *fresh = entry ? NULL : carve(capacity);
    unlock();
    if (fresh && (entry = malloc(sizeof *entry))) {
        entry->allocation.data = fresh;
        entry->allocation.capacity = capacity;
    }
    if (!entry) {
        if (fresh) unmap(fresh, capacity);
        return nock_out_of_memory(size, err);
    }
    nock_owner_init(&entry->allocation.owner, give_back);
    return &entry->allocation;
}

void nock_memory_trim(void) {
    nock_pool_prepare();
    lock();
    shrink_and_unlock(0);
}
