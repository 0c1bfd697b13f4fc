#include "text/read/blocks.h"

#include "base/unicode.h"
#include "simd/kernels.h"

enum { PATIENCE = 20 /* milliseconds */, SMALL_GROWTH = 64 << 10 };

int64_t nock_text_block_size_for_tests;

static bool is_line_end(char c) { return c == '\n' || c == '\r'; }

static int64_t count_lines(const char *text, int64_t size) {
    return nock_simd()->count_lines((const uint8_t *)text, size);
}

int64_t nock_text_block_line(const nock_text_block *block, const char *at) {
    return block->first_line + count_lines(block->text, at - block->text);
}

/* How many of the bytes come before the start of the last line. */
static int64_t last_line_start(const char *text, int64_t size) {
    while (size && !is_line_end(text[size - 1])) size--;
    return size;
}

int64_t nock_text_block_column(const nock_text_block *block, const char *at) {
    int64_t size = at - block->text, start = last_line_start(block->text, size);
    return 1 + size - (start ? start : block->line_start - block->offset);
}

int64_t nock_text_before_footer(const nock_text_reader *reader, nock_bytes text) {
    int64_t size = text.size;
    /* Ctrl-Z and zeros at the end are no line. */
    while (reader->footer_lines && size && (!text.data[size - 1] || text.data[size - 1] == '\x1A'))
        size--;
    for (int64_t lines = 0; lines < reader->footer_lines && size; lines++) {
        size -= text.data[size - 1] == '\n';
        size -= size && text.data[size - 1] == '\r';
        size = last_line_start(text.data, size);
    }
    return size;
}

bool nock_text_check_encoding(const nock_text_block *block, nock_error *err) {
    const uint8_t *bytes = (const uint8_t *)block->text;
    if (nock_utf8_valid(bytes, block->size)) return true;
    int64_t at = 0;
    for (int size = 1; size && at < block->size; at += size)
        size = nock_utf8_decode(bytes + at, block->size - at, &(uint32_t){0});
    return nock_fail(err, NOCK_INVALID_UTF8,
                     "line %lld: byte %lld (0x%02X) is not UTF-8; name the text's encoding with "
                     "--encoding, such as windows-1252",
                     (long long)nock_text_block_line(block, block->text + at),
                     (long long)nock_text_block_column(block, block->text + at),
                     at < block->size ? bytes[at] : 0);
}

bool nock_text_fail_long_row(const nock_text_reader *reader, int64_t line, nock_error *err) {
    const char *advice = reader->format->long_row_advice;
    return nock_fail(err, NOCK_LIMIT_ROW_BYTES,
                     "line %lld: the row is longer than the limit of %lld bytes%s%s",
                     (long long)line, (long long)nock_text_longest_row(reader), advice ? "; " : "",
                     advice ? advice : "");
}

/* Waits for `least` bytes from `offset` on, and gives up to `most`. */
static nock_bytes show(nock_window *window, int64_t offset, int64_t least, int64_t most,
                       nock_error *err) {
    nock_input *input = window->input;
    if (input->size < 0 && offset < window->start) {
        nock_window_close(window);
        if (!nock_input_rewind(input, err)) return nock_string("");
        *window = nock_window_on(input);
    }
    if (nock_input_can_rewind(input)) least = most;
    window->ahead = most - least;
    int64_t size = nock_window_show(window, offset, least, err);
    if (size == least) size = nock_min(window->end - offset, most);
    return size ? (nock_bytes){(const char *)nock_window_at(window, offset), size}
                : nock_string("");
}

static void advance(nock_text_place *place, const char *text, int64_t size, int64_t lines) {
    if (!size) return;
    if (lines) place->line_start = place->offset + last_line_start(text, size);
    place->offset += size;
    place->line += lines;
    place->follows_return = text[size - 1] == '\r';
}

/* A CRLF is never cut in two, or else its LF is left out. */
static void finish_line_end(nock_window *window, nock_text_place *place, nock_error *err) {
    if (!place->follows_return) return;
    place->follows_return = false;
    nock_bytes next = show(window, place->offset, 1, 1, err);
    if (next.size && *next.data == '\n') place->line_start = ++place->offset;
}

nock_bytes nock_text_peek(nock_text_reader *reader, int64_t least, int64_t most, nock_error *err) {
    finish_line_end(&reader->window, &reader->surveyed.rest, err);
    return show(&reader->window, reader->surveyed.rest.offset, least, most, err);
}

void nock_text_pass(nock_text_reader *reader, int64_t size) {
    if (!size) return;
    nock_text_place *place = &reader->surveyed.rest;
    const char *text = (const char *)nock_window_at(&reader->window, place->offset);
    advance(place, text, size, count_lines(text, size));
}

bool nock_text_cutter_open(nock_text_cutter *cutter, nock_text_reader *reader,
                           nock_text_place place, nock_error *err) {
    *cutter = (nock_text_cutter){.reader = reader, .place = place};
    if (reader->input.size >= 0) {
        cutter->own_window = nock_window_on(&reader->input);
        cutter->window = &cutter->own_window;
    } else if (!atomic_exchange(&reader->window_is_taken, true)) {
        cutter->window = &reader->window;
    }
    bool is_gone = cutter->window && !nock_input_can_rewind(&reader->input) && !place.is_end &&
                   (reader->is_used_up || place.offset < reader->window.start);
    if (!cutter->window || is_gone)
        nock_fail(err, NOCK_NOT_SEEKABLE, "it can be read only %s",
                  nock_input_can_rewind(&reader->input) ? "by one stream at a time" : "once");
    return !err->code;
}

void nock_text_cutter_close(nock_text_cutter *cutter) {
    if (cutter->window == &cutter->own_window)
        nock_window_close(cutter->window);
    else if (cutter->window)
        atomic_store(&cutter->reader->window_is_taken, false);
    cutter->window = NULL;
}

/* Gives the block its text, which is the start of the bytes in view. It is copied if they leave no
 * slack, and the last block is if it lacks its line end. */
static bool take_text(nock_text_block *block, const nock_window *window, nock_bytes shown,
                      bool must_copy, nock_error *err) {
    if (!must_copy && shown.size - block->size >= NOCK_TEXT_SLACK) {
        block->text = shown.data;
        block->allocation = (nock_allocation *)nock_owner_retain((nock_owner *)window->allocation);
        return true;
    }
    if (!(block->allocation = nock_allocation_create(block->size + NOCK_TEXT_SLACK, err)))
        return false;
    int64_t size = nock_min(block->size, shown.size);
    memcpy(block->allocation->data, shown.data, (size_t)size);
    memset(block->allocation->data + size, '\n', (size_t)(block->size - size) + NOCK_TEXT_SLACK);
    block->text = (const char *)block->allocation->data;
    return true;
}

bool nock_text_cutter_would_wait(const nock_text_cutter *cutter) {
    return cutter->is_eager && !cutter->place.is_end && !cutter->reader->input.drained &&
           !nock_input_is_ready(&cutter->reader->input, 0);
}

/* Brings up to `most` bytes into view, and for an eager cutter at least `least`. */
static nock_bytes gather(nock_text_cutter *cutter, int64_t least, int64_t most, bool *is_all,
                         nock_error *err) {
    if (!cutter->is_eager) least = most;
    for (;;) {
        nock_bytes shown = show(cutter->window, cutter->place.offset, least, most, err);
        *is_all = shown.size < least;
        if (*is_all || shown.size == most || !nock_input_is_ready(cutter->window->input, PATIENCE))
            return shown;
        least = shown.size + 1;
    }
}

/* Sets the size of the block. The rows are those that end within the reader's block size, or if
 * there is none, within twice that, and so on. */
static nock_bytes find_rows(nock_text_cutter *cutter, nock_text_block *block, nock_error *err) {
    const nock_text_reader *reader = cutter->reader;
    int64_t longest = nock_text_longest_row(reader), least = 1;
    for (int64_t target = nock_min(reader->block_size, longest);;) {
        bool is_all;
        nock_bytes shown = gather(cutter, least, target + NOCK_TEXT_SLACK, &is_all, err);
        if (err->code) return shown;
        int64_t size = nock_text_before_footer(reader, shown);
        if (is_all && size <= target) {
            block->is_last = true;
            block->size = size + (size && !is_line_end(shown.data[size - 1]));
            return shown;
        }
        if ((block->size = reader->format->cut(reader, shown.data, nock_min(size, target))))
            return shown;
        if (target == longest && shown.size > longest) {
            nock_text_fail_long_row(reader, block->first_line, err);
            return shown;
        }
        if (shown.size > target) target = nock_min(2 * target, longest);
        least = shown.size + (shown.size < SMALL_GROWTH ? 1 : shown.size / 8);
        least = nock_min(least, target + NOCK_TEXT_SLACK);
    }
}

/* The size of the first `batch_rows` rows of a text, if anything follows them, or else 0. */
static int64_t size_of_batch(const nock_text_reader *reader, const char *text, int64_t size) {
    int64_t cut = reader->format->cut_rows(text, size, reader->batch_rows);
    return cut < size ? cut : 0;
}

bool nock_text_cut(nock_text_cutter *cutter, nock_text_block *block, nock_error *err) {
    nock_text_reader *reader = cutter->reader;
    nock_text_place *place = &cutter->place;
    bool is_first = place->offset == reader->first_row_offset;
    finish_line_end(cutter->window, place, err);
    *block = (nock_text_block){.offset = place->offset,
                               .first_line = place->line,
                               .line_start = place->line_start,
                               .rows = -1,
                               .row_limit = INT64_MAX,
                               .is_first = is_first,
                               .is_surveyed = reader->fits_all};
    nock_bytes shown = find_rows(cutter, block, err);
    if (err->code) return false;
    int64_t shorter = reader->batch_rows
                          ? size_of_batch(reader, shown.data, nock_min(block->size, shown.size))
                          : 0;
    if (shorter) {
        block->size = shorter;
        block->is_last = false;
    }
    if (block->size && block->size < shown.size && shown.data[block->size - 1] == '\r')
        block->size += shown.data[block->size] == '\n';
    /* A few rows from a pipe must not hold on to the room for a whole block. */
    bool is_small = cutter->is_eager && block->size < reader->block_size / 2;
    if (!take_text(block, cutter->window, shown, is_small, err)) return false;
    block->lines = count_lines(block->text, block->size);
    advance(place, shown.data, nock_min(block->size, shown.size), block->lines);
    place->follows_return &= block->size >= shown.size;
    place->is_end = block->is_last;
    return true;
}

bool nock_text_fetch(nock_text_cutter *cutter, nock_text_block *block, nock_error *err) {
    if (block->text) {
        nock_owner_retain((nock_owner *)block->allocation);
        return true;
    }
    int64_t size = block->size + NOCK_TEXT_SLACK;
    nock_bytes shown = show(cutter->window, block->offset, size, size, err);
    if (shown.size < block->size - block->is_last)
        nock_fail(err, NOCK_INPUT_CHANGED, "the file became shorter while it was read");
    return !err->code && take_text(block, cutter->window, shown, false, err);
}

bool nock_text_index_add(nock_text_index *index, nock_text_block block, bool keeps_text,
                         nock_error *err) {
    if (!keeps_text) {
        block.text = NULL;
        block.allocation = NULL;
    }
    if (!nock_vector_append(&index->blocks, &block, sizeof block, err)) return false;
    nock_owner_retain((nock_owner *)block.allocation);
    return true;
}

static bool has_too_many_rows(const nock_text_reader *reader, const nock_text_block *block) {
    return block->rows < 0 || block->rows > reader->batch_rows;
}

/* Takes the first `size` bytes off a block, which are `rows` rows. */
static nock_text_block split_off(nock_text_block *rest, int64_t size, int64_t rows) {
    nock_text_block first = *rest;
    first.size = size;
    first.rows = rows;
    first.lines = count_lines(first.text, size);
    first.is_last = rest->is_first = false;
    if (first.lines) rest->line_start = first.offset + last_line_start(first.text, size);
    if (rest->rows >= 0) rest->rows -= rows;
    rest->text += size;
    rest->size -= size;
    rest->offset += size;
    rest->first_line += first.lines;
    rest->lines -= first.lines;
    return first;
}

bool nock_text_split_blocks(nock_text_reader *reader, nock_error *err) {
    nock_text_index split = {.rest = reader->surveyed.rest};
    nock_text_cutter cutter;
    bool is_open = nock_text_cutter_open(&cutter, reader, split.rest, err) && cutter.window;
    for (int64_t i = 0; is_open && i < nock_text_index_count(&reader->surveyed) && !err->code;
         i++) {
        nock_text_block rest = nock_text_index_blocks(&reader->surveyed)[i];
        bool keeps_text = rest.text != NULL, is_fetched = has_too_many_rows(reader, &rest);
        if (is_fetched && !nock_text_fetch(&cutter, &rest, err)) break;
        for (int64_t size; !err->code && has_too_many_rows(reader, &rest) &&
                           (size = size_of_batch(reader, rest.text, rest.size));)
            nock_text_index_add(&split, split_off(&rest, size, reader->batch_rows), keeps_text,
                                err);
        nock_text_index_add(&split, rest, keeps_text, err);
        if (is_fetched) nock_allocation_release(rest.allocation);
    }
    nock_text_cutter_close(&cutter);
    nock_text_index_free(err->code ? &split : &reader->surveyed);
    if (!err->code) reader->surveyed = split;
    return !err->code;
}

void nock_text_index_free(nock_text_index *index) {
    for (int64_t i = 0; i < nock_text_index_count(index); i++)
        nock_allocation_release(nock_text_index_blocks(index)[i].allocation);
    nock_vector_free(&index->blocks);
}
