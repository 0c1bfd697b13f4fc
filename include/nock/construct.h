/** @file
 * Making arrays from buffers that exist already. To make them value by value, see builder.h.
 *
 * There is one constructor for each layout. Each checks everything, and names the cause when it
 * refuses: a negative length, a buffer that is too small, offsets that disagree with the length or
 * the data, a bitmap of the wrong length, children of the wrong type or length, an index out of
 * range, invalid UTF-8. A bitmap without nulls is dropped.
 *
 * Buffers are copied unless a nock_loan is given. Children are shared, never copied.
 */
#ifndef NOCK_CONSTRUCT_H
#define NOCK_CONSTRUCT_H

#include <nock/array.h>

NOCK_BEGIN_C

/** A bitmap of `count` bits. As a validity bitmap, one without data means that nothing is null. */
typedef struct nock_bitmap {
    const uint8_t *data;
    int64_t count;
} nock_bitmap;

/** `count` offsets or sizes of `width` bytes each. */
typedef struct nock_offsets {
    const void *data;
    int64_t count;
    int32_t width;
} nock_offsets;

/** Lends the caller's buffers to an array, which then copies only one that is misaligned, or
 * whose null slots point out of bounds or hold text that is not UTF-8. The buffers must
 * not change until `release(context)` is called: once, from any thread, and also if the call fails.
 * `release` may be NULL for memory that outlives the array. */
typedef struct nock_loan {
    void (*release)(void *context);
    void *context;
} nock_loan;

/** `size` bytes at `data`. */
NOCK_INLINE_API nock_buffer nock_buffer_of(const void *data, int64_t size);

/** `count` bits at `data`. */
NOCK_INLINE_API nock_bitmap nock_bitmap_of(const uint8_t *data, int64_t count);

/** The validity of an array without nulls. */
NOCK_INLINE_API nock_bitmap nock_all_valid(void);

/** Offsets or sizes for utf8, binary, list, list_view, map and dense_union. */
NOCK_INLINE_API nock_offsets nock_offsets32(const int32_t *data, int64_t count);

/** Offsets or sizes for the large types. */
NOCK_INLINE_API nock_offsets nock_offsets64(const int64_t *data, int64_t count);

/** An array of the null type. */
NOCK_API nock_array *nock_array_make_null(int64_t length, nock_error *err);

/** Booleans, one for each bit of `values`. */
NOCK_API nock_array *nock_array_make_bool(nock_bitmap validity, nock_bitmap values,
                                          const nock_loan *loan, nock_error *err);

/** Numbers, decimals, times, intervals or fixed_size_binary. */
NOCK_API nock_array *nock_array_make_fixed(const nock_type *type, int64_t length,
                                           nock_bitmap validity, nock_buffer values,
                                           const nock_loan *loan, nock_error *err);

/** utf8, binary or their large forms, with `length + 1` offsets into `data`. */
NOCK_API nock_array *nock_array_make_bytes(const nock_type *type, int64_t length,
                                           nock_bitmap validity, nock_offsets offsets,
                                           nock_buffer data, const nock_loan *loan,
                                           nock_error *err);

/** utf8_view or binary_view, with a view of 16 bytes a slot into `data_count` buffers. */
NOCK_API nock_array *nock_array_make_views(const nock_type *type, int64_t length,
                                           nock_bitmap validity, nock_buffer views,
                                           const nock_buffer *data, int64_t data_count,
                                           const nock_loan *loan, nock_error *err);

/** A list, large_list or map, with `length + 1` offsets into `items`. */
NOCK_API nock_array *nock_array_make_list(const nock_type *type, int64_t length,
                                          nock_bitmap validity, nock_offsets offsets,
                                          const nock_array *items, const nock_loan *loan,
                                          nock_error *err);

/** Either list view, with `length` offsets and sizes. */
NOCK_API nock_array *nock_array_make_list_view(const nock_type *type, int64_t length,
                                               nock_bitmap validity, nock_offsets offsets,
                                               nock_offsets sizes, const nock_array *items,
                                               const nock_loan *loan, nock_error *err);

/** A fixed_size_list over exactly `length` times the list size `items`. */
NOCK_API nock_array *nock_array_make_fixed_list(const nock_type *type, int64_t length,
                                                nock_bitmap validity, const nock_array *items,
                                                const nock_loan *loan, nock_error *err);

/** A struct, with a child of `length` slots for each of the type's fields. */
NOCK_API nock_array *nock_array_make_struct(const nock_type *type, int64_t length,
                                            nock_bitmap validity, const nock_array *const *children,
                                            const nock_loan *loan, nock_error *err);

/** A sparse union, with a type code a slot and a child of `length` slots for each member. */
NOCK_API nock_array *nock_array_make_sparse_union(const nock_type *type, int64_t length,
                                                  nock_buffer codes,
                                                  const nock_array *const *members,
                                                  const nock_loan *loan, nock_error *err);

/** A dense union, with a type code and a 32-bit offset a slot. */
NOCK_API nock_array *nock_array_make_dense_union(const nock_type *type, int64_t length,
                                                 nock_buffer codes, nock_offsets offsets,
                                                 const nock_array *const *members,
                                                 const nock_loan *loan, nock_error *err);

/** Indices into `values`. */
NOCK_API nock_array *nock_array_make_dictionary(const nock_type *type, int64_t length,
                                                nock_bitmap validity, nock_buffer indices,
                                                const nock_array *values, const nock_loan *loan,
                                                nock_error *err);

/** Runs: each of `values` repeats up to the slot that `ends` gives for it. */
NOCK_API nock_array *nock_array_make_runs(const nock_type *type, int64_t length,
                                          const nock_array *ends, const nock_array *values,
                                          nock_error *err);

/** One node of any layout, without its children. A part that the layout lacks stays zero. */
typedef struct nock_parts {
    const nock_type *type;
    int64_t length;
    nock_bitmap validity;
    nock_bitmap bits;   /**< The values of bool. */
    nock_buffer values; /**< Fixed-width values, views, dictionary indices or union codes. */
    nock_offsets offsets, sizes;
    const nock_buffer *data; /**< One buffer for utf8 and binary, any number for views. */
    int64_t data_count;
    const nock_loan *loan;
    nock_reserved reserved[4];
} nock_parts;

/** The constructor that the others call. `children` has an array for each of the type's fields;
 * for a dictionary it has one, the values. */
NOCK_API nock_array *nock_array_make(const nock_parts *parts, const nock_array *const *children,
                                     nock_error *err);

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/construct.h>
#endif

NOCK_END_C
#endif
