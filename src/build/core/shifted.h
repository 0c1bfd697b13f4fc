/* Snapshots that share no bitmap with their builder.
 *
 * A builder must copy a bitmap that a snapshot reads before it writes to it, which is quadratic
 * when small appends and snapshots alternate, as with dictionary deltas. Once that gets costly,
 * each node with a bitmap is given the offset that makes it end on a byte boundary, over the copies
 * of array/shifted_bits.h. An offset applies to all the buffers of a node and to its sliced
 * children, so those get copies too, which have spare slots in front. */
#ifndef NOCK_BUILD_CORE_SHIFTED_H
#define NOCK_BUILD_CORE_SHIFTED_H

#include "array/shifted_bits.h"
#include "build/core/builder.h"

/* A node's offset is `rows * scale`, where `scale` multiplies the sizes of the fixed-size lists
 * between it and the node that chose `rows`. A scale of 0 leaves the node as it is. */
typedef struct nock_shift {
    int rows;
    int64_t scale;
} nock_shift;

typedef struct nock_buffer_copy {
    nock_allocation *allocation;
    int64_t size;
} nock_buffer_copy;

/* The copies of one builder's buffers. */
typedef struct nock_shifted_buffers {
    int64_t scale, length; /* of the last snapshot */
    nock_shifted_bits *bits[2];
    nock_buffer_copy slots[3], run_ends[NOCK_SHIFTS];
} nock_shifted_buffers;

/* The shift that a builder needs for its own bitmaps. */
nock_shift nock_shift_for(const nock_builder *builder);

/* Points a node that shows the builder's slots, and has its children, at copies of its buffers. The
 * data of strings is not copied, so the caller must hold that. */
bool nock_shift_node(nock_array *node, nock_builder *builder, nock_shift shift, nock_error *err);

/* Lets go of the builder's copies, if it has any. */
void nock_shifted_buffers_free(nock_builder *builder);

#endif
