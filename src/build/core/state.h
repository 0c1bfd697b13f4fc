/* The inside of a builder, and making room in its buffers. */
#ifndef NOCK_BUILD_CORE_STATE_H
#define NOCK_BUILD_CORE_STATE_H

#include "base/hash_table.h"
#include "base/vector.h"
#include "build/core/builder.h"
#include "build/core/dictionary.h"
#include "check/validate.h"
#include "compare/equal.h"
#include "type/leaf.h"

enum {
    NOCK_CHUNK = 256, /* the rows that are gathered at a time */
    NOCK_SLACK = 32   /* spare bytes behind every buffer, for stores of a fixed size */
};

/* A view's value that is longer than this is stored only once. */
enum { NOCK_SHARED_VIEW_BYTES = 256 };

/* What a builder and its descendants share. */
typedef struct nock_builder_tree {
    nock_builder *root;
    int64_t limit;
    int64_t used; /* nock_builder_size(); only the calls of build/copy.h keep it exact */
    int64_t
        merged; /* bytes that merging added to dictionaries, which have the limit to themselves */
    int64_t failed_row;
    int64_t first_row;           /* the number that messages give to the root's slot 0 */
    const nock_builder *failed;  /* the builder in which the last error arose */
    int64_t bitmap_bytes_copied; /* because snapshots were reading them */
    bool snapshots;              /* a snapshot was taken, so equal runs may not have been joined */
    bool shifts;                 /* snapshots are made as shifted.h describes */
    bool borrows_views;      /* long values stay in the sources' buffers, which is not canonical */
    bool outgrows_caches;    /* so long ranges are copied past them */
    bool keeps_order;        /* ordered dictionaries keep their entries after a finish */
    bool keeps_dictionaries; /* all dictionaries keep their entries after a finish */
} nock_builder_tree;

typedef struct nock_view_state {
    /* nock_buffer items. They lie end to end in allocation 2, unless the tree borrows views. */
    nock_vector data_buffers;
    nock_vector long_rows;      /* nock_long_row: the first use of each value that is stored once */
    nock_hash_table by_content; /* finds those rows by their value */
    nock_hash_table by_address; /* finds them by an address in the source, which saves hashing */
    nock_vector sources;        /* if the tree borrows views: the arrays that own the buffers */
    int32_t first_borrowed;     /* where the last source's buffers start in `data_buffers` */
} nock_view_state;

typedef struct nock_long_row {
    int64_t row;
    nock_key key;
} nock_long_row;

/* Records that a dictionary of `entries` entries grew while its builder had `length` slots and the
 * root had `row`. A merge may add no slot, as for empty lists; `row` then shows whether it belongs
 * to the rows that are dropped. */
typedef struct nock_growth_mark {
    int64_t length, row, entries;
} nock_growth_mark;

typedef struct nock_dictionary_state {
    nock_merger *merger;
    const int64_t *map; /* where the entries of the last source went; NULL if none moved */
    nock_vector marks;  /* nock_growth_mark items, for dropping entries with their rows */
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
    struct nock_shifted_buffers *shifted; /* see shifted.h */
    nock_builder *parent;
    nock_builder *staging; /* of a dictionary or runs: where a user builds one nested value */
    nock_path path;
    int64_t detours;                     /* short texts that the inline append left to a call */
    int64_t claimed;                     /* of a dense union's member: the slots that rows use */
    int64_t last_length, last_data_size; /* of the array before, as a guess for the next */
    nock_array node;                     /* see nock_builder_peek() */
};

/* Fails, and remembers the builder for nock_builder_locate_error(). */
NOCK_COLD bool nock_builder_fail(nock_builder *builder, nock_error *err, int cause,
                                 const char *format, ...) NOCK_PRINTF(4, 5);

bool nock_builder_grow(nock_builder *builder, int64_t more, nock_error *err);
bool nock_builder_grow_data(nock_builder *builder, int64_t more, nock_error *err);
bool nock_builder_fail_limit(nock_builder *builder, nock_error *err);
bool nock_builder_fail_offsets(nock_builder *builder, nock_error *err);

/* Makes room for slots that are sure to come, in sliced children too, if the limit admits them. */
bool nock_builder_make_room(nock_builder *builder, int64_t count, nock_error *err);

/* Notes the room that a range will take, so that an empty builder allocates only once. Returns
 * about how many bytes that is. */
int64_t nock_builder_plan_range(nock_builder *builder, const nock_array *source, int64_t start,
                                int64_t count);

/* Makes bitmap 0 or 1 safe to write: it exists, and no snapshot reads it. */
bool nock_builder_own_bits(nock_builder *builder, int i, nock_error *err);

/* Marks slot `first + i` as null for each bit `i` of `nulls`. The length includes those slots. */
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

/* Makes room for `size` bytes of text or binary and charges them to the limit. */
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

/* Stores an integer of the builder's width. It writes 8 bytes, so it spoils the next few slots. */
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

/* Stores which slots of the child list `i` covers, in any list layout. */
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

static inline void nock_move_last_run_end(nock_builder *builder, int64_t end) {
    nock_builder_store(builder->children, builder->children->head.length - 1, end);
}

static inline bool nock_last_run_can_grow(const nock_builder *builder) {
    return builder->children->head.length > builder->runs.frozen;
}

#endif
