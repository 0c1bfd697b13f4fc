/* The bodies of the inline functions of nock/construct.h, which includes this. */

NOCK_INLINE_API nock_buffer nock_buffer_of(const void *data, int64_t size) {
    nock_buffer buffer = {(const uint8_t *)data, size};
    return buffer;
}

NOCK_INLINE_API nock_bitmap nock_bitmap_of(const uint8_t *data, int64_t count) {
    nock_bitmap bitmap = {data, count};
    return bitmap;
}

NOCK_INLINE_API nock_bitmap nock_all_valid(void) { return nock_bitmap_of(NULL, 0); }

NOCK_INLINE_API nock_offsets nock_offsets32(const int32_t *data, int64_t count) {
    nock_offsets offsets = {data, count, 4};
    return offsets;
}

NOCK_INLINE_API nock_offsets nock_offsets64(const int64_t *data, int64_t count) {
    nock_offsets offsets = {data, count, 8};
    return offsets;
}
