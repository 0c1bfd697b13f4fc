/* Allocations are carved from regions of huge pages, where the system allows. Their memory goes
 * back one by one, so an allocation that lives long keeps only itself and its region's addresses.
 * Released allocations wait in a list, newest first, up to IDLE_BYTES. */
#include "base/memory_pool.h"

#include "os/pages.h"
#include "os/thread.h"

#include <stdlib.h>

/* With 32 bits, addresses are too scarce for a small allocation to keep many. */
enum { REGION = sizeof(void *) > 4 ? 32 << 20 : 4 << 20, IDLE_BYTES = 64 << 20, SEARCHED = 256 };

/* Each allocation in a region owns it, and so does the pool while it carves from it. */
typedef struct region {
    nock_owner owner;
    uint8_t *start;
    int64_t size, used;
} region;

typedef struct pooled {
    nock_allocation allocation;
    region *home; /* NULL if the allocation is a mapping of its own */
    struct pooled *newer, *older;
} pooled;

static nock_mutex mutex = NOCK_MUTEX_INIT;
static pooled idle = {.newer = &idle, .older = &idle};
static int64_t idle_bytes, page_size;
static region *current;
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

static void destroy_region(nock_owner *owner) {
    region *self = (region *)owner;
    nock_pages_unmap(self->start, self->size);
    free(self);
}

static void leave_region(region *self, uint8_t *start, int64_t size) {
    if (!nock_owner_is_unique(&self->owner))
        nock_pages_forget(self->start, self->size, start, size);
    nock_owner_release(&self->owner);
}

/* A region with a gap gets no more huge pages, so nothing more is carved from it. */
static void stop_carving(void) {
    if (current)
        leave_region(current, current->start + current->used, current->size - current->used);
    current = NULL;
}

static bool start_region(int64_t first_size) {
    /* A program that needs little starts sooner if no huge page has to be cleared for it. */
    bool small = first_region && first_size <= NOCK_HUGE_PAGE / 4;
    region *fresh = calloc(1, sizeof *fresh);
    if (!fresh) return false;
    fresh->size = small ? NOCK_HUGE_PAGE / 2 : REGION;
    if (!(fresh->start = nock_pages_map(fresh->size, !small))) {
        free(fresh);
        return false;
    }
    nock_owner_init(&fresh->owner, destroy_region);
    /* The last allocations of a full region may not have been touched yet, and want huge pages. */
    if (current) nock_owner_release(&current->owner);
    current = fresh;
    first_region = false;
    return true;
}

static pooled *carve(int64_t size) {
    pooled *entry = calloc(1, sizeof *entry);
    if (!entry) return NULL;
    entry->allocation.capacity = size;
    if (size > REGION / 4 || !NOCK_MAPPINGS_SPLIT) {
        entry->allocation.data = nock_pages_map(size, true);
    } else if ((current && size <= current->size - current->used) || start_region(size)) {
        entry->home = (region *)nock_owner_retain(&current->owner);
        entry->allocation.data = current->start + current->used;
        current->used += size;
    }
    if (entry->allocation.data) return entry;
    free(entry);
    return NULL;
}

static void take_out(pooled *entry) {
    entry->newer->older = entry->older;
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the list is a ring
    entry->older->newer = entry->newer;
    idle_bytes -= entry->allocation.capacity;
}

static void discard(pooled *entry) {
    if (entry->home)
        leave_region(entry->home, entry->allocation.data, entry->allocation.capacity);
    else
        nock_pages_unmap(entry->allocation.data, entry->allocation.capacity);
    free(entry);
}

/* Discards the oldest allocations, outside the lock, until no more than `keep` bytes are idle. */
static void shrink_and_unlock(int64_t keep) {
    pooled *surplus = NULL;
    while (idle_bytes > keep) {
        pooled *oldest = idle.newer;
        take_out(oldest);
        if (oldest->home == current) stop_carving();
        oldest->older = surplus;
        surplus = oldest;
    }
    unlock();
    for (pooled *next; surplus; surplus = next) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): each entry is taken out of the ring only once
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
    if (!entry) entry = carve(capacity);
    unlock();
    if (!entry) return nock_out_of_memory(size, err);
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
    stop_carving();
    shrink_and_unlock(0);
}
