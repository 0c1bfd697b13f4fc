/* Rows before a piece that share a page with it are decoded like any others, and dropped after each
 * block. */
#include "parquet/read/leaf.h"

bool nock_parquet_leaf_init(nock_parquet_leaf *leaf, const nock_parquet_node *node,
                            nock_parquet_reader *reader, nock_parquet_page_source *source,
                            int64_t piece_bytes, nock_error *err) {
    leaf->node = node;
    leaf->growth = (nock_parquet_growth){
        .budget = &source->budget, .most_ahead = piece_bytes, .is_exact = !node->repetition_level};
    leaf->queue = (nock_parquet_page_queue){.reader = reader,
                                            .source = source,
                                            .most_bytes = piece_bytes,
                                            .is_repeated = node->repetition_level > 0};
    leaf->values.type = node->plain;
    leaf->is_complete = true;
    nock_parquet_decoder_init(&leaf->decoder, node, &source->budget, !source->is_trusted);
    return nock_parquet_nesting_init(&leaf->nesting, node, err);
}

static void drop_piece(nock_parquet_leaf *self) {
    nock_parquet_nesting_clear(&self->nesting, self->growth.budget);
    nock_parquet_values_free(&self->values, self->growth.budget);
    nock_array_release(self->entries);
    self->entries = NULL;
}

static void drop_page(nock_parquet_leaf *self) {
    nock_parquet_page_free(&self->page, self->growth.budget);
    self->left = 0;
}

void nock_parquet_leaf_close(nock_parquet_leaf *leaf) {
    drop_piece(leaf);
    drop_page(leaf);
    nock_parquet_dictionary_reset(&leaf->dictionary, leaf->growth.budget);
    nock_parquet_decoder_reset(&leaf->decoder);
    nock_parquet_page_queue_close(&leaf->queue);
}

void nock_parquet_leaf_free(nock_parquet_leaf *leaf) {
    if (!leaf->node) return;
    nock_parquet_leaf_close(leaf);
    nock_vector_free(&leaf->queue.pages);
    nock_free(leaf->nesting.layers);
}

bool nock_parquet_leaf_open(nock_parquet_leaf *leaf, const nock_parquet_chunk *chunk, int64_t rows,
                            const nock_parquet_group_rows *wanted, const nock_window *window,
                            nock_error *err) {
    leaf->row = 0;
    leaf->is_row_over = true;
    return nock_parquet_page_queue_open(&leaf->queue, chunk, rows, wanted, window, err);
}

void nock_parquet_leaf_begin(nock_parquet_leaf *leaf, nock_row_range rows) {
    drop_piece(leaf);
    if (leaf->dictionary.added_bytes >= leaf->growth.most_ahead)
        nock_parquet_dictionary_shrink(&leaf->dictionary, leaf->growth.budget);
    leaf->earlier_bytes = leaf->dictionary.added_bytes;
    if (leaf->left && leaf->page.end_row >= 0 && leaf->page.end_row <= rows.start) drop_page(leaf);
    leaf->rows = rows;
    leaf->is_complete = false;
    leaf->is_skipping = true;
}

static bool open_data_page(nock_parquet_leaf *self, nock_parquet_cursor bytes, nock_error *err) {
    const nock_parquet_page *page = &self->page;
    const nock_parquet_page_header *header = &page->header;
    if (page->first_row != NOCK_PARQUET_UNKNOWN_ROW) {
        if (page->first_row != self->row) self->decoder.strings.last_size = 0;
        self->row = page->first_row;
        nock_parquet_nesting_end_row(&self->nesting);
    }
    self->left = page->values;
    int32_t encoding = header->type == NOCK_PARQUET_DATA_PAGE
                           ? header->data_page_header.encoding
                           : header->data_page_header_v2.encoding;
    return nock_parquet_levels_open(header, self->node, &bytes, &self->repetition,
                                    &self->definition, err) &&
           nock_parquet_decoder_open(&self->decoder, encoding, bytes, page->values, err);
}

static bool open_page(nock_parquet_leaf *self, nock_error *err) {
    nock_parquet_page *page = &self->page;
    *page = nock_parquet_page_queue_take(&self->queue);
    if (!nock_parquet_page_load(page, self->queue.codec, self->queue.source, err)) return false;
    nock_parquet_cursor bytes = {page->bytes, page->bytes + page->size};
    if (page->number != NOCK_PARQUET_DICTIONARY_NUMBER) return open_data_page(self, bytes, err);
    bool is_set = nock_parquet_decoder_set_dictionary(
        &self->decoder, page->header.dictionary_page_header.encoding, bytes, page->values, err);
    drop_page(self);
    return is_set;
}

static int64_t piece_bytes(const nock_parquet_leaf *self) {
    const nock_parquet_values *values = &self->values;
    return values->length * nock_parquet_slot_width(values->type) + values->data_size +
           nock_parquet_nesting_size(&self->nesting) + self->dictionary.added_bytes -
           self->earlier_bytes;
}

/* How many values can be decoded before the size of the piece must be looked at again. It ends the
 * piece with the open row if that is large enough, or if its offsets could overflow. */
static int64_t plan_block(nock_parquet_leaf *self) {
    int64_t most = self->growth.most_ahead, page_bytes = self->page.size;
    int64_t each = nock_parquet_decoder_expansion(&self->decoder);
    if (nock_parquet_decoder_has_indices(&self->decoder)) {
        page_bytes = 0;
        if (self->node->plain->values) each = 4;
    }
    int64_t count = nock_min(nock_max(most / nock_max(each, 1), 1), NOCK_PARQUET_BLOCK);
    int64_t data_size = self->values.data_size;
    bool may_overflow = data_size && data_size + page_bytes + count * each > INT32_MAX;
    if (!self->is_skipping && self->row > self->rows.start &&
        (may_overflow || piece_bytes(self) >= most))
        self->rows.stop = self->row;
    return nock_min(count, self->left);
}

/* How many of a block's values come before the first `*rows` rows that begin in it are over. It
 * sets `*rows` to the number that begin among those. */
static int64_t values_of_rows(const nock_parquet_levels *repetition, int64_t *rows) {
    if (!repetition->most) return *rows = nock_min(*rows, repetition->count);
    nock_parquet_marks starts;
    nock_parquet_mark_at_most(repetition, 0, &starts);
    int64_t begun = nock_parquet_marks_count(&starts, repetition->count), at = 0;
    if (begun <= *rows) {
        *rows = begun;
        return repetition->count;
    }
    int64_t left = *rows;
    for (; nock_count_ones(starts.words[at]) <= left; at++)
        left -= nock_count_ones(starts.words[at]);
    uint64_t word = starts.words[at];
    for (; left; left--) word &= word - 1;
    return 64 * at + nock_trailing_zeros(word);
}

static bool fail_levels(const char *kind, nock_error *err) {
    return nock_fail(err, NOCK_INVALID, "its %s levels are damaged or too few", kind);
}

/* Reads the repetition levels of up to `count` values, and stops before the row `goal`. */
static bool read_repetition(nock_parquet_leaf *self, int64_t count, int64_t goal,
                            nock_parquet_levels *levels, nock_error *err) {
    int most = self->node->repetition_level;
    int64_t end_row = self->page.end_row >= 0 ? self->page.end_row : self->queue.rows;
    int64_t rows = nock_min(goal, end_row) - self->row;
    nock_hybrid ahead = self->repetition;
    if (!most) count = nock_min(count, rows);
    if (!nock_parquet_levels_read(levels, &ahead, count, most))
        return fail_levels("repetition", err);
    int64_t kept = values_of_rows(levels, &rows);
    self->row += rows;
    self->is_row_over = !most || kept < count;
    if (kept == count) {
        self->repetition = ahead;
        return true;
    }
    if (self->row == end_row)
        return nock_fail(err, NOCK_INVALID, "it goes on after the %lld rows at which it should end",
                         (long long)end_row);
    levels->count = 0;
    return !kept || nock_parquet_levels_read(levels, &self->repetition, kept, most);
}

static bool add_values(nock_parquet_leaf *self, const nock_parquet_leaf_slots *slots,
                       nock_error *err) {
    nock_parquet_values *values = &self->values;
    int64_t present = slots->present;
    if (present && !nock_parquet_decoder_expect_values(&self->decoder, err)) return false;
    uint8_t *out = nock_parquet_values_begin(values, slots->count, present, &self->growth, err);
    if (out && present && values->type->values)
        nock_parquet_dictionary_read(&self->dictionary, &self->decoder, present, !self->is_skipping,
                                     (uint32_t *)(void *)out, err);
    else if (out && present)
        nock_parquet_decoder_read(&self->decoder, present, values, out, &self->growth, err);
    if (err->code) return false;
    if (!self->is_skipping)
        nock_parquet_values_end(values, slots->count, present, slots->valid.words);
    return true;
}

static bool close_page(nock_parquet_leaf *self, nock_error *err) {
    int64_t end_row = self->page.end_row;
    drop_page(self);
    if (end_row == NOCK_PARQUET_UNKNOWN_ROW) return true;
    self->is_row_over = true;
    return self->row == end_row ||
           nock_fail(err, NOCK_INVALID, "it ends after %lld rows, but should end after %lld",
                     (long long)self->row, (long long)end_row);
}

static bool decode_block(nock_parquet_leaf *self, nock_error *err) {
    nock_parquet_levels repetition, definition;
    nock_parquet_leaf_slots slots;
    int64_t count = plan_block(self), start = self->rows.start;
    int64_t goal = self->is_skipping ? start : self->rows.stop;
    if (self->row == goal && self->is_row_over) return true;
    if (!read_repetition(self, count, goal, &repetition, err)) return false;
    count = repetition.count;
    if (!count) return true;
    if (!nock_parquet_levels_read(&definition, &self->definition, count,
                                  self->node->definition_level))
        return fail_levels("definition", err);
    self->growth.expected =
        self->row > start ? (double)(goal - start) / (double)(self->row - start) : 0;
    if (!nock_parquet_nesting_add(&self->nesting, &repetition, &definition, &self->growth, &slots,
                                  err) ||
        !add_values(self, &slots, err))
        return false;
    if (self->is_skipping) {
        nock_parquet_nesting_clear(&self->nesting, NULL);
        nock_parquet_values_clear(&self->values);
    }
    self->left -= count;
    return self->left || close_page(self, err);
}

static bool finish(nock_parquet_leaf *self, nock_error *err) {
    nock_parquet_nesting_finish(&self->nesting);
    if (self->node->plain->values)
        self->entries = nock_parquet_dictionary_entries(&self->dictionary, &self->decoder, err);
    self->is_complete = true;
    return !err->code && nock_parquet_values_finish(&self->values, self->growth.budget, err);
}

bool nock_parquet_leaf_decode(nock_parquet_leaf *leaf, nock_error *err) {
    const nock_parquet_page_queue *queue = &leaf->queue;
    for (;;) {
        if (leaf->is_row_over && leaf->row == leaf->rows.stop) return finish(leaf, err);
        if (leaf->is_row_over && leaf->row == leaf->rows.start) leaf->is_skipping = false;
        if (!leaf->left && (!nock_parquet_page_queue_count(queue) ||
                            nock_parquet_page_queue_at(queue, 0)->is_loading))
            return true;
        if (!(leaf->left ? decode_block(leaf, err) : open_page(leaf, err)))
            return nock_parquet_page_locate_error(leaf->page.number, err);
    }
}
