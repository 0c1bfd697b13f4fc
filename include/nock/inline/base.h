/* The bodies of the inline functions of nock/base.h, which includes this. */

NOCK_INLINE_API nock_bytes nock_string(const char *text) {
    nock_bytes bytes = {text, 0};
    while (text && text[bytes.size]) bytes.size++;
    return bytes;
}

NOCK_INLINE_API bool nock_bytes_equal(nock_bytes a, nock_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, (size_t)a.size) == 0);
}
