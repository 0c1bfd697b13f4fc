/** @file
 * Where memory comes from, and how much an input may ask for.
 */
#ifndef NOCK_MEMORY_H
#define NOCK_MEMORY_H

#include <nock/base.h>

NOCK_BEGIN_C

/** A replacement for malloc and free. Both are called from any thread. */
typedef struct nock_allocator {
    void *(*allocate)(void *context, size_t size); /**< Aligned to 16 bytes; NULL on failure. */
    void (*deallocate)(void *context, void *memory);
    void *context;
    nock_reserved reserved[4];
} nock_allocator;

/** Makes nock take its memory from `allocator`; NULL restores the default, which is malloc and a
 * pool of large buffers. Call it only while no nock object exists. The codecs keep
 * using malloc for their own state. */
NOCK_API void nock_allocator_set(const nock_allocator *allocator);

/** Frees text or bytes that a nock call allocated for the caller. */
NOCK_API void nock_free(void *memory);

/** Gives the pool's idle buffers back to the system. */
NOCK_API void nock_memory_trim(void);

/** No type nests deeper than this, whatever the limits say. */
#define NOCK_MAX_DEPTH 256

/** What an input may demand before it is refused with NOCK_LIMIT. Zero means the default. */
typedef struct nock_limits {
    int64_t depth;          /**< Levels of nesting in a type: 128. */
    int64_t fields;         /**< Fields in a schema, nested ones included: 2,000,000. */
    int64_t metadata_bytes; /**< Bytes in one message header, footer or schema: 512 MiB. */
    int64_t batch_bytes;    /**< Bytes that decompressing or converting one batch makes: 8 GiB. */
    /** Values in one column of a batch that no bytes of their own stand for (null arrays, types of
     * no width, runs, elements that several rows share): 2^31. */
    int64_t expanded_values;
    /** Bytes that one column of a batch gains when each shared value is counted for every row that
     * uses it: 256 GiB. */
    int64_t expanded_bytes;
    /** How many times its own size a compressed text file may expand to, beyond its first 256 MiB
     * of text: 500. */
    int64_t compression_ratio;
    int64_t row_bytes; /**< Bytes in one row of CSV or JSON, and so in one field: 256 MiB. */
    nock_reserved reserved[8];
} nock_limits;

/** `limits` with every zero replaced by its default; NULL gives the defaults. */
NOCK_API nock_limits nock_limits_resolve(const nock_limits *limits);

NOCK_END_C
#endif
