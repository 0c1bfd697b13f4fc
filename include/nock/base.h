/** @file
 * What every other header builds on: the version, byte strings and metadata.
 *
 * These conventions hold throughout:
 * - A call that can fail takes a `nock_error *` last and returns NULL or false (see error.h).
 * - Arguments are borrowed. A creator returns one reference, which the caller releases. A getter
 *   lends: its result lives as long as the object that it came from, or longer if retained.
 * - Release always works and accepts NULL. Getters accept NULL and give zero, so the result of a
 *   failed call can be passed on and the error checked once.
 * - NULL or zeroed options mean the safe defaults.
 * - Types, schemas, arrays and batches are immutable and may be shared between threads.
 */
#ifndef NOCK_BASE_H
#define NOCK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NOCK_VERSION "0.2.0"

#if defined(__GNUC__)
#define NOCK_API __attribute__((visibility("default")))
#define NOCK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define NOCK_COLD __attribute__((cold))
#define NOCK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define NOCK_API
#define NOCK_PRINTF(text, first)
#define NOCK_COLD
#define NOCK_LIKELY(condition) (condition)
#endif

#ifdef __cplusplus
#define NOCK_BEGIN_C extern "C" {
#define NOCK_END_C }
#else
#define NOCK_BEGIN_C
#define NOCK_END_C
#endif

NOCK_BEGIN_C

typedef struct nock_type nock_type;
typedef struct nock_schema nock_schema;
typedef struct nock_array nock_array;
typedef struct nock_arena nock_arena;
typedef struct nock_batch nock_batch;
typedef struct nock_stream nock_stream;
typedef struct nock_format nock_format;
typedef struct nock_reader nock_reader;
typedef struct nock_writer nock_writer;

/** Room for later versions to add members to a struct. Leave it zero, as any initialiser does. */
typedef uint64_t nock_reserved;

/** Text or bytes, counted by length. They may hold NUL and need not end with one. */
typedef struct nock_bytes {
    const char *data;
    int64_t size;
} nock_bytes;

/** One entry of metadata. In those that nock lends, a NUL follows the key and the value. */
typedef struct nock_pair {
    nock_bytes key, value;
} nock_pair;

/** Metadata entries, in order. Keys may repeat. */
typedef struct nock_metadata {
    const nock_pair *pairs;
    int64_t count;
} nock_metadata;

/** The bytes of a C string; NULL gives none. */
static inline nock_bytes nock_string(const char *text) {
    nock_bytes bytes = {text, 0};
    while (text && text[bytes.size]) bytes.size++;
    return bytes;
}

/** Whether two byte strings have the same content. */
static inline bool nock_bytes_equal(nock_bytes a, nock_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, (size_t)a.size) == 0);
}

/** The first value stored under `key`. Its `data` is NULL if there is none. */
NOCK_API nock_bytes nock_metadata_get(nock_metadata metadata, const char *key);

/** The version of the library that is running, such as "0.2.0". */
NOCK_API const char *nock_version(void);

/** The SIMD tier in use: "portable", "avx2", "avx512" or "neon". The environment variable
 * `NOCK_SIMD` forces one of them, if the processor has it. */
NOCK_API const char *nock_simd_tier(void);

/** The index of the name nearest to a mistyped `word`, or -1 if none is near. */
NOCK_API int64_t nock_nearest_name(const char *word, const char *const *names, int64_t count);

NOCK_END_C
#endif
