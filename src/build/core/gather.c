/* Appending rows from anywhere in an array, a chunk at a time, for each layout. The source's nulls
 * first become NOCK_ROW_NULL, so the code for a layout only has to check for negative rows. */
#include "array/offsets.h"
#include "build/core/put.h"
#include "build/core/views.h"

/* A run of list elements at least this long is copied as a range. */
enum { LONG_EXTENT = 48 };

/* Whether buffer 1 has something of `width` bytes for each slot. */
static bool has_slots(const nock_type *type) {
    nock_layout layout = type->layout;
    return layout == NOCK_LAYOUT_FIXED || layout == NOCK_LAYOUT_BYTES ||
           layout == NOCK_LAYOUT_VIEW || layout == NOCK_LAYOUT_LIST ||
           layout == NOCK_LAYOUT_DICTIONARY;
}

/* Collects the bit of each row, and 0 for a blank. */
NOCK_INLINE void pick_bits(const uint8_t *bits, int64_t offset, const int64_t *rows, int64_t count,
                           bool blanks, uint64_t *words) {
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        for (int64_t i = nock_min(first + 64, count); i-- > first;) {
            int64_t at = offset + (blanks ? nock_max(rows[i], 0) : rows[i]);
            word = word * 2 + (nock_bitmap_get(bits, at) & (!blanks || rows[i] >= 0));
        }
        words[first >> 6] = word;
    }
}

static void pick(const uint8_t *bits, int64_t offset, const int64_t *rows, int64_t count,
                 bool blanks, uint64_t *words) {
    if (blanks)
        pick_bits(bits, offset, rows, count, true, words);
    else
        pick_bits(bits, offset, rows, count, false, words);
}

static bool gather_bits(nock_builder *builder, const nock_array *source, const int64_t *rows,
                        int64_t count, bool blanks, nock_error *err) {
    if (!nock_builder_own_bits(builder, 1, err)) return false;
    uint64_t words[NOCK_CHUNK / 64] = {0};
    if (source->length) pick(source->buffers[1].data, source->offset, rows, count, blanks, words);
    nock_bitmap_copy(builder->head.values, builder->head.length, (const uint8_t *)words, 0, count);
    return true;
}

NOCK_INLINE void gather_at_width(uint8_t *restrict to, const uint8_t *from, const int64_t *rows,
                                 int64_t count, bool blanks, int64_t width) {
    if (!blanks) {
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * width, from + rows[i] * width, (size_t)width);
        return;
    }
    /* Indexing a pair keeps the compiler from making this a branch that cannot be predicted. */
    const uint8_t *bases[2] = {from, nock_zeros};
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * width, bases[rows[i] < 0] + nock_max(rows[i], 0) * width, (size_t)width);
}

static bool gather_fixed(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, bool blanks, nock_error *err) {
    int64_t width = builder->head.width;
    if (source->type->layout != builder->type->layout || source->type->width != width)
        return nock_put_string_rows(builder, source, rows, count, err);
    uint8_t *to = builder->head.values + builder->head.length * width;
    const uint8_t *from = nock_slot(source, 0);
    switch (width) {
    case 1: gather_at_width(to, from, rows, count, blanks, 1); break;
    case 2: gather_at_width(to, from, rows, count, blanks, 2); break;
    case 4: gather_at_width(to, from, rows, count, blanks, 4); break;
    case 8: gather_at_width(to, from, rows, count, blanks, 8); break;
    case 16: gather_at_width(to, from, rows, count, blanks, 16); break;
    default: return nock_put_string_rows(builder, source, rows, count, err);
    }
    return true;
}

static void gather_mapped(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count) {
    const int64_t *map = builder->dictionary.map;
    for (int64_t i = 0, length = builder->head.length; i < count; i++)
        nock_builder_store(builder, length + i,
                           rows[i] < 0 ? 0 : map[nock_unsigned_at(source, rows[i])]);
}

/* Elements on their way to a child. Neighbours are joined, and short runs are listed one by one. */
typedef struct elements {
    nock_builder *to;
    const nock_array *from;
    nock_extent run; /* it starts at NOCK_ROW_FILLER for filler */
    int64_t listed;
    int64_t rows[NOCK_CHUNK + 8];
} elements;

static bool flush_listed(elements *queue, nock_error *err) {
    int64_t count = queue->listed;
    queue->listed = 0;
    return nock_put_rows(queue->to, queue->from, queue->rows, count, err);
}

NOCK_INLINE bool flush_run(elements *queue, nock_error *err) {
    nock_extent run = queue->run;
    if (run.count >= LONG_EXTENT || run.start < 0) {
        if (!flush_listed(queue, err)) return false;
        if (run.start < 0) return nock_put_blanks(queue->to, NOCK_ROW_FILLER, run.count, err);
        return nock_put_range(queue->to, queue->from, run.start, run.count, err);
    }
    if (queue->listed + run.count > NOCK_CHUNK && !flush_listed(queue, err)) return false;
    int64_t *rows = queue->rows + queue->listed, i = 0;
    do {
        for (int k = 0; k < 8; k++) rows[i + k] = run.start + i + k;
    } while ((i += 8) < run.count);
    queue->listed += run.count;
    return true;
}

/* The first few columns in a list's elements whose slots can be asked for ahead. */
typedef struct leaves {
    const uint8_t *slots[4];
    int64_t widths[4], count;
} leaves;

static void find_leaves(const nock_array *array, leaves *found) {
    const nock_type *type = array->type;
    for (int64_t i = 0; type->id == NOCK_STRUCT && i < nock_min(type->field_count, 8); i++)
        find_leaves(array->children[i], found);
    if (!has_slots(type) || !array->length || found->count == NOCK_COUNT(found->slots)) return;
    found->slots[found->count] = nock_slot(array, 0);
    found->widths[found->count++] = type->width;
}

static bool gather_lists(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    bool fixed = type->layout == NOCK_LAYOUT_FIXED_LIST;
    int64_t end = builder->children->head.length, length = builder->head.length;
    elements queue;
    queue.to = builder->children;
    queue.from = source->children[0];
    queue.run = (nock_extent){0, 0};
    queue.listed = 0;
    leaves ahead = {.count = 0};
    find_leaves(queue.from, &ahead);
    for (int64_t i = 0; i < count; i++) {
        nock_extent list = {NOCK_ROW_FILLER, type->list_size};
        if (rows[i] >= 0) list = nock_list_at(source, rows[i]);
        if (fixed && list.count != type->list_size)
            return nock_builder_fail(builder, err, NOCK_INVALID,
                                     "a list of %lld elements does not fit %s",
                                     (long long)list.count, nock_type_brief(type).text);
        if (list.count > builder->head.most - end) return nock_builder_fail_offsets(builder, err);
        nock_builder_store_list(builder, length + i, (nock_extent){end, list.count});
        end += list.count;
        if (list.start < 0 && !fixed) continue;
        for (int64_t k = 0; k < ahead.count && list.start > 0; k++) {
            nock_prefetch(ahead.slots[k] + list.start * ahead.widths[k]);
            nock_prefetch(ahead.slots[k] + (list.start + list.count) * ahead.widths[k]);
        }
        if (list.start == queue.run.start + (queue.run.start < 0 ? 0 : queue.run.count)) {
            queue.run.count += list.count;
        } else {
            if (!flush_run(&queue, err)) return false;
            queue.run = list;
        }
    }
    return flush_run(&queue, err) && flush_listed(&queue, err);
}

static bool gather(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t count, bool blanks, nock_error *err);

static bool gather_struct(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count, bool blanks, nock_error *err) {
    int64_t inner[NOCK_CHUNK];
    for (int64_t i = 0; blanks && i < count; i++) inner[i] = rows[i] - (rows[i] == NOCK_ROW_NULL);
    for (int64_t i = 0; i < builder->type->field_count; i++)
        if (!gather(&builder->children[i], source->children[i], blanks ? inner : rows, count,
                    blanks, err))
            return false;
    return true;
}

static bool gather_union(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, nock_error *err) {
    const nock_type *type = builder->type;
    bool dense = type->layout == NOCK_LAYOUT_DENSE_UNION;
    int64_t slots[NOCK_CHUNK], inner[NOCK_CHUNK];
    uint8_t members[NOCK_CHUNK];
    uint16_t uses[128] = {0};
    for (int64_t i = 0; i < count; i++) {
        int member = rows[i] < 0 ? nock_blank_member(builder, rows[i], err)
                                 : nock_member_at(source, rows[i]);
        if (member < 0 ||
            !nock_builder_store_member(builder, builder->head.length + i, member,
                                       builder->children[member].claimed + uses[member]++, err))
            return false;
        members[i] = (uint8_t)member;
        slots[i] = rows[i] < 0 ? rows[i] : nock_member_slot(source, rows[i]);
    }
    for (int64_t member = 0; member < type->field_count; member++) {
        if (dense && !uses[member]) continue;
        int64_t size = 0;
        for (int64_t i = 0; i < count; i++) {
            int64_t chosen = members[i] == member;
            inner[size] = ((slots[i] - NOCK_ROW_FILLER) & -chosen) + NOCK_ROW_FILLER;
            size += chosen | !dense;
        }
        if (!nock_put_rows(&builder->children[member], source->children[member], inner, size, err))
            return false;
    }
    for (int64_t i = 0; i < type->field_count; i++) builder->children[i].claimed += uses[i];
    return true;
}

static bool gather_layout(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count, bool blanks, nock_error *err) {
    switch (builder->type->layout) {
    case NOCK_LAYOUT_NULL: break;
    case NOCK_LAYOUT_BITS: return gather_bits(builder, source, rows, count, blanks, err);
    case NOCK_LAYOUT_FIXED: return gather_fixed(builder, source, rows, count, blanks, err);
    case NOCK_LAYOUT_BYTES: return nock_put_string_rows(builder, source, rows, count, err);
    case NOCK_LAYOUT_VIEW:
        if (!builder->tree->borrows_views)
            return nock_put_string_rows(builder, source, rows, count, err);
        gather_fixed(builder, source, rows, count, blanks, err);
        nock_rebase_views(builder, count);
        break;
    case NOCK_LAYOUT_LIST:
    case NOCK_LAYOUT_LIST_VIEW:
    case NOCK_LAYOUT_FIXED_LIST: return gather_lists(builder, source, rows, count, err);
    case NOCK_LAYOUT_STRUCT: return gather_struct(builder, source, rows, count, blanks, err);
    case NOCK_LAYOUT_SPARSE_UNION:
    case NOCK_LAYOUT_DENSE_UNION: return gather_union(builder, source, rows, count, err);
    case NOCK_LAYOUT_RUN_END: return nock_put_runs(builder, source, rows, 0, count, err);
    case NOCK_LAYOUT_DICTIONARY:
        if (!builder->dictionary.map)
            return gather_fixed(builder, source, rows, count, blanks, err);
        gather_mapped(builder, source, rows, count);
    }
    return true;
}

/* Sets a bit for each null row, and for each filler too if `least` is NOCK_ROW_FILLER. As unsigned
 * numbers those two are the greatest. */
static void find_blanks(const int64_t *rows, int64_t count, int64_t least, uint64_t *words) {
    for (int64_t first = 0; first < count; first += 64) {
        uint64_t word = 0;
        for (int64_t i = nock_min(first + 64, count); i-- > first;)
            word = word * 2 + ((uint64_t)rows[i] >= (uint64_t)least);
        words[first >> 6] = word;
    }
}

/* Copies the rows, with NOCK_ROW_NULL for those that are null in the source, and sets their bits.
 */
static void find_nulls(const nock_array *source, const int64_t *rows, int64_t count, bool blanks,
                       int64_t *found, uint64_t *nulls) {
    uint64_t given[NOCK_CHUNK / 64] = {0};
    if (blanks) find_blanks(rows, count, NOCK_ROW_FILLER, given);
    pick(source->validity, source->offset, rows, count, blanks, nulls);
    for (int64_t i = 0; i < count; i += 64)
        nulls[i >> 6] ^= nock_low_bits(nock_min(64, count - i)) ^ given[i >> 6];
    memcpy(found, rows, (size_t)count * sizeof *rows);
    nock_blank_rows(found, count, nulls, NOCK_ROW_NULL);
}

static bool gather_chunk(nock_builder *builder, const nock_array *source, const int64_t *rows,
                         int64_t count, bool blanks, nock_error *err) {
    if (!nock_builder_claim(builder, count, err)) return false;
    int64_t found[NOCK_CHUNK], length = builder->head.length;
    uint64_t nulls[NOCK_CHUNK / 64] = {0};
    if (source->validity) {
        find_nulls(source, rows, count, blanks, found, nulls);
        rows = found;
    }
    if (!gather_layout(builder, source, rows, count, blanks || source->validity, err)) return false;
    builder->head.length = length + count;
    if (blanks && nock_builder_has_bitmap(builder))
        find_blanks(rows, count, nock_filler_is_null(builder) ? NOCK_ROW_FILLER : NOCK_ROW_NULL,
                    nulls);
    for (int64_t i = 0; i < count; i += 64)
        if (nulls[i >> 6] && !nock_builder_mark_nulls(builder, length + i, nulls[i >> 6], err))
            return false;
    return true;
}

static void touch(const volatile uint8_t *bytes, int64_t size) {
    enum { LINE = 64 };
    for (int64_t at = 0; at < size; at += LINE) (void)bytes[at];
}

/* Touches slots and what they cover, as far as `*budget` bytes go. */
static void touch_slots(const nock_array *source, nock_extent slots, int64_t *budget) {
    const nock_type *type = source->type;
    if (type->layout == NOCK_LAYOUT_STRUCT)
        for (int64_t i = 0; i < type->field_count; i++)
            touch_slots(source->children[i], slots, budget);
    int64_t size = nock_product(slots.count, type->width);
    if (!has_slots(type) || !size || size > *budget) return;
    *budget -= size;
    touch(nock_slot(source, slots.start), size);
    if (type->layout != NOCK_LAYOUT_BYTES && type->layout != NOCK_LAYOUT_LIST) return;
    nock_extent covered = nock_range_covers(source, slots.start, slots.count);
    if (type->layout == NOCK_LAYOUT_LIST) {
        touch_slots(source->children[0], covered, budget);
    } else if (covered.count && covered.count <= *budget) {
        *budget -= covered.count;
        touch(source->buffers[2].data + covered.start, covered.count);
    }
}

/* Memory is read far quicker in order. So if many of a column's slots are wanted, and the cache can
 * hold it, it is all touched first. So many prefetches in a row would be dropped. */
static void prefetch_slots(const nock_array *source, int64_t wanted) {
    int64_t budget = 8 << 20;
    if (source->type->id != NOCK_STRUCT && wanted > NOCK_CHUNK && wanted >= source->length / 4)
        touch_slots(source, (nock_extent){0, source->length}, &budget);
}

static bool gather(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t count, bool blanks, nock_error *err) {
    prefetch_slots(source, count);
    /* The columns of a table take all the rows in turn, so that each stays in the cache. */
    bool whole = builder->type->id == NOCK_STRUCT && !blanks && !source->validity;
    if (whole && count > NOCK_CHUNK) {
        if (!nock_builder_claim(builder, count, err) ||
            !gather_struct(builder, source, rows, count, false, err))
            return false;
        builder->head.length += count;
        return true;
    }
    for (int64_t done = 0; done < count; done += NOCK_CHUNK)
        if (!gather_chunk(builder, source, rows + done, nock_min(NOCK_CHUNK, count - done), blanks,
                          err))
            return false;
    return true;
}

bool nock_put_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t count, nock_error *err) {
    int64_t signs = 0;
    for (int64_t i = 0; i < count; i++) signs |= rows[i];
    return gather(builder, source, rows, count, signs < 0, err);
}
