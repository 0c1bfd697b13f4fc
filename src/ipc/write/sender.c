#include "ipc/write/sender.h"

#include "array/size.h"
#include "ipc/wire/checksum.h"

enum { WORTH_A_THREAD = 64 << 10, MOST_PIECES = 64, LONE_BATCH_BYTES = 96 << 20 };

typedef struct nock_letter {
    nock_work work;
    nock_outgoing outgoing;
    nock_encoder *encoder;
    const nock_array *const *columns;
    int64_t column_count, piece_count;
    nock_body_part *pieces[MOST_PIECES];
} letter;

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

static totals add_up(const letter *mail) {
    totals sum = {0};
    for (int64_t i = 0; i < mail->piece_count; i++) {
        const nock_body_part *piece = mail->pieces[i];

        sum.nodes += piece->nodes.size;
        sum.buffers += piece->buffers.size;
        sum.variadic_counts += piece->variadic_counts.size;
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, piece->buffers); j++)
            sum.body += (NOCK_ITEMS(nock_buffer, piece->buffers)[j].size + 7) & -8;
    }
    return sum;
}

static uint8_t *put_list(uint8_t *to, const nock_vector *list) {
    if (list->size) memcpy(to, list->data, (size_t)list->size);
    return to + list->size;
}

static void put_lists(uint8_t *nodes, uint8_t *buffers, uint8_t *counts, const letter *mail) {
    int64_t offset = 0;
    for (int64_t i = 0; i < mail->piece_count; i++) {
        const nock_body_part *piece = mail->pieces[i];
        nodes = put_list(nodes, &piece->nodes);
        counts = put_list(counts, &piece->variadic_counts);
        for (int64_t j = 0; j < NOCK_ITEM_COUNT(nock_buffer, piece->buffers); j++, buffers += 16) {
            int64_t size = NOCK_ITEMS(nock_buffer, piece->buffers)[j].size;
            nock_store_int64(buffers, 0, offset);
            nock_store_int64(buffers, 1, size);
            offset += (size + 7) & -8;
        }
    }
}

static bool put_header(nock_sender *sender, const letter *mail, totals sum, nock_error *err) {
    const nock_outgoing *outgoing = &mail->outgoing;
    nock_compression compression = sender->encoder.codec.compression;
    bool is_compressed = nock_is_compressed(compression);
    nock_vector *out = &sender->header;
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
    if (!end_message(out, 0, sender->adds_checksums ? sizeof(nock_checksum) : 0, err)) return false;
    put_lists(out->data + nodes, out->data + buffers, out->data + counts, mail);
    return true;
}

static void write_letter(nock_sender *sender, const letter *mail, nock_error *err) {
    nock_output *output = sender->output;
    totals sum = add_up(mail);
    if (!put_header(sender, mail, sum, err)) return;
    if (sender->adds_checksums) {
        nock_checksum seal =
            nock_checksum_make(&sender->header, mail->pieces, mail->piece_count, sender->synced);
        nock_vector_append(&sender->header, &seal, sizeof seal, err);
    }
    nock_block block = {output->position, (int32_t)sender->header.size, 0, sum.body};
    if (mail->outgoing.blocks) nock_vector_append(mail->outgoing.blocks, &block, sizeof block, err);
    nock_output_write(output, sender->header.data, sender->header.size, err);
    nock_output_begin_body(output, sum.body, sum.buffers / 16, err);
    for (int64_t i = 0; i < mail->piece_count; i++) {
        const nock_vector *list = &mail->pieces[i]->buffers;
        nock_output_add_buffers(output, NOCK_ITEMS(nock_buffer, *list),
                                NOCK_ITEM_COUNT(nock_buffer, *list), err);
    }
    nock_output_end_body(output, err);
}

static void encode(void *context, int64_t i, nock_error *err) {
    letter *mail = context;
    int64_t from = 0, to = mail->column_count;
    if (mail->piece_count > 1) {
        from = to * i / mail->piece_count;
        to = to * (i + 1) / mail->piece_count;
    }
    if (to)
        nock_body_part_encode(mail->pieces[i], mail->encoder, mail->columns + from, to - from, err);
}

static void send_first(nock_sender *sender, nock_error *err) {
    letter *mail = nock_pipeline_take(&sender->messages, err);
    if (!err->code) write_letter(sender, mail, err);
    for (int64_t i = 0; i < mail->piece_count; i++) nock_body_part_clear(mail->pieces[i]);
    nock_array_release(mail->outgoing.array);
    mail->outgoing.array = NULL;
}

void nock_sender_init(nock_sender *sender, nock_output *output, int threads) {
    sender->output = output;
    sender->task_group.threads = threads;
    sender->messages =
        (nock_pipeline){&sender->task_group, sizeof(letter), 2, .lone_bytes = LONE_BATCH_BYTES};
}

bool nock_sender_post(nock_sender *sender, const nock_outgoing *outgoing, nock_error *err) {
    letter *mail = nock_pipeline_reserve(&sender->messages, err);
    if (!mail) return false;
    const nock_array *array = outgoing->array;
    bool threaded = sender->task_group.threads > 1;
    mail->outgoing = *outgoing;
    nock_array_retain(array);
    mail->encoder = &sender->encoder;
    mail->columns = outgoing->is_dictionary ? &mail->outgoing.array : array->children;
    mail->column_count = outgoing->is_dictionary ? 1 : array->type->field_count;
    int64_t bytes = threaded ? nock_min(nock_array_size(array, 0, array->length, NOCK_SIZE_STORED),
                                        LONE_BATCH_BYTES - 1)
                             : 0;
    mail->piece_count =
        nock_max(nock_min(nock_min(mail->column_count, MOST_PIECES), bytes / WORTH_A_THREAD), 1);
    for (int64_t i = 0; i < mail->piece_count; i++)
        if (!mail->pieces[i] &&
            !(mail->pieces[i] = nock_alloc_zeroed(1, sizeof(nock_body_part), err)))
            return false;
    nock_pipeline_submit(&sender->messages, encode, mail->piece_count, bytes,
                         nock_is_compressed(sender->encoder.codec.compression) ||
                             bytes >= WORTH_A_THREAD);
    while (!err->code && nock_pipeline_is_full(&sender->messages)) send_first(sender, err);
    return !err->code;
}

bool nock_sender_settle(nock_sender *sender, nock_error *err) {
    while (!err->code && sender->messages.count) send_first(sender, err);
    return !err->code;
}

static void free_letter(void *item) {
    letter *mail = item;
    nock_array_release(mail->outgoing.array);
    for (int i = 0; i < MOST_PIECES && mail->pieces[i]; i++) {
        nock_body_part_free(mail->pieces[i]);
        nock_free(mail->pieces[i]);
    }
}

void nock_sender_free(nock_sender *sender) {
    nock_pipeline_free(&sender->messages, free_letter);
    nock_vector_free(&sender->header);
    nock_codec_cache_clear(&sender->encoder.codecs);
}
