/* Converting the buffers of big-endian messages. */
#ifndef NOCK_IPC_WIRE_SWAP_H
#define NOCK_IPC_WIRE_SWAP_H

#include "array/array.h"

/* Turns buffer `i` of a big-endian array into little-endian, in place. */
void nock_swap_buffer(const nock_type *type, int i, uint8_t *data, int64_t size);

#endif
