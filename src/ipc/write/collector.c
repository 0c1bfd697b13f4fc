#include "ipc/write/collector.h"

enum { PREFIX = 8, USUAL_ROOM = 768 };

typedef struct collected {
    nock_ipc_messages messages;
    nock_arena *arena; /* that it lies in */
} collected;

static void add_piece(nock_collector *collector, const void *data, int64_t size, nock_error *err) {
    if (size)
        nock_vector_append(&collector->pieces, &(nock_bytes){data, size}, sizeof(nock_bytes), err);
}

bool nock_collector_add(nock_collector *collector, nock_ipc_kind kind, const void *header,
                        int64_t size, nock_error *err) {
    if (!collector->arena) collector->arena = nock_arena_new(USUAL_ROOM + 3 * size, err);
    char *copy = err->code ? NULL : nock_arena_alloc(collector->arena, size, err);
    if (!copy) return false;
    add_piece(collector, memcpy(copy, header, (size_t)size), size, err);
    nock_ipc_message message = {.kind = kind, .header = {copy + PREFIX, size - PREFIX}};
    return nock_vector_append(&collector->messages, &message, sizeof message, err) && !err->code;
}

bool nock_collector_add_body(nock_collector *collector, const nock_array *array,
                             nock_body_part *const *parts, int64_t count, nock_error *err) {
    if (err->code || !nock_arena_hold(collector->arena, &array->arena->owner, err)) return false;
    int64_t before = NOCK_ITEM_COUNT(nock_bytes, collector->pieces), size = 0;
    for (int64_t i = 0; i < count; i++) {
        nock_body_part *part = parts[i];
        if (part->scratch) nock_arena_adopt(collector->arena, &part->scratch->owner, err);
        part->scratch = NULL;
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, part->buffers); j++) {
            nock_buffer buffer = NOCK_ITEMS(nock_buffer, part->buffers)[j];
            add_piece(collector, buffer.data, buffer.size, err);
            add_piece(collector, nock_zeros, -buffer.size & 7, err);
            size += (buffer.size + 7) & -8;
        }
    }
    int64_t latest = NOCK_ITEM_COUNT(nock_ipc_message, collector->messages) - 1;
    nock_ipc_message *message = &NOCK_ITEMS(nock_ipc_message, collector->messages)[latest];
    message->body_count = NOCK_ITEM_COUNT(nock_bytes, collector->pieces) - before;
    message->body_size = size;
    return !err->code;
}

static void *copy_list(nock_arena *arena, const nock_vector *list, nock_error *err) {
    void *copy = nock_arena_alloc(arena, list->size, err);
    return copy ? memcpy(copy, list->data, (size_t)list->size) : NULL;
}

static nock_ipc_messages *describe(const nock_collector *collector, nock_error *err) {
    nock_arena *arena = collector->arena;
    collected *result = nock_arena_alloc(arena, sizeof *result, err);
    nock_ipc_message *items = copy_list(arena, &collector->messages, err);
    const nock_bytes *pieces = copy_list(arena, &collector->pieces, err);
    if (!result || !items || !pieces) return NULL;
    *result = (collected){{.items = items, .pieces = pieces}, arena};
    nock_ipc_messages *all = &result->messages;
    for (; all->count < NOCK_ITEM_COUNT(nock_ipc_message, collector->messages); all->count++) {
        nock_ipc_message *message = &items[all->count];
        message->body = pieces + all->piece_count + 1;
        all->piece_count += 1 + message->body_count;
        all->size += PREFIX + message->header.size + message->body_size;
    }
    return all;
}

nock_ipc_messages *nock_collector_take(nock_collector *collector, nock_error *err) {
    nock_ipc_messages *messages = err->code ? NULL : describe(collector, err);
    if (!messages) nock_arena_drop(collector->arena);
    collector->arena = NULL;
    collector->messages.size = collector->pieces.size = 0;
    return messages;
}

void nock_collector_free(nock_collector *collector) {
    nock_arena_drop(collector->arena);
    nock_vector_free(&collector->messages);
    nock_vector_free(&collector->pieces);
}

int64_t nock_ipc_messages_copy(const nock_ipc_messages *messages, int64_t from, void *buffer,
                               int64_t size) {
    int64_t done = 0;
    for (int64_t i = 0; messages && from >= 0 && i < messages->piece_count && done < size; i++) {
        nock_bytes piece = messages->pieces[i];
        int64_t skipped = nock_min(from, piece.size);
        int64_t count = nock_min(piece.size - skipped, size - done);
        memcpy((char *)buffer + done, piece.data + skipped, (size_t)count);
        from -= skipped;
        done += count;
    }
    return done;
}

void nock_ipc_messages_release(nock_ipc_messages *messages) {
    if (messages) nock_arena_drop(((collected *)messages)->arena);
}
