#include "ipc/repair/append_point.h"
#include "ipc/read/identify.h"

#include "ipc/wire/checksum.h"

/* Where the messages behind the leading schema start, or 0 if there is none that fits. A footer's
 * metadata must stand there too, or a kill would lose it. */
static int64_t pass_schema(nock_probe *probe, bool has_metadata, nock_append_point *found,
                           nock_error *err) {
    int64_t at = found->is_file ? nock_window_skip_zeros(&probe->window, 8, err) : 0;
    nock_message message;
    if (!nock_probe_at(probe, at, &message, err) || message.kind != NOCK_KIND_SCHEMA ||
        !nock_probe_schema(probe, &message, err))
        return 0;
    found->needs_rewrite |= message.version != NOCK_V5 || message.prefix_size != 8 ||
                            nock_message_end(&message) % 8 ||
                            (has_metadata && !message.metadata.count);
    return nock_message_end(&message);
}

/* Whether the listed messages follow each other from `at` on, none of the dictionaries behind the
 * last batch. With `copies` behind the end marker, the gaps are the dictionaries that they repeat.
 */
static bool is_plain_stream(const nock_append_point *found, int64_t at, bool copies) {
    const nock_block *batches = NOCK_ITEMS(nock_block, found->batches);
    int64_t count = NOCK_ITEM_COUNT(nock_block, found->batches), listed = at;
    for (int64_t i = 0; i < count; at = nock_block_end(batches[i++])) {
        if (batches[i].offset < at) return false;
        listed += nock_block_end(batches[i]) - batches[i].offset;
    }
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_block, found->dictionaries); i++) {
        nock_block block = NOCK_ITEMS(nock_block, found->dictionaries)[i];
        if (block.offset < found->cut)
            listed = nock_sum(listed, nock_block_end(block) - block.offset);
        else if (!copies)
            return false;
    }
    return found->cut % 8 == 0 && (copies || listed == found->cut);
}

static void find_by_footer(nock_probe *probe, const nock_footer *footer, nock_append_point *found,
                           nock_error *err) {
    if (!nock_ipc_reader_meet_schema(probe->reader, footer->flat, footer->schema, footer->metadata,
                                     err))
        return;
    int64_t first = pass_schema(probe, footer->metadata.count, found, err), last_dictionary = 0;
    found->cut = first;
    for (int64_t i = 0; i < nock_footer_count(footer); i++) {
        nock_block block = nock_footer_block(footer, i);
        bool is_batch = i >= footer->dictionaries.count;
        if (block.header_size < 8 || block.body_size < 0 || block.offset < 8 ||
            nock_block_end(block) > footer->start) {
            nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
            return;
        }
        nock_vector_append(is_batch ? &found->batches : &found->dictionaries, &block, sizeof block,
                           err);
        if (is_batch)
            found->cut = nock_block_end(block);
        else
            last_dictionary = nock_max(last_dictionary, block.offset);
    }
    bool is_marked = nock_window_has(&probe->window, found->cut, NOCK_END_MARKER, 8, err);
    found->needs_rewrite |=
        !first || footer->file_end != probe->size || (!is_marked && found->cut != footer->start) ||
        !is_plain_stream(found, first, is_marked && last_dictionary > found->cut);
}

static bool refuse_damage(int64_t at, nock_error *err) {
    return nock_fail(err, NOCK_INVALID,
                     "it is damaged at byte %lld, which is not its end" NOCK_RECOVER_HINT,
                     (long long)at);
}

/* Whether the bytes at the cut are what a crash leaves, with nothing whole behind them. */
static bool is_torn_tail(nock_probe *probe, const nock_append_point *found, bool is_sealed,
                         nock_error *err) {
    nock_message message = {0};
    nock_window *window = &probe->window;
    nock_probe_at(probe, found->cut, &message, err);
    bool has_header = nock_probe_is_cut_short(probe, &message);
    /* The values of a recording may be Arrow themselves, so only its own kind counts behind them.
     */
    nock_checksum seal;
    if (has_header && nock_message_checksum(&message, &seal)) {
        int64_t at = found->cut;
        do at = nock_probe_search(probe, at + 1, probe->size, false, err);
        while (at < probe->size && !nock_probe_starts_part(probe, at, err));
        return at == probe->size;
    }
    int64_t header_end = found->cut + nock_max(message.header_size, 8);
    bool runs_out =
        probe->cause.code == NOCK_TRUNCATED || is_sealed ||
        nock_window_skip_zeros(window, nock_min(header_end - 1, probe->size), err) == probe->size;
    bool was_closed =
        !has_header &&
        (found->is_file ? nock_window_has(window, probe->size - 6, NOCK_MAGIC, 6, err)
                        : nock_window_has(window, probe->size - 8, NOCK_END_MARKER, 8, err));
    return runs_out && !was_closed &&
           nock_probe_search(probe, found->cut + 1, probe->size, true, err) == probe->size;
}

/* Moves the cut back before the last messages if their bytes did not all reach the storage. */
static void drop_torn(nock_probe *probe, nock_append_point *found, int64_t from, bool is_sealed,
                      nock_error *err) {
    int64_t torn = -1;
    nock_message message;
    for (int64_t at = from; at < found->cut && nock_probe_at(probe, at, &message, err);
         at = nock_message_end(&message)) {
        if (message.kind == NOCK_KIND_SCHEMA) continue;
        bool is_torn = nock_probe_is_torn(probe, at, err);
        if (is_torn && !is_sealed)
            nock_fail(err, NOCK_TRUNCATED,
                      "zeros may have taken the place of its last values" NOCK_RECOVER_HINT);
        if (!is_torn && torn >= 0) refuse_damage(torn, err);
        if (is_torn && torn < 0) torn = at;
    }
    if (torn >= 0) found->cut = torn;
    nock_vector *lists[] = {&found->dictionaries, &found->batches};
    for (int i = 0; i < 2; i++)
        while (
            lists[i]->size &&
            NOCK_ITEMS(nock_block, *lists[i])[NOCK_ITEM_COUNT(nock_block, *lists[i]) - 1].offset >=
                found->cut)
            lists[i]->size -= sizeof(nock_block);
}

static void find_by_walking(nock_probe *probe, nock_append_point *found, nock_error *err) {
    int64_t first = found->cut = pass_schema(probe, false, found, err), doubtful = first;
    if (!first) {
        nock_fail(err, probe->cause.code ? probe->cause.code : NOCK_INVALID, "%s" NOCK_RECOVER_HINT,
                  found->is_file ? "it has neither a footer nor a whole schema at its start"
                                 : "it does not start with a whole schema");
        return;
    }
    nock_message message;
    nock_checksum seal;
    bool is_there, is_sealed = false;
    while ((is_there = nock_probe_at(probe, found->cut, &message, err)) &&
           (message.kind == NOCK_KIND_BATCH || message.kind == NOCK_KIND_DICTIONARY)) {
        nock_block block = {message.offset, (int32_t)message.header_size, 0, message.body_size};
        nock_vector_append(message.kind == NOCK_KIND_BATCH ? &found->batches : &found->dictionaries,
                           &block, sizeof block, err);
        is_sealed = nock_message_checksum(&message, &seal);
        doubtful = is_sealed && seal.synced >= first ? nock_min(seal.synced, message.offset)
                                                     : message.offset;
        found->cut = nock_message_end(&message);
    }
    if (found->needs_rewrite || err->code) return;
    if (is_there) {
        int64_t behind = message.kind == NOCK_KIND_END_MARKER ? found->cut + 8 : found->cut;
        if (!found->is_file)
            found->needs_rewrite =
                nock_window_skip_zeros(&probe->window, behind, err) < probe->size;
        else if (nock_probe_search(probe, behind, probe->size, false, err) < probe->size)
            refuse_damage(behind, err);
        else
            found->torn_bytes = probe->size - behind;
        return;
    }
    if (found->cut < probe->size && !is_torn_tail(probe, found, is_sealed, err))
        refuse_damage(found->cut, err);
    drop_torn(probe, found, doubtful, is_sealed, err);
    found->torn_bytes = probe->size - found->cut;
}

/* Returns false if the file has no footer. */
static bool try_footer(nock_probe *probe, nock_append_point *found, nock_error *err) {
    nock_footer footer;
    nock_error problem = {0};
    bool is_there =
        nock_footer_find(probe->window.input, 0, &probe->reader->decoder.limits, &footer, &problem);
    if (nock_error_is_environment(&problem) || problem.code == NOCK_LIMIT ||
        problem.code == NOCK_UNSUPPORTED)
        *err = problem;
    if (is_there) {
        found->batches.size = found->dictionaries.size = 0;
        find_by_footer(probe, &footer, found, err);
    }
    nock_allocation_release(footer.allocation);
    return is_there || err->code;
}

bool nock_append_point_find(nock_probe *probe, nock_append_point *found, nock_error *err) {
    if (!nock_identify(&probe->window, err)) return false;
    found->is_file = nock_window_has(&probe->window, 0, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
    /* Without the magic at its end a file is mostly torn, and a search for a footer reads all of
     * it. */
    bool is_closed =
        found->is_file && nock_window_has(&probe->window, probe->size - NOCK_MAGIC_SIZE, NOCK_MAGIC,
                                          NOCK_MAGIC_SIZE, err);
    if (err->code || (is_closed && try_footer(probe, found, err))) return !err->code;
    nock_error problem = {0};
    find_by_walking(probe, found, &problem);
    bool may_be_glued = problem.code == NOCK_INVALID && found->is_file && !is_closed;
    if (problem.code && !(may_be_glued && try_footer(probe, found, err))) *err = problem;
    return !err->code;
}
