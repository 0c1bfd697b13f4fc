/* Where pages end, and how they are encoded, follows from the values alone and not from how they
 * lie in their arrays. */
#include "parquet/write/column.h"

#include "array/slots.h"
#include "parquet/write/levels.h"
#include "parquet/write/rle.h"
#include "parquet/write/scratch.h"

enum {
    PAGE_ROWS = 16384,
    /* Pages are meant to have this size, and one of twice that is cut unless it is a single row. */
    PAGE_BYTES = 1 << 20,
    LEVEL_BYTES = 8, /* what a level counts for in that size, so that pages of nulls end too */
    DICTIONARY_BYTES = 1 << 20, /* once a dictionary has these, further pages are PLAIN */
    FEW_ENTRIES = 4096 /* an Arrow dictionary of so many is quick to go through for each page */
};

/* The page that is being encoded. */
typedef struct draft {
    bool is_likely_alone; /* in its chunk */
    nock_shredder levels;
    nock_picks distinct; /* slots among which are all the page's values, for its statistics */
    nock_physical_values values;
    uint32_t *indices; /* NULL if the page is PLAIN */
    nock_allocation *index_scratch, *used_scratch, *map_scratch;
} draft;

static void free_draft(draft *page) {
    nock_shredder_free(&page->levels);
    nock_allocation_release(page->values.scratch);
    nock_allocation_release(page->index_scratch);
    nock_allocation_release(page->used_scratch);
    nock_allocation_release(page->map_scratch);
}

/* An Arrow dictionary never falls back, since its rows may take far more room when spelled out. */
static bool uses_dictionary(const nock_column_writer *column) {
    const nock_parquet_node *leaf = column->leaf;
    return leaf->plain->values || (!column->has_fallen_back && leaf->plain->id != NOCK_NULL &&
                                   leaf->physical != NOCK_PARQUET_BOOLEAN);
}

static bool intern_picks(nock_column_writer *column, draft *page, const nock_picks *picks,
                         nock_error *err) {
    page->indices = nock_scratch_room(&page->index_scratch, picks->count, sizeof(uint32_t), err);
    return page->indices && nock_physical_gather(&page->values, column->leaf, picks, err) &&
           nock_intern_values(&column->interner, &page->values, page->indices, err);
}

/* Readers take the order of categories from the dictionary page. They could not piece it together
 * from row groups that each had only some. */
static bool intern_categories(nock_column_writer *column, draft *page, const nock_array *entries,
                              nock_error *err) {
    if (entries == column->ordered_source) return true;
    nock_array_release(column->ordered_source);
    column->ordered_source = nock_array_retain(entries);
    for (nock_extent valid = {0}; nock_next_valid(entries, &valid, entries->length);) {
        nock_picks picks = {.array = entries, .start = valid.start, .count = valid.count};
        if (!intern_picks(column, page, &picks, err)) return false;
    }
    return true;
}

/* Interns each entry of an Arrow dictionary that the page uses once, and in that one's order. */
static bool intern_entries(nock_column_writer *column, draft *page, nock_error *err) {
    const nock_picks picks = page->levels.values;
    int64_t length = picks.array->length, count = 0;
    uint32_t *map = nock_scratch_room(&page->map_scratch, length, sizeof *map, err);
    int64_t *used = nock_scratch_room(&page->used_scratch, length, sizeof *used, err);
    if (!map || !used) return false;
    memset(map, 0, (size_t)length * sizeof *map);
    for (int64_t i = 0; i < picks.count; i++) map[picks.slots[i]] = 1;
    for (int64_t entry = 0; entry < length; entry++) {
        used[count] = entry;
        count += map[entry];
    }
    nock_picks distinct = {.array = picks.array, .count = count, .slots = used};
    if (!intern_picks(column, page, &distinct, err)) return false;
    for (int64_t i = 0; i < count; i++) map[used[i]] = page->indices[i];
    if (column->leaf->order != NOCK_PARQUET_ORDER_FLOAT) page->distinct = distinct;
    page->indices = nock_scratch_room(&page->index_scratch, picks.count, sizeof *map, err);
    for (int64_t i = 0; page->indices && i < picks.count; i++)
        page->indices[i] = map[picks.slots[i]];
    return !err->code;
}

static bool intern_arrow_dictionary(nock_column_writer *column, draft *page, nock_error *err) {
    const nock_picks *picks = &page->levels.values;
    if (column->leaf->plain->ordered && !intern_categories(column, page, picks->array, err))
        return false;
    return picks->array->length <= nock_max(4 * picks->count, FEW_ENTRIES)
               ? intern_entries(column, page, err)
               : intern_picks(column, page, picks, err);
}

/* Picks one slot for each of the `entries` codes that the page's values have, where that is quicker
 * than comparing them all. */
static bool pick_distinct(draft *page, const uint32_t *codes, int64_t entries, nock_error *err) {
    const nock_picks picks = page->levels.values;
    int64_t count = 0;
    if (entries > picks.count / 2) return true;
    uint32_t *last = nock_scratch_room(&page->map_scratch, entries, sizeof *last, err);
    int64_t *used = nock_scratch_room(&page->used_scratch, entries, sizeof *used, err);
    if (!last || !used) return false;
    memset(last, 0, (size_t)entries * sizeof *last);
    for (int64_t i = 0; i < picks.count; i++) last[codes[i]] = (uint32_t)i + 1;
    for (int64_t entry = 0; entry < entries; entry++) {
        used[count] = last[entry] - INT64_C(1);
        count += last[entry] != 0;
    }
    for (int64_t i = 0; i < count; i++) used[i] = nock_picked_slot(&picks, used[i]);
    page->distinct = (nock_picks){.array = picks.array, .count = count, .slots = used};
    return true;
}

/* Among n values drawn from k kinds, about n * n / 2k are repeats. So a sample with few shows that
 * there are more kinds than a dictionary holds. Values may also come round in a cycle longer than
 * the sample, so strings, which have more to lose, try on. */
static bool is_hopeless(const nock_column_writer *column) {
    enum { LEAST_SAMPLE = 1024, MOST_KINDS = DICTIONARY_BYTES / 4 };
    int64_t sample = column->interned, repeats = sample - column->interner.count;
    return column->leaf->physical < NOCK_PARQUET_BYTE_ARRAY && sample >= LEAST_SAMPLE &&
           repeats < sample * nock_min(sample, PAGE_ROWS) / (INT64_C(2) * MOST_KINDS);
}

static int index_width(const nock_interner *interner) {
    return nock_rle_width_for((uint32_t)nock_max(interner->count - 1, 0));
}

/* With no later page to gain from it, a dictionary must make this one smaller. */
static bool does_not_pay(const nock_column_writer *column, const draft *page) {
    const nock_interner *interner = &column->interner;
    return page->is_likely_alone && page->values.count &&
           interner->plain_size + page->values.count * index_width(interner) / 8 >=
               page->values.plain_size;
}

static bool intern_page(nock_column_writer *column, draft *page, nock_error *err) {
    if (column->leaf->plain->values) return intern_arrow_dictionary(column, page, err);
    nock_interner *interner = &column->interner;
    int64_t count = page->values.count;
    page->indices = nock_scratch_room(&page->index_scratch, count, sizeof(uint32_t), err);
    if (!page->indices || !nock_intern_values(interner, &page->values, page->indices, err))
        return false;
    column->interned += count;
    column->has_fallen_back = interner->plain_size >= DICTIONARY_BYTES || is_hopeless(column) ||
                              does_not_pay(column, page);
    if (!column->has_fallen_back)
        return !page->values.strings || pick_distinct(page, page->indices, interner->count, err);
    nock_interner_freeze(interner);
    if (!column->open.rows && interner->count > count / 2) {
        nock_interner_clear(interner);
        page->indices = NULL;
    }
    return true;
}

/* Shreds as many of the rows in `range` as make a page, and returns how many, or 0 on an error. */
static int64_t fill_page(nock_column_writer *column, draft *page, const nock_array *rows,
                         nock_extent range, nock_error *err) {
    const nock_parquet_node *leaf = column->leaf;
    for (int64_t left = range.count;;) {
        int64_t pages = (left + column->page_rows - 1) / column->page_rows;
        range.count = (left + pages - 1) / pages;
        bool is_one_row = range.count == 1;
        int64_t most = is_one_row ? column->settings->most_levels : 2 * PAGE_BYTES / LEVEL_BYTES;
        bool fits = nock_shred(&page->levels, leaf, rows, range, most, err);
        int64_t size = nock_product(page->levels.count, LEVEL_BYTES);
        if (fits && !leaf->plain->values &&
            nock_physical_gather(&page->values, leaf, &page->levels.values, err))
            size = nock_max(size, page->values.plain_size);
        if (!fits && is_one_row)
            nock_fail(err, NOCK_LIMIT_BATCH_BYTES, "a row has more than the limit of %lld elements",
                      (long long)most);
        if (err->code) return 0;
        column->page_rows = nock_min(nock_max(range.count * PAGE_BYTES / size, 1), PAGE_ROWS);
        if (is_one_row || (fits && size <= INT64_C(2) * PAGE_BYTES)) return range.count;
    }
}

static int64_t most_level_bytes(int64_t count, int greatest) {
    return greatest ? 4 + nock_rle_most_bytes(count, nock_rle_width_for((uint32_t)greatest)) : 0;
}

static uint8_t *put_levels(uint8_t *out, const uint32_t *levels, int64_t count, int greatest) {
    if (!greatest) return out;
    int width = nock_rle_width_for((uint32_t)greatest);
    uint8_t *end = levels ? nock_rle_encode(out + 4, levels, count, width)
                          : nock_rle_repeat(out + 4, (uint32_t)greatest, count, width);
    nock_store_uint32(out, 0, (uint32_t)(end - out - 4));
    return end;
}

static bool put_body(const nock_column_writer *column, const draft *page, nock_written_page *to,
                     nock_error *err) {
    const nock_parquet_node *leaf = column->leaf;
    const nock_shredder *levels = &page->levels;
    int width = index_width(&column->interner);
    int64_t most = page->indices ? 1 + nock_rle_most_bytes(levels->values.count, width)
                                 : page->values.plain_size + NOCK_STRING_SLACK;
    if (most > NOCK_PAGE_MOST_BYTES) return nock_page_fail_too_large(err);
    most += most_level_bytes(levels->count, leaf->repetition_level) +
            most_level_bytes(levels->count, leaf->definition_level);
    uint8_t *out = nock_page_begin(to, most, err);
    if (!out) return false;
    out = put_levels(out, levels->repetition, levels->count, leaf->repetition_level);
    out = put_levels(out, levels->definition, levels->count, leaf->definition_level);
    if (!page->indices) return nock_page_end(to, nock_plain_encode(out, &page->values), err);
    *out++ = (uint8_t)width;
    return nock_page_end(to, nock_rle_encode(out, page->indices, levels->values.count, width), err);
}

static bool add_page(nock_column_writer *column, draft *page, int64_t rows, nock_error *err) {
    nock_written_chunk *chunk = &column->open;
    const nock_picks *picks = &page->levels.values;
    page->indices = NULL;
    page->distinct = *picks;
    if (uses_dictionary(column) && !intern_page(column, page, err)) return false;
    if (page->values.bools && !pick_distinct(page, page->values.bools, 2, err)) return false;
    nock_written_page *added = nock_vector_extend(&chunk->pages, sizeof *added, err);
    if (!added) return false;
    *added = (nock_written_page){
        .type = NOCK_PARQUET_DATA_PAGE,
        .encoding = page->indices ? NOCK_PARQUET_RLE_DICTIONARY : NOCK_PARQUET_PLAIN,
        .count = (int32_t)page->levels.count,
        .first_row = chunk->rows,
        .statistics = {.values = picks->count, .nulls = page->levels.count - picks->count}};
    if (!put_body(column, page, added, err)) return false;
    chunk->rows += rows;
    chunk->encoded_size += added->encoded_size;
    return nock_statistics_measure(&added->statistics, column->leaf, &page->distinct, err);
}

typedef struct sealing {
    nock_written_page *pages;
    nock_page_settings *settings;
} sealing;

static void seal(void *context, int64_t i, nock_error *err) {
    const sealing *job = context;
    nock_page_seal(&job->pages[i], job->settings, err);
}

/* Seals the open chunk's pages from `first` on. Idle threads help, so one large column uses all. */
static bool seal_pages(nock_column_writer *column, int64_t first, nock_error *err) {
    nock_written_chunk *chunk = &column->open;
    int64_t count = NOCK_ITEM_COUNT(nock_written_page, chunk->pages) - first;
    if (err->code || !count) return !err->code;
    sealing job = {NOCK_ITEMS(nock_written_page, chunk->pages) + first, column->settings};
    nock_parallel_for(&column->settings->task_group, count, seal, &job, err);
    for (int64_t i = 0; i < count; i++) chunk->sealed_size += job.pages[i].bytes.size;
    return !err->code;
}

bool nock_column_writer_add(nock_column_writer *column, const nock_array *rows,
                            bool are_likely_last, nock_error *err) {
    int64_t first = NOCK_ITEM_COUNT(nock_written_page, column->open.pages);
    draft page = {0};
    if (!column->page_rows) column->page_rows = PAGE_ROWS;
    for (nock_extent left = {0, rows->length}; left.count;) {
        int64_t count = fill_page(column, &page, rows, left, err);
        page.is_likely_alone = are_likely_last && !first && count == rows->length;
        if (!count || !add_page(column, &page, count, err)) break;
        left = (nock_extent){left.start + count, left.count - count};
    }
    free_draft(&page);
    return seal_pages(column, first, err) || nock_parquet_locate_error(column->leaf, err);
}

static bool seal_dictionary(nock_column_writer *column, nock_error *err) {
    const nock_interner *interner = &column->interner;
    nock_written_page *page = &column->open.dictionary;
    *page = (nock_written_page){.type = NOCK_PARQUET_DICTIONARY_PAGE,
                                .encoding = NOCK_PARQUET_PLAIN,
                                .count = (int32_t)interner->count};
    uint8_t *out = nock_page_begin(page, interner->plain_size, err);
    if (!out) return false;
    if (interner->plain) memcpy(out, interner->plain->data, (size_t)interner->plain_size);
    return nock_page_end(page, out + interner->plain_size, err) &&
           nock_page_seal(page, column->settings, err);
}

static void forget_entries(nock_column_writer *column) {
    nock_interner_clear(&column->interner);
    nock_array_release(column->ordered_source);
    column->ordered_source = NULL;
    column->interned = 0;
    column->has_fallen_back = false;
}

bool nock_column_writer_close(nock_column_writer *column, nock_error *err) {
    nock_interner_freeze(&column->interner);
    const nock_written_page *first = NOCK_ITEMS(nock_written_page, column->open.pages);
    if (first->encoding == NOCK_PARQUET_RLE_DICTIONARY && !seal_dictionary(column, err))
        return nock_parquet_locate_error(column->leaf, err);
    forget_entries(column);
    column->closed = column->open;
    column->open = (nock_written_chunk){0};
    return true;
}

void nock_written_chunk_clear(nock_written_chunk *chunk) {
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_written_page, chunk->pages); i++)
        nock_allocation_release(NOCK_ITEMS(nock_written_page, chunk->pages)[i].memory);
    nock_allocation_release(chunk->dictionary.memory);
    nock_vector_free(&chunk->pages);
    *chunk = (nock_written_chunk){0};
}

void nock_column_writer_free(nock_column_writer *column) {
    forget_entries(column);
    nock_written_chunk_clear(&column->open);
    nock_written_chunk_clear(&column->closed);
}
