#include "ipc/read/parts.h"

#include "ipc/read/identify.h"
#include "ipc/read/last_bytes.h"
#include "ipc/read/spool.h"
#include "ipc/read/strict.h"

/* Gives a file that is being followed time to grow. What was in view may have been overwritten. */
static bool wait_for_more(nock_scanner *scanner, nock_error *err) {
    nock_error_clear(err);
    nock_window_close(&scanner->window);
    return nock_follower_wait(scanner->reader->follow, scanner->position, err);
}

static bool read_and_check(nock_scanner *scanner, nock_message *message, nock_error *err) {
    nock_window *window = &scanner->window;
    int64_t end = window->end;
    bool was_in_view = scanner->position >= window->start && scanner->position < end;
    bool read =
        nock_message_read(window, scanner->position, nock_scanner_limits(scanner), message, err);
    /* Bytes that were fetched just now may be those of a rewritten file. */
    return (read && was_in_view && window->end == end) ||
           (nock_follower_check(scanner->reader->follow, err) && read);
}

/* Whether what was read is no more than the present end of a growing file. */
static bool is_still_to_come(const nock_scanner *scanner, const nock_message *message) {
    bool is_zeros = message->kind == NOCK_KIND_END_MARKER && message->prefix_size == 4;
    return message->kind == NOCK_KIND_NOTHING || (is_zeros && !scanner->is_early);
}

static bool find_footer(nock_scanner *scanner, nock_error *err) {
    nock_input *input = scanner->window.input;
    nock_footer *footer = &scanner->footer;
    nock_allocation_release(footer->allocation);
    footer->allocation = NULL;
    const nock_limits *limits = nock_scanner_limits(scanner);
    /* Only an input that is one file is ever changed in place. */
    if (!scanner->parts && input->may_change)
        return nock_committed_file(input, limits, scanner->reader->follow != NULL, footer, err);
    return nock_footer_find(input, scanner->part_start, limits, footer, err);
}

/* Whether the file of the scanner's footer is unfinished and has nothing behind it in an input
 * of `size` bytes, so that a writer may go on with it. */
static bool may_go_on(const nock_scanner *scanner, int64_t size) {
    const nock_footer *footer = &scanner->footer;
    return footer->is_unfinished &&
           footer->file_start + footer->unfinished.offset + NOCK_LAST_BYTES >= size;
}

/* Whether an end marker is the stream's last. `last` must have been taken before it was read, since
 * a writer commits before it removes its record. */
static bool is_final_marker(nock_scanner *scanner, const nock_last_bytes *last, nock_error *err) {
    nock_unfinished record;
    if (nock_last_bytes_record(last, scanner->part_start, scanner->is_embedded, &record))
        return false;
    return !scanner->is_embedded || (find_footer(scanner, err) && !may_go_on(scanner, last->size));
}

/* Where the committed messages of a file that is being written end. A writer adds a batch to the
 * embedded stream before it adds it to the footer, and drops it again if it is killed in between.
 * `*is_final` is set if no more will be committed. */
static int64_t find_committed_end(nock_scanner *scanner, const nock_last_bytes *last,
                                  bool *is_final, nock_error *err) {
    const nock_footer *footer = &scanner->footer;
    nock_unfinished record;
    bool has_record = nock_last_bytes_record(last, scanner->part_start, true, &record);
    /* Other writers have no footer before they finish, and a search for one reads all there is. */
    if (!has_record && !scanner->had_record) return last->size;
    scanner->had_record = true;
    nock_error problem = {0};
    if (!find_footer(scanner, &problem)) {
        /* A footer that seems damaged is being moved, and the next look finds it. */
        if (nock_error_is_environment(&problem) || problem.code == NOCK_LIMIT) *err = problem;
        return has_record ? 0 : last->size;
    }
    if (!has_record && !footer->is_unfinished) return footer->start;
    *is_final = !has_record && !may_go_on(scanner, last->size);
    if (!footer->batches.count) return 0;
    return nock_sum(footer->file_start,
                    nock_block_end(nock_footer_block(footer, nock_footer_count(footer) - 1)));
}

/* Whether a message can be relied on. `last` is NULL unless it was taken just before the message.
 * An uncommitted one that will stay so is turned into the end marker. */
static bool is_settled(nock_scanner *scanner, nock_message *message, const nock_last_bytes *last,
                       nock_error *err) {
    if (message->kind == NOCK_KIND_END_MARKER) return last && is_final_marker(scanner, last, err);
    if (!scanner->is_embedded || !nock_message_has_data(message)) return true;
    if (!last || message->offset < scanner->committed_end)
        return message->offset < scanner->committed_end;
    bool is_final = false;
    scanner->committed_end = find_committed_end(scanner, last, &is_final, err);
    if (message->offset >= scanner->committed_end) {
        if (is_final) message->kind = NOCK_KIND_END_MARKER;
        return is_final;
    }
    /* A writer that was started again may have committed other bytes than those in view. */
    nock_window_close(&scanner->window);
    return read_and_check(scanner, message, err) && nock_message_has_data(message);
}

bool nock_scanner_await(nock_scanner *scanner, nock_message *message, nock_error *err) {
    nock_window *window = &scanner->window;
    nock_last_bytes last;
    /* Only a look with a fresh size and an empty window can show that a message is not there. */
    for (bool is_fresh = false;; is_fresh = !is_fresh) {
        if (is_fresh) {
            nock_error_clear(err);
            nock_window_close(window);
            last = nock_last_bytes_refresh(window->input, err);
        }
        if (read_and_check(scanner, message, err) && !is_still_to_come(scanner, message) &&
            is_settled(scanner, message, is_fresh ? &last : NULL, err))
            return true;
        if (err->code && err->code != NOCK_TRUNCATED) return false;
        message->kind = NOCK_KIND_NOTHING;
        if (is_fresh && !wait_for_more(scanner, err)) return !err->code;
    }
}

static bool meet_schema(nock_scanner *scanner, nock_flat flat, nock_flat_table table,
                        nock_flat_vector metadata, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    if (!nock_ipc_reader_meet_schema(reader, flat, table, metadata, err)) return false;
    if (!scanner->parts || !reader->head.outgrown) return true;
    nock_schema *later = nock_ipc_reader_part_schema(reader, flat, table, err);
    if (later) nock_outgrown_note(reader->head.outgrown, later, err);
    nock_schema_release(later);
    return !err->code;
}

static void begin_part(nock_scanner *scanner, bool is_file) {
    scanner->in_file = is_file;
    scanner->in_part = true;
    scanner->is_marked = false;
    scanner->parts++;
    scanner->sees_from = scanner->dictionaries;
    scanner->next_block = scanner->listed_bytes = scanner->checksums_end = 0;
    scanner->verify_from = is_file || scanner->end.marker ? INT64_MAX : -1;
}

static bool begin_stream(nock_scanner *scanner, const nock_message *message, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    if (message->kind != NOCK_KIND_SCHEMA)
        return nock_fail(err, message->kind == NOCK_KIND_NOTHING ? NOCK_TRUNCATED : NOCK_INVALID,
                         "the stream does not start with a schema");
    if (!meet_schema(scanner, message->flat, message->schema, message->metadata, err) ||
        (nock_scanner_is_strict(scanner) &&
         !nock_strict_check_alignment(message, scanner->part_start, err)))
        return false;
    if (!scanner->parts) reader->version = message->version;
    if (reader->follow) nock_follower_note(reader->follow, &scanner->window, message, err);
    begin_part(scanner, false);
    scanner->is_early = message->prefix_size == 4;
    scanner->position = nock_message_end(message);
    return !err->code;
}

/* A file that is still being written is followed by the stream inside it. */
static bool begin_embedded_stream(nock_scanner *scanner, nock_error *err) {
    nock_error_clear(err);
    int64_t first = scanner->part_start + 8;
    while (scanner->window.input->size <= first && wait_for_more(scanner, err)) {
    }
    scanner->position = nock_window_skip_zeros(&scanner->window, first, err);
    scanner->is_embedded = true;
    nock_message message;
    return !err->code && nock_scanner_await(scanner, &message, err) &&
           begin_stream(scanner, &message, err);
}

static bool begin_file(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    nock_window *window = &scanner->window;
    nock_footer *footer = &scanner->footer;
    const nock_limits *limits = nock_scanner_limits(scanner);
    if (window->input->feed)
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "this is an Arrow file, which is read from its footer, and the decoder "
                         "takes only streams; send a stream, or read the whole file from memory");
    if (!(nock_scanner_leaves_rest(scanner)
              ? nock_spool_one_file(window, scanner->position, limits, err)
              : nock_window_spool(window, err)))
        return false;
    bool found = find_footer(scanner, err);
    bool is_recording = found && footer->is_unfinished && footer->unfinished.is_recording;
    scanner->had_record = is_recording;
    if (reader->follow &&
        ((is_recording && may_go_on(scanner, window->input->size)) || err->code == NOCK_TRUNCATED))
        return begin_embedded_stream(scanner, err);
    if (!found || !meet_schema(scanner, footer->flat, footer->schema, footer->metadata, err))
        return false;
    if (nock_scanner_is_strict(scanner) && !footer->is_unfinished &&
        !nock_strict_check_footer(window->input, footer, limits, err))
        return false;
    if (!scanner->parts) reader->version = footer->version;
    begin_part(scanner, true);
    if (is_recording) {
        scanner->verify_from = footer->file_start + footer->unfinished.synced;
        scanner->checksums_end = footer->file_start + footer->unfinished.copies;
    }
    scanner->position = footer->file_end;
    return true;
}

/* `message` is the magic, or should be a schema. */
static bool begin_either(nock_scanner *scanner, const nock_message *message, nock_error *err) {
    scanner->part_start = scanner->position;
    scanner->is_embedded = false;
    return message->kind == NOCK_KIND_MAGIC ? begin_file(scanner, err)
                                            : begin_stream(scanner, message, err);
}

bool nock_scanner_begin_first_part(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    while (reader->follow && scanner->window.input->size < 8 && wait_for_more(scanner, err)) {
    }
    nock_message message;
    if (!nock_identify(&scanner->window, err) || !nock_scanner_read(scanner, &message, err))
        return false;
    reader->framing = message.kind == NOCK_KIND_MAGIC ? NOCK_FRAMING_FILE : NOCK_FRAMING_STREAM;
    return begin_either(scanner, &message, err);
}

/* Passes over zeros and spare end markers, and reads the header behind them. */
static bool read_behind_padding(nock_scanner *scanner, nock_message *message, nock_error *err) {
    for (;; scanner->position += message->header_size) {
        scanner->position = nock_window_skip_zeros(&scanner->window, scanner->position, err);
        if (!nock_message_read(&scanner->window, scanner->position, nock_scanner_limits(scanner),
                               message, err))
            return false;
        if (message->kind != NOCK_KIND_END_MARKER) return true;
    }
}

/* Bytes that start no part are passed over if a record shows them to be what an append or recording
 * had not committed, and are waited for if they may be the start of a part that is being written.
 */
static bool pass_uncommitted(nock_scanner *scanner, nock_error *err) {
    if (nock_error_is_environment(err) || nock_scanner_is_waiting(scanner)) return false;
    bool may_grow = scanner->reader->follow && err->code == NOCK_TRUNCATED;
    nock_error_clear(err);
    nock_unfinished record;
    int64_t end = scanner->is_marked && !scanner->is_embedded && !scanner->window.input->feed
                      ? nock_find_record(&scanner->window, scanner->part_start, scanner->position,
                                         &record, err)
                      : 0;
    if (end) {
        scanner->position = end;
        return !nock_scanner_is_strict(scanner) || nock_strict_fail_unfinished(&record, err);
    }
    if (may_grow && !err->code) return wait_for_more(scanner, err);
    return nock_fail(err, NOCK_SECOND_STREAM,
                     "behind its end, from byte %lld on, are bytes that start no whole "
                     "stream or file" NOCK_RECOVER_HINT,
                     (long long)scanner->position);
}

static bool ends_here(nock_scanner *scanner, nock_error *err) {
    nock_ipc_reader *reader = scanner->reader;
    const nock_footer *footer = &scanner->footer;
    if (nock_scanner_is_strict(scanner)) {
        if (scanner->end.is_unfinished) nock_strict_fail_unfinished(&scanner->end.unfinished, err);
        if (scanner->in_file && footer->is_unfinished)
            nock_strict_fail_unfinished(&footer->unfinished, err);
    }
    if (reader->ending == NOCK_END_AT_MARKER)
        nock_input_leave_at(scanner->window.input, scanner->position);
    return err->code || reader->ending == NOCK_END_AT_MARKER ||
           (scanner->is_marked && nock_scanner_leaves_rest(scanner)) ||
           (scanner->end.marker && scanner->position == scanner->end.marker + 8) ||
           (reader->follow && nock_follower_has_stopped(reader->follow));
}

bool nock_scanner_begin_next_part(nock_scanner *scanner, nock_error *err) {
    if (ends_here(scanner, err)) return false;
    nock_message message;
    while (!read_behind_padding(scanner, &message, err) || nock_message_has_data(&message))
        if (!pass_uncommitted(scanner, err)) return false;
    if (message.kind == NOCK_KIND_NOTHING) return false;
    if (begin_either(scanner, &message, err)) return true;
    nock_follower *follower = scanner->reader->follow;
    if (follower && nock_follower_has_stopped(follower) && err->code == NOCK_TRUNCATED) {
        nock_error_clear(err);
        return false;
    }
    if (err->code == NOCK_UNSUPPORTED ||
        (err->code == NOCK_INVALID && err->detail != NOCK_INPUT_CHANGED &&
         err->detail != NOCK_METADATA_DIFFERS)) {
        err->code = NOCK_INVALID;
        err->detail = NOCK_SECOND_STREAM;
    }
    return nock_error_prefix(err, "a second %s follows at byte %lld",
                             message.kind == NOCK_KIND_MAGIC ? "file" : "stream",
                             (long long)scanner->part_start);
}
