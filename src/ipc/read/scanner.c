#include "ipc/read/identify.h"
#include "ipc/read/reader.h"

enum {
    PATIENCE_MS = 250, /* for more behind an end marker */
    HEADER_GUESS = 1 << 10,
    SMALL_MESSAGE = 32 << 10,
    MOST_AHEAD = 256 << 10
};

static const nock_limits *limits_of(const nock_scanner *scanner) {
    return &scanner->reader->decoder.limits;
}

static void begin_part(nock_scanner *scanner, bool is_file) {
    scanner->in_file = is_file;
    scanner->in_part = true;
    scanner->parts++;
    scanner->sees_from = scanner->dictionaries;
    scanner->next_block = scanner->listed_bytes = scanner->unsynced = 0;
}

static bool begin_file(nock_scanner *scanner, nock_error *err) {
    nock_footer *footer = &scanner->footer;
    nock_allocation_release(footer->allocation);
    footer->allocation = NULL;
    if (!nock_window_spool(&scanner->window, err) ||
        !nock_footer_find(scanner->window.input, scanner->position, limits_of(scanner), footer,
                          err) ||
        !nock_ipc_reader_meet_schema(scanner->reader, footer->flat, footer->schema,
                                     footer->metadata, err))
        return false;
    begin_part(scanner, true);
    scanner->position = footer->file_end;
    return true;
}

static bool begin_stream(nock_scanner *scanner, const nock_message *message, nock_error *err) {
    if (!nock_ipc_reader_meet_schema(scanner->reader, message->flat, message->schema,
                                     message->metadata, err))
        return false;
    begin_part(scanner, false);
    scanner->is_early = message->prefix_size == 4;
    scanner->position = nock_message_end(message);
    return true;
}

/* Gives a file that is being followed time to grow. What was in view may have been cut off. */
static bool wait_for_more(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    nock_error_clear(err);
    nock_window_close(&scanner->window);
    if (!reader->follow(reader->follow_context) || !nock_input_refresh(scanner->window.input, err))
        return false;
    return scanner->window.input->size >= scanner->position ||
           nock_fail(err, NOCK_TRUNCATED, "the file was truncated while it was being followed");
}

/* Reads the header at the scanner's position. Following ends with a message of nothing. */
static bool read_here(nock_scanner *scanner, nock_message *message, nock_error *err) {
    for (;;) {
        bool read = nock_message_read(&scanner->window, scanner->position, limits_of(scanner),
                                      message, err);
        if (NOCK_LIKELY(!scanner->reader->follow)) return read;
        bool is_zeros = message->kind == NOCK_KIND_END_MARKER && message->prefix_size == 4;
        if (read ? message->kind != NOCK_KIND_NOTHING && (!is_zeros || scanner->is_early)
                 : err->code != NOCK_TRUNCATED)
            return read;
        message->kind = NOCK_KIND_NOTHING;
        if (!wait_for_more(scanner, err)) return !err->code;
    }
}

/* An append overwrites the end of a file or stream. What a reader needs of it is taken now, so that
 * it goes on seeing the rows that were there. */
static bool keep_ending(nock_scanner *scanner, nock_error *err) {
    nock_input *input = scanner->window.input;
    nock_footer *footer = &scanner->footer;
    if (input->size < 0) return true;
    nock_window window = nock_window_on(input);
    if (!scanner->in_file) {
        if (!scanner->reader->follow &&
            nock_window_has(&window, input->size - 8, NOCK_END_MARKER, 8, err))
            scanner->marker_at = input->size - 8;
    } else if (input->fd >= 0 && footer->file_end == input->size) {
        int64_t start = nock_footer_tail(footer, &window, err);
        if ((start < footer->start || !footer->allocation) &&
            nock_input_keep_tail(input, start, err) && !footer->allocation)
            footer->flat.data = nock_input_tail_at(input, footer->start);
        if (input->memory) nock_window_close(&scanner->window);
    }
    nock_window_close(&window);
    return !err->code;
}

bool nock_scanner_start(nock_ipc_reader *reader, nock_error *err) {
    nock_scanner *scanner = &reader->first;
    nock_input *input = &reader->input;

    /* Nothing behind an end marker that is to be left alone may be taken from a pipe. */
    if (input->size >= 0 || reader->ending != NOCK_END_AT_MARKER)
        scanner->window.ahead = HEADER_GUESS;
    while (reader->follow && input->size < 8 && wait_for_more(scanner, err)) {
    }
    nock_message message;
    if (!nock_identify(&scanner->window, err) || !read_here(scanner, &message, err)) return false;
    reader->framing = message.kind == NOCK_KIND_MAGIC ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM;
    if (message.kind == NOCK_KIND_MAGIC) {
        bool begun = begin_file(scanner, err);
        reader->version = scanner->footer.version;
        if (begun || !reader->follow || err->code != NOCK_TRUNCATED)
            return begun && keep_ending(scanner, err);
        nock_error_clear(err);
        scanner->position = nock_max(8, nock_window_skip_zeros(&scanner->window, 8, err));
        if (!read_here(scanner, &message, err)) return false;
    }
    if (message.kind != NOCK_KIND_SCHEMA)
        return nock_fail(err, message.kind == NOCK_KIND_NOTHING ? NOCK_TRUNCATED : NOCK_INVALID,
                         "the stream does not start with a schema");
    reader->version = message.version;
    return begin_stream(scanner, &message, err) && keep_ending(scanner, err);
}

bool nock_scanner_open(nock_scanner *scanner, nock_ipc_reader *reader, nock_error *err) {
    *scanner = (nock_scanner){.reader = reader};
    if (!reader->head.is_seekable && atomic_exchange(&reader->is_consumed, true))
        return nock_fail(err, NOCK_MISUSE,
                         "a stream from a pipe or callback can be gone through only once");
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

static bool next_in_file(nock_scanner *scanner, nock_message *message, nock_error *err) {
    const nock_footer *footer = &scanner->footer;
    if (scanner->next_block == nock_footer_count(footer)) return false;
    if (!nock_footer_read(footer, scanner->next_block++, &scanner->window, limits_of(scanner),
                          message, err))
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
    int64_t behind = nock_message_end(message);
    if (scanner->is_early ||
        (scanner->reader->ending == NOCK_END_AT_MARKER && window->input->size < 0) ||
        !nock_window_ready(window, behind, PATIENCE_MS))
        return;
    if (nock_window_skip_zeros(window, behind, err) - message->offset > 8)
        nock_fail(err, NOCK_TRUNCATED,
                  "the input is truncated: zeros take the place of a message at byte "
                  "%lld" NOCK_RECOVER_HINT,
                  (long long)message->offset);
    scanner->position = nock_max(scanner->position, window->start);
}

static bool next_in_stream(nock_scanner *scanner, nock_message *message, nock_error *err) {
    if (scanner->last.body_size && !nock_message_pass_body(&scanner->window, &scanner->last, err))
        return false;
    scanner->last.body_size = 0;
    if (scanner->position == scanner->marker_at) {
        scanner->position += 8;
        return false;
    }
    if (!read_here(scanner, message, err)) {
        if (!nock_error_is_environment(err))
            nock_error_prefix(err, "batch %lld", (long long)scanner->batches);
        return false;
    }
    if (NOCK_LIKELY(message->kind == NOCK_KIND_BATCH || message->kind == NOCK_KIND_DICTIONARY)) {
        scanner->position = nock_message_end(message);
        message->sees_to = scanner->dictionaries;
        if (scanner->window.input->size < 0) scanner->last = *message;
        return true;
    }
    if (message->kind == NOCK_KIND_END_MARKER) {
        scanner->position = nock_message_end(message);
        if (message->prefix_size == 4) check_zeros(scanner, message, err);
    } else if (scanner->reader->decoder.validation == NOCK_VALIDATE_STRICT &&
               !scanner->reader->follow) {
        nock_fail(err, NOCK_TRUNCATED, "the stream has no end marker, so it may be truncated");
    }
    return false;
}

static bool begin_next_part(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    nock_window *window = &scanner->window;
    if (reader->ending == NOCK_END_AT_MARKER) nock_input_leave_at(window->input, scanner->position);
    if (reader->ending == NOCK_END_AT_MARKER || reader->follow) return false;
    nock_message message = {.kind = NOCK_KIND_END_MARKER};
    while (message.kind == NOCK_KIND_END_MARKER && !err->code) {
        scanner->position += message.header_size;
        if (reader->ending == NOCK_END_AUTO &&
            !nock_window_ready(window, scanner->position, PATIENCE_MS))
            return false;
        scanner->position = nock_window_skip_zeros(window, scanner->position, err);
        nock_message_read(window, scanner->position, limits_of(scanner), &message, err);
    }
    int64_t start = scanner->position;
    if (!err->code && message.kind == NOCK_KIND_NOTHING) return false;
    if (!err->code && message.kind == NOCK_KIND_MAGIC)
        begin_file(scanner, err);
    else if (!err->code && message.kind == NOCK_KIND_SCHEMA)
        begin_stream(scanner, &message, err);
    else if (!nock_error_is_environment(err)) {
        nock_error_clear(err);
        return nock_fail(err, NOCK_INVALID,
                         "behind its end, from byte %lld on, are bytes that start no whole "
                         "stream or file" NOCK_RECOVER_HINT,
                         (long long)start);
    }
    return !err->code ||
           nock_error_prefix(err, "a second %s follows at byte %lld",
                             message.kind == NOCK_KIND_MAGIC ? "file" : "stream", (long long)start);
}

/* Small messages are read many at a time, large ones a header at a time. */
static void pace(nock_scanner *scanner, const nock_message *message) {
    nock_window *window = &scanner->window;
    int64_t small = scanner->skips_bodies ? HEADER_GUESS * 4 : SMALL_MESSAGE;
    if (!window->ahead) return;
    if (message->body_size > small)
        window->ahead = nock_min(message->header_size, SMALL_MESSAGE);
    else
        window->ahead =
            nock_min(MOST_AHEAD, window->ahead + message->header_size + message->body_size);
}

/* Behind the last sync of a recording that was never finished, a message may be torn though all of
 * its bytes are there. A pipe does not tell how its recording ends. */
static bool verify_checksum(nock_scanner *scanner, nock_message *message,
                            const nock_checksum *checksum, nock_error *err) {
    if (scanner->reader->follow) return true;
    nock_input *input = scanner->window.input;
    const nock_decoder *decoder = &scanner->reader->decoder;
    bool is_live = input->size < 0, is_finished = scanner->in_file || scanner->marker_at;
    if (!is_live && decoder->validation != NOCK_VALIDATE_STRICT) {
        if (is_finished) return true;
        if (!scanner->unsynced)
            scanner->unsynced =
                1 + nock_checksums_find_synced(input, message->offset, &decoder->limits, err);
        if (message->offset < scanner->unsynced - 1) return !err->code;
    }
    nock_window own = nock_window_on(input);
    if ((!is_live || nock_message_show_body(&scanner->window, message, err)) &&
        !nock_checksum_holds(is_live ? &scanner->window : &own, message, checksum, err))
        nock_fail(err, is_finished ? NOCK_CHECKSUM_DIFFERS : NOCK_TRUNCATED,
                  "the recording's message at byte %lld is %s" NOCK_RECOVER_HINT,
                  (long long)message->offset, is_finished ? "damaged" : "torn");
    nock_window_close(&own);
    return !err->code;
}

bool nock_scanner_next(nock_scanner *scanner, nock_message *message, nock_error *err) {
    while (!scanner->ended && !err->code) {
        if (!scanner->in_part) {
            scanner->ended = !begin_next_part(scanner, err);
        } else if (scanner->in_file ? next_in_file(scanner, message, err)
                                    : next_in_stream(scanner, message, err)) {
            message->sees_from = scanner->sees_from;
            scanner->batches += message->kind == NOCK_KIND_BATCH;
            scanner->dictionaries += message->kind == NOCK_KIND_DICTIONARY;
            pace(scanner, message);
            nock_checksum checksum;
            return NOCK_LIKELY(!nock_message_checksum(message, &checksum)) ||
                   verify_checksum(scanner, message, &checksum, err);
        } else {
            scanner->in_part = false;
        }
    }
    return false;
}
