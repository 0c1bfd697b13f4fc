#include "os/encoding.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
#include <errno.h>
#include <iconv.h>

nock_os_converter *nock_os_converter_open(const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? NULL : (nock_os_converter *)converter;
}

void nock_os_converter_close(nock_os_converter *converter) {
    if (converter) iconv_close((iconv_t)converter);
}

int64_t nock_os_convert(nock_os_converter *converter, nock_bytes *text, char *out, int64_t room,
                        bool *is_invalid) {
    char *from = (char *)text->data, *to = out;
    size_t unread = (size_t)text->size, unused = (size_t)room;
    /* Without text, it gives a character that it has held back in case an accent followed. */
    *is_invalid =
        iconv((iconv_t)converter, unread ? &from : NULL, &unread, &to, &unused) == (size_t)-1 &&
        errno == EILSEQ;
    *text = (nock_bytes){from, (int64_t)unread};
    return to - out;
}
#endif
