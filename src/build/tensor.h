/* The rule that a tensor's elements are never null. */
#ifndef NOCK_BUILD_TENSOR_H
#define NOCK_BUILD_TENSOR_H

#include "array/array.h"

/* Whether any of the slots is null, or anything in the structs and fixed-size lists among them. */
bool nock_has_null_in(const nock_array *elements, nock_extent slots);

#endif
