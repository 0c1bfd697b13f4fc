/* What a type stores behind its encodings. */
#ifndef NOCK_TYPE_LEAF_H
#define NOCK_TYPE_LEAF_H

#include "base/bitmap.h"
#include "type/type.h"

/* The type of the values behind any dictionaries and runs. */
static inline const nock_type *nock_leaf_type(const nock_type *type) {
    while (type->values || type->layout == NOCK_LAYOUT_RUN_END)
        type = type->values ? type->values : type->fields[1].type;
    return type;
}

static inline bool nock_stores_integer(nock_type_id id) {
    return nock_id_is_integer(id) || (id >= NOCK_DECIMAL32 && id <= NOCK_INTERVAL_MONTHS);
}

/* The greatest value of an integer type that an int64 holds. */
static inline int64_t nock_integer_most(nock_type_id id) {
    int bits = nock_type_table[id].width * 8 - nock_id_is_signed(id);
    return (int64_t)nock_low_bits(nock_min(bits, 63));
}

#endif
