#include "ipc/read/footers.h"

#include "ipc/read/last_bytes.h"

/* After its last message a file has an end marker and padding, and nothing else. */
enum { LAST_GAP = 8 + 64, SCHEMA_FRAMING = 256 };

/* Parses the footer that ends at `file_end`, whose bytes stay in the window. */
static bool parse(nock_window *window, int64_t file_end, const nock_limits *limits,
                  nock_footer *footer, nock_error *err) {
    int64_t last = nock_min(file_end - footer->file_start, NOCK_LAST_BYTES);
    bool is_there = last > 0 && nock_window_show(window, file_end - last, last, err) == last;
    if (!nock_footer_parse_trailer(footer, is_there ? nock_window_at(window, file_end) : NULL,
                                   file_end, limits, err))
        return false;
    int64_t shown = nock_window_show(window, footer->start, footer->flat.size, err);
    footer->flat = shown == footer->flat.size
                       ? (nock_flat){nock_window_at(window, footer->start), shown, false}
                       : (nock_flat){nock_zeros, 0, false};
    return nock_footer_parse(footer, err);
}

/* The bytes from the start of the file to the end of its last message, or 0 if it has none. */
static int64_t extent(const nock_footer *footer) {
    int64_t most = 0;
    for (int64_t i = 0; i < nock_footer_count(footer); i++) {
        nock_block block = nock_footer_block(footer, i);
        most = nock_max(most, nock_block_end(block));
    }
    return most;
}

/* Whether the footer is this file's: its record says so, or its messages, counted from the file's
 * start, end where it begins. */
static bool fits(const nock_footer *footer) {
    if (footer->is_unfinished) return true;
    int64_t before = footer->start - footer->file_start;
    if (!nock_footer_count(footer)) return before <= footer->flat.size + SCHEMA_FRAMING;
    return nock_within(0, before - extent(footer), LAST_GAP);
}

/* Looks for the first footer that fits, from the file's start on. */
static bool search(nock_window *window, const nock_limits *limits, nock_footer *footer,
                   nock_error *err) {
    int64_t size = window->input->size, parsed = 0;
    nock_window cursor = nock_window_on(window->input);
    nock_bytes magic = {NOCK_MAGIC, NOCK_MAGIC_SIZE};
    bool found = false;
    /* Bytes that only look like many large footers must not take quadratic time. */
    for (int64_t at = footer->file_start; !found && parsed / 4 <= at - footer->file_start;) {
        at = nock_window_find(&cursor, at + 1, size, magic, err);
        if (at == size) break;
        nock_error problem = {0};
        footer->flat.size = 0;
        found = parse(window, at + NOCK_MAGIC_SIZE, limits, footer, &problem) && fits(footer);
        parsed += footer->flat.size;
        if (nock_error_is_environment(&problem)) *err = problem;
    }
    nock_window_close(&cursor);
    return found;
}

/* Whether the footer belongs to a file that starts later, behind one that lost its own. */
static bool starts_later(const nock_window *window, const nock_footer *footer, nock_error *err) {
    nock_window cursor = nock_window_on(window->input);
    int64_t to = nock_max(footer->start - extent(footer) + 1, 0);
    int64_t from = nock_footer_count(footer) ? to - 1 - LAST_GAP : 0;
    nock_bytes magic = {NOCK_MAGIC, sizeof NOCK_MAGIC};
    bool found =
        nock_window_find(&cursor, nock_max(from, footer->file_start + 1), to, magic, err) < to;
    nock_window_close(&cursor);
    return found;
}

/* Whether the footer at the end of the input is certainly this file's. */
static bool parse_last(nock_window *window, const nock_limits *limits, nock_footer *footer,
                       nock_error *err) {
    if (!footer->file_start)
        return parse(window, window->input->size, limits, footer, err) &&
               (footer->is_unfinished || nock_footer_count(footer)) && fits(footer);
    /* Parsing it for each of many concatenated files would take quadratic time. */
    nock_last_bytes last = nock_last_bytes_read(window->input, err);
    return nock_last_bytes_record(&last, footer->file_start, true, &footer->unfinished) &&
           parse(window, window->input->size, limits, footer, err);
}

bool nock_footer_find_through(nock_window window, int64_t file_start, const nock_limits *limits,
                              nock_footer *footer, nock_error *err) {
    nock_error problem = {0};
    *footer = (nock_footer){.file_start = file_start};
    bool found = parse_last(&window, limits, footer, &problem);
    /* Behind a record, any other footer is an older one or is not committed. */
    if (problem.code && (footer->is_unfinished || nock_error_is_environment(&problem)))
        *err = problem;
    if (!found && !search(&window, limits, footer, err) && !err->code &&
        parse(&window, window.input->size, limits, footer, err) &&
        starts_later(&window, footer, err))
        nock_fail(
            err, NOCK_TRUNCATED,
            "a file whose footer is missing has another concatenated to it" NOCK_RECOVER_HINT);
    if (err->code) nock_window_close(&window);
    footer->allocation = window.allocation;
    return !err->code;
}

bool nock_footer_find(nock_input *input, int64_t file_start, const nock_limits *limits,
                      nock_footer *footer, nock_error *err) {
    return nock_footer_find_through(nock_window_on(input), file_start, limits, footer, err);
}

int64_t nock_footer_tail(const nock_footer *footer, nock_window *window, nock_error *err) {
    if (footer->is_unfinished) return footer->file_start + footer->unfinished.copies;
    if (!footer->dictionaries.count || !footer->batches.count) return footer->start;
    nock_block last = nock_footer_block(footer, nock_footer_count(footer) - 1);
    int64_t end = nock_block_end(last);
    return nock_within(end, 9, footer->start) &&
                   nock_window_has(window, end, NOCK_END_MARKER, 8, err)
               ? end + 8
               : footer->start;
}

bool nock_footer_read(const nock_footer *footer, int64_t i, nock_window *window,
                      const nock_limits *limits, nock_message *message, nock_error *err) {
    if (err->code) return false;
    int64_t offset = nock_footer_block(footer, i).offset;
    bool is_dictionary = i < footer->dictionaries.count;
    if (nock_within(offset, 4, footer->start - footer->file_start) &&
        nock_message_read(window, footer->file_start + offset, limits, message, err) &&
        message->kind == (is_dictionary ? NOCK_KIND_DICTIONARY : NOCK_KIND_BATCH) &&
        nock_message_end(message) <= footer->start)
        return true;
    if (footer->is_unfinished && !nock_error_is_environment(err) && err->code != NOCK_LIMIT) {
        nock_error_clear(err);
        nock_fail(err, NOCK_TRUNCATED, "it did not reach the storage whole" NOCK_RECOVER_HINT);
    }
    nock_fail(err, NOCK_INVALID, "the footer puts it at byte %lld, where it is not",
              (long long)offset);
    return nock_error_prefix(err, is_dictionary ? "dictionary batch %lld" : "batch %lld",
                             (long long)(is_dictionary ? i : i - footer->dictionaries.count));
}
