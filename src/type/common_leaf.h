/* The rules by which two types without children meet, and the layouts of two lists. */
#ifndef NOCK_TYPE_COMMON_LEAF_H
#define NOCK_TYPE_COMMON_LEAF_H

#include "type/type.h"

/* What two integer types give. */
typedef enum nock_integer_rule {
    NOCK_INTEGERS_BOTH,    /* a type that holds both */
    NOCK_INTEGERS_HIGHEST, /* the one with the greater maximum */
    NOCK_INTEGERS_LOWEST   /* the one with the lesser minimum */
} nock_integer_rule;

/* Sets the id and parameters of `model`, or returns false if the two do not meet. Extensions do
 * not count. */
bool nock_leaves_meet(const nock_type *a, const nock_type *b, nock_integer_rule rule,
                      nock_type *model);

/* Whether the values of both are of one kind, such as numbers or text, whatever their range. */
bool nock_leaves_are_alike(const nock_type *a, const nock_type *b);

/* The id for two lists of any layout. Maps are not lists here. */
nock_type_id nock_lists_meet(const nock_type *a, const nock_type *b);

/* The integer type with the greater maximum. */
nock_type_id nock_highest_integer(nock_type_id a, nock_type_id b);

#endif
