#include "ipc/wire/decoder.h"

#include "check/validate.h"
#include "ipc/wire/loader.h"

/* Buffers may overlap in the body. Up to this many bytes of them are never refused for it. */
enum { FREE_OVERLAP = 64 << 20 };

bool nock_stored_apply_prefix(const nock_decoding *decoding, int64_t entry, nock_stored *stored,
                              nock_error *err) {
    const nock_message *message = &decoding->message;
    if (stored->size < 8)
        return nock_fail(err, NOCK_INVALID, "a compressed buffer of %lld bytes lacks its length",
                         (long long)stored->size);
    int64_t raw = decoding->body ? nock_load_int64(decoding->body + stored->offset, 0)
                                 : NOCK_ITEMS(int64_t, decoding->prefixes)[entry];
    int64_t size = stored->size - 8;
    /* A length of -1 marks bytes that are stored as they are. Frames behind a length of 0 are
     * decompressed too, in case it is the length that is wrong. */
    *stored = (nock_stored){stored->offset + 8, size, raw == -1 ? size : raw, raw != -1 && size};
    if (raw >= -1 && raw <= nock_codec_most_raw(message->compression, size)) return true;
    return nock_fail(err, NOCK_INVALID,
                     "a buffer says it has %lld bytes, which %lld bytes of %s cannot hold",
                     (long long)raw, (long long)size, nock_compression_name(message->compression));
}

bool nock_decoding_measure(const nock_decoding *decoding, nock_extent entries, int64_t *stored,
                           int64_t *raw, nock_error *err) {
    int64_t stored_sum = *stored, raw_sum = *raw;
    for (int64_t i = entries.start; i < entries.start + entries.count; i++) {
        nock_stored buffer;
        if (!nock_stored_at(decoding, i, &buffer, err)) return false;
        stored_sum = nock_sum(stored_sum, buffer.size);
        raw_sum = nock_sum(raw_sum, buffer.raw_size);
    }
    *stored = stored_sum;
    *raw = raw_sum;
    return true;
}

static int64_t buffer_index(const nock_decoding *decoding, const nock_list_counts *at) {
    return at->buffers + (decoding->message.version == NOCK_V4 ? at->v4_bitmaps : 0) +
           (at->views ? NOCK_ITEMS(int64_t, decoding->variadic_before)[at->views] : 0);
}

nock_extent nock_decoding_buffers(const nock_decoding *decoding, int64_t column) {
    int64_t first = buffer_index(decoding, &decoding->plan->columns[column].first);
    return (nock_extent){first,
                         buffer_index(decoding, &decoding->plan->columns[column].end) - first};
}

static bool count_variadic(nock_decoding *decoding, nock_error *err) {
    const nock_message *message = &decoding->message;
    int64_t views = decoding->plan->total.views;
    if (message->variadic_counts.count < views)
        return nock_fail(err, NOCK_INVALID,
                         "it counts the data buffers of %lld views, but the schema has %lld",
                         (long long)message->variadic_counts.count, (long long)views);
    decoding->variadic_before.size = 0;
    int64_t *before = nock_vector_extend(&decoding->variadic_before, (views + 1) * 8, err);
    if (!before) return false;
    before[0] = 0;
    for (int64_t i = 0; i < views; i++) {
        int64_t count = nock_load_int64(message->flat.data + message->variadic_counts.at, i);
        if (!nock_within(before[i], count, message->buffers.count))
            return nock_fail(err, NOCK_INVALID,
                             "a view has %lld data buffers, but the batch has %lld in all",
                             (long long)count, (long long)message->buffers.count);
        before[i + 1] = before[i] + count;
    }
    return true;
}

bool nock_decoding_check(nock_decoding *decoding, nock_error *err) {
    const nock_message *message = &decoding->message;
    const nock_plan *plan = decoding->plan;
    if (plan->total.views && !count_variadic(decoding, err)) return false;
    int64_t buffers = buffer_index(decoding, &plan->total);
    return (message->nodes.count == plan->total.nodes && message->buffers.count >= buffers) ||
           nock_fail(err, NOCK_INVALID,
                     "it has %lld nodes and %lld buffers, but the schema takes %lld and %lld",
                     (long long)message->nodes.count, (long long)message->buffers.count,
                     (long long)plan->total.nodes, (long long)buffers);
}

/* The format wants each buffer at a multiple of 8 in the body. Other buffers are read by copying,
 * so only strict validation refuses them. */
static bool check_alignment(const nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    for (int64_t column = 0; column < plan->count; column++) {
        nock_path path = {NULL, &plan->schema->type->fields[column]};
        nock_extent entries = nock_decoding_buffers(decoding, column);
        for (int64_t i = entries.start; i < entries.start + entries.count; i++) {
            nock_stored stored;
            if (!nock_stored_as_listed(&decoding->message, i, &stored, err)) return false;
            if (stored.size && stored.offset % 8)
                return nock_fail_at(err, NOCK_INVALID, plan->is_dictionary ? NULL : &path, -1,
                                    "buffer %lld is not aligned to 8 bytes: it starts at byte "
                                    "%lld of the body",
                                    (long long)i, (long long)stored.offset);
        }
    }
    return true;
}

/* Sets `raw_bytes`, and refuses buffers that would take far more memory than the body. */
static bool check_sizes(nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    const nock_message *message = &decoding->message;
    int64_t stored = 0, *raw = &decoding->raw_bytes, limit = decoding->decoder->limits.batch_bytes;
    /* A small body stays within every limit however its buffers overlap. */
    *raw = message->body_size;
    if (plan->is_whole && !message->is_compressed &&
        nock_product(*raw, message->buffers.count) <= nock_min(FREE_OVERLAP, limit))
        return true;
    *raw = 0;
    if (plan->is_whole) {
        nock_extent all = {0, buffer_index(decoding, &plan->total)};
        if (!nock_decoding_measure(decoding, all, &stored, raw, err)) return false;
    }
    for (int64_t i = 0; !plan->is_whole && i < plan->count; i++)
        if (!nock_decoding_measure(decoding, nock_decoding_buffers(decoding, i), &stored, raw, err))
            return false;
    if (stored > FREE_OVERLAP && stored / 16 > message->body_size)
        return nock_fail(err, NOCK_LIMIT, "its buffers overlap, making %lld bytes out of %lld",
                         (long long)stored, (long long)message->body_size);
    if (*raw > limit && (message->is_compressed || stored > message->body_size))
        return nock_fail(err, NOCK_LIMIT_BATCH_BYTES,
                         "it would unpack to %lld bytes, more than %lld (limit: batch_bytes)",
                         (long long)*raw, (long long)limit);
    return true;
}

static bool allocate_batch(nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    const nock_message *message = &decoding->message;
    const nock_limits *limits = &decoding->decoder->limits;
    int64_t room = nock_arena_room(0, plan->count);
    if (!decoding->is_split) {
        const nock_type *type = plan->schema->type;
        room = nock_arena_room(type->node_count,
                               1 + nock_min(decoding->decoder->ids.count, type->node_count));
        if (message->is_compressed || !decoding->lender)
            room += nock_max(decoding->raw_bytes, plan->is_whole ? message->body_size : 0) +
                    16 * type->buffer_count;
    }
    nock_batch *batch = decoding->batch =
        nock_batch_new(plan->schema, decoding->keep.count, room, err);
    if (!batch) return false;
    if (decoding->is_split)
        memset((void *)batch->rows.children, 0, (size_t)plan->count * sizeof(void *));
    if (!plan->count) nock_check_expansion(&batch->rows, limits, NULL, err);
    if (message->metadata.count) {
        nock_vector pairs = {0};
        nock_metadata metadata =
            nock_pairs_decode(message->flat, message->metadata, limits, &pairs, err);
        nock_batch_set_metadata(batch, metadata, err);
        nock_vector_free(&pairs);
    }
    return !err->code;
}

bool nock_decoding_start(nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    if (decoding->decoder->validation == NOCK_VALIDATE_STRICT && !check_alignment(decoding, err))
        return false;
    if (!check_sizes(decoding, err)) return false;
    bool drops_rows = decoding->keep.count < decoding->message.rows;
    decoding->is_split =
        plan->count && (drops_rows ? decoding->raw_bytes > NOCK_SMALL_BATCH
                                   : !nock_batch_is_small(plan, decoding->raw_bytes));
    decoding->tasks = decoding->is_split ? plan->count : 1;
    return allocate_batch(decoding, err);
}

nock_column_task nock_decoding_begin_task(nock_decoding *decoding, int64_t task, nock_error *err) {
    const nock_array *rows = &decoding->batch->rows;
    if (!decoding->is_split) return (nock_column_task){{0, decoding->plan->count}, rows->arena};
    const nock_type *type = rows->type->fields[task].type;
    nock_arena *arena =
        nock_arena_new(nock_arena_room(type->node_count, 2 + type->buffer_count), err);
    if (arena) nock_arena_hold(arena, &type->owner, err);
    return (nock_column_task){{task, 1}, arena};
}

void nock_decoding_end_task(nock_decoding *decoding, nock_column_task task, const nock_error *err) {
    if (!decoding->is_split || !err->code) return;
    decoding->batch->rows.children[task.columns.start] = NULL;
    nock_arena_drop(task.arena);
}

void nock_decoding_task(nock_decoding *decoding, int64_t task, nock_error *err) {
    nock_column_task work = nock_decoding_begin_task(decoding, task, err);
    if (!err->code) nock_load_columns(decoding, work.columns, NULL, work.arena, err);
    nock_decoding_end_task(decoding, work, err);
}

/* Hands the arenas of split columns over to the batch, which has the room to hold them. */
static nock_batch *take_batch(nock_decoding *decoding) {
    nock_batch *batch = decoding->batch;
    decoding->batch = NULL;
    nock_error cannot_fail;
    cannot_fail.code = NOCK_OK;
    for (int64_t i = 0; batch && decoding->is_split && i < decoding->plan->count; i++)
        if (batch->rows.children[i])
            nock_arena_adopt(batch->rows.arena, &batch->rows.children[i]->arena->owner,
                             &cannot_fail);
    return batch;
}

/* Drops what the decoding holds of its message. */
static void clear(nock_decoding *decoding) {
    if (decoding->batch) nock_batch_release(take_batch(decoding));
    nock_owner_release(decoding->holder);
    decoding->holder = NULL;
    nock_allocation_release(decoding->fetched);
    decoding->fetched = NULL;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(void *, decoding->dictionaries); i++)
        nock_array_release(NOCK_ITEMS(const nock_array *, decoding->dictionaries)[i]);
    decoding->dictionaries.size = 0;
}

nock_batch *nock_decoding_finish(nock_decoding *decoding, nock_error *err) {
    nock_batch *batch = err->code ? NULL : take_batch(decoding);
    clear(decoding);
    return batch;
}

void nock_decoding_free(nock_decoding *decoding) {
    clear(decoding);
    nock_vector_free(&decoding->dictionaries);
    nock_vector_free(&decoding->prefixes);
    nock_vector_free(&decoding->ranges);
    nock_vector_free(&decoding->variadic_before);
}
