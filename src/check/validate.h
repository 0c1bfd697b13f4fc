/* Checking arrays that come from outside. */
#ifndef NOCK_CHECK_VALIDATE_H
#define NOCK_CHECK_VALIDATE_H

#include "array/array.h"
#include "type/path.h"

/* A node is made well-formed by these two, in order, after its children and dictionary are.
 *
 * The first takes constant time and reads no values. It checks the length, offset and null count,
 * the sizes of the buffers, and that children sliced with their parent have at least offset +
 * length (times list_size) slots, as C Data and IPC lay them out; it then narrows them to line up
 * with the node. An empty array's missing offsets become a single zero. A null count of -1 is
 * counted, and any count is replaced where the layout has no bitmap. It sets `validity`. The caller
 * must have aligned the buffers. */
bool nock_check_shape(nock_array *node, const nock_path *path, nock_error *err);

/* The second checks the node's own values: the null count against buffers[0], offsets, UTF-8,
 * views, list views, dictionary indices, union codes and offsets, run ends, and that a map has no
 * null entry or key. It takes time linear in the node's bytes, however views overlap. */
bool nock_check_values(const nock_array *node, const nock_path *path, nock_error *err);

/* nock_check_values() for a node that is about to be delivered, which also makes its null slots
 * harmless. The format lets them hold anything, but other libraries follow views, list views and
 * dictionary indices, and trust text to be UTF-8, without looking at the validity bitmap. If a null
 * slot would not pass as a value, the buffer is replaced by a copy in the node's arena in which all
 * null slots are zero. A node that needs no copy costs no more than nock_check_values(). */
bool nock_check_and_clean(nock_array *node, const nock_path *path, nock_error *err);

/* The parts of nock_check_values(): the null count of a node that has a bitmap, all the rest, and
 * that rest for the view layout. */
bool nock_check_null_count(const nock_array *node, const nock_path *path, nock_error *err);
bool nock_check_slots(const nock_array *node, const nock_path *path, nock_error *err);
bool nock_check_views(const nock_array *node, const nock_path *path, nock_error *err);

/* What NOCK_VALIDATE_STRICT adds, for a well-formed array and its children but not dictionaries.
 * `path->field` says whether the array itself may hold nulls. */
bool nock_check_strict(const nock_array *array, const nock_path *path, nock_error *err);

/* The part of that which refuses nulls in `not null` fields, and the same for the fields within the
 * values of every dictionary in the array. */
bool nock_check_not_null(const nock_array *array, const nock_path *path, nock_error *err);
bool nock_check_not_null_in_dictionaries(const nock_array *array, const nock_path *path,
                                         nock_error *err);

/* Whether a column could show more than it stores. Flat values each have bytes of their own. */
static inline bool nock_may_expand(const nock_type *type) {
    if (type->layout == NOCK_LAYOUT_FIXED) return !type->width;
    return type->layout != NOCK_LAYOUT_BYTES && type->layout != NOCK_LAYOUT_BITS;
}

/* Holds a well-formed column to `expanded_values` and `expanded_bytes` of resolved limits. It takes
 * next to no time for ordinary columns and never grows with a large dictionary of flat values. */
bool nock_check_expansion(const nock_array *column, const nock_limits *limits,
                          const nock_path *path, nock_error *err);

#endif
