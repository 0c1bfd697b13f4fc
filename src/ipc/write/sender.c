#include "ipc/write/sender.h"

#include "array/size.h"
#include "ipc/wire/checksum.h"

enum { WORTH_A_THREAD = 64 << 10, MOST_PARTS = 64, LONE_BATCH_BYTES = 96 << 20 };

/* A message whose columns are encoded in parts, one task each. */
typedef struct queued_message {
    nock_work work;
    nock_outgoing outgoing;
    nock_encoder *encoder;
    const nock_array *const *columns;
    int64_t column_count, part_count;
    nock_body_part *parts[MOST_PARTS];
} queued_message;

/* Starts a message at the end of `out` and returns the links to its header and metadata. */
static void begin_message(nock_vector *out, nock_message_kind kind, int64_t body_size,
                          bool has_metadata, int64_t links[2], nock_error *err) {
    nock_flat_field fields[] = {
        [NOCK_MESSAGE_VERSION] = NOCK_FLAT_INT(2, NOCK_V5),
        [NOCK_MESSAGE_KIND] = NOCK_FLAT_INT(1, kind),
        [NOCK_MESSAGE_HEADER] = NOCK_FLAT_LINK(true),
        [NOCK_MESSAGE_BODY_SIZE] = NOCK_FLAT_INT(8, body_size),
        [NOCK_MESSAGE_METADATA] = NOCK_FLAT_LINK(has_metadata),
    };
    nock_vector_append(out, NOCK_END_MARKER, 8, err);
    nock_flat_put_table(out, nock_flat_put_root(out, err), fields, NOCK_COUNT(fields), err);
    links[0] = fields[NOCK_MESSAGE_HEADER].at;
    links[1] = fields[NOCK_MESSAGE_METADATA].at;
}

/* Sets the size in the prefix. `more` bytes will be added to the header. */
static bool end_message(nock_vector *out, int64_t start, int64_t more, nock_error *err) {
    nock_flat_pad(out, err);
    if (!err->code) nock_store_int32(out->data + start, 1, (int32_t)(out->size + more - start - 8));
    return !err->code;
}

void nock_schema_message(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                         nock_error *err) {
    int64_t start = out->size, links[2];
    begin_message(out, NOCK_KIND_SCHEMA, 0, metadata.count > 0, links, err);
    nock_schema_encode(out, links[0], schema, err);
    nock_pairs_encode(out, links[1], metadata, err);
    end_message(out, start, 0, err);
}

/* The sizes of a message's lists, in bytes, and of its body. */
typedef struct totals {
    int64_t nodes, buffers, variadic_counts, body;
} totals;

static totals add_up(const queued_message *message) {
    totals sum = {0};
    for (int64_t i = 0; i < message->part_count; i++) {
        const nock_body_part *part = message->parts[i];
        sum.nodes += part->nodes.size;
        sum.buffers += 16 * NOCK_ITEM_COUNT(nock_buffer, part->buffers);
        sum.variadic_counts += part->variadic_counts.size;
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, part->buffers); j++)
            sum.body += (NOCK_ITEMS(nock_buffer, part->buffers)[j].size + 7) & -8;
    }
    return sum;
}

static uint8_t *put_list(uint8_t *to, const nock_vector *list) {
    if (list->size) memcpy(to, list->data, (size_t)list->size);
    return to + list->size;
}

static void put_lists(uint8_t *nodes, uint8_t *buffers, uint8_t *counts,
                      const queued_message *message) {
    int64_t offset = 0;
    for (int64_t i = 0; i < message->part_count; i++) {
        const nock_body_part *part = message->parts[i];
        nodes = put_list(nodes, &part->nodes);
        counts = put_list(counts, &part->variadic_counts);
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, part->buffers); j++, buffers += 16) {
            int64_t size = NOCK_ITEMS(nock_buffer, part->buffers)[j].size;
            nock_store_int64(buffers, 0, offset);
            nock_store_int64(buffers, 1, size);
            offset += (size + 7) & -8;
        }
    }
}

/* Replaces what `out` holds with the header, and returns where its list of buffers is, or 0. */
static int64_t put_header(nock_vector *out, const queued_message *message, totals sum,
                          nock_compression compression, bool has_checksum, nock_error *err) {
    const nock_outgoing *outgoing = &message->outgoing;
    bool is_compressed = nock_is_compressed(compression);
    int64_t links[2];
    out->size = 0;
    begin_message(out, outgoing->is_dictionary ? NOCK_KIND_DICTIONARY : NOCK_KIND_BATCH, sum.body,
                  outgoing->metadata.count > 0, links, err);
    if (outgoing->is_dictionary) {
        nock_flat_field fields[] = {
            [NOCK_DICTIONARY_ID] = NOCK_FLAT_INT(8, outgoing->dictionary_id),
            [NOCK_DICTIONARY_DATA] = NOCK_FLAT_LINK(true),
            [NOCK_DICTIONARY_IS_DELTA] = NOCK_FLAT_INT(1, outgoing->is_delta),
        };
        nock_flat_put_table(out, links[0], fields, NOCK_COUNT(fields), err);
        links[0] = fields[NOCK_DICTIONARY_DATA].at;
    }
    nock_flat_field fields[] = {
        [NOCK_BATCH_ROWS] = NOCK_FLAT_INT(8, outgoing->array->length),
        [NOCK_BATCH_NODES] = NOCK_FLAT_LINK(true),
        [NOCK_BATCH_BUFFERS] = NOCK_FLAT_LINK(true),
        [NOCK_BATCH_COMPRESSION] = NOCK_FLAT_LINK(is_compressed),
        [NOCK_BATCH_VARIADIC_COUNTS] = NOCK_FLAT_LINK(sum.variadic_counts),
    };
    nock_flat_put_table(out, links[0], fields, NOCK_COUNT(fields), err);
    nock_flat_field codec = NOCK_FLAT_INT(1, compression == NOCK_ZSTD);
    if (is_compressed) nock_flat_put_table(out, fields[NOCK_BATCH_COMPRESSION].at, &codec, 1, err);
    int64_t nodes = nock_flat_put_vector(out, fields[NOCK_BATCH_NODES].at, sum.nodes / 16, 16, err);
    int64_t buffers =
        nock_flat_put_vector(out, fields[NOCK_BATCH_BUFFERS].at, sum.buffers / 16, 16, err);
    int64_t counts = 0;
    if (sum.variadic_counts)
        counts = nock_flat_put_vector(out, fields[NOCK_BATCH_VARIADIC_COUNTS].at,
                                      sum.variadic_counts / 8, 8, err);
    nock_pairs_encode(out, links[1], outgoing->metadata, err);
    if (!end_message(out, 0, has_checksum ? 8 + sizeof(nock_checksum) : 0, err)) return 0;
    put_lists(out->data + nodes, out->data + buffers, out->data + counts, message);
    return buffers;
}

bool nock_dictionary_header(nock_vector *out, int64_t id, const nock_array *values,
                            nock_body_part *part, const int64_t *offsets, nock_error *err) {
    if (err->code) return false;
    queued_message message = {
        .outgoing = {.array = values, .is_dictionary = true, .dictionary_id = id},
        .part_count = 1,
        .parts = {part}};
    int64_t count = NOCK_ITEM_COUNT(nock_buffer, part->buffers);
    totals sum = add_up(&message);
    sum.body = offsets[count];
    int64_t buffers = put_header(out, &message, sum, NOCK_UNCOMPRESSED, false, err);
    for (int64_t i = 0; buffers && i < count; i++)
        nock_store_int64(out->data + buffers, 2 * i, offsets[i]);
    return buffers != 0;
}

static void write_message(nock_sender *sender, const queued_message *message, nock_error *err) {
    nock_output *output = sender->output;
    totals sum = add_up(message);
    if (!put_header(&sender->header, message, sum, sender->encoder.codec.compression,
                    sender->adds_checksums, err))
        return;
    if (sender->adds_checksums) {
        if (!nock_vector_append(&sender->header, NOCK_ROOM_MARK, 8, err)) return;
        nock_checksum checksum = nock_checksum_make(&sender->header, message->parts,
                                                    message->part_count, sender->synced);
        nock_vector_append(&sender->header, &checksum, sizeof checksum, err);
    }
    if (sender->collector) {
        nock_ipc_kind kind = message->outgoing.is_dictionary ? NOCK_IPC_DICTIONARY : NOCK_IPC_BATCH;
        nock_collector_add(sender->collector, kind, sender->header.data, sender->header.size, err);
        nock_collector_add_body(sender->collector, message->outgoing.array, message->parts,
                                message->part_count, err);
        return;
    }
    nock_block block = {output->position, (int32_t)sender->header.size, 0, sum.body};
    if (message->outgoing.blocks)
        nock_vector_append(message->outgoing.blocks, &block, sizeof block, err);
    nock_output_write(output, sender->header.data, sender->header.size, err);
    nock_output_begin_body(output, sum.body, sum.buffers / 16, err);
    for (int64_t i = 0; i < message->part_count; i++) {
        const nock_vector *list = &message->parts[i]->buffers;
        nock_output_add_buffers(output, NOCK_ITEMS(nock_buffer, *list),
                                NOCK_ITEM_COUNT(nock_buffer, *list), err);
    }
    nock_output_end_body(output, err);
    int64_t sent = nock_output_sent(output);
    if (sent > block.offset && sent < nock_block_end(block)) sender->split = sent;
}

static void encode(void *context, int64_t i, nock_error *err) {
    queued_message *message = context;
    int64_t from = 0, to = message->column_count;
    if (message->part_count > 1) {
        from = to * i / message->part_count;
        to = to * (i + 1) / message->part_count;
    }
    if (to)
        nock_body_part_encode(message->parts[i], message->encoder, message->columns + from,
                              to - from, err);
}

static void write_oldest(nock_sender *sender, nock_error *err) {
    queued_message *message = nock_pipeline_take(&sender->messages, err);
    if (!err->code) write_message(sender, message, err);
    for (int64_t i = 0; i < message->part_count; i++) nock_body_part_clear(message->parts[i]);
    nock_array_release(message->outgoing.array);
    message->outgoing.array = NULL;
}

void nock_sender_init(nock_sender *sender, nock_output *output, int threads) {
    sender->output = output;
    sender->task_group = nock_task_group_of(threads);
    sender->messages = (nock_pipeline){&sender->task_group, sizeof(queued_message), 2,
                                       .lone_bytes = LONE_BATCH_BYTES};
}

bool nock_sender_post(nock_sender *sender, const nock_outgoing *outgoing, nock_error *err) {
    queued_message *message = nock_pipeline_reserve(&sender->messages, err);
    if (!message) return false;
    const nock_array *array = outgoing->array;
    bool threaded = sender->task_group.threads > 1;
    message->outgoing = *outgoing;
    nock_array_retain(array);
    message->encoder = &sender->encoder;
    message->columns = outgoing->is_dictionary ? &message->outgoing.array : array->children;
    message->column_count = outgoing->is_dictionary ? 1 : array->type->field_count;
    int64_t bytes = threaded ? nock_min(nock_array_size(array, 0, array->length, NOCK_SIZE_STORED),
                                        LONE_BATCH_BYTES - 1)
                             : 0;
    message->part_count =
        nock_max(nock_min(nock_min(message->column_count, MOST_PARTS), bytes / WORTH_A_THREAD), 1);
    for (int64_t i = 0; i < message->part_count; i++)
        if (!message->parts[i] &&
            !(message->parts[i] = nock_alloc_zeroed(1, sizeof(nock_body_part), err)))
            return false;
    nock_pipeline_submit(&sender->messages, encode, message->part_count, bytes,
                         nock_is_compressed(sender->encoder.codec.compression) ||
                             bytes >= WORTH_A_THREAD);
    while (!err->code && nock_pipeline_is_full(&sender->messages)) write_oldest(sender, err);
    return !err->code;
}

bool nock_sender_settle(nock_sender *sender, nock_error *err) {
    while (!err->code && sender->messages.count) write_oldest(sender, err);
    return !err->code;
}

void nock_sender_break_off(nock_sender *sender) {
    /* A prefix and the start of the header that it promises. */
    static const char incomplete[16] = NOCK_CONTINUATION "\x40";
    if (nock_output_sent(sender->output) != sender->split)
        nock_output_break_off(sender->output, (nock_bytes){incomplete, sizeof incomplete});
}

static void free_message(void *item) {
    queued_message *message = item;
    nock_array_release(message->outgoing.array);
    for (int i = 0; i < MOST_PARTS && message->parts[i]; i++) {
        nock_body_part_free(message->parts[i]);
        nock_free(message->parts[i]);
    }
}

void nock_sender_free(nock_sender *sender) {
    nock_pipeline_free(&sender->messages, free_message);
    nock_vector_free(&sender->header);
    nock_codec_cache_clear(&sender->encoder.codecs);
}
