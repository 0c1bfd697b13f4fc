/* Inputs that give the plain UTF-8 of compressed or otherwise encoded text. */
#ifndef NOCK_FILE_DECODING_H
#define NOCK_FILE_DECODING_H

#include "base/window.h"

#include <nock/compression.h>
#include <nock/memory.h>

/* The codec whose frames start with the window's first bytes, or NOCK_UNCOMPRESSED. */
nock_compression nock_compression_at_start(nock_window *start, nock_error *err);

/* Each of these replaces the window's input by one that reads from it in order, and the window by
 * one on that. The new input can be rewound if the old one could seek or be rewound. After a
 * failure both are still to be closed. */
bool nock_decompress_input(nock_window *start, nock_compression compression,
                           const nock_limits *limits, nock_error *err);
bool nock_convert_input(nock_window *start, const char *encoding, nock_error *err);

#endif
