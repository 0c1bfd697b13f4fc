/* Memory that serves one page after another. */
#ifndef NOCK_PARQUET_WRITE_SCRATCH_H
#define NOCK_PARQUET_WRITE_SCRATCH_H

#include "base/memory.h"

/* Room for `count` items of `size` bytes in `*scratch`, which starts as NULL. What it held is lost
 * if it has to grow. */
static inline void *nock_scratch_room(nock_allocation **scratch, int64_t count, int64_t size,
                                      nock_error *err) {
    int64_t bytes = nock_product(count, size);
    if (!*scratch || (*scratch)->capacity < bytes) {
        nock_allocation_release(*scratch);
        *scratch = nock_allocation_create(bytes, err);
    }
    return *scratch && !err->code ? (*scratch)->data : NULL;
}

#endif
