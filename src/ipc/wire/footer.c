#include "ipc/wire/footer.h"

enum { VERSION, SCHEMA, DICTIONARIES, BATCHES, METADATA };

_Static_assert(sizeof(nock_block) == 24, "a block has the layout of the format's Block");

static bool fail_damaged(nock_error *err) {
    return nock_fail(err, NOCK_INVALID, "the footer is damaged" NOCK_RECOVER_HINT);
}

bool nock_ends_unfinished(const uint8_t *end, int64_t size, bool is_file, nock_unfinished *record) {
    int64_t back = is_file ? NOCK_LAST_BYTES : sizeof *record;
    return size >= back && nock_unfinished_parse(end - back, size - back, record);
}

bool nock_footer_parse_trailer(nock_footer *footer, const uint8_t *end, int64_t file_end,
                               const nock_limits *limits, nock_error *err) {
    int64_t trailer = file_end - NOCK_TRAILER_SIZE,
            room = trailer - footer->file_start - NOCK_MAGIC_SIZE;
    if (!end || room < 0 || memcmp(end - NOCK_MAGIC_SIZE, NOCK_MAGIC, NOCK_MAGIC_SIZE) != 0)
        return nock_fail(err, NOCK_TRUNCATED,
                         "the footer is missing, so the file is truncated or was never "
                         "closed" NOCK_RECOVER_HINT);
    int64_t size = nock_load_int32(end - NOCK_TRAILER_SIZE, 0);
    if (size <= 0 || size > room) return fail_damaged(err);
    footer->start = trailer - size;
    footer->is_unfinished =
        nock_ends_unfinished(end, file_end - footer->file_start, true, &footer->unfinished);
    if (footer->is_unfinished) {
        if (footer->unfinished.footer_size > size ||
            footer->unfinished.copies > footer->start - footer->file_start)
            return fail_damaged(err);
        size = footer->unfinished.footer_size;
    }
    if (size > limits->metadata_bytes)
        return nock_fail(err, NOCK_LIMIT_METADATA_BYTES,
                         "the footer has %lld bytes, more than %lld (limit: metadata_bytes)",
                         (long long)size, (long long)limits->metadata_bytes);
    footer->file_end = file_end;
    footer->flat = (nock_flat){NULL, size, false};
    return true;
}

bool nock_footer_parse(nock_footer *footer, nock_error *err) {
    nock_flat *flat = &footer->flat;
    nock_flat_table root = nock_flat_table_at(flat, 0);
    /* Early writers left the version out. */
    footer->version = (int)nock_flat_int(flat, root, VERSION, 2, NOCK_V4);
    footer->schema = nock_flat_child(flat, root, SCHEMA);
    footer->dictionaries = nock_flat_items(flat, root, DICTIONARIES, sizeof(nock_block));
    footer->batches = nock_flat_items(flat, root, BATCHES, sizeof(nock_block));
    footer->metadata = nock_flat_items(flat, root, METADATA, 4);
    if (flat->broken || !footer->schema.at) return fail_damaged(err);
    return nock_check_version(footer->version, err);
}

static void put_blocks(nock_vector *out, int64_t link, const nock_vector *blocks, nock_error *err) {
    int64_t at = nock_flat_put_vector(out, link, NOCK_ITEM_COUNT(nock_block, *blocks),
                                      sizeof(nock_block), err);
    if (at && blocks->size) memcpy(out->data + at, blocks->data, (size_t)blocks->size);
}

void nock_footer_encode(nock_vector *out, const nock_schema *schema, nock_metadata metadata,
                        const nock_vector *dictionaries, const nock_vector *batches,
                        nock_error *err) {
    nock_flat_field fields[] = {
        [VERSION] = NOCK_FLAT_INT(2, NOCK_V5),       [SCHEMA] = NOCK_FLAT_LINK(true),
        [DICTIONARIES] = NOCK_FLAT_LINK(true),       [BATCHES] = NOCK_FLAT_LINK(true),
        [METADATA] = NOCK_FLAT_LINK(metadata.count),
    };
    int64_t root = nock_flat_put_root(out, err);
    nock_flat_put_table(out, root, fields, NOCK_COUNT(fields), err);
    nock_schema_encode(out, fields[SCHEMA].at, schema, err);
    put_blocks(out, fields[DICTIONARIES].at, dictionaries, err);
    put_blocks(out, fields[BATCHES].at, batches, err);
    nock_pairs_encode(out, fields[METADATA].at, metadata, err);
    nock_flat_pad(out, err);
    int32_t size = (int32_t)(out->size - root);
    nock_vector_append(out, &size, sizeof size, err);
    nock_vector_append(out, NOCK_MAGIC, NOCK_MAGIC_SIZE, err);
}
