/* Allocations are carved from regions of huge pages, where the system allows, and are unmapped one
 * by one, so an allocation that lives long keeps only itself. Released allocations wait in a list,
 * newest first, up to IDLE_BYTES. */
#include "base/memory_pool.h"

#include "os/pages.h"
#include "os/thread.h"

#include <stdlib.h>

enum { REGION = 32 << 20, IDLE_BYTES = 64 << 20, SEARCHED = 256 };

typedef struct pooled {
    nock_allocation allocation;
    struct pooled *newer, *older;
} pooled;

static nock_mutex mutex = NOCK_MUTEX_INIT;
static pooled idle = {.newer = &idle, .older = &idle};
static int64_t idle_bytes, page_size;
static uint8_t *region;
static int64_t region_left;
static bool first_region = true;

static void lock(void) { nock_mutex_lock(&mutex); }
static void unlock(void) { nock_mutex_unlock(&mutex); }

static void empty_pool(void);

static void prepare_once(void) {
    page_size = nock_page_size();
    nock_on_fork(lock, unlock, unlock);
    (void)atexit(empty_pool);
}

void nock_pool_prepare(void) {
    static nock_once once = NOCK_ONCE_INIT;
    nock_run_once(&once, prepare_once);
}

static uint8_t *carve(int64_t size) {
    if (size > REGION / 4 || !NOCK_MAPPINGS_SPLIT) return nock_pages_map(size, true);
    if (size > region_left) {
        /* A program that needs little starts sooner if no huge page has to be cleared for it. */
        bool small = first_region && size <= NOCK_HUGE_PAGE / 4;
        int64_t region_size = small ? NOCK_HUGE_PAGE / 2 : REGION;
        uint8_t *fresh = nock_pages_map(region_size, !small);
        if (!fresh) return NULL;
        nock_pages_unmap(region, region_left);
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
    nock_pages_unmap(entry->allocation.data, entry->allocation.capacity);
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
        if (fresh) nock_pages_unmap(fresh, capacity);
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

/* A host that loads and unloads the library many times must not collect its idle memory. */
static void empty_pool(void) {
    if (!nock_mutex_lock_within(&mutex, 0)) return;
    nock_pages_unmap(region, region_left);
    region_left = 0;
    shrink_and_unlock(0);
}
