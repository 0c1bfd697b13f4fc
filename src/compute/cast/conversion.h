/* Which types convert to which, and by what means. */
#ifndef NOCK_COMPUTE_CAST_CONVERSION_H
#define NOCK_COMPUTE_CAST_CONVERSION_H

#include "type/tensor.h"

/* What happens at one level of a type. Its children have conversions of their own. */
typedef enum nock_conversion {
    NOCK_CONVERT_NONE,     /* there is no way */
    NOCK_CONVERT_SAME,     /* the same values, in a type without children */
    NOCK_CONVERT_BYTES,    /* between the encodings of text and binary */
    NOCK_CONVERT_LIST,     /* between the encodings of lists */
    NOCK_CONVERT_NO_BYTES, /* to a tensor of no elements */
    NOCK_CONVERT_MEMBERS,  /* a struct, union or runs, whose children change */
    NOCK_CONVERT_DAYS,     /* date64 to date32 */
    NOCK_CONVERT_FLOAT,    /* a decimal to float64 */
    NOCK_CONVERT_UNSCALED, /* a decimal to int64 */
    NOCK_CONVERT_INDICES,  /* a dictionary to a dictionary */
    NOCK_CONVERT_DECODE    /* a dictionary or runs to the values */
} nock_conversion;

/* Only running out of memory sets the error, here and in nock_reads_as(). */
nock_conversion nock_conversion_of(const nock_type *from, const nock_type *to, nock_error *err);

typedef struct nock_type_pair {
    const nock_type *from, *to;
} nock_type_pair;

/* The conversions one level down that a conversion rests on. */
int64_t nock_conversion_child_count(nock_conversion conversion, const nock_type *from);
nock_type_pair nock_conversion_child(nock_conversion conversion, const nock_type *from,
                                     const nock_type *to, int64_t i);

/* Whether there is a conversion at every level. */
bool nock_reads_as(const nock_type *from, const nock_type *to, nock_error *err);

/* The values of a dictionary or of runs; NULL for any other type. */
static inline const nock_type *nock_encoded_values(const nock_type *type) {
    return type->id == NOCK_RUN_END_ENCODED ? type->fields[1].type : type->values;
}

/* Whether the type is a fixed-size binary or list whose values take no memory. */
bool nock_has_no_bytes(const nock_type *type);

/* Whether the type is an extension that is not known to allow another storage. Its library may
 * assume the storage without looking, and then misreads any other. */
bool nock_storage_is_fixed(const nock_type *type);

/* Whether the type has decimals at any depth, outside such extensions. */
bool nock_holds_decimal(const nock_type *type);

#endif
