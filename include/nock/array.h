/** @file
 * Arrays: immutable, reference-counted columns that carry their type and are always well-formed.
 *
 * The children of a struct, sparse union or fixed-size list line up with their parent, however it
 * was sliced: row `i` of a struct is row `i` of each child. An array's offset applies to its own
 * buffers only.
 */
#ifndef NOCK_ARRAY_H
#define NOCK_ARRAY_H

#include <nock/type.h>

NOCK_BEGIN_C

/** A region of memory that an array reads. */
typedef struct nock_buffer {
    const uint8_t *data;
    int64_t size;
} nock_buffer;

/** Takes another reference. A child or column that is retained outlives its parent. */
NOCK_API nock_array *nock_array_retain(const nock_array *array);

/** Drops a reference. */
NOCK_API void nock_array_release(const nock_array *array);

/** The array's type. */
NOCK_API const nock_type *nock_array_type(const nock_array *array);

/** The number of slots. */
NOCK_API int64_t nock_array_length(const nock_array *array);

/** The slots that the array's own bitmap marks null; all of them for the null type. Unions and
 * runs have no bitmap and give 0. */
NOCK_API int64_t nock_array_null_count(const nock_array *array);

/** The position of slot 0 in the array's buffers; for runs, in the values that they spell out. */
NOCK_API int64_t nock_array_offset(const nock_array *array);

/** The number of buffers that Arrow gives this layout, a view's data buffers included. */
NOCK_API int64_t nock_array_buffer_count(const nock_array *array);

/** Buffer `i` in Arrow's order. The validity buffer has data if and only if the array has nulls. */
NOCK_API nock_buffer nock_array_buffer(const nock_array *array, int64_t i);

/** The number of children. */
NOCK_API int64_t nock_array_child_count(const nock_array *array);

/** Child `i`, or NULL if there is none. */
NOCK_API const nock_array *nock_array_child(const nock_array *array, int64_t i);

/** The values that a dictionary array's indices point into; NULL for any other array. */
NOCK_API const nock_array *nock_array_dictionary(const nock_array *array);

/** Whether slot `i` exists and holds a value, looking through dictionaries, runs and unions. */
NOCK_API bool nock_array_is_valid(const nock_array *array, int64_t i);

/** Whether slot `i` exists and is null, looking through dictionaries, runs and unions. */
NOCK_API bool nock_array_is_null(const nock_array *array, int64_t i);

/** `length` slots from `start` on, sharing the array's buffers. */
NOCK_API nock_array *nock_array_slice(const nock_array *array, int64_t start, int64_t length,
                                      nock_error *err);

NOCK_END_C
#endif
