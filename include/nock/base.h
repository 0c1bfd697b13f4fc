/** @file
 * What every other header builds on: the version, byte strings and metadata.
 *
 * These conventions hold throughout:
 * - A call that can fail takes a `nock_error *` last and returns NULL or false (see error.h).
 * - Arguments are borrowed. A creator returns one reference, which the caller releases. A getter
 *   lends: its result lives as long as the object that it came from, or longer if retained.
 * - These calls take an argument over instead, even if they fail: the stream adapters, C Data
 *   import, nock_stream_export(), nock_arena_graft(), sealing an arena, nock_rows_attach(), and the
 *   calls that finish or close an output. A `release` callback is called then too.
 * - Release always works and accepts NULL. Getters accept NULL and give zero, so the result of a
 *   failed call can be passed on and the error checked once.
 * - NULL or zeroed options mean the safe defaults. Options end in reserved space, which later
 *   versions turn into members whose zero is the default, so name the members that you set.
 * - Paths are the system's bytes; on Windows they are UTF-8, and descriptors are the C runtime's.
 * - Types, schemas, arrays and batches are immutable and may be shared between threads.
 * - Every function is an exported symbol. Those marked NOCK_INLINE_API are also inline, unless
 *   NOCK_NO_INLINE is defined before the first header; a program then holds no private layout.
 */
#ifndef NOCK_BASE_H
#define NOCK_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define NOCK_VERSION "0.2.0"

/* On Windows, a program that uses the DLL defines NOCK_DLL, as nock's CMake package does for it.
 * Without that it works too, with one more jump in each call. The DLL lists its own exports. */
#if defined(_WIN32) && defined(NOCK_DLL)
#define NOCK_API __declspec(dllimport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define NOCK_API __attribute__((visibility("default")))
#else
#define NOCK_API
#endif

#if defined(__GNUC__)
#if defined(_WIN32) && !defined(__clang__)
#define NOCK_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#else
#define NOCK_PRINTF(text, first) __attribute__((format(printf, text, first)))
#endif
#define NOCK_COLD __attribute__((cold))
#define NOCK_LIKELY(condition) __builtin_expect(!!(condition), 1)
#else
#define NOCK_PRINTF(text, first)
#define NOCK_COLD
#define NOCK_LIKELY(condition) (condition)
#endif

#ifdef NOCK_NO_INLINE
#define NOCK_INLINE_API NOCK_API
#else
#define NOCK_INLINE_API static inline
#define NOCK_HAS_INLINE_BODIES 1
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
NOCK_INLINE_API nock_bytes nock_string(const char *text);

/** Whether two byte strings have the same content. */
NOCK_INLINE_API bool nock_bytes_equal(nock_bytes a, nock_bytes b);

/** The first value stored under `key`. Its `data` is NULL if there is none. */
NOCK_API nock_bytes nock_metadata_get(nock_metadata metadata, const char *key);

/** The version of the library that is running, such as "0.2.0". */
NOCK_API const char *nock_version(void);

/** The SIMD tier in use: "portable", "avx2", "avx512" or "neon". The environment variable
 * `NOCK_SIMD` forces one of them, if the processor has it. */
NOCK_API const char *nock_simd_tier(void);

/** The index of the name nearest to a mistyped `word`, or -1 if none is near. */
NOCK_API int64_t nock_nearest_name(const char *word, const char *const *names, int64_t count);

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/base.h>
#endif

NOCK_END_C
#endif
