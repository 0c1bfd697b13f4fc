#include "ipc/read/ranges.h"

#include <stdlib.h>

/* Fetching a gap of this size costs less than another request to a server does. */
enum { MOST_GAP = 64 << 10 };

typedef struct range {
    int64_t start, end; /* in the body */
    int64_t at;         /* in the decoding's `fetched` */
} range;

bool nock_ranges_add(nock_decoding *decoding, nock_extent entries, int64_t most, nock_error *err) {
    for (int64_t i = entries.start; i < entries.start + entries.count; i++) {
        nock_stored stored;
        if (!nock_stored_as_listed(&decoding->message, i, &stored, err)) return false;
        range wanted = {stored.offset, stored.offset + nock_min(stored.size, most), 0};
        if (stored.size && !nock_vector_append(&decoding->ranges, &wanted, sizeof wanted, err))
            return false;
    }
    return true;
}

static int by_start(const void *left, const void *right) {
    const range *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Returns the bytes of the joined ranges, which never overlap. */
static int64_t join(nock_vector *list) {
    range *ranges = NOCK_ITEMS(range, *list), *last = ranges;
    int64_t count = NOCK_ITEM_COUNT(range, *list);
    qsort(ranges, (size_t)count, sizeof *ranges, by_start);
    for (int64_t i = 1; i < count; i++) {
        if (ranges[i].start - last->end <= MOST_GAP) {
            last->end = nock_max(last->end, ranges[i].end);
        } else {
            last[1] = (range){ranges[i].start, ranges[i].end, last->at + last->end - last->start};
            last++;
        }
    }
    list->size = (last + 1 - ranges) * (int64_t)sizeof *ranges;
    return last->at + last->end - last->start;
}

bool nock_ranges_fetch(nock_decoding *decoding, const nock_input *input, nock_error *err) {
    if (err->code || !decoding->ranges.size) return !err->code;
    nock_allocation_release(decoding->fetched);
    if (!(decoding->fetched = nock_allocation_create(join(&decoding->ranges), err))) return false;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(range, decoding->ranges); i++) {
        range each = NOCK_ITEMS(range, decoding->ranges)[i];
        if (!nock_input_read(input, decoding->fetched->data + each.at, each.end - each.start,
                             nock_message_body(&decoding->message) + each.start, err))
            return false;
    }
    return true;
}

bool nock_body_read(const nock_decoding *decoding, const nock_input *input, void *buffer,
                    int64_t size, int64_t offset, nock_error *err) {
    if (!input->read_at)
        return nock_input_read(input, buffer, size, nock_message_body(&decoding->message) + offset,
                               err);
    const range *ranges = NOCK_ITEMS(range, decoding->ranges);
    int64_t low = 0;
    for (int64_t high = NOCK_ITEM_COUNT(range, decoding->ranges); high - low > 1;) {
        int64_t middle = (low + high) / 2;
        *(ranges[middle].start <= offset ? &low : &high) = middle;
    }
    memcpy(buffer, decoding->fetched->data + ranges[low].at + (offset - ranges[low].start),
           (size_t)size);
    return true;
}
