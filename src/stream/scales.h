/* The scales of the numbers that inputs deliver. A decimal that is read as int64 gives its unscaled
 * integer, whose type does not tell the scale, so joining types cannot notice that they differ. */
#ifndef NOCK_STREAM_SCALES_H
#define NOCK_STREAM_SCALES_H

#include "array/arena.h"

/* A tree with a node for each field that any input has. The root starts zeroed. */
typedef struct nock_scales {
    struct nock_scales *children, *next;
    nock_bytes name;    /* empty for a child that goes by position */
    const char *source; /* the first input with values here, or NULL */
    int32_t scale;
    int64_t visit; /* the latest that met this node, so that namesakes pair off in order */
} nock_scales;

/* Notes an input whose columns `stored` are read as `read`, and fails if a scale differs from that
 * of an earlier input. The nodes go into the arena; `source` must last as long. */
bool nock_scales_add(nock_scales *scales, const nock_type *stored, const nock_type *read,
                     const char *source, nock_arena *arena, nock_error *err);

#endif
