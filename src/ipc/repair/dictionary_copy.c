#include "ipc/repair/dictionary_copy.h"

enum {
    PREFIX = 8,
    ROOT_LINK = 8, /* with its padding */
    LEAST_SLACK = 256,
    /* New entries may set bits in the last byte of a bitmap, or lengthen the last run. The shorter
     * dictionary means the same after either. */
    UNSETTLED_BYTES = 8
};

/* Encodes one half of the header, and returns the root link that chooses it. */
static uint32_t encode_half(const nock_dictionary_copy *copy, nock_body_part *part, int half,
                            nock_vector *out, nock_error *err) {
    if (!nock_dictionary_header(out, copy->id, copy->values, part,
                                NOCK_ITEMS(int64_t, copy->offsets), err))
        return 0;
    out->size -= PREFIX;
    memmove(out->data, out->data + PREFIX, (size_t)out->size);
    return (uint32_t)(ROOT_LINK + half * out->size + nock_load_uint32(out->data, 0));
}

static void plan_buffers(nock_dictionary_copy *copy, const nock_vector *buffers, bool has_slack,
                         nock_error *err) {
    int64_t offset = 0;
    copy->offsets.size = copy->sizes.size = 0;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_buffer, *buffers); i++) {
        int64_t size = NOCK_ITEMS(nock_buffer, *buffers)[i].size;
        nock_vector_append(&copy->offsets, &offset, sizeof offset, err);
        nock_vector_append(&copy->sizes, &size, sizeof size, err);
        offset += nock_round_up(has_slack ? 2 * size + LEAST_SLACK : size, 8);
    }
    nock_vector_append(&copy->offsets, &offset, sizeof offset, err);
    copy->block.body_size = offset;
}

bool nock_dictionary_copy_encode(nock_dictionary_copy *copy, bool has_slack, nock_encoder *encoder,
                                 nock_vector *out, nock_error *err) {
    nock_body_part part = {0};
    nock_vector half = {0};
    nock_body_part_encode(&part, encoder, (const nock_array *const *)&copy->values, 1, err);
    plan_buffers(copy, &part.buffers, has_slack, err);
    uint32_t root = encode_half(copy, &part, copy->half = 0, &half, err);
    copy->block.offset = out->size;
    copy->block.header_size = (int32_t)(PREFIX + ROOT_LINK + 2 * half.size);
    int64_t size = copy->block.header_size + copy->block.body_size;
    uint8_t *message = err->code ? NULL : nock_vector_extend(out, size, err);
    if (message) {
        memset(message, 0, (size_t)size);
        nock_store_int32(message, 0, -1);
        nock_store_int32(message, 1, copy->block.header_size - PREFIX);
        nock_store_uint32(message + PREFIX, 0, root);
        memcpy(message + PREFIX + ROOT_LINK, half.data, (size_t)half.size);
        for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_buffer, part.buffers); i++) {
            nock_buffer buffer = NOCK_ITEMS(nock_buffer, part.buffers)[i];
            int64_t at = copy->block.header_size + NOCK_ITEMS(int64_t, copy->offsets)[i];
            if (buffer.size) memcpy(message + at, buffer.data, (size_t)buffer.size);
        }
    }
    nock_vector_free(&half);
    nock_body_part_free(&part);
    return !err->code;
}

static bool fits(const nock_dictionary_copy *copy, const nock_vector *buffers) {
    int64_t count = NOCK_ITEM_COUNT(nock_buffer, *buffers);
    const int64_t *offsets = NOCK_ITEMS(int64_t, copy->offsets);
    if (!copy->offsets.size || count != NOCK_ITEM_COUNT(int64_t, copy->sizes)) return false;
    for (int64_t i = 0; i < count; i++)
        if (NOCK_ITEMS(nock_buffer, *buffers)[i].size > offsets[i + 1] - offsets[i]) return false;
    return true;
}

static void write_growth(nock_dictionary_copy *copy, nock_body_part *part, nock_room *room,
                         nock_error *err) {
    int64_t link = copy->block.offset + PREFIX, body = copy->block.offset + copy->block.header_size;
    for (int64_t i = 0; i < NOCK_ITEM_COUNT(nock_buffer, part->buffers); i++) {
        nock_buffer buffer = NOCK_ITEMS(nock_buffer, part->buffers)[i];
        int64_t *written = &NOCK_ITEMS(int64_t, copy->sizes)[i];
        int64_t from = nock_max(*written - UNSETTLED_BYTES, 0);
        if (buffer.size > from)
            nock_room_write_at(room, buffer.data + from, buffer.size - from,
                               body + NOCK_ITEMS(int64_t, copy->offsets)[i] + from, err);
        *written = buffer.size;
    }
    nock_vector half = {0};
    copy->half ^= 1;
    uint32_t root = encode_half(copy, part, copy->half, &half, err);
    nock_room_write_at(room, half.data, half.size, link + ROOT_LINK + copy->half * half.size, err);
    nock_room_write_at(room, &root, sizeof root, link, err);
    nock_vector_free(&half);
}

bool nock_dictionary_copy_grow(nock_dictionary_copy *copy, nock_encoder *encoder, nock_room *room,
                               nock_error *err) {
    nock_body_part part = {0};
    nock_body_part_encode(&part, encoder, (const nock_array *const *)&copy->values, 1, err);
    bool has_grown = !err->code && fits(copy, &part.buffers);
    if (has_grown) write_growth(copy, &part, room, err);
    nock_body_part_free(&part);
    return has_grown && !err->code;
}

void nock_dictionary_copy_free(nock_dictionary_copy *copy) {
    nock_array_release(copy->values);
    nock_vector_free(&copy->offsets);
    nock_vector_free(&copy->sizes);
}
