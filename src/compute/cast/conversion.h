/* Which types convert to which, and by what means. */
#ifndef NOCK_COMPUTE_CAST_CONVERSION_H
#define NOCK_COMPUTE_CAST_CONVERSION_H

#include "type/tensor.h"

typedef struct nock_cast_rules {
    bool round, fill_missing, drop_extra; /* as in nock_cast_options */
    /* The target was chosen as docs/formats.md describes. A decimal then gives the nearest float64
     * or its unscaled int64, and a date64 gives the date32 that holds its time. */
    bool is_choice;
} nock_cast_rules;

/* What happens at one level of a type. Its children have conversions of their own. */
typedef enum nock_conversion {
    NOCK_CONVERT_NONE,     /* there is no way */
    NOCK_CONVERT_NOTHING,  /* the two types are one object */
    NOCK_CONVERT_SAME,     /* the same values, in a type without children */
    NOCK_CONVERT_NULLS,    /* the null type to any other */
    NOCK_CONVERT_BYTES,    /* between the encodings of text and binary */
    NOCK_CONVERT_LIST,     /* between the encodings of lists */
    NOCK_CONVERT_NO_BYTES, /* to a tensor of no elements */
    NOCK_CONVERT_MEMBERS,  /* a struct, union or runs, whose children change */
    NOCK_CONVERT_NUMBERS,  /* between bools and numbers, or between times */
    NOCK_CONVERT_PARSE,    /* text to flat values */
    NOCK_CONVERT_PRINT,    /* flat values to text */
    NOCK_CONVERT_INDICES,  /* a dictionary to a dictionary */
    NOCK_CONVERT_DECODE,   /* a dictionary or runs to the values */
    NOCK_CONVERT_ENCODE    /* values to a dictionary or runs */
} nock_conversion;

/* Only running out of memory sets the error. */
nock_conversion nock_conversion_of(const nock_type *from, const nock_type *to,
                                   nock_cast_rules rules, nock_error *err);

/* What would work, for two types that have no conversion. */
const char *nock_conversion_advice(const nock_type *from, const nock_type *to);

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
