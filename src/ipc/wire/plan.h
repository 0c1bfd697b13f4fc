/* Where the chosen columns are in the lists of every record batch header. */
#ifndef NOCK_IPC_WIRE_PLAN_H
#define NOCK_IPC_WIRE_PLAN_H

#include "type/type.h"

/* A position in those lists, as the number of entries before it. */
typedef struct nock_list_counts {
    int64_t nodes;
    int64_t buffers;    /* without the data buffers of views, whose number differs by batch */
    int64_t views;      /* nodes of the view layout */
    int64_t v4_bitmaps; /* the validity buffers that only V4 gives to unions and runs */
} nock_list_counts;

typedef struct nock_column_plan {
    nock_list_counts first, end;
} nock_column_plan;

typedef struct nock_plan {
    nock_schema *schema; /* of the chosen columns */
    nock_column_plan *columns;
    int64_t count;
    nock_list_counts total; /* of the stored columns */
    bool is_whole;          /* every stored column is chosen, in order */
    bool is_dictionary;     /* the one column is a dictionary's values, so errors do not name it */
} nock_plan;

/* NULL `indices` choose every column. Free the plan even if this fails. */
bool nock_plan_init(nock_plan *plan, const nock_schema *stored, const int64_t *indices,
                    int64_t count, nock_error *err);
void nock_plan_free(nock_plan *plan);

/* Whether V4 lists a validity buffer for this type that V5 does not. */
static inline bool nock_has_v4_bitmap(const nock_type *type) {
    return type->members || type->layout == NOCK_LAYOUT_RUN_END;
}

#endif
