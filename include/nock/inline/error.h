/* The bodies of the inline functions of nock/error.h, which includes this. */

NOCK_INLINE_API void nock_error_clear(nock_error *err) {
    err->code = NOCK_OK;
    err->detail = NOCK_NO_DETAIL;
    err->os_error = 0;
    err->message[0] = '\0';
}
