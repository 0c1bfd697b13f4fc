/* Appending one value. A dictionary or runs store it only if it is new. */
#ifndef NOCK_BUILD_INTERN_H
#define NOCK_BUILD_INTERN_H

#include "build/core/builder.h"

/* Appends a value of the leaf type, given as its bytes and not checked; a bool is a byte of 0 or 1.
 * It fails as the steps of core/put.h do. */
bool nock_put_value(nock_builder *builder, nock_bytes value, nock_error *err);

/* Fills a claimed slot of a dictionary builder with the index of `values[0]`, or if `values` is
 * NULL with that of `value`. */
bool nock_put_entry(nock_builder *builder, const nock_array *values, nock_bytes value,
                    nock_error *err);

#endif
