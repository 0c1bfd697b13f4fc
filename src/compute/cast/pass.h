/* One pass over a column, which follows its plan.
 *
 * The first pass assumes that every value fits and knows nothing of rows. If one does not, a second
 * pass tells each level which row each of its slots belongs to. It can then name the row, or find
 * that the value is hidden under a null further up, and put an empty one in its place. */
#ifndef NOCK_COMPUTE_CAST_PASS_H
#define NOCK_COMPUTE_CAST_PASS_H

#include "array/offsets.h"
#include "compute/cast/column.h"

#include <nock/builder.h>

typedef struct nock_pass {
    nock_budget *budget;
    int64_t spent; /* by this pass */
    nock_arena *arena;
    const nock_arena *held; /* the last that `arena` was made to hold */
    bool bad_value;         /* the error is about a value */
    nock_error *err;
} nock_pass;

/* In place of a slot's row: an entry of a dictionary that no row uses, and a slot under a null. */
enum { NOCK_NO_ROW = -1, NOCK_HIDDEN = -2 };

/* An array and the step that converts it. */
typedef struct nock_cast_input {
    const nock_step *step;
    const nock_array *array;
    const int64_t *rows; /* one for each slot; NULL in the first pass */
} nock_cast_input;

/* Whether the slot's value matters. */
static inline bool nock_is_live(nock_cast_input in, int64_t slot) {
    return nock_bit_valid(in.array, slot) && (!in.rows || in.rows[slot] != NOCK_HIDDEN);
}

/* Each returns the converted array, which the pass's arena keeps alive, or NULL on failure. The
 * first chooses among the others. */
const nock_array *nock_convert(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_bytes(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_list(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_no_bytes(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_members(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_numbers(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_from_text(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_to_text(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_nulls(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_to_encoded(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_indices(nock_pass *pass, nock_cast_input in);
const nock_array *nock_convert_encoded(nock_pass *pass, nock_cast_input in);

/* Converts `slots` of the child that child `i` of the step reads. */
const nock_array *nock_convert_child(nock_pass *pass, nock_cast_input in, int64_t i,
                                     nock_extent slots);

/* nock_convert() and nock_convert_child() into a new arena. They return a reference. */
nock_array *nock_convert_apart(nock_pass *pass, nock_cast_input in);
nock_array *nock_convert_child_apart(nock_pass *pass, nock_cast_input in, int64_t i,
                                     nock_extent slots);

/* The runs that an array of runs reaches. */
nock_extent nock_runs_of(const nock_array *array);

/* Marks the error, which is set, as caused by the value in a slot, and names its row. Returns NULL.
 */
void *nock_pass_reject_value(nock_pass *pass, nock_cast_input in, int64_t slot);

/* Fails if the input has a null that some row shows. */
bool nock_pass_refuse_nulls(nock_pass *pass, nock_cast_input in);

/* Allocates a row number for each of `count` slots. The caller frees it. */
int64_t *nock_pass_rows(nock_pass *pass, const nock_step *step, int64_t count);

/* Counts new bytes against the budget. */
bool nock_pass_spend(nock_pass *pass, const nock_step *step, int64_t bytes);
bool nock_pass_fail_limit(nock_pass *pass, const nock_step *step);

/* Has the pass's arena keep `array` alive; the second takes over a reference to it. */
const nock_array *nock_pass_hold(nock_pass *pass, const nock_array *array);
const nock_array *nock_pass_adopt(nock_pass *pass, nock_array *array);

/* A node of the step's type with the input's offset and buffers. Its children are unset. */
nock_array *nock_pass_keep(nock_pass *pass, nock_cast_input in);

/* A node of the step's type at offset 0, with the input's nulls and no other buffer. */
nock_array *nock_pass_begin(nock_pass *pass, nock_cast_input in);

/* A node of runs at offset 0 that start at the slots `firsts`. Its values are unset. */
nock_array *nock_pass_runs(nock_pass *pass, nock_cast_input in, const int64_t *firsts,
                           int64_t count);

/* Gives a node at offset 0, which may be NULL, the input's nulls. */
nock_array *nock_pass_nulls(nock_pass *pass, nock_cast_input in, nock_array *node);

/* Gives a node a new buffer `i`, to be filled. */
void *nock_pass_buffer(nock_pass *pass, nock_cast_input in, nock_array *node, int i);

/* Gives a node, as its buffer `i`, the input's buffer `source` less the first `skip` bytes. */
bool nock_pass_share(nock_pass *pass, nock_cast_input in, nock_array *node, int i, int source,
                     int64_t skip);

/* Releases a builder, and returns its slots unless the error is set. They count against the budget.
 */
const nock_array *nock_pass_finish(nock_pass *pass, const nock_step *step, nock_builder *builder);

/* Copies text, binary, or a list whose child is converted already, into the step's encoding. */
const nock_array *nock_pass_copy(nock_pass *pass, nock_cast_input in);

/* Copies each row's value out of the converted values of a dictionary, or of the runs from
 * `first_run` on. */
const nock_array *nock_pass_decode(nock_pass *pass, nock_cast_input in, const nock_array *values,
                                   int64_t first_run);

/* The bytes or elements that the slots of an array with offsets, or of a fixed size, cover. */
nock_extent nock_covered(const nock_array *array);

/* Whether each slot of an array with offsets, null or not, covers `size`. */
bool nock_is_evenly_spaced(const nock_array *array, int64_t size);

/* Gives a node the offsets of the input, which may be of a fixed size, less `base`. */
bool nock_pass_offsets(nock_pass *pass, nock_cast_input in, nock_array *node, int64_t base);

/* Whether the offsets of `type` can count this far. */
static inline bool nock_offsets_reach(const nock_type *type, int64_t end) {
    return type->width == 8 || end <= INT32_MAX;
}

#endif
