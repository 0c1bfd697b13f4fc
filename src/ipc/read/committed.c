/* A reader takes no lock. It notes how the input ends, reads what it needs, and starts again if the
 * end has changed meanwhile: a writer always changes the end before it overwrites anything. */
#include "ipc/read/committed.h"

#include "ipc/read/checksums.h"
#include "ipc/read/last_bytes.h"

#include <stddef.h>

enum { MOST_TRIES = 100, MOST_DOUBTS = 3, COMPARED_AT_ONCE = 256 << 10, FOOTER_GUESS = 2000 };

static bool fail_restless(nock_error *err) {
    return nock_fail(err, NOCK_INPUT_CHANGED, "its end kept changing while it was being opened");
}

/* Whether a file ends as it did. Syncs of a recording do not count, since they move nothing. */
static bool is_same_file_end(nock_last_bytes before, const nock_last_bytes *after) {
    nock_unfinished record;
    size_t synced = offsetof(nock_unfinished, synced);
    if (nock_last_bytes_record(&before, 0, true, &record) && record.is_recording)
        memcpy(before.bytes + synced, after->bytes + synced, sizeof record.synced);
    return before.size == after->size && nock_last_bytes_are(after, before.bytes, NOCK_LAST_BYTES);
}

/* The bytes [start, end) of a file. */
typedef struct tail {
    nock_allocation *allocation;
    int64_t start, end;
} tail;

static uint8_t *tail_at(const tail *copy, int64_t offset) {
    return copy->allocation->data + (offset - (copy->start & -8));
}

static bool read_into(const tail *copy, const nock_input *input, int64_t offset, int64_t size,
                      nock_error *err) {
    return nock_input_read(input, tail_at(copy, offset), size, offset, err);
}

/* A recording adds entries to a dictionary's body and then rewrites its header. So the header is
 * read until it is the same twice, and the body after it. */
static void reread_dictionary(const tail *copy, const nock_input *input, nock_block block,
                              nock_error *err) {
    int64_t size = block.header_size;
    if (size < 0 || block.body_size < 0 || block.offset < copy->start ||
        nock_block_end(block) > copy->end)
        return;
    uint8_t *header = tail_at(copy, block.offset), *again = nock_alloc(size, err);
    for (int tries = 1; again && nock_input_read(input, again, size, block.offset, err) &&
                        memcmp(header, again, (size_t)size) != 0;
         tries++) {
        memcpy(header, again, (size_t)size);
        if (tries == MOST_TRIES) fail_restless(err);
        if (err->code) break;
    }
    nock_free(again);
    if (!err->code) read_into(copy, input, block.offset + size, block.body_size, err);
}

/* A recording commits in place: dictionaries, inner ones first, then blocks, then the count of
 * dictionaries and last that of batches. What is read in the opposite order fits together. */
static void read_recording_tail(const tail *copy, const nock_input *input, nock_footer *footer,
                                nock_error *err) {
    uint32_t count = 0;
    int64_t at = footer->dictionaries.at;
    if (at && !nock_input_read(input, &count, 4, footer->start + at - 4, err)) return;
    if (!read_into(copy, input, copy->start, copy->end - copy->start, err)) return;
    footer->flat.data = tail_at(copy, footer->start);
    if (nock_within(at, count * (int64_t)sizeof(nock_block), footer->flat.size))
        footer->dictionaries.count = count;
    int64_t budget = copy->end - copy->start;
    for (int64_t i = footer->dictionaries.count - 1; i >= 0 && budget >= 0 && !err->code; i--) {
        nock_block block = nock_footer_block(footer, i);
        if (block.offset < copy->start) continue;
        reread_dictionary(copy, input, block, err);
        budget -= nock_max(nock_min(nock_block_end(block), copy->end) - block.offset, 1);
    }
}

static bool is_recording(const nock_footer *footer) {
    return footer->is_unfinished && footer->unfinished.is_recording;
}

/* Copies what a reader needs behind the end marker, unless that is only a footer that it has. */
static void copy_tail(nock_input *input, nock_footer *footer, tail *copy, nock_error *err) {
    nock_window window = nock_window_on(input);
    copy->start = nock_footer_tail(footer, &window, err);
    nock_window_close(&window);
    if (copy->start == footer->start && !footer->is_unfinished) return;
    copy->end = footer->is_unfinished ? footer->start + footer->flat.size : input->size;
    copy->allocation = nock_allocation_create(copy->end - copy->start + 8, err);
    if (!copy->allocation) return;
    if (is_recording(footer))
        read_recording_tail(copy, input, footer, err);
    else
        read_into(copy, input, copy->start, copy->end - copy->start, err);
}

/* Takes the last bytes, and with the same read most footers. */
static nock_last_bytes show_end(nock_window *window, nock_error *err) {
    nock_last_bytes last = {.size = window->input->size};
    int64_t shown = nock_min(last.size, FOOTER_GUESS), count = nock_min(shown, NOCK_LAST_BYTES);
    if (nock_window_show(window, last.size - shown, shown, err) == shown)
        memcpy(last.bytes + NOCK_LAST_BYTES - count, nock_window_at(window, last.size - count),
               (size_t)count);
    return last;
}

/* What a try has shown. Unless it is settled, its footer and its error mean nothing. */
typedef enum outcome {
    SETTLED,
    CHANGED,
    /* It failed, though the end is as it was. An append that was abandoned meanwhile leaves the
     * same end, and so may one that is tried again, so a failure counts only once it is repeated.
     */
    DOUBTFUL
} outcome;

static outcome try_file(nock_input *input, const nock_limits *limits, bool will_follow,
                        nock_footer *footer, tail *copy, nock_error *err) {
    nock_window window = nock_window_on(input);
    nock_last_bytes before = show_end(&window, err);
    if (nock_footer_find_through(window, 0, limits, footer, err) &&
        footer->file_end == input->size && !(will_follow && is_recording(footer)))
        copy_tail(input, footer, copy, err);
    if (nock_error_is_environment(err)) return SETTLED;
    if (!err->code && !footer->is_unfinished && footer->file_end == before.size)
        return nock_input_refresh(input, err) && input->size != before.size ? CHANGED : SETTLED;
    nock_error problem = {0};
    nock_last_bytes after = nock_last_bytes_refresh(input, &problem);
    if (problem.code) {
        *err = problem;
        return SETTLED;
    }
    if (!nock_last_bytes_are(&after, NOCK_MAGIC, NOCK_MAGIC_SIZE)) {
        /* nock's writers never leave a file without a trailer, so another try would find no more.
         */
        input->size = before.size;
        return footer->is_unfinished && footer->file_end == before.size ? CHANGED : SETTLED;
    }
    if (!is_same_file_end(before, &after)) return CHANGED;
    nock_unfinished record;
    bool missed_record = !footer->is_unfinished && nock_last_bytes_record(&after, 0, true, &record);
    return err->code || missed_record ? DOUBTFUL : SETTLED;
}

/* Whether the file holds the same bytes again. An abandoned append may have overwritten them and
 * put them back while they were copied. */
static bool is_true_copy(const tail *copy, nock_input *input, nock_error *err) {
    nock_window window = nock_window_on(input);
    bool is_same = true;
    for (int64_t at = copy->start; is_same && at < copy->end; at += COMPARED_AT_ONCE)
        is_same = nock_window_has(&window, at, (const char *)tail_at(copy, at),
                                  nock_min(copy->end - at, COMPARED_AT_ONCE), err);
    nock_window_close(&window);
    return is_same;
}

bool nock_committed_file(nock_input *input, const nock_limits *limits, bool will_follow,
                         nock_footer *footer, nock_error *err) {
    for (int tries = 0, doubts = 0; tries < MOST_TRIES; tries++) {
        tail copy = {0};
        outcome found = try_file(input, limits, will_follow, footer, &copy, err);
        if (found == SETTLED && !err->code && copy.allocation && !is_recording(footer) &&
            !is_true_copy(&copy, input, err) && !err->code)
            found = CHANGED;
        doubts = found == DOUBTFUL ? doubts + 1 : 0;
        bool is_settled = found == SETTLED || doubts == MOST_DOUBTS;
        if (is_settled && !err->code) {
            if (!copy.allocation) return true;
            nock_input_keep_tail(input, copy.allocation, copy.start, copy.end);
            footer->file_end = copy.end;
            return true;
        }
        nock_allocation_release(copy.allocation);
        nock_allocation_release(footer->allocation);
        footer->allocation = NULL;
        if (is_settled) return false;
        nock_error_clear(err);
    }
    return fail_restless(err);
}

static bool has_only_zeros_from(nock_input *input, int64_t offset, nock_error *err) {
    nock_window window = nock_window_on(input);
    bool only_zeros = nock_window_skip_zeros(&window, offset, err) == input->size;
    nock_window_close(&window);
    return only_zeros;
}

static nock_stream_end find_stream_end(nock_input *input, const nock_last_bytes *last,
                                       int64_t first, const nock_limits *limits, nock_error *err) {
    nock_stream_end end = {0};
    if (nock_last_bytes_are(last, NOCK_END_MARKER, 8)) {
        end.marker = input->size - 8;
    } else if ((end.is_unfinished = nock_last_bytes_record(last, 0, false, &end.unfinished))) {
        nock_walk walk =
            nock_walk_messages(input, nock_max(first, end.unfinished.synced), limits, err);
        if (walk.has_end_marker) end.marker = walk.end;
        end.seems_torn = end.unfinished.is_recording && walk.lacks_checksum;
    } else if (input->may_change && nock_last_bytes_are(last, nock_zeros, 8)) {
        nock_walk walk = nock_walk_messages(input, first, limits, err);
        if (walk.has_end_marker && has_only_zeros_from(input, walk.end + 8, err))
            end.marker = walk.end;
    }
    return end;
}

/* Whether a writer has changed the end in a way that makes what was found worthless. */
static bool has_stream_changed(nock_input *input, const nock_last_bytes *before,
                               const nock_stream_end *end, nock_error *err) {
    /* The messages that follow from a record are committed. One without a checksum may not be torn,
     * though, but that of a later append. */
    if (!input->may_change || (end->marker && end->is_unfinished && !end->seems_torn)) return false;
    if (end->marker) return nock_input_refresh(input, err) && input->size != before->size;
    nock_unfinished record;
    nock_last_bytes after = nock_last_bytes_refresh(input, err);
    bool is_closed = nock_last_bytes_are(&after, NOCK_END_MARKER, 8) ||
                     nock_last_bytes_record(&after, 0, false, &record);
    /* A stream that another library is still writing is read as far as it had come. */
    if (!is_closed) input->size = before->size;
    return is_closed && (after.size != before->size ||
                         !nock_last_bytes_are(&after, before->bytes, NOCK_LAST_BYTES));
}

nock_stream_end nock_committed_stream(nock_input *input, int64_t first, const nock_limits *limits,
                                      nock_error *err) {
    for (int tries = 0; tries < MOST_TRIES && !err->code; tries++) {
        nock_last_bytes last = nock_last_bytes_read(input, err);
        nock_stream_end end = find_stream_end(input, &last, first, limits, err);
        if (has_stream_changed(input, &last, &end, err)) continue;
        if (end.marker && input->may_change) input->size = end.marker + 8;
        return end;
    }
    fail_restless(err);
    return (nock_stream_end){0};
}

int64_t nock_find_record(nock_window *window, int64_t start, int64_t from, nock_unfinished *record,
                         nock_error *err) {
    enum { SIZE = sizeof *record, MARK = sizeof record->mark };
    /* Each step brings into view the next mark and what lies before it, as far back as `from`. */
    for (int64_t at = from;;) {
        int64_t back = nock_max(from, at - (SIZE - MARK));
        if (nock_window_show(window, back, at + MARK - back, err) < at + MARK - back) return 0;
        int64_t to = window->end - MARK + 1;
        at = nock_window_find(window, at, to, (nock_bytes){NOCK_UNFINISHED_MARK, MARK}, err);
        if (at == to) continue;
        uint8_t bytes[SIZE] = {0};
        int64_t end = at++ + MARK, seen = nock_min(SIZE, end - back);
        memcpy(bytes + SIZE - seen, nock_window_at(window, end - seen), (size_t)seen);
        if (nock_unfinished_parse(bytes, end - SIZE - start, record)) return end;
    }
}
