/* The inside of a builder, and the steps that appends are made of.
 *
 * A step that fails may leave children longer than their parent accounts for. Whoever began the
 * append then calls nock_builder_rewind(), which works from the parent's own slots. */
#ifndef NOCK_BUILD_BUILDER_STATE_H
#define NOCK_BUILD_BUILDER_STATE_H

#include "base/hash_table.h"
#include "base/vector.h"
#include "build/builder.h"
#include "build/dictionary.h"
#include "check/validate.h"
#include "compare/equal.h"

enum {
    NOCK_CHUNK = 256, /* the rows that are gathered at a time */
    NOCK_SLACK = 32   /* spare bytes behind every buffer, for stores of a fixed size */
};

/* What a builder and its descendants share. */
typedef struct nock_builder_tree {
    nock_builder *root;
    int64_t limit;
    int64_t used;   /* nock_builder_size(), kept up only by the calls of build/builder.h */
    int64_t merged; /* bytes that merging added to dictionaries; the limit bounds them apart */
    int64_t failed_row;
    int64_t first_row;           /* what messages call row 0 */
    const nock_builder *culprit; /* that the last error arose in */
    bool snapshots;              /* some were taken, so runs may be split */
    bool borrows_views; /* long values stay in the sources' buffers, which is not canonical */
    bool keeps_order;   /* ordered dictionaries outlast a finish */
} nock_builder_tree;

typedef struct nock_view_state {
    nock_vector windows;   /* nock_buffer: the data buffers, which lie end to end in allocation 2 */
    nock_vector long_rows; /* nock_long_row: the first use of each value that is stored once */
    nock_hash_table by_content; /* the rows of those */
    nock_hash_table
        by_address; /* the same within one source, to spare hashing a shared value again */
    /* If the tree borrows views, the windows are the data buffers of these arrays instead. */
    nock_vector lenders;
    int32_t first_lent; /* the window of the last lender's buffer 0 */
} nock_view_state;

typedef struct nock_long_row {
    int64_t row;
    nock_key key;
} nock_long_row;

typedef struct nock_dictionary_state {
    nock_merger *merger;
    const nock_hash_table *known; /* the merger's */
    const int64_t *map;           /* for the source that was met last */
    nock_vector marks;            /* when entries came, so that they can go with their rows */
} nock_dictionary_state;

typedef struct nock_run_state {
    int64_t frozen;     /* runs that a snapshot reads, and that therefore cannot grow */
    nock_array *blanks; /* a null and a filler of the values' type, to compare with */
} nock_run_state;

typedef struct nock_bounds {
    int64_t least, most;
} nock_bounds;

struct nock_builder {
    nock_builder_head head;
    const nock_type *type;
    nock_builder_tree *tree;
    int64_t capacity, null_count, slot_size;
    nock_allocation *allocations[3];
    nock_builder *children; /* one for each field */
    int fast;               /* its NOCK_FAST_ kind */
    bool not_null;
    const nock_type *leaf; /* the type behind any dictionaries and runs */
    nock_bounds leaf_bounds;
    union {
        nock_view_state views;
        nock_dictionary_state dictionary;
        nock_run_state runs;
    };
    nock_builder *parent;
    nock_builder *staging; /* of a dictionary or runs: where a user builds one nested value */
    nock_path path;
    int64_t claimed;                     /* of a dense union's member: the slots that rows use */
    int64_t last_length, last_data_size; /* of the array before, as a guess for the next */
    nock_array node;                     /* see nock_builder_view() */
};

/* builder.c */

/* The slots so far as an array without an arena, good until the builder next changes. */
const nock_array *nock_builder_view(nock_builder *builder);

/* The bytes that its values take, dictionaries aside, as nock_canonical_size() counts them. */
int64_t nock_builder_size(const nock_builder *builder);

/* Drops the slots from `length` on and whatever children hold beyond the rest. */
void nock_builder_rewind(nock_builder *builder, int64_t length);

/* Rewinds, and takes back the dictionary entries that came with what is dropped. */
void nock_builder_undo(nock_builder *builder, int64_t length);

/* Empties the builder and lets go of its memory. */
void nock_builder_reset(nock_builder *builder);

/* A snapshot and a reset, without the checks that users' builders need. */
nock_array *nock_builder_seal(nock_builder *builder, nock_error *err);

/* Fails, and remembers the builder for nock_builder_blame(). */
NOCK_COLD bool nock_builder_fail(nock_builder *builder, nock_error *err, nock_code code,
                                 const char *format, ...) NOCK_PRINTF(4, 5);

/* Names the column that the last error arose in, and the row unless that is negative. */
bool nock_builder_blame(nock_builder *builder, int64_t row, nock_error *err);

/* builder_memory.c */

bool nock_builder_grow(nock_builder *builder, int64_t more, nock_error *err);
bool nock_builder_grow_data(nock_builder *builder, int64_t more, nock_error *err);
bool nock_builder_fail_limit(nock_builder *builder, nock_error *err);
bool nock_builder_fail_offsets(nock_builder *builder, nock_error *err);

/* Makes room for slots that are sure to come, in aligned children too, if the limit admits them. */
bool nock_builder_expect(nock_builder *builder, int64_t count, nock_error *err);

/* Notes the room that a range will take, so that an empty builder allocates only once. */
void nock_builder_foresee(nock_builder *builder, const nock_array *source, int64_t start,
                          int64_t count);

/* Makes bitmap 0 or 1 safe to write: it exists, and no snapshot reads it. */
bool nock_builder_own_bits(nock_builder *builder, int i, nock_error *err);

/* Marks as null the slots, from `first` on, of the set bits. They have been counted already. */
bool nock_builder_mark_nulls(nock_builder *builder, int64_t first, uint64_t nulls, nock_error *err);

static inline bool nock_builder_charge(nock_builder *builder, int64_t bytes, nock_error *err) {
    nock_builder_tree *tree = builder->tree;
    tree->used = nock_sum(tree->used, bytes);
    return NOCK_LIKELY(tree->used <= tree->limit) || nock_builder_fail_limit(builder, err);
}

/* Makes room for `count` slots and charges them to the limit. */
static inline bool nock_builder_claim(nock_builder *builder, int64_t count, nock_error *err) {
    return nock_builder_charge(builder, nock_product(count, builder->slot_size), err) &&
           (NOCK_LIKELY(count <= builder->capacity - builder->head.length) ||
            nock_builder_grow(builder, count, err));
}

/* The same for bytes of text or binary. */
static inline bool nock_builder_claim_data(nock_builder *builder, int64_t size, nock_error *err) {
    return nock_builder_charge(builder, size, err) &&
           (NOCK_LIKELY(builder->head.data &&
                        size <= builder->head.data_room - builder->head.data_size) ||
            nock_builder_grow_data(builder, size, err));
}

static inline bool nock_builder_has_bitmap(const nock_builder *builder) {
    return nock_layouts[builder->type->layout].roles[0] == NOCK_ROLE_BITS;
}

static inline bool nock_filler_is_null(const nock_builder *builder) {
    return !builder->not_null || builder->type->values;
}

/* Stores an integer of the builder's width, and junk over the next few slots. */
static inline void nock_builder_store(nock_builder *builder, int64_t i, int64_t value) {
    nock_store_int64(builder->head.values + i * builder->head.width, 0, value);
}

/* The slots of child 0 that the first `length` lists cover. */
static inline int64_t nock_builder_covered(const nock_builder *builder, int64_t length) {
    const nock_type *type = builder->type;
    if (!length || type->layout == NOCK_LAYOUT_FIXED_LIST) return length * type->list_size;
    if (type->layout != NOCK_LAYOUT_LIST_VIEW)
        return nock_load_offset(builder->head.values, type->width, length);
    return nock_load_offset(builder->head.values, type->width, length - 1) +
           nock_load_offset(builder->head.data, type->width, length - 1);
}

/* Stores where list `i`, of any layout, lies in the child. */
static inline void nock_builder_store_list(nock_builder *builder, int64_t i, nock_extent list) {
    if (builder->type->layout == NOCK_LAYOUT_LIST) {
        nock_builder_store(builder, i + 1, list.start + list.count);
    } else if (builder->type->layout == NOCK_LAYOUT_LIST_VIEW) {
        nock_builder_store(builder, i, list.start);
        nock_store_int64(builder->head.data + i * builder->head.width, 0, list.count);
    }
}

/* Stores the member of a union's slot `i` and, if it is dense, the slot of that member. */
static inline bool nock_builder_store_member(nock_builder *builder, int64_t i, int member,
                                             int64_t slot, nock_error *err) {
    builder->head.values[i] = (uint8_t)builder->type->codes[member];
    if (builder->type->layout == NOCK_LAYOUT_SPARSE_UNION) return true;
    nock_store_int32(builder->head.data, i, (int32_t)slot);
    return slot <= INT32_MAX || nock_builder_fail_offsets(builder, err);
}

/* The steps. `blank` is NOCK_ROW_NULL or NOCK_ROW_FILLER. */

bool nock_put_range(nock_builder *builder, const nock_array *source, int64_t start, int64_t count,
                    nock_error *err);
bool nock_put_blanks(nock_builder *builder, int64_t blank, int64_t count, nock_error *err);
bool nock_put_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t count, nock_error *err);

/* Replaces the rows whose bits are set. */
static inline void nock_blank_rows(int64_t *rows, int64_t count, const uint64_t *bits,
                                   int64_t blank) {
    for (int64_t i = 0; i < count; i += 64)
        for (uint64_t word = bits[i >> 6]; word; word &= word - 1)
            rows[i + nock_trailing_zeros(word)] = blank;
}

/* One value of the leaf type as its bytes, unchecked; a bool is a byte of 0 or 1. */
bool nock_put_value(nock_builder *builder, nock_bytes value, nock_error *err);

/* The member that a union's blank selects, or -1 with an error if it has none. */
int nock_blank_member(nock_builder *builder, int64_t blank, nock_error *err);

/* builder_strings.c: these fill slots that have been claimed, and do not mark nulls. */

bool nock_put_string_rows(nock_builder *builder, const nock_array *source, const int64_t *rows,
                          int64_t count, nock_error *err);
bool nock_put_string(nock_builder *builder, nock_bytes value, nock_error *err);

/* Between arrays with offsets: a range that has junk under its nulls. */
bool nock_put_valid_strings(nock_builder *builder, const nock_array *source, int64_t start,
                            int64_t count, nock_error *err);

/* A value that is located, for builder_views.c to store. */
typedef struct nock_string_ref {
    const uint8_t *data;
    int64_t size;
    /* The size, or NOCK_NEAR_END more if NOCK_SLACK bytes cannot be read at `data`. Copying a fixed
     * number saves a call and a branch on the size. */
    int64_t reach;
} nock_string_ref;

#define NOCK_NEAR_END (INT64_C(1) << 62)

NOCK_INLINE void nock_copy_piece(uint8_t *to, const nock_string_ref *from) {
    if (NOCK_LIKELY(from->reach <= NOCK_SLACK))
        memcpy(to, from->data, NOCK_SLACK);
    else
        memcpy(to, from->data, (size_t)from->size);
}

/* Copies the pieces of more than `above` bytes end to end, neighbours with one call. */
void nock_copy_long_pieces(uint8_t *to, const nock_string_ref *pieces, int64_t count,
                           int64_t above);

/* builder_views.c: the same. `from_source` says that the values lie in the source that was met. */

bool nock_put_views(nock_builder *builder, const nock_string_ref *pieces, int64_t count,
                    bool from_source, nock_error *err);
bool nock_meet_views(nock_builder *builder, const nock_array *source, nock_error *err);
void nock_rewind_views(nock_builder *builder, int64_t length);

/* Points views that were copied from the last lender into the claimed slots at its windows. */
void nock_rebase_views(nock_builder *builder, int64_t count);

/* builder_runs.c: the same. The rows are a list, or if that is NULL a range. */

bool nock_put_runs(nock_builder *builder, const nock_array *source, const int64_t *rows,
                   int64_t start, int64_t count, nock_error *err);
bool nock_put_run(nock_builder *builder, const nock_array *values, int64_t slot, int64_t count,
                  nock_error *err);
bool nock_put_run_value(nock_builder *builder, nock_bytes value, nock_error *err);
void nock_rewind_runs(nock_builder *builder, int64_t length);

/* builder_dictionary.c */

/* Readies the builder for slots of `source` by merging all its dictionaries. It comes first, so
 * that the entries of a dictionary do not depend on which rows are taken. */
bool nock_builder_meet(nock_builder *builder, const nock_array *source, nock_error *err);
bool nock_builder_merge(nock_builder *builder, const nock_array *values, nock_error *err);

/* Fills a claimed slot with the index of `values[0]`, or if that is NULL of `value`. */
bool nock_put_entry(nock_builder *builder, const nock_array *values, nock_bytes value,
                    nock_error *err);

/* Takes back the entries that came with slots which have been rewound. */
void nock_builder_forget(nock_builder *builder);

/* dictionary.c */

/* The position of a value, given as to nock_put_entry(), which is added if it is new. Returns -1
 * on failure, and without an error if the index type can count no more. */
int64_t nock_merger_intern(nock_merger *merger, const nock_array *values, nock_bytes bytes,
                           nock_error *err);
void nock_merger_truncate(nock_merger *merger, int64_t count);
int64_t nock_merger_count(const nock_merger *merger);

/* The bytes that merging and interning have copied in since the last reset. */
int64_t nock_merger_added(const nock_merger *merger);

/* Positions of entries, though not always of all. */
const nock_hash_table *nock_merger_table(const nock_merger *merger);

/* An array that begins with the entries, as nock_builder_view() lends one. */
const nock_array *nock_merger_view(nock_merger *merger);

/* The bytes of a slot, as nock_put_value() takes them; false for a null. */
bool nock_leaf_bytes(const nock_array *array, int64_t i, nock_bytes *bytes);

/* Whether one slot can stand for the other in a dictionary or a run. */
static inline bool nock_slots_same(const nock_array *a, int64_t i, const nock_array *b, int64_t j) {
    // NOLINTBEGIN(clang-analyzer-core.NullDereference): only values that are bytes have no array
    const nock_type *type = a->type;
    if (type->layout == NOCK_LAYOUT_FIXED && type->width <= 8 && type->width == type->alignment &&
        !a->validity && !b->validity)
        return nock_unsigned_at(a, i) == nock_unsigned_at(b, j);
    // NOLINTEND(clang-analyzer-core.NullDereference)
    return nock_equal_prefix(a, i, b, j, 1, NOCK_EQUAL_EXACT);
}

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
