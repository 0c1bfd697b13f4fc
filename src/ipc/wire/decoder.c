/* What happens to a message as a whole: measuring it, and dividing it into tasks. */
#include "ipc/wire/decoder.h"
#include "check/validate.h"
#include "ipc/read/messages.h"

enum {
    SMALL_BATCH = 256 << 10,  /* read at once, and decoded as one task in one arena */
    SMALL_COLUMN = 2 << 10,   /* the same for any number of columns of this size */
    WORTH_LENDING = 64 << 10, /* a smaller body is copied, so as not to keep its window alive */
    FREE_OVERLAP = 64 << 20
};

bool nock_stored_unwrap(const nock_decoding *decoding, nock_stored *stored, nock_error *err) {
    const nock_message *message = &decoding->message;
    if (stored->size < 8)
        return nock_fail(err, NOCK_INVALID, "a compressed buffer of %lld bytes lacks its length",
                         (long long)stored->size);
    int64_t raw = 0;
    if (decoding->body)
        raw = nock_load_int64(decoding->body + stored->offset, 0);
    else if (!nock_input_read(decoding->decoder->input, &raw, 8,
                              nock_message_body(message) + stored->offset, err))
        return false;
    int64_t size = stored->size - 8;
    /* A length of 0 before a frame is decompressed too, in case it is the length that is wrong. */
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

static bool is_cut(const nock_decoding *decoding) {
    return decoding->keep.count < decoding->message.rows;
}

static bool is_small(const nock_plan *plan, int64_t bytes) {
    return bytes <= SMALL_BATCH || bytes <= plan->count * SMALL_COLUMN;
}

bool nock_decoding_locate(nock_decoding *decoding, nock_window *window, nock_error *err) {
    nock_message *message = &decoding->message;
    const nock_plan *plan = decoding->plan;
    const nock_input *input = window->input;
    if (plan->total.views && !count_variadic(decoding, err)) return false;
    int64_t buffers = buffer_index(decoding, &plan->total);
    if (message->nodes.count != plan->total.nodes || message->buffers.count < buffers)
        return nock_fail(err, NOCK_INVALID,
                         "it has %lld nodes and %lld buffers, but the schema takes %lld and %lld",
                         (long long)message->nodes.count, (long long)message->buffers.count,
                         (long long)plan->total.nodes, (long long)buffers);
    decoding->body = NULL;
    decoding->lender = NULL;
    if (nock_message_end(message) > window->end && input->size >= 0 &&
        !(plan->is_whole ? is_small(plan, message->body_size) : message->body_size <= SMALL_COLUMN))
        return true;
    if (!nock_message_show_body(window, message, err)) return false;
    decoding->body = nock_window_at(window, nock_message_body(message));
    if (input->lends)
        decoding->lender = window->allocation ? &window->allocation->owner : input->keeper;
    else if (window->allocation && plan->is_whole && message->body_size >= WORTH_LENDING)
        decoding->lender = &window->allocation->owner;
    return true;
}

static bool weigh(nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    const nock_message *message = &decoding->message;
    int64_t stored = 0, *raw = &decoding->weight, limit = decoding->decoder->limits.batch_bytes;
    /* However the buffers of so small a body overlap, they pass no limit. */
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
        return nock_fail(err, NOCK_LIMIT,
                         "it would unpack to %lld bytes, more than %lld (limit: batch_bytes)",
                         (long long)*raw, (long long)limit);
    return true;
}

void nock_decoding_task(void *context, int64_t task, nock_error *err) {
    nock_decoding *decoding = context;
    nock_array *rows = &decoding->batch->rows;

    if (!decoding->is_split) {
        nock_load_columns(decoding, 0, decoding->plan->count, rows->arena, err);
    } else {
        const nock_type *type = rows->type->fields[task].type;
        nock_arena *arena =
            nock_arena_new(nock_arena_room(type->node_count, 2 + type->buffer_count), err);
        if (!arena || !nock_arena_hold(arena, &type->owner, err) ||
            !nock_load_columns(decoding, task, task + 1, arena, err)) {
            rows->children[task] = NULL;
            nock_arena_drop(arena);
        }
    }
}

static bool start_batch(nock_decoding *decoding, nock_error *err) {
    const nock_plan *plan = decoding->plan;
    const nock_message *message = &decoding->message;
    const nock_limits *limits = &decoding->decoder->limits;
    int64_t room = nock_arena_room(0, plan->count);
    if (!decoding->is_split) {
        const nock_type *type = plan->schema->type;
        room = nock_arena_room(type->node_count,
                               1 + nock_min(decoding->decoder->ids.count, type->node_count));
        if (message->is_compressed || !decoding->lender)
            room += nock_max(decoding->weight, plan->is_whole ? message->body_size : 0) +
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

bool nock_decoding_prepare(nock_decoding *decoding, nock_window *window, nock_error *err) {
    if (!nock_decoding_locate(decoding, window, err) || !weigh(decoding, err)) return false;
    decoding->is_split =
        decoding->plan->count && (!is_small(decoding->plan, decoding->weight) ||
                                  (is_cut(decoding) && decoding->weight > SMALL_BATCH));
    decoding->held = (nock_allocation *)nock_owner_retain((nock_owner *)window->allocation);
    decoding->tasks = decoding->is_split ? decoding->plan->count : 1;
    return start_batch(decoding, err);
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

nock_batch *nock_decoding_finish(nock_decoding *decoding, nock_error *err) {
    nock_batch *batch = err->code ? NULL : take_batch(decoding);
    nock_decoding_clear(decoding);
    return batch;
}

nock_batch *nock_decode(nock_decoding *decoding, nock_window *window, nock_error *err) {
    if (nock_decoding_prepare(decoding, window, err))
        nock_parallel_for(&decoding->decoder->task_group, decoding->tasks, nock_decoding_task,
                          decoding, err);
    return nock_decoding_finish(decoding, err);
}

void nock_decoding_clear(nock_decoding *decoding) {
    if (decoding->batch) nock_batch_release(take_batch(decoding));
    nock_allocation_release(decoding->held);
    decoding->held = NULL;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(void *, decoding->dictionaries); i++)
        nock_array_release(NOCK_ITEMS(const nock_array *, decoding->dictionaries)[i]);
    decoding->dictionaries.size = 0;
}

void nock_decoding_free(nock_decoding *decoding) {
    nock_decoding_clear(decoding);
    nock_vector_free(&decoding->dictionaries);
    nock_vector_free(&decoding->variadic_before);
}
