/* The bodies of the inline functions of nock/span.h, which includes this. */

NOCK_INLINE_API bool nock_is_valid(nock_validity validity, int64_t i) {
    return !validity.bits || nock_bitmap_get(validity.bits, validity.offset + i);
}

NOCK_INLINE_API bool nock_span_bool(const nock_bool_span *span, int64_t i) {
    return nock_bitmap_get(span->bits, span->validity.offset + i);
}

NOCK_INLINE_API int64_t nock_span_index(const nock_index_span *span, int64_t i) {
    if (!nock_is_valid(span->validity, i)) return -1;
    if (span->width == 4) return nock_load_uint32(span->indices, i);
    if (span->width == 8) return nock_load_int64(span->indices, i);
    return span->width == 2 ? nock_load_uint16(span->indices, i) : span->indices[i];
}

NOCK_INLINE_API nock_bytes nock_span_bytes(const nock_bytes_span *span, int64_t i) {
    nock_bytes bytes = {NULL, 0};
    if (span->keys.indices) i = nock_span_index(&span->keys, i);
    if (i < 0 || !nock_is_valid(span->present, i)) return bytes;
    const uint8_t *data = span->data;
    int64_t start;
    if (!span->slots) {
        start = i * span->width;
        bytes.size = span->width;
    } else if (span->width == 4) {
        start = nock_load_int32(span->slots, i);
        bytes.size = nock_load_int32(span->slots, i + 1) - start;
    } else if (span->width == 8) {
        start = nock_load_int64(span->slots, i);
        bytes.size = nock_load_int64(span->slots, i + 1) - start;
    } else {
        const uint8_t *view = span->slots + i * 16;
        bytes.size = nock_load_int32(view, 0);
        data = bytes.size <= 12 ? view : span->buffers[nock_load_int32(view, 2)].data;
        start = bytes.size <= 12 ? 4 : nock_load_int32(view, 3);
    }
    bytes.data = (const char *)data + start;
    return bytes;
}

NOCK_INLINE_API nock_items nock_span_list(const nock_list_span *span, int64_t i) {
    nock_items list = {span->items, 0, 0};
    if (!nock_is_valid(span->validity, i)) return list;
    if (!span->offsets) {
        list.start = i * span->width;
        list.stop = list.start + span->width;
    } else if (span->width == 4) {
        list.start = nock_load_int32(span->offsets, i);
        list.stop = span->sizes ? list.start + nock_load_int32(span->sizes, i)
                                : nock_load_int32(span->offsets, i + 1);
    } else {
        list.start = nock_load_int64(span->offsets, i);
        list.stop = span->sizes ? list.start + nock_load_int64(span->sizes, i)
                                : nock_load_int64(span->offsets, i + 1);
    }
    return list;
}
