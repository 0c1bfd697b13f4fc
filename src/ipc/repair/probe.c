#include "ipc/repair/probe.h"

#include "ipc/read/committed.h"
#include "ipc/read/last_bytes.h"

enum {
    AHEAD = 4096,
    FREE_EFFORT = 64 << 20,
    TELLING_ZEROS = 16,
    SECTOR = 512,
    SEARCH_STEP = 1 << 20
};

nock_probe nock_probe_on(nock_ipc_reader *reader) {
    nock_input *input = &reader->input;
    nock_probe probe = {
        reader, nock_window_on(input), input->size, FREE_EFFORT + 8 * input->size, {0}};
    probe.window.ahead = AHEAD;
    return probe;
}

/* Returns whether the last look succeeded, and hands a failure of the system on to `err`. */
static bool look_succeeded(const nock_probe *probe, nock_error *err) {
    if (nock_error_is_environment(&probe->cause) && !err->code) *err = probe->cause;
    return !probe->cause.code;
}

bool nock_probe_at(nock_probe *probe, int64_t offset, nock_message *message, nock_error *err) {
    nock_error *cause = &probe->cause;
    nock_error_clear(cause);
    if (err->code) return false;
    if (nock_message_read(&probe->window, offset, &probe->reader->decoder.limits, message, cause)) {
        bool is_zeros = message->kind == NOCK_KIND_END_MARKER && message->prefix_size == 4;
        if (message->kind == NOCK_KIND_NOTHING || is_zeros ||
            (message->kind == NOCK_KIND_MAGIC &&
             !nock_window_has(&probe->window, offset, NOCK_MAGIC, 8, cause)))
            nock_fail(cause, NOCK_TRUNCATED, "no message starts at byte %lld", (long long)offset);
    }
    return look_succeeded(probe, err);
}

bool nock_probe_schema(nock_probe *probe, const nock_message *message, nock_error *err) {
    nock_error_clear(&probe->cause);
    nock_ipc_reader_meet_schema(probe->reader, message->flat, message->schema, message->metadata,
                                &probe->cause);
    return look_succeeded(probe, err);
}

/* Runs of ones are common in data, so the size and the root link are judged before any parsing. */
static bool may_start(nock_probe *probe, int64_t at, nock_error *err) {
    if (nock_window_show(&probe->window, at, 12, err) < 12) return false;
    const uint8_t *bytes = nock_window_at(&probe->window, at);
    int64_t size = nock_load_int32(bytes, 1), root = nock_load_int32(bytes, 2);
    if (size % 8 || root % 4 || root < 4 || root > 64 || root >= size || size > probe->size - at)
        return false;
    probe->effort -= size;
    return probe->effort > 0;
}

static int64_t search_messages(nock_probe *probe, int64_t from, int64_t to, bool any,
                               nock_error *err) {
    const nock_schema *schema = probe->reader->head.stored;
    nock_bytes marker = {NOCK_CONTINUATION, 4};
    for (; (from = nock_window_find(&probe->window, from, to, marker, err)) < to; from++) {
        nock_message message;
        if (!may_start(probe, from, err) || !nock_probe_at(probe, from, &message, err)) continue;
        if (message.kind == NOCK_KIND_SCHEMA) break;
        if (any && schema &&
            (message.kind == NOCK_KIND_DICTIONARY ||
             message.nodes.count == schema->type->node_count - 1))
            break;
    }
    return from;
}

int64_t nock_probe_search(nock_probe *probe, int64_t from, int64_t to, bool any, nock_error *err) {
    nock_bytes magic = {NOCK_MAGIC, 8};
    /* The steps grow, so that neither of the two searches runs far past what the other finds. */
    for (int64_t step = AHEAD; from < to && !err->code; step = nock_min(2 * step, SEARCH_STEP)) {
        int64_t stop = nock_min(to, from + step);
        from = search_messages(probe, from,
                               nock_window_find(&probe->window, from, stop, magic, err), any, err);
        if (from < stop) return from;
    }
    return to;
}

bool nock_probe_is_cut_short(const nock_probe *probe, const nock_message *message) {
    if (probe->cause.code != NOCK_TRUNCATED || message->body_size <= 0) return false;
    if (!message->buffers.count) return true;
    const uint8_t *last =
        message->flat.data + message->buffers.at + 16 * (message->buffers.count - 1);
    return nock_sum(nock_sum(nock_load_int64(last, 0), nock_load_int64(last, 1)), 64) >=
           message->body_size;
}

static bool is_our_schema(nock_probe *probe, int64_t at, nock_error *err) {
    nock_message message;
    return nock_probe_at(probe, at, &message, err) && message.kind == NOCK_KIND_SCHEMA &&
           nock_probe_schema(probe, &message, err);
}

bool nock_probe_starts_part(nock_probe *probe, int64_t offset, nock_error *err) {
    return probe->reader->head.stored &&
           (is_our_schema(probe, offset, err) || is_our_schema(probe, offset + 8, err));
}

bool nock_probe_is_torn(nock_probe *probe, int64_t offset, nock_error *err) {
    nock_message message;
    nock_checksum checksum;
    if (!nock_probe_at(probe, offset, &message, err)) return true;
    if (nock_message_checksum(&message, &checksum))
        return !nock_checksum_holds(&probe->window, &message, &checksum, err);
    int64_t end = nock_message_end(&message), from = 0, to = 0;
    for (int64_t i = 0; i < message.buffers.count; i++) {
        const uint8_t *entry = message.flat.data + message.buffers.at + 16 * i;
        int64_t start = nock_load_int64(entry, 0), size = nock_load_int64(entry, 1);
        if (size <= 0 || !nock_within(start, size, message.body_size) || start + size <= to)
            continue;
        to = start + size;
        from = nock_max(start, to - TELLING_ZEROS);
    }
    if (end == probe->size || !message.body_size) return false;
    int64_t body = nock_message_body(&message);
    return nock_window_skip_zeros(&probe->window, nock_max(body + from, (body + to - 1) & -SECTOR),
                                  err) >= nock_min(end + 4, probe->size);
}

bool nock_probe_last_record(nock_probe *probe, int64_t start, bool is_file, nock_unfinished *record,
                            nock_error *err) {
    nock_last_bytes last = nock_last_bytes_read(&probe->reader->input, err);
    if (!err->code && nock_last_bytes_record(&last, start, is_file, record)) return true;
    *record = (nock_unfinished){0};
    return false;
}

int64_t nock_probe_skip_room(nock_probe *probe, int64_t start, bool is_file, int64_t from,
                             nock_error *err) {
    nock_unfinished record;
    if (nock_probe_last_record(probe, start, is_file, &record, err)) return probe->size;
    probe->effort -= probe->size - from;
    /* The room may still hold earlier records. */
    for (int64_t end;
         probe->effort > 0 && (end = nock_find_record(&probe->window, start, from, &record, err));)
        from = nock_min(end + (is_file ? NOCK_TRAILER_SIZE : 0), probe->size);
    return from;
}
