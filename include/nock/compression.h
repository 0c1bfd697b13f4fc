/** @file
 * The codecs that compress the buffers of an Arrow batch, or the pages of a Parquet file.
 */
#ifndef NOCK_COMPRESSION_H
#define NOCK_COMPRESSION_H

#include <nock/error.h>

NOCK_BEGIN_C

/** How buffers or pages are compressed. Arrow IPC has only the first two codecs. */
typedef enum nock_compression {
    NOCK_COMPRESSION_AUTO, /**< Not given: that of the format or of the target, or else none. */
    NOCK_UNCOMPRESSED,
    NOCK_LZ4,
    NOCK_ZSTD,
    NOCK_SNAPPY,
    NOCK_GZIP,
    NOCK_BROTLI,
    NOCK_LZ4_RAW /**< LZ4 without a frame, as Parquet stores it. */
} nock_compression;

/** "none", "lz4", "zstd", "snappy", "gzip", "brotli" or "lz4_raw". */
NOCK_API const char *nock_compression_name(nock_compression compression);

/** Whether this build has the codec. */
NOCK_API bool nock_compression_available(nock_compression compression);

/** Reads such a name, in any letter case, with an optional `:LEVEL`. */
NOCK_API bool nock_compression_parse(const char *text, nock_compression *compression, int *level,
                                     nock_error *err);

NOCK_END_C
#endif
