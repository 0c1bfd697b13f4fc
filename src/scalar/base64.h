/* Reading base64. */
#ifndef NOCK_SCALAR_BASE64_H
#define NOCK_SCALAR_BASE64_H

#include <nock/base.h>

/* Decodes the standard alphabet, with or without padding, into `out`, which has room for as many
 * bytes as the text has. Returns how many there are, or -1 if the text is not base64. */
int64_t nock_base64_decode(nock_bytes text, uint8_t *out);

#endif
