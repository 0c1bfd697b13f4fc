/* An unchecked read of a float of any width. */
#ifndef NOCK_ARRAY_FLOATS_H
#define NOCK_ARRAY_FLOATS_H

#include "array/array.h"

static inline double nock_float_at(const nock_array *array, int64_t i) {
    const uint8_t *slot = nock_slot(array, i);
    if (array->type->width == 8) return nock_load_float64(slot, 0);
    if (array->type->width == 4) return nock_load_float32(slot, 0);
    return nock_float16_value(nock_load_uint16(slot, 0));
}

#endif
