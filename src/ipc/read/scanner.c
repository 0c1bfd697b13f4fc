/* Going through the dictionary and batch messages of an input, in order. */
#include "ipc/read/last_bytes.h"
#include "ipc/read/parts.h"
#include "ipc/read/strict.h"

enum { SMALL_MESSAGE = 32 << 10, MOST_AHEAD = 256 << 10, LARGE_BODY = 1 << 20 };

bool nock_scanner_open(nock_scanner *scanner, nock_ipc_reader *reader, nock_error *err) {
    *scanner = (nock_scanner){.reader = reader};
    if (!reader->head.is_seekable && atomic_exchange(&reader->is_consumed, true))
        return nock_fail(
            err, NOCK_NOT_SEEKABLE,
            "a pipe, a callback or a file that is being followed can be gone through only once");
    *scanner = reader->first;
    nock_owner_retain((nock_owner *)scanner->footer.allocation);
    if (reader->head.is_seekable)
        nock_owner_retain((nock_owner *)scanner->window.allocation);
    else
        reader->first.window.allocation = NULL;
    return true;
}

void nock_scanner_close(nock_scanner *scanner) {
    nock_window_close(&scanner->window);
    nock_allocation_release(scanner->footer.allocation);
    scanner->footer.allocation = NULL;
}

/* Whether the checks of a batch are likely to touch much of its body. */
static bool reads_bodies(const nock_scanner *scanner) {
    if (scanner->skips_bodies) return false;
    const nock_type *type = scanner->reader->plan.schema->type;
    return nock_type_has(type, NOCK_LAYOUT_BYTES) || nock_type_has(type, NOCK_LAYOUT_VIEW) ||
           nock_type_has(type, NOCK_LAYOUT_LIST) || nock_type_has(type, NOCK_LAYOUT_DICTIONARY);
}

/* In a mapping, the pages around the header of a large batch may never be needed. */
static void read_header_apart(nock_scanner *scanner, nock_error *err) {
    const nock_footer *footer = &scanner->footer;
    const nock_input *input = scanner->window.input;
    if (!input->memory || input->fd < 0 || scanner->next_block < footer->dictionaries.count) return;
    nock_block block = nock_footer_block(footer, scanner->next_block);
    if (block.body_size >= LARGE_BODY && nock_within(0, block.header_size, SMALL_MESSAGE) &&
        nock_within(block.offset, block.header_size, footer->start - footer->file_start) &&
        !reads_bodies(scanner))
        nock_window_read_apart(&scanner->window, footer->file_start + block.offset,
                               block.header_size, err);
}

static bool next_in_file(nock_scanner *scanner, nock_message *message, nock_error *err) {
    const nock_footer *footer = &scanner->footer;
    if (scanner->next_block == nock_footer_count(footer)) return false;
    read_header_apart(scanner, err);
    if (!nock_footer_read(footer, scanner->next_block++, &scanner->window,
                          nock_scanner_limits(scanner), message, err))
        return false;
    scanner->listed_bytes += message->header_size + message->body_size;
    message->sees_to = scanner->sees_from + footer->dictionaries.count;
    return scanner->listed_bytes <= footer->start - footer->file_start ||
           nock_fail(err, NOCK_INVALID, "the footer lists the same bytes more than once");
}

void nock_scanner_skip_to(nock_scanner *scanner, int64_t batch) {
    int64_t block = scanner->footer.dictionaries.count + batch;
    scanner->batches += block - scanner->next_block;
    scanner->next_block = block;
}

/* Some writers end even a modern stream with the four zeros of an early one. More zeros than an end
 * marker has are what a crash leaves in place of data. */
static void check_zeros(nock_scanner *scanner, const nock_message *message, nock_error *err) {
    nock_window *window = &scanner->window;
    if (scanner->is_early || window->input->feed || nock_scanner_leaves_rest(scanner)) return;
    if (nock_window_skip_zeros(window, nock_message_end(message), err) - message->offset > 8)
        nock_fail(err, NOCK_TRUNCATED,
                  "the input is truncated: zeros take the place of a message at byte "
                  "%lld" NOCK_RECOVER_HINT,
                  (long long)message->offset);
    scanner->position = nock_max(scanner->position, window->start);
}

/* `message` stands where the stream's next batch would. */
static void end_stream(nock_scanner *scanner, const nock_message *message, nock_error *err) {
    scanner->is_marked = message->kind == NOCK_KIND_END_MARKER;
    if (scanner->is_marked) {
        scanner->position =
            scanner->is_embedded ? scanner->footer.file_end : nock_message_end(message);
        if (message->prefix_size == 4) check_zeros(scanner, message, err);
    } else if (nock_scanner_is_strict(scanner) && !scanner->reader->follow) {
        nock_fail(err, NOCK_TRUNCATED, "the stream has no end marker, so it may be truncated");
    }
}

static bool next_in_stream(nock_scanner *scanner, nock_message *message, nock_error *err) {
    if (scanner->last.body_size && !nock_message_pass_body(&scanner->window, &scanner->last, err))
        return false;
    scanner->last.body_size = 0;
    if (scanner->position == scanner->end.marker) {
        scanner->position += 8;
        return false;
    }
    if (!nock_scanner_read(scanner, message, err)) {
        if (err->code && !nock_error_is_environment(err) && err->detail != NOCK_INPUT_CHANGED)
            nock_error_prefix(err, "batch %lld", (long long)scanner->batches);
        return false;
    }
    if (NOCK_UNLIKELY(!nock_message_has_data(message))) {
        end_stream(scanner, message, err);
        return false;
    }
    scanner->position = nock_message_end(message);
    message->sees_to = scanner->dictionaries;
    if (scanner->window.input->size < 0) scanner->last = *message;
    return true;
}

/* Small messages are read many at a time, large ones a header at a time. */
static void pace(nock_scanner *scanner, const nock_message *message) {
    nock_window *window = &scanner->window;
    int64_t small = scanner->skips_bodies ? NOCK_HEADER_GUESS * 4 : SMALL_MESSAGE;
    if (!window->ahead) return;
    if (message->body_size > small)
        window->ahead = nock_min(message->header_size, SMALL_MESSAGE);
    else
        window->ahead =
            nock_min(MOST_AHEAD, window->ahead + message->header_size + message->body_size);
}

static bool fail_checksum(const nock_scanner *scanner, const nock_message *message,
                          nock_error *err) {
    bool is_finished = scanner->verify_from == INT64_MAX;
    return nock_fail(err, is_finished ? NOCK_CHECKSUM_DIFFERS : NOCK_TRUNCATED,
                     "the recording's message at byte %lld is %s" NOCK_RECOVER_HINT,
                     (long long)message->offset, is_finished ? "damaged" : "torn");
}

/* Behind the last sync of a recording that was never finished, a message may be torn though all of
 * its bytes are there. A pipe does not tell how its recording ends, so there all are checked. */
static bool verify_checksum(nock_scanner *scanner, nock_message *message,
                            const nock_checksum *checksum, nock_error *err) {
    nock_input *input = scanner->window.input;
    bool is_live = input->size < 0;
    if (!is_live && scanner->verify_from < 0)
        scanner->verify_from =
            nock_walk_messages(input, message->offset, nock_scanner_limits(scanner), err).synced;
    bool verifies_all = is_live || scanner->reader->verifies_all || nock_scanner_is_strict(scanner);
    if (!verifies_all && message->offset < scanner->verify_from) return !err->code;
    nock_window own = nock_window_on(input);
    if ((!is_live || nock_message_show_body(&scanner->window, message, err)) &&
        !nock_checksum_holds(is_live ? &scanner->window : &own, message, checksum, err))
        fail_checksum(scanner, message, err);
    nock_window_close(&own);
    return !err->code;
}

static bool accept(nock_scanner *scanner, nock_message *message, nock_error *err) {
    message->sees_from = scanner->sees_from;
    scanner->batches += message->kind == NOCK_KIND_BATCH;
    scanner->dictionaries += message->kind == NOCK_KIND_DICTIONARY;
    pace(scanner, message);
    if (NOCK_UNLIKELY(scanner->reader->follow))
        nock_follower_note(scanner->reader->follow, &scanner->window, message, err);
    if (NOCK_UNLIKELY(nock_scanner_is_strict(scanner)))
        nock_strict_check_alignment(message, scanner->part_start, err);
    nock_checksum checksum;
    if (NOCK_UNLIKELY(nock_message_checksum(message, &checksum)))
        return verify_checksum(scanner, message, &checksum, err);
    if (NOCK_UNLIKELY(message->offset < scanner->checksums_end) &&
        message->offset >= scanner->verify_from)
        return fail_checksum(scanner, message, err);
    return !err->code;
}

bool nock_scanner_next(nock_scanner *scanner, nock_message *message, nock_error *err) {
    while (!scanner->ended && !err->code && !nock_scanner_is_waiting(scanner)) {
        if (!scanner->in_part)
            scanner->ended =
                !nock_scanner_begin_next_part(scanner, err) && !nock_scanner_is_waiting(scanner);
        else if (scanner->in_file ? next_in_file(scanner, message, err)
                                  : next_in_stream(scanner, message, err))
            return accept(scanner, message, err);
        else
            scanner->in_part = nock_scanner_is_waiting(scanner);
    }
    return false;
}

void nock_scanner_pass_rest(nock_scanner *scanner, nock_error *err) {
    nock_error problem = {0};
    nock_message message;
    scanner->skips_bodies = true;
    if (scanner->in_file) scanner->in_part = false;
    while (nock_scanner_next(scanner, &message, &problem)) {
    }
    if (nock_error_is_environment(&problem)) *err = problem;
}

/* Makes the scanner of a stream stop where the committed messages end now. */
static void fix_stream_end(nock_scanner *scanner, nock_error *err) {
    nock_stream_end *end = &scanner->end;
    *end = nock_committed_stream(scanner->window.input, scanner->position,
                                 nock_scanner_limits(scanner), err);
    if (end->seems_torn) scanner->checksums_end = end->unfinished.offset;
    if (end->is_unfinished && end->unfinished.is_recording)
        scanner->verify_from = end->unfinished.synced;
    else if (end->marker)
        scanner->verify_from = INT64_MAX;
}

/* A file that is complete needs no following, and the checksums of a finished stream no checking.
 */
static void start_following(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    nock_last_bytes last = nock_last_bytes_read(&reader->input, err);
    if (scanner->in_file && scanner->footer.file_end == last.size) {
        nock_free(reader->follow);
        reader->follow = NULL;
    } else if (!scanner->in_file && !scanner->is_embedded &&
               nock_last_bytes_are(&last, NOCK_END_MARKER, 8)) {
        scanner->verify_from = last.size;
    }
}

/* The bytes that no later append or recording truncates. Those cut off a recording's torn messages,
 * so where there may be any, the last good batch is found by going through them all. */
static int64_t lasting_size(const nock_scanner *first, nock_error *err) {
    const nock_input *input = first->window.input;
    int64_t size = input->tail ? input->tail_start : input->size;
    if (first->verify_from == INT64_MAX) return size;
    nock_scanner scanner = *first;
    nock_owner_retain((nock_owner *)scanner.footer.allocation);
    scanner.window = nock_window_on(first->window.input);
    scanner.window.ahead = NOCK_HEADER_GUESS;
    scanner.skips_bodies = true;
    nock_error problem = {0};
    nock_message message;
    int64_t end = 0;
    while (nock_scanner_next(&scanner, &message, &problem))
        if (message.kind == NOCK_KIND_BATCH) end = nock_max(end, nock_message_end(&message));
    nock_scanner_close(&scanner);
    if (nock_error_is_environment(&problem)) *err = problem;
    return nock_min(end, size);
}

bool nock_scanner_start(nock_ipc_reader *reader, nock_error *err) {
    nock_scanner *scanner = &reader->first;
    nock_input *input = &reader->input;
    int64_t first_size = input->size;
    reader->head.must_reach_end = !reader->follow && (reader->ending == NOCK_END_AT_MARKER ||
                                                      nock_scanner_leaves_rest(scanner));
    if (!nock_scanner_leaves_rest(scanner)) scanner->window.ahead = NOCK_HEADER_GUESS;
    if (!nock_scanner_begin_first_part(scanner, err)) return false;
    if (reader->follow) start_following(scanner, err);
    if (reader->follow || input->size < 0) return !err->code;
    if (!scanner->in_file) fix_stream_end(scanner, err);
    /* What the window had read ahead may be older than the end that was found. */
    if (input->size != first_size || input->tail || input->wants_mapping)
        nock_window_close(&scanner->window);
    if (!scanner->window.ahead) scanner->window.ahead = NOCK_HEADER_GUESS;
    return !err->code &&
           (!input->wants_mapping || nock_input_map(input, lasting_size(scanner, err), err));
}
