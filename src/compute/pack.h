/* Filtering values of up to 16 bytes, or offsets, straight from the mask, a vector at a time. Where
 * many rows are kept, that is far quicker than a builder, which lists the rows and then gathers
 * them. */
#ifndef NOCK_COMPUTE_PACK_H
#define NOCK_COMPUTE_PACK_H

#include "array/array.h"

/* Bools, numbers, times, the indices of dictionaries, text and binary of any size, and short lists.
 */
bool nock_is_packed(const nock_array *array);

/* Whether it pays to pack the array, or the fields of a struct without nulls that can be. */
bool nock_filter_packs(const nock_array *array, const nock_array *mask);

/* The slots that the mask keeps, in canonical form, but that views share their text. For a struct,
 * `others` has the fields that are not packed, filtered already. */
nock_array *nock_pack(const nock_array *array, const nock_array *mask, const nock_array *others,
                      nock_error *err);

#endif
