/** @file
 * Data types and fields.
 *
 * The shortest way to a type is its text: `nock_type_parse("list<utf8>", &err)`. An extension type
 * is its storage type with a name and metadata attached, so it answers every question about layout
 * as its storage does.
 */
#ifndef NOCK_TYPE_H
#define NOCK_TYPE_H

#include <nock/error.h>

NOCK_BEGIN_C

/** Every type of the Arrow columnar format 1.5. */
typedef enum nock_type_id {
    NOCK_NULL,
    NOCK_BOOL,
    NOCK_INT8,
    NOCK_INT16,
    NOCK_INT32,
    NOCK_INT64,
    NOCK_UINT8,
    NOCK_UINT16,
    NOCK_UINT32,
    NOCK_UINT64,
    NOCK_FLOAT16,
    NOCK_FLOAT32,
    NOCK_FLOAT64,
    NOCK_DECIMAL32,
    NOCK_DECIMAL64,
    NOCK_DECIMAL128,
    NOCK_DECIMAL256,
    NOCK_DATE32,
    NOCK_DATE64,
    NOCK_TIME32,
    NOCK_TIME64,
    NOCK_TIMESTAMP,
    NOCK_DURATION,
    NOCK_INTERVAL_MONTHS,
    NOCK_INTERVAL_DAY_TIME,
    NOCK_INTERVAL_MONTH_DAY_NANO,
    NOCK_UTF8,
    NOCK_LARGE_UTF8,
    NOCK_UTF8_VIEW,
    NOCK_BINARY,
    NOCK_LARGE_BINARY,
    NOCK_BINARY_VIEW,
    NOCK_FIXED_SIZE_BINARY,
    NOCK_LIST,
    NOCK_LARGE_LIST,
    NOCK_LIST_VIEW,
    NOCK_LARGE_LIST_VIEW,
    NOCK_FIXED_SIZE_LIST,
    NOCK_MAP,
    NOCK_STRUCT,
    NOCK_SPARSE_UNION,
    NOCK_DENSE_UNION,
    NOCK_RUN_END_ENCODED,
    NOCK_DICTIONARY
} nock_type_id;

/** The unit of a time, timestamp or duration. */
typedef enum nock_unit { NOCK_SECOND, NOCK_MILLI, NOCK_MICRO, NOCK_NANO } nock_unit;

/** A column, or a child of a nested type. Calls that take fields copy them, so a literal such as
 * `(nock_field){.name = "id", .type = nock_type_of(NOCK_INT64)}` will do.
 *
 * To rename a field that nock lends, copy it and set `name`. For a name that holds NUL, start from
 * a literal and set `name_size` too. */
typedef struct nock_field {
    const char *name; /**< NULL stands for "". */
    const nock_type *type;
    bool not_null;
    /** Extension keys belong to the type, and giving one here is an error. */
    nock_metadata metadata;
    /** Needed only for a name that holds NUL. Always set in the fields that nock lends. */
    int64_t name_size;
    /** Set by nock in the fields that it lends, so that it can tell a copy whose `name` was changed
     * while `name_size` was not. Leave them as they are, or zero in a new field. */
    const char *lent_name;
    int64_t lent_name_size;
    nock_reserved reserved[1];
} nock_field;

/** The field's `PARQUET:field_id`, or -1 if it has none. */
NOCK_API int32_t nock_field_id(const nock_field *field);

/** @name Making types
 * @{ */

/** A type that has no parameters, or NULL for any other id. It needs no release. */
NOCK_API const nock_type *nock_type_of(nock_type_id id);

/** The type that nock_type_text() prints as `text`. Spaces and the case of keywords are free. */
NOCK_API nock_type *nock_type_parse(const char *text, nock_error *err);

/** One of the four decimals. The scale may be negative or above the precision. */
NOCK_API nock_type *nock_type_decimal(nock_type_id id, int32_t precision, int32_t scale,
                                      nock_error *err);

/** time32 for seconds and milliseconds, time64 for the finer units. */
NOCK_API nock_type *nock_type_time(nock_unit unit, nock_error *err);

/** A timestamp; without a zone (NULL or "") it is a wall-clock time. */
NOCK_API nock_type *nock_type_timestamp(nock_unit unit, const char *zone, nock_error *err);

/** A length of time. */
NOCK_API nock_type *nock_type_duration(nock_unit unit, nock_error *err);

/** Values of `size` bytes each. */
NOCK_API nock_type *nock_type_fixed_size_binary(int32_t size, nock_error *err);

/** A list, large list or either list view, as `id` says. */
NOCK_API nock_type *nock_type_list(nock_type_id id, const nock_field *item, nock_error *err);

/** Lists of `size` elements each. */
NOCK_API nock_type *nock_type_fixed_size_list(const nock_field *item, int32_t size,
                                              nock_error *err);

/** A map, whose one child `entries` is a struct of a key and a value. Entries and keys are
 * `not null` in every map, however it was made, as the format demands. */
NOCK_API nock_type *nock_type_map(const nock_field *entries, bool keys_sorted, nock_error *err);

/** A struct. Names may repeat. */
NOCK_API nock_type *nock_type_struct(const nock_field *fields, int64_t count, nock_error *err);

/** A sparse or dense union. Its members are its children, and `codes` gives each one's type code,
 * which the specification also calls a type id; NULL means 0, 1, 2 and so on. */
NOCK_API nock_type *nock_type_union(nock_type_id id, const nock_field *members, const int8_t *codes,
                                    int64_t count, nock_error *err);

/** Runs of `values`, whose ends are int16, int32 or int64. */
NOCK_API nock_type *nock_type_run_end_encoded(nock_type_id ends, const nock_type *values,
                                              nock_error *err);

/** Indices of any integer type into a dictionary of `values`. */
NOCK_API nock_type *nock_type_dictionary(nock_type_id index, const nock_type *values, bool ordered,
                                         nock_error *err);

/** An extension type, known to nock or not. It replaces any extension that `storage` has. */
NOCK_API nock_type *nock_type_extension(const nock_type *storage, const char *name,
                                        nock_bytes metadata, nock_error *err);

/** Takes another reference. */
NOCK_API nock_type *nock_type_retain(const nock_type *type);

/** Drops a reference. */
NOCK_API void nock_type_release(const nock_type *type);

/** @}
 * @name Asking about types
 * A question that does not apply to the type gives 0, false or NULL.
 * @{ */

/** Which type this is; for an extension, which its storage is. */
NOCK_API nock_type_id nock_type_get_id(const nock_type *type);

/** The name of a type without its parameters, such as "large_list". */
NOCK_API const char *nock_type_id_name(nock_type_id id);

/** Whether the type is a list of any kind, map, struct, union or run-end encoded. */
NOCK_API bool nock_type_is_nested(const nock_type *type);

/** The bytes in one value of a fixed-width type; 0 for bool and the rest. */
NOCK_API int32_t nock_type_byte_width(const nock_type *type);

/** The number of children. */
NOCK_API int64_t nock_type_field_count(const nock_type *type);

/** Child `i`, or NULL if there is none. */
NOCK_API const nock_field *nock_type_field(const nock_type *type, int64_t i);

/** The digits of a decimal. */
NOCK_API int32_t nock_type_precision(const nock_type *type);

/** The digits of a decimal after its point. */
NOCK_API int32_t nock_type_scale(const nock_type *type);

/** The unit of a time, timestamp or duration. */
NOCK_API nock_unit nock_type_unit(const nock_type *type);

/** The zone of a timestamp, or NULL. */
NOCK_API const char *nock_type_zone(const nock_type *type);

/** The elements in each fixed-size list. */
NOCK_API int32_t nock_type_list_size(const nock_type *type);

/** Whether a dictionary is ordered, or a map's keys are sorted. */
NOCK_API bool nock_type_is_ordered(const nock_type *type);

/** The type code of a union's member `i`, or -1. */
NOCK_API int nock_type_union_code(const nock_type *type, int64_t i);

/** The type of a dictionary's indices. */
NOCK_API const nock_type *nock_type_index(const nock_type *type);

/** The type of a dictionary's values. */
NOCK_API const nock_type *nock_type_values(const nock_type *type);

/** The name of an extension type, or NULL. */
NOCK_API const char *nock_type_extension_name(const nock_type *type);

/** The metadata of an extension type. */
NOCK_API nock_bytes nock_type_extension_metadata(const nock_type *type);

/** The type without its extension; any other type gives itself. */
NOCK_API const nock_type *nock_type_storage(const nock_type *type);

/** Whether values of the two types are interchangeable: the same parameters, extensions, children,
 * nullability, and names in structs and unions. The names that writers give to the children of
 * lists, maps and runs, and field metadata, do not count. */
NOCK_API bool nock_type_equal(const nock_type *a, const nock_type *b);

/** The type as text that nock_type_parse() reads back, such as `list<timestamp[us, UTC]>`. It has
 * no raw control characters and leaves field metadata out. Free it with nock_free(). */
NOCK_API char *nock_type_text(const nock_type *type, nock_error *err);

/** A field as one column of schema text, such as `id: int64 not null`. Free it with nock_free(). */
NOCK_API char *nock_field_text(const nock_field *field, nock_error *err);

/** "s", "ms", "us" or "ns". */
NOCK_API const char *nock_unit_suffix(nock_unit unit);

/** "second", "millisecond", "microsecond" or "nanosecond". */
NOCK_API const char *nock_unit_name(nock_unit unit);

/** @} */

NOCK_END_C
#endif
