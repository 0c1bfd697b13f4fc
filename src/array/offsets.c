#include "array/offsets.h"

NOCK_INLINE void rebase(void *restrict to, int to_width, const void *restrict from, int from_width,
                        int64_t count, int64_t shift) {
    for (int64_t i = 0; i < count; i++)
        nock_store_offset(to, to_width, i, nock_load_offset(from, from_width, i) + shift);
}

void nock_rebase_offsets(void *to, int to_width, const void *from, int from_width, int64_t count,
                         int64_t shift) {
    /* Constant widths let the compiler vectorise each loop. */
    if (to_width == 4 && from_width == 4)
        rebase(to, 4, from, 4, count, shift);
    else if (to_width == 4)
        rebase(to, 4, from, 8, count, shift);
    else if (from_width == 4)
        rebase(to, 8, from, 4, count, shift);
    else
        rebase(to, 8, from, 8, count, shift);
}
