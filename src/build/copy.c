#include "build/copy.h"

#include "build/core/inspect.h"
#include "build/core/put.h"
#include "build/merge.h"

/* When a filter keeps this many consecutive rows, they are copied as a range. */
enum { LONG_STRETCH = 128 };

/* The rows that are listed at a time: many for a struct, whose columns take them in turn. */
enum { LISTED = 2048, LISTED_FOR_STRUCT = 65536 };

typedef struct copying {
    nock_builder *builder;
    const nock_array *source;
    int64_t length, merged; /* before the copy began */
    bool to_the_limit;      /* go on to the last row that the limit admits */
} copying;

static bool begin(copying *copy, nock_builder *builder, const nock_array *source, nock_error *err) {
    *copy = (copying){builder, source, builder->head.length, builder->tree->merged, false};
    builder->tree->failed_row = -1;
    return !err->code && nock_builder_prepare(builder, source, err);
}

static bool end(const copying *copy, const nock_error *err) {
    if (!err->code) return true;
    nock_builder_undo(copy->builder, copy->length);
    copy->builder->tree->merged = copy->merged;
    return false;
}

/* Appends listed rows, or if `rows` is NULL a range, up to the first that does not fit. The steps
 * do not say which that is, so after a failure ever longer and then ever shorter parts are tried,
 * which costs a few times the rows that do fit. */
static bool append(copying *copy, const int64_t *rows, int64_t start, int64_t count,
                   nock_error *err) {
    nock_builder *builder = copy->builder;
    nock_builder_tree *tree = builder->tree;
    for (int64_t done = 0, step = count; done < count;) {
        int64_t size = nock_min(step, count - done), length = builder->head.length;
        int64_t used = tree->used;
        if (rows ? nock_put_rows(builder, copy->source, rows + done, size, err)
                 : nock_put_range(builder, copy->source, start + done, size, err)) {
            done += size;
            step = nock_product(size, 2);
            continue;
        }
        if (err->code == NOCK_NO_MEMORY || (tree->used > tree->limit && !copy->to_the_limit))
            return false;
        nock_builder_rewind(builder, length);
        tree->used = used;
        if (size == 1) {
            tree->failed_row = length - copy->length;
            return false;
        }
        nock_error_clear(err);
        step = size == count ? 1 : size / 2;
    }
    return true;
}

int64_t nock_builder_failed_row(const nock_builder *builder) { return builder->tree->failed_row; }

bool nock_builder_append_range(nock_builder *builder, const nock_array *source, int64_t start,
                               int64_t count, nock_error *err) {
    copying copy;
    if (err->code) return false;
    if (begin(&copy, builder, source, err)) append(&copy, NULL, start, count, err);
    return end(&copy, err);
}

int64_t nock_builder_append_fitting(nock_builder *builder, const nock_array *source, int64_t start,
                                    int64_t count, nock_error *err) {
    copying copy;
    if (err->code) return 0;
    if (begin(&copy, builder, source, err)) {
        copy.to_the_limit = true;
        append(&copy, NULL, start, count, err);
    }
    if (builder->tree->failed_row <= 0) end(&copy, err);
    return builder->head.length - copy.length;
}

bool nock_builder_gather(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, nock_error *err) {
    copying copy;
    if (err->code) return false;
    if (begin(&copy, builder, source, err)) nock_builder_make_room(builder, count, err);
    if (!err->code) append(&copy, rows, 0, count, err);
    return end(&copy, err);
}

/* Room to list rows in, for a copy of `count` in all. Sets how many it holds, at least 64. */
static nock_allocation *list_for(const copying *copy, int64_t count, int64_t *room,
                                 nock_error *err) {
    if (!nock_builder_make_room(copy->builder, count, err)) return NULL;
    *room =
        nock_min(count + 64, copy->builder->type->id == NOCK_STRUCT ? LISTED_FOR_STRUCT : LISTED);
    return nock_allocation_create(*room * (int64_t)sizeof(int64_t), err);
}

static void load_rows(const nock_array *indices, int64_t start, int64_t count,
                      int64_t *restrict rows) {
    const uint8_t *from = nock_slot(indices, start);
    switch (indices->type->width) {
    case 1:
        for (int64_t i = 0; i < count; i++) rows[i] = from[i];
        break;
    case 2:
        for (int64_t i = 0; i < count; i++) rows[i] = nock_load_uint16(from, i);
        break;
    case 4:
        for (int64_t i = 0; i < count; i++) rows[i] = nock_load_uint32(from, i);
        break;
    default: memcpy(rows, from, (size_t)count * sizeof *rows);
    }
    for (int64_t i = 0; indices->validity && i < count; i += 64)
        for (uint64_t nulls = nock_null_word(indices, start + i, nock_min(64, count - i)); nulls;
             nulls &= nulls - 1)
            rows[i + nock_trailing_zeros(nulls)] = NOCK_ROW_NULL;
}

bool nock_builder_take(nock_builder *builder, const nock_array *source, const nock_array *indices,
                       nock_error *err) {
    copying copy;
    if (err->code) return false;
    int64_t room = 0;
    nock_allocation *list =
        begin(&copy, builder, source, err) ? list_for(&copy, indices->length, &room, err) : NULL;
    for (int64_t done = 0; list && done < indices->length && !err->code; done += room) {
        int64_t *rows = (void *)list->data, count = nock_min(room, indices->length - done);
        load_rows(indices, done, count, rows);
        append(&copy, rows, 0, count, err);
    }
    nock_allocation_release(list);
    return end(&copy, err);
}

static uint64_t kept_rows(const nock_array *mask, int64_t start) {
    int64_t count = nock_min(64, mask->length - start);
    if (count <= 0) return 0;
    uint64_t word = nock_bitmap_word(mask->buffers[1].data, mask->offset + start, count);
    return mask->validity ? word & ~nock_null_word(mask, start, count) : word;
}

bool nock_builder_filter(nock_builder *builder, const nock_array *source, const nock_array *mask,
                         nock_error *err) {
    copying copy;
    if (err->code) return false;
    int64_t most = nock_bitmap_count(mask->buffers[1].data, mask->offset, mask->length);
    int64_t room = 0, count = 0;
    nock_allocation *list =
        begin(&copy, builder, source, err) ? list_for(&copy, most, &room, err) : NULL;
    if (!list) return end(&copy, err);
    int64_t *rows = (void *)list->data;
    for (int64_t start = 0; start < mask->length && !err->code;) {
        int64_t stop = start;
        while (kept_rows(mask, stop) == UINT64_MAX) stop += 64;
        bool stretch = stop - start >= LONG_STRETCH;
        if (stretch || count > room - 64) {
            if (!append(&copy, rows, 0, count, err)) break;
            count = 0;
        }
        if (stretch) {
            append(&copy, NULL, start, stop - start, err);
            start = stop;
            continue;
        }
        for (uint64_t kept = kept_rows(mask, start); kept; kept &= kept - 1)
            rows[count++] = start + nock_trailing_zeros(kept);
        start += 64;
    }
    if (!err->code) append(&copy, rows, 0, count, err);
    nock_allocation_release(list);
    return end(&copy, err);
}
