/* Converting text to UTF-8 with iconv, or with the code pages of Windows. */
#ifndef NOCK_OS_ENCODING_H
#define NOCK_OS_ENCODING_H

#include <nock/base.h>

typedef struct nock_os_converter nock_os_converter;

/* NULL, with errno set, if there is none from that encoding. */
nock_os_converter *nock_os_converter_open(const char *encoding);
void nock_os_converter_close(nock_os_converter *converter);

/* Converts as many whole characters as there are and as fit, and moves `*text` past them. Returns
 * the bytes written, and sets `*is_invalid` if it stopped at bytes that are no character. */
int64_t nock_os_convert(nock_os_converter *converter, nock_bytes *text, char *out, int64_t room,
                        bool *is_invalid);

#endif
