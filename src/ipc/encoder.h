/* Turning columns into the nodes and buffers of a message body. */
#ifndef NOCK_IPC_ENCODER_H
#define NOCK_IPC_ENCODER_H

#include "array/arena.h"
#include "base/vector.h"
#include "ipc/codec.h"

typedef struct nock_encoder {
    nock_codec_options codec;
    int min_saving;
    int64_t byte_limit; /* of a column's canonical copy */
    nock_codec_shelf codecs;
} nock_encoder;

/* The share of a message that one task encodes. It starts zeroed and can be used again. */
typedef struct nock_piece {
    nock_vector nodes;           /* a length and a null count each */
    nock_vector buffers;         /* nock_buffer, pointing into the columns or the scratch */
    nock_vector variadic_counts; /* int64_t */
    nock_arena *scratch;
    uint8_t *scratch_start;
    nock_error failure;
} nock_piece;

/* Adds the canonical, and perhaps compressed, form of columns to an empty piece. */
void nock_piece_encode(nock_piece *piece, nock_encoder *encoder, const nock_array *const *columns,
                       int64_t count);

void nock_piece_clear(nock_piece *piece);
void nock_piece_free(nock_piece *piece);

/* About how many bytes some slots take, in time that does not grow with them. */
int64_t nock_rough_size(const nock_array *array, int64_t start, int64_t count);

#endif
