#include "ipc/wire/message.h"

enum { KIND_TENSOR = 4, KIND_SPARSE_TENSOR = 5 };

bool nock_check_version(int64_t version, nock_error *err) {
    if (version > NOCK_V5)
        return nock_fail(err, NOCK_UNSUPPORTED,
                         "metadata V%lld is a future version of Arrow; nock reads V4 and V5",
                         (long long)version + 1);
    return version >= NOCK_V4 ||
           nock_fail(err, NOCK_UNSUPPORTED,
                     "metadata V%lld is damaged or from before Arrow 0.8; nock reads V4 and V5",
                     (long long)version + 1);
}

static bool parse_batch(nock_message *message, nock_flat *flat, nock_flat_table table,
                        nock_error *err) {
    message->rows = nock_flat_int(flat, table, NOCK_BATCH_ROWS, 8, 0);
    message->nodes = nock_flat_items(flat, table, NOCK_BATCH_NODES, 16);
    message->buffers = nock_flat_items(flat, table, NOCK_BATCH_BUFFERS, 16);
    message->variadic_counts = nock_flat_items(flat, table, NOCK_BATCH_VARIADIC_COUNTS, 8);
    nock_flat_table compression = nock_flat_child(flat, table, NOCK_BATCH_COMPRESSION);
    flat->broken |= !table.at || message->rows < 0;
    if (!compression.at) return true;
    int64_t codec = nock_flat_int(flat, compression, 0, 1, 0);
    int64_t method = nock_flat_int(flat, compression, 1, 1, 0);
    message->is_compressed = true;
    message->compression = codec ? NOCK_ZSTD : NOCK_LZ4;
    return flat->broken || (codec <= 1 && !method) ||
           nock_fail(err, NOCK_UNSUPPORTED, "unknown compression: codec %lld, method %lld",
                     (long long)codec, (long long)method);
}

/* Before V5 had a field for the codec, Arrow 0.17 named it in the message's metadata. */
static void parse_early_codec(nock_message *message, nock_flat *flat) {
    for (int64_t i = 0; i < message->metadata.count; i++) {
        nock_flat_table pair = nock_flat_table_at(flat, message->metadata.at + 4 * i);
        nock_bytes key = nock_flat_string(flat, pair, 0), name = nock_flat_string(flat, pair, 1);
        if (!name.size || !nock_bytes_equal(key, nock_string("ARROW:experimental_compression")))
            continue;
        message->is_compressed = true;
        message->compression = (name.data[0] | 0x20) == 'z' ? NOCK_ZSTD : NOCK_LZ4;
        if (message->metadata.count == 1) message->metadata.count = 0;
    }
}

bool nock_message_parse(nock_message *message, nock_error *err) {
    nock_flat flat = message->flat;
    nock_flat_table root = nock_flat_table_at(&flat, 0);
    int64_t kind = nock_flat_int(&flat, root, NOCK_MESSAGE_KIND, 1, 0);
    nock_flat_table header = nock_flat_child(&flat, root, NOCK_MESSAGE_HEADER);
    message->kind = (nock_message_kind)kind;
    message->version = (int)nock_flat_int(&flat, root, NOCK_MESSAGE_VERSION, 2, 0);
    message->body_size = nock_flat_int(&flat, root, NOCK_MESSAGE_BODY_SIZE, 8, 0);
    message->metadata = nock_flat_items(&flat, root, NOCK_MESSAGE_METADATA, 4);
    message->schema = header;
    message->compression = NOCK_UNCOMPRESSED;
    message->is_compressed = false;
    message->rows = message->dictionary_id = 0;
    message->is_delta = false;
    flat.broken |= !header.at || !kind || !nock_within(0, message->body_size, INT64_MAX / 4);
    flat.broken |= kind == NOCK_KIND_SCHEMA && message->body_size;
    if (!flat.broken && !nock_check_version(message->version, err)) return false;
    if (kind == NOCK_KIND_DICTIONARY) {
        message->dictionary_id = nock_flat_int(&flat, header, NOCK_DICTIONARY_ID, 8, 0);
        message->is_delta = nock_flat_int(&flat, header, NOCK_DICTIONARY_IS_DELTA, 1, 0);
        header = nock_flat_child(&flat, header, NOCK_DICTIONARY_DATA);
    }
    if (kind == NOCK_KIND_DICTIONARY || kind == NOCK_KIND_BATCH) {
        if (!parse_batch(message, &flat, header, err)) return false;
        if (message->version == NOCK_V4 && !message->is_compressed)
            parse_early_codec(message, &flat);
    }
    if (flat.broken || kind > KIND_SPARSE_TENSOR)
        return nock_fail(err, NOCK_INVALID, "the message header at byte %lld is damaged",
                         (long long)message->offset);
    return kind < KIND_TENSOR ||
           nock_fail(err, NOCK_UNSUPPORTED,
                     "the message at byte %lld is a tensor, not part of a table",
                     (long long)message->offset);
}
