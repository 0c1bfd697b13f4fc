/** @file
 * Builders: arrays made a value at a time, or in bulk.
 *
 * An append either succeeds whole or leaves the builder as it was, so after nock_error_clear() a
 * program can go on. A value of the wrong kind is NOCK_MISUSE. One that its column cannot hold
 * (out of range, not UTF-8, null where the field is `not null`) is NOCK_INVALID. Running out of
 * dictionary indices, run ends or 32-bit offsets is NOCK_LIMIT.
 *
 * A builder of a dictionary or of runs takes the appends of its value type, and stores each
 * distinct value or run once. One thread uses a builder, with its children, at a time.
 */
#ifndef NOCK_BUILDER_H
#define NOCK_BUILDER_H

#include <nock/array.h>
#include <nock/bits.h>
#include <nock/values.h>

NOCK_BEGIN_C

typedef struct nock_builder nock_builder;

/** An empty builder of any type. */
NOCK_API nock_builder *nock_builder_create(const nock_type *type, nock_error *err);

/** Frees a builder and its children. */
NOCK_API void nock_builder_release(nock_builder *builder);

/** The type that is built. */
NOCK_API const nock_type *nock_builder_type(const nock_builder *builder);

/** The number of slots so far. */
NOCK_API int64_t nock_builder_length(const nock_builder *builder);

/** Lends the builder of a list's or map's elements (0), or of field or member `i` of a struct or
 * union. For a dictionary or runs, child 0 takes one value for nock_append_nested() to store. */
NOCK_API nock_builder *nock_builder_child(nock_builder *builder, int64_t i, nock_error *err);

/** Makes room for `slots` more slots, and for `bytes` more bytes of text or binary data. Appends
 * make room by themselves; this only saves them copying. */
NOCK_API bool nock_builder_reserve(nock_builder *builder, int64_t slots, int64_t bytes,
                                   nock_error *err);

/** Adds `values` to the dictionary of a dictionary builder without adding a slot. This is how an
 * ordered dictionary gets an order other than that of first use. */
NOCK_API bool nock_builder_add_entries(nock_builder *builder, const nock_array *values,
                                       nock_error *err);

/** Goes back to `length` slots, as if the later ones and any unfinished nested value had never
 * been appended. It does not apply to a child. */
NOCK_API bool nock_builder_truncate(nock_builder *builder, int64_t length, nock_error *err);

/** Hands the slots over as an array, without copying them. The builder is then empty, its
 * dictionaries too, and can be used again. An unfinished nested value is an error. */
NOCK_API nock_array *nock_builder_finish(nock_builder *builder, nock_error *err);

/** @name One slot
 * @{ */

/** A null, for any type. In a union it is a null of the first member that may hold one. */
NOCK_API bool nock_append_null(nock_builder *builder, nock_error *err);

/** A bool. */
NOCK_INLINE_API bool nock_append_bool(nock_builder *builder, bool value, nock_error *err);

/** The stored integer of any type that has one: an integer, a count of a date's, time's,
 * timestamp's or duration's unit, months, or a decimal's unscaled value (1999 is 19.99 at scale
 * 2). A float type takes the integers that it holds exactly. */
NOCK_INLINE_API bool nock_append_int(nock_builder *builder, int64_t value, nock_error *err);

/** The same, up to UINT64_MAX. */
NOCK_API bool nock_append_uint(nock_builder *builder, uint64_t value, nock_error *err);

/** A float of any width, rounded to it. A finite value that would become infinite is an error. */
NOCK_INLINE_API bool nock_append_float(nock_builder *builder, double value, nock_error *err);

/** A decimal from text such as "-12.50" or "1e-3". Nothing is rounded: a digit that the scale or
 * precision has no place for is an error. */
NOCK_API bool nock_append_decimal(nock_builder *builder, nock_bytes text, nock_error *err);

/** An interval of any of the three types. A part that the type cannot hold is an error. */
NOCK_API bool nock_append_interval(nock_builder *builder, int32_t months, int32_t days,
                                   int64_t nanoseconds, nock_error *err);

/** Text or binary in any encoding. Text must be UTF-8. If `value.data` is NULL, as a span or a
 * getter gives it for a null, a null is appended. */
NOCK_INLINE_API bool nock_append_bytes(nock_builder *builder, nock_bytes value, nock_error *err);

/** The same from a C string. NULL appends a null. */
NOCK_INLINE_API bool nock_append_string(nock_builder *builder, const char *value, nock_error *err);

/** A value of any type that is not nested, read from text as docs/casting.md describes. Nothing is
 * rounded. Text and binary types take the bytes as they are. If `text.data` is NULL, a null is
 * appended. */
NOCK_API bool nock_append_text(nock_builder *builder, nock_bytes text, nock_error *err);

/** A value as nock_get_value() gives it, nested ones included, or as the caller has filled it in.
 * The type may differ from the value's own in width, scale, unit and encoding, as long as it holds
 * the value exactly. A struct needs the same field names. A union takes it in a member of its own
 * type, or else in the first that can. */
NOCK_API bool nock_append_value(nock_builder *builder, const nock_value *value, nock_error *err);

/** A slot of a dictionary builder that shows entry `index`, without looking a value up. The entries
 * are the distinct values that were added or appended, in order. */
NOCK_API bool nock_append_index(nock_builder *builder, int64_t index, nock_error *err);

/** Makes one slot of what the children were given since the last: any number of a list's or map's
 * elements, one value for each field of a struct, or one value in one member of a union. */
NOCK_INLINE_API bool nock_append_nested(nock_builder *builder, nock_error *err);

/** @}
 * @name Many slots
 * `validity` is a bitmap whose clear bits mark nulls, or NULL if there are none. It starts at
 * bit 0, so the span of a slice, whose bitmap has an offset, goes through nock_append_array().
 * @{ */

/** `count` nulls. */
NOCK_API bool nock_append_nulls(nock_builder *builder, int64_t count, nock_error *err);

/** As nock_append_int() for each value. */
NOCK_API bool nock_append_ints(nock_builder *builder, const int64_t *values,
                               const uint8_t *validity, int64_t count, nock_error *err);

/** As nock_append_float() for each value. */
NOCK_API bool nock_append_floats(nock_builder *builder, const double *values,
                                 const uint8_t *validity, int64_t count, nock_error *err);

/** As nock_append_bytes() for each value. */
NOCK_API bool nock_append_strings(nock_builder *builder, const nock_bytes *values,
                                  const uint8_t *validity, int64_t count, nock_error *err);

/** Values of a fixed-width type as Arrow stores them, or an array of C `bool`. `value_size` is the
 * size of one, and must be that of the type. */
NOCK_API bool nock_append_values(nock_builder *builder, const void *values, size_t value_size,
                                 const uint8_t *validity, int64_t count, nock_error *err);

/** `count` slots, from `start` on, of an array of the builder's type. Its dictionaries are merged
 * into the builder's as nock_array_concat() describes. */
NOCK_API bool nock_append_array(nock_builder *builder, const nock_array *array, int64_t start,
                                int64_t count, nock_error *err);

/** @} */

#ifdef NOCK_HAS_INLINE_BODIES
#include <nock/inline/builder.h>
#endif

NOCK_END_C
#endif
