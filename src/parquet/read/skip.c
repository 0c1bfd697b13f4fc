#include "parquet/read/skip.h"

#include "parquet/read/statistics.h"

/* A subject that has statistics, and where it stands among the pages of a row group. */
typedef struct tested_leaf {
    nock_parquet_subject subject;
    nock_known_values *known; /* among those of the plan */
    nock_window window;       /* shows the column index */
    nock_parquet_column_index index;
    nock_vector pages; /* nock_parquet_page_location; empty without a page index */
    int64_t next_page;
    int64_t known_until; /* the row at which `known` stops being true */
} tested_leaf;

struct nock_parquet_row_plan {
    const nock_parquet_reader *reader;
    nock_row_range rows;
    int64_t next_group;
    nock_vector ranges; /* nock_row_range, of the latest row group */

    const nock_skipping *skipping; /* may be NULL */
    nock_known_values *known;      /* for each subject */
    int64_t tested_count;          /* the items of the next three */
    tested_leaf *tested;
    const nock_parquet_node **leaves;
    nock_parquet_chunk *chunks;
};

void nock_parquet_row_plan_free(nock_parquet_row_plan *plan) {
    if (!plan) return;
    for (int64_t i = 0; i < plan->tested_count; i++) {
        nock_window_close(&plan->tested[i].window);
        nock_vector_free(&plan->tested[i].pages);
    }
    if (plan->skipping) nock_arena_drop(plan->skipping->arena);
    nock_vector_free(&plan->ranges);
    nock_free(plan->known);
    nock_free(plan->tested);
    nock_free((void *)plan->leaves);
    nock_free(plan->chunks);
    nock_free(plan);
}

/* The kind of each leaf's ColumnOrder, or 0. Free it with nock_free(). */
static int32_t *column_orders(const nock_parquet_reader *reader, nock_error *err) {
    nock_thrift_list list = reader->footer.file.column_orders;
    int32_t *orders = nock_alloc_zeroed(reader->stored->leaf_count, sizeof *orders, err);
    if (list.count != reader->stored->leaf_count) return orders;
    for (int64_t i = 0; orders && list.count; i++)
        if (!nock_thrift_next(&list, &orders[i], err)) break;
    return orders;
}

static void find_tested_leaves(nock_parquet_row_plan *plan, nock_error *err) {
    const nock_parquet_reader *reader = plan->reader;
    int64_t count = plan->skipping->condition->subject_count;
    plan->known = nock_alloc_zeroed(count, sizeof *plan->known, err);
    plan->tested = nock_alloc_zeroed(count, sizeof *plan->tested, err);
    plan->leaves = nock_alloc_zeroed(count, sizeof(void *), err);
    plan->chunks = nock_alloc_zeroed(count, sizeof *plan->chunks, err);
    int32_t *orders = column_orders(reader, err);
    for (int64_t i = 0; orders && i < count; i++) {
        const nock_subject_source *source = &plan->skipping->sources[i];
        const nock_parquet_node *node = &reader->selected->root;
        for (int step = 0; step < source->path.depth; step++)
            node = &node->children[source->path.steps[step]];
        if (node->kind != NOCK_PARQUET_NODE_LEAF) continue;
        plan->leaves[plan->tested_count] = node;
        plan->tested[plan->tested_count++] = (tested_leaf){
            .subject = nock_parquet_subject_of(&reader->footer, node, orders[node->column], source),
            .known = &plan->known[i],
            .window = nock_window_on(reader->head.input)};
    }
    nock_free(orders);
}

/* The first row group that ends behind the row. */
static int64_t group_at(const nock_parquet_footer *footer, int64_t row) {
    int64_t low = 0, high = footer->group_count;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (footer->groups[middle].first_row + footer->groups[middle].rows <= row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

nock_parquet_row_plan *nock_parquet_row_plan_create(const nock_parquet_reader *reader,
                                                    nock_row_range rows,
                                                    const nock_skipping *skipping,
                                                    nock_error *err) {
    nock_parquet_row_plan *plan = nock_alloc_zeroed(1, sizeof *plan, err);
    if (!plan) return NULL;
    *plan = (nock_parquet_row_plan){reader, rows, group_at(&reader->footer, rows.start),
                                    .skipping = skipping};
    if (skipping) {
        nock_owner_retain(&skipping->arena->owner);
        find_tested_leaves(plan, err);
    }
    if (!err->code) return plan;
    nock_parquet_row_plan_free(plan);
    return NULL;
}

static void add_range(nock_parquet_row_plan *plan, nock_row_range range, nock_error *err) {
    int64_t count = NOCK_ITEM_COUNT(nock_row_range, plan->ranges);
    nock_row_range *last = count ? &NOCK_ITEMS(nock_row_range, plan->ranges)[count - 1] : NULL;
    if (last && last->stop == range.start)
        last->stop = range.stop;
    else
        nock_vector_append(&plan->ranges, &range, sizeof range, err);
}

static bool group_may_pass(nock_parquet_row_plan *plan, int64_t group, nock_error *err) {
    const nock_parquet_footer *footer = &plan->reader->footer;
    int64_t rows = footer->groups[group].rows;
    if (!nock_parquet_footer_chunks(footer, group, plan->leaves, plan->tested_count, plan->chunks,
                                    err))
        return false;
    for (int64_t i = 0; i < plan->tested_count; i++)
        *plan->tested[i].known = nock_parquet_known_values(
            &plan->tested[i].subject, &plan->chunks[i].stored.meta_data.statistics, rows, err);
    return !err->code && nock_condition_may_pass(plan->skipping->condition, plan->known, rows);
}

/* Without a page index, what is known of the chunk holds for all its rows. */
static void start_pages(const nock_parquet_reader *reader, tested_leaf *leaf,
                        const nock_parquet_chunk *chunk, int64_t rows, nock_error *err) {
    bool has_index =
        nock_parquet_read_column_index(reader, chunk, &leaf->window, &leaf->index, err) &&
        leaf->index.null_pages.count > 1 &&
        nock_parquet_read_page_locations(reader, chunk, rows, &leaf->pages, err) &&
        NOCK_ITEM_COUNT(nock_parquet_page_location, leaf->pages) == leaf->index.null_pages.count;
    leaf->next_page = 0;
    leaf->known_until = has_index ? 0 : rows;
}

static void move_to_row(tested_leaf *leaf, int64_t row, int64_t rows, nock_error *err) {
    const nock_parquet_page_location *pages = NOCK_ITEMS(nock_parquet_page_location, leaf->pages);
    while (leaf->known_until <= row) {
        nock_parquet_statistics page = nock_parquet_next_page_statistics(&leaf->index);
        int64_t start = leaf->known_until;
        bool is_last =
            ++leaf->next_page == NOCK_ITEM_COUNT(nock_parquet_page_location, leaf->pages);
        leaf->known_until = is_last ? rows : pages[leaf->next_page].first_row_index;
        if (leaf->known_until > row)
            *leaf->known =
                nock_parquet_known_values(&leaf->subject, &page, leaf->known_until - start, err);
    }
}

/* Goes through the stretches of rows in which no tested leaf starts a new page. */
static void add_passing_pages(nock_parquet_row_plan *plan, nock_row_range range, int64_t rows,
                              nock_error *err) {
    for (int64_t i = 0; i < plan->tested_count; i++)
        start_pages(plan->reader, &plan->tested[i], &plan->chunks[i], rows, err);
    for (int64_t start = range.start, stop; start < range.stop && !err->code; start = stop) {
        stop = range.stop;
        for (int64_t i = 0; i < plan->tested_count; i++) {
            move_to_row(&plan->tested[i], start, rows, err);
            stop = nock_min(stop, plan->tested[i].known_until);
        }
        if (nock_condition_may_pass(plan->skipping->condition, plan->known, stop - start))
            add_range(plan, (nock_row_range){start, stop}, err);
    }
}

bool nock_parquet_row_plan_next(nock_parquet_row_plan *plan, nock_parquet_group_rows *rows,
                                nock_error *err) {
    const nock_parquet_footer *footer = &plan->reader->footer;
    plan->ranges.size = 0;
    while (!plan->ranges.size && !err->code && plan->next_group < footer->group_count) {
        const nock_parquet_group *group = &footer->groups[plan->next_group];
        if (group->first_row >= plan->rows.stop) break;
        rows->group = plan->next_group++;
        nock_row_range range = {nock_max(plan->rows.start - group->first_row, 0),
                                nock_min(plan->rows.stop - group->first_row, group->rows)};
        if (range.start >= range.stop) continue;
        if (!plan->skipping)
            add_range(plan, range, err);
        else if (group_may_pass(plan, rows->group, err))
            add_passing_pages(plan, range, group->rows, err);
    }
    rows->ranges = NOCK_ITEMS(nock_row_range, plan->ranges);
    rows->range_count = NOCK_ITEM_COUNT(nock_row_range, plan->ranges);
    return rows->range_count && !err->code;
}
