/** @file
 * The codecs that compress the buffers of a batch.
 */
#ifndef NOCK_COMPRESSION_H
#define NOCK_COMPRESSION_H

#include <nock/error.h>

NOCK_BEGIN_C

/** How the buffers of a batch are compressed. */
typedef enum nock_compression {
    NOCK_COMPRESSION_AUTO, /**< Not given: that of the format or of the target, or else none. */
    NOCK_UNCOMPRESSED,
    NOCK_LZ4,
    NOCK_ZSTD
} nock_compression;

/** "none", "lz4" or "zstd". */
NOCK_API const char *nock_compression_name(nock_compression compression);

/** Whether this build has the codec. */
NOCK_API bool nock_compression_available(nock_compression compression);

/** Reads `none`, `lz4` or `zstd`, in any letter case, with an optional `:LEVEL`. */
NOCK_API bool nock_compression_parse(const char *text, nock_compression *compression, int *level,
                                     nock_error *err);

NOCK_END_C
#endif
