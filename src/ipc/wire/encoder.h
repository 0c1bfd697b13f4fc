/* Turning columns into the nodes and buffers of a message body. */
#ifndef NOCK_IPC_WIRE_ENCODER_H
#define NOCK_IPC_WIRE_ENCODER_H

#include "array/arena.h"
#include "base/vector.h"
#include "codec/codec.h"

typedef struct nock_encoder {
    nock_codec_options codec;
    int min_saving;
    int64_t byte_limit; /* of a column's canonical copy */
    nock_codec_cache codecs;
} nock_encoder;

/* The share of a message that one task encodes. It starts zeroed and can be used again. */
typedef struct nock_body_part {
    nock_vector nodes;           /* a length and a null count each */
    nock_vector buffers;         /* nock_buffer, pointing into the columns or the scratch */
    nock_vector variadic_counts; /* int64_t */
    nock_arena *scratch;
    uint8_t *scratch_start;
    nock_error *err; /* of the task that is encoding it */
} nock_body_part;

/* Adds the canonical, and perhaps compressed, form of columns to an empty part. */
void nock_body_part_encode(nock_body_part *part, nock_encoder *encoder,
                           const nock_array *const *columns, int64_t count, nock_error *err);

void nock_body_part_clear(nock_body_part *part);
void nock_body_part_free(nock_body_part *part);

#endif
