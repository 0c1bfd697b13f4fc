#include "os/encoding.h"

#include "os/platform.h"

#if !NOCK_WINDOWS
/* GNU's header may lie beside those of the codecs. This has it declare the C library's calls. */
#ifdef __FreeBSD__
#define LIBICONV_PLUG
#endif

#include <errno.h>
#include <iconv.h>

#if NOCK_WASI
#include <locale.h>
#include <stdlib.h>

/* In the "C" locale, some versions of WASI's iconv() write wrong bytes, even outside the buffer.
 * There is no other thread that could see the change. */
static size_t convert(iconv_t converter, char **from, size_t *unread, char **to, size_t *unused) {
    bool is_plain = MB_CUR_MAX == 1;
    if (is_plain) setlocale(LC_CTYPE, "C.UTF-8");
    size_t result = iconv(converter, from, unread, to, unused);
    int cause = errno;
    if (is_plain) setlocale(LC_CTYPE, "C");
    errno = cause;
    return result;
}
#else
#define convert iconv
#endif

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
        convert((iconv_t)converter, unread ? &from : NULL, &unread, &to, &unused) == (size_t)-1 &&
        errno == EILSEQ;
    *text = (nock_bytes){from, (int64_t)unread};
    return to - out;
}
#endif
