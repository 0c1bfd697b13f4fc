/** @file
 * Typed views of a column for loops: the type is checked once, and slots are read inline.
 *
 *     nock_float64_span fare = nock_array_float64(column, &err);
 *     for (int64_t i = 0; i < fare.length; i++)
 *         if (nock_is_valid(fare.validity, i)) total += fare.values[i];
 *
 * A span lives as long as its array. One that could not be made has length 0, so the loop does
 * nothing and the error can be checked later. Reads from a span do not check `i`. What lies under
 * a null in `values` means nothing.
 */
#ifndef NOCK_SPAN_H
#define NOCK_SPAN_H

#include <nock/bits.h>
#include <nock/values.h>

NOCK_BEGIN_C

/** Which slots hold a value. `bits` is NULL if all do. */
typedef struct nock_validity {
    const uint8_t *bits;
    int64_t offset;
} nock_validity;

/** Whether slot `i` holds a value. */
NOCK_INLINE_API bool nock_is_valid(nock_validity validity, int64_t i);

/** Declares `nock_NAME_span` and `nock_array_NAME(array, err)`, which makes one. */
#define NOCK_DECLARE_SPAN(name, type)                                                              \
    typedef struct nock_##name##_span {                                                            \
        int64_t length;                                                                            \
        nock_validity validity;                                                                    \
        const type *values;                                                                        \
    } nock_##name##_span;                                                                          \
    NOCK_API nock_##name##_span nock_array_##name(const nock_array *array, nock_error *err);

/** @name Numbers
 * Each takes the type of its name. int32 also takes date32, time32 and interval_months; int64 also
 * takes date64, time64, timestamp and duration. float16 gives bits for nock_float16_value().
 * @{ */
NOCK_DECLARE_SPAN(int8, int8_t)
NOCK_DECLARE_SPAN(int16, int16_t)
NOCK_DECLARE_SPAN(int32, int32_t)
NOCK_DECLARE_SPAN(int64, int64_t)
NOCK_DECLARE_SPAN(uint8, uint8_t)
NOCK_DECLARE_SPAN(uint16, uint16_t)
NOCK_DECLARE_SPAN(uint32, uint32_t)
NOCK_DECLARE_SPAN(uint64, uint64_t)
NOCK_DECLARE_SPAN(float16, uint16_t)
NOCK_DECLARE_SPAN(float32, float)
NOCK_DECLARE_SPAN(float64, double)
/** @} */

/** Values of any fixed width: slot `i` is the `width` bytes at `values + i * width`. */
typedef struct nock_fixed_span {
    int64_t length;
    nock_validity validity;
    const uint8_t *values;
    int32_t width;
} nock_fixed_span;

/** A span over numbers, decimals, times, intervals or fixed_size_binary. */
NOCK_API nock_fixed_span nock_array_fixed(const nock_array *array, nock_error *err);

/** Booleans. */
typedef struct nock_bool_span {
    int64_t length;
    nock_validity validity;
    const uint8_t *bits;
} nock_bool_span;

/** A span over bool. */
NOCK_API nock_bool_span nock_array_bool(const nock_array *array, nock_error *err);

/** The value in slot `i`. */
NOCK_INLINE_API bool nock_span_bool(const nock_bool_span *span, int64_t i);

/** The indices of a dictionary array, of any integer type. */
typedef struct nock_index_span {
    int64_t length;
    nock_validity validity;
    const uint8_t *indices;
    int32_t width;
} nock_index_span;

/** A span over a dictionary array's indices. */
NOCK_API nock_index_span nock_array_indices(const nock_array *array, nock_error *err);

/** The index in slot `i`, or -1 for a null. */
NOCK_INLINE_API int64_t nock_span_index(const nock_index_span *span, int64_t i);

/** Text or bytes of any layout. Only `length` is for the caller to read. */
typedef struct nock_bytes_span {
    int64_t length;
    nock_index_span keys; /* `indices` is NULL without a dictionary */
    nock_validity present;
    const uint8_t *slots; /* offsets of 4 or 8 bytes, views of 16, or NULL for a fixed size */
    int32_t width;
    const uint8_t *data;
    const nock_buffer *buffers;
} nock_bytes_span;

/** A span over utf8, large_utf8, utf8_view or a dictionary of one of them. */
NOCK_API nock_bytes_span nock_array_utf8(const nock_array *array, nock_error *err);

/** The same for those, the three binary types and fixed_size_binary. */
NOCK_API nock_bytes_span nock_array_bytes(const nock_array *array, nock_error *err);

/** The text or bytes in slot `i`. `data` is NULL for a null, and only then. */
NOCK_INLINE_API nock_bytes nock_span_bytes(const nock_bytes_span *span, int64_t i);

/** Lists of any kind, or maps. Make a second span over `items` to read the elements. */
typedef struct nock_list_span {
    int64_t length;
    nock_validity validity;
    const nock_array *items;
    const uint8_t *offsets, *sizes; /* NULL where the layout has none */
    int32_t width;                  /* of an offset, or the size of a fixed-size list */
} nock_list_span;

/** A span over a list, large list, list view, fixed-size list or map. */
NOCK_API nock_list_span nock_array_list(const nock_array *array, nock_error *err);

/** The items of slot `i`; none for a null. */
NOCK_INLINE_API nock_items nock_span_list(const nock_list_span *span, int64_t i);

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/span.h>
#endif

NOCK_END_C
#endif
